"""Fitting the 2012 classifiers with scikit-learn, and reducing each to plain arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from livegrain.messages import Floats
from livegrain.models.bundle import Classifier
from livegrain.training.extract.features import ClipFeatures

PCA_ENERGY = 0.99
# Frames of each class. An SVM's fitting time grows with their square, and its size and scoring
# time with their number; neighbouring frames add little.
MAX_FRAMES = {"chi-square": 50_000, "lda": 20_000, "svm": 1_500}


def fit_baseline(
    train: Sequence[ClipFeatures], classifier: Classifier, seed: int
) -> dict[str, NDArray[Any]]:
    rng = np.random.default_rng(seed)
    live, attack = (_frames(train, side, MAX_FRAMES[classifier], rng) for side in (True, False))
    return fit_frames(classifier, live=live, attack=attack)


def _frames(
    extracted: Sequence[ClipFeatures], live: bool, most: int, rng: np.random.Generator
) -> Floats:
    bursts = [
        b.vectors
        for features in extracted
        if features.clip.is_live == live
        for b in features.bursts
    ]
    count = len(bursts) * len(bursts[0])
    chosen = np.sort(rng.choice(count, min(most, count), replace=False))
    return np.array(
        [bursts[at][row] for at, row in zip(*divmod(chosen, len(bursts[0])), strict=True)]
    )


def fit_frames(classifier: Classifier, *, live: Floats, attack: Floats) -> dict[str, NDArray[Any]]:
    """The arrays that `BaselineScorer` takes, from (frames, values) of each class."""
    if classifier == "chi-square":
        return {"reference": live.mean(axis=0, dtype=np.float64).astype(np.float32)}
    frames = np.concatenate([live, attack], dtype=np.float64)
    labels = np.arange(len(frames)) < len(live)
    arrays = _lda(frames, labels) if classifier == "lda" else _svm(frames, labels)
    return {name: np.array(array, np.float32) for name, array in arrays.items()}


def _lda(frames: NDArray[Any], labels: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """Both steps are linear, so they fold into one direction."""
    pca = PCA(PCA_ENERGY, svd_solver="covariance_eigh").fit(frames)
    lda = LinearDiscriminantAnalysis(priors=[0.5, 0.5]).fit(pca.transform(frames), labels)
    return {"centre": pca.mean_, "weights": lda.coef_[0] @ pca.components_, "bias": lda.intercept_}


def _svm(frames: NDArray[Any], labels: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """LIBSVM's defaults: an RBF kernel, C = 1 and gamma = 1 / values."""
    scaler = MinMaxScaler((-1, 1)).fit(frames)
    gamma = 1 / frames.shape[1]
    svm = SVC(gamma=gamma, class_weight="balanced").fit(scaler.transform(frames), labels)
    return {
        "scale": scaler.scale_,
        "offset": scaler.min_,
        "gamma": np.array([gamma]),
        "vectors": svm.support_vectors_,
        "weights": svm.dual_coef_[0],
        "bias": svm.intercept_,
    }
