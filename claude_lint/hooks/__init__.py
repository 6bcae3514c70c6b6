"""What a command hook puts in the model's context, worked out from its syntax. Nothing is run.

`languages` reads shell, Python, JavaScript and PowerShell into `facts` of one shape. `flow` follows them once, and
leaves a `trace` of what is printed before each exit. `delivery` says what Claude Code does with that, and `analysis`
sizes it. `losses`, `guards` and `inputs` look in the trace for a hook that cannot do its job.

A size is exact only if everything was understood. Any other value is a gap, and any other statement makes it rough.
"""

from claude_lint.hooks.injection import Bound, BrokenScript, Fault, Injection, Invocation, MissingInput

__all__ = ["Bound", "BrokenScript", "Fault", "Injection", "Invocation", "MissingInput"]
