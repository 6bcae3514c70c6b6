import json

import pytest
from case_files import write_files

from claude_lint import api
from claude_lint.rule import hook_settings
from claude_lint.tokens import counter


def named(report, name):
    return next(entry for entry in report["entries"] if entry["name"] == name)


def skill(description, body="Do it.\n"):
    return f"---\ndescription: {description}\n---\n{body}"


def test_an_entry_costs_its_header_its_text_and_a_line_break(repo, cost):
    repo.write({"CLAUDE.md": "Be brief.\n"})
    report = cost()
    sent = "Contents of CLAUDE.md (project instructions, checked into the codebase):\n\nBe brief."
    assert named(report, "CLAUDE.md")["tokens"] == counter("claude")(sent) + 1
    assert report["fixed_tokens"] == named(report, "CLAUDE.md")["tokens"] + named(report, "wrapper")["tokens"]


def test_an_import_has_its_chain(repo, cost):
    repo.write({"CLAUDE.md": "Hi.\n\n@a.md\n", "a.md": "@b.md\n", "b.md": "Deep.\n"})
    assert named(cost(), "b.md")["imported_by"] == [{"path": "CLAUDE.md", "line": 3}, {"path": "a.md", "line": 1}]


def test_what_cannot_be_known_is_null_and_named(repo, cost):
    settings = json.loads(hook_settings("SessionStart", "git diff")[".claude/settings.json"])
    settings["enabledPlugins"] = {"on@shop": True, "off@shop": False}
    repo.write({".claude/settings.json": json.dumps(settings), ".mcp.json": '{"mcpServers": {"db": {"command": "x"}}}'})
    report = cost()
    assert [(entry["kind"], entry["tokens"]) for entry in report["entries"]] == [
        ("hook", None),
        ("plugin", None),
        ("mcp", None),
    ]
    assert report["left_out"] == ["SessionStart: git diff", "on@shop", "db"]


def test_a_hook_sees_the_variables_that_settings_give_it(repo, cost):
    settings = json.loads(hook_settings("SessionStart", 'echo "$TEAM"')[".claude/settings.json"])
    repo.write({".claude/settings.json": json.dumps({**settings, "env": {"TEAM": "payments"}})})
    assert cost("--text")["entries"][0]["text"] == "payments"


def test_user_adds_the_home_directory_and_the_head_of_auto_memory(repo, home, cost):
    slug = "".join(character if character.isalnum() else "-" for character in str(repo.path))
    index = "".join(f"- note {n}\n" for n in range(300))
    write_files(home, {".claude/CLAUDE.md": "Mine.\n", f".claude/projects/{slug}/memory/MEMORY.md": index})
    repo.write({"CLAUDE.md": "Ours.\n", "CLAUDE.local.md": "Local.\n", ".gitignore": "*.local.md\n"})
    assert [e["name"] for e in cost()["entries"] if e["personal"]] == ["CLAUDE.local.md"]
    report = cost("--user", "--text")
    assert named(report, "~/.claude/CLAUDE.md")["personal"]
    assert named(report, "auto memory")["text"].endswith("- note 199")


def test_touch_reaches_into_an_ignored_folder(repo, cost):
    repo.write({".gitignore": "node_modules/\n", "node_modules/x/CLAUDE.md": "Theirs.\n"})
    assert cost()["entries"] == []
    assert named(cost("--touch", "node_modules/x/index.js"), "node_modules/x/CLAUDE.md")["triggered"]


def test_the_costliest_place_adds_up_what_arrives_together(repo, cost):
    rule = "---\npaths: '*.sql'\n---\nUse capitals.\n"
    repo.write({"db/CLAUDE.md": "Be careful.\n", ".claude/rules/sql.md": rule, "db/a.sql": "", "db/a.py": ""})
    report = cost()
    assert report["costliest_places"] == [{"path": "db/a.sql", "tokens": sum(e["tokens"] for e in report["entries"])}]


@pytest.mark.parametrize(
    ("keys", "kinds"),
    [
        ("", ["agent", "wrapper", "memory", "skill", "mcp"]),
        ("omitClaudeMd: true\ndisallowedTools: mcp__*\n", ["agent", "skill"]),
        ("tools: Read\nskills: [a]\n", ["agent", "skill", "wrapper", "memory"]),
        ("tools: mcp__db__query\nmemory: project\nomitClaudeMd: true\n", ["agent", "memory", "mcp"]),
    ],
)
def test_what_a_subagent_starts_with(keys, kinds, repo, cost):
    repo.write(
        {
            "CLAUDE.md": "Be brief.\n",
            ".mcp.json": '{"mcpServers": {"db": {"command": "x"}}}',
            ".claude/skills/a/SKILL.md": skill("A"),
            ".claude/agents/b.md": f"---\nname: b\ndescription: B\n{keys}---\nYou are b.\n",
            ".claude/agent-memory/b/MEMORY.md": "Learned.\n",
        }
    )
    assert [entry["kind"] for entry in cost("--agent", "b")["entries"]] == kinds
    assert "memory" not in [entry["kind"] for entry in cost("--agent", "Explore")["entries"]]


