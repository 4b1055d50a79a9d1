"""Each error code, from its real cause wherever a test can produce that."""

import pytest
from playwright.sync_api import expect

from testbed.browser import ALLOW_CAMERA, FAKE_CAMERA, chromium, wait_for_status
from testbed.server import serve
from testbed.waiting import wait_until
from tests.web.host import TRACK, Host, headline, heard


def assert_fails(page, code, words, retry):
    seen = wait_for_status(page, phase="failed")
    assert (seen["error"], seen["authenticated"]) == (code, False)
    error = heard(page, "error")[-1]
    assert error["code"] == code
    assert words in error["message"]
    expect(headline(page)).to_have_text(error["message"])
    assert page.get_by_role("button", name="Try again").is_visible() == retry
    assert page.evaluate("peers.every((peer) => peer.connectionState === 'closed')")


def try_again(page):
    page.get_by_role("button", name="Try again").click()
    wait_for_status(page, phase="running", error=None)


def test_permission_denied_and_then_granted(playwright, host):
    with chromium(playwright, flags=[FAKE_CAMERA, "--deny-permission-prompts"]) as browser:
        page = browser.new_page()
        host.open(page)
        assert_fails(page, "permission_denied", "camera is blocked", retry=True)
        page.context.grant_permissions(["camera"])
        try_again(page)


def test_no_camera(playwright, host):
    with chromium(playwright, flags=[f"{FAKE_CAMERA}=device-count=0", ALLOW_CAMERA]) as browser:
        page = browser.new_page()
        host.open(page)
        assert_fails(page, "no_camera", "No camera", retry=True)


def test_udp_blocked(playwright, host):
    no_udp = "--webrtc-ip-handling-policy=disable_non_proxied_udp"
    with chromium(playwright, flags=[FAKE_CAMERA, ALLOW_CAMERA, no_udp]) as browser:
        page = browser.new_page()
        host.open(page)
        assert_fails(page, "udp_blocked", "network blocks video", retry=True)


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [("NotReadableError", "camera_in_use", "busy"), ("UnknownError", "unexpected", "went wrong")],
)
def test_a_camera_that_will_not_open(host, page, name, code, words):
    refusal = f"Promise.reject(new DOMException('', '{name}'))"
    page.add_init_script(f"navigator.mediaDevices.getUserMedia = () => {refusal}")
    host.open(page)
    assert_fails(page, code, words, retry=True)


def test_camera_unplugged_and_plugged_in_again(server, host, page):
    session = host.open(page)
    wait_for_status(page, state="no_face")
    page.evaluate(f"""() => {{
        navigator.mediaDevices.enumerateDevices = async () => [];
        const track = {TRACK};
        track.stop();
        track.dispatchEvent(new Event("ended"));
    }}""")
    assert_fails(page, "camera_unplugged", "disconnected", retry=True)
    server.wait_for(session, state="stale")
    page.evaluate("""() => {
        delete navigator.mediaDevices.enumerateDevices;
        navigator.mediaDevices.dispatchEvent(new Event("devicechange"));
    }""")
    wait_for_status(page, state="no_face", session=session)


def test_insecure_origin(host, page):
    url = host.url(token=host.create()["token"], autostart="")
    page.goto(url.replace("127.0.0.1", "plain.test", 1))
    assert_fails(page, "insecure_origin", "https", retry=False)


def test_unsupported_browser(host, page):
    page.add_init_script("delete Navigator.prototype.mediaDevices")
    host.open(page)
    assert_fails(page, "unsupported_browser", "browser", retry=False)


def test_a_used_token_opens_no_second_tab(host, page):
    host.open(page)
    wait_for_status(page, phase="running")
    other = page.context.new_page()
    other.goto(page.url)
    assert_fails(other, "invalid_token", "already used", retry=False)
    wait_for_status(page, phase="running")


@pytest.mark.parametrize("origin", ["https://another.example", None])
def test_origin_not_allowed(host, page, origin):
    host.open(page, origin=origin)
    assert_fails(page, "origin_not_allowed", "another site", retry=False)
    assert page.evaluate("peers.length") == 0


def test_session_ended(server, host, page):
    session = host.create()
    server.api.delete(f"/v1/sessions/{session['id']}")
    page.goto(host.url(token=session["token"], autostart=""))
    assert_fails(page, "session_ended", "ended", retry=False)


def test_a_duplicated_tab_takes_the_session_over(host, page):
    session = host.open(page)
    wait_for_status(page, phase="running")
    with page.expect_popup() as opened:  # it starts with a copy of this tab's storage
        page.evaluate("open(location.href)")
    assert_fails(page, "opened_elsewhere", "another tab", retry=True)
    wait_for_status(opened.value, state="no_face", session=session)


@pytest.mark.parametrize("same_browser", [True, False])
def test_a_newer_token_takes_the_session_over_for_good(server, host, browser, page, same_browser):
    session = host.open(page)
    wait_for_status(page, phase="running")
    token = server.api.post(f"/v1/sessions/{session}/token").json()["token"]
    with (page.context if same_browser else browser).new_page() as other:
        other.goto(host.url(token=token, autostart=""))
        assert_fails(page, "opened_elsewhere", "another tab", retry=False)
        wait_for_status(other, state="no_face", session=session)


def test_a_restarted_server_is_not_called_an_expired_check(page):
    with serve() as server, Host(server) as host:
        host.open(page)
        wait_for_status(page, phase="running")
        server.kill()
        wait_for_status(page, phase="reconnecting")
        with serve(env={"LIVEGRAIN_API_KEY": "another-" + server.key}, port=server.port):
            assert_fails(page, "invalid_token", "may have restarted", retry=False)


def test_server_unreachable_and_back(host, page):
    page.route("**/v1/browser/*", lambda route: route.abort())
    host.open(page)
    assert_fails(page, "server_unreachable", "cannot be reached", retry=True)
    page.unroute("**/v1/browser/*")
    try_again(page)


def test_rate_limited(server, host, page):
    session = host.open(page)
    wait_for_status(page, phase="running")
    key = page.evaluate("JSON.parse(Object.values(sessionStorage)[0]).key")
    page.get_by_role("button", name="Stop camera").click()
    server.wait_for(session, state="stale")
    headers = {"authorization": f"Bearer {key}"}
    replies = (server.api.get("/v1/browser/config", headers=headers) for _ in range(300))
    assert any(reply.status_code == 429 for reply in replies)
    page.get_by_role("button", name="Start camera").click()
    assert_fails(page, "rate_limited", "too many attempts", retry=True)


def test_server_full_until_someone_leaves(page):
    with serve(env={"LIVEGRAIN_MAX_SESSIONS": 1}) as server, Host(server) as host:
        first = page.context.new_page()
        host.open(first)
        wait_for_status(first, phase="running")
        host.open(page)
        assert_fails(page, "server_full", "busy", retry=True)
        first.close()
        wait_until(lambda: streaming(server) == 0, "the first person to leave")
        try_again(page)
        page.close()


def streaming(server):
    return sum(
        worker["sessions"] or 0 for worker in server.api.get("/v1/workers").json()["workers"]
    )
