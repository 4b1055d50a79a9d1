"""Measures livegrain beside its baselines, and prints Markdown. Needs Linux and two cores."""

import argparse
import contextlib
import io
import logging
import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.table import HEADER, Row
from livegrain_workers.cli._server import use_one_thread

SHARED = Path(__file__).resolve().parents[2] / "shared"
# Every long clip of the corpus that is 640x480 and has 15 frames a second or more.
CLIPS = [SHARED / f"corpus/long/{name}-1.mp4" for name in ("s01", "s04", "s09")]
STILL = SHARED / "corpus/long/s33-1.mp4"

GROUPS = {
    "serving": "serving:rows",
    "features": "features:rows",
    "analyze": "commands:analyze_rows",
    "scaling": "scaling:rows",
    "startup": "commands:startup_rows",
    "calls": "calls:rows",
    "extras": "extras:rows",
}
ON_REQUEST = {
    "capacity": "serving:own_rows",
    "browser": "browser:rows",
    "console": "browser:console_rows",
    "recovery": "recovery:rows",
    "overload": "overload:rows",
    "redis": "redis_node:rows",
}


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description=__doc__, allow_abbrev=False
    )
    known = GROUPS | ON_REQUEST
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(known)}")
    parser.add_argument("--quick", action="store_true", help="shorter and rougher")
    parser.add_argument(
        "--avx2", action="store_true", help="hide AVX-512 from every process; needs a C compiler"
    )
    parser.add_argument(
        "--clip",
        "--take",
        type=Path,
        action="append",
        metavar="FILE",
        help="a video of one live face, 8 s or longer; may be repeated",
    )
    parser.add_argument(
        "--still", type=Path, default=STILL, metavar="FILE", help="the same, of someone at rest"
    )
    parser.add_argument(
        "--peer", type=Path, default=SHARED / "peer", metavar="DIR", help="MiniFASNet's ONNX files"
    )
    args = parser.parse_args()
    args.groups, args.clip = args.groups or list(GROUPS), args.clip or CLIPS
    if unknown := set(args.groups) - set(known):
        parser.error(f"no group is called {unknown.pop()}; choose from {', '.join(known)}")
    if set(args.groups) - {"features", "startup"}:
        for path in args.clip + [args.still] * ("serving" in args.groups):
            if not path.is_file():
                parser.error(f"{path} is missing; name footage with --clip and --still")
    if "serving" in args.groups and not (args.peer / "MiniFASNetV2.onnx").is_file():
        parser.error(f"{args.peer} has no MiniFASNetV2.onnx; name its folder with --peer")
    return args


def _again_with_avx2_only() -> int:
    with tempfile.TemporaryDirectory() as folder:
        library, source = Path(folder, "avx2_only.so"), Path(__file__).with_name("avx2_only.c")
        subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
        command = [each for each in sys.orig_argv if each != "--avx2"]
        # The C library has chosen its routines before anything is preloaded.
        hidden = {"LD_PRELOAD": str(library), "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX512VL"}
        return subprocess.call(command, env=os.environ | hidden)


def main() -> int:
    args = _arguments()
    if args.avx2:
        return _again_with_avx2_only()
    use_one_thread()
    from benchmarks.bench import Bench

    logging.basicConfig(format="%(message)s")
    logging.getLogger("benchmarks").setLevel(logging.INFO)
    bench = Bench(tuple(args.clip), args.peer, args.quick, (args.still,))
    table, failed = sys.stdout, False
    print(HEADER, flush=True)
    for group in args.groups:
        module, function = (GROUPS | ON_REQUEST)[group].split(":")
        logs = io.StringIO()  # the servers' own, which matter only if something fails
        try:
            with contextlib.redirect_stdout(logs):
                rows = getattr(import_module(f"benchmarks.{module}"), function)
                for row in rows(bench.quick if group == "features" else bench):
                    print(row, file=table, flush=True)
        except Exception:
            failed = True
            logging.exception("%s\n%s failed", logs.getvalue()[-4000:], group)
            print(Row(group, "failed to run", met=False), flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
