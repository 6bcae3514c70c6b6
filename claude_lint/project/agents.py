"""Subagents, and how they are listed."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from claude_lint.client.extensions import (
    AGENT_LINE,
    AGENT_MEMORY_FOLDERS,
    AGENT_MEMORY_TOOLS,
    MAX_ALIAS_LENGTH,
    PLUGIN_AGENT_DESCRIPTION,
)
from claude_lint.project.document import Document
from claude_lint.project.origin import Origin
from claude_lint.project.reader import Reader, Skipped
from claude_lint.regexes import deferred

_AGENT_KEY = deferred(r"(?m)^\ufeff?(?:name|description):")


class Agent(NamedTuple):
    path: str
    document: Document
    origin: Origin
    prefix: str = ""
    """For a plugin's agent: the plugin's name and the agent's subfolders, joined by colons."""

    @property
    def name(self) -> str:
        name = self.document.frontmatter.get("name").string
        return f"{self.prefix}:{name or posixpath.basename(self.path).removesuffix('.md')}" if self.prefix else name

    @property
    def description(self) -> str:
        text = self.document.frontmatter.get("description").string.replace("\\n", "\n")
        return text or (PLUGIN_AGENT_DESCRIPTION.format(plugin=self.origin.name) if self.prefix else "")

    @property
    def defect(self) -> str:
        """Why the client drops it. Empty if it does not."""
        if self.prefix:
            return ""
        if self.document.frontmatter.is_lost:
            return "its frontmatter is not valid YAML"
        if not self.document.frontmatter.block:
            return "it has no frontmatter"
        if self.name and isinstance(self.document.frontmatter.get("description").value, list | dict):
            return "its `description` is read as a list or a mapping, not text"
        if not self.name or not self.description:
            return f"it has no `{'description' if self.name else 'name'}`"
        if ":" in self.name or self.name.startswith("-") or len(self.name) > MAX_ALIAS_LENGTH:
            return f"its name has a colon, a leading dash or more than {MAX_ALIAS_LENGTH} characters"
        return ""

    @property
    def tools(self) -> list[str] | None:
        """None for all of them, less those disallowed."""
        tools = self.document.names_under("tools")
        if not tools or "*" in tools:
            return None
        if self.document.frontmatter.get("memory").string in AGENT_MEMORY_FOLDERS:
            tools += [tool for tool in AGENT_MEMORY_TOOLS if tool not in tools]
        disallowed = set(self.document.names_under("disallowedTools"))
        return [tool for tool in tools if tool not in disallowed]

    @property
    def listing_line(self) -> str:
        if (tools := self.tools) is not None:
            shown = ", ".join(tools) or "None"
        else:
            disallowed = ", ".join(self.document.names_under("disallowedTools"))
            shown = f"All tools except {disallowed}" if disallowed else "All tools"
        return AGENT_LINE.format(name=self.name, description=self.description, tools=shown)


def find_agents(reader: Reader, folder: str) -> Iterator[Agent]:
    for path in reader.markdown_files(folder, "agent"):
        if document := reader.document(path):
            yield Agent(path, document, reader.origin)
    for path in reader.tree.walk(folder):
        if path.endswith((".yml", ".yaml")) and not reader.tree.is_file(path.rpartition(".")[0] + ".md"):
            source = Reader(reader.tree, reader.origin).source(path)  # one that cannot be read is no agent
            if source and _AGENT_KEY.search(source.text):
                remedy = "make it a `.md` file, with its keys as frontmatter and its prompt as the body"
                reader.note(Skipped(path, "agent", "agents are not read from YAML files", remedy))
