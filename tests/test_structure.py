"""Rules for the source that import-linter's layers do not cover."""

import ast
import functools
import graphlib

import pytest

from tests.project import CHECKOUT

PACKAGE = CHECKOUT / "agentgate_hooks"
NOT_REPOSITORIES = ("event", "item", "answer", "launcher", "self")
"""These have a method called `text` or `start` too."""


@functools.cache
def sources():
    files = {".".join(path.relative_to(CHECKOUT).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}
    return {name.removesuffix(".__init__"): ast.parse(path.read_text()) for name, path in files.items()}


def imported_by(tree):
    """Every module of ours that a file imports, also inside a function or only for its types."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            for alias in node.names:
                yield submodule if (submodule := f"{node.module}.{alias.name}") in sources() else node.module


def test_no_imports_form_a_circle():
    graph = {name: set(imported_by(tree)) & sources().keys() - {name} for name, tree in sources().items()}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        pytest.fail(" <- ".join(error.args[1]), pytrace=False)


def starts_git(call):
    """Whether this is GitProcess(...), or a repository's run, text, fields or start with a command line."""
    if isinstance(call.func, ast.Name):
        return call.func.id == "GitProcess"
    if not (
        isinstance(call.func, ast.Attribute) and call.func.attr in ("run", "text", "fields", "start") and call.args
    ):
        return False
    first = call.args[0]
    is_word = isinstance(first, ast.Constant) and isinstance(first.value, str)
    owner = getattr(call.func.value, "attr", getattr(call.func.value, "id", ""))
    return (is_word or isinstance(first, ast.Starred)) and owner not in NOT_REPOSITORIES


def test_only_the_git_package_writes_gits_command_lines():
    found = {
        name: [ast.unparse(node)[:80] for node in ast.walk(tree) if isinstance(node, ast.Call) and starts_git(node)]
        for name, tree in sources().items()
    }
    assert found["agentgate_hooks.git.refs"]
    assert {name: calls for name, calls in found.items() if calls and not name.startswith("agentgate_hooks.git")} == {}
