import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claude_lint.judgement.side_effects import SideEffect, SkillText, find_side_effect
from claude_lint.source import Source, Span

# Written for this project, and model-labelled.
CASES = [
    json.loads(line)
    for line in (Path(__file__).parents[2] / "fixtures/side-effects.jsonl").read_text("utf-8").splitlines()
]


def judge(text: str, files: Mapping[str, str] | None = None, **extra: Sequence[str]) -> SideEffect | None:
    source = Source("SKILL.md", text)
    frontmatter = re.match(r"\ufeff?---\r?\n.*?\n---", text, re.DOTALL)
    body_start = frontmatter.end() if frontmatter else 0

    def value(key: str) -> Span | None:
        match = re.search(rf"^{key}: ([^\r\n]*)", text[:body_start], re.MULTILINE)
        return source.span(*match.span(1)) if match else None

    def read_script(path: str) -> Source | None:
        wanted = path.removeprefix("${CLAUDE_SKILL_DIR}/")
        return next((Source(name, each) for name, each in (files or {}).items() if name.endswith(wanted)), None)

    is_invocable = "user-invocable: false" not in text
    subject = SkillText(source, body_start, value("description"), value("allowed-tools"), is_invocable, read_script)
    return find_side_effect(subject, extra)


def evidence(text: str, **extra: Sequence[str]) -> str | None:
    found = judge(text, **extra)
    return found.evidence.text if found else None


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_written_case(case):
    skill = next(iter(case["files"].values()))
    assert (judge(skill, case["files"]) is not None) == case["side_effect"]


@pytest.mark.parametrize(
    ("command", "effect"),
    [
        ("git -C app push origin main", "pushes to a remote"),
        ("git add . && git commit -m \"$(cat <<'EOF'\nFix\nEOF\n)\"", "makes a commit"),
        ("sudo FOO=1 /usr/bin/kubectl -n prod delete pod web", "changes a live cluster"),
        ("python -m twine upload dist/*", "publishes a release"),
        ("npx -y wrangler@4 deploy", "deploys"),
        ("npm run deploy:prod", "deploys"),
        ("gcloud run deploy api", "deploys"),
        ("aws ec2 terminate-instances --instance-ids i-1", "deletes data"),
        ("python manage.py migrate", "migrates a database"),
        ("URL=$(gh pr create --fill)", "opens or changes a pull request"),
        ("gh api repos/o/r/issues/1/comments -f body=hi", "writes to a remote service"),
        ('curl -d @note.json "$SLACK_WEBHOOK"', "writes to a remote service"),
        ('psql "$URL" -c "DELETE FROM users"', "changes a database"),
        ("scp site.tar web@host:/srv", "copies files to a server"),
        ("ssh web 'sudo systemctl restart app'", "changes a server"),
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
    assert (found and found.effect) == effect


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
        ("変更を自動的にコミットします。", "変更を自動的にコミットします"),
        ("測試通過後，推送到遠端分支。", "推送到遠端分支"),
        ("完成后，\n推送代码。", "推送代码"),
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
    ],
)
def test_evidence(text, expected):
    assert evidence(text) == expected


def test_one_remark_in_a_long_text_is_advice_but_a_step_is_not():
    background = "Lock files pin versions.\n\n" * 200
    assert evidence(f"{background}Commit the lockfile.") is None
    assert evidence(f"{background}1. Commit the lockfile.") == "Commit the lockfile"


def test_offsets_survive_a_bom_crlf_and_letters_that_grow_in_lower_case():
    found = judge("\ufeff---\r\nname: x\r\n---\r\nİİİ 🚀\r\n\r\n```sh\r\ndocker build \\\r\n  --push .\r\n```\r\n")
    assert (found.evidence.text, found.evidence.line) == ("docker build", 7)


def test_an_effect_in_a_script_is_located_in_both_files():
    script = 'import subprocess\n\nsubprocess.run(["git", "push"], check=True)\n'
    found = judge("Run `python scripts/Finish.py`.", {"scripts/Finish.py": script})
    assert (found.evidence.text, found.script.line, found.effect) == ("scripts/Finish.py", 3, "pushes to a remote")
    assert judge("Run `python scripts/Finish.py --dry-run`.", {"scripts/Finish.py": script}) is None


def test_a_script_is_judged_by_its_name_only_when_it_cannot_be_read():
    assert judge("Run `./deploy.sh`.").effect == "deploys"
    assert judge("Run `./deploy.sh`.", {"./deploy.sh": "echo 'Ask the platform team'\n"}) is None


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
    assert judge(piece * (1_000_000 // len(piece))) is None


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


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_evidence_is_always_part_of_one_line(text):
    found = judge(text)
    assert found is None or (found.evidence.text.strip() and len(found.evidence.text.splitlines()) == 1)
