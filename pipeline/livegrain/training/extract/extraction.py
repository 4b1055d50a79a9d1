"""Every clip's vectors: in parallel, and from the cache where they have been made before."""

from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import joblib
import msgspec

from livegrain.bursts import Measured
from livegrain.errors import InputError
from livegrain.spec import CaptureSpec, bitrate_for
from livegrain.training.datasets.clips import Clip
from livegrain.training.extract.cache import VectorCache
from livegrain.training.extract.features import ClipFeatures
from livegrain.training.progress import bar
from livegrain.video.codec import CodecChoice

__all__ = ["ClipFeatures", "Extraction", "extract", "fill_cache", "in_parallel"]

_MAX_DEFAULT_JOBS = 8  # each process holds its own detector and decoders
_Part = tuple[CodecChoice, CaptureSpec]


class Extraction(msgspec.Struct, frozen=True):
    codecs: tuple[CodecChoice, ...] = ("vp8", "h264")
    bitrate_bps: int | None = None  # None is what a browser is asked for at the model's rate
    cache_dir: Path | None = None  # None is the user's cache folder
    jobs: int | None = None  # None is one for each core
    backbone_dir: Path | None = None
    progress: bool = False

    @property
    def cores(self) -> int:
        return self.jobs or min(int(joblib.cpu_count()), _MAX_DEFAULT_JOBS)


_DEFAULTS = Extraction()


def extract(
    clips: Sequence[Clip], capture: CaptureSpec, options: Extraction = _DEFAULTS
) -> list[ClipFeatures]:
    """One for each clip and codec, in that order. A bad clip's holds its error."""
    cache = VectorCache(options.cache_dir)
    digests, errors = fill_cache(clips, [capture], options)
    extracted = []
    for clip in clips:
        digest = digests.get(clip, "")
        for codec in options.codecs:
            observations: list[Measured] | None = None
            if clip not in errors:
                key = _key(clip, digest, capture, codec, options)
                if (observations := cache.load(key)) is None:  # a damaged entry
                    errors |= _make(clip, digest, [(codec, capture)], options)
                    observations = cache.load(key)
            extracted.append(
                ClipFeatures(clip, codec, digest, observations or [], errors.get(clip))
            )
    return extracted


def fill_cache(
    clips: Iterable[Clip], captures: Sequence[CaptureSpec], options: Extraction
) -> tuple[dict[Clip, str], dict[Clip, str]]:
    """Makes what the cache lacks, for all captures in one pass. Gives digests, and errors."""
    cache = VectorCache(options.cache_dir)
    digests, errors, work = {}, {}, []
    unique = list(dict.fromkeys(clips))
    for clip in bar(unique, len(unique), "Hashing", "clip", options.progress, delay_s=2):
        try:
            digest = digests[clip] = cache.digest(clip)
        except OSError as error:
            errors[clip] = f"{clip.path}: cannot be read ({error.strerror})"
            continue
        missing = [
            (codec, capture)
            for codec, capture in product(options.codecs, captures)
            if not cache.has(_key(clip, digest, capture, codec, options))
        ]
        if missing:
            work.append(joblib.delayed(_make)(clip, digest, missing, options))
    for failed in in_parallel(work, "Extracting", options):
        errors |= failed
    return digests, errors


def in_parallel(work: Sequence[object], what: str, options: Extraction) -> list[Any]:
    """Runs `joblib.delayed` calls, one for each clip. The results come in any order."""
    if not work:
        return []
    jobs = min(options.cores, len(work))
    with joblib.parallel_config("loky", inner_max_num_threads=1, idle_worker_timeout=5):
        done = joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1)(work)
        return list(bar(done, len(work), what, "clip", options.progress))


def _key(
    clip: Clip, digest: str, capture: CaptureSpec, codec: CodecChoice, options: Extraction
) -> object:
    bitrate_bps = bitrate_for(capture.features.fps, options.bitrate_bps)
    return digest, clip.max_frames, capture, codec, codec != "none" and bitrate_bps


def _make(
    clip: Clip, digest: str, missing: Sequence[_Part], options: Extraction
) -> dict[Clip, str]:
    """Runs in a worker, which stores its own results, so that an interruption loses no clip."""
    # MediaPipe and Numba take seconds to import, and a full cache needs neither.
    from livegrain.training.extract.observations import vectors

    cache = VectorCache(options.cache_dir)
    for fps in {capture.features.fps for _, capture in missing}:
        parts = [part for part in missing if part[1].features.fps == fps]
        codecs = list(dict.fromkeys(codec for codec, _ in parts))
        captures = list(dict.fromkeys(capture for _, capture in parts))
        try:
            found = vectors(clip, captures, codecs, options.bitrate_bps, options.backbone_dir)
        except InputError as error:
            return {clip: str(error)}
        for (codec, capture), observations in found.items():
            cache.store(_key(clip, digest, capture, codec, options), observations)
    return {}
