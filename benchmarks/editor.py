"""Type into a file through `claude-lint lsp`, and show how soon it answers and how its memory grows.

    python benchmarks/editor.py PROJECT/CLAUDE.md

Run it with the Python in which claude-lint is installed, with the `lsp` extra. It writes nothing. Needs Linux.
An answer is the file's diagnostics, its hints and a hover. Times are the server's CPU time, then the clock's.
"""

import argparse
import asyncio
import ctypes
import random
import re
import statistics
import sys
import time
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

LINTER = str(Path(sys.executable).with_name("claude-lint"))
TOP = types.Position(0, 0)
PAUSE_SECONDS = 0.4
Timing = tuple[float, float]


class Typist:
    def __init__(self, file: Path) -> None:
        self.client = LanguageClient("benchmark", "1")
        self.document = types.TextDocumentIdentifier(file.as_uri())
        self.text, self.version, self.pid = file.read_text("utf-8"), 0, 0
        self.cursor = self.text.index("\n", len(self.text) // 2)
        self.random = random.Random(0)
        self._answered = asyncio.Event()

        @self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params: types.PublishDiagnosticsParams) -> None:
            if (params.uri, params.version) == (self.document.uri, self.version):
                self._answered.set()

    async def open(self) -> None:
        await self.client.start_io(LINTER, "lsp")
        assert self.client._server
        self.pid = self.client._server.pid
        await self.client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
        item = types.TextDocumentItem(self.document.uri, "markdown", 0, self.text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    async def press(self) -> Timing:
        self.text = self.text[: self.cursor] + self.random.choice("etaoinshr  ") + self.text[self.cursor :]
        self.cursor, self.version = self.cursor + 1, self.version + 1
        self._answered.clear()
        cpu, clock = self.cpu_seconds(), time.perf_counter()
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(self.version, self.document.uri),
                [types.TextDocumentContentChangeWholeDocument(self.text)],
            )
        )
        everything = types.Range(TOP, types.Position(self.text.count("\n"), 0))
        hints, hover, _ = await asyncio.gather(
            self.client.text_document_inlay_hint_async(types.InlayHintParams(self.document, everything)),
            self.client.text_document_hover_async(types.HoverParams(self.document, TOP)),
            self._answered.wait(),
        )
        assert hints and hover, "Claude Code does not load that file"
        return self.cpu_seconds() - cpu, time.perf_counter() - clock

    async def rest(self) -> float:
        """Until the whole project is linted, which code actions wait for. Gives the CPU time."""
        cpu = self.cpu_seconds()
        params = types.CodeActionParams(self.document, types.Range(TOP, TOP), types.CodeActionContext([]))
        await self.client.text_document_code_action_async(params)
        return self.cpu_seconds() - cpu

    def cpu_seconds(self) -> float:
        clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(self.pid, ctypes.byref(clock))
        return time.clock_gettime(clock.value)

    def megabytes(self) -> int:
        return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[0]) // 1024


def row(label: str, timings: list[Timing]) -> str:
    cells = (
        f"{statistics.median(own) * 1000:.0f} / {own[len(own) * 95 // 100] * 1000:.0f} / {own[-1] * 1000:.0f} ms"
        for own in map(sorted, zip(*timings, strict=True))
    )
    slow = sum(cpu > 0.2 for cpu, _ in timings)
    return f"| {label} | {' | '.join(cells)} | {slow} of {len(timings):,} |"


async def main(file: Path, edits: int) -> None:
    typist = Typist(file)
    await typist.open()
    await typist.rest()
    print(f"Start and first whole lint: {typist.cpu_seconds():.1f} s")
    typing, interrupting, reviews, memory = [], [], [], []
    for edit in range(1, edits + 1):
        if edit % 20 == 10:
            await asyncio.sleep(PAUSE_SECONDS + typist.random.uniform(0, 1.5))
            interrupting.append(await typist.press())
        else:
            typing.append(await typist.press())
        reviews += [await typist.rest()] if edit % 50 == 0 else []
        memory.append(typist.megabytes())
    print("\n| Keystroke | CPU: median / 95% / worst | Clock | Over 200 ms of CPU |\n|---|--:|--:|--:|")
    print(row("While typing", typing), row("During a whole lint", interrupting), sep="\n")
    print(f"\nWhole lint after a pause: median {statistics.median(reviews):.2f} s")
    print("Most memory in each 100 edits, in MB:", *(max(memory[at : at + 100]) for at in range(0, edits, 100)))
    await typist.client.shutdown_async(None)
    typist.client.exit(None)
    await typist.client.stop()  # type: ignore[no-untyped-call]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--edits", type=int, default=1_000, help="at least 50")
    arguments = parser.parse_args()
    asyncio.run(main(arguments.file.resolve(), arguments.edits))
