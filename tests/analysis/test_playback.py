import pytest
from msgspec.structs import replace

from livegrain.analysis.playback import OfflineSession
from livegrain.messages import FaceStatus, Problem
from livegrain.session.votes import VoteRule
from tests.support.scores import ATTACK, LIVE, evidence
from tests.support.sessions import BURST_S


def judged(scores, then=None, seconds=0):
    offline = OfflineSession(VoteRule(spoof_margin=2))
    for index, score in enumerate(scores, 1):
        offline.apply(evidence(replace(offline.origin, at_s=index * BURST_S), index, score))
    for second in range(seconds):
        at_s = len(scores) * BURST_S + 1 + second
        offline.apply(FaceStatus(replace(offline.origin, epoch=1, at_s=at_s), then))
    analysis = offline.result()
    return analysis.verdict, analysis.reason


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (([LIVE, ATTACK, LIVE],), ("live", "live_majority")),
        (([LIVE, ATTACK],), ("inconclusive", "no_majority")),
        (([-1.0, -1.0, -1.0],), ("inconclusive", "no_majority")),
        (([ATTACK, LIVE, ATTACK],), ("spoof", "presentation_attack")),
        (([LIVE] * 20 + [ATTACK] * 11 + [LIVE] * 20,), ("spoof", "presentation_attack")),
        (([LIVE] * 9 + [ATTACK] * 9,), ("spoof", "presentation_attack")),
        (([LIVE] * 20 + [ATTACK] * 3 + [LIVE] * 20,), ("live", "live_majority")),
        (([LIVE] * 20 + [ATTACK] * 5,), ("inconclusive", "ends_in_spoof")),
        (([LIVE] * 60, Problem.LOOPING, 5), ("inconclusive", "looping")),
        (([],), ("inconclusive", "too_short")),
        (([], Problem.TOO_DARK, 3), ("inconclusive", "too_dark")),
        (([LIVE, LIVE], Problem.FROZEN, 3), ("inconclusive", "frozen")),
        (([LIVE] * 30, Problem.FROZEN, 3), ("live", "live_majority")),
    ],
)
def test_a_files_verdict_is_its_windows_majority_unless_it_holds_an_attack(arguments, expected):
    assert judged(*arguments) == expected
