from collections.abc import Iterator

from claude_lint.client.extensions import FALSE_WORDS
from claude_lint.finding import Problem
from claude_lint.ledger import Ledger
from claude_lint.ledger.inputs import model_of
from claude_lint.project.skills import Skill
from claude_lint.rule import Context, Rule
from claude_lint.wording import quoted


def _command(keys: str, settings: str = "") -> dict[str, str]:
    return {".claude/commands/recap.md": f"---\n{keys}\n---\nSum it up.\n", ".claude/settings.json": f"{{{settings}}}"}


class CacheBreaker(Rule):
    """A skill or command changes the model or the effort, so the whole conversation is sent again uncached.

    Each model has its own cache. Typing a skill or command that has `model:` switches for one turn, and that model
    reads all that was said so far at the price of a cache write. When Claude invokes it, `model:` is ignored.
    `effort:` loses the cache in the same way, on models before 5.5 and Fable 5.1.

    With `context: fork` it runs in a subagent, and the conversation keeps its cache.
    """

    name = "cache-breaker"
    code = "SKL008"
    merges_by_advice = True
    invalid = (_command("model: sonnet"), _command("effort: max", '"model": "claude-opus-4-8"'))
    valid = (
        *map(_command, ("model: sonnet\ncontext: fork", "model: inherit", "model: opus", "effort: max")),
        _command("model: sonnet\nuser-invocable: false"),
        _command("effort: high", '"model": "claude-opus-4-8", "effortLevel": "high"'),
    )

    def check(self, context: Context) -> Iterator[Problem]:
        for skill in context.ledger.listing.usable:
            if skill.document.frontmatter.get("context").string != "fork" and (key := _switch(skill, context.ledger)):
                node = skill.document.frontmatter.get(key)
                yield Problem(
                    node.anchor,
                    f"in a session on {context.ledger.model.id}, `{skill.name}` switches the {key} to "
                    f"{quoted(node.as_text)}, so each use sends the whole conversation again, uncached",
                    f"remove `{key}`, or add `context: fork` if it does not need the conversation",
                    subject=f"{key} of {skill.name}",
                )


def _switch(skill: Skill, ledger: Ledger) -> str | None:
    """The key that loses the cache."""
    get, own = skill.document.frontmatter.get, ledger.model
    asked, is_typed = get("model").string, get("user-invocable").as_text.lower() not in FALSE_WORDS
    if is_typed and asked not in ("", "inherit") and model_of(ledger.project, asked).id != own.id:
        return "model"
    keeps_cache = own.version >= (5.1 if own.family == "fable" else 5.5)
    is_other_effort = get("effort").as_text not in ("", ledger.project.settings.get("effortLevel").as_text)
    return "effort" if is_other_effort and not keeps_cache else None
