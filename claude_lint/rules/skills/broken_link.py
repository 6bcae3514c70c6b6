import posixpath
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

from claude_lint.errors import UnreadableError
from claude_lint.finding import Problem, Related
from claude_lint.judgement.links import broken_links, links_where, path_of
from claude_lint.ledger import Entry, When
from claude_lint.ledger.entry import MEMORY_KINDS
from claude_lint.ledger.sources.documents import is_record
from claude_lint.project.document import Document
from claude_lint.project.origin import Scope
from claude_lint.regexes import deferred
from claude_lint.rule import Context, Rule
from claude_lint.source import BOM
from claude_lint.syntax.markdown import LinkTarget, blocks
from claude_lint.tree import Tree
from claude_lint.wording import did_you_mean, listed, quoted

_TO_A_HEADING = deferred(r"[^:#]++(?<=\.md)#(?!L\d)(.+?)(?:-\d)?")
_NOT_A_WORD = deferred(r"[\W_]++")
_SKILL = ".claude/skills/forms/SKILL.md"
_BODY = "---\ndescription: Fills in forms.\n---\nThe fields are in [the reference](references/fields.md).\n"


class BrokenLink(Rule):
    """A link leads to a skill's file that is not there, to a heading that is gone, or out of its plugin.

    Claude follows such links when it needs the detail. It finds nothing, and carries on without it. A plugin is
    installed without the repository around it, so a link that leaves it works only for its author.

    Links in code are not reported, nor is a skill's path that exists from the project's top folder.
    """

    name = "broken-link"
    code = "SKL005"
    is_silent_failure = True
    invalid = (
        {_SKILL: _BODY, ".claude/skills/forms/references/field.md": "# Fields\n"},
        {"CLAUDE.md": "Follow [the style](README.md#style).\n", "README.md": "# Shop\n\n## Layout\n"},
        {
            ".claude-plugin/marketplace.json": '{"name": "m", "owner": {"name": "m"}, "plugins": '
            '[{"name": "kit", "source": "./kit"}]}',
            "kit/commands/ship.md": "Follow [the steps](../../docs/steps.md).\n",
            "docs/steps.md": "Tag it.\n",
        },
    )
    valid = (
        {_SKILL: _BODY, ".claude/skills/forms/references/fields.md": "# Fields\n"},
        {_SKILL: "Write links as `[title](page.md)`, or as [this](https://example.com/a.md).\n"},
        {"CLAUDE.md": "See [a](a.md#2-cicd--tests) and [b](a.md#b).\n", "a.md": '# 2. CI/CD & Tests\n<a id="b"></a>\n'},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        project, tree = context.project, context.project.tree
        for skill in context.ledger.listing.lines:
            if broken := broken_links(project, skill):
                first = tree.join(tree.parent(skill.path), path_of(broken[0].target))
                guess = did_you_mean(posixpath.basename(first), tree.names(tree.parent(first)))
                yield _problem(skill.document, skill.name, broken, "there", f"add the file, or correct the link{guess}")
        for document, entry in context.ledger.documents.items():
            if entry.kind not in MEMORY_KINDS or not (
                entry.when is When.NEVER or (entry.chain and is_record(entry.path))
            ):
                yield from _astray(tree, document, entry)


def _astray(tree: Tree, document: Document, entry: Entry) -> Iterator[Problem]:
    def place(target: str) -> str:
        return tree.join(tree.parent(document.path), path_of(target))

    def leaves_plugin(target: str) -> bool:
        return target.startswith("../") and tree.relative(place(target), entry.origin.folder) is None

    if gone := links_where(document.body, lambda target: _lacks_heading(tree, place(target), target)):
        yield _problem(document, entry.name, gone, "there", "the file has no such heading: link to one that it has")
    # A file that is only linked into the plugin has its own surroundings.
    is_bundled = entry.origin.scope is Scope.PLUGIN and tree.relative(document.path, entry.origin.folder)
    if is_bundled and (outside := links_where(document.body, leaves_plugin)):
        yield _problem(document, entry.name, outside, "installed with the plugin", "copy it in, or link to its URL")


def _lacks_heading(tree: Tree, path: str, target: str) -> bool:
    """Claude is no browser: any heading with the same words will do, whatever its punctuation."""
    if match := _TO_A_HEADING.fullmatch(unquote(target)):
        with suppress(UnreadableError):
            text, words = tree.source(path).text.removeprefix(BOM).lower(), _NOT_A_WORD.split(match[1].lower())
            headings = (_NOT_A_WORD.sub("", block.content) for block in blocks(text) if block.kind == "heading")
            is_anchor = any(f"{mark}{match[1].lower()}" in text for mark in ('="', "='", "{#"))
            return not (is_anchor or any(all(word in heading for word in words) for heading in headings))
    return False


def _problem(document: Document, name: str, links: list[LinkTarget], lack: str, advice: str) -> Problem:
    spans = [document.body_span(link.start, link.end) for link in links]
    targets = listed([quoted(link.target) for link in links])
    return Problem(
        spans[0],
        f"`{name}` sends Claude to {targets}, which {'are' if links[1:] else 'is'} not {lack}",
        advice,
        related=tuple(Related(span, "also missing") for span in spans[1:]),
    )
