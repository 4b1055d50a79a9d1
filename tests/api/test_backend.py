import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import jwt
import pytest

from livegrain import Client, InputError, UnavailableError
from livegrain.api.client import ApiError
from testbed.redis import redis_server
from testbed.server import workers
from testbed.waiting import wait_until
from tests.support.evidence import feeding
from tests.support.scores import ATTACK

PASSIVE = {"challenge": False, "match": "none"}


def test_a_session_from_creation_to_erasure(server, redis, client):
    reference = "<b>\u2028\r\n=1+1"
    session = client.create_session("continuous", reference=reference, **PASSIVE)
    assert (session.state, session.authenticated) == ("pending", False)
    assert client.list_sessions().sessions[0].id == session.id
    with feeding(redis.url, session.id):
        server.wait_for(session.id, authenticated=True)
        assert client.is_authenticated(session.id)
    server.wait_for(session.id, state="stale", authenticated=False)

    with feeding(redis.url, session.id):
        seen = server.wait_for(session.id, state="live", breaks=1)
        assert (seen["authenticated"], seen["reasons"]) == (False, ["reconnected"])
        with pytest.raises(ApiError, match="409"):
            client.confirm(session.id, 0)
        assert client.confirm(session.id, 1).authenticated
    assert client.end_session(session.id).state == "ended"
    assert session.id not in [other.id for other in client.list_sessions().sessions]

    changes = list(client.events(session.id))
    assert [change.sequence for change in changes] == list(range(1, len(changes) + 1))
    shown = [
        (change.state, change.authenticated) for change in changes if change.state != "pending"
    ]
    assert shown == [
        ("live", True),
        ("stale", False),
        ("live", False),
        ("live", True),
        ("ended", False),
    ]
    assert changes[0].reference == reference
    assert list(client.events(session.id, after=3)) == changes[3:]
    timeline = client.timeline(session.id)
    assert 0 < timeline.authenticated_share < timeline.coverage < 1

    logged = client.log(session.id).entries
    assert [e.data["sequence"] for e in logged if e.type == "state"] == [
        c.sequence for c in changes
    ]
    assert [e.type for e in logged if e.type != "state"] == ["break", "confirmation"]
    assert client.log(session.id, after=2).entries == logged[2:]

    client.end_session(session.id, erase=True)
    assert not client.is_authenticated(session.id)
    assert redis.client.keys(f"*{session.id}*") == []


def test_going_stale_and_expiring_are_events_though_nobody_asks(redis, client):
    session = client.create_session("continuous", lifetime_s=8, **PASSIVE)
    events = client.events(session.id)
    with feeding(redis.url, session.id):
        assert any(change.authenticated for change in events)
    rest = [(change.state, change.reasons) for change in events]
    assert rest == [("stale", ["no_fresh_evidence"]), ("ended", ["expired"])]


def test_an_idempotency_key_gives_one_session_even_in_a_race(client):
    def create(_):
        return client.create_session("check", reference="once", idempotency_key="k1")

    with ThreadPoolExecutor(6) as pool:
        assert len({(s.id, s.token) for s in pool.map(create, range(6))}) == 1
    assert [s.reference for s in client.list_sessions().sessions].count("once") == 1
    with pytest.raises(ApiError, match="different request"):
        client.create_session("continuous", idempotency_key="k1")
    erased = client.end_session(create(0).id, erase=True)
    assert create(0).id == create(1).id != erased.id


def test_a_signed_result_is_bound_and_expires_with_its_evidence(server, redis, client):
    session = client.create_session("continuous", nonce="first", **PASSIVE)
    with feeding(redis.url, session.id):
        server.wait_for(session.id, authenticated=True)
        reply = server.api.get(f"/v1/sessions/{session.id}/result").json()
        key = jwt.PyJWKClient(reply["jwks_url"]).get_signing_key_from_jwt(reply["token"])
        assert jwt.decode(reply["token"], key, ["ES256"])["nonce"] == "first"
        token = client.signed_result(session.id, nonce="second")
        claims = client.verify_result(token, session_id=session.id, nonce="second")
        assert (claims["authenticated"], claims["assurance"]) == (True, "passive")
        for wrong in ({"session_id": "other"}, {"nonce": "first"}):
            with pytest.raises(InputError):
                client.verify_result(token, **{"session_id": session.id, "nonce": "second"} | wrong)
    server.wait_for(session.id, state="stale")
    with pytest.raises(InputError, match="expired"):
        client.verify_result(token, session_id=session.id, nonce="second")


def test_repeated_failures_throttle_a_reference_and_no_other(server, redis, client):
    spare = client.create_session("check", reference="persistent")
    for _ in range(5):
        session = client.create_session("check", reference="persistent")
        with feeding(redis.url, session.id, ATTACK):
            server.wait_for(session.id, result="spoof")
    refused = server.api.post("/v1/sessions", json={"mode": "check", "reference": "persistent"})
    assert refused.status_code == 429
    assert int(refused.headers["retry-after"]) > 0
    joined = httpx.post(f"{server.url}/v1/browser/join", json={"token": spare.token})
    assert joined.status_code == 429
    assert client.create_session("check", reference="someone else").state == "pending"


