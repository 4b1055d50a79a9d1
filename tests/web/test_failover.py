"""A page moves to another ingest process when its own has died, and for nothing less."""

import pytest

from testbed.browser import wait_for_status
from testbed.fleet import paused
from testbed.redis import redis_server
from testbed.server import workers
from tests.web.cable import Cable
from tests.web.host import Host, heard

HICCUP_MS = 1000
# What a hidden tab does to timers. `test_flows` hides a real one.
THROTTLED = """
const setTimer = setTimeout;
window.setTimeout = (call, delayMs = 0) => setTimer(call, Math.ceil(delayMs / 1000) * 1000);"""


def test_a_page_is_told_that_its_process_died_and_is_live_again_on_another(live_page):
    page = live_page
    roles = "ingest", "ingest", "lbp", "inference"
    with (
        redis_server() as redis,
        workers(redis.url, *roles) as (survivor, victim, *_),
        Host(survivor) as host,
    ):

        def send_to_victim(route):
            route.fulfill(response=route.fetch(url=f"{victim.url}/v1/browser/offer"))

        page.route("**/offer", send_to_victim)
        session = host.open(page)
        wait_for_status(page, state="live")
        page.unroute("**/offer")
        breaks = survivor.read(session)["breaks"]
        with page.expect_response(lambda r: r.url.endswith("/probe") and r.json()["config"]):
            victim.kill()
        page.wait_for_function("() => peers.length > 1")
        wait_for_status(page, state="live", authenticated=False)
        assert survivor.read(session)["breaks"] > breaks
        assert heard(page, "error") == []


def stall_everything(server, page, cable):
    with cable.stalled(), cable.losing([True]):
        page.wait_for_timeout(HICCUP_MS)


def stall_video(server, page, cable):
    with cable.losing([True]):
        page.wait_for_timeout(HICCUP_MS)


def lose_one_packet_in_twenty(server, page, cable):
    with cable.losing([True] * 5 + [False] * 95):
        page.wait_for_timeout(5 * HICCUP_MS)


def pause_the_server(server, page, cable):
    with paused(server):
        page.wait_for_timeout(HICCUP_MS)


@pytest.mark.parametrize("script", ["", THROTTLED], ids=["visible", "throttled"])
def test_a_hiccup_costs_no_connection(server, host, page, script):
    page.add_init_script(script)
    session = host.create()
    with Cable(server, page) as cable:
        page.goto(host.url(livegrain=cable.url, token=session["token"], autostart=""))
        wait_for_status(page, state="no_face")
        for hiccup in stall_everything, stall_video, lose_one_packet_in_twenty, pause_the_server:
            hiccup(server, page, cable)
            page.wait_for_timeout(HICCUP_MS)
            states = page.evaluate("peers.map((peer) => peer.connectionState)")
            assert states == ["connected"], hiccup.__name__


def test_a_farewell_that_arrives_after_a_reload_leaves_the_new_connection_alone(server, host, page):
    page.add_init_script("""
        const send = fetch;
        window.fetch = async (url, options) => {
          if (!url.href?.endsWith("/leave")) return send(url, options);
          sessionStorage.late = JSON.stringify([url.href, { ...options, signal: undefined }]);
          return new Response();
        };""")
    session = host.open(page)
    wait_for_status(page, state="no_face")
    page.reload()
    wait_for_status(page, state="no_face")
    late = "async () => (await fetch(...JSON.parse(sessionStorage.late))).status"
    assert page.evaluate(late) == 204
    assert "disconnected" not in server.read(session)["reasons"]
    assert page.evaluate("peers.length") == 1
