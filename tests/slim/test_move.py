"""`move` and `slim --plan`: where text goes, what is adjusted, and what is refused."""

import json
import re
import subprocess
from collections import Counter

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from claude_lint.ledger import Survey
from claude_lint.rule import hook_settings
from claude_lint.slim.move import rearrange
from claude_lint.slim.outcome import carry_out
from claude_lint.slim.plan import Destination, Move, MoveError
from claude_lint.slim.proof import prove
from claude_lint.tree.memory import MemoryTree

RELEASE = "## Release\n\n1. Tag it.\n2. Follow [the list](docs/list.md#top).\n\nNever release on a Friday.\n"
MEMORY = f"# Shop\n\nBe brief.\n\n{RELEASE}\n## Style\n\nShort names.\n"
WITHOUT_RELEASE = "# Shop\n\nBe brief.\n\n## Style\n\nShort names.\n"
FILES = {"CLAUDE.md": MEMORY, "docs/list.md": "# Top\n", "src/api/orders.py": ""}


def files_in(repo):
    paths = (path for path in repo.path.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(repo.path).as_posix(): path.read_bytes() for path in paths}


def timings(cost):
    return {entry["path"]: entry["when"] for entry in reversed(cost()["entries"]) if entry["kind"] != "wrapper"}


@pytest.fixture
def plan(cli, tmp_path):
    def apply(*moves, flag="--apply"):
        (tmp_path / "plan.json").write_text(json.dumps({"version": 1, "moves": moves}))
        return cli("slim", "--plan", tmp_path / "plan.json", flag)

    return apply


def test_a_document_leaves_a_pointer(repo, cli):
    repo.write(FILES)
    assert cli("move", "CLAUDE.md:5-11", "--when", "Before a release").status == 0
    assert repo.read("CLAUDE.md") == MEMORY.replace(RELEASE, "Before a release, read `docs/agents/release.md`.\n")
    assert repo.read("docs/agents/release.md") == RELEASE.replace("(docs/", "(../")


def test_a_shared_pointer_goes_where_most_will_read_it(repo, plan):
    repo.write({**FILES, ".claude/rules/a.md": "Be kind.\n\nSign the tag.\n"})
    shared = {"into": "docs/release.md", "when": "Before a release"}
    plan({"path": ".claude/rules/a.md", "lines": [3, 3], **shared}, {"path": "CLAUDE.md", "lines": [5, 11], **shared})
    assert "Before a release, read" in repo.read("CLAUDE.md")
    assert repo.read(".claude/rules/a.md") == "Be kind.\n"


def test_the_preview_names_other_files_that_change(repo, cli, tmp_path):
    repo.write({**FILES, "README.md": "See [releases](CLAUDE.md#release).\n"})
    (tmp_path / "plan.json").write_text('{"version": 1, "moves": [{"path": "CLAUDE.md", "lines": [5, 11]}]}')
    assert "also change in README.md." in cli("slim", "--plan", tmp_path / "plan.json").out


def test_a_line_that_two_sections_share_is_traced_with_its_own(repo, cli, plan):
    repo.write({"CLAUDE.md": "# Shop\n\n## A\n\nFirst.\nThen rest.\n\n## B\n\nSecond.\nThen rest.\n"}).commit()
    plan({"path": "CLAUDE.md", "lines": [3, 7]}, {"path": "CLAUDE.md", "lines": [8, 11]})
    assert cli("diff", "HEAD").out.count("3 lines of `CLAUDE.md`") == 2


def test_kept_lines_stay_around_the_pointer(repo, cli):
    repo.write(FILES)
    cli("move", "CLAUDE.md:5-11", "--keep", "5", "--keep", "10")
    stub = (
        "## Release\n\nBefore preparing a release or changing the version, read `docs/agents/release.md`.\n\n"
        "Never release on a Friday.\n"
    )
    assert repo.read("CLAUDE.md") == MEMORY.replace(RELEASE, stub)
    assert repo.read("docs/agents/release.md") == "## Release\n\n1. Tag it.\n2. Follow [the list](../list.md#top).\n"


