import json

import pytest

from claude_lint.source import Source
from claude_lint.usage.settings import merged

WANTED = {"a": 2, "p": {"deny": ["x", "é"]}}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", json.dumps(WANTED, indent=2, ensure_ascii=False) + "\n"),
        ("{}\n", json.dumps(WANTED, indent=2, ensure_ascii=False) + "\n"),
        ('{"a":1,"z":1.50}', '{"a":2,"z":1.50, "p": {"deny": ["x", "é"]}}'),
        ('{"p": {"deny": ["x"] }, "a": 2}', '{"p": {"deny": ["x", "é"] }, "a": 2}'),
        (
            '{\n    "p": {\n        "deny": []\n    }\n}\n',
            '{\n    "p": {\n        "deny": [\n            "x",\n            "é"\n        ]\n    },\n    "a": 2\n}\n',
        ),
        ('{"a": 0, "p": {"deny": ["é", "x"]}, "a": 1}', '{"a": 0, "p": {"deny": ["é", "x"]}, "a": 2}'),
        ('{"a": 2, "p": {"deny": [\n\n]}}', '{"a": 2, "p": {"deny": [\n  "x",\n  "é"\n\n]}}'),
    ],
)
def test_only_what_is_wanted_changes_and_only_once(before, after):
    assert merged(Source("s.json", before), WANTED) == after
    assert merged(Source("s.json", after), WANTED) == after
