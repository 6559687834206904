"""A repository of our own that borrows another's objects. Nothing in the other one changes, or knows of it."""

from __future__ import annotations

import os

from agentgate_hooks.git import refs
from agentgate_hooks.git.process import GitProcess, config_options
from agentgate_hooks.git.repo import Repo

_COPIED_SETTINGS = ("filter.", "lfs.", "user.", "core.autocrlf", "core.eol", "remote.origin.url")
_FAST = config_options("core.fsync=none", "core.sparseCheckout=false", "core.splitIndex=false", "checkout.workers=0")
_IDENTITY = {f"GIT_{role}_{part}": "agentgate" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


def open_mirror(source: Repo, root: str) -> Repo:
    """Return the mirror at `root`, made if it is missing, with the source's present refs and ignore rules."""
    git_dir = os.path.join(root, ".git")
    mirror = Repo(root, git_dir, git_dir, source.object_format)
    if not os.path.exists(os.path.join(git_dir, "HEAD")):
        options = ("--quiet", "--template=", f"--object-format={source.object_format}")
        GitProcess(os.path.dirname(root), ("init", *options, root), {"GIT_DEFAULT_REF_FORMAT": "files"}).output()
        settings = {key: value for key, value in source.settings().items() if key.startswith(_COPIED_SETTINGS)}
        for key, value in {"lfs.storage": os.path.join(source.common_dir, "lfs"), **settings}.items():
            mirror.run("config", key, value)
    stores = filter(None, [os.path.join(source.common_dir, "objects"), source.variables.get("GIT_OBJECT_DIRECTORY")])
    _write(mirror, "objects/info/alternates", os.fsencode("".join(f"{store}\n" for store in stores)))
    # A version number may come from `git describe`, and a reviewer compares with the base.
    known = refs.listing(source, "refs/tags/", refs.HEADS, "refs/remotes/")
    _write(mirror, "packed-refs", os.fsencode("".join(f"{ref.oid} {name}\n" for name, ref in known.items())))
    for name in ("shallow", "info/exclude", "info/attributes"):
        _write(mirror, name, _read(os.path.join(source.common_dir, name)))
    return mirror


def commit_of(mirror: Repo, tree: str, parent: str | None) -> str:
    parents = ("-p", parent) if parent else ()
    return mirror.using(**_IDENTITY).text("commit-tree", "--no-gpg-sign", *parents, "-m", "Work to check", tree)


def check_out(mirror: Repo, commit: str) -> None:
    """Make HEAD, the index and every tracked file those of a commit. Only files that differ are written."""
    for leftover in ("index.lock", "HEAD.lock"):  # of a git that was killed; the caller holds the only lock
        _write(mirror, leftover, b"")
    mirror.run(*_FAST, "checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules", commit, "--")


def other_files(mirror: Repo) -> list[str]:
    """Return what is not tracked, ignored or not. A folder that holds nothing tracked stands for all that it holds."""
    return [path.rstrip("/") for path in mirror.fields("ls-files", "-z", "--others", "--directory")]


def _read(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read()


def _write(mirror: Repo, name: str, data: bytes) -> None:
    """Write a file in the mirror's git folder, or remove it if `data` is empty."""
    path = os.path.join(mirror.git_dir, name)
    if data:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(data)
    elif os.path.exists(path):
        os.unlink(path)
