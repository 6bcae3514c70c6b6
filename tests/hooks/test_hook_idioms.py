"""Small scripts in every language, kept in the text files beside this one.

Each starts with `=== EXTENSION EVENT EXPECTED title`. The sizes were recorded by running the scripts on FILES.
In bounds.txt, `RIGHT/GIVEN` marks a script whose answer is looser than the right one.
"""

import json
import re
from pathlib import Path

import pytest
from hook_helpers import analyse
from hypothesis import given, settings
from hypothesis import strategies as st

from claude_lint.client.events import OUTPUT_CAP
from claude_lint.hooks import Bound, Invocation
from claude_lint.tree.memory import MemoryTree


def bullets(word, count):
    return "".join(f'- {word} item {n}: keep the "{word}" path\\name short and tested.\n' for n in range(count))


RULES = [
    {"id": f"R{n}", "level": "must" if n % 2 else "may", "text": f"Rule number {n} says something useful."}
    for n in range(6)
]
FILES = {
    "docs/guide.md": f"# Guide\n\n{bullets('intro', 4)}\n## Now\n{bullets('now', 5)}\n## Later\n{bullets('later', 25)}",
    "docs/notes.md": "# Notes\n" + bullets("note", 12),
    "docs/deep/more.md": "# More\n" + bullets("more", 6),
    "rules.toml": f'[team]\nmotto = "{"Ship small. " * 9}"\n',
    "data.json": json.dumps({"version": "1.2.3", "rules": RULES}, indent=2),
}
INTERPRETERS = {"sh": "bash", "py": "python3", "js": "node", "mjs": "node", "ts": "npx tsx"}


def scripts(name):
    text = Path(__file__).with_name(name).read_text("utf-8")
    found = re.findall(r"^=== (\w+) (\w+) (\S+) ([^\n]*)\n(.*?)(?=^=== |\Z)", text, re.M | re.S)
    return [
        pytest.param(kind, event, wanted, code, id=f"{kind}: {title}") for kind, event, wanted, title, code in found
    ]


def inject(kind, event, code):
    path = f".claude/hooks/h.{kind}"
    invocation = Invocation(event, f'{INTERPRETERS[kind]} "$CLAUDE_PROJECT_DIR/{path}"')
    return analyse(invocation, MemoryTree({**FILES, path: code}))


@pytest.mark.parametrize(("kind", "event", "size", "code"), scripts("sizes.txt") + scripts("computed.txt"))
def test_no_number_is_wrong(kind, event, size, code):
    injection = inject(kind, event, code)
    assert len(injection.certain.strip()) <= int(size)
    if injection.bound is Bound.EXACT:
        assert len(injection.text) == int(size)
    if injection.bound is Bound.AT_MOST:
        assert len(injection.text) + injection.unseen_chars >= int(size)
    saved_on_windows = inject(kind, event, "\ufeff" + code.replace("\n", "\r\n"))
    assert (saved_on_windows.bound, saved_on_windows.text) == (injection.bound, injection.text)


@pytest.mark.parametrize(("kind", "event", "size", "code"), scripts("sizes.txt"))
def test_literal_text_and_printed_files_are_sized(kind, event, size, code):
    assert abs(len(inject(kind, event, code).text) - int(size)) <= max(40, int(size) / 10)


@pytest.mark.parametrize(("kind", "event", "bounds", "code"), scripts("bounds.txt"))
def test_output_that_depends_on_the_run_is_classified(kind, event, bounds, code):
    injection, right = inject(kind, event, code), bounds.partition("/")[0]
    open_ended = "large" if injection.is_commonly_large else "open"
    given = open_ended if injection.bound is Bound.OPEN_ENDED else injection.bound
    assert given in (right, "unknown") or {given, right} == {"open", "large"}
    assert given == bounds.rpartition("/")[2]
    assert injection.loss is None


SEEDS = [param.values for name in ("sizes.txt", "computed.txt", "bounds.txt") for param in scripts(name)]
ODD_TOKENS = ["", "0", "999999999", '"', "`", "\\", "$(", "<<", "{", "\0", "\r", "\\ud800", "\U00100001"]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(SEEDS), st.data())
def test_a_mutated_script_gets_an_answer(seed, data):
    kind, event, _, code = seed
    tokens = re.findall(r"\w+|\s+|.", code)
    edits = st.tuples(st.integers(0, len(tokens) - 1), st.sampled_from(ODD_TOKENS + tokens))
    for index, token in data.draw(st.lists(edits, min_size=1, max_size=3)):
        tokens[index] = token
    injection = inject(kind, event, "".join(tokens))
    assert len(injection.text.encode().decode()) <= OUTPUT_CAP
    assert len(injection.certain) <= len(injection.text)
