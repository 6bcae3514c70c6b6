import json
import subprocess
import sys

from case_files import read_cases, write_files

# A client that sends CLAUDE.md, and then whatever file the stand-in tells it to read.
FAKE_CLIENT = """
import json, os, re, urllib.request

def send(*texts):
    body = json.dumps({"model": "m", "tools": [1], "messages": [{"content": text} for text in texts]}).encode()
    with urllib.request.urlopen(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages?beta=true", body) as answer:
        return [json.loads(data) for data in re.findall("^data: (.*)", answer.read().decode(), re.M)]

memory = f"Contents of {os.getcwd()}/CLAUDE.md (project):\\n\\n{open('CLAUDE.md').read()}</system-reminder>"
call = json.loads(send(memory)[2]["delta"]["partial_json"])
assert send(memory, open(call["file_path"]).read())[4]["delta"]["stop_reason"] == "end_turn"
"""


def test_recording_shows_what_changed_and_can_store_it(checkout, tmp_path):
    files = {"CLAUDE.md": "MK_NEW\n", "a.py": "MK_READ\n", "b.py": "MK_UNREAD\n"}
    case = {"id": "one", "files": files, "reads": ["a.py"], "observed": {"startup": ["MK_OLD"]}}
    client = {"text": f"#!{sys.executable}{FAKE_CLIENT}", "executable": True}
    write_files(tmp_path, {"claude": client, "cases.jsonl": json.dumps(case) + "\n"})
    command = [
        sys.executable,
        checkout / "scripts/record_cases.py",
        "--client",
        tmp_path / "claude",
        "--cases",
        tmp_path / "cases.jsonl",
    ]

    first = subprocess.run([*command, "--write"], capture_output=True, text=True)
    assert (first.returncode, first.stdout.splitlines()[:3]) == (
        1,
        ["one", '  - startup: "MK_OLD"', '  + startup: "MK_NEW"'],
    )
    assert read_cases(tmp_path / "cases.jsonl")[0]["observed"] == {
        "startup": ["MK_NEW"],
        "after_reads": ["MK_READ"],
        "never": ["MK_UNREAD"],
        "memory": [{"path": "CLAUDE.md", "text": "MK_NEW"}],
        "listing": [],
    }
    assert subprocess.check_output(command, text=True) == "0 of 1 cases changed\n"
