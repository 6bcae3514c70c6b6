"""Fits the weights with which `slim` and `unscoped-rule` judge passages, and scores them leave-one-repository-out.

    fit_relevance.py CHECKOUTS [LABELS...]

CHECKOUTS holds each labelled repository as OWNER+NAME, at the labelled commit. The labels are
fixtures/passage-labels.jsonl and any further files in that form. Those marked `held_out` are scored, and never fitted.
It needs scikit-learn.
"""

import argparse
import json
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from case_files import read_cases
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from claude_lint import api
from claude_lint.judgement.relevance import Relevance
from claude_lint.judgement.relevance.features import Features, features_of, features_of_all
from claude_lint.judgement.relevance.model import BIAS
from claude_lint.judgement.scope.rules import scopable_rules
from claude_lint.ledger import Entry
from claude_lint.ledger.passages import passages
from claude_lint.rules.general.ignored_key import IgnoredKey
from claude_lint.slim.outcome import propose

ROOT = Path(__file__).resolve().parents[1]
WEIGHTS = ROOT / "claude_lint/judgement/relevance/weights.json"
MIN_REPOSITORIES = {"title": 3, "heading": 3, "opener": 8, "word": 10}
"""A word that fewer repositories use says more about them than about passages."""
REGULARISATION = 0.2
TWO_PASS_WEIGHT = 3
"""Of the further labels, on which two passes agreed, against ours, which come from one."""
RULE_WEIGHT = 6
SMALLEST_WEIGHT = 0.05


class Example(NamedTuple):
    features: Features
    is_true: bool
    weight: float


class Repository:
    def __init__(self, row: dict[str, Any], checkouts: Path, group: str, trust: float) -> None:
        self.group = "held out" if row.get("held_out") else group
        self.survey = api.cost(checkouts / row["id"].replace("/", "+"), api.Options(isolated=True))
        self.ledger = self.survey.ledger
        self.entries = [entry for entry in self.ledger.memory.entries if entry.is_fixed and entry.document]
        self.scopable = {self._real(path): label for path, label in row["scopable"].items()}
        self.labels = {
            (self._real(section["path"]), line): section["label"]
            for section in row["sections"] or ()
            for line in range(section["lines"][0], section["lines"][1] + 1)
        }
        self.total = sum(sum(self.sizes(entry, 1, len(entry.text)).values()) for entry in self.entries) or 1
        self.examples: dict[str, list[Example]] = defaultdict(list)
        for entry in self.entries:
            self._add_examples(entry, trust)

    def sizes(self, entry: Entry, first: int, last: int, without: Sequence[int] = ()) -> Counter[str]:
        """The bytes under each label in those lines, less headings and very short lines."""
        sizes: Counter[str] = Counter()
        lines = entry.document.source.text.split("\n") if entry.document else []
        for number, line in enumerate(lines[first - 1 : last], first):
            size, label = len(line.strip().encode()), self.labels.get((entry.real_path, number))
            if label and size >= 20 and not line.startswith("#") and number not in without:
                sizes[label] += size
        return sizes

    def _add_examples(self, entry: Entry, trust: float) -> None:
        own = list(passages(entry))
        for passage in own:
            for label, size in self.sizes(entry, *passage.lines).most_common(1):
                # The root, so that neither a large passage nor a large repository has too much say.
                weight = trust * (size / self.total * 50) ** 0.5
                if label != "unsure":
                    self.examples["leaving"].append(Example(features_of(passage), label != "stay", weight))
                if label not in ("unsure", "move"):
                    self.examples["scoping"].append(Example(features_of(passage), label == "paths", weight))
        if entry.real_path in self.scopable and own:
            self.examples["scoping"].append(
                Example(features_of_all(own), self.scopable[entry.real_path], trust * RULE_WEIGHT)
            )

    def _real(self, path: str) -> str:
        return self.ledger.project.tree.resolve(path) or path


