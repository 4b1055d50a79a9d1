"""Check the models, Redis, the workers, the ports and TLS.

Give it the flags and LIVEGRAIN_* settings of the server. It downloads nothing, and exits with 1 if
any check fails.
"""

import argparse
import os

from livegrain_workers.cli._server import add_server_arguments, settings_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_server_arguments(parser)


def run(args: argparse.Namespace) -> int:
    os.environ["HF_HUB_OFFLINE"] = "1"
    settings = settings_from(args)
    from livegrain_workers.doctor import examine

    failed = False
    for subject, finding in examine(settings):
        print(f"{finding.grade:<5} {subject:<13} {' '.join(finding.text.split())}", flush=True)
        failed |= finding.grade == "FAIL"
    return int(failed)
