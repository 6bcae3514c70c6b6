"""The public interface. Names may be added to these lists, and none may leave them."""

import re
from operator import attrgetter

from claude_lint import api, testing
from claude_lint.tree.memory import MemoryTree

RELEASED = (
    "Context Document Edit Entry Example Executable Finding Fix Ledger Link LintError Options Problem Related Result "
    "Rule Severity Source Span Survey When add_to_frontmatter check cost"
)


def test_the_exported_names():
    added = "Config Frontmatter Node Origin Project Settings Size"
    assert sorted(api.__all__) == sorted(f"{RELEASED} {added}".split())
    assert all(hasattr(api, name) for name in api.__all__)
    assert testing.__all__ == ["check_examples", "findings_in"]


def test_every_member_in_the_manuals_table_exists(checkout):
    survey = api.Survey(MemoryTree({"CLAUDE.md": "---\nowner: us\n---\nBe brief.\n"}))
    [(document, entry)] = survey.ledger.documents.items()
    samples = {
        "Context": api.Context(survey.ledger, api.Config(), {}, survey),
        "Entry": entry,
        "Origin": entry.origin,
        "Size": entry.size,
        "Document": document,
        "Frontmatter": document.frontmatter,
        "Node": document.frontmatter.get("owner"),
        "Problem": api.Problem,
    }
    rows = dict(re.findall(r"^\| `(.+?)` \| (.+) \|$", (checkout / "docs/plugins.md").read_text("utf-8"), re.M))
    assert {name for names in rows for name in names.split("`, `")} <= set(api.__all__)
    for name, sample in samples.items():
        assert isinstance(sample, getattr(api, name)) or sample is getattr(api, name)
        for member in re.findall(r"`(\w[\w.]*)[^`]*`", rows[name]):
            attrgetter(member)(sample)
    assert {*re.findall(r"`(\w+)", rows["Rule"])} <= {*dir(api.Rule), *api.Rule.__annotations__}
