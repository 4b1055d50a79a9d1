import os
import signal
import subprocess

from tests.support.firefox import firefox
from tests.support.waiting import wait_until


def test_firefox_connects_from_another_origin_and_shows_the_servers_hint(server, host, tmp_path):
    session = host.create()
    url = host.url(token=session["token"], autostart="") + "#report"
    with subprocess.Popen([*firefox(tmp_path), url], start_new_session=True) as browser:
        try:
            # A hint means that the server decoded the fake camera's frames and found no face.
            hinted = wait_until(
                lambda: [each for each in host.reports if each["hint"] or each["error"]],
                "Firefox to get a hint",
                120,
            )
            assert (hinted[0]["phase"], hinted[0]["error"]) == ("running", None)
            assert hinted[0]["session"] == session["id"]
            assert server.read(session["id"])["state"] in ("no_face", "poor_quality")
        finally:
            os.killpg(browser.pid, signal.SIGKILL)
