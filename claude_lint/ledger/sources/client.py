"""The client's own share of the first request, under a project's model and settings."""

from collections.abc import Iterable, Iterator

from claude_lint.client import request, switches, variables
from claude_lint.client.extensions import BUILT_IN_SKILLS, FALSE_WORDS
from claude_lint.client.request import Parts
from claude_lint.client.switches import Mode
from claude_lint.ledger.entry import Basis, Entry, Kind, When
from claude_lint.ledger.inputs import Inputs
from claude_lint.ledger.sources.servers import Servers
from claude_lint.ledger.sources.settings import built_in_style, chosen_style
from claude_lint.ledger.sources.skills import Listing
from claude_lint.ledger.sources.tools import throwing
from claude_lint.project.origin import CLIENT, Scope
from claude_lint.project.settings import Settings

DEFERRED = "deferred"
"""The condition of a tool that is sent as a name alone."""
_REASONS = {
    "prompt": "the client's own instructions",
    "tool": "its description and schema are sent",
    "deferred": "only its name is sent, until Claude searches for it",
    "skill": "a built-in skill's line in the skill listing",
    "agent": "a built-in agent's line in the agent listing",
    "message": "the client adds it to the first message",
}


class ClientShare:
    def __init__(self, inputs: Inputs, listing: Listing, agents: Iterable[str], servers: Servers) -> None:
        self._inputs, self._settings, self._tools = inputs, inputs.project.settings, inputs.tools
        self._listing = listing
        self._replaced_agents = set(agents)
        self._servers = servers
        self._is_search_off = bool(servers.switches or self._tools.why_missing("ToolSearch"))

    def entries(self, mode: Mode) -> Iterator[Entry]:
        parts = request.parts_of(self._inputs.model, mode, self._switches(mode), self._prompt_length())
        parts = {part: tokens for part, tokens in parts.items() if self._is_sent(part, mode)}
        for part, tokens in (self._with_tool_search(parts) | self._ultracode()).items():
            kind, _, name = part.partition(":")
            is_deferred = kind == DEFERRED
            yield Entry(
                Kind.TOOL if is_deferred else Kind(kind),
                When.STARTUP,
                self._inputs.project.folder,
                name,
                _REASONS[kind],
                origin=CLIENT,
                condition=DEFERRED if is_deferred else "",
                basis=Basis.MEASURED,
                variant="name" if is_deferred else "built-in",
                recorded_tokens=self._size_here(kind, name, tokens),
            )

    def _ultracode(self) -> Parts:
        is_possible = not (self._inputs.model.is_legacy or throwing(self._settings, switches.NO_WORKFLOWS))
        if not (is_possible and self._settings.get(switches.ULTRACODE).value is True):
            return {}
        skill = switches.WORKFLOW_SKILL_TOKENS if self._listing.offers_built_in(switches.WORKFLOW_SKILL) else 0
        return {f"message:{switches.ULTRACODE}": switches.ULTRACODE_TOKENS + skill}

    def _switches(self, mode: Mode) -> Iterator[str]:
        settings = self._settings
        yield from (switch.name for switch in switches.RECORDED if throwing(settings, switch))
        for tool in filter(self._tools.why_missing, switches.ENTANGLED_TOOLS):
            yield switches.WITHOUT_TOOL.format(tool=tool)
        if not self._listing.offers_built_in(switches.WORKFLOW_SKILL):
            yield switches.NO_WORKFLOW_SKILL
        if style := chosen_style(self._inputs.project):
            keeps_coding = style.document.frontmatter.is_true("keep-coding-instructions")
            yield switches.OWN_CODING_STYLE if keeps_coding else switches.OWN_STYLE
        elif name := built_in_style(settings):
            yield switches.STYLE.format(name=name)
        yield from self._permission_switches(mode)

    def _permission_switches(self, mode: Mode) -> Iterator[str]:
        settings = self._settings
        # Only the user's own settings can ask for auto mode.
        asked = [
            node.string
            for node in settings.each("permissions", "defaultMode")
            if node.string != "auto" or settings.origin_of(node).scope is Scope.USER
        ]
        chosen = ["auto" if mode == "interactive" else "default", *asked][-1]
        is_disabled = any(settings.get(*keys, "disableAutoMode").string == "disable" for keys in ((), ("permissions",)))
        is_available = request.has_auto_mode(self._inputs.model) and not is_disabled
        if chosen == "plan":
            yield switches.PLAN_MODE
        elif chosen == "auto" and is_available:
            yield switches.AUTO_MODE
        if chosen in ("auto", "plan") and is_available and self._deny_lines():
            yield switches.DENY_RULES

    def _prompt_length(self) -> str | None:
        if self._settings.is_on(variables.SHORT_PROMPT):
            return "short"
        return "long" if self._settings.variable(variables.SHORT_PROMPT).lower() in FALSE_WORDS else None

    def _is_sent(self, part: str, mode: Mode) -> bool:
        kind, _, name = part.partition(":")
        if kind in (Kind.TOOL, DEFERRED):
            return not self._tools.why_missing(name)
        if kind == Kind.SKILL:
            return name in self._listing.built_ins
        if kind == Kind.AGENT:
            return name not in self._replaced_agents and not self._tools.why_unlisted(name)
        if part == request.PROMPT or (part == request.GIT_STATUS and mode == "print"):
            return self._inputs.project.main_agent is None
        return part != request.ATTRIBUTION or _has_attribution(self._settings)

    def _with_tool_search(self, parts: Parts) -> Parts:
        """The recording has both the name and the definition of each tool that can be deferred."""
        names = {part for part in parts if part.startswith("deferred:")}
        definitions = {name.replace("deferred:", "tool:") for name in names}
        if self._is_search_off or not names:
            unsent = {*names, request.DEFERRED_HEADER, "tool:ToolSearch"}
        elif self._servers.is_below_auto_threshold:
            unsent = {"tool:ToolSearch"}
        else:
            unsent = definitions
        return {part: tokens for part, tokens in parts.items() if part not in unsent}

    def _size_here(self, kind: str, name: str, recorded: int) -> int:
        count = self._inputs.count
        if kind == Kind.MESSAGE and name == switches.DENY_RULES:
            return recorded + sum(count(line) + 1 for line in self._deny_lines())
        if kind == Kind.SKILL and (width := self._listing.built_ins[name]) < BUILT_IN_SKILLS[name]:
            # Its text is not at hand, so what is left of its description is taken in proportion.
            bare = f"- {name}"
            kept = (width - len(bare)) / (BUILT_IN_SKILLS[name] - len(bare))
            return round((count(bare) + 1) * (1 - kept) + recorded * kept)
        return recorded

    def _deny_lines(self) -> list[str]:
        texts = (f"{tool}({specifier})" if specifier else tool for (tool, specifier), _ in self._tools.deny_rules)
        sent = (text for text in dict.fromkeys(texts) if text not in switches.UNANNOUNCED_DENIALS)
        return [f"- {text}".replace("<", "&lt;").replace(">", "&gt;") for text in sent]


def _has_attribution(settings: Settings) -> bool:
    lines = [settings.get("attribution", key).value for key in ("commit", "pr")]
    if lines != [None, None]:
        return lines != ["", ""]
    return settings.get("attribution").value is not False and settings.get("includeCoAuthoredBy").value is not False
