import json
import shutil

import pytest

BASELINE = ".claude-lint-baseline.jsonl"
LONG = "- Keep functions short.\n" * 210


def test_the_budget_holds_to_the_token(shop, lint, cost):
    tokens = cost()["fixed_tokens"]
    assert lint("--select", "over-budget", "--budget", tokens).status == 0
    [finding] = lint("--select", "over-budget", "--budget", tokens - 1).json["findings"]
    assert (finding["severity"], "1 over its budget" in finding["message"]) == ("error", True)
    assert "the biggest parts are CLAUDE.md" in finding["help"]


def test_a_personal_file_neither_counts_nor_switches_a_shared_one_off(repo, lint):
    repo.write({"AGENTS.md": LONG, ".gitignore": "CLAUDE.local.md\n"})
    in_ci = lint("--select", "over-budget", "--budget", 100).json["findings"]
    repo.write({"CLAUDE.local.md": "Mine.\n"})
    assert lint("--select", "over-budget", "--budget", 100).json["findings"] == in_ci != []


def test_init_sets_a_budget_that_passes_and_never_overwrites(shop, cli, cost):
    assert "pre-commit" in cli("init").out
    written = shop.read(".claude-lint.toml")
    assert 1 < int(written.split("budget = ")[1].split()[0]) / cost()["fixed_tokens"] < 1.2
    assert cli("--select", "over-budget").status == 0
    assert (cli("init").status, shop.read(".claude-lint.toml")) == (2, written)


def test_a_baseline_survives_lines_moving_and_shows_what_is_new(shop, cli, lint):
    cli("--write-baseline")
    skill = ".claude/skills/deploy/SKILL.md"
    shop.write({skill: shop.read(skill).replace("# Deploy", "# Deploy\n\nA new paragraph.")})
    assert (lint().rules, lint().json["baselined"]) == ([], 4)
    shop.write({".claude/rules/README.md": "Notes.\n"})
    assert lint().rules == ["stray-file"]
    assert len(lint("--no-baseline").rules) == 5


def test_a_finding_returns_when_it_grows_and_pruning_ratchets_it_down(repo, cli, lint):
    repo.write(
        {"CLAUDE.md": LONG * 2, ".claude/rules/README.md": "Notes.\n", ".claude-lint.toml": 'ignore = ["MEM004"]'}
    )
    cli("--write-baseline")
    repo.write({"CLAUDE.md": LONG, ".claude/commands/ship.md": "Run `git push`.\n"})
    shutil.rmtree(".claude/rules")
    assert "--prune-baseline would drop 1" in cli().out
    cli("--prune-baseline")
    assert len(repo.read(BASELINE).splitlines()) == 2
    repo.write({"CLAUDE.md": LONG + "One more line.\n" * 80})
    assert lint().rules == ["claude-md-too-long", "side-effect-skill"]


def test_a_baseline_is_sorted_holds_nothing_personal_and_never_hides_the_budget(shop, cli, lint):
    shop.write({"CLAUDE.local.md": "@gone.md\n", ".claude-lint.toml": "budget = 1\n"})
    cli("--write-baseline")
    header, *rows = map(json.loads, shop.read(BASELINE).splitlines())
    assert header["version"] == 1
    assert [row["path"] for row in rows] == sorted(row["path"] for row in rows)
    assert lint().rules == ["over-budget", "broken-import"]


def test_format_1_still_opens(repo, lint):
    row = '{"path": ".claude/rules/README.md", "rule": "stray-file", "subject": "rule", "cost": 500}'
    repo.write(
        {
            ".claude/rules/README.md": "Notes.\n",
            BASELINE: f'\ufeff{{"version": 1, "tokenizer": "claude"}}\r\n\r\n{row}\r\n',
        }
    )
    assert (lint().rules, lint().json["baselined"]) == ([], 1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<<<<<<< HEAD\n", ":1 is a merge conflict"),
        ('{"version": 2}\n', "newer claude-lint"),
        ("[]\n", "not an entry"),
        ("", "version line"),
    ],
)
def test_a_damaged_baseline_is_named_and_can_be_written_again(text, words, shop, cli):
    shop.write({BASELINE: text})
    assert (cli().status, words in cli().err) == (2, True)
    cli("--write-baseline")
    assert cli().status == 0


