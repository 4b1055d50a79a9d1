"""The system's Chromium under Playwright, with a video file for a camera, contacting no one.

    with sync_playwright() as playwright, chromium(playwright, camera=y4m) as browser:
        page = browser.new_page()
        start_demo(page, server.url)
        wait_for_status(page, state="live")

Playwright's event loop runs for as long as `sync_playwright()` is open, and an async test cannot
start meanwhile. So a fixture that opens it must have module scope at most.
"""

import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeout

PATIENCE_S = 60
CHROMIUM = ("chromium", "chromium-browser", "google-chrome")
FILE_CAMERA = "--use-file-for-fake-video-capture"
FAKE_CAMERA = "--use-fake-device-for-media-stream"
ALLOW_CAMERA = "--use-fake-ui-for-media-stream"
CAMERA = "document.querySelector('livegrain-camera')"


def program(*names):
    """The first of `names` on PATH. The test is skipped without one."""
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.skip(f"needs {names[0]} on PATH")


def quiet_flags(hosts=()):
    """No background traffic, and no address but loopback and `hosts`. *.test is loopback."""
    reachable = "".join(f", EXCLUDE {host}" for host in ("localhost", "127.0.0.1", *hosts))
    return [
        f"--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND{reachable}",
        "--no-proxy-server",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-domain-reliability",
        "--disable-sync",
        "--disable-gpu",
        "--allow-loopback-in-peer-connection",
    ]


@contextmanager
def chromium(playwright, camera=None, *, flags=(FAKE_CAMERA, ALLOW_CAMERA), hosts=(), wrapper=None):
    """A headless browser. `camera` is from `footage.write_y4m`; without one it films a pattern.

    `wrapper` is a script to run in Chromium's place, such as one that enters a network namespace.
    """
    file = [f"{FILE_CAMERA}={camera}"] if camera else []
    browser = playwright.chromium.launch(
        executable_path=wrapper or program(*CHROMIUM),
        args=[*quiet_flags(hosts), *flags, *file],
    )
    try:
        yield browser
    finally:
        browser.close()


def bare_chromium(profile, *flags):
    """The command that opens the address appended to it, with no Playwright attached."""
    own = ["--headless", "--no-sandbox", "--no-first-run", f"--user-data-dir={profile}"]
    return [program(*CHROMIUM), *quiet_flags(), *own, *flags]


@contextmanager
def opened(command, url):
    with subprocess.Popen([*command, url], start_new_session=True) as browser:
        try:
            yield
        finally:
            os.killpg(browser.pid, signal.SIGKILL)


def status(page):
    """What the page's <livegrain-camera> reports now."""
    return page.evaluate(f"{CAMERA}.status")


def wait_for_status(page, timeout_s=PATIENCE_S, **wanted):
    """Waits until the component's status has every `wanted` value, and returns that status."""
    check = f"""() => {{
        const status = {CAMERA}?.status;
        const matches = ([name, value]) => status[name] === value;
        return status && Object.entries({json.dumps(wanted)}).every(matches) && status;
    }}"""
    try:
        return page.wait_for_function(check, polling=50, timeout=timeout_s * 1000).json_value()
    except PlaywrightTimeout:
        raise AssertionError(f"waited for {wanted}, and the page has {status(page)}") from None


def start_demo(page, url, mode="continuous"):
    """Presses Start on the demo page. Returns the session's id once video is flowing."""
    page.goto(url)
    page.locator(f"input[value={mode}]").check()
    page.get_by_role("button", name="Start").click()
    return wait_for_status(page, phase="running")["session"]


def sign_in(page, server, key=None, session=""):
    page.goto(f"{server.url}/console#{session}")
    page.get_by_label("API key").fill(key or server.key)
    page.keyboard.press("Enter")
