from collections import defaultdict
from collections.abc import Iterator

from claude_lint.finding import Problem, Related
from claude_lint.judgement.strays import stray_place
from claude_lint.ledger import Entry, Kind
from claude_lint.rule import Context, Rule
from claude_lint.wording import plural


class StrayFile(Rule):
    """A README or a folder of reference material loads as a rule or a command.

    Every `.md` file under `.claude/rules` is a rule, and every one under `.claude/commands` is a command,
    at any depth. Notes for people are then paid for on every request. Move them elsewhere, or, among
    rules, list them in `claudeMdExcludes`.
    """

    name = "stray-file"
    code = "GEN005"
    invalid = (
        {".claude/rules/README.md": "# Rules\n\nAdd one file for each topic.\n"},
        {".claude/commands/templates/bug.md": "# Bug\n", ".claude/commands/templates/story.md": "# Story\n"},
    )
    valid = (
        {".claude/README.md": "# Rules\n\nAdd one file for each topic.\n"},
        {".claude/commands/readme.md": "---\ndescription: Update the README.\n---\nBring it up to date.\n"},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        groups: dict[tuple[Kind, str], list[Entry]] = defaultdict(list)
        for entry in context.ledger.entries:
            if entry.is_fixed and (place := stray_place(entry)):
                # READMEs all over one tree are one habit, and one finding.
                groups[entry.kind, "" if place == entry.path else place].append(entry)
        for (kind, folder), entries in groups.items():
            if len(entries) == 1:
                message = f"this file loads as a {kind}, on every request"
            else:
                message = f"this file and {plural(len(entries) - 1, 'file')} like it load as {kind}s, on every request"
            where = f"`{folder}/`" if folder else "them" if entries[1:] else "it"
            frees_room_only = kind is Kind.COMMAND and context.ledger.listing.is_full
            yield Problem(
                entries[0].span,
                message,
                f"move {where} out of `{kind}s`" + (", or add it to `claudeMdExcludes`" if kind is Kind.RULE else ""),
                related=tuple(Related(entry.span, "loads too") for entry in entries[1:]),
                saves=None if frees_room_only else {entry.real_path: entry.known_tokens for entry in entries},
                subject=str(kind),
            )
