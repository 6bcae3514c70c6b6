import posixpath
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from claude_lint.caches import project_cache
from claude_lint.finding import Problem, Related
from claude_lint.ledger import Entry, Kind
from claude_lint.ledger.sources.documents import is_record
from claude_lint.project import Project
from claude_lint.project.document import Document
from claude_lint.project.origin import Scope
from claude_lint.project.reader import Reader
from claude_lint.regexes import deferred
from claude_lint.rule import Context, Rule
from claude_lint.syntax.markdown import LinkTarget, blocks, link_targets, links
from claude_lint.wording import did_you_mean, listed, quoted

_OWN_PATH = deferred(r"(?:\./)?\w[\w. /-]*\.[A-Za-z]\w{0,5}")
_USUAL_FOLDERS = ("reference", "references", "scripts", "assets", "examples", "templates", "resources", "rules")
_ANCHOR = deferred(r"(?:(?:id|name)=[\"']|\{#)([^\"'}\n]++)")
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
        for document, entry in context.ledger.documents.items():
            if "](" in document.body and not entry.is_unsent_memory and not (entry.chain and is_record(entry.path)):
                yield from _Links(context.project, document, entry).problems()


class _Links(NamedTuple):
    project: Project
    document: Document
    entry: Entry

    def problems(self) -> Iterator[Problem]:
        tree, targets = self.project.tree, link_targets(self.document.body)
        if missing := self._outside_code(filter(self._is_missing, targets)):
            first = self._place(missing[0].target)
            guess = did_you_mean(posixpath.basename(first), tree.names(tree.parent(first)))
            yield self._problem(missing, "there", f"add the file, or correct the link{guess}")
        if gone := self._outside_code(filter(self._lacks_heading, targets)):
            yield self._problem(gone, "there", "the file has no such heading: link to one that it has")
        if outside := self._outside_code(filter(self._leaves_plugin, targets)):
            yield self._problem(outside, "installed with the plugin", "copy it in, or link to its URL")

    def _outside_code(self, targets: Iterable[str]) -> list[LinkTarget]:
        """Only a suspect has the document parsed."""
        suspects = set(targets)
        found = links(self.document.body) if suspects else []
        return list({link.target: link for link in found if link.target in suspects}.values())

    def _place(self, target: str, base: str = "") -> str:
        tree = self.project.tree
        return tree.join(base or tree.parent(self.document.path), unquote(target.partition("#")[0]))

    def _is_missing(self, target: str) -> bool:
        tree, path = self.project.tree, unquote(target.partition("#")[0])
        if self.entry.kind != Kind.SKILL or not _OWN_PATH.fullmatch(path):
            return False
        top, _, rest = path.removeprefix("./").partition("/")
        is_own = top in _USUAL_FOLDERS or tree.is_folder(self._place(top)) if rest else top.endswith(".md")
        bases = ("", tree.parent(self.entry.path), self.entry.origin.folder, self.project.folder)
        return is_own and not any(tree.kind(p) or tree.is_absent(p) for p in (self._place(target, b) for b in bases))

    def _lacks_heading(self, target: str) -> bool:
        """Claude is no browser: any heading with the same words will do, whatever its punctuation."""
        match = _TO_A_HEADING.fullmatch(unquote(target))
        if not (match and (linked := Reader(self.project.tree, self.entry.origin).document(self._place(target)))):
            return False
        words = _NOT_A_WORD.split(match[1].lower())
        return not any(all(word in heading for word in words) for heading in _headings(linked))

    def _leaves_plugin(self, target: str) -> bool:
        """A file that is only linked into the plugin has its own surroundings."""
        tree, origin = self.project.tree, self.entry.origin
        if origin.scope is not Scope.PLUGIN or not target.startswith("../"):
            return False
        return bool(tree.relative(self.document.path, origin.folder)) and not tree.relative(
            self._place(target), origin.folder
        )

    def _problem(self, found: list[LinkTarget], lack: str, advice: str) -> Problem:
        first, *others = (self.document.body_span(link.start, link.end) for link in found)
        targets = listed([quoted(link.target) for link in found])
        message = f"`{self.entry.name}` sends Claude to {targets}, which {'are' if others else 'is'} not {lack}"
        return Problem(first, message, advice, related=tuple(Related(span, "also missing") for span in others))


@project_cache(64)
def _headings(document: Document) -> list[str]:
    titles = (block.content for block in blocks(document.body) if block.kind == "heading")
    return [_NOT_A_WORD.sub("", title.lower()) for title in (*titles, *_ANCHOR.findall(document.body))]
