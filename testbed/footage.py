"""Small videos for tests and benchmarks: written, cut, joined and played for as long as needed."""

import itertools
from dataclasses import replace
from fractions import Fraction

import av
import cv2
import numpy as np

from livegrain.faces.crop import Region, resample
from livegrain.video import Frame, read_frames
from livegrain_workers.player.endless import endless

CODECS = {".mp4": "libx264", ".mov": "libx264", ".mkv": "libx264", ".webm": "libvpx"}
QUICK = {
    "libx264": {"preset": "veryfast", "crf": "18"},
    "libvpx": {"deadline": "realtime", "cpu-used": "8", "b": "1500k"},
}


def at(frame, time_s):
    return replace(frame, time_s=time_s, arrived_s=time_s)


def clip(path, start_s=0.0, seconds=float("inf"), fps=None):
    """A list of the file's frames, timed from 0, and thinned to about `fps`."""
    frames, due_s = [], start_s
    for frame in itertools.takewhile(lambda f: f.time_s < start_s + seconds, read_frames(path)):
        if frame.time_s >= due_s - 0.01:
            frames.append(frame)
            due_s = max(due_s + 1 / fps, frame.time_s) if fps else due_s
    return [at(frame, frame.time_s - frames[0].time_s) for frame in frames]


def period_s(frames):
    return (frames[-1].time_s - frames[0].time_s) / (len(frames) - 1)


def timed(frames, fps, seconds=None):
    """The frames at an even rate, for `seconds` or until they run out."""
    count = None if seconds is None else round(seconds * fps)
    return (at(frame, n / fps) for n, frame in enumerate(itertools.islice(frames, count)))


def back_and_forth(frames, seconds):
    """The clip made to last: once as it is, then to and fro at random, with no cut or repeat."""
    fps = 1 / period_s(frames)
    return timed(endless(frames, fps), fps, seconds)


def bounced(frames, seconds):
    """Forwards, then backwards, and so on, as a player would repeat it without a cut."""
    return looped(frames + frames[-2:0:-1], seconds, 1 / period_s(frames))


def looped(frames, seconds, fps=None):
    return timed(itertools.cycle(frames), fps or 1 / period_s(frames), seconds)


def frozen(frame, seconds, fps=15):
    return timed(itertools.repeat(frame), fps, seconds)


def joined(*parts, gap_s=0.0):
    """One part after another, with no frames for `gap_s` between them."""
    start_s = 0.0
    for part in parts:
        last_s, step_s = start_s, 1 / 15
        for frame in part:
            time_s = start_s + frame.time_s
            last_s, step_s = time_s, (time_s - last_s) or step_s
            yield at(frame, time_s)
        start_s = last_s + step_s + gap_s


def painted(frames, paint):
    """Each frame's RGB passed through `paint(rgb, time_s)`."""
    return (Frame.from_rgb(paint(frame.rgb(), frame.time_s), frame.time_s) for frame in frames)


def fitted(frame, width, height):
    """The middle of the frame, scaled to fill width x height, as a browser does with a camera."""
    if (frame.width, frame.height) == (width, height):
        return frame
    scale = min(frame.width / width, frame.height / height)
    columns, rows = round(width * scale) // 2 * 2, round(height * scale) // 2 * 2
    left, top = (frame.width - columns) // 4 * 2, (frame.height - rows) // 4 * 2
    return resample(frame, Region(left, top, columns, rows), width, height)


def scenery(seconds, fps=15, width=320, height=240, seed=0):
    """Drifting coloured blobs, with no face."""
    blobs = np.random.default_rng(seed).integers(40, 220, (9, 12, 3), np.uint8)
    rgb = cv2.resize(blobs, (width, height), interpolation=cv2.INTER_CUBIC)
    return [Frame.from_rgb(np.roll(rgb, n, 1), n / fps) for n in range(round(seconds * fps))]


def write_video(path, frames, codec=None, pix_fmt="yuv420p", options=None, muxer_options=None):
    """Keeps each frame's time. Frames of another size are fitted to the first one's."""
    codec = codec or CODECS[path.suffix]
    frames = iter(frames)
    first = next(frames)
    with av.open(str(path), "w", container_options=muxer_options or {}) as container:
        stream = container.add_stream(codec, rate=15, options=options or QUICK.get(codec, {}))
        stream.width, stream.height, stream.pix_fmt = first.width, first.height, pix_fmt
        stream.codec_context.time_base = Fraction(1, 1000)
        stream.codec_context.thread_count = 1
        for frame in itertools.chain([first], frames):
            picture = fitted(frame, first.width, first.height).to_av()
            picture.pts, picture.time_base = round(frame.time_s * 1000), Fraction(1, 1000)
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
    return path


def write_y4m(path, frames, fps=15, size=None):
    """For Chromium's fake camera, which plays the file in a loop. Frames are held to fill `fps`."""
    frames = iter(frames)
    first = next(frames)
    width, height = size or (first.width, first.height)
    with path.open("wb") as file:
        file.write(f"YUV4MPEG2 W{width} H{height} F{fps}:1 Ip A1:1 C420jpeg\n".encode())
        written = 0
        for frame in itertools.chain([first], frames):
            while written <= frame.time_s * fps + 0.25:
                file.write(b"FRAME\n" + fitted(frame, width, height).i420().tobytes())
                written += 1
    return path
