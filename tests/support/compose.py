"""Runs the services of docker-compose.yml as processes, with no container engine.

Each gets a host of its own on a bridge, under its service's name, and only its published ports are
forwarded to it. Commands, settings and health checks are the file's, word for word. The programs
are this machine's, not the images'.
"""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from testbed.browser import program
from testbed.waiting import wait_until
from tests.support.hosts import Host

ROOT = Path(__file__).parents[2]
BRIDGE = "172.30.0"


def compose_config(folder, **dotenv):
    """What Compose makes of the file, with every profile on and `dotenv` as its .env."""
    shutil.copy(ROOT / "docker-compose.yml", folder)
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in dotenv.items()))
    command = [program("docker-compose"), "--profile", "*", "config", "--format", "json"]
    done = subprocess.run(command, cwd=folder, env={}, capture_output=True, text=True, check=True)
    return json.loads(done.stdout.replace("$$", "$"))["services"]


def image_entrypoint():
    return json.loads(re.search(r"^ENTRYPOINT (.*)", (ROOT / "Dockerfile").read_text(), re.M)[1])


def image_settings():
    return dict(re.findall(r"(LIVEGRAIN_\w+)=(\S+)", (ROOT / "Dockerfile").read_text()))


class Container(contextlib.ExitStack):
    def __init__(self, service, host, log):
        super().__init__()
        built = "build" in service
        entrypoint = service.get("entrypoint") or (image_entrypoint() if built else [])
        self._service, self._host, self.log = service, host, log
        self._env = {
            **{k: v for k, v in os.environ.items() if k.startswith(("HF_", "HOME", "XDG_"))},
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            **(image_settings() if built else {}),
            **service["environment"],
        }
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [*host.prefix, *entrypoint, *service["command"]],
                env=self._env,
                stdout=output,
                stderr=output,
            )
        self.callback(lambda: print(log.read_text()))
        self.callback(self.process.wait)
        self.callback(self.process.kill)

    def run(self, *command):
        return subprocess.run(
            [*self._host.prefix, *command], env=self._env, capture_output=True, text=True
        )

    def healthy(self):
        assert self.process.poll() is None, self.log.read_text()
        kind, *words = self._service["healthcheck"]["test"]
        return self.run(*(["sh", "-c"] if kind == "CMD-SHELL" else []), *words).returncode == 0


@contextlib.contextmanager
def compose_up(machine, services, scale, folder):
    """Starts `scale[name]` containers of each service on `machine`. Yields them by name."""
    copies = [name for name, count in scale.items() for _ in range(count)]
    addresses = [f"{BRIDGE}.{number + 2}" for number in range(len(copies))]
    names = dict(zip(copies, addresses, strict=True))
    machine.run(f"ip link add bridge0 up type bridge; ip address add {BRIDGE}.1/24 dev bridge0")
    published = "; ".join(
        f"ip daddr {port.get('host_ip', '0.0.0.0/0')} fib daddr type local {port['protocol']} "
        f"dport {port['published']} dnat to {names[name]}:{port['target']}"
        for name in scale
        for port in services[name].get("ports", ())
    )
    machine.firewall(f"""table ip published {{
        chain from_outside {{ type nat hook prerouting priority -100; {published}; }}
        chain from_here {{ type nat hook output priority -100; {published}; }}
    }}""")
    containers = {name: [] for name in scale}
    with contextlib.ExitStack() as stack:
        for name, address in zip(copies, addresses, strict=True):
            service, host = services[name], machine
            if service.get("network_mode") != "host":
                host = stack.enter_context(Host(names))
                link = host.plug_into(machine, address, gateway=f"{BRIDGE}.1")
                machine.run(f"ip link set {link} master bridge0")
            for needed in service.get("depends_on", ()):
                wait_until(containers[needed][0].healthy, needed)
            log = folder / f"{name}-{address}.log"
            containers[name].append(stack.enter_context(Container(service, host, log)))
        for name in scale:
            for container in containers[name] if "healthcheck" in services[name] else ():
                wait_until(lambda c=container: "eady" in c.log.read_text(), name, 240)
                wait_until(container.healthy, name)
        yield containers
