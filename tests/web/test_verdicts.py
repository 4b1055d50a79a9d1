"""The whole path: real footage through Chromium and every worker, to the words on the demo page."""

import pytest
from playwright.sync_api import expect

from testbed import footage
from testbed.browser import chromium, start_demo, status, wait_for_status
from testbed.redis import redis_server
from testbed.server import workers
from tests.web.camera import round_trip
from tests.web.host import headline


@pytest.fixture(scope="module", params=["in process", "redis"])
def ingest(request, corpus):
    if request.param == "in process":
        yield request.getfixturevalue("server")
        return
    with redis_server() as redis, workers(redis.url, "ingest", "lbp", "inference") as started:
        yield started[0]


@pytest.fixture(scope="module")
def attack_browser(playwright, cameras, corpus):
    # Every frame at 15 fps is slow motion, which puts off the moment when the loop shows.
    frames = list(footage.timed(footage.clip(corpus / "s04/replay-01.mp4"), 15))
    with chromium(playwright, cameras("attack", round_trip(frames))) as launched:
        yield launched


def test_a_live_person_is_live_until_the_camera_stops(ingest, live_page):
    page = live_page
    session = start_demo(page, f"{ingest.url}/?assurance=passive")
    expect(page.locator("#state")).to_have_text("live")
    expect(page.locator("#authenticated")).to_have_text("yes")
    expect(headline(page)).to_have_text("You are verified.")
    expect(page.locator("#votes rect[data-tone=good]").nth(2)).to_be_visible()
    ingest.wait_for(session, state="live", authenticated=True)

    page.evaluate("window.track = document.querySelector('livegrain-camera').shadowRoot"
                  ".querySelector('video').srcObject.getTracks()[0]")  # fmt: skip
    page.get_by_role("button", name="Stop").click()
    assert not status(page)["authenticated"]
    assert page.evaluate("track.readyState") == "ended"
    expect(page.locator("#state")).to_have_text("off")
    ingest.wait_for(session, state="stale", authenticated=False)


def test_a_replayed_face_is_a_spoof(ingest, attack_browser):
    with attack_browser.new_page() as page:
        session = start_demo(page, ingest.url)
        expect(page.locator("#state")).to_have_text("spoof")
        expect(headline(page)).to_contain_text("a photo or a screen")
        expect(page.locator("#votes rect[data-tone=bad]").nth(2)).to_be_visible()
    assert ingest.api.get(f"/v1/sessions/{session}/timeline").json()["authenticated_share"] == 0


def test_the_demos_check_ends_with_its_result(server, live_page):
    session = start_demo(live_page, f"{server.url}/?assurance=passive", "check")
    wait_for_status(live_page, phase="ended", result="live")
    expect(live_page.locator("#state")).to_have_text("live")
    expect(live_page.get_by_text("Check passed: yes")).to_be_visible()
    expect(live_page.get_by_role("button", name="Start")).to_be_visible()
    assert server.read(session)["result"] == "live"


def test_a_double_click_on_start_makes_one_session(server, page):
    page.goto(server.url)
    created = []
    page.on("request", lambda sent: sent.url.endswith("demo/sessions") and created.append(sent))
    page.get_by_label("Policy").select_option("exam")
    page.get_by_role("button", name="Start").dblclick(delay=60)
    session = wait_for_status(page, state="no_face")["session"]
    assert len(created) == 1
    assert server.read(session)["policy"]["preset"] == "exam"
    page.reload()
    expect(page.get_by_label("Policy")).to_have_value("exam")

    challenge = page.get_by_role("button", name="Challenge")
    challenge.press("Enter")  # with no face it cannot work
    expect(challenge).to_be_disabled()
    expect(challenge).to_be_focused()
    assert server.read(session)["challenge"] is None


@pytest.mark.parametrize("size", [(375, 560), (667, 320)], ids=["upright", "on its side"])
def test_a_phone_shows_the_verdict_and_the_message_without_scrolling(server, page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    start_demo(page, server.url)
    page.evaluate("scrollTo(0, 0)")
    for shown in "#state", "#authenticated", "[part=stage]", "[part=message]", "#toggle":
        expect(page.locator(shown)).to_be_in_viewport(ratio=1)


def test_with_no_matcher_the_demo_has_a_button_to_get_back(server, no_matcher, live_page):
    start_demo(live_page, f"{server.url}/?assurance=passive")
    wait_for_status(live_page, authenticated=True)
    live_page.reload()
    live_page.get_by_role("button", name="Confirm it is me").click()
    expect(live_page.locator("#authenticated")).to_have_text("yes")
