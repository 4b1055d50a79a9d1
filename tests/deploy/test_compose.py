"""The Compose file's own commands, with Chromium behind a home router and the server behind NAT.

browser 192.168.7.2 -- router 198.51.100.2 -- machine 198.51.100.1 -- containers 172.30.0.x
"""

import asyncio
import subprocess
import time
from types import SimpleNamespace

import httpx
import pytest
from aioice import stun, turn
from playwright.sync_api import sync_playwright

from livegrain_workers.api.credentials import TURN_CREDENTIAL_TTL_S, Credentials
from livegrain_workers.settings import Settings
from testbed.browser import chromium, program, wait_for_status
from testbed.footage import back_and_forth, write_y4m
from testbed.server import KEY, PASSIVE
from testbed.waiting import wait_until
from tests.support import marker
from tests.support.compose import compose_config, compose_up
from tests.support.hosts import Host

PUBLIC, ROUTER = "198.51.100.1", "198.51.100.2"
SERVER, PAGE = f"http://{PUBLIC}:8000", "http://localhost"
SECRETS = {"LIVEGRAIN_API_KEY": KEY, "REDIS_PASSWORD": "0123456789abcdef"}
DOTENV = {
    **SECRETS,
    "HTTP_ADDRESS": PUBLIC,
    "LIVEGRAIN_ANNOUNCED_ADDRESS": PUBLIC,
    "LIVEGRAIN_ICE_URLS": f"turn:{PUBLIC}:3478?transport=tcp",
    "LIVEGRAIN_TURN_SECRET": "a-turn-secret-for-tests",
}
KEEP_CONNECTION = """window.RTCPeerConnection = class extends RTCPeerConnection {
    constructor(...given) { super(...given); window.connection = this; }
}"""
CHOSEN_PATH = """async () => {
    const stats = await connection.getStats();
    const transport = [...stats.values()].find((each) => each.type === "transport");
    const pair = stats.get(transport.selectedCandidatePairId);
    return [stats.get(pair.localCandidateId), stats.get(pair.remoteCandidateId)];
}"""


def test_the_file_is_safe_by_default_and_needs_its_secrets(tmp_path):
    services = compose_config(tmp_path, **SECRETS)
    assert "ports" not in services["redis"]
    assert "ports" not in services["lbp"] | services["inference"]  # or --scale would clash
    ports = [port for service in services.values() for port in service.get("ports", ())]
    assert {port["host_ip"] for port in ports if port["protocol"] == "tcp"} == {"127.0.0.1"}
    for name in SECRETS:
        with pytest.raises(subprocess.CalledProcessError) as refusal:
            compose_config(tmp_path, **SECRETS | {name: ""})
        assert name in refusal.value.stderr


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    program("turnserver")
    folder = tmp_path_factory.mktemp("compose")
    services = compose_config(folder, **DOTENV)
    with Host() as machine, Host() as router, Host() as laptop:
        outward = router.plug_into(machine, ROUTER)
        machine.run(f"ip address add {PUBLIC}/24 dev {outward}")
        inward = laptop.plug_into(router, "192.168.7.2", gateway="192.168.7.1")
        router.run(f"ip address add 192.168.7.1/24 dev {inward}")
        router.firewall(f"""table ip home {{
            chain out {{ type nat hook postrouting priority 100; oif {outward} masquerade random; }}
            chain through {{ type filter hook forward priority 0; }}
        }}""")
        scale = {"redis": 1, "coturn": 1, "ingest": 1, "lbp": 2, "inference": 1}
        with (
            compose_up(machine, services, scale, folder) as containers,
            machine.entered(),
            httpx.Client(base_url=SERVER, trust_env=False, timeout=60) as api,
        ):
            api.headers["authorization"] = f"Bearer {KEY}"
            yield SimpleNamespace(api=api, containers=containers, router=router, laptop=laptop)


@pytest.fixture
def stream_from_home(world, tmp_path):
    """Streams until the server has voted. Returns the two ends of the path that the video took."""
    wrapper = tmp_path / "chromium"
    wrapper.write_text(
        f'#!/bin/sh\nexec {" ".join(world.laptop.prefix)} {program("chromium")} "$@"'
    )
    wrapper.chmod(0o755)
    camera = write_y4m(tmp_path / "camera.y4m", back_and_forth(list(marker.frames()), 13.9))

    def stream():
        session = world.api.post("/v1/sessions", json=PASSIVE | {"origin": PAGE}).json()
        html = f"""<script type="module" src="{SERVER}/livegrain-camera.js"></script>
            <livegrain-camera token="{session["token"]}" autostart></livegrain-camera>"""
        with (
            sync_playwright() as playwright,
            chromium(playwright, camera, hosts=[PUBLIC], wrapper=wrapper) as browser,
        ):
            page = browser.new_page()
            page.add_init_script(KEEP_CONNECTION)
            page.route(f"{PAGE}/", lambda route: route.fulfill(body=html, content_type="text/html"))
            page.goto(PAGE)
            wait_for_status(page, phase="running")
            votes = f"/v1/sessions/{session['id']}/votes"
            wait_until(lambda: len(world.api.get(votes).json()["votes"]) >= 3, "votes")
            return page.evaluate(CHOSEN_PATH)

    return stream


def test_redis_wants_its_password_and_persists_nothing(world):
    (redis,) = world.containers["redis"]
    assert "NOAUTH" in redis.run("env", "-u", "REDISCLI_AUTH", "redis-cli", "ping").stdout
    assert redis.run("redis-cli", "config", "get", "save").stdout.split() == ["save"]
    assert redis.run("redis-cli", "config", "get", "appendonly").stdout.split()[1] == "no"


def test_a_scaled_service_joins_the_others(world):
    def roles():
        return sorted(each["role"] for each in world.api.get("/v1/workers").json()["workers"])

    wait_until(lambda: roles() == ["inference", "ingest", "lbp", "lbp"], "every worker")


def test_chromium_reaches_the_one_udp_port_through_two_nats(stream_from_home):
    local, remote = stream_from_home()
    assert local["candidateType"] != "relay"
    assert (remote["address"], remote["port"], remote["protocol"]) == (PUBLIC, 40000, "udp")


def test_chromium_goes_through_coturn_when_udp_is_blocked(world, stream_from_home):
    world.router.firewall("add rule ip home through meta l4proto udp drop")
    try:
        local, _ = stream_from_home()
    finally:
        world.router.firewall("flush chain ip home through")
    assert (local["candidateType"], local["relayProtocol"]) == ("relay", "tcp")


@pytest.mark.usefixtures("world")
async def test_coturn_refuses_a_credential_once_it_has_expired():
    names = ("api_key", "ice_urls", "turn_secret")
    credentials = Credentials(Settings(**{n: DOTENV[f"LIVEGRAIN_{n.upper()}"] for n in names}))

    async def allocate(issued_s):
        (server,) = credentials.ice_servers(issued_s)
        relay, _ = await turn.create_turn_endpoint(
            asyncio.DatagramProtocol,
            (PUBLIC, 3478),
            server.username,
            server.credential,
            transport="tcp",
        )
        relay.close()

    await allocate(time.time())
    with pytest.raises(stun.TransactionFailed, match="401"):
        await allocate(time.time() - TURN_CREDENTIAL_TTL_S - 5)
