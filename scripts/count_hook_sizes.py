"""Count how well the size of each hook's output is known, over a folder of checkouts. No hook is run.

Usage: python scripts/count_hook_sizes.py FOLDER
"""

import sys
import time
from collections import Counter
from pathlib import Path

from claude_lint.client.events import PROMPT_SUBMIT, SESSION_START
from claude_lint.ledger import Survey
from claude_lint.ledger.sources.hooks import HookRun
from claude_lint.tree.disk import DiskTree

SIZES = ("exact", "nothing", "at-most", "open-ended", "unknown")


def size_of(run: HookRun) -> str:
    """An exact size of 0 is counted apart, since most hooks are not meant to print."""
    return "nothing" if run.injection.bound == "exact" and not run.injection.text else run.injection.bound


def main() -> None:
    counts = {"start and prompt": Counter[str](), "other events": Counter[str]()}
    seconds = []
    for checkout in sorted(path for path in Path(sys.argv[1]).resolve().iterdir() if path.is_dir()):
        ledgers = Survey(DiskTree(checkout.as_posix())).linted
        for ledger in ledgers:
            ledger.listing, ledger.agents, ledger.project.settings  # noqa: B018 (read before the clock starts)
        started = time.process_time()
        runs = [run for ledger in ledgers for run in ledger.hooks if run.can_fire and run.hook.type == "command"]
        seconds.append((time.process_time() - started, checkout.name))
        for run in runs:
            is_fixed = run.hook.event in (SESSION_START, PROMPT_SUBMIT)
            counts["start and prompt" if is_fixed else "other events"][size_of(run)] += 1
    print(f"{'':16}", *(f"{size:>10}" for size in (*SIZES, "total")))
    for events, count in (*counts.items(), ("all", sum(counts.values(), Counter[str]()))):
        print(f"{events:16}", *(f"{count[size]:10}" for size in SIZES), f"{count.total():10}")
    seconds.sort()
    print(f"CPU seconds over {len(seconds)} checkouts: median {seconds[len(seconds) // 2][0]:.3f}; the slowest:")
    print(*(f"  {spent:.2f} {name}" for spent, name in reversed(seconds[-3:])), sep="\n")


if __name__ == "__main__":
    main()
