"""Small scripts in every language, kept in the text files beside this one.

Each starts with `=== EXTENSION EVENT EXPECTED title`. The sizes were recorded by running the scripts on FILES.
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


@pytest.mark.parametrize(("kind", "event", "size", "code"), scripts("sizes.txt"))
def test_the_size_is_what_a_run_gave(kind, event, size, code):
    injection = inject(kind, event, code)
    assert abs(len(injection.text) - int(size)) <= max(40, int(size) / 10)
    assert inject(kind, event, "\ufeff" + code.replace("\n", "\r\n")).text == injection.text


@pytest.mark.parametrize(("kind", "event", "size", "code"), scripts("computed.txt"))
def test_what_is_computed_is_at_least_its_known_part(kind, event, size, code):
    injection = inject(kind, event, code)
    assert injection.bound in (Bound.UNKNOWN, Bound.OPEN_ENDED)
    assert len(injection.certain) <= int(size)


@pytest.mark.parametrize(("kind", "event", "bound", "code"), scripts("bounds.txt"))
def test_output_that_depends_on_the_run_is_classified(kind, event, bound, code):
    injection = inject(kind, event, code)
    open_ended = "large" if injection.is_commonly_large else "open"
    assert (open_ended if injection.bound is Bound.OPEN_ENDED else injection.bound) == bound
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
