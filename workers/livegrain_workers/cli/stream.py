"""Play a video file into a server over WebRTC, as a camera would.

Prints a line for each change of state, and exits at the file's end. It joins the session of
--token; with LIVEGRAIN_API_KEY set it creates one; a server on loopback needs neither.
"""

import argparse
import itertools
import json
import os
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--url", required=True, help="the server, such as http://127.0.0.1:8000")
    parser.add_argument("--token", help="a session's browser token, from POST /v1/sessions")
    parser.add_argument("--codec", choices=("h264", "vp8"), default="h264")
    parser.add_argument("--json", action="store_true", help="print each line as a JSON object")


def run(args: argparse.Namespace) -> int:
    import asyncio

    from livegrain.video import read_frames
    from livegrain_workers.player.session import Player, Update

    # A bad file is reported before it can use up a token.
    frames = read_frames(args.file)
    footage = itertools.chain([next(frames)], frames)
    shown = None

    def show(update: Update) -> None:
        nonlocal shown
        if shown == (update.state, update.authenticated):
            return
        shown = update.state, update.authenticated
        if args.json:
            fields = {"session": update.session, "t_s": round(update.t_s, 2)}
            line = json.dumps(
                fields | {"state": update.state, "authenticated": update.authenticated}
            )
        else:
            notes = ["authenticated"] if update.authenticated else []
            notes += [update.event[name] for name in ("hint", "result") if update.event.get(name)]
            line = f"{update.t_s:7.2f} s  {update.state:<17} {', '.join(notes)}".rstrip()
        print(line, flush=True)

    async def stream() -> None:
        key = os.environ.get("LIVEGRAIN_API_KEY") or None
        player = await Player.join(args.url, key=key, token=args.token)
        if not args.json:
            print(f"session {player.session}", flush=True)
        await player.play(await player.camera(footage, args.codec), show)

    asyncio.run(stream())
    return 0