@pytest.mark.parametrize("flags", [["--exclude", "CLAUDE.md"], ["--select", "SET"], ["AGENTS.md"]])
def test_no_choice_of_files_or_rules_hides_a_budget_that_was_asked_for(flags, shop, lint):
    assert "over-budget" in lint("--budget", 5, *flags).rules


def test_a_baseline_holds_from_a_subfolder_and_is_written_only_for_a_whole_project(shop, cli, lint):
    assert cli("CLAUDE.md", "--write-baseline").status == 2
    assert "unscoped-rule" in lint("src").rules
    cli("--write-baseline")
    assert "unscoped-rule" not in lint("src").rules


def test_what_the_first_release_wrote_still_holds(shop, checkout, lint):
    """Both files are from its `init` and `--write-baseline`, run in fixtures/shop."""
    stored = checkout / "fixtures" / "released"
    shop.write(
        {".claude-lint.toml": (stored / "config.toml").read_text(), BASELINE: (stored / "baseline.jsonl").read_text()}
    )
    accepted = {json.loads(row)["rule"] for row in shop.read(BASELINE).splitlines()[1:]}
    assert (accepted & set(lint().rules), lint().json["baselined"]) == (set(), 4)
    shop.write({"CLAUDE.md": shop.read("CLAUDE.md") + LONG})
    assert {"over-budget", "claude-md-too-long"} <= set(lint().rules)


def test_only_real_growth_brings_a_finding_back_with_its_size_and_a_command(repo, cli, lint, cost):
    repo.write({"web/CLAUDE.md": LONG * 2, ".claude-lint.toml": 'select = ["claude-md-too-long"]'})
    cli("web", "--write-baseline")
    accepted = json.loads(repo.read(f"web/{BASELINE}").splitlines()[1])["cost"]
    before = cost("web")["fixed_tokens"]
    repo.write({"web/CLAUDE.md": LONG * 2 + "Be kind.\n"})
    assert lint("web").rules == []
    repo.write({"web/CLAUDE.md": LONG * 3})
    [finding] = lint("web").json["findings"]
    assert f"by {cost('web')['fixed_tokens'] - before:,}, from {accepted:,}" in finding["message"]
    assert cli(*finding["message"].split("`")[-2].split()[1:]).status == 0
    assert lint("web").rules == []


def test_one_more_of_a_counted_fault_is_growth(repo, cli, lint):
    repo.write({f".claude/rules/{n}.txt": "Be brief.\n" for n in range(20)})
    cli("--write-baseline")
    assert (lint().rules, lint().json["baselined"]) == ([], 1)
    repo.write({".claude/rules/new.txt": "Be brief.\n"})
    assert lint().rules == ["never-loaded"]


def test_an_accepted_file_does_not_cover_a_new_one(repo, cli, lint):
    repo.write({"CLAUDE.md": "@a.md\n", "a.md": LONG * 2, ".claude-lint.toml": 'select = ["large-import"]'})
    cli("--write-baseline")
    repo.write({"CLAUDE.md": "@a.md\n@b.md\n", "b.md": LONG.replace("functions", "modules") * 2})
    assert [finding["line"] for finding in lint().json["findings"]] == [2]


def test_two_branches_that_each_add_a_line_merge_cleanly(shop, cli):
    cli("--write-baseline")
    text = shop.commit().read("CLAUDE.md")
    for branch, edited in (("a", text.replace("\n", "\nBe kind.\n", 1)), ("b", text + "Be quick about it.\n")):
        shop.git("switch", "-qc", branch, "main")
        shop.write({"CLAUDE.md": edited})
        cli("--write-baseline")
        shop.commit()
    shop.git("merge", "-q", "a")
    assert (cli().status, shop.git("diff", "main", "--", BASELINE)) == (0, "")


