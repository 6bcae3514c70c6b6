import json
import shutil
import subprocess
import sys

import pytest
from case_files import write_files
from record_request import Probe, change_between, switch_probes
from request_parts import parts_in

from claude_lint.client.request import changed, recording
from claude_lint.tokens import counter

# A client with one tool, whose description is longer on a terminal.
FAKE_CLIENT = """
import json, os, sys, urllib.request

tool = {"name": "Bash", "description": "Runs it. " * (20 if sys.stdin.isatty() else 10), "input_schema": {}}
system = [{"text": text} for text in ("cc_version=9.8.7.1", "You help.", "Work in " + os.getcwd())]
body = {"model": "claude-opus-5-6", "system": system, "tools": [tool], "messages": [{"content": "hello"}]}
urllib.request.urlopen(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", json.dumps(body).encode()).read()
"""


def test_a_request_is_cut_into_parts():
    listings = "Some deferred tools:\nWebFetch\n\nThe agent types:\n- Plan: Plans.\n\nThese skills are available:\n\n"
    request = {
        "model": "claude-opus-5-6",
        "system": [{"text": "billing"}, {"text": "Who."}, {"text": "The prompt."}],
        "tools": [{"name": "Later", "defer_loading": True}],
        "messages": [{"content": [{"text": listings + "- loop: One.\nTwo.\n- run: Runs.\n</end>"}]}],
    }
    parts, count = parts_in(request), counter("claude")
    assert (parts["skill:loop"], parts["agent:Plan"]) == (count("- loop: One.\nTwo.") + 1, count("- Plan: Plans.") + 1)
    assert {"deferred:WebFetch", "skill:run"} <= parts.keys()
    assert sum(parts.values()) == sum(map(count, ["Who.", "The prompt.", request["messages"][0]["content"][0]["text"]]))


def test_a_recorded_change_leads_from_one_request_to_the_other():
    before, after = {"grows": 5, "goes": 7, "stays": 1}, {"grows": 9, "stays": 1, "comes": 3}
    change = change_between(before, after)
    assert changed(before, [change]) == after
    assert changed(before, [change, change]) == {**after, "grows": 13}


def test_every_switch_has_been_recorded():
    names = [name for name, _, _ in switch_probes(Probe("opus", None))]
    assert all(list(mode["switches"]) == names for modes in recording()["profiles"].values() for mode in modes.values())


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
def test_recording_shows_what_changed_and_can_store_it(checkout, tmp_path):
    write_files(tmp_path, {"claude": {"text": f"#!{sys.executable}{FAKE_CLIENT}", "executable": True}})
    sizes = shutil.copy(checkout / "claude_lint/client/request.json", tmp_path)
    flags = ["--client", tmp_path / "claude", "--sizes", sizes, "--only", "claude-opus-5-6", "--write"]
    run = subprocess.run(
        [sys.executable, checkout / "scripts/record_request.py", *flags], capture_output=True, text=True
    )
    assert (run.returncode, run.stdout.splitlines()[-1]) == (1, "1 of 1 changed")

    stored = json.loads((tmp_path / "request.json").read_bytes())
    model, profile = stored["models"]["claude-opus-5-6"], stored["profiles"]["short"]
    interactive, printed = (
        changed(profile[mode]["parts"], [model[mode]["short"]]) for mode in ("interactive", "print")
    )
    assert stored["client"] == "9.8.7"
    assert printed["prompt:system prompt"] == counter("claude")("Work in /home/dev/shop")
    assert interactive["tool:Bash"] > printed["tool:Bash"]
