"""The sizes of the client's own prompt, tools and listings, which `scripts/record_request.py` puts in `request.json`.

A request is a set of parts, each named `KIND:NAME`. A profile is one length of prompt in one vocabulary. It holds the
parts of an empty project's request, and what each switch changes. A model holds how it differs from its profile.
"""

import json
import pkgutil
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from claude_lint.client.models import DEFAULT_MODEL, Model, find_model
from claude_lint.client.switches import Mode

Parts = dict[str, int]
Change = Mapping[str, int | None]
"""By part: its growth, the size of one that is new, or None for one that goes."""

PROMPT = "prompt:system prompt"
REMINDERS = "message:environment and reminders"
GIT_STATUS = "message:git status"
ATTRIBUTION = "message:commit attribution"
DEFERRED_HEADER = "message:header of the deferred tools"
# A tool that can be deferred has two parts, `tool:NAME` for its definition and `deferred:NAME` for its line.


@cache
def recording() -> dict[str, Any]:
    return dict(json.loads(pkgutil.get_data("claude_lint.client", "request.json") or b""))


def profile_name(length: str, model: Model) -> str:
    return f"{length}-legacy" if model.is_legacy else length


@cache
def nearest_recorded(model: Model) -> str:
    def distance(name: str) -> tuple[bool, bool, float]:
        other = find_model(name)
        return other.is_legacy != model.is_legacy, other.family != model.family, abs(other.version - model.version)

    return str(min(recording()["models"], key=distance)) if model.is_known else DEFAULT_MODEL


def has_auto_mode(model: Model) -> bool:
    return bool(recording()["models"][nearest_recorded(model)]["interactive"]["switches"])


def parts_of(model: Model, mode: Mode, switches: Iterable[str], length: str | None = None) -> Parts:
    """`length` is `short` or `long`, where a setting overrides the model's own."""
    own = recording()["models"][nearest_recorded(model)]
    length = length or own["length"]
    profile = recording()["profiles"][profile_name(length, model)][mode]
    known = profile["switches"] | own[mode]["switches"]
    return changed(profile["parts"], [own[mode][length], *(known.get(switch, {}) for switch in switches)])


def changed(parts: Parts, changes: list[Change]) -> Parts:
    """Growth adds up, a part that two changes bring comes once, and one that any change removes stays away."""
    result = dict(parts)
    for change in changes:
        result |= {part: tokens + (result[part] if part in parts else 0) for part, tokens in change.items() if tokens}
    gone = {part for change in changes for part, tokens in change.items() if tokens is None}
    return {part: tokens for part, tokens in result.items() if part not in gone}
