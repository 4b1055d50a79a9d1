"""Each clip's features under each condition, cached, since models are fitted many times over."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path

from benchmarks.model_card import conditions
from livegrain.faces.observer import Observer
from livegrain.messages import Stamp, Wants
from livegrain.spec import CaptureSpec
from livegrain.training.datasets.clips import Clip
from livegrain.training.extract.cache import VectorCache
from livegrain.training.extract.extraction import Extraction
from livegrain.training.extract.features import ClipFeatures
from livegrain.training.extract.observations import measured
from livegrain.training.progress import bar
from testbed.watching import detector

_SOURCE = Path(conditions.__file__).read_bytes()


def under_conditions(
    clips: Sequence[Clip], capture: CaptureSpec, options: Extraction
) -> dict[str, list[ClipFeatures]]:
    store, found = VectorCache(options.cache_dir), defaultdict(list)
    for clip in bar(clips, len(clips), "Conditions", "clip", options.progress):
        digest, footage = store.digest(clip), cache(partial(conditions.Footage.of, clip.path))
        own = conditions.FOR_LIVE if clip.is_live else conditions.FOR_ATTACKS
        for name, condition in own.items():
            key = name, _SOURCE, digest, capture
            if (seen := store.load(key)) is None:
                store.store(key, seen := _observed(condition(footage()), capture, options))
            found[name].append(ClipFeatures(clip, "h264", digest, seen))
    return found


def _observed(frames: Iterable, capture: CaptureSpec, options: Extraction) -> list:
    observer = Observer(capture, detector(), Stamp("clip"))
    observations = (seen for f in frames for seen in observer.push(f, Wants(context=True)))
    return [measured(seen, [capture], options.backbone_dir)[0] for seen in observations]
