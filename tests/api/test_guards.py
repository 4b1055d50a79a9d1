import contextlib
import json
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.evidence import feeding


def join(server, token, **headers):
    return httpx.post(f"{server.url}/v1/browser/join", json={"token": token}, headers=headers)


def bearer(key):
    return {"authorization": f"Bearer {key}"}


def test_every_backend_call_needs_the_key(server):
    session = server.create()
    resume_key = join(server, session["token"]).json()["resume_key"]
    paths = server.api.get("/openapi.json").json()["paths"]
    calls = [
        (method, path.replace("{id}", session["id"]))
        for path, methods in paths.items()
        if path.startswith("/v1/") and "/browser/" not in path
        for method in methods
    ]
    assert len(calls) >= 13
    for method, path in calls:
        for headers in ({}, bearer(resume_key), bearer(server.key + "x")):
            reply = httpx.request(method, server.url + path, headers=headers)
            assert reply.status_code == 401, (method, path)


def test_a_token_opens_its_own_session_once(server):
    first, second = server.create(), server.create()
    assert first["id"] not in first["token"]
    crossed = first["token"][:32] + second["token"][32:]
    assert join(server, crossed).status_code == 401
    config = f"{server.url}/v1/browser/config"
    assert httpx.get(config, headers=bearer(first["token"])).status_code == 401
    joined = join(server, first["token"]).json()
    assert joined["session"] == first["id"]
    assert httpx.get(config, headers=bearer(joined["resume_key"])).status_code == 200
    assert join(server, first["token"]).status_code == 401
    assert join(server, joined["resume_key"]).status_code == 401
    server.api.delete(f"/v1/sessions/{second['id']}")
    assert join(server, second["token"]).status_code == 410


def test_a_new_token_hands_the_session_to_another_page(server, client):
    session = server.create()
    config = f"{server.url}/v1/browser/config"
    first = bearer(join(server, session["token"]).json()["resume_key"])
    unused, token = (client.new_token(session["id"]).token for _ in range(2))
    assert join(server, unused).status_code == 401
    with httpx.stream("GET", f"{server.url}/v1/browser/events", headers=first) as events:
        second = join(server, token).json()
        events.read()  # it ends
    assert second["session"] == session["id"]
    assert httpx.get(config, headers=bearer(second["resume_key"])).status_code == 200
    assert httpx.get(config, headers=first).json()["error"]["code"] == "opened_elsewhere"
    assert join(server, token).status_code == 401


def test_a_resume_key_holds_only_its_newest_event_streams(server):
    headers = bearer(join(server, server.create()["token"]).json()["resume_key"])
    with httpx.Client(headers=headers) as browser, contextlib.ExitStack() as stack:
        streams = []
        for _ in range(10):
            reply = stack.enter_context(browser.stream("GET", f"{server.url}/v1/browser/events"))
            streams.append(line for line in reply.iter_lines() if line.startswith("data:"))
            next(streams[-1])
        for oldest in streams[:6]:
            list(oldest)  # it ends
        assert all(next(newest) and next(newest) for newest in streams[6:])


@pytest.mark.parametrize(
    ("label", "flags"),
    [("Integrated Camera (04f2:b6be)", []), ("OBS Virtual Camera", ["virtual_camera"])],
)
def test_the_cameras_label_is_passed_on(server, label, flags):
    session = server.create()
    headers = bearer(join(server, session["token"]).json()["resume_key"])
    httpx.post(f"{server.url}/v1/browser/camera", json={"label": label}, headers=headers)
    seen = server.read(session["id"])
    assert (seen["camera"], seen["flags"]) == ({"label": label, "virtual": bool(flags)}, flags)


def test_only_the_named_origin_may_use_a_token_and_a_refusal_does_not_spend_it(server):
    token = server.create(origin="HTTPS://Exam.example:443/")["token"]
    for origin in ("https://other.example", "http://exam.example", server.url, "null"):
        assert join(server, token, origin=origin).status_code == 403
    assert join(server, token, origin="https://exam.example").status_code == 200
    token = server.create()["token"]
    assert join(server, token, origin="https://exam.example").status_code == 403
    assert join(server, token, origin=server.url).status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 201),
        ({"origin": "https://other.example"}, 403),
        ({"origin": "http://rebound.example", "host": "rebound.example"}, 403),
        ({"x-forwarded-for": "127.0.0.1"}, 403),
    ],
)
def test_another_site_cannot_drive_the_demo(server, headers, status):
    assert httpx.post(f"{server.url}/demo/sessions", headers=headers).status_code == status


def test_the_browser_is_told_no_score_and_no_single_vote(server, redis):
    session = server.create()
    headers = bearer(join(server, session["token"]).json()["resume_key"])
    events = httpx.stream("GET", f"{server.url}/v1/browser/events", headers=headers)
    with feeding(redis.url, session["id"], score=7.125), events as reply:
        line = next(line for line in reply.iter_lines() if '"state":"live"' in line)
    assert "7.125" not in line
    assert json.loads(line.removeprefix("data:"))["votes"] == []


def test_malformed_offers_are_refused_then_rate_limited_and_cost_the_session_nothing(server):
    session = server.create()
    headers = bearer(join(server, session["token"]).json()["resume_key"])
    with httpx.Client(base_url=server.url, headers=headers) as browser:
        replies = [browser.post("/v1/browser/offer", json={"sdp": "v=0"}) for _ in range(90)]
    assert replies[0].status_code == 400
    assert "offer" in replies[0].json()["error"]["message"]
    assert {reply.status_code for reply in replies} == {400, 429}
    assert server.read(session["id"])["reasons"] == ["not_connected"]


def test_broken_unicode_is_a_bad_request(server):
    headers = {"content-type": "application/json", "idempotency-key": "broken"}
    body = rb'{"mode": "check", "reference_photo": "\ud800"}'
    assert server.api.post("/v1/sessions", content=body, headers=headers).status_code == 422
    headers |= bearer(join(server, server.create()["token"]).json()["resume_key"])
    offer = server.api.post("/v1/browser/offer", content=rb'{"sdp": "\ud800"}', headers=headers)
    assert offer.status_code == 422


def test_a_large_body_is_refused_with_or_without_a_length(server):
    for content in (b" " * 200_000, iter([b" " * 1000] * 200)):
        reply = httpx.post(f"{server.url}/v1/browser/join", content=content)
        assert (reply.status_code, reply.json()["error"]["code"]) == (413, "too_large")


def test_static_files_stay_inside_their_folder(server):
    assert httpx.get(f"{server.url}/static/demo.html").status_code == 200
    assert httpx.get(f"{server.url}/static/%2e%2e/settings.py").status_code == 404


def test_schemathesis_finds_no_server_error(server, tmp_path):
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    command += ["--checks", "not_a_server_error,response_schema_conformance", "--seed", "1"]
    command += ["--max-examples", "12", "--phases", "coverage,fuzzing"]
    command += ["--exclude-path-regex", "/events$", "-H", f"Authorization: Bearer {server.key}"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr


def test_no_credential_reaches_the_log(server):
    session = server.create()
    resume_key = join(server, session["token"]).json()["resume_key"]
    server.api.post("/v1/browser/join", json={"token": [session["token"]]})
    server.api.delete(f"/v1/sessions/{session['id']}")
    assert session["id"][:16] in server.output
    for secret in (server.key, session["id"], session["token"][-20:], resume_key[-20:]):
        assert secret not in server.output
