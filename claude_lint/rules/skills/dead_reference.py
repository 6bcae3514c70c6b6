import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from claude_lint.client.extensions import BUILT_IN_SKILLS
from claude_lint.client.settings import FORMER_TOOLS, TOOLS
from claude_lint.finding import Edit, Fix, Problem, Related, Severity
from claude_lint.judgement.references.extensions import former_names
from claude_lint.judgement.references.places import places_in
from claude_lint.ledger import Ledger, When
from claude_lint.project.agents import Agent
from claude_lint.project.mcp import tool_prefix
from claude_lint.project.skills import Skill
from claude_lint.regexes import deferred
from claude_lint.rule import Context, Rule
from claude_lint.source import Span
from claude_lint.syntax.comments import blank_comments
from claude_lint.wording import listed, near_miss, quoted

Holder = Agent | Skill

_KNOWN_TOOLS = (*TOOLS, *FORMER_TOOLS)
_ORDER = deferred(
    r"\b(?:[Ii]nvoke|[Uu]se|[Cc]all|[Ll]oad|[Rr]un) (?:the )?[`*]*+/?([\w:-]++)[`*]*+ [Ss]kill\b"
    r"|\bSkill(?:\((?:skill[:=] ?)?| tool (?:with|to (?:invoke|run)) )[`\"']?/?([\w:-]++)"
)
_NOT_FOR_CLAUDE = deferred(r"(?i)\b(?:users?|manual(?:ly)?|suggest|recommend|not|never)\b|n't\b|SKILL\.md")


def _skill(keys: str) -> dict[str, str]:
    return {".claude/skills/house-style/SKILL.md": f"---\n{keys}\n---\nBe brief.\n"}


def _agent(keys: str, name: str = "reviewer") -> dict[str, str]:
    return {f".claude/agents/{name}.md": f"---\nname: {name}\ndescription: Reviews a change.\n{keys}\n---\nReview.\n"}


class DeadName(NamedTuple):
    name: str
    reason: str
    advice: str
    meant: str = ""
    is_firm: bool = True


class DeadReference(Rule):
    """An agent, a skill or an instruction names a tool or skill that Claude cannot use.

    Claude Code drops such an entry of a list without a word. An agent then lacks a tool, keeps one that it was to be
    denied, or starts without the skill's text. If no tool is left, it does not start at all. Names are exact, and
    the tools of a plugin's own server start with `mcp__plugin_PLUGIN_SERVER__`. Only a person can invoke a skill
    with `disable-model-invocation`: it cannot be preloaded, and an instruction to use it cannot be followed.

    A skill that git has never seen here is a note, since it may be someone's own. A tool that may be new, or that
    Claude Code once had, is not reported. The fix corrects a near miss. It is unsafe: it changes what is permitted.
    """

    name = "dead-reference"
    code = "SKL006"
    is_silent_failure = True
    invalid = (
        _agent("tools: Read, Grpe, bash"),
        _agent("disallowedTools:\n  - write"),
        {**_agent("tools: [codeSearch, usages]"), **_agent("tools: [codeSearch]", "planner")},
        _agent("tools: Read, docker"),
        {**_agent("skills: house_style"), **_skill("description: How we write.")},
        {**_agent("skills: [house-style]"), **_skill("disable-model-invocation: true")},
        {
            **_agent("skills: house-style"),
            **_skill("description: How we write."),
            ".claude/settings.json": '{"skillOverrides": {"house-style": "off"}}',
        },
        _agent("skills: testing"),
        _skill("allowed-tools: Raed, Bash(git diff *)"),
        {"CLAUDE.md": "Always use the `house-style` skill.\n", **_skill("disable-model-invocation: true")},
        {
            ".claude-plugin/plugin.json": '{"name": "kit"}',
            ".mcp.json": '{"mcpServers": {"wiki": {"command": "wiki"}}}',
            "commands/find.md": "---\nallowed-tools: mcp__wiki__read\n---\nFind it.\n",
        },
    )
    valid = (
        {**_agent("tools: Read, Bash(git diff *), mcp__wiki__read\nskills: [house-style]"), **_skill("model: haiku")},
        {"CLAUDE.md": "Ask the user to run the `house-style` skill.\n", **_skill("disable-model-invocation: true")},
        _agent("tools: Read, LS, NotebookRead, BrandNewTool"),
        {
            **_agent("skills: brief, /check, simplify, other-plugin:style"),
            **_skill("name: brief"),
            ".claude/commands/check.md": "Check it.\n",
        },
    )

    def check(self, context: Context) -> Iterator[Problem]:
        # Files that were copied from one another share a mistake, which is one finding.
        by_cause: dict[tuple[str, str, str], list[tuple[Holder, DeadName]]] = defaultdict(list)
        for holder, key, found in _dead_entries(context.ledger):
            if dead := [each for each in found if each.is_firm] or found:
                by_cause[key, dead[0].name, dead[0].reason] += ((holder, each) for each in dead)
        for (key, _, _), entries in by_cause.items():
            yield _problem(key, sorted(entries, key=lambda entry: entry[0].path))
        yield from _orders_to_invoke(context.ledger)


def _dead_entries(ledger: Ledger) -> Iterator[tuple[Holder, str, list[DeadName]]]:
    for agent in (agent for agent, line in ledger.agents.items() if line.is_fixed):
        yield agent, "tools", list(_dead_tools(ledger, agent))
        yield agent, "disallowedTools", list(_misspelt_tools(ledger, agent, "disallowedTools"))
        yield agent, "skills", list(_dead_skills(ledger, agent))
    for skill in ledger.listing.lines:
        for key in ("allowed-tools", "disallowed-tools"):
            yield skill, key, list(_misspelt_tools(ledger, skill, key))


