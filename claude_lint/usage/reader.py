"""One pass over a session's transcripts, a line at a time."""

import os
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path
from sys import intern

from msgspec import Raw

from claude_lint.client import transcripts as client
from claude_lint.client.mcp import TOOL_PREFIX
from claude_lint.usage import lines
from claude_lint.usage.lines import DAMAGE, Attachment, Block, Input, Line, Message, decode
from claude_lint.usage.timeline import Offer, Part, Request, Session, Timeline, Use, UseKind

_BOOKKEEPING = tuple(f'{{"type":"{kind}"'.encode() for kind in client.BOOKKEEPING)
_MAX_MENTIONS = 50_000
_MENTIONING_BYTES = 64 * 1024
_MENTION = re.compile(r'(?:[">]/?| /)([\w:.-]{1,300})(?![\w:./-]|":)')
_COMMAND = re.compile(r"<command-message>[^<]*</command-message>\s*<command-name>/?([^<]{1,300})</command-name>")
_TYPED = re.compile(r"(?:<command-name>)?/([\w:.-]{1,300})(?![^\s<])")
_NOTIFICATION = re.compile(r"<task-notification>.{0,300}?<tool-use-id>([\w-]+)<", re.DOTALL)
_MARKDOWN_PATH = re.compile(r"(?<![\w./-])[\w./-]+\.md\b")
_NESTED_FILE = re.compile(r"^Contents of (.+):$", re.MULTILINE)
# Whatever these do not follow is left unnamed, since a word in the wrong place could be a secret.
_WORD = r"""(?:"[^"\\`(]*"|'[^']*'|\$\{\w+\}|[^\s"'`(){\\;&|<>])+"""
_PREAMBLE = rf"#[^\n]*\n|(?:cd|echo|export|set|source)(?: +{_WORD})+ *(?:&&|;|\n)|\w+={_WORD}(?: *(?:&&|;))?(?=\s)|\("
_PROGRAM = re.compile(rf"(?:\s*(?:{_PREAMBLE}))*\s*(?:[\w.~/-]*/)?([\w.+-]{{1,40}})(?![^\s;])")


def read_session(paths: list[Path]) -> Session:
    """The session's own transcript comes first, then its subagents'."""
    reader = _Reader(paths[0].stem)
    for path in paths:
        try:
            reader.read(path, "" if path is paths[0] else path.stem.removeprefix("agent-"))
        except OSError:
            reader.session.skipped["unreadable_files"] += 1
            reader.session.is_partial = True
    return reader.finish()


class _Reader:
    def __init__(self, name: str) -> None:
        self.session = Session(name, Counter())
        self.launched: dict[str, str] = {}
        """The type of each agent that a call started, by its id."""
        self._threads = {"": _Thread(self, None)}
        self._main_agent = ""

    def read(self, path: Path, agent_id: str) -> None:
        if agent_id:
            # Its own file is fuller than any `progress` lines that the parent has.
            self._threads[agent_id] = _Thread(self, _agent_beside(path) or self.launched.get(agent_id, ""))
        for data in lines.lines_of(path):
            if data.startswith(_BOOKKEEPING) and data.endswith(b"}\n"):
                continue
            try:
                self._take(decode(data, Line), data, agent_id)
            except DAMAGE:
                if not data.isspace():
                    self._skip("too_long" if len(data) == lines.MAX_LINE_BYTES else "damaged", data)

    def finish(self) -> Session:
        session = self.session
        for agent_id, thread in self._threads.items():
            timeline = thread.timeline
            if timeline.requests:
                if agent_id:
                    timeline.agent = self.launched.get(agent_id) or timeline.agent or client.DEFAULT_AGENT
                # A forked skill, a workflow and `--agent` run an agent without a call.
                if (agent := timeline.agent or self._main_agent) and agent_id not in self.launched:
                    session.uses.append(Use(timeline.requests[0].id, timeline.requests[-1].time, "agent", agent))
                session.timelines.append(timeline)
        return session

    def note_mentions(self, data: bytes | Raw) -> None:
        if len(self.session.mentions) > _MAX_MENTIONS:
            self.session.is_partial = True
        else:
            self.session.mentions.update(_MENTION.findall(str(memoryview(data)[:_MENTIONING_BYTES], errors="replace")))

    def _skip(self, why: str, data: bytes) -> None:
        self.session.skipped[why] += 1
        self.note_mentions(data)

    def _take(self, line: Line, data: bytes, agent_id: str) -> None:
        agent_id = agent_id or (line.agent_id or "inline" if line.is_sidechain else "")
        match line.type:
            case "assistant" | "user" | "attachment":
                # Older versions put a subagent's file beside its session's, and only this id joins them.
                self.session.id, self.session.version = line.session_id or self.session.id, line.version
                self._thread(agent_id).take(line)
                self.session.understood += 1
            case "progress":
                if line.data and line.data.type == "agent_progress":
                    call = self._threads[""].calls.get(line.parentToolUseID or "")
                    inner = decode(line.data.message, Line)
                    inner.cwd = line.cwd
                    self._thread(line.data.agent_id or "inline", call.detail if call else "").take(inner)
            case "system":
                self._thread(agent_id).is_compacted |= line.subtype == "compact_boundary"
            case "api-request-shape" if line.shape:
                self._thread(agent_id).define(line.shape.tools)
            case "agent-setting":
                self._main_agent = line.agent_setting
            case kind if kind not in client.BOOKKEEPING:
                self._skip("unknown", data)

    def _thread(self, agent_id: str, agent: str = "") -> "_Thread":
        if agent_id not in self._threads:
            self._threads[agent_id] = _Thread(self, agent)
        return self._threads[agent_id]


