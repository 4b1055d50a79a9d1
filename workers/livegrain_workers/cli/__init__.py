"""The `livegrain` command.

Each subcommand is a module here with `add_arguments(parser)` and `run(args) -> int`. The first
line of its docstring is its help. Heavy imports stay inside `run`, so that `--help` is instant.
"""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules

from livegrain.errors import LivegrainError

INTERRUPTED = 130
_TRAINING_LIBRARIES = ("torch", "sklearn", "scipy", "matplotlib")


def complain(error: object) -> None:
    print("livegrain:", " ".join(str(error).split()), file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="livegrain", description="Continuous face liveness for browser sessions."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for found in iter_modules(__path__):
        if found.name.startswith("_"):
            continue
        module = import_module(f"{__name__}.{found.name}")
        text = module.__doc__ or ""
        command = commands.add_parser(found.name, help=text.partition("\n")[0], description=text)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def _advice(error: ImportError) -> str | None:
    if isinstance(error, ModuleNotFoundError) and error.name in _TRAINING_LIBRARIES:
        return (
            f"this command needs {error.name}, which an install for serving leaves out: build the "
            "image with `--build-arg TRAINING=1`, or run `pip install .` in livegrain's source"
        )
    # A plain `pip install` brings the OpenCV build that MediaPipe names, which needs these.
    if any(library in str(error) for library in ("libGL", "libglib", "libgthread")):
        return f"OpenCV needs a system library ({error}): apt-get install libgl1 libglib2.0-0"
    return None


def main(argv: Sequence[str] | None = None) -> int:
    # Labels and file names come in any script, and JSON is UTF-8 whatever the locale.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    args = _parser().parse_args(argv)
    try:
        return int(args.run(args))
    except LivegrainError as error:
        complain(error)
        return 1
    except ImportError as error:
        if not (advice := _advice(error)):
            raise
        complain(advice)
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