def test_after_compaction_long_skills_are_cut_and_only_five_fit(repo, cost):
    repo.write({f".claude/skills/s{n}/SKILL.md": skill("S", "Check the totals.\n" * 1500) for n in range(7)})
    repo.write(hook_settings("SessionStart", "echo again", matcher="compact"))
    report = cost("--after-compact")
    assert (len(report["after_compact"]["cut_skills"]), report["after_compact"]["skills_that_fit"]) == (7, 5)
    assert named(report, "SessionStart: echo again")["when"] == "startup"


def test_a_full_listing_grants_descriptions_first_fit(repo, cost):
    lengths = {"a": 1000, "b": 1000, "c": 100}
    repo.write({f".claude/skills/{name}/SKILL.md": skill("x" * length) for name, length in lengths.items()})
    assert cost()["skill_listing"]["dropped"] == []
    assert cost("--model", "claude-sonnet-4-5")["skill_listing"]["dropped"] == ["b"]


def test_500k_in_the_environment_means_the_smallest_window(repo, cost):
    repo.write({".claude/settings.json": '{"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "500k"}}'})
    assert cost()["auto_compact_window"] == 100_000


def test_prices_can_be_overridden(shop, cost):
    shop.write({".claude-lint.toml": '[prices."claude-opus-5-6"]\ninput = 10\ncache-read = 1\n'})
    report = cost()
    assert report["dollars_per_1000_requests"]["uncached"] == pytest.approx(report["fixed_tokens"] / 100)
    assert report["dollars_per_1000_requests"]["priced_as"] == "claude-opus-5-6"


def test_a_marketplace_is_costed_and_linted_plugin_by_plugin(repo, cost, lint):
    offers = [{"name": "a", "source": "./a"}, {"name": "b", "source": "./b"}, {"name": "far", "source": {"url": "x"}}]
    repo.write(
        {
            ".claude-plugin/marketplace.json": json.dumps({"plugins": offers}),
            "a/skills/ship/SKILL.md": skill("Ships.", "Run `git push origin main`.\n"),
            "b/commands/look.md": skill("Looks."),
        }
    )
    report = cost()
    assert [plugin["name"] for plugin in report["plugins"]] == ["a", "b"]
    assert report["fixed_tokens"] == sum(plugin["fixed_tokens"] for plugin in report["plugins"]) > 0
    assert lint().json["findings"][0]["tokens_saved"] == report["plugins"][0]["fixed_tokens"]

    repo.write({"CLAUDE.md": "How to work on these plugins.\n"})
    assert [entry["kind"] for entry in cost()["entries"]] == ["wrapper", "memory"]
    assert [(f["rule"], f["tokens_saved"]) for f in lint().json["findings"]] == [("side-effect-skill", None)]


def test_the_request_is_the_clients_share_and_the_fixed_cost(shop, cli, cost):
    report, printed = cost(), cost("--mode", "print")
    assert report["client_tokens"] == sum(entry["tokens"] for entry in report["client_entries"])
    assert report["request_tokens"] == report["client_tokens"] + report["fixed_tokens"]
    assert (printed["fixed_tokens"], printed["mode"]) == (report["fixed_tokens"], "print")
    assert printed["client_tokens"] < report["client_tokens"]
    headings = [line.split("  ")[0] for line in cli("cost").out.splitlines() if " tokens" in line and line[0] != " "]
    assert headings[:3] == [
        f"First request: {report['request_tokens']:,} tokens",
        f"Claude Code's own share: {report['client_tokens']:,} tokens",
        f"Fixed cost: {report['fixed_tokens']:,} tokens on every request",
    ]
    assert cost("--agent", "Explore")["client_tokens"] is None


def test_a_long_table_folds_its_end_into_one_row(repo, cli, cost):
    repo.write({f".claude/rules/r{n}.md": "Be brief.\n" for n in range(30)})
    rows = [line.split() for line in cli("cost").out.splitlines() if "% " in line[:16]]
    assert rows[-1][-5:] == ["16", "more", "--all", "shows", "them"]
    assert sum(int(row[0]) for row in rows) == cost()["fixed_tokens"]


@pytest.fixture
def projects(tmp_path, monkeypatch):
    files = {"small/CLAUDE.md": "Hi.\n", "large/CLAUDE.md": "Be brief.\n" * 50, "bare/a.txt": ""}
    folder = write_files(tmp_path / "my work", files | {f"{name}/.git/HEAD": "" for name in ("small", "large", "bare")})
    monkeypatch.chdir(folder)


