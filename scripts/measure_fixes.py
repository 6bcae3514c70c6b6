"""Try every fix on real projects, in memory, and check what the fixes promise.

Usage: python scripts/measure_fixes.py FOLDER...
"""

import statistics
import sys
from collections import Counter
from collections.abc import Iterator

from claude_lint.engine.check import Checker
from claude_lint.engine.fixer import Repair
from claude_lint.engine.linter import silent_failures
from claude_lint.engine.options import Options
from claude_lint.engine.registry import built_in_rules
from claude_lint.engine.workspace import Workspace, open_workspaces
from claude_lint.finding import Finding
from claude_lint.tree.memory import EditedTree

LARGE = 10_000


def wrong_savings(repair: Repair, findings: list[Finding]) -> Iterator[str]:
    before = repair.before
    for finding in findings:
        if finding.fix and finding.tokens_saved is not None:
            real = before.fixed_tokens - before.over(EditedTree(before.tree, finding.fix.texts())).fixed_tokens
            if real != finding.tokens_saved:
                yield f"{finding.rule} in {finding.path} says {finding.tokens_saved} and saves {real}"


def changed_lines(repair: Repair) -> Iterator[str]:
    """Lines that no changed file holds any more. A person must read these."""
    tree = repair.before.tree
    old = Counter(line for path in repair.texts if tree.is_file(path) for line in tree.source(path).text.splitlines())
    new = Counter(line for text in repair.texts.values() for line in text.splitlines())
    return (f"line changed: {line[:150]}" for line in old - new if line.strip())


def remarks(repair: Repair, findings: list[Finding]) -> Iterator[str]:
    rules = built_in_rules()
    yield from wrong_savings(repair, findings)
    yield from changed_lines(repair)
    yield from (f"declined: {finding.rule} in {finding.path}: {reason}" for finding, reason in repair.declined)
    before, after = (Counter(rule for rule, _ in silent_failures(s, rules)) for s in (repair.before, repair.after))
    yield from (f"new silent failure: {rule}" for rule in after - before)
    again = Checker(Workspace(repair.after.tree, repair.after.folder, Options()), rules).fix(unsafe=True, write=False)
    if again.repair and again.repair.texts:
        yield "a second run changes more"


def main() -> None:
    large_savings, fixable = [], 0
    for workspace in open_workspaces(sys.argv[1:], Options()):
        checker = Checker(workspace, built_in_rules())
        findings = checker.check().findings
        fixable += sum(bool(finding.fix) for finding in findings)
        if repair := checker.fix(unsafe=True, write=False).repair:
            before, after = repair.before.fixed_tokens, repair.after.fixed_tokens
            print(f"{workspace.tree.root.rpartition('/')[2]}: {before:,} to {after:,}, {len(repair.applied)} fixes")
            print("".join(f"  {remark}\n" for remark in remarks(repair, findings)), end="")
            large_savings += [1 - after / before] if before > LARGE else []
    print(f"{fixable} fixable findings")
    if large_savings:
        median, mean = statistics.median(large_savings), statistics.mean(large_savings)
        print(f"{len(large_savings)} projects start above {LARGE:,}: median saving {median:.1%}, mean {mean:.1%}")


if __name__ == "__main__":
    main()
