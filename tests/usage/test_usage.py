"""`usage` on the real client's transcripts in fixtures/transcripts, and on small ones written here."""

import io
import json
import os
import subprocess
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from case_files import markers_in, write_files

from claude_lint.client.transcripts import project_folder
from claude_lint.rule import hook_settings
from claude_lint.usage import sessions
from claude_lint.usage.lines import MAX_LINE_BYTES

IDS = count()
SKILL = "---\ndescription: Does one thing, and says so at some length.\n---\nDo it.\n"


def ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).strftime("%Y-%m-%dT%H:%M:%S.000Z")


def reply(*calls, read=0, written=0, fresh=20_000, usage=None, model="claude-opus-5", **fields):
    content = [{"type": "tool_use", "id": "call", "name": name, "input": given} for name, given in calls]
    tokens = {"input_tokens": fresh, "cache_read_input_tokens": read, "cache_creation_input_tokens": written}
    message = {"id": f"m{next(IDS)}", "model": model, "content": content, "usage": tokens | (usage or {})}
    return {"type": "assistant", "message": message, **fields}


def result(content="", **fields):
    block = {"type": "tool_result", "tool_use_id": "call", "content": content}
    return {"type": "user", "message": {"content": [block]}, **fields}


def said(text, **fields):
    return {"type": "user", "message": {"content": text}, **fields}


def typed(name, **fields):
    text = f"<command-message>{name}</command-message>\n<command-name>/{name}</command-name>"
    return said(text, **fields)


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


@pytest.mark.parametrize("form", ["text", "json", "html"])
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


# What counts as a use

AGENT = "---\nname: %s\ndescription: " + "Does its part. " * 100 + "\n---\nWork.\n"


def never_used(report):
    return {item["name"] for item in report["never_used"]["items"]}


def subagent(session, parent, agent, *lines):
    name = f"agent-{next(IDS)}"
    write_files(parent.with_suffix(""), {f"subagents/{name}.meta.json": json.dumps({"agentType": agent})})
    return session(*lines, name=f"{parent.stem}/subagents/{name}")


def test_uses_that_leave_no_call_count(repo, session, usage, cli):
    repo.write({f".claude/agents/{name}.md": AGENT % name for name in ("forked", "boss", "idle")})
    repo.write({".claude/skills/audit/SKILL.md": SKILL, ".mcp.json": '{"mcpServers": {"my.docs": {"command": "x"}}}'})
    subagent(session, session(said("/audit the lot")), "forked", reply())
    session({"type": "agent-setting", "agentSetting": "boss"}, said("/SECRET is no skill"), reply())
    session(reply(("ReadMcpResourceTool", {"server": "my.docs", "uri": "doc://a"})))
    report = usage()
    assert by_name(report) == {"forked": 1, "boss": 1, "audit": 1, "my.docs": 1, "idle": 0}
    assert (report["sessions"], never_used(report)) == (3, {"idle"})


def test_an_agent_that_a_skill_needs_is_not_turned_off(repo, session, usage):
    skill = "---\ncontext: fork\nagent: helper\ndisable-model-invocation: true\n---\nGo.\n"
    repo.write({".claude/agents/helper.md": AGENT % "helper", ".claude/skills/audit/SKILL.md": skill})
    session(reply())
    assert never_used(usage()) == set()


@pytest.mark.parametrize(
    "line",
    [
        {"type": "novel", "ran": "one", "tool": "mcp__db__query"},
        b'{"type":"assistant","message":{"content":[{"name":"mcp__db__query"},{"input":{"skill":"one"',
        attached("novel", skill="/one", server="db"),
        reply(("NovelTool", {"command": "/one now", "through": "db"})),
    ],
)
def test_what_a_line_that_is_not_understood_names_is_not_called_unused(repo, session, usage, cli, line):
    repo.write({f".claude/skills/{name}/SKILL.md": SKILL for name in ("one", "two")})
    repo.write({".mcp.json": '{"mcpServers": {"db": {"command": "x"}}}'})
    session(reply(), line)
    assert never_used(usage()) == {"two"}
    assert "one  (lines that were not understood may be uses)" in cli("usage").out


