from collections.abc import Iterator

from claude_lint.finding import Problem, Severity
from claude_lint.rule import Context, Rule
from claude_lint.source import Source

_PLUGIN_FOLDERS = (".claude-plugin", "agents", "commands", "hooks", "output-styles", "skills")


class UnreadableFile(Rule):
    """A configuration file or folder cannot be read, or is past a limit, so it is neither counted nor checked.

    It is not a regular file, its permissions forbid reading it, it is a marketplace that is not valid JSON,
    or it is past one of the linter's limits. Claude Code, too, skips a memory file of more than 4 MiB.
    """

    name = "unreadable-file"
    code = "GEN007"
    severity = Severity.ERROR
    is_silent_failure = True
    invalid = ({".claude-plugin/marketplace.json": '{"name": "kit",}\n'}, {".claude/settings.json": "[" * 100})
    valid = ({".claude-plugin/plugin.json": '{"name": "kit"}\n'},)

    def check(self, context: Context) -> Iterator[Problem]:
        for path, reason in context.ledger.unreadable.items():
            message = f"this file {reason}, so it is neither counted nor checked"
            yield Problem(Source(path).span(0, 0), message, "fix or remove it", subject="unreadable")
        project = context.project
        for path, reason in list(project.tree.unlistable.items()):
            own = project.tree.relative(path, project.folder) or ""
            if ".claude" in path.split("/") or (project.is_bare and own.partition("/")[0] in _PLUGIN_FOLDERS):
                message = f"this folder {reason}, so what it holds is neither counted nor checked"
                yield Problem(Source(path).span(0, 0), message, "fix its permissions", subject="unreadable")
