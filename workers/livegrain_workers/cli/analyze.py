"""Judge videos or photos: live, spoof or inconclusive.

Exits with 1 if a file could not be read, after judging the others.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from livegrain.errors import InputError
from livegrain_workers.cli import complain
from livegrain_workers.cli._server import add_model_argument, use_one_thread

if TYPE_CHECKING:
    from livegrain.analysis.recordings import Analysis, Reference
    from livegrain.models.model import Model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each file")
    parser.add_argument("--reference", metavar="PHOTO", help="the person who should be in view")
    parser.add_argument(
        "--policy",
        default="standard",
        type=_policy,
        help='standard, exam or strict, or JSON such as {"preset": "exam", "away_s": 30}',
    )
    add_model_argument(parser)


def _policy(text: str) -> Any:
    try:
        return json.loads(text) if text.lstrip().startswith("{") else text
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"not JSON: {error}") from error


def run(args: argparse.Namespace) -> int:
    use_one_thread()
    from livegrain.analysis.recordings import Reference
    from livegrain.api.requests import read_policy
    from livegrain.models.model import load_model
    from livegrain_workers.settings import load_settings

    read_policy(args.policy)  # so that a mistake is reported once, and at once
    settings = load_settings(model=args.model)
    model = load_model(settings.model, settings.backbone_dir)
    reference = Reference(args.reference, settings.matcher_dir) if args.reference else None
    status = 0
    for path in args.files:
        try:
            analysis = _analyze(path, model, reference, args.policy)
        except InputError as error:
            complain(error)
            status = 1
        else:
            print(_as_json(analysis) if args.json else _as_text(analysis), flush=True)
    return status


def _analyze(path: str, model: "Model", reference: "Reference | None", policy: Any) -> "Analysis":
    from tqdm import tqdm

    from livegrain.analysis.recordings import analyze
    from livegrain.video import duration_s

    total_s = duration_s(Path(path))
    pause_s = 0.5 if sys.stderr.isatty() else 30  # a log keeps every redrawn line
    with tqdm(
        desc=Path(path).name,
        total=total_s and round(total_s),
        unit="s",
        delay=pause_s,
        mininterval=pause_s,
        leave=False,
    ) as bar:
        return analyze(
            path,
            model=model,
            reference=reference,
            policy=policy,
            progress=lambda at_s: bar.update(int(at_s) - bar.n),
        )


def _as_json(analysis: "Analysis") -> str:
    import msgspec

    shown = ("path", "verdict", "score", "reason")
    fields = {name: getattr(analysis, name) for name in shown}
    return json.dumps({**fields, "timeline": msgspec.to_builtins(analysis.timeline)})


def _as_text(analysis: "Analysis") -> str:
    detail = analysis.reason.replace("_", " ")
    if analysis.score is not None and not analysis.timeline:
        detail = f"one photo, which is weaker evidence than video; score {analysis.score:.2f}"
    elif analysis.score is not None:
        live = sum(vote.live for vote in analysis.windows)
        detail = f"{live} of {len(analysis.windows)} windows live, score {analysis.score:.2f}"
    name = analysis.path if analysis.path.isprintable() else ascii(analysis.path)
    lines = [f"{name}: {analysis.verdict} ({detail})"]
    for span in analysis.timeline:
        notes = ["authenticated"] * span.authenticated + list(span.reasons)
        times = f"{span.start_s:.1f}-{span.end_s:.1f} s"
        lines.append(f"  {times:>15}  {span.state:<16} {', '.join(notes)}")
    return "\n".join(lines)
