"""From a command line, a `source` or an import to the script that it names."""

import posixpath
import re
import sys
from typing import Any

from claude_lint.hooks import forms, programs
from claude_lint.hooks.facts import STDERR, STDIN, STDOUT, fact
from claude_lint.hooks.flow import Flow
from claude_lint.hooks.injection import BrokenScript
from claude_lint.hooks.languages import facts_of
from claude_lint.hooks.trace import INSTALLED_FOLDERS, ROOT
from claude_lint.hooks.values import ARGUMENT, Gap, LimitError, Odds, Outside, Status, Value, has_gap, is_gap
from claude_lint.source import BOM, LINE_BREAK, Source
from claude_lint.syntax.wrappers import wrapper_length

INTERPRETERS = {
    **dict.fromkeys(("sh", "bash", "zsh", "dash", "ksh"), "bash"),
    **dict.fromkeys(("python", "py"), "python"),
    **dict.fromkeys(("node", "nodejs", "bun", "deno", "tsx", "ts-node"), "javascript"),
    **dict.fromkeys(("pwsh", "powershell"), "powershell"),
}
INLINE_FLAGS = {"bash": "-[a-z]*c", "python": "-[A-Za-z]*c", "javascript": "-e|-*eval", "powershell": "-[cC](ommand)?"}
VALUED_FLAG = (
    r"(?i:--(with|python|project|directory|cwd|from|package|env-file|extra|require|import|loader|config)"
    r"|-(executionpolicy|ep|windowstyle))|-[XWr]|-[a-z]*o"
)
NODE_MODULES = ("fs", "path", "os", "url", "util", "child_process", "crypto", "readline", "process", "http", "https")
HOME_FOLDER = r"(?:[A-Za-z]:)?/(?:Users|home)/(?!(?:user|node|vscode|runner|linuxbrew|ubuntu|codespace|Shared)/)[^/]+/"
MAX_SCRIPT_CHARS = 131_072
UNREAD = "the module "


def start(flow: Flow, argv: list[str]) -> Value:
    """Follow a program, with the streams of the command that starts it."""
    name = posixpath.basename(argv[0]).removesuffix(".exe")
    if name in ("uv", "bun") and (folder := re.search(r"\0--(?:directory|cwd)[=\0]([^\0]+)", "\0".join(argv))):
        flow.set("$PWD", [flow.absolute(folder[1])])
    if (length := wrapper_length([name, *argv[1:]]) or int(name == "xargs")) and argv[length:]:
        rest = argv[length:]
        while rest and re.match(r"-|\w+=|\d[\d.]*[smh]?$|\{\}", rest[0]):
            rest = rest[2:] if re.fullmatch(VALUED_FLAG, rest[0]) else rest[1:]
        is_python = name == "uv" and rest and rest[0].endswith(".py")
        return flow.visit(fact("command", *["python"] * bool(is_python), *rest))
    path = flow.locate(flow.absolute(argv[0])) if "/" in argv[0] else None
    is_own = path is not None and not (INSTALLED_FOLDERS & set(path.split("/")) and "bin" in path)
    if (language := INTERPRETERS.get(name.rstrip("0123456789."))) and not is_own:
        return _interpret(flow, language, argv)
    if is_own:
        return _start_directly(flow, argv)
    note_personal(flow, argv[0])
    if name == "eval" or (name == "trap" and not re.match(r"rm |kill |exit|-|$", "".join(argv[1:2]))):
        flow.doubt = f"`{name}`"
    return programs.pretend(flow, [name, *argv[1:]])


def _start_directly(flow: Flow, argv: list[str]) -> Value:
    path = _script(flow, argv[0])
    if path is None:
        return _unread(flow, argv[0])
    if path.endswith((".ps1", ".cmd", ".bat", ".exe")):
        return _interpret(flow, "powershell", ["pwsh", *argv]) if path.endswith(".ps1") else _unread(flow, path)
    first_line = flow.source(path).text[:256].partition("\n")[0]
    is_shebang = first_line.removeprefix(BOM).startswith("#!")
    if not flow.tree.is_executable(path) and not flow.mentions("chmod"):
        _note_broken(flow, BrokenScript(path, "not-executable"))
    elif is_shebang and (first_line[0] == BOM or first_line[-1] == "\r"):
        _note_broken(flow, BrokenScript(path, "bom" if first_line[0] == BOM else "crlf"))
    words = [posixpath.basename(word) for word in first_line.split()] if is_shebang else ["sh"]
    languages = (INTERPRETERS.get("python" if word == "uv" else word.rstrip("0123456789.")) for word in words)
    language = next(filter(None, languages), None)
    return _follow_file(flow, language, path, argv[1:]) if language else _unread(flow, path)


