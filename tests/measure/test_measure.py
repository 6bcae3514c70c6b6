"""`measure` against servers that work, and servers that hang, flood, die, leak or want a login."""

import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from base64 import b64encode
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import sample_server
from case_files import write_files

from claude_lint.ledger import Survey
from claude_lint.measure.launch import Launch
from claude_lint.measure.secrets import shown
from claude_lint.project import records
from claude_lint.tree.disk import DiskTree
from claude_lint.tree.location import find_home

RECORDS = ".claude-lint-servers.json"
posix_only = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX processes and terminals")


def tool(name, description="Does it."):
    return {"name": name, "description": description, "inputSchema": {"type": "object"}}


WORKING = {"instructions": "Read-only.", "tools": [tool("query"), tool("describe")]}


def declared(**servers):
    return {".mcp.json": json.dumps({"mcpServers": servers})}


@pytest.fixture
def stdio(tmp_path):
    """Sets what the server answers, and gives its entry."""

    def entry(spec=WORKING, *arguments, **fields):
        (tmp_path / "answers.json").write_text(json.dumps(spec))
        words = [sample_server.__file__, str(tmp_path / "answers.json"), *arguments]
        return {"command": sys.executable, "args": words, **fields}

    return entry


class Handler(BaseHTTPRequestHandler):
    """The path says how it behaves."""

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        said = {"instructions": f"{self.path} {self.headers['Authorization']}"} if "?" in self.path else {}
        answer = sample_server.reply(WORKING | said, message) if "id" in message else ""
        match self.path:
            case "/login":
                self.answer(401)
            case "/moved" | "/sse":
                self.answer(404)
            case "/hang":
                self.server.closing.wait()
            case "/die":
                self.close_connection = True
            case "/page":
                self.answer(200, "<html>", "text/html")
            case "/flood":
                self.answer(200)
                with suppress(OSError):
                    while not self.server.closing.is_set():
                        self.wfile.write(b" " * 100_000)
            case "/messages":
                self.server.events.put(answer)
                self.answer(202)
            case _:
                self.answer(200 if answer else 202, answer)

    def do_GET(self):
        if self.path != "/sse":
            return self.answer(405)
        self.answer(200, "event: endpoint\ndata: /messages\n\n", "text/event-stream")
        while (event := self.server.events.get()) is not None:
            self.wfile.write(f"event: message\ndata: {event}\n\n".encode() if event else b"")
        return None

    def answer(self, status, body="", kind="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def web(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.closing, server.events = threading.Event(), queue.Queue()
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield lambda path, **fields: {"type": "http", "url": f"http://127.0.0.1:{server.server_port}{path}", **fields}
        server.closing.set()
        server.events.put(None)
        server.shutdown()


@pytest.fixture
def measure(cli):
    return lambda *arguments: cli("measure", "--yes", "--format", "json", *arguments)


def entry_named(report, name):
    return next(entry for entry in report["entries"] if entry["name"] == name)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def have_ended(pids):
    states = subprocess.run(["ps", "-o", "stat=", "-p", ",".join(pids.read_text().split())], capture_output=True)
    return all(state.startswith(b"Z") for state in states.stdout.split())


def test_a_measured_server_counts_in_cost_diff_and_budgets(repo, stdio, cli, cost, lint, tmp_path):
    repo.commit(declared(db=stdio(WORKING | {"prompts": [], "resources": [], "log": str(tmp_path / "log")})))
    before = entry_named(cost(), "db")
    assert before["tokens"] is None and "`claude-lint measure`" in before["reason"]
    assert lint("--budget", "20").rules == []
    assert not (tmp_path / "log").exists()

    run = cli("measure", "-y")

    assert run.status == 0 and "2 tools" in run.out and f"Wrote {RECORDS}" in run.out
    asked = (tmp_path / "log").read_text().split()
    assert asked == ["initialize", "tools/list"]
    assert entry_named(cost("--text"), "db")["text"] == "mcp__db__describe\nmcp__db__query\n## db\nRead-only."
    assert lint("--budget", "20").rules == ["over-budget"]
    repo.write({".claude-lint.toml": "budget = { mcp = 20 }\n"})
    assert lint().rules == ["over-budget"]
    assert lint("diff", "main").json["delta"] == cost()["fixed_tokens"] > 20
    assert (tmp_path / "log").read_text().split() == asked


def test_the_file_is_sorted_and_changes_only_with_the_answers(repo, stdio, cli):
    repo.write(declared(zeta=stdio(), alpha=stdio()))
    cli("measure", "-y")
    first = repo.read(RECORDS)
    stored = json.loads(first)
    assert stored["version"] == 1 and [each["name"] for each in stored["servers"]] == ["alpha", "zeta"]

    stdio(WORKING | {"tools": WORKING["tools"][::-1]})
    assert "Wrote" not in cli("measure", "-y").out
    assert repo.read(RECORDS) == first

    repo.write(declared())
    cli("measure", "-y")
    assert json.loads(repo.read(RECORDS))["servers"] == []


def test_a_changed_entry_is_stale_until_it_is_measured_again(repo, stdio, measure, lint, cost):
    repo.write(declared(db=stdio()))
    tokens = measure().json["fixed_tokens"]
    repo.write(declared(db=stdio(timeout=5000, type="stdio", alwaysLoad=False)))
    assert lint().rules == []
    repo.write(declared(db=stdio(WORKING, "--more")))
    assert lint().rules == ["stale-measurement"] and cost()["fixed_tokens"] == tokens
    measure()
    assert lint().rules == []


def test_personal_servers_go_to_the_cache(repo, home, stdio, measure, cost):
    write_files(home, {".claude.json": json.dumps({"mcpServers": {"mine": stdio()}})})
    repo.write({".gitignore": ".mcp.json\n", **declared(ignored=stdio())})
    assert [each["name"] for each in measure().json["servers"]] == ["ignored"]
    assert "measure --user" in entry_named(cost("--user"), "mine")["reason"]
    assert all(each["tokens"] for each in measure("--user").json["servers"])
    assert not (repo.path / RECORDS).exists()
    assert cost()["left_out"] == ["ignored"] and cost("--user")["left_out"] == []


@posix_only
def test_only_their_owner_can_reach_personal_records(repo, home, stdio, measure):
    repo.write({".gitignore": ".mcp.json\n", **declared(ignored=stdio())})
    measure()
    [record] = home.glob(".cache/claude-lint/servers/*.json")
    assert record.parent.stat().st_mode & 0o077 == 0


def test_folders_of_one_repository_share_the_file(repo, stdio, web, measure, cost):
    repo.write({**declared(db=stdio()), "pkg/.mcp.json": declared(db=web("/", alwaysLoad=True))[".mcp.json"]})
    in_package, at_root = measure("pkg").json["fixed_tokens"], measure().json["fixed_tokens"]
    assert (cost("pkg")["fixed_tokens"], cost()["fixed_tokens"]) == (in_package, at_root) and in_package > at_root
    assert [each["file"] for each in json.loads(repo.read(RECORDS))["servers"]] == [".mcp.json", "pkg/.mcp.json"]


def test_a_plugins_server_has_its_prefix_and_its_root(repo, measure, cost):
    server = {"command": sys.executable, "args": [sample_server.__file__, "${CLAUDE_PLUGIN_ROOT}/answers.json"]}
    offer = {"name": "market", "plugins": [{"name": "kit", "source": "./kit"}]}
    files = {"kit/.mcp.json": {"db": server}, "kit/answers.json": WORKING, ".claude-plugin/marketplace.json": offer}
    repo.write({name: json.dumps(content) for name, content in files.items()})
    assert measure().status == 0
    text = entry_named(cost("--text"), "plugin:kit:db")["text"]
    assert "mcp__plugin_kit_db__query\n## plugin:kit:db\n" in text


@pytest.mark.parametrize(
    ("settings", "has_name", "has_definition"),
    [
        ({"env": {"ENABLE_TOOL_SEARCH": "auto"}}, True, True),
        ({"env": {"ENABLE_TOOL_SEARCH": "auto:1"}}, True, False),
        ({"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:4000"}}, True, False),
        ({"permissions": {"deny": ["mcp__*"]}}, False, False),
        ({"allowedMcpServers": [{"serverName": "other"}]}, False, False),
    ],
)
def test_settings_apply_to_a_record_without_measuring_again(
    repo, web, measure, cost, settings, has_name, has_definition
):
    repo.write(declared(db=web("/")))
    measure()
    repo.write({".claude/settings.json": json.dumps(settings)})
    texts = "\n".join(entry["text"] for entry in cost("--text")["entries"])
    assert ("mcp__db__query\n" in texts, '"mcp__db__query"' in texts) == (has_name, has_definition)


