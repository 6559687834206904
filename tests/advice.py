"""Find the places in the source that advise a command, and see which of them a real run reaches.

`python -m tests.advice ARGUMENTS` is agentgate, with each command that it advises written to $TEST_ADVISED.
"""

import ast
import functools
import json
import os
import re
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from agentgate_hooks import cli, messages

PACKAGE = Path(messages.__file__).parent
_AFTER_COLON = r"\A[^\n]*: git ([a-z]+)"
_QUOTING = r"f\W+git ([\w-]+) .*shlex"


class Site(NamedTuple):
    function: str
    """Such as `cli/undo._report`."""
    words: tuple[str, ...]
    """The words of the command that the source spells out. Those of git start with `git`."""
    file: str
    lines: range

    @property
    def name(self):
        return " ".join([self.function, *self.words])


def _nodes(tree):
    """Yield each node but docstrings, with the name of the outermost function around it."""
    waiting = [(tree, "")]
    while waiting:
        node, function = waiting.pop()
        if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            yield node, function
            inner = function or (node.name if isinstance(node, ast.FunctionDef) else "")
            waiting += [(child, inner) for child in reversed([*ast.iter_child_nodes(node)])]


def _source():
    for file in sorted(PACKAGE.rglob("*.py")):
        module = file.relative_to(PACKAGE).with_suffix("").as_posix()
        for node, function in _nodes(ast.parse(file.read_text())):
            if isinstance(node, (ast.Call, ast.JoinedStr, ast.Constant)):
                yield node, f"{module}.{function}".rstrip("."), str(file)


def _is_advice(called):
    return getattr(called, "id", "") == "command" or (
        getattr(called, "attr", "") == "command" and ast.unparse(called) == "messages.command"
    )


def _text(node):
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


@functools.cache
def find():
    """Return the sites, and the words of each agentgate command that a text only mentions, in backquotes.

    A site is a call of `messages.command`, or a git command: one after a colon, or one whose arguments are quoted.
    """
    sites, mentions = [], []
    for node, function, file in _source():
        if isinstance(node, ast.Call) and _is_advice(node.func):
            words = tuple(filter(None, map(_text, node.args)))
            sites.append(Site(function, words, file, range(node.lineno, node.end_lineno + 1)))
        elif isinstance(node, ast.JoinedStr) and (found := re.match(_QUOTING, ast.unparse(node))):
            sites.append(Site(function, ("git", found[1]), file, range(0)))
        elif text := _text(node):
            sites += [Site(function, ("git", word), file, range(0)) for word in re.findall(_AFTER_COLON, text)]
            mentions += [(function, line.split()) for line in re.findall(r"`agentgate ([^`\\\n]+)", text)]
    return sites, mentions


def traced_main():
    """Run agentgate, and log the file, line and result of each call of `messages.command`."""
    program = messages._program

    def logged():
        building, advising = sys._getframe(1), sys._getframe(2)
        command = shlex.join([*program(), *building.f_locals["arguments"]])
        with open(os.environ["TEST_ADVISED"], "a") as log:
            print(json.dumps([advising.f_code.co_filename, advising.f_lineno, command]), file=log)
        return program()

    messages._program = logged
    cli.main()


if __name__ == "__main__":
    traced_main()
