"""Skills, commands, agents and output styles: keys, caps and built-ins."""

DESCRIPTION_CAP = 1_536
"""UTF-16 units of `description` and `when_to_use` together."""
FALLBACK_DESCRIPTION_CAP = 100
LISTING_FRACTION = 0.01
MAX_ALIAS_LENGTH = 256
RESERVED_SKILL_FOLDERS = ("synced",)
TRUE_WORDS = ("true", "yes", "on", "1")
FALSE_WORDS = ("false", "no", "off", "0")

NESTED_SKILL_NOTE = "(from {folder}/.claude/skills — applies when working on files under {folder}/)"
CLASHING_SKILL_NOTE = (
    '(scoped to {folder}/ — use this instead of the unscoped "{name}" skill when the files being changed are under '
    "{folder}/)"
)
SKILL_BODY_FRAME = "Base directory for this skill: {folder}\n\n{text}"
EMPTY_DESCRIPTIONS = {"skill": "Skill", "command": "Custom command"}
HIDING_OVERRIDES = ("off", "user-invocable-only")
AGENT_LINE = "- {name}: {description} (Tools: {tools})"
PLUGIN_AGENT_DESCRIPTION = "Agent from {plugin} plugin"

BUILT_IN_SKILLS = {
    "dataviz": 1447,
    "update-config": 707,
    "keybindings-help": 248,
    "code-review": 1075,
    "simplify": 188,
    "fewer-permission-prompts": 191,
    "loop": 344,
    "claude-api": 1186,
    "workflow-authoring": 252,
    "run": 368,
    "plugin-authoring": 275,
    "init": 67,
    "security-review": 90,
}
"""The width of each one's listing line."""
SHORTENED_BUILT_INS = ("init", "security-review")
"""These compete for room like a project's skills. The others are never shortened."""
UNBUNDLED_BUILT_INS = ("plugin-authoring",)
"""What `disableBundledSkills` leaves."""

COMPACTED_SKILL_TOKENS = 5_000
COMPACTED_SKILLS_TOTAL = 25_000

BUILT_IN_AGENTS = ("claude", "Explore", "general-purpose", "Plan", "statusline-setup")
AGENTS_WITHOUT_MEMORY = ("Explore", "Plan")
AGENT_MEMORY_FOLDERS = {
    "user": "~/.claude/agent-memory",
    "project": ".claude/agent-memory",
    "local": ".claude/agent-memory-local",
}
AGENT_MEMORY_TOOLS = ("Write", "Edit", "Read")

BUILT_IN_STYLES = ("default", "Default", "Proactive", "Concise", "Explanatory", "Learning")
STYLE_FRAME = (
    "# Output Style: {name}\n{text}\n\n"
    "{name} output style is active. Remember to follow the specific guidelines for this style."
)

_SKILL_KEYS = (
    "name description when_to_use argument-hint arguments disable-model-invocation user-invocable allowed-tools "
    "disallowed-tools model effort context agent background hooks paths shell metadata license compatibility"
)
_AGENT_KEYS = (
    "name description tools disallowedTools model permissionMode maxTurns skills mcpServers hooks memory background "
    "omitClaudeMd effort isolation color initialPrompt experimental autoCompactWindow"
)
SKILL_KEYS = tuple(_SKILL_KEYS.split())
AGENT_KEYS = tuple(_AGENT_KEYS.split())
STYLE_KEYS = ("name", "description", "keep-coding-instructions", "force-for-plugin")
FOREIGN_SCOPE_KEYS = ("globs", "applyTo", "fileMatchPattern", "glob", "files", "applies_to", "appliesTo", "applies-to")
"""What Cursor, Copilot and Kiro call `paths`, and what people guess that it is called."""
ALWAYS_ON = {
    "alwaysApply": TRUE_WORDS,
    "trigger": ("always_on",),
    "inclusion": ("always",),
    "type": ("always", "always_apply"),
}
"""How Cursor, Windsurf, Kiro and Augment say that a rule is for every request, whatever patterns it has."""
