"""Asking servers for their instructions and tools, through the official SDK."""

import logging
import sys
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, TextIO

import anyio
import anyio.to_thread
import httpx2
from mcp import Client, MCPError, StdioServerParameters, stdio_client, types
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from claude_lint import __version__
from claude_lint.measure import relay
from claude_lint.measure.launch import Answer, Launch
from claude_lint.measure.secrets import Secrets
from claude_lint.measure.tools import kept_tools
from claude_lint.project.mcp import as_sent
from claude_lint.project.records import Record
from claude_lint.tokens import in_both_vocabularies

_AT_ONCE = 8
_SETTLING_SECONDS = 1.0
"""How long a server has, after listing its tools, to announce more."""
_MAX_LISTINGS = 5
_REFUSED = (400, 404, 405)
"""After such an answer to its first POST, Claude Code tries SSE."""
_NO_HANDSHAKE = (types.METHOD_NOT_FOUND, types.UNSUPPORTED_PROTOCOL_VERSION)


def ask_all(launches: Sequence[Launch], seconds: float) -> list[Answer[Record]]:
    answers: dict[int, Answer[Record]] = {}

    async def ask(index: int, turns: anyio.Semaphore) -> None:
        async with turns:
            answers[index] = await _ask(launches[index], seconds)

    async def gather() -> None:
        turns = anyio.Semaphore(_AT_ONCE)
        async with anyio.create_task_group() as group:
            for index in range(len(launches)):
                group.start_soon(ask, index, turns)

    logging.disable()  # the SDK logs addresses, and whatever it cannot parse
    try:
        anyio.run(gather)
    finally:
        logging.disable(logging.NOTSET)
    return [answers[index] for index in range(len(launches))]


async def _ask(launch: Launch, seconds: float) -> Answer[Record]:
    """Servers built on older SDKs exit on `server/discover`, so only HTTP opens with it."""
    transport = launch.server.transport
    if transport == "ws":
        return Answer(None, "WebSocket servers cannot be measured")
    launch.around.prepare()
    is_http = transport not in ("stdio", "sse")
    first = _Probe(launch, transport, "auto" if is_http else "legacy")
    answer = await first.ask(seconds)
    if is_http and answer.failure and first.status in _REFUSED:
        second = await _Probe(launch, "sse", "legacy").ask(seconds)
    elif transport == "stdio" and isinstance(first.error, MCPError) and first.error.code in _NO_HANDSHAKE:
        second = await _Probe(launch, transport, "auto").ask(seconds)
    else:
        return answer
    return answer if second.failure else second


