"""What `slim` proposes, and what it leaves alone."""

import io
import json

import pytest

SOURCES = {"src/api/orders.py": "", "src/web/App.tsx": "", "src/web/Cart.tsx": "", "tests/test_orders.py": ""}
BASICS = "# Shop\n\nA shop.\n\n## Conduct\n\n- Always ask before you commit.\n- Keep answers short.\n\n"
TABLE = "| Variable | Default | Meaning |\n|---|---|---|\n" + "".join(
    f"| `SHOP_LIMIT_{n}` | {n}00 | Rows for each page |\n" for n in range(30)
)
REFERENCE = f"## Environment variables\n\n{TABLE}\n"
DOCUMENT = "docs/agents/environment-variables.md"
API = "## API\n\n" + "".join(f"- Route {n} in `src/api/` returns JSON.\n" for n in range(25))
STEPS = "".join(f"{n}. Run `scripts/release.sh stage{n}` and check the dashboard.\n" for n in range(1, 16))
RELEASE = f"## Release process\n\n{STEPS}\n"
PIN = "<!-- claude-lint: ignore[slim] Claude needs it all the time -->\n\n"


@pytest.fixture
def slim(repo, cli):
    def propose(files, *flags):
        repo.write({**SOURCES, **files})
        return cli("slim", "--format", "json", *flags).json

    return propose


def outline(report):
    return [(move["path"], move["to"], move.get("paths") or move.get("into")) for move in report["moves"]]


def doubts(report):
    assert report["moves"] == []
    return [each["doubt"] for each in report["doubtful"]]


def test_the_proposal_is_a_plan_and_its_figures_are_exact(repo, slim, cli, cost, tmp_path):
    report = slim({"CLAUDE.md": BASICS + REFERENCE + API})
    assert outline(report) == [("CLAUDE.md", "doc", DOCUMENT), ("CLAUDE.md", "rule", ["src/api/**/*"])]
    assert repo.read("CLAUDE.md") == BASICS + REFERENCE + API
    assert "Rows for each page" not in json.dumps(report)
    (tmp_path / "plan.json").write_text(json.dumps(report))
    assert cli("slim", "--plan", tmp_path / "plan.json", "--apply").status == 0
    assert cost()["fixed_tokens"] == report["fixed_tokens_after"] < report["fixed_tokens"] / 3
    assert slim({})["moves"] == []


def test_a_section_goes_whole_with_its_prohibitions_and_keeps_its_heading(repo, slim):
    section = f"{RELEASE}Do NOT use the old procedure below.\n\n#### On the 1.x branch\n\n- Never merge from main.\n"
    slim({"CLAUDE.md": BASICS + section}, "--apply")
    pointer = "Before preparing a release or changing the version, read `docs/agents/release-process.md`."
    assert repo.read("CLAUDE.md") == f"{BASICS}## Release process\n\n{pointer}\n"
    assert repo.read("docs/agents/release-process.md") == section


def test_rules_keep_their_names_and_their_pointers_share_a_heading(repo, slim):
    rules = {".claude/rules/releasing.md": RELEASE[1:], ".claude/rules/api.md": API[1:]}
    slim({"CLAUDE.md": BASICS, **rules}, "--apply")
    assert repo.read("CLAUDE.md") == (
        f"{BASICS}## Read when needed\n\n- When working on the API, read `.claude/rules/api.md`.\n"
        "- Before preparing a release or changing the version, read `docs/agents/releasing.md`.\n"
    )
    assert repo.read(".claude/rules/api.md") == f'---\npaths:\n  - "src/api/**/*"\n---\n\n{API[1:]}'
    assert (repo.read("docs/agents/releasing.md"), (repo.path / ".claude/rules/releasing.md").exists()) == (
        RELEASE[1:].rstrip() + "\n",
        False,
    )


