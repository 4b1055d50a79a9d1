import pytest
from playwright.sync_api import expect, sync_playwright

from testbed import footage
from testbed.browser import PATIENCE_S, chromium
from testbed.performer import perform
from testbed.server import serve
from testbed.sface import sface_folder
from tests.web.camera import round_trip
from tests.web.host import Host

expect.set_options(timeout=PATIENCE_S * 1000)


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def server():
    with serve() as running:
        yield running


@pytest.fixture
def no_matcher(server):
    if server.create(match=None)["match"] != "none":
        pytest.skip("needs a machine without the face matcher's model")


@pytest.fixture(scope="module")
def matching_server():
    with serve(env={"LIVEGRAIN_MATCHER_DIR": sface_folder()}) as running:
        yield running


@pytest.fixture(scope="session")
def host(server):
    with Host(server) as site:
        yield site


@pytest.fixture(scope="session")
def cameras(tmp_path_factory):
    """Writes camera files, and deletes them at the end, since each takes 7 MB a second."""
    folder = tmp_path_factory.mktemp("cameras")
    yield lambda name, frames, **options: footage.write_y4m(
        folder / f"{name}.y4m", frames, **options
    )
    for file in folder.iterdir():
        file.unlink()


@pytest.fixture(scope="session")
def live_frames(corpus):
    return footage.clip(corpus / "long/s09-1.mp4", seconds=8, fps=15)


@pytest.fixture(scope="session")
def live_camera(cameras, live_frames):
    return cameras("live", round_trip(live_frames))


@pytest.fixture(scope="module")
def browser(playwright):
    """Its camera shows a pattern, with no face."""
    with chromium(playwright) as launched:
        yield launched


@pytest.fixture(scope="module")
def live_browser(playwright, live_camera):
    with chromium(playwright, live_camera) as launched:
        yield launched


def checked_page(browser):
    """A page whose test fails on an uncaught error or a breach of its CSP."""
    faults = []
    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE_S * 1000)
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("console", lambda line: "Security Policy" in line.text and faults.append(line))
        yield context.new_page()
    assert faults == []


@pytest.fixture
def page(browser):
    yield from checked_page(browser)


@pytest.fixture
def live_page(live_browser):
    yield from checked_page(live_browser)


@pytest.fixture
def performing_page(live_page, corpus):
    """Its camera follows the prompts. Its second camera is a recording of the same person."""
    perform(live_page, corpus)
    return live_page
