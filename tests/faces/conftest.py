import pytest

from tests.support.effects import astronaut
from tests.support.watching import face_box


@pytest.fixture(scope="session")
def still():
    return astronaut()


@pytest.fixture(scope="session")
def box(still):
    return face_box(still)
