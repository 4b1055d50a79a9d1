"""What the stages say to each other. No message holds a pickle, or is trusted to be timely."""

import enum
from typing import Any, Literal, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

WIRE_VERSION = 2

Image = NDArray[np.uint8]
Floats = NDArray[np.float32]
MatchOutcome = Literal["same", "different", "unsure"]


class Stored(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A part of the session record. A worker refuses a field that it does not know, because it
    would otherwise erase that field when it wrote the record back."""


class State(enum.StrEnum):
    PENDING = "pending"
    LIVE = "live"
    SPOOF = "spoof"
    NO_FACE = "no_face"
    MULTIPLE_FACES = "multiple_faces"
    POOR_QUALITY = "poor_quality"
    DIFFERENT_PERSON = "different_person"
    STALE = "stale"
    ENDED = "ended"


class Problem(enum.StrEnum):
    """Why there is nothing to judge. The value is the hint that the person is given."""

    NO_FACE = "no_face"
    MULTIPLE_FACES = "multiple_faces"
    TOO_DARK = "too_dark"
    BACKLIT = "backlit"
    BLURRED = "blurred"
    TOO_FAR = "too_far"
    TOO_NEAR = "too_near"
    TURNED_AWAY = "turned_away"
    COVERED = "covered"
    SLOW_CAMERA = "slow_camera"
    FROZEN = "frozen"
    LOOPING = "looping"

    @property
    def state(self) -> State:
        if self in (Problem.NO_FACE, Problem.MULTIPLE_FACES):
            return State(self.value)
        return State.POOR_QUALITY


class Break(enum.StrEnum):
    """Why the face could not be followed, so that it may now be someone else's."""

    FACE_LOST = "face_lost"
    FACE_JUMPED = "face_jumped"
    FACE_CROSSED = "face_crossed"
    PICTURE_CUT = "picture_cut"
    VIDEO_GAP = "video_gap"
    RECONNECTED = "reconnected"


class Stamp(msgspec.Struct, frozen=True):
    """Where an observation came from, and when.

    `connection` counts the session's connections and `epoch` the fresh starts within one. Work
    from an older pair is refused, and every break raises the epoch. `breaks` is the session's
    running total, repeated on every message so that losing one message cannot erase a break.
    `at_s` is when the newest frame arrived, on the broker's clock.
    """

    session: str
    connection: int = 0
    epoch: int = 0
    at_s: float = 0.0
    breaks: int = 0
    last_break: Break | None = None
    cuts: int = 0  # this connection's running total of moments when the source may have changed
    other_faces: bool = False  # in the newest frame


class Wants(msgspec.Struct, frozen=True):
    """What the session asks of ingest beyond the crops."""

    context: bool = False  # the verdict is in doubt: a wide crop with every burst
    portrait: bool = False  # a face match is due
    poses: bool = False  # a challenge is running
    resting: bool = False  # and is still finding where the head rests
    other_faces: bool = False  # the policy lets the subject be judged with others in view
    wrong_face: bool = False  # the face being followed does not match, so another in view might


class FaceStatus(msgspec.Struct, frozen=True):
    """Sent past the queues when the epoch or the problem changes, then each second of a problem."""

    stamp: Stamp
    problem: Problem | None


class Pose(msgspec.Struct, frozen=True, array_like=True):
    """The head at one moment."""

    at_s: float
    yaw: float = 0.0  # degrees; positive for a turn to the person's own left
    pitch: float = 0.0  # degrees; positive as the chin rises
    size: float = 1.0  # of the face, as a share of the frame's shorter side
    mouth: float = 0.0  # the gap between the lips, as a share of the width across the eyes


class Poses(msgspec.Struct, frozen=True):
    """Head poses in time order, sent past the queues while a challenge runs."""

    stamp: Stamp
    poses: tuple[Pose, ...]


_T = TypeVar("_T")
_DTYPES = {"uint8": np.uint8, "float32": np.float32}


def _pack_array(array: NDArray[Any]) -> tuple[str, tuple[int, ...], memoryview]:
    return array.dtype.name, array.shape, np.ascontiguousarray(array).reshape(-1).data.cast("B")


def _unpack_array(_: type, packed: Any) -> NDArray[Any]:
    dtype, shape, data = packed
    if dtype not in _DTYPES:
        raise ValueError(f"arrays of {dtype} are not sent")
    return np.frombuffer(data, _DTYPES[dtype]).reshape(shape)


def encode(message: object) -> bytes:
    return msgspec.msgpack.encode(message, enc_hook=_pack_array)


def decode(data: bytes, kind: type[_T]) -> _T:
    """Raises `msgspec.DecodeError` for bytes that are no `kind`. Arrays come back read-only."""
    return msgspec.msgpack.decode(data, type=kind, dec_hook=_unpack_array)
