"""Real clients with the hooks of `init --user`, or with a plugin, alone and beside a project's."""

import shutil

import pytest

from agentgate_hooks import sessions
from tests.clients.conftest import Claude, Codex, Gemini, OpenCode
from tests.project import CHECKOUT

pytestmark = pytest.mark.clients
INSTALL_PLUGIN = {
    "claude": '"$0" plugin marketplace add "$HOME/agentgate" && "$0" plugin install agentgate@agentgate',
    "gemini": '"$0" extensions install "$HOME/agentgate" --consent',
}
# `opencode run` exits when the turn ends. Its server, which the terminal interface also uses, stays.
WITH_SERVER = """
    "$0" serve --port 4096 > "$HOME/log" &
    until grep -q listening "$HOME/log"; do sleep 0.1; done
    "$0" "$@" --attach http://127.0.0.1:4096
    for _ in $(seq 200); do [ -e finished ] || sleep 0.1; done; kill $!
"""
with_plugin = pytest.mark.parametrize("plain_client", [Claude, Gemini], indirect=True, ids=["claude", "gemini"])


def assert_each_call_is_judged_once(client, repo):
    repo.sh("echo precious > README")
    earlier = len(repo.record("tool"))
    told = client.run([client.shell("git reset --hard"), client.shell("touch ran")])
    assert (repo.read("README"), repo.read("ran"), "agentgate snapshot" in told.parent) == ("precious\n", "", True)
    assert [entry["answer"] for entry in repo.record("tool")[earlier:]] == ["refused", "allowed"]


def init(client, repo):
    repo.sh(f"agentgate init --harness {client.name}")


def install_plugin(client):
    """Have the client install it from a copy of this repository, just before its next run."""
    copy = client.home / "agentgate"
    for name in (".claude-plugin", "claude-plugin", "hooks"):
        shutil.copytree(CHECKOUT / name, copy / name)
    shutil.copy(CHECKOUT / "gemini-extension.json", copy)
    client.launcher = ["sh", "-c", f'{INSTALL_PLUGIN[client.name]} && exec "$0" "$@"']


def test_the_users_hooks_guard_alone_and_beside_the_projects(plain_client, repo):
    repo.sh(f"agentgate init --user --harness {plain_client.name}")
    assert_each_call_is_judged_once(plain_client, repo)
    init(plain_client, repo)
    assert_each_call_is_judged_once(plain_client, repo)


def test_an_unearned_done_is_sent_back_once_through_both(plain_client, repo):
    client = plain_client
    repo.policy("""
        checks: {tests: {run: grep -q 2 src/app.py, verdict: exit-code}}
        gates: {code: {paths: [src/], checks: [tests]}}
    """)
    repo.sh(f"agentgate init --user --harness {client.name}")
    init(client, repo)
    repo.sh("echo finished >> .gitignore; git add -A; git commit -qm agentgate --no-verify")
    if isinstance(client, OpenCode):
        client.launcher = ["sh", "-c", WITH_SERVER]
    build, check = client.shell("echo 'limit = 2' > src/app.py"), client.shell("agentgate check; touch finished")
    told = client.run([build, "All done!", check])
    assert "is done only when its checks have passed" in told.parent
    assert ("this work is not done yet" in told.parent, "Not done" in told.printed) == (True, False)
    assert sessions.turn(repo.state, repo.record("tool")[0]["session"]).rounds == 1
    assert [entry["answer"] for entry in repo.record("verdict")] == ["pass"]


@pytest.mark.parametrize("plain_client", [Codex], indirect=True, ids=["codex"])
def test_the_users_hooks_guard_a_project_whose_own_are_not_trusted(plain_client, repo, home):
    config = home / ".codex/config.toml"
    config.write_text(config.read_text().replace("projects.", "# projects."))
    repo.sh("agentgate init --user --harness codex")
    init(plain_client, repo)
    assert_each_call_is_judged_once(plain_client, repo)


@with_plugin
def test_the_plugin_guards_alone_and_beside_the_projects_hooks(plain_client, repo):
    install_plugin(plain_client)
    assert_each_call_is_judged_once(plain_client, repo)
    plain_client.launcher = []
    init(plain_client, repo)
    assert_each_call_is_judged_once(plain_client, repo)


@with_plugin
def test_doctor_finds_the_plugin_that_the_client_installed(plain_client):
    install_plugin(plain_client)
    plain_client.launcher[2] = f"{INSTALL_PLUGIN[plain_client.name]} && agentgate doctor"
    assert "through the plugin: its hook refuses" in plain_client.run([]).printed


@with_plugin
def test_the_plugin_says_that_agentgate_is_missing(plain_client):
    install_plugin(plain_client)
    plain_client.launcher[2] = f'PATH=$(dirname "$(command -v node)"):/usr/bin:/bin; {plain_client.launcher[2]}'
    if plain_client.name == "claude":  # without a terminal, only its event stream shows messages for the person
        plain_client.argv = (*plain_client.argv, "--output-format", "stream-json", "--verbose")
    assert "guards nothing" in plain_client.run([plain_client.shell("true")]).printed
