"""Encoded video for a sender: encoded as it is played, or once for many sessions."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol, Self

from av.video.frame import PictureType
from av.video.reformatter import VideoReformatter

from livegrain.errors import InputError
from livegrain.spec import SERVING_FPS
from livegrain.video import Frame, read_frames
from livegrain.video.codec import Codec, camera_encoder, camera_size, thinned

_CAMERA_PIXELS = 640 * 480


class Chunk(NamedTuple):
    """One encoded frame."""

    time_s: float
    data: bytes
    is_keyframe: bool


class Feed(Protocol):
    @property
    def codec(self) -> Codec: ...

    @property
    def is_slow(self) -> bool:
        """Whether a chunk takes long enough to make that it belongs on a thread."""

    def chunks(self) -> Iterator[Chunk]: ...

    def request_keyframe(self) -> None: ...


class Camera:
    """Thins, shrinks and encodes `frames` as they are asked for, like a browser."""

    is_slow = True

    def __init__(
        self,
        frames: Iterable[Frame],
        codec: Codec = "h264",
        fps: float = SERVING_FPS,
        bitrate_bps: int | None = None,
        max_pixels: int = _CAMERA_PIXELS,
    ) -> None:
        self.codec: Codec = codec
        self._frames = frames
        self._fps = fps
        self._bitrate_bps = bitrate_bps
        self._max_pixels = max_pixels
        self._wants_keyframe = False

    def request_keyframe(self) -> None:
        self._wants_keyframe = True

    def chunks(self) -> Iterator[Chunk]:
        runs = itertools.groupby(thinned(self._frames, self._fps), lambda frame: frame.y.shape)
        for (height, width), run in runs:
            width, height = camera_size(width, height, self._max_pixels)
            encoder = camera_encoder(self.codec, width, height, self._fps, self._bitrate_bps)
            scale = VideoReformatter().reformat
            for count, frame in enumerate(run):
                picture = scale(frame.to_av(), width, height, interpolation="AREA", threads=1)
                picture.pts = count
                if self._wants_keyframe:
                    self._wants_keyframe, picture.pict_type = False, PictureType.I
                for packet in encoder.encode(picture):
                    yield Chunk(frame.time_s, bytes(packet), packet.is_keyframe)


@dataclass(frozen=True)
class Recording:
    """Footage encoded once, forwards and then backwards, so that it repeats without a cut."""

    codec: Codec
    fps: float
    lap: Sequence[Chunk]

    @classmethod
    def of(
        cls,
        source: Path | Iterable[Frame],
        codec: Codec = "h264",
        fps: float = SERVING_FPS,
        bitrate_bps: int | None = None,
        *,
        seconds: float = 12.0,
        keyframe_every_s: float = 4.0,
        max_pixels: int = _CAMERA_PIXELS,
    ) -> Self:
        """From the first `seconds` of `source`, with frames dropped or repeated to make `fps`."""
        forwards: list[Frame] = []
        for frame in read_frames(source) if isinstance(source, Path) else source:
            if frame.time_s >= seconds:
                break
            while len(forwards) <= frame.time_s * fps + 0.25:
                forwards.append(frame)
        if not forwards:
            raise InputError("there are no frames to record")
        lap = (
            Frame(count / fps, count / fps, frame.y, frame.u, frame.v)
            for count, frame in enumerate(forwards + forwards[-2:0:-1])
        )
        camera = Camera(lap, codec, fps, bitrate_bps, max_pixels)
        chunks = []
        for count, chunk in enumerate(camera.chunks(), 1):
            chunks.append(chunk)
            if count % max(1, round(keyframe_every_s * fps)) == 0:
                camera.request_keyframe()
        return cls(codec, fps, chunks)

    def loop(self, seconds: float | None = None) -> "Loop":
        """A feed for one session: `seconds` long, or endless."""
        return Loop(self, seconds)


class Loop:
    is_slow = False

    def __init__(self, recording: Recording, seconds: float | None) -> None:
        self.codec = recording.codec
        self._recording = recording
        self._seconds = seconds
        self._position = 0

    def request_keyframe(self) -> None:
        """Nothing can be encoded here, so the picture jumps to the nearest key frame."""
        keyframes = [at for at, chunk in enumerate(self._recording.lap) if chunk.is_keyframe]
        self._position = min(keyframes, key=lambda at: abs(at - self._position))

    def chunks(self) -> Iterator[Chunk]:
        fps, lap = self._recording.fps, self._recording.lap
        for count in (
            itertools.count() if self._seconds is None else range(round(self._seconds * fps))
        ):
            chunk = lap[self._position]
            self._position = (self._position + 1) % len(lap)
            yield chunk._replace(time_s=count / fps)