@pytest.mark.parametrize(
    "opening",
    [
        "---\nglobs: src/api/**\n---\n# Money\n\n",
        "# Money\n\nThis applies to `src/api/**`.\n\n",
    ],
    ids=["other-key", "sentence"],
)
def test_a_declared_scope_is_used_and_needs_no_pointer(opening, repo, slim, cost):
    slim({"CLAUDE.md": BASICS, ".claude/rules/money.md": opening + TABLE}, "--apply")
    [rule] = [entry for entry in cost("--touch", "src/api/orders.py")["entries"] if entry["kind"] == "rule"]
    assert (rule["when"], rule["triggered"], repo.read("CLAUDE.md")) == ("touch", True, BASICS)
    assert repo.read(".claude/rules/money.md").count("paths:") == 1


def test_cited_paths_alone_make_no_scope(slim):
    contracts = "".join(f"- `round_total_{n}()` keeps whole cents (`tests/test_orders.py`).\n" for n in range(25))
    report = slim({"CLAUDE.md": BASICS, ".claude/rules/rounding.md": f"# Rounding\n\n{contracts}"})
    assert [move["to"] for move in (*report["moves"], *report["doubtful"])] == ["doc"]


def test_a_section_of_commands_is_never_scoped(slim):
    commands = "".join(f"- Run `pytest tests/test_orders.py -k case_{n}` for case {n}.\n" for n in range(25))
    fixtures = commands.replace("Run", "Fixture").replace("pytest ", "")
    assert slim({"CLAUDE.md": f"{BASICS}## Tests\n\n{fixtures}"})["moves"][0]["to"] == "rule"
    report = slim({"CLAUDE.md": f"{BASICS}## Tests\n\n{commands}"})
    assert [move["to"] for move in (*report["moves"], *report["doubtful"])] == ["doc"]
    report = slim({"CLAUDE.md": f"{BASICS}## Tests\n\n```bash\n{fixtures}```\n"})
    assert "rule" not in [move["to"] for move in (*report["moves"], *report["doubtful"])]


NEVER = TABLE.replace("Rows for each page", "Never log it", 14)
NORWEGIAN = "Spør alltid før du endrer noe, og skriv korte svar på norsk hver gang.\n" * 60 + "\n"
GLOBS = "---\nglobs: src/api/**\n---\n"


@pytest.mark.parametrize(
    ("files", "doubt"),
    [
        ({"CLAUDE.md": BASICS + REFERENCE.replace("| Meaning", "| Do not")}, "it is largely prohibitions"),
        ({".claude/rules/limits.md": GLOBS + NEVER}, "it is largely prohibitions"),
        ({"CLAUDE.md": BASICS + REFERENCE.replace("\n", " (MANDATORY)\n", 1)}, "it says that it is mandatory"),
        ({"CLAUDE.md": f"{BASICS}Always read:\n\n@env.md\n", "env.md": REFERENCE}, "it says that it is mandatory"),
        ({".claude/rules/env.md": f"---\ntrigger: always_on\n---\n{REFERENCE}"}, "says that it always applies"),
        ({"CLAUDE.md": f"{BASICS}## Reference\n\n{TABLE}"}, "its heading does not say when to read it"),
        ({"CLAUDE.md": BASICS + RELEASE.replace("## ", "## Step 2: ")}, "it is one step of several"),
        ({"CLAUDE.md": f"{BASICS}{REFERENCE}NEVER print the log.\n"}, "line 45 has a hard rule"),
        (
            {"CLAUDE.md": BASICS + REFERENCE.replace("Environment variables", "Environment variables for Git")},
            "everyday work needs",
        ),
        ({"CLAUDE.md": BASICS + NORWEGIAN + RELEASE}, "would not be in the file's language"),
        ({".claude/rules/limits.md": GLOBS.replace("**", "**, gone/**") + TABLE}, "`gone/**` matches no file"),
        ({".claude/rules/limits.md": GLOBS.replace("src/api/**", '["src/api/**", "!a"]') + TABLE}, "may not read `!a`"),
        ({".claude/rules/api.md": API, ".claude/CLAUDE.md": "@.claude/rules/api.md\n"}, ".claude/CLAUDE.md:1 cites it"),
        ({"CLAUDE.md": f"{BASICS}{REFERENCE}See @release.md\n", "release.md": RELEASE}, "the section that imports it"),
        ({".claude/rules/releasing.md": RELEASE}, "there is no CLAUDE.md to hold its pointer"),
        (
            {
                "CLAUDE.md": BASICS,
                "docs/release.md": RELEASE,
                ".claude/rules/r.md": {"symlink": "../../docs/release.md"},
            },
            "it is only linked into the rules",
        ),
    ],
)
def test_what_must_always_hold_or_has_no_good_pointer_is_never_sure(files, doubt, slim):
    [found] = doubts(slim(files))
    assert doubt in found


