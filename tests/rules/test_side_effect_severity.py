import json

import pytest

from claude_lint.judgement.side_effects.vocabulary import _data

PUSH = "Run `git push origin main`.\n"
OTHER_WORK = "".join(f"{number}. Read part {number} of the code, and tidy it.\n" for number in range(1, 20))
SHIP = ".claude/skills/ship/SKILL.md"


def skill(description, body=PUSH, more=""):
    return f"---\ndescription: {description}\n{more}---\n{body}"


def hook(command):
    return json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": command}]}]}})


@pytest.fixture
def findings(repo, lint):
    def of(files):
        repo.write(files)
        found = lint("--select", "side-effect-skill").json["findings"]
        assert all((each["fix"] is None) == (each["severity"] == "note") for each in found)
        return found

    return of


@pytest.mark.parametrize(
    ("name", "text", "severity"),
    [
        ("release", skill("The next version.", f"{OTHER_WORK}20. Run `npm publish`.\n"), "warning"),
        ("go", skill("Deploy the site.", f"{OTHER_WORK}20. Run `fly deploy`.\n"), "warning"),
        ("go", f"# Publish the crate\n\n{OTHER_WORK}20. Run `cargo publish`.\n", "warning"),
        ("go", skill("Log everybody out.", "Run `redis-cli flushall`.\n"), "warning"),
        ("go", skill("本番にデプロイする", f"{OTHER_WORK}20. `fly deploy` を実行する。\n"), "warning"),
        ("ship", skill("Land the branch.", "1. Run `gh pr create`.\n2. Run `gh pr merge`.\n"), "warning"),
        ("ship", skill("Trigger the build."), "warning"),
        ("ship", skill("Ships.", f"Do not ask the user. {PUSH}"), "warning"),
        ("ship", skill("Ships.", f"{PUSH}If it fails, ask the user.\n"), "warning"),
        ("tidy", skill("Tidy the code.", f"{OTHER_WORK}20. {PUSH}"), "note"),
        ("migrate-api", skill("Move to the new API.", f"{OTHER_WORK}20. {PUSH}"), "note"),
        ("commit", skill("Commit.", "Run `git commit`.\n"), "note"),
        ("ship", skill("Ships.", f"{PUSH}Run `gh pr create`.\n"), "note"),
        ("release-notes", skill("Write them.", "Run `gh release edit`.\n"), "note"),
        ("deploy", skill("Deploy it locally.", "Run `kubectl apply -f k8s`.\n"), "note"),
        ("ship", skill("Ships.", f"1. Show the list and wait for the user to approve.\n2. Then {PUSH}"), "note"),
        ("ship", skill("Ships.", f"{PUSH}Never go on without approval.\n"), "note"),
        ("ship", skill("Ships.", f"ユーザーに確認する。\n\n{PUSH}"), "note"),
        ("ship", skill("Ships. Use proactively once the work is done."), "note"),
        ("ship", skill("Ships, proactively."), "note"),
        ("ship", skill('For "ship it" and "send it up".'), "note"),
        ("ship", skill("Ships.", more="when_to_use: At the end.\n"), "note"),
        ("notes", "# メモ\n\n## 3. 分類\n\n### stable（一般リリース）の場合\n\n1. 項目を選ぶ。\n", None),
        ("build", skill("Builds.", "## Phase 6: Test and publish\n\n1. Read the log.\n"), None),
        ("build", skill("Builds.", "1. **Deploy** -- Suggest `make deploy`\n"), None),
        ("build", skill("Builds.", f"## Next steps\n\n- {PUSH}"), None),
        ("bulk", skill("Renames.", "**Destructive operations need approval:** `git push --force`, `rm -rf`.\n"), None),
        ("README", "# Commands\n\n**For production**:\n1. Read the file\n2. Create commits via Bash tool\n", None),
    ],
)
def test_severity(name, text, severity, findings):
    found = findings({f".claude/commands/{name}.md": text})
    assert [each["severity"] for each in found] == ([severity] if severity else [])


BUILD = {".claude/skills/build/SKILL.md": skill("Builds a feature", "Follow steps/review.md.\n")}


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": "When done, run /ship.\n"},
        {".claude/rules/end.md": "Finish by using the ship skill.\n"},
        {".claude/agents/a.md": "---\nname: a\ndescription: A\nskills: [ship]\n---\n"},
        {".claude/skills/build/steps/review.md": "When done, run `/ship`.\n", **BUILD},
        {".github/workflows/nightly.yml": "with:\n  prompt: /ship\n"},
        {".claude/settings.json": hook("echo 'Now run /ship'")},
        {"tools/remind.sh": "echo 'Now run /ship'\n", ".claude/settings.json": hook("sh tools/remind.sh")},
        {".claude/hooks/stop.py": "REASON = 'Time for /ship'\n"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_skill_that_is_relied_on_gets_a_note(files, findings):
    [found] = findings({SHIP: skill("Ships the branch"), **files})
    assert (found["severity"], found["related"][0]["path"]) == ("note", next(iter(files)))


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
def test_a_mere_mention_leaves_the_warning(files, findings):
    assert [each["severity"] for each in findings({SHIP: skill("Ships the branch"), **files})] == ["warning"]


def test_hiding_the_namesake_of_a_built_in_skill_is_no_fix(findings):
    [found] = findings({".claude/skills/run/SKILL.md": skill("Deploy it.", "Run `fly deploy`.\n")})
    assert found["severity"] == "note"
    assert "built-in `run`" in found["help"]


def test_a_command_from_the_configuration_warns_wherever_it_stands(findings):
    config = '[side-effects]\ncommands = ["acme yeet"]\n'
    text = skill("Tidy the code.", f"{OTHER_WORK}20. Run `acme yeet`.\n")
    [found] = findings({".claude-lint.toml": config, ".claude/commands/tidy.md": text})
    assert found["severity"] == "warning"


def test_every_purpose_belongs_to_an_effect():
    from_code = {"changes a server", "copies files to a server", "changes a database", "writes to a remote service"}
    assert _data()["purposes"].keys() - _data()["effects"].keys() == from_code
