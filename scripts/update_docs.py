"""Rewrite the parts of the documentation that the tool produces. The tests fail if this would change anything.

A `console` block holds commands after `$ `, each followed by its output. They run in a scratch git
repository that holds fixtures/shop, with fixtures/plugin beside it and fixtures/home as the home directory.
The blocks of the README or a guide run one after another, in the place that GUIDES prepares.
A block after `<!-- from PATH -->` is that file. docs/rules.md is the rules' own pages.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from case_files import write_files

from claude_lint.client.transcripts import project_folder
from claude_lint.engine.registry import built_in_rules
from claude_lint.report.rule_page import page_of

ROOT = Path(__file__).resolve().parents[1]
CONSOLE = re.compile(r"(?<=^```console\n).*?(?=^```$)", re.MULTILINE | re.DOTALL)
INCLUDED = re.compile(r"(<!-- from (\S+) -->\n```\w+\n).*?(?=^```$)", re.MULTILINE | re.DOTALL)
COMMIT = "git init -qb main && git add -A && git -c user.name=A -c user.email=a@example.com commit -qm A"


def committed(folder: Path) -> Path:
    subprocess.run(COMMIT, shell=True, cwd=folder, env={**os.environ, "HOME": str(folder)}, check=True)
    return folder


def the_shop(scratch: Path) -> Path:
    return committed(scratch / "shop")


def a_project_with_sessions(scratch: Path) -> Path:
    samples = ROOT / "fixtures/transcripts"
    project = write_files(scratch / "app", json.loads((samples / "project.json").read_bytes()))
    sessions = {
        path.relative_to(samples / "sessions").as_posix(): path.read_bytes().replace(b"/home/dev/shop", bytes(project))
        for path in (samples / "sessions").rglob("*.*")
    }
    write_files(scratch / "home/.claude/projects" / project_folder(str(project)), sessions)
    return committed(project)


def a_company(scratch: Path) -> Path:
    for name, source in (("shop", "shop"), ("notes", "plugin")):
        committed(shutil.copytree(scratch / source, scratch / "company/repos" / name))
    return scratch / "company"


def a_clone(scratch: Path) -> Path:
    shutil.copytree(scratch / "shop", scratch / "claude-lint/fixtures/shop")
    return committed(scratch / "claude-lint")


GUIDES = {
    "README.md": a_clone,
    "first-pull-request.md": the_shop,
    "your-own-context.md": a_project_with_sessions,
    "rollout.md": a_company,
}


def replay(blocks: list[str], prepare: Callable[[Path], Path]) -> list[str]:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        shutil.copytree(ROOT / "fixtures", scratch, ignore=shutil.ignore_patterns("*.jsonl"), dirs_exist_ok=True)
        write_files(scratch / "home", {".gitconfig": "[user]\nname = A\nemail = a@example.com\n"})
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        environment, folder = {"PATH": path, "HOME": f"{scratch}/home", "LANG": "C.UTF-8"}, prepare(scratch)

        def shown(command: str) -> str:
            run = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True)
            if run.returncode > 1:
                raise RuntimeError(f"`{command}` failed: {run.stderr.decode()}")
            return f"$ {command}\n{(run.stdout + run.stderr).decode()}".replace(str(scratch), "/home/dev")

        return ["".join(map(shown, re.findall(r"^\$ (.*)", block, re.MULTILINE))) for block in blocks]


def rules_page() -> str:
    rules = built_in_rules()
    rows = "".join(
        f"| {rule.code} | [{rule.name}](#{rule.name}) | {rule.summary}{' †' * rule.is_silent_failure} |\n"
        for rule in rules
    )
    return (
        "<!-- Written by scripts/update_docs.py from each rule's docstring and examples. -->\n\n# Rules\n\n"
        "An **error** is certainly broken. A **warning** is waste or a likely mistake. A **note** is often\n"
        "deliberate or rests on a guess, and fails no run. `claude-lint rule NAME` prints one page.\n"
        "† marks the **silent failures**: configuration that does not do what it says.\n\n"
        f"| Code | Rule | What it finds |\n|---|---|---|\n{rows}\n" + "\n".join(page_of(rule, "##") for rule in rules)
    )


def pages() -> list[Path]:
    return [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def refreshed(page: Path) -> str:
    if page.name == "rules.md":
        return rules_page()
    text = page.read_text("utf-8")
    blocks = CONSOLE.findall(text)
    runs = [blocks] if page.name in GUIDES else [[block] for block in blocks]
    outputs = (output for run in runs for output in replay(run, GUIDES.get(page.name, the_shop)))
    text = CONSOLE.sub(lambda _: next(outputs), text)
    return INCLUDED.sub(lambda block: block[1] + (ROOT / block[2]).read_text("utf-8"), text)


if __name__ == "__main__":
    for page in pages():
        page.write_text(refreshed(page), "utf-8")
