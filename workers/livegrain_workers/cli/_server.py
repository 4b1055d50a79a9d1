"""What `serve`, `worker` and `analyze` share."""

import argparse
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from livegrain_workers.settings import Settings

_THREAD_POOLS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)


def add_model_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", help="default, ct-lstm (the paper's model alone), or a bundle")


def add_server_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", help="the address to listen on (default 127.0.0.1)")
    parser.add_argument("--port", type=int, help="the HTTP port (default 8000; 0 for any free one)")
    parser.add_argument("--redis", metavar="URL", help="such as redis://127.0.0.1:6379")
    add_model_argument(parser)


def use_one_thread() -> None:
    """Call before NumPy is imported. The work comes in small pieces, and pools would only spin."""
    for variable in _THREAD_POOLS:
        os.environ.setdefault(variable, "1")


def settings_from(args: argparse.Namespace, **more: object) -> "Settings":
    use_one_thread()
    from livegrain_workers.settings import load_settings

    return load_settings(
        host=args.host, port=args.port, redis_url=args.redis, model=args.model, **more
    )
