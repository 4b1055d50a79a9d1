import sys

import pytest

from livegrain_workers.ingest.admission import Admission, Ceiling
from testbed.crowd import Crowd
from testbed.metrics import samples, total
from testbed.server import serve
from testbed.waiting import wait_until
from tests.support import marker


def after(*ages_s, most=20):
    ceiling = Ceiling(most)
    for age_s in ages_s:
        ceiling.sample(age_s, held=ceiling.sessions)
    return ceiling.sessions


@pytest.mark.parametrize("ages_s", [(4, 0, 4, 0), (1, 1.5, 1.5, 1.5), (4, 3, 2, 1)])
def test_a_pause_a_rush_or_a_shrinking_queue_costs_no_session(ages_s):
    assert after(*ages_s) == 20


def test_a_lasting_backlog_lowers_the_ceiling_and_calm_restores_it_slowly():
    assert 20 > after(3, 3) > after(3, 3, 3, 3) > after(*[3] * 50) == 4
    assert after(3, 3, *[0.5] * 50) == after(3, 3) == after(3, 3, 0, 0) - 1
    assert after(3, 3, *[0] * 50) == 20
    assert after(*[3] * 50, most=2) == 2


# Five sessions make 9.4 bursts a second, and this inference worker manages under 9.
SLOW = """
import sys, time
from livegrain_workers import cli
from livegrain_workers import inference

real = inference.score_bursts
inference.score_bursts = lambda m, bursts, n: time.sleep(0.112 * len(bursts)) or real(m, bursts, n)
sys.exit(cli.main(sys.argv[sys.argv.index("serve") :]))
"""


def test_a_pipeline_that_falls_behind_drops_its_newest_sessions_and_serves_the_rest(marker_model):
    def counted(name, reason):
        return total(samples(server), f"livegrain_{name}_total", reason=reason)

    with (
        serve(env=marker_model, prefix=[sys.executable, "-c", SLOW]) as server,
        Crowd([server]) as crowd,
    ):
        oldest = [crowd.admit(marker.recording()) for _ in range(2)]
        crowd.wait_for_verdicts()
        for _ in range(6):
            crowd.admit(marker.recording())
        wait_until(lambda: counted("disconnects", "overloaded"), "sessions to be dropped", 120)
        wait_until(lambda: counted("refused_connections", "backlog"), "them to be refused")
        crowd.wait_for_verdicts(oldest)
        for visitor in oldest:
            spans = server.api.get(f"/v1/sessions/{visitor.session}/timeline").json()["spans"]
            assert not any("disconnected" in span["reasons"] for span in spans)


def test_a_rush_is_spaced_out_and_its_tail_refused(monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 100.0)
    admission = Admission(broker=None, model="m", max_sessions=1000)
    waits_s = []
    while not (obstacle := admission.obstacle(len(waits_s))):
        waits_s.append(admission.queue(len(waits_s)))
    assert obstacle == "rush"
    assert waits_s[:6] == pytest.approx([0, 0, 0, 0, 0.45, 0.9])
    assert 8 < waits_s[-1] < 9.01
    assert admission.obstacle(len(waits_s), moving=True) is None
    assert admission.obstacle(1000, moving=True) == "max_sessions"
