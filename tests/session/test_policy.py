"""What the `exam` policy excuses, and what no policy does."""

import pytest
from msgspec.structs import replace

from livegrain.api.requests import read_policy
from livegrain.errors import InputError
from livegrain.messages import Break, FaceStatus, Problem
from livegrain.session.events import Flowing, Leave
from livegrain.session.log import FlagEntry
from livegrain.session.policy import PRESETS
from livegrain.session.verdict import valid_until_s
from tests.support.scores import ATTACK, LIVE, evidence
from tests.support.sessions import Driver


def sitting(policy="exam"):
    driver = Driver(match="reference", template=b"face", policy=policy)
    driver.go_live()
    assert driver.compare("same").authenticated
    return driver


def away(driver, seconds, problem=Problem.NO_FACE, workers_alive=True):
    driver.new_epoch(problem, Break.FACE_LOST)
    for _ in range(seconds):
        driver.now_s += 1
        if workers_alive:
            driver.send(Flowing(driver.connection, driver.now_s))
        driver.send(FaceStatus(driver.stamp, problem))
    return driver.verdict


def test_an_absence_is_excused_for_as_long_as_the_policy_says():
    assert not away(sitting("standard"), 0).authenticated
    driver = sitting()
    last_seen_s = driver.session.voted_s
    seen = away(driver, 14)
    assert (seen.state, seen.authenticated, seen.hint) == ("no_face", True, "no_face")
    assert valid_until_s(driver.session, driver.now_s) == pytest.approx(last_seen_s + 15)
    assert not away(driver, 2).authenticated
    lapse = next(change for change in driver.changes[3:] if not change.authenticated)
    assert lapse.at_s == pytest.approx(last_seen_s + 15)


def test_the_person_comes_back_with_no_lapse_even_at_the_last_moment():
    driver = sitting()
    since = len(driver.changes)
    for _ in range(3):
        away(driver, 14)
        driver.send(FaceStatus(driver.stamp, None))
        for score in (None, LIVE, LIVE, LIVE, LIVE):
            driver.windows(score)
            driver.compare("same")
    assert all(change.authenticated for change in driver.changes[since:])


@pytest.mark.parametrize(("outcome", "excused"), [("same", True), ("unsure", False)])
def test_a_glance_at_the_camera_starts_the_time_again_only_if_it_matches(outcome, excused):
    driver = sitting()
    away(driver, 10)
    driver.windows(None)
    driver.compare(outcome)
    driver.windows(LIVE)
    assert away(driver, 10).authenticated is excused


@pytest.mark.parametrize(
    ("outcome", "score", "bursts"),
    [("different", LIVE, 1), ("unsure", LIVE, 3), ("same", ATTACK, 1)],
    ids=["a stranger", "a face that cannot be told", "a photo of the person"],
)
def test_whatever_else_comes_back_is_not_excused(outcome, score, bursts):
    driver = sitting()
    away(driver, 3)
    for _ in range(bursts):
        driver.windows(score)
        seen = driver.compare(outcome)
    assert not seen.authenticated
    assert not away(driver, 1).authenticated


def test_a_stranger_gains_nothing_by_ducking_in_and_out():
    driver = sitting()
    for _ in range(3):
        away(driver, 1)
        driver.windows(None)
    assert not driver.verdict.authenticated


def test_no_absence_is_excused_with_a_dead_worker_or_without_video():
    assert not away(sitting(), 4, workers_alive=False).authenticated
    driver = sitting()
    away(driver, 2)
    driver.now_s += 3.01
    assert (driver.verdict.state, driver.verdict.authenticated) == ("stale", False)
    driver = sitting()
    assert not driver.send(Leave(driver.connection)).authenticated
    driver = sitting()
    driver.connect()
    assert not driver.verdict.authenticated


@pytest.mark.parametrize("problem", [Problem.MULTIPLE_FACES, Problem.FROZEN, Problem.LOOPING])
def test_a_picture_that_may_be_a_cheat_is_no_absence(problem):
    assert not away(sitting(), 0, problem).authenticated


def test_each_arrival_of_another_face_is_flagged_only_if_the_policy_says_so():
    for other_faces, arrivals in (("flag", 2), ("allow", 0)):
        driver = sitting(replace(PRESETS["exam"], other_faces=other_faces))
        for in_view in (True, True, False, True):
            driver.index, driver.now_s = driver.index + 1, driver.now_s + 0.5
            stamp = replace(driver.stamp, other_faces=in_view)
            assert driver.send(evidence(stamp, driver.index, LIVE)).authenticated
        assert sum(isinstance(entry, FlagEntry) for entry in driver.entries) == arrivals


def test_a_policy_is_a_preset_with_overrides():
    assert read_policy("strict") == PRESETS["strict"]
    given = {"preset": "exam", "away_s": 30, "spot_check_s": None}
    assert read_policy(given) == replace(PRESETS["exam"], away_s=30, spot_check_s=None)


@pytest.mark.parametrize(
    ("given", "field"),
    [
        ("lax", "preset"),
        ({"away_s": 0}, "away_s"),
        ({"away": 9}, "away"),
        ({"snapshots": True}, "snapshots"),
    ],
)
def test_a_bad_policy_names_its_field(given, field):
    with pytest.raises(InputError, match=f"policy.{field}:"):
        read_policy(given)