def test_nothing_is_called_unused_while_a_transcript_cannot_be_read(repo, session, usage, monkeypatch):
    repo.write({".claude/skills/idle/SKILL.md": SKILL})
    session(reply())
    locked, opened = session(reply()), sessions.Path.open
    monkeypatch.setattr(sessions.Path, "open", lambda path, *a: opened(path / "no" if path == locked else path, *a))
    report = usage()
    assert (report["skipped"]["unreadable_files"], never_used(report), report["advice"]) == (1, set(), [])


def test_what_was_offered_only_lately_is_not_called_unused(repo, session, usage):
    repo.write({f".claude/skills/{name}/SKILL.md": SKILL for name in ("idle", "new")})
    for names in (["idle"], ["idle"], ["idle", "new"]):
        session(attached("skill_listing", names=names), reply())
    assert never_used(usage()) == {"idle"}


@pytest.mark.parametrize("padding", [0, 5_000])
def test_a_server_is_described_as_its_latest_session_had_it(session, usage, padding):
    """The padding changes which is read first."""
    session(attached("deferred_tools_delta", addedNames=["mcp__db__new"]), said("x" * 2_000), reply())
    session(attached("deferred_tools_delta", addedNames=["mcp__db__old"]), said("x" * padding), reply(timestamp=ago(9)))
    assert by_name(usage(), "seen_tools")["db"] == ["mcp__db__new"]


def test_copies_of_a_transcript_are_one_session(session, usage):
    lines = [typed("x", uuid="t", sessionId="s"), reply(sessionId="s"), reply(sessionId="s")]
    for length in (2, 3, 3):
        session(*lines[:length])
    report = usage()
    assert (report["sessions"], report["requests"], by_name(report)["x"]) == (1, 2, 1)


def test_a_subagents_file_beside_its_sessions_is_no_session(session, usage):
    session(reply(sessionId="s"))
    session(reply(sessionId="s", isSidechain=True, agentId="a"), name="agent-a")
    report = usage()
    assert (report["sessions"], report["requests"], report["subagents"][0]["runs"]) == (1, 2, 1)


def test_a_name_in_an_edited_file_is_no_use(repo, session, usage):
    repo.write({".claude/skills/idle/SKILL.md": SKILL})
    session(attached("edited_text_file", snippet='run("idle")'), reply())
    assert never_used(usage()) == {"idle"}


def test_transcripts_are_found_in_a_folder_of_any_name(repo, session, usage):
    folder = session(reply()).parent
    folder.rename(folder.with_name("work"))
    assert usage()["sessions"] == 1


def test_another_repository_below_this_folder_is_not_this_project(repo, session, usage):
    repo.git("init", "-q", "vendor/kit")
    session(reply(), cwd=repo.path / "vendor/kit/src")
    session(reply(), cwd=repo.path / "vendor")
    assert usage()["sessions"] == 1


def test_half_an_emoji_damages_nothing(session, usage):
    session(said("cut \ud83d"), reply(("Bash", {"command": "echo \ud83d"})), result([{"text": "\ud83d"}]), reply())
    assert not any(usage()["skipped"].values())


# Where it went


def conversation(*sizes, minutes=0, between=(), **fields):
    """Requests of these sizes, each of which reads the one before from the cache if that has lasted."""
    for index, (before, size) in enumerate(zip((0, *sizes), sizes, strict=False)):
        read, time = before if minutes <= 5 else 0, ago(1 - index * minutes / 1440)
        yield reply(read=read, written=size - read, fresh=0, timestamp=time, **fields)
        yield from between


def sources(report):
    return {(source["kind"], source["name"]): source["tokens"] for source in report["sources"]}


