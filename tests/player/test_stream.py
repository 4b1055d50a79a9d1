"""`livegrain stream` against a real server."""

import asyncio
import itertools
import json

import pytest

from livegrain_workers.player.feed import Recording
from livegrain_workers.player.session import Player
from testbed.footage import scenery, write_video
from testbed.media import until
from testbed.server import livegrain, serve
from testbed.waiting import free_port


@pytest.fixture(scope="module")
def server():
    with serve() as running:
        yield running


@pytest.fixture(scope="module")
def faceless(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("player") / "faceless.webm", scenery(3))


def lines(done):
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_real_footage_is_authenticated_with_no_key_on_loopback(server, corpus):
    path = corpus / "s01/live-01.mp4"
    shown = lines(livegrain("stream", path, "--url", server.url, "--json"))
    assert {tuple(line) for line in shown} == {("session", "t_s", "state", "authenticated")}
    states = [(line["state"], line["authenticated"]) for line in shown]
    assert states[0] == ("pending", False)
    assert ("live", True) in states
    assert all(one != other for one, other in itertools.pairwise(states))


def test_a_token_joins_its_session_once(server, faceless):
    session = server.create()
    command = "stream", faceless, "--url", server.url, "--token", session["token"], "--json"
    shown = lines(livegrain(*command, "--codec", "vp8"))
    assert {line["session"] for line in shown} == {session["id"]}
    assert "no_face" in [line["state"] for line in shown]
    again = livegrain(*command)
    assert again.returncode == 1
    assert "invalid_token" in again.stderr


async def test_playing_stops_quietly_when_the_backend_ends_the_session(server):
    player, updates = await Player.join(server.url, key=server.key), []
    playing = asyncio.create_task(player.play(Recording.of(scenery(1)).loop(), updates.append))
    await until(lambda: updates)
    server.api.delete(f"/v1/sessions/{player.session}").raise_for_status()
    await playing
    assert updates[-1].state == "ended"


@pytest.mark.parametrize(
    ("url", "key", "cause"),
    [
        ("{url}", "not-the-key", "unauthorized"),
        ("http://127.0.0.1:{free}", "", "cannot reach http://127.0.0.1"),
        ("127.0.0.1:{free}", "", "is not a URL"),
        ("http://livegrain.invalid", "", "set LIVEGRAIN_API_KEY"),
    ],
)
def test_a_wrong_server_or_key_is_one_line(server, faceless, url, key, cause):
    url = url.format(url=server.url, free=free_port())
    done = livegrain("stream", faceless, "--url", url, env={"LIVEGRAIN_API_KEY": key})
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert cause in line


def test_a_bad_file_is_named_and_does_not_spend_the_token(server, tmp_path):
    token, path = server.create()["token"], tmp_path / "notes.mp4"
    path.write_text("not a video")
    done = livegrain("stream", path, "--url", server.url, "--token", token)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert "notes.mp4" in line
    assert server.api.post("/v1/browser/join", json={"token": token}).is_success
