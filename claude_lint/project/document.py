"""A Markdown file with optional frontmatter: a memory file, rule, skill, command, agent or style."""

from functools import cached_property

from claude_lint.caches import project_cache
from claude_lint.client.extensions import ALWAYS_ON, FOREIGN_SCOPE_KEYS
from claude_lint.regexes import deferred
from claude_lint.source import Source, Span
from claude_lint.syntax.comments import strip_comments
from claude_lint.syntax.frontmatter import read_frontmatter
from claude_lint.syntax.imports import Mention, find_mentions
from claude_lint.syntax.patterns import PathScope, Pattern, patterns_in
from claude_lint.syntax.text import trim

_LIST_ITEM = deferred(r"(?:[^\s,(]++|\([^)]*+\)?)++")
_NAMES_FILES = deferred(r"[*/]|\.\w|file$")
"""As `src/`, `.env` and `Dockerfile` do, and `everyone` does not."""


class Document:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.frontmatter = read_frontmatter(source)

    @property
    def path(self) -> str:
        """The real path."""
        return self.source.path

    @cached_property
    def body(self) -> str:
        return self.source.text[self.frontmatter.body_start :]

    def body_span(self, start: int, end: int) -> Span:
        return self.source.span(self.frontmatter.body_start + start, self.frontmatter.body_start + end)

    @property
    def first_line(self) -> Span:
        """The first line of the body that holds text."""
        return self.source.line_at(len(self.source.text) - len(self.body.lstrip()))

    @cached_property
    def memory_text(self) -> str:
        """What the model receives when this loads as memory, a rule or an import."""
        # With the BOM, because it hides a comment that follows it.
        return trim(strip_comments(self.body if self.frontmatter.block else self.source.text))

    @cached_property
    def mentions(self) -> list[Mention]:
        return find_mentions(self.source, self.frontmatter.body_start)

    @cached_property
    def patterns(self) -> list[Pattern]:
        return patterns_in(self.frontmatter.get("paths"))

    @cached_property
    def scope(self) -> PathScope | None:
        """None where `paths` sets no condition."""
        scope = PathScope(pattern.text for pattern in self.patterns)
        return None if scope.is_unscoped else scope

    def names_under(self, key: str) -> list[str]:
        """A frontmatter list, or a string split on commas and spaces outside parentheses."""
        node = self.frontmatter.get(key)
        return [name for item in (node.items or [node])[:500] for name in _LIST_ITEM.findall(item.string[:10_000])]

    @property
    def always_applies(self) -> bool:
        """Its author says that it is for every request: in another tool's words, or by a pattern for every file."""
        get = self.frontmatter.get
        patterns = (pattern.text for key in ("paths", *FOREIGN_SCOPE_KEYS) for pattern in patterns_in(get(key)))
        is_said = any(get(key).as_text.strip().lower() in words for key, words in ALWAYS_ON.items())
        return is_said or any(not pattern.strip("*/.") for pattern in patterns)

    @property
    def foreign_scope_key(self) -> str:
        """The key, such as `globs`, by which its author tried to scope it. Claude Code ignores that key."""
        patterns = ((key, each.text) for key in FOREIGN_SCOPE_KEYS for each in patterns_in(self.frontmatter.get(key)))
        keys = (key for key, text in patterns if _NAMES_FILES.search(text))
        return "" if self.always_applies else next(keys, "")


@project_cache(16_384)
def document_of(source: Source) -> Document:
    """Trees that share a source share its parse. Raises UnreadableError."""
    return Document(source)
