import pytest

from tests.support import marker


@pytest.fixture(scope="session")
def marker_model(tmp_path_factory):
    """Settings under which the verdict on each of `marker`'s faces is certain."""
    return {"LIVEGRAIN_MODEL": marker.write_model(tmp_path_factory.mktemp("model"))}
