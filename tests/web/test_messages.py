"""What the component shows for each thing that the server can say. The events are scripted."""

import re

import pytest
from playwright.sync_api import expect

from testbed.browser import CAMERA, status, wait_for_status
from tests.web.host import TRACK, detail, headline, heard, script_events

CHALLENGE = {
    "id": "c1",
    "cause": "first",
    "status": "running",
    "ready": False,
    "reason": None,
    "tries_left": 3,
    "due_in_s": None,
    "prompt": None,
}
SPOT_CHECK = CHALLENGE | {"status": "waiting", "cause": "random", "due_in_s": 27}


@pytest.fixture
def send(host, page):
    send = script_events(page)
    host.open(page)
    wait_for_status(page, phase="running")
    return lambda **fields: send(**{"state": "live"} | fields)


def prompting(action, step=1, progress=0.0):
    prompt = {"action": action, "step": step, "steps": 3, "remaining_s": 4, "progress": progress}
    return CHALLENGE | {"prompt": prompt}


def failed(reason, tries_left=2):
    return CHALLENGE | {"status": "failed", "reason": reason, "tries_left": tries_left}


@pytest.mark.parametrize("direction", ["ltr", "rtl"])
def test_a_prompts_arrow_is_on_the_side_that_it_names(page, send, direction):
    page.evaluate(f"document.dir = '{direction}'")
    expect(page.locator("video")).to_have_css("scale", "-1 1")
    stage = page.locator("[part=stage]").bounding_box()
    for step, side in enumerate(["left", "right"], 1):
        send(challenge=prompting(side, step))
        expect(headline(page)).to_have_text(f"Turn your head to your {side}.")
        expect(detail(page)).to_contain_text(f"Step {step} of 3")
        expect(page.get_by_role("status")).to_have_attribute("aria-live", "assertive")
        arrow = page.locator(".arrow").bounding_box()
        assert (arrow["x"] < stage["x"] + stage["width"] / 2) == (side == "left")
    send(authenticated=True, challenge=CHALLENGE | {"status": "passed"})
    expect(detail(page)).to_have_text("Your moves were confirmed.")
    expect(page.locator(".arrow")).to_be_hidden()


def test_each_move_has_its_own_words_and_picture_and_shows_progress(page, send):
    page.emulate_media(reduced_motion="reduce")
    page.evaluate(f"{CAMERA}.shadowRoot.querySelector('video').hidden = true")
    words, pictures = set(), set()
    for step, action in enumerate(["hold", "left", "right", "up", "nearer", "mouth"]):
        send(challenge=prompting(action, step, progress=step / 10))
        expect(page.get_by_role("progressbar")).to_have_attribute("aria-valuenow", str(10 * step))
        words.add(headline(page).text_content())
        pictures.add(page.locator(".figure").screenshot())
    assert len(words - {""}) == len(pictures) == 6


def test_a_spot_check_reaches_someone_who_is_typing_far_down_the_page(page, send):
    page.evaluate("""() => {
        const answer = document.body.appendChild(document.createElement("textarea"));
        answer.style.marginTop = "300vh";
        answer.focus();
        const start = OscillatorNode.prototype.start;
        OscillatorNode.prototype.start = function () { window.chimed = true; start.call(this) };
    }""")
    ready = page.get_by_role("button", name="Ready")
    send(authenticated=True, challenge=SPOT_CHECK)
    expect(ready).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("timer")).to_have_text("27 s left")
    expect(page.get_by_role("status")).to_have_attribute("aria-live", "assertive")
    expect(page.get_by_role("textbox")).to_be_focused()
    expect(page.get_by_role("textbox")).to_be_in_viewport()
    assert page.evaluate("window.chimed")

    with page.expect_response("**/camera") as report, page.expect_response("**/ready") as reply:
        ready.click()
    assert report.value.request.post_data_json["delay_s"] > 0
    assert report.value.ok
    assert reply.value.ok
    send(authenticated=True, challenge=SPOT_CHECK | {"status": "passed", "due_in_s": None})
    expect(page.locator("[part=stage]")).not_to_be_in_viewport()
    session = status(page)["session"]
    assert heard(page, "challenge") == [
        {"session": session, "id": "c1", "cause": "random", "due_in_s": 27}
    ]


def test_the_keyboards_focus_returns_to_ready_after_a_failed_try(page, send):
    ready = page.get_by_role("button", name="Ready")
    send(challenge=failed("too_slow"))
    ready.press("Enter")
    send(challenge=prompting("up"))
    expect(ready).to_be_hidden()
    send(challenge=failed("too_slow", 1))
    expect(ready).to_be_focused()


def test_it_says_what_is_wrong_and_what_to_do(page, send):
    cases = [
        ({"challenge": failed("too_slow")}, "too slow.*Tries left: 2", True),
        ({"challenge": failed("connection", 3)}, "connection.*Tries left: 3", True),
        ({"challenge": failed("too_dark")}, "could not see.*too dark", True),
        ({"challenge": failed("wrong_move", 0)}, "No tries.*different move.*Ask whoever", False),
        ({"challenge": failed("missed"), "authenticated": True}, "You are verified", False),
        ({"challenge": SPOT_CHECK, "needs": "confirmation"}, "confirm that it is you", False),
        ({"needs": "match", "authenticated": True}, "Look straight.*recognise you", False),
        ({"needs": "confirmation", "reasons": ["face_lost"]}, "out of view.*Ask whoever", False),
        ({"state": "no_face", "hint": "no_face", "authenticated": True}, "into the oval", False),
        ({"state": "poor_quality", "hint": "covered"}, "Uncover the lens", False),
        ({"state": "spoof"}, "photo or a screen.*Face the camera yourself", False),
        ({"state": "pending"}, "taking a while", False),
    ]
    for event, words, offers_ready in cases:
        send(**event)
        expect(page.get_by_role("status")).to_have_text(re.compile(words))
        assert page.get_by_role("button", name="Ready").is_visible() == offers_ready, words

    send(state="ended", mode="check", result="inconclusive", reasons=["expired", "backlit"])
    expect(detail(page)).to_have_text(re.compile("time ran out.*light is behind you"))


def test_too_few_frames_are_blamed_on_the_camera_only_if_it_is_slow(page, send):
    send(state="poor_quality", hint="slow_camera")
    expect(headline(page)).to_contain_text("The connection is too slow")
    page.evaluate(f"{TRACK}.applyConstraints({{ frameRate: 2 }})")
    expect(headline(page)).to_contain_text("The camera is sending very few pictures")


@pytest.mark.parametrize("size", [(320, 568), (568, 320)], ids=["upright", "on its side"])
def test_the_compact_form_opens_for_a_prompt_and_fits_a_phone(page, send, size):
    page.set_viewport_size(dict(zip(["width", "height"], size, strict=True)))
    page.evaluate(f"{CAMERA}.toggleAttribute('compact')")
    frame = page.locator("[part=frame]")
    send(authenticated=True)
    expect(frame).to_have_css("width", "144px")
    send(authenticated=True, challenge=prompting("left"))
    expect(page.locator(".arrow")).to_be_visible()
    assert frame.bounding_box()["width"] > 2 * 144
    expect(frame).to_be_in_viewport(ratio=1)
