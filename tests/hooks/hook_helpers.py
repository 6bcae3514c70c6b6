from claude_lint.hooks import Invocation
from claude_lint.hooks.analysis import analyse_all


def analyse(invocation: Invocation, tree):
    return analyse_all([invocation], tree)[invocation]
