"""A costly command's inputs past a limit are refused with the cause."""

import os

import pytest

from agentgate_hooks.approvals import content
from agentgate_hooks.messages import Problem


@pytest.mark.parametrize("given", ["site", "site/**", "**/*.html"])
def test_folders_nested_too_deep(folder, given):
    folder.sh("mkdir -p site/$(printf 'd/%.0s' {1..1100}); touch site/$(printf 'd/%.0s' {1..1100})/a.html")
    try:
        with pytest.raises(Problem, match="nested more than 200 deep"):
            content.describe(str(folder.path), [given])
    finally:
        folder.sh("rm -rf site")


@pytest.mark.parametrize(("name", "size", "limit"), [("a.html", 2**30, "64 MB"), ("a.mov", 2**37, "64 GB")])
def test_a_huge_file(folder, name, size, limit):
    folder.write(name, "")
    os.truncate(folder.path / name, size)
    with pytest.raises(Problem, match=limit):
        content.describe(str(folder.path), [name])


def test_pages_nested_too_deep(folder):
    page = "<p>"
    for _ in range(300):
        page = '<iframe srcdoc="{}">'.format(page.replace("&", "&amp;").replace('"', "&quot;"))
    folder.write("a.html", page)
    with pytest.raises(Problem, match="too deeply nested"):
        content.describe(str(folder.path), ["a.html"])
