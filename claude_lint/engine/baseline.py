"""The findings that a project has accepted for now: one sorted JSON line each, so that merges are easy."""

import json
import shlex
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from claude_lint.errors import LintError
from claude_lint.finding import Finding
from claude_lint.source import BOM, Source

BASELINE_FILE = ".claude-lint-baseline.jsonl"
VERSION = 1
_LEAST_LEEWAY, _MOST_LEEWAY = 100, 500


class Accepted(NamedTuple):
    path: str
    rule: str
    subject: str
    cost: int

    def leeway(self, finding: Finding) -> int:
        """How far the cost may drift. A small cost that saves nothing is a count of faults, and each one is news."""
        is_count = finding.savings is None and self.cost < _LEAST_LEEWAY
        return 0 if is_count else min(max(self.cost // 10, _LEAST_LEEWAY), _MOST_LEEWAY)


class Comparison(NamedTuple):
    new: list[Finding]
    kept: list[Accepted]
    """The entries that still have their finding, each at the lower of its two costs."""
    stale: list[Accepted]
    accepted: list[Finding]


class Baseline(NamedTuple):
    tokenizer: str
    entries: list[Accepted]
    folder: str = "."

    @classmethod
    def of(cls, findings: Iterable[Finding], tokenizer: str, stored: Source | None = None) -> "Baseline":
        """A stored cost that is near enough stays, so that a small edit changes no line and causes no conflict."""
        earlier = cls(tokenizer, [])
        with suppress(LintError):  # writing it again is how a damaged one is fixed
            if stored and (parsed := cls.parse(stored)).tokenizer == tokenizer:
                earlier = parsed
        pairs, _ = earlier._paired(findings)
        entries = [
            old if old and abs(f.cost - old.cost) <= old.leeway(f) else Accepted(f.path, f.rule, f.subject, f.cost)
            for f, old in pairs
        ]
        return cls(tokenizer, entries)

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
                raise LintError(f"{source.path}:{number} is {cause}; fix it, or run --write-baseline") from error
        if tokenizer is None:
            raise LintError(f"{source.path} lacks its version line; run --write-baseline")
        return cls(tokenizer, entries, source.path.rpartition("/")[0] or ".")

    def dump(self) -> str:
        rows = [{"version": VERSION, "tokenizer": self.tokenizer}, *(e._asdict() for e in sorted(self.entries))]
        return "".join(json.dumps(row) + "\n" for row in rows)

    def compare(self, findings: Iterable[Finding], tokenizer: str) -> Comparison:
        """Costs counted with another tokenizer cannot be compared, so then they do not bring a finding back."""
        pairs, stale = self._paired(findings)
        comparison = Comparison([], [], stale, [])
        for finding, entry in pairs:
            if entry is None:
                comparison.new.append(finding)
                continue
            cost = finding.cost if tokenizer == self.tokenizer else entry.cost
            comparison.kept.append(entry._replace(cost=min(entry.cost, cost)))
            if cost - entry.cost > entry.leeway(finding):
                comparison.new.append(self._as_grown(finding, entry))
            else:
                comparison.accepted.append(finding)
        return comparison

    def _paired(self, findings: Iterable[Finding]) -> tuple[list[tuple[Finding, Accepted | None]], list[Accepted]]:
        """Each finding with its entry, the most expensive together, and the entries that are left."""
        unmatched: dict[tuple[str, str, str], list[Accepted]] = defaultdict(list)
        for entry in sorted(self.entries, key=lambda entry: entry.cost):
            unmatched[entry.rule, entry.path, entry.subject].append(entry)
        pairs = [
            (finding, unmatched[finding.identity].pop() if unmatched[finding.identity] else None)
            for finding in sorted(findings, key=lambda finding: -finding.cost)
        ]
        return pairs, [entry for entries in unmatched.values() for entry in entries]

    def _as_grown(self, finding: Finding, entry: Accepted) -> Finding:
        command = "claude-lint --write-baseline" + ("" if self.folder == "." else f" {shlex.quote(self.folder)}")
        growth = f"it has grown since the baseline by {finding.cost - entry.cost:,}, from {entry.cost:,}"
        return finding._replace(message=f"{finding.message}; {growth}, which `{command}` would accept")
