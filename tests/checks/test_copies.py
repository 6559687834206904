"""However a check ends, what its checker overwrote can be had back, and nothing else is left behind."""

import errno
import re
import time

import pytest

from agentgate_hooks.checks import comparison, copies
from agentgate_hooks.git import blobs, conversion
from agentgate_hooks.store import content, restore, snapshots
from tests import tools


@pytest.fixture
def edited(repo):
    repo.sh("echo precious > README; echo bystander > notes")
    return repo


def follow(project, result):
    """Run the `restore` that a result advises."""
    project.sh(re.findall(r"agentgate restore \w+$", result.next_step, re.MULTILINE)[0])


def test_a_finished_check_leaves_no_copy(edited, checked, home):
    assert checked(edited, "true").outcome == "pass"
    assert checked(edited, "echo x > README").outcome == "void"
    assert edited.attempt(f"grep -rl bystander {home} .git").out == ""


def test_a_killed_checks_copies_are_listed_at_once_and_trimmed_later(edited, monkeypatch, home):
    edited.attempt("agentgate check --exit-code -- sh -c 'echo x > README; kill -9 $PPID'")
    (found,) = edited.agentgate("snapshot", "--list", "--json").json["snapshots"]
    copies.discard_overdue(edited.state)
    assert snapshots.every(edited.state) == []  # its checker may still be running

    later = time.time() + content.DAY
    monkeypatch.setattr(time, "time", lambda: later)
    copies.discard_overdue(edited.state)
    assert edited.attempt(f"grep -rl bystander {home} .git").out == ""
    assert restore.restore(edited.state, snapshots.load(edited.state, found["id"])).paths == ["README"]
    assert edited.read("README") == "precious\n"


def test_the_copies_of_a_running_check_are_not_listed(edited, checked):
    assert checked(edited, "agentgate snapshot --list | grep 'no snapshots'").outcome == "pass"


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left on device"), MemoryError()])
@pytest.mark.parametrize("failing", ["snapshot", "comparison"])
def test_a_check_that_runs_out_of_disk_or_memory_names_a_way_back(edited, checked, monkeypatch, failing, error):
    def fail(*_, **__):
        raise error

    if failing == "snapshot":
        monkeypatch.setattr(content.Writer, "_publish_content", fail)
    else:
        monkeypatch.setattr(comparison, "compare", fail)
    result = checked(edited, "echo x > README")
    assert result.outcome == {"snapshot": "void", "comparison": "unchecked"}[failing]
    follow(edited, result)
    assert edited.read("README") == "precious\n"


def test_a_checker_that_removes_the_repository_does_not_take_the_copies_along(edited, checked):
    follow(edited, checked(edited, "rm -rf .git README"))
    assert edited.read("README") == "precious\n"


def test_private_files_and_folders_stay_private(repo, checked):
    repo.sh("mkdir -m 700 keys; echo k > keys/k; chmod 600 keys/k README")
    follow(repo, checked(repo, "rm -r keys README"))
    assert tools.modes(repo.path, "keys", "keys/k", "README") == ["700", "600", "600"]


def test_line_ends_are_converted_across_chunks(repo):
    blob = blobs.Blob(7, lambda: [b"a\r", b"\nb", b"\nc\n"])
    assert conversion.checked_out(repo.git, blob, 9).read() == b"a\r\nb\r\nc\r\n"
