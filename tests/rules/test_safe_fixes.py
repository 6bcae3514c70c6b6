"""Plain `--fix` makes no file start or stop loading, grants no tool, starts no program and drops nothing."""

import json

import pytest

from claude_lint.engine.registry import built_in_rules
from claude_lint.judgement.safety import what_loads
from claude_lint.ledger import Survey
from claude_lint.syntax.patterns import FileIndex
from claude_lint.testing import findings_in
from claude_lint.tree.memory import MemoryTree

RULE, SKILL, AGENT = ".claude/rules/a.md", ".claude/skills/a/SKILL.md", ".claude/agents/a.md"
SETTINGS = ".claude/settings.json"
OTHER_FILES = {
    "src/a.ts": "",
    "vendor/CLAUDE.md": "Leave it as it is.\n",
    ".gitignore": "mine.md\n",
    ".claude/skills/folder/SKILL.md": "---\nname: alias\ndescription: Sorts.\n---\n",
    ".claude/output-styles/mine.md": "---\nname: Mine\n---\nBe terse.\n",
}
BROKEN = 'description: "Urgent" reports first'
HOOK = "hooks:\n  Stop:\n    - hooks:\n        - {type: command, command: date}"


def document(*lines, body="Sort them.\n"):
    return "\n".join(["---", *lines, "---", body])


UNSAFE = {
    "grants a tool by quoting": (SKILL, document(BROKEN, "allowed-tools: Bash(*)")),
    "grants a tool by renaming": (SKILL, document("description: A", "allowed_tools: Bash")),
    "grants a tool by moving": (SKILL, "\n" + document("description: A", "allowed-tools: Bash")),
    "grants a tool by a space": (SKILL, document("description:A", "allowed-tools: Bash")),
    "grants a tool by a pattern": (SKILL, document("description: A", "paths: ./src/**", "allowed-tools: Bash")),
    "revives an agent that skips prompts": (AGENT, document("name: a", "Description: A", "permissionMode: dontAsk")),
    "changes the model": (SKILL, document(BROKEN, "model: haiku")),
    "starts a hook": (SKILL, document(BROKEN, HOOK)),
    "starts a server": (AGENT, document("name: a", BROKEN, "mcpServers: [db]")),
    "starts a command": (SKILL, document("description: A", "paths: ./src/**", body="Now: !`date`\n")),
    "hides by quoting": (SKILL, document(BROKEN, "disable-model-invocation: true")),
    "hides by renaming": (SKILL, document("description: A", "disable_model_invocation: true")),
    "hides by a value": (SKILL, document("description: A", "disable-model-invocation: ture")),
    "hides by a comment": (SKILL, document("description: Use: now", "disable-model-invocation: true # by hand")),
    "hides by a scope": (SKILL, document("description: A", "path: src/**")),
    "hides from the menu": (SKILL, document("description: A", "user_invocable: false")),
    "hides by an override": (SETTINGS, json.dumps({"skillOverrides": {"alias": "off"}})),
    "excludes memory": (SETTINGS, json.dumps({"claudeMdExcludes": ["**/vendor/"]})),
    "swallows a sentence": (RULE, "\n" + document("paths: src/**", "", "Warning: never push to main.")),
    "swallows a heading": (RULE, "\n" + document("paths: src/**", "# Never push to main")),
    "loads a style": (SETTINGS, json.dumps({"outputStyle": "mine"})),
    "loads an agent": (AGENT, document("name: a", BROKEN)),
    "lists a skill": (SKILL, document("description: A", "paths: ./src/**")),
    "imports a file": ("CLAUDE.md", "The types are in @src/a.ts.\n"),
    "scopes what always applies": (RULE, document("trigger: always_on", "Paths: src/**")),
}
NO_FIX = {
    "prose that is not YAML": (RULE, "\n" + document("paths: src/**", "", "Never push to main.", "")),
    "a limit inside an unclosed example": (AGENT, document("name: a", "description: Use:", "<example>", "tools: Read")),
}
SAFE = {
    "only a description is saved": (SKILL, document(BROKEN, "argument-hint: TEAM")),
    "the grant was in effect already": (SKILL, document("description: Reads #support", "allowed-tools: Bash")),
    "an agent is limited": (AGENT, document("name: a", "description: A", "allowed-tools: Read")),
    "only keys move": (RULE, "\n" + document("paths: src/**", "description: Our API")),
}


