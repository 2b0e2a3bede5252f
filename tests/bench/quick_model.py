"""A loopback model that answers at once and checks nothing, so that the time measured is the agent's own.

It speaks enough of Anthropic's Messages and OpenAI's Responses for Muster, Claude Code and Codex.
"""

import itertools
import json
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_ids = itertools.count(1)


@dataclass
class Request:
    arrived: float  # when its last byte was read, by time.monotonic()
    size: int
    answered: float = 0  # just before its reply was written


def _messages_events(reply):
    if isinstance(reply, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    else:
        block = {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": reply[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply[1])}
    message = {"id": f"msg_{next(_ids)}", "type": "message", "role": "assistant", "model": "scripted", "content": [],
               "usage": {"input_tokens": 100, "output_tokens": 1}}
    return [{"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "usage": {"output_tokens": 20},
             "delta": {"stop_reason": "end_turn" if isinstance(reply, str) else "tool_use"}},
            {"type": "message_stop"}]


def _responses_events(reply):
    if isinstance(reply, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply}]}
    else:
        item = {"type": "function_call", "call_id": f"call_{next(_ids)}", "name": reply[0],
                "arguments": json.dumps(reply[1])}
    response = {"id": f"resp_{next(_ids)}", "usage": {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}}
    return [{"type": "response.created", "response": response},
            {"type": "response.output_item.done", "output_index": 0, "item": item},
            {"type": "response.completed", "response": response}]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        request = Request(time.monotonic(), len(raw))
        self.server.requests.append(request)
        reply = self.server.play(json.loads(raw))
        events = _responses_events(reply) if "responses" in self.path else _messages_events(reply)
        body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()
        request.answered = time.monotonic()
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nContent-Length: %d\r\n\r\n%s"
                         % (len(body), body))

    def log_message(self, *_):
        pass


class QuickModel(ThreadingHTTPServer):
    """play(body) returns the reply to a request: text, or (tool, arguments)."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, play):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.play, self.requests = f"http://127.0.0.1:{self.server_port}", play, []
        self.faults = self.turns = ()  # the rig asks for these
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def gaps(self):
        """The milliseconds from each reply to the next request."""
        return [1000 * (after.arrived - before.answered) for before, after in itertools.pairwise(self.requests)]

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Agents are killed in mid-request."""
