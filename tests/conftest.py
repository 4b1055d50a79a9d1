from pathlib import Path

import pytest
from hypothesis import settings

from testbed.redis import redis_server
from tests.support import marker

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """Real footage and reference data, which are kept out of the repository."""
    if not (SHARED / "corpus").is_dir():
        pytest.skip("needs real footage in ../shared, beside the checkout")
    return SHARED


@pytest.fixture(scope="session")
def corpus(shared):
    return shared / "corpus"


@pytest.fixture(scope="session")
def marker_model(tmp_path_factory):
    """Settings under which the verdict on each of `marker`'s faces is certain."""
    return {"LIVEGRAIN_MODEL": marker.write_model(tmp_path_factory.mktemp("model"))}


@pytest.fixture
def redis():
    with redis_server() as server:
        yield server
