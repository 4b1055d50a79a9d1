"""`authenticated` against what a test knows that it did, under any order of events."""

import contextlib
import math
import random

import pytest

from livegrain.errors import ConflictError
from livegrain.messages import Break, Problem, decode, encode
from livegrain.models.bundle import read_bundle
from livegrain.session.events import Flowing, Leave, Recall, RequestChallenge, Tick
from livegrain.session.record import Refusals, Session
from livegrain.session.windows import Evidence, WindowScore
from tests.support.scores import ATTACK, LIVE
from tests.support.sessions import Driver

PLAIN = ["live"] * 8 + ["attack", "gap", "wait", "dark", "break", "reconnect", "leave", "repeat"]


def recorded(driver):
    sent, send = [], driver.send
    driver.send = lambda event: (sent.append(event), send(event))[1]
    return sent


def repeat_old_evidence(driver, sent, rng):
    if old := [event for event in sent if isinstance(event, Evidence)]:
        driver.send(rng.choice(old))


def assert_sound_timeline(driver):
    assert decode(encode(driver.session), Session) == driver.session
    changes = driver.changes
    assert [change.sequence for change in changes] == list(range(1, len(changes) + 1))
    assert [change.at_s for change in changes] == sorted(change.at_s for change in changes)


def test_a_passive_session_is_authenticated_exactly_with_fresh_live_votes_and_no_break():
    for rng in map(random.Random, range(300)):
        driver = Driver(lifetime_s=25)
        sent = recorded(driver)
        recent, voted_s, judged, broken, left = [], 0, False, False, False
        for action in rng.choices(PLAIN, k=40):
            if action in ("live", "attack", "gap"):
                driver.windows({"live": LIVE, "attack": ATTACK, "gap": None}[action])
                recent.append(action)
                if action != "gap" and not left:
                    voted_s, judged = driver.now_s, True
            elif action == "wait":
                driver.now_s += 2
                driver.send(Tick())
            elif action == "repeat":
                repeat_old_evidence(driver, sent, rng)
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
                    because = Break.FACE_LOST if action == "break" else None
                    driver.new_epoch(Problem.TOO_DARK, because)
            earned = recent[-5:].count("live") >= 3 and driver.now_s - voted_s <= 3
            assert driver.verdict.authenticated == (
                earned and not (broken or left or driver.now_s > 25)
            )
        assert_sound_timeline(driver)


class Witness(Driver):
    """A default session on the default model's rule, and the facts that bound its verdict."""

    def __init__(self, policy, rng):
        self.rng, self.remembered, self.past = rng, Refusals(), []
        self.live_s, self.matched_s, self.refused_s = [], -math.inf, -math.inf
        self.passed_s, self.unproven_s, self.broken_s = -math.inf, math.inf, -math.inf
        rule = read_bundle("default").info.rule
        super().__init__(policy=policy, rule=rule, challenge=True, match="reference", template=b"t")

    def send(self, event):
        """As a process does, it remembers each refusal that it has seen."""
        super().send(Recall(self.remembered))
        seen = super().send(event)
        self.remembered = self.remembered.merged(self.session.refusals)
        return seen

    def _burst(self, score):
        """Scores as far from the threshold as `score`, with pictures on some bursts only."""
        self.index += 1
        if score == LIVE:
            self.live_s.append(self.now_s)
        own = self.rng.random() < 0.6 or score != LIVE
        self.pictured = self.index if own else getattr(self, "pictured", None)
        scores = {term.name: 20 * score for term in self.rule.terms}
        window = WindowScore(
            self.index, self.now_s, {"texture": scores.pop("texture")}, self.pictured
        )
        self.send(Evidence(self.stamp, self.index, (window,), scores if own else {}))

    def compare(self, outcome):
        moving = self.session.challenging
        super().compare(outcome)
        if outcome == "same":
            self.matched_s = self.now_s
        elif outcome == "different" and not moving:
            self.refused_s = self.now_s

    def act(self, action):
        self.past.append((self.session, len(self.entries)))
        match action:
            case "live" | "attack":
                self.windows(LIVE if action == "live" else ATTACK)
            case "long":
                self.stay(20)
            case "same" | "different" | "unsure":
                self.compare(action)
            case "pass" | "fail":
                self.try_challenge(action == "pass")
            case "request":
                with contextlib.suppress(ConflictError):
                    self.send(RequestChallenge())
                    self.unproven_s = min(self.unproven_s, self.now_s + 30)
            case "away":
                self.new_epoch(Problem.NO_FACE, Break.FACE_LOST)
                self.broken_s, self.now_s = self.now_s, self.now_s + 2
                self.send(Flowing(self.connection, self.now_s))
            case "cut" | "reconnect":
                self.change_source(action)
            case "failover":
                self.session, logged = self.rng.choice(self.past[-3:])
                del self.entries[logged:]
                self.past = []
                self.windows(LIVE)

    def try_challenge(self, honestly):
        before = len(self.entries)
        self.answer() if honestly else self.ignore()
        for entry in self.entries[before:]:
            if getattr(entry, "status", None) == "passed":
                assert honestly
                self.passed_s, self.unproven_s = self.now_s, math.inf
            elif getattr(entry, "reason", None) == "too_slow":
                self.unproven_s = -math.inf

    def change_source(self, action):
        if action == "cut":
            self.cuts += 1
            self.windows(LIVE)
        else:
            breaks = self.breaks
            self.connect()
            self.breaks, self.broken_s = max(self.breaks, breaks + 1), self.now_s
        self.unproven_s = min(self.unproven_s, self.now_s + 30)

    def assert_earned(self):
        policy, now_s = self.session.options.policy, self.now_s
        patience_s = policy.away_s + 2.5 if policy.excuses_absence else 3
        assert len(self.live_s) >= 3
        assert now_s - self.live_s[-1] <= patience_s
        assert self.refused_s < self.matched_s >= now_s - 60 - patience_s * policy.excuses_absence
        assert policy.excuses_absence or self.broken_s < self.matched_s
        assert self.passed_s > -math.inf
        assert now_s <= self.unproven_s


FULL = ["live"] * 10 + ["same"] * 6 + ["pass"] * 4 + ["failover"] * 2
FULL += [
    "attack",
    "long",
    "different",
    "unsure",
    "fail",
    "fail",
    "request",
    "away",
    "cut",
    "reconnect",
]


@pytest.mark.parametrize("policy", ["standard", "exam"])
def test_a_default_session_is_never_authenticated_without_all_three_proofs(policy):
    authenticated = 0
    for rng in map(random.Random, range(120)):
        witness = Witness(policy, rng)
        for action in rng.choices(FULL, k=60):
            witness.act(action)
            if action in ("different", "fail", "request", "cut") and rng.random() < 0.4:
                witness.act("failover")
            if witness.verdict.authenticated:
                authenticated += 1
                witness.assert_earned()
        assert_sound_timeline(witness)
    assert authenticated > 1000
