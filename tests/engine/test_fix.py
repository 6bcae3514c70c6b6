import json
import os
import stat
import subprocess
from collections import Counter
from contextlib import nullcontext

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claude_lint.api import Edit, Fix, Problem, Rule
from claude_lint.config import Config
from claude_lint.engine import writer
from claude_lint.engine.check import Checker
from claude_lint.engine.linter import Linter
from claude_lint.engine.options import Options
from claude_lint.engine.registry import built_in_rules
from claude_lint.engine.workspace import Workspace
from claude_lint.errors import LintError
from claude_lint.tree.disk import DiskTree
from claude_lint.tree.memory import MemoryTree

EVERYTHING = ("--fix", "--unsafe-fixes")
FILLER = "".join(f"- Route {n} returns JSON.\n" for n in range(210))
SOURCES = {"src/api/orders.py": "", "docs/api.md": "# API\n"}


def snapshot(repo):
    files = (path for path in repo.path.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(repo.path).as_posix(): path.read_bytes() for path in files}


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (
            ".claude/rules/a.md",
            "\ufeff---\r\nglobs: src/**, gone/** # Cursor\r\n---\r\nText",
            '\ufeff---\r\nglobs: src/**, gone/** # Cursor\r\npaths:\r\n  - "src/**"\r\n  - "gone/**"\r\n---\r\nText',
        ),
        (".claude/rules/a.md", "---\npaths: ./src/**, ./docs/*\n---\nA\n", '---\npaths: "src/**, docs/*"\n---\nA\n'),
        (
            ".claude/rules/a.md",
            "---\npaths:\n  - **/*.py # all\n---\nA\n",
            '---\npaths:\n  - "**/*.py" # all\n---\nA\n',
        ),
        (
            ".claude/rules/a.md",
            "---\npaths: >\n  src/**\n  docs/**\nx: y\n---\nA\n",
            '---\npaths: "src/**, docs/**"\nx: y\n---\nA\n',
        ),
        (".claude/rules/a.md", "---\nPath: src/**\n---\nA\n", "---\npaths: src/**\n---\nA\n"),
    ],
)
def test_safe_fixes_change_only_their_span(path, before, after, repo, cli):
    repo.write({**SOURCES, path: before})
    assert cli("--fix").status == 0
    assert repo.read(path) == after


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (
            ".claude/commands/a.md",
            "\ufeffRun `git push`.\r\n",
            "\ufeff---\r\ndisable-model-invocation: true\r\n---\r\n\r\nRun `git push`.\r\n",
        ),
        (".claude/settings.json", '{\n  // why\n  "model": "a//b", // now\n}\n', '{\n  "model": "a//b"\n}\n'),
        (
            "CLAUDE.md",
            "See @big.md#top.\n\n- @big.md\n",
            "See `big.md#top`.\n\n- Read `big.md` (Routes) when it is relevant to the task.\n",
        ),
        ("CLAUDE.md", 'Read "@docs/api.md" and @src/api/orders.py.\n', "Read @docs/api.md and @src/api/orders.py\n"),
        (
            ".claude/agents/a.md",
            "---\r\nname: a\ndescription: Use:\n\nmore text: {\n\n# note\n---\n",
            "---\r\nname: a\ndescription: |-\r\n  Use:\r\n\r\n  more text: {\n\n# note\n---\n",
        ),
        ("CLAUDE.md", "See @src/api/orders.py, then ask.\n", "See @src/api/orders.py , then ask.\n"),
        (
            ".claude/agents/a.md",
            '---\nname: a\ndescription: Use:\n\n<example>\nuser: "go"\n</example>\nmodel: opus\n---\n',
            '---\nname: a\ndescription: |-\n  Use:\n\n  <example>\n  user: "go"\n  </example>\nmodel: opus\n---\n',
        ),
    ],
)
def test_unsafe_fixes_wait_for_their_flag(path, before, after, repo, cli):
    repo.write({**SOURCES, "big.md": "# Routes\n" + FILLER, path: before})
    cli("--fix")
    assert repo.read(path) == before
    cli(*EVERYTHING)
    assert repo.read(path) == after


