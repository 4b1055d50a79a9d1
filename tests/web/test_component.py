"""<livegrain-camera> as a page and a person use it. None of this needs a face."""

import re
import signal
import typing
from importlib.resources import files
from unittest.mock import ANY

import pytest
from playwright.sync_api import expect

from livegrain.messages import Break, Problem, State
from livegrain.session.challenge import Outcome
from livegrain.session.moves import Move
from livegrain.session.realtime import Cause
from livegrain.session.record import Result
from testbed.browser import (
    ALLOW_CAMERA,
    CAMERA,
    FAKE_CAMERA,
    chromium,
    status,
    wait_for_status,
)
from tests.web.host import TRACK, headline, heard, script_events, wait_for_sent

TYPES = files("livegrain_workers") / "web/livegrain-camera.d.ts"
# Sends the server's own events on as `live`, so that their timing stays real.
ALWAYS_LIVE = """
const parse = JSON.parse;
JSON.parse = (text) => {
  const value = parse(text);
  return value?.state ? { ...value, state: "live", authenticated: true, hint: null } : value;
};"""


def union(name):
    return set(
        re.findall(r'"(\w+)"', re.search(f"type {name} =(.*?);", TYPES.read_text(), re.S)[1])
    )


def test_the_types_and_the_text_cover_all_that_the_server_can_say(server, host, page):
    assert union("State") == set(State)
    assert union("Hint") == set(Problem)
    assert union("Break") == set(Break)
    assert union("Action") == {"hold", *typing.get_args(Move)}
    for name, kind in {"Result": Result, "Cause": Cause}.items():
        assert union(name) == set(typing.get_args(kind))
    assert union("Failure") >= set(typing.get_args(Outcome)) - {"passed", "unseen"}
    page.goto(host.url())
    english = page.evaluate(f"import('{server.url}/livegrain-camera.js').then((m) => m.ENGLISH)")
    keys = set().union(*map(union, ["State", "Hint", "ErrorCode", "Phase", "TextKey"]))
    for prefix, name in {"result": "Result", "break": "Break", "failed": "Failure"}.items():
        keys |= {f"{prefix}_{each}" for each in union(name)}
    assert set(english) == keys - {"running", "failed"}


def test_the_sender_keeps_to_the_servers_limits_with_a_larger_camera(host, page):
    page.add_init_script("""
        const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
        navigator.mediaDevices.getUserMedia = ({ video }) => {
          window.asked = video;
          return open({ video: { width: 1280, height: 960, frameRate: 10 } });
        };""")
    with page.expect_response("**/config") as reply:
        host.open(page)
    video = reply.value.json()["video"]
    wait_for_sent(page, frameWidth=video["width"], frameHeight=video["height"])
    assert page.evaluate("[asked.width, asked.frameRate]") == [video["width"], 30]  # to preview
    parameters = page.evaluate("peers[0].getSenders()[0].getParameters()")
    assert parameters["degradationPreference"] == "maintain-resolution"
    [encoding] = parameters["encodings"]
    assert (encoding["maxBitrate"], encoding["maxFramerate"]) == (video["bitrate"], video["fps"])

    page.evaluate(f"{TRACK}.applyConstraints({{ width: 480, height: 360 }})")
    wait_for_sent(page, frameWidth=480, frameHeight=360)


def test_a_silent_server_is_not_authenticated(server, host, page):
    page.add_init_script(ALWAYS_LIVE)
    host.open(page)
    wait_for_status(page, authenticated=True)
    server.process.send_signal(signal.SIGSTOP)
    try:
        # The page is told, without asking, and before the video's connection is given up.
        page.wait_for_function("() => heard.change.some((status) => status.state === 'stale')")
        first = next(change for change in heard(page, "change") if change["state"] == "stale")
        assert (first["phase"], first["authenticated"]) == ("running", False)
    finally:
        server.process.send_signal(signal.SIGCONT)
    wait_for_status(page, authenticated=True)


def test_a_page_that_wakes_from_sleep_is_not_authenticated_before_any_timer_fires(host, page):
    page.add_init_script(ALWAYS_LIVE)
    host.open(page)
    wait_for_status(page, authenticated=True)
    later = f"""() => {{
        const woke = Date.now() + 3000;
        Date.now = () => woke;
        return [{CAMERA}.state, {CAMERA}.authenticated];
    }}"""
    assert page.evaluate(later) == ["stale", False]


def test_a_broken_event_stream_and_a_move_in_the_page_leave_the_video_alone(server, host, page):
    send = script_events(page)  # each of its streams ends after one event
    session = host.open(page)
    wait_for_status(page, phase="running")
    page.evaluate(f"document.body.append({CAMERA})")
    send(state="poor_quality", hint="too_dark")
    expect(headline(page)).to_contain_text("too dark")
    assert page.evaluate("peers.map((peer) => peer.connectionState)") == ["connected"]

    page.evaluate(f"window.track = {TRACK}, {CAMERA}.remove()")
    server.wait_for(session, state="stale", reasons=["disconnected"])
    assert page.evaluate("track.readyState") == "ended"


