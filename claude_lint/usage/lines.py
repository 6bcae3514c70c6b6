"""The fields of a transcript's lines that matter. The others, which hold most of the bytes, are never built."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, TypeVar

from msgspec import DecodeError, Meta, Raw, Struct, json

MAX_LINE_BYTES = 16 * 1024 * 1024
DAMAGE = (ValueError, DecodeError, RecursionError)
_BUFFER_BYTES = 256 * 1024
_PICTURE_BYTES = 6_000
"""Text of about as many tokens as a picture, which has no text to measure."""
_SURROGATE = re.compile(rb"\\ud[89a-f][0-9a-f]{2}")

Fields = TypeVar("Fields")
Tokens = Annotated[int, Meta(ge=0, lt=10**9)] | None


class Block(Struct):
    type: str
    text: str = ""
    thinking: Raw = Raw()
    id: str = ""
    name: str = ""
    input: Raw = Raw(b"{}")
    tool_use_id: str = ""
    content: Raw = Raw()
    is_error: bool | None = None


class Input(Struct):
    """A server's tool may give these names any type."""

    file_path: Any = ""
    command: Any = ""
    skill: Any = ""
    subagent_type: Any = ""
    server: Any = ""


class Usage(Struct):
    input_tokens: Tokens
    cache_read_input_tokens: Tokens = 0
    cache_creation_input_tokens: Tokens = 0
    cache_creation: dict[str, Tokens] | None = None
    output_tokens: Tokens = 0
    speed: str | None = None


class Message(Struct):
    content: str | list[Block] = ""
    id: str = ""
    model: str = ""
    stop_reason: str | None = None
    usage: Usage | None = None


class Attachment(Struct, rename="camel"):
    type: str
    content: Any = ""
    path: str = ""
    filename: str = ""
    names: list[str] | None = None
    added_types: list[str] = []
    added_names: list[str] = []
    added_blocks: list[str] = []
    hook_name: str = ""
    hook_event: str = ""
    command: str = ""
    stdout: str = ""
    blocking_error: dict[str, Any] = {}


class Tool(Struct):
    name: str
    defer_loading: bool = False
    description: str = ""
    input_schema: Raw = Raw(b"{}")


class Shape(Struct):
    tools: list[Tool] = []


class Agent(Struct, rename="camel"):
    """The result of a call that started one, or the file beside its transcript."""

    agent_id: str = ""
    agent_type: str = ""


class Progress(Struct, rename="camel"):
    """Older versions wrap a subagent's lines in these."""

    type: str = ""
    agent_id: str = ""
    message: Raw = Raw()


class Line(Struct, rename="camel"):
    type: str
    subtype: str = ""
    uuid: str = ""
    timestamp: Annotated[datetime, Meta(tz=True)] | None = None
    cwd: str = ""
    version: str = ""
    session_id: str = ""
    is_sidechain: bool = False
    agent_id: str = ""
    is_meta: bool = False
    effort: Any = ""
    attribution_skill: str | None = None
    agent_setting: str = ""
    sourceToolUseID: str = ""
    parentToolUseID: str | None = ""
    tool_use_result: Raw = Raw()
    message: Message | None = None
    attachment: Raw = Raw()
    rendered: list[dict[str, Any]] | None = None
    shape: Shape | None = None
    data: Progress | None = None


class _Piece(Struct):
    text: Raw = Raw()


def decode(data: bytes | Raw, kind: type[Fields]) -> Fields:
    try:
        return json.decode(data, type=kind)
    except DecodeError:  # JavaScript can cut an emoji in half, and an editor can add a BOM.
        return json.decode(_SURROGATE.sub(rb"\\ufffd", bytes(data).removeprefix(BOM_UTF8)), type=kind)


def size_of(block: Block) -> int:
    if block.type != "tool_result":
        return len(block.text.encode()) if block.type == "text" else _PICTURE_BYTES
    if bytes(memoryview(block.content)[:1]) != b"[":
        return len(block.content)
    return sum(len(piece.text) or _PICTURE_BYTES for piece in decode(block.content, list[_Piece]))


def lines_of(path: Path) -> Iterator[bytes]:
    """A line past the limit is cut there."""
    with path.open("rb", _BUFFER_BYTES) as file:
        while rest := (line := file.readline(MAX_LINE_BYTES)):
            while len(rest) == MAX_LINE_BYTES and not rest.endswith(b"\n"):
                rest = file.readline(MAX_LINE_BYTES)
            yield line
