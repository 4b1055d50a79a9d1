"""The system's Firefox, headless, with a fake camera and a profile that contacts no one."""

import contextlib
import json

import pytest

from livegrain_workers.ingest.rtc.port import MediaPort
from livegrain_workers.ingest.rtc.server import MediaConfig
from testbed.browser import program

FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "media.peerconnection.ice.obfuscate_host_addresses": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
}


def firefox(profile):
    """The command that opens the address appended to it."""
    with contextlib.closing(MediaPort(MediaConfig())) as port:
        if port.addresses(avoid_loopback=True) == ["127.0.0.1"]:
            pytest.skip("Firefox needs a network interface other than loopback")
    lines = (
        f'user_pref("{name}", {json.dumps(value)});\n'
        for name, value in FIREFOX_PREFERENCES.items()
    )
    (profile / "user.js").write_text("".join(lines))
    return [program("firefox-esr", "firefox"), "--headless", "--no-remote", "--profile", profile]
