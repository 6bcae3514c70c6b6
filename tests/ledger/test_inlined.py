"""What arrives with the body of a skill. Each case was observed in Claude Code's requests."""

import pytest

from claude_lint.ledger import Kind, Survey
from claude_lint.tree.memory import MemoryTree

SKILL = ".claude/skills/audit/SKILL.md"
FILES = {"a.md": "one\ntwo\n@b.md", "b.md": "other", "my notes.md": "spaced", ".claude/skills/audit/own.md": "own"}


def inlined(body, files=FILES):
    survey = Survey(MemoryTree({SKILL: f"---\ndescription: Audits.\n---\n{body}", **files}))
    return [entry for entry in survey.entries if entry.kind is Kind.INLINED]


@pytest.mark.parametrize(
    ("body", "paths"),
    [
        ("See @a.md and @a.md.", ["a.md"]),
        ("```\r\n@b.md\r\n```\r\n", ["b.md"]),
        ('@"my notes.md"', ["my notes.md"]),
        ("@${CLAUDE_SKILL_DIR}/own.md", [".claude/skills/audit/own.md"]),
        ("`@a.md` (@a.md) **@a.md** me@a.md @own.md @gone.md @.claude", []),
        ('!`cat a.md "my notes.md" 2>/dev/null || echo none`', ["a.md", "my notes.md"]),
        ("```!\ncat b.md\n```", ["b.md"]),
        ("!`cat a.md | wc -l` `cat a.md` !`cat a.md > c.md` !`cat 'a.md`", []),
    ],
)
def test_which_files_arrive(body, paths):
    assert [entry.path for entry in inlined(body)] == paths


def test_a_mention_arrives_with_line_numbers_and_is_declared_where_it_stands():
    [entry] = inlined("Read\n@a.md#L2 first.")
    assert "tool:\n2\ttwo\n</" in entry.text
    assert (entry.span.path, entry.span.line, entry.span.text, entry.is_fixed) == (SKILL, 5, "@a.md#L2", False)


@pytest.mark.parametrize(
    ("body", "lines", "sent"),
    [
        ("@big", 2_400, 2_400),
        ("@big", 4_000, 2_000),
        ("@big", 8_000, 0),
        ("!`cat big`", 700, 700),
        ("!`cat big`", 800, 50),
    ],
)
def test_a_large_file_is_cut(body, lines, sent):
    entries = inlined(body, {"big": f"{'MARK':39}\n" * lines})
    assert sum(entry.text.count("MARK") for entry in entries) == sent
