"""Print the requests that Claude Code builds for a project, as JSON. No model or account is involved.

The client talks to a stand-in for the Messages API on this machine, with a throwaway home directory.
It runs the project's hooks and servers, so give it only projects that you wrote.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread
from typing import Any


class StandIn(HTTPServer):
    """It answers each request with the next tool call, and ends the turn when there are none left."""

    def __init__(self, steps: list[str]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.steps = iter(steps)
        self.requests: list[dict[str, Any]] = []

    def answer(self, request: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
        is_conversation = bool(request.get("tools"))
        self.requests += [request] * is_conversation
        tool, _, arguments = (next(self.steps, "") if is_conversation else "").partition(":")
        serial, usage = len(self.requests), {"input_tokens": 1, "output_tokens": 1}
        call = {"type": "tool_use", "id": f"toolu_{serial}", "name": tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": arguments} if tool else {"type": "text_delta", "text": "."}
        head = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": request["model"], "content": []}
        return [
            ("message_start", {"message": {**head, "usage": usage}}),
            ("content_block_start", {"index": 0, "content_block": call if tool else {"type": "text", "text": ""}}),
            ("content_block_delta", {"index": 0, "delta": delta}),
            ("content_block_stop", {"index": 0}),
            ("message_delta", {"delta": {"stop_reason": "tool_use" if tool else "end_turn"}, "usage": usage}),
            ("message_stop", {}),
        ]


class Handler(BaseHTTPRequestHandler):
    server: StandIn

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_message = self.path.partition("?")[0].endswith("/messages")
        self.send_response_only(200 if is_message else 404)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event, fields in self.server.answer(request) if is_message else ():
            self.wfile.write(f"event: {event}\ndata: {json.dumps({'type': event, **fields})}\n\n".encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--client", type=Path, required=True, help="the `claude` program")
    parser.add_argument("--home", type=Path, required=True, help="a folder to copy in as the home directory")
    parser.add_argument("--step", action="append", default=[], help="a tool call, as NAME:JSON")
    parser.add_argument("--arg", action="append", default=[], help="a flag for the client")
    arguments = parser.parse_args()
    with StandIn(arguments.step) as server, tempfile.TemporaryDirectory(prefix="capture-home-") as home:
        Thread(target=server.serve_forever, daemon=True).start()
        shutil.copytree(arguments.home, home, symlinks=True, dirs_exist_ok=True)
        environment = {"PATH": os.defpath, "HOME": home, "LANG": "C.UTF-8", "ANTHROPIC_API_KEY": "none"}
        environment["ANTHROPIC_BASE_URL"] = f"http://127.0.0.1:{server.server_port}"
        # Against any endpoint but Anthropic's, tool search is off unless it is asked for.
        environment |= {"ENABLE_TOOL_SEARCH": "true", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        command = [arguments.client.resolve(), "-p", "hello", *arguments.arg]
        client = subprocess.run(
            command, cwd=arguments.project, env=environment, input="", text=True, capture_output=True, timeout=120
        )
        json.dump({"requests": server.requests, "stderr": client.stderr}, sys.stdout)


if __name__ == "__main__":
    main()