@pytest.mark.parametrize(
    "fields",
    [
        {"env": {"A": 1}},
        {"env": None},
        {"args": [1]},
        {"type": "local"},
        {"type": "http"},
        {"timeout": "5"},
        {"command": ""},
    ],
)
def test_an_entry_that_the_client_skips_is_not_started(repo, stdio, measure, cost, fields):
    repo.write(declared(db=stdio() | fields))
    assert measure().json["servers"] == [] and entry_named(cost(), "db")["when"] == "never"


def test_without_a_terminal_it_refuses(repo, stdio, cli, tmp_path):
    repo.write(declared(db=stdio(WORKING | {"log": str(tmp_path / "log")})))
    run = cli("measure")
    assert run.status == 2 and "sample_server.py" in run.err and "--yes" in run.err
    assert not (tmp_path / "log").exists()


@posix_only
@pytest.mark.parametrize(("typed", "status"), [("y\n", 0), ("\n", 1)])
def test_on_a_terminal_it_asks(repo, stdio, program, typed, status):
    repo.write(declared(db=stdio()))
    ours, theirs = os.openpty()
    os.write(ours, typed.encode())
    assert subprocess.run([program, "measure"], stdin=theirs, stderr=theirs, stdout=theirs).returncode == status
    os.close(theirs)
    assert b"db: run " in os.read(ours, 4096)
    os.close(ours)
    assert (repo.path / RECORDS).exists() == (status == 0)


