"""The snippets that `init` prints. Each runs as it is."""

import json
import re
import shlex

from claude_lint.report.provenance import Provenance

_HOOK_FROM_REPOSITORY = """\
repos:
  - repo: {url}
    rev: "{commit}"
    hooks:
      - id: claude-lint
"""

_LOCAL_HOOK = """\
repos:
  - repo: local
    hooks:
      - id: claude-lint
        name: claude-lint
        entry: claude-lint check --staged
        pass_filenames: false
        always_run: true
        stages: [pre-commit, pre-merge-commit, manual]
"""

_WORKFLOW = """\
To check every pull request, save this as .github/workflows/claude-lint.yml.

name: claude-lint
on: pull_request
permissions:
  contents: read
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
"""

_NO_WORKFLOW = """\
This copy of claude-lint did not come from a place that colleagues or CI can reach.
For snippets that work there too, install it from a git host and run `claude-lint init --snippets`.
"""


def render(source: Provenance, folder: str) -> str:
    baseline = "claude-lint --write-baseline" + ("" if folder == "." else f" {shlex.quote(folder)}")
    parts = (
        "To check every commit, add this to .pre-commit-config.yaml.\n",
        _hook(source) + ("" if folder == "." else f"        args: [{_yaml(folder)}]\n"),
        _workflow(source, folder),
        f"To accept today's findings and see only new ones, run `{baseline}`.\n",
    )
    return "\n".join(parts)


def _hook(source: Provenance) -> str:
    if source.commit:
        return _HOOK_FROM_REPOSITORY.format(url=_yaml(source.local_path or source.url), commit=source.commit)
    if source.url:
        return f"{_LOCAL_HOOK}        language: python\n        additional_dependencies: [{_yaml(source.url)}]\n"
    return f"{_LOCAL_HOOK}        language: system\n"


def _workflow(source: Provenance, folder: str) -> str:
    if project := source.project_on("github.com"):
        inputs = "" if folder == "." else f"        with:\n          path: {_yaml(folder)}\n"
        return f"{_WORKFLOW}      - uses: {project}@{source.commit}\n{inputs}"
    if not source.url or source.local_path:
        return _NO_WORKFLOW
    commands = (["pipx", "install", source.requirement], ["claude-lint", "check", "--format", "github", folder])
    return _WORKFLOW + "".join(f"      - run: {_yaml(shlex.join(command))}\n" for command in commands)


def _yaml(text: str) -> str:
    """Quoted, unless it is plainly an address or a command."""
    is_plain = re.fullmatch(r"[\w/][\w/.@+ -]*(?::/[\w/.@+ -]*)?", text) and re.search("[/ ]", text)
    return text if is_plain else json.dumps(text, ensure_ascii=False)