class _Thread:
    """One conversation, while it is being read."""

    def __init__(self, reader: _Reader, agent: str | None) -> None:
        self.timeline = Timeline(agent)
        self.is_compacted = False
        self.calls: dict[str, Part] = {}
        """What each call's result will be."""
        self._reader, self._session = reader, reader.session
        self._requests: dict[str, Request] = {}
        self._parts: list[Part] = []
        self._adding_hooks: list[str] = []
        self._last_skill = ""
        self._line, self._time = Line(""), 0.0

    def take(self, line: Line) -> None:
        if not line.timestamp:
            raise ValueError("no time")
        self._line, self._time = line, line.timestamp.timestamp()
        if line.type == "assistant" and line.message:
            self._reply(line.message)
        elif line.type == "user" and line.message:
            for block in _blocks(line.message):
                self._parts.append(self._result(block) if block.type == "tool_result" else self._turn(block))
        elif line.attachment:
            self._attach(line.attachment)
        else:
            raise ValueError("no content")

    def define(self, tools: list[lines.Tool]) -> None:
        for tool in (tool for tool in tools if not tool.defer_loading):
            if tool.name.startswith(TOOL_PREFIX):
                schema = str(tool.input_schema, errors="replace")
                self._offer("definition", tool.name, f"{tool.name} {tool.description} {schema}")
            else:
                self._offer("tool", tool.name)

    def _offer(self, kind: str, name: str, text: str = "") -> None:
        self.timeline.offers.setdefault((kind, name), Offer(len(self.timeline.requests), text))

    def _use(self, kind: UseKind, name: str, call: str = "") -> None:
        self._session.uses.append(Use(f"{self._line.uuid} {call}", self._time, kind, name))

    # Replies

    def _reply(self, message: Message) -> None:
        if not (usage := message.usage):
            raise ValueError("no usage")
        # Each block of a reply has a line of its own, which repeats the usage.
        request = self._requests.get(message.id) or self._request(message, usage)
        request.reply_tokens = max(request.reply_tokens, usage.output_tokens or 0)
        request.is_reply_counted |= bool(message.stop_reason)
        for block in _blocks(message):
            request.reply_bytes += len(block.text) + len(block.thinking) + len(block.input)
            if block.type == "tool_use":
                self.timeline.tools.add(block.name)
                self.calls[block.id] = Part("tool", intern(block.name), self._call(block))
        if skill := self._line.attribution_skill:
            self._session.mentions.add(skill)

    def _request(self, message: Message, usage: lines.Usage) -> Request:
        read, written = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
        requests, size = self.timeline.requests, read + written + (usage.input_tokens or 0)
        if written:
            is_long_lived = bool((usage.cache_creation or {}).get("ephemeral_1h_input_tokens"))
        else:
            is_long_lived = bool(requests) and requests[-1].is_long_lived
        request = Request(message.id, self._time, intern(message.model), size, read, written, is_long_lived)
        if size:  # Notices of errors have none, nor have a fork's copies from before a compaction.
            request.is_fast, request.effort = usage.speed == "fast", str(self._line.effort or "")
            request.parts, request.follows_compaction = self._parts, self.is_compacted
            self._parts, self._adding_hooks, self.is_compacted, self._last_skill = [], [], False, ""
            self._requests[message.id] = request
            requests.append(request)
        return request

    def _call(self, block: Block) -> str:
        """Notes any use, and returns the detail of the result."""
        tool, cwd = block.name, self._line.cwd
        if tool.startswith(TOOL_PREFIX):
            self._use("mcp", tool, block.id)
        elif tool == "Read":
            path = os.path.join(cwd, str(decode(block.input, Input).file_path))
            if path.endswith(".md"):
                self._use("doc", path, block.id)
            return path
        elif tool in client.SHELL_TOOLS:
            command = str(decode(block.input, Input).command)
            for path in set(_MARKDOWN_PATH.findall(command)) if ".md" in command else ():
                self._use("doc", os.path.join(cwd, path), block.id)
            return program[1] if (program := _PROGRAM.match(command)) else ""
        elif tool == "Skill":
            return str(decode(block.input, Input).skill).removeprefix("/")
        elif tool in client.AGENT_TOOLS:
            return str(decode(block.input, Input).subagent_type or client.DEFAULT_AGENT)
        elif "McpResource" in tool and (server := decode(block.input, Input).server):
            self._use("server", str(server), block.id)
        elif tool not in client.FILE_TOOLS:
            self._reader.note_mentions(block.input)
        return ""

    # What is added between replies

    def _result(self, block: Block) -> Part:
        call = self.calls.get(block.tool_use_id) or Part("other")
        if call.name in client.FILE_TOOLS:  # Nothing refers to these again, and a long session has many.
            del self.calls[block.tool_use_id]
        if call.name == "Skill" and not block.is_error:
            self._last_skill = call.detail
            self._use("skill", call.detail, block.tool_use_id)
        elif call.name in client.AGENT_TOOLS and not block.is_error:
            agent = _agent_in(self._line.tool_use_result)
            call.detail = agent.agent_type or call.detail  # Claude Code forgives the model's spelling.
            self._use("agent", call.detail, block.tool_use_id)
            if agent.agent_id:
                self._reader.launched[agent.agent_id] = call.detail
        return Part(call.kind, call.name, call.detail, lines.size_of(block))

    def _turn(self, block: Block) -> Part:
        size = lines.size_of(block)
        if command := _COMMAND.match(block.text):
            self._last_skill = command[1]
            self._use("mcp" if command[1].startswith(TOOL_PREFIX) else "skill", command[1])
        elif typed := _TYPED.match(block.text):
            self._use("typed", typed[1])
        elif (report := _NOTIFICATION.match(block.text)) and (call := self.calls.get(report[1])):
            return Part(call.kind, call.name, call.detail, size)
        if not self._line.is_meta:
            return Part("prompt", size=size)
        call = self.calls.get(self._line.sourceToolUseID)
        skill = call.detail if call and call.name == "Skill" else self._last_skill
        return Part("skill" if skill else "other", skill, size=size)

    def _attach(self, data: Raw) -> None:
        attachment = decode(data, Attachment)
        if attachment.type in client.UNSENT_ATTACHMENTS:
            return
        text = "\n".join(str(each.get("content")) for each in self._line.rendered or ())
        part = Part("other", attachment.type, size=len(text) or len(data))
        if attachment.type == "nested_memory":
            self._use("memory", attachment.path)
            part.kind, part.name = "memory", ""
        elif attachment.type == "file":
            self._use("doc", attachment.filename)
            part.kind, part.name, part.detail = "prompt", "@", attachment.filename
        elif attachment.hook_name == client.NESTED_AGENTS_HOOK:
            for path in _NESTED_FILE.findall("\n".join(_texts_of(attachment))):
                self._use("memory", path)
            part.kind, part.name = "memory", ""
        elif attachment.type.startswith("hook_"):
            self._hook(attachment, text)
            return
        elif not self._list(attachment) and attachment.type not in client.NOTICES:
            self._reader.note_mentions(data)
        self._parts.append(part)

    def _hook(self, attachment: Attachment, rendered: str) -> None:
        # Added context does not name its hooks. It follows their own lines, with a text for each that printed some.
        label = str(attachment.blocking_error.get("command", attachment.command))
        if "additionalContext" in attachment.stdout:
            self._adding_hooks.append(label)
        texts = _texts_of(attachment)
        if rendered and len(texts) < 2:
            texts = [rendered.removeprefix("<system-reminder>\n").removesuffix("\n</system-reminder>")]
        for text in filter(None, texts):
            own = label or (self._adding_hooks.pop(0) if self._adding_hooks else "")
            self._parts.append(Part("hook", attachment.hook_event, own, len(text.encode()), text))

    def _list(self, attachment: Attachment) -> bool:
        """Whether it is a listing."""
        match attachment.type:
            case "skill_listing":
                offers = [("skill", name, "") for name in attachment.names or ()]
            case "agent_listing_delta":
                offers = [("agent", name, "") for name in attachment.added_types]
            case "deferred_tools_delta":
                offers = [("name", name, name) for name in attachment.added_names if name.startswith(TOOL_PREFIX)]
            case "mcp_instructions_delta":
                blocks = zip(attachment.added_names, attachment.added_blocks, strict=True)
                offers = [("instructions", name, text) for name, text in blocks]
            case _:
                return False
        for offer in offers:
            self._offer(*offer)
        return True


def _blocks(message: Message) -> list[Block]:
    return [Block("text", message.content)] if isinstance(message.content, str) else message.content


def _texts_of(attachment: Attachment) -> list[str]:
    """What a hook sent to the model. Older versions do not record that as `rendered`."""
    if attachment.type == "hook_additional_context" and isinstance(attachment.content, list):
        return [*map(str, attachment.content)]
    if attachment.type == "hook_success" and attachment.hook_event in client.PRINTING_EVENTS:
        return [str(attachment.content)]
    return [str(attachment.blocking_error.get("blockingError", ""))]


def _agent_in(data: bytes | Raw) -> lines.Agent:
    with suppress(*DAMAGE):
        return decode(data, lines.Agent)
    return lines.Agent()


def _agent_beside(transcript: Path) -> str:
    path = transcript.with_suffix(".meta.json")
    return _agent_in(path.read_bytes()).agent_type if path.is_file() else ""
