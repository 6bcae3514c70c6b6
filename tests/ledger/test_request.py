"""The client's own share of a request, against the whole requests in fixtures/request.jsonl."""

import json
from pathlib import Path

import pytest
from case_files import read_cases

from claude_lint.client.extensions import BUILT_IN_SKILLS
from claude_lint.client.request import recording
from claude_lint.ledger import Survey
from claude_lint.ledger.features import switchable_features
from claude_lint.tree.memory import MemoryTree

CASES = read_cases(Path(__file__).parents[2] / "fixtures" / "request.jsonl")
SKILL = {".claude/skills/tidy/SKILL.md": "---\ndescription: Tidies imports.\n---\nSort them.\n"}


def ledger_of(settings, files=None):
    return Survey(MemoryTree({".claude/settings.json": json.dumps(settings), **(files or {})})).ledger


def sizes(settings, mode="interactive", files=None):
    return {entry.name: entry.tokens for entry in ledger_of(settings, files).client_entries(mode)}


def deny(*rules, **others):
    return {"permissions": {"deny": list(rules), **others}}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_the_whole_request_is_predicted(case):
    ledger = Survey(MemoryTree(case["files"])).ledger
    predicted = ledger.fixed_tokens + ledger.client_tokens(case.get("mode", "print"))
    assert predicted == pytest.approx(case["request_tokens"], rel=0.02)


def test_the_share_is_measured_and_kept_apart():
    ledger = ledger_of({"outputStyle": "learning", "env": {"ENABLE_TOOL_SEARCH": "auto"}})
    entries = ledger.client_entries()
    assert {(str(entry.origin), entry.basis, entry.text) for entry in entries} == {("client", "measured", "")}
    assert len({entry.id for entry in entries}) == len(entries)
    assert "Learning output style" in [entry.name for entry in entries]
    assert (ledger.entries, ledger.fixed_tokens) == ([], 0)


def test_every_recorded_skill_has_a_width():
    for profile in recording()["profiles"].values():
        parts = profile["interactive"]["parts"]
        assert {part.removeprefix("skill:") for part in parts if part.startswith("skill:")} == set(BUILT_IN_SKILLS)


@pytest.mark.parametrize(
    ("settings", "mode", "tokens"),
    [
        (deny("Read(.env)"), "interactive", 248),
        (deny("Read(.env)", "Read(.env)", "WebFetch", "not a rule"), "interactive", 248),
        (deny("WebFetch"), "interactive", None),
        (deny("Read(.env)"), "print", None),
        (deny("Read(.env)", defaultMode="plan"), "print", 248),
        (deny("Read(.env)", defaultMode="auto"), "print", None),
        (deny("Read(.env)", defaultMode="acceptEdits"), "interactive", None),
        (deny("Read(.env)", disableAutoMode="disable"), "interactive", None),
        ({**deny("Read(.env)"), "model": "claude-sonnet-4-5"}, "interactive", None),
    ],
)
def test_deny_rules_are_sent_only_in_auto_and_plan_mode(settings, mode, tokens):
    assert sizes(settings, mode).get("deny rules") == tokens


def test_a_projects_own_skill_or_agent_replaces_the_built_in_one():
    files = {".claude/commands/init.md": "Set up.\n", ".claude/agents/a.md": "---\nname: Plan\ndescription: P\n---\n"}
    assert sizes({}).keys() - sizes({}, files=files).keys() == {"init", "Plan"}


def test_a_main_agent_brings_its_model_and_its_tools():
    agent = "---\nname: lead\ndescription: Leads.\nmodel: claude-sonnet-4-6\ntools: Read, Grep\n---\nLead.\n"
    ledger = ledger_of({"agent": "lead", "model": "opus"}, {".claude/agents/lead.md": agent, **SKILL})
    assert ledger.model.id == "claude-sonnet-4-6"
    assert [entry.name for entry in ledger.client_entries() if entry.kind != "message"] == ["Read", "Grep"]
    assert [entry.name for entry in ledger.entries if entry.is_fixed] == ["agent lead"]


