import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from claude_lint.client.memory import AUTO_MEMORY_CHARS, AUTO_MEMORY_LINES
from claude_lint.finding import Problem, Related, Severity
from claude_lint.judgement.frontmatter import find_damage, misspelt_keys
from claude_lint.judgement.safety import frontmatter_fix
from claude_lint.ledger import Cause, Entry, Kind, Ledger
from claude_lint.ledger.sources.auto_memory import agent_index_entries
from claude_lint.project.document import Document
from claude_lint.project.reader import Reader, Skipped
from claude_lint.regexes import deferred
from claude_lint.rule import Context, Rule
from claude_lint.rules.general.never_loaded.only_named import only_named
from claude_lint.source import Source, Span
from claude_lint.wording import plural

_IN_HIDDEN_FOLDER = deferred(r"(?:^|/)\.(?!claude/AGENTS)\w+/")
_SKILL = "---\ndescription: Sorts new reports.\n---\nRead each one.\n"
_SERVER = '{"name": "kit", "mcpServers": {"mail": {"command": "mail-mcp"}}}\n'


class NeverLoaded(Rule):
    """A file looks like configuration, but Claude Code never loads it.

    It is in the wrong place, or has the wrong name, extension or letter case; another skill, agent or plugin of
    the same name wins; or it is an agent without a name or description. Claude Code has no `.claudeignore`, finds
    no skill inside another skill's folder, and loads only the first 200 lines of a MEMORY.md. A CLAUDE.md that
    says "see AGENTS.md" does not load that file: it takes `@AGENTS.md`. A session started in a subfolder does
    not get the top folder's `settings.json`.

    An AGENTS.md that a CLAUDE.md switches off is a note, since it may be meant for other tools. Files with
    one cause are reported together.
    """

    name = "never-loaded"
    code = "GEN004"
    merges_by_advice = True
    is_silent_failure = True
    invalid = (
        {".claude/skills/triage.md": _SKILL},
        {".claude/skills/support/triage/SKILL.md": _SKILL},
        {".claude/skills/triage/SKILL.md": _SKILL, ".claude/commands/triage.md": "Sort them another way.\n"},
        {".claude/agents/critic.md": "---\nname: critic\n---\nReview the change.\n"},
        {".claude-plugin/plugin.json": '{"name": "kit", "commands": "./gone"}\n'},
        {".claude-plugin/marketplace.json": '{"plugins": [{"name": "kit", "source": "./gone"}]}\n'},
        {".claude/rule/style.md": "Be brief.\n"},
        {"CLAUDE.md": "Be brief.\n", "AGENTS.md": "Run the tests.\n"},
        {".claude/mcp.json": "{}\n"},
        {".claude/agents/notes/style.md": "Be brief.\n"},
        {".claudeignore": "# Secrets\n.env\n"},
        {".claude/skills/support/SKILL.md": _SKILL, ".claude/skills/support/triage/SKILL.md": _SKILL},
        {".claude/agents/critic.md": "---\nname: critic\ndescription:\n  - Reviews.\n  - Is blunt.\n---\n"},
        {".claude/agents/critic.md": "---\nname: critic\ndescription: [Reviews a change]\n---\n"},
        {"CLAUDE.md": "# Shop\n\nAll instructions are in [AGENTS.md](./AGENTS.md).\n", "AGENTS.md": "Be brief.\n"},
        {"CLAUDE.md": "docs/guide.md\n", "docs/guide.md": "Be brief.\n"},
        {".claude/skills/triage.md": "# Triage skill\n\nRead each one.\n"},
        {".claude/agents/critic.yml": "name: critic\ndescription: Reviews.\n"},
        {
            ".claude/agents/critic.md": "---\nname: critic\ndescription: Reviews.\nmemory: project\n---\n",
            ".claude/agent-memory/critic/MEMORY.md": "".join(f"- Lesson {number}.\n" for number in range(210)),
        },
    )
    valid = (
        dict.fromkeys((".mcp.json", ".claude-plugin/plugin.json"), _SERVER),
        {".claude/skills/triage/SKILL.md": _SKILL, ".claude/skills/README.md": "Our skills.\n"},
        {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "Run the tests.\n"},
        {".claude/skills/triage/SKILL.md": _SKILL, ".claude/commands/triage.md": "Use the triage skill.\n"},
        {".claudeignore": "# Nothing yet\n"},
        {".claudeignore": ".env\n", ".claude/hooks/guard.sh": "grep -qf .claudeignore && exit 2\n"},
        {".claude/skills/a/SKILL.md": _SKILL + "For bugs, read b/SKILL.md.\n", ".claude/skills/a/b/SKILL.md": _SKILL},
        {".claude/skills/new/SKILL.md": _SKILL, ".claude/skills/new/templates/SKILL.md": _SKILL},
        {"CLAUDE.md": "Before a release, read docs/guide.md.\n", "docs/guide.md": "Tag it.\n"},
        {"CLAUDE.md": "Keep AGENTS.md short.\n", "AGENTS.md": "Run the tests.\n"},
        {"CLAUDE.md": "See docs/guide.md for the tables.\n", "docs/guide.md": "Orders.\n"},
        {"api/CLAUDE.md": "See README.md.\n", "api/README.md": "Our routes.\n"},
        {"CLAUDE.md": "Be brief.\n", ".codex/AGENTS.md": "Run the tests.\n"},
        {"CLAUDE.md": "Be brief. Before a review, read AGENTS.md.\n", "AGENTS.md": "Run the tests.\n"},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        ledger = context.ledger
        yield from _misplaced(ledger)
        yield from only_named(ledger)
        yield from _cut_indexes(ledger)
        yield from _switched_off(ledger)
        defective: dict[str, list[Entry]] = defaultdict(list)
        for entry in ledger.entries:
            if entry.cause is Cause.SHADOWED and not _only_starts_its_rival(entry):
                noun = "server" if entry.kind is Kind.MCP else entry.kind
                message = f"the {noun} `{entry.name}` never loads: {entry.reason}"
                severity = Severity.NOTE if context.project.tree.is_personal(entry.rival) else None
                yield Problem(entry.span, message, "rename or remove one", severity=severity, subject=entry.name)
            elif entry.cause is Cause.DEFECTIVE and entry.kind is Kind.AGENT and (document := entry.document):
                # Broken frontmatter has a rule of its own.
                if (damage := find_damage(document, Kind.AGENT)) and damage.is_wrong_type:
                    fix = frontmatter_fix(damage.remedy, damage.edits, document, entry)
                    yield Problem(damage.span, f"this agent never loads: {damage.what}", damage.remedy, fix=fix)
                elif not damage and _is_meant_as_agent(document, entry.path):
                    defective[entry.reason].append(entry)
        for reason, entries in defective.items():
            advice = "give it a `name` and a `description`, or move it out of `agents`"
            is_document = not any(_looks_like_an_agent(entry) for entry in entries)
            yield _grouped(
                [entry.span.source.line_at(0) for entry in entries], "agent", reason, advice, is_note=is_document
            )


def _only_starts_its_rival(entry: Entry) -> bool:
    """A command that does no more than start its namesake skill loses nothing by being shadowed."""
    is_beaten_by_skill = entry.kind is Kind.COMMAND and entry.rival.endswith("/SKILL.md")
    return is_beaten_by_skill and entry.document is not None and "skill" in entry.document.body.lower()


def _grouped(spans: list[Span], noun: str, reason: str, advice: str, *, is_note: bool) -> Problem:
    others = f" (nor {'do' if spans[2:] else 'does'} {plural(len(spans) - 1, 'other')})" if spans[1:] else ""
    return Problem(
        spans[0],
        f"this {noun} never loads{others}: {reason}",
        advice,
        severity=Severity.NOTE if is_note else None,
        related=tuple(Related(span, "never loads either") for span in spans[1:]),
        subject=reason.replace("Claude Code knows", "the client knows"),  # as stored baselines have it
        cost=len(spans),
    )


def _misplaced(ledger: Ledger) -> Iterator[Problem]:
    groups: dict[tuple[str, str, bool], list[Skipped]] = defaultdict(list)
    memory = "\n".join(entry.text for entry in ledger.memory.entries)
    for each in ledger.misplaced:
        if not each.is_material and not posixpath.basename(each.path).lower().startswith("readme."):
            groups[each.kind, each.reason, each.is_often_deliberate and not _is_spoken_of(each, memory)].append(each)
    for (kind, reason, is_often_deliberate), group in groups.items():
        spans = [misplaced.named_at or Source(misplaced.path).span(0, 0) for misplaced in group]
        noun = kind if kind in ("rule", "skill", "command", "agent", "plugin") else "file"
        yield _grouped(spans, noun, reason, group[0].remedy, is_note=is_often_deliberate)


def _is_spoken_of(skipped: Skipped, memory: str) -> bool:
    """Memory names a flat file as a skill. By its path, it would only be something to read."""
    stem, extension = posixpath.splitext(posixpath.basename(skipped.path))
    if skipped.kind != "skill" or extension != ".md" or f"{stem}.md" in memory:
        return False
    name = re.escape(stem)
    # One plain word could be about anything.
    mention = rf"(?:[`*/]{name}|{name}(?= skill))" if stem.isalpha() else name
    return bool(re.search(rf"(?<![\w./-]){mention}(?![\w/-]|\.\w)", memory))


def _cut_indexes(ledger: Ledger) -> Iterator[Problem]:
    agents = (agent for agent, line in ledger.agents.items() if line.is_fixed)
    for entry in (*ledger.auto_memory, *(e for agent in agents for e in agent_index_entries(ledger.inputs, agent))):
        index = Reader(ledger.project.tree, entry.origin).document(entry.path)
        if index and (lost := index.memory_text.removeprefix(entry.text).strip()):
            yield Problem(
                index.source.line_at(max(0, index.source.text.rfind(lost.splitlines()[0]))),
                f"this index is cut at {AUTO_MEMORY_LINES} lines or {AUTO_MEMORY_CHARS:,} characters, "
                f"so Claude never gets the last {plural(len(lost.splitlines()), 'line')}",
                "keep one line for each topic, and move the detail into files beside it",
                subject="cut",
            )


def _switched_off(ledger: Ledger) -> Iterator[Problem]:
    """Less those that are sent all the same, that memory points to, or that lie in another tool's folder."""
    sent = {entry.text for entry in ledger.memory.entries}
    told = "\n".join(text for text in sent if "AGENTS.md" in text)
    off = [
        entry
        for entry in ledger.memory.entries
        if entry.cause is Cause.FALLBACK_OFF and not ledger.project.is_sample(entry.path)
        if entry.document and entry.document.memory_text not in sent
        if entry.path not in told and not _IN_HIDDEN_FOLDER.search(entry.path)
    ]
    if off:
        advice = "if Claude should read it, write `@AGENTS.md` in a CLAUDE.md beside it"
        yield _grouped([entry.span for entry in off], "file", off[0].reason, advice, is_note=True)


def _looks_like_an_agent(entry: Entry) -> bool:
    """Plain Markdown in a subfolder is usually reading matter for the agents."""
    return bool(entry.document and entry.document.frontmatter.block) or entry.path.split("/")[-2] == "agents"


def _is_meant_as_agent(document: Document, path: str) -> bool:
    """A misspelt key and a wrong encoding each have a rule of their own."""
    is_note_for_people = path.rpartition("/")[2].removesuffix(".md").isupper()
    is_misspelt = not {"name", "description"}.isdisjoint(misspelt_keys(document, Kind.AGENT).values())
    return not (is_note_for_people or is_misspelt or document.source.is_garbled)
