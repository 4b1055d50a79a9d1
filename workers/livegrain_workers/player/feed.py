"""Encoded video for a sender: encoded as it is played, or once for many sessions."""

import itertools
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol, Self

from av.video.frame import PictureType
from av.video.reformatter import VideoReformatter

from livegrain.errors import InputError
from livegrain.spec import SERVING_FPS
from livegrain.video import Frame, read_frames
from livegrain.video.codec import Codec, camera_encoder, camera_size, thinned
from livegrain_workers.player.endless import endless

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


class Recording:
    """Footage that lasts for ever without repeating, encoded once for any number of sessions.

    The session that is furthest on encodes each new frame, and every chunk is kept for the others.
    """

    def __init__(self, camera: Camera, fps: float, keyframe_every_s: float) -> None:
        self.codec, self.fps = camera.codec, fps
        self._camera, self._coming = camera, camera.chunks()
        self._keyframe_every = max(1, round(keyframe_every_s * fps))
        self._chunks: list[Chunk] = []
        self._encoding = threading.Lock()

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
        camera = Camera(endless(forwards, fps), codec, fps, bitrate_bps, max_pixels)
        return cls(camera, fps, keyframe_every_s).encode_ahead(len(forwards) / fps)

    def encode_ahead(self, seconds: float) -> Self:
        """Does the work of the first `seconds` now, so that none of it falls in a measurement."""
        self.chunk(round(seconds * self.fps))
        return self

    def chunk(self, position: int) -> Chunk:
        with self._encoding:
            while len(self._chunks) <= position:
                if len(self._chunks) % self._keyframe_every == 0:
                    self._camera.request_keyframe()
                self._chunks.append(next(self._coming))
        return self._chunks[position]

    def loop(self, seconds: float | None = None) -> "RecordingFeed":
        """A feed for one session: `seconds` long, or endless."""
        return RecordingFeed(self, seconds)


class RecordingFeed:
    is_slow = False

    def __init__(self, recording: Recording, seconds: float | None) -> None:
        self.codec = recording.codec
        self._recording = recording
        self._seconds = seconds
        self._position = 0

    def request_keyframe(self) -> None:
        """Other sessions share the chunks, so the picture jumps to the next key frame."""
        while not self._recording.chunk(self._position).is_keyframe:
            self._position += 1

    def chunks(self) -> Iterator[Chunk]:
        fps = self._recording.fps
        for count in (
            itertools.count() if self._seconds is None else range(round(self._seconds * fps))
        ):
            chunk = self._recording.chunk(self._position)
            self._position += 1
            yield chunk._replace(time_s=count / fps)
