from collections.abc import Iterator

from claude_lint.client.extensions import FALSE_WORDS, TRUE_WORDS
from claude_lint.finding import Edit, Fix, Problem, Severity
from claude_lint.judgement.frontmatter import find_damage, misspelt_keys
from claude_lint.judgement.safety import frontmatter_fix
from claude_lint.ledger import Entry, Kind, When
from claude_lint.project import Project
from claude_lint.project.document import Document
from claude_lint.project.edits import add_to_frontmatter, paths_key
from claude_lint.project.origin import Scope
from claude_lint.rule import Context, Rule
from claude_lint.syntax.node import Node
from claude_lint.syntax.patterns import patterns_in
from claude_lint.wording import near_miss, quoted

_CONSEQUENCES = {
    "paths": "it loads on every request",
    "disable-model-invocation": "Claude can still invoke it, and its description is in every request",
    "when_to_use": "that text never reaches the model",
    "description": "it has no description",
    "tools": "the agent gets every tool",
    "disallowedTools": "those tools stay available",
    "disallowed-tools": "those tools stay available",
    "allowed-tools": "those tools are not pre-approved",
    "user-invocable": "it stays in the `/` menu",
    "hooks": "these hooks never run",
    "mcpServers": "these servers are not started for it",
    "permissionMode": "it runs in the session's mode",
}
_WITHOUT_EFFECT = ("license", "metadata", "compatibility", "color")
_DEFAULTS = {"disable-model-invocation": "false", "user-invocable": "true"}
_SKILL_KEYS_FOR_TOOLS = ("allowed-tools", "allowedTools", "allowed_tools")
_NOT_FOR_AGENTS = {"disable-model-invocation": "deny `Agent(NAME)` instead", "when_to_use": "put it in `description`"}
_NOT_FOR_PLUGIN_AGENTS = {
    "hooks": "move them to the plugin's `hooks/hooks.json`",
    "mcpServers": "move them to the plugin's `.mcp.json`",
    "permissionMode": "remove it, and limit the agent with `tools`",
}


