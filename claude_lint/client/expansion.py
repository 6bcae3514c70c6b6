"""What the client replaces in the body of a skill or command when it is invoked, fences and code spans included."""

from claude_lint.regexes import deferred

ALL_ARGUMENTS = "$ARGUMENTS"
POSITIONAL_ARGUMENT = deferred(r"\$(?<!\\\$)\d++(?!\w|\.\d|,\d{3})")
"""Counted from 0. One that was not given stays as it is, and so does a price."""
SPARED_AWK = deferred(r"\bawk(?: +-F ?\S+)? +'\{ *print(?:[ ,]+\$\d+)+ *\}'")
"""Only a program that does nothing but print fields keeps them."""
