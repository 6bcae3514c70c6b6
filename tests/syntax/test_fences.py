import pytest

from claude_lint.syntax.markdown import pieces_of


@pytest.mark.parametrize(
    ("text", "fences"),
    [
        ("a\n```Sh title\nb\n```\nc\n", [("sh", "b\n")]),
        ("```\r\nb\r\n```\r\n", [("", "b\r\n")]),
        ("a\r```\rb\r```\r", [("", "b\r")]),
        ("````md\n```sh\nb\n```\n````\n", [("md", "```sh\nb\n```\n")]),
        ("~~~\n```\n~~~\n", [("", "```\n")]),
        ("1. ```sh\n   b\n   ```\n", [("sh", "   b\n")]),
        ("```\n> ```\n    ```\n```\n", [("", "> ```\n    ```\n")]),
        ("```b``` and ```\n", []),
        ("```sh\nnever closed", [("sh", "never closed")]),
    ],
)
def test_fences(text, fences):
    assert [(p.language, text[p.start : p.end]) for p in pieces_of(text) if p.language is not None] == fences
