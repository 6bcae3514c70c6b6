"""Files that sit among rules and commands without being either."""

import posixpath

from claude_lint.ledger import Entry, Kind

_NOTES = {"readme", "changelog", "license", "contributing", "template", "_template", "claude", "agents"}
_MATERIAL = {"reference", "references", "examples", "templates", "assets", "archive", "archived", "backup", "drafts"}


def stray_place(entry: Entry) -> str | None:
    """The file, or the folder of reference material, that makes this entry a stray."""
    if entry.kind not in (Kind.RULE, Kind.COMMAND) or entry.document is None:
        return None
    if entry.kind is Kind.COMMAND and entry.document.frontmatter.get("description").value:
        return None
    top, separator, rest = f"/{entry.path}".rpartition(f"/{entry.kind}s/")
    *folders, name = rest.split("/")
    for depth, folder in enumerate(folders, 1):
        if separator and folder.lower().lstrip("_.") in _MATERIAL:
            return (top + separator + "/".join(folders[:depth]))[1:]
    stem = posixpath.basename(name).partition(".")[0]
    # `changelog.md` and `agents.md` are ordinary names for a rule or a command. In capitals they are not.
    is_note = stem.lower() == "readme" or (stem.lower() in _NOTES and (stem.isupper() or stem.startswith("_")))
    return entry.path if is_note and (entry.kind is Kind.COMMAND or stem not in ("CLAUDE", "AGENTS")) else None
