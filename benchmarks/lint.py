"""Time claude-lint beside agnix and skillsaw on the same projects, and on generated ones that grow.

    python -m venv peers && peers/bin/pip install agnix==0.59.3 skillsaw==0.22.0
    unshare --net python benchmarks/lint.py --peers peers/bin FOLDER...

Run it with the Python in which claude-lint is installed. `unshare` takes the network away. Needs POSIX.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

LINTER = str(Path(sys.executable).with_name("claude-lint"))
SMALL_PROJECT_BYTES = 100_000


class Timing(NamedTuple):
    seconds: float
    megabytes: float


class Row(NamedTuple):
    name: str
    size: int
    first: Timing
    repeat: Timing
    agnix: Timing
    skillsaw: Timing


def run_once(command: list[str], folder: Path, home: str) -> Timing:
    environment = {"PATH": os.environ["PATH"], "HOME": home, "LANG": "C.UTF-8"}
    start = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{command[0]} exited {process.returncode} in {folder}")
    return Timing(time.perf_counter() - start, usage.ru_maxrss / 1024)


def measure(commands: list[list[str]], folder: Path, rounds: int) -> list[Timing]:
    """The commands take turns, with an empty home for each round. Gives each one's median."""
    timings = []
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as home:
            timings.append([run_once(command, folder, home) for command in commands])
    return [sorted(own)[len(own) // 2] for own in zip(*timings, strict=True)]


def configuration_bytes(folder: Path) -> int:
    walked = (Path(top, name) for top, _, names in os.walk(folder / ".claude", followlinks=True) for name in names)
    files = {path.resolve() for path in (*walked, folder / "CLAUDE.md", folder / "AGENTS.md") if path.suffix == ".md"}
    return sum(path.stat().st_size for path in files if path.is_file())


def compare_with_peers(folders: list[Path], peers: Path, rounds: int) -> None:
    agnix = [str(peers / "agnix"), "--target", "claude-code", "."]
    skillsaw = [str(peers / "skillsaw"), "lint", "--no-custom-rules", "."]
    commands = [[LINTER, "."], [LINTER, "."], agnix, skillsaw]
    rows = [Row(folder.name, configuration_bytes(folder), *measure(commands, folder, rounds)) for folder in folders]
    rows.sort(key=lambda row: -row.size)
    [bare] = measure([[sys.executable, "-c", "pass"]], Path(), 21)
    print("| Project | Configuration | First run | Repeat | agnix | skillsaw | Memory |\n|---|--:|--:|--:|--:|--:|--:|")
    for row in rows:
        seconds = " | ".join(f"{timing.seconds:.2f} s" for timing in row[2:])
        print(f"| {row.name} | {row.size / 1000:,.0f} KB | {seconds} | {row.first.megabytes:.0f} MB |")
    medians = " | ".join(f"{statistics.median(t.seconds for t in own):.2f} s" for own in [*zip(*rows, strict=True)][2:])
    print(f"| Median of {len(rows)} | | {medians} | |\n")
    shares = [row.first.seconds / row.skillsaw.seconds for row in rows]
    print(f"First run over skillsaw: median {statistics.median(shares):.2f}, worst {max(shares):.2f}")
    starts = [row.repeat.seconds / bare.seconds for row in rows if row.size < SMALL_PROJECT_BYTES]
    print(f"Repeat over bare Python ({bare.seconds:.3f} s), {len(starts)} small: worst {max(starts, default=0):.1f}")
    print("Repeat over agnix, five largest:", *(f"{row.repeat.seconds / row.agnix.seconds:.2f}" for row in rows[:5]))
    print(f"Peak memory: {max(row.first.megabytes for row in rows):.0f} MB")


def generate(folder: Path, units: int, unrelated: int) -> None:
    files = {"CLAUDE.md": "# Project\n\nKeep functions short.\n"}
    for n in range(units):
        steps = "".join(f"{i}. Compare `field_{n}_{i}` with the ledger, and note any difference.\n" for i in range(60))
        files[f"area{n}/main.py"] = ""
        files[f".claude/rules/area{n}.md"] = f"# Area{n}\n\nHandlers in `area{n}/` return JSON.\n\n{steps}"
        files[f".claude/rules/scoped{n}.md"] = f"---\npaths: area{n}/**/*.py\n---\nUse type hints in area {n}.\n"
        files[f".claude/skills/ship{n}/SKILL.md"] = f"---\ndescription: Ships {n}.\n---\n{steps}61. Run `git push`.\n"
        files[f".claude/agents/critic{n}.md"] = f"---\nname: critic{n}\ndescription: Reviews {n}.\n---\n{steps}"
    files |= {f"vendor/package{n // 1000}/module{n // 20}/file{n}.c": "" for n in range(unrelated)}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    subprocess.run("git init -q && git add -A", shell=True, cwd=folder, check=True)


def measure_growth(rounds: int) -> None:
    print("\n| Generated project | First run | Memory |\n|---|--:|--:|")
    for units, unrelated in ((30, 0), (300, 0), (30, 100_000)):
        with tempfile.TemporaryDirectory() as folder:
            generate(Path(folder), units, unrelated)
            [timing] = measure([[LINTER, "."]], Path(folder), rounds)
        label = f"{4 * units:,} rules, skills and agents" + f", and {unrelated:,} unrelated files" * bool(unrelated)
        print(f"| {label} | {timing.seconds:.2f} s | {timing.megabytes:.0f} MB |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--peers", type=Path, default=Path("peers/bin"), help="the folder of the two programs")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.folders:
        compare_with_peers(arguments.folders, arguments.peers.resolve(), arguments.rounds)
    measure_growth(arguments.rounds)
