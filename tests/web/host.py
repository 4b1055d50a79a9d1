"""A customer's site: another origin than livegrain's, with the strictest CSP that we document."""

import html
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from testbed.waiting import wait_until

PAGE = """<!doctype html>
<html lang="en"><meta name="viewport" content="width=device-width"><title>Host</title>
<script src="/record.js"></script>
<script type="module" src="{livegrain}/livegrain-camera.js"></script>
<main><livegrain-camera {attributes}></livegrain-camera></main>"""
RECORD = """
window.heard = { change: [], error: [], end: [], challenge: [] };
for (const name in heard) addEventListener(`livegrain-${name}`, (e) => heard[name].push(e.detail));
if (location.hash === "#report") {
  setInterval(() => {
    const { status } = document.querySelector("livegrain-camera");
    navigator.sendBeacon("/", JSON.stringify({ ...status, hidden: document.hidden }));
  }, 250);
}

window.peers = [];
window.RTCPeerConnection = class extends RTCPeerConnection {
  constructor(...options) { super(...options); peers.push(this); }
};"""
POLICY = (
    "default-src 'none'; script-src 'self' {livegrain}; connect-src 'self' {livegrain}; "
    "require-trusted-types-for 'script'"
)
TRACK = "peers.at(-1).getSenders()[0].track"


class _Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query, keep_blank_values=True))
        livegrain = query.pop("livegrain", "")
        attributes = " ".join(f'{name}="{html.escape(value)}"' for name, value in query.items())
        script = address.path == "/record.js"
        body = RECORD if script else PAGE.format(livegrain=livegrain, attributes=attributes)
        self.send_response(200)
        self.send_header("Content-Type", "text/javascript" if script else "text/html")
        self.send_header("Content-Security-Policy", POLICY.format(livegrain=livegrain))
        self.end_headers()
        self.wfile.write(body.encode())

    def do_POST(self):
        self.server.reports.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


class Host:
    def __init__(self, server):
        self.server = server
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Pages)
        self.reports = self._http.reports = []
        self.origin = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def url(self, **attributes):
        """A page whose <livegrain-camera> has these attributes."""
        return f"{self.origin}/?{urlencode({'livegrain': self.server.url, **attributes})}"

    def create(self, **request):
        return self.server.create(**{"origin": self.origin, **request})

    def open(self, page, **request):
        """Creates a session and starts the camera in it. Returns the session's id."""
        session = self.create(**request)
        page.goto(self.url(token=session["token"], autostart=""))
        return session["id"]

    def reporting_url(self, session):
        """A page that posts its status here, for a browser that Playwright does not drive."""
        return self.url(token=session["token"], autostart="") + "#report"

    def wait_for_report(self, session, **wanted):
        wanted["session"] = session["id"]
        wait_until(
            lambda: any(wanted.items() <= each.items() for each in self.reports), wanted, 120
        )


def heard(page, name):
    """The details of the component's `livegrain-NAME` events so far."""
    return page.evaluate(f"heard.{name}")


def headline(page):
    return page.locator("[part=message]")


def detail(page):
    return page.locator("[part=detail]")


def script_events(page):
    """Replaces the server's events. Returns a function that sets the one sent from then on."""
    quiet = {"mode": "continuous", "state": "pending", "authenticated": False, "progress": 0}
    event = dict(quiet)

    def answer(route):
        headers = {"access-control-allow-origin": "*", "content-type": "text/event-stream"}
        route.fulfill(headers=headers, body=f"data: {json.dumps(event)}\r\n\r\n")

    def send(**fields):
        event.clear()
        event.update(quiet | fields)

    page.route("**/v1/browser/events", answer)
    return send


def wait_for_sent(page, **wanted):
    """Waits until the newest connection's statistics for outgoing video have these values."""
    read = """async () => [...(await peers.at(-1)?.getStats() ?? []).values()]
        .find((each) => each.type === "outbound-rtp") ?? {}"""
    wait_until(lambda: wanted.items() <= page.evaluate(read).items(), f"video with {wanted}")
