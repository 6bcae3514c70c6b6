"""After `measure`, the ledger holds what the real client sent for each case in fixtures/mcp.jsonl."""

import json
import re
import sys
from pathlib import Path

import pytest
from case_files import read_cases, write_files

HERE = Path(__file__).parent
CASES = read_cases(HERE.parents[1] / "fixtures" / "mcp.jsonl")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_the_ledger_agrees_with_the_client(case, repo, home, cli, cost):
    text = json.dumps(case).replace("{HOME}", str(home)).replace("{ROOT}", str(repo.path))
    case = json.loads(text.replace("python3", sys.executable))
    answers = {re.sub(r"\W", "_", name) + ".json": json.dumps(spec) for name, spec in case["servers"].items()}
    write_files(home / "mcp", {**answers, "server.py": (HERE / "sample_server.py").read_text()})
    write_files(home, case["home"])
    repo.write(case["files"])
    folder, seen = case.get("cwd", "."), case["observed"]

    assert cli("measure", folder, "--yes", "--user").status == (1 if seen["failed"] else 0)

    entries = cost(folder, "--text", "--user")["entries"]
    sent = [entry for entry in entries if entry["kind"] == "mcp" and entry["when"] == "startup"]
    texts = "\n".join(entry["text"] for entry in sent)
    lines = texts.split("\n")
    assert {line for line in lines if re.fullmatch(r"mcp__\S+|\w+McpResource\w+", line)} == set(seen["deferred"])
    definitions = {tool["name"]: tool for tool in (json.loads(line) for line in lines if line.startswith('{"name"'))}
    assert definitions == {tool["name"]: tool for tool in seen["tools"]}
    assert all(f"## {block}" in texts for block in seen["instructions"].split("\n\n## ")[1:])
    assert re.findall(r'^- "(\w+)" \(MCP', texts, re.MULTILINE) == seen["excluded"]
    assert sum(entry["tokens"] for entry in sent) == pytest.approx(seen["tokens"], abs=10, rel=0.05)
    assert len({entry["id"] for entry in entries}) == len(entries)
