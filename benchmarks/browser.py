"""In Chromium: the demo page's wait for a first verdict, and the console under many sessions."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.bench import CLIP_S, Bench
from benchmarks.table import Row, under
from testbed import footage
from testbed.browser import chromium, sign_in, start_demo
from testbed.server import serve

TARGET_S = 3.0
STOPWATCH = """
let hinted = false;
window.waited = new Promise((resolve) => addEventListener("livegrain-change", ({ detail }) => {
  hinted ||= Boolean(detail.hint);
  if (!["live", "spoof"].includes(detail.state)) return;
  const offer = performance.getEntriesByType("resource").find((e) => e.name.endsWith("/offer"));
  resolve([(performance.now() - offer.startTime) / 1000, hinted]);
}));"""


def rows(bench: Bench) -> Iterator[Row]:
    # A clip that starts with the face turned away is waiting for the person, not for the server.
    waits_s, hinted_s = [], []
    with (
        tempfile.TemporaryDirectory() as folder,
        serve() as server,
        sync_playwright() as playwright,
    ):
        for path in bench.clips:
            frames = footage.clip(path, seconds=CLIP_S)
            camera = footage.write_y4m(Path(folder) / "camera.y4m", frames, 30, (640, 480))
            with chromium(playwright, camera) as browser:
                for _ in range(1 if bench.quick else 3):
                    with browser.new_page() as page:
                        page.add_init_script(STOPWATCH)
                        start_demo(page, server.url)
                        wait_s, hinted = page.wait_for_function("() => waited").json_value()
                        (hinted_s if hinted else waits_s).append(wait_s)
    measure = "offer to first verdict on the page, Chromium"
    if waits_s:
        median_s = statistics.median(waits_s)
        yield under(f"{measure}, median of {len(waits_s)}", median_s, TARGET_S, "s")
        yield under(f"{measure}, slowest", max(waits_s), TARGET_S, "s")
    if hinted_s:
        hinted = f"slowest of {len(hinted_s)} in which the person first needed a hint"
        yield Row(f"{measure}, {hinted}", f"{max(hinted_s):.3g} s")


def console_rows(bench: Bench) -> Iterator[Row]:
    with (
        serve(env={"LIVEGRAIN_MAX_REQUESTS_PER_S": 100_000}) as server,
        sync_playwright() as playwright,
        chromium(playwright) as browser,
    ):
        for opened, count in ((0, 100), (100, 1000)):
            for number in range(opened, count):
                server.create(reference=f"Seat-{number:03}")
            listed_s, found_s = zip(*(_browse(browser, server) for _ in range(5)), strict=True)
            cells = (
                f"{1000 * statistics.median(taken_s):.0f} ms" for taken_s in (listed_s, found_s)
            )
            yield Row(
                f"the console with {count} sessions: to load and list; to search", "; ".join(cells)
            )


def _browse(browser, server) -> tuple[float, float]:
    shows = "count => document.querySelectorAll('#sessions a').length === count"
    with browser.new_page() as page:
        started_s = time.perf_counter()
        sign_in(page, server)
        page.wait_for_function(shows, arg=50)
        listed_s = time.perf_counter()
        page.get_by_role("searchbox").fill("seat-00")
        page.wait_for_function(shows, arg=10)
        return listed_s - started_s, time.perf_counter() - listed_s
