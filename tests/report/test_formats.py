import pytest
from markdown_it import MarkdownIt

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
        assert rule["help"]["text"] and rule["help"]["markdown"] and rule["helpUri"]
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
