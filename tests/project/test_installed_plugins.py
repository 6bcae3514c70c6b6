"""Claude Code's plugins: which ones load, what drops one, and whose faults are reported."""

import json
from pathlib import Path

import pytest
from case_files import markers_in, read_cases, write_files

from claude_lint import api
from claude_lint.ledger import Survey
from claude_lint.tree.memory import MemoryTree

FIXTURES = Path(__file__).parents[2] / "fixtures"
CASES = {case["id"]: case for case in read_cases(FIXTURES / "plugins.jsonl")}
MANIFEST, MARKETPLACE = ".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"
SKILL = "---\ndescription: Looks at a change.\n---\nLook.\n"
MISSPELT_SKILL = "---\ndescription: Looks at a change.\nallowed_tools: Read\n---\nLook.\n"
GUARD = {"PreToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]}


@pytest.fixture
def lay_out(repo, home):
    def write(case):
        case = json.loads(json.dumps(case).replace("{HOME}", home.as_posix()).replace("{ROOT}", repo.path.as_posix()))
        repo.write(case["files"])
        write_files(home, case.get("home", {}))

    return write


def marketplace(*entries):
    return json.dumps({"name": "acme", "plugins": [{"name": "kit", "source": "./kit", **e} for e in entries or [{}]]})


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_ledger_predicts_what_the_client_sent(case, lay_out, cost):
    lay_out(case)
    text = "\n".join(e["text"] for e in cost("--text", "--user")["entries"] if e["when"] in ("startup", "prompt"))
    assert markers_in(text) == set(case["observed"]["startup"]) - {"MK_SERVER"}
    assert set(case["observed"]["listing"]) <= set(text.split("\n"))


@pytest.mark.parametrize("case", read_cases(FIXTURES / "plugin-and-setting-mistakes.jsonl"), ids=lambda c: c["id"])
def test_a_mistake_gets_its_warning(case, lay_out, lint):
    lay_out(case)
    assert lint().rules == case.get("flags", [])


# Each of these was tried on the client, as a change to a plugin that loads.
DROPPING = [
    *({"manifest": {"name": name}} for name in ("", 3, "a\tb")),
    *({"manifest": {"version": version}} for version in (1, None)),
    *({"manifest": {"skills": s}} for s in ("../x", "/tmp", "${CLAUDE_PLUGIN_ROOT}/x", "", None, True, {"a": "./x"})),
    *({"manifest": {"commands": commands}} for commands in ("x.md", ".", [{"source": "./x.md"}], {"a": "./x.md"})),
    *({"manifest": {"agents": agents}} for agents in ("./agents/", "x.md", [{"name": "a"}], {})),
    *({"manifest": {"hooks": h}} for h in ("h.json", "./hooks", "./h.txt", None, {"PreToolUse": [{"command": "x"}]})),
    *({"manifest": {"mcpServers": s}} for s in (".mcp.json", "./x", ["a"], {"a": {"url": "x"}}, {"mcpServers": {}})),
    *({"manifest": {key: "x"}} for key in ("outputStyles", "workflows")),
    {"manifest": {"lspServers": {"a": {"command": "x"}}}},
    {"manifest": {"dependencies": {"a": "1"}}},
    {"manifest": {"userConfig": {"a": {"type": "string", "title": "A"}}}},
    *({"hooks": hooks} for hooks in (GUARD, {"hooks": []}, {"hooks": {"PermissionRequest": [{"command": "x"}]}})),
    *({"entry": entry} for entry in ({"skills": ["more"]}, {"strict": False, "skills": []})),
]
HARMLESS = [
    *({"manifest": {"name": name}} for name in ("Kit_A.b", "a/b", "工具")),
    {"manifest": {"description": ["x"], "keywords": "a", "homepage": "nope", "license": {}, "dependencies": []}},
    *({"manifest": {"skills": skills}} for skills in (".", "./", [])),
    *({"manifest": {"commands": commands}} for commands in ([], {"b": {"source": "./x.md"}}, {"b": {"content": "Hi"}})),
    *({"manifest": {"hooks": hooks}} for hooks in ({}, [], [GUARD], {"PostToolUse": "./x.sh"}, "./gone.json")),
    *({"manifest": {"mcpServers": s}} for s in ("./a.mcpb", [{"a": {"command": "x"}}], {"a": {"command": "x"}})),
    *({"hooks": hooks} for hooks in ({}, [], {"hooks": None}, {"hooks": GUARD, "model": 3})),
    *({"entry": entry} for entry in ({"strict": False}, {"strict": False, "mcpServers": {}}, {"skills": ["./more"]})),
]


@pytest.mark.parametrize("change", [*DROPPING, *HARMLESS], ids=json.dumps)
def test_what_drops_a_plugin(change):
    files = {
        MARKETPLACE: marketplace(change.get("entry", {})),
        f"kit/{MANIFEST}": json.dumps({"name": "kit", **change.get("manifest", {})}),
        "kit/hooks/hooks.json": json.dumps(change.get("hooks", {})),
        "kit/skills/look/SKILL.md": SKILL,
    }
    survey = Survey(MemoryTree(files))
    is_dropped = any(json.dumps(change) == json.dumps(other) for other in DROPPING)
    assert bool(survey.plugins[0].project.components[0].defects) == is_dropped
    assert (survey.fixed_tokens == 0) == is_dropped


def test_a_bom_is_harmless_in_a_manifest_but_voids_the_hooks(repo, cli, lint):
    repo.write({MANIFEST: '\ufeff{"name": "kit"}', "hooks/hooks.json": "\ufeff" + json.dumps({"hooks": GUARD})})
    [finding] = lint().json["findings"]
    assert (finding["path"], "byte order mark" in finding["message"]) == ("hooks/hooks.json", True)
    assert cli("--fix", "--unsafe-fixes").status == 0


def test_a_marketplace_entry_adds_commands_and_a_manifest_can_name_them(repo, cost):
    repo.write({MARKETPLACE: marketplace({"commands": ["./x.md"]}), "kit/x.md": SKILL, "kit/commands/c.md": SKILL})
    assert {entry["name"] for entry in cost()["entries"]} == {"kit:c", "kit:x"}
    repo.write(
        {MARKETPLACE: marketplace(), f"kit/{MANIFEST}": '{"name": "kit", "commands": {"b": {"source": "./x.md"}}}'}
    )
    assert {entry["name"] for entry in cost()["entries"]} == {"kit:b"}


def test_each_plugin_has_a_total(lay_out, cli, cost):
    lay_out(CASES["plugin-parts"])
    report = cost("--user")
    own = [e["tokens"] or 0 for e in report["entries"] if e["origin"] == "plugin:kit" and e["when"] == "startup"]
    assert [(plugin["name"], plugin["fixed_tokens"]) for plugin in report["installed_plugins"]] == [("kit", sum(own))]
    [row] = [line for line in cli("cost", "--user").out.splitlines() if " plugin " in line]
    assert row.split()[:3] == [str(sum(own)), "or", "more"]
    assert row.endswith("kit (personal)  1 agent, 1 command, 1 hook, 1 MCP server and 1 skill")


@pytest.mark.parametrize("name", ["plugin-skills-dir-untrusted", "plugin-repo-marketplace-untrusted"])
def test_without_user_a_plugin_that_the_repository_holds_is_counted(name, lay_out, cost, lint):
    lay_out(CASES[name])
    assert [(plugin["name"], plugin["fixed_tokens"] > 0) for plugin in cost()["installed_plugins"]] == [("kit", True)]
    assert lint().rules == lint("--user").rules == []


def test_without_user_a_plugin_from_elsewhere_is_unknown(lay_out, cost):
    lay_out(CASES["plugin-project-install"])
    assert cost()["left_out"] == ["kit@acme"]


def test_a_dependency_must_itself_load(repo, cost):
    entries = ({"name": name, "source": f"./{name}"} for name in "abc")
    repo.write({MARKETPLACE: marketplace(*entries), "c/commands/c.md": SKILL})
    repo.write({f"{a}/{MANIFEST}": json.dumps({"name": a, "dependencies": [b]}) for a, b in ("ab", "bc")})
    for enabled, loaded in (("abc", 3), ("ab", 0)):
        repo.write({".claude/settings.json": json.dumps({"enabledPlugins": {f"{n}@acme": True for n in enabled}})})
        assert len(cost()["installed_plugins"]) == loaded


def test_a_plugin_that_is_both_offered_and_enabled_is_reported_once(repo, cli, lint):
    settings = json.dumps({"enabledPlugins": {"kit@acme": True}})
    repo.write({MARKETPLACE: marketplace(), "kit/skills/a/SKILL.md": MISSPELT_SKILL, ".claude/settings.json": settings})
    assert lint().rules == ["ignored-key"]
    assert len(api.cost().linted) == 1
    assert cli("cost").out.count(" kit") == 1


@pytest.mark.parametrize(("name", "is_foreign"), [("plugin-parts", True), ("plugin-skills-dir-home", False)])
def test_an_installed_plugin_is_someone_elses(name, is_foreign, lay_out):
    lay_out(CASES[name])
    project = api.cost(options=api.Options(user=True)).ledger.project
    assert {project.is_foreign(skill.path) for skill in project.skills if skill.plugin} == {is_foreign}
    assert not any(project.is_foreign(skill.path) for skill in project.skills if not skill.plugin)


@pytest.mark.parametrize("text", ["", "{", "[]", '{"acme": 1, "plugins": {"kit@acme": [1, {"installPath": 2}]}}'])
@pytest.mark.parametrize("name", ["known_marketplaces.json", "installed_plugins.json"])
def test_a_damaged_record_loads_nothing(name, text, lay_out, home, cost):
    lay_out(CASES["plugin-parts"])
    write_files(home, {f".claude/plugins/{name}": text})
    assert [entry["when"] for entry in cost("--user")["entries"] if entry["kind"] == "plugin"] == ["never"]


@pytest.mark.parametrize(
    ("files", "folder", "rules"),
    [
        ({"skills/a/SKILL.md": MISSPELT_SKILL}, ".", ["ignored-key"]),
        ({"commands/a.md": SKILL, "commands/b.md": MISSPELT_SKILL}, ".", ["ignored-key"]),
        (
            {"kit/commands/b.md": MISSPELT_SKILL, MARKETPLACE: marketplace(), "CLAUDE.md": "Hi.\n"},
            "kit",
            ["ignored-key"],
        ),
        ({"skills/a/SKILL.md": MISSPELT_SKILL, "CLAUDE.md": "Hi.\n"}, ".", []),
        ({"commands/run.md": "---\ntitle: run\ndescription: A page of a manual.\nallowed_tools: x\n---\n"}, ".", []),
    ],
)
def test_a_plugin_needs_no_manifest_to_be_linted(files, folder, rules, repo, lint):
    repo.write(files)
    assert lint(folder).rules == rules


def test_a_cached_copy_without_a_manifest_is_named_for_its_plugin_and_not_its_version():
    survey = Survey(MemoryTree({"commands/a.md": SKILL}, "/home/me/.claude/plugins/cache/acme/kit/1.0.0"))
    assert [entry.name for entry in survey.fixed] == ["kit:a"]


def test_an_installed_plugin_is_linted_only_when_it_is_named(lay_out, home, lint):
    lay_out(CASES["plugin-no-manifest"])
    copy = write_files(home / ".claude/plugins/cache/acme/kit/1.0.0", {"skills/a/SKILL.md": MISSPELT_SKILL})
    assert lint("--user").rules == []
    assert lint(copy).rules == lint(copy, "--user").rules == lint(copy / "skills/a/SKILL.md").rules == ["ignored-key"]
