"""Seeded property tests of our own parsers. More examples make them a fuzzer: see docs/architecture.md."""

import json

from hypothesis import given
from hypothesis import strategies as st

from claude_lint.engine.check import Checker
from claude_lint.engine.options import Options
from claude_lint.engine.registry import built_in_rules
from claude_lint.engine.workspace import Workspace
from claude_lint.project.document import Document
from claude_lint.report import formats
from claude_lint.report.cost import text
from claude_lint.report.cost.view import CostView
from claude_lint.report.page import document as page
from claude_lint.source import Source
from claude_lint.syntax.json import parse_json
from claude_lint.syntax.patterns import FileIndex, PathScope
from claude_lint.tree.memory import MemoryTree


def made_of(words, size=25):
    return st.lists(st.sampled_from(words), max_size=size).map("".join)


MARKDOWN = made_of(
    [
        *"\n\n\n\r\t #*`[]{}()\"'\\:,|>!&@\ufeff\0\x85中🚀",
        *(
            "---\n",
            "\r\n",
            "  - ",
            "<!--",
            "-->",
            "```\n",
            "@a.md",
            "@b.py.",
            "./",
            "src/",
            "**",
            "](x.md)",
            "## API\n",
        ),
        *("paths: ", "globs: ", "name: a\n", "description: ", "tools: ", "disable-model-invocation: ", "git push"),
        *("# claude-lint: ignore[", "<example>", "\\ud83d"),
    ]
)
DOCUMENTS = st.one_of(MARKDOWN, st.builds("---\n{}\n---\n{}".format, MARKDOWN, MARKDOWN))
SETTINGS_WORDS = (
    "hooks PreToolUse SessionStart matcher type command if args timeout permissions deny env model outputStyle agent "
    "claudeMdExcludes skillOverrides skillListingMaxDescChars skillListingBudgetFraction mcpServers enabledPlugins "
    "autoCompactWindow CLAUDE_CODE_AUTO_COMPACT_WINDOW SLASH_COMMAND_TOOL_CHAR_BUDGET plugins source skills Bash( * .."
)
WORDS = st.sampled_from(SETTINGS_WORDS.split())
SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(allow_nan=False, allow_infinity=False),
    st.text(max_size=5),
    WORDS,
)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3), max_leaves=12
)


def plain(node):
    if isinstance(node.value, dict):
        return {key: plain(member) for key, member in node.members.items()}
    return [*map(plain, node.items)] if isinstance(node.value, list) else node.value


@given(VALUES, st.sampled_from([None, 2]))
def test_json_values_and_positions_agree_with_the_standard_library(value, indent):
    root, faults, _ = parse_json(Source("a.json", json.dumps(value, indent=indent)))
    assert (plain(root), faults) == (value, ())
    assert all(json.loads(child.span.text) == plain(child) for child in (*root.items, *root.members.values()))


@given(made_of([*'{}[],:"\\ \n1-.e', '"a"', "true", "//", "/*", "*/", "NaN"], 10).filter(str.strip))
def test_json_is_faulty_exactly_when_the_standard_library_rejects_it(source):
    try:
        json.loads(source, parse_constant=int)
    except ValueError:
        assert parse_json(Source("a.json", source)).faults
    else:
        assert not parse_json(Source("a.json", source)).faults


@given(DOCUMENTS)
def test_positions_in_a_document_point_at_what_they_name(source):
    document = Document(Source("a.md", source))
    assert all(mention.span.text.startswith("@") for mention in document.mentions)
    for key, node in document.frontmatter.root.members.items():
        assert node.span.end <= document.frontmatter.body_start
        assert key not in ("paths", "description") or key in node.anchor.text


@given(
    made_of([*"aB/*?.", "**", "{a,b}", "[ab]"], 6),
    st.lists(made_of(["a", "b", "A/", "b/", "."], 4).map("{}a".format), unique=True),
)
def test_the_index_finds_exactly_the_files_that_a_pattern_matches(pattern, paths):
    assert set(FileIndex(paths).matching(pattern)) == set(filter(PathScope([pattern]).matches, paths))


MARKDOWN_PLACES = ["CLAUDE.md", "a.md", ".claude/rules/api.md", ".claude/skills/a/SKILL.md", ".claude/agents/a.md"]
JSON_PLACES = [".claude/settings.json", ".mcp.json", ".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"]


@given(
    st.dictionaries(st.sampled_from(MARKDOWN_PLACES), DOCUMENTS),
    st.dictionaries(st.sampled_from(JSON_PLACES), VALUES.map(json.dumps)),
)
def test_no_project_crashes_a_rule_a_fix_or_a_report(documents, json_files):
    tree = MemoryTree({"src/api/a.py": "", "b.py": "x", **documents, **json_files})
    workspace = Workspace(tree, ".", Options())
    checker = Checker(workspace, built_in_rules())
    result = checker.check()
    assert result.crashes == checker.fix(unsafe=True, write=False).crashes == {}
    for form in ("full", "json", "sarif", "markdown"):
        assert "\0" not in formats.render(*formats.prepare([result], form), form)
    statement = CostView(result.survey, {})
    assert list(text.render(statement, text.Detail(sections=True)))
    assert "\0" not in page.render(workspace, statement, with_text=True)
