"""Time `claude-lint usage` on generated transcripts, which are deleted afterwards.

    python benchmarks/usage.py [--megabytes 1000] [--result-bytes 1500]

Run it with the Python in which claude-lint is installed. It reports CPU time and peak memory, and needs POSIX.
The lines are the client's own, from fixtures/transcripts, with their texts lengthened to those of a working session.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from case_files import write_files

from claude_lint.client.transcripts import project_folder

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures" / "transcripts"
SOURCE = Path(argparse.__file__).read_text()
"""Text with the quotes and line breaks of real code."""
TURNS_PER_SESSION = 150


def text_of(chance: random.Random, median_bytes: int) -> str:
    size = min(50_000, int(median_bytes * chance.lognormvariate(0, 1.2)))
    start = chance.randrange(len(SOURCE) - size)
    return SOURCE[start : start + size]


def session_lines(sample: list[Any], number: int, result_bytes: int) -> Iterator[Any]:
    """The sample's opening, then turns of thought, a Read and its result, with the client's bookkeeping."""
    chance = random.Random(number)
    first = {line["type"]: line for line in reversed(sample)}
    reply, result = first["assistant"], next(line for line in sample if "toolUseResult" in line)
    yield from ({**line, "uuid": f"{number}-{index}"} for index, line in enumerate(sample[: sample.index(reply)]))
    for _ in range(2):
        yield {**first["attachment"], "attachment": {"type": "prompt_snapshot", "systemPrompt": [SOURCE[:33_000]]}}
    for turn in range(TURNS_PER_SESSION):
        name, read = f"{number}-{turn}", text_of(chance, result_bytes)
        usage = {**reply["message"]["usage"], "cache_read_input_tokens": 20_000 + 900 * turn}
        call = {"type": "tool_use", "id": name, "name": "Read", "input": {"file_path": f"src/{turn}.py"}}
        answer = {"role": "user", "content": [{"tool_use_id": name, "type": "tool_result", "content": read}]}
        yield from (first[kind] for kind in ("api-request-route", "api-request"))
        for block in ({"type": "thinking", "thinking": text_of(chance, 400)}, call):
            message = {**reply["message"], "id": f"msg_{name}", "content": [block], "usage": usage}
            yield {**reply, "uuid": f"{name}-{block['type']}", "message": message}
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
        data = "\n".join([*written, ""]).encode()
        write_files(folder, {f"{sessions}.jsonl": data})
        sessions, lines, size = sessions + 1, lines + len(written), size + len(data)
    return sessions, lines, size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--result-bytes", type=int, default=1500, help="the median size of a tool's result")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        project, home, output = (Path(scratch, name).resolve() for name in ("project", "home", "usage.json"))
        write_files(project, json.loads((FIXTURES / "project.json").read_bytes()))
        sessions, lines, size = generate(project, home, options.megabytes * 10**6, options.result_bytes)
        arguments = ["usage", str(project), "--since", "2020-01-01", "--format", "json", "-o", str(output)]
        environment = {"PATH": os.environ["PATH"], "HOME": str(home)}
        process = subprocess.Popen([sys.executable, "-m", "claude_lint", *arguments], env=environment)
        _, process.returncode, used = os.wait4(process.pid, 0)
        if process.returncode or json.loads(output.read_bytes())["requests"] != sessions * TURNS_PER_SESSION:
            sys.exit("claude-lint did not count every request")
    seconds = used.ru_utime + used.ru_stime
    print(f"{size / 1e6:,.0f} MB in {sessions:,} sessions and {lines:,} lines of {size // lines:,} bytes on average")
    print(f"{seconds:.1f} s of CPU, {size / 1e6 / seconds:.0f} MB/s, {used.ru_maxrss / 1024:.0f} MB of memory at most")


if __name__ == "__main__":
    main()
