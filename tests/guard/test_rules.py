"""The rules that do not depend on what would be lost: pushes, `refuse: always` and `shared_tree`."""

import pytest

from agentgate_hooks.guard import push
from tests.guard import scenes


@pytest.fixture
def pushed(repo):
    repo.sh("""
        git init -q --bare ../up.git; git remote add origin ../up.git
        git push -qu origin main; git checkout -qb topic; git push -qu origin topic
    """)
    return repo


PUSHES = {
    "git push": "",
    "git push -u origin HEAD:main": "",
    "git push --force-with-lease": "",
    "git push --force-with-lease=topic origin topic main": "",
    "git push --force-with-lease origin $(git branch --show-current)": "",
    "git push --force-with-lease origin feature/$NAME": "",
    "git push origin --delete topic": "",
    "git push -fn": "",
    "git push --force --no-force": "",
    "git push -o -f": "",
    "git push -f": "plain force",
    "git push -uf origin topic": "plain force",
    "git push origin +topic": "plain force",
    "git push --force-with-lease --force": "plain force",
    "git push --force-with-lease origin +HEAD": "plain force",
    "git push --mirror": "the base",
    "git -c remote.origin.push=+HEAD push": "plain force",
    "git -c alias.p='push --force' p": "plain force",
    "git push --force-with-lease origin main": "rewrite the history of main",
    "git push --force-w origin HEAD:refs/heads/main": "rewrite the history of main",
    "git push --force-with-lease --all": "rewrite the history of main",
    "git push --force-with-lease origin $BRANCH": "rewrite the history of main",
    "git checkout main && git push --force-with-lease": "rewrite the history of main",
    "git -c push.default=upstream -c branch.topic.merge=refs/heads/main push --force-with-lease": "history of main",
    "git push origin :main": "delete main",
    "git push -d origin heads/main": "delete main",
}


def test_pushes(pushed, refusal):
    answers = {line: refusal(line) for line in PUSHES}
    assert {
        line: text for line, text in answers.items() if PUSHES[line] not in text or (text and not PUSHES[line])
    } == {}


def test_the_base_can_be_configured(pushed, refusal):
    pushed.sh("git config agentgate.base origin/topic")
    assert "the base" in refusal("git push --force-with-lease")
    assert refusal("git push origin :main") == ""


def test_a_pre_push_hook_protects_the_base_only():
    assert push.refusal("refs/heads/main", deletes=False, rewrites=True, base="main")
    assert push.refusal("refs/heads/main", deletes=True, rewrites=False, base="main")
    assert not push.refusal("refs/heads/main", deletes=False, rewrites=False, base="main")
    assert not push.refusal("refs/heads/topic", deletes=False, rewrites=True, base="main")
    assert not push.refusal("refs/tags/main", deletes=True, rewrites=False, base="main")


def test_refuse_always(repo, refusal):
    repo.policy("version: 1\nguard: {refuse: always}")
    refused = [
        *("git reset --hard", "git checkout .", "git checkout README", "git checkout -f", "git restore src"),
        *("git switch --discard-changes main", "git clean -fd", "git stash drop", "git stash clear"),
    ]
    allowed = [
        *("git reset --soft HEAD~1", "git checkout -b new", "git checkout main", "git restore --staged ."),
        *("git clean -n", "git stash", "git stash pop", "echo git reset --hard"),
        "git init -q ../new && cd ../new && git reset --hard",
    ]
    assert [line for line in refused + allowed if "whatever the state" in refusal(line)] == refused
    assert not any(map(refusal, allowed))


def test_a_shared_tree(repo, refusal):
    repo.policy("version: 1\nguard: {shared_tree: true}")
    refused = [
        *("git add -A", "git add .", "git add -u", "git add *", "git add :/", "git -C src add ..", "git stash"),
        *("git stash -u", "git stash push -m note", "git checkout .", "git checkout HEAD -- .", "git restore ."),
        "git reset --hard",
    ]
    allowed = ["git add README", "git add -A src", "git stash push README", "git checkout -- README", "git stash list"]
    assert [line for line in refused + allowed if "Name your own paths" in refusal(line)] == refused
    assert not any(map(refusal, allowed))
    assert "other agents" in scenes.decide("git commit -am all", repo.path).advice[0]


@pytest.mark.parametrize(
    "line",
    [
        "git commit -m x",
        "git commit -am x",
        "git add -A && git commit -m x",
        "git add notes && git rm -q .gitignore && git commit -m x",
        "cd src && git add . && git commit -m x app.py",
        "git commit -m x README",
        "git commit -i -m x README",
        "git add -A && git reset notes && git commit -m x",
        "git add -A; git restore --staged README; git commit --amend -m x",
    ],
)
def test_the_gates_are_told_what_a_commit_would_hold(repo, line):
    repo.sh(
        "echo a > README; echo b > src/app.py; echo c > notes; echo d > staged; git add staged; cp .git/index ../index"
    )
    (gated,) = scenes.decide(line, repo.path).pending
    index = {"GIT_INDEX_FILE": str(repo.path.parent / "index")}
    for step in gated.staging:
        assert repo.run("git", "-C", step.folder, *step.arguments, env=index).code == 0
    foreseen = repo.sh("git write-tree", env=index)
    repo.sh(line)
    assert foreseen == repo.sh("git rev-parse HEAD^{tree}")
    assert (gated.stage, gated.folder, gated.message, gated.exact) == ("commit", str(repo.path), "x", True)


def test_what_the_gates_are_told_of_hooks_and_doubts(pushed):
    def gated(line):
        return scenes.decide(line, pushed.path).pending[-1]

    skipping = ["git commit -nm x", "git push --no-verify", "SKIP=a git commit", "export HUSKY=0; git commit"]
    assert all(gated(line).skips_hooks for line in [*skipping, "git -c core.hooksPath=/dev/null commit"])
    assert not any(gated(line).skips_hooks for line in ("git commit -m -n", "git commit -n --verify"))
    assert gated("git commit -m \"$(cat <<'E'\nfix\n\nit's `done`\nE\n)\"").message == "fix\n\nit's `done`"
    assert not gated("echo x > f; git add f; git commit -m x").exact
    assert not gated("git commit -m x && git push").exact
    assert gated("git push").refs == [("HEAD", "refs/heads/topic")]
    assert gated("git push origin main:other :gone").refs == [("main", "refs/heads/other")]
    assert scenes.decide("git init new && cd new && git commit -m x; echo git push", pushed.path).pending == []