def each(cases):
    return pytest.mark.parametrize(("path", "text"), cases.values(), ids=cases)


@each(UNSAFE)
def test_a_fix_that_could_do_harm_waits_for_its_flag(path, text, repo, cli):
    repo.write({**OTHER_FILES, path: text})
    cli("--fix")
    assert repo.read(path) == text
    cli("--fix", "--unsafe-fixes")
    assert repo.read(path) != text


@each(NO_FIX)
def test_a_change_that_would_lose_something_is_no_fix(path, text, repo, lint):
    repo.write({**OTHER_FILES, path: text})
    assert "broken-frontmatter" in lint("--fix", "--unsafe-fixes").rules
    assert repo.read(path) == text


@each(SAFE)
def test_a_harmless_fix_stays_safe(path, text, repo, lint):
    repo.write({**OTHER_FILES, path: text})
    assert lint("--fix").status == 0
    assert repo.read(path) != text


@pytest.mark.parametrize("rule", built_in_rules(), ids=lambda rule: rule.name)
def test_no_safe_fix_of_any_rule_changes_what_loads(rule):
    for example in rule.invalid:
        for fix in (finding.fix for finding in findings_in(rule, example) if finding.fix and finding.fix.is_safe):
            after = {**example, **fix.changes()}
            assert what_loads(Survey(MemoryTree(after))) == what_loads(Survey(MemoryTree(example))), fix.title


@pytest.mark.parametrize("says", ["alwaysApply: true", "trigger: always_on", "inclusion: always", "type: always_apply"])
def test_a_rule_that_always_applies_is_not_scoped_by_another_tools_patterns(says, repo, lint):
    repo.write({**OTHER_FILES, RULE: document(says, "globs: src/**")})
    assert lint("--fix", "--unsafe-fixes").rules == []
    assert "paths" not in repo.read(RULE)


def test_a_pattern_that_matches_nothing_yet_is_copied_too(repo, cli):
    repo.write({**OTHER_FILES, RULE: document('globs: "**/*.ts,**/*.vue"')})
    cli("--fix")
    assert 'paths:\n  - "**/*.ts"\n  - "**/*.vue"\n' in repo.read(RULE)


def test_patterns_that_all_match_nothing_get_no_fix(repo, lint):
    repo.write({**OTHER_FILES, RULE: document('globs: "**/*.vue"')})
    [finding] = lint().json["findings"]
    assert (finding["rule"], finding["fix"]) == ("ignored-key", None)


def test_a_list_of_malformed_patterns_is_one_finding_with_one_fix(repo, lint):
    folders = [f"p{number}" for number in range(105)]
    repo.write({f"{folder}/a.ts": "" for folder in folders})
    repo.write({RULE: document("paths:", *(f"  - ./{folder}/*.ts" for folder in folders))})
    [finding] = lint().json["findings"]
    assert len(finding["related"]) == 104
    assert lint("--fix").rules == []
    assert repo.read(RULE) == document("paths:", *(f'  - "{folder}/*.ts"' for folder in folders))


def test_a_folder_is_searched_without_its_neighbours():
    index = FileIndex(["a0/x.ts", "a/y.ts", "a.ts", "a-b/x.ts", "a/b/x.ts", "A/x.ts"])
    assert index.below("a").paths == ["a/b/x.ts", "a/y.ts"]
    assert list(index.matching("b/*.ts", "a")) == ["a/b/x.ts"]
