"""A loopback server that plays given replies in the wire formats of OpenAI and Anthropic."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import NamedTuple

from support import split


class Play(NamedTuple):
    """`ending` is stop, length or drop. With `tool`, the text is a call's arguments."""

    text: str
    ending: str = "stop"
    tool: str | None = None


def chat(play):
    def chunk(delta, reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return {
            "id": "c",
            "object": "chat.completion.chunk",
            "created": 1,
            "model": "m",
            "choices": [choice],
        }

    call = {
        "index": 0,
        "id": "t",
        "type": "function",
        "function": {"name": play.tool, "arguments": ""},
    }
    yield chunk({"role": "assistant", **({"tool_calls": [call]} if play.tool else {})})
    for piece in split(play.text, 6):
        yield chunk(
            {"tool_calls": [{"index": 0, "function": {"arguments": piece}}]}
            if play.tool
            else {"content": piece}
        )
    if play.ending != "drop":
        yield chunk({}, play.ending)
        yield {
            **chunk({}),
            "choices": [],
            "usage": {"prompt_tokens": 3, "completion_tokens": 5, "total_tokens": 8},
        }


def responses(play):
    yield {
        "type": "response.created",
        "response": {"id": "r", "status": "in_progress", "output": []},
    }
    item = (
        {"type": "function_call", "name": play.tool, "arguments": ""}
        if play.tool
        else {"type": "message"}
    )
    yield {"type": "response.output_item.added", "output_index": 0, "item": item}
    kind = "function_call_arguments" if play.tool else "output_text"
    for piece in split(play.text, 6):
        yield {"type": f"response.{kind}.delta", "output_index": 0, "delta": piece}
    response = {"status": "completed", "usage": {"input_tokens": 3, "output_tokens": 5}}
    if play.ending == "length":
        response.update(status="incomplete", incomplete_details={"reason": "max_output_tokens"})
    if play.ending != "drop":
        yield {"type": f"response.{response['status']}", "response": response}


def messages(play):
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": []}
    yield {
        "type": "message_start",
        "message": {**message, "usage": {"input_tokens": 3, "output_tokens": 1}},
    }
    block = (
        {"type": "tool_use", "id": "t", "name": play.tool, "input": {}}
        if play.tool
        else {"type": "text", "text": ""}
    )
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    for piece in split(play.text, 6):
        delta = (
            {"type": "input_json_delta", "partial_json": piece}
            if play.tool
            else {"type": "text_delta", "text": piece}
        )
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
    if play.ending != "drop":
        reason = "max_tokens" if play.ending == "length" else "end_turn"
        yield {"type": "content_block_stop", "index": 0}
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": reason},
            "usage": {"output_tokens": 5},
        }
        yield {"type": "message_stop"}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        play = self.server.plays.pop(0)
        wire = {"completions": chat, "responses": responses, "messages": messages}[
            self.path.rpartition("/")[2]
        ]
        body = "".join(
            (f"event: {each['type']}\n" if "type" in each else "") + f"data: {json.dumps(each)}\n\n"
            for each in wire(play)
        ).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body) + (play.ending == "drop")))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@contextmanager
def playing(*plays):
    """Yields the server's address."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.plays = list(plays)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
