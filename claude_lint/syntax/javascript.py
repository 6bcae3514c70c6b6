"""The object that a JavaScript module exports first."""

import re
from collections.abc import Mapping

from claude_lint.caches import project_cache
from claude_lint.regexes import deferred
from claude_lint.source import BOM

_ESCAPE = deferred(r"\\(?:u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_MAX_CHARS = 100_000
_MEMBERS = """(export_statement (lexical_declaration "const" (variable_declarator name: (_) @name
    value: (object (pair key: (_) @key value: [(string) (template_string)] @value)))))"""


@project_cache(256)
def exported_strings(text: str, name: str) -> Mapping[str, str]:
    """The members that are plain strings, where the first statement is `export const NAME = {...}`."""
    import tree_sitter_javascript
    from tree_sitter import Language, Parser, Query, QueryCursor

    language = Language(tree_sitter_javascript.language())
    module = Parser(language).parse(text.removeprefix(BOM)[:_MAX_CHARS].encode()).root_node
    first = next((node for node in module.children if node.type != "comment"), module)
    matches = QueryCursor(Query(language, _MEMBERS)).matches(first)
    members = ({part: (nodes[0].text or b"").decode() for part, nodes in match.items()} for _, match in matches)
    return {m["key"].strip("\"'"): _ESCAPE.sub(_unescape, m["value"][1:-1]) for m in members if m["name"] == name}


def _unescape(match: re.Match[str]) -> str:
    return chr(int(match[1], 16)) if match[1] else {"n": "\n", "t": "\t", "\n": ""}.get(match[2], match[2])