class _Probe:
    def __init__(self, launch: Launch, transport: str, mode: str) -> None:
        self._launch, self._kind, self._mode = launch, transport, mode
        self._scope = anyio.CancelScope()
        self._tools: list[Any] = []
        self._changed = anyio.Event()
        self._received = 0
        self.status: int | None = None
        """Of the last HTTP answer that mattered."""
        self.error: BaseException | None = None

    async def ask(self, seconds: float) -> Answer[Record]:
        record = None
        self._scope.deadline = anyio.current_time() + seconds
        with tempfile.TemporaryFile("a+", errors="replace") as log:
            try:
                with self._scope:
                    async with AsyncExitStack() as stack:
                        client = self._client(self._transport(stack, log))
                        record = await self._converse(await stack.enter_async_context(client))
            except Exception as raised:  # a stranger's program can make the SDK raise anything
                self.error = raised
                while isinstance(self.error, BaseExceptionGroup):
                    self.error = self.error.exceptions[0]
            log.seek(0)
            ending = log.readline().strip()
        if record:
            return Answer(record)
        missing = Record(self._launch.server.digest, is_missing=True) if ending == relay.MISSING else None
        return Answer(missing, self._failure(ending, seconds))

    def _client(self, transport: Any) -> Client:
        """It offers what Claude Code offers, because servers list some tools only to a client that could use them."""

        async def list_roots(context: Any) -> types.ListRootsResult:
            return types.ListRootsResult.model_validate({"roots": [{"uri": Path(self._launch.around.folder).as_uri()}]})

        async def decline(context: Any, params: Any) -> types.ElicitResult:
            return types.ElicitResult(action="decline")

        async def notice(message: Any) -> None:
            if isinstance(message, types.ToolListChangedNotification):
                self._changed.set()

        return Client(
            transport,
            mode=self._mode,
            message_handler=notice,
            client_info=types.Implementation(name="claude-lint", version=__version__),
            list_roots_callback=list_roots,
            elicitation_callback=decline,
            middleware=[self._take_tools],
            cache=None,
        )

    def _transport(self, stack: AsyncExitStack, log: TextIO) -> Any:
        launch = self._launch
        if self._kind == "stdio":
            arguments, env = relay.arguments(launch.target), launch.around.environment | launch.env
            process = StdioServerParameters(command=sys.executable, args=arguments, env=env, cwd=launch.around.folder)
            return stdio_client(process, log)
        # Uncompressed, so that the limit holds for what ends up in memory.
        headers = {**launch.headers, "Accept-Encoding": "identity"}
        http = httpx2.AsyncClient(headers=headers, timeout=None, event_hooks={"response": [self._watch]})
        if self._kind == "sse":
            return sse_client(launch.target[0], httpx_client_factory=lambda *_, **__: http, max_sse_event_size=None)
        stack.push_async_callback(http.aclose)
        return streamable_http_client(launch.target[0], http_client=http, max_sse_event_size=None)

    async def _watch(self, response: httpx2.Response) -> None:
        if response.request.method == "POST" or self._kind == "sse":
            self.status = response.status_code
        response.headers.pop("Content-Encoding", None)
        response.stream = _Metered(response.stream, self)

    def receive(self, size: int) -> None:
        self._received += size
        if self._received > relay.MAX_BYTES:
            self._scope.cancel()
            raise httpx2.ReadError(relay.FLOODED)

    async def _take_tools(self, message: Any, call_next: Any) -> Any:
        """The SDK would refuse a whole list for one malformed tool. The client drops only that tool."""
        result = await call_next(message)
        if message.method != "tools/list":
            return result
        self._tools += result["tools"]
        return {**result, "tools": []}

    async def _converse(self, client: Client) -> Record:
        offers = client.server_capabilities
        for _ in range(_MAX_LISTINGS if offers.tools is not None else 0):
            self._tools, self._changed = [], anyio.Event()
            page = await client.list_tools()
            while page.next_cursor:
                page = await client.list_tools(cursor=page.next_cursor)
            if offers.tools and offers.tools.list_changed:
                self._scope.deadline += _SETTLING_SECONDS
                with anyio.move_on_after(_SETTLING_SECONDS):
                    await self._changed.wait()
            if not self._changed.is_set():
                break
        # In a thread, so that the other servers' time does not run out meanwhile.
        return await anyio.to_thread.run_sync(self._record, client.instructions or "", offers.resources is not None)

    def _record(self, instructions: str, has_resources: bool) -> Record:
        secrets = Secrets(self._launch)
        record = Record(self._launch.server.digest, "", tuple(kept_tools(self._tools, secrets)), has_resources)
        if secrets.are_in(instructions):
            return record._replace(withheld=in_both_vocabularies(as_sent(instructions)))
        return record._replace(instructions=instructions)

    def _failure(self, ending: str, seconds: float) -> str:
        if cause := relay.FAILURES.get(relay.FLOODED if self._received > relay.MAX_BYTES else ending):
            return cause
        if self.status in (401, 403):
            return f"it needs a login (HTTP {self.status}), and only credentials in its `headers` are used"
        if self.status and self.status >= 300:
            return f"it answered with HTTP {self.status}"
        match self.error:
            case None:
                return f"it did not answer within {seconds:g} s"
            case httpx2.ConnectError() | httpx2.UnsupportedProtocol() | httpx2.InvalidURL():
                return "its address cannot be reached"
            case MCPError(code=types.CONNECTION_CLOSED) | httpx2.TransportError():
                return relay.failure_in(ending) or "the connection broke"
            case MCPError(code=code) if code not in (types.PARSE_ERROR, types.INVALID_REQUEST):
                return f"it answered with error {code}, as some servers do until you log in"
        return "it gave no valid MCP answer"


class _Metered(httpx2.AsyncByteStream):
    def __init__(self, stream: Any, probe: _Probe) -> None:
        self._stream = stream
        self._probe = probe

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._probe.receive(len(chunk))
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
