from collections.abc import Hashable, Iterator

from claude_lint.finding import Problem, Severity
from claude_lint.judgement.sizes import may_pass
from claude_lint.ledger import When
from claude_lint.rule import Context, Rule
from claude_lint.syntax.text import utf16_length

_MIN_WARNING_SAVING = 200


class LongDescription(Rule):
    """A skill's description is cut at its cap, or an agent's description is very costly.

    A skill's `description` and `when_to_use` are cut at 1,536 characters together, and the end, which
    often says when to use it, never reaches the model. An agent's description has no cap: it is sent
    whole with every request, `<example>` dialogues included. Say when to use it in a sentence or two, and
    put the rest in the body, which costs nothing until it runs. An agent's is a note where that would save
    under 200 tokens.
    """

    name = "long-description"
    code = "SKL002"
    thresholds = {"agent-description-tokens": 350}
    invalid = (
        {".claude/skills/review/SKILL.md": f"---\ndescription: {'Reviews a change. ' * 90}\n---\nRead the diff.\n"},
        {".claude/agents/reviewer.md": f"---\nname: reviewer\ndescription: {'Reviews a change. ' * 90}\n---\n"},
        {".claude/agents/a.md": f"---\nname: a\ndescription: Reviews. {'<example>Look.</example>' * 50}\n---\n"},
    )
    valid = ({".claude/skills/review/SKILL.md": "---\ndescription: Reviews a change.\n---\nRead the diff.\n"},)

    def habit_of(self, problem: Problem) -> Hashable:
        return "costly" if problem.tokens else "cut"

    def check(self, context: Context) -> Iterator[Problem]:
        ledger, limit = context.ledger, context.thresholds["agent-description-tokens"]
        for skill, line in ledger.listing.lines.items():
            if line.when is not When.NEVER and (length := utf16_length(skill.description)) > ledger.listing.cap:
                cut = f"{length - ledger.listing.cap + 1:,} of its {length:,} characters"
                message = f"the description of `{skill.name}` is cut: the last {cut} never reach the model"
                advice = "say first when to use it, and move the detail into the body"
                yield Problem(skill.anchor, message, advice, subject=skill.name, cost=length)
        for agent, line in ledger.agents.items():
            is_long = line.is_fixed and may_pass(limit, [agent.description])
            if is_long and (tokens := ledger.count(agent.description)) > limit:
                without_examples = ledger.count(agent.description.partition("<example>")[0])
                has_examples = without_examples < tokens
                saving = tokens - (without_examples if has_examples else limit)
                yield Problem(
                    agent.document.frontmatter.get("description").span,
                    f"the description of `{agent.name}` costs {tokens:,} tokens on every request",
                    "remove the `<example>` dialogues" if has_examples else f"shorten it to {limit} tokens or fewer",
                    severity=None if saving >= _MIN_WARNING_SAVING else Severity.NOTE,
                    saves={agent.document.path: saving} if has_examples else None,
                    tokens=tokens,
                    subject=agent.name,
                    cost=tokens,
                )
