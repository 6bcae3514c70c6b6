import os
import subprocess
import sys
import zipfile

from case_files import write_files

OFFLINE = """
import sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and sys.exit("it used the network"))
from claude_lint.cli import main
main()
"""


def test_a_team_adopts_the_linter(shop, release, cli, cost, validate_sarif):
    def commit(files=None):
        shop.write(files or {}).git("add", "-A")
        run = subprocess.run(["git", "commit", "-m", "A change"], capture_output=True, text=True)
        return run.returncode, run.stderr

    def use_hook(name):
        revision = release.git("rev-parse", "HEAD").strip()
        config = f"repos:\n- repo: {release.path}\n  rev: '{revision}'\n  hooks: [{{id: {name}}}]\n"
        shop.write({".pre-commit-config.yaml": config})

    assert (cli("init").status, cli().status, cli("--write-baseline").status, cli().status) == (0, 1, 0, 0)
    use_hook("claude-lint")
    subprocess.run([sys.executable, "-m", "pre_commit", "install", "-t=pre-commit", "-t=post-checkout"], check=True)
    assert commit()[0] == 0

    status, output = commit({"docs/style.md": "- One more thing to keep in mind.\n" * 60})
    assert (status, "over-budget" in output) == (1, True)
    shop.git("reset", "--hard")
    os.remove("docs/style.md")
    status, output = commit()
    assert (status, "broken-import" in output) == (1, True)
    shop.git("reset", "--hard")

    before = cost()["fixed_tokens"]
    shop.git("switch", "-c", "work")
    use_hook("claude-lint-fix")
    assert (
        commit(
            {
                ".claude/rules/web.md": "---\nglobs: src/web/**\n---\nUse hooks.\n",
                ".claude/rules/tone.md": "Be brief.\n",
            }
        )[0]
        == 1
    )
    assert "paths:" in shop.read(".claude/rules/web.md")
    shop.write({"CLAUDE.local.md": "@gone.md\n", ".git/info/exclude": "CLAUDE.local.md\n"})
    assert commit()[0] == 0
    os.remove("CLAUDE.local.md")
    shop.write({".claude/rules/web.md": "---\nglobs: src/web/**\n---\nUse hooks.\n"}).git("add", "-A")
    shop.git("checkout", "-b", "other")
    assert "paths:" not in shop.read(".claude/rules/web.md")
    shop.git("reset", "--hard")
    report = cli("diff", "main", "--format", "json").json
    deltas = {change["name"]: change["delta"] for change in report["changes"]}
    assert deltas == {".claude/rules/tone.md": cost()["fixed_tokens"] - before, ".claude/rules/web.md": 0}

    validate_sarif(cli("--no-baseline", "--format", "sarif").json)


def test_a_wheel_built_from_a_git_url_does_the_main_job_offline(shop, release, cli, tmp_path):
    build = ["pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", tmp_path, f"git+{release.path.as_uri()}"]
    subprocess.run([sys.executable, "-m", *build], check=True)
    site = write_files(tmp_path / "site", {"run.py": OFFLINE})
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    for arguments in (["check"], ["cost", "--format", "html", "--model", "claude-haiku-4-5"]):
        run = subprocess.run([sys.executable, site / "run.py", *arguments], capture_output=True, encoding="utf-8")
        assert (run.stdout, run.stderr) == (cli(*arguments).out, "")
