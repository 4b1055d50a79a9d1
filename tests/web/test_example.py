"""The exam and the nginx configuration in examples/, and the guide that quotes them."""

import contextlib
import re
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from testbed.browser import program, status, wait_for_status
from testbed.cheats import pass_challenge
from testbed.performer import perform
from testbed.server import environment, serve
from testbed.waiting import free_port, wait_until
from tests.web.host import Host

ROOT = Path(__file__).parents[2]
APP = "examples.exam.app:app"
PASSCODE = "open sesame"


@contextlib.contextmanager
def listening(port, command, **options):
    def answers():
        assert process.poll() is None, f"{command[0]} exited"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, **options) as process:
        try:
            wait_until(answers, f"{command[0]} to listen")
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def exam(server, port, **settings):
    env = environment(
        LIVEGRAIN_URL=server.url, LIVEGRAIN_API_KEY=server.key, EXAM_PASSCODE=PASSCODE, **settings
    )
    command = [sys.executable, "-m", "uvicorn", APP, "--port", str(port)]
    return listening(port, command, env=env, cwd=ROOT)


def nginx(folder, port, livegrain_port, key, exam_port):
    (folder / "protected").mkdir()
    (folder / "protected/paper.txt").write_text("the paper")
    site = (ROOT / "examples/nginx.conf").read_text()
    ours = {":8080;": f":{port};", ":8000;": f":{livegrain_port};", ":8001;": f":{exam_port};"}
    for theirs, value in {**ours, "YOUR_API_KEY": key, "/srv/exam": str(folder)}.items():
        assert theirs in site
        site = site.replace(theirs, value)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {scratch}\n"
        f"{site} }}"
    )
    command = [program("nginx", "/usr/sbin/nginx"), "-e", "stderr", "-p", folder]
    return listening(port, [*command, "-c", "nginx.conf"])


@pytest.fixture(scope="module")
def behind_nginx(matching_server, tmp_path_factory):
    server, port, exam_port = matching_server, free_port(), free_port()
    origin = f"http://127.0.0.1:{port}"
    with (
        exam(server, exam_port, EXAM_ORIGIN=origin, EXAM_LIVEGRAIN_URL="/livegrain"),
        nginx(tmp_path_factory.mktemp("nginx"), port, server.port, server.key, exam_port),
    ):
        yield origin


def on_its_own(server):
    port = free_port()
    return exam(server, port, EXAM_ORIGIN=f"http://127.0.0.1:{port}")


def enter_passcode(page, passcode=PASSCODE):
    page.get_by_label("Passcode").fill(passcode)
    page.keyboard.press("Enter")


def served(page, url):
    return page.request.get(f"{url}/exam").json().get("questions")


def test_a_sitting_is_one_session_from_sign_in_to_finish(matching_server, performing_page, corpus):
    page, server = performing_page, matching_server
    with on_its_own(server) as url:
        page.goto(url)
        page.evaluate("performer.away = true")
        enter_passcode(page)
        session = wait_for_status(page, state="no_face")["session"]
        assert page.request.post(f"{url}/admit", data={"passcode": PASSCODE}).status == 409

        page.evaluate("performer.away = false")
        pass_challenge(page)
        wait_for_status(page, authenticated=True)
        assert served(page, url) is None  # whoever has sat down has not shown the passcode
        enter_passcode(page, "a guess")
        expect(page.get_by_role("alert")).to_have_text("That is not the passcode.")
        enter_passcode(page)
        expect(page.get_by_role("listitem")).to_have_count(3)

        page.evaluate("performer.away = true")
        wait_for_status(page, state="no_face", authenticated=True)
        expect(page.get_by_text("Move your face into the oval.")).to_be_visible()
        assert served(page, url)
        page.evaluate("performer.away = false")
        wait_for_status(page, state="live", authenticated=True)

        second = page.context.new_page()
        perform(second, corpus)
        second.goto(url)
        second.get_by_role("button", name="Continue in this tab").click()
        expect(page.get_by_role("button", name="Continue in this tab")).to_be_visible()
        expect(page.get_by_role("listitem")).to_have_count(0)
        page.close()
        expect(second.get_by_role("listitem")).to_have_count(3)
        assert status(second)["session"] == session

        second.once("dialog", lambda dialog: dialog.accept())
        second.get_by_role("button", name="Finish").click()
        expect(second.get_by_text("You have finished.")).to_be_visible()
        assert server.read(session)["state"] == "ended"
        assert served(second, url) is None


