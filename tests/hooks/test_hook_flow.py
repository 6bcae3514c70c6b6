"""What always arrives, what may, and what cannot."""

import pytest
from hook_helpers import analyse

from claude_lint.hooks import Bound, Invocation
from claude_lint.tree.memory import MemoryTree


def inject(interpreter, code, event="SessionStart"):
    tree = MemoryTree({"h.x": code, ".gitignore": "*.local.md\nstate/\n", "a.md": "hi", "big.md": "- a line\n" * 500})
    return analyse(Invocation(event, f"{interpreter} h.x"), tree)


@pytest.mark.parametrize(
    ("interpreter", "code"),
    [
        ("sh", 'command -v jq > /dev/null || exit 0; [ "$OFF" = 1 ] && exit 0; cat a.md'),
        ("sh", "say() { echo $1; }; if [ -f a.md ]; then say hi; else cat big.md; fi"),
        ("python3", "try:\n  text = open('a.md').read()\nexcept OSError:\n  text = ''\nprint(text)"),
        ("python3", "def add(parts): parts.append('hi')\nparts = []\nadd(parts)\nprint(''.join(parts))"),
        ("node", "main(); function main() { if (process.env.OFF) return; console.log('hi') }"),
        ("pwsh -File", "function Say($Word) { Write-Output $word }\nSay 'hi'"),
        ("pwsh -File", "$t = 'hi'\n@\"\n \n$t\n\"@"),
        ("pwsh -File", '$text = Get-Content -Raw (Join-Path $PSScriptRoot "a.md")\n"$text"'),
    ],
)
def test_what_every_ordinary_run_prints_is_exact(interpreter, code):
    injection = inject(interpreter, code)
    assert (injection.bound, injection.text, injection.certain) == (Bound.EXACT, "hi", "hi")


@pytest.mark.parametrize(
    ("interpreter", "code"),
    [
        ("python3", "import sys\nif 'tax' in sys.stdin.read(): print('hi')"),
        ("node", "if (process.env.DEBUG) process.stdout.write('hi')"),
        ("sh", "[ -f notes.local.md ] && echo hi; true"),
        ("sh", "[ -d state ] || exit 0; echo hi"),
        ("sh", '[ "$CLAUDE_CODE_REMOTE" = true ] || exit 0; echo hi'),
        ("pwsh -File", "if ($env:TEAM -match 'web') { Write-Host 'hi' }"),
    ],
)
def test_what_depends_on_the_run_is_only_a_bound(interpreter, code):
    injection = inject(interpreter, code)
    assert (injection.bound, injection.text, injection.certain) == (Bound.AT_MOST, "hi", "")


@pytest.mark.parametrize(
    ("interpreter", "code"),
    [
        ("sh", "cat notes.local.md; true"),
        ("sh", "grep a big.md"),
        ("sh", "finish() { cat big.md; }; trap finish EXIT"),
        ("python3", "import helpers\nhelpers.main()"),
        ("sh", "jq -r .prompt"),
        ("pwsh -File", "Get-Content absent.md\nGet-Content big.md"),
        (
            "python3",
            "print(''.join(l.title() for l in open('big.md').read().splitlines() if 'x' in l))",
        ),
    ],
)
def test_what_is_computed_or_not_read_is_unknown(interpreter, code):
    injection = inject(interpreter, code)
    assert (injection.bound, injection.text) == (Bound.UNKNOWN, "")


@pytest.mark.parametrize(
    ("interpreter", "code"),
    [
        ("sh", "echo a >&2; echo b > log; x=$(echo c); echo d | logger"),
        ("sh", "exec > log; echo a"),
        ("sh", "printf -v text %s a"),
        ("node", "console.log('a'); process.exitCode = 1"),
        ("sh", '[ "$1" = "--help" ] && cat big.md; exit 0'),
        ("python3", "import sys\nprint('a', file=sys.stderr)\ndef unused(): print('b')"),
        ("pwsh -File", "$x = 'a'\n[Console]::Error.WriteLine($x)\ngit status | Out-Null"),
    ],
)
def test_what_cannot_reach_the_model_is_exactly_nothing(interpreter, code):
    injection = inject(interpreter, code)
    assert (injection.bound, injection.text) == (Bound.EXACT, "")


@pytest.mark.parametrize(
    ("interpreter", "code"),
    [
        ("pwsh -File", "foreach ($w in @('h' + 'i')) { switch ($env:TEAM) { 'web' { $w } } }"),
        ("node", "console.log(require('fs').readFileSync('big.md').split('\\n').filter(l => l[0] > 'x').join(''))"),
        ("sh", "git tag | while read -r tag; do echo hi; done"),
    ],
)
def test_a_loop_that_picks_or_has_unknown_turns_is_not_counted_in_full(interpreter, code):
    injection = inject(interpreter, code)
    assert (injection.bound, injection.certain) == (Bound.UNKNOWN, "")
    assert 0 < len(injection.text) < 20


def test_arithmetic_on_an_unknown_number_repeats_nothing():
    injection = inject("python3", "import sys\nprint(len(sys.stdin.read()) * 100)")
    assert (injection.bound, injection.unseen_chars) == (Bound.UNKNOWN, 0)


def test_a_job_that_the_arguments_may_rule_out_is_not_reported():
    code = "all=1; while [ $# -gt 0 ]; do all=0; shift; done; echo hi; [ $all = 1 ] && cat big.md; exit 0"
    injection = analyse(Invocation("SessionStart", "sh h.x --brief"), MemoryTree({"h.x": code, "big.md": "a\n" * 999}))
    assert (injection.bound, injection.text.strip()) == (Bound.UNKNOWN, "hi")


def test_powershell_has_the_same_faults():
    assert "only from" in inject("pwsh -File", '@{ additionalContext = "hi" } | ConvertTo-Json').loss.reason
    guard = '$call = [Console]::In.ReadToEnd() | ConvertFrom-Json\nif ($call.command -match "rm") {\n%s\n}'
    injection = inject("pwsh -File", guard % 'Write-Error "Blocked"; exit 1', "PreToolUse")
    assert ("status 1" in injection.toothless.reason, injection.missing_inputs[0].name) == (True, ".command")
    assert inject("pwsh -File", guard % 'Write-Error "Blocked"; exit 2', "PreToolUse").toothless is None
