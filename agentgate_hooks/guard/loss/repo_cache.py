"""What has been read of the real repositories. All the simulated states of a line share it."""

from __future__ import annotations

from agentgate_hooks.git.location import Location
from agentgate_hooks.guard.git_args.call import GitCall
from agentgate_hooks.guard.git_args.repositories import Repositories
from agentgate_hooks.guard.loss.history import History, changes
from agentgate_hooks.guard.loss.pathspecs import Pathspecs
from agentgate_hooks.guard.loss.worktree import Tree, Worktree


class RepoCache:
    def __init__(self, repositories: Repositories, folder: str) -> None:
        self.repositories, self.folder = repositories, folder
        self.worktrees: dict[tuple[str, str | None, str | None], Worktree] = {}
        self.histories: dict[str, History] = {}
        self.trees: dict[tuple[Worktree, str | None], Tree] = {}
        self.pathspecs: dict[tuple[GitCall, Worktree, tuple[str, ...], bool], Pathspecs] = {}
        self.added: dict[str, Worktree] = {}
        """Worktrees that the line adds. They hold no work, but they can move branches."""
        self.no_writes_yet = True
        """No program but git has had the chance to change a file."""
        self.fetched = False

    @property
    def knows_refs(self) -> bool:
        """Whether a name that is no revision now cannot have become one."""
        return self.no_writes_yet and not self.fetched

    def worktree(self, location: Location, index_file: str | None = None) -> Worktree:
        if location.root in self.added:
            return self.added[location.root]
        key = (location.root, location.git_dir, index_file)
        if key not in self.worktrees:
            repo = self.repositories.open(location)
            self.worktrees[key] = Worktree(repo.using(GIT_INDEX_FILE=index_file) if index_file else repo)
        return self.worktrees[key]

    def expect(self, call: GitCall) -> None:
        """Start the gits whose answers this command is likely to need."""
        on_files = call.subcommand in ("reset", "checkout", "restore", "switch", "clean")
        if on_files and not call.cwd_unknown and call.location.git_dir and "GIT_INDEX_FILE" not in call.variables:
            (worktree := self.worktree(call.location)).prepare()
            self.history(worktree)

    def take_over(self, other: RepoCache) -> None:
        """Move the gits that another cache has started into this new one."""
        self.worktrees, other.worktrees = other.worktrees, {}
        self.histories, other.histories = other.histories, {}

    def add(self, root: str, parent: Worktree) -> Location:
        """Note a worktree that the line adds, and return its location."""
        if root not in self.added:
            self.added[root] = Worktree(parent.repo, root)
        return Location(root, parent.repo.git_dir, parent.repo.common_dir)

    def history(self, worktree: Worktree) -> History:
        if worktree.repo.common_dir not in self.histories:
            self.histories[worktree.repo.common_dir] = History(worktree.repo)
        return self.histories[worktree.repo.common_dir]

    def head(self, worktree: Worktree) -> str | None:
        """Return the commit that HEAD really names."""
        return self.history(worktree).refs.get(worktree.head) if worktree.head.startswith("refs/") else worktree.head

    def tree(self, worktree: Worktree, commit: str | None) -> Tree:
        """Return a real commit's tree, as the paths in which it differs from the real HEAD."""
        if (worktree, commit) not in self.trees:
            worktree.prepare()
            differing = changes(worktree.repo, self.head(worktree), commit)
            worktree.load_paths({path: old for path, (old, _) in differing.items()})
            self.trees[worktree, commit] = {path: new for path, (_, new) in differing.items()}
        return self.trees[worktree, commit]

    def close(self) -> None:
        for worktree in self.worktrees.values():
            worktree.close()
