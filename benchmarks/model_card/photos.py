"""The table of single photos, beside MiniFASNet."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from pathlib import Path

import av

from benchmarks.baselines.judges import MiniFasNet
from benchmarks.model_card.folds import DEFAULT, Models
from benchmarks.model_card.verdicts import PEER_THRESHOLD, Outcome, errors
from livegrain.analysis.photos import analyze_photo
from livegrain.models.model import load_model
from livegrain.training.datasets.clips import Clip
from livegrain.training.extract.extraction import Extraction
from livegrain.video.stills import read_still


def photos(
    groups: Mapping[str, Sequence[Clip]], models: Models, peer_dir: Path, options: Extraction
) -> str:
    loaded = {bundle: load_model(bundle, options.backbone_dir) for bundle in set(models.values())}
    peer = MiniFasNet(peer_dir, every_s=0.0)

    def ours(clip):
        info = models[clip.site].info
        found = analyze_photo(clip.path, loaded[models[clip.site]])
        score = float("nan") if found.score is None else found.score
        margin = score - info.rule.threshold - info.photo_margin
        return Outcome(clip, margin, found.verdict == "spoof", None)

    def theirs(clip):
        frame = av.VideoFrame.from_ndarray(
            read_still(clip.path, str(clip.path), 1280), format="rgb24"
        )
        frame.pts, frame.time_base = 0, Fraction(1)
        score = peer.session()(frame)
        margin = float("nan") if score is None else score - PEER_THRESHOLD
        return Outcome(clip, margin, margin < 0, None)

    rows = {
        f"{group}: {name}": [judge(clip) for clip in stills]
        for group, stills in groups.items()
        for name, judge in ((DEFAULT, ours), ("MiniFASNet", theirs))
    }
    return errors("photos", rows)
