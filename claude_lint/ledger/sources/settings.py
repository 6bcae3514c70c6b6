"""What settings bring in besides hooks and servers: a style, a language, a main agent and plugins."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from claude_lint.client.extensions import BUILT_IN_STYLES, STYLE_FRAME
from claude_lint.client.settings import LANGUAGE_TEXT
from claude_lint.hooks import Bound
from claude_lint.ledger.entry import Cause, Entry, Kind, When, never
from claude_lint.ledger.inputs import Inputs
from claude_lint.project import Project
from claude_lint.project.settings import Settings
from claude_lint.project.styles import Style
from claude_lint.syntax.text import trim


def chosen_style(project: Project) -> Style | None:
    name = project.settings.get("outputStyle").string
    forced = (style for style in project.styles if style.is_forced)
    return next(forced, None) or next((style for style in project.styles if style.name == name), None)


def built_in_style(settings: Settings) -> str:
    """The style of the client's that `outputStyle` names, in any letter case. Its text is in the client's share."""
    name = settings.get("outputStyle").string.lower()
    return next((style for style in BUILT_IN_STYLES if style.lower() == name != "default"), "")


def style_entries(inputs: Inputs) -> Iterator[Entry]:
    chosen = chosen_style(inputs.project)
    for style in inputs.project.styles:
        own = partial(Entry, Kind.OUTPUT_STYLE, path=style.path, name=style.name, document=style.document)
        if style is chosen:
            text = trim(style.document.body)
            reason = "its plugin forces it" if style.is_forced else "`outputStyle` selects it"
            framed = STYLE_FRAME.format(name=style.name, text=text)
            yield own(When.STARTUP, reason=reason, text=text, framed=framed, count=inputs.count, origin=style.origin)
        else:
            yield own(When.NEVER, reason="`outputStyle` does not select it", cause=Cause.CHOICE, origin=style.origin)


def setting_entries(inputs: Inputs) -> Iterator[Entry]:
    project, settings = inputs.project, inputs.project.settings
    for file in settings.files:
        if file.faults:
            path, reason = file.source.path, f"the whole file is ignored: {file.faults[0].reason}"
            yield never(Kind.SETTING, path, project.tree.label(path), reason, Cause.DEFECTIVE, origin=file.origin)
    if (language := settings.get("language")).string:
        text = LANGUAGE_TEXT.format(language=language.string)
        own: dict[str, Any] = {"origin": settings.origin_of(language), "declared_at": language.anchor}
        reason = "`language` adds a paragraph"
        yield Entry(Kind.SETTING, When.STARTUP, language.span.path, "language", reason, text, count=inputs.count, **own)
    if agent := project.main_agent:
        reason, text = "`agent` makes its body the system prompt of the main conversation", trim(agent.document.body)
        name = f"agent {agent.name}"
        yield Entry(Kind.SETTING, When.STARTUP, agent.path, name, reason, text, count=inputs.count, origin=agent.origin)


def plugin_entries(project: Project) -> Iterator[Entry]:
    """For the plugins that add nothing that can be counted. The others' entries have them as their origin."""
    for install in project.installs:
        entry = partial(Entry, Kind.PLUGIN, path=install.span.path, name=install.id, origin=install.origin)
        if install.obstacle:
            yield entry(When.NEVER, reason=install.obstacle, cause=Cause.CHOICE, declared_at=install.span)
        elif not install.components:
            reason = "an enabled plugin's skills, agents and hooks are installed elsewhere; `--user` counts them"
            yield entry(When.STARTUP, reason=reason, bound=Bound.UNKNOWN, declared_at=install.span)
    for plugin in project.components:
        if fatal := next((defect for defect in plugin.defects if defect.is_fatal), None):
            path, name, reason = fatal.span.path, plugin.origin.name, f"the whole plugin is dropped: {fatal.reason}"
            yield never(Kind.PLUGIN, path, name, reason, Cause.DEFECTIVE, origin=plugin.origin, declared_at=fatal.span)