@pytest.mark.parametrize(
    ("flags", "path", "head", "way_up", "when"),
    [
        (
            ["--to", "rule", "--paths", "src/**/*.py"],
            ".claude/rules/release.md",
            '---\npaths:\n  - "src/**/*.py"\n---\n\n',
            "../../",
            "touch",
        ),
        (["--to", "folder", "--into", "src/api"], "src/api/CLAUDE.md", "", "../../", "touch"),
        (
            ["--to", "skill", "--when", "Use for: releases"],
            ".claude/skills/release/SKILL.md",
            '---\ndescription: "Use for: releases"\n---\n\n',
            "../../../",
            "startup",
        ),
    ],
    ids=["rule", "folder", "skill"],
)
def test_the_other_destinations_need_no_pointer(flags, path, head, way_up, when, repo, cli, cost):
    repo.write(FILES)
    report = cli("move", "CLAUDE.md:5-11", *flags, "--format", "json").json
    assert repo.read("CLAUDE.md") == WITHOUT_RELEASE
    assert repo.read(path) == head + RELEASE.replace("(docs/", f"({way_up}docs/")
    assert timings(cost)[path] == when
    assert (
        report["fixed_tokens"] - report["moves"][0]["tokens_saved"]
        == cost()["fixed_tokens"]
        == report["fixed_tokens_after"]
    )


