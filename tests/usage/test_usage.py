"""`usage` on the real client's transcripts in fixtures/transcripts, and on small ones written here."""

import json
import os
import subprocess
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from case_files import markers_in, write_files

from claude_lint.client.transcripts import project_folder
from claude_lint.usage.lines import MAX_LINE_BYTES

IDS = count()
SKILL = "---\ndescription: Does one thing, and says so at some length.\n---\nDo it.\n"


def ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).strftime("%Y-%m-%dT%H:%M:%S.000Z")


def reply(*calls, read=0, written=0, fresh=20_000, usage=None, **fields):
    content = [{"type": "tool_use", "id": "call", "name": name, "input": given} for name, given in calls]
    tokens = {"input_tokens": fresh, "cache_read_input_tokens": read, "cache_creation_input_tokens": written}
    message = {"id": f"m{next(IDS)}", "model": "claude-opus-5", "content": content, "usage": tokens | (usage or {})}
    return {"type": "assistant", "message": message, **fields}


def result(**fields):
    return {"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "call"}]}, **fields}


def typed(name, **fields):
    text = f"<command-message>{name}</command-message>\n<command-name>/{name}</command-name>"
    return {"type": "user", "message": {"content": text}, **fields}


def attached(kind, rendered=None, **fields):
    shown = {"rendered": [{"content": f"<system-reminder>\n{rendered}\n</system-reminder>"}]} if rendered else {}
    return {"type": "attachment", "attachment": {"type": kind, **fields}, **shown}


@pytest.fixture
def session(repo, home):
    """Writes a transcript as the client would, if it was started in `cwd`."""

    def write(*lines, cwd=repo.path, config=home / ".claude", name=None):
        common = {"cwd": str(cwd), "timestamp": ago(1)}
        encoded = (
            line
            if isinstance(line, bytes)
            else json.dumps({"uuid": f"u{next(IDS)}", **common, **line}, separators=",:").encode()
            for line in lines
        )
        name = f"projects/{project_folder(str(cwd))}/{name or next(IDS)}.jsonl"
        return write_files(config, {name: b"".join(line + b"\n" for line in encoded)}) / name

    return write


@pytest.fixture
def usage(cli):
    return lambda *arguments: cli("usage", ".", "--format", "json", *arguments).json


@pytest.fixture
def samples(repo, home, checkout):
    folder = checkout / "fixtures" / "transcripts"
    repo.write(json.loads((folder / "project.json").read_bytes()))
    files = {
        str(path.relative_to(folder / "sessions")): path.read_bytes().replace(b"/home/dev/shop", bytes(repo.path))
        for path in (folder / "sessions").rglob("*.*")
    }
    write_files(home / ".claude" / "projects" / project_folder(str(repo.path)), files)
    write_files(home, {".claude.json": json.dumps({"projects": {str(repo.path): {"hasTrustDialogAccepted": True}}})})
    return json.loads((folder / "truth.json").read_bytes())


def by_name(report, field="uses"):
    return {item["name"]: item[field] for item in report["items"]}


def test_it_agrees_with_what_happened_in_the_samples(samples, usage):
    sessions = samples["sessions"].values()
    replies = [r["usage"] for s in sessions for r in s["replies"] if r["thread"] not in ("compaction", "side request")]
    kinds = ("skills_by_model", "commands_typed", "skills_preloaded", "subagents", "loaded_on_demand")
    uses = Counter(
        name for s in sessions for part in (s, s.get("in_subagent", {})) for k in kinds for name in part.get(k, ())
    )
    uses["db"] = sum(len(s["mcp_calls"]) for s in sessions) + uses.pop("mcp__db__report")
    unused = {name: 0 for kind in ("skills", "agents", "rules") for name in samples["never_used"][kind]}

    report = usage("--since", "2020-01-01")

    assert (report["sessions"], report["requests"]) == (len(sessions), len(replies))
    assert report["input_tokens"] == sum(
        n for each in replies for key, n in each.items() if key.endswith("input_tokens")
    )
    assert by_name(report).items() >= {**uses, **unused}.items()
    sent = sum((Counter(s["hook_output_sent"]) for s in sessions), Counter())
    assert {h["name"].partition(":")[0]: h["runs"] for h in report["hooks"]} == {
        event.partition(":")[0]: runs for event, runs in sent.items()
    }
    assert by_name(report, "seen_tools")["db"] == ["mcp__db__list_tables", "mcp__db__query"]
    assert not any(report["skipped"].values())


def test_what_is_never_used_comes_first_and_its_settings_save_what_it_says(samples, repo, cli, usage, cost):
    text = cli("usage", "--since", "2020-01-01").out
    assert text.index("too few") < text.index("turn off 1 unused agent") < text.index("Where it went")
    unused, before = usage("--since", "2020-01-01")["never_used"], cost("--user")["fixed_tokens"]
    assert {item["name"] for item in unused["items"]} == {"unused", "idle"}
    repo.write({".claude/settings.local.json": json.dumps(unused["settings"])})
    assert before - cost("--user")["fixed_tokens"] == unused["tokens_saved"] > 0
    assert usage("--since", "2020-01-01")["never_used"]["items"] == []


@pytest.mark.parametrize("form", ["text", "json"])
def test_it_prints_no_prompt_or_content(samples, cli, form):
    run = cli("usage", "--since", "2020-01-01", "--format", form)
    in_hook_commands = {"MK_HOOK_SESSION", "MK_HOOK_PROMPT", "MK_HOOK_PRE"}
    assert markers_in(run.out + run.err) <= in_hook_commands and "Raise the limit" not in run.out


def test_subfolders_and_worktrees_count_and_neighbours_do_not(repo, session, usage, cli, tmp_path):
    repo.commit({".claude/rules/py.md": "---\npaths: ['**/*.py']\n---\nType it.\n", "pkg/a.py": ""})
    other = tmp_path.resolve() / "elsewhere"
    repo.git("worktree", "add", "-q", str(other))
    removed, neighbour = repo.path / ".claude/worktrees/gone", repo.path.with_name("repo-pkg")
    for root, cwd in ((repo.path, repo.path / "pkg"), (other, other), (removed, removed), (neighbour, neighbour)):
        session(attached("nested_memory", path=str(root / ".claude/rules/py.md")), reply(), cwd=cwd)
    for report in (usage(), cli("usage", other, "--format", "json").json):
        assert report["sessions"] == by_name(report)[".claude/rules/py.md"] == 3
    assert cli("usage", "pkg", "--format", "json").json["sessions"] == 1


def test_it_follows_the_clients_configuration_folder(session, usage, cli, tmp_path, monkeypatch):
    session(reply(), config=tmp_path / "config")
    run = cli("usage")
    assert (run.status, run.out) == (0, "") and "No session" in run.err
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    assert usage()["sessions"] == 1


def test_only_what_happened_since_the_date_counts(repo, session, usage, cli):
    repo.write({".claude/skills/old/SKILL.md": SKILL})
    session(typed("old", timestamp=ago(40)), reply(timestamp=ago(40)), reply())
    session(reply(timestamp=ago(35)))
    recent, longer = usage(), usage("--since", "6w")
    assert (recent["sessions"], recent["requests"], by_name(recent)["old"]) == (1, 1, 0)
    assert (longer["sessions"], longer["requests"], by_name(longer, "last_used")["old"][:10]) == (2, 3, ago(40)[:10])
    assert "such as 2026-11-01" in cli("usage", "--since", "yesterday").err


def test_names_are_matched_as_the_client_matches_them(repo, session, usage):
    servers = {"mcpServers": {"my.db": {"command": "x"}, "a": {"command": "x"}, "a__b": {"command": "x"}}}
    repo.write({".claude/skills/folder/SKILL.md": "---\nname: other\n---\nDo it.\n", ".mcp.json": json.dumps(servers)})
    session(
        *(reply(("Skill", {"skill": "other"})), result()),
        *(reply(("Agent", {"subagent_type": "explore"})), result(toolUseResult={"agentType": "Explore"})),
        reply(*((name, {}) for name in ("mcp__my_db__query", "mcp__a__b__c", "mcp__account__search"))),
    )
    assert by_name(usage()) == {"folder": 1, "Explore": 1, "my.db": 1, "a": 0, "a__b": 1, "account": 1}


def test_what_no_session_offered_is_not_called_unused(repo, session, usage):
    repo.write({".claude/skills/idle/SKILL.md": SKILL, ".claude/skills/new/SKILL.md": SKILL})
    session(attached("skill_listing", names=["idle"]), reply())
    assert usage()["never_used"]["items"] == [{"kind": "skill", "name": "idle"}]


def test_a_server_that_no_session_offered_is_not_called_unused(repo, session, usage):
    repo.write({".mcp.json": json.dumps({"mcpServers": {"idle": {"command": "x"}, "new": {"command": "x"}}})})
    session({"type": "api-request-shape", "shape": {"tools": [{"name": "mcp__idle__find"}]}}, reply())
    assert usage()["never_used"]["items"] == [{"kind": "mcp", "name": "idle"}]


def test_transcripts_fill_in_what_the_ledger_cannot_know(repo, home, session, usage):
    hooks = [
        {"type": "command", "command": "feed news", "statusMessage": "Warming up"},
        {"type": "command", "command": "feed quiet"},
    ]
    repo.write({".claude/settings.json": json.dumps({"hooks": {"SessionStart": [{"hooks": hooks}]}})})
    write_files(home, {".claude.json": '{"mcpServers": {"mine": {"command": "x"}}}'})
    tools = [
        {"name": "mcp__mine__big", "description": "word " * 100},
        {"name": "mcp__mine__late", "defer_loading": True},
    ]
    for words in (100, 300):
        session(
            attached("hook_success", "news " * words, hookEvent="SessionStart", command="Warming up"),
            {"type": "api-request-shape", "shape": {"tools": tools}},
            reply(),
        )
    report = usage()
    news, quiet = report["hooks"]
    assert (news["name"], news["runs"], quiet["runs"]) == ("SessionStart: feed news", 2, 0)
    assert news["mean_tokens"] == pytest.approx(news["most_tokens"] * 2 / 3, abs=1)
    server = by_name(report, "fixed_tokens")["mine"]
    assert server > 100 and by_name(report, "seen_tools")["mine"] == ["mcp__mine__big"]
    assert (report["fixed_tokens"], report["seen_tokens"]) == (0, server + news["mean_tokens"])
    assert report["never_used"]["settings"] == {"deniedMcpServers": [{"serverName": "mine"}]}
    assert report["never_used"]["tokens_saved"] == server


def test_each_request_is_priced_by_how_it_was_cached(repo, session, usage):
    repo.write({"CLAUDE.md": "Keep money in cents.\n" * 50})
    hour = {"cache_creation": {"ephemeral_1h_input_tokens": 8_000}}
    path = session(
        reply(read=15_000, written=5_000, fresh=0),
        reply(read=20_000, written=900, fresh=3),
        reply(read=15_000, written=8_000, fresh=0, usage=hour),
        reply(fresh=30_000),
    )
    session(reply(), name=f"{path.stem}/subagents/agent-1")
    write_files(path.with_suffix(""), {"subagents/agent-1.meta.json": '{"agentType": "Explore"}'})
    report = usage()
    fixed, paid = report["fixed_tokens"], report["paid"]
    assert (report["requests"], paid["tokens"], paid["cached_tokens"]) == (5, 4 * fixed, fixed)
    assert paid["dollars"] == pytest.approx(fixed * (5 * 1.25 + 0.5 + 5 * 2 + 5) / 1e6, abs=1e-6)


def test_it_shows_whether_moving_text_worked(repo, session, usage, cli):
    pointers = (
        "Before a release, read `docs/release.md`. See [this](docs/style.md), docs/db.md, gone.md and @docs/in.md\n"
    )
    repo.write({"AGENTS.md": pointers, "lib/AGENTS.md": "Lib.\n"})
    repo.write({f"docs/{name}.md": "Text.\n" for name in ("release", "style", "db", "in")})
    repo.write({".claude/rules/rare.md": "---\npaths: ['*.sql']\n---\nBy hand.\n"})
    nested = [f"Contents of {repo.path}/lib/AGENTS.md:\n\nLib.\n"]
    for _ in range(5):
        session(attached("hook_additional_context", "Lib.", hookName="tool.call", content=nested), reply())
    session(
        attached("nested_memory", path=str(repo.path / ".claude/rules/rare.md")),
        reply(("Read", {"file_path": str(repo.path / "docs/style.md")})),
        reply(("Bash", {"command": "head -5 docs/db.md"})),
    )
    report = usage()
    assert (report["nearly_always_loaded"], report["never_read"]) == (["lib/AGENTS.md"], ["docs/release.md"])
    assert "5 of 6  lib/AGENTS.md" in cli("usage").out


def test_bad_lines_are_skipped_and_counted(session, usage, cli):
    damaged = [b'{"type":"api-request","cut', b"\xff\xfe", b"[]", b"[" * 100_000, reply(fresh="many"), {"type": "user"}]
    session(reply(), *damaged, b"", {"type": "novel"}, b"x" * (2 * MAX_LINE_BYTES + 5), reply())
    report = usage()
    assert report["requests"] == 2
    assert report["skipped"] == {"unknown": 1, "damaged": len(damaged), "too_long": 1, "unreadable_files": 0}
    assert "6 damaged lines" in cli("usage").err


def test_it_says_when_nothing_was_understood(session, cli):
    session(b'{"kind": "reply"}', b"not JSON")
    run = cli("usage")
    assert run.status == 2 and "was understood" in run.err


def test_a_transcript_as_windows_saves_it_reads_the_same(session, usage):
    path = session(typed("x"), reply(("Skill", {"skill": "y"})), result(), {"type": "mode"})
    clean = usage()
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert usage() == clean


@pytest.mark.skipif(os.name != "posix", reason="it needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar(session, program, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    session(reply())
    ours, theirs = os.openpty()
    run = subprocess.run([program, "usage", "--format", "json"], stdout=subprocess.PIPE, stderr=theirs)
    os.close(theirs)
    assert b"Reading transcripts" in os.read(ours, 4096) and json.loads(run.stdout)["sessions"] == 1
    os.close(ours)


def test_it_proposes_no_deny_rule_that_would_cost_more_than_it_saves(repo, session, usage, cli):
    agent = "---\nname: idle\ndescription: %s\n---\nWait.\n"
    session(reply())
    repo.write({".claude/agents/idle.md": agent % "Waits."})
    assert usage()["never_used"] == {"items": [{"kind": "agent", "name": "idle"}], "settings": {}, "tokens_saved": 0}
    assert "remove its file" in cli("usage").out
    repo.write({".claude/agents/idle.md": agent % ("Waits a long time. " * 100)})
    assert usage()["never_used"]["settings"] == {"permissions": {"deny": ["Agent(idle)"]}}


def test_an_unused_plugin_is_turned_off_whole_unless_it_may_work_unseen(repo, home, session, usage):
    hook = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}
    files = {"guard/hooks/hooks.json": json.dumps(hook)}
    for name in ("idle", "half", "guard"):
        files[f"{name}/.claude-plugin/plugin.json"] = json.dumps({"name": name})
        files |= {f"{name}/skills/{skill}/SKILL.md": SKILL for skill in ("one", "two")}
    write_files(home / ".claude" / "skills", files)
    session(typed("half:one"), reply())
    report = usage()
    assert by_name(report).items() >= {"idle": 0, "half": 1, "guard": 0, "half:two": 0}.items()
    assert report["never_used"] == {
        "items": [{"kind": "plugin", "name": "idle"}],
        "settings": {"enabledPlugins": {"idle@skills-dir": False}},
        "tokens_saved": by_name(report, "fixed_tokens")["idle"],
    }
