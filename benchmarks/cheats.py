"""How long a recording stays authenticated in Chromium, once a person has passed the challenge.

The session has the default settings, with face matching. The cheat ignores any spot check, because
a recording that answers one fails it and is locked out sooner. No recording repeats itself.
"""

import argparse
import contextlib
import io
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.__main__ import SHARED
from testbed import footage
from testbed.browser import chromium, start_demo, wait_for_status
from testbed.cheats import CHEATS, pass_challenge
from testbed.performer import CLIP, perform
from testbed.server import serve
from testbed.sface import sface_folder

WATCH_S = 40
# Each one's clip and start. The first begins with the head well away from where it rests.
RECORDINGS = {"same": (CLIP, 5.8), "other": ("long/s01-1.mp4", 0.0)}
COLUMNS = (
    "person recorded",
    "change",
    "last authenticated",
    "authenticated in all",
    "spot check",
    "at the end",
    "honest tries that failed",
)


def measure(server, page, corpus: Path, cheat) -> tuple[str, ...]:
    perform(page, corpus)
    session_id = start_demo(page, server.url)
    failures = pass_challenge(page)
    wait_for_status(page, authenticated=True)
    page.wait_for_timeout(2000)
    before, changed_s = server.read(session_id), time.time()
    assert before["authenticated"]
    cheat(page)
    page.wait_for_timeout(WATCH_S * 1000)

    session = server.read(session_id)
    spans = server.api.get(f"/v1/sessions/{session_id}/timeline").json()["spans"]
    from_s = changed_s - session["created_at"]
    held = [span for span in spans if span["authenticated"] and span["end_s"] > from_s]
    total_s = sum(span["end_s"] - max(span["start_s"], from_s) for span in held)
    last_s = max((span["end_s"] - from_s for span in held), default=0.0)
    challenge = session["challenge"]
    checked = challenge and challenge["id"] != before["challenge"]["id"]
    return (
        f"still after {WATCH_S} s" if session["authenticated"] else f"{last_s:.1f} s",
        f"{total_s:.1f} s",
        challenge["cause"] if checked else "none",
        ", ".join([session["state"], *session["reasons"]]),
        ", ".join(failures) or "none",
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cheats", description=__doc__)
    parser.add_argument("--corpus", type=Path, default=SHARED / "corpus")
    parser.add_argument("--cheat", nargs="+", choices=CHEATS, default=CHEATS)
    parser.add_argument("--person", nargs="+", choices=RECORDINGS, default=RECORDINGS)
    args = parser.parse_args()
    table = sys.stdout
    print(_row(*COLUMNS), _row(*["---"] * len(COLUMNS)), sep="\n")
    with (
        contextlib.redirect_stdout(io.StringIO()),  # the server's log
        tempfile.TemporaryDirectory() as folder,
        serve(env={"LIVEGRAIN_MATCHER_DIR": sface_folder()}) as server,
        sync_playwright() as playwright,
    ):
        for person in args.person:
            path, start_s = RECORDINGS[person]
            frames = footage.clip(args.corpus / path, start_s, fps=15)
            lasting = footage.back_and_forth(frames, WATCH_S + 10)
            camera = footage.write_y4m(Path(folder, "recording.y4m"), lasting, size=(640, 480))
            for name in args.cheat:
                with chromium(playwright, camera) as browser:
                    cells = measure(server, browser.new_page(), args.corpus, CHEATS[name])
                print(_row(person, name.replace("_", " "), *cells), file=table, flush=True)


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    main()
