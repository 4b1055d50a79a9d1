"""Run one role on Redis.

Ingest also serves the API and the pages. The other two open a port only when given one, for
/healthz, /readyz and /metrics.
"""

import argparse

from livegrain.errors import SetupError
from livegrain_workers.cli._server import add_server_arguments, settings_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("role", choices=("ingest", "lbp", "inference"))
    add_server_arguments(parser)
    parser.add_argument("--processes", type=int, metavar="N", help="how many (default 1)")


def run(args: argparse.Namespace) -> int:
    settings = settings_from(args, processes=args.processes)
    if not settings.redis:
        raise SetupError("a worker needs --redis URL (LIVEGRAIN_REDIS_URL); `serve` needs none")
    from livegrain_workers.process.launch import launch

    launch(settings, (args.role,), settings.processes or 1)
    return 0
