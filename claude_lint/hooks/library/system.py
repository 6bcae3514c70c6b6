"""Streams, files, child processes and imports, as Python and Node name them."""

import posixpath
import shlex
import sys
from collections.abc import Callable

from claude_lint.hooks import files
from claude_lint.hooks.evaluator import Run, define, primitive
from claude_lint.hooks.gaps import Gap, has_gap, unknown
from claude_lint.hooks.library import data, launch, strings
from claude_lint.hooks.program import Const, External, Lambda, Name, Value, op
from claude_lint.hooks.values import Function, JumpError, Path, Scope, Stream

NODE_MODULES = "fs path os child_process process url util readline crypto http https events assert module"
NODE_ENDINGS = ("", ".js", ".cjs", ".mjs", ".ts", ".json", "/index.js", "/index.ts")


@primitive("print")
def print_values(run: Run, *values: Value, sep: str = " ", end: str = "\n", file: Value = None) -> None:
    if file is None or isinstance(file, Stream):
        run.write(run.join(values, sep) + end, file)


@primitive("console.log console.info console.debug")
def log(run: Run, *values: Value, stream: int = 1) -> None:
    rest = list(values[1:])
    first = [strings.printf(run, values[0], rest)] if rest and isinstance(values[0], str) else values[:1]
    print_values(run, *first, *rest, file=run.process.streams[stream])


@primitive("sys.exit exit quit os._exit process.exit Deno.exit")
def leave(run: Run, status: Value = None) -> None:
    if isinstance(status, str) and (len(status) > 1 or not has_gap(status)):
        run.write(status + "\n", run.process.streams[2])
        status = 1
    raise JumpError("exit", status)


@primitive(".read_text .read_bytes fs.readFileSync fs.promises.readFile Deno.readTextFile Deno.readTextFileSync")
def read_file(run: Run, path: Value) -> str:
    text = run.process.streams[0].read() if path == 0 or isinstance(path, Stream) else files.read(run, path)
    if text is None:
        raise JumpError("raise", run.word("a missing file"))
    return text.replace("\r\n", "\n") if run.process.language == "python" else text


@primitive("fs.readFile")
def read_file_then(run: Run, path: Value, *rest: Value) -> Value:
    is_there = path == 0 or files.exists(run, path)
    return run.call(rest[-1], [None, read_file(run, path)] if is_there else [run.word("a missing file")])


@primitive("open io.open .open Bun.file")
def open_file(run: Run, file: Value, mode: str = "r") -> Stream:
    if set(mode) & set("wax"):
        return files.writer(run, file, append="a" in mode)
    return Stream(read_file(run, file))


@primitive(".write_text fs.writeFileSync fs.promises.writeFile fs.writeSync")
def write_file(run: Run, path: Value, text: Value) -> None:
    run.write(run.show(text), run.process.streams[path] if isinstance(path, int) else files.writer(run, path))


@primitive(".write .writelines")
def write(run: Run, stream: Value, text: Value, then: Value = None) -> None:
    if isinstance(stream, Stream):
        run.write(run.join(text) if isinstance(text, list) else run.show(text), stream)
    if isinstance(then, Function):
        run.call(then, [])


@primitive(".readline")
def read_line(run: Run, stream: Stream) -> str:
    line, newline, stream.text = stream.text.partition("\n")
    return run.narrow(line, 200, 1) + newline


@primitive(".on .once")
def listen(run: Run, source: Value, event: str, callback: Value) -> Value:
    if source is run.process.streams[0]:
        run.process.callbacks.append((event, callback))
    elif event != "error":
        run.give_up(f"a callback for `{event}`")
    return source


@primitive("Promise")
def promise(run: Run, executor: Value) -> Value:
    """A promise is its value: whatever it waits for happens at once."""
    results: list[Value] = []
    resolve = Function(Lambda(["value"], op(".push", Const(results), Name("value"))), run.scope)
    run.call(executor, [resolve, External("%ignore")])
    launch.run_callbacks(run)
    return results[0] if results else None


def _path_function(function: Callable[..., Value]) -> Callable[..., Value]:
    def apply(run: Run, path: str, *rest: Value) -> Value:
        return run.mark(run.gaps.widest(path), (function, path)) if has_gap(path) else function(path, *rest)

    return apply


@primitive("pathlib.Path pathlib.PurePath os.path.join path.join .joinpath")
def join_path(run: Run, *parts: Value) -> Path:
    texts = [run.show(part) for part in parts]
    joined = "/".join(texts) if run.process.language == "javascript" else posixpath.join("", *texts)
    return Path(joined if has_gap(joined) else posixpath.normpath(joined))


@primitive("os.path.abspath os.path.realpath path.resolve .resolve .absolute os.getcwd process.cwd pathlib.Path.cwd")
def resolve_path(run: Run, *parts: str) -> Path:
    return Path(files.absolute(run, posixpath.join("", *parts)))


