"""Run every role, with the API, the console and the demo page.

Every flag is also a LIVEGRAIN_* setting; see docs/settings.md.
"""

import argparse

from livegrain.errors import SetupError
from livegrain_workers.cli._server import add_server_arguments, settings_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_server_arguments(parser)
    parser.add_argument(
        "--processes", type=int, metavar="N", help="with --redis: how many (default one a core)"
    )


def run(args: argparse.Namespace) -> int:
    settings = settings_from(args, processes=args.processes)
    from livegrain_workers.process.launch import launch

    processes = settings.processes or 1
    if settings.redis and settings.processes is None:
        from joblib import cpu_count  # unlike os.cpu_count, it knows a container's limit

        processes = cpu_count()
    if processes > 1 and not settings.redis:
        raise SetupError("several processes (--processes) need Redis; add --redis URL")
    launch(settings, ("ingest", "lbp", "inference"), processes)
    return 0
