"""Challenges and spot checks within a session."""

import statistics

import pytest
from msgspec.structs import replace

from livegrain.api.schemas import SessionInfo
from livegrain.errors import ConflictError
from livegrain.messages import Break, Problem
from livegrain.session.events import (
    Confirm,
    Describe,
    GrantTries,
    Leave,
    Ready,
    RequestChallenge,
    Stalled,
    Tick,
)
from livegrain.session.identity import MISMATCHES_TO_ACCUSE
from livegrain.session.log import ChallengeEntry
from livegrain.session.policy import Policy
from livegrain.session.realtime import FREE_FAILURES, SPOT_CHECK_WITHIN_S, TRIES
from livegrain.session.record import Camera
from livegrain.session.verdict import verdict, wants
from tests.support.scores import ATTACK, LIVE
from tests.support.sessions import Driver


def passing(**options):
    driver = Driver(challenge=True, match="reference", template=b"face", **options)
    driver.go_live()
    driver.compare("same")
    assert driver.answer().authenticated
    return driver


def stay_matched(driver, seconds):
    until_s = driver.now_s + seconds
    while driver.now_s < until_s:
        driver.windows(LIVE)
        driver.compare("same")
    return driver.verdict


@pytest.fixture
def passed():
    return passing(policy=Policy(spot_check_s=None))


def test_the_first_challenge_starts_by_itself_and_a_check_ends_only_once_it_is_passed():
    driver = Driver(mode="check", challenge=True)
    driver.windows(LIVE, LIVE)
    assert driver.challenge is None
    seen = driver.windows(LIVE, LIVE, LIVE)
    assert (seen.state, seen.reasons) == ("live", ("challenge_required",))
    assert wants(driver.session, driver.now_s).poses
    driver.answer()
    assert (driver.session.ending.result, driver.session.failures_s) == ("live", ())
    logged = [entry.status for entry in driver.entries if isinstance(entry, ChallengeEntry)]
    assert logged == ["running", "passed"]


def test_a_failure_says_why_and_waits_for_the_person():
    driver = Driver(challenge=True)
    driver.go_live()
    first = driver.challenge.id
    driver.ignore()
    driver.stay(60)
    info = SessionInfo.of(driver.session, driver.now_s).challenge
    assert (info.status, info.reason, info.tries_left) == ("failed", "too_slow", TRIES - 1)
    assert driver.answer().authenticated
    assert (driver.challenge.id, driver.session.realtime.tries_left) == (first, TRIES)


@pytest.mark.parametrize("mode", ["check", "continuous"])
def test_tries_are_limited_and_each_counts_against_the_reference(mode):
    driver = Driver(mode=mode, challenge=True)
    driver.go_live()
    for _ in range(TRIES):
        driver.ignore()
    assert len(driver.session.failures_s) == TRIES
    if mode == "check":
        assert driver.verdict.reasons == ("challenge_failed",)
        return
    assert not driver.answer().authenticated
    with pytest.raises(ConflictError, match="no challenge tries"):
        driver.send(RequestChallenge())
    driver.send(GrantTries())
    assert driver.answer().authenticated


@pytest.mark.parametrize("fault", ["stall", "cut", "silence", "leave", "no votes"])
def test_the_networks_fault_costs_no_try_but_not_for_ever(fault):
    driver, tries = Driver(challenge=True), []
    for _ in range(FREE_FAILURES + 1):
        driver.go_live()
        driver.send(Ready())
        if fault == "stall":
            driver.send(Stalled(driver.connection))
            driver.ignore()
        elif fault == "cut":
            driver.send(Stalled(driver.connection))
            driver.cuts += 1
            driver.windows(LIVE)
        elif fault == "silence":
            driver.now_s += 10
            driver.send(Tick())
        elif fault == "leave":
            driver.send(Leave(driver.connection))
            driver.connect()
            driver.go_live()
            driver.send(Confirm(driver.breaks))
        else:
            driver.answer(score=None, reaction_s=1.0)
        assert driver.challenge.reason == "connection"
        tries.append(driver.session.realtime.tries_left)
    assert tries == [TRIES] * FREE_FAILURES + [TRIES - 1]


