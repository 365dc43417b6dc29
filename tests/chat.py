"""An OpenAI-compatible endpoint on loopback, as the fixture `chat_server`."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest


def completion(content, finish_reason="stop"):
    return 200, json.dumps({"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]})


@pytest.fixture
def chat_server():
    """Its URL, the statuses and bodies that it is to answer with, and the keys and bodies that it was sent."""
    answers, keys, bodies = [], [], []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            keys.append(self.headers["Authorization"])
            status, body = answers.pop(0)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", answers, keys, bodies
        server.shutdown()
