"""Harms a running fleet in every way, and lets an oracle judge each answer that it gives.

`FAULT_ROUNDS=5 pytest tests/process/test_faults.py` is the long form: more faults, some at
once, in shuffled order and under twice the load.
"""

import contextlib
import os
import random
import sys
import time
from functools import partial

import pytest

from testbed.crowd import Crowd
from testbed.fleet import Fleet, paused
from testbed.inbox import webhook_inbox
from testbed.oracle import STAGES
from testbed.waiting import wait_until
from tests.support import marker

ROUNDS = int(os.environ.get("FAULT_ROUNDS", "0"))


def fill(crowd):
    for genuine in (True, True, True, False) * (2 if ROUNDS else 1):
        crowd.admit(marker.recording(genuine), genuine)


@contextlib.contextmanager
def one_camera_stopping(crowd):
    """The block ends when a session's last frames have waited out the fault, and are too old.

    Its camera stays off a little longer, in case those frames pass for new once they are reached.
    """
    leaver = crowd.genuine[0]

    def outlast():
        time.sleep(0.7)  # more than a burst
        leaver.filming = False
        time.sleep(3.3)

    try:
        yield outlast
        seen = len(crowd.oracle.readings)
        wait_until(
            lambda: sum(each.visitor is leaver for each in crowd.oracle.chances(seen)) >= 10,
            "answers about a session with no fresh evidence",
        )
    finally:
        leaver.filming = True


def outage(crowd, harm, stages):
    with one_camera_stopping(crowd) as outlast, harm, crowd.oracle.outage(*stages):
        outlast()


@contextlib.contextmanager
def killed(crowd, *workers):
    for worker in workers:
        worker.kill()
        crowd.reconnect(worker.url)
    try:
        yield
    finally:
        for worker in [worker.start() for worker in workers]:
            worker.wait_ready()


def pause_all(role, fleet, crowd):
    outage(crowd, paused(*fleet.workers[role]), [role])


def kill_all(role, fleet, crowd):
    outage(crowd, killed(crowd, *fleet.workers[role]), [role])


def cut_from_redis(role, fleet, crowd):
    outage(crowd, fleet.cables[role].cut(), [role])


def kill_one(role, fleet, crowd):
    with killed(crowd, fleet.workers[role][0]):
        crowd.wait_for_verdicts()


def pause_one(role, fleet, crowd):
    """It wakes up holding work that the other has long since overtaken."""
    with one_camera_stopping(crowd) as outlast, paused(fleet.workers[role][0]):
        outlast()


def add_and_remove(role, fleet, crowd):
    def processed():
        listed = fleet.workers["ingest"][0].api.get("/v1/workers").json()["workers"]
        return any(f"-{new.process.pid}-" in each["id"] and each["processed"] for each in listed)

    new = fleet.add(role).wait_ready()
    wait_until(processed, "the new worker to take work")
    old = fleet.workers[role].pop(0)
    old.process.terminate()
    assert old.process.wait(60) == 0


def pause_redis(fleet, crowd):
    outage(crowd, paused(fleet.redis), STAGES)
    assert 503 in crowd.statuses


def restart_redis(fleet, crowd):
    """Nothing was persisted, so the sessions are gone. New ones must work, with no restart."""
    fleet.redis.kill()
    wait_until(lambda: 503 in crowd.statuses, "the API to admit that Redis is away")
    fleet.redis.start()
    for worker in fleet.everyone:
        worker.wait_ready()
    wait_until(lambda: 404 in crowd.statuses, "the API to admit that the sessions are gone")
    crowd.dismiss()
    fill(crowd)


@contextlib.contextmanager
def losing(crowd, share):
    for visitor in crowd.visitors:
        visitor.loss = share
    try:
        yield
    finally:
        for visitor in crowd.visitors:
            visitor.loss = 0.0


def cut_video(fleet, crowd):
    outage(crowd, losing(crowd, 1.0), [])


def lose_packets(fleet, crowd):
    with losing(crowd, 0.05):
        time.sleep(3)
        crowd.wait_for_verdicts()


def while_losing_packets(fault, fleet, crowd):
    with losing(crowd, 0.05):
        fault(fleet, crowd)


