"""Child processes, in Python and Node."""

import shlex

from claude_lint.hooks import files
from claude_lint.hooks.evaluator import Run, define, primitive
from claude_lint.hooks.gaps import Gap
from claude_lint.hooks.library import launch
from claude_lint.hooks.program import External, Value
from claude_lint.hooks.values import Function, JumpError, Stream


def _child(run: Run, command: Value, stdout: Stream | None, stderr: Stream | None, options: Value) -> dict[str, Value]:
    """Start a command. A stream that is None is captured."""
    argv = [run.show(word) for word in command] if isinstance(command, list) else ["sh", "-c", command]
    process, captured, errors = run.process.fork(), Stream(), Stream()
    process.folder = files.absolute(run, options.get("cwd") or ".")
    process.streams = {0: Stream(run.show(options.get("input") or "")), 1: stdout or captured, 2: stderr or errors}
    if options.get("stderr") == External("subprocess.STDOUT"):
        process.streams[2] = process.streams[1]
    with run.inside(run.scope, process):
        status = launch.spawn(run, argv)
    message = run.mark(Gap("an error message", chars=200), str(argv))
    error_text = errors.text or (message if status else "")
    result: dict[str, Value] = {
        "stdout": captured.text,
        "output": captured.text,
        "stderr": error_text,
        "message": message,
    }
    result |= dict.fromkeys(("returncode", "status", "code"), status)
    if options.get("check") and run.is_true(status):
        raise JumpError("raise", result)
    return result


@primitive("subprocess.run subprocess.Popen")
def run_process(run: Run, args: Value, **options: Value) -> dict[str, Value]:
    def stream(name: str, number: int) -> Stream | None:
        given = options.get(name)
        if options.get("capture_output") or given == External("subprocess.PIPE"):
            return None
        return given if isinstance(given, Stream) else Stream() if given else run.process.streams[number]

    return _child(run, args, stream("stdout", 1), stream("stderr", 2), options)


@primitive("subprocess.check_output subprocess.getoutput")
def check_output(run: Run, args: Value, **options: Value) -> Value:
    return _child(run, args, None, run.process.streams[2], options | {"check": True})["stdout"]


@primitive("child_process.spawnSync child_process.spawn")
def spawn_sync(run: Run, program: str, *rest: Value, check: bool = False, is_line: bool = False) -> dict[str, Value]:
    arguments = next((value for value in rest if isinstance(value, list)), [])
    options = next((value for value in rest if isinstance(value, dict)), {})
    stdio = options.get("stdio")
    streams = [
        run.process.streams[number] if mode == "inherit" else Stream() if mode == "ignore" else None
        for number, mode in enumerate(stdio if isinstance(stdio, list) else [stdio] * 3)
    ]
    command = run.join([program, *arguments], " ") if is_line or options.get("shell") else [program, *arguments]
    return _child(run, command, streams[1], streams[2], options | {"check": check})


@primitive("child_process.exec child_process.execFile")
def exec_then(run: Run, *words: Value) -> Value:
    callback = words[-1] if isinstance(words[-1], Function) else None
    result = spawn_sync(run, *words, check=callback is None, is_line=True)
    if callback:
        run.call(callback, [result if run.is_true(result["status"]) else None, result["stdout"], result["stderr"]])
    return result


define(
    {
        "shlex.split": lambda run, line: shlex.split(line[:2000]),
        "os.system subprocess.call subprocess.check_call": lambda run, args, **options: run_process(
            run, args, **options
        )["status"],
        "os.popen": lambda run, line: Stream(_child(run, line, None, None, {})["stdout"]),
        ".communicate": lambda run, child: [child["stdout"], child["stderr"]],
        "child_process.execFileSync": lambda run, *words: spawn_sync(run, *words, check=True)["stdout"],
        "child_process.execSync": lambda run, *words: spawn_sync(run, *words, check=True, is_line=True)["stdout"],
    }
)
