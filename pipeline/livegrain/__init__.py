"""Continuous face liveness: the library behind the `livegrain` command."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from livegrain.errors import InputError, LivegrainError, SetupError, UnavailableError

if TYPE_CHECKING:
    from livegrain.analysis.recordings import Analysis, analyze
    from livegrain.api.client import ApiError, Client
    from livegrain.features.frame import frame_features

__all__ = [
    "Analysis",
    "ApiError",
    "Client",
    "InputError",
    "LivegrainError",
    "SetupError",
    "UnavailableError",
    "analyze",
    "frame_features",
]

# Loaded on first use: MediaPipe and Numba take seconds to import.
_HOMES = {
    "Analysis": "livegrain.analysis.recordings",
    "analyze": "livegrain.analysis.recordings",
    "ApiError": "livegrain.api.client",
    "Client": "livegrain.api.client",
    "frame_features": "livegrain.features.frame",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'livegrain' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
