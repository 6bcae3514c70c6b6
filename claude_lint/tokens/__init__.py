"""Token counters."""

from collections.abc import Callable
from functools import cache

from claude_lint.caches import project_cache
from claude_lint.client.mcp import Tokens
from claude_lint.errors import LintError

Counter = Callable[[str], int]


@cache
def counter(tokenizer: str) -> Counter:
    if tokenizer.startswith("claude"):
        from claude_lint.tokens.claude import ClaudeCounter

        return project_cache(8192)(ClaudeCounter(tokenizer).count)
    return _tiktoken_counter(tokenizer)


def in_both_vocabularies(text: str) -> Tokens:
    """With the line break after it, as the ledger counts a text."""
    return Tokens(*(counter(name)(text) + 1 if text else 0 for name in ("claude", "claude-legacy")))


def _tiktoken_counter(name: str) -> Counter:
    import tiktoken

    try:
        encoding = tiktoken.get_encoding(name)
    except (OSError, ValueError) as error:
        raise LintError(
            f"tiktoken could not download the ranks for {name}. Run once with network access, set "
            "TIKTOKEN_CACHE_DIR to a folder that holds them, or drop --tokenizer to count Claude's tokens offline"
        ) from error
    return lambda text: len(encoding.encode_ordinary(text))
