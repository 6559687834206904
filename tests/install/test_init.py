import json
import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentgate_hooks.install import git_config, harnesses, suite_finder
from tests.project import Project

ALL = [word for name in harnesses.BY_NAME for word in ("--harness", name)]
LISTING = r"""
    find . -path ./.git/agentgate -prune -o -path ./.git/objects -prune -o -exec ls -ld {} + |
        awk '{ $2 = $5 = $6 = $7 = $8 = ""; print }' | sort
    find . -path ./.git/agentgate -prune -o -type f -exec cksum {} + | sort
"""
DENY = "gates: {secrets: {paths: ['*.pem'], deny: true}}"
THEIRS = '{\n\t// mine\n\t"hooks": {"PreToolUse": [{"hooks": [{"command": "mine"}]}], "Stop": []} /* end */\n}'
NO_OP = "repos: [{repo: local, hooks: [{id: x, name: x, entry: echo, language: system}]}]"
NOTE = 'echo "${0##*/} $(cat)" >> ../ran'
SETUPS = {
    "plain": "",
    "shell hooks": f"""
        mkdir .git/hooks
        for hook in pre-commit pre-push; do
          printf '#!/bin/bash\\nset -eu\\n%s\\nexit 0' '{NOTE}' > .git/hooks/$hook; chmod +x .git/hooks/$hook
        done
    """,
    "python hooks": """
        mkdir .git/hooks
        for hook in pre-commit pre-push; do
          printf '#!/usr/bin/env python\\nprint("%s", *open(0), file=open("../ran", "a"))\\n' $hook > .git/hooks/$hook
          chmod +x .git/hooks/$hook
        done
    """,
    "hooksPath": "git config core.hooksPath .githooks",
    "global hooksPath": "git config --global core.hooksPath '~/hooks'",
    "husky": f"""
        mkdir -p .husky/_; git config core.hooksPath .husky/_
        for hook in pre-commit pre-merge-commit commit-msg pre-push; do
          printf '#!/bin/sh\\ns=.husky/%s; [ ! -f $s ] || sh -e $s "$@"\\n' $hook > .husky/_/$hook
          chmod +x .husky/_/$hook
        done
        echo '{NOTE}' | tee .husky/pre-commit > .husky/pre-push
    """,
    **{
        tool: f"echo '{NO_OP}' > .pre-commit-config.yaml; git add -A; git commit -qm c; "
        f"{tool} install -t pre-commit -t pre-push"
        for tool in ("pre-commit", "prek")
    },
}


@pytest.mark.parametrize("name", SETUPS)
def test_git_hooks_join_what_is_there_and_leave_no_trace(repo, name):
    repo.policy(DENY)
    repo.sh(
        "git init -q --bare ../origin; git remote add origin ../origin; git push -q origin main; git checkout -qb work"
    )
    repo.sh(SETUPS[name])
    before = repo.sh(LISTING)
    chosen = ALL if name == "plain" else ALL[:2]
    assert repo.agentgate("init", *chosen).code == 0
    once = repo.sh(LISTING)
    assert {row["action"] for row in repo.agentgate("init", "--json", *chosen).json["files"]} == {"kept"}
    assert repo.sh(LISTING) == once
    assert repo.agentgate("doctor").code == 0
    assert not (repo.path.parent / "ran").exists()
    assert repo.agentgate("uninstall").code == 0
    assert repo.sh(LISTING) == before

    repo.agentgate("init", "--harness", "none")
    repo.sh("git add -A; git commit -q --allow-empty -m fine; git push -q origin work")
    if "hooks" in name.split() or name == "husky":
        assert "pre-commit" in repo.read("../ran") and "pre-push refs/heads/work" in repo.read("../ran")
    assert "the gate secrets" in repo.attempt("touch a.pem; git add a.pem; git commit -m key").err
    assert "the gate secrets" in repo.attempt("git commit -qnm key; git push origin work").err


def test_the_gates_see_what_an_earlier_hook_staged(repo):
    repo.policy(DENY)
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\ntouch a.pem; exec git add a.pem\n")
    repo.sh("chmod +x .git/hooks/pre-commit; git checkout -qb work; agentgate init")
    assert "the gate secrets" in repo.attempt("git commit --allow-empty -m x").err


def test_an_earlier_hooks_refusal_stands(repo):
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\nset -e\nfalse\ntrue\n")
    repo.sh("chmod +x .git/hooks/pre-commit; agentgate init")
    assert repo.attempt("git commit --allow-empty -m x").code == 1


def test_a_shared_hooks_folder_serves_only_the_repositories_that_asked(repo, tmp_path):
    repo.sh("git config --global core.hooksPath '~/hooks'; git clone -q . ../second; git clone -q . ../third")
    repo.sh("agentgate init")
    second, third = Project(tmp_path / "second"), Project(tmp_path / "third")
    second.sh("agentgate init")
    assert third.attempt("git commit -q --allow-empty -m x") == (0, "", "")
    repo.sh("agentgate uninstall")
    assert second.agentgate("doctor").code == 0