@pytest.mark.parametrize(("model", "like"), [("claude-opus-4-5", "claude-opus-4-6"), ("glm-4.6", "opus")])
def test_a_model_that_was_not_recorded_is_counted_like_its_nearest(model, like):
    assert sizes({"model": model}) == sizes({"model": like})


def test_each_feature_saves_what_it_says_and_the_savings_add_up():
    start = ledger_of({})
    features, everything = switchable_features(start), {"permissions": {"deny": []}}
    assert [feature.tokens for feature in features] == sorted((feature.tokens for feature in features), reverse=True)
    for feature in features:
        switched = ledger_of(feature.settings)
        assert start.client_tokens() - switched.client_tokens() == feature.tokens
        assert feature.name not in [other.name for other in switchable_features(switched)]
        everything |= deny(*everything["permissions"]["deny"], *feature.settings.get("permissions", {}).get("deny", ()))
        everything |= {key: value for key, value in feature.settings.items() if key != "permissions"}
    saved = start.client_tokens("print") - ledger_of(everything).client_tokens("print")
    assert saved == sum(feature.tokens for feature in switchable_features(start, "print"))


def test_a_saving_follows_the_projects_settings():
    first = switchable_features(ledger_of({"disableBundledSkills": True}))[0]
    assert (first.settings, first.tokens) == ({"disableWorkflows": True}, 8_601)


@pytest.mark.parametrize(
    ("settings", "rules"),
    [
        ({"disableBundledSkills": True}, ["costly-setting"]),
        ({"env": {"ENABLE_TOOL_SEARCH": "false", "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS": "1"}}, ["eager-mcp"]),
        (deny("ToolSearch"), ["eager-mcp"]),
        (deny(*(f"Bash(deploy-to-region-{number}:*)" for number in range(200))), ["costly-setting"]),
    ],
)
def test_one_cause_gets_one_warning(settings, rules, repo, lint):
    repo.write({".claude/settings.json": json.dumps(settings)})
    assert lint().rules == rules


def test_a_cause_in_two_layers_is_one_finding_with_the_whole_cost(repo, lint):
    repo.write({f".claude/settings{layer}.json": '{"disableBundledSkills": true}' for layer in ("", ".local")})
    [finding] = lint().json["findings"]
    assert "adds 4,370 tokens" in finding["message"]


@pytest.mark.parametrize(
    ("settings", "tokens"),
    [
        ({}, 6_538),
        ({"disableBundledSkills": True}, 105),
        ({"disableWorkflows": True}, None),
        ({"model": "claude-sonnet-4-6"}, None),
    ],
)
def test_ultracode_sends_the_workflow_skill(settings, tokens):
    assert sizes({"ultracode": True, **settings}).get("ultracode") == tokens


@pytest.mark.parametrize(
    ("settings", "model"),
    [
        ({"env": {"ANTHROPIC_DEFAULT_MODEL": "claude-sonnet-4-6"}}, "claude-sonnet-4-6"),
        ({"env": {"ANTHROPIC_DEFAULT_MODEL": "claude-sonnet-4-6"}, "model": "claude-sonnet-5"}, "claude-sonnet-5"),
        ({"model": "my-deploy", "modelOverrides": {"claude-sonnet-4-6": "my-deploy"}}, "claude-sonnet-4-6"),
        ({"model": "claude-opus-4-20250514"}, "claude-opus-5-6"),
        ({"model": "claude-opus-4-1", "env": {"ANTHROPIC_DEFAULT_OPUS_MODEL": "claude-opus-4-6"}}, "claude-opus-4-6"),
        ({"model": "claude-opus-4-1", "env": {"CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP": "1"}}, "claude-opus-4-1"),
    ],
)
def test_the_model_is_the_one_that_claude_code_ends_up_with(settings, model):
    assert ledger_of(settings).model.id == model
