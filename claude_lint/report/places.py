"""Spans as the formats need them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from claude_lint.engine.check import Result
from claude_lint.engine.recording import digest
from claude_lint.finding import Finding
from claude_lint.source import Span
from claude_lint.tree import Tree
from claude_lint.tree.location import shown_path


class Region(NamedTuple):
    line: int
    column: int
    end_line: int
    end_column: int
    """Just past the end."""


def region_of(span: Span) -> Region:
    return Region(*span.source.position(span.start), *span.source.position(span.end))


def first_line_of(span: Span) -> Region:
    """A pull request shows an alert only if all its lines are in the diff."""
    region = region_of(span._replace(end=min(span.end, span.source.line_at(span.start).end)))
    return region._replace(end_line=region.line, end_column=max(region.end_column, region.column + 1))


def local_path(tree: Tree, path: str) -> str:
    """Relative to the working directory."""
    return shown_path(tree.absolute(path))


def repository_path(tree: Tree, path: str) -> str:
    """Relative to the repository root, and past any link, because code hosts do not annotate links."""
    return tree.label(tree.resolve(path) or path)


def located(results: Sequence[Result]) -> list[tuple[Tree, Finding]]:
    return [(result.survey.tree, finding) for result in results for finding in result.findings]


def digest_of(finding: Finding) -> str:
    """It survives lines moving."""
    return digest(ascii(finding.identity))[:16]


def fingerprints(digests: Iterable[str]) -> Iterator[str]:
    """Each digest, made unique."""
    seen: Counter[str] = Counter()
    for each in digests:
        seen[each] += 1
        yield f"{each}:{seen[each]}"
