"""Redis as it is run in earnest: with TLS and the shipped ACL user, alone or as a cluster."""

import contextlib
import itertools
from pathlib import Path

from redis.crc import REDIS_CLUSTER_HASH_SLOTS as SLOTS

from testbed.redis import redis_server
from testbed.waiting import free_port, wait_until

PASSWORD = "a-password-for-tests"
_USERS = (Path(__file__).parents[2] / "deploy/redis/users.acl").read_text()
RULES = _USERS.partition("user livegrain ")[2].replace("CHANGE-ME", PASSWORD).split()


@contextlib.contextmanager
def secured_redis(certificate, key, *arguments):
    """`secure_url` is for the product. The plain port and the default user are the test's own."""
    port = free_port()
    tls = ["--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", key]
    tls += ["--tls-ca-cert-file", certificate, "--tls-auth-clients", "no"]
    with redis_server(*map(str, (*tls, *arguments))) as server:
        server.client.execute_command("ACL SETUSER", "livegrain", *RULES)
        server.tls_port = port
        server.secure_url = (
            f"rediss://livegrain:{PASSWORD}@127.0.0.1:{port}?ssl_ca_certs={certificate}"
        )
        yield server


def _ask(node, *words):
    return node.client.execute_command("CLUSTER", *words)


@contextlib.contextmanager
def redis_cluster(certificate, key, size=3):
    """Yields the primaries, and the replica of each."""
    with contextlib.ExitStack() as stack:
        nodes = []
        for _ in range(2 * size):
            options = {
                "cluster-enabled": "yes",
                "cluster-port": (bus_port := free_port()),
                "cluster-node-timeout": 2000,
                "cluster-replica-validity-factor": 0,
                "repl-diskless-sync-delay": 0,
                "tls-cluster": "yes",
                "tls-replication": "yes",
            }
            arguments = [word for name, value in options.items() for word in (f"--{name}", value)]
            nodes.append(stack.enter_context(secured_redis(certificate, key, *arguments)))
            nodes[-1].bus_port = bus_port
        primaries, replicas = nodes[:size], nodes[size:]
        for number, node in enumerate(primaries):
            _ask(node, "SET-CONFIG-EPOCH", number + 1)
            _ask(node, "ADDSLOTSRANGE", number * SLOTS // size, (number + 1) * SLOTS // size - 1)
        for node, other in itertools.combinations(nodes, 2):
            _ask(node, "MEET", "127.0.0.1", other.tls_port, other.bus_port)
        for primary, replica in zip(primaries, replicas, strict=True):
            name = _ask(primary, "MYID")
            wait_until(lambda r=replica, name=name: name in _ask(r, "NODES"), "nodes to meet")
            _ask(replica, "REPLICATE", name)

        def settled():
            states = (node.client.info("replication")["master_link_status"] for node in replicas)
            return set(states) == {"up"} and all(
                b"cluster_state:ok" in _ask(node, "INFO")
                and _ask(node, "NODES").count(b"slave") == size
                for node in nodes
            )

        wait_until(settled, "the cluster to form")
        yield primaries, replicas
        for node in nodes:  # a replica lists its keys, and refuses to say more of them
            if node.process.poll() is None and node.client.info()["role"] != "master":
                node.kill()
