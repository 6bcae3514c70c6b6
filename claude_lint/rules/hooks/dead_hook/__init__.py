from collections.abc import Iterator

from claude_lint.client.events import EVENTS, GUARD_EVENTS
from claude_lint.client.settings import FORMER_TOOLS, TOOLS
from claude_lint.finding import Fix, Problem, Related, Severity
from claude_lint.judgement.hook_causes import one_for_each_cause
from claude_lint.ledger.sources.hooks import HookRun, frontmatter_hooks
from claude_lint.project.edits import replace_string
from claude_lint.project.hooks import Hook, HookBlock
from claude_lint.project.origin import Scope
from claude_lint.regexes import deferred
from claude_lint.rule import Context, Rule, hook_settings
from claude_lint.rules.hooks.dead_hook.triggers import Flaw, event_flaw, matcher_flaw
from claude_lint.rules.hooks.dead_hook.unregistered import unregistered_scripts
from claude_lint.source import Span
from claude_lint.syntax.matchers import PermissionRule, may_match
from claude_lint.syntax.node import Node
from claude_lint.tree import Tree
from claude_lint.tree.memory import Executable
from claude_lint.wording import near_miss

_SCRIPT_FAULTS = {
    "missing": ("does not exist", "correct the path, or remove the hook"),
    "not-executable": ("is not executable", "run `chmod +x` and `git add --chmod=+x` on it, or name its interpreter"),
    "crlf": ("has CRLF line endings, which break its `#!` line", "save it with LF"),
    "beside": ("is looked for in the user's project", "start the path at `${CLAUDE_PLUGIN_ROOT}`"),
    "bom": ("starts with a BOM, which breaks its `#!` line", "save it without one"),
}
_JOINED_RULES = deferred(r"(?:^\w+|\)) ?(?:\|\|?|,) ?[A-Z]\w+(?:\(|$|\|)|\*\|\w")
_IN_A_SKILL = """---
description: Make a release.
hooks:
  Stop:
    - hooks:
        - type: command
          command: sh ./check.sh
---
"""


