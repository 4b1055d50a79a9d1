"""Test hosts: network namespaces that are joined to each other and to nothing else.

Each lasts as long as a process of its own, so none is left behind however a test ends.
"""

import contextlib
import ctypes
import itertools
import subprocess
import tempfile
from pathlib import Path

import pytest

from testbed.browser import program

_LINKS = itertools.count()
_HOLD = (
    "mount --bind $0/hosts /etc/hosts && mount --bind $0/empty /etc/resolv.conf && echo up && cat"
)


class Host(contextlib.ExitStack):
    """`names` maps host names to addresses. It resolves no others."""

    def __init__(self, names=()):
        super().__init__()
        for needed in ("unshare", "nsenter", "ip", "nft"):
            program(needed)
        folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        lines = (f"{at} {name}\n" for name, at in {"localhost": "127.0.0.1", **dict(names)}.items())
        (folder / "hosts").write_text("".join(lines))
        (folder / "empty").touch()
        command = ["unshare", "--net", "--mount", "sh", "-c", _HOLD, folder]
        holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.pid = self.enter_context(holder).pid
        if not holder.stdout.readline():
            self.close()
            pytest.skip("needs root, to make network namespaces")
        self.prefix = ["nsenter", "--target", str(self.pid), "--net", "--mount"]
        self.run("ip link set lo up && echo 1 > /proc/sys/net/ipv4/ip_forward")

    def run(self, script):
        subprocess.run([*self.prefix, "sh", "-ec", script], check=True)

    def firewall(self, rules):
        subprocess.run([*self.prefix, "nft", "-f", "-"], input=rules, text=True, check=True)

    def plug_into(self, other, address, gateway=None):
        """Returns the name of the link, which is the same at both ends. Subnets are /24."""
        link = f"link{next(_LINKS)}"
        self.run(f"ip link add {link} type veth peer name {link} netns {other.pid}")
        other.run(f"ip link set {link} up")
        self.run(f"ip address add {address}/24 dev {link}; ip link set {link} up")
        if gateway:
            self.run(f"ip route add default via {gateway}")
        return link

    @contextlib.contextmanager
    def entered(self):
        """Sockets that this thread opens meanwhile belong to this host."""
        with Path("/proc/thread-self/ns/net").open() as home:
            with Path(f"/proc/{self.pid}/ns/net").open() as away:
                _enter(away)
            try:
                yield
            finally:
                _enter(home)


def _enter(namespace):
    if ctypes.CDLL(None, use_errno=True).setns(namespace.fileno(), 0):
        raise OSError(ctypes.get_errno(), "setns failed")
