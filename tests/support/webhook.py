"""A webhook on the loopback address."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Webhook(ThreadingHTTPServer):
    """`faults` are used up one a request: each is a status, or "hang"."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook/s3cret/"
        self.messages, self.faults, self.closing = [], [], threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def kinds(self):
        return [alert["kind"] for message in self.messages for alert in message["alerts"]]

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        fault = self.server.faults.pop(0) if self.server.faults else None
        if fault == "hang":
            self.server.closing.wait()
            return
        if not fault and self.server.url.endswith(self.path):
            self.server.messages.append(body)
        self.send_response(fault or 200)
        self.end_headers()

    def log_message(self, *_):
        pass