@pytest.mark.parametrize("saved", [THEIRS, "\ufeff" + THEIRS.replace("\n", "\r\n"), "", "{ }", '{"hooks":{}}'])
def test_settings_keep_what_they_held(repo, saved):
    repo.write(".claude/settings.json", saved.encode())
    repo.agentgate("init")
    text = (repo.path / ".claude/settings.json").read_bytes().decode()
    assert [part in text for part in ("// mine", "/* end */", '"mine"', "\r\n", "\ufeff")] == [
        part in saved for part in ("// mine", "/* end */", '"mine"', "\r\n", "\ufeff")
    ]
    assert "Claude Code: its hook refuses" in repo.agentgate("doctor").out
    repo.agentgate("uninstall")
    assert (repo.path / ".claude/settings.json").read_bytes() == saved.encode()


def test_uninstall_keeps_later_edits_and_works_in_another_clone(repo):
    repo.agentgate("init", *ALL)
    settings = json.loads(repo.read(".claude/settings.json"))
    settings["hooks"]["Stop"][0]["hooks"].append({"command": "mine"})
    repo.write(".claude/settings.json", json.dumps({"model": "x", **settings}))
    repo.sh("echo '# mine' >> .agentgate/policy.yaml; git add -A; git commit -qm x; git clone -q . ../clone")
    for project in (repo, Project(repo.path.parent / "clone")):
        project.agentgate("uninstall")
        assert json.loads(project.read(".claude/settings.json")) == {
            "model": "x",
            "hooks": {"Stop": [{"hooks": [{"command": "mine"}]}]},
        }
        assert project.sh("find .[a-f]* .gemini .github -type f 2>/dev/null | sort").split() == [
            ".agentgate/policy.yaml",
            ".claude/settings.json",
        ]


@pytest.mark.parametrize("text", ['{"a": 1,}', '{"hooks": []}', "[]", '{"a": 1, "a": 2}', "[" * 5000])
def test_unreadable_settings_stop_init_before_it_changes_anything(repo, text):
    repo.write(".gemini/settings.json", text)
    before = repo.sh(LISTING)
    ran = repo.agentgate("init", *ALL)
    assert (ran.code, ".gemini/settings.json" in ran.err, "line 1" in ran.err, repo.sh(LISTING)) == (
        2,
        True,
        True,
        before,
    )


plain = st.recursive(st.integers() | st.text(max_size=5), lambda inner: st.lists(inner, max_size=3), max_leaves=4)


@given(
    st.dictionaries(st.text(max_size=3), plain, min_size=1),
    st.sampled_from([None, 2, "\t"]),
    st.sampled_from([harness for harness in harnesses.ALL if not harness.is_script]),
)
def test_adding_and_removing_hooks_is_the_identity(settings, indent, harness):
    text = json.dumps({"version": 1, **settings}, indent=indent)
    added = harnesses.with_hooks(text, harness)
    assert list(harnesses.installed_commands(added, harness)) == list(harness.events)
    assert harnesses.without_hooks(added, harness) == text


@pytest.mark.parametrize("harness", harnesses.ALL, ids=lambda harness: harness.name)
def test_the_committed_setting_finds_agentgate_or_does_nothing(repo, tmp_path, harness):
    repo.sh("echo precious > README")
    repo.agentgate("init", "--harness", harness.name)
    assert os.path.dirname(sys.executable) not in repo.read(harness.settings)
    command = next(iter(harnesses.installed_commands(harnesses.with_hooks("", harness), harness).values()))
    stdin = json.dumps({"tool_name": "Bash", "tool_input": {"command": "git reset --hard"}})
    elsewhere, bare = {"HOME": str(tmp_path / "teammate")}, {"PATH": "/usr/bin:/bin"}
    assert '"deny"' in repo.run("sh", "-c", command, stdin=stdin, env=bare).out
    assert '"deny"' in repo.run("sh", "-c", command, stdin=stdin, env=elsewhere).out
    assert repo.run("sh", "-c", command, stdin=stdin, env={**elsewhere, **bare}) == (0, "", "")


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ("chmod -x .git/hooks/pre-push", "git pre-push"),
        ("git config core.hooksPath elsewhere", "git pre-commit"),
        ("sed -i s/SubagentStop/Other/ .claude/settings.json", "no hook for SubagentStop"),
        ("sed -i 's/sh -c/true/' .claude/settings.json", "let a force push through"),
        ("echo '{\"disableAllHooks\": true}' > .claude/settings.local.json", "turned off"),
        ("echo 'gaets: {}' >> .agentgate/policy.yaml", "unknown key"),
    ],
)
def test_doctor_finds_what_is_not_in_force(repo, damage, words):
    repo.sh("agentgate init --harness claude; rm -f .git/hooks/agentgate/config")  # a new git's hook would stand in
    repo.sh(damage)
    ran = repo.agentgate("doctor")
    assert (ran.code, words in ran.err) == (1, True)


def test_doctors_probes_are_not_recorded_as_tool_calls(repo):
    repo.agentgate("init", *ALL)
    ran = repo.agentgate("doctor")
    assert (ran.code, repo.record("tool"), "would update" in ran.err) == (0, [], False)