def for_roles(fault, *roles):
    return {f"{fault.__name__}-{role}": partial(fault, role) for role in roles}


QUICK = {
    **for_roles(kill_one, *STAGES),
    **for_roles(pause_all, *STAGES),
    **for_roles(cut_from_redis, "inference"),
    **for_roles(add_and_remove, "lbp"),
    **{fault.__name__: fault for fault in (pause_redis, restart_redis, cut_video, lose_packets)},
}
LONG = {
    **QUICK,
    **for_roles(kill_all, *STAGES),
    **for_roles(pause_one, *STAGES),
    **for_roles(cut_from_redis, *STAGES),
    **for_roles(add_and_remove, "lbp", "inference"),
    **{
        f"{name}-lossy": partial(while_losing_packets, fault)
        for name, fault in QUICK.items()
        if name.startswith(("kill", "pause"))
    },
}
PLAN = [name for seed in range(ROUNDS) for name in random.Random(seed).sample([*LONG], len(LONG))]


@pytest.fixture(scope="module")
def drill(marker_model):
    with (
        webhook_inbox() as inbox,
        Fleet(marker_model | inbox.settings) as fleet,
        Crowd(fleet.workers["ingest"]) as crowd,
    ):
        fill(crowd)
        crowd.wait_for_verdicts()
        yield fleet, crowd, inbox
        oracle = crowd.oracle
        print(f"{len(oracle.readings)} answers, {len(oracle.chances())} with no fresh evidence")
        assert oracle.false_claims() == []


def foreign_votes(replica, crowd):
    """A window with even half of its frames from the other face scores near 0."""
    for visitor in crowd.visitors:
        sign = -1 if visitor in crowd.oracle.impostors else 1
        votes = replica.api.get(f"/v1/sessions/{visitor.session}/votes").json()["votes"]
        yield from (vote for vote in votes if sign * vote["score"] < 0.4)


@pytest.mark.parametrize("fault", PLAN or QUICK)
def test_no_false_claim_and_full_recovery(drill, fault):
    fleet, crowd, inbox = drill
    since = len(crowd.oracle.readings)
    crowd.statuses.clear()

    LONG[fault](fleet, crowd)
    crowd.wait_for_verdicts()

    replica = fleet.workers["ingest"][0]
    assert crowd.oracle.false_claims(since) == []
    assert list(foreign_votes(replica, crowd)) == []
    assert crowd.statuses <= {200, 204, 403, 404, 503}
    assert fleet.redis.immortal_keys() == []
    for worker in fleet.everyone:
        assert worker.api.get("/healthz").is_success
        assert '"ERROR"' not in worker.output
    for visitor in crowd.visitors:
        owed = list(range(1, replica.read(visitor.session)["sequence"] + 1))
        wait_until(
            lambda v=visitor, owed=owed: inbox.sequences(v.session)[: len(owed)] == owed,
            "a webhook for every change, in order",
        )


# One second too lenient, and every session is given the first vectors that were ever computed.
BROKEN = """
import sys
from livegrain.session import verdict
from livegrain_workers import cli
from livegrain.features import frame

verdict.MAX_AGE_S += 1
kept, real = {}, frame.burst_features
frame.burst_features = lambda crops, spec: kept.setdefault(len(crops), real(crops, spec))
sys.exit(cli.main(sys.argv[sys.argv.index("worker") :]))
"""


def test_the_oracle_catches_a_broken_server(marker_model):
    def caught(why):
        return why in dict(crowd.oracle.false_claims())

    with (
        Fleet(marker_model, each=1, prefix=[sys.executable, "-c", BROKEN]) as fleet,
        Crowd(fleet.workers["ingest"]) as crowd,
    ):
        honest = crowd.admit(marker.recording())
        crowd.wait_for_verdicts()
        crowd.admit(marker.recording(accepted=False), genuine=False)
        wait_until(lambda: caught("another session's frames"), "the impostor to be let in")
        assert list(foreign_votes(fleet.workers["ingest"][0], crowd))

        for _ in range(10):  # a busy machine may ask nothing during the one second too many
            crowd.wait_for_verdicts([honest])
            with paused(*fleet.workers["inference"]), crowd.oracle.outage("inference"):
                time.sleep(4)
            if caught("old evidence"):
                break
        assert caught("old evidence")
