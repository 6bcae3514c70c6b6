import pytest

from claude_lint.errors import LintError
from claude_lint.ledger import Survey
from claude_lint.rule import hook_settings
from claude_lint.tree.memory import Link, MemoryTree


@pytest.mark.parametrize("root", ["/project", "C:/work/project", "//server/share/project"])
def test_the_ledger_is_the_same_wherever_the_checkout_is(root):
    files = {"CLAUDE.md": Link("docs/main.md"), "docs/main.md": "@../a.md @../../out.md\n", "a.md": "A.\n"}
    tree = MemoryTree(files, root)
    survey = Survey(tree)
    assert [entry.path for entry in survey.entries] == [".", "CLAUDE.md", "a.md"]
    assert survey.fixed_tokens == Survey(MemoryTree(files)).fixed_tokens
    assert tree.leads_outside(tree.join(".", "../out.md"))


def test_too_much_configuration_in_all_is_refused():
    tree = MemoryTree({f".claude/commands/{n}.md": "a" * 4_000_000 for n in range(17)})
    with pytest.raises(LintError, match="64 MiB"):
        Survey(tree).entries  # noqa: B018


def test_what_git_ignores_is_not_called_broken_in_a_checkout_that_lacks_it(repo, lint):
    rule = "---\npaths: made/**/*.ts\n---\nGenerated.\n"
    repo.write({"CLAUDE.md": "@made/notes.md\n", ".claude/rules/a.md": rule, **hook_settings("Stop", "./made/hook.sh")})
    assert [finding["severity"] for finding in lint().json["findings"]] == ["error", "error", "warning"]
    repo.write({".gitignore": "made/\n"})
    assert [finding["severity"] for finding in lint().json["findings"]] == ["note"]
