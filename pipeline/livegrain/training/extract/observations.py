"""From a clip to what the serving pipeline would observe in it."""

import dataclasses
import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice, product
from pathlib import Path

from msgspec.structs import replace

from livegrain.bursts import CropBurst, Measured, Observation
from livegrain.faces.builder import BurstBuilder
from livegrain.faces.continuity.appearance import texture_at
from livegrain.faces.crop import face_crop
from livegrain.faces.detect.detector import FaceDetector
from livegrain.faces.observer import Observer
from livegrain.features.frame import vector_burst
from livegrain.messages import FaceStatus, Problem, Stamp, Wants
from livegrain.models.backbone import embedded
from livegrain.spec import CaptureSpec
from livegrain.training.datasets.clips import Clip
from livegrain.video import Frame, read_frames
from livegrain.video.bars import BarTrimmer
from livegrain.video.codec import Channel, CodecChoice
from livegrain.video.files import ASSUMED_FPS

_ORIGIN = Stamp("clip")
_detector = cache(FaceDetector)


def observe(
    clip: Clip, capture: CaptureSpec, codec: CodecChoice, bitrate_bps: int | None = None
) -> Iterator[Observation]:
    """Bursts hold crops, and each window has pictures. A bad file is an `InputError`."""
    return (seen for _, _, seen in observe_many(clip, [capture], [codec], bitrate_bps))


def observe_many(
    clip: Clip,
    captures: Sequence[CaptureSpec],
    codecs: Sequence[CodecChoice],
    bitrate_bps: int | None,
) -> Iterator[tuple[CodecChoice, int, Observation]]:
    """Reads the clip once, for captures of one frame rate. Yields each capture's place too."""
    fps = captures[0].features.fps
    frames = islice(read_frames(clip.path), clip.max_frames)
    # One window needs this many of a folder's pictures. Any video at all is left to the observer.
    step = max(1, ASSUMED_FPS / fps)
    needed = [
        math.ceil(2 * c.features.burst_frames * step) if clip.path.is_dir() else 2 for c in captures
    ]
    first = list(islice(frames, max(needed)))
    observers = {}
    for codec, (number, capture) in product(codecs, enumerate(captures)):
        if 0 < len(first) < needed[number]:
            for seen in _stills(first, capture, Channel(codec, fps, bitrate_bps)):
                yield codec, number, seen
        else:
            observers[codec, number] = Observer(capture, _detector(), _ORIGIN)
    channels = {codec: Channel(codec, fps, bitrate_bps) for codec, _ in observers}
    for sent in chain(first, frames):
        arrivals = {codec: channel.send(sent) for codec, channel in channels.items()}
        for (codec, number), observer in observers.items():
            for frame in arrivals[codec]:
                for seen in observer.push(frame, Wants(context=True)):
                    yield codec, number, seen


def _stills(stills: list[Frame], capture: CaptureSpec, channel: Channel) -> Iterator[Observation]:
    """Stretches too few pictures to one window. An `Observer` would call that a frozen camera."""
    spec = capture.features
    length = 2 * spec.burst_frames
    sources = [at * len(stills) // length for at in range(length)]
    received = (
        (source, frame)
        for at, source in enumerate(sources)
        for frame in channel.send(
            dataclasses.replace(stills[source], time_s=at / spec.fps, arrived_s=at / spec.fps)
        )
    )
    builder, boxes, bursts = BurstBuilder(capture), {}, []
    bars = BarTrimmer()
    for source, whole in received:
        frame = bars.trim(whole) if capture.trim_bars else whole
        stamp = replace(_ORIGIN, at_s=frame.arrived_s)
        if source not in boxes:
            if not (faces := _detector().detect(frame)):
                yield FaceStatus(stamp, Problem.NO_FACE)
                return
            boxes[source] = faces[0].box
        box = boxes[source]
        crop, texture = face_crop(frame, box, spec.crop_px), texture_at(frame, box)
        if burst := builder.add(stamp, frame, box, crop, texture, doubt=True):
            bursts.append(burst)
    yield from bursts


def vectors(
    clip: Clip,
    captures: Sequence[CaptureSpec],
    codecs: Sequence[CodecChoice],
    bitrate_bps: int | None,
    backbone_dir: Path | None,
) -> dict[tuple[CodecChoice, CaptureSpec], list[Measured]]:
    """Observations with vectors in place of crops, and embeddings in place of pictures."""
    sharing: dict[object, list[CaptureSpec]] = {}
    for capture in captures:
        features = capture.features
        crops = features.crop_px, features.burst_frames, capture.pictures, capture.trim_bars
        sharing.setdefault(crops, []).append(capture)
    groups = list(sharing.values())
    found: dict[tuple[CodecChoice, CaptureSpec], list[Measured]]
    found = {key: [] for key in product(codecs, captures)}
    for codec, number, seen in observe_many(clip, [g[0] for g in groups], codecs, bitrate_bps):
        group = groups[number]
        for capture, own in zip(group, measured(seen, group, backbone_dir), strict=True):
            found[codec, capture].append(own)
    return found


def measured(
    seen: Observation, captures: Sequence[CaptureSpec], backbone_dir: Path | None
) -> list[Measured]:
    """For each of some captures that share their crops. No pixel is left in it."""
    if not isinstance(seen, CropBurst):
        return [seen] * len(captures)
    embeddings = embedded(seen.pictures, captures[0].pictures, backbone_dir)
    bursts = (vector_burst(seen, capture.features) for capture in captures)
    return [replace(burst, pictures={}, embeddings=embeddings) for burst in bursts]
