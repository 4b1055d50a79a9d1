"""Offers one core twice the sessions that it is set to hold, and sees who keeps a verdict."""

import asyncio
import itertools
from collections.abc import Iterator

from benchmarks.bench import CORES, Bench, Stream, on_core
from benchmarks.systems import passive_player
from benchmarks.table import Row
from livegrain.errors import UnavailableError
from livegrain_workers.player.feed import Recording
from livegrain_workers.player.session import Update
from livegrain_workers.settings import Settings
from testbed.server import Process, serve

OFFERED = 2 * Settings.model_fields["max_sessions"].default
SETTLE_S = 12


async def _offer(server: Process, clips: list[Recording], every_s: float, window_s: float) -> Row:
    states: dict[str, list[str]] = {}
    failures: list[UnavailableError] = []
    refused: set[str] = set()

    def note(update: Update) -> None:
        states.setdefault(update.session, []).append(update.state)

    async def play(recording: Recording) -> None:
        player = await passive_player(server)
        for _ in range(2):  # as a page does, it connects again if it is dropped
            try:
                await player.play(recording.loop(), note)
            except UnavailableError as error:
                failures.append(error)
                if "server_full" in str(error):
                    refused.add(player.session)
                    return

    tasks = []
    for recording in itertools.islice(itertools.cycle(clips), OFFERED):
        tasks.append(asyncio.create_task(play(recording)))
        await asyncio.sleep(every_s)
    await asyncio.sleep(SETTLE_S)
    states.clear()
    await asyncio.sleep(window_s)
    # A person who turns away leaves `live` on any server. Load shows as `stale`.
    kept = sum(
        "live" in seen and "stale" not in seen for id_, seen in states.items() if id_ not in refused
    )
    full, dropped = len(refused), len(failures) - len(refused)
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    return Row(
        f"{OFFERED} sessions offered to one core, {1 / every_s:g} a second",
        f"{full} got 503, {dropped} of them after being dropped; "
        f"{kept} of the other {OFFERED - full} kept their verdicts",
        target="all that are admitted keep their verdicts",
        met=kept + full == OFFERED and not dropped,
    )


def rows(bench: Bench) -> Iterator[Row]:
    clips = bench.recordings(Stream())
    for every_s in (0.1,) if bench.quick else (0.1, 0.5):
        with on_core(CORES[0]), serve() as server, on_core(CORES[-1]):
            yield asyncio.run(_offer(server, clips, every_s, bench.window_s))
