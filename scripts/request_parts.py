"""Ask a Claude Code client for a project's first request, and count it part by part."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from case_files import write_files

from claude_lint.client import request as client
from claude_lint.client.models import find_model
from claude_lint.client.switches import Mode
from claude_lint.client.transcripts import project_folder
from claude_lint.tokens import counter

Request = dict[str, Any]

PROMPT = "hello"
# Each listing is found by a few words of its header. It ends at a blank line.
LISTINGS = {
    "deferred": re.compile(r"(^.*deferred tools.*\n)((?:\w.*\n)+)", re.MULTILINE),
    "agent": re.compile(r"(agent types.*\n)((?:[^<\n].*\n)+)"),
    "skill": re.compile(r"(skills are available.*\n\n)((?:[^<\n].*\n)+)"),
}
BLOCKS = {client.GIT_STATUS: "# gitStatus", client.ATTRIBUTION: "Attribution for"}


class Client(NamedTuple):
    program: str
    capture: Path

    def first_request(self, files: dict[str, str], mode: Mode, *flags: str) -> Request:
        """With the scratch folder called /home/dev, so that its random name moves no count."""
        with tempfile.TemporaryDirectory(prefix="request-") as scratch:
            home = Path(scratch).resolve()
            project = write_files(home / "shop", files)
            subprocess.run(["git", "init", "-q", project], check=True)
            state = {
                "hasCompletedOnboarding": True,
                "customApiKeyResponses": {"approved": ["stand-in"], "rejected": []},
                "projects": {str(project): {"hasTrustDialogAccepted": True}},
            }
            write_files(home, {".claude.json": json.dumps(state)})
            spec: dict[str, Any] = {"client": self.program, "cwd": str(project), "home": str(home)}
            if mode == "print":
                spec["args"] = ["-p", PROMPT, *flags]
            else:
                spec |= {"args": [PROMPT, *flags], "keys": [["done", "\x03\x03"]]}
            output = subprocess.check_output([sys.executable, self.capture], input=json.dumps(spec), text=True)
        answer = json.loads(output.replace(str(home), "/home/dev").replace(project_folder(str(home)), "-home-dev"))
        if not answer["requests"]:
            sys.exit(f"the client sent no request for {files}: {answer['stdout'][-500:]}")
        return dict(answer["requests"][0])

    def version(self) -> str:
        billing = self.first_request({}, "print")["system"][0]["text"]
        return str(re.findall(r"\d+\.\d+\.\d+", billing)[0])


def parts_in(request: Request) -> client.Parts:
    count = counter(find_model(request["model"]).tokenizer)
    # The first block of the system prompt is for billing. The second stays when an agent replaces the third.
    _, identity, *prompt = (block["text"] for block in request["system"])
    texts = [text for text in _texts_in(request["messages"]) if text != PROMPT]
    in_messages = {part: count(text) for part, mark in BLOCKS.items() for text in texts if mark in text}
    for kind, pattern in LISTINGS.items():
        if listing := pattern.search("\n\n".join(texts) + "\n"):
            lines = re.split(r"\n" if kind == "deferred" else r"\n(?=- )", listing[2].strip())
            in_messages |= {f"{kind}:{line.removeprefix('- ').partition(':')[0]}": count(line) + 1 for line in lines}
            in_messages |= {client.DEFERRED_HEADER: count(listing[1]) + 1} if kind == "deferred" else {}
    definitions = (
        {key: tool[key] for key in ("name", "description", "input_schema")}
        for tool in request["tools"]
        if not tool.get("defer_loading")
    )
    return {
        client.PROMPT: sum(map(count, prompt)),
        **{f"tool:{each['name']}": count(compact(each)) for each in definitions},
        **in_messages,
        client.REMINDERS: sum(map(count, [identity, *texts])) - sum(in_messages.values()),
    }


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _texts_in(messages: list[dict[str, Any]]) -> Iterator[str]:
    for message in messages:
        content = message["content"]
        yield from [content] if isinstance(content, str) else (block["text"] for block in content)
