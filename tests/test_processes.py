import os
import subprocess

import pytest

from agentgate_hooks import processes


@pytest.fixture(params=["proc", "ps"])
def sleeper(request, monkeypatch):
    """A child in a session of its own, seen through /proc and through ps."""
    if request.param == "ps":
        monkeypatch.setattr(processes, "_HAS_PROC", False)
    with subprocess.Popen(["sleep", "60"], env={**os.environ, "MARK": "a1b2"}, start_new_session=True) as child:
        yield child
        child.kill()


def test_a_process_is_listed_with_its_parent_session_and_environment(sleeper):
    (found,) = [one for one in processes.listing(with_environment=True) if one.pid == sleeper.pid]
    assert (found.parent, found.session, found.is_zombie) == (os.getpid(), sleeper.pid, False)
    assert b"MARK=a1b2" in found.environment
    assert b"MARK=a1b2" in processes.environment(sleeper.pid)
    assert processes.program_name(sleeper.pid) == "sleep"


def test_kill_all_leaves_none(sleeper):
    assert sleeper.pid in processes.children()
    assert processes.kill_all(lambda: [pid for pid in processes.children() if pid == sleeper.pid], 10) == []
    with pytest.raises(ProcessLookupError):
        os.kill(sleeper.pid, 0)


@pytest.mark.skipif(not processes._HAS_PROC, reason="needs /proc")
def test_an_environment_is_read_while_its_process_execs():
    again = 'exec sh -c "$0" "$0"'
    with subprocess.Popen(["sh", "-c", again, again], env={**os.environ, "MARK": "a1b2"}) as child:
        missed = sum(b"MARK=a1b2" not in processes.environment(child.pid) for _ in range(300))
        child.kill()
    assert missed == 0
