import re

import pytest
import update_docs

from claude_lint.config import parse_config
from claude_lint.engine.registry import built_in_rules
from claude_lint.engine.selection import Selection
from claude_lint.source import Source
from claude_lint.tree.memory import MemoryTree

each_page = pytest.mark.parametrize("page", update_docs.pages(), ids=lambda page: page.name)


@each_page
def test_shown_output_is_what_the_tool_prints(page):
    assert page.read_text("utf-8") == update_docs.refreshed(page), "run scripts/update_docs.py"


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_documented_configuration_is_valid_and_names_every_threshold(checkout):
    [example, *_] = re.findall(r"```toml\n(.*?)```", (checkout / "docs/configuration.md").read_text("utf-8"), re.DOTALL)
    config = parse_config(Source(".claude-lint.toml", example))
    assert Selection(built_in_rules(), config, MemoryTree({})).rules
    assert config.thresholds == {key: value for rule in built_in_rules() for key, value in rule.thresholds.items()}
