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
from claude_lint.judgement.relevance.features import Features, features_of
from claude_lint.judgement.relevance.model import BIAS
from claude_lint.judgement.scope import Scoper
from claude_lint.slim.outcome import propose
from claude_lint.slim.pins import Limits
from claude_lint.slim.units import Unit, main_sections_of, whole_file
from claude_lint.source import Span

ROOT = Path(__file__).resolve().parents[1]
WEIGHTS = ROOT / "claude_lint/judgement/relevance/weights.json"
MIN_REPOSITORIES = {"title": 3, "heading": 3, "opener": 8, "word": 10}
"""A word that fewer repositories use says more about them than about passages."""
REGULARISATION = 0.15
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
        self.ledger = api.cost(checkouts / row["id"].replace("/", "+"), api.Options(isolated=True)).ledger
        entries = (entry for entry in self.ledger.memory.entries if entry.is_fixed and entry.document)
        self.files = [file for file in map(whole_file, entries) if file.passages]
        self.scopable = {self._real(path): label for path, label in row["scopable"].items()}
        self.labels = {
            (self._real(section["path"]), line): section["label"]
            for section in row["sections"] or ()
            for line in range(section["lines"][0], section["lines"][1] + 1)
        }
        self.everything = sum((self.sizes(file.span) for file in self.files), Counter[str]())
        self.total = self.everything.total() or 1
        self.examples: dict[str, list[Example]] = defaultdict(list)
        for file in self.files:
            units = [file] if file.is_rule else main_sections_of(file)
            # Subsections teach it too, since one that must stay holds its whole unit back.
            for unit in dict.fromkeys([*units, *(Unit((passage,)) for passage in file.passages)]):
                self._add_examples(unit, trust)
            if file.span.path in self.scopable:
                example = Example(features_of(file.passages), self.scopable[file.span.path], trust * RULE_WEIGHT)
                self.examples["scoping"].append(example)

    def sizes(self, span: Span) -> Counter[str]:
        """The bytes under each label, less headings and very short lines."""
        sizes: Counter[str] = Counter()
        for number, line in enumerate(span.text.split("\n"), span.line):
            size, label = len(line.strip().encode()), self.labels.get((span.path, number))
            if label and size >= 20 and not line.startswith("#"):
                sizes[label] += size
        return sizes

    def _add_examples(self, unit: Unit, trust: float) -> None:
        """One for each label in it, weighed by its share."""
        sizes, features = self.sizes(unit.span), features_of(unit.passages)
        for label, size in sizes.items():
            # The root, so that neither a large unit nor a large repository has too much say.
            weight = trust * (sizes.total() / self.total * 50) ** 0.5 * size / sizes.total()
            if label != "unsure":
                self.examples["leaving"].append(Example(features, label != "stay", weight))
            if label not in ("unsure", "move"):
                self.examples["scoping"].append(Example(features, label == "paths", weight))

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
    slimming = propose(ledger, Limits(), model)
    moved = sum((repository.sizes(each.unit.span) for each in slimming.proposed), Counter[str]())
    for name, sizes in (("right", moved), ("movable", repository.everything)):
        counts[name] += (sizes.total() - sizes["stay"] - sizes["unsure"]) / repository.total
    counts["wrong"] += moved["stay"] / repository.total
    counts["saving"] += slimming.tokens_saved / ledger.fixed_tokens
    scoper, rules = Scoper(ledger.project.files, "."), (file for file in repository.files if file.is_rule)
    flagged = {rule.span.path for rule in rules if scoper.scope_of(rule.passages, model, is_file=True, may_guess=True)}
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
