"""How much well-known programs print. Their output is always a gap."""

import re

from claude_lint.hooks.facts import STDOUT
from claude_lint.hooks.flow import Flow
from claude_lint.hooks.injection import Bound
from claude_lint.hooks.trace import ROOT
from claude_lint.hooks.values import LINE_CHARS, Gap, Odds, Status, Value, has_gap
from claude_lint.regexes import deferred

SILENT = (
    "mkdir rmdir chmod export shopt test [ let trap disown sleep kill pkill wait umask flock logger "
    "notify-send osascript afplay paplay say open xdg-open terminal-notifier pbcopy sync ulimit tput"
)
ONE_LINE = (
    "date whoami hostname uname id mktemp stat uptime nproc md5sum sha256sum sha1sum shasum md5 "
    "cksum uuidgen expr bc pgrep file arch nc pg_isready"
)
FORMATTERS = "prettier black isort gofmt goimports rustfmt shfmt clang-format swiftformat"
CHECKERS = (
    "pytest unittest jest vitest mocha playwright rspec phpunit tox nox tsc mypy pyright eslint ruff flake8 pylint "
    "biome rubocop shellcheck golangci-lint"
)
LARGE = f"{CHECKERS} mvn mvnw gradle gradlew diff tree journalctl env ps rg ag fd"
CHECKING_TASK = deferred(r"(test|check|clippy|vet|lint|type-?check)\b")
REWRITING = deferred(r"(?<![\w./])(?<!no-)(?:fix|write|format$|fmt|apply|auto-?correct)|^-[aAw]$|^--version")
TOOLS = "npm pnpm yarn bun deno node pip pip3 uv poetry cargo go make just bundle composer dotnet apt apt-get brew mix"
LARGE_TASK = deferred(r"(install|i|ci|sync|update|test|--test|build|check|clippy|vet|lint|type-?check|audit)\b")
LISTING_TASKS = ("list", "ls", "freeze", "outdated", "tree", "ps", "get", "images", "logs", "plan")
QUIET_FLAGS = {"-q", "-qq", "--quiet", "--silent", "-s"}
GIT_SUMMARIES = {"--stat", "--name-only", "--name-status", "--numstat"}
LINES_PER_COMMIT = 6
MANY_LINES = 125


def pretend(flow: Flow, argv: list[str]) -> Value:
    """Print a gap for the program's output."""
    gap, checker = _output(argv), _checker(argv)
    if flow.line is None and not flow.scripts:
        flow.note_argument("input", [*argv])
    if argv[0] == "git" and "--show-toplevel" in argv:
        flow.write(STDOUT, [ROOT + "\n"])
    elif gap:
        flow.write(STDOUT, [flow.mark(gap._replace(checker=checker, place=flow.place)) + "\n"])
    return [Status(Odds.MAYBE, None if checker or (gap and gap.bound is Bound.UNKNOWN) else 0, checker)]


def open_ended(cause: str, *, is_large: bool) -> Gap:
    return Gap(cause, Bound.OPEN_ENDED, is_large=is_large)


def bounded(cause: str, lines: int) -> Gap:
    return Gap(cause, Bound.AT_MOST, lines * LINE_CHARS) if lines < MANY_LINES else open_ended(cause, is_large=True)


def _checker(argv: list[str]) -> str:
    """Its name, if all that the command does is to report problems."""
    name, task = argv[0], next((word for word in argv[1:] if word[:1] != "-" and word != "run"), "")
    if any(REWRITING.search(word) for word in argv[1:] if not word.startswith("--output")) or has_gap(name):
        return ""
    if name in TOOLS.split() and (CHECKING_TASK.match(task) or task in CHECKERS.split()) and not has_gap(task):
        return f"{name} run {task}" if "run" in argv[1:3] else f"{name} {task}"
    return name if name in CHECKERS.split() else ""


def _output(argv: list[str]) -> Gap | None:
    name, words = argv[0], [word for word in argv[1:] if not word.startswith("-") or word == "--test"]
    if name in ("pnpm", "yarn", "bun") and argv[1:2] and argv[1] in f"{FORMATTERS} {LARGE}".split():
        return _output(argv[1:])
    if name in SILENT.split():
        return None
    if name in ONE_LINE.split() or argv[1:] in (["--version"], ["-V"], ["-v"], ["version"]):
        return Gap(name, Bound.AT_MOST)
    if name in ("find", "ls"):
        is_narrow = {"-name", "-iname", "-maxdepth", "-mmin", "-newer", "-mtime"} & set(argv)
        return open_ended(name, is_large=not is_narrow) if name == "find" or "-R" in argv else Gap(name)
    if name == "git":
        return _git(argv[1:])
    if name in FORMATTERS.split() or words[:1] in (["format"], ["fmt"]) or name in ("df", "free", "du", "lsof"):
        return bounded(name, 5)
    if name in LARGE.split():
        return open_ended(" ".join(argv[:2]) if words[:1] == ["check"] else name, is_large=True)
    return _task(name, [word for word in words if word not in ("run", "compose", "pip")], argv)


def _task(name: str, words: list[str], argv: list[str]) -> Gap:
    cause = " ".join([name, *words[:1]])
    if name == "gh" and words[1:2] == ["diff"]:
        return open_ended(f"{cause} diff", is_large=True)
    if name in (*TOOLS.split(), "docker", "kubectl", "terraform") and words:
        is_limited = any(flag.startswith("--tail") for flag in argv)
        is_quiet = QUIET_FLAGS & set(argv) and words[0] in ("install", "i", "ci", "sync", "update")
        if (words[0] in LISTING_TASKS or LARGE_TASK.match(words[0])) and not (is_limited or is_quiet):
            return open_ended(cause, is_large=words[0] not in ("ps", "get"))
    return Gap(name)


def _git(arguments: list[str]) -> Gap | None:
    while arguments and arguments[0].startswith("-"):
        arguments = arguments[2:] if arguments[0] in ("-C", "-c") else arguments[1:]
    command, flags = "".join(arguments[:1]), {word.partition("=")[0] for word in arguments}
    cause = f"git {command}"
    if flags & {"--quiet", "-q"} or command == "add":
        return None
    if flags & {"--show-current", "--count", "--shortstat", "--no-patch", "--error-unmatch"}:
        return bounded(cause, 1)
    if command in ("log", "reflog", "shortlog", "rev-list", "for-each-ref") and not flags & {"-p", "--patch"}:
        limit = re.search(r" (?:-|-n|--max-count|HEAD~)[ =]?(\d{1,9})\b", " ".join(arguments))
        if limit is None:
            return open_ended(cause, is_large=not any(".." in flag or flag in ("--since", "--after") for flag in flags))
        is_brief = flags & {"--oneline", "--format", "--pretty"} and not flags & GIT_SUMMARIES
        return bounded(cause, int(limit[1]) * (1 if is_brief else LINES_PER_COMMIT))
    if command in ("diff", "show", "log", "ls-files", "ls-tree", "grep", "blame"):
        summary = sorted(flags & GIT_SUMMARIES)
        return open_ended(" ".join([cause, *summary]), is_large=not summary)
    if command in ("status", "tag") or (command == "branch" and flags & {"-a", "-r", "--all"}):
        return open_ended(cause, is_large=bool(flags & {"-uall", "--ignored"}) or "--untracked-files=all" in arguments)
    return Gap(cause) if command in ("branch", "stash", "worktree", "pull", "commit", "cat-file") else bounded(cause, 1)
