import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from livegrain.training.evaluation.intervals import Sample, binomial, estimates, poisson


def sample(margins, groups=None):
    margins = np.array(margins, float)
    groups = np.arange(len(margins)) if groups is None else np.array(groups)
    return Sample(margins, groups, len(margins), int((~np.isnan(margins)).sum()))


@pytest.mark.parametrize("errors", [0, 3, 20])
def test_binomial_matches_scipy(errors):
    found = binomial(errors / 20, 20)
    assert (found.low, found.high) == pytest.approx(tuple(binomtest(errors, 20).proportion_ci()))


def test_poisson_matches_the_published_table():
    assert poisson(0, 2).high == pytest.approx(3.689 / 2, abs=1e-3)
    assert (poisson(5, 1).low, poisson(5, 1).high) == pytest.approx((1.623, 11.668), abs=1e-3)


def test_no_error_is_no_certainty():
    found = estimates({"live": sample([1] * 10), "print": sample([-1] * 10)})
    assert found["bpcer"].high == pytest.approx(1 - 0.025**0.1)
    assert min(found[name].high for name in ("apcer", "acer", "hter", "eer")) > 0.2
    assert found["auc"].low < 0.8


def test_errors_from_one_site_widen_the_interval():
    margins = [-1] * 40 + [1] * 160
    spread = estimates({"live": sample(margins, np.arange(200) % 5)})["bpcer"]
    bunched = estimates({"live": sample(margins, np.arange(200) // 40)})["bpcer"]
    assert spread.value == bunched.value == 0.2
    assert spread.high < 0.3 < 0.5 < bunched.high


def test_intervals_cover_the_truth_when_sites_differ():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(20), 6)
    # Scores are normal about +1 and -1, with a variance of 1 shared by site and clip.
    rate, auc = math.erfc(1 / math.sqrt(2)) / 2, 1 - math.erfc(1) / 2
    truths = {"bpcer": rate, "hter": rate, "eer": rate, "auc": auc}
    covered = dict.fromkeys(truths, 0)
    for _ in range(40):
        noise = (rng.normal(size=(2, 20))[:, groups] + rng.normal(size=(2, 120))) / math.sqrt(2)
        found = estimates({"live": sample(noise[0] + 1, groups), "x": sample(noise[1] - 1, groups)})
        for name, truth in truths.items():
            covered[name] += found[name].low <= truth <= found[name].high
            assert found[name].high - found[name].low < 0.4
    assert min(covered.values()) >= 34  # 38 are expected, with a deviation of 1.4


MARGINS = st.lists(st.sampled_from([-2, -1, 0, 1, math.nan]), min_size=1, max_size=6)


@given(st.dictionaries(st.sampled_from(["live", "print", "replay"]), MARGINS, min_size=1))
def test_every_interval_holds_its_value(margins):
    for found in estimates({label: sample(values) for label, values in margins.items()}).values():
        assert math.isnan(found.value) or 0 <= found.low <= found.value <= found.high <= 1
