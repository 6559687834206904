"""The simulated state: one way in which the repositories could stand at some point of a line."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from agentgate_hooks.git.refs import LASTING
from agentgate_hooks.guard.loss.history import STASH, History
from agentgate_hooks.guard.loss.worktree import Content, Tree, Worktree


class CommandFails(Exception):
    """git would stop here and change nothing."""


class SimCommit:
    """A commit that the line would make."""

    def __init__(
        self, parent: Commit | None, tree: Tree, keeps: Iterable[Commit | None] = (), exact: bool = True
    ) -> None:
        self.parent, self.tree = parent, tree
        self.keeps = [commit for commit in (parent, *keeps) if commit]
        """The commits whose work lives on in it: its parents, and those that it rewrites."""
        self.holds: list[Content] = []
        """Content that it holds beside its tree, as a stash entry does."""
        self.exact = exact
        """Whether `~1` is known to name `parent`."""


class UnknownCommit(SimCommit):
    """A commit that cannot be known beforehand. Its tree is only a stand-in, so it counts as holding nothing."""

    def __init__(self, tree: Tree) -> None:
        super().__init__(None, tree, exact=False)


Commit = str | SimCommit


def ancestry(commits: Iterable[Commit | None]) -> tuple[set[str], set[SimCommit]]:
    """Return the real and the simulated commits that these lead to, without asking git."""
    real, simulated, waiting = set(), set(), list(commits)
    while waiting:
        commit = waiting.pop()
        if isinstance(commit, str):
            real.add(commit)
        elif commit and commit not in simulated and not isinstance(commit, UnknownCommit):
            simulated.add(commit)
            waiting += commit.keeps
    return real, simulated


class Refs:
    """A repository's simulated refs and stash."""

    def __init__(self, real: History) -> None:
        self.real = real
        self.moved: dict[str, Commit | None] = {}
        self.entries: list[Commit] | None = None
        """The stash, once a step has changed it."""
        self.squashed: dict[str, frozenset[str]] = {}
        """Tips whose commits became uncommitted changes on purpose: only these contents of theirs are still work."""
        self.replayed: frozenset[str] = frozenset()
        """Tips of rebases, abandoned or done. A commit of theirs is no work if a copy of it stays."""
        self.left_out: dict[str, str] = {}
        """For a tip that is rebased without its older commits, the newest of those."""

    def all(self) -> dict[str, Commit]:
        refs: dict[str, Commit | None] = {**self.real.refs, **self.moved, STASH: None}
        return {name: commit for name, commit in refs.items() if commit}

    def lasting(self) -> dict[str, Commit]:
        """Return the refs that keep work safe: branches, tags, and any that the line itself sets."""
        return {name: commit for name, commit in self.all().items() if name.startswith(LASTING) or name in self.moved}

    def get(self, name: str) -> Commit | None:
        known = self.real.refs
        name = self.real.aliases.get(name, name)
        return self.moved[name] if name in self.moved else known.get(name)

    @property
    def stash(self) -> list[Commit]:
        return [entry.oid for entry in self.real.stash] if self.entries is None else self.entries


class Checkout:
    """A worktree's simulated HEAD, index and files."""

    def __init__(self, real: Worktree) -> None:
        self.real = real
        self.head: Commit | None = real.head
        """A ref's name or a commit; None once the worktree is removed."""
        self.previous: Commit | None = None
        self.original: Commit | None = None
        """ORIG_HEAD, where the line has set it."""
        self.index: Tree = {}
        self.files: Tree = {}
        self.resolved: frozenset[str] = frozenset()
        self.merging = False
        """The line has started a merge and not committed it."""
        self.ignore_rules_unknown = False
        """The line edits a .gitignore in a way that cannot be followed."""

    @property
    def branch(self) -> str | None:
        return self.head if isinstance(self.head, str) and self.head.startswith("refs/") else None

    @property
    def unmerged(self) -> set[str]:
        self.real.load()
        return self.real.unmerged - self.resolved

    def paths(self, selected: Callable[[str], bool] | None = None) -> list[str]:
        """Return the loaded paths, or those of them that are selected."""
        self.real.load()
        return list(filter(selected, self.real.committed))

    def within(self, tree: Tree, path: str) -> Content:
        """Return a path's content in a tree."""
        return tree[path] if path in tree else self.real.committed[path]

    def staged(self, path: str) -> Content:
        return self.index[path] if path in self.index else self.within(self.real.staged, path)

    def file(self, path: str) -> Content:
        return self.files[path] if path in self.files else self.real.files[path]

    def seen(self, path: str) -> Content:
        """Return a file's content as git sees it. For one that is flagged as unchanged, that is the staged version."""
        return self.staged(path) if path in self.real.flagged else self.file(path)

    def index_tree(self) -> Tree:
        self.real.load()
        return {**self.real.staged, **self.index}

    def stage(self, path: str, content: Content) -> None:
        self.index[path] = content
        if path in self.real.unmerged:
            self.resolved |= {path}

    def write(self, path: str, content: Content) -> None:
        """Set a file's content, removing any file or folder in its way."""
        self.files[path] = content
        if content:
            self.files.update(dict.fromkeys(self.real.blockers.get(path, ())))

    def put(self, path: str, content: Content) -> None:
        """Set a path's content in both the index and the file."""
        self.stage(path, content)
        self.write(path, content)


class SimState:
    """The simulated checkouts and refs of every repository that the line has touched so far."""

    def __init__(self) -> None:
        self.checkouts: dict[Worktree, Checkout] = {}
        self.refs: dict[History, Refs] = {}
        self.new_roots: frozenset[str] = frozenset()
        """The roots of repositories that the line has made."""
        self.exempt: frozenset[Content] = frozenset()
        """Content that a program other than git has overwritten, taken out of the worktree or put in a snapshot."""

    def copy(self) -> SimState:
        other = SimState()
        other.new_roots, other.exempt = self.new_roots, self.exempt
        other.checkouts = {real: Checkout(real) for real in self.checkouts}
        other.refs = {real: Refs(real) for real in self.refs}
        for mine, theirs in zip(self._parts(), other._parts(), strict=True):
            vars(theirs).update(
                {key: dict(value) if isinstance(value, dict) else value for key, value in vars(mine).items()}
            )
        return other

    def _parts(self) -> list[Checkout | Refs]:
        return [*self.checkouts.values(), *self.refs.values()]

    def same(self, other: SimState) -> bool:
        return self is other or (
            (self.new_roots, self.exempt) == (other.new_roots, other.exempt)
            and [*map(vars, self._parts())] == [*map(vars, other._parts())]
        )

    def checkout(self, real: Worktree) -> Checkout:
        return self.checkouts.get(real) or self.checkouts.setdefault(real, Checkout(real))

    def refs_of(self, real: History) -> Refs:
        return self.refs.get(real) or self.refs.setdefault(real, Refs(real))