def test_the_summary_and_json_give_the_cost_before_and_after(shop, lint, cost):
    before = cost()["fixed_tokens"]
    promised = sum(finding["tokens_saved"] for finding in lint().json["findings"] if finding["fix"])
    report = lint(*EVERYTHING).json
    assert (report["fixed_tokens_before"], report["fixed_tokens"]) == (before, before - promised)
    assert (cost()["fixed_tokens"], len(report["fixed"])) == (before - promised, 2)


def test_diff_writes_nothing_and_is_a_patch_of_the_same_change(shop, cli):
    before = snapshot(shop.commit())
    status, patch, _ = cli("--diff", "--unsafe-fixes")
    assert (status, snapshot(shop)) == (1, before)
    subprocess.run(["git", "apply"], input=patch.encode(), check=True)
    patched = snapshot(shop)
    shop.git("stash", "-u")
    cli(*EVERYTHING)
    assert snapshot(shop) == patched
    assert cli("--diff", "--unsafe-fixes")[:2] == (0, "")


LONG = "# Shop\n\n## Basics\n\nBe brief.\n\n## API\n\n" + "- Routes in `src/api/` return JSON.\n" * 250


def test_no_fix_moves_text(repo, cli):
    before = snapshot(repo.commit({**SOURCES, "CLAUDE.md": LONG}))
    assert ("claude-md-too-long" in cli(*EVERYTHING).out, snapshot(repo)) == (True, before)


def test_no_fix_makes_a_personal_file_load(repo, cli):
    files = {"CLAUDE.md": "See @.env. And (@notes.md)\n", "notes.md": "@secret.txt\n", "secret.txt": "A", ".env": "B"}
    before = snapshot(repo.write({**files, ".gitignore": ".env\nsecret.txt\n"}))
    assert ("secret.txt, which is not committed" in cli(*EVERYTHING).err, snapshot(repo)) == (True, before)


def test_the_pointer_fix_leaves_personal_and_on_demand_imports(repo, cli):
    others = {"src/CLAUDE.md": "@../big.md\n", "CLAUDE.local.md": "@big.md\n"}
    repo.write({**others, "CLAUDE.md": "See @big.md for more.\n", "big.md": "One fact of many.\n" * 500})
    cli(*EVERYTHING, "--select", "large-import")
    assert [repo.read(path) for path in (*others, "CLAUDE.md")] == [*others.values(), "See `big.md` for more.\n"]


def test_many_problems_in_one_file_are_fixed_in_one_round(repo, cli, monkeypatch):
    monkeypatch.setattr("claude_lint.engine.fixer.MAX_ROUNDS", 1)
    repo.write({f"{n}.md": "Text.\n" for n in range(30)} | {"CLAUDE.md": "".join(f"- (@{n}.md)\n" for n in range(30))})
    assert "Fixed 30 problems" in cli(*EVERYTHING).out


def test_a_read_only_file_is_not_fixed(repo, cli):
    before = snapshot(repo.write({"CLAUDE.md": "See @package.json.\n", "package.json": "{}\n"}))
    (repo.path / "CLAUDE.md").chmod(0o444)
    assert ("CLAUDE.md is read-only" in cli(*EVERYTHING).err, snapshot(repo)) == (True, before)


def test_the_summary_gives_what_fix_really_saves(repo, cli, cost):
    repo.write({**SOURCES, ".claude/rules/api.md": "---\nglobs: src/**\n---\nReturn JSON.\n"})
    summary, before = cli().out, cost()["fixed_tokens"]
    cli("--fix")
    assert f"--fix (saves {before - cost()['fixed_tokens']} tokens)" in summary


@pytest.mark.parametrize(("folder", "paths"), [(".", [".", "web"]), ("web", [])], ids=["two-projects", "subfolder"])
def test_git_applies_the_patch(folder, paths, repo, cli, monkeypatch):
    repo.commit(
        {"web/a.ts": "", "web/CLAUDE.md": "# Web\n", ".claude/rules/r.md": "---\npaths: ./web/**\n---\nBe brief.\n"}
    )
    monkeypatch.chdir(folder)
    subprocess.run(["git", "apply"], input=cli(*paths, "--diff").out.encode(), cwd=repo.path, check=True)
    assert "./web" not in repo.read(".claude/rules/r.md")


