import pytest
from msgspec.structs import replace

from livegrain.errors import ConflictError, EndedError
from livegrain.messages import Break, FaceStatus, Problem
from livegrain.session.events import Confirm, End, Join, Leave, Tick
from livegrain.session.rules import MAX_DOUBTFUL_WINDOWS
from livegrain.session.timeline import authenticated_share, coverage, spans
from livegrain.session.verdict import verdict, wants
from livegrain.session.votes import VoteRule
from tests.support.scores import ATTACK, LIVE, evidence
from tests.support.sessions import Driver


@pytest.mark.parametrize(
    ("scores", "state"),
    [
        ([LIVE, LIVE], "pending"),
        ([LIVE, LIVE, LIVE], "live"),
        ([0.0, 0.0, 0.0], "live"),
        ([ATTACK, ATTACK, ATTACK], "spoof"),
        ([LIVE, ATTACK, LIVE, ATTACK, LIVE], "live"),
        ([LIVE, LIVE, ATTACK, ATTACK, None], "pending"),
        ([LIVE, LIVE, LIVE, None, None], "live"),
        ([LIVE, LIVE, LIVE, None, None, None], "pending"),
        ([LIVE] * 9 + [ATTACK] * 3, "spoof"),
    ],
)
def test_the_state_is_a_strict_majority_of_five_positions(scores, state):
    seen = Driver().windows(*scores)
    assert (seen.state, seen.authenticated) == (state, state == "live")


def test_a_record_that_nobody_updates_reads_stale_after_three_seconds():
    driver = Driver()
    driver.go_live()
    assert verdict(driver.session, driver.now_s + 3).authenticated
    late = verdict(driver.session, driver.now_s + 3.001)
    assert (late.state, late.authenticated) == ("stale", False)


def test_freshness_counts_from_the_frame_and_not_from_its_scoring():
    driver = Driver()
    old = driver.stamp
    driver.now_s += 3.5
    for index in (1, 2, 3):
        seen = driver.send(evidence(old, index, LIVE))
    assert seen.state == "stale"


def test_bursts_without_votes_do_not_keep_live_fresh():
    driver = Driver()
    driver.go_live()
    driver.now_s += 2.2
    assert driver.windows(None).state == "live"
    assert driver.windows(None).state == "stale"


def test_evidence_from_the_future_is_not_fresh():
    driver = Driver()
    driver.now_s = 100
    driver.go_live()
    assert verdict(driver.session, 50).state == "stale"


def test_going_stale_is_dated_when_it_happened():
    driver = Driver()
    driver.go_live()
    last_s = driver.now_s
    driver.now_s += 60
    driver.send(Tick())
    assert driver.changes[-1].state == "stale"
    assert driver.changes[-1].at_s == pytest.approx(last_s + 3)
    timeline = spans(driver.changes, 0, 10)
    assert coverage(timeline) == authenticated_share(timeline) == pytest.approx(0.3)


def test_a_problem_ends_live_at_once_and_older_work_cannot_bring_it_back():
    driver = Driver()
    driver.go_live()
    old = driver.stamp
    assert driver.new_epoch(Problem.TOO_DARK).state == "poor_quality"
    for index in (4, 5, 6):
        seen = driver.send(evidence(old, index, LIVE))
    assert (seen.state, seen.hint) == ("poor_quality", "too_dark")
    driver.send(FaceStatus(driver.stamp, None))
    assert driver.go_live().authenticated


def test_another_sessions_evidence_is_ignored():
    driver = Driver()
    for index in (1, 2, 3):
        seen = driver.send(evidence(replace(driver.stamp, session="other"), index, LIVE))
    assert seen.state == "pending"


@pytest.mark.parametrize("announced", [True, False])
def test_a_break_lasts_until_that_break_is_confirmed(announced):
    driver = Driver()
    driver.go_live()
    driver.new_epoch(because=Break.FACE_LOST, announced=announced)
    driver.windows(LIVE)
    with pytest.raises(ConflictError, match="pending"):
        driver.send(Confirm(1))
    seen = driver.go_live()
    assert (seen.state, seen.authenticated, seen.reasons) == ("live", False, ("face_lost",))
    with pytest.raises(ConflictError, match="latest break is 1"):
        driver.send(Confirm(0))
    assert driver.send(Confirm(1)).authenticated


