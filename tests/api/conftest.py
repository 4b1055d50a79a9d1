import pytest

from livegrain import Client
from testbed.redis import redis_server
from testbed.server import workers
from testbed.sface import sface_folder


@pytest.fixture(scope="package")
def redis():
    with redis_server() as server:
        yield server


@pytest.fixture(scope="package")
def server(redis):
    """The API alone. Tests give it evidence with `feeding`."""
    env = {"LIVEGRAIN_LOG_LEVEL": "debug", "LIVEGRAIN_MATCHER_DIR": sface_folder()}
    with workers(redis.url, "ingest", env=env) as (ingest,):
        yield ingest


@pytest.fixture
def client(server):
    with Client(server.url, server.key) as opened:
        yield opened
