import json

import pytest
from case_files import write_files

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