def test_a_fix_that_would_add_a_silent_failure_is_declined(repo, cli):
    before = snapshot(repo.write({**SOURCES, ".claude/rules/a.md": "---\nPaths: gone/**\n---\nA\n"}))
    assert "would then have a `dead-pattern` finding" in cli("--fix").err
    assert snapshot(repo) == before


def test_a_link_and_a_mode_survive(repo, cli):
    repo.write(
        {
            **SOURCES,
            "shared/a.md": "---\nglobs: src/**\n---\nA\n",
            ".claude/rules/a.md": {"symlink": "../../shared/a.md"},
        }
    )
    os.chmod("shared/a.md", 0o640)
    cli("--fix")
    assert "paths:" in repo.read("shared/a.md")
    assert os.path.islink(".claude/rules/a.md")
    assert stat.S_IMODE(os.stat("shared/a.md").st_mode) == 0o640


def test_nothing_outside_the_project_is_written_even_with_user(repo, home, cli):
    (home / ".claude/commands").mkdir(parents=True)
    (home / ".claude/commands/ship.md").write_text("Run `git push`.\n")
    assert "side-effect-skill" in cli("--user", *EVERYTHING).out
    assert (home / ".claude/commands/ship.md").read_text() == "Run `git push`.\n"


@pytest.mark.parametrize(
    ("texts", "originals", "words"),
    [
        ({"a.md": "new"}, {"a.md": "what was read"}, "changed after it was read"),
        ({"a.md": "new"}, {}, "already exists"),
        ({"link.md": "new"}, {"link.md": "now"}, "symbolic link"),
        ({"../b.md": "new"}, {}, "outside the project"),
    ],
)
def test_the_writer_refuses(texts, originals, words, repo):
    before = snapshot(repo.write({"a.md": "now", "link.md": {"symlink": "a.md"}}))
    with pytest.raises(LintError, match=words):
        writer.write_files(str(repo.path), {"first.md": "new", **texts}, originals)
    assert snapshot(repo) == before


def test_a_file_that_is_saved_while_the_writer_works_is_not_overwritten(repo, monkeypatch):
    repo.write({"a.md": "what was read"})
    monkeypatch.setattr(os, "fsync", lambda _: repo.write({"a.md": "just saved"}))
    with pytest.raises(LintError, match="changed after it was read"):
        writer.write_files(str(repo.path), {"first.md": "new", "a.md": "new"}, {"a.md": "what was read"})
    assert snapshot(repo) == {"a.md": b"just saved"}


@pytest.mark.parametrize(
    "failure", [OSError(28, "No space left on device"), KeyboardInterrupt()], ids=["disk", "ctrl-c"]
)
@pytest.mark.parametrize("call", ["fsync", "replace"])
@pytest.mark.parametrize("failing_turn", range(4))
def test_a_failed_write_loses_no_line(call, failing_turn, failure, shop, cli, monkeypatch):
    def lines():
        return Counter(line for text in snapshot(shop).values() for line in text.splitlines() if line)

    moves = [{"path": "CLAUDE.md", "lines": [n, n + 19], "to": "doc", "when": f"For part {n}"} for n in (30, 60, 90)]
    moves = [{**move, "into": f"docs/part-{number}.md"} for number, move in enumerate(moves)]
    (shop.path.parent / "plan.json").write_text(json.dumps({"version": 1, "moves": moves}))
    before, real, turns = lines(), getattr(os, call), iter(range(99))

    def flaky(*arguments):
        if next(turns) == failing_turn:
            raise failure
        return real(*arguments)

    monkeypatch.setattr(writer.os, call, flaky)
    try:
        assert cli("slim", "--apply", "--plan", "../plan.json").status == 2
    except KeyboardInterrupt:
        assert isinstance(failure, KeyboardInterrupt)
    assert not before - lines()
    assert not list(shop.path.rglob("*.tmp"))


@pytest.mark.parametrize("failing_turn", range(4))
def test_files_gain_text_before_any_loses_it(failing_turn, repo, monkeypatch):
    before = {"rule.md": "D\n", "CLAUDE.md": "A\nB\nC\n", "notes.md": "E\n"}
    after = {"rule.md": None, "CLAUDE.md": "A\nSee both.\n", "notes.md": "E\nB\n", "new.md": "C\nD\n"}
    repo.write(before)
    real, turns = os.replace, iter(range(99))
    monkeypatch.setattr(os, "replace", lambda *names: real(*names) if next(turns) < failing_turn else os.stat(""))
    with pytest.raises(LintError) if failing_turn < 3 else nullcontext():
        writer.write_files(str(repo.path), after, before)
    assert set("ABCDE") <= {line for file in repo.path.glob("*.md") for line in file.read_text().splitlines()}


