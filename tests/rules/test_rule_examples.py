import re

import pytest

from claude_lint.engine.registry import built_in_rules
from claude_lint.testing import check_examples, findings_in

each_rule = pytest.mark.parametrize("rule", built_in_rules(), ids=lambda rule: rule.name)

AS_PEOPLE_SAVE_IT = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "no-final-newline": lambda text: text.removesuffix("\n"),
}


@each_rule
def test_examples_hold_and_fixes_converge(rule):
    check_examples(rule)
    assert rule.summary.endswith(".")


@each_rule
@pytest.mark.parametrize("form", AS_PEOPLE_SAVE_IT)
def test_the_way_a_file_is_saved_changes_no_finding(rule, form):
    def outline(example):
        return [
            (f.path, f.span.source.position(f.span.start), f.severity, bool(f.fix)) for f in findings_in(rule, example)
        ]

    for example in (*rule.invalid, *rule.valid):
        # To the client, a comment directly after a BOM really is different, and so is its repair under CRLF.
        plain = {
            p: text
            for p, text in example.items()
            if isinstance(text, str) and not re.search("^<!-- claude|true #", text)
        }
        assert outline({**example, **{p: AS_PEOPLE_SAVE_IT[form](text) for p, text in plain.items()}}) == outline(
            example
        )