def test_a_move_that_is_never_read_is_not_blamed_on_the_connection():
    driver = Driver(challenge=True)
    driver.go_live()
    assert wants(driver.session, driver.now_s).resting
    driver.stay(10)
    assert driver.challenge.reason == "too_slow"


def test_a_challenge_that_cannot_be_seen_names_the_problem():
    driver = Driver(challenge=True)
    driver.go_live()
    for _ in range(4):
        driver.now_s += 1
        driver.new_epoch(Problem.TOO_DARK)
    assert driver.challenge.reason == "too_dark"


@pytest.mark.parametrize("reason", ["spoof", "break", "face_mismatch"])
def test_moves_that_may_be_someone_elses_do_not_count(reason):
    driver = Driver(challenge=True, match="reference", template=b"face")
    driver.go_live()
    assert driver.challenge is None
    driver.compare("same")
    if reason == "spoof":
        driver.windows(ATTACK, ATTACK, ATTACK)
    elif reason == "break":
        driver.new_epoch(because=Break.FACE_JUMPED)
    else:
        driver.compare("different")
        assert driver.session.challenging  # a face in mid-move may be misread once
        driver.compare("different")
    assert (driver.challenge.status, driver.challenge.reason) == ("failed", reason)


@pytest.mark.parametrize("face", ["different", "unsure"])
def test_a_match_from_before_the_moves_does_not_vouch_for_them(face):
    driver = Driver(mode="check", challenge=True, match="reference", template=b"face")
    driver.go_live()
    driver.compare("same")
    assert not driver.answer(face=face).authenticated
    assert (driver.challenge.reason, driver.session.ending) == ("face_mismatch", None)


def test_a_passive_session_can_be_challenged_after_a_break_and_confirmed_meanwhile():
    driver = Driver()
    driver.go_live()
    driver.new_epoch(because=Break.FACE_LOST)
    driver.go_live()
    driver.send(RequestChallenge())
    driver.ignore()
    driver.send(RequestChallenge())
    driver.send(Confirm(1))
    driver.answer()
    assert driver.stay(40).authenticated


@pytest.mark.parametrize("caught", ["spoof", "different_person"])
def test_being_caught_withdraws_a_pass(passed, caught):
    if caught == "spoof":
        passed.windows(ATTACK, ATTACK, ATTACK)
    else:
        passed.compare("different", MISMATCHES_TO_ACCUSE)
    assert stay_matched(passed, 3).reasons == ("challenge_required",)
    assert passed.challenge.status == "waiting"
    assert passed.answer().authenticated


def change_source(driver, how):
    if how == "connection":
        driver.connect()
    elif how == "cut":
        driver.cuts += 1
    elif how == "gap":
        driver.new_epoch(because=Break.VIDEO_GAP)
    else:
        driver.new_epoch(Problem.LOOPING)


@pytest.mark.parametrize("how", ["connection", "cut", "gap", "repeat"])
def test_a_change_of_source_leaves_thirty_seconds_that_nothing_extends(passed, how):
    change_source(passed, how)
    assert stay_matched(passed, 3).authenticated
    deadline_s = passed.session.realtime.deadline_s
    assert (passed.challenge.cause, passed.challenge.status) == ("source", "waiting")
    assert deadline_s <= passed.now_s + SPOT_CHECK_WITHIN_S - 2
    for _ in range(4):
        passed.connect()
        assert stay_matched(passed, 5).authenticated
    stay_matched(passed, deadline_s - passed.now_s - 1)
    assert not verdict(passed.session, deadline_s + 0.01).authenticated
    assert stay_matched(passed, 5).reasons == ("challenge_required",)
    assert passed.changes[-1].at_s == pytest.approx(deadline_s)
    assert passed.challenge.reason == "missed"
    assert passed.answer().authenticated


