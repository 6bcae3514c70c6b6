import sys
import tomllib

import pytest

from claude_lint.cli.extras import EXTRAS

COMMANDS = {"lsp": ["lsp"], "watch": ["--watch"], "mcp": ["measure", "--yes"]}


@pytest.mark.parametrize("is_missing", [True, False], ids=["missing", "too-old"])
@pytest.mark.parametrize("extra", EXTRAS)
def test_the_error_says_how_to_install_an_extra(extra, is_missing, repo, cli, monkeypatch):
    package, _ = EXTRAS[extra]
    repo.write({".mcp.json": '{"mcpServers": {"db": {"command": "true"}}}'})
    if is_missing:
        monkeypatch.setitem(sys.modules, package, None)
    else:
        monkeypatch.setitem(EXTRAS, extra, (package, "100.0"))
    status, out, error = cli(*COMMANDS[extra])
    assert (status, out) == (2, "")
    assert all(words in error for words in (f"its `{extra}` extra", "pip install", "pipx inject", "uv tool install"))


def test_the_oldest_versions_are_those_that_are_declared(checkout):
    declared = tomllib.loads((checkout / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    assert all(declared[extra] == [f"{package}>={oldest}"] for extra, (package, oldest) in EXTRAS.items())
