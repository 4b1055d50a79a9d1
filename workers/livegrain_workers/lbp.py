"""The LBP worker: bursts of crops in, bursts of vectors out. It keeps no state."""

import numpy as np

from livegrain.bursts import CropBurst
from livegrain.features.frame import burst_features, vector_burst
from livegrain.spec import FeatureSpec
from livegrain_workers.storage.streams import BurstStream


def compile_kernels(spec: FeatureSpec) -> None:
    burst_features(np.zeros((1, spec.crop_px * 3 // 2, spec.crop_px), np.uint8), spec)


class LbpWorker:
    def __init__(self, spec: FeatureSpec, vectors: BurstStream) -> None:
        self._spec = spec
        self._vectors = vectors
        compile_kernels(spec)  # now, and not during somebody's first burst

    async def handle(self, bursts: list[CropBurst]) -> None:
        await self._vectors.send(*(vector_burst(burst, self._spec) for burst in bursts))
