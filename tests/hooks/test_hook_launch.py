"""From the command to the script, and what happens at the fence and at the limits."""

import subprocess
import sys

import pytest
from hook_helpers import analyse

from claude_lint.hooks import Bound, BrokenScript, Invocation
from claude_lint.tree.memory import Executable, Link, MemoryTree

FILES = {
    "a.py": "print('hi')",
    "a.ts": "const word: string = 'hi'; console.log(word)",
    "a.js": "console.log('hi')",
    "tools/a.sh": Executable("#!/usr/bin/env bash\necho hi"),
    "uv.py": Executable("#!/usr/bin/env -S uv run --script\nprint('hi')"),
    "bare": Executable("echo hi"),
    "plain.sh": "#!/bin/sh\necho hi",
    "crlf.sh": Executable("#!/bin/sh\r\necho hi\r\n"),
    "bom.sh": Executable("\ufeff#!/bin/sh\necho hi"),
    "empty.sh": Executable(""),
    "calls.sh": "./absent.sh",
    "outside.md": Link("/elsewhere/notes.md"),
    ".gitignore": "*.local.sh\n/generated/\n!kept.local.sh\n",
}


def inject(command, files=FILES, root="/project", **options):
    return analyse(Invocation("SessionStart", command, **options), MemoryTree(files, root))


@pytest.mark.parametrize(
    "command",
    [
        "/usr/bin/env A=1 python3.12 -u a.py",
        "uv run --with rich --quiet a.py",
        "uv run python -m a",
        '"$CLAUDE_PROJECT_DIR"/.venv/bin/python a.py',
        "npx -y tsx a.ts",
        "bun run a.ts",
        "deno run --allow-read a.ts",
        "timeout 5 node --no-warnings a",
        'cd "$(git rev-parse --show-toplevel)/tools" && ./a.sh',
        "bash -euo pipefail -c 'exec tools/a.sh'",
        "./uv.py",
        "./bare",
        "sh crlf.sh",
    ],
)
def test_the_script_is_found(command):
    injection = inject(command)
    assert (injection.bound, injection.text, injection.broken_script) == (Bound.EXACT, "hi", None)


def test_args_and_the_plugin_root():
    assert inject("bash", args=("${CLAUDE_PLUGIN_ROOT}/a.sh",), plugin_root="tools").text == "hi"
    assert inject("echo", args=("$HOME; *",)).text == "$HOME; *"
    assert inject("$CLAUDE_PROJECT_DIR/a.sh", folder="tools").text == "hi"


@pytest.mark.parametrize(
    ("command", "path", "fault"),
    [
        ("$CLAUDE_PROJECT_DIR/tools/absent.sh", "tools/absent.sh", "missing"),
        ("python3 absent.py || true", "absent.py", "missing"),
        ("./kept.local.sh", "kept.local.sh", "missing"),
        ("./plain.sh", "plain.sh", "not-executable"),
        ("./crlf.sh", "crlf.sh", "crlf"),
        ("./bom.sh", "bom.sh", "bom"),
    ],
)
def test_a_script_that_cannot_start(command, path, fault):
    assert inject(command).broken_script == BrokenScript(path, fault)


@pytest.mark.parametrize(
    "command",
    [
        "[ -f absent.sh ] && ./absent.sh",
        "make hook && ./absent.sh",
        "~/hooks/absent.sh",
        "node_modules/.bin/tool",
        "node dist/hook.js",
        "./mine.local.sh",
        "generated/hook.sh",
        "some-program",
        "bun run lint",
        "bash plain.sh",
        "chmod +x plain.sh && ./plain.sh",
        "./absent.sh || tools/a.sh",
        "bash calls.sh",
        "./empty.sh",
        "$CLAUDE_PLUGIN_ROOT/hook.sh",
    ],
)
def test_a_script_that_may_start(command):
    assert inject(command).broken_script is None


@pytest.mark.parametrize("path", ["outside.md", "../notes.md", "/project/a.py", ".git/config"])
def test_nothing_past_the_fence_is_read(path):
    injection = inject(f"cat {path}")
    assert (injection.bound, injection.text) == (Bound.UNKNOWN, "")


@pytest.mark.parametrize(
    ("command", "options"),
    [
        (r"python .\a.py", {}),
        (r'python "%CLAUDE_PROJECT_DIR%\a.py"', {}),
        (r'& node "$env:CLAUDE_PROJECT_DIR\a.js"', {"is_powershell": True}),
        ("node", {"args": (r"${CLAUDE_PROJECT_DIR}\a.js",)}),
    ],
)
def test_a_command_for_windows_finds_its_script(command, options):
    assert inject(command, **options).text == "hi"


def test_a_command_for_windows_is_checked_in_its_own_terms():
    assert inject("if (Test-Path x.ps1) { ./x.ps1 }", is_powershell=True).broken_script is None
    assert inject("./x.ps1", {"x.ps1": "Write-Output hi"}, is_powershell=True).broken_script is None
    assert inject(r"python tools\absent.py").broken_script == BrokenScript("tools/absent.py", "missing")


