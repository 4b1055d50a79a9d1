import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from livegrain.models.model import texture_scorer
from livegrain.training.learners.baseline_fit import fit_frames
from livegrain.training.learners.network import Network


@pytest.mark.parametrize(("hidden", "count"), [((480,), 1_894_082), ((240, 240), 1_237_202)])
def test_networks_have_the_papers_sizes(hidden, count):
    assert sum(weights.numel() for weights in Network(504, hidden).parameters()) == count


def plain_lstm(arrays, window):
    """The textbook equations, in float64."""
    w = {name: array.astype(np.float64) for name, array in arrays.items()}
    steps = (window - w["mean"]) / w["deviation"]
    for layer in (f"layers.{n}" for n in (0, 1) if f"layers.{n}.bias_ih_l0" in w):
        h = c = np.zeros(w[f"{layer}.weight_hh_l0"].shape[1])
        inputs, steps = steps, []
        for x in inputs:
            gates = w[f"{layer}.weight_ih_l0"] @ x + w[f"{layer}.weight_hh_l0"] @ h
            i, f, g, o = np.split(gates + w[f"{layer}.bias_ih_l0"] + w[f"{layer}.bias_hh_l0"], 4)
            c = expit(f) * c + expit(i) * np.tanh(g)
            h = expit(o) * np.tanh(c)
            steps.append(h)
    out = w["head.0.weight"] @ h + w["head.0.bias"]
    if "head.2.weight" in w:
        out = w["head.2.weight"] @ np.maximum(out, 0) + w["head.2.bias"]
    return out[1] - out[0]


@pytest.mark.parametrize("hidden", [(7,), (12, 5), (240, 240)])
def test_the_scorer_follows_the_equations_in_any_batch(hidden):
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    arrays = Network(20, hidden, dropout=0.5, input_dropout=0.5).arrays()
    arrays |= {"mean": rng.random(20, np.float32), "deviation": rng.random(20, np.float32) + 0.1}
    windows = rng.random((9, 16, 20), np.float32)
    score = texture_scorer("lstm", arrays)
    expected = [plain_lstm(arrays, window) for window in windows]
    np.testing.assert_allclose(score(windows), expected, atol=2e-6)
    np.testing.assert_allclose([score(w[None])[0] for w in windows], expected, atol=2e-6)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    hidden=st.lists(st.integers(1, 64), min_size=1, max_size=2),
    shape=st.tuples(st.integers(1, 5), st.integers(1, 32), st.integers(2, 60)),
    gain=st.sampled_from([1, 4]),
    spread=st.sampled_from([0.1, 1, 1000]),
    seed=st.integers(0, 2**31),
)
def test_the_scorer_agrees_with_the_network_that_is_trained(hidden, shape, gain, spread, seed):
    torch.manual_seed(seed)
    network = Network(shape[2], hidden).eval().requires_grad_(False)
    network.mean.normal_()
    network.deviation.uniform_(0.1, 2)
    for weights in network.parameters():
        weights.copy_((gain * weights).half())
    windows = spread * torch.randn(shape)
    attack, live = network(windows).T
    scores = texture_scorer("lstm", network.arrays())(windows.numpy())
    assert scores.dtype == np.float32
    np.testing.assert_allclose(scores, live - attack, rtol=0, atol=1e-4)


def test_a_window_that_holds_no_number_gets_no_score():
    windows = np.zeros((3, 4, 5), np.float32)
    windows[1, 0, 2] = np.nan
    scores = texture_scorer("lstm", Network(5, [3]).arrays())(windows)
    assert np.isnan(scores).tolist() == [False, True, False]


@pytest.mark.parametrize(
    "damage",
    [
        {"layers.1.weight_ih_l0": np.zeros((8, 4))},
        {"layers.0.bias_hh_l0": np.full(12, np.nan)},
        {"head.2.weight": np.zeros((3, 2))},
        {"head.4.weight": np.zeros((2, 2))},
    ],
)
def test_damaged_weights_are_refused(damage):
    with pytest.raises(ValueError, match=next(iter(damage))):
        texture_scorer("lstm", Network(5, [3, 2]).arrays() | damage)


def test_chi_square_worked_out_from_the_definition():
    live = np.float32([[0.6, 0.4, 0], [0.4, 0.6, 0]])
    score = texture_scorer("chi-square", fit_frames("chi-square", live=live, attack=1 - live))
    windows = np.float32([[[0.5, 0.5, 0]] * 2, [[1, 0, 0]] * 2, [[1, 0, 0], [0.5, 0.5, 0]]])
    far = 0.25 / 1.5 + 0.25 / 0.5
    np.testing.assert_allclose(score(windows), [0, -far, -far / 2], atol=1e-7)


@pytest.mark.parametrize(
    ("classifier", "steps"),
    [
        ("lda", [PCA(0.99), LinearDiscriminantAnalysis(priors=[0.5, 0.5])]),
        ("svm", [MinMaxScaler((-1, 1)), SVC(gamma="auto", class_weight="balanced")]),
    ],
)
def test_stored_arrays_score_as_scikit_learn_does(classifier, steps):
    rng = np.random.default_rng(0)
    live, attack, new = (
        rng.dirichlet(np.linspace(1, top, 59), count).astype(np.float32)
        for top, count in ((5, 200), (2, 90), (3, 40))
    )
    theirs = make_pipeline(*steps).fit(np.float64([*live, *attack]), np.arange(290) < 200)
    ours = texture_scorer(classifier, fit_frames(classifier, live=live, attack=attack))
    expected = theirs.decision_function(np.float64(new)).reshape(10, 4).mean(axis=1)
    np.testing.assert_allclose(ours(new.reshape(10, 4, 59)), expected, atol=1e-4)
    assert ours(live[None]) > 0 > ours(attack[None])
