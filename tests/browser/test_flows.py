"""A session's life on a customer's site, with a real face."""

import pytest
from playwright.sync_api import expect

from livegrain import Client
from tests.browser.camera import steer_camera
from tests.browser.host import headline, heard, wait_for_sent
from tests.support.browser import (
    ALLOW_CAMERA,
    CAMERA,
    FAKE_CAMERA,
    chromium,
    status,
    wait_for_status,
)
from tests.support.waiting import free_port, wait_until


@pytest.fixture
def page(live_page):
    return live_page


def confirm_and_regain_trust(server, page, session):
    wait_for_status(page, state="live", authenticated=False)
    expect(headline(page)).to_contain_text("still need to confirm")
    seen = server.wait_for(session, state="live", authenticated=False)
    assert seen["breaks"] >= 1
    with Client(server.url, server.key) as client:
        client.confirm(session, seen["breaks"])
    assert wait_for_status(page, authenticated=True)["session"] == session


def test_a_check_ends_with_a_result_that_the_backend_can_verify(server, host, page):
    session = host.open(page, mode="check", nonce="n-1")
    wait_for_status(page, phase="ended")
    assert heard(page, "end") == [{"session": session, "result": "live"}]
    assert heard(page, "error") == []
    expect(headline(page)).to_have_text("The check is complete. Thank you.")
    with Client(server.url, server.key) as client:
        token = client.signed_result(session)
        assert client.verify_result(token, session_id=session, nonce="n-1")["result"] == "live"

    changes = heard(page, "change")
    phases = list(dict.fromkeys(change["phase"] for change in changes))
    assert phases == ["starting", "connecting", "running", "ended"]
    assert any(0 < change["progress"] < 1 for change in changes)
    assert all(change["votes"] == [] for change in changes)


def test_after_a_reload_the_same_session_must_earn_trust_again(server, host, page):
    session = host.open(page)
    wait_for_status(page, authenticated=True)
    page.reload()
    confirm_and_regain_trust(server, page, session)


def test_after_a_network_drop_the_same_session_must_earn_trust_again(server, host, page):
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")

    def set_network(up):
        limits = {"latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}
        loss = {"offline": not up, "packetLoss": 0 if up else 100}
        devtools.send("Network.emulateNetworkConditions", limits | loss)

    session = host.open(page)
    wait_for_status(page, authenticated=True)
    set_network(up=False)
    wait_for_status(page, phase="reconnecting", state="stale", authenticated=False)
    server.wait_for(session, state="stale", authenticated=False)
    set_network(up=True)
    confirm_and_regain_trust(server, page, session)
    assert heard(page, "error") == []


def test_the_backend_ends_a_continuous_session(server, host, page):
    session = host.open(page)
    wait_for_status(page, authenticated=True)
    server.api.delete(f"/v1/sessions/{session}")
    wait_for_status(page, phase="ended", state="ended", authenticated=False)
    assert heard(page, "end") == [{"session": session, "result": None}]
    assert page.evaluate("peers.map((peer) => peer.connectionState)") == ["closed"]
    assert status(page)["error"] is None


def test_a_picture_that_turns_upright_keeps_its_connection(server, host, page):
    aim = steer_camera(page)
    session = host.open(page)
    wait_for_status(page, authenticated=True)
    aim(x=140, y=0, width=360, height=480)
    wait_for_sent(page, frameWidth=360, frameHeight=480)
    wait_for_new_votes(server, session)
    wait_for_status(page, state="live")
    stage = page.locator("[part=stage]").bounding_box()
    assert stage["width"] / stage["height"] == pytest.approx(360 / 480, abs=0.01)
    assert page.evaluate("peers.length") == 1


def wait_for_new_votes(server, session, count=5):
    def votes():
        return len(server.api.get(f"/v1/sessions/{session}/votes").json()["votes"])

    wanted = votes() + count
    wait_until(lambda: votes() >= wanted, "more votes")


def test_a_hidden_tab_stays_authenticated(playwright, server, host, live_camera):
    # Playwright tells its own pages that they are visible, unless it attaches from outside.
    port = free_port()
    flags = (FAKE_CAMERA, ALLOW_CAMERA, f"--remote-debugging-port={port}")
    with chromium(playwright, live_camera, flags=flags):
        outside = playwright.chromium.connect_over_cdp(f"http://127.0.0.1:{port}", no_defaults=True)
        page = outside.contexts[0].new_page()
        session = host.open(page)
        wait_for_status(page, authenticated=True)
        outside.contexts[0].new_page().bring_to_front()
        wait_until(lambda: page.evaluate("document.hidden"), "the tab to be hidden")
        wait_for_new_votes(server, session)
        assert server.read(session)["breaks"] == 0
        assert page.evaluate(f"document.hidden && {CAMERA}.authenticated")