def _interpret(flow: Flow, language: str, argv: list[str]) -> Value:
    rest = argv[1:]
    while rest and rest[0] != "-" and (rest[0].startswith("-") or rest[0] in ("run", "eval")):
        flag, *rest = rest
        if rest and re.fullmatch(INLINE_FLAGS[language], flag):
            return follow_text(flow, language, rest[0], rest[1 + (language == "bash") :])
        if flag == "-m" and rest and _is_file(flow, module := rest[0].replace(".", "/") + ".py"):
            rest = [module, *rest[1:]]
        elif flag in ("-m", "-V", "-v", "--version", "--test", "-p", "--check", "-n"):
            return programs.pretend(flow, rest if flag == "-m" and rest else [posixpath.basename(argv[0]), *argv[1:]])
        elif re.fullmatch(VALUED_FLAG, flag):
            rest = rest[1:]
    if not rest or rest[0] == "-":
        return follow_text(flow, language, forms.read(flow, STDIN) or "", rest[1:])
    written = rest[0] + ".js" if language == "javascript" and _is_file(flow, rest[0] + ".js") else rest[0]
    if language == "javascript" and not set(written) & set("./") and not has_gap(written):
        return programs.pretend(flow, [posixpath.basename(argv[0]), *rest])
    path = _script(flow, written)
    return _follow_file(flow, language, path, rest[1:]) if path else _unread(flow, written)


def _is_file(flow: Flow, written: str) -> str | None:
    path = flow.locate(flow.absolute(written))
    return path if path and flow.tree.is_file(path) else None


def _script(flow: Flow, written: str) -> str | None:
    """The tree path of a script that is there. What is wrong with its name is noted."""
    path = flow.locate(flow.absolute(written))
    is_relative = flow.line is None and not written.startswith("/") and not has_gap(written) and not flow.get("$PWD")
    if path and flow.tree.is_file(path):
        flow.relative_paths += [written] * is_relative
        return path
    plugin = flow.invocation.plugin_root
    if is_relative and plugin is not None and flow.tree.is_file(flow.tree.join(plugin, written)):
        _note_broken(flow, BrokenScript(posixpath.normpath(written), "beside"))
    elif path and not (flow.tree.kind(path) or flow.may_appear(path) or flow.tree.would_ignore(path)):
        _note_broken(flow, BrokenScript(path, "missing"))
    note_personal(flow, written)
    return None


def expect(flow: Flow, paths: list[str]) -> None:
    """A plugin ships all that it has, so a file that it reads from its own folder must be there."""
    root = flow.mounted(flow.invocation.plugin_root or ".")
    for path in paths if flow.invocation.is_in_plugin else ():
        if path.startswith(root + "/") and "*" not in path:
            _script(flow, path)


def note_personal(flow: Flow, written: str) -> None:
    if re.match(HOME_FOLDER, written) and written in "".join(flow.texts[:1]):  # not by way of $HOME
        own = "".join(written.partition("/.claude/")[1:])
        is_here = own and _is_file(flow, ROOT + own) and not re.fullmatch(HOME_FOLDER + re.escape(own[1:]), written)
        _note_broken(flow, BrokenScript(own[1:], "absolute") if is_here else BrokenScript(written, "personal"))


def _note_broken(flow: Flow, script: BrokenScript) -> None:
    # What a script goes on to start may be optional, unless it is a plugin's own and no error is hidden.
    is_unshipped = script.fault == "missing" and flow.invocation.is_in_plugin
    is_needed = flow.line is None or (is_unshipped and flow.routes[STDERR] == STDERR)
    is_own_copy = script.fault != "personal" and flow.tree.is_personal(script.path)
    if is_needed and not flow.is_conditional and not is_own_copy:
        flow.broken_script = flow.broken_script or script


def _unread(flow: Flow, name: str) -> Value:
    flow.write(STDOUT, [flow.mark(Gap(name.removeprefix(ROOT + "/")))])
    flow.doubt = "a script that was not read"
    return [Status(Odds.NO if flow.broken_script else Odds.MAYBE, None)]


