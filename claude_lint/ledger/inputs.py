"""Everything from which the sources build their entries."""

from typing import NamedTuple

from claude_lint.client import variables
from claude_lint.client.models import ALIASES, STANDARD_WINDOW, Model, find_model
from claude_lint.ledger.sources.tools import Toolbox
from claude_lint.project import Project
from claude_lint.project.settings import Settings
from claude_lint.tokens import Counter

_LONG = "[1m]"
_REMAPPED_OPUS = (4.0, 4.1)
"""Claude Code uses the latest Opus in their place."""


class Inputs(NamedTuple):
    project: Project
    model: Model
    count: Counter
    tools: Toolbox


def model_of(project: Project, chosen: str | None) -> Model:
    settings, agent = project.settings, project.main_agent
    asked = (
        chosen,
        agent.document.frontmatter.get("model").string if agent else "",
        settings.variable(variables.MODEL),
        settings.get("model").string,
        settings.variable(variables.DEFAULT_MODEL),
    )
    name = next((name for name in asked if name and name != "inherit"), "default")
    model = _behind(settings, name)
    if model.family == "opus" and model.version in _REMAPPED_OPUS and _remaps(settings):
        model = _behind(settings, "opus")
    return model._replace(window=STANDARD_WINDOW) if settings.is_on(variables.NO_LONG_WINDOW) else model


def _behind(settings: Settings, name: str) -> Model:
    """The model that an alias, or a deployment's own name, stands for under these settings."""
    bare, suffix = (name[: -len(_LONG)], _LONG) if name.lower().endswith(_LONG) else (name, "")
    if bare.strip().lower() in ALIASES:
        bare = settings.variable(variables.MODEL_OF_FAMILY[find_model(bare).family]) or bare
    overrides = (item for node in settings.each("modelOverrides") for item in node.members.items())
    bare = {deployment.string: model for model, deployment in overrides}.get(bare, bare)
    return find_model(bare if bare.lower().endswith(_LONG) else bare + suffix)


def _remaps(settings: Settings) -> bool:
    return not any(map(settings.is_on, (variables.NO_MODEL_REMAP, *variables.OTHER_PROVIDERS)))
