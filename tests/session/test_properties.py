import contextlib

from hypothesis import given, settings
from hypothesis import strategies as st

from livegrain.errors import ConflictError
from livegrain.messages import Break, Problem, decode, encode
from livegrain.session.events import Leave, Tick
from livegrain.session.record import Session
from livegrain.session.windows import Evidence
from tests.support.scores import ATTACK, LIVE
from tests.support.sessions import Driver

ACTIONS = ["live"] * 8 + ["attack", "gap", "wait", "dark", "break", "reconnect", "leave", "repeat"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(ACTIONS), max_size=40), st.randoms())
def test_authenticated_always_has_fresh_live_votes_and_no_break_behind_it(actions, rng):
    driver = Driver(lifetime_s=25)
    sent, send = [], driver.send
    driver.send = lambda event: (sent.append(event), send(event))[1]
    recent, voted_s, judged, broken, left = [], 0, False, False, False
    for action in actions:
        if action in ("live", "attack", "gap"):
            driver.windows({"live": LIVE, "attack": ATTACK, "gap": None}[action])
            recent.append(action)
            if action != "gap" and not left:
                voted_s, judged = driver.now_s, True
        elif action == "wait":
            driver.now_s += 2
            driver.send(Tick())
        elif action == "repeat":
            if old := [event for event in sent if isinstance(event, Evidence)]:
                send(rng.choice(old))
        else:
            recent = []
            broken |= judged and action in ("break", "reconnect")
            if action == "reconnect":
                left = False
                with contextlib.suppress(ConflictError):
                    driver.connect()
            elif action == "leave":
                left = True
                driver.send(Leave(driver.connection))
            else:
                driver.new_epoch(Problem.TOO_DARK, Break.FACE_LOST if action == "break" else None)
        earned = recent[-5:].count("live") >= 3 and driver.now_s - voted_s <= 3
        assert driver.verdict.authenticated == (
            earned and not (broken or left or driver.now_s > 25)
        )
        assert decode(encode(driver.session), Session) == driver.session
    changes = driver.changes
    assert [change.sequence for change in changes] == list(range(1, len(changes) + 1))
    assert [change.at_s for change in changes] == sorted(change.at_s for change in changes)