def test_a_spot_check_that_is_passed_costs_nothing_and_one_that_is_failed_costs_the_proof(passed):
    before = len(passed.changes)
    passed.cuts += 1
    stay_matched(passed, 5)
    passed.answer()
    assert stay_matched(passed, 40).authenticated
    assert len(passed.changes) == before
    passed.send(RequestChallenge())
    assert not passed.ignore().authenticated


def test_leaving_the_picture_is_no_change_of_source(passed):
    passed.new_epoch(Problem.NO_FACE, Break.FACE_LOST)
    assert stay_matched(passed, 40).authenticated
    assert passed.challenge is None


def test_random_spot_checks_come_at_the_policys_mean_rate():
    driver, waits_s = passing(policy=Policy(spot_check_s=60), lifetime_s=1e6), []
    for _ in range(150):
        waits_s.append(driver.session.realtime.next_check_s - driver.now_s)
        driver.now_s += waits_s[-1]
        driver.new_epoch()
        assert stay_matched(driver, 2).authenticated
        assert driver.challenge.cause == "random"
        driver.answer()
    assert statistics.mean(waits_s) == pytest.approx(60, rel=0.2)
    assert statistics.stdev(waits_s) > 30


def test_a_virtual_camera_is_flagged_and_checked_early_but_not_refused(passed):
    assert passed.send(Describe(Camera("OBS Virtual Camera", virtual=True))).authenticated
    assert passed.session.flags == ("virtual_camera",)
    while passed.challenge.status == "passed":
        assert stay_matched(passed, 1).authenticated
        assert passed.now_s < 80
    passed.answer()
    assert stay_matched(passed, 100).authenticated


def test_a_passive_session_has_no_spot_checks():
    driver = Driver(policy="strict")
    driver.go_live()
    driver.cuts += 1
    assert driver.stay(1000).authenticated
    assert driver.challenge is None


@pytest.mark.parametrize("answer", ["challenge", "confirmation"])
@pytest.mark.parametrize("failure", ["failed", "missed"])
def test_a_passive_session_owes_a_challenge_that_it_was_asked_for(answer, failure):
    driver = Driver()
    driver.go_live()
    assert driver.send(RequestChallenge()).authenticated
    assert SessionInfo.of(driver.session, driver.now_s).challenge.status == "running"
    seen = driver.ignore() if failure == "failed" else driver.stay(SPOT_CHECK_WITHIN_S + 1)
    assert seen.reasons == ("challenge_failed",)
    seen = driver.answer() if answer == "challenge" else driver.send(Confirm(0))
    assert seen.authenticated


def test_each_request_gets_a_challenge_of_its_own_and_a_break_cancels_a_pass(passed):
    first = passed.challenge.id
    passed.send(RequestChallenge())
    assert (passed.challenge.id != first, passed.challenge.status) == (True, "waiting")
    passed.answer()
    passed.new_epoch(because=Break.FACE_LOST)
    assert passed.challenge is None


@pytest.mark.parametrize("how", ["connection", "cut"])
def test_a_check_gets_no_time_after_a_change_of_source(how):
    driver = Driver(mode="check", challenge=True)
    driver.go_live()
    driver.session = replace(
        driver.session, realtime=replace(driver.session.realtime, standing="passed", challenge=None)
    )
    change_source(driver, how)
    assert driver.stay(5).reasons == ("challenge_required",)


def test_an_expired_session_shows_no_running_challenge_even_before_its_end_is_recorded():
    driver = Driver(mode="check", challenge=True, lifetime_s=2)
    driver.go_live()
    info = SessionInfo.of(driver.session, 2.01)
    assert (info.state, info.result, info.challenge.status) == ("ended", "inconclusive", "failed")
