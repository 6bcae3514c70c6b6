"""The documents that memory points to. They load only when Claude reads them."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from claude_lint.ledger.entry import MEMORY_KINDS, Entry, Kind, When
from claude_lint.ledger.inputs import Inputs
from claude_lint.project.reader import Reader
from claude_lint.regexes import deferred
from claude_lint.syntax.comments import blank_comments

MAX_MENTIONS = 500
"""In one file."""
_REACH = 120
_MENTION = deferred(r"(?<=[`(])[^\s`()\[\]]{1,200}\.md(?=[`)#])|(?a:(?<![\w./@-])[\w./-]{1,200}\.md\b)")
# In these, a NUL stands for the path. The last form of the first is the one that `slim` writes, in any language.
_READ = deferred(
    r"(?i:\bread\W{0,4}\0)|[读讀]\W{0,2}\0|\0\W{0,2}(?:を読|(?:문서)?[을를]? ?읽)|, \w++(?: \w++)? `\0`\.(?!\S)"
)
_SEE = deferred(
    r"(?i:\b(?:see|follow|consult|refer to)\W{0,4}\0)"
    r"|(?:[见見]|参[照考])\W{0,3}\0|\0\W{0,2}(?:を参照|[을를]? ?참[고조])"
)
_LINK_TEXT = deferred(r"\[[^\]]*+\]\((?=\0)")
_RECORD = deferred(r"(?i)(?:^|/)(?:change(?:log|s)|history|news)\.md$|(?:^|/)[._]?archived?/|20\d\d-?\d\d")
_FOR_AGENTS = deferred(r"(?:^|/)(?:\.?agents|agent-docs|\.claude/docs)/")


def document_entries(inputs: Inputs, loaded: Iterable[Entry]) -> Iterator[Entry]:
    project, tree = inputs.project, inputs.project.tree
    loaded = [entry for entry in loaded if entry.document]
    seen = {entry.real_path for entry in loaded if not entry.is_unsent_memory}
    pointed_to = partial(Entry, Kind.DOCUMENT, When.INVOKE, count=inputs.count, condition="when Claude reads it")
    for entry in loaded:
        if entry.kind not in MEMORY_KINDS or entry.when is When.NEVER:
            continue
        for written, is_ordered in _mentions(entry.text):
            bases = (tree.parent(entry.real_path), entry.origin.folder, project.folder, ".")
            path = next(filter(tree.is_file, (tree.join(base, written.lstrip("/")) for base in bases)), "")
            is_pointed_to = path and (is_ordered or is_for_agents(path)) and not is_record(path)
            document = Reader(tree, entry.origin).document(path) if is_pointed_to else None
            if document and document.path not in seen and not tree.is_personal(document.path):
                seen.add(document.path)
                reason, text = f"{tree.label(entry.path)} points to it", document.source.text
                yield pointed_to(path, tree.label(path), reason, text, document=document, origin=entry.origin)


def is_for_agents(path: str) -> bool:
    """It lies where documents are kept for Claude, and where `slim` puts them."""
    return bool(_FOR_AGENTS.search(path))


def is_record(path: str) -> bool:
    """A changelog or a dated plan says how things were. In `agents/`, such a name is a topic."""
    return bool(_RECORD.search(path)) and "agents/" not in path


def orders_to_read(text: str, start: int, end: int) -> bool:
    """Whether the path there, or its link, follows a word for reading, or ends a clause such as `slim` writes."""
    before = text[max(0, start - _REACH) : start].rpartition("\n")[2]
    around = _LINK_TEXT.sub("", before + "\0") + text[end : end + _REACH].partition("\n")[0]
    return bool(_READ.search(around) or _SEE.search(around))


def _mentions(text: str) -> Iterator[tuple[str, bool]]:
    """Each document's path, and whether Claude is told to read it. A list of documents is no such order."""
    text = "\n".join(line for line in blank_comments(text).splitlines() if ".md" in line)
    for match in islice(_MENTION.finditer(text), MAX_MENTIONS):
        yield match[0], orders_to_read(text, *match.span())
