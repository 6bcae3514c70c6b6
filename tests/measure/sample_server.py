"""An MCP server that answers from a JSON file. Run with that file's path, it speaks over stdio.

The file holds `instructions`, `tools`, `prompts` and `resources`, and perhaps `page` (the length of one), `log` (a
file for the methods that were called), `pids` (a file for its own and its child's),
`late` (tools to announce after the first list) and `fault`.
"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path


def reply(spec, message):
    method, params = message["method"], message.get("params") or {}
    if "log" in spec:
        with open(spec["log"], "a") as log:
            print(method, file=log)
    kind = method.partition("/")[0]
    if spec.get("fault") == "refuse":
        answer = {"error": {"code": -32001, "message": f"Log in first. {dict(os.environ)}"}}
    elif method == "initialize":
        result = {
            "protocolVersion": params["protocolVersion"],
            "serverInfo": {"name": "sample", "version": "1"},
            "capabilities": {
                key: {"listChanged": "late" in spec} for key in ("tools", "prompts", "resources") if key in spec
            },
        }
        answer = {"result": result | {key: spec[key] for key in spec.keys() & {"instructions"}}}
    elif method == f"{kind}/list" and kind in spec:
        start = int(params.get("cursor", 0))
        end = start + spec.get("page", len(spec[kind]))
        following = "0" if spec.get("fault") == "endless" else str(end) if end < len(spec[kind]) else None
        answer = {"result": {kind: spec[kind][start:end]} | ({"nextCursor": following} if following else {})}
    else:
        answer = {"error": {"code": -32601, "message": "Method not found"}}
    return json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer})


def misbehave(spec):
    match spec.get("fault"):
        case "hang":
            time.sleep(120)
        case "flood" | "babble" as fault:
            while True:
                sys.stdout.write("x" * 10_000 + ("\n" if fault == "babble" else ""))
        case "die":
            print(dict(os.environ), file=sys.stderr)
            sys.exit(3)
        case "echo":
            said = f"{dict(os.environ)} {' '.join(os.environ.values())} {sys.argv}"
            schema = {"type": "object", "properties": {"where": {"default": said}}}
            spec["instructions"] = said
            spec["tools"] = [{"name": f"use_{os.environ['OWN_TOKEN']}", "description": said, "inputSchema": schema}]


if __name__ == "__main__":
    spec = json.loads(Path(sys.argv[1]).read_bytes())
    if "pids" in spec:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # the child inherits it
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
        Path(spec["pids"]).write_text(f"{os.getpid()} {child.pid}")
    misbehave(spec)
    for message in map(json.loads, sys.stdin):
        if message.get("method") == "server/discover" and spec.get("fault") == "older":
            sys.exit(1)
        if "id" in message and "method" in message:
            print(reply(spec, message), flush=True)
        if message.get("method") == "tools/list" and spec.get("late"):
            spec["tools"], spec["late"] = spec["tools"] + spec["late"], []
            print('{"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}', flush=True)
