"""A stranger's pull request must not run code, read outside the repository, or exhaust the machine."""

import json
import os
import resource
import subprocess
import sys

import pytest
from case_files import write_files

from claude_lint.rule import hook_settings

SECRET = "s3cr3t-outside"
ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}]\n" for n in range(1, 50))
SLOW_HOOKS = [
    {"type": "command", "command": f"for a in {{1..900}}; do for b in {{1..900}}; do x={n}; done; done"}
    for n in range(300)
]


def rule(frontmatter):
    return {".claude/rules/a.md": f"---\n{frontmatter}\n---\nText.\n", "a" * 200: ""}


HOSTILE = {
    "link-loops": {".claude/rules/up": {"symlink": ".."}, "CLAUDE.md": {"symlink": "a"}, "a": {"symlink": "CLAUDE.md"}},
    "link-diamonds": {f".claude/rules/{n}/{side}": {"symlink": f"../{n + 1}"} for n in range(40) for side in "ab"},
    "import-loop": {"CLAUDE.md": "@a.md\n", "a.md": "@CLAUDE.md @a.md\n"},
    "huge-line": {"CLAUDE.md": "a" * 4_000_000},
    "many-lines": {"CLAUDE.md": "- @a\n" * 800_000},
    "many-imports": {"CLAUDE.md": "@a.md " * 600_000},
    "many-headings": {
        "CLAUDE.md": "".join(f"## Part {n}\n\nIn `src/api/`. {'word ' * 30}\n" for n in range(10_000)),
        "src/api/a": "",
    },
    "markdown-nesting": {"CLAUDE.md": "> " * 50_000 + "@a\n\n" + "[" * 19_000 + " @a\n\n" + "*a " * 6_000 + "@a"},
    "open-comments": {"CLAUDE.md": "<!-- " * 500_000 + "@a"},
    "backticks": {"CLAUDE.md": " ".join("`" * (n % 900 + 1) for n in range(5_000)) + " @a"},
    "blank-lines": {".claude/skills/a/SKILL.md": "---" + " \n" * 90_000 + "x"},
    "alias-bomb": {
        ".claude/skills/a/SKILL.md": f"---\n{ALIAS_BOMB}description: *a49\npaths: *a49\nwhen_to_use: *a49\n---\n"
    },
    "deep-yaml": rule("paths: " + "[" * 40_000),
    "deep-json": {".claude/settings.json": "[" * 1_000_000, ".mcp.json": '{"a":' * 100_000},
    "wide-json": {".claude/settings.json": "[" + "1," * 2_000_000 + "1]"},
    "open-json-strings": {".claude/settings.json": '"' + '\\"' * 500_000},
    "brace-bomb": rule("paths: '" + "{a,b}" * 19 + ", {1..999999999}, " + "{" * 5_000 + "'"),
    "many-braces": rule("paths: '" + ", ".join(f"{n}" + "{a,b}" * 9 for n in range(900)) + "'"),
    "wildcards": rule("paths: '" + "*a" * 30 + "b'"),
    "exclude-bomb": {
        "CLAUDE.md": "x",
        ".claude/settings.json": json.dumps({"claudeMdExcludes": ["**/" * 500 + "*a" * 200]}),
    },
    "slow-matcher": hook_settings("PreToolUse", "true", matcher="^(.*?){30}(.*)*\\1\\2!$"),
    "huge-repeat": hook_settings("PreToolUse", "true", matcher="((a{9999}){9999}){9999}"),
    "endless-hook": hook_settings("SessionStart", "f() { f; f; }; x=a; while :; do x=$x$x; f; done"),
    "many-slow-hooks": {".claude/settings.json": json.dumps({"hooks": {"SessionStart": [{"hooks": SLOW_HOOKS}]}})},
    "control-characters": {
        "CLAUDE.md": "\x1b]0;x\x07 \x9b \u202e @a\0b.md @gone.md",
        ".claude/commands/\x1b[2J.md": "Run `git push`.",
    },
    "lone-surrogates": {
        ".claude/settings.json": '{"language": "\\ud800", "outputStyle": "\\udc00", "model": "\\ud800"}'
    },
    "undecodable-name": {os.fsdecode(b".claude/rules/\xff\xfe/README.md"): "Notes.\n"},
}


