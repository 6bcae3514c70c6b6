"""Which skills have a side effect, and where it shows."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claude_lint.rules.skills.side_effect_skill import SideEffectSkill, verdict
from claude_lint.testing import findings_in

# Written for this project, and model-labelled.
CASES = [
    json.loads(line)
    for line in (Path(__file__).parents[2] / "fixtures/side-effects.jsonl").read_text("utf-8").splitlines()
]
# Only a pronoun says what these send or delete.
BEYOND_THE_RULE = {"chase-invoices", "tidy-remote"}


def judge(text, files=None, *, name="go", **own_words):
    config = "[side-effects]\n" + "".join(f"{key} = {json.dumps(words)}\n" for key, words in own_words.items())
    project = {f".claude/skills/{name}/SKILL.md": text, ".claude-lint.toml": config, **(files or {})}
    return next(iter(findings_in(SideEffectSkill(), project)), None)


def evidence(text, **options):
    found = judge(text, **options)
    return found and found.span.text


@pytest.mark.parametrize(
    "case", [each for each in CASES if each["id"] not in BEYOND_THE_RULE], ids=lambda case: case["id"]
)
def test_written_case(case):
    assert bool(findings_in(SideEffectSkill(), case["files"])) == case["side_effect"]


@pytest.mark.parametrize(
    ("command", "effect"),
    [
        ("git -C app push origin main", "pushes to a remote"),
        ("git add . && git commit -m \"$(cat <<'EOF'\nFix\nEOF\n)\"", "makes a commit"),
        ("sudo FOO=1 /usr/bin/kubectl -n prod delete pod web", "deletes data"),
        ("python -m twine upload dist/*", "publishes something"),
        ("npx -y wrangler@4 deploy", "runs a deployment"),
        ("npm run deploy:prod", "runs a deployment"),
        ("gcloud run deploy api", "runs a deployment"),
        ("aws ec2 terminate-instances --instance-ids i-1", "deletes data"),
        ("URL=$(gh pr create --fill)", "opens or changes a pull request"),
        ("gh api repos/o/r/issues/1/comments -f body=hi", "writes to a remote service"),
        ('curl -d @note.json "$SLACK_WEBHOOK"', "writes to a remote service"),
        ('psql "$URL" -c "DELETE FROM users"', "deletes data"),
        ("scp site.tar web@host:/srv", "writes to a remote service"),
        ("git stash push", None),
        ("git log --grep commit", None),
        ("kubectl apply -f app.yaml --dry-run=server", None),
        ("kubectl rollout status deploy/api", None),
        ("npm run release:check", None),
        ("gh api repos/o/r/issues -X GET -f state=open", None),
        ("gh api graphql -f query='{ viewer { login } }'", None),
        ("curl -X DELETE http://localhost:3000/users/1", None),
        ("scp web@host:/var/log/app.log .", None),
        ('echo "done; git push when ready"', None),
        ("# git push", None),
        ("# Never:\ngit push --force", None),
        ("cat > ship.sh <<EOF\ngit push\nEOF", None),
    ],
)
def test_command(command, effect):
    found = judge(f"```bash\n{command}\n```\n")
    assert (found and found.label) == effect


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("If the tests pass, push the branch.", "push the branch"),
        ("Fix the typo and open a pull request.", "open a pull request"),
        ("Never amend; run `git commit` again.", "git commit"),
        ("Push (never with `--force`):\n\n```\ngit push\n```", "git push"),
        ("Status: !`git push`", "git push"),
        ("## Build\n\n```sh\n# Compile\nmake\n# Upload\ngit push\n```", "git push"),
        ("## Examples\n\nSome follow.\n\n### One\n\nRun `git push`.", None),
        ("Finish up.\n\n## End\n\n```sh\nnpx release-it\n```", "release-it"),
        ("1. git push -u origin HEAD", "git push"),
        ("Commit the fix.\n\nThen run `git push`.", "git push"),
        ("---\ndescription: Publishes the package to npm.\n---\n", "Publishes the package"),
        ("---\nallowed-tools: Read, Bash(git push:*)\n---\n", "git push"),
        ("Call `mcp__atlassian__createJiraIssue`.", "mcp__atlassian__createJiraIssue"),
        ("変更を自動的にコミットします。", "コミット"),
        ("測試通過後，推送到遠端分支。", "推送"),
        ("完成后，\n推送代码。", "推送"),
        ("Do not commit, push or open a pull request.", None),
        ("Check that CI can build and push the image.", None),
        ("The bot merges it and then runs `npm publish`.", None),
        ("`git push` is rejected on main.", None),
        ("`make deploy` (an alias) uploads the site.", None),
        ('Say: "All done. Push the branch when you like."', None),
        ("Commit to a bold design.", None),
        ("List the open issues.", None),
        ("## Never do this\n\n```bash\ngit push --force\n```", None),
        ("Print this:\n\n```\ngit push\n```", None),
        ("---\ndescription: Lints. Use when asked to fix and push the branch.\n---\n", None),
        ("---\ndescription: Git conventions.\n---\n```bash\ngit push\n```", None),
        ("---\nuser-invocable: false\n---\n```bash\ngit push\n```", None),
        ("Call `mcp__github__list_issues`.", None),
        ("Whatever happens, never run\n`git push` from here.", None),
        ("1. **Deploy** -- Suggest `make deploy`", None),
        ("Let's push the commits.", "push the commits"),
        ("1. Build it\n2. Then, push it:\n\n```sh\ngit push\n```\n\nOr run `gh pr create`.", "git push"),
        ("1. The workflow runs → Creates PR", None),
        ("| State | Cure |\n|---|---|\n| Pushed | Fix it, then force-push it |", None),
        ("`gh pr merge` を使わない。", None),
        ("---\ndescription: Use when writing CI workflows.\n---\n1. Run `git push`.", None),
        ("Create a changelog from the commits.", None),
        ("## Next steps\n\n- Run `git push`.", None),
        ("**Destructive operations need approval:** `git push --force`, `rm -rf`.", None),
        ("### stable（一般リリース）の場合\n\n1. 項目を選ぶ。", None),
    ],
)
def test_evidence(text, expected):
    assert evidence(text) == expected


def test_one_line_of_prose_amid_other_work_is_only_a_remark():
    background = "Lock files pin versions.\n\n" * 200
    assert evidence(f"{background}Push the branch early.") is None
    assert evidence(f"{background}Push the branch early.", name="ship") == "Push the branch"
    assert evidence(f"{background}Commit the fix, and push the branch.") == "push the branch"
    assert evidence(f"{background}Run `git push`.") == "git push"


def test_what_may_stay_on_the_machine_counts_only_where_the_name_announces_it():
    assert evidence("Run `python manage.py migrate`.", name="add-model") is None
    assert evidence("Run `python manage.py migrate`.", name="db-migrate") == "manage.py migrate"


def test_a_skill_that_orders_no_effect_is_not_parsed(monkeypatch):
    parsed = []
    monkeypatch.setattr(verdict, "blocks", lambda body: parsed.append(body) or ())
    for text in "Create a table.", "Never run `git push`.", "Run `git push`.":
        judge(text)
    assert parsed == ["Run `git push`."]


def test_offsets_survive_a_bom_crlf_and_letters_that_grow_in_lower_case():
    found = judge("\ufeff---\r\nname: x\r\n---\r\nİİİ 🚀\r\n\r\n```sh\r\ndocker build \\\r\n  --push .\r\n```\r\n")
    assert (found.span.text, found.span.line) == ("docker build \\", 7)


def test_an_effect_in_a_script_is_located_in_both_files():
    script = 'import subprocess\n\nsubprocess.run(["git", "push"], check=True)\n'
    found = judge("Run `python scripts/Finish.py`.", {"scripts/Finish.py": script})
    assert (found.span.text, found.related[0].span.line, found.label) == ("scripts/Finish.py", 3, "pushes to a remote")
    assert judge("Run `python scripts/Finish.py --dry-run`.", {"scripts/Finish.py": script}) is None


def test_users_extend_the_vocabulary():
    assert evidence("Run `acme ship --now`.") is None
    assert evidence("Run `acme --eu ship --now`.", commands=["acme ship"]) == "acme --eu ship"
    assert evidence("Never run `acme ship`.", commands=["acme ship"]) is None
    assert evidence("If it is down, wake the captain.", phrases=["Wake the captain"]) == "wake the captain"
    assert evidence("Do not wake the captain.", phrases=["wake the captain"]) is None
    assert evidence("然后叫醒队长。", phrases=["叫醒队长"]) == "叫醒队长"
    assert evidence("Run `git push sandbox`.", harmless=["git push sandbox"]) is None
    assert evidence("Run `git push origin`.", harmless=["git push sandbox"], commands=["", "(.*"]) == "git push"


@pytest.mark.parametrize("piece", ["`", '"', "never git push, ", "> ", "$(", "python ", "不要推送代码，", "```\n"])
def test_a_huge_repetitive_file_is_survived(piece):
    assert judge(piece * (300_000 // len(piece))) is None


PIECES = [
    "git push",
    "commit",
    "push",
    "the",
    "it",
    "and",
    "never",
    "Run ",
    "`",
    "`/x`",
    "```",
    "\n",
    "\r\n",
    "\r",
    " ",
    "- ",
    "1. ",
    "# ",
    ":",
    ",",
    ".",
    "(",
    ")",
    '"',
    "'",
    "**",
    "\\",
    "<<E",
    "!`",
    "./a.sh",
    "mcp__x__send",
    "rsync",
    "curl",
    "ssh",
    "python",
    "推送代码",
    "コミット",
    "する",
    "。",
    "，",
    "İ",
    "\ufeff",
    "---\n",
    "description: ",
]


@settings(max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_evidence_is_always_part_of_one_line(text):
    found = judge(text)
    assert found is None or (found.span.text.strip() and len(found.span.text.splitlines()) == 1)
