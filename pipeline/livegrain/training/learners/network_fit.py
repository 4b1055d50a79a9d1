"""Training C&T-LSTM's network."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.preprocessing import StandardScaler
from torch.nn.functional import cross_entropy

from livegrain.errors import InputError, SetupError
from livegrain.training.evaluation.metrics import equal_error
from livegrain.training.extract.features import Windows
from livegrain.training.learners.network import Network
from livegrain.training.progress import bar
from livegrain.training.recipe import Recipe

# A bin that is empty in all the training footage must not explode when a camera fills it. This is
# about 16 pixels of a 128 px crop.
MIN_DEVIATION = 1e-3
_OPTIMISERS = {"rmsprop": torch.optim.RMSprop, "adam": torch.optim.Adam, "sgd": torch.optim.SGD}


def fit_network(
    train: Windows, dev: Windows, recipe: Recipe, threads: int, progress: bool
) -> dict[str, NDArray[Any]]:
    """The arrays of the epoch with the lowest development error, and of those the lowest loss."""
    device = choose_device(recipe.device)
    with _torch_state(recipe.seed, threads):
        network = Network(train.spec.values, recipe.hidden, recipe.dropout, recipe.input_dropout)
        _set_z_scores(network, train)
        network.to(device)
        optimiser = _OPTIMISERS[recipe.optimiser](network.parameters(), recipe.learning_rate)
        labels, weights = (tensor.to(device) for tensor in _labels_and_weights(train))
        best, arrays, best_epoch = (math.inf, math.inf), None, 0
        with bar(range(recipe.epochs), recipe.epochs, "Training", "epoch", progress) as epochs:
            for epoch in epochs:
                network.train()
                for batch in torch.split(torch.randperm(len(train)), recipe.batch_size):
                    logits = network(torch.from_numpy(train.at(batch.tolist())).to(device))
                    optimiser.zero_grad()
                    torch.autograd.backward(cross_entropy(logits, labels[batch], weights))
                    optimiser.step()
                result = _validate(network, dev, device)
                if result < best:
                    best, arrays, best_epoch = result, network.arrays(), epoch
                epochs.set_postfix_str(f"{device}, best dev ACER {best[0]:.1%}", refresh=False)
                if epoch - best_epoch >= recipe.patience:
                    break
    if arrays is None or not all(np.isfinite(array).all() for array in arrays.values()):
        raise InputError(f"training diverged; lower the learning rate from {recipe.learning_rate}")
    return arrays


def choose_device(wanted: str) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    if wanted == "auto":
        return torch.device(next(name for name in present if present[name]))
    if not present[wanted]:
        raise SetupError(f"device: torch {torch.__version__} finds no {wanted} device; use cpu")
    return torch.device(wanted)


@contextmanager
def _torch_state(seed: int, threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(before)


def _set_z_scores(network: Network, train: Windows) -> None:
    scaler = StandardScaler()
    for batch in train.batches():
        scaler.partial_fit(batch.reshape(-1, train.spec.values))
    network.mean.copy_(torch.from_numpy(scaler.mean_))
    network.deviation.copy_(torch.from_numpy(np.sqrt(scaler.var_)).clamp(min=MIN_DEVIATION))


def _labels_and_weights(windows: Windows) -> tuple[torch.Tensor, torch.Tensor]:
    """With these weights the two classes count equally, however many windows each has."""
    labels = torch.from_numpy(windows.live).long()
    return labels, 1 / torch.bincount(labels, minlength=2).float()


@torch.no_grad()
def _validate(network: Network, dev: Windows, device: torch.device) -> tuple[float, float]:
    """ACER at the equal error threshold, which is the one that the bundle gets, and the loss."""
    network.eval()
    logits = torch.cat([network(torch.from_numpy(b).to(device)).cpu() for b in dev.batches()])
    scores = (logits[:, 1] - logits[:, 0]).numpy()
    _, error = equal_error(live=scores[dev.live], attack=scores[~dev.live])
    return error, cross_entropy(logits, *_labels_and_weights(dev)).item()
