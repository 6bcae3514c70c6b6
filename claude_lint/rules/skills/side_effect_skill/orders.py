"""Whether a skill tells Claude to do what it mentions, or only forbids it, describes it or leaves it to others."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from claude_lint.judgement.prohibitions import PROHIBITION
from claude_lint.regexes import deferred
from claude_lint.rules.skills.side_effect_skill.mentions import Mention, fold
from claude_lint.syntax.markdown import Block, is_label

_REACH = 300
_RUNNABLE = {"", "bash", "sh", "shell", "zsh", "fish", "console", "powershell", "pwsh", "sql", "text", "!"}
_SENTENCE_END = deferred(
    r"(?<!e\.g)[.!?]\**\s+|[。！？;；]| — | but |, then |[\n:：] *\n|\n(?= *(?:[-*+#|]|```|\d+[.)]))|^#.*\n|```.*\n"
)
_MARKS = deferred(r"^(?:[\s>#*+-]|\[[ x]\]|(?:step|phase) ?[\w.]+[:.)]?|\d[\w.]*[.):]|[a-z][.)] )*")
_ASIDES = deferred(r"`[^`]*`|[(（][^()（）]*[)）]|\*\*")
# "If it is not pushed, push" and "Do not ask, just push" are orders.
_PREAMBLE = deferred(
    r"^(?:if|when|once|after|unless|for|on|before|with|in|(?:do not|don't) (?:ask|wait))\b[^,:→]*[,:→]|^如果[^，]*，"
)
# It is forbidden, somebody else does it, or it is only an example.
_NOT_FOR_CLAUDE = deferred(
    rf"{PROHIBITION.pattern}|\b(?:not|no|without|avoid|cannot|instead of|rather than|blocked|wrong|bad|tell|suggest\w*"
    r"|recommend\w*|remind|offer|users? (?:to|can|will|should|runs?|may)|they|you can|i will|i'll|ci|manually|like"
    r"|examples?|e\.g|such as|(?:look|search|grep)\b.* for|following content)\b|n't\b|[❌🚫⛔✗]"
    r"|^(?:output|print|display|show)\b[^,]*:|不[是能可会应准执做自直需]|勿|避免|流水线|[会将]自动|机器人|由用户|交由"
    "|[让示]用户|提醒|建议|自行|手[动動]|如果|例|しない|しません|せず|するか|ユーザーが|ci ?が|ボット|提案|案内"
    "|예[:：시]"
)
_STATEMENT = deferred(
    r"^(?:the|a|an|it|this|these|we|our|each|all|\w{3,}ing)\b|^\|"
    r"|\b(?:that|which|who|how|whether|what|when|will|would|can|could|is|are|was|needs?|handles)\b"
)
_BEFORE_A_VERB = deferred(
    r"(?:^|[,:→+&]|->| -|\b(?:and|then|must|(?:task|job) is to|sure to))"
    r"(?: ?(?:please|let's|now|first|finally|also|always|just|immediately|automatically))*$"
)
_BEFORE_CODE = deferred(r"(?:^|[:→(]|->| -|\b(?:run|execute|use|call|with|via|using|and|then|tool))$")
_BEFORE_A_PROGRAM = deferred(
    r"(?:^|&&|;|\$\(|\bthen|\bdo|\bxargs[^|]*) *(?:(?:\$|if|!|\d+\.|sudo|rtk|npx|bunx|-y|uv run|python3?(?: -m)?|bash"
    r"|sh|node|bun|tsx|pnpm|dotnet|php|bundle exec|\w+=\S*) +)*(?:\S*/)?$"
)
# Code that is listed, or is the subject of its sentence.
_DESCRIBED = deferred(
    r"[^`\n]*`(?:,? `|(?: \(.*\))? (?:is|are|will|would|can|\w{3,}(?:[^su]s|ed))\b|.{0,12}(?:ない|するか|禁止))"
)
# What follows a verb that is to be carried out: a Japanese ending, or a Chinese clause that names no time or thing.
_UNSPACED_ORDER = deferred(
    r"(?:する(?:こと)?|します|し|せよ|を(?:実行|行)\w*)?(?:[。、*:：（(]| *$)|して(?![いあもよはか])"
    r"|(?![前后後时時的之了过・]|流程|信息|记录|历史|失败|成功|完成)[^ぁ-ヺ。，]*(?<![前后後时時吗？ ]) *(?:[。，]|$)"
)
_ASIDE_HEADING = deferred(
    rf"{PROHIBITION.pattern}|\b(?:not|don'ts|avoid|anti-patterns?|out of scope|mistakes|red flags|when to use|triggers"
    r"|examples?|troubleshooting|references?|faq|prerequisites|related|tips|best practices|pitfalls|gotchas|common"
    r"|ci/cd|error handling|next steps?|integration|recovery)\b|[❌🚫]|下一步|次のステップ|例|参考|常见|トラブル"
)
_STEP_HEADING = deferred(
    r"^\W*\d|\b(?:steps?|phase|stage|procedure|process|instructions|workflow|task|execution)\b|步骤|流程|手順|ステップ"
)
_NUMBERED = deferred(r"[\s>*]*\d+[.)]")


def starts_a_command(text: str, mention: Mention) -> bool:
    """If its line is shell."""
    *_, above, line = map(str.lstrip, f"\n{text[max(0, mention.start - _REACH) : mention.start]}".split("\n"))
    is_text = "#" in line or line.replace('"$(', "").count('"') % 2 or _NOT_FOR_CLAUDE.match(above.lstrip("# "))
    return mention.form == "command" and not is_text and bool(_BEFORE_A_PROGRAM.search(line))


def reads_as_order(text: str, mention: Mention) -> bool:
    """If its line is prose, as far as the sentence shows."""
    earlier = text[max(0, mention.start - _REACH) : mention.start]
    before = _MARKS.sub("", _SENTENCE_END.split(earlier)[-1])
    if is_code := before.count("`") % 2:
        before, _, code = before.rpartition("`")
        if mention.form != "command" or not _BEFORE_A_PROGRAM.search(code) or _DESCRIBED.match(text, mention.end):
            return False
    before = _main_clause(before)
    if _STATEMENT.search(before) or _NOT_FOR_CLAUDE.search(before) or earlier.rpartition("\n")[2].count('"') % 2:
        return False
    if mention.form == "unspaced":
        return bool(_UNSPACED_ORDER.match(text[mention.end : mention.end + 60].partition("\n")[0]))
    if mention.form == "english":
        return bool(_BEFORE_A_VERB.search(before))
    return bool(_BEFORE_CODE.search(before) or (is_code and not before.isascii()))


def orders_among(mentions: Sequence[Mention], text: str, parts: Sequence[Block]) -> Iterator[tuple[Mention, bool]]:
    """Those that their block, its lead-in and its headings leave standing, and whether each is one of the steps."""
    starts = [block.start for block in parts]
    by_block = defaultdict(list)
    for mention in mentions:
        by_block[bisect_right(starts, mention.start) - 1].append(mention)
    titles: dict[int, str] = {}
    lead_in = ""
    for index, block in enumerate(parts):
        if block.kind == "heading" and (index or block.level > 1):
            titles = {level: title for level, title in titles.items() if level < block.level}
            titles[block.level], lead_in = _ASIDES.sub("", fold(block.content[:_REACH])), ""
        if index in by_block and not (any(map(_ASIDE_HEADING.search, titles.values())) or _disowns(lead_in)):
            is_numbered = _NUMBERED.match(text, block.start) or (block.in_list and not block.marker)
            is_step = bool(is_numbered or any(map(_STEP_HEADING.search, titles.values())))
            yield from ((each, is_step) for each in by_block[index] if _is_order_in(block, text, each))
        if block.kind == "paragraph" and (block.content.rstrip("* ").endswith((":", "：")) or is_label(block)):
            lead_in = block.content
        elif not block.marker:
            lead_in = ""


def _main_clause(words: str) -> str:
    return _PREAMBLE.sub("", " ".join(_ASIDES.sub(" ", words).split())).strip(" !")


def _disowns(lead_in: str) -> bool:
    return bool(_NOT_FOR_CLAUDE.search(_main_clause(_SENTENCE_END.split(fold(lead_in[-_REACH:]).strip())[-1])))


def _is_order_in(block: Block, text: str, mention: Mention) -> bool:
    if block.kind == "code":
        goes_into_a_file = block.content.startswith("#!") or text.count("eof", block.start, mention.start) % 2
        return block.language in _RUNNABLE and not goes_into_a_file and starts_a_command(text, mention)
    if block.kind == "heading" and not _STEP_HEADING.search(fold(block.content)):
        return False
    # A table lists cases, and "Creates a PR" says what something else does.
    words = text[mention.start : mention.end]
    if mention.form == "english" and (block.content.startswith("|") or words.partition(" ")[0].endswith("s")):
        return False
    # Below a tag such as `<process>`, fences are part of the HTML block.
    return reads_as_order(text, mention) or (block.kind == "html" and starts_a_command(text, mention))
