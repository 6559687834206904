"""The programs that start other programs, and what each would start."""

from __future__ import annotations

from agentgate_hooks.shell.commands import UNKNOWN, Command, Launch, program_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "pwsh", "powershell"))
# Each wrapper's options that take a value, and how many more words come before the command.
WRAPPERS = {
    **dict.fromkeys(("builtin", "command", "nohup", "setsid", "unbuffer", "busybox", "chronic"), ("", 0)),
    **dict.fromkeys(("noglob", "nocorrect"), ("", 0)),
    "repeat": ("", 1),
    **dict.fromkeys(("{", "!", "do", "then", "else", "coproc"), ("", 0)),
    "exec": ("-a", 0),
    "time": ("-f -o --format --output", 0),
    "nice": ("-n --adjustment", 0),
    "ionice": ("-c -n --class --classdata", 0),
    "stdbuf": ("-i -o -e", 0),
    "caffeinate": ("-t -w", 0),
    "timeout": ("-k -s --kill-after --signal", 1),
    "gtimeout": ("-k -s --kill-after --signal", 1),
    "taskset": ("", 1),
    "flock": ("-w -E --timeout --wait", 1),
    "env": ("-u -C -S --unset --chdir --split-string", 0),
    "sudo": ("-u -g -h -p -C -D -R -T -U --user --group --chdir", 0),
    "doas": ("-u -C", 0),
    "uvx": ("-p -w --from --with --python --index --index-url", 0),
    "npx": ("-p --package", 0),
}
_RUNNERS = {
    **dict.fromkeys(("uv", "poetry", "pipenv", "pdm", "hatch", "pipx", "conda", "pixi", "rye"), "run"),
    **dict.fromkeys(("bundle", "pnpm", "npm", "yarn", "mise"), "exec"),
}
_RUNNER_VALUES = "-p -w -n --from --with --python --spec --directory --project --package --group --extra --name"
_XARGS_VALUES = "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-lines"
_TAKE_SCRIPTS = frozenset(("watch", "su", "script", "entr", "hyperfine", "tmux", "screen", "nix-shell", "parallel"))
_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
NOT_TRANSPARENT = frozenset(("sudo", "doas", "uvx", "npx", "find", *_RUNNERS, *_TAKE_SCRIPTS))


def is_launcher(name: str) -> bool:
    return name in WRAPPERS or name in _OTHERS


def launches(command: Command, written: Mapping[str, str]) -> list[Launch]:
    """Return what a command starts. `written` has the text of the files that the line itself wrote."""
    if command.name in SHELLS:
        return _shell(command, written)
    if command.name in WRAPPERS:
        return _wrapper(command)
    if command.name in _OTHERS:
        return _OTHERS[command.name](command)
    if "/" in command.words[0] and (script := written.get(command.path(command.words[0]))):
        return [Launch(command.words[1:], script=script)]
    return []


def split_options(words: list[str], valued: str, stop_after: str = "") -> tuple[dict[str, str], list[str]]:
    """Return the leading options with their values, and the words after them.

    `valued` lists the options that take a value. `stop_after` is one more, after which the options end.
    """
    options: dict[str, str] = {}
    takes, at = [*valued.split(), stop_after], 0
    while at < len(words) and words[at].startswith("-") and stop_after not in options:
        word, at = words[at], at + 1
        if word == "--":
            break
        name, equals, value = word.partition("=")
        if not word.startswith("--"):
            last = next((n for n in range(1, len(word)) if f"-{word[n]}" in takes), len(word) - 1)
            options.update({f"-{letter}": "" for letter in word[1:last]})
            name, equals, value = f"-{word[last]}", word[last + 1 :], word[last + 1 :]
        if name in takes and not equals:
            value, at = "".join(words[at : at + 1]), at + 1
        options[name] = value
    return options, words[at:]


def option_values(words: list[str], options: tuple[str, ...]) -> list[str]:
    """Return the values of these options wherever they stand, given as `OPTION VALUE` or `OPTION=VALUE`."""
    spaced = [words[at + 1] for at, word in enumerate(words[:-1]) if word in options]
    return spaced + [word.partition("=")[2] for word in words if "=" in word and word.partition("=")[0] in options]


