from pathlib import Path

import pytest
from hypothesis import settings

from testbed.redis import redis_server
from testbed.server import Process
from tests.support import marker

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = _without_skips((yield), item.config)
    if report.failed:  # a server may belong to a fixture that ends many tests later
        deaths = filter(None, (process.death_report for process in Process.entered))
        report.sections += [("A server died", death) for death in deaths]
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _without_skips((yield), collector.config)


def _without_skips(report, config):
    if report.skipped and config.getoption("--no-skips") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"{report.longrepr[2]} (--no-skips)"
    return report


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
