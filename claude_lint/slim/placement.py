"""The file that each move's text goes to, and what that file starts with."""

import posixpath
from collections.abc import Sequence
from functools import cached_property
from itertools import count
from typing import NamedTuple

from claude_lint.client.memory import CLAUDE_FILES
from claude_lint.judgement.scope import Scoper
from claude_lint.judgement.scope.declared import keyed_patterns
from claude_lint.ledger import Kind, Ledger
from claude_lint.project.edits import paths_key, string_literal
from claude_lint.project.skills import SKILL_FILE, Skill
from claude_lint.regexes import deferred
from claude_lint.slim.cut import Cut, Cutter
from claude_lint.slim.plan import Destination, Move, MoveError
from claude_lint.slim.pointer import occasion_for, slug
from claude_lint.slim.units import is_in_rules

_DOC_FOLDERS = ("docs/agents", ".claude/docs", "agent-docs")
# A site would publish whatever is put under `docs`.
_SITE_MARK = deferred(
    r"(?:docs/)?(?:\.?(?:mkdocs|docusaurus|readthedocs|vitepress|vuepress|docfx|zensical|hugo)\b.*|book\.toml)"
    r"|docs/(?:CNAME|\.nojekyll|_config\.\w+|conf\.py|index\.html|(?:package|docs|mint|meta)\.json|SUMMARY\.md|.*\.mdx)"
)


class Placement(NamedTuple):
    cut: Cut
    path: str
    """Of the file that gains the text, or that imports it."""
    when: str
    patterns: tuple[str, ...] = ()
    skill: Skill | None = None
    """The existing skill in whose folder it lies."""

    @property
    def to(self) -> Destination:
        return self.cut.move.to

    @property
    def leaves_pointer(self) -> bool:
        return self.to is Destination.DOC or (self.to is Destination.RULE and bool(self.when))

    @property
    def stays_put(self) -> bool:
        """The file keeps its place, and only the way in which it loads changes."""
        is_imported_there = self.to is Destination.FOLDER and self.cut.entry.kind is Kind.IMPORT
        return self.cut.is_whole and (self.path == self.cut.document.path or is_imported_there)

    @property
    def home(self) -> str:
        """The file that holds the text afterwards."""
        return self.cut.document.path if self.stays_put else self.path

    @property
    def head(self) -> str:
        """The frontmatter of a new file."""
        if self.to is Destination.RULE:
            return f"---\n{paths_key(self.patterns)}---\n\n"
        if self.to is Destination.SKILL and not self.skill:
            return f"---\ndescription: {string_literal(self.when.replace('---', '—'))}\n---\n\n"
        return ""


