"""Where the configuration itself relies on Claude invoking a skill."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from claude_lint.errors import UnreadableError
from claude_lint.finding import Related
from claude_lint.judgement.prohibitions import PROHIBITION
from claude_lint.ledger import Ledger, When
from claude_lint.ledger.entry import MEMORY_KINDS
from claude_lint.project.skills import SKILL_FILE, Skill
from claude_lint.regexes import deferred
from claude_lint.source import Source

_AUTOMATION = ("\0.github/workflows/", "\0.gitlab-ci.yml", ".claude/hooks/")
_MOST_CHARS = 8_000_000
_SLASH_NAME = deferred(r"/(?<![\w./~>}]/)([A-Za-z][\w:-]{0,80}+)(?![/]|\.\w)", re.ASCII)
_SKILL_WORD = deferred("[Ss]kill|技能|スキル")
_NAME_BEFORE = deferred(r"([\w:-]+)[`*\"'」\]]*+(?:\([^()]*\))? ?$", re.ASCII)
_NAME_AFTER = deferred(r"(?:s?[*`]*+(?: tool with)?[ :=(]++[`*\"'{]*+(?:skill[:=] ?[\"'])?)([\w:-]+)", re.ASCII)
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
    """Reads nothing until it is first asked."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._project = ledger.project

    def of(self, skill: Skill) -> Related | None:
        callers = (caller for name in _names_of(skill) for caller in self._by_name.get(name, ()))
        path = skill.document.path
        own = path if skill.kind == "command" else path.removesuffix(SKILL_FILE) or path
        return next((caller for caller in callers if not caller.span.path.startswith(own)), None)

    @cached_property
    def _by_name(self) -> dict[str, list[Related]]:
        found: dict[str, list[Related]] = {name: [] for skill in self._project.skills for name in _names_of(skill)}
        for agent in self._ledger.agents:
            key = agent.document.frontmatter.get("skills").anchor
            for name in found.keys() & agent.names_under("skills"):
                found[name].append(Related(key, f"this agent preloads `{name}`"))
        for source, is_prose in self._sources():
            for name, offset in _named_in(source.text):
                if name in found and (not is_prose or _is_order(source.text, offset, offset + len(name))):
                    span = source.span(offset, offset + len(name))
                    found[name].append(Related(span, f"this relies on Claude invoking `{name}`"))
        return found

    def _sources(self) -> Iterator[tuple[Source, bool]]:
        """Each text that can reach Claude, and whether it is prose, which may name a skill only to describe it."""
        for document, entry in self._ledger.documents.items():
            if entry.when is not When.NEVER or entry.kind not in MEMORY_KINDS:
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
        folders = tuple(
            f"{tree.parent(skill.document.path)}/" for skill in self._project.skills if skill.kind == "skill"
        )
        steps = (path for path in files.containing(".md\0") if path.startswith(folders))
        yield from (path for path in steps if not path.endswith((f"/{SKILL_FILE}", "/README.md")))


def _is_order(text: str, start: int, end: int) -> bool:
    before = text[max(0, start - 100) : start].rpartition("\n")[2]
    after = text[start : end + 20].partition("\n")[0]
    has_verb = _ORDER.search(before.rpartition(". ")[2]) or (not after.isascii() and _ORDER.search(after))
    return bool(has_verb) and not _FOR_A_PERSON.search(before)


def _names_of(skill: Skill) -> list[str]:
    return [name for name in (skill.name, skill.alias, skill.name.removeprefix(f"{skill.plugin}:")) if name]


def _named_in(text: str) -> Iterator[tuple[str, int]]:
    """Words that may name a skill: `/name`, "the name skill" and "skill name"."""
    yield from ((match[1].rstrip(":"), match.start(1)) for match in _SLASH_NAME.finditer(text))
    for word in _SKILL_WORD.finditer(text):
        before = _NAME_BEFORE.search(text, max(0, word.start() - 90), word.start())
        for match in (before, _NAME_AFTER.match(text, word.end(), word.end() + 120)):
            if match:
                yield match[1], match.start(1)
