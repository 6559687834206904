"""A stand-in for Codex's `workspace-write` sandbox: only the project, less its .git, and /tmp can be written."""

import os

from tests import fork_client
from tests.project import Project
from tests.tools import require_bubblewrap


class Sandboxed(Project):
    """The same project, with every command run as an agent's shell in that sandbox would run it."""

    def __init__(self, project):
        require_bubblewrap()
        super().__init__(project.path)

    def prefix(self):
        """The words to put before a command."""
        words = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", "/tmp", "/tmp"]
        scratch = os.path.dirname(os.environ["HOME"])  # the test's own folder, which may be under /tmp
        words += ["--ro-bind", scratch, scratch, "--bind", self.path, self.path]
        words += ["--ro-bind-try", self.path / ".git", self.path / ".git", "--unshare-net", "--unshare-pid"]
        words += ["--unsetenv", fork_client.ADDRESS]  # a fork would run outside the sandbox
        return [*map(str, words), "--die-with-parent", "--cap-drop", "ALL", "--setenv", "CODEX_THREAD_ID", "t"]

    def run(self, *argv, **options):
        return super().run(*self.prefix(), *argv, **options)
