"""The files in deploy/ agree with the program: its settings, its commands and its metrics."""

import json
import re
import subprocess

import pytest
import yaml

from livegrain_workers.cli import _parser
from livegrain_workers.settings import PREFIX, Settings
from testbed.browser import program
from testbed.server import serve
from tests.support.compose import ROOT

DEPLOY = ROOT / "deploy"
PANELS = json.loads((DEPLOY / "grafana/dashboard.json").read_text())["panels"]
QUERIES = [target["expr"] for panel in PANELS for target in panel["targets"]]


@pytest.fixture(scope="module")
def objects():
    built = subprocess.check_output([program("kustomize"), "build", DEPLOY / "kubernetes"])
    return {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(built)}


@pytest.mark.parametrize("role", ["ingest", "lbp", "inference"])
def test_a_role_has_real_settings_its_ports_and_time_to_drain(objects, role):
    pod = objects["Deployment", f"livegrain-{role}"]["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    shared = objects["ConfigMap", container["envFrom"][0]["configMapRef"]["name"]]["data"]
    env = shared | {each["name"]: each.get("value") for each in container.get("env", ())}
    # Unlike the environment, keywords are refused if they name no setting.
    settings = Settings(**{name.removeprefix(PREFIX).lower(): v for name, v in env.items()})
    arguments = _parser().parse_args(container["args"])

    assert arguments.role == role
    named = {port.get("name"): port["containerPort"] for port in container["ports"]}
    for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
        assert named[container[probe]["httpGet"]["port"]] == settings.port
    assert pod.get("terminationGracePeriodSeconds", 30) >= settings.drain_s + 15
    assert container["resources"]["limits"].keys() == {"cpu", "memory"}
    scaler = objects["HorizontalPodAutoscaler", f"livegrain-{role}"]["spec"]
    assert scaler["scaleTargetRef"]["name"] == f"livegrain-{role}"
    if role == "ingest":
        udp = [port["hostPort"] for port in container["ports"] if port.get("protocol") == "UDP"]
        assert udp == [settings.udp_port + number for number in range(arguments.processes)]


def test_every_metric_that_deploy_and_the_docs_name_is_served(marker_model):
    with serve(env=marker_model) as server:
        types = re.findall(r"^# TYPE (\w+) (\w+)", server.api.get("/metrics").text, re.M)
    endings = {"histogram": ("", "_bucket", "_sum", "_count")}
    served = {name + ending for name, kind in types for ending in endings.get(kind, [""])}
    pages = [ROOT / "docs/operations.md", ROOT / "docs/deploy.md"]
    for path in [*pages, *DEPLOY.rglob("*.*")]:
        assert set(re.findall(r"\blivegrain_\w+", path.read_text())) <= served, path
    assert all("livegrain_" in query for query in QUERIES)


def test_prometheus_accepts_its_configuration_and_the_dashboards_queries(tmp_path):
    rules = [{"record": "panel", "expr": q.replace("$__rate_interval", "1m")} for q in QUERIES]
    (tmp_path / "panels.yml").write_text(json.dumps({"groups": [{"name": "all", "rules": rules}]}))
    check = [program("promtool"), "check"]
    subprocess.run([*check, "config", DEPLOY / "prometheus/prometheus.yml"], check=True)
    subprocess.run([*check, "rules", "--lint=none", tmp_path / "panels.yml"], check=True)
