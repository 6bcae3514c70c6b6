"""One reader for each language, which turns a syntax tree into facts."""

from importlib import import_module

from claude_lint.caches import project_cache
from claude_lint.hooks.facts import Fact, form


@project_cache(64)  # a project's hooks often share their libraries
def facts_of(language: str, text: str) -> Fact:
    try:
        return import_module(f"{__name__}.{language.replace('type', 'java')}").Reader(text, language).read_all()
    except (SyntaxError, ValueError, MemoryError):  # Python's parser reports deep nesting as a lack of memory
        return form("unread", f"{language} that does not parse")
