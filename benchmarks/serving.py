"""Sessions per core against each baseline, and the latency and memory of a loaded server."""

import logging
import statistics
from collections.abc import Iterator
from dataclasses import replace

import uvloop

from benchmarks.bench import CORES, Bench, Stream, on_core
from benchmarks.load import PROBE_S, Load, Sample, System
from benchmarks.systems import ROLES, Product, baseline, product
from benchmarks.table import Row, at_least, at_most, under

SERVED = Stream()
# What a browser sends when the server asks for nothing: the first codec of its offer, at 30 fps.
UNASKED = Stream("vp8", 30, 1_500_000)
# Every system is also given what a model of 15 frames a second asks for.
FASTER = Stream("h264", 15, 750_000)
PEER = "stock aiortc, MediaPipe and MiniFASNet"

log = logging.getLogger(__name__)


def _fill(
    bench: Bench, name: str, system: System, stream: Stream, first: int
) -> tuple[Sample, Sample]:
    recordings = bench.recordings(stream)
    # Only the product's cost depends on what the picture shows, and needs a whole lap.
    window_s = bench.window_s if isinstance(system, Product) else PROBE_S * 1.5

    async def run() -> tuple[Sample, Sample]:
        load = Load(system, recordings)
        try:
            return await load.fill(first, window_s)
        finally:
            await load.stop()

    with on_core(CORES[-1]):
        probe, full = uvloop.run(run())
    log.info("%s: %s", name, full)
    return probe, full


def _baseline(bench: Bench, judge: str, stream: Stream, first: int = 4) -> float:
    with baseline(bench, judge, stream.fps) as system:
        return _fill(bench, f"{judge}, {stream}", system, stream, first)[1].per_core


def _product(
    bench: Bench, stream: Stream, *, on_redis: bool = False
) -> tuple[Product, Sample, Sample]:
    with product(on_redis=on_redis) as system:
        return system, *_fill(bench, f"livegrain, {stream}, {on_redis=}", system, stream, 4)


def _loaded_rows(system: Product, probe: Sample, full: Sample, where: str) -> Iterator[Row]:
    bound_ms = 1000 * system.latency_bound_s(0.99)
    load = f"{full.sessions} sessions, {full.cpu_s / full.wall_s:.0%} of the core"
    measure = f"last frame of a window to a readable verdict, p99, {where} ({load})"
    yield Row(measure, f"under {bound_ms:g} ms", target="under 250 ms", met=bound_ms <= 250)
    crops = system.counted.get(("livegrain_context_scores_total", ""), 0) / full.served_s
    yield Row(f"wide crops scored in a second of a session, {where}", f"{crops:.2f}")
    waits_s = [each.first_verdict_s for each in system.sessions if each.first_verdict_s]
    measure = f"offer to first verdict, {where}, median of {len(waits_s)} as the core fills"
    yield under(measure, statistics.median(waits_s), 2.5, "s")
    if added := full.sessions - probe.sessions:
        each_mb = (full.resident_mb - probe.resident_mb) / added
        yield under(f"memory per added session, {where}", each_mb, 10, "MB")


def own_rows(bench: Bench) -> Iterator[Row]:
    """The product alone, which is all that tuning needs."""
    system, probe, full = _product(bench, SERVED)
    yield Row("sessions per core", f"{full.per_core:.1f}")
    yield from _loaded_rows(system, probe, full, "in one process")


def _compared(
    measure: str, ours: float, theirs: float, what: str, target: float | None = None
) -> Row:
    cells = f"sessions per core, {measure}", f"{ours:.1f}", f"{theirs:.1f}: {what}", ours / theirs
    return at_least(*cells, target) if target else Row(*cells)


def _same_stream_rows(bench: Bench, stream: Stream, ours: float) -> Iterator[Row]:
    same = f"same stream at {stream.fps:g} fps"
    theirs = _baseline(bench, "minifasnet-every-frame", stream)
    yield _compared(same, ours, theirs, f"{PEER} on every frame", 3)
    yield _compared(same, ours, _baseline(bench, "minifasnet", stream), f"{PEER} twice a second")
    theirs = _baseline(bench, "paper", stream, first=1)
    yield _compared(same, ours, theirs, "the paper on aiortc, MediaPipe, scikit-image, torch", 10)
    theirs = _baseline(bench, "receive", stream)
    yield at_most(
        f"all server CPU for a second of a session, {same}",
        f"{1000 / ours:.1f} ms",
        f"{1000 / theirs:.1f} ms: stock aiortc receiving and decoding only",
        theirs / ours,
        1.5,
    )


def rows(bench: Bench) -> Iterator[Row]:
    system, probe, full = _product(bench, SERVED)
    ours, peer = full.per_core, _baseline(bench, "minifasnet", UNASKED)
    yield _compared("each at its defaults", ours, peer, f"{PEER} twice a second; VP8, 30 fps", 2)
    yield from _loaded_rows(system, probe, full, "in one process")
    yield from _same_stream_rows(bench, SERVED, ours)
    if bench.quick:
        return

    theirs = _baseline(bench, "minifasnet", Stream("h264", 30, 1_500_000))
    yield _compared("the baseline preferring H.264", ours, theirs, "the first row's at H.264")
    yield from _same_stream_rows(bench, FASTER, _product(bench, FASTER)[2].per_core)
    system, probe, full = _product(bench, SERVED, on_redis=True)
    yield _compared("three workers and Redis", full.per_core, peer, "the first row's")
    shares = zip((*ROLES, "Redis"), full.process_cpu_s, strict=True)
    cell = ", ".join(f"{name} {1000 * used_s / full.served_s:.1f} ms" for name, used_s in shares)
    yield Row("CPU for a second of a session, by process", cell)
    yield from _loaded_rows(system, probe, full, "with Redis")
    ours = _product(replace(bench, clips=bench.still_clips), SERVED)[2].per_core
    yield _compared("people who sit still", ours, peer, "the first row's")
    ours = _product(bench, Stream("vp8"))[2].per_core
    yield _compared("browsers with only VP8", ours, peer, "the first row's")
