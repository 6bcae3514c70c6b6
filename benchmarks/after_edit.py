"""Time the plugin's hook, shell script included, against a bare start of Python.

    python benchmarks/after_edit.py FOLDER...

Run it with the Python in which claude-lint is installed. It changes nothing in the projects. Needs POSIX.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

HOOK = ["sh", str(Path(__file__).resolve().parents[1] / "plugin/hooks/after-edit.sh")]
BARE = [sys.executable, "-c", "pass"]


def cpu_ms(command: list[str], event: dict[str, object], home: str) -> float:
    environment = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}", "HOME": home}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, input=json.dumps(event).encode(), env=environment, capture_output=True, check=True)
    return 1000 * (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def measure(folder: Path, rounds: int) -> list[float]:
    """The columns of the table. The memory file is judged as if it had just been written from nothing."""

    def written(name: str) -> dict[str, object]:
        return {"cwd": str(folder), "tool_input": {"file_path": name}, "tool_response": {"type": "create"}}

    with tempfile.TemporaryDirectory() as home:
        other = written("src/unrelated.py")
        cold = cpu_ms(HOOK, other, home)
        turns = [[cpu_ms(command, other, home) for command in (BARE, HOOK)] for _ in range(rounds)]
        bare, warm = map(median, zip(*turns, strict=True))
        memory = cpu_ms(HOOK, written("CLAUDE.md" if (folder / "CLAUDE.md").exists() else "AGENTS.md"), home)
    return [bare, warm, warm / bare, cold, memory]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    rows = {folder.name: measure(folder.resolve(), arguments.rounds) for folder in arguments.folders}
    columns = list(zip(*rows.values(), strict=True))
    rows |= {"Median": [*map(median, columns)], "Worst": [*map(max, columns)]}
    print(
        "| CPU ms | Bare Python | Another file | Ratio | The same, empty cache | CLAUDE.md |\n|---|--:|--:|--:|--:|--:|"
    )
    for name, row in rows.items():
        print(f"| {name} |", " | ".join(f"{figure:,.1f}" for figure in row), "|")