def test_forward_auth_opens_only_for_a_backends_authenticated_session(server, redis):
    def status(session_id, key=server.key, **params):
        headers = {"x-livegrain-key": key, "cookie": f"livegrain_session={session_id}"}
        return httpx.get(f"{server.url}/v1/auth", headers=headers, params=params).status_code

    real = server.create()["id"]
    demo = httpx.post(f"{server.url}/demo/sessions", json={"challenge": False}).json()["id"]
    assert (status(real), status("unknown")) == (403, 403)
    with feeding(redis.url, real), feeding(redis.url, demo):
        server.wait_for(real, authenticated=True)
        server.wait_for(demo, authenticated=True)
        assert (status(real), status(real, "wrong"), status(demo)) == (204, 401, 403)
        assert status(real, assurance="challenged") == 403


@pytest.mark.parametrize(
    ("request_body", "named"),
    [
        ({}, "mode"),
        ({"mode": "check", "webhook_url": "x"}, "webhook_url"),
        ({"mode": "check", "lifetime_s": 10**9}, "lifetime_s"),
        ({"mode": "check", "origin": "https://exam.example/page"}, "origin"),
        ({"mode": "check", "match": "reference"}, "reference_photo"),
        ({"mode": "check", "reference_photo": "abc"}, "base64"),
        ({"mode": "check", "policy": "lax"}, "policy.preset"),
        ({"mode": "check", "policy": {"preset": "exam", "away_s": -1}}, "policy.away_s"),
    ],
)
def test_a_bad_request_names_its_cause(server, request_body, named):
    reply = server.api.post("/v1/sessions", json=request_body)
    assert reply.is_client_error
    assert named in reply.json()["error"]["message"]


@pytest.mark.parametrize(
    ("method", "path", "named"),
    [
        ("GET", "/v1/sessions?reference=alice", "reference"),
        ("DELETE", "/v1/sessions/{id}?erase=true&dry_run=1", "dry_run"),
        ("DELETE", "/v1/sessions/{id}?erase=false&erase=true", "erase"),
        ("GET", "/v1/auth?assurence=challenged", "assurence"),
        ("GET", "/v1/browser/config?x=1", "x"),
    ],
)
def test_an_unknown_parameter_is_refused_and_nothing_is_done(server, method, path, named):
    session_id = server.create()["id"]
    reply = server.api.request(method, path.format(id=session_id))
    assert reply.status_code == 422
    assert f"query.{named}:" in reply.json()["error"]["message"]
    assert server.read(session_id)["state"] == "pending"


def test_by_default_a_session_is_challenged_and_a_continuous_one_is_matched(server, redis, client):
    check = client.create_session("check")
    exam = client.create_session("continuous", policy={"preset": "exam", "away_s": 20})
    assert (check.assurance, check.match, check.policy.preset) == ("challenged", "none", "standard")
    assert (exam.match, exam.policy.away_s, exam.policy.other_faces) == ("first_face", 20, "flag")
    with feeding(redis.url, check.id):
        seen = server.wait_for(check.id, state="live")
    assert (seen["authenticated"], seen["challenge"]["status"]) == (False, "running")


@pytest.mark.parametrize("honest", [True, False])
def test_the_client_waits_for_the_challenge_that_it_asked_for(server, redis, client, honest):
    session = client.create_session("continuous", **PASSIVE)
    with feeding(redis.url, session.id, answering=honest):
        server.wait_for(session.id, authenticated=True)
        assert client.challenge(session.id, timeout_s=60 if honest else 1) is honest
    assert client.grant_tries(session.id).challenge.tries_left == 3


def test_without_redis_there_is_no_answer_and_without_the_matcher_no_session():
    env = {"LIVEGRAIN_TOKEN_TTL_S": "0.2", "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": "/nonexistent"}
    with redis_server() as redis, workers(redis.url, "ingest", env=env) as (server,):
        client = Client(server.url, server.key)
        with pytest.raises(ApiError, match="sface") as caught:
            client.create_session("check", match="first_face")
        assert caught.value.code == "model_missing"

        session = client.create_session("continuous", challenge=False)
        assert session.match == "none"
        assert server.output.count("face matching is off") == 1
        time.sleep(0.3)
        late = httpx.post(f"{server.url}/v1/browser/join", json={"token": session.token})
        assert (late.status_code, late.json()["error"]["code"]) == (401, "invalid_token")

        with feeding(redis.url, session.id):
            server.wait_for(session.id, authenticated=True)
        redis.kill()
        with pytest.raises(UnavailableError, match="503"):
            client.get_session(session.id)
        assert not client.is_authenticated(session.id)
        assert [server.api.get(path).status_code for path in ("/readyz", "/healthz")] == [503, 200]
        redis.start()
        wait_until(lambda: server.api.get("/readyz").is_success, "the API to recover")
