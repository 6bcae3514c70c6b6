"""Time `cost --history` on a generated year of a busy repository, or on the last year of real ones.

    python benchmarks/history.py [FOLDER...]

Run it with the Python in which claude-lint is installed. Needs POSIX.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

LINTER = str(Path(sys.executable).with_name("claude-lint"))
COMMITS, FILES, SKILLS, RULES = 10_000, 20_000, 60, 30
CONFIGURATION_SHARE = 0.05
YEAR = timedelta(days=365)


def commits() -> Iterator[dict[str, str]]:
    """The files that each one writes."""
    chance = random.Random(0)

    def prose(lines: int) -> str:
        return "".join(f"- Compare `field_{chance.randrange(9999)}` with the ledger first.\n" for _ in range(lines))

    def text_of(path: str) -> str:
        return (
            f"---\ndescription: Run to {prose(1)[2:]}---\n{prose(80)}"
            if "skills" in path
            else prose(chance.randint(20, 150))
        )

    code = [f"src/package{n // 500}/module{n // 20}/file{n}.py" for n in range(FILES)]
    configuration = ["CLAUDE.md", *(f".claude/rules/rule{n}.md" for n in range(RULES))]
    configuration += [f".claude/skills/skill{n}/SKILL.md" for n in range(SKILLS)]
    hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "sh start.sh"}]}]}}
    hook = {".claude/settings.json": json.dumps(hooks), "start.sh": "echo Welcome\ngit log --oneline | head -5\n"}
    yield dict.fromkeys(code, "") | {path: text_of(path) for path in configuration} | hook
    for number in range(COMMITS):
        changed = chance.sample(configuration, chance.random() < CONFIGURATION_SHARE)
        yield dict.fromkeys(chance.sample(code, 3), f"# {number}\n") | {path: text_of(path) for path in changed}


def generate(folder: str) -> None:
    stream, start = [], datetime.now(UTC) - YEAR
    for number, files in enumerate(commits()):
        stamp = int((start + YEAR * number / COMMITS).timestamp())
        stream.append(f"commit refs/heads/main\ncommitter A <a@example.com> {stamp} +0000\ndata 6\nChange\n")
        stream += (f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], input="".join(stream), text=True, cwd=folder, check=True)
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=folder, check=True)


def measure(name: str, folder: str) -> None:
    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", "-C", folder, *arguments], text=True).strip()

    since = (datetime.fromtimestamp(int(git("log", "-1", "--format=%ct")), UTC) - YEAR).isoformat()
    count = int(git("rev-list", "--count", "--first-parent", f"--since={since}", "HEAD"))
    start, used = time.perf_counter(), sum(os.times()[2:4])
    report = json.loads(subprocess.check_output([LINTER, "cost", folder, "--since", since, "--format", "json"]))
    seconds, processor = time.perf_counter() - start, sum(os.times()[2:4]) - used
    print(f"| {name} | {count:,} | {len(report['history']):,} | {seconds:.1f} s | {processor:.1f} s |", flush=True)


if __name__ == "__main__":
    print("| Repository | Commits | That changed the cost | Time | Processor time |\n|---|--:|--:|--:|--:|")
    for given in sys.argv[1:]:
        measure(Path(given).name, given)
    if not sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            generate(scratch)
            measure(f"Generated: {FILES:,} files, {SKILLS} skills, {RULES} rules", scratch)
