"""A loopback VLM server that supports every action, and streams its replies at a pace that the caller sets."""

import json
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from loopback import running

_PHRASE = "the paved walkway stays open ahead, beside the row of shops"
_SUPPORTED = {"verdict": "SUPPORTED", "query_useful": False, "question": "NONE", "prediction_quality": "NOT_PROVIDED"}
_WHY = {"reason": _PHRASE, "expected": _PHRASE}
_REPLIES = {
    "establish": dict.fromkeys(("intent", "anchor", "objective", "completion", "question"), _PHRASE),
    "review": _SUPPORTED | _WHY,
    "revise": {"decision": "ABSTAIN", "confidence": "LOW", "path": [], "grounding": _PHRASE} | _WHY,
    "assess": {"verdict": "SUPPORTED", "reason": _PHRASE},
}


@contextmanager
def streaming(pieces):
    """`pieces(operation, reply)` yields the reply bit by bit. Gives the settings for `paper` mode on this server."""

    class Handler(BaseHTTPRequestHandler):
        disable_nagle_algorithm = True

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            fields = body["response_format"]["json_schema"]["schema"]["required"]
            operation = next(name for name, reply in _REPLIES.items() if list(reply) == fields)
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            with suppress(ConnectionError):  # the goal has ended
                for piece in pieces(operation, json.dumps(_REPLIES[operation])):
                    self.wfile.write(f"data: {json.dumps({'choices': [{'delta': {'content': piece}}]})}\n\n".encode())
                self.wfile.write(b"data: [DONE]\n\n")

        def log_message(self, *_):
            pass

    with running(ThreadingHTTPServer(("127.0.0.1", 0), Handler)) as address:
        yield "harness.mode=paper", "reasoner.backend=openai", "reasoner.model=m", f"reasoner.url={address}/v1"
