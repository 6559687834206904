"""Ask git which paths a pathspec selects."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Sequence

from agentgate_hooks.git import index_file, trees
from agentgate_hooks.git.process import config_options
from agentgate_hooks.git.repo import Repo

_PLAIN_INDEX = config_options("core.sparseCheckout=false", "core.splitIndex=false", "index.sparse=false")


def matching(repo: Repo, folder: str, pathspecs: Sequence[str], paths: Iterable[str]) -> set[str]:
    """Return those of these paths, which need not exist, that pathspecs typed in `folder` select."""
    placeholder = trees.Entry(trees.FILE, trees.object_id("blob", b"", repo.object_format))
    with tempfile.TemporaryDirectory() as scratch:
        index = os.path.join(scratch, "index")
        index_file.write(index, dict.fromkeys(paths, placeholder), repo.object_format)
        arguments = ("-C", folder, *_PLAIN_INDEX, "ls-files", "-z", "--full-name", "--", *pathspecs)
        return set(repo.using(GIT_INDEX_FILE=index).fields(*arguments))


def sparse_cone(repo: Repo) -> list[str]:
    """Return the folders of a sparse checkout in cone mode."""
    return repo.text("sparse-checkout", "list").splitlines()
