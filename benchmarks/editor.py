"""Type into a file through `claude-lint lsp`, and show how soon it answers a pause and how its memory grows.

    python benchmarks/editor.py PROJECT/CLAUDE.md

Run it with the Python in which claude-lint is installed, with the `lsp` extra. It writes nothing. Needs Linux.
"""

import argparse
import asyncio
import re
import statistics
import sys
import time
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

LINTER = str(Path(sys.executable).with_name("claude-lint"))


async def main(file: Path, pauses: int) -> None:
    client, uri, text = LanguageClient("benchmark", "1"), file.as_uri(), file.read_text("utf-8")
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda _: None)
    await client.start_io(LINTER, "lsp")
    assert client._server
    status = Path(f"/proc/{client._server.pid}/status")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "markdown", 0, text)))
    seconds, megabytes = [], []
    for version in range(1, pauses + 1):
        change = types.TextDocumentContentChangeWholeDocument(f"{text}\nEdit {version}.\n")
        start = time.perf_counter()
        client.text_document_did_change(
            types.DidChangeTextDocumentParams(types.VersionedTextDocumentIdentifier(version, uri), [change])
        )
        hover = types.HoverParams(types.TextDocumentIdentifier(uri), types.Position(0, 0))
        assert await client.text_document_hover_async(hover), "Claude Code does not load that file"
        seconds.append(time.perf_counter() - start)
        megabytes.append(int(re.findall(r"VmRSS:\s*(\d+)", status.read_text())[0]) // 1024)
    print(f"From the last key to the answer: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s")
    print("Memory after every tenth pause, in MB:", *megabytes[::10])
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()  # type: ignore[no-untyped-call]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--pauses", type=int, default=100)
    arguments = parser.parse_args()
    asyncio.run(main(arguments.file.resolve(), arguments.pauses))
