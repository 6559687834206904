"""Tell the lines that are known to change no file. Any doubt is a no."""

from __future__ import annotations

from agentgate_hooks.shell import fast_split
from agentgate_hooks.shell.commands import UNKNOWN, Command
from agentgate_hooks.shell.programs import READ_ONLY, names

_SYSTEM_FOLDERS = ("", "/bin", "/usr/bin")
_HARMLESS_VARIABLES = names("LANG LC_ALL LC_COLLATE LC_CTYPE NO_COLOR TZ")
_WRITING_OPTIONS = {
    "ag": ("--pager",),
    "ack": ("--pager",),
    "base64": ("-o", "--output"),
    "fd": ("-x", "-X", "--exec"),
    "find": ("-delete", "-exec", "-ok", "-fls", "-fprint"),
    "less": ("-o", "-O", "--log", "--LOG"),
    "man": ("-P", "-H", "--pager", "--html"),
    "rg": ("--pre",),
    "sort": ("-o", "--o", "--compress"),
    "tree": ("-o", "-R"),
    "yq": ("-i", "--in", "-s", "--split"),
}
"""These programs only read, unless an option starts in one of these ways."""
_GIT_READING = names(
    """--version blame cat-file check-attr check-ignore cherry count-objects describe diff diff-files diff-index
    diff-tree for-each-ref grep log ls-files ls-remote ls-tree merge-base name-rev range-diff rev-list rev-parse
    shortlog show show-branch show-ref status var version whatchanged"""
)
_GIT_LISTING = {
    "branch": names("-a -r -v -vv -av -avv --all --list --remotes --show-current"),
    "tag": names("-l -n --list"),
    "remote": names("-v"),
    "reflog": names("show"),
}
"""These subcommands only read if they have no other arguments."""
_GIT_QUERIES = ("stash list", "stash show", "worktree list", "remote get-url", "config --get", "config --list")
_GH_READING = names("checks diff list status view")


def only_reads(text: str) -> bool:
    """Whether a line is known to change no file and nothing in a repository."""
    return all(map(_only_reads, fast_split.split(text, "")))


def _only_reads(command: Command) -> bool:
    if any(path != "/dev/null" for path, _ in command.outputs):
        return False
    if not all(map(_is_harmless_variable, command.variables)):
        return False
    if not command.words:
        return True
    folder, _, name = command.words[0].rpartition("/")
    return folder in _SYSTEM_FOLDERS and _program_only_reads(name, command.words[1:])


def _is_harmless_variable(name: str) -> bool:
    """Whether setting it changes no program's behaviour. zsh ties `path` to PATH."""
    return name in _HARMLESS_VARIABLES or (name.islower() and name != "path")


def _program_only_reads(name: str, arguments: list[str]) -> bool:
    if name in ("export", "for"):
        return all(_is_harmless_variable(word.partition("=")[0]) for word in arguments[: 1 if name == "for" else None])
    if name in READ_ONLY and name not in _WRITING_OPTIONS:
        return True
    if any(map(_may_be_any_option, arguments)):
        return False
    if name in _WRITING_OPTIONS:
        return not _has_option(arguments, _WRITING_OPTIONS[name])
    if name == "uniq":  # a second operand is its output
        return sum(not word.startswith("-") or word == "-" for word in arguments) < 2
    if name == "command":
        return arguments[:1] in (["-v"], ["-V"])
    if name == "xargs":
        program = next((word for word in arguments if word not in ("-0", "-r", "-n1", "-I{}")), "echo")
        return program in READ_ONLY and program not in _WRITING_OPTIONS
    return name in _TESTS and _TESTS[name](arguments)


def _may_be_any_option(word: str) -> bool:
    return word.lstrip("-").startswith(UNKNOWN) and not word.startswith(f"{UNKNOWN}/")


def _has_option(arguments: list[str], options: tuple[str, ...]) -> bool:
    """Whether an argument starts like one of the options, or holds a one-letter one among others, as `-uo` does."""
    letters = "".join(word for word in arguments if word.startswith("-") and not word.startswith("--"))
    if any(len(option) == 2 and option[1] in letters for option in options):
        return True
    return any(word.startswith(options) for word in arguments)


def _git_only_reads(arguments: list[str]) -> bool:
    while arguments[:1] in (["-C"], ["-P"], ["--no-pager"]):
        arguments = arguments[2 if arguments[0] == "-C" else 1 :]
    if not arguments or any(word.startswith(("--ou", "--op", "--ext", "--up", "-O")) for word in arguments):
        return False
    if arguments[0] in _GIT_LISTING:
        return _GIT_LISTING[arguments[0]].issuperset(arguments[1:])
    return arguments[0] in _GIT_READING or " ".join(arguments[:2]) in _GIT_QUERIES


def _gh_only_reads(arguments: list[str]) -> bool:
    if arguments[:1] == ["api"]:
        return not _has_option(arguments, ("-X", "-f", "-F", "--method", "--field", "--raw-field", "--input"))
    return len(arguments) > 1 and arguments[1] in _GH_READING


def _awk_only_reads(arguments: list[str]) -> bool:
    if any(word.startswith("-") and not word.startswith(("-F", "-v")) for word in arguments):
        return False
    for word in arguments:
        printed = word.partition("print")[2]
        if ">" in printed or any(mark in word.replace("||", "") for mark in ("|", "system", "@", UNKNOWN)):
            return False
    return True


def _sed_only_reads(arguments: list[str]) -> bool:
    if any(word.startswith("-") and word[1:].strip("nEr") and word != "-e" for word in arguments):
        return False
    scripts = [arguments[at + 1] for at, word in enumerate(arguments[:-1]) if word == "-e"]
    scripts = scripts or [word for word in arguments if not word.startswith("-")][:1]
    return all(map(_sed_script_only_prints, scripts))


def _sed_script_only_prints(script: str) -> bool:
    """Whether it has only addresses, substitutions and commands that print or skip lines."""
    rest = script.replace("\\\\", "").replace("\\/", "")
    while rest:
        char, rest = rest[0], rest[1:]
        if char == "/":
            _, closed, rest = rest.partition("/")
        elif char == "s" and rest:
            _, closed, rest = rest[1:].partition(rest[0])[2].partition(rest[0])
        else:
            closed = char if char in "0123456789$,;+~!{} pdq=gI" else ""
        if not closed:
            return False
    return UNKNOWN not in script


_TESTS = {"awk": _awk_only_reads, "gh": _gh_only_reads, "git": _git_only_reads, "sed": _sed_only_reads}
