"""From a clip to what the serving pipeline would observe in it."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from livegrain.faces.crop import face_crop, wide_crop
from livegrain.faces.detector import FaceDetector
from livegrain.faces.observer import Observer
from livegrain.features.frame import burst_features
from livegrain.messages import Burst, Floats, Image, Observation, Problem, Sighting, Stamp, Wants
from livegrain.spec import CaptureSpec, ContextSpec
from livegrain.training.clips import Clip
from livegrain.training.codec import SERVING_BITRATE_BPS, CodecChoice, thinned, through_codec
from livegrain.video import Frame, read_frames

_ORIGIN = Stamp("clip")
_detector = cache(FaceDetector)


def observe(
    clip: Clip, capture: CaptureSpec, codec: CodecChoice, bitrate_bps: int = SERVING_BITRATE_BPS
) -> Iterator[Observation]:
    """Bursts hold crops, and each has its wide crop. Raises `InputError` for a bad file."""
    return (seen for _, seen in observe_many(clip, [capture], codec, bitrate_bps))


def observe_many(
    clip: Clip, captures: Sequence[CaptureSpec], codec: CodecChoice, bitrate_bps: int
) -> Iterator[tuple[int, Observation]]:
    """Decodes and encodes once for captures of one frame rate. Each result names its capture."""
    fps = captures[0].features.fps
    frames = thinned(islice(read_frames(clip.path), clip.max_frames), fps)

    def received(sent: Iterable[Frame]) -> Iterable[Frame]:
        return sent if codec == "none" else through_codec(sent, codec, fps, bitrate_bps)

    lengths = [2 * capture.features.burst_frames for capture in captures]
    first = list(islice(frames, max(lengths) if clip.path.is_dir() else 2))
    observers = {}
    for number, (capture, length) in enumerate(zip(captures, lengths, strict=True)):
        if 0 < len(first) < (length if clip.path.is_dir() else 2):
            yield from ((number, seen) for seen in _stills(first, capture, received))
        else:
            observers[number] = Observer(capture, _detector(), _ORIGIN)
    if observers:
        wants = Wants(context=True)
        for frame in received(chain(first, frames)):
            for number, observer in observers.items():
                yield from ((number, seen) for seen in observer.push(frame, wants))


def _stills(
    stills: list[Frame],
    capture: CaptureSpec,
    received: Callable[[Iterable[Frame]], Iterable[Frame]],
) -> Iterator[Observation]:
    """Stretches too few pictures to one window. An `Observer` would call that a frozen camera."""
    spec = capture.features
    length = 2 * spec.burst_frames
    sources = [at * len(stills) // length for at in range(length)]
    sent = (
        dataclasses.replace(stills[source], time_s=at / spec.fps, arrived_s=at / spec.fps)
        for at, source in enumerate(sources)
    )
    boxes, crops, bursts = {}, [], []
    for source, frame in zip(sources, received(sent), strict=False):
        stamp = replace(_ORIGIN, at_s=frame.arrived_s)
        if source not in boxes:
            if not (faces := _detector().detect(frame)):
                yield Sighting(stamp, Problem.NO_FACE)
                return
            boxes[source] = faces[0].box
        crops.append(face_crop(frame, boxes[source], spec.crop_px))
        if len(crops) == spec.burst_frames:
            burst = Burst(stamp, len(bursts), np.stack(crops))
            if capture.context:
                wide = wide_crop(frame, boxes[source], capture.context)
                burst = replace(burst, context=wide, context_index=burst.index)
            crops, bursts = [], [*bursts, burst]
    yield from bursts


def vectors(
    clip: Clip,
    captures: Sequence[CaptureSpec],
    codec: CodecChoice,
    bitrate_bps: int,
    backbone_dir: Path | None,
) -> list[list[Observation]]:
    """For each capture, its observations with vectors for crops and embeddings for wide crops."""
    sharing: dict[object, list[int]] = {}
    for number, capture in enumerate(captures):
        shape = capture.features.crop_px, capture.features.burst_frames, capture.context
        sharing.setdefault(shape, []).append(number)
    groups = list(sharing.values())
    found: list[list[Observation]] = [[] for _ in captures]
    for group, seen in observe_many(clip, [captures[g[0]] for g in groups], codec, bitrate_bps):
        context = captures[groups[group][0]].context
        if isinstance(seen, Burst) and context and seen.context is not None:
            seen = replace(seen, context=_embedder(context, backbone_dir)([seen.context])[0])
        for number in groups[group]:
            found[number].append(
                replace(seen, frames=burst_features(seen.frames, captures[number].features))
                if isinstance(seen, Burst)
                else seen
            )
    return found


@cache
def _embedder(spec: ContextSpec, backbone_dir: Path | None) -> Callable[[Sequence[Image]], Floats]:
    from livegrain.models.context import load_embedder

    return load_embedder(spec, backbone_dir)