class ImportsNotes(Rule):
    name, code = "imports-notes", "ACM001"

    def check(self, context):
        source = context.project.tree.source("CLAUDE.md")
        if "@" not in source.text:
            fix = Fix("import them", (Edit.insert(source, 0, "@notes.md\n"),), is_safe=True)
            yield Problem(source.line_at(), "no notes", fix=fix)


@pytest.mark.parametrize("unsafe", [False, True])
def test_whatever_a_rule_says_a_fix_that_makes_a_file_load_is_unsafe(unsafe):
    workspace = Workspace(MemoryTree({"CLAUDE.md": "A\n", "notes.md": "B\n"}), ".", Options())
    assert bool(Checker(workspace, [ImportsNotes()]).fix(unsafe=unsafe, write=False).repair.texts) == unsafe


class WantsNotes(Rule):
    name, code = "wants-notes", "ACM002"

    def check(self, context):
        tree = context.project.tree
        if not tree.is_file("notes/a.md"):
            fix = Fix("add them", (), new_files={"notes/a.md": "B\n"})
            yield Problem(tree.source("CLAUDE.md").line_at(), "no notes", fix=fix)


@pytest.mark.parametrize(("ignored", "is_made"), [("build/", True), ("notes/", False)])
def test_no_fix_makes_a_file_that_git_would_ignore(ignored, is_made, repo):
    repo.write({"CLAUDE.md": "A\n", ".gitignore": f"{ignored}\n"})
    workspace = Workspace(DiskTree(repo.path.as_posix()), ".", Options())
    repair = Checker(workspace, [WantsNotes()]).fix(unsafe=True, write=False).repair
    assert (bool(repair.texts), bool(repair.declined)) == (is_made, not is_made)


KEYS = [
    "globs: src/**",
    "Paths: docs/**",
    "paths: ./src/**",
    "description: Use when: asked",
    'x: "a" b',
    "# note",
    "name: a",
]
BLOCKS = [
    "Be brief.",
    "Run `git push`.",
    "## API\n\nIn `src/api/`.\n" + FILLER,
    "## Git\n\nSquash.",
    "<!-- aside -->",
    "```\ncode\n```",
]


@st.composite
def documents(draw):
    keys = draw(st.lists(st.sampled_from(KEYS), max_size=3, unique=True))
    head = "".join(f"{line}\n" for line in ("---", *keys, "---")) if keys else ""
    text = (
        draw(st.sampled_from(["", "\ufeff"])) + head + "\n\n".join(draw(st.lists(st.sampled_from(BLOCKS), max_size=4)))
    )
    return text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


@settings(max_examples=60)
@given(
    st.dictionaries(
        st.sampled_from(["CLAUDE.md", ".claude/rules/api.md", ".claude/commands/a.md", ".claude/agents/a.md"]),
        documents(),
    )
)
def test_fixing_converges_keeps_every_instruction_and_adds_no_failure(files):
    def fix(tree):
        return Checker(Workspace(tree, ".", Options()), built_in_rules()).fix(unsafe=True, write=False).repair

    def instructions(texts):
        return Counter(
            line for text in texts for line in text.lstrip("\ufeff").splitlines() if line and line not in KEYS
        )

    repair = fix(MemoryTree({**SOURCES, **files}))
    failures = Linter(built_in_rules(), Config(), repair.before.tree).silent_failures
    before, after = (Counter(rule for rule, _ in failures(s).elements()) for s in (repair.before, repair.after))
    assert not after - before
    assert not instructions(files.values()) - instructions({**files, **repair.texts}.values())
    assert fix(repair.after.tree).texts == {}
    for path in files.keys() & repair.texts.keys():
        assert repair.texts[path].startswith("\ufeff") == files[path].startswith("\ufeff")
        assert "\r\n" not in files[path] or "\n" not in repair.texts[path].replace("\r\n", "")