class Fitter:
    """One of the model's two outputs."""

    def __init__(self, repositories: Sequence[Repository], output: str) -> None:
        self._examples = [(each, example) for each in repositories for example in each.examples[output]]
        self._users: dict[str, set[Repository]] = defaultdict(set)
        for repository, example in self._examples:
            for name in example.features:
                self._users[name].add(repository)
        vectorizer = DictVectorizer()
        self._matrix = vectorizer.fit_transform([example.features for _, example in self._examples])
        self._matrix.indices, self._matrix.indptr = (
            part.astype("int32") for part in (self._matrix.indices, self._matrix.indptr)
        )
        self._names = vectorizer.feature_names_

    def fit(self, left_out: Repository | None) -> dict[str, float]:
        rows = [row for row, (repository, _) in enumerate(self._examples) if repository is not left_out]
        columns = [
            column
            for column, name in enumerate(self._names)
            if len(self._users[name]) - (left_out in self._users[name])
            >= MIN_REPOSITORIES.get(name.partition(":")[0], 1)
        ]
        _, truths, weights = zip(*(self._examples[row][1] for row in rows), strict=True)
        model = LogisticRegression(C=REGULARISATION, solver="liblinear", random_state=0)
        model.fit(self._matrix[rows][:, columns], truths, sample_weight=list(weights))
        fitted = {
            self._names[column]: round(float(weight), 2) for column, weight in zip(columns, model.coef_[0], strict=True)
        }
        return {
            BIAS: round(float(model.intercept_[0]), 2),
            **{n: w for n, w in fitted.items() if abs(w) >= SMALLEST_WEIGHT},
        }


def score(repository: Repository, model: Relevance) -> dict[str, float]:
    """What `slim --apply` and `unscoped-rule` would do. Text is in shares, so that each repository weighs the same."""
    ledger, counts = repository.ledger, defaultdict[str, float](float)
    slimming = propose(ledger, model=model)
    moved = sum(
        (
            repository.sizes(each.cut.entry, each.cut.span.line, each.cut.span.last_line, each.cut.move.keep)
            for each in slimming.change.placements
        ),
        Counter[str](),
    )
    everything = sum((repository.sizes(entry, 1, len(entry.text)) for entry in repository.entries), Counter[str]())
    for name, sizes in (("right", moved), ("movable", everything)):
        counts[name] += (sizes.total() - sizes["stay"] - sizes["unsure"]) / repository.total
    counts["wrong"] += moved["stay"] / repository.total
    counts["saving"] += slimming.tokens_saved / ledger.fixed_tokens
    flagged = {entry.real_path for entry, *_ in scopable_rules(ledger, model)}
    # Where another tool's key was meant to scope a rule, that is the finding.
    context = api.Context(ledger, api.Config(), {}, repository.survey)
    flagged |= {
        problem.span.path for problem in IgnoredKey().check(context) if repository.scopable.get(problem.span.path)
    }
    for path, label in repository.scopable.items():
        counts["rules"] += 1
        counts["scopable"] += label
        counts[f"flagged {label}"] += path in flagged
    return counts


def report(group: str, scores: list[tuple[Repository, dict[str, float]]]) -> Iterator[str]:
    slimmed = [counts for repository, counts in scores if repository.labels]
    total = {
        name: sum(counts[name] for _, counts in scores) for name in {name for _, counts in scores for name in counts}
    }
    right, hits = total["right"], total.get("flagged True", 0)
    yield f"{group}: slim on {len(slimmed)} repositories: precision {right / (right + total['wrong']):.3f},"
    yield f"recall {right / total['movable']:.3f}, median saving {statistics.median(c['saving'] for c in slimmed):.1%};"
    yield f"unscoped-rule on {total['rules']:.0f} rules:"
    yield f"precision {hits / (hits + total['flagged False']):.2f}, recall {hits / total['scopable']:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("labels", type=Path, nargs="*")
    parser.add_argument("--score", nargs="*", default=[], help="groups to score: a label file's name, or 'held out'")
    options = parser.parse_args()
    files = {ROOT / "fixtures/passage-labels.jsonl": 1, **dict.fromkeys(options.labels, TWO_PASS_WEIGHT)}
    rows = ((row, path.name, trust) for path, trust in files.items() for row in read_cases(path))
    repositories = [
        Repository(row, options.checkouts, group, trust)
        for row, group, trust in rows
        if row["sections"] or row["scopable"]
    ]
    fitters = [
        Fitter([each for each in repositories if each.group != "held out"], output) for output in Relevance._fields
    ]
    whole = Relevance(*(fitter.fit(None) for fitter in fitters))
    WEIGHTS.write_text(json.dumps(whole._asdict(), ensure_ascii=False, indent=0, sort_keys=True) + "\n", "utf-8")
    for group in options.score:
        own = [each for each in repositories if each.group == group]
        models = (whole if group == "held out" else Relevance(*(f.fit(each) for f in fitters)) for each in own)
        print(*report(group, [(each, score(each, model)) for each, model in zip(own, models, strict=True)]))


if __name__ == "__main__":
    main()