@pytest.mark.parametrize(
    ("fields", "dollars"),
    [
        ({}, 1),
        ({"usage": {"speed": "fast"}}, 2),
        ({"model": "claude-mythos-5"}, 2),
        ({"model": "claude-haiku-5-5"}, 0.1),
    ],
)
def test_a_request_is_priced_by_its_model_speed_and_length(session, usage, fields, dollars):
    session(reply(fresh=200_000, **fields))
    assert usage()["input_dollars"] == pytest.approx(dollars)


def test_each_text_costs_its_size_in_every_request_that_carried_it(repo, session, usage):
    def step(size, *calls):
        line = reply(*calls, fresh=size, usage={"output_tokens": 100})
        return line | {"message": line["message"] | {"stop_reason": "tool_use"}}

    text = "word " * 800
    session(
        *(step(10_000, ("Read", {"file_path": str(repo.path / "a.py")})), result(text)),
        *(step(11_100, ("Bash", {"command": "git log"})), result(text)),
        *(step(12_200), attached("nested_memory", text, path="x/CLAUDE.md")),
        *(step(13_300), attached("hook_success", text, hookEvent="UserPromptSubmit", command="news")),
        *(step(14_400), said(text)),
        *(step(15_500), {"type": "system", "subtype": "compact_boundary"}, step(12_000)),
    )
    report = usage()
    assert sources(report) == {
        ("startup", ""): 6 * 10_000 + 12_000,
        ("tool", "Read"): 5_000,
        ("tool", "Bash"): 4_000,
        ("memory", ""): 3_000,
        ("hook", "UserPromptSubmit"): 2_000,
        ("prompt", ""): 1_000,
        ("reply", ""): 1_500,
    }
    assert report["files"] == [{"path": "a.py", "reads": 1, "tokens": 5_000, "dollars": 0.025}]
    assert (report["commands"][0]["name"], report["compactions"], report["cache_misses"]) == ("git", 1, [])


def test_the_samples_sources_add_up(samples, usage):
    report = usage("--since", "2020-01-01")
    assert sum(sources(report).values()) == report["input_tokens"]
    assert sum(source["dollars"] for source in report["sources"]) == pytest.approx(report["input_dollars"], abs=1e-4)
    assert sources(report)["startup", "this project"] > 0


@pytest.mark.parametrize(
    ("command", "program"),
    [
        ("./node_modules/.bin/jest --token SECRET", "jest"),
        ("# why\ncd 'a; SECRET' && KEY=\"x SECRET\" npm test", "npm"),
        ("export KEY='x;SECRET y'; make", "make"),
        ("KEY=$(vault SECRET read) make", "(other)"),
        ("KEY=${A:-x SECRET } make", "(other)"),
        ('echo "== SECRET"; KEY=${HOME}/x git log', "git"),
        ("KEY=x\\ SECRET make", "(other)"),
        ("KEY=" + "a" * 100_000 + "(", "(other)"),
    ],
    ids=lambda value: value[:20],
)
def test_a_command_is_named_by_its_program_alone(session, usage, command, program):
    session(reply(("Bash", {"command": command})), result("out"), reply(fresh=21_000))
    report = usage()
    assert [each["name"] for each in report["commands"]] == [program] and "SECRET" not in json.dumps(report)


def test_older_versions_subagents_are_read_from_progress_lines(session, usage):
    def progress(line):
        inner = {"uuid": f"p{next(IDS)}", "timestamp": ago(1), **line}
        data = {"type": "agent_progress", "agentId": "a", "message": inner}
        return {"type": "progress", "data": data, "parentToolUseID": "call"}

    inside = [progress(reply(fresh=size)) for size in (5_000, 6_000)]
    shell = {"type": "progress", "data": {"type": "bash_progress"}}
    report = result("found " * 500, toolUseResult={"agentId": "a"})
    session(reply(("Task", {"subagent_type": "Explore"})), *inside, shell, report, reply(fresh=20_700))
    report = usage()
    [agent] = report["subagents"]
    assert (agent["name"], agent["runs"], agent["tokens"], by_name(report)["Explore"]) == ("Explore", 1, 11_000, 1)
    assert 650 < agent["returned"]["tokens"] <= 700 and not any(report["skipped"].values())


