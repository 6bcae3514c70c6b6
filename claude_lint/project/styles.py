"""Output styles."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from claude_lint.project.document import Document
from claude_lint.project.reader import Reader


class Style(NamedTuple):
    name: str
    path: str
    document: Document
    is_forced: bool = False
    """A plugin's style that applies whatever the user chose."""


def find_styles(reader: Reader, folder: str) -> Iterator[Style]:
    for path in reader.markdown_files(folder, "output-style"):
        if document := reader.document(path):
            name = document.frontmatter.get("name").as_text or posixpath.basename(path).removesuffix(".md")
            yield Style(name, path, document)
