"""Where the configuration itself relies on Claude invoking a skill."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from claude_lint.errors import UnreadableError
from claude_lint.finding import Related
from claude_lint.judgement.prohibitions import PROHIBITION
from claude_lint.ledger import Ledger
from claude_lint.project.skills import SKILL_FILE, Skill
from claude_lint.regexes import deferred
from claude_lint.rules.skills.side_effect_skill.mentions import any_of
from claude_lint.source import Source, Span

_AUTOMATION = ("\0.github/workflows/", "\0.gitlab-ci.yml", ".claude/hooks/")
_MOST_CHARS = 8_000_000
# `/name`, "skill name" and "the name skill".
_SKILL = "(?:[Ss]kill|技能|スキル)"
_BEFORE_A_NAME = deferred(rf"(?:(?<![\w./~>}}])/|{_SKILL}s?[*`]*(?: tool with)?[ :=(]+[`*\"'{{]*)$", re.ASCII)
_AFTER_A_NAME = deferred(rf"[`*\"'」\]]*(?:\([^()]*\))? ?{_SKILL}")
_IN_A_WORD = deferred(r"[\w:-]$", re.ASCII)
_ORDER = deferred(
    r"\b(?:use|using|invok\w+|run|call|load|trigger|execute|follow|apply|delegate|via|through)\b|Skill\(|claude -p"
    "|使用|调用|調用|执行|執行|运行|実行|使っ|使う|呼び出|사용|실행",
    re.IGNORECASE,
)
_FOR_A_PERSON = deferred(
    r"\b(?:users? (?:to|can|should|must|runs?)|tell|suggest\w*|recommend\w*|remind|offer|not|you can"
    rf"|next(?: steps?|:)|usage|manually)(?!\w)|建议|ユーザー|{PROHIBITION.pattern}",
    re.IGNORECASE,
)


class Callers:
    """Of the given skills. Reads nothing until it is first asked."""

    def __init__(self, ledger: Ledger, skills: Iterable[Skill]) -> None:
        self._names = {name for skill in skills for name in _names_of(skill)}
        self._ledger = ledger
        self._project = ledger.project

    def of(self, skill: Skill) -> Related | None:
        callers = (caller for name in _names_of(skill) for caller in self._by_name[name])
        path = skill.document.path
        own = path if skill.kind == "command" else path.removesuffix(SKILL_FILE) or path
        return next((caller for caller in callers if not caller.span.path.startswith(own)), None)

    @cached_property
    def _by_name(self) -> dict[str, list[Related]]:
        found: dict[str, list[Related]] = {name: [] for name in self._names}
        for agent in self._ledger.agents:
            key = agent.document.frontmatter.get("skills").anchor
            for name in found.keys() & agent.document.names_under("skills"):
                found[name].append(Related(key, f"this agent preloads `{name}`"))
        names = re.compile(rf"(?:{any_of(self._names)})(?![\w/-]|[.:]\w)", re.ASCII)
        for source, is_prose in self._sources():
            for span in (source.span(*match.span()) for match in names.finditer(source.text)):
                if _names_a_skill(span) and (not is_prose or _is_order(span)):
                    found[span.text].append(Related(span, f"this relies on Claude invoking `{span.text}`"))
        return found

    def _sources(self) -> Iterator[tuple[Source, bool]]:
        """Each text that can reach Claude, and whether it is prose, which may name a skill only to describe it."""
        for document, entry in self._ledger.documents.items():
            if not entry.is_unsent_memory:
                yield document.source, True
        yield from ((file.source, True) for file in self._project.settings.files if file.hooks.hooks)
        scripts = (run.injection.evidence for run in self._ledger.hooks)
        yield from ((script.source, True) for script in scripts if script)
        budget = _MOST_CHARS
        for path in self._other_paths():
            with suppress(UnreadableError):
                source = self._project.tree.source(path)
                if (budget := budget - len(source.text)) < 0:
                    return
                yield source, path.endswith(".md")

    def _other_paths(self) -> Iterator[str]:
        """CI workflows, hook scripts and the files in skills' folders, none of which the ledger reads."""
        files, tree = self._project.files, self._project.tree
        yield from (path for place in _AUTOMATION for path in files.containing(place))
        folders = tuple(f"{tree.parent(each.document.path)}/" for each in self._project.skills if each.kind == "skill")
        steps = (path for path in files.containing(".md\0") if path.startswith(folders))
        yield from (path for path in steps if not path.endswith((f"/{SKILL_FILE}", "/README.md")))


def _names_a_skill(name: Span) -> bool:
    before, after = name.source.text[max(0, name.start - 30) : name.start], name.source.text[name.end : name.end + 90]
    return bool(_BEFORE_A_NAME.search(before) or (_AFTER_A_NAME.match(after) and not _IN_A_WORD.search(before)))


def _is_order(name: Span) -> bool:
    before = name.source.text[max(0, name.start - 100) : name.start].rpartition("\n")[2]
    after = name.source.text[name.start : name.end + 20].partition("\n")[0]
    has_verb = _ORDER.search(before.rpartition(". ")[2]) or (not after.isascii() and _ORDER.search(after))
    # "The ship skill then takes over" relies on it as much as an order does.
    is_cited = before.rstrip("`*").lower().endswith("the ")
    return bool(has_verb or is_cited) and not _FOR_A_PERSON.search(before)


def _names_of(skill: Skill) -> list[str]:
    return [name for name in (skill.name, skill.alias, skill.name.removeprefix(f"{skill.plugin}:")) if name]