@primitive("os.path.relpath .relative_to")
def relative_path(run: Run, path: str, start: str = ".") -> Path:
    return Path(path if has_gap(path) else posixpath.relpath(resolve_path(run, path), resolve_path(run, start)))


@primitive("=.parents")
def parents(run: Run, path: str) -> list[Path]:
    parts = path.split("/", 64)
    return [Path("/".join(parts[:end]) or "/") for end in range(len(parts) - 1, 0, -1)]


@primitive("os.listdir fs.readdirSync fs.promises.readdir")
def list_folder(run: Run, path: str = ".", options: Value = None) -> list[str]:
    if not files.exists(run, path, "folder"):
        raise JumpError("raise", run.word("a missing folder"))
    options = options if isinstance(options, dict) else {}
    if options.get("recursive"):
        return [relative_path(run, found, path) for found in files.glob(run, f"{path}/**/*")]
    return [join_path(run, path, name) if options.get("withFileTypes") else name for name in files.names(run, path)]


@primitive("os.walk .walk")
def walk(run: Run, top: str) -> list[Value]:
    def row(folder: str) -> list[Value]:
        if has_gap(folder):
            return [folder, [folder], [folder]]
        names = files.names(run, folder)
        folders = [name for name in names if files.exists(run, f"{folder}/{name}", "folder")]
        return [folder, folders, [name for name in names if name not in folders]]

    found = files.recursive_listing(run, "os.walk", lambda: [top, *files.descendants(run, top)])
    return [row(path) for path in found if has_gap(path) or files.exists(run, path, "folder")]


@primitive("fs.statSync fs.lstatSync fs.promises.stat .stat")
def stat(run: Run, path: str) -> Value:
    if not files.exists(run, path):
        raise JumpError("raise", run.word("a missing file"))
    size = run.word("a size", path) if has_gap(path) else data.length(run, files.read(run, path) or "")
    times = dict.fromkeys(("st_mtime", "mtime", "mtimeMs"), run.word("a time", path))
    tests = {
        f"is{name}": Const(files.exists(run, path, kind)) for name, kind in (("File", "file"), ("Directory", "folder"))
    }
    return {"size": size, "st_size": size, **times} | {n: Function(Lambda([], t), run.scope) for n, t in tests.items()}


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
    result = {"stdout": captured.text, "output": captured.text, "stderr": error_text, "message": message}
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


def _load(run: Run, path: str, language: str) -> Value:
    path = files.absolute(run, path)
    if path not in run.process.modules:
        scope = Scope()
        launch.prepare_module(scope, path, is_main=False)
        run.process.modules[path] = scope.variables if language == "python" else scope.variables["module"]
        with run.inside(scope):
            run.until("return", launch.lower_file(run, path, language))
    return run.process.modules[path]


def _is_module(run: Run, path: str) -> bool:
    return files.locate(run, path) is not None and files.exists(run, path, "file")


@primitive("%import")
def import_python(run: Run, name: str, importer: str, wanted: str = "") -> Value:
    """A module, or with `wanted` one name from it."""
    relative = name.lstrip(".").replace(".", "/")
    levels = len(name) - len(name.lstrip("."))
    if not levels and name.partition(".")[0] in sys.stdlib_module_names:
        return data.member(run, External(name), wanted) if wanted else External(name)
    folders = [posixpath.dirname(run.process.argv[0]), *map(run.show, run.process.import_folders)]
    for folder in [importer + "/.." * levels] if levels else folders:
        base = posixpath.join(folder, relative)
        if wanted and _is_module(run, f"{base}/{wanted}.py"):
            return _load(run, f"{base}/{wanted}.py", "python")
        for path in (f"{base}.py", f"{base}/__init__.py"):
            if _is_module(run, path):
                module = _load(run, path, "python")
                return module.get(wanted) if wanted else module
    return run.mark(unknown(name)._replace(is_foreign=True), wanted)


@primitive("%require")
def import_javascript(run: Run, name: str, folder: str) -> Value:
    builtin = name.removeprefix("node:")
    if builtin.partition("/")[0] in NODE_MODULES.split():
        return External(builtin.replace("/", "."))
    base = posixpath.join(folder, name)
    for path in (*(base + ending for ending in NODE_ENDINGS), base.removesuffix(".js") + ".ts"):
        if name.startswith((".", "/")) and _is_module(run, path):
            if path.endswith(".json"):
                return data.from_json(run, read_file(run, path))
            return _load(run, path, "typescript" if path.endswith("ts") else "javascript")["exports"]
    return run.mark(unknown(name)._replace(is_foreign=True))


