"""TLS, the least ACL, and a cluster that loses a node."""

import pytest

from livegrain.errors import UnavailableError
from livegrain_workers.doctor import broker as checks
from livegrain_workers.settings import Settings
from testbed.crowd import Crowd
from testbed.inbox import webhook_inbox
from testbed.server import workers
from testbed.waiting import wait_until
from tests.support import marker
from tests.support.certificates import write_certificate
from tests.support.cluster import PASSWORD, RULES, redis_cluster, secured_redis

CLUSTER_ONLY = {"+cluster|slots", "+command", "+asking"}


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return write_certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="module")
def secured(certificate):
    with secured_redis(*certificate) as server:
        yield server


def exercise(url):
    return next(checks.redis(Settings(redis_url=url))).grade


def test_the_shipped_acl_is_enough_and_has_nothing_to_spare(secured):
    assert exercise(secured.secure_url) == "ok"
    for rule in {rule for rule in RULES if rule.startswith("+")} - CLUSTER_ONLY:
        secured.client.execute_command("ACL SETUSER", "livegrain", f"-{rule[1:]}")
        try:
            with pytest.raises(UnavailableError):
                print(rule, "is not needed:", exercise(secured.secure_url))
        finally:
            secured.client.execute_command("ACL SETUSER", "livegrain", rule)
            secured.client.flushall()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda url: url.partition("?")[0], "certificate verify failed"),
        (lambda url: url.replace("127.0.0.1", "localhost"), "Hostname mismatch"),
        (lambda url: url.replace(PASSWORD, f"{PASSWORD}x"), "username-password"),
    ],
)
def test_a_wrong_authority_name_or_password_is_refused(secured, spoil, cause):
    with pytest.raises(UnavailableError, match=cause) as refusal:
        exercise(spoil(secured.secure_url))
    assert PASSWORD not in str(refusal.value)


def test_a_cluster_shares_the_streams_and_sessions_outlive_a_failover(certificate, marker_model):
    roles = ("ingest", "lbp", "inference")
    with redis_cluster(*certificate) as (primaries, replicas), webhook_inbox() as inbox:
        env = marker_model | inbox.settings | {"LIVEGRAIN_SHARDS": 3}
        with (
            workers(primaries[0].secure_url, *roles, env=env) as fleet,
            Crowd(fleet[:1]) as crowd,
        ):
            for genuine in (True, True, True, False):
                crowd.admit(marker.recording(genuine), genuine)
            crowd.wait_for_verdicts()
            for node in primaries:
                wait_until(lambda n=node: len(n.client.keys("*:crops:*")) == 1, "a shard a node")
                calls = node.client.info("commandstats")
                assert "cmdstat_command|getkeys" not in calls  # a round trip more for each read

            # The one that the workers were told of, and whichever keeps the clock.
            slot = primaries[0].client.execute_command("CLUSTER", "KEYSLOT", "{clock}")
            for number in {0, slot * 3 // 16384}:
                primaries[number].kill()
                heir = replicas[number].client
                wait_until(lambda heir=heir: heir.info()["role"] == "master", "a failover")
                crowd.wait_for_verdicts()
            late = crowd.admit(marker.recording())
            crowd.wait_for_verdicts()

            wait_until(lambda: any(c["authenticated"] for c in inbox.changes[late.session]), "one")
            assert crowd.oracle.false_claims() == []
            assert 503 in crowd.statuses
            assert 500 not in crowd.statuses
            for worker in fleet:
                assert '"ERROR"' not in worker.output
        for node in (*primaries, *replicas):
            if node.process.poll() is None:
                assert node.client.acl_log() == []