def test_context_that_several_hooks_added_goes_to_each(repo, session, usage):
    hooks = [{"type": "command", "command": name} for name in ("one", "two", "quiet")]
    repo.write({".claude/settings.json": json.dumps({"hooks": {"SessionStart": [{"hooks": hooks}]}})})
    outputs = {"one": '{"additionalContext": 1}', "two": '{"additionalContext": 2}', "quiet": "{}"}
    ran = (attached("hook_success", hookEvent="SessionStart", command=n, stdout=text) for n, text in outputs.items())
    session(*ran, attached("hook_additional_context", hookEvent="SessionStart", content=["a " * 900, "b"]), reply())
    assert [(hook["name"], hook["runs"]) for hook in usage()["hooks"]] == [
        (f"SessionStart: {name}", runs) for name, runs in (("one", 1), ("two", 1), ("quiet", 0))
    ]


@pytest.mark.parametrize("form", ["text", "json", "html"])
def test_a_personal_hook_is_named_by_its_line(repo, session, cli, form):
    command = "news --token SECRET"
    repo.write({LOCAL: json.dumps({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}})})
    session(attached("hook_success", "news " * 900, hookEvent="SessionStart", command=command), reply())
    printed = cli("usage", "--format", form).out
    assert "SECRET" not in printed and LOCAL in printed


@pytest.mark.parametrize("form", ["text", "json", "html"])
def test_a_hook_in_the_home_directory_is_named_by_its_line(home, session, cli, form):
    command = "news --token SECRET"
    write_files(home, hook_settings("SessionStart", command))
    session(attached("hook_success", "news " * 900, hookEvent="SessionStart", command=command), reply())
    printed = cli("usage", "--format", form).out
    assert "SECRET" not in printed and ".claude/settings.json" in printed


def test_workers_give_the_same_answer_and_import_nothing_from_the_project(samples, repo, usage, monkeypatch):
    alone = usage("--since", "2020-01-01")
    repo.write({"multiprocessing.py": "raise SystemExit('the project was run')\n"})
    monkeypatch.setenv("PYTHONSAFEPATH", "")
    monkeypatch.setattr(sessions, "_BYTES_PER_WORKER", 1)
    monkeypatch.setattr(sessions, "_READ_AHEAD", 2)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    assert usage("--since", "2020-01-01") == alone


# Advice

LOCAL = ".claude/settings.local.json"
LONG = range(20_000, 600_000, 4_000)


def advised(report):
    return {key: value for each in report["advice"] for key, value in each["settings"].items()}


def changes(report):
    return {each["change"]: (each["file"], each["line"]) for each in report["advice"]}


def test_a_window_is_advised_until_it_is_set(repo, session, usage):
    session(*conversation(*LONG))
    [advice] = usage()["advice"]
    assert 150_000 <= advice["settings"]["autoCompactWindow"] <= 300_000 and not advice["is_free"]
    assert advice["file"] == LOCAL and "loses detail" in advice["gives_up"]
    repo.write({LOCAL: '{"autoCompactWindow": 300000}'})
    assert 0 < usage()["advice"][0]["dollars_saved"] < advice["dollars_saved"]
    repo.write({LOCAL: '{"autoCompactWindow": 200000}'})
    assert usage()["advice"] == []


def test_a_setting_that_something_would_beat_is_not_written_in_vain(repo, session, usage, monkeypatch):
    session(*conversation(*LONG))
    repo.write({LOCAL: '{"modelSettings": {"opus": {"autoCompactWindow": 900000}}}'})
    settings = advised(usage())
    assert settings["modelSettings"] == {"opus": {"autoCompactWindow": settings["autoCompactWindow"]}}
    monkeypatch.setenv("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "900000")
    [advice] = usage()["advice"]
    assert advice["settings"] == {} and advice["change"].startswith("unset CLAUDE_CODE_AUTO_COMPACT_WINDOW")


def test_what_todays_default_window_saves_is_not_claimed(repo, session, usage):
    session(*conversation(*LONG))
    [by_default], [without] = usage()["advice"], usage("--model", "claude-opus-5")["advice"]
    repo.write({LOCAL: '{"autoCompactWindow": 400000}'})
    assert usage()["advice"] == [by_default] and by_default["dollars_saved"] < without["dollars_saved"] / 2


def test_nothing_is_taken_off_for_a_default_that_the_session_already_had(session, usage):
    path = session(*conversation(*LONG, model="claude-opus-5-6", version="2.1.40"))
    [older] = usage()["advice"]
    path.write_text(path.read_text().replace("2.1.40", "2.1.400"))
    assert usage()["advice"][0]["tokens_saved"] > 2 * older["tokens_saved"]


def test_no_window_is_advised_that_is_not_below_todays(repo, session, usage, monkeypatch):
    session(*conversation(*LONG))
    assert advised(usage("--model", "claude-sonnet-4-6")).get("autoCompactWindow", 0) < 200_000
    with monkeypatch.context() as shell:
        shell.setenv("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "150000")
        assert usage()["advice"] == []
    repo.write({LOCAL: '{"modelSettings": {"opus": {"autoCompactWindow": 150000}}}'})
    assert usage()["advice"] == []


@pytest.mark.parametrize(
    ("settings", "state", "name"),
    [
        ({"autoCompactEnabled": False}, {}, "autoCompactEnabled"),
        ({}, {"autoCompactEnabled": False}, "autoCompactEnabled"),
        ({"env": {"DISABLE_AUTO_COMPACT": "1"}}, {}, "DISABLE_AUTO_COMPACT"),
    ],
)
def test_no_window_is_written_while_compaction_is_off(repo, home, session, usage, settings, state, name):
    session(*conversation(*LONG))
    repo.write({LOCAL: json.dumps(settings)})
    write_files(home, {".claude.json": json.dumps(state)})
    [advice] = usage()["advice"]
    assert advice["settings"] == {} and advice["change"].startswith(f"unset {name}, and set")


def test_detail_is_not_given_up_for_misses_that_a_longer_lifetime_spares(session, usage):
    session(*conversation(*range(20_000, 140_000, 4_000), minutes=10))
    assert advised(usage()) == {"promptCacheTtl": "1h"}


def test_yes_does_not_take_a_lifetime_that_a_variable_would_beat(session, usage, monkeypatch):
    session(*conversation(*range(20_000, 40_000, 2_000), minutes=10))
    monkeypatch.setenv("FORCE_PROMPT_CACHING_5M", "1")
    assert [(each["settings"], each["is_free"]) for each in usage()["advice"]] == [({}, False)]


def test_the_cache_lifetime_is_advised_in_either_direction(session, usage):
    sizes = range(20_000, 40_000, 2_000)
    main = session(*conversation(*sizes, minutes=10))
    hour = {"cache_creation": {"ephemeral_1h_input_tokens": 1}}
    subagent(session, main, "Explore", *conversation(*sizes, usage=hour))
    report = usage()
    assert advised(report) == {"promptCacheTtl": "1h", "subagentPromptCacheTtl": "5m"}
    assert [(miss["cause"], miss["count"]) for miss in report["cache_misses"]] == [("idle", 9)]


def test_a_lifetime_that_the_latest_session_already_had_is_not_advised(session, usage):
    session(*conversation(*range(20_000, 40_000, 2_000), minutes=10))
    session(reply(written=900, usage={"cache_creation": {"ephemeral_1h_input_tokens": 900}}, timestamp=ago(0)))
    assert advised(usage()) == {}


def test_servers_that_only_the_transcripts_have_are_turned_off_by_their_real_names(repo, session, usage):
    names = ("claude_ai_Google_Drive", "plugin_kit_my_db", "a_b", "used", "ide")
    tools = attached("deferred_tools_delta", addedNames=[f"mcp__{name}__find" for name in names])
    instructions = attached("mcp_instructions_delta", addedNames=["a.b"], addedBlocks=["Be brief."])
    session(tools, instructions, reply(("mcp__used__find", {})))
    settings = advised(usage())
    denied = {each["serverName"] for each in settings["deniedMcpServers"]}
    assert denied == {"claude.ai Google Drive", "plugin:kit:my_db", "a.b"}
    repo.write({LOCAL: json.dumps(settings)})
    assert usage()["advice"] == []


def test_built_in_features_are_advised_on_only_where_a_session_had_them_and_left_them_unused(session, usage):
    session(reply(version="2.1.40"))
    assert advised(usage()) == {}
    for _ in range(3):
        listing = attached("skill_listing", names=["dataviz", "simplify"])
        session(listing, typed("simplify"), reply(("ScheduleWakeup", {}), version="2.1.400"))
    [unused] = [each["settings"] for each in usage()["advice"]]
    assert unused.pop("permissions")["deny"] == ["ReportFindings", "ListAgents"]
    assert unused == {"disableWorkflows": True, "skillOverrides": {"dataviz": "user-invocable-only"}}


def test_a_command_that_loses_the_cache_is_named_with_its_line(repo, session, usage):
    repo.write({".claude/commands/recap.md": "---\ndescription: Sums up.\nmodel: sonnet\n---\nSum up.\n"})
    session(
        *(reply(written=90_000, fresh=0), typed("recap"), said("Sum up.", isMeta=True)),
        reply(written=90_000, fresh=0, model="claude-sonnet-5"),
        reply(read=90_000, fresh=0),
    )
    [advice] = usage()["advice"]
    assert (advice["file"], advice["line"], advice["settings"]) == (".claude/commands/recap.md", 3, {})
    assert advice["dollars_saved"] == pytest.approx(0.09 * (2 * 1.25 - 0.5))


def test_long_output_of_hooks_skills_and_the_shell_is_advised_on(repo, session, usage):
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "news --key SECRET"}]}]}
    repo.write({".claude/settings.json": json.dumps({"hooks": hooks}), ".claude/skills/big/SKILL.md": SKILL})
    session(
        attached("hook_success", "news " * 1_500, hookEvent="SessionStart", command="news --key SECRET"),
        *(reply(), typed("big"), said("word " * 5_000, isMeta=True)),
        *(reply(("Bash", {"command": "make"}), fresh=26_000), result("line " * 5_900)),
        *conversation(*[34_000] * 30),
    )
    report = usage()
    assert changes(report) == {
        "silence this SessionStart hook": (".claude/settings.json", 1),
        "halve this skill": (".claude/skills/big/SKILL.md", 4),
        '"bashOutputMaxChars": 10000': (LOCAL, None),
    }
    assert "SECRET" not in json.dumps([report["advice"], report["sources"]])


