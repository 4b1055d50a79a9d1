"""What a model needs from the video. These values come from its bundle, never from settings."""

import hashlib

import msgspec


class FeatureSpec(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How face crops are sampled and turned into vectors. The defaults are C&T-LSTM's."""

    crop_px: int = 128
    fps: float = 15.0
    window_frames: int = 16

    @property
    def burst_frames(self) -> int:
        """Frames in one message. A window is the last `window_frames` of two bursts."""
        return (self.window_frames + 1) // 2


class ContextSpec(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The wide crop that the context scorer sees: the face box enlarged `scale` times."""

    scale: float = 2.7
    size_px: int = 168


class CaptureSpec(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Everything that ingest and the LBP workers must know of a model."""

    features: FeatureSpec = FeatureSpec()
    context: ContextSpec | None = None

    @property
    def fingerprint(self) -> str:
        """Equal for two specs exactly when their messages are interchangeable."""
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:12]
