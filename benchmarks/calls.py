"""Each API call, with 100 and with 1,000 open sessions."""

import statistics
import time
from collections.abc import Callable, Iterator

import httpx

from benchmarks.bench import Bench
from benchmarks.systems import product
from benchmarks.table import Row
from testbed.server import PASSIVE, Process

SIZES = (100, 1000)

Call = Callable[[dict[str, str]], httpx.Response]


def _calls(server: Process) -> dict[str, tuple[Call, int]]:
    """In an order that a session can go through, each with the status that it must answer."""
    api = server.api

    def of(method: str, path: str, body: object = None) -> Call:
        return lambda session: api.request(method, path.format(**session), json=body)

    def as_page(method: str, path: str) -> Call:
        return lambda s: api.request(method, path, headers={"authorization": f"Bearer {s['key']}"})

    def create(session: dict[str, str]) -> httpx.Response:
        reply = api.post("/v1/sessions", json=PASSIVE)
        session.update(reply.json())
        return reply

    def join(session: dict[str, str]) -> httpx.Response:
        reply = api.post("/v1/browser/join", json={"token": session["token"]})
        session["key"] = reply.json()["resume_key"]
        return reply

    reads = ["", "/timeline", "/votes", "/result?nonce=n"]
    pages = ["/v1/sessions", "/v1/sessions?limit=1000", "/v1/workers", "/readyz", "/metrics"]
    return {
        "POST /v1/sessions": (create, 201),
        "POST /v1/browser/join": (join, 200),
        "GET /v1/browser/config": (as_page("GET", "/v1/browser/config"), 200),
        **{
            f"GET {p}": (of("GET", p), 200)
            for p in ["/v1/sessions/{id}" + r for r in reads] + pages
        },
        "GET /v1/auth, refusing": (
            lambda session: api.get("/v1/auth", headers={"x-livegrain-session": session["id"]}),
            403,
        ),
        "POST /v1/browser/leave": (as_page("POST", "/v1/browser/leave"), 204),
        "DELETE /v1/sessions/{id}": (of("DELETE", "/v1/sessions/{id}"), 200),
    }


def _median_ms(server: Process, rounds: int) -> dict[str, float]:
    calls = _calls(server)
    taken_s: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(rounds):
        session: dict[str, str] = {}
        for name, (call, status) in calls.items():
            started_s = time.perf_counter()
            reply = call(session)
            taken_s[name].append(time.perf_counter() - started_s)
            if reply.status_code != status:
                raise RuntimeError(f"{name} answered {reply.status_code}: {reply.text}")
    return {name: 1000 * statistics.median(times) for name, times in taken_s.items()}


def rows(bench: Bench) -> Iterator[Row]:
    results = []
    for on_redis in (False, True):
        with product(on_redis=on_redis) as system:
            opened = 0
            for size in SIZES:
                for _ in range(size - opened):
                    system.server.create()
                opened = size
                results.append(_median_ms(system.server, 7 if bench.quick else 25))
    for name in results[0]:
        few, many, redis_few, redis_many = (f"{result[name]:.1f}" for result in results)
        cell = f"{few} and {many} ms; with Redis {redis_few} and {redis_many} ms"
        yield Row(f"`{name}`, with 100 and 1,000 open sessions", cell)
