import pytest
from case_files import write_files
from markdown_it import MarkdownIt

from claude_lint.rule import hook_settings

HOSTILE = ".claude/rules/a,b:c%\n::error::x|<img src=x>`@team #1/README.md"


@pytest.fixture
def varied(shop):
    return shop.write(
        {"real/notes é.md": "@gone.md\n", "src/CLAUDE.md": {"symlink": "../real/notes é.md"}, ".claude/skills/x.md": ""}
    )


def test_json_has_the_promised_fields(shop, lint):
    report = lint().json
    fields = {
        "rule",
        "code",
        "severity",
        "path",
        "line",
        "column",
        "end_line",
        "end_column",
        "message",
        "tokens_saved",
        "fix",
    }
    assert report["version"] == 1
    assert all(fields <= finding.keys() for finding in report["findings"])


@pytest.mark.parametrize("first", ["--no-cache", "--write-baseline"])
def test_sarif_passes_the_schema(first, varied, cli, validate_sarif):
    cli(first)
    log = cli("--format", "sarif").json
    assert any("fixes" in result for result in log["runs"][0]["results"])
    validate_sarif(log)


def test_sarif_has_what_github_requires(varied, cli):
    [run] = cli("--format", "sarif").json["runs"]
    rules = run["tool"]["driver"]["rules"]
    for rule in rules:
        assert 0 < len(rule["shortDescription"]["text"]) <= len(rule["fullDescription"]["text"]) <= 1024
        assert rule["help"]["text"] and rule["help"]["markdown"]
    for result in run["results"]:
        region = result["locations"][0]["physicalLocation"]["region"]
        assert rules[result["ruleIndex"]]["id"] == result["ruleId"]
        assert region["startLine"] == region["endLine"] >= 1
        assert region["endColumn"] > region["startColumn"] >= 1
    fingerprints = {(key, value) for result in run["results"] for key, value in result["partialFingerprints"].items()}
    assert {key for key, _ in fingerprints} == {"claudeLint/v1"}
    assert len(fingerprints) == len(run["results"]) == len(cli("--format", "json").rules)


def test_sarif_doubles_braces_in_messages(repo, cli):
    repo.write({".claude/rules/a.md": '---\npaths: "gone/{0}/**"\n---\nBe brief.\n'})
    [result] = cli("--format", "sarif").json["runs"][0]["results"]
    assert "gone/{{0}}/**" in result["message"]["text"]


def test_sarif_marks_what_the_baseline_accepts_once(shop, cli, lint):
    accepted = len(lint().rules)
    cli("--write-baseline")
    shop.write({".claude/rules/README.md": "Notes.\n"})
    results = cli(".", "docs", "--format", "sarif").json["runs"][0]["results"]
    places = [(r["ruleId"], str(r["locations"])) for r in results]
    assert len(set(places)) == len(places)
    results = cli("--format", "sarif").json["runs"][0]["results"]
    assert [[each["kind"] for each in r["suppressions"]] for r in results] == [[], *[["external"]] * accepted]


def test_sarif_names_a_links_target_from_the_repository_root(varied, cli, monkeypatch):
    monkeypatch.chdir("src")
    results = cli("--format", "sarif").json["runs"][0]["results"]
    assert "real/notes%20%C3%A9.md" in [
        r["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for r in results
    ]


def test_fingerprints_survive_lines_moving(varied, cli):
    before = cli("--format", "gitlab").json
    varied.write({"real/notes é.md": "A new first line.\n\n@gone.md\n"})
    after = cli("--format", "gitlab").json
    assert [item["fingerprint"] for item in after] == [item["fingerprint"] for item in before]
    moved = {"path": "real/notes é.md", "lines": {"begin": 3}}
    assert [item["severity"] for item in after if item["location"] == moved] == ["major"]


def test_a_file_name_cannot_start_a_workflow_command(repo, cli):
    repo.write({HOSTILE: "::stop-commands::x ##[error]y\n"})
    annotation, *summary = cli("--format", "github").out.splitlines()
    assert annotation.startswith("::warning file=.claude/rules/a%2Cb%3Ac%25%0A%3A%3Aerror%3A%3Ax")
    others = [*summary, *cli().out.splitlines(), *cli("cost", "--text").out.splitlines()]
    assert not [line for line in others if line.lstrip().startswith("::") or "##[" in line]


def test_a_file_name_stays_text_in_markdown(repo, cli):
    repo.commit().write({HOSTILE: "Notes.\n"})
    for command, cells in ((["check"], 4), (["diff", "HEAD"], 6)):
        page = MarkdownIt().enable("table").render(cli(*command, "--format", "markdown").out)
        assert page.count("<td") == cells
        assert "<img" not in page and "@team" not in page
        assert "&lt;img src=x&gt;" in page


def test_a_bar_in_a_file_name_starts_no_cell_in_markdown(repo, cli):
    repo.write({".claude/rules/a|b/README.md": "Notes.\n"})
    page = MarkdownIt().enable("table").render(cli("--format", "markdown").out)
    assert "<td>.claude/rules/a|b/README.md:1</td>" in page


SECRET = "hunter2"
PERSONAL = {
    "CLAUDE.md": "@docs/gone.md\n@notes.md\n",
    "CLAUDE.local.md": f"@docs/{SECRET}.md\n",
    ".claude/settings.local.json": hook_settings("Stop", f"./{SECRET}.sh")[".claude/settings.json"],
    ".gitignore": "notes.md\n.claude/rules/mine.md\n",
    "notes.md": f"@docs/{SECRET}-too.md\n",
    ".claude/rules/mine.md": f"---\nglobs: {SECRET}/**\n---\nA\n",
}


@pytest.mark.parametrize("flags", [[], ["--user"], ["--fix"], ["--budget", "1"]])
@pytest.mark.parametrize("form", ["sarif", "github", "gitlab", "markdown"])
def test_what_is_made_to_be_shared_holds_nothing_personal(form, flags, repo, cli, home, checkout):
    write_files(home, {".claude/CLAUDE.md": f"@~/{SECRET}-at-home.md\n"})
    repo.write({**PERSONAL, "docs/a.md": "A\n"})
    assert cli("--format", "json", "--user").out.count(SECRET) >= 3
    status, out, _ = cli("--format", form, *flags)
    assert (status, "docs/gone.md" in out) == (1, True)
    assert [word for word in (SECRET, "mine.md", str(home), str(repo.path), str(checkout)) if word in out] == []


def test_nor_does_the_baseline(repo, cli, home):
    write_files(home, {".claude/CLAUDE.md": f"@~/{SECRET}.md\n", "mine.toml": "budget = 90000\n"})
    repo.write(PERSONAL)
    cli("--write-baseline", "--user", "--config", home / "mine.toml")
    baseline = repo.read(".claude-lint-baseline.jsonl")
    assert ("gone.md" in baseline, SECRET in baseline, "mine." in baseline) == (True, False, False)
