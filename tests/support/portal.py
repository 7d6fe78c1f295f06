"""A carrier's portal on the loopback address, with faults to order."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


class FakePortal:
    """`faults` and `look_up_faults` are used up one a request.

    A fault is a status; "drop" or "hang", before taking the dispute; "take and drop" or "take and 500"; or None.
    """

    def __init__(self, port=0):
        self.held = {}  # by key; clear it to make the portal forget
        self.taken = []  # every dispute ever taken, so that a doubled one shows
        self.requests = []
        self.faults, self.look_up_faults = [], []
        self.closing, self._lock = threading.Event(), threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", port), _Handler)
        self._server.portal = self
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def take(self, key, body):
        with self._lock:
            if key in self.held:
                return 409, {}
            self.taken.append(body)
            self.held[key] = {"reference": f"D-{len(self.taken)}", "amount": body["amount"], "state": "open"}
            return 201, {"reference": self.held[key]["reference"]}

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        portal = self.server.portal
        try:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        except ValueError:  # its sender was killed
            return
        self._serve(portal.faults, lambda: portal.take(self.headers["Idempotency-Key"], body))

    def do_GET(self):
        portal = self.server.portal
        held = portal.held.get(unquote(self.path.removeprefix("/disputes/")))
        self._serve(portal.look_up_faults, lambda: (200, held) if held else (404, {}))

    def _serve(self, faults, act):
        self.server.portal.requests.append((self.command, self.path, self.headers))
        fault = faults.pop(0) if faults else None
        status, answer = act() if fault in (None, "take and drop", "take and 500") else (fault, {})
        if fault == "hang":
            self.server.portal.closing.wait(60)
        if fault in ("drop", "hang", "take and drop"):
            return
        content = json.dumps(answer).encode()
        with suppress(ConnectionError):
            self.send_response(500 if fault == "take and 500" else status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass
