"""What the rule says about a skill that has a side effect. Finding the effect is in test_side_effects.py."""

import json

import pytest

KEY = "disable-model-invocation"
PUSH = "Run `git push origin main`.\n"
OTHER_WORK = "".join(f"{number}. Read part {number} of the code, and tidy it.\n" for number in range(1, 50))
SHIP = ".claude/skills/ship/SKILL.md"
PROJECT = {
    ".claude/commands/commit.md": "Run `git commit`.\n",
    ".claude/commands/deploy.md": "Run `fly deploy`.\n",
    ".claude/commands/open-pr.md": "Run `gh pr create`.\n",
    ".claude/commands/push.md": f"---\n{KEY}: false\n---\nRun `git push`.\n",
    "CLAUDE.md": "When done, run /open-pr.\n",
}
# As the first release wrote it for PROJECT, where all but `deploy` were notes.
RELEASED_BASELINE = """\
{"version": 1, "tokenizer": "claude"}
{"path": ".claude/commands/commit.md", "rule": "side-effect-skill", "subject": "commit", "cost": 0}
{"path": ".claude/commands/deploy.md", "rule": "side-effect-skill", "subject": "deploy", "cost": 0}
{"path": ".claude/commands/open-pr.md", "rule": "side-effect-skill", "subject": "open-pr", "cost": 0}
{"path": ".claude/commands/push.md", "rule": "side-effect-skill", "subject": "push", "cost": 0}
"""


def skill(description, body=PUSH, more=""):
    return f"---\ndescription: {description}\n{more}---\n{body}"


def hook(command):
    return json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": command}]}]}})


@pytest.fixture
def findings(repo, lint):
    def of(files):
        repo.write(files)
        return lint("--select", "side-effect-skill").json["findings"]

    return of


@pytest.mark.parametrize(
    ("name", "text", "severity"),
    [
        ("tidy", skill("Tidy the code.", f"{OTHER_WORK}50. {PUSH}"), "warning"),
        ("commit", skill("Wrap up.", "Run `git commit`.\n"), "warning"),
        ("save", skill("Stage and commit the changes.", "Run `git commit`.\n"), "warning"),
        ("ship", skill("Ships. Use proactively once the work is done."), "warning"),
        ("ship", skill("Ships.", f"Do not ask for confirmation. {PUSH}"), "warning"),
        ("ship", skill("Ships.", f"{PUSH}If it fails, ask for confirmation.\n"), "warning"),
        ("ship", skill("Ships.", f"Get approval for the plan.\n\n{OTHER_WORK}50. {PUSH}"), "warning"),
        ("tidy", skill("Tidy the code.", f"{OTHER_WORK}50. Run `git commit`.\n"), "note"),
        ("ship", skill("Ships.", f"1. Show the list and wait for the user to approve.\n2. {PUSH}"), "note"),
        ("ship", skill("Ships.", f"{PUSH}\n{OTHER_WORK}\nNever push without approval.\n"), "note"),
        ("ship", skill("Ships.", f"## 1. Show and confirm\n\n{OTHER_WORK}\n## 2. Ship\n\n{PUSH}"), "note"),
        ("ship", skill("Ships.", f"Never push unless the user explicitly asks.\n\n{OTHER_WORK}50. {PUSH}"), "note"),
        ("ship", skill("Ships.", f"ユーザーに確認する。\n\n{PUSH}"), "note"),
        ("ship", skill("Ships.", more=f"{KEY}: false\n"), None),
        ("ship", skill("Ships.", more=f"'{KEY}': No\n"), None),
        ("ship", skill("Ships.", more="disable_model_invocation: true\n"), None),
        ("deploy", skill("Deploy it locally.", "Run `kubectl apply -f k8s`.\n"), None),
        ("ship", skill("Run the tests locally and send the work on."), "warning"),
        ("README", "# Commands\n\n1. Read the file\n2. Run `git push`\n", None),
    ],
)
def test_severity(name, text, severity, findings):
    found = findings({f".claude/commands/{name}.md": text})
    assert [(each["severity"], bool(each["fix"])) for each in found] == [(severity, severity == "warning")] * bool(
        severity
    )