SECTION, RULE = {"CLAUDE.md": BASICS + RELEASE}, {"CLAUDE.md": BASICS, ".claude/rules/releasing.md": RELEASE}


@pytest.mark.parametrize(
    ("files", "citer", "line"),
    [
        (SECTION, "scripts/check.sh", 'grep -q "release.sh stage3" CLAUDE.md'),
        (SECTION, ".claude/agents/a.md", "Follow the Release Process in CLAUDE.md."),
        (SECTION, ".claude/rules/a.md", "To ship, see the release process."),
        (RULE, ".github/workflows/a.yml", "- run: cat .claude/rules/releasing.md"),
        (RULE, ".claude/rules/a.md", "`releasing.md` is loaded automatically."),
    ],
)
def test_what_is_cited_is_doubtful_and_the_citer_is_named(files, citer, line, slim, cli):
    assert slim(files)["moves"] != []
    head = "---\nname: a\ndescription: Ships.\n---\n" if "agents" in citer else "\n\n\n\n"
    assert doubts(slim({citer: f"{head}{line}\n"})) == [f"{citer}:5 cites it"]
    assert f"{citer}:5 cites it" in cli("slim", "--apply").out


def test_a_sentence_that_cites_a_rule_becomes_its_pointer(repo, slim):
    sentence = "To ship, follow `{}/releasing.md`.\n"
    slim({**RULE, "CLAUDE.md": BASICS + sentence.format(".claude/rules")}, "--apply")
    assert repo.read("CLAUDE.md") == BASICS + sentence.format("docs/agents")


def test_subsections_are_only_ever_doubtful(slim):
    habits = "".join(f"- Always keep function {n} short, and ask the user before you commit.\n" for n in range(80))
    report = slim({"CLAUDE.md": f"{BASICS}## Style\n\n### Habits\n\n{habits}\n#{REFERENCE}"})
    assert doubts(report) == ["it is only a part of its section"]


def test_an_imported_page_of_the_documentation_is_never_cut_up(slim):
    page = f"# Settings\n\n{REFERENCE}## Conduct\n\n{PIN}Be kind.\n"
    assert slim({"CLAUDE.md": BASICS + "@docs/settings.md\n", "docs/settings.md": page})["moves"] == []
    assert slim({"CLAUDE.md": BASICS + "@.claude/settings.md\n", ".claude/settings.md": page})["moves"] != []


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"AGENTS.md": BASICS + API}, ("AGENTS.md", "doc", "docs/agents/api.md")),
        (
            {"CLAUDE.md": BASICS + API, ".gitignore": ".claude/\n"},
            ("CLAUDE.md", "doc", "docs/agents/api.md"),
        ),
        (
            {"CLAUDE.md": BASICS + "@src/api/NOTES.md\n", "src/api/NOTES.md": API, "src/api/users.py": ""},
            ("src/api/NOTES.md", "folder", None),
        ),
        (
            {"CLAUDE.md": BASICS + "@docs/variables.md\n", "docs/variables.md": REFERENCE},
            ("docs/variables.md", "doc", None),
        ),
        (
            {"CLAUDE.md": BASICS + "@.claude/rules/api.md\n", ".claude/rules/api.md": API},
            (".claude/rules/api.md", "rule", ["src/api/**/*"]),
        ),
        (
            {".claude/rules/ship.md": f"---\ndescription: For releases.\nalwaysApply: false\n---\n{RELEASE}"},
            (".claude/rules/ship.md", "skill", None),
        ),
        *(
            (
                {"CLAUDE.md": BASICS + REFERENCE, mark: ""},
                ("CLAUDE.md", "doc", DOCUMENT.replace("docs/agents", ".claude/docs")),
            )
            for mark in ("docusaurus.config.ts", "mkdocs.yaml", "docs/CNAME", "docs/.vuepress/config.js")
        ),
    ],
)
def test_where_it_goes(files, expected, slim):
    assert outline(slim(files)) == [expected]


