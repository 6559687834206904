"""Find the project's files that a line executes, as opposed to those that it only reads."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from agentgate_hooks.shell import fast_split, launchers, rough
from agentgate_hooks.shell.commands import UNKNOWN, Command, program_name
from agentgate_hooks.shell.programs import INERT, INTERPRETERS, names

MAX_COMMANDS = 200
_SHELL_SCRIPTS = (".sh", ".bash", ".zsh", ".bats")
_SCRIPTS = (*_SHELL_SCRIPTS, ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".rb", ".pl", ".php", ".lua", ".go", ".t")
_RUN_THEIR_ARGUMENTS = names("bats coverage go jest mocha phpunit prove pytest rspec unittest vitest")
_READ_SCRIPTS = INERT | names("chmod git shellcheck shfmt")
"""These never run an argument, even one that is a script."""
_PROGRAM_FILE_OPTIONS = {
    **dict.fromkeys(("awk", "gawk", "sed", "grep", "egrep", "fgrep", "rg", "make", "just", "docker"), ("-f", "--file")),
    "jq": ("-f", "--from-file"),
    "java": ("-jar",),
}
"""The file after one of these options says what the program does."""
_LOADING_OPTIONS = ("-r", "--require", "--import", "--loader", "--rcfile")
_CONFIG_OPTIONS = ("-c", "--config", *_LOADING_OPTIONS[1:])
_FOLDER_OPTIONS = ("-C", "--directory", "--chdir", "--cwd")


def executed_files(text: str, *, with_prompts: bool = False) -> set[str]:
    """Return the paths, from the line's own folder, of programs, scripts, `-m` modules and sourced files.

    It errs towards more: some may not exist, and where it cannot tell what runs, every name in the line counts.
    `with_prompts` adds the files that may be a model's instructions, which are as good as a script to a reviewer.
    """
    commands = commands_of(text)
    words = {_without_variable(word) for command in commands for word in _executed_by(command)}
    if with_prompts:
        words.update(_without_variable(word) for command in commands for word in _prompts(command))
    if any(UNKNOWN in word for word in words):
        words.update(_without_variable(word) for command in commands for word in [*command.words, *command.inputs])
        words.update(word.partition("/")[2] if word[0] == "$" else word for word in rough.names_in(text, ":"))
    paths = {posixpath.normpath(posixpath.join(folder, word)) for folder in _folders(commands) for word in words}
    return {path for path in paths if _is_inside(path)}


def _is_inside(path: str) -> bool:
    return path != "." and not f"{path}/".startswith(("-", ":", "/", "../")) and not {UNKNOWN, "\n"} & {*path}


def _without_variable(word: str) -> str:
    """Take a leading variable, as in `$PWD/x.sh`, for the line's own folder."""
    return word.removeprefix(f"{UNKNOWN}/")


def commands_of(text: str) -> list[Command]:
    """Return a line's commands, each followed by those that it starts. Past the limit, one named UNKNOWN ends them."""
    found: list[Command] = []
    waiting = fast_split.split(text, "")[::-1]
    while waiting and len(found) < MAX_COMMANDS:
        found.append(command := waiting.pop())
        if command.words:
            waiting += reversed(_launched_by(command))
    return [*found, Command([UNKNOWN], "")] if waiting else found


def _launched_by(command: Command) -> list[Command]:
    name, arguments = command.name, command.words[1:]
    if name in ("eval", "trap"):
        return fast_split.split(" ".join(arguments), "")
    found = []
    for launch in launchers.launches(command, {}):
        found += [Command(launch.words, "")] if launch.script is None else fast_split.split(launch.script, "")
    if module := _module(command):
        return [Command(module, "")]
    if found or name in _READ_SCRIPTS or _is_interpreter(name):
        return found
    # An unknown program may be a wrapper, as in `xvfb-run python check.py`.
    for at, word in enumerate(arguments):
        if word != "." and (_is_interpreter(program_name(word)) or word in _RUN_THEIR_ARGUMENTS):
            return [Command(arguments[at:], "")]
    return [inner for word in arguments if " " in word for inner in fast_split.split(word, "")]


