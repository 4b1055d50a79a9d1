"""Train a model on labelled clips.

The default method, fused, makes a model like the shipped one. The others are the papers', and do
far worse on new cameras. A threshold is always chosen on clips that the scorer was not fitted on.
A clip that cannot be read is named and left out; the model is still written, and the exit status
is 1.
"""

import argparse
from pathlib import Path

from livegrain_workers.cli._data import add_data_arguments, clips_from
from livegrain_workers.cli._recipe import (
    add_extraction_arguments,
    add_recipe_arguments,
    extraction_from,
    recipe_from,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="the bundle to write (model.safetensors, or a numbered name if that exists)",
    )
    add_recipe_arguments(parser)
    add_extraction_arguments(parser)


def run(args: argparse.Namespace) -> int:
    import sklearn  # noqa: F401 (if it is missing, say so before the slow part)

    from livegrain.files import check_writable, unused_path
    from livegrain.models.bundle import write_bundle
    from livegrain.training.data import counted
    from livegrain.training.fitting import fit

    recipe = recipe_from(args)
    output = args.output or unused_path(Path("model.safetensors"))
    check_writable(output, sources=args.data)
    bundle = fit(clips_from(args), recipe, extraction_from(args))
    write_bundle(bundle, output)

    facts = bundle.info.provenance
    train, dev = (counted(sum(facts[side]["clips"].values()), "clip") for side in ("train", "dev"))
    source = f"{dev} set aside. Their error of {facts['dev_window_eer']:.1%} a window"
    if pictures := facts.get("pictures"):
        train, tested = (counted(pictures[key], "clip") for key in ("clips", "held_out_clips"))
        source = (
            f"{tested}, each scored by a fit that left it out. "
            f"Their error of {pictures['held_out_eer']:.1%} on single pictures"
        )
    print(f"Wrote {output}: {bundle.version}, fitted on {train}.")
    print(
        f"Threshold {bundle.info.rule.threshold:.4g}, from {source} is optimistic; "
        "measure the model on other clips with `livegrain evaluate`."
    )
    return 1 if facts["unreadable_clips"] else 0