def test_an_agent_that_runs_often_is_told_what_it_can_do_without(repo, session, usage):
    repo.write({".claude/agents/scout.md": AGENT % "scout", "CLAUDE.md": "Keep money in cents.\n" * 500})
    main = session(reply())
    for _ in range(5):
        assert "add `omitClaudeMd: true`" not in changes(usage())
        subagent(session, main, "scout", reply(("Read", {}), ("Grep", {})))
    assert set(changes(usage())) == {"add `tools: Grep, Read`", "add `omitClaudeMd: true`"}


# --apply, --all and the page


@pytest.fixture
def wasteful(repo, session):
    """Ten sessions, with one change that gives up nothing and one that does."""
    repo.write({".claude/skills/idle/SKILL.md": SKILL})
    session(*conversation(*LONG))
    return [session(reply()) for _ in range(9)]


def test_yes_takes_only_what_gives_up_nothing_and_keeps_the_rest_of_the_file(wasteful, repo, cli):
    before = b'\xef\xbb\xbf{\r\n\t"language" :  "fran\\u00e7ais"\r\n}'
    repo.write({LOCAL: before})
    run = cli("usage", "--apply", "--yes")
    added = b',\r\n\t"skillOverrides": {\r\n\t\t"idle": "user-invocable-only"\r\n\t}\r\n}'
    assert (repo.path / LOCAL).read_bytes() == before.removesuffix(b"\r\n}") + added
    assert "Not applied" in run.err and "git does not ignore it" in run.err


