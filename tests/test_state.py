"""The state folder."""


def test_a_state_folder_in_the_working_tree_survives_git_clean(repo, monkeypatch):
    monkeypatch.setenv("AGENTGATE_STATE_DIR", str(repo.path / "state"))
    repo.sh("agentgate check --exit-code -- true; git clean -fd")
    assert (len(repo.record("verdict")), repo.sh("git status --short")) == (1, "")
