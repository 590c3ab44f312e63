"""A stand-in for an OpenAI-compatible server, on loopback."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from support import block, split


def line(n, source, translation):
    return json.dumps({"type": "line", "n": n, "source": source, "translation": translation})


SIGN = "It is the way out.\n" + block(line(1, "Sortie", "Exit"))
MENU = block(line(1, "Soupe", "Soup"), line(2, "Pain", "Bread"))
DOGS = json.dumps({"items": [{"name": "Biscuit", "age": 3}, {"name": "Olive", "age": 9}]})
DOGS_IN_PROSE = """Sure! Here are two dogs:

```json
[
  {"name": "Biscuit", "age": 3},
  {"name": "Olive", "age": 9}
]
```
"""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        prompt = request["messages"][-1]["content"]
        if isinstance(prompt, list):  # It has an attachment, which is always the bakery's receipt.
            prompt = f"CORNER BAKERY\nTotal 12.50\n{prompt[0]['text']}"
        is_held = "response_format" in request
        text, reason = SIGN, "stop"
        if receipt := re.search(r"([A-Z ]{8,})\n.*Total +([\d.]+)", prompt, re.S):
            expenses = [{"vendor": receipt[1].strip().title(), "total": float(receipt[2])}]
            text = json.dumps({"items": expenses} if is_held else expenses)
        if "dogs" in prompt:
            text = DOGS if is_held else DOGS_IN_PROSE
        if "ticket" in prompt:
            topic, urgency = ("outage", "high") if "down" in prompt else ("billing", "low")
            text = block(json.dumps({"topic": topic, "urgency": urgency}))
        if "menu" in prompt:
            text, reason = (MENU, "stop") if self.server.requests[1:] else (MENU[:-20], "length")
        if request.get("stream"):
            self.stream(text, reason)
        else:
            self.send_whole(text, reason)

    def send_whole(self, text, reason):
        message = {"role": "assistant", "content": text}
        body = {
            "id": "1",
            "object": "chat.completion",
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18},
        }
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def stream(self, text, reason):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for piece, finish in [*((piece, None) for piece in split(text, 5)), ("", reason)]:
            choice = {"index": 0, "delta": {"content": piece}, "finish_reason": finish}
            chunk = {"id": "1", "object": "chat.completion.chunk", "choices": [choice]}
            self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
        self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *args):
        pass


@contextmanager
def model_server(folder):
    """Yields the server, and the variables that point llm and curl at it."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        model = {
            "model_id": "stand-in",
            "model_name": "m",
            "api_base": url,
            "supports_schema": True,
            "vision": True,
        }
        folder.mkdir()
        (folder / "extra-openai-models.yaml").write_text(json.dumps([model]))
        (folder / "default_model.txt").write_text("stand-in")
        variables = {"LLM_USER_PATH": str(folder), "LLM_MODEL": "stand-in", "no_proxy": "127.0.0.1"}
        try:
            yield server, {**variables, "OPENAI_BASE_URL": url, "OPENAI_API_KEY": "unused"}
        finally:
            server.shutdown()
