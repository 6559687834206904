"""Input past a limit gets a clear message, and never a pass."""

import os
import subprocess

import pytest

from agentgate_hooks import policy, state

ODD_FILES = {
    "truncate -s 1G": "larger than 1 MB",
    "mkfifo": "not a regular file",
    "ln -s /dev/zero": "not a regular file",
}
CHECK = "checks: {t: {run: echo PASS, criteria: criteria.md}}\ngates: {code: {paths: [src/], checks: [t]}}"


def with_little_memory(repo, *arguments):
    return repo.attempt(f"ulimit -v 800000; exec agentgate {' '.join(arguments)}")


def nest(folder, name, depth):
    descriptor = os.open(folder, os.O_RDONLY)
    for _ in range(depth):
        os.mkdir(name, dir_fd=descriptor)
        descriptor, parent = os.open(name, os.O_RDONLY, dir_fd=descriptor), descriptor
        os.close(parent)
    os.close(os.open("file", os.O_CREAT, 0o644, dir_fd=descriptor))
    os.close(descriptor)


@pytest.fixture
def deep(repo):
    """An empty folder that is removed afterwards, as pytest could not do it."""
    (folder := repo.path / "deep").mkdir()
    yield folder
    subprocess.run(["rm", "-rf", folder], check=True)


@pytest.mark.parametrize("make", ODD_FILES)
@pytest.mark.parametrize("path", [policy.PATH, "criteria.md"])
def test_a_huge_or_endless_file_is_refused(repo, make, path):
    repo.policy(CHECK, commit=False)
    repo.sh(f"rm -f {path}; {make} {path}")
    ran = with_little_memory(repo, "check", "t")
    assert (ran.code, path in ran.err, ODD_FILES[make] in ran.err) == (2, True, True)


@pytest.mark.parametrize("path", [policy.PATH, "criteria.md"])
def test_a_file_past_its_limit_in_the_base_is_refused(repo, path):
    repo.policy(CHECK)
    repo.sh(f"truncate -s 2M {path}; git add -A; git commit -qm large; git checkout -qb work; echo >> src/app.py")
    ran = repo.agentgate("verify")
    assert (ran.code, path in ran.err, "larger than 1 MB" in ran.err) == (2, True, True)


def test_the_guard_keeps_its_rules_when_the_policy_is_a_pipe(repo):
    repo.policy("guard: {refuse: always}")
    repo.sh(f"rm {policy.PATH}; mkfifo {policy.PATH}")
    assert policy.last_valid(repo.state).guard.refuse == "always"


def test_a_change_in_folders_1100_deep_is_seen(repo, deep):
    nest(deep, "d", 1100)
    ran = repo.agentgate("check", "--json", "--exit-code", "--", "sh", "-c", f"echo x > deep/{'d/' * 1100}file")
    assert ran.json["outcome"] == "void"


def test_a_path_longer_than_the_system_allows_is_no_pass(repo, deep):
    nest(deep, "n" * 200, 30)
    ran = repo.agentgate("check", "--exit-code", "--", "true")
    assert (ran.code, "could be read" in ran.err) == (3, True)


def test_folders_of_any_depth_are_made_and_removed_without_following_links(deep, home):
    nest(state.make_folder(str(deep / "a" / ("d/" * 1100)).rstrip("/")), "n" * 200, 30)
    (home / "precious").touch()
    (deep / "a" / "link").symlink_to(home)
    state.remove(str(deep / "a"))
    assert (os.listdir(deep), (home / "precious").exists()) == ([], True)


def test_other_code_does_not_reuse_a_compiled_policy(tmp_path, monkeypatch):
    (code := tmp_path / "code").mkdir()
    monkeypatch.setattr(policy, "__file__", str(code / "__init__.py"))
    compiled = []
    monkeypatch.setattr("agentgate_hooks.policy.reader.compile_policy", lambda *_: compiled.append(1) or {})
    for version in ("one", "another"):
        (code / "schema.py").write_text(version)
        for _ in range(2):
            policy.parse(b"version: 1", cache=str(tmp_path / "cache"))
    assert len(compiled) == 2