NOTICES = (
    "<!-- Generated by a tool. Do not edit. -->",
    "<!--\n  Generated by gen.py\n-->",
    "# AUTO-GENERATED FILE. DO NOT EDIT.",
    "**This file is auto-generated.**",
    "---\n# DO NOT EDIT: synced\n---",
)


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": BASICS + REFERENCE.replace("\n\n", f"\n\n{PIN}", 1)},
        {"CLAUDE.md": BASICS + PIN + REFERENCE},
        {"CLAUDE.md": PIN.replace("slim", "claude-md-too-long") + BASICS + REFERENCE},
        {"CLAUDE.md": PIN.replace("slim", "MEM") + BASICS + REFERENCE},
        {"CLAUDE.md": f"{BASICS}<!-- BEGIN a -->\n<!-- START b -->\n<!-- END b -->\n\n{REFERENCE}<!-- END a -->\n"},
        {"CLAUDE.md": f"{BASICS}<guide>\n\n{REFERENCE}```\ncode\n```\n\n</guide>\n"},
        {"CLAUDE.md": f"{BASICS}{REFERENCE}@more.md\n", "more.md": "Be brief.\n"},
        *({"CLAUDE.md": f"{notice}\n\n{BASICS}{REFERENCE}"} for notice in NOTICES),
        {"CLAUDE.md": BASICS + REFERENCE, ".claude-lint.toml": 'exclude = ["CLAUDE.md"]\n'},
        {"CLAUDE.md": BASICS + REFERENCE, ".claude-lint.toml": '[per-file-ignores]\n"CLAUDE.md" = ["MEM0"]\n'},
        {"CLAUDE.local.md": BASICS + REFERENCE},
        {"CLAUDE.md": {"symlink": "CONTRIBUTING.md"}, "CONTRIBUTING.md": BASICS + REFERENCE},
        {"CLAUDE.md": BASICS, ".claude/rules/a.md": f"# Data\n\n---\npaths: src/api/**\n---\n\n{RELEASE}"},
    ],
)
def test_what_is_left_alone(files, slim):
    assert doubts(slim(files)) == []


def test_an_instruction_about_generated_files_is_no_notice(slim):
    assert slim({"CLAUDE.md": f"DO NOT EDIT files in `dist/`.\n\n{BASICS}{REFERENCE}"})["moves"] != []


def test_a_pin_holds_one_section_and_is_no_unused_suppression(slim, lint):
    report = slim({"CLAUDE.md": BASICS + REFERENCE.replace("\n\n", f"\n\n{PIN}", 1) + API})
    assert (outline(report), lint().rules) == ([("CLAUDE.md", "rule", ["src/api/**/*"])], [])


def test_a_subfolder_leaves_the_memory_above_it_alone(repo, cli, monkeypatch):
    repo.write({"CLAUDE.md": BASICS + RELEASE, "web/CLAUDE.md": BASICS + REFERENCE})
    monkeypatch.chdir("web")
    assert "CLAUDE.md is left alone: sessions in other folders load it too" in cli("slim", "--apply").out
    assert (repo.read("CLAUDE.md"), TABLE in repo.read(f"web/{DOCUMENT}")) == (BASICS + RELEASE, True)


