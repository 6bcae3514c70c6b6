from collections.abc import Hashable, Iterator, Mapping

from claude_lint.finding import Problem, Related, Severity
from claude_lint.judgement.references.places import places_in
from claude_lint.judgement.references.reference import Form, Stale
from claude_lint.judgement.references.search import stale_references
from claude_lint.rule import Context, Rule
from claude_lint.source import Span
from claude_lint.wording import listed, quoted

_SCRIPTS = {"package.json": '{"scripts": {"type-check": "tsc", "test": "vitest"}}\n'}


class StaleReference(Rule):
    """Instructions name a path, script, target, skill, command, agent or server that is not there.

    Claude trusts its instructions. It looks for the file or runs the command, fails, and then searches or guesses.

    | Name | Reported when |
    |---|---|
    | A document that memory points to | It is not there. That is an error. `--staged` finds one that is not added |
    | A path, in text, a command or a drawn tree | No path in the repository ends with it, and git has seen it deleted |
    | A path that git has never seen | Memory names it, its first folder exists, and most paths beside it do too |
    | A file under `${CLAUDE_PLUGIN_ROOT}` | The plugin lacks it |
    | A package script, make target or just recipe | The repository defines some, and this one nowhere |
    | A skill, command or agent | Its file was deleted, and the project enables no plugin that could supply it |
    | A server, as in `mcp__NAME__tool` | In memory: `.mcp.json` spells it differently |

    A document counts as memory if memory names it and it lies in `agents/`, `.agents/`, `agent-docs/` or
    `.claude/docs/`. Any other is checked if memory says to read, see or follow it, and then a path counts only if git
    has seen it deleted. Changelogs, logs and dated or ticked-off notes say how things were, and are not checked.

    A sentence may tell how a file came to be removed. So it counts only if it says where something is, or if git
    shows that it is older than the removal. Nothing is reported that git ignores, or that the text calls optional,
    an example or something to create. Skills and agents are often written for any project, so they need firmer
    evidence, and a path that they only show in a fence is a note. So is a file that is drawn under the wrong folder.

    History is the last 3,000 commits of the main line. A shallow clone has less, and so finds less: nothing
    is downloaded. A deletion counts once it is staged. A baseline holds a file to its number of stale references.
    """

    name = "stale-reference"
    code = "MEM005"
    invalid = (
        {"CLAUDE.md": "Run `npm run typecheck`.\nRoutes are in `src/routes/index.ts`.\n", "src/app.ts": "", **_SCRIPTS},
        {"CLAUDE.md": "```sh\nmake check   # before a commit\n```\n", "Makefile": "lint test:\n\ttrue\n"},
        {"CLAUDE.md": "Before you create a release, read `docs/agents/release.md`.\n"},
        {
            ".claude-plugin/plugin.json": '{"name": "kit"}',
            "commands/ship.md": "Run `bash ${CLAUDE_PLUGIN_ROOT}/scripts/ship.sh`.\n",
        },
        {"CLAUDE.md": "Release with `just ship`.\n", "justfile": "release version:\n  true\n"},
        {
            "CLAUDE.md": "Search with `mcp__issue_tracker__search`.\n",
            ".mcp.json": '{"mcpServers": {"issue-tracker": {"command": "tracker"}}}\n',
        },
    )
    valid = (
        {"CLAUDE.md": "Run `npm run type-check`, and `pnpm install` first.\n", **_SCRIPTS},
        {"CLAUDE.md": "Handlers are in `handlers/users.go`.\n", "server/handlers/users.go": ""},
        {"CLAUDE.md": "Name a new one like `src/orders.ts`. There is no `src/old.ts`.\n", "src/app.ts": ""},
    )

    def habit_of(self, problem: Problem) -> Hashable:
        return problem.message

    def check(self, context: Context) -> Iterator[Problem]:
        found = list(stale_references(context.ledger))
        formers = [stale.path for _, each in found for stale in each if stale.was_there and stale.path]
        successors = places_in(context.project.tree).successors(formers)
        for document, unsorted in found:
            stales = sorted(unsorted, key=lambda stale: _severity(stale).rank)
            spans = [document.body_span(each.reference.start, each.reference.end) for each in stales]
            places = [Related(span, _fate(each, successors)) for each, span in zip(stales, spans, strict=True)]
            names = _names(stales, spans)
            is_lost = stales[0].is_pointer and not stales[0].was_there
            yield Problem(
                spans[0],
                f"Claude is told of {listed(names)}, which {'do' if names[1:] else 'does'} not exist",
                "correct the name, or remove what is said of it" + ("; if the file is new, `git add` it" * is_lost),
                label=places[0].label,
                severity=_severity(stales[0]),
                related=tuple(Related(span, f"{quoted(span.text)}: {fate}") for span, fate in places[1:]),
                subject="stale references",
                cost=len(names),
            )


def _severity(stale: Stale) -> Severity:
    return Severity.ERROR if stale.is_pointer else Severity.NOTE if stale.is_doubtful else Severity.WARNING


def _names(stales: list[Stale], spans: list[Span]) -> list[str]:
    """Each once. A folder stands for all that it held."""
    names: dict[str, str] = {}
    for stale, span in zip(stales, spans, strict=True):
        names.setdefault(stale.path or stale.reference.name, quoted(_name(stale, span.text)))
    folders = tuple(f"{path}/" for path in names)
    return [name for path, name in names.items() if not path.startswith(folders)]


def _name(stale: Stale, written: str) -> str:
    """A drawn file may exist under another folder, so the one that it is drawn in is named too."""
    if stale.reference.form is not Form.DRAWN or not stale.similar:
        return written
    return "/".join(stale.reference.name.split("/")[-2:])


def _fate(stale: Stale, successors: Mapping[str, str]) -> str:
    if stale.path in successors:
        return f"moved to {successors[stale.path]}"
    guess = f"; did you mean {quoted(stale.similar)}?" if stale.similar else ""
    match stale.reference.kind:
        case "path":
            return ("deleted" if stale.was_there else "no such file") + guess
        case "bundled":
            return "the plugin has no such file"
        case "script":
            return f"no package.json has this script{guess}"
        case "make":
            return f"no Makefile has this target{guess}"
        case "just":
            return f"no justfile has this recipe{guess}"
        case "server":
            return f".mcp.json has no such server{guess}"
        case _:
            return f"{stale.path} was deleted"
