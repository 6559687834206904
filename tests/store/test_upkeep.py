"""Where snapshots live, how they are found again, and when they go."""

import json
import os
import time

import pytest

from agentgate_hooks import state
from agentgate_hooks.git.disk import Disk
from agentgate_hooks.guard import snapshot
from agentgate_hooks.messages import Problem
from agentgate_hooks.store import locations, restore, snapshots, upkeep
from agentgate_hooks.store.content import DAY
from tests.guard import scenes
from tests.project import Project
from tests.released import sample
from tests.sandbox import Sandboxed


def take(project):
    return snapshot.everything(str(project.path))[0]


def listed(project):
    return [one.id for one in snapshots.every(project.state)]


def put_back(project, snapshot_id):
    restore.restore(project.state, snapshots.load(project.state, snapshot_id))


def test_an_unchanged_file_is_not_read_again(repo, monkeypatch):
    repo.sh("echo work > notes; sleep 0.03")
    first = take(repo)
    monkeypatch.setattr(Disk, "chunks", None)
    assert take(repo).worktrees[0].files == first.worktrees[0].files


def test_an_edit_that_keeps_size_and_time_is_read(repo):
    repo.sh("echo one > notes; sleep 0.03")
    take(repo)
    repo.sh("touch -r notes ../time; echo two > notes; touch -r ../time notes")
    second = take(repo)
    repo.sh("rm notes")
    put_back(repo, second.id)
    assert repo.read("notes") == "two\n"


def test_a_snapshot_outlives_the_projects_folder(repo):
    repo.sh("echo work > src/notes")
    taken = take(repo)
    repo.sh('rm -rf "$PWD"; mkdir "$PWD"')
    repo.sh(f"agentgate restore {taken.id}")
    assert repo.read("src/notes") == "work\n"


def test_a_moved_or_copied_project_finds_its_own_and_no_others(repo, tmp_path):
    repo.sh("echo work > notes")
    shared = take(repo).id
    repo.sh("rm notes; cp -a . ../copy; echo later > later")
    later = take(repo).id
    repo.path.rename(tmp_path / "moved")
    moved, copy = Project(tmp_path / "moved"), Project(tmp_path / "copy")
    assert ({*listed(moved)}, listed(copy)) == ({later, shared}, [shared])
    put_back(moved, shared)
    assert (moved.read("notes"), (copy.path / "notes").exists()) == ("work\n", False)
    assert scenes.decide("git clean -f", moved.path).refusal is None


def test_a_hook_with_another_environment_counts_the_snapshot(repo, monkeypatch, tmp_path):
    repo.sh("echo work > notes")
    take(repo)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "other"))
    assert scenes.decide("git clean -f", repo.path).refusal is None


@pytest.mark.parametrize("variable", ["AGENTGATE_STATE_DIR", "XDG_STATE_HOME"])
def test_a_clean_cannot_reach_snapshots(repo, monkeypatch, variable):
    monkeypatch.setenv(variable, str(repo.path / "state"))
    repo.sh("echo work > notes")
    taken = take(repo)
    repo.sh("git clean -qfdx")
    put_back(repo, taken.id)
    assert repo.read("notes") == "work\n"


def test_a_moved_state_folder_takes_the_store_along(repo, monkeypatch, tmp_path):
    monkeypatch.setenv("AGENTGATE_STATE_DIR", str(tmp_path / "vault"))
    repo.sh("echo work > notes")
    assert take(repo).folder.startswith(f"{tmp_path}/vault/")


def test_any_command_anywhere_removes_an_idle_projects_old_snapshots(repo, tmp_path, home):
    repo.sh("echo SECRET=hunter2 > .env")
    os.utime(take(repo).folder, (then := time.time() - 31 * DAY, then))
    assert repo.sh(f"grep -rl hunter2 {home}")
    Project(tmp_path / "elsewhere").agentgate("fingerprint")
    assert repo.attempt(f"grep -rl hunter2 {home} .git").out == ""


def test_the_snapshots_of_release_0_1_count_where_they_are_and_move_whole(tmp_path):
    shop = sample.unpack("0.1.0", tmp_path)

    def described():
        found = snapshots.every(shop.state)
        for one in found:
            for content in one.worktrees[0].contents():
                one.verify(*content)
        return {
            one.id: (one.time, int(one.holder.made()), [saved.to_json("/") for saved in one.worktrees]) for one in found
        }

    before = described()
    upkeep.run(shop.state)
    assert len(before) == 5 and described() == before
    assert os.listdir(shop.state.shared("snapshots")) == []
    shop.write("src/app.py", "limit = 9\n")
    assert scenes.decide("git checkout src/app.py", shop.path).refusal is None


def test_a_sandboxs_snapshot_cannot_make_restore_write_elsewhere(repo):
    repo.sh("echo work > notes")
    Sandboxed(repo).sh("agentgate snapshot")
    (holder,) = snapshots.holders(repo.state)
    honest = json.loads(state.read(holder.file("snapshot.json")))
    entry = honest["parts"][0]["files"]["notes"]
    paths = ("../outside", "/outside", ".git/hooks/pre-commit", ".git")
    for change in [{"root": ".."}, {"root": ".git"}, *({"files": {path: entry}} for path in paths)]:
        forged = {**honest, "parts": [{**honest["parts"][0], **change}]}
        state.write(holder.file("snapshot.json"), json.dumps(forged).encode())
        upkeep.run(repo.state)
        with pytest.raises(Problem, match="damaged"):
            snapshots.load(repo.state, holder.name)

    state.write(holder.file("snapshot.json"), json.dumps(honest).encode())
    assert entry[1] in snapshots.holdings([repo.state]).ids
    upkeep.gather(repo.state, quick=True)
    assert snapshots.load(repo.state, holder.name).holder.store.folder == locations.main(repo.state).folder
    assert repo.attempt(f"grep -rlx work {repo.state.outbox_paths()[0]}").out == ""
    state.remove(repo.state.outbox_paths()[0])