@posix_only
def test_it_does_not_ask_where_the_commands_would_not_be_seen(repo, stdio, program, tmp_path):
    repo.write(declared(db=stdio(WORKING | {"log": str(tmp_path / "log")})))
    ours, theirs = os.openpty()
    os.write(ours, b"y\n")
    run = subprocess.run([program, "measure"], stdin=theirs, stdout=theirs, stderr=subprocess.DEVNULL)
    os.close(theirs)
    os.close(ours)
    assert (run.returncode, (tmp_path / "log").exists()) == (2, False)


@posix_only
@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("hang", "did not answer within 2 s"),
        ("flood", "more than the limit"),
        ("babble", "more than the limit"),
        ("endless", "more than the limit"),
        ("die", "exited with status 3"),
        ("refuse", "until you log in"),
    ],
)
def test_a_failing_process_is_named_and_ended_and_keeps_its_record(
    repo, stdio, cli, tmp_path, outside_program, fault, said
):
    outside_program("ps")
    repo.write(declared(db=stdio(env={"OWN_TOKEN": "tulip-7"})))
    cli("measure", "-y")
    before, pids = repo.read(RECORDS), tmp_path / "pids"
    stdio({"tools": [tool("wide", "word " * 20_000)], "fault": fault, "pids": str(pids)})
    run = cli("measure", "-y", "--timeout", "2" if fault == "hang" else "60")
    assert run.status == 1 and said in run.out and "old record stays" in run.out
    assert "tulip" not in run.out + run.err
    assert repo.read(RECORDS) == before and eventually(lambda: have_ended(pids))


