"""Video files as streams of frames. Only one frame is held at a time."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer

from livegrain.errors import InputError
from livegrain.video.containers import Part, parts
from livegrain.video.frame import MAX_PIXELS, MIN_SIDE_PX, Frame
from livegrain.video.stills import SUFFIXES, read_still

ASSUMED_FPS = 30.0  # for frames that carry no time
_DISORDER_S = 0.5  # a timestamp further back than this starts another recording
_END_TOLERANCE_S = 0.5

# Playlists and session descriptions name other files and network addresses, which FFmpeg would
# open. These containers hold their own pictures.
_OPTIONS = {
    "protocol_whitelist": "subfile,file",
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,flv,ogg,asf,mxf,ivf,gif,yuv4mpegpipe,"
    "h264,hevc,mjpeg,m4v,wav,mp3,flac,aac",
}
_DECODER_OPTIONS = {"max_pixels": str(2 * MAX_PIXELS)}  # FFmpeg counts its padding too

log = logging.getLogger(__name__)


def read_frames(path: str | Path) -> Iterator[Frame]:
    """The frames of a video, a still, or a folder of numbered stills, timed from 0.

    Recordings appended into one file follow one another. Raises InputError, on the first frame or
    wherever the file turns out to be damaged.
    """
    path = Path(path)
    if (stills := _stills(path)) is not None:
        for number, still in enumerate(stills):
            yield Frame.from_rgb(read_still(still, str(still), 4096), number / ASSUMED_FPS)
        return
    clock = _Clock()
    for part in _parts(path):
        with _open(path, part) as (container, stream):
            yield from _frames(path, _decode(path, part, container, stream), stream, clock)
        clock.restart()
    if clock.time_s < 0:
        raise InputError(f"{path}: no frame could be decoded; the file is truncated or damaged")


def duration_s(path: str | Path) -> float | None:
    """The length that the file declares. A browser's WebM recording declares none."""
    path = Path(path)
    if (stills := _stills(path)) is not None:
        return len(stills) / ASSUMED_FPS
    total_s = 0.0
    for part in _parts(path):
        with _open(path, part) as (container, stream):
            if stream.duration and stream.time_base:
                total_s += float(stream.duration * stream.time_base)
            elif container.duration:
                total_s += container.duration / av.time_base
            else:
                return None
    return total_s


class _Clock:
    """Times from 0 that never go back, though a file's own start again with each recording."""

    def __init__(self) -> None:
        self.time_s = -1 / ASSUMED_FPS
        self._offset_s: float | None = None

    def restart(self) -> None:
        self._offset_s = None

    def place(self, stamp_s: float | None) -> float:
        next_s = self.time_s + 1 / ASSUMED_FPS
        if stamp_s is None:
            self.time_s = next_s
        elif self._offset_s is None or stamp_s + self._offset_s < self.time_s - _DISORDER_S:
            self._offset_s, self.time_s = next_s - stamp_s, next_s
        else:
            self.time_s = max(self.time_s, stamp_s + self._offset_s)
        return self.time_s


def _frames(
    path: Path, pictures: Iterator[av.VideoFrame], stream: av.VideoStream, clock: _Clock
) -> Iterator[Frame]:
    pixel_shape = float(stream.sample_aspect_ratio or 1)
    mirrored = None
    for picture in pictures:
        _check_size(path, picture.width, picture.height)
        time_s = clock.place(None if picture.pts is None else picture.time)
        frame = Frame.from_av(picture, time_s, time_s)
        sideways = round(picture.rotation / 90) % 2 == 1
        mirrored = _is_mirrored(picture) if mirrored is None else mirrored
        if mirrored:
            # The rotation is read from the matrix's first row alone. What is left of a mirror is
            # then a flip of the stored picture's rows, which are columns once it lies sideways.
            planes = (np.flip(plane, int(sideways)).copy() for plane in (frame.y, frame.u, frame.v))
            frame = Frame(time_s, time_s, *planes)
        yield _with_square_pixels(frame, 1 / pixel_shape if sideways else pixel_shape)