@pytest.mark.parametrize(
    "saved", [lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n")], ids=["bom", "crlf"]
)
def test_the_way_a_file_is_saved_survives(saved, repo, cli):
    repo.write({**FILES, "CLAUDE.md": saved(MEMORY)})
    cli("move", "CLAUDE.md:5-11", "--when", "Then")
    assert repo.read("CLAUDE.md") == saved(MEMORY.replace(RELEASE, "Then, read `docs/agents/release.md`.\n"))
    assert repo.read("docs/agents/release.md") == saved(RELEASE.replace("(docs/", "(../")).removeprefix("\ufeff")


def test_list_items_leave_an_item_and_share_one_pointer(repo, plan):
    repo.write({"CLAUDE.md": "- One.\n- Two.\n- Three.\n- Four.\n- Five.\n"})
    plan(*({"path": "CLAUDE.md", "lines": [n, n], "into": "even.md", "when": "For even work"} for n in (4, 2)))
    assert repo.read("CLAUDE.md") == "- One.\n- For even work, read `even.md`.\n- Three.\n- Five.\n"
    assert repo.read("even.md") == "- Two.\n\n- Four.\n"


@pytest.mark.parametrize(
    ("target", "flags", "changed"),
    [
        ("docs/api.md", ["--when", "For the API"], {"CLAUDE.md": "# Shop\n\nFor the API, read `docs/api.md`.\n"}),
        ("src/api/NOTES.md", ["--to", "folder"], {"CLAUDE.md": "# Shop\n", "src/api/CLAUDE.md": "@NOTES.md\n"}),
        (
            ".claude/rules/api.md",
            ["--to", "rule", "--paths", "src/**"],
            {"CLAUDE.md": "# Shop\n", ".claude/rules/api.md": '---\npaths:\n  - "src/**"\n---\n\nReturn JSON.\n'},
        ),
    ],
    ids=["doc", "folder", "rule"],
)
def test_moving_an_import_changes_how_its_file_loads(target, flags, changed, repo, cli, cost):
    before = files_in(repo.write({**FILES, "CLAUDE.md": f"# Shop\n\n@{target}\n", target: "Return JSON.\n"}))
    assert cli("move", "CLAUDE.md:3", *flags).status == 0
    assert files_in(repo) == before | {path: text.encode() for path, text in changed.items()}
    assert timings(cost).get(target) != "startup"


def test_a_whole_rule_is_renamed_and_what_cites_it_follows(repo, cli):
    skill = "---\ndescription: Bills.\n---\nRead .claude/rules/tax.md, or [this](../../rules/tax.md).\n"
    repo.write(
        {
            ".claude/rules/tax.md": "# Tax\n\nRound up.\n",
            ".claude/skills/bill/SKILL.md": skill,
            "README.md": "[Tax](.claude/rules/tax.md)\n",
        }
    )
    assert cli("move", ".claude/rules/tax.md", "--to", "skill").status == 0
    assert files_in(repo) == {
        ".claude/skills/bill/tax.md": b"# Tax\n\nRound up.\n",
        ".claude/skills/bill/SKILL.md": skill.replace("/rules/tax.md,", "/skills/bill/tax.md,")
        .replace("../../rules/", "")
        .encode(),
        "README.md": b"[Tax](.claude/skills/bill/tax.md)\n",
    }


def test_a_whole_rule_gets_its_pointer_in_the_memory_file(repo, cli):
    repo.write({"CLAUDE.md": "# Shop\n", ".claude/rules/tax.md": "Round up.\n"})
    cli("move", ".claude/rules/tax.md", "--when", "For taxes")
    assert files_in(repo) == {
        "CLAUDE.md": b"# Shop\n\n## Read when needed\n\n- For taxes, read `docs/agents/tax.md`.\n",
        "docs/agents/tax.md": b"Round up.\n",
    }


def test_anchors_definitions_and_imports_still_lead_where_they_did(repo, cli, cost):
    memory = "# Shop\n\nSee [A](#api).\n\n## API\n\n"
    memory += "As [above](#shop) and in [the guide][g]. Also @Makefile here.\n\n## End\n\n[g]: docs/list.md\n"
    repo.write({**FILES, "CLAUDE.md": memory, "Makefile": "all:\n", "README.md": "[API](CLAUDE.md#api)\n"})
    cli("move", "CLAUDE.md:5-8", "--to", "folder", "--into", "src")
    assert repo.read("CLAUDE.md") == "# Shop\n\nSee [A](src/CLAUDE.md#api).\n\n## End\n\n[g]: docs/list.md\n"
    moved = "## API\n\nAs [above](../CLAUDE.md#shop) and in [the guide][g]. Also @../Makefile here.\n\n"
    moved += "[g]: ../docs/list.md\n"
    assert (repo.read("src/CLAUDE.md"), repo.read("README.md")) == (moved, "[API](src/CLAUDE.md#api)\n")
    assert timings(cost)["Makefile"] == "touch"


def test_a_document_avoids_a_folder_that_git_ignores_or_a_site_publishes(repo, cli):
    repo.write({**FILES, "mkdocs.yml": "", ".gitignore": ".claude/\n"})
    cli("move", "CLAUDE.md:5-11")
    assert "agent-docs/release.md" in files_in(repo)


SECTION = {"path": "CLAUDE.md", "lines": [5, 11]}
TO_RULE = {**SECTION, "to": "rule", "paths": ["src/**/*"]}


@pytest.mark.parametrize(
    ("files", "move", "words"),
    [
        ({}, {**SECTION, "digest": "0" * 16}, "CLAUDE.md:5-11: the file has changed"),
        ({}, {**SECTION, "lines": [3, 6]}, "CLAUDE.md:3-6: it overlaps CLAUDE.md:3-3"),
        ({}, {**SECTION, "lines": [5, 99]}, "from 1 to 14"),
        ({}, {**SECTION, "lines": [4, 4]}, "no text is left"),
        ({}, {**SECTION, "lines": "5-11"}, "move 2 (CLAUDE.md): `lines` must be [first, last]"),
        ({}, {"path": "CLAUDE.md", "line": [5, 11]}, "unknown field `line`; did you mean `lines`?"),
        ({}, {**SECTION, "to": "wiki"}, "`to` must be doc, rule, folder or skill"),
        ({}, {**SECTION, "keep": [1]}, "line 1 is to be kept"),
        ({}, {"path": "docs/list.md"}, "does not load that file"),
        ({}, {**SECTION, "into": "../out.md"}, "outside the project"),
        ({}, {**SECTION, "into": ".git/hooks/pre-commit.md"}, "outside the project"),
        ({}, {**SECTION, "into": ".claude/rules/r.md"}, "would load on every request"),
        ({}, {**SECTION, "into": "src/api/orders.py"}, "is not a Markdown file"),
        ({}, {**SECTION, "when": "See @docs/list.md first"}, "docs/list.md would start loading"),
        ({}, {**TO_RULE, "paths": ["lib/**"]}, "match no file"),
        ({}, {**TO_RULE, "paths": ["**"]}, "would load on every request"),
        ({}, {**SECTION, "to": "rule"}, "give `paths`"),
        ({".gitignore": ".claude/rules/\n"}, TO_RULE, "git would ignore .claude/rules/release.md"),
        ({".claude/settings.json": '{"claudeMdExcludes": ["**/rules/**"]}'}, TO_RULE, "would never load"),
        ({"AGENTS.md": {"symlink": "CLAUDE.md"}}, TO_RULE, "other tools read that file"),
        ({"CLAUDE.local.md": "Mine.\n"}, {"path": "CLAUDE.local.md"}, "personal file"),
        (
            {".claude/rules/a.md": "```\ncode\n```\n"},
            {"path": ".claude/rules/a.md", "lines": [1, 2]},
            "cuts the code block",
        ),
        ({".claude/rules/a.md": b"caf\xe9\n"}, {"path": ".claude/rules/a.md"}, "not UTF-8"),
    ],
)
def test_one_bad_move_stops_the_whole_plan(files, move, words, repo, plan):
    before = files_in(repo.write({**FILES, **files}))
    status, _, error = plan({"path": "CLAUDE.md", "lines": [3, 3]}, move)
    assert (status, files_in(repo)) == (2, before)
    assert words in error


def test_emptying_claude_md_may_not_switch_agents_md_on(repo, plan):
    repo.write({**FILES, "AGENTS.md": "For other tools.\n"})
    assert "AGENTS.md would start loading" in plan({**TO_RULE, "lines": None}).err


def test_a_read_only_file_stops_the_plan(repo, plan):
    before = files_in(repo.write(FILES))
    (repo.path / "CLAUDE.md").chmod(0o444)
    assert ("CLAUDE.md is read-only" in plan(SECTION).err, files_in(repo)) == (True, before)


def test_the_patch_is_the_same_change(repo, plan):
    repo.commit({**FILES, ".claude/rules/tax.md": "Round up.\n"})
    moves = SECTION, {"path": ".claude/rules/tax.md", "to": "skill", "when": "For taxes"}
    status, patch, _ = plan(*moves, flag="--diff")
    assert (status, repo.git("status", "--short")) == (1, "")
    subprocess.run(["git", "apply"], input=patch.encode(), check=True)
    patched = files_in(repo)
    repo.git("stash", "-u")
    plan(*moves)
    assert files_in(repo) == patched


LINES = [
    "# Title {}",
    "## Part {}",
    "Text {}.  ",
    "- item {}",
    "  more {}",
    "1. step {}",
    "",
    "",
    "---",
    "```",
    "<!-- aside {} -->",
    "<note>",
    "| a | {} |",
    "日本語 {}",
]


@st.composite
def projects_and_plans(draw):
    newline, files, moves = draw(st.sampled_from(["\n", "\r\n"])), {"src/a.py": ""}, []
    for index, path in enumerate(("CLAUDE.md", ".claude/rules/r.md")):
        lines = [
            line.format(f"{index}-{n}")
            for n, line in enumerate(draw(st.lists(st.sampled_from(LINES), min_size=2, max_size=14)))
        ]
        files[path] = draw(st.sampled_from(["", "\ufeff"])) + newline.join(lines) + draw(st.sampled_from(["", newline]))
        edges = sorted(draw(st.sets(st.integers(1, len(lines)), min_size=2, max_size=4)))
        for first, last in zip(edges[::2], edges[1::2], strict=False):
            to, keep = draw(st.sampled_from(Destination)), tuple(draw(st.sets(st.integers(first, last), max_size=1)))
            into = {"folder": "src", "doc": draw(st.sampled_from(["", "all.md"]))}.get(to, "")
            moves.append(Move(path, (first, last), to, "Sometimes", ("src/*",) if to == "rule" else (), into, keep))
    return files, draw(st.lists(st.sampled_from(moves), min_size=1, max_size=3, unique=True))


@settings(max_examples=200)
@given(projects_and_plans())
def test_no_plan_loses_a_byte(project_and_plan):
    def lines_in(texts):
        return Counter(
            line for text in texts if text for line in re.split("\r?\n", text.removeprefix("\ufeff")) if line
        )

    files, moves = project_and_plan
    try:
        texts = carry_out(Survey(MemoryTree(files)).ledger, moves).change.texts
    except MoveError:
        assume(False)
    assert not lines_in(files.values()) - lines_in({**files, **texts}.values())
    if all("\r\n" in text for text in files.values() if text):
        assert not any(re.search("(?<!\r)\n", text) for text in texts.values() if text)


def test_frontmatter_that_says_more_than_when_to_load_goes_along(repo, cli):
    rule = "---\ndescription: Releasing\nalwaysApply: false\nowner: platform\n# reviewed yearly\n---\nTag it.\n"
    repo.write({**FILES, ".claude/rules/release.md": rule})
    assert cli("move", ".claude/rules/release.md", "--to", "skill").status == 0
    skill = repo.read(".claude/skills/release/SKILL.md")
    assert skill.endswith("owner: platform\n# reviewed yearly\n-->\n\nTag it.\n")


def test_frontmatter_that_would_end_its_comment_is_not_moved(repo, cli):
    rule = "---\nflow: draft --> live\n---\nTag it.\n"
    before = files_in(repo.write({**FILES, ".claude/rules/release.md": rule}))
    status, _, error = cli("move", ".claude/rules/release.md", "--to", "skill")
    assert (status, "cannot be kept as a comment" in error, files_in(repo)) == (2, True, before)


def test_a_rename_leaves_files_of_the_same_name_alone(repo, cli):
    neighbour = {"pkg/STYLE.md": "Ours.\n", "pkg/README.md": "[Style](STYLE.md)\n"}
    repo.write({**FILES, **neighbour, "CLAUDE.md": "Delete STYLE.md.bak.\n\n@STYLE.md\n", "STYLE.md": "Be brief.\n"})
    assert cli("move", "STYLE.md", "--to", "rule", "--paths", "src/**,docs/**").status == 0
    assert repo.read("pkg/README.md") == neighbour["pkg/README.md"]
    assert "STYLE.md.bak" in repo.read("CLAUDE.md")


def test_a_file_that_a_link_leads_to_stays_with_a_pointer(repo, cli):
    link = {".cursor/rules/tax.mdc": {"symlink": "../../.claude/rules/tax.md"}}
    repo.write({**link, "CLAUDE.md": "# Shop\n", ".claude/rules/tax.md": "Round up.\n"})
    assert cli("move", ".claude/rules/tax.md", "--when", "For taxes").status == 0
    assert repo.read(".cursor/rules/tax.mdc") == "For taxes, read `docs/agents/tax.md`.\n"


def test_a_link_definition_stays_where_it_is_still_used(repo, cli):
    repo.write({"CLAUDE.md": "See the [guide][g].\n\n## Release\n\nTag it.\n\n[g]: https://example.com/guide\n"})
    assert cli("move", "CLAUDE.md:3-7").status == 0
    assert repo.read("CLAUDE.md").endswith("\n\n[g]: https://example.com/guide\n")


@pytest.mark.parametrize("empty", ["paths: []", "paths:"])
def test_an_empty_paths_key_is_filled_in(repo, cli, empty):
    repo.write({**FILES, ".claude/rules/api.md": f"---\n{empty}\nowner: api\n---\nReturn JSON.\n"})
    assert cli("move", ".claude/rules/api.md", "--to", "rule", "--paths", "src/**").status == 0
    assert repo.read(".claude/rules/api.md") == '---\npaths:\n  - "src/**"\nowner: api\n---\nReturn JSON.\n'


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["--to", "skill", "--into", "ship"], "Claude cannot invoke the skill `ship`"),
        (["--into", "docs/list.md"], "a hook reads docs/list.md"),
        (["--into", "~/notes.md"], "outside the project"),
        (["--into", "long.md"], "long.md cannot take it"),
        (["--when", "."], "`when` has no words"),
        (["--when", "caf\udce9"], "`when` must be a string"),
    ],
)
def test_a_move_that_would_mislead_is_refused(repo, cli, flags, reason):
    manual = {".claude/skills/ship/SKILL.md": "---\ndescription: Ships.\ndisable-model-invocation: true\n---\nShip.\n"}
    repo.write({**FILES, **manual, **hook_settings("SessionStart", "cat docs/list.md"), "long.md": "\n" * 100_001})
    status, _, error = cli("move", "CLAUDE.md:5-11", *flags)
    assert (status, reason in error, repo.read("CLAUDE.md")) == (2, True, MEMORY)


