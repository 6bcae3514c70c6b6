"""Time `claude-lint usage` on generated transcripts, which are deleted afterwards.

    python benchmarks/usage.py [--megabytes 1000] [--result-bytes 1500] [--ccusage PATH] [--runs 3]

Run it with the Python in which claude-lint is installed. It needs Linux, where it can add up the workers' memory.
The lines are the client's own, from fixtures/transcripts, with their texts lengthened to those of a working session.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from claude_lint.client.transcripts import project_folder

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures" / "transcripts"
SOURCE = Path(argparse.__file__).read_text()
"""Text with the quotes and line breaks of real code."""
TURNS_PER_SESSION = 150


def write_files(folder: Path, texts: dict[str, str]) -> None:
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def text_of(chance: random.Random, median_bytes: int) -> str:
    size = min(50_000, int(median_bytes * chance.lognormvariate(0, 1.2)))
    start = chance.randrange(len(SOURCE) - size)
    return SOURCE[start : start + size]


def session_lines(sample: list[Any], number: int, result_bytes: int) -> Iterator[Any]:
    """The sample's opening, then turns of thought, a Read and its result, with the client's bookkeeping."""
    chance = random.Random(number)
    sample = [{**line, "sessionId": str(number)} for line in sample]
    first = {line["type"]: line for line in reversed(sample)}
    reply, result = first["assistant"], next(line for line in sample if "toolUseResult" in line)
    yield from ({**line, "uuid": f"{number}-{index}"} for index, line in enumerate(sample[: sample.index(reply)]))
    for _ in range(2):
        yield {**first["attachment"], "attachment": {"type": "prompt_snapshot", "systemPrompt": [SOURCE[:33_000]]}}
    for turn in range(TURNS_PER_SESSION):
        name, read = f"{number}-{turn}", text_of(chance, result_bytes)
        usage = {**reply["message"]["usage"], "cache_read_input_tokens": 20_000 + 1_500 * turn}
        call = {"type": "tool_use", "id": name, "name": "Read", "input": {"file_path": f"src/{turn}.py"}}
        answer = {"role": "user", "content": [{"tool_use_id": name, "type": "tool_result", "content": read}]}
        yield from (first[kind] for kind in ("api-request-route", "api-request"))
        for block in ({"type": "thinking", "thinking": text_of(chance, 400)}, call):
            message = {**reply["message"], "id": f"msg_{name}", "content": [block], "usage": usage}
            yield {**reply, "uuid": f"{name}-{block['type']}", "requestId": f"req_{name}", "message": message}
        yield {**result, "uuid": name, "message": answer, "toolUseResult": {"file": {"content": read}}}
        yield from (first[kind] for kind in ("tools-used", "last-prompt"))


def generate(project: Path, home: Path, wanted_bytes: int, result_bytes: int) -> tuple[int, int, int]:
    """Returns the numbers of sessions, lines and bytes."""
    text = min((FIXTURES / "sessions").glob("*.jsonl")).read_text().replace("/home/dev/shop", str(project))
    sample = [*map(json.loads, text.splitlines())]
    folder = home / ".claude" / "projects" / project_folder(str(project))
    sessions = lines = size = 0
    while size < wanted_bytes:
        written = [json.dumps(line, separators=(",", ":")) for line in session_lines(sample, sessions, result_bytes)]
        data = "\n".join([*written, ""])
        write_files(folder, {f"{sessions}.jsonl": data})
        sessions, lines, size = sessions + 1, lines + len(written), size + len(data)
    return sessions, lines, size


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    report: Any

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.cpu_seconds:.2f} s of CPU, {self.megabytes:.0f} MB of memory at most"


def megabytes_of(process: int) -> float:
    """With its children. Pages that they share are divided among them."""
    with suppress(OSError, IndexError):
        children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
        own = Path(f"/proc/{process}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
        return int(own) / 1024 + sum(megabytes_of(int(child)) for child in children)
    return 0


def run(command: list[str], home: Path) -> Run:
    with tempfile.TemporaryFile() as output:
        start, peak = time.perf_counter(), 0.0
        environment = {"PATH": os.environ["PATH"], "HOME": str(home)}
        process = subprocess.Popen(command, cwd=home, env=environment, stdout=output)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            peak = max(peak, megabytes_of(process.pid))
            time.sleep(0.03)
        seconds, (_, process.returncode, used) = time.perf_counter() - start, ended
        if process.returncode:
            sys.exit(f"{command[0]} failed")
        output.seek(0)
        return Run(seconds, used.ru_utime + used.ru_stime, peak, json.load(output))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--result-bytes", type=int, default=1500, help="the median size of a tool's result")
    parser.add_argument("--ccusage", help="also time this program, offline, on the same sessions")
    parser.add_argument("--runs", type=int, default=3, help="the quickest is reported")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        project, home = (Path(scratch, name).resolve() for name in ("project", "home"))
        write_files(project, json.loads((FIXTURES / "project.json").read_bytes()))
        sessions, lines, size = generate(project, home, options.megabytes * 10**6, options.result_bytes)
        print(f"{size / 1e6:,.0f} MB in {sessions:,} sessions and {lines:,} lines")

        def quickest(*command: str) -> Run:
            return min((run(list(command), home) for _ in range(options.runs)), key=lambda each: each.seconds)

        ours = quickest(
            sys.executable, "-m", "claude_lint", "usage", str(project), "--since=2020-01-01", "--format=json"
        )
        if ours.report["requests"] != sessions * TURNS_PER_SESSION:
            sys.exit("claude-lint did not count every request")
        print(f"claude-lint: {ours}")
        if options.ccusage:
            theirs = quickest(options.ccusage, "claude", "daily", "--offline", "--json")
            totals = theirs.report["totals"]
            if totals["totalTokens"] - totals["outputTokens"] != ours.report["input_tokens"]:
                sys.exit("the two programs counted different input")
            print(f"ccusage: {theirs}\nclaude-lint takes {ours.seconds / theirs.seconds:.2f} times as long")


if __name__ == "__main__":
    main()
