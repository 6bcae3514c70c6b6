from claude_lint import api
from claude_lint.engine.merging import merge_habits

RULES = {f".claude/rules/r{n}.md": "---\nglobs: src/**\n---\n" + "Be brief. " * n for n in range(1, 21)}


def test_one_habit_in_twenty_files_is_one_finding_with_their_savings_and_fixes(repo):
    repo.write({**RULES, "src/a.py": "", ".claude/commands/a.md": "---\nallowed_tools: Read\n---\nLook.\n"})
    each = sorted(api.check().findings, key=lambda finding: finding.path)
    habit, other = merge_habits(each, across_files=True)
    assert other == each[0]
    assert (habit.path, len(habit.related)) == (".claude/rules/r20.md", 19)
    assert habit.message.endswith("(and 19 more like it)")
    assert habit.tokens_saved == sum(finding.tokens_saved for finding in each[1:])
    assert habit.fix.changes().keys() == RULES.keys()


def test_programs_get_a_finding_for_each_file(repo, cli, lint):
    repo.write({**RULES, "src/a.py": ""})
    assert cli().out.count("ignored-key") == 1
    assert {finding["path"] for finding in lint().json["findings"]} == RULES.keys()


def test_places_with_a_safe_fix_are_not_merged_with_those_without(repo):
    broken = '---\ndescription: "Urgent" ones\n{}---\n'
    repo.write({f".claude/commands/{n}.md": broken.format("allowed-tools: Bash\n" * (n % 2)) for n in range(4)})
    assert [(f.fix.is_safe, len(f.related)) for f in merge_habits(api.check().findings, across_files=True)] == [
        (True, 1),
        (False, 1),
    ]


def test_a_summary_lists_every_place_whether_or_not_it_has_a_fix(repo):
    commands = {f".claude/commands/c{n}.md": "Run `git push`.\n" for n in range(7)}
    repo.write({**commands, "CLAUDE.md": "When done, run /c0.\n"})
    each = api.check().findings
    [summary] = merge_habits(each, across_files=True)
    assert "`c4` and 2 more;" in summary.message
    assert summary.tokens == sum(finding.tokens for finding in each) > summary.tokens_saved > 0
    assert {related.span.path for related in summary.related} == {*commands, "CLAUDE.md"}
    assert list(summary.fix.changes()) == list(commands)[1:]
