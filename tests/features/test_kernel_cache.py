import os
import shutil
import subprocess
import sys
from pathlib import Path

import livegrain

SCRIPT = """
import numpy as np
from livegrain.features import colour
print(colour.channels(np.uint8([[[1, 2, 3]]]), ["rgb"]).sum(), len(colour._split.stats.cache_hits))
"""


def run_from_read_only_install(folder, cache_home):
    """A file stands where Numba would make its folder, which stops the root user too."""
    package = folder / "site" / "livegrain"
    if not package.exists():
        skipped = shutil.ignore_patterns("__pycache__", "shipped")
        shutil.copytree(Path(livegrain.__file__).parent, package, ignore=skipped)
        (package / "features" / "__pycache__").touch()
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    env |= {"PYTHONPATH": str(package.parent), "HOME": cache_home, "XDG_CACHE_HOME": cache_home}
    return subprocess.check_output([sys.executable, "-c", SCRIPT], env=env, text=True).split()


def test_kernels_are_cached_in_the_users_folder(tmp_path):
    home = tmp_path / "home"
    assert run_from_read_only_install(tmp_path, str(home)) == ["6", "0"]
    assert list(home.rglob("*.nbc"))
    assert run_from_read_only_install(tmp_path, str(home)) == ["6", "1"]


def test_kernels_run_with_nowhere_to_write(tmp_path):
    (tmp_path / "home").touch()
    assert run_from_read_only_install(tmp_path, str(tmp_path / "home")) == ["6", "0"]