class Placer:
    def __init__(self, ledger: Ledger, cutter: Cutter, moves: Sequence[Move] = ()) -> None:
        self._project, self._tree = ledger.project, ledger.project.tree
        self._cutter = cutter
        self._taken = {self._in_project(move.into).lower() for move in moves if move.into}

    def place(self, cut: Cut) -> Placement:
        move = cut.move
        if move.to is not Destination.DOC and self._leaves_other_tools(cut):
            raise MoveError(move, "other tools read that file too, and they can follow only a move to a `doc`")
        if move.paths and move.to is not Destination.RULE and not (move.to is Destination.FOLDER and not move.into):
            raise MoveError(move, "`paths` is for a move to a `rule`")
        if move.into.startswith("~"):
            raise MoveError(move, f"{move.into} is outside the project's files")
        into = self._tree.join(self._project.folder, move.into.replace("\\", "/")) if move.into else ""
        when = move.when.strip() or occasion_for(cut.title, [title for _, title in cut.headings[1:]], cut.span.text)
        match move.to:
            case Destination.DOC:
                placement = Placement(cut, self._doc(cut, into), when)
            case Destination.RULE:
                placement = self._rule(cut, into)
            case Destination.FOLDER:
                placement = Placement(cut, self._folder(cut, into), when)
            case Destination.SKILL:
                placement = self._skill(cut, into, when)
        self._check(placement)
        return placement

    def _leaves_other_tools(self, cut: Cut) -> bool:
        is_imported_by_folder = cut.is_whole and cut.move.to is Destination.FOLDER and cut.entry.kind is Kind.IMPORT
        return self._cutter.is_read_by_other_tools(cut.document.path) and not is_imported_by_folder

    @cached_property
    def _doc_folders(self) -> Sequence[str]:
        names = self._tree.names
        marks = [*names(self._project.folder), *(f"docs/{name}" for name in names(self._in_project("docs")))]
        return _DOC_FOLDERS[1:] if any(map(_SITE_MARK.fullmatch, marks)) else _DOC_FOLDERS

    def reserve_doc(self, title: str) -> str:
        """A path for a new document, which no later call gives again."""
        # An ignore rule can also go by a word in the name.
        places = ((name, folder) for name in (title, "notes") for folder in self._doc_folders)
        paths = (self._free(name, self._in_project(folder)) for name, folder in places)
        return next(
            (path for path in paths if not self._obstacle(path)),
            self._in_project(f"{_DOC_FOLDERS[0]}/{slug(title)}.md"),
        )

    def reserve_rule(self, title: str) -> str:
        return self._free(title, self._in_project(".claude/rules"))

    def _doc(self, cut: Cut, into: str) -> str:
        if into:
            return (
                into if posixpath.splitext(into)[1] and not self._tree.is_folder(into) else self._free(cut.name, into)
            )
        is_out_of_the_way = cut.document.path in self._cutter.importers and not is_in_rules(cut.document.path)
        return cut.document.path if cut.is_whole and is_out_of_the_way else self.reserve_doc(cut.name)

    def _rule(self, cut: Cut, into: str) -> Placement:
        is_in_place = cut.is_whole and not into and (cut.entry.kind is Kind.RULE or is_in_rules(cut.document.path))
        path = cut.document.path if is_in_place else into or self.reserve_rule(cut.name)
        existing = self._cutter.entries.get(path)
        written = (
            tuple(pattern.text for pattern in existing.document.patterns) if existing and existing.document else ()
        )
        if written and cut.move.paths and set(written) != set(cut.move.paths):
            raise MoveError(cut.move, f"{path} already has other `paths`")
        return Placement(
            cut, path, cut.move.when.strip(), written or cut.move.paths or self._guess_patterns(cut, "--paths")
        )

    def _folder(self, cut: Cut, into: str) -> str:
        own = self._tree.parent(cut.document.path)
        if (
            not into
            and not cut.move.paths
            and cut.is_whole
            and cut.entry.kind is Kind.IMPORT
            and own != self._project.folder
        ):
            into = own
        elif not into:
            first, *others = cut.move.paths or self._guess_patterns(cut, "--into")
            into = self._in_project(first.removesuffix("/*").removesuffix("/**"))
            if others or not self._tree.is_folder(into):
                raise MoveError(cut.move, "it is not about one folder; name one with `into` (--into)")
        folder = into.removesuffix(f"/{CLAUDE_FILES[0]}")
        if not self._tree.is_folder(folder):
            raise MoveError(cut.move, f"there is no folder {folder}")
        path = self._tree.join(folder, CLAUDE_FILES[0])
        return self._tree.resolve(path) or path

    def _skill(self, cut: Cut, into: str, trigger: str) -> Placement:
        described = cut.document.frontmatter.get("description").string if cut.is_whole else ""
        when = " ".join((cut.move.when.strip() or described or trigger).split())
        skills = self._in_project(".claude/skills")
        into = f"{skills}/{cut.move.into}" if into and "/" not in cut.move.into else into
        own = [
            skill for skill in self._project.skills if skill.kind == "skill" and not self._tree.is_personal(skill.path)
        ]
        if into:
            host = next((s for s in own if self._tree.relative(into, self._tree.parent(s.path)) is not None), None)
        else:
            is_material = cut.is_whole and not (cut.move.when or described)
            host = next((s for s in own if is_material and cut.document.path in s.document.body), None)
        if host:
            path = into if into.endswith(".md") else self._free(cut.name, into or self._tree.parent(host.path))
            folder = self._tree.resolve(self._tree.parent(path)) or self._tree.parent(path)
            return Placement(cut, f"{folder}/{posixpath.basename(path)}", when, skill=host)
        folder = into.removesuffix(f"/{SKILL_FILE}") or self._free(cut.name, skills, "")
        return Placement(cut, f"{folder}/{SKILL_FILE}", when)

    def _guess_patterns(self, cut: Cut, flag: str) -> tuple[str, ...]:
        if cut.is_whole and (patterns := keyed_patterns(cut.document)):
            return tuple(patterns)
        if not (proposal := Scoper(self._project.files, self._project.folder).named_by([cut.title], cut.span.text)):
            raise MoveError(cut.move, f"its title does not say which files it is about; give `{flag[2:]}` ({flag})")
        return tuple(proposal.patterns)

    def _free(self, title: str, folder: str, extension: str = ".md") -> str:
        stem, there = slug(title), {name.lower() for name in self._tree.names(folder)}
        names = (f"{stem}-{number}{extension}" if number > 1 else stem + extension for number in count(1))
        paths = (self._tree.join(folder, name) for name in names if name not in there)
        path = next(path for path in paths if path.lower() not in self._taken)
        self._taken.add(path.lower())
        return path

    def _in_project(self, path: str) -> str:
        return self._tree.join(self._project.folder, path)

    def _check(self, placement: Placement) -> None:
        cut, path = placement.cut, placement.path
        if obstacle := self._obstacle(path):
            raise MoveError(cut.move, obstacle)
        if path == cut.document.path and not cut.is_whole:
            raise MoveError(cut.move, "the destination is the file that it is in")
        if placement.stays_put:
            return
        extension = posixpath.splitext(cut.document.path)[1].lower()
        if extension != ".md" and placement.to is not Destination.DOC:
            raise MoveError(cut.move, f"only Markdown can become a {placement.to}")
        if posixpath.splitext(path)[1].lower() not in (".md", extension):
            raise MoveError(cut.move, f"{path} is not a Markdown file")

    def _obstacle(self, path: str) -> str:
        tree = self._tree
        if tree.is_outside(path) or tree.leads_outside(path) or ".git" in path.lower().split("/"):
            return f"{path} is outside the project's files"
        if tree.is_file(path):
            reason = self._cutter.why_untouchable(path) or ("it is a link" if tree.resolve(path) != path else "")
            return reason and f"{path} cannot take it: {reason}"
        existing = path
        while posixpath.basename(existing) not in tree.names(tree.parent(existing)) and existing != ".":
            existing = tree.parent(existing)
        if existing == path or not tree.is_folder(existing) or tree.resolve(existing) != existing:
            return f"{existing} is a link, or is otherwise in the way"
        return f"git would ignore {path}, so the team would lose the text" if tree.would_ignore(path) else ""
