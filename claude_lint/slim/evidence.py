"""The signs, in words, that some passages are not needed on every request."""

from collections import Counter
from collections.abc import Iterator, Sequence

from claude_lint.judgement.relevance.features import shape_of
from claude_lint.ledger import Ledger
from claude_lint.ledger.passages import Passage
from claude_lint.regexes import deferred

_SHAPES = {
    "table": "a table",
    "code": "code examples",
    "commands": "commands",
    "plain block": "a long example",
    "steps": "numbered steps",
    "data": "data, not instructions",
}
_NAME = deferred(r"[A-Za-z][\w:-]++")
_NOTABLE_SHARE = 0.25
_LISTED_NAMES = 4


def evidence_for(ledger: Ledger, passages: Sequence[Passage]) -> Iterator[str]:
    text = "".join(passage.span.text for passage in passages)
    shape = sum(map(shape_of, passages), Counter[str]())
    listed = {
        line.name
        for line in (*ledger.listing.lines.values(), *ledger.agents.values())
        if line.is_fixed and "-" in line.name
    }
    if len(named := listed.intersection(_NAME.findall(text))) >= _LISTED_NAMES:
        yield f"names {len(named)} skills or agents that are listed anyway"
    for kind, chars in shape.most_common(2):
        if kind in _SHAPES and chars > len(text) * _NOTABLE_SHARE:
            is_drawn = kind == "plain block" and sum(map(text.count, "├└│")) > 3
            yield "a drawn tree or diagram" if is_drawn else _SHAPES[kind]