MONOREPO = {"CLAUDE.md": "Be brief.\n", "web/CLAUDE.md": LONG, "api/v1/CLAUDE.md": LONG}


@pytest.mark.parametrize(
    ("paths", "folders"), [(["."], ["web"]), ([".", "web"], ["web"]), (["web"], ["web"]), (["api/v1"], [])]
)
def test_each_starting_folder_has_its_budget_and_is_named(paths, folders, repo, lint):
    config = 'budget = 500\n[folder-budgets]\n"./web/" = 500\n"api/v1" = { total = 9000, rules = 0 }\n'
    repo.write({**MONOREPO, ".claude-lint.toml": config})
    findings = lint(*paths, "--select", "over-budget").json["findings"]
    assert [(f["message"].split(" is ")[0], f["line"]) for f in findings] == [
        (f"the fixed cost in {folder}/", 3) for folder in folders
    ]


def test_two_folders_over_one_budget_are_two_findings(repo, lint):
    repo.write({**MONOREPO, ".claude-lint.toml": "budget = 500\n"})
    assert lint("web", "api/v1", "--select", "over-budget").rules == ["over-budget"] * 2


@pytest.mark.parametrize("folder", ["..", ".", "/web"])
def test_a_folder_budget_must_be_for_a_folder_below(folder, repo, cli):
    repo.write({".claude-lint.toml": f'[folder-budgets]\n"{folder}" = 1\n'})
    assert (cli().status, "is not below" in cli().err) == (2, True)


def test_the_plugins_budget_counts_whatever_a_plugin_brings(repo, lint):
    skill = "---\ndescription: Reviews pull requests.\n---\nReview.\n"
    repo.write({".claude-plugin/plugin.json": '{"name": "kit"}', "skills/review/SKILL.md": skill})
    repo.write({".claude-lint.toml": "[budget]\nplugins = 1\nmcp = 0\n"})
    [finding] = lint("--select", "over-budget").json["findings"]
    assert finding["message"].startswith("the fixed cost of plugins is")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".claude-lint.toml", "\ufeff# was budget = 9000\r\nbudget\t=\t{}  # agreed\r\n"),
        (".claude-lint.toml", "[thresholds]\nskill-tokens = 9000\n[budget]\nrules = 100\n'total' = {}"),
        (".claude-lint.toml", "budget = 500\nfolder-budgets = {{web = {{memory = {}}}}}\n"),
        ("pyproject.toml", "[tool.other]\nbudget = 9000\n\n[tool.claude-lint]\nbudget.total = {}\n"),
    ],
)
def test_a_loose_budget_is_noted_and_one_command_lowers_only_its_number(name, text, repo, cli, lint):
    repo.write({**MONOREPO, "web/CLAUDE.md": "Be kind.\n", name: text.format(9000)})
    [finding] = lint("--select", "GEN").json["findings"]
    assert (finding["rule"], finding["severity"]) == ("loose-budget", "note")
    assert cli(*finding["help"].split("`")[1].split()[1:]).status == 0
    assert (repo.read(name), lint("--select", "GEN").rules) == (text.format(500), [])


def test_a_budget_is_never_raised_nor_lowered_for_another_folder(repo, cli, lint):
    repo.write({"CLAUDE.md": LONG, "web/a.ts": "", ".claude-lint.toml": "budget = 600\n"})
    assert ("Kept" in cli("init", "--update-budget").err, repo.read(".claude-lint.toml")) == (True, "budget = 600\n")
    assert "loose-budget" not in lint("--budget", 90_000).rules
    repo.write({".claude-lint.toml": "budget = 90_000\n"})
    assert ("loose-budget" in lint("web").rules, cli("init", "web", "--update-budget").status) == (False, 2)
