"""What settings bring in besides hooks: a style, a language, a main agent, MCP servers and plugins."""

from collections.abc import Iterator
from typing import NamedTuple

from claude_lint.client.extensions import BUILT_IN_STYLES, STYLE_FRAME
from claude_lint.client.settings import LANGUAGE_TEXT
from claude_lint.hooks import Bound
from claude_lint.ledger.entry import Cause, Entry, When, never
from claude_lint.project import Project
from claude_lint.project.mcp import lacks_type
from claude_lint.source import Span
from claude_lint.syntax.text import trim
from claude_lint.tokens import Counter


class EagerSwitch(NamedTuple):
    """A setting that turns tool search off."""

    span: Span
    name: str
    is_side_effect: bool = False
    """It is set for another purpose."""


def style_entries(project: Project, count: Counter) -> Iterator[Entry]:
    name = project.settings.get("outputStyle").string
    chosen = next((style for style in project.styles if style.is_forced or style.name == name), None)
    if not chosen and name in BUILT_IN_STYLES and name.lower() != "default":
        path, reason = project.settings.get("outputStyle").span.path, "`outputStyle` selects this style of the client's"
        yield Entry("output-style", When.STARTUP, path, name, reason, bound=Bound.UNKNOWN)
    for style in project.styles:
        if style is not chosen:
            reason = "`outputStyle` does not select it"
            yield never("output-style", style.path, style.name, reason, Cause.CHOICE, style.document)
            continue
        text = trim(style.document.body)
        reason = "its plugin forces it" if style.is_forced else "`outputStyle` selects it"
        framed = STYLE_FRAME.format(name=style.name, text=text)
        yield Entry(
            "output-style", When.STARTUP, style.path, style.name, reason, text, framed, count, document=style.document
        )


def setting_entries(project: Project, count: Counter) -> Iterator[Entry]:
    settings = project.settings
    for file in settings.files:
        if file.faults:
            path, reason = file.source.path, f"the whole file is ignored: {file.faults[0].reason}"
            yield never("setting", path, project.tree.label(path), reason, Cause.DEFECTIVE)
    if (language := settings.get("language")).string:
        reason, text = "`language` adds a paragraph", LANGUAGE_TEXT.format(language=language.string)
        yield Entry("setting", When.STARTUP, language.span.path, "language", reason, text, count=count)
    main = settings.get("agent").string
    if agent := next((agent for agent in project.agents if agent.name == main and not agent.defect), None):
        reason = "`agent` makes its body the system prompt of the main conversation"
        yield Entry(
            "setting", When.STARTUP, agent.path, f"agent {main}", reason, trim(agent.document.body), count=count
        )
    for name in dict.fromkeys(name for node in settings.each("enabledPlugins") for name in node.members):
        if (switch := settings.get("enabledPlugins", name)).value:
            reason = "an enabled plugin adds its own skills, agents and hooks, which are installed elsewhere"
            yield Entry("plugin", When.STARTUP, switch.span.path, name, reason, bound=Bound.UNKNOWN)


def eager_switches(project: Project) -> Iterator[EagerSwitch]:
    settings = project.settings
    search, betas = "ENABLE_TOOL_SEARCH", "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS"
    if settings.variable(search).lower() in ("false", "0", "no", "off", "auto:100"):
        yield EagerSwitch(settings.get("env", search).anchor, f"`{search}={settings.variable(search)}`")
    if settings.is_on(betas):
        yield EagerSwitch(settings.get("env", betas).anchor, f"`{betas}`", is_side_effect=True)
    url = settings.variable("ANTHROPIC_BASE_URL")
    if url and "api.anthropic.com" not in url and not settings.variable(search):
        yield EagerSwitch(settings.get("env", "ANTHROPIC_BASE_URL").anchor, "`ANTHROPIC_BASE_URL`", is_side_effect=True)
    for rule in (item for rules in settings.each("permissions", "deny") for item in rules.items):
        if rule.string == "ToolSearch":
            yield EagerSwitch(rule.span, "denying `ToolSearch`")


def mcp_entries(project: Project) -> Iterator[Entry]:
    disabled = project.settings.strings("disabledMcpjsonServers")
    is_eager = any(eager_switches(project))
    servers: dict[str, tuple[str, bool]] = {}
    for file in project.mcp_files:
        path = file.root.span.path
        if file.faults:
            yield never("mcp", path, path, f"the whole file is ignored: {file.faults[0].reason}", Cause.DEFECTIVE)
            continue
        for name, server in file.servers.items():
            if name in disabled:
                yield never("mcp", path, name, "`disabledMcpjsonServers` lists it", Cause.CHOICE)
            elif lacks_type(server):
                yield never("mcp", path, name, "it has a `url` but no `type`", Cause.DEFECTIVE)
            else:
                servers.setdefault(name, (path, server.get("alwaysLoad").value is True))
    for personal in (project.state("mcpServers"), project.state("projects", project.tree.root, "mcpServers")):
        for name in personal if isinstance(personal, dict) else ():
            servers.setdefault(name, (f"{project.tree.home}/.claude.json", False))
    for name, (path, always_loads) in servers.items():
        what = "always loaded: its full tool schemas" if is_eager or always_loads else "deferred: its tool names"
        reason = f"{what} and its instructions load at startup, and only the running server knows them"
        yield Entry("mcp", When.STARTUP, path, name, reason, bound=Bound.UNKNOWN)