def _folders(commands: list[Command]) -> set[str]:
    """Return each folder that a command may run in. A move counts from the start, and from the move before."""
    folders, current = {""}, ""
    for command in commands:
        targets = _option_values(command.words, _FOLDER_OPTIONS)
        if command.name in ("cd", "pushd"):
            targets += [word for word in command.words[1:] if not word.startswith("-")]
        for target in map(_without_variable, targets):
            if UNKNOWN not in target:
                current = posixpath.join(current, target)
                folders.update((target, current))
    return folders


def _executed_by(command: Command) -> Iterator[str]:
    yield from (value for value in command.variables.values() if value.endswith(_SHELL_SCRIPTS))
    if not command.words:
        return
    name, (program, *arguments) = command.name, command.words
    if "/" in program or UNKNOWN in program or program.endswith(_SCRIPTS):
        yield program
    yield from _option_values(arguments, _PROGRAM_FILE_OPTIONS.get(name, ()))
    for module in _module(command)[:1] or launchers.option_values(arguments, ("-m",)):
        if UNKNOWN not in module or _is_interpreter(name):
            yield from (module.replace(".", "/") + end for end in (".py", "/__main__.py"))
    if _module(command):
        return
    if _is_interpreter(name):
        yield from _scripts_of_interpreter(command)
    elif name in _RUN_THEIR_ARGUMENTS:
        files = (word.partition("::")[0].rpartition("=")[2] for word in arguments)
        yield from (word for word in files if word.endswith(_SCRIPTS))
    elif name not in _READ_SCRIPTS:
        yield from (word for word in _option_values(arguments, _CONFIG_OPTIONS) if word.endswith(_SCRIPTS))
        yield from filter(_looks_like_a_program, (word.rpartition("=")[2] for word in arguments))


def _prompts(command: Command) -> list[str]:
    """Return the files that a command passes on whole, or that are named as prompts are."""
    arguments = [_without_variable(word.rpartition("=")[2]) for word in command.words[1:]]
    if command.name == "cat":
        return command.inputs + arguments
    named = [name for word in arguments for name in (word, *rough.names_in(word, "@")) if UNKNOWN not in name]
    return command.inputs + [name for name in named if name.endswith(".md") or "prompt" in name.lower()]


def _looks_like_a_program(word: str) -> bool:
    folder, _, name = word.rpartition("/")
    return UNKNOWN not in name and (name.endswith(_SHELL_SCRIPTS) or bool(folder and name and "." not in name))


def _is_interpreter(name: str) -> bool:
    if name in _PROGRAM_FILE_OPTIONS:  # awk's first argument is code, not a file
        return False
    return name in ("source", ".") or name in launchers.SHELLS or name.rstrip("0123456789.") in INTERPRETERS


def _module(command: Command) -> list[str]:
    """Return the module of `python -m` and its arguments, or nothing."""
    if not command.name.startswith(("python", "pypy")):
        return []
    options, arguments = launchers.split_options(command.words[1:], "-W -X", stop_after="-m")
    return [options["-m"], *arguments] if options.get("-m") else []


def _scripts_of_interpreter(command: Command) -> Iterator[str]:
    """Yield the arguments up to the script. An option's value cannot be told from a script that has no extension."""
    arguments = command.words[1:]
    operands = [word for word in arguments if not word.startswith("-")]
    if not operands and not {"--version", "--test"} & {*arguments}:  # the script comes on standard input
        yield UNKNOWN
    yield from _option_values(arguments, _LOADING_OPTIONS)
    for before, word in zip(["", *arguments], arguments, strict=False):
        if before in ("-c", "-e", "--eval") and command.name not in launchers.SHELLS:  # a one-line program
            yield from (name for name in rough.names_in(word) if name.endswith(_SCRIPTS))
        elif not word.startswith("-") and before not in _LOADING_OPTIONS:
            yield word
            if "." in posixpath.basename(word) or (not before and word != "run"):
                return


def _option_values(words: list[str], options: tuple[str, ...]) -> list[str]:
    """Return the values of these options, also where a one-letter one ends a group, as in `-qf FILE`."""
    letters = tuple(option[1] for option in options if len(option) == 2)
    ungrouped = [
        f"-{word[-1]}" if word[1:].isalpha() and word[0] == "-" and word.endswith(letters) else word for word in words
    ]
    return launchers.option_values(ungrouped, options)