def test_signing_in_again_returns_to_the_same_session_and_an_outage_is_put_in_words(page):
    with serve() as server, on_its_own(server) as url:
        sessions = set()
        for _ in range(2):
            page.context.clear_cookies()
            page.goto(url)
            enter_passcode(page)
            sessions.add(wait_for_status(page, state="no_face")["session"])
            page.get_by_role("button", name="Stop camera").click()
        assert len(sessions) == 1

        server.kill()
        page.get_by_role("button", name="Continue in this tab").click()
        expect(page.get_by_role("alert")).to_contain_text("The camera service is down.")
        page.reload()
        expect(page.locator("#notice")).to_contain_text("could not be loaded")


def test_nginx_serves_the_file_only_while_the_person_is_there(behind_nginx, performing_page):
    page, paper = performing_page, f"{behind_nginx}/protected/paper.txt"
    page.goto(behind_nginx)
    enter_passcode(page)
    pass_challenge(page)
    enter_passcode(page)
    wait_until(lambda: page.request.get(paper).text() == "the paper", "nginx to serve the file")
    named = {"x-livegrain-session": status(page)["session"]}
    assert httpx.get(paper, headers=named).status_code == 403
    page.get_by_role("button", name="Stop camera").click()
    wait_until(lambda: page.request.get(paper).status == 403, "nginx to refuse the file")


def test_with_no_matcher_the_passcode_answers_a_break(server, no_matcher, live_page):
    page = live_page
    with on_its_own(server) as url:
        page.goto(url)
        enter_passcode(page)
        wait_for_status(page, state="live")
        page.reload()
        wait_for_status(page, needs="confirmation")
        enter_passcode(page)
        wait_for_status(page, state="live", needs=None)
        assert served(page, url) is None  # the challenge is still owed


def test_nginx_refuses_a_passive_session(matching_server, behind_nginx, live_page):
    with Host(matching_server) as host:
        cookie = {"cookie": f"livegrain_session={host.open(live_page)}"}
        wait_for_status(live_page, authenticated=True)
    assert matching_server.api.get("/v1/auth", headers=cookie).status_code == 204
    assert httpx.get(f"{behind_nginx}/protected/paper.txt", headers=cookie).status_code == 403


def test_nginx_refuses_strangers_and_keeps_the_private_paths_private(matching_server, behind_nginx):
    server = matching_server
    with httpx.Client(base_url=behind_nginx) as visitor:
        for session in ("", "unknown", server.create()["id"]):
            cookie = {"cookie": f"livegrain_session={session}"}
            assert visitor.get("/protected/paper.txt", headers=cookie).status_code == 403
        assert visitor.get("/livegrain/livegrain-camera.js").status_code == 200
        key = {"authorization": f"Bearer {server.key}"}
        for path in ("-auth", "/console", "/metrics", "/v1/sessions", "/static/%2e%2e/metrics"):
            assert visitor.get(f"/livegrain{path}", headers=key).status_code == 404
        assert visitor.post("/livegrain/demo/sessions").status_code == 404


def test_nginx_refuses_when_livegrain_is_down(tmp_path):
    with nginx(tmp_path, free_port(), free_port(), "a-key", free_port()) as url:
        assert httpx.get(f"{url}/protected/paper.txt").status_code == 500


def test_the_guides_code_is_what_the_example_runs():
    def bare(text):
        return "\n".join(line.strip() for line in text.splitlines() if line.strip())

    guide = (ROOT / "docs/integration.md").read_text()
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", guide, re.S | re.M)
    sources = {
        "python": "exam/app.py",
        "html": "exam/templates/exam.html",
        "js": "exam/static/exam.js",
        "nginx": "nginx.conf",
    }
    assert {language for language, _ in blocks} == {"sh", *sources}
    for language, code in blocks:
        if language != "sh":
            assert bare(code) in bare((ROOT / "examples" / sources[language]).read_text())
    assert f"uvicorn {APP} --port 8001" in guide