def test_doctor_names_the_trust_steps(repo):
    repo.agentgate("init", *ALL)
    advice = repo.agentgate("doctor").err
    assert "/hooks" in advice and "trust the folder" in advice


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"Makefile": "test: all\n", "Cargo.toml": ""}, "make test"),
        ({"package.json": '{"scripts": {"test": "jest"}}', "yarn.lock": ""}, "yarn test"),
        ({"package.json": r'{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}'}, None),
        ({"tests/test_a.py": "", "uv.lock": ""}, "uv run pytest -q"),
    ],
)
def test_the_first_policy_has_the_projects_test_command(repo, files, command):
    for name, text in files.items():
        repo.write(name, text)
    assert [suite.run for suite in suite_finder.find(repo.git)] == ([command] if command else [])
    repo.agentgate("init")
    assert repo.agentgate("doctor").out.count("2 checks, 1 gate" if command else "1 check, 0 gates") == 1


def test_an_agent_cannot_uninstall(repo):
    repo.agentgate("init")
    assert repo.agentgate("uninstall", env={"CODEX_THREAD_ID": "1"}).code == 1
    assert repo.agentgate("doctor").code == 0


def test_the_first_policy_finds_nested_tests_and_takes_no_variable_for_a_target(repo):
    repo.sh("echo 'test := 1' > Makefile; mkdir src/tests; touch src/tests/test_app.py")
    assert [suite.run for suite in suite_finder.find(repo.git)] == ["pytest -q"]


def test_uninstall_passes_over_settings_that_init_did_not_write(repo):
    own = '{"hooks": {"Stop": [{"hooks": [{"command": "agentgate hook claude"}]}]}}'
    repo.write(".claude/settings.json", own)
    repo.write(".gemini/settings.json", "{broken")
    repo.sh("agentgate init --harness claude; agentgate uninstall")
    assert (repo.read(".claude/settings.json"), repo.read(".gemini/settings.json")) == (own, "{broken")


def test_uninstall_finds_its_hooks_after_the_hooks_folder_has_moved(repo):
    repo.sh("agentgate init --harness none; git config core.hooksPath .githooks; agentgate uninstall")
    assert not (repo.path / ".git/hooks/pre-push").exists()


def test_a_file_in_the_way_stops_init_before_it_changes_anything(repo):
    repo.sh("touch .codex")
    ran = repo.agentgate("init", "--harness", "codex")
    assert (ran.code, repo.sh("git status --short")) == (2, "?? .codex")


def test_a_hook_that_another_tool_writes_again_is_missed_aloud(repo):
    if git_config.has_config_hooks(repo.git):
        pytest.skip("needs a git before 2.54")
    repo.policy(DENY)
    lefthook = "mkdir -p .git/hooks; echo 'call_lefthook() { :; }' > .git/hooks/pre-commit; chmod +x .git/hooks/*"
    repo.sh(lefthook)
    assert "lefthook drops" in repo.agentgate("init", "--harness", "claude").err
    stop = json.dumps({"hook_event_name": "Stop", "cwd": str(repo.path)})
    assert repo.agentgate("hook", "claude", stdin=stop).out == ""
    repo.sh(lefthook)
    assert "pre-commit hook no longer calls" in repo.agentgate("hook", "claude", stdin=stop).json["systemMessage"]


KILLED_AT_A_WRITE = """if True:
    import os, sys
    sys.addaudithook(lambda event, given: event == "os.rename" and {!r} in given[1] and os.kill(os.getpid(), 9))
    from agentgate_hooks.cli import main
    main()
"""


@pytest.mark.parametrize("writing", ["policy.yaml", "settings.json", "hooks/agentgate/run", "claims-1"])
def test_a_killed_init_can_be_run_again_and_taken_back(repo, writing):
    before = repo.sh(LISTING)
    assert repo.run(sys.executable, "-c", KILLED_AT_A_WRITE.format(writing), "init", "--harness", "claude").code == -9
    repo.sh("agentgate init --harness claude; agentgate doctor; agentgate uninstall")
    assert repo.sh(LISTING) == before


def test_a_killed_init_leaves_the_users_hook_in_force(repo):
    repo.sh("mkdir .git/hooks; ln -s /bin/false .git/hooks/pre-commit")
    before = repo.sh(LISTING)
    assert repo.run(sys.executable, "-c", KILLED_AT_A_WRITE.format(".git/hooks/pre-commit"), "init").code == -9
    assert repo.attempt("git commit --allow-empty -m x").code == 1
    repo.sh("agentgate init; agentgate uninstall")
    assert repo.sh(LISTING) == before


def test_init_says_how_to_keep_a_policy_that_git_would_ignore(repo):
    repo.sh("echo '.*' >> .gitignore")
    line = repo.agentgate("init").err.partition("Add this line to .gitignore: ")[2].splitlines()[0]
    repo.sh(f"echo '{line}' >> .gitignore; git add .agentgate/policy.yaml")
    assert "git ignores" not in repo.agentgate("init").err