def test_people_get_one_warning_with_every_skill_and_their_tokens(repo, cli, cost):
    repo.write(PROJECT)
    tokens = sum(
        e["tokens"]
        for e in cost()["entries"]
        if e["when"] == "startup" and e["name"] in ("commit", "deploy", "open-pr")
    )
    output = cli().out
    assert output.count("side-effect-skill") == 1
    assert "3 skills with side effects without being asked: `open-pr`, `deploy` and `commit`; " in output
    assert f"listing them costs {tokens} tokens" in output
    assert ".claude/commands/deploy.md:1:6: `deploy` runs a deployment" in output
    assert "CLAUDE.md:1:17: this relies on Claude invoking `open-pr`" in output


def test_programs_get_one_result_for_each_file(findings):
    assert sorted(each["path"] for each in findings(PROJECT)) == list(PROJECT)[:3]


def test_the_fix_leaves_a_skill_that_is_relied_on(repo, cli):
    repo.write(PROJECT)
    cli("--fix", "--unsafe-fixes")
    assert [path for path in PROJECT if f"{KEY}: true" in (repo.path / path).read_text()] == list(PROJECT)[:2]


def test_a_released_baseline_keeps_hiding_what_it_accepted(findings):
    assert findings({**PROJECT, ".claude-lint-baseline.jsonl": RELEASED_BASELINE}) == []
    assert [each["path"] for each in findings({SHIP: skill("Ships.")})] == [SHIP]


BUILD = {".claude/skills/build/SKILL.md": skill("Builds a feature", "Follow steps/review.md.\n")}


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": "When done, run /ship.\n"},
        {".claude/rules/end.md": "Finish by using the ship skill.\n"},
        {"AGENTS.md": "From there, the `ship` skill takes over.\n"},
        {".claude/agents/a.md": "---\nname: a\ndescription: A\nskills: [ship]\n---\n"},
        {".claude/skills/build/steps/review.md": "When done, run `/ship`.\n", **BUILD},
        {".github/workflows/nightly.yml": "with:\n  prompt: /ship\n"},
        {".claude/settings.json": hook("echo 'Now run /ship'")},
        {"tools/remind.sh": "echo 'Now run /ship'\n", ".claude/settings.json": hook("sh tools/remind.sh")},
        {".claude/hooks/stop.py": "REASON = 'Time for /ship'\n"},
        {SHIP: skill("Ships the branch", more="user-invocable: false\n", body=f"1. {PUSH}")},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_skill_that_claude_must_invoke_is_listed_with_the_reason_and_no_fix(files, findings):
    [found] = findings({SHIP: skill("Ships the branch"), **files})
    assert (found["severity"], found["fix"], found["related"][0]["path"]) == ("warning", None, next(iter(files)))


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": "Tell the user to run /ship.\n"},
        {"README.md": "Run /ship.\n"},
        {".claude/skills/ship/steps/retry.md": "Run /ship again.\n"},
        {".github/workflows/ci.yml": "run: scripts/ship\n", ".claude/hooks/big.bin": b"\0" * 5_000_000},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_mere_mention_leaves_the_fix(files, findings):
    [found] = findings({SHIP: skill("Ships the branch"), **files})
    assert found["fix"]


def test_hiding_the_namesake_of_a_built_in_skill_is_no_fix(findings):
    [found] = findings({".claude/skills/run/SKILL.md": skill("Deploy it.", "Run `fly deploy`.\n")})
    assert found["fix"] is None
    assert "built-in `run`" in found["related"][0]["label"]


def test_a_key_without_a_value_is_not_added_twice(findings):
    [found] = findings({SHIP: skill("Ships.", more=f"{KEY}:\n")})
    assert found["fix"] is None