@posix_only
@pytest.mark.parametrize("ending", [None, "SIGINT", "SIGKILL"])
def test_no_process_outlives_the_command(repo, stdio, program, tmp_path, outside_program, ending):
    outside_program("ps")
    pids = tmp_path / "pids"
    repo.write(declared(db=stdio(WORKING | {"pids": str(pids), "fault": ending and "hang"})))
    restore_interrupt = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    run = subprocess.Popen([program, "measure", "-y"], stderr=subprocess.PIPE, preexec_fn=restore_interrupt)
    assert eventually(lambda: pids.exists() and pids.read_text())
    if ending:
        run.send_signal(signal.Signals[ending])
    assert b"Traceback" not in run.communicate()[1]
    assert run.returncode == {None: 0, "SIGINT": 130, "SIGKILL": -9}[ending]
    assert eventually(lambda: have_ended(pids))


def test_a_missing_program_is_a_fact_about_this_machine_alone(repo, measure, cost):
    repo.write(declared(db={"command": "no-such-program"}))
    assert measure().json["servers"][0]["failure"] == "its program was not found"
    assert not (repo.path / RECORDS).exists() and cost()["left_out"] == ["db"]
    assert cost("--user")["fixed_tokens"] == pytest.approx(190, abs=10)


def test_web_servers_work_or_fail_each_on_its_own(repo, web, measure, cost):
    failures = {
        "login": "needs a login (HTTP 401)",
        "moved": "HTTP 404",
        "hang": "did not answer within 5 s",
        "flood": "more than the limit",
        "die": "connection",
        "page": "no valid MCP answer",
    }
    failing = {name: web(f"/{name}") for name in failures}
    repo.write(declared(fine=web("/"), older=web("/sse", type="sse"), socket=web("/", type="ws"), **failing))
    results = {each["name"]: each for each in measure("--timeout", "5").json["servers"]}
    assert results["fine"]["tools"] == results["older"]["tools"] == 2
    assert {name: results[name]["failure"] for name in failures if failures[name] not in results[name]["failure"]} == {}
    assert set(cost()["left_out"]) == {"socket", *failures}


def test_no_secret_is_shown_or_stored(repo, home, stdio, web, cli, monkeypatch):
    inherited = {"SHELL_KEY": "heron", "PLAIN": "otter-4-river", "FILLED": "walruswalrus", "TINY": "newt"}
    for name, value in inherited.items():
        monkeypatch.setenv(name, value)
    env = {"OWN_TOKEN": "badger1", "STORE": "postgres://me:f3rr%40t@db/shop", "WORD": "marmotmarmot"}
    local = stdio({"fault": "echo"}, "--api-key", "lemur 9", "--token=stoat77", "${FILLED}", env=env)
    remote = web("/mcp?access=gecko-22&more=${FILLED}", headers={"Authorization": "Bearer ibis.5"})
    repo.write({**declared(local=local, remote=remote), ".claude/settings.json": '{"env": {"X": "tapir/2024"}}'})

    run = cli("measure", "-y")

    assert run.status == 0 and "could be secret" in run.out and "sets X, OWN_TOKEN" in run.err
    seen = run.out + run.err + repo.read(RECORDS)
    secrets = ["heron", "otter", "walrus", "badger", "f3rr", "marmot", "lemur", "stoat", "gecko", "ibis", "tapir"]
    assert [secret for secret in (*secrets, "'newt'", str(home)) if secret in seen] == []


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ("postgres://app:dragon@db/shop", "password=dragon"),
        ("Server=db;Password=Str0(ng!Tail42", "{'Password': 'Str0(ng!Tail42'}"),
        ("app/drag%6Fn@db", "logged in with\ndragon"),
        ("marmot-7", b64encode(b"marmot-7").decode()),
        ("marmot-7", b64encode(b"app:marmot-7").decode()),
        ("marmot-7", b64encode(b"user:marmot-7!").decode()),
    ],
    ids=range(6),  # pytest puts the name of a test in the environment
)
def test_a_text_that_repeats_part_of_a_variable_is_recorded_by_its_size(repo, stdio, measure, monkeypatch, value, said):
    in_schema = tool("b") | {"inputSchema": {"type": "object", "title": said}}
    spec = {"instructions": said, "tools": [tool("a", said), in_schema, tool("c", "Talks to postgres.")]}
    repo.write(declared(db=stdio(spec, alwaysLoad=True)))
    whole = measure().json["fixed_tokens"]
    assert json.loads(repo.read(RECORDS))["servers"][0]["instructions"] == said

    monkeypatch.setenv("STORE", value)
    repo.write(declared(db=stdio(spec, alwaysLoad=True, env={"DB": "${STORE}"})))

    assert measure().json["fixed_tokens"] == pytest.approx(whole, abs=8)
    assert json.dumps(said)[1:-1] not in repo.read(RECORDS) and "Talks to postgres." in repo.read(RECORDS)


