from collections.abc import Iterator

from claude_lint.client.settings import AGENT_LISTING_TOKENS
from claude_lint.finding import Problem, Related
from claude_lint.judgement.sizes import may_pass
from claude_lint.ledger import Ledger
from claude_lint.rule import Context, Rule
from claude_lint.wording import listed, plural

_SKILL = {".claude/skills/review/SKILL.md": "---\ndescription: Reviews a change.\n---\nRead the diff.\n"}


def _agents(count: int) -> dict[str, str]:
    text = "---\nname: critic-{}\ndescription: " + "Reviews a change. " * 50 + "\n---\n"
    return {f".claude/agents/{number}.md": text.format(number) for number in range(count)}


class ListingOverBudget(Rule):
    """The skill listing is so full that descriptions are dropped, or the agent listing passes its limit.

    The listing may take 1% of the context window, and Claude Code's own skills take about 6,450 characters
    of that. Descriptions that do not fit are dropped whole, and Claude then has only a name to go by.
    The skills that a user invokes most are served first, so which ones lose differs from person to person.

    Make the skills that you start yourself manual-only, shorten the longest descriptions, or raise
    `skillListingBudgetFraction`.

    Agents' descriptions are never dropped. All of them go with every request, and past 15,000 tokens
    Claude Code warns at startup.
    """

    name = "listing-over-budget"
    code = "SKL003"
    invalid = ({".claude/settings.json": '{"skillListingBudgetFraction": 0.002}\n', **_SKILL}, _agents(60))
    valid = (_SKILL, _agents(30))

    def check(self, context: Context) -> Iterator[Problem]:
        yield from _skills(context.ledger)
        yield from _agent_descriptions(context.ledger)


def _skills(ledger: Ledger) -> Iterator[Problem]:
    listing = ledger.listing
    if not listing.dropped:
        return
    anchors = {line: skill.anchor for skill, line in listing.lines.items()}
    longest = sorted((s for s, line in listing.lines.items() if line.is_fixed), key=lambda s: -len(s.description))
    excess = listing.demand - listing.budget
    yield Problem(
        anchors.get(listing.dropped[0], listing.dropped[0].span),
        f"the skill listing is {excess:,} characters over its budget of {listing.budget:,}, so the description is "
        f"dropped from {plural(len(listing.dropped), 'skill')}: {listed([f'`{e.name}`' for e in listing.dropped])}",
        "add `disable-model-invocation: true` to the skills that you start yourself, or shorten the longest",
        related=tuple(
            Related(skill.anchor, f"takes {min(len(skill.description), listing.cap):,} characters")
            for skill in longest[:3]
        ),
        subject="listing",
        cost=excess,
    )


def _agent_descriptions(ledger: Ledger) -> Iterator[Problem]:
    texts = {agent: f"{agent.name}: {agent.description}" for agent, line in ledger.agents.items() if line.is_fixed}
    if not may_pass(AGENT_LISTING_TOKENS, texts.values()):
        return
    sizes = {agent: ledger.count(text) for agent, text in texts.items()}
    if (tokens := sum(sizes.values())) > AGENT_LISTING_TOKENS:
        longest = sorted(sizes, key=lambda agent: -sizes[agent])
        spans = {agent: agent.document.frontmatter.get("description").span for agent in longest[:4]}
        yield Problem(
            spans.pop(longest[0]),
            f"the descriptions of {plural(len(sizes), 'agent')} cost {tokens:,} tokens on every request, past the "
            f"{AGENT_LISTING_TOKENS:,} at which Claude Code warns",
            "remove the agents that nobody uses, and cut each description to a sentence or two",
            label=f"the longest, at {sizes[longest[0]]:,} tokens",
            related=tuple(Related(span, f"takes {sizes[agent]:,} tokens") for agent, span in spans.items()),
            subject="agents",
            cost=tokens,
        )
