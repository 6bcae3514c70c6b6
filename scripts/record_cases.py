"""Record the conformance cases again from a Claude Code client, and show what changed.

    python scripts/record_cases.py --client PATH/TO/claude [--only TEXT] [--write]

Exits 1 if anything differs. Run it without a network: docs/client.md says how.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from case_files import Case, markers_in, read_cases, write_files

HERE = Path(__file__).resolve().parent
MEMORY_ENTRY = re.compile(r"^Contents of (/.*?) \(.*\):\n\n", re.MULTILINE)


def texts_in(content: Any) -> Iterator[str]:
    """Tool calls and their results are left out: a file that Claude reads is not configuration."""
    match content:
        case str():
            yield content
        case list():
            yield from (text for item in content for text in texts_in(item))
        case dict() if not content.get("type", "").startswith("tool_"):
            yield from texts_in(content.get("text") or content.get("content"))


def memory_in(texts: list[str], root: Path) -> Iterator[dict[str, str]]:
    for block in [text for text in texts if MEMORY_ENTRY.search(text)][:1]:
        _, *parts = MEMORY_ENTRY.split(block[: block.rindex("</system-reminder>")])
        for path, text in zip(parts[::2], parts[1::2], strict=True):
            portable = (
                re.sub(r".*/capture-home-[^/]*", "~", path).replace(f"{root}/", "").replace(str(root.parent), "..")
            )
            yield {"path": portable, "text": text.strip()}


def observe(case: Case, capture: list[str], scratch: Path) -> dict[str, Any]:
    root, home = write_files(scratch / "repo", case["files"]), write_files(scratch / "home", case.get("home", {}))
    subprocess.run(["git", "init", "-q", root], check=True)
    folder = root / case.get("cwd", ".")
    flags = [f"--step=Read:{json.dumps({'file_path': str(folder / name)})}" for name in case.get("reads", [])]
    if case.get("plugin"):
        flags.append(f"--arg=--plugin-dir={root}")
        folder = write_files(scratch / "elsewhere", {})
    answer = json.loads(subprocess.check_output([*capture, folder, "--home", home, *flags]))
    if not answer["requests"]:
        sys.exit(f"{case['id']}: the client sent no request: {answer['stderr']}")
    first, last = (
        [*texts_in([r.get("system"), r["messages"]])] for r in (answer["requests"][0], answer["requests"][-1])
    )
    at_startup, in_the_end = markers_in("\n".join(first)), markers_in("\n".join(last))
    written = markers_in(json.dumps([case["files"], case.get("home")], ensure_ascii=False))
    other_lines = (line for text in first if not MEMORY_ENTRY.search(text) for line in text.split("\n"))
    return {
        "startup": sorted(at_startup),
        "after_reads": sorted(in_the_end - at_startup),
        "never": sorted(written - at_startup - in_the_end),
        "memory": list(memory_in(first, root)),
        "listing": [line for line in other_lines if line.startswith("- ") and markers_in(line)],
    }


def differences(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    """Order does not count, because the client's own is not stable."""
    for field, items in new.items():
        before, after = (
            {json.dumps(item, ensure_ascii=False) for item in side} for side in (old.get(field, []), items)
        )
        yield from (f"- {field}: {item[:200]}" for item in sorted(before - after))
        yield from (f"+ {field}: {item[:200]}" for item in sorted(after - before))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--client", required=True, help="the `claude` program")
    parser.add_argument("--cases", type=Path, default=HERE.parent / "fixtures" / "loading.jsonl")
    parser.add_argument("--only", default="", help="only the cases whose id holds this")
    parser.add_argument("--write", action="store_true", help="store what was observed")
    parser.add_argument("--capture", default=HERE / "capture_requests.py", help="another script with the same flags")
    arguments = parser.parse_args()
    cases, changed = read_cases(arguments.cases), 0
    chosen = [case for case in cases if arguments.only in case["id"]]
    for case in chosen:
        with tempfile.TemporaryDirectory(prefix="case-") as scratch:
            capture = [sys.executable, str(arguments.capture), "--client", arguments.client]
            observed = observe(case, capture, Path(scratch).resolve())
        if lines := list(differences(case.get("observed", {}), observed)):
            print(case["id"], *lines, sep="\n  ", flush=True)
            case["observed"], changed = observed, changed + 1
    if arguments.write:
        arguments.cases.write_text("".join(json.dumps(case, ensure_ascii=False) + "\n" for case in cases), "utf-8")
    print(f"{changed} of {len(chosen)} cases changed")
    return int(changed > 0)


if __name__ == "__main__":
    sys.exit(main())