def test_a_path_into_one_checkout_is_broken_elsewhere():
    files = {".claude/a.sh": Executable("")}
    assert inject("sh /Users/kim/app/.claude/a.sh", files).broken_script == BrokenScript(".claude/a.sh", "absolute")
    assert inject("/Users/kim/.claude/a.sh", files).broken_script.fault == "personal"
    assert inject("cd /Users/kim/app && make", files).broken_script.fault == "personal"
    assert inject("/home/linuxbrew/.linuxbrew/bin/tool", files).broken_script is None


def test_the_answer_does_not_depend_on_the_checkout():
    assert inject("pwd", root="/a") == inject("pwd", root="/some/where/else")


def test_the_evidence_is_the_line_responsible():
    files = {
        "a.sh": "echo 文字\r\nif true; then\r\n  d=$(git diff)\r\nfi\r\necho $d",
        "b.py": "print(1)\nprint('a' * 9)",
    }
    injection = inject("sh a.sh", files)
    assert (injection.cause, injection.evidence.line, injection.evidence.text) == ("git diff", 3, "d=$(git diff)")
    assert inject("python3 b.py", files).evidence.line == 2
    assert inject("git diff").evidence is None


DOUBLINGS = "".join(f"f{n}() {{ f{n + 1}; f{n + 1}; }}\n" for n in range(20))


@pytest.mark.parametrize(
    ("interpreter", "code"),
    [
        ("sh", DOUBLINGS + "f0"),
        ("sh", "x=a\n" + "x=$x$x\n" * 99),
        ("sh", "#" * 200_000),
        ("sh", "".join(f"v{n}=1\n" for n in range(2000)) + "(:)\n" * 1000),
        ("sh", "sh ./script"),
        ("sh", ". ./script"),
        ("sh", "echo " + "$(" * 3000 + ")" * 3000),
        ("python3", "a = [1]\n" + "a = [a, a]\n" * 99),
        ("python3", "print(0x" + "f" * 9000 + ")"),
        ("python3", "print(" + "[" * 5000 + "]" * 5000 + ")"),
        ("node", "console.log("),
        ("node", "(function (undefined) { console.log(1) })()"),
    ],
    ids=lambda value: value[:20],
)
def test_past_a_limit_the_answer_is_unknown(interpreter, code):
    assert inject(f"{interpreter} ./script", {"script": code}).bound is Bound.UNKNOWN


@pytest.mark.parametrize(
    ("command", "options", "paths"),
    [
        ("python3 a.py && ./tools/a.sh", {}, ("a.py", "./tools/a.sh")),
        ("uv run ./a.py", {}, ("./a.py",)),
        ("node", {"args": ("a.js",)}, ("a.js",)),
        ('cd "$CLAUDE_PROJECT_DIR" && python3 a.py', {}, ()),
        ('sh "$CLAUDE_PROJECT_DIR"/calls.sh', {}, ()),
        ('uv run --directory "$CLAUDE_PROJECT_DIR" a.py', {}, ()),
    ],
)
def test_relative_paths_are_those_of_the_command_itself(command, options, paths):
    assert inject(command, **options).relative_paths == paths


@pytest.mark.parametrize(
    ("command", "script"),
    [
        ("sh ${CLAUDE_PLUGIN_ROOT}/gone.sh", BrokenScript("kit/gone.sh", "missing")),
        ("cat ${CLAUDE_PLUGIN_ROOT}/gone.md", BrokenScript("kit/gone.md", "missing")),
        ("sh ${CLAUDE_PLUGIN_ROOT}/a.sh", BrokenScript("kit/lib.sh", "missing")),
        ("sh ./a.sh", BrokenScript("a.sh", "beside")),
        ("sh ${CLAUDE_PLUGIN_ROOT}/careful.sh", None),
        ("sh ${CLAUDE_PLUGIN_ROOT}/quiet.sh", None),
        ("sh scripts/users-own.sh", None),
    ],
)
def test_a_plugin_has_only_what_it_ships(command, script):
    files = {
        "kit/a.sh": '. "$CLAUDE_PLUGIN_ROOT/lib.sh"',
        "kit/careful.sh": "f=${0%/*}/b; [ -f $f ] && . $f",
    }
    files["kit/quiet.sh"] = 'cat "$CLAUDE_PLUGIN_ROOT/notes.md" 2> /dev/null'
    assert inject(command, files, folder="/elsewhere", plugin_root="kit", is_in_plugin=True).broken_script == script


def test_the_scripts_are_those_started_sourced_and_imported():
    files = {"a.sh": ". ./lib.sh; python3 b.py; cat c.md", "lib.sh": "", "b.py": "import d", "c.md": "", "d.py": ""}
    injection = inject("sh a.sh", files)
    assert (injection.scripts, injection.printed_files) == (("a.sh", "lib.sh", "b.py", "d.py"), ("c.md",))


def test_a_high_code_point_after_a_brace_does_not_crash_the_parser():
    assert inject("echo a {\U000e0001}").text == "a {\U000e0001}"


def test_importing_the_package_loads_no_parser():
    code = (
        "import sys, claude_lint.hooks; print([m for m in sys.modules if 'tree_sitter' in m or 'flow' in m.split('.')])"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"
