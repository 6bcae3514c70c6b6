"""From the tools that a server lists to those that the client keeps, whatever its settings."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from jsonschema import Draft202012Validator  # type: ignore[import-untyped]
from jsonschema.validators import validator_for  # type: ignore[import-untyped]

from claude_lint.client import mcp as client
from claude_lint.measure.secrets import Secrets
from claude_lint.project.mcp import as_sent, normalised
from claude_lint.project.records import Tool, compact
from claude_lint.tokens import in_both_vocabularies


def kept_tools(listed: Iterable[Any], secrets: Secrets) -> Iterator[Tool]:
    """Of two with the same name, the first wins."""
    seen = set()
    for tool in filter(_is_offered, listed):
        name = normalised(tool["name"])
        if name not in seen:
            seen.add(name)
            kept = _without_secrets(_as_kept(name, tool), secrets)
            yield kept._replace(name=f"withheld_{len(seen)}") if secrets.are_in(tool["name"]) else kept


def _as_kept(name: str, tool: dict[str, Any]) -> Tool:
    if rejection := _rejection(tool["inputSchema"]):
        return Tool(name, rejection=rejection)
    note, schema = _flattened(tool["inputSchema"])
    description = "\n\n".join(filter(None, (note, str(tool.get("description") or ""))))
    return Tool(name, description, compact(schema), _object(tool.get("_meta")).get(client.ALWAYS_LOAD_MARK) is True)


def _without_secrets(tool: Tool, secrets: Secrets) -> Tool:
    if not secrets.are_in(tool.description, tool.schema, tool.rejection):
        return tool
    if tool.rejection:
        return tool._replace(rejection="its schema is not valid")
    size = in_both_vocabularies(compact(as_sent(tool.description))[1:-1] + tool.schema[1:-1])
    return tool._replace(description="", schema="{}", withheld=size)


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _is_offered(tool: Any) -> bool:
    if not isinstance(_object(tool).get("name"), str) or _object(tool.get("inputSchema")).get("type") != "object":
        return False
    return _object(_object(tool.get("_meta")).get("ui")).get("visibility") != ["app"]


def _rejection(schema: dict[str, Any]) -> str:
    for key in _object(schema.get("properties")):
        if not re.fullmatch(client.PROPERTY_NAME, key):
            return f"property key {key} does not match /^{client.PROPERTY_NAME}$/"
    dialect = validator_for({"$schema": str(schema.get("$schema"))}, default=Draft202012Validator)
    error = next(dialect(dialect.META_SCHEMA).iter_errors(schema), None)
    return (
        f"{'/'.join(['schema', *map(str, error.absolute_path)])} is not a value that is allowed there" if error else ""
    )


def _flattened(schema: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The schema as it is sent, and the sentence that stands in for a union at its top."""
    keyword = next((keyword for keyword in client.UNION_NOTES if keyword in schema), None)
    if keyword is None:
        return "", {key: schema[key] for key in ("type", "properties", "required") if key in schema} | schema
    branches = [*map(_object, schema[keyword])]
    merged = {
        "type": "object",
        "properties": {name: each for part in (schema, *branches) for name, each in part.get("properties", {}).items()},
        "required": [
            name for part in (schema, *(branches if keyword == "allOf" else ())) for name in part.get("required", ())
        ],
    }
    rest = {key: value for key, value in schema.items() if key not in merged and key != keyword}
    choices = " or ".join(f"({', '.join(branch.get('required', ()))})" for branch in branches)
    return client.UNION_NOTES[keyword].format(choices), merged | rest | {"additionalProperties": True}