def _base_names(tools: list[str]) -> list[str]:
    return list(dict.fromkeys(name.partition("(")[0] for name in tools))


def _misspelt_tools(ledger: Ledger, holder: Holder, key: str) -> Iterator[DeadName]:
    names, origin = _base_names(holder.document.names_under(key)), holder.origin
    servers = [
        key for file in ledger.project.mcp_files if origin.name and file.origin == origin for key in file.servers
    ]
    prefixes = {tool_prefix(key): tool_prefix(f"plugin:{origin.name}:{key}") for key in servers}
    for name in names:
        if not name.startswith("mcp__") and (meant := near_miss(name, _KNOWN_TOOLS)) and meant in TOOLS:
            yield DeadName(name, "tool names are exact", f"write `{meant}`", meant)
        for bare, whole in prefixes.items():
            meant = name.replace(bare[:-2], whole[:-2], 1)
            if f"{name}__".startswith(bare) and meant not in names:
                yield DeadName(name, "the tools of a plugin's server carry its name", f"write `{meant}`", meant)


def _dead_tools(ledger: Ledger, agent: Agent) -> Iterator[DeadName]:
    names = _base_names(agent.document.names_under("tools")) if agent.tools is not None else []
    misspelt = {dead.name: dead for dead in _misspelt_tools(ledger, agent, "tools") if names}
    has_none = not any(name in _KNOWN_TOOLS or name.startswith("mcp__") for name in _base_names(agent.tools or []))
    reason = "with no tool left, the agent cannot start" if has_none else "there is no such tool"
    yield from misspelt.values()
    # A tool that is newer than our list would still start with a capital.
    for name in names:
        if name[:1].islower() and not name.startswith("mcp__") and name not in misspelt:
            yield DeadName(name, reason, "name Claude Code's own tools, such as `Read` or `Bash`", is_firm=has_none)


def _dead_skills(ledger: Ledger, agent: Agent) -> Iterator[DeadName]:
    if not (written := agent.document.names_under("skills")):
        return
    own, skills = f"{agent.origin.name}:", ledger.listing.names_to_preload(agent.origin.name)
    for name in dict.fromkeys(name.removeprefix("/") for name in written):
        if skill := skills.get(name):
            if reason := ledger.listing.why_not_preloaded(skill):
                with_key = "remove that key from the skill, or have the agent read its file"
                yield DeadName(name, reason, with_key if skill.is_manual_only else "remove the override, or this entry")
        elif name in BUILT_IN_SKILLS:
            continue
        elif meant := near_miss(name, (each for each in skills if each[0] != "/")):
            yield DeadName(name, "skill names are exact", f"write `{meant}`", meant)
        elif ":" not in name.removeprefix(own) and not ledger.project.settings.get("enabledPlugins").members:
            was_here = name in former_names(places_in(ledger.project.tree), ledger.project)
            reason = "that skill was deleted" if was_here else "there is no such skill here"
            yield DeadName(name, reason, "add the skill, or remove the entry", is_firm=was_here)


def _orders_to_invoke(ledger: Ledger) -> Iterator[Problem]:
    manual = {
        name: skill for skill in ledger.listing.lines if skill.is_manual_only for name in (skill.name, skill.alias)
    }
    listed_names = {skill.name for skill, line in ledger.listing.lines.items() if line.when is not When.NEVER}
    orders: dict[Skill, list[Span]] = defaultdict(list)
    for document, entry in ledger.documents.items() if manual else ():
        for match in () if entry.is_unsent_memory else _ORDER.finditer(blank_comments(document.body, " ")):
            name = match[1] or match[2]
            skill = None if name in listed_names else manual.get(name) or manual.get(f"{entry.origin.name}:{name}")
            line = document.source.line_at(document.frontmatter.body_start + match.start()).text
            if skill and skill.document is not document and not _NOT_FOR_CLAUDE.search(line):
                orders[skill].append(document.body_span(*match.span()))
    for skill, (first, *others) in orders.items():
        yield Problem(
            first,
            f"Claude is told to invoke `{skill.name}`, but `disable-model-invocation` makes Claude Code refuse that",
            f"set that key to `false` in {skill.path}, or have Claude ask the user to type `/{skill.name}`",
            related=tuple(Related(span, "here too") for span in others),
            subject=f"invoke: {skill.name}",
        )


def _problem(key: str, entries: list[tuple[Holder, DeadName]]) -> Problem:
    located = [(_span_of(agent, key, dead.name), dead) for agent, dead in entries]
    names = listed([*dict.fromkeys(quoted(dead.name) for _, dead in entries)])
    agents = listed([*dict.fromkeys(quoted(agent.name) for agent, _ in entries)], limit=2)
    edits = {Edit(span, dead.meant): None for span, dead in located if dead.meant and span.text == dead.name}
    span, first = located[0]
    return Problem(
        span,
        f"Claude Code drops {names} from the `{key}` of {agents}: {first.reason}",
        first.advice,
        severity=None if first.is_firm else Severity.NOTE,
        fix=Fix("correct the spelling", tuple(edits)) if edits else None,
        related=tuple(Related(span, dead.advice if dead.meant else dead.reason) for span, dead in located[1:]),
        subject=f"{key}: {first.name}",
        cost=len(entries),
    )


def _span_of(agent: Holder, key: str, name: str) -> Span:
    whole = agent.document.frontmatter.get(key).span
    # Not the same word inside another entry's parentheses.
    match = re.search(rf"(?<![\w:(-]){re.escape(name)}(?![\w:-]|[^(]*\))", whole.text)
    return whole._replace(start=whole.start + match.start(), end=whole.start + match.end()) if match else whole
