"""Mistakes that lie between files, or that show only after the first request."""

import json
from pathlib import Path

import pytest
from case_files import read_cases, write_files

from claude_lint.client.transcripts import project_folder

CASES = read_cases(Path(__file__).parents[2] / "fixtures" / "mistakes-between-files.jsonl")
LONG = "- Compare the totals with the ledger.\n" * 1000


@pytest.fixture
def warnings(lint):
    return lambda *arguments: [each for each in lint(*arguments).json["findings"] if each["severity"] != "note"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_a_mistake_gets_one_warning(case, repo, warnings):
    repo.write(case["files"])
    rules = [each["rule"] for each in warnings()]
    assert set(rules).isdisjoint(case.get("lacks", ()))
    assert [sum(map(rules.count, wanted.split("|"))) for wanted in case.get("flags", ())] in ([], [1])


def test_of_two_plugins_with_one_name_only_the_first_counts(repo, warnings, cost):
    def marketplace(*folders):
        plugins = [{"name": "kit", "source": f"./{folder}"} for folder in folders]
        return {".claude-plugin/marketplace.json": json.dumps({"name": "acme", "plugins": plugins})}

    repo.write({f"{folder}/skills/sort/SKILL.md": "---\ndescription: Sorts.\n---\n" for folder in "ab"})
    repo.write(marketplace("a"))
    alone = cost()["fixed_tokens"]
    repo.write(marketplace("a", "b"))
    assert cost()["fixed_tokens"] == alone > 0
    assert [each["message"] for each in warnings()] == [
        "this plugin never loads: an earlier entry is also named `kit`, and wins"
    ]


@pytest.mark.parametrize(
    ("memory", "count"),
    [
        ("Use `tips`.", 1),
        ("Type /tips first.", 1),
        ("Read `.claude/skills/tips.md`.", 0),
        ("Use the tips skill.", 1),
        ("Give tips.", 0),
    ],
)
def test_a_flat_skill_is_a_mistake_once_memory_relies_on_it_as_a_skill(memory, count, repo, warnings):
    repo.write({"CLAUDE.md": memory, ".claude/skills/tips.md": "# Tips\n"})
    assert len(warnings("--select", "never-loaded")) == count


def test_the_cut_of_auto_memory_is_shown_at_its_first_lost_line(repo, home, warnings):
    index = f".claude/projects/{project_folder(repo.path.as_posix())}/memory/MEMORY.md"
    write_files(home, {index: "".join(f"- Lesson {number}.\n" for number in range(1, 204))})
    [finding] = warnings("--user")
    assert (finding["line"], finding["message"].endswith("the last 3 lines")) == (201, True)


@pytest.mark.parametrize(
    ("lock", "text", "count"),
    [
        ("skills-lock.json", '{"skills": {"audit": {}}}', 0),
        ("apm.lock.yaml", "deployed_files:\n  - .claude/skills/audit\n", 0),
        ("skills-lock.json", '{"skills": {"audit-log": {}, "pre-audit": {}}}', 1),
        ("package-lock.json", '{"packages": {"audit": {}}}', 1),
    ],
)
def test_only_a_lock_file_that_lists_the_skill_excuses_its_length(lock, text, count, repo, warnings):
    repo.write({".claude/skills/audit/SKILL.md": LONG, lock: text})
    assert len(warnings("--select", "skill-too-long")) == count


def test_a_value_under_env_is_not_repeated(repo, warnings):
    repo.write({".claude/settings.json": '{"env": {"DSN": "pg://me:hunter2@${HOST}/shop"}}'})
    [finding] = warnings()
    assert "hunter2" not in json.dumps(finding)


def test_one_dead_form_of_permission_rule_is_one_finding_that_leads_with_the_denial(repo, warnings):
    permissions = {"allow": ["Write(src/**)"], "deny": ["Write(.env)"]}
    repo.write({".claude/settings.json": json.dumps({"permissions": permissions})})
    [finding] = warnings()
    assert finding["help"] == "write `Edit(.env)`"


def test_rules_may_share_a_code_sample_but_not_their_prose(repo, warnings):
    lines = "".join(f"Job {number} can run twice, so its second run has to be harmless.\n" for number in range(30))
    for text, count in ((f"```\n{lines}```\n", 0), (lines, 1)):
        repo.write({f".claude/rules/{name}.md": text for name in "ab"})
        assert len(warnings("--select", "duplicate-instructions")) == count