def test_yes_turns_nothing_off_on_the_word_of_a_few_sessions(wasteful, repo, cli):
    wasteful[0].unlink()
    assert "Nothing was changed" in cli("usage", "--apply", "--yes").err and not (repo.path / LOCAL).exists()


@pytest.mark.parametrize(("answers", "keys"), [("y\nn\n", ["autoCompactWindow"]), ("\n\n", ["skillOverrides"])])
def test_apply_asks_about_each_setting(wasteful, repo, cli, monkeypatch, answers, keys):
    monkeypatch.setattr("sys.stdin", io.StringIO(answers))
    assert cli("usage", "--apply", "--format", "json").json["sessions"] == 10
    assert list(json.loads(repo.read(LOCAL))) == keys


def test_nothing_is_written_until_every_question_is_answered(wasteful, repo, cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert cli("usage", "--apply").status == 2 and not (repo.path / LOCAL).exists()


@pytest.mark.parametrize("text", [b'{"model": "opus",}', b'{"permissions": []}', "{}".encode("utf-16")])
def test_a_file_that_claude_code_drops_is_left_alone(wasteful, repo, cli, text):
    repo.write({LOCAL: text})
    run = cli("usage", "--apply", "--yes")
    assert (run.status, (repo.path / LOCAL).read_bytes()) == (2, text) and "nothing was changed" in run.err


@pytest.mark.skipif(os.name != "posix", reason="it needs symbolic links")
def test_a_projects_link_does_not_lead_the_settings_elsewhere(wasteful, repo, home, cli):
    write_files(home, {"other.json": "{}"})
    (repo.path / LOCAL).symlink_to(home / "other.json")
    assert cli("usage", "--apply", "--yes").status == 2 and (home / "other.json").read_text() == "{}"


def test_all_covers_every_project_and_writes_the_users_settings(wasteful, repo, home, session, cli, monkeypatch):
    write_files(home / ".claude", {"skills/mine/SKILL.md": SKILL, "skills/there/SKILL.md": SKILL})
    session(typed("there"), reply(), cwd=home / "elsewhere")
    report = cli("usage", "--all", "--format", "json").json
    assert (report["sessions"], never_used(report)) == (11, {"mine"})
    assert {each["file"] for each in report["advice"]} == {(home / ".claude/settings.json").as_posix()}
    monkeypatch.chdir(home)
    assert "~/.claude/settings.json" in cli("usage", "--apply", "--yes").err
    assert json.loads((home / ".claude/settings.json").read_text()) == report["never_used"]["settings"]


def test_the_page_draws_the_advice_and_the_sessions_and_keeps_names_as_text(wasteful, repo, session, cli):
    session(reply(("Read", {"file_path": "<img src=x>{0}.py"})), result("x" * 9_000), reply(fresh=23_000))
    assert cli("usage", "-o", "usage.html").out == ""
    page = repo.read("usage.html")
    assert "autoCompactWindow" in page and page.count("<polygon") == 5
    assert "&lt;img src=x&gt;{0}.py" in page and "<img" not in page


@pytest.mark.parametrize("form", ["json", "html"])
def test_no_sessions_is_no_error(repo, cli, form):
    assert cli("usage", "--format", form, "--apply").status == 0
