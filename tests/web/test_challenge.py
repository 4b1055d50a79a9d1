"""The challenge from end to end, with a camera that follows its prompts."""

from playwright.sync_api import expect

from testbed.browser import sign_in, start_demo, status, wait_for_status
from testbed.cheats import change_camera, pass_challenge, press_ready
from tests.web.host import detail, headline


def test_a_person_passes_and_a_recording_put_in_their_place_does_not(
    matching_server, performing_page
):
    page, server = performing_page, matching_server
    session = start_demo(page, server.url)
    wait_for_status(page, state="live", authenticated=False)
    pass_challenge(page)
    expect(headline(page)).to_have_text("You are verified.")
    server.wait_for(session, authenticated=True, assurance="challenged", match="first_face")

    change_camera(page)
    expect(headline(page)).to_contain_text("Quick check")
    assert status(page)["challenge_details"]["cause"] == "source"
    page.get_by_role("button", name="Ready").click()
    wait_for_status(page, challenge="failed", authenticated=False)
    assert not server.read(session)["authenticated"]


def test_a_person_who_runs_out_of_tries_is_told_why_and_can_be_given_more(
    matching_server, performing_page
):
    page, server = performing_page, matching_server
    page.add_init_script("performer.answer = (move) => (move === 'left' ? 'right' : 'left')")
    session = start_demo(page, server.url)
    for left in (2, 1):
        expect(detail(page)).to_contain_text(f"Tries left: {left}.")
        press_ready(page)
    expect(headline(page)).to_have_text("No tries are left.")
    expect(detail(page)).to_contain_text("a different move")
    with page.context.new_page() as console:
        sign_in(console, server, session=session)
        expect(console.get_by_text("failed, wrong move (first); tries left: 0")).to_be_visible()

    page.get_by_role("button", name="Grant more tries").click()
    expect(detail(page)).to_contain_text("Tries left: 3.")
    page.evaluate("() => { performer.answer = (move) => move; }")
    press_ready(page)
    pass_challenge(page)
    server.wait_for(session, authenticated=True)
