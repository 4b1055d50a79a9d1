"""Draw a clip's face crop, its channels, their LBP codes and their histograms."""

import argparse
from pathlib import Path

from livegrain.errors import InputError
from livegrain_workers.cli._rates import finite
from livegrain_workers.cli._recipe import SETTINGS, positive

_KINDS = ("png", "jpg", "jpeg", "svg", "pdf")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("clip", type=Path, metavar="CLIP", help="a video, a still or frame folder")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="a .png, .jpg, .svg or .pdf (CLIP-features.png in this folder)",
    )
    parser.add_argument(
        "--at", type=finite, default=0.0, metavar="SECONDS", help="the first face from then (0)"
    )
    parser.add_argument(
        "-P", "--points", dest="lbp_points", type=positive, metavar="P", help="LBP points (32)"
    )
    parser.add_argument(
        "-R", "--radius", dest="lbp_radius_px", type=positive, metavar="R", help="in pixels (8)"
    )
    parser.add_argument("--colour-bins", type=positive, metavar="N", help="for each channel (50)")
    parser.add_argument("--crop", dest="crop_px", type=positive, metavar="PX", help="side (128)")
    name, parse, placeholder, text = SETTINGS["colour-spaces"]
    parser.add_argument("--colour-spaces", dest=name, type=parse, metavar=placeholder, help=text)
    parser.add_argument(
        "--codec",
        choices=("none", "vp8", "h264"),
        default="none",
        help="show the clip as it would arrive from a browser (none)",
    )


def run(args: argparse.Namespace) -> int:
    from livegrain.files import check_writable, unused_path, write_whole
    from livegrain.training.extract.inspection import encoded, feature_figure, first_face
    from livegrain.training.recipe import make_recipe

    given = {name: getattr(args, name, None) for name, *_ in SETTINGS.values()}
    spec = make_recipe("ct-lstm", **{k: v for k, v in given.items() if v is not None}).features
    output = args.output or unused_path(Path(f"{args.clip.stem}-features.png"))
    if (kind := output.suffix.lower().removeprefix(".")) not in _KINDS:
        raise InputError(f"{output}: the picture's name must end in .png, .jpg, .svg or .pdf")
    check_writable(output, sources=[args.clip])
    at_s, rgb = first_face(args.clip, spec, args.at, args.codec)
    title = f"{args.clip.name} at {at_s:.2f} s: P = {spec.lbp_points}, R = {spec.lbp_radius_px}"
    write_whole(output, encoded(feature_figure(rgb, spec, title), kind))
    print(f"Wrote {output}.")
    return 0
