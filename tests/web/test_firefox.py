from testbed.browser import opened
from tests.support.firefox import firefox


def test_firefox_connects_from_another_origin_and_shows_the_servers_hint(server, host, tmp_path):
    session = host.create()
    with opened(firefox(tmp_path), host.reporting_url(session)):
        # The hint means that the server decoded the fake camera's frames.
        host.wait_for_report(session, phase="running", hint="no_face")
        server.wait_for(session["id"], state="no_face")
