import pytest
from msgspec.structs import replace

from livegrain.errors import ConflictError
from livegrain.messages import Break, Problem
from livegrain.session.events import Compared, Confirm, End, Enrol
from livegrain.session.identity import MATCH_LIFETIME_S, MAX_TEMPLATES, MISMATCHES_TO_ACCUSE
from livegrain.session.verdict import valid_until_s, verdict, wants
from tests.support.scores import ATTACK, LIVE, evidence
from tests.support.sessions import Driver


@pytest.fixture
def matched():
    driver = Driver(match="reference", template=b"face")
    driver.go_live()
    assert driver.compare("same").authenticated
    return driver


def test_matching_holds_back_authenticated_until_a_live_face_matches():
    driver = Driver(match="reference", template=b"face")
    driver.windows(LIVE)
    driver.compare("same")  # it might have been a photo
    assert driver.go_live().reasons == ("not_matched",)
    with pytest.raises(ConflictError, match="not been matched"):
        driver.send(Confirm(0))
    assert not driver.compare("unsure").authenticated
    assert driver.compare("same").authenticated


@pytest.mark.parametrize("outcome", ["unsure", None])
def test_a_match_expires_unless_it_is_renewed(matched, outcome):
    until_s = matched.now_s + MATCH_LIFETIME_S
    while matched.now_s < until_s - 1:
        assert matched.windows(LIVE).authenticated
        if outcome:
            matched.compare(outcome)
    assert valid_until_s(matched.session, matched.now_s) == pytest.approx(until_s)
    assert not verdict(matched.session, until_s + 0.01).authenticated
    assert matched.stay(3600).reasons == ("not_matched",)
    assert matched.changes[-1].at_s == pytest.approx(until_s)
    assert matched.compare("same").authenticated


def test_one_mismatch_withholds_and_only_several_accuse(matched):
    seen = matched.compare("different", MISMATCHES_TO_ACCUSE - 1)
    assert (seen.state, seen.reasons, matched.session.failures_s) == ("live", ("not_matched",), ())
    assert matched.compare("same").authenticated
    assert matched.compare("different", MISMATCHES_TO_ACCUSE - 1).state == "live"
    assert matched.compare("different").state == "different_person"
    assert len(matched.session.failures_s) == 1
    assert matched.compare("same").authenticated


def test_the_backend_can_overrule_a_mismatch_and_the_face_becomes_the_only_view(matched):
    matched.compare("same", view=b"as before")
    matched.compare("different", MISMATCHES_TO_ACCUSE)
    in_flight = Compared(matched.stamp, "different")
    with pytest.raises(ConflictError, match="overrule"):
        matched.send(Confirm(0))
    assert matched.send(Confirm(0, overrule=True)).authenticated
    assert matched.entries[-2].overruled
    matched.send(Confirm(0))
    assert matched.send(in_flight).authenticated
    assert wants(matched.session, matched.now_s).portrait
    matched.windows(LIVE)
    matched.send(Enrol(matched.stamp, b"with glasses"))
    matched.send(Enrol(matched.stamp, b"once more"))
    assert matched.session.identity.templates == (b"face", b"with glasses")


def test_an_overruling_does_not_enrol_whoever_comes_after_a_break(matched):
    matched.compare("different", MISMATCHES_TO_ACCUSE)
    matched.send(Confirm(0, overrule=True))
    matched.new_epoch(because=Break.FACE_LOST)
    matched.go_live()
    assert not matched.send(Enrol(matched.stamp, b"stranger")).authenticated
    assert matched.session.identity.templates == (b"face",)


def test_a_returning_face_is_authenticated_with_its_first_verdict(matched):
    before = matched.stamp
    matched.new_epoch(because=Break.FACE_LOST)
    matched.windows(None)
    assert wants(matched.session, matched.now_s).portrait
    matched.send(Compared(before, "same"))
    assert not matched.session.identity.verified(matched.now_s)
    matched.compare("same")
    assert matched.go_live().authenticated
    assert not matched.stay(2).authenticated  # unless the match is repeated on the live face


def test_a_photo_of_the_person_does_not_vouch_for_the_face_behind_it(matched):
    matched.new_epoch(because=Break.FACE_LOST)
    matched.windows(ATTACK)
    matched.compare("same")
    matched.windows(ATTACK, ATTACK)
    assert matched.go_live().reasons == ("not_matched",)


def test_a_match_on_a_window_that_is_not_live_does_not_last(matched):
    matched.new_epoch(because=Break.FACE_LOST)
    matched.stay(3)
    assert matched.windows(ATTACK).state == "live"
    matched.compare("same")
    assert not matched.stay(4).authenticated


@pytest.mark.parametrize("in_a_row", [MISMATCHES_TO_ACCUSE, MISMATCHES_TO_ACCUSE - 1])
def test_a_check_gives_no_free_tries_at_matching(in_a_row):
    driver = Driver(mode="check", match="reference", template=b"face")
    for _ in range(10):
        driver.go_live()
        driver.compare("different", in_a_row)
        driver.new_epoch(because=Break.FACE_LOST)
    assert (driver.session.ending.result, len(driver.session.failures_s)) == ("inconclusive", 1)


def test_the_first_face_is_enrolled_at_once_and_its_template_ends_with_the_session():
    driver = Driver(match="first_face")
    assert wants(driver.session, 0).portrait
    driver.windows(None)
    driver.send(Enrol(driver.stamp, b"passer-by"))
    driver.new_epoch(because=Break.FACE_LOST)
    driver.windows(None)
    driver.send(Enrol(driver.stamp, b"first"))
    driver.windows(LIVE)
    driver.new_epoch(Problem.NO_FACE, Break.FACE_LOST)
    driver.go_live()
    assert not driver.send(Enrol(driver.stamp, b"second")).authenticated
    assert driver.compare("same").authenticated
    assert driver.session.identity.templates == (b"first",)
    driver.send(End())
    assert driver.session.identity.templates == ()


def test_views_are_added_only_while_the_face_is_followed_and_matched(matched):
    matched.new_epoch(because=Break.FACE_LOST)
    matched.go_live()
    matched.compare("same", view=b"after a break")
    assert matched.session.identity.templates == (b"face",)
    for number in range(20):
        matched.compare("same", view=bytes([number]))
    templates = matched.session.identity.templates
    assert (len(templates), templates[0], templates[-1]) == (MAX_TEMPLATES, b"face", bytes([19]))


def test_portraits_are_wanted_only_with_matching_now_and_then_and_on_a_change(matched):
    plain = Driver()
    plain.go_live()
    assert not wants(plain.session, plain.now_s).portrait
    assert not wants(matched.session, matched.now_s + 9).portrait
    assert wants(matched.session, matched.now_s + 11).portrait
    matched.send(replace(evidence(matched.stamp, matched.index + 1, LIVE), changed=True))
    assert wants(matched.session, matched.now_s).portrait
