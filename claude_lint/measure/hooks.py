"""Running a hook once, as Claude Code would, and keeping nothing of its output but the size."""

import json
import shlex
import subprocess
import sys
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

from claude_lint.client import events
from claude_lint.hooks.delivery import capped, deliver
from claude_lint.ledger.sources.hooks import header_of
from claude_lint.ledger.sources.measured_hooks import MeasurableHook
from claude_lint.measure import relay
from claude_lint.measure.launch import Answer, Surroundings
from claude_lint.measure.secrets import shown
from claude_lint.project.records import HookRecord
from claude_lint.syntax.matchers import may_match
from claude_lint.tokens import in_both_vocabularies

_PROMPT = "Describe this project."


def name_of(hook: MeasurableHook) -> str:
    """Its event and whole command, without secrets."""
    event, command, args = hook.invocation.event, hook.invocation.command, hook.invocation.args
    return f"{event}: {shown([command], is_script=True)[0] if args is None else shlex.join(shown([command, *args]))}"


def run_hook(hook: MeasurableHook, seconds: float) -> Answer[HookRecord]:
    seconds = min(seconds, hook.run.hook.handler.get("timeout").number or seconds)
    with tempfile.TemporaryDirectory(prefix="claude-lint-", ignore_cleanup_errors=True) as scratch:
        try:
            ending, stdout = _run(hook, Path(scratch), seconds)
        except (OSError, ValueError):  # the system refuses its command or its variables
            ending, stdout = relay.UNRUNNABLE, ""
    if ending != f"{relay.EXITED} 0":
        return Answer(None, relay.failure_in(ending) or f"it did not finish within {seconds:g} s")
    delivery = deliver(hook.invocation, 0, stdout, "")
    sent = header_of(hook.run.hook, delivery.channel) + capped(delivery.text) if delivery.text else ""
    identity = (hook.invocation.event, hook.position, hook.command_digest, hook.scripts_digest)
    return Answer(HookRecord(*identity, in_both_vocabularies(sent)))


def _run(hook: MeasurableHook, scratch: Path, seconds: float) -> tuple[str, str]:
    """The relay's last word, which is empty after a timeout, and what the hook printed."""
    around = Surroundings.of(hook.project, hook.run.entry.origin)
    around.prepare()
    given, printed = scratch / "input.json", scratch / "output"
    given.write_text(json.dumps(_input(hook, around.folder, scratch / "transcript.jsonl")) + "\n")
    is_start = hook.invocation.event == events.SESSION_START
    environment = around.environment | ({"CLAUDE_ENV_FILE": str(scratch / "env.sh")} if is_start else {})
    command = [sys.executable, *relay.arguments(_command(hook, around), str(given))]
    with (
        printed.open("wb") as output,
        subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.PIPE,
            cwd=around.folder,
            env=environment,
            start_new_session=True,
        ) as process,
    ):
        assert process.stdin and process.stderr
        with suppress(subprocess.TimeoutExpired):
            process.wait(seconds)
        ending = "" if process.returncode is None else process.stderr.readline().decode().strip()
        process.stdin.close()
        process.wait()
    return ending, printed.read_bytes().decode("utf-8", "replace")


def _command(hook: MeasurableHook, around: Surroundings) -> list[str]:
    invocation = hook.invocation
    if invocation.args is not None:
        return [around.filled(word) for word in (invocation.command, *invocation.args)]
    if invocation.is_powershell:
        return ["pwsh", "-NoProfile", "-Command", around.filled(invocation.command)]
    return ["bash" if sys.platform == "win32" else "/bin/sh", "-c", invocation.command]


def _input(hook: MeasurableHook, folder: str, transcript: Path) -> dict[str, str]:
    transcript.touch()
    event = hook.invocation.event
    fields = {"session_id": str(uuid.uuid4()), "transcript_path": str(transcript), "cwd": folder}
    if event == events.PROMPT_SUBMIT:
        own = {"prompt_id": str(uuid.uuid4()), "permission_mode": "default", "prompt": _PROMPT}
    else:
        sources = events.EVENTS[event].matches
        own = {"source": next(source for source in sources if may_match(hook.run.hook.matcher.string, source))}
    return {**fields, "hook_event_name": event, **own}
