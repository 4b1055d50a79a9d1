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

from testbed.browser import program, wait_for_status
from testbed.server import environment
from testbed.waiting import free_port, wait_until
from tests.web.camera import steer_camera

ROOT = Path(__file__).parents[2]
APP = "examples.exam.app:app"
PASSCODE = "open sesame"
BARE_WALL = {"x": 0, "y": 0, "width": 200, "height": 240}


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
def behind_nginx(server, tmp_path_factory):
    port, exam_port = free_port(), free_port()
    origin = f"http://127.0.0.1:{port}"
    with (
        exam(server, exam_port, EXAM_ORIGIN=origin, EXAM_LIVEGRAIN_URL="/livegrain"),
        nginx(tmp_path_factory.mktemp("nginx"), port, server.port, server.key, exam_port),
    ):
        yield origin


def enter_passcode(page, passcode=PASSCODE):
    page.get_by_label("Passcode").fill(passcode)
    page.keyboard.press("Enter")


def test_the_exam_locks_when_the_person_leaves_and_opens_with_the_passcode(server, live_page):
    page, port = live_page, free_port()
    aim, questions = steer_camera(page), page.get_by_role("listitem")
    with exam(server, port, EXAM_ORIGIN=f"http://127.0.0.1:{port}") as url:
        page.goto(url)
        assert page.request.get(f"{url}/questions").status == 403
        enter_passcode(page)
        expect(questions).to_have_count(3)

        aim(**BARE_WALL)
        wait_for_status(page, state="no_face")
        expect(questions).to_have_count(0)
        assert page.request.get(f"{url}/questions").status == 403

        aim()
        wait_for_status(page, state="live", authenticated=False)
        enter_passcode(page, "a guess")
        expect(page.get_by_role("alert")).to_have_text("That is not the passcode.")
        assert page.request.get(f"{url}/questions").status == 403
        enter_passcode(page)
        expect(questions).to_have_count(3)


def test_nginx_serves_the_file_only_while_the_person_is_there(behind_nginx, live_page):
    page, paper = live_page, f"{behind_nginx}/protected/paper.txt"
    page.goto(behind_nginx)
    enter_passcode(page)
    session = wait_for_status(page, authenticated=True)["session"]
    wait_until(lambda: page.request.get(paper).text() == "the paper", "nginx to serve the file")
    assert httpx.get(paper, headers={"x-livegrain-session": session}).status_code == 403
    page.get_by_role("button", name="Stop camera").click()
    wait_until(lambda: page.request.get(paper).status == 403, "nginx to refuse the file")


def test_nginx_refuses_strangers_and_keeps_the_private_paths_private(server, behind_nginx):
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
