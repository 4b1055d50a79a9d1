"""From the DATA that a user names to one checked list of clips."""

from collections.abc import Sequence
from pathlib import Path

from livegrain.training.clips import Clip
from livegrain.training.manifest import read_manifest
from livegrain.training.splits import refuse_leaks


def load_clips(
    sources: Sequence[str | Path], protocol: str | None = None, hold_out: str | None = None
) -> list[Clip]:
    clips = [clip for source in sources for clip in read_manifest(Path(source))]
    refuse_leaks(clips)
    return clips
