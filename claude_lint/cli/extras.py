"""The optional dependencies, and how to get one that is missing or too old."""

import re
import shlex
from importlib import metadata
from importlib.util import find_spec

from claude_lint.errors import LintError
from claude_lint.report.provenance import find_provenance

EXTRAS = {"mcp": ("mcp", "2.4"), "lsp": ("pygls", "3.0"), "watch": ("watchfiles", "1.0")}
"""The package of each, and its oldest version, as in pyproject.toml."""


def require_extra(extra: str, feature: str) -> None:
    """Call it before importing the package. Raises LintError."""
    package, oldest = EXTRAS[extra]
    installed = next(iter(metadata.distributions(name=package)), None) if find_spec(package) else None
    if installed and _numbers(installed.version) >= _numbers(oldest):
        return
    wanted = shlex.quote(f"{package}>={oldest}")
    source = shlex.quote(find_provenance().requirement or "/path/to/claude-lint")
    raise LintError(
        f"{feature} needs its `{extra}` extra: {package} {oldest} or later"
        f"{f', not {installed.version}' if installed else ''}. Run `pip install {wanted}`, "
        f"`pipx inject --force claude-lint {wanted}` or `uv tool install --force --with {wanted} {source}`"
    )


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
