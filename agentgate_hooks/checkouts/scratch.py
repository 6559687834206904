"""A checkout outside the project that is made once, and then brought to each content that has to be checked."""

from __future__ import annotations

import json
import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager

from agentgate_hooks import state
from agentgate_hooks.checkouts import dependencies, ignored, python_imports
from agentgate_hooks.git import ignore, mirror, trees
from agentgate_hooks.git.location import locate
from agentgate_hooks.git.process import GitError
from agentgate_hooks.git.repo import Repo, require
from agentgate_hooks.messages import UNCHECKED, Problem
from agentgate_hooks.worktree import build_output

KEEP_SECONDS = 14 * 24 * 3600
MAX_AT_ONCE = 8
_BUILD_CACHES = {".tox": "", ".nox": "", "target": "Cargo.toml", ".mypy_cache": ""}
"""Folders that outlast a change of content, as their tools notice what changed; some only beside a certain file."""
_LOCK_FILE = re.compile(r"[.-]lock(b|\.json|\.yaml)?$|^go\.sum$|^requirements.*\.txt$")


def folder_of(repo: Repo, project: state.State) -> str:
    """Return the folder of this project's checkouts. Inside the project, a runner would find its settings above."""
    home = project.outbox().folder if state.write_error(state.user_folder()) else state.user_folder()
    return os.path.join(os.path.realpath(home), "checkouts", state.short_name(repo.common_dir))


def prune() -> None:
    """Remove the checkouts, of any project, that have not been used for a long time."""
    state.prune(os.path.join(state.user_folder(), "checkouts"), KEEP_SECONDS)


@contextmanager
def reserved(repo: Repo, project: state.State, files: ignored.Ignored) -> Iterator[Checkout]:
    """Give a checkout that no other process is using. `repo` must read the trees that it will hold."""
    folder = state.make_folder(folder_of(repo, project))
    os.utime(folder)
    if not state.write_error(state.user_folder()):
        prune()
    with ExitStack() as stack:
        for number in range(1, MAX_AT_ONCE + 1):
            try:
                stack.enter_context(state.Lock(os.path.join(folder, f"{number}.lock"), wait=0))
            except TimeoutError:
                continue
            yield Checkout(repo, state.make_folder(os.path.join(folder, str(number))), files)
            return
    raise Problem(
        f"{MAX_AT_ONCE} scratch checkouts are in use already.", (), "Try again when one has ended.", UNCHECKED
    )


class Checkout:
    def __init__(self, source: Repo, folder: str, files: ignored.Ignored) -> None:
        self.source, self.folder, self.ignored = source, folder, files
        self._setup_file = os.path.join(folder, "setup.json")
        self._environments = os.path.join(folder, "environments")
        main = locate(os.path.dirname(source.common_dir))
        name = os.path.basename(main.root if main.common_dir == source.common_dir else source.root)
        self.root = os.path.join(folder, "tree", name or "project")  # tools name things after the folder

    def update(self, tree: str, left_out: Collection[str], setup: str | None, run_setup: Callable[[], object]) -> Repo:
        """Make it hold a tree and the project's dependencies, less the ignored files in `left_out`.

        `run_setup` is called if the policy's `setup` has not run here since it or a list of dependencies changed.
        """
        stamp = self._setup_stamp(tree, setup) if setup else None
        done = json.loads(state.read(self._setup_file) or "{}")
        is_set_up = done.get("stamp") == stamp
        if not is_set_up:
            state.remove(self._setup_file)
        try:
            repo = _check_out(self.source, self.root, tree, done.get("made", ()) if is_set_up else ())
        except (GitError, OSError):  # a full disk, a kill or a test may have damaged it
            state.remove(self._setup_file)
            state.remove(os.path.dirname(self.root))
            repo, is_set_up = _check_out(self.source, self.root, tree, ()), False
        provided = dependencies.provide(self.source.root, self.root, self.ignored, left_out)
        ignore.exclude(repo, provided)
        dependencies.link_siblings(self.source.root, self.root)
        if not (setup and is_set_up):  # otherwise they hold what `setup` installed
            state.remove(self._environments)
        if not is_set_up and setup:
            copied = set(mirror.other_files(repo)) - {*self.ignored.environments, *self.ignored.node_modules}
            run_setup()
            mirror.check_out(repo, "HEAD")
            done = {"stamp": stamp, "made": sorted(set(mirror.other_files(repo)) - copied)}
            state.write(self._setup_file, json.dumps(done).encode())
        ignore.exclude(repo, done.get("made", ()) if setup else ())
        return repo

    def _setup_stamp(self, tree: str, setup: str) -> list[str]:
        top = trees.children(self.source, [tree])[tree]
        return [
            setup,
            *(top[name].oid for name in sorted(top) if name in build_output.MANIFESTS or _LOCK_FILE.search(name)),
        ]

    def environment(self, variables: Mapping[str, str]) -> dict[str, str]:
        """Return the variables with each path into the project, or into an active Python environment, moved here."""
        moves = {self.source.root: self.root}
        for active in python_imports.active_environments(variables):
            if not f"{active}/".startswith(f"{self.source.root}/"):
                moves[active] = os.path.join(self._environments, state.short_name(active))
                if not os.path.exists(moves[active]):
                    dependencies.python_environment(active, moves[active])

        def moved(path: str) -> str:
            old = next((old for old in moves if f"{path}/".startswith(f"{old}/")), None)
            return moves[old] + path[len(old) :] if old and os.path.lexists(moves[old] + path[len(old) :]) else path

        found = {name: os.pathsep.join(map(moved, value.split(os.pathsep))) for name, value in variables.items()}
        # In a folder shared with another checkout, cargo would take that one's build for this one's.
        found = {name: value for name, value in found.items() if not re.fullmatch("CARGO_(BUILD_)?TARGET_DIR", name)}
        # Python takes a cached file for current if the source has the same size and the same whole second.
        found["PYTHONDONTWRITEBYTECODE"] = "1"
        if self.ignored.environments or "UV_PROJECT_ENVIRONMENT" in variables:
            found["UV_NO_SYNC"] = "1"
        if any(os.path.isdir(os.path.join(self.source.root, folder, ".pnpm")) for folder in self.ignored.node_modules):
            found["npm_config_verify_deps_before_run"] = "false"  # npm itself warns that it does not know this
        return found


def _check_out(source: Repo, root: str, tree: str, kept: Collection[str], commit: str | None = None) -> Repo:
    """Bring the mirror at `root`, and those of its submodules, to a tree. Remove all else but caches and `kept`."""
    state.make_folder(os.path.dirname(root))
    repo = mirror.open_mirror(source, root)
    mirror.check_out(repo, commit or mirror.commit_of(repo, tree, source.commit("HEAD")))
    for path in mirror.other_files(repo):
        if path not in kept and not _is_build_cache(root, path):
            state.remove(os.path.join(root, path))
    if ".gitmodules" in trees.children(source, [tree])[tree]:
        for path, entry in trees.all_files(source, tree).items():
            inner = os.path.join(source.root, path)
            if entry.mode == trees.SUBMODULE and os.path.exists(os.path.join(inner, ".git")):
                _check_out(require(inner), os.path.join(root, path), entry.oid, (), entry.oid)
    return repo


def _is_build_cache(root: str, path: str) -> bool:
    folder, name = posixpath.split(path)
    return name in _BUILD_CACHES and os.path.exists(os.path.join(root, folder, _BUILD_CACHES[name]))
