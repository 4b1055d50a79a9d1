"""A session's life on a customer's site, with a real face."""

import httpx
import pytest
from playwright.sync_api import expect

from livegrain import Client
from testbed.browser import (
    ALLOW_CAMERA,
    FAKE_CAMERA,
    FILE_CAMERA,
    bare_chromium,
    opened,
    status,
    wait_for_status,
)
from testbed.waiting import free_port, wait_until
from tests.web.cable import Cable
from tests.web.camera import steer_camera
from tests.web.host import detail, headline, heard, wait_for_sent


@pytest.fixture
def page(live_page):
    return live_page


def confirm_and_regain_trust(server, page, session):
    wait_for_status(page, state="live", authenticated=False)
    expect(headline(page)).to_contain_text("still need to confirm")
    expect(detail(page)).to_contain_text("reloaded, or the camera connected again")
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
    session = host.create()
    with Cable(server, page) as cable:
        page.goto(host.url(livegrain=cable.url, token=session["token"], autostart=""))
        wait_for_status(page, authenticated=True)
        cable.cut()
        wait_for_status(page, phase="reconnecting", state="stale", authenticated=False)
        server.wait_for(session["id"], state="stale", authenticated=False)
        cable.mend()
        confirm_and_regain_trust(server, page, session["id"])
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


def test_a_hidden_tab_stays_authenticated(server, host, live_camera, tmp_path):
    # Playwright makes every page that it drives look visible, so this one reports for itself.
    session, port = host.create(), free_port()
    camera = [FAKE_CAMERA, ALLOW_CAMERA, f"{FILE_CAMERA}={live_camera}"]
    command = bare_chromium(tmp_path, *camera, f"--remote-debugging-port={port}")
    with opened(command, host.reporting_url(session)):
        host.wait_for_report(session, authenticated=True)
        httpx.put(f"http://127.0.0.1:{port}/json/new?about:blank", timeout=60).raise_for_status()
        host.wait_for_report(session, hidden=True)
        wait_for_new_votes(server, session["id"])
        host.reports.clear()
        host.wait_for_report(session, hidden=True, authenticated=True)
        assert server.read(session["id"])["breaks"] == 0