class DeadHook(Rule):
    """A hook can never fire.

    Its event does not exist, its entry is malformed, its matcher or `if` matches nothing, or its script is
    missing, not executable or on one person's machine. Or the instructions describe a script as a hook, and no
    settings register it. The action then goes ahead unchecked. Near misses are reported; event and tool names
    that are merely new are not. A skill's or a plugin's hook does not run in its own folder.

    The fix renames an event or a matcher. It is unsafe because it switches the hook on.
    """

    name = "dead-hook"
    code = "HOK002"
    merges_by_advice = True
    severity = Severity.ERROR
    is_silent_failure = True
    invalid = (
        hook_settings("PostToolUse", "make format", matcher="edit|write"),
        hook_settings("postToolUse", "make format"),
        hook_settings("PreToolUse", "make check", matcher="Bash(git commit:*)"),
        hook_settings("PreToolUse", "make check", matcher="mcp__tickets"),
        hook_settings("SessionStart", "make check", condition="Bash(git *)"),
        hook_settings("PreToolUse", "make check", condition="Bash(git push *)|Bash(git commit *)"),
        hook_settings("Stop", "/Users/kim/bin/notify"),
        {"CLAUDE.md": "A Stop hook runs `.claude/hooks/check.sh`.\n", ".claude/hooks/check.sh": ""},
        hook_settings("Stop", "./hooks/notify.sh"),
        {**hook_settings("Stop", "./hooks/notify.sh"), "hooks/notify.sh": "#!/bin/sh\n"},
        hook_settings("PostToolUse", "make format", matcher="Edit|write"),
        {**hook_settings("Stop", "sh /Users/kim/app/.claude/notify.sh"), ".claude/notify.sh": ""},
        {".claude/settings.json": '{"hooks": {"beforeEdit": {"run": "a"}, "afterEdit": {"run": "b"}}}\n'},
        {".claude/skills/release/SKILL.md": _IN_A_SKILL, ".claude/skills/release/check.sh": ""},
    )
    valid = (
        hook_settings("PostToolUse", "make format", matcher="Edit|Write|ToolFromNextYear"),
        hook_settings("PreToolUse", "make check", matcher="Read|LS", condition="LS"),
        {**hook_settings("Stop", r'python "$env:CLAUDE_PROJECT_DIR\hooks\notify.py"'), "hooks/notify.py": ""},
        {
            ".claude/skills/release/SKILL.md": _IN_A_SKILL.replace("./", "${CLAUDE_PLUGIN_ROOT}/"),
            ".claude/skills/release/check.sh": "",
        },
        {"CLAUDE.md": "For a Stop hook, put `.claude/hooks/a.sh` in settings.local.json.\n", ".claude/hooks/a.sh": ""},
        {"CLAUDE.md": "On Stop, `.claude/hooks/a.sh` runs.\n", ".claude/hooks/a.sh": ""}
        | hook_settings("Stop", "sh .claude/hooks/a.sh"),
        hook_settings("PreToolUse", "make check", condition="Bash(git log | grep Fix)"),
        hook_settings("EventFromNextYear", "make format"),
        {**hook_settings("Stop", "./hooks/notify.sh"), "hooks/notify.sh": Executable("#!/bin/sh\n")},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        project = context.project
        blocks = [(file.root, file.hooks, GUARD_EVENTS) for file in project.settings.files]
        found = [problem for each in blocks for problem in _declarations(*each)]
        for owner, block in frontmatter_hooks(project):
            found += _declarations(owner.document.frontmatter.root, block, voiding_events=())
        problems = (each for run in context.ledger.hooks for each in (_trigger(run.hook), _script(run, project.tree)))
        yield from one_for_each_cause([*found, *filter(None, problems)])
        yield from unregistered_scripts(context)


def _flawed(span: Span, flaw: Flaw) -> Problem:
    return Problem(
        span,
        f"this hook {'misses some calls' if flaw.is_partial else 'never fires'}: {flaw.reason}",
        flaw.advice,
        severity=Severity.WARNING if flaw.is_partial else None,
        fix=Fix(flaw.advice, replace_string(span, flaw.meant)) if flaw.meant else None,
    )


def _declarations(root: Node, block: HookBlock, voiding_events: tuple[str, ...]) -> Iterator[Problem]:
    """Under a guard event the same mistakes void a settings file, which is another rule's finding."""
    for skipped in block.skipped:
        if skipped.event not in voiding_events:
            yield _flawed(skipped.span, Flaw(skipped.reason, skipped.remedy))
    foreign = []
    for name, node in block.unknown_events.items():
        is_hook = node.members or any(item.members for item in node.items)
        if is_hook and node.members.keys().isdisjoint(voiding_events) and (flaw := event_flaw(name)):
            if flaw.meant:
                yield _flawed(node.anchor, flaw._replace(meant="") if flaw.meant in root.get("hooks").members else flaw)
            else:
                foreign.append(_flawed(node.anchor, flaw))
    if foreign:  # all written for another tool
        yield foreign[0]._replace(related=tuple(Related(other.span, "nor this one") for other in foreign[1:]))
    for name, node in root.members.items():
        if name in EVENTS and name not in voiding_events and node.items:
            yield _flawed(node.anchor, Flaw(f"`{name}` stands outside `hooks`", "move it under `hooks`"))


def _trigger(hook: Hook) -> Problem | None:
    if flaw := matcher_flaw(hook.event, hook.matcher.string):
        return _flawed(hook.matcher.span, flaw)
    if not hook.condition.string:
        return None
    rule = PermissionRule.parse(hook.condition.string)
    if not EVENTS[hook.event].is_tool_event:
        flaw = Flaw(f"`if` works only on tool events, not on {hook.event}", "remove `if`")
    elif _JOINED_RULES.search(hook.condition.string):
        flaw = Flaw(
            "`if` takes one permission rule, and here several are joined", "give each rule a handler of its own"
        )
    elif rule is None:
        flaw = Flaw("`if` must be one permission rule", "write it like `Bash(git commit *)`")
    elif meant := near_miss(rule.tool, (*TOOLS, *FORMER_TOOLS)):
        flaw = Flaw("tool names in `if` are exact", f"write `{meant}`")
    elif rule.tool in ("Bash", "WebFetch") and not may_match(hook.matcher.string, rule.tool):
        flaw = Flaw(f"`if` is about {rule.tool}, which the matcher leaves out", "make the two agree")
    return _flawed(hook.condition.span, flaw) if flaw else None


def _script(run: HookRun, tree: Tree) -> Problem | None:
    script = run.injection.broken_script
    if not script:
        return None
    if script.fault in ("absolute", "personal"):
        span = run.hook.command.span
        if tree.is_personal(span.path) or run.entry.origin.scope is Scope.LOCAL:
            return None
        message = f"this hook fails in every checkout but one: it names {script.path} by an absolute path"
        advice = f'write `"$CLAUDE_PROJECT_DIR"/{script.path}`'
        if script.fault == "personal":
            message = f"this hook fails on every machine but one: {script.path} is in one person's home folder"
            advice = "move the hook to .claude/settings.local.json, or the program into the repository"
        return Problem(span, message, advice, severity=Severity.WARNING)
    reason, advice = _SCRIPT_FAULTS[script.fault]
    return Problem(run.hook.command.span, f"this hook fails every time: {script.path} {reason}", advice)
