"""Whether a skill has a side effect, and which place shows it best."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from claude_lint.project import Project
from claude_lint.project.reader import Reader
from claude_lint.project.skills import Skill
from claude_lint.regexes import deferred
from claude_lint.rules.skills.side_effect_skill.effects import COMMIT, CONFIGURED, Effect
from claude_lint.rules.skills.side_effect_skill.mentions import Mention, Vocabulary, fold
from claude_lint.rules.skills.side_effect_skill.orders import orders_among, reads_as_order, starts_a_command
from claude_lint.source import Source, Span
from claude_lint.syntax.markdown import blocks

_MOST_CHARS = 100_000
_SHORT_LINES = 15
_APPROVAL_LINES = 15
_WORD = deferred("[a-z]+")
# The rest of a description says when to use the skill, not what it does.
_OCCASION = deferred(r"\b(?:use[ds]? (?:this|when|for|after|before|it)|triggers?\b|invoke|when )")
_GUIDE = deferred(
    r"\b(?:reference|guide|guidelines|guidance|conventions?|patterns|practices|knowledge|explains?|standards"
    r"|read-only|expert|expertise|specialist|checklist)\b|介绍|规范|指南|参考|最佳实践|解説|規約|ガイド|リファレンス"
)
# Its steps are for the thing that is being written, or stay on this machine.
_NOT_FOR_REAL = deferred(
    r"(?:^|\buse when )(?:writing|authoring|designing)\b[^.]{0,60}\b(?:workflow|pipeline|script|hook|action|skill)s\b"
    r"|^[^.]*\bdeploy\w* [^,.]*\b(?:locally|kind cluster|minikube)\b"
)
_APPROVAL = deferred(
    r"\b(?:wait for|ask for|get|after|upon|without|requires?) (?:\S+ ){0,3}(?:approv(?:al|e)|confirm(?:ation)?)\b"
    r"|confirm with (?:the )?user|ask (?:the \w+ )?(?:before|to confirm)|user (?:confirms|approves)"
    r"|\b(?:when|unless) (?:\S+ ){0,2}explicitly (?:ask|authori|request)|to confirm\b.*askuserquestion"
    r"|用户确认|用户同意|ユーザーに.{0,12}確認|承認(?:を[得待]|され|するまで)|確認を[得取求]"
)
_GATE = deferred(r"(?m)^#+ .*\b(?:confirm(?:ation)? *$|confirm (?:with|auth)|approval\b)")
_HOUSE_RULE = deferred(
    r"(?:before|never) (?:run|push|deploy|publish|post|merg|send|delet)|^description:|(?:创建|推送|作成).{0,4}前"
)
_WAIVER = deferred(r"\b(?:not|don't|no|never|without|unless|skip|if)\b|場合|如果")
_SCRIPT_ENDING = deferred(r"\.(?:sh|py|m?js|ts)\b")
_SCRIPT_PATH = deferred(r"(?:(?:sh|python3?|node|run|bun|tsx) \"?|(?=\./|\$))([\w./${}-]+)$")
_PATH_VARIABLE = deferred(r"^(?:\$\{?\w+\}?|\{\w+\})/")
_BEFORE_A_CALL = deferred(r"(?:^|&&|;|=|\$\(|\bthen|with|(?:run|call|output|system|exec|spawn)\w*\(\[?f?[\"'`]) *$")
_LIST_MARKS = str.maketrans("\"'`,[]", "      ")


class SideEffect(NamedTuple):
    evidence: Span
    """The most convincing place, within one line of the skill."""
    label: str
    excuse: str
    """Why its maintainer may well leave it as it is, if there is a reason."""
    script: Span | None
    """Where the effect is, if in a script that the skill runs."""


def find_side_effect(skill: Skill, project: Project, vocabulary: Vocabulary) -> SideEffect | None:
    text = fold(skill.document.source.text[:_MOST_CHARS])
    scripts = dict(_scripts_run(skill, text, project, vocabulary))
    name = _WORD.findall(skill.name.removeprefix(f"{skill.plugin}:").lower())
    mentions = [*vocabulary.mentions(text), *scripts]
    named = {each.effect for each in mentions if not set(name).isdisjoint(each.effect.names.split())}
    mentions = [each for each in mentions if not each.effect.is_minor or each.effect in (*named, COMMIT)]
    summary = f"{' '.join(name)} {fold(skill.description[:2_000])}"
    if not mentions or _NOT_FOR_REAL.search(summary):
        return None
    declared = list(_declared(skill, text, mentions))
    purposes = {CONFIGURED, *named, *(each.effect for each in declared)}
    is_for_claude = skill.document.frontmatter.get("user-invocable").as_text == "false"
    is_guide = not declared and (is_for_claude or bool(_GUIDE.search(_OCCASION.split(summary)[0])))
    if not (found := [*_orders(skill, text, mentions, purposes, is_guide), *declared]):
        return None
    best = max(found, key=lambda each: (not each.effect.is_minor, _plainness(text, each), each.effect in purposes))
    if best.effect is COMMIT and COMMIT not in purposes:
        excuse = "it only makes a local commit"
    else:
        acts = (each for each in found if each.start <= best.start and each.effect.is_minor == best.effect.is_minor)
        excuse = "it asks before it acts" if _asks_before(text, acts) else ""
    return SideEffect(_place(skill.document.source, best), best.effect.label, excuse, scripts.get(best))


def _plainness(text: str, mention: Mention) -> int:
    """A line of shell shows an effect better than a command in a sentence does, and that better than prose."""
    return (mention.form == "command") + starts_a_command(text, mention)


def _declared(skill: Skill, text: str, mentions: list[Mention]) -> Iterator[Mention]:
    """What the frontmatter says that the skill does: in its description, or by allowing a tool."""
    start = skill.anchor.end - len(text[skill.anchor.start : skill.anchor.end].lstrip("\"'>|- \n"))
    summary = _GUIDE.split(_OCCASION.split(text[start : skill.anchor.end])[0])[0]
    tools = skill.document.frontmatter.root.members.get("allowed-tools")
    for each in mentions:
        is_allowed = tools and tools.span.start <= each.start < tools.span.end and not each.effect.is_minor
        within = each._replace(start=each.start - start, end=each.end - start)
        if is_allowed or (0 <= within.start < len(summary) and reads_as_order(summary, within)):
            yield each


def _orders(skill: Skill, text: str, mentions: list[Mention], purposes: set[Effect], is_guide: bool) -> list[Mention]:
    """The orders that convince, steps first. In a guide, only steps towards its own purpose do."""
    start = skill.document.frontmatter.body_start
    likely = [
        each
        for each in mentions
        if each.start >= start
        and (each.effect in purposes or not is_guide)
        and (starts_a_command(text, each) or reads_as_order(text, each))
    ]
    if not likely:
        return []
    body = skill.document.body[:_MOST_CHARS]
    parts = [block._replace(start=start + block.start) for block in blocks(body)]
    orders = sorted(orders_among(likely, text, parts), key=lambda order: not order[1])
    if is_guide:
        return [each for each, is_step in orders if is_step]
    # Amid other work, one line of prose is too often a remark, or part of a sample.
    is_enough = body.count("\n") < _SHORT_LINES or len({each.effect for each, _ in orders}) > 1
    return [each for each, _ in orders if is_enough or each.effect in purposes or each.form == "command"]


def _scripts_run(skill: Skill, text: str, project: Project, vocabulary: Vocabulary) -> Iterator[tuple[Mention, Span]]:
    """Where a script is started that reaches outside, and the place in it that does."""
    places: dict[str, tuple[int, int]] = {}
    for ending in _SCRIPT_ENDING.finditer(text):
        path = _SCRIPT_PATH.search(text, max(0, ending.start() - 100), ending.end())
        if path and not vocabulary.is_harmless(text, path.start()):
            places.setdefault(skill.document.source.text[slice(*path.span(1))], path.span(1))
    for written, (start, end) in places.items():
        if script := _script_of(skill, written, project):
            code = fold(script.text[:_MOST_CHARS])
            # Without its marks, a program's `["git", "push"]` reads as a command.
            for each in vocabulary.mentions(code.translate(_LIST_MARKS)):
                line = code[max(0, each.start - 200) : each.start].rpartition("\n")[2]
                if each.form == "command" and not each.effect.is_minor and _BEFORE_A_CALL.search(line):
                    yield Mention(start, end, each.effect, "command"), _place(script, each)
                    break


def _script_of(skill: Skill, written: str, project: Project) -> Source | None:
    """From the skill's own folder or the project's."""
    tree, path = project.tree, _PATH_VARIABLE.sub("", written)
    places = (tree.join(base, path) for base in (tree.parent(skill.path), skill.base, project.folder))
    return next(filter(None, map(Reader(tree, skill.origin).source, places)), None)


def _asks_before(text: str, acts: Iterable[Mention]) -> bool:
    """In a step of its own above the acts, in the lines just above one, or in a rule about such acts anywhere."""
    ends = sorted({act.end for act in acts})
    if _GATE.search(text, 0, ends[-1]):
        return True
    lines = [line for end in {ends[0], ends[-1]} for line in text[:end].split("\n")[-_APPROVAL_LINES:]]
    lines += filter(_HOUSE_RULE.search, text.split("\n"))
    # "Do not ask for confirmation" waives it, and "never push without approval" requires it.
    return any(len(_WAIVER.findall(line, 0, ask.end())) % 2 == 0 for line in lines if (ask := _APPROVAL.search(line)))


def _place(source: Source, mention: Mention) -> Span:
    return source.span(mention.start, min(mention.end, source.line_at(mention.start).end))
