"""The two networks of C&T-LSTM (Tables IV and V of the paper), as they are trained."""

from collections.abc import Sequence
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn


class Network(nn.Module):
    """One size in `hidden` gives Table IV and two give Table V. Outputs are attack, then live."""

    mean: Tensor
    deviation: Tensor

    def __init__(
        self, values: int, hidden: Sequence[int], dropout: float = 0, input_dropout: float = 0
    ) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(values))
        self.register_buffer("deviation", torch.ones(values))
        self.input_dropout = nn.Dropout(input_dropout)
        self.dropout = nn.Dropout(dropout)
        self.layers = nn.ModuleList(
            nn.LSTM(inputs, units, batch_first=True)
            for inputs, units in zip([values, *hidden], hidden, strict=False)
        )
        units = hidden[-1]
        dense = [nn.Linear(units, units), nn.ReLU()] if len(hidden) > 1 else []
        self.head = nn.Sequential(*dense, nn.Linear(units, 2))

    def forward(self, windows: Tensor) -> Tensor:
        """(batch, frames, values) to logits (batch, 2). The loss applies the log softmax."""
        first, *rest = self.layers
        steps = self.dropout(first(self.input_dropout((windows - self.mean) / self.deviation))[0])
        for layer in rest:
            steps = layer(steps)[0]
        logits: Tensor = self.head(steps[:, -1])
        return logits

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Weights in float16, which halves a bundle. The z-scores need float32."""
        statistics = {name: b.cpu().numpy() for name, b in self.named_buffers()}
        weights = {name: p.detach().cpu().half().numpy() for name, p in self.named_parameters()}
        return statistics | weights
