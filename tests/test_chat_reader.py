"""The manual's reader that asks a chat model, run against a stand-in on loopback."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

PAGE = Path(__file__).resolve().parents[1] / "docs/labels.md"
KEY = "a-key-that-must-not-be-stored"


def judged(passage):
    return -1 if re.search("famil|child|home", passage) else 1


@pytest.fixture
def requests(monkeypatch):
    """The requests that a stand-in for a chat service has answered."""
    seen = []

    class StandIn(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            seen.append(request | {"key": self.headers["Authorization"]})
            message = {
                "role": "assistant",
                "content": str(judged(request["messages"][-1]["content"])),
            }
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield seen
        server.shutdown()


def test_the_manuals_chat_reader_asks_once_for_each_prompt(requests, tmp_path, monkeypatch):
    pytest.importorskip("openai")
    monkeypatch.chdir(tmp_path)
    example = re.search(r"(?s)```python\n(from openai .*?)```", PAGE.read_text("utf-8"))[1]

    def run(code):
        names = {"__name__": "notebook"}
        exec(code, names)
        return names["result"]

    result = run(example)
    passages = [request["messages"][-1]["content"] for request in requests]
    assert len(passages) == 200 and requests[0]["key"] == f"Bearer {KEY}"
    assert not re.search(r"(?i)\b(he|she|women|men)\b", " ".join(passages))
    assert sorted(result.readings["label"].dropna()) == sorted(map(judged, passages))
    assert "model-labelled" in result.summary() and "chat_model" in result.summary()
    assert run(example).labelled.equals(result.labelled) and len(requests) == 200
    run(example.replace("Give only", "Answer with"))
    assert len(requests) == 400
    stored = (path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert not any(KEY.encode() in content for content in stored)