def _wrapper(command: Command) -> list[Launch]:
    valued, skipped = WRAPPERS[command.name]
    options, words = split_options(command.words[1:], valued)
    words, variables = words[skipped:], {}
    if command.name == "command" and ("-v" in options or "-V" in options):
        return []
    if command.name == "flock" and words[:1] in (["-c"], ["--command"]):
        return [Launch(script=" ".join(words[1:]))]
    while words and "=" in words[0] and words[0].partition("=")[0].isidentifier():
        name, _, variables[name] = words.pop(0).partition("=")
    folder = options.get("--chdir") or options.get("-C" if command.name == "env" else "-D")
    if script := options.get("-S" if command.name == "env" else "") or options.get("--split-string"):
        return [Launch(words, script=f'{script} "$@"', folder=folder, variables=variables)]
    return [Launch(words, folder=folder, variables=variables)] if words else []


def _runner(command: Command) -> list[Launch]:
    before, words = split_options(command.words[1:], _RUNNER_VALUES)
    words = words[1:] if words[:1] == ["tool"] else words
    if words[:1] != [_RUNNERS[command.name]]:
        return []
    options, words = split_options(words[1:], _RUNNER_VALUES)
    words = ["python", "-m", *words] if "-m" in options or "--module" in options else words
    return [Launch(words, folder={**before, **options}.get("--directory"))] if words else []


def _shell(command: Command, written: Mapping[str, str]) -> list[Launch]:
    words, flags = command.words[1:], ""
    while words and words[0][:1] in ("-", "+"):
        word = words.pop(0)
        if word.lower() in ("--command", "-command"):
            flags += "c"
        elif word in ("--rcfile", "--init-file") or (word[1:2] != "-" and word[-1] in "oO"):
            words = words[1:]
        flags += word[1:] if word[0] == "-" and word[1:].islower() and word[1] != "-" and len(word) < 7 else ""
    strict = "set -e\n" if "e" in flags else ""
    if "n" in flags:
        return []
    if "c" in flags:
        return [Launch(words[2:], script=strict + words[0])] if words else []
    if words and "s" not in flags and words[0] != "/dev/stdin":
        script = UNKNOWN if UNKNOWN in words[0] else written.get(command.path(words[0]))
        return [Launch(words[1:], script=strict + script)] if script else []
    return [Launch(words, script=strict + command.stdin)] if command.stdin else []


def _xargs(command: Command) -> list[Launch]:
    options, words = split_options(command.words[1:], _XARGS_VALUES)
    marker = options.get("-I") or options.get("-J") or options.get("--replace")
    if not marker and any(word.startswith(("-i", "--replace")) for word in command.words[1 : -len(words) or None]):
        marker = "{}"
    fed = UNKNOWN if command.stdin is None or "-a" in options or "--arg-file" in options else command.stdin
    plain = not any(char in fed for char in f"{UNKNOWN}'\"\\") and not {"-0", "-d", "--null", "--delimiter"} & {
        *options
    }
    if not words:
        return []
    if marker:
        items = fed.splitlines() if plain and fed.count("\n") < 50 else [UNKNOWN]
        return [Launch([word.replace(marker, item.strip()) for word in words], repeats=True) for item in items]
    if plain and options.get("-n") == "1" and len(fed.split()) < 50:
        return [Launch([*words, item], sure=False) for item in fed.split()]
    return [Launch([*words, *(fed.split() if plain else [UNKNOWN])], repeats=True)]


def _find(command: Command) -> list[Launch]:
    found, words = [], command.words
    for start in (at for at, word in enumerate(words) if word in _FIND_ACTIONS):
        end = next((at for at in range(start, len(words)) if words[at] in (";", "+")), len(words))
        inner = [word.replace("{}", UNKNOWN) for word in words[start + 1 : end]]
        if inner:
            found.append(Launch(inner, folder=UNKNOWN if words[start].endswith("dir") else None, repeats=True))
    return found


def _scripts(command: Command) -> list[Launch]:
    """Programs whose options are too many to follow: any argument with a blank in it may be shell text."""
    words = command.words[1:]
    if command.name == "parallel":
        words = [word.replace("{}", UNKNOWN) for word in words[: words.index(":::") if ":::" in words else None]]
        words += [UNKNOWN]
    start = next((at for at, word in enumerate(words) if program_name(word) in ("git", "agentgate")), None)
    found = [] if start is None else [Launch(words[start:], repeats=True)]
    tail = f" {UNKNOWN}" if command.name == "parallel" else ""
    return found + [Launch(script=word + tail, repeats=True) for word in words[:start] if " " in word]


_OTHERS: dict[str, Callable[[Command], list[Launch]]] = {
    **dict.fromkeys(_RUNNERS, _runner),
    **dict.fromkeys(_TAKE_SCRIPTS, _scripts),
    "xargs": _xargs,
    "find": _find,
}
