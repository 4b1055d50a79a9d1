from itertools import islice

import numpy as np
import pytest

from testbed.footage import at, painted, write_video
from tests.support import marker

CLIP_FRAMES = 26  # three bursts: two windows


def striped(rgb, _):
    return (rgb * np.resize([1, 1, 0.8, 0.8], len(rgb))[:, None, None]).astype(np.uint8)


@pytest.fixture(scope="session")
def manifest(tmp_path_factory):
    """Three sites with a clip of each class. The attack is tinted and striped, to be easy."""
    folder = tmp_path_factory.mktemp("clips")
    lines = ["path,label,site"]
    for label in ("live", "replay"):
        frames = marker.frames() if label == "live" else painted(marker.frames(False), striped)
        for site in "abc":
            part = [at(f, n / marker.FPS) for n, f in enumerate(islice(frames, CLIP_FRAMES))]
            write_video(folder / f"{site}-{label}.mp4", part)
            lines.append(f"{site}-{label}.mp4,{label},{site}")
    (folder / "clips.csv").write_text("\n".join(lines))
    return folder / "clips.csv"


@pytest.fixture(scope="session")
def warm_cache(tmp_path_factory):
    """Shared, so that each clip is decoded once for each feature spec."""
    return tmp_path_factory.mktemp("cache")