def test_a_break_before_any_face_is_judged_does_not_count():
    driver = Driver()
    driver.connect()
    assert driver.go_live().authenticated


def test_showing_a_photo_first_does_not_hand_the_session_to_the_next_face():
    driver = Driver()
    driver.windows(ATTACK)
    driver.new_epoch(because=Break.PICTURE_CUT)
    assert not driver.go_live().authenticated


def test_reconnecting_is_a_break_and_fences_the_old_connection():
    driver = Driver()
    driver.go_live()
    old = replace(driver.stamp, epoch=99)
    driver.connect()
    driver.send(Leave(old.connection))
    for index in (7, 8, 9):
        assert driver.send(evidence(old, index, LIVE)).state == "pending"
    seen = driver.go_live()
    assert (seen.state, seen.authenticated, seen.reasons) == ("live", False, ("reconnected",))


def test_leaving_ends_live_though_work_is_still_in_flight():
    driver = Driver()
    driver.go_live()
    driver.send(Leave(driver.connection))
    assert driver.go_live().state == "stale"


def test_a_failover_that_loses_a_reconnection_does_not_lose_its_break():
    driver = Driver()
    driver.go_live()
    replica = driver.session
    driver.connect()
    driver.session = replica
    seen = driver.go_live()
    assert (seen.state, seen.authenticated) == ("live", False)


def test_a_check_passes_after_five_full_windows():
    driver = Driver(mode="check")
    assert driver.windows(LIVE, None, LIVE, LIVE, LIVE, LIVE).state == "live"
    assert driver.windows(LIVE).state == "ended"
    assert (driver.session.ending.result, driver.session.failures_s) == ("live", ())


def test_a_check_ends_the_moment_that_it_would_show_spoof():
    driver = Driver(mode="check")
    driver.windows(ATTACK, ATTACK, ATTACK)
    driver.new_epoch(Problem.COVERED)
    driver.windows(*[LIVE] * 5)
    assert (driver.session.ending.result, len(driver.session.failures_s)) == ("spoof", 1)


@pytest.mark.parametrize("clear", ["nothing", "lens", "connection"])
def test_a_check_allows_only_so_much_doubt_however_its_votes_are_cleared(clear):
    driver = Driver(mode="check", rule=VoteRule(spoof_margin=2))
    for _ in range(MAX_DOUBTFUL_WINDOWS // 2):
        assert driver.windows(*[-1.0 if clear == "nothing" else ATTACK] * 2).state == "pending"
        if clear == "lens":
            driver.new_epoch(Problem.COVERED)
        elif clear == "connection":
            driver.connect()
    assert driver.windows(-1.0).reasons == ("too_much_doubt",)
    assert (driver.session.ending.result, len(driver.session.failures_s)) == ("inconclusive", 1)


def test_a_check_can_still_pass_after_a_reload():
    driver = Driver(mode="check")
    driver.go_live()
    driver.connect()
    driver.windows(*[LIVE] * 5)
    assert driver.session.ending.result == "live"


def test_a_check_is_inconclusive_at_its_time_limit_and_says_why():
    driver = Driver(mode="check", lifetime_s=2)
    driver.new_epoch(Problem.NO_FACE)
    driver.now_s = 9
    assert driver.send(Tick()).reasons == ("expired", "no_face")
    assert driver.session.ending.result == "inconclusive"
    assert driver.changes[-1].at_s == pytest.approx(2)


def test_an_ended_session_refuses_requests_and_ignores_evidence():
    driver = Driver()
    driver.send(End())
    ended = driver.session
    driver.go_live()
    assert driver.session == ended
    with pytest.raises(EndedError):
        driver.send(Join())


def test_wide_crops_are_wanted_only_in_doubt():
    driver = Driver()
    asked = []
    for score in (LIVE, LIVE, LIVE, 0.1, LIVE, None, LIVE, ATTACK, ATTACK, ATTACK):
        driver.windows(score)
        asked.append(wants(driver.session, driver.now_s).context)
    assert asked == [True, True, False, True, False, True, False, True, True, False]