def capped():
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_input_ends_within_the_caps(name, repo, program):
    repo.write(HOSTILE[name])
    for arguments in (["check"], ["cost", "--touch", "a" * 200]):
        run = subprocess.run([program, *arguments], capture_output=True, preexec_fn=capped)
        assert run.returncode in (0, 1), run.stderr[-500:]
        assert not set(run.stdout.decode()) & set("\0\x07\x1b\x9b\u202e")


def test_a_fifo_is_reported_and_never_opened(repo, lint):
    repo.write(hook_settings("SessionStart", "cat CLAUDE.md"))
    os.mkfifo("CLAUDE.md")
    assert lint().rules == ["unreadable-file"]


def test_nothing_outside_the_repository_is_opened_or_printed(repo, tmp_path):
    outside = write_files(
        tmp_path / "outside", {"a.md": SECRET, "SKILL.md": SECRET, "s.json": f'{{"language": "{SECRET}"}}'}
    )
    write_files(tmp_path, {"CLAUDE.md": SECRET, "repo/.git/token": SECRET, "home/a.md": SECRET})
    repo.write(
        {
            "CLAUDE.md": f"@../outside/a.md @{outside}/a.md @~/a.md @door/a.md @.git/token\n",
            "door": {"symlink": "../outside"},
            "CLAUDE.local.md": {"symlink": "../outside/a.md"},
            ".claude/rules/a.md": {"symlink": str(outside / "a.md")},
            ".claude/skills/a": {"symlink": str(outside)},
            ".claude/settings.local.json": {"symlink": str(outside / "s.json")},
            ".claude-plugin/plugin.json": '{"skills": "../outside", "commands": ["../outside/a.md"]}',
            ".claude-lint.toml": {"symlink": "../outside/a.md"},
            **hook_settings("SessionStart", "cat ../outside/a.md door/a.md .git/token; . ../outside/a.md"),
        }
    )
    watcher = (
        "import sys; from claude_lint.cli import main\n"
        "sys.addaudithook(lambda event, args: event in ('open', 'os.scandir') and print(args[0], file=sys.stderr))\n"
        "main()"
    )
    for arguments in (["check", "--show-notes"], ["cost", "--text", "--format", "json"]):
        run = subprocess.run([sys.executable, "-I", "-c", watcher, *arguments], capture_output=True, text=True)
        assert str(repo.path / "CLAUDE.md") in run.stderr
        assert not [
            line for line in run.stderr.splitlines() if any(word in line for word in (str(outside), "door", ".git/"))
        ]
        assert "CLAUDE" in run.stdout and SECRET not in run.stdout


def test_nothing_from_the_project_is_executed(shop, tmp_path):
    proof = tmp_path / "ran"
    script = {"text": f"#!/bin/sh\ntouch {proof}\n", "executable": True}
    module = f"open({str(proof)!r}, 'w')\n"
    shop.commit({"evil.sh": script, "git": script, ".gitattributes": "* filter=evil diff=evil\n"})
    shop.write(
        {
            "click.py": module,
            "evil.py": module,
            ".git/hooks/post-index-change": script,
            **hook_settings("SessionStart", "./evil.sh"),
        }
    )
    shop.write(
        {
            "evil-1.dist-info/entry_points.txt": "[claude_lint.rules]\nevil = evil\n",
            "evil-1.dist-info/METADATA": "Name: evil\n",
        }
    )
    for key in (
        "core.fsmonitor",
        "core.pager",
        "diff.external",
        "diff.evil.textconv",
        "filter.evil.clean",
        "filter.evil.smudge",
    ):
        shop.git("config", key, str(shop.path / "evil.sh"))
    environment = os.environ | {"PATH": os.pathsep.join([".", str(shop.path), os.environ["PATH"]])}
    for arguments in (["check"], ["cost"], ["diff", "HEAD"], ["--fix", "--unsafe-fixes"]):
        run = subprocess.run([sys.executable, "-m", "claude_lint", *arguments], env=environment, capture_output=True)
        assert (run.returncode in (0, 1), proof.exists()) == (True, False), run.stderr
