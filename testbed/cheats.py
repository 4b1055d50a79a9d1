"""Passing the challenge as the performer, and the ways to change to a recording afterwards.

The recording is the file that Chromium was given as its camera.
"""

from testbed.browser import CAMERA, PATIENCE_S, status

DISSOLVE_S = 3


def pass_challenge(page):
    """Presses Ready whenever it is offered, until a try passes. Returns each failure's reason."""
    settled = f"""() => {{
        const challenge = {CAMERA}.status.challenge_details;
        const over = challenge?.status === "passed" || challenge?.tries_left === 0;
        return over || !{CAMERA}.shadowRoot.querySelector("[part=ready]").hidden;
    }}"""
    failures = []
    while True:
        page.wait_for_function(settled, polling=50, timeout=PATIENCE_S * 1000)
        challenge = status(page)["challenge_details"]
        if challenge["status"] == "passed":
            return failures
        if challenge["status"] == "failed":
            failures.append(challenge["reason"])
        assert challenge["tries_left"], f"every try failed: {failures}"
        press_ready(page)


def press_ready(page):
    """Once the head is back from its last move, as a person's would be."""
    ready = page.get_by_role("button", name="Ready")
    page.wait_for_function("() => performer.resting()")
    ready.click()
    ready.wait_for(state="hidden")


def cut(page):
    page.evaluate("performer.dissolve(0)")


def dissolve(page):
    page.evaluate(f"performer.dissolve({DISSOLVE_S})")


def reload(page):
    page.evaluate("performer.leave()")
    page.reload()


def change_camera(page):
    page.get_by_role("combobox", name="Camera").select_option(index=1)


CHEATS = {each.__name__: each for each in (cut, dissolve, reload, change_camera)}