class IgnoredKey(Rule):
    """A frontmatter key is ignored, and that changes what Claude Code does.

    Keys are exact, and each kind of file has its own. Cursor's `globs` and Copilot's `applyTo` do not scope
    a rule; `disable_model_invocation` does not hide a skill; `allowed-tools` does not limit an agent;
    `paths` does not scope a CLAUDE.md or a command; a plugin's agent loses `hooks`, `mcpServers` and
    `permissionMode`. Keys that are merely unknown are not reported.

    The fix renames the key, or copies the other tool's patterns to `paths` and keeps its key. It is unsafe if
    the key grants a tool, starts a program or hides a skill. A rule that says that it always applies, as with
    `alwaysApply: true` or `trigger: always_on`, is not reported.
    """

    name = "ignored-key"
    code = "GEN002"
    merges_by_advice = True
    is_silent_failure = True
    invalid = (
        {".claude/rules/api.md": "---\nglobs: src/api/**\n---\nReturn JSON.\n", "src/api/orders.py": ""},
        {".claude/commands/ship.md": "---\ndescription: Ship it.\ndisable_model_invocation: true\n---\n"},
        {".claude/agents/critic.md": "---\nname: critic\ndescription: Reviews.\nallowed-tools: Read\n---\n"},
        {".claude/commands/ship.md": "---\ndescription: Ship it.\ndisable-model-invocation: ture\n---\n"},
        {"CLAUDE.md": "---\npaths: src/**\n---\nReturn JSON.\n"},
        {".claude/rules/api.md": "---\nalwaysApply: false\n---\nReturn JSON.\n"},
        {".claude/agents/critic.md": "---\nname: critic\ndescription: Reviews.\nwhen_to_use: After edits.\n---\n"},
        {".claude/commands/ship.md": "---\ndescription: Ship it.\nallowed_tools: Bash\n---\n"},
        {".claude-plugin/plugin.json": '{"name": "kit"}', "agents/critic.md": "---\nmcpServers: [wiki]\n---\n"},
    )
    valid = (
        {".claude/rules/api.md": "---\nglobs: src/**\npaths: src/**\n---\nReturn JSON.\n", "src/orders.py": ""},
        {".claude/rules/all.md": "---\ntrigger: always_on\nglobs: src/**\n---\nBe brief.\n", "src/orders.py": ""},
        {".claude/rules/all.md": '---\napplyTo: "**/*"\n---\nBe brief.\n'},
        {".claude/rules/all.md": "---\napplies-to: all agents\n---\nBe brief.\n"},
        {".claude/commands/ship.md": "---\ndescription: Ship it.\nowner: platform\nagents: [critic]\n---\n"},
        {".claude/skills/log/SKILL.md": "---\ndescription: Keeps the log.\npath: docs/log.md\n---\n"},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        for document, entry in context.ledger.documents.items():
            yield from _misspelt(document, entry)
            if entry.kind in (Kind.SKILL, Kind.COMMAND):
                yield from _unread_switch(document.frontmatter.get("disable-model-invocation"))
            if entry.when is not When.NEVER and (problem := _failed_scope(document, entry, context.project)):
                yield problem
            if entry.kind is Kind.AGENT and entry.is_fixed:
                yield from _not_for_agents(document, entry)


def _not_for_agents(document: Document, entry: Entry) -> Iterator[Problem]:
    ignored = {key: ("agents ignore", advice) for key, advice in _NOT_FOR_AGENTS.items()}
    if entry.origin.scope is Scope.PLUGIN:
        ignored |= {key: ("a plugin's agents ignore", advice) for key, advice in _NOT_FOR_PLUGIN_AGENTS.items()}
    for key, (who, advice) in ignored.items():
        if (node := document.frontmatter.get(key)).value and node.as_text not in ("false", "default"):
            yield Problem(node.anchor, f"{who} `{key}`, so {_CONSEQUENCES[key]}", advice)


def _misspelt(document: Document, entry: Entry) -> Iterator[Problem]:
    members = document.frontmatter.root.members
    lacks_tools = entry.kind is Kind.AGENT and "tools" not in members
    borrowed = {key: "tools" for key in _SKILL_KEYS_FOR_TOOLS if lacks_tools and key in members}
    for key, meant in (misspelt_keys(document, entry.kind) | borrowed).items():
        node = members[key]
        if _changes_nothing(key, node, meant, entry.kind):
            continue
        message = f"`{key}` is ignored, so {_CONSEQUENCES.get(meant, 'it has no effect')}"
        fix = frontmatter_fix(f"rename `{key}` to `{meant}`", (Edit(node.anchor, meant),), document, entry)
        yield Problem(node.anchor, message, f"write `{meant}`", fix=fix)


def _changes_nothing(key: str, node: Node, meant: str, kind: Kind) -> bool:
    if meant == "paths":
        # Without a wildcard, `path` is the file's own metadata: where it came from, or what it writes.
        is_metadata = key.lower() != "paths" and not any("*" in pattern.text for pattern in patterns_in(node))
        return kind is Kind.COMMAND or is_metadata or node.value is None
    is_label = meant in _WITHOUT_EFFECT or (meant == "name" and kind is not Kind.AGENT)
    return is_label or node.value is None or node.as_text == _DEFAULTS.get(meant)


def _unread_switch(node: Node) -> Iterator[Problem]:
    # With a `#` in it, the value is a comment that Claude Code's repair has broken: another rule's finding.
    if node.as_text.strip().lower() not in ("", *TRUE_WORDS, *FALSE_WORDS) and "#" not in node.as_text:
        fix = Fix("write `true`", (Edit(node.span, "true"),))
        message = f"{quoted(node.as_text)} does not mean true, so {_CONSEQUENCES['disable-model-invocation']}"
        yield Problem(node.span, message, "write `true`", fix=fix if near_miss(node.as_text, ["true"]) else None)


def _failed_scope(document: Document, entry: Entry, project: Project) -> Problem | None:
    frontmatter = document.frontmatter
    if entry.kind in (Kind.MEMORY, Kind.COMMAND) and document.scope:
        place = "a rule under `.claude/rules`" if entry.kind is Kind.MEMORY else "a skill"
        message = f"`paths` is ignored in a {entry.kind} file, so it loads whatever Claude works on"
        return Problem(frontmatter.get("paths").anchor, message, f"make it {place}")
    if entry.kind is not Kind.RULE or not entry.is_fixed or document.always_applies:
        return None
    if (key := document.foreign_scope_key) and "paths" not in frontmatter.root.members:
        patterns = [pattern.text.removeprefix("./") for pattern in patterns_in(frontmatter.get(key))]
        is_alive = any(any(project.files.matching(pattern, entry.base)) for pattern in patterns)
        is_fixable = is_alive and not find_damage(document, Kind.RULE)
        edits = (add_to_frontmatter(document, paths_key(patterns)),) if is_fixable else ()
        return Problem(
            frontmatter.get(key).anchor,
            f"`{key}` is ignored, so this rule loads on every request",
            "put the patterns under `paths`" + ("" if is_alive else ", once they match a file"),
            fix=frontmatter_fix(f"copy `{key}` to `paths`", edits, document, entry),
        )
    if frontmatter.get("alwaysApply").value is False:
        message = "`alwaysApply` is ignored, so this rule loads on every request"
        advice = "add `paths`, or make it a skill"
        return Problem(frontmatter.get("alwaysApply").anchor, message, advice, severity=Severity.NOTE)
    return None