def _facts(flow: Flow, language: str, text: str, source: Source | None = None) -> Any:
    if len(text) > MAX_SCRIPT_CHARS or len(flow.scopes) > 24:
        raise LimitError("a very long script")
    flow.spend(len(text) // 50)
    flow.texts.append(text := LINE_BREAK.sub("\n", text.removeprefix(BOM)))
    flow.scripts += [source.path] if source else []
    is_typed = source and language == "javascript" and source.path.endswith("ts")
    facts = None if is_gap(text) else facts_of("typescript" if is_typed else language, text)
    flow.doubt = f"{language} that is computed or does not parse" if facts is None else flow.doubt
    return facts


def _names(file: str, is_main: bool) -> dict[str, Value]:
    names = dict.fromkeys(("__file__", "__filename", "$0", "$BASH_SOURCE"), file)
    names |= {"__dirname": posixpath.dirname(file), "__name__": "__main__" if is_main else file}
    return {name: [text] for name, text in names.items()} | {"exports": [{}]}


def follow_text(flow: Flow, language: str, text: str, arguments: list[str], source: Source | None = None) -> Value:
    flow.has_arguments |= flow.line is None and bool(arguments)
    if flow.line is None and not arguments:
        arguments = [flow.short(ARGUMENT, usual="")]
    names = _names(flow.mounted(source.path) if source else flow.absolute("inline"), is_main=True)
    with flow.within(script=source, modules={}):
        return flow.process(_facts(flow, language, text, source), names | {"$@": [arguments], "exit code": [0]})


def _follow_file(flow: Flow, language: str, path: str, arguments: list[str]) -> Value:
    source, broken = flow.source(path), flow.broken_script
    if flow.line is None and broken and broken.path != path:
        flow.broken_script = None  # as in `a.sh || b.sh`
    return follow_text(flow, language, source.text, arguments, source)


def sourced(flow: Flow, written: str) -> Value:
    if not (path := _script(flow, written)):
        flow.doubt = flow.doubt if re.search("env|activate", written) else "a script that was not read"
        return [Status(Odds.MAYBE)]
    source, outer = flow.source(path), flow.get("$BASH_SOURCE") or [""]
    flow.set("$BASH_SOURCE", [flow.mounted(path)])
    with flow.within(script=source, line=flow.line):
        flow.until("return", _facts(flow, "bash", source.text, source))
    flow.set("$BASH_SOURCE", outer)
    return [Status(Odds.MAYBE)]


def imported(flow: Flow, named: Value, members: Value | None = None) -> Value:
    """A module is a record of what it defines. Only Python names a member, which may be empty."""
    name, member = flow.text(named[-1]), members[-1] if members else None
    folder = flow.text(flow.get("__dirname"))
    top = re.split("[./]", name.removeprefix("node:"))[0]
    if top in (NODE_MODULES if member is None else sys.stdlib_module_names):
        return forms.member(flow, [Outside(top)], [member]) if member else [Outside(top)]
    if member is None:
        stem = posixpath.join(folder, name)
        files = [stem + end for end in ("", ".js", ".cjs", ".ts", "/index.js")] + [stem.removesuffix(".js") + ".ts"]
    else:
        stems = [f"{base}/{name.replace('.', '/')}" for base in (folder, f"{folder}/..", f"{folder}/lib", ".")]
        files = [stem + end for stem in stems for end in (f"/{member}.py", ".py", "/__init__.py")]
    path = next(filter(None, (_is_file(flow, file) for file in files)), None)
    if path is None or path.endswith(".json"):
        return [forms.parsed(flow, flow.source(path).text) if path else flow.mark(Gap(UNREAD + name))]
    if path not in flow.modules:
        flow.modules[path] = [flow.mark(Gap(UNREAD + name))]  # for a cycle
        flow.modules[path] = _module(flow, "javascript" if member is None else "python", flow.source(path))
    is_whole = not member or path.endswith(f"/{member}.py")
    return flow.modules[path] if is_whole else forms.member(flow, flow.modules[path], [member])


def _module(flow: Flow, language: str, source: Source) -> Value:
    scope = next(flow.numbers)
    with flow.within(scopes=(scope, *flow.scopes), script=source, line=flow.line):
        for name, value in _names(flow.mounted(source.path), is_main=False).items():
            flow.set(name, value, True)
        flow.until("return", _facts(flow, language, source.text, source))
    defined = {name: value[-1] for (owner, name), value in flow.state.variables.items() if owner == scope}
    return [defined["exports"] or defined]
