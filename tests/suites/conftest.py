import subprocess

import pytest

from agentgate_hooks.git import repo, trees
from agentgate_hooks.policy import Check
from agentgate_hooks.suites import changes


class History:
    """One repository for all cases. Each makes two commits in it, with a single git."""

    def __init__(self, path):
        subprocess.run(["git", "init", "-q", "--template=", path], check=True)
        self.repo = repo.require(str(path))

    def change(self, run, before, edits, cache=None):
        """Return the SuiteChange for a command. In `edits`, None removes a file."""
        stream = b""
        for branch, files in (("base", before), ("work", {**before, **edits})):
            stream += b"commit refs/heads/%s\ncommitter Dev <dev@example.com> 0 +0000\ndata 0\n" % branch.encode()
            for path, text in files.items():
                if text is not None:
                    stream += b"M 644 inline %s\ndata %d\n%s\n" % (path.encode(), len(text.encode()), text.encode())
        self.repo.run("fast-import", "--quiet", "--force", stdin=stream)
        check = Check(name="tests", run=run, verdict="exit-code")
        files = trees.differences(self.repo, "base", "work")
        return changes.find(self.repo, "base", "work", files, check, check, cache)


@pytest.fixture(scope="session")
def history(tmp_path_factory):
    return History(tmp_path_factory.mktemp("history"))