def test_several_projects_are_ranked_and_kept_apart(projects, cli, cost):
    report = cost("small", "bare", "large")
    assert [(each["path"], each["fixed_tokens"]) for each in report["projects"]] == [
        (name, cost(name)["fixed_tokens"]) for name in ("large", "small", "bare")
    ]
    _, large, small, bare = cli("cost", "small", "bare", "large").out.splitlines()
    assert ("large" in large, "small" in small, bare.endswith("no configuration")) == (True, True, True)


@pytest.mark.parametrize("flag", ["--history", "--sections", "--touch=a.py"])
def test_what_needs_one_project_is_refused_for_several(flag, projects, cli):
    status, out, err = cli("cost", "small", "large", flag)
    assert (status, out, "one project" in err) == (2, "", True)


def test_a_folder_of_repositories_gets_a_hint(projects, cli, monkeypatch):
    assert api.cost().repositories_below == ["bare", "large", "small"]
    assert api.cost("small").repositories_below == []
    monkeypatch.chdir("..")
    status, out, err = cli("cost", "my work")
    assert (status, out) == (0, "")
    assert err.endswith("it holds bare, large and small. To rank them, run: claude-lint cost 'my work/'*/\n")


def test_a_file_is_shown_by_section(repo, cli, cost):
    text = "# Shop\n\n## Small\n\nHi. @a.md\n\n## Large\n\n### Inner\n\n" + "Be brief.\n" * 40
    repo.write({"CLAUDE.md": text, "a.md": "Imported.\n"})
    report = cost("CLAUDE.md")
    [file] = report["files"]
    assert [(each["title"], each["lines"]) for each in file["sections"]] == [
        ("Large", [7, 50]),
        ("Small", [3, 6]),
        ("Shop", [1, 2]),
    ]
    assert (file["fixed_tokens"], report["fixed_tokens"]) == (
        named(report, "CLAUDE.md")["tokens"],
        cost()["fixed_tokens"],
    )
    _, out, err = cli("cost", "CLAUDE.md")
    assert out.startswith(f"CLAUDE.md: {file['fixed_tokens']} tokens on every request")
    assert ("9-50  └ Inner" in out, out.endswith("a.md\n"), err) == (True, True, "")


def test_a_skills_file_shows_its_line_and_its_body(repo, cli):
    repo.write({".claude/skills/a/SKILL.md": skill("A", "# One\n\nx\n\n# Two\n\ny\n"), "notes.md": "Unread.\n"})
    out = cli("cost", ".claude/skills/a/SKILL.md", "notes.md").out
    assert all(
        words in out for words in ("in the skill listing", "when it is invoked", "8-10  Two", "does not send it")
    )


@pytest.mark.parametrize(
    ("arguments", "start"),
    [(["x.json"], "{"), (["x.HTML"], "<!"), (["x.txt"], "First request"), (["x.json", "--format=text"], "First")],
)
def test_the_output_files_name_picks_the_format(arguments, start, shop, cli):
    assert cli("cost", "-o", *arguments).status == 0
    assert shop.read(arguments[0]).startswith(start)


def test_a_sample_is_known_by_its_folders(repo):
    repo.write({"examples/a/CLAUDE.md": "Hi.\n", "web/CLAUDE.md": "Hi.\n"})
    paths = ("examples/a/CLAUDE.md", "examples/a", "examples/ab/x.md", "web/CLAUDE.md")
    assert [*map(api.cost().ledger.project.is_sample, paths)] == [True, True, False, False]


def test_an_agent_without_tools_is_shown_against_one_that_has_them(repo, cli, cost):
    agent = "---\nname: {}\ndescription: Looks.\n{}---\nLook.\n"
    tools = {"open": "", "narrow": "tools: Read, Grep, Glob, WebFetch\n"}
    repo.write({f".claude/agents/{name}.md": agent.format(name, line) for name, line in tools.items()})
    narrow, unrestricted = (cost("--agent", name)["tool_tokens"] for name in ("narrow", "open"))
    # As observed in Claude Code's requests.
    assert (narrow["own"], narrow["read_only"]) == (2_646, 713)
    assert unrestricted["own"] == narrow["all"] == pytest.approx(8_314, rel=0.01)
    assert "`tools: Read` would be 7,6" in cli("cost", "--agent", "open").out
    assert cost("--agent", "Explore")["tool_tokens"] is None


def test_a_feature_that_can_be_switched_off_is_advised_until_it_is(repo, cli):
    repo.write({"CLAUDE.md": "Be brief.\n"})
    assert '2,120  "disableWorkflows": true  gives up' in cli("cost").out
    repo.write({".claude/settings.json": '{"disableWorkflows": true}'})
    assert "disableWorkflows" not in cli("cost", "--all").out


def test_a_model_may_compact_before_its_window_is_full(repo, cost):
    report = cost("--model", "claude-opus-5-5")
    assert (report["auto_compact_window"], report["context_window"]) == (400_000, 1_000_000)
