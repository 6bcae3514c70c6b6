"""What a command hook puts in the model's context, worked out without running it.

`languages` lowers shell, Python, JavaScript and jq to the few nodes of `program`. `evaluator` follows one path through
those nodes, with `library` standing in for the outside world. `search` tries paths until it has the longest, and
`delivery` says what the client does with the output.
"""

from claude_lint.hooks.injection import Bound, BrokenScript, Injection, Invocation, Loss
from claude_lint.hooks.limits import Allowance
from claude_lint.tree import Tree

__all__ = ["Allowance", "Bound", "BrokenScript", "Injection", "Invocation", "Loss", "analyse"]


def analyse(invocation: Invocation, tree: Tree, allowance: Allowance | None = None) -> Injection:
    """Never raises: a hook that cannot be followed is UNKNOWN."""
    from claude_lint.hooks.search import find_longest  # most projects have no hooks, and should not pay for this

    return find_longest(invocation, tree, allowance or Allowance())