def test_it_works_by_keyboard_and_resumes_after_a_stop(server, host, page):
    session = host.create()
    page.goto(host.url(token=session["token"]))
    expect(page.get_by_role("status")).to_have_text("The camera is off.")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("Move your face into the oval.")
    expect(page.get_by_role("progressbar", name="Progress of the check")).to_be_visible()
    expect(page.get_by_role("button", name="Stop camera")).to_be_focused()
    page.keyboard.press("Space")
    server.wait_for(session["id"], state="stale")
    page.reload()  # a camera that the person turned off stays off
    expect(page.get_by_role("button", name="Start camera")).to_be_visible()
    assert status(page)["phase"] == "idle"
    page.get_by_role("button").press("Enter")
    wait_for_status(page, state="no_face", session=session["id"])


def test_quick_restarts_leave_one_camera_open_and_spend_the_token_once(host, page):
    page.add_init_script("""
        const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
        window.streams = [];
        navigator.mediaDevices.getUserMedia = async (c) => streams[streams.push(await open(c)) - 1];
    """)
    page.goto(host.url(token=host.create()["token"]))
    page.evaluate(f"""async () => {{
        for (const pauseMs of [0, 1, 5, 20, 50, 100, 200]) {{
          {CAMERA}.start();
          await new Promise((resolve) => setTimeout(resolve, pauseMs));
          {CAMERA}.stop();
        }}
        {CAMERA}.start();
    }}""")
    wait_for_status(page, state="no_face")
    assert page.evaluate("streams.filter((stream) => stream.active).length") == 1
    assert page.evaluate("peers.filter((peer) => peer.connectionState !== 'closed').length") == 1
    assert heard(page, "error") == []


def test_a_new_token_leaves_the_old_session(server, host, page):
    old, new = host.open(page), host.create()
    wait_for_status(page, state="no_face")
    page.evaluate(f"(token) => {CAMERA}.start(token)", new["token"])
    wait_for_status(page, state="no_face", session=new["id"])
    server.wait_for(old, state="stale")


def test_translations_and_colours_on_a_phone(host, page):
    page.set_viewport_size({"width": 320, "height": 568})
    # Set before the module has loaded, as an inline script would.
    page.add_init_script(f"""document.addEventListener("readystatechange", () => {{
        {CAMERA}.text = {{ start: "Kamera starten", no_face: "<b>Gesicht</b> ins Oval" }};
        {CAMERA}.style.setProperty("--livegrain-accent", "rgb(1, 2, 3)");
    }}, {{ once: true }})""")
    page.goto(host.url(token=host.create()["token"]))
    button = page.get_by_role("button", name="Kamera starten")
    expect(button).to_have_css("background-color", "rgb(1, 2, 3)")
    button.click()
    expect(headline(page)).to_have_text("<b>Gesicht</b> ins Oval")
    expect(page.get_by_role("button", name="Stop camera")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 320


@pytest.fixture
def three_cameras(playwright):
    with chromium(playwright, flags=[f"{FAKE_CAMERA}=device-count=3", ALLOW_CAMERA]) as browser:
        yield browser.new_context(permissions=["camera"])


def test_the_chosen_camera_is_reported_and_outlasts_the_tab(server, host, three_cameras):
    page = three_cameras.new_page()
    session = host.open(page)
    server.wait_for(session, camera={"label": "fake_device_0", "virtual": ANY})
    page.get_by_role("combobox", name="Camera").select_option(label="fake_device_2")
    server.wait_for(session, camera={"label": "fake_device_2", "virtual": ANY})
    page.reload()
    wait_for_status(page, phase="running", session=session, camera="fake_device_2")
    page.close()
    host.open(page := three_cameras.new_page())
    wait_for_status(page, phase="running")
    assert page.evaluate(f"{TRACK}.label") == "fake_device_2"


def test_a_page_presets_the_camera_and_the_person_may_overrule_it(host, three_cameras):
    page = three_cameras.new_page()
    page.goto(host.url(token=host.create()["token"], autostart="", camera="DEVICE_1"))
    wait_for_status(page, phase="running", camera="fake_device_1")
    page.get_by_role("combobox", name="Camera").select_option(label="fake_device_2")
    page.reload()
    wait_for_status(page, phase="running", camera="fake_device_2")
    page.evaluate(f"{CAMERA}.setAttribute('camera', 'one that is not there')")
    wait_for_status(page, phase="running", camera="fake_device_0")
