"""The corpus named on the command line, and how results are printed."""

import argparse
from pathlib import Path

from livegrain.spec import SERVING_FPS
from livegrain.training.data import load_clips
from testbed.footage import clip

STEP_S = 1 / SERVING_FPS


def arguments(description: str, **defaults: object) -> argparse.Namespace:
    """The corpus as `.short`, `.live`, `.long`, `.more` and `.more_long` clips.

    Each of `defaults` becomes an option.
    """
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path)
    for name, default in defaults.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    args = parser.parse_args()
    args.short = load_clips([args.corpus / "manifest.csv"])
    args.live = [each for each in args.short if each.is_live]
    args.long = load_clips([args.corpus / "long" / "manifest.csv"])
    args.more = load_clips([args.corpus / "more" / "manifest.csv"])
    args.more_long = load_clips([args.corpus / "more" / "long.csv"])
    return args


def frames_of(each, seconds: float = float("inf")) -> list:
    """At the rate at which a browser is asked to send."""
    return clip(each.path, seconds=seconds, fps=SERVING_FPS)


def name(each) -> str:
    return f"{each.path.parent.name}/{each.path.stem}"


def one_per_person(clips: list) -> list:
    return list({each.subject: each for each in reversed(clips)}.values())[::-1]


def report(measure: str, outcomes: dict, exceptions: bool | None = None) -> None:
    """How many outcomes are true, and the first few cases whose outcome is `exceptions`."""
    count, total = sum(map(bool, outcomes.values())), len(outcomes)
    listed = [case for case, outcome in outcomes.items() if bool(outcome) is exceptions][:12]
    share = f"{count / total:.2%}" if total else "no cases"
    print(f"{measure}: {count} of {total} ({share})", *listed, flush=True)
