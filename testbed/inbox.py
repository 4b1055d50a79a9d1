"""A backend's webhook address, on loopback."""

import base64
import collections
import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

SECRET = "whsec_" + base64.b64encode(b"a secret for tests only, 32 long").decode()


class Inbox:
    """`changes[session]` lists what was acknowledged, in order of arrival and with any repeats."""

    def __init__(self):
        self.changes = collections.defaultdict(list)
        self.held = 0
        self.open = threading.Event()  # while it is clear, requests hang and are then refused
        self.open.set()
        self.settings = {}

    def sequences(self, session_id):
        return list(dict.fromkeys(change["sequence"] for change in self.changes[session_id]))

    def receive(self, body, headers):
        change = Webhook(SECRET).verify(body, headers)["data"]
        if not self.open.is_set():
            self.held += 1
            self.open.wait()
            return 503
        self.changes[change["session"]].append(change)
        return 204


@contextlib.contextmanager
def webhook_inbox():
    inbox = Inbox()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            with contextlib.suppress(ConnectionError):  # its sender may have been killed
                self.send_response(inbox.receive(body, dict(self.headers)))
                self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        inbox.settings = {
            "LIVEGRAIN_WEBHOOK_URLS": f"http://127.0.0.1:{server.server_port}/",
            "LIVEGRAIN_WEBHOOK_SECRET": SECRET,
        }
        try:
            yield inbox
        finally:
            inbox.open.set()
            server.shutdown()
