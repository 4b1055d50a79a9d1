import pytest

from testbed.effects import astronaut
from testbed.watching import face_box


@pytest.fixture(scope="session")
def still():
    return astronaut()


@pytest.fixture(scope="session")
def box(still):
    return face_box(still)