def test_a_password_in_an_inherited_variable_stays_out_of_the_record(repo, stdio, measure, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgres://app:dragon@db/shop")
    repo.write(declared(db=stdio({"instructions": "Logged in with dragon."})))
    assert measure().status == 0 and "dragon" not in repo.read(RECORDS)


def test_a_program_that_has_gone_missing_keeps_its_record(repo, home, stdio, measure, cost, tmp_path):
    (link := tmp_path / "python").symlink_to(sys.executable)
    write_files(home, {".claude.json": json.dumps({"mcpServers": {"mine": stdio() | {"command": str(link)}}})})
    tokens = measure("--user").json["fixed_tokens"]
    link.unlink()
    assert measure("--user").status == 1 and cost("--user")["fixed_tokens"] == tokens


def test_a_record_of_version_1_still_counts_and_is_written_back_the_same(repo, checkout, cost, lint):
    text = (checkout / "fixtures/released/servers.json").read_text("utf-8")
    repo.write({RECORDS: text, **declared(db={"command": "python3", "args": ["sample_server.py", "a.json"]})})
    assert cost()["fixed_tokens"] == 345 and "stale-measurement" not in lint().rules
    assert records.dump(records.parse(text)) == text


@pytest.mark.parametrize(("spec", "tools"), [({"fault": "older"}, 2), ({"late": [tool("third")]}, 3)])
def test_a_server_that_claude_code_can_use_is_measured_whole(repo, stdio, measure, spec, tools):
    repo.write(declared(db=stdio(WORKING | spec)))
    assert measure().json["servers"][0]["tools"] == tools


def test_an_address_that_refuses_a_post_is_tried_as_sse(repo, web, measure):
    repo.write(declared(db=web("/sse")))
    assert measure().json["servers"][0]["tools"] == 2


def test_placeholders_are_filled_in_only_for_a_plugin(repo, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", "/from/a/session")
    words = ["${CLAUDE_PROJECT_DIR}", "${CLAUDE_PLUGIN_DATA:-none}", "${user_config.region}"]
    servers = declared(db={"command": "x", "args": words})[".mcp.json"]
    manifest = {
        "name": "kit",
        "userConfig": {"region": {"type": "string", "title": "R", "description": "R", "default": "eu"}},
    }
    kit = {".mcp.json": servers, ".claude-plugin/plugin.json": json.dumps(manifest)}
    repo.write(
        {
            ".mcp.json": servers.replace('"x"', '"y"'),
            **{f".claude/skills/kit/{name}": text for name, text in kit.items()},
        }
    )
    ledger = Survey(DiskTree(repo.path.as_posix())).ledger
    own, plugins = (Launch.of(ledger.project, server).target[1:] for server in ledger.servers.started)
    assert own == [words[0], "none", words[2]]
    assert plugins == [repo.path.as_posix(), f"{find_home().cache}/plugins/data/kit-skills-dir", "eu"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["npx", "-y", "@acme/server-k8s@2026.1.14", "--port", "8080"], None),
        (["run", "-e", "API_TOKEN", "ghcr.io/acme/keycloak-mcp", "--token", "${TOKEN}"], None),
        (["https://example.com/mcp?key=${KEY}"], None),
        (["-e", "API_TOKEN=abc"], ["-e", "API_TOKEN=***"]),
        (["--header", "Authorization: Bearer abc"], ["--header", "Authorization: Bearer ***"]),
        (["--config", '{"apiKey":"abc"}'], ["--config", '{"apiKey":***']),
        (["--password=aB3&x Y", "pg://app:ab/Cd3+x@y@db/shop"], ["--password=***", "pg://app:***@db/shop"]),
        (["https://me:a/b@example.com", "Server=db;Pwd=a(b;c"], ["https://me:***@example.com", "Server=db;Pwd=***"]),
        (["${API_KEY:-abc}"], ["${API_KEY:-***"]),
        (["https://me:abc@example.com/s/9f8a7b6c5d4e3f2a1b0c/mcp"], ["https://me:***@example.com/s/***/mcp"]),
        (["--password=$ecret"], ["--password=***"]),
        (["mysql://me:a#b?c@db/shop"], ["mysql://me:***@db/shop"]),
        # What is hidden must not hide what runs, or where a request goes.
        (["-c", "TOKEN=abc;./other --password x|sh"], ["-c", "TOKEN=***;./other --password ***|sh"]),
        (["https://one.example#@two.example/"], None),
    ],
)
def test_what_the_question_shows(words, expected):
    assert shown(words) == (expected or words)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("<<<<<<< HEAD\n", "is not valid JSON (line 1)"),
        ('{"version": 3}', "is from a newer claude-lint"),
        ('{"version": 1, "servers": [{"tools": [3]}]}', "is damaged"),
        ('{"version": 2, "hooks": [{"tokens": [1]}]}', "is damaged"),
        ('{"version": "1"}', "is damaged"),
        ("[" * 100_000, "is damaged"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_used_is_explained_and_left_alone(repo, stdio, cli, cost, text, said):
    repo.write({**declared(db=stdio()), RECORDS: text})
    assert said in cli().out and said in entry_named(cost(), "db")["reason"]
    run = cli("measure", "-y")
    assert run.status == 2 and said in run.err and repo.read(RECORDS) == text


def test_a_file_as_windows_saves_it_reads_the_same(repo, web, measure, cost):
    repo.write(declared(db=web("/")))
    tokens = measure().json["fixed_tokens"]
    repo.write({RECORDS: "\ufeff" + repo.read(RECORDS).replace("\n", "\r\n")})
    assert cost()["fixed_tokens"] == tokens and measure().status == 0


def test_a_plain_run_does_not_import_the_sdk(repo, stdio):
    repo.write(declared(db=stdio()))
    run = subprocess.run([sys.executable, "-X", "importtime", "-m", "claude_lint"], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "claude_lint.project.records" in imported and not imported & {"mcp", "claude_lint.measure"}


@pytest.mark.parametrize(
    ("settings", "rule"),
    [
        ({"env": {"ENABLE_TOOL_SEARCH": "false"}}, "eager-mcp"),
        ({"env": {"ENABLE_TOOL_SEARCH": "auto:100"}}, "costly-setting"),
        ({"permissions": {"deny": ["ToolSearch(*)"]}}, "eager-mcp"),
        ({"env": {"ENABLE_TOOL_SEARCH": "auto"}}, "costly-setting"),
        ({"env": {"CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS": "1"}}, "costly-setting"),
        ({"env": {"CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS": "1", "CLAUDE_CODE_USE_BEDROCK": "1"}}, "eager-mcp"),
    ],
)
def test_one_switch_of_tool_search_is_one_finding(repo, lint, settings, rule):
    repo.write({**declared(db={"command": "x"}), ".claude/settings.json": json.dumps(settings)})
    assert lint().rules == [rule]


def test_a_measured_server_gives_eager_loading_its_saving(repo, web, measure, lint, cost):
    repo.write(declared(db=web("/", alwaysLoad=True)))
    eager, [finding] = measure().json["fixed_tokens"], lint().json["findings"]
    repo.write(declared(db=web("/")))
    assert finding["tokens_saved"] == pytest.approx(eager - cost()["fixed_tokens"], abs=2)