@pytest.mark.parametrize(
    ("path", "damage", "reason"),
    [
        (
            "docs/agents/release.md",
            lambda text: text.replace("1. Tag it.\n", ""),
            "`1. Tag it.` would stand in no file",
        ),
        ("CLAUDE.md", lambda text: text.replace("Be brief.", "<!--\nBe brief.\n-->"), "would no longer be sent"),
        ("CLAUDE.md", lambda text: text.replace("release.md", "other.md"), "nothing that loads would point to"),
    ],
)
def test_the_proof_refuses_a_change_that_loses_text(path, damage, reason):
    ledger = Survey(MemoryTree(FILES)).ledger
    change = rearrange(ledger, [Move("CLAUDE.md", (5, 11))])
    with pytest.raises(MoveError, match=reason):
        prove(ledger, change._replace(texts={**change.texts, path: damage(change.texts[path])}))


def test_links_in_html_follow_the_text(repo, cli):
    links = '<img src="{0}docs/a.png"> and <a href="{0}docs/list.md">this</a>, not `<a href="docs/list.md">`.\n'
    repo.write({**FILES, "docs/a.png": "", "CLAUDE.md": "# Shop\n\n" + links.format("")})
    cli("move", "CLAUDE.md:3", "--into", "notes/a.md")
    assert repo.read("notes/a.md") == links.format("../")


def test_an_import_in_mid_sentence_gets_its_pointer_after_the_paragraph(repo, cli):
    repo.write({"CLAUDE.md": "Copy follows @VOICE.md in\nall products.\n\nBe brief.\n", "VOICE.md": "Be warm.\n"})
    cli("move", "VOICE.md", "--when", "For copy")
    assert (
        repo.read("CLAUDE.md")
        == "Copy follows `VOICE.md` in\nall products.\n\nFor copy, read `VOICE.md`.\n\nBe brief.\n"
    )


def test_a_plan_that_the_first_release_with_plans_wrote_is_carried_out(shop, cli, checkout):
    report = cli("slim", "--plan", checkout / "fixtures/released/plan.json", "--apply", "--format", "json").json
    assert (report["moves"][0]["tokens_saved"], report["changed_files"]) == (
        1_909,
        [".claude/rules/api.md", "CLAUDE.md"],
    )