@pytest.mark.parametrize("command", [("slim", "--apply", "{}"), ("move", "{}/CLAUDE.md:10-20")])
def test_the_users_own_memory_is_refused(command, home, cli):
    (home / ".claude").mkdir()
    (home / ".claude/CLAUDE.md").write_text(BASICS + RELEASE)
    status, _, error = cli(*(word.format(home / ".claude") for word in command))
    assert (status, "loads in every project" in error, (home / "docs").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("file", "moved"),
    [("CLAUDE.md", "AGENTS.md"), (".claude/rules/api.md", ".claude/rules/api.md"), ("web/CLAUDE.md", "CLAUDE.md")],
)
def test_a_named_file_is_the_only_one_slimmed(file, moved, slim):
    files = {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": BASICS + RELEASE, "web/CLAUDE.md": BASICS + REFERENCE}
    assert [move["path"] for move in slim({**files, ".claude/rules/api.md": API}, file)["moves"]] == [moved]


def test_a_scoped_move_says_how_often_it_would_load_again(repo, slim, cli):
    assert slim({"CLAUDE.md": BASICS + API})["moves"][0]["commit_share"] is None
    repo.commit()
    for number, path in enumerate(["src/api/orders.py", *["src/web/App.tsx"] * 3]):
        repo.commit({path: f"{number}\n"})
    [move] = slim({})["moves"]
    out, again = cli("slim").out, round(move["tokens_saved"] / 4)
    assert (move["commit_share"], "loads again for 25% of recent commits" in out) == (0.25, True)
    assert f"A net saving of {move['tokens_saved'] - again} remains" in out


def test_a_scope_that_most_commits_would_load_is_doubtful(repo, slim):
    repo.commit({**SOURCES, ".claude/rules/limits.md": GLOBS + TABLE}).commit({"src/api/orders.py": "1\n"})
    assert doubts(slim({})) == ["it would load again for 100% of recent commits"]


def test_scoped_rules_that_outweigh_the_fixed_cost_are_named(repo, cli):
    repo.commit({**SOURCES, "CLAUDE.md": BASICS, ".claude/rules/a.md": f"---\npaths: src/**\n---\n{TABLE}"})
    repo.commit({"src/api/orders.py": "1\n"})
    assert "to work on an ordinary file" in cli("slim").out


@pytest.mark.parametrize(
    ("answers", "status", "created", "asked_again"),
    [
        ("y\nl\n", 0, [DOCUMENT], 1),
        ("y\nn\n", 0, [DOCUMENT], 0),
        ("n\nf\nsrc/api\ny\n", 0, ["src/api/CLAUDE.md"], 0),
        ("r\nnothing/**\nl\nq\n", 0, [], 2),
        ("n\n", 2, [], 2),
    ],
    ids=["later", "no", "elsewhere", "impossible", "cut-short"],
)
def test_interactive(answers, status, created, asked_again, repo, cli, slim, monkeypatch):
    repo.commit({**SOURCES, "CLAUDE.md": BASICS + REFERENCE + API})
    monkeypatch.setattr("sys.stdin", io.StringIO(answers))
    assert cli("slim", "-i").status == status
    assert (repo.git("ls-files", "--others").split(), len(slim({})["moves"])) == (created, asked_again)


@pytest.mark.parametrize("head", ["", "\ufeff", "---\nowner: platform\n---\n"])
def test_the_pin_for_a_refused_rule_is_never_sent(head, repo, cli, slim, cost, monkeypatch):
    assert slim({**RULE, ".claude/rules/releasing.md": head + RELEASE})["moves"] != []
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    cli("slim", "-i")
    assert (doubts(slim({})), "claude-lint:" in json.dumps(cost("--text"))) == ([], False)


def test_many_moves_that_cannot_be_proved_do_not_cost_the_good_one(slim):
    rules = {
        f".claude/rules/r{n}.md": f"---\ndescription: For {n}.\nalwaysApply: false\n---\n{TABLE}" for n in range(26)
    }
    report = slim({**rules, ".gitignore": ".claude/skills/\n", "CLAUDE.md": BASICS + RELEASE})
    assert outline(report) == [("CLAUDE.md", "doc", "docs/agents/release-process.md")]


def test_a_file_that_is_not_utf8_is_named(repo, cli):
    (repo.path / "CLAUDE.md").write_bytes((BASICS + REFERENCE).encode() + b"caf\xe9\n")
    assert "CLAUDE.md is left alone: the file is not UTF-8" in cli("slim").out
