"""The findings that a project has accepted for now: one sorted JSON line each, so that merges are easy."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from claude_lint.errors import LintError
from claude_lint.finding import Finding
from claude_lint.source import BOM, Source

BASELINE_FILE = ".claude-lint-baseline.jsonl"
VERSION = 1
_NEVER_ACCEPTED = ("over-budget",)


class Accepted(NamedTuple):
    path: str
    rule: str
    subject: str
    cost: int


class Comparison(NamedTuple):
    new: list[Finding]
    kept: list[Accepted]
    """The entries that still have their finding, each at the lower of its two costs."""
    stale: list[Accepted]
    hidden: int


class Baseline(NamedTuple):
    tokenizer: str
    entries: list[Accepted]

    @classmethod
    def of(cls, findings: Iterable[Finding], tokenizer: str) -> "Baseline":
        return cls(
            tokenizer, [Accepted(f.path, f.rule, f.subject, f.cost) for f in findings if f.rule not in _NEVER_ACCEPTED]
        )

    @classmethod
    def parse(cls, source: Source) -> "Baseline":
        tokenizer, entries = None, []
        for number, line in enumerate(source.text.removeprefix(BOM).split("\n"), 1):
            try:
                if not line.strip():
                    continue
                row = json.loads(line)
                if "version" not in row:
                    entries.append(Accepted(str(row["path"]), str(row["rule"]), str(row["subject"]), int(row["cost"])))
                elif int(row["version"]) == VERSION:
                    tokenizer = str(row["tokenizer"])
                else:
                    raise LintError(f"{source.path} has format {row['version']}, which needs a newer claude-lint")
            except (ValueError, TypeError, KeyError, RecursionError, OverflowError) as error:
                cause = "a merge conflict" if line.startswith(("<<<<<<<", "=======", ">>>>>>>")) else "not an entry"
                cause = "not UTF-8" if source.is_garbled else cause
                raise LintError(f"{source.path}:{number} is {cause}; mend it, or run --write-baseline") from error
        if tokenizer is None:
            raise LintError(f"{source.path} lacks its version line; run --write-baseline")
        return cls(tokenizer, entries)

    def dump(self) -> str:
        rows = [{"version": VERSION, "tokenizer": self.tokenizer}, *(e._asdict() for e in sorted(self.entries))]
        return "".join(json.dumps(row) + "\n" for row in rows)

    def compare(self, findings: Iterable[Finding], tokenizer: str) -> Comparison:
        """Costs counted with another tokenizer cannot be compared, so then they do not bring a finding back."""
        unmatched: dict[tuple[str, str, str], list[Accepted]] = defaultdict(list)
        for entry in sorted(self.entries, key=lambda entry: entry.cost):
            unmatched[entry.rule, entry.path, entry.subject].append(entry)
        new, kept, hidden = [], [], 0
        for finding in sorted(findings, key=lambda finding: -finding.cost):
            if not unmatched[finding.identity]:
                new.append(finding)
                continue
            entry = unmatched[finding.identity].pop()
            cost = finding.cost if tokenizer == self.tokenizer else entry.cost
            kept.append(entry._replace(cost=min(entry.cost, cost)))
            if cost > entry.cost:
                new.append(finding._replace(message=f"{finding.message}; it has grown since the baseline"))
            else:
                hidden += 1
        return Comparison(new, kept, [entry for entries in unmatched.values() for entry in entries], hidden)