define(
    {
        "=sys.stdin =process.stdin =Bun.stdin readline.createInterface": lambda run: run.process.streams[0],
        "=sys.stdout =process.stdout": lambda run: run.process.streams[1],
        "=sys.stderr =process.stderr": lambda run: run.process.streams[2],
        "=.buffer =.fd io.TextIOWrapper .setEncoding .resume": lambda run, stream: stream,
        "=sys.argv": lambda run: list(run.process.argv),
        "=process.argv": lambda run: ["node", *run.process.argv],
        "=sys.executable": lambda run: "python3",
        "=os.curdir": lambda run: ".",
        "=os.sep =path.sep": lambda run: "/",
        "=os.linesep =os.EOL": lambda run: "\n",
        "=sys.path": lambda run: run.process.import_folders,
        "console.error console.warn": lambda run, *values: log(run, *values, stream=2),
        "json.dump": lambda run, value, stream, indent=None: write(run, stream, run.to_json(value, indent)),
        "io.StringIO": lambda run, text="": Stream(text),
        ".read .text .getvalue": lambda run, stream, size=None: data.cut(run, stream.read(), 0, size),
        ".json": data.from_json,
        ".readlines": lambda run, stream: run.items(stream),
        "input": lambda run: run.process.streams[0].read(),
        "%ignore .isatty setTimeout clearTimeout process.on .flush .close .reconfigure": lambda run: None,
        ".then": lambda run, value, callback: run.call(callback, [value]),
        "asyncio.run Promise.resolve url.fileURLToPath os.fspath functools.cache": lambda run, value=None: value,
        "os.getenv os.environ.get Deno.env.get": lambda run, key, default=None: run.variable(key, default),
        "os.chdir process.chdir": lambda run, path: setattr(run.process, "folder", files.absolute(run, path)),
        "pathlib.Path.home os.homedir": lambda run: Path(files.HOME),
        "os.path.expanduser .expanduser": lambda run, path: Path(files.HOME + path[1:] if path[0] == "~" else path),
        "os.path.normpath path.normalize": join_path,
        "path.relative": lambda run, start, path: relative_path(run, path, start),
        "URL": lambda run, path, base: join_path(run, posixpath.dirname(base), path),
        "=.pathname =.path": _path_function(lambda path: path),
        "=.parent os.path.dirname path.dirname": _path_function(lambda path: Path(posixpath.dirname(path) or ".")),
        "=.name os.path.basename path.basename": _path_function(
            lambda path, ending="": posixpath.basename(path).removesuffix(ending)
        ),
        "=.stem": _path_function(lambda path: posixpath.splitext(posixpath.basename(path))[0]),
        "=.suffix path.extname": _path_function(lambda path: posixpath.splitext(path)[1]),
        "=.parts": _path_function(lambda path: path.split("/")),
        "os.path.splitext": _path_function(lambda path: list(posixpath.splitext(path))),
        ".with_name": _path_function(lambda path, name: Path(posixpath.join(posixpath.dirname(path), name))),
        ".with_suffix": _path_function(lambda path, suffix: Path(posixpath.splitext(path)[0] + suffix)),
        ".exists os.path.exists fs.existsSync": lambda run, path: files.exists(run, path),
        ".is_file .isFile os.path.isfile": lambda run, path: files.exists(run, path, "file"),
        ".is_dir .isDirectory os.path.isdir": lambda run, path: files.exists(run, path, "folder"),
        "os.path.getsize": lambda run, path: stat(run, path)["size"],
        ".iterdir os.scandir": lambda run, path=".": list_folder(run, path, {"withFileTypes": True}),
        "glob.glob glob.iglob fs.globSync": lambda run, pattern: files.glob(run, pattern),
        ".glob": lambda run, path, pattern: [*map(Path, files.glob(run, join_path(run, path, pattern)))],
        ".rglob": lambda run, path, pattern: run.apply(".glob", path, "**/" + pattern),
        "shutil.copyfileobj .pipe": lambda run, source, target: write(run, target, source.read()),
        "fs.createReadStream": lambda run, path: open_file(run, path),
        "shlex.split": lambda run, line: shlex.split(line[:2000]),
        "os.system subprocess.call subprocess.check_call": lambda run, args, **options: run_process(
            run, args, **options
        )["status"],
        "os.popen": lambda run, line: Stream(_child(run, line, None, None, {})["stdout"]),
        ".communicate": lambda run, child: [child["stdout"], child["stderr"]],
        "child_process.execFileSync": lambda run, *words: spawn_sync(run, *words, check=True)["stdout"],
        "child_process.execSync": lambda run, *words: spawn_sync(run, *words, check=True, is_line=True)["stdout"],
        "eval exec importlib.import_module runpy.run_path os.execvp os.execv": lambda run: run.give_up("dynamic code"),
    }
)
