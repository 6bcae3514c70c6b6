"""Writing a suppression, in the form that costs nothing in each kind of file."""

from claude_lint.finding import Edit, Finding
from claude_lint.judgement.frontmatter import find_damage
from claude_lint.ledger import Ledger
from claude_lint.ledger.entry import MEMORY_KINDS
from claude_lint.project.edits import add_to_frontmatter
from claude_lint.project.suppressions import MARKER
from claude_lint.source import BOM
from claude_lint.syntax.node import Node


def suppression_for(finding: Finding, ledger: Ledger) -> Edit | None:
    """None where the file cannot hold one."""
    if finding.span.source.is_garbled:
        return None
    directive = f"ignore[{finding.rule}] TODO: say why"
    for entry in ledger.entries:
        document = entry.document
        if document and document.path == finding.path and document.path.lower().endswith(".md"):
            if (damage := find_damage(document, entry.kind)) and damage.span == finding.span:
                return None  # a comment in broken frontmatter may not be read
            if document.frontmatter.block or entry.kind not in MEMORY_KINDS:
                return add_to_frontmatter(document, f"# {MARKER}: {directive}\n")
            # Right after a BOM, a comment would be sent.
            start = int(document.source.text.startswith(BOM))
            return Edit.insert(document.source, start, "\n" * start + f"<!-- {MARKER}: {directive} -->\n\n")
    for root in (*(file.root for file in ledger.project.settings.files), *(f.root for f in ledger.project.mcp_files)):
        if root.span.path == finding.path and root.members:
            return _in_object(_holder(root, finding) or root, finding.rule, directive)
    return None


def _holder(node: Node, finding: Finding) -> Node | None:
    """The hook or server that the finding is in. In most other objects, the client would read the new key."""
    for child in (*node.members.values(), *node.items):
        if child.anchor.start <= finding.span.start < child.span.end:
            is_holder = child.get("command").string or child.get("url").string
            return _holder(child, finding) or (child if is_holder else None)
    return None


def _in_object(node: Node, rule: str, directive: str) -> Edit | None:
    source = node.span.source
    if earlier := node.members.get(MARKER):
        bracket = earlier.span.text.find("[")
        return Edit.insert(source, earlier.span.start + bracket + 1, f"{rule}, ") if bracket >= 0 else None
    first = min(member.anchor.start for member in node.members.values())
    gap = source.text[node.span.start + 1 : first]
    return Edit(source.span(first, first), f'"{MARKER}": "{directive}",{gap if gap.isspace() else " "}')
