import pytest

from livegrain.api.schemas import SessionInfo
from livegrain.errors import ConflictError
from livegrain.messages import Break, Pose, Poses
from livegrain.session.events import Compared, Confirm, End, Enrol, StartChallenge, Tick
from livegrain.session.rules import challenge_due
from livegrain.session.verdict import wants
from tests.support.scores import ATTACK, LIVE
from tests.support.sessions import BURST_S, Driver

YAWS = {"left": 30.0, "right": -30.0, "centre": 0.0}


def compare(driver, outcome):
    driver.now_s += 0.01
    return driver.send(Compared(driver.stamp, outcome))


def obey(driver, score=LIVE):
    while driver.session.challenging:
        yaw = YAWS[driver.session.challenge.prompt(driver.now_s).action]
        driver.windows(score)
        poses = tuple(Pose(driver.now_s - BURST_S * i / 4, yaw) for i in (3, 2, 1, 0))
        driver.send(Poses(driver.stamp, poses))


def test_matching_holds_back_authenticated_until_the_first_match():
    driver = Driver(match="reference", template=b"face")
    assert driver.go_live().reasons == ("not_matched",)
    with pytest.raises(ConflictError, match="not been matched"):
        driver.send(Confirm(0))
    assert not compare(driver, "unsure").authenticated
    assert compare(driver, "same").authenticated


def test_a_mismatch_overrides_continuity_and_a_match_restores():
    driver = Driver(match="reference", template=b"face")
    driver.go_live()
    compare(driver, "same")
    assert compare(driver, "different").state == "different_person"
    with pytest.raises(ConflictError):
        driver.send(Confirm(0))
    assert compare(driver, "same").authenticated


def test_a_match_answers_a_break_only_if_made_on_a_live_face_after_it():
    driver = Driver(match="reference", template=b"face")
    driver.go_live()
    compare(driver, "same")
    before = driver.stamp
    driver.new_epoch(because=Break.FACE_LOST)
    driver.windows(ATTACK, ATTACK, ATTACK)
    compare(driver, "same")
    driver.go_live()
    assert not driver.send(Compared(before, "same")).authenticated
    assert compare(driver, "same").authenticated


def test_only_the_first_live_face_is_enrolled_and_it_ends_with_the_session():
    driver = Driver(match="first_face")
    driver.send(Enrol(driver.stamp, b"too early"))
    driver.go_live()
    assert driver.send(Enrol(driver.stamp, b"first")).authenticated
    driver.send(Enrol(driver.stamp, b"second"))
    assert driver.session.identity.template == b"first"
    driver.send(End())
    assert driver.session.identity.template is None


def test_a_face_that_comes_after_a_break_is_enrolled_only_once_confirmed():
    driver = Driver(match="first_face")
    driver.go_live()
    driver.new_epoch(because=Break.FACE_LOST)
    driver.go_live()
    assert driver.send(Enrol(driver.stamp, b"second")).reasons == ("face_lost", "not_matched")
    assert not driver.send(Confirm(1)).authenticated
    assert driver.send(Enrol(driver.stamp, b"second")).authenticated


def test_portraits_are_wanted_only_with_matching_and_only_now_and_then():
    plain, matching = Driver(), Driver(match="first_face")
    for driver in (plain, matching):
        driver.go_live()
        assert wants(driver.session, driver.now_s).portrait == (driver is matching)
    matching.send(Enrol(matching.stamp, b"face"))
    assert not wants(matching.session, matching.now_s + 9).portrait
    assert wants(matching.session, matching.now_s + 11).portrait


def test_a_check_with_a_challenge_ends_only_once_it_is_passed():
    driver = Driver(mode="check", challenge=True)
    assert not challenge_due(driver.session, driver.now_s)
    assert driver.windows(*[LIVE] * 6).reasons == ("challenge_required",)
    assert challenge_due(driver.session, driver.now_s)
    driver.send(StartChallenge(1))
    assert wants(driver.session, driver.now_s).poses
    obey(driver)
    assert driver.session.ending.result == "live"


def test_turns_made_by_another_person_do_not_count():
    driver = Driver(match="reference", template=b"face", challenge=True)
    driver.windows(*[LIVE] * 5)
    assert not challenge_due(driver.session, driver.now_s)
    driver.send(StartChallenge(1))
    obey(driver)
    compare(driver, "different")
    assert compare(driver, "same").reasons == ("challenge_required",)
    driver.send(StartChallenge(2))
    compare(driver, "different")
    assert driver.session.challenge.reason == "face_mismatch"


def test_turns_do_not_count_while_no_window_is_scored():
    driver = Driver()
    driver.go_live()
    driver.send(StartChallenge(1))
    obey(driver, score=None)
    assert driver.session.challenge.reason == "no_fresh_evidence"


def test_an_expired_session_shows_no_running_challenge_even_before_its_end_is_recorded():
    driver = Driver(mode="check", challenge=True, lifetime_s=2)
    driver.go_live()
    driver.send(StartChallenge(1))
    info = SessionInfo.of(driver.session, 2.01)
    assert (info.state, info.result, info.challenge.status) == ("ended", "inconclusive", "failed")


def test_a_spoof_fails_a_challenge():
    driver = Driver()
    driver.go_live()
    driver.send(StartChallenge(1))
    driver.windows(ATTACK, ATTACK, ATTACK)
    assert (driver.session.challenge.status, driver.session.challenge.reason) == ("failed", "spoof")


@pytest.mark.parametrize("answer", ["challenge", "confirmation"])
def test_a_failed_challenge_withholds_authenticated_until_it_is_answered(answer):
    driver = Driver()
    driver.go_live()
    assert driver.send(StartChallenge(1)).authenticated
    assert driver.windows(*[LIVE] * 10).reasons == ("challenge_failed",)
    if answer == "challenge":
        assert not driver.send(StartChallenge(2)).authenticated
        obey(driver)
    else:
        driver.send(Confirm(0))
    assert driver.verdict.authenticated


def test_a_break_fails_a_running_challenge_and_voids_a_passed_one():
    driver = Driver()
    driver.go_live()
    driver.send(StartChallenge(1))
    driver.connect()
    assert driver.session.challenge.reason == "break"
    driver.go_live()
    driver.send(StartChallenge(2))
    obey(driver)
    assert driver.session.challenge_passed
    driver.new_epoch(because=Break.FACE_JUMPED)
    assert driver.session.challenge is None


@pytest.mark.parametrize("mode", ["check", "continuous"])
def test_tries_are_limited(mode):
    driver = Driver(mode=mode, challenge=True)
    for seed in range(3):
        driver.go_live()
        driver.send(StartChallenge(seed))
        driver.now_s += 10
        driver.send(Tick())
    driver.go_live()
    with pytest.raises(ConflictError, match="ended" if mode == "check" else "no challenge tries"):
        driver.send(StartChallenge(9))
    assert not driver.verdict.authenticated