def _is_mirrored(picture: av.VideoFrame) -> bool:
    matrix = picture.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return False
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    return bool(a * d < b * c)


def _parts(path: Path) -> list[Part]:
    try:
        return parts(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None


def _stills(path: Path) -> list[Path] | None:
    """The pictures that `path` stands for, in order, or None for a video file."""
    try:
        if path.is_dir():
            found = [
                entry
                for entry in path.iterdir()
                if entry.suffix.lower() in SUFFIXES and not entry.name.startswith(".")
            ]
            if not found:
                raise InputError(f"{path}: is a folder with no numbered frames; name a video file")
            return sorted(found, key=lambda p: (list(map(int, re.findall(r"\d+", p.stem))), p))
        size = path.stat().st_size
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None
    if not path.is_file():
        raise InputError(f"{path}: is not a regular file")
    if size == 0:
        raise InputError(f"{path}: the file is empty")
    return [path] if path.suffix.lower() in SUFFIXES else None


@contextmanager
def _open(path: Path, part: Part) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    try:
        container = av.open(
            f"subfile,,start,{part.start},end,{part.end},,:file:{path.absolute()}",
            container_options=_OPTIONS,
            options=_DECODER_OPTIONS,
            metadata_errors="replace",
        )
    except av.FFmpegError:
        raise InputError(f"{path}: not a video file, or a truncated one") from None
    with container:
        cover_art = av.stream.Disposition.attached_pic
        streams = [s for s in container.streams.video if not s.disposition & cover_art]
        if not streams:
            held = (
                "only audio, and no video"
                if container.streams.audio
                else "no video, or is truncated"
            )
            raise InputError(f"{path}: the file holds {held}")
        stream = streams[0]
        if not stream.codec_context:
            raise InputError(f"{path}: the video's codec is not supported")
        if stream.codec_context.width:
            _check_size(path, stream.codec_context.width, stream.codec_context.height)
        stream.codec_context.options = dict(_DECODER_OPTIONS)
        stream.codec_context.thread_count = 1
        yield container, stream


def _decode(
    path: Path, part: Part, container: InputContainer, stream: av.VideoStream
) -> Iterator[av.VideoFrame]:
    """A file cut short often ends without an error, so its end is checked against its header."""
    reached_s, damaged = 0.0, False
    try:
        for packet in container.demux():
            if packet.size:
                damaged = packet.is_corrupt
            if packet.pts is not None and packet.time_base:
                end_s = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                reached_s = max(reached_s, end_s)
            if packet.stream is stream:
                yield from stream.decode(packet)
    except av.FFmpegError:
        damaged = True
    declared_s = (container.duration or 0) / av.time_base
    short = reached_s < declared_s - _END_TOLERANCE_S
    if damaged or (short and not part.whole):
        raise InputError(f"{path}: the video is truncated or damaged at {reached_s:.1f} s")
    if short:
        message = "%s: the header says %.1f s, but the file is whole and holds %.1f s"
        log.warning(message, path, declared_s, reached_s)
    elif part.whole is False:
        log.warning("%s: the file is truncated; a recording breaks off at %.1f s", path, reached_s)


def _check_size(path: Path, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"{path}: {width}x{height} is over the limit of 4096x2304; scale it down")
    if min(width, height) < MIN_SIDE_PX:
        raise InputError(f"{path}: {width}x{height} is too small to hold a face")


def _with_square_pixels(frame: Frame, pixel_shape: float) -> Frame:
    if abs(pixel_shape - 1) < 0.05 or not 0.25 <= pixel_shape <= 4:
        return frame
    columns, rows = round(frame.width * pixel_shape / 2), frame.height // 2
    y, u, v = (
        np.asarray(cv2.resize(plane, (step * columns, step * rows)), np.uint8)
        for plane, step in ((frame.y, 2), (frame.u, 1), (frame.v, 1))
    )
    return Frame(frame.time_s, frame.arrived_s, y, u, v)
