import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from agentgate_hooks.approvals import ids
from agentgate_hooks.gates import carrying
from agentgate_hooks.git import trees
from agentgate_hooks.git.trees import Changed, Entry
from agentgate_hooks.worktree import tree
from tests.answering import answer, judged
from tests.people import govern
from tests.project import Project

GATE = "gates: {pay: {paths: [pay/], approvals: 1, survives: clean-rebase}}"
MOVE_BASE = "git checkout -q main; sed -i.bak s/^20$/base/ pay/a; rm pay/a.bak; git commit -qam base; git checkout -q -"


def start(repo, people, rules=GATE):
    repo.sh("mkdir pay; seq 30 > pay/a; git add -A; git commit -qm pay")
    govern(repo, rules, people)
    repo.sh("echo mine >> pay/a; git commit -qam work")
    answer(repo, people[0], "pay")


@pytest.mark.parametrize("update", ["rebase -q", "merge -q --no-edit"])
def test_a_yes_is_carried_in_a_fresh_clone_until_the_author_edits(repo, ana, tmp_path, update):
    start(repo, [ana])
    repo.sh(f"{MOVE_BASE}; git {update} main; git clone -q --no-local . ../clone")
    clone = Project(tmp_path / "clone")
    clone.sh("git config agentgate.base origin/main")
    gate = judged(clone, "pay")
    assert (gate.status, gate.flags) == ("open", ("carried",))
    clone.sh("chmod +x pay/a; git commit -qam mode")
    assert judged(clone, "pay").status == "stale"


def test_the_default_is_exact(repo, ana):
    start(repo, [ana], GATE.replace(", survives: clean-rebase", ""))
    repo.sh(f"{MOVE_BASE}; git rebase -q main")
    assert judged(repo, "pay").status == "stale"


def test_a_stop_is_carried_too_and_can_be_lifted(repo, ana, bo):
    start(repo, [ana, bo])
    answer(repo, bo, "pay", "stop")
    repo.sh(f"{MOVE_BASE}; git rebase -q main")
    assert judged(repo, "pay").status == "rejected"
    answer(repo, bo, "pay")
    assert judged(repo, "pay").status == "open"


def test_a_carried_yes_is_spent_like_any_other(repo, ana):
    start(repo, [ana])
    repo.sh(f"""
        git checkout -q main; git merge -q work; git revert --no-edit HEAD HEAD~ > /dev/null; git checkout -qb again
        {MOVE_BASE}; git merge -q main; git cherry-pick work~ work
    """)
    assert "is spent" in judged(repo, "pay").reason


def test_a_yes_given_against_the_authors_other_branch_is_not_carried(repo, ana):
    start(repo, [ana])
    repo.sh("git checkout -qb guard main; (echo guard; seq 30) > pay/a; git commit -qam guard; git checkout -qb on-top")
    repo.sh("echo risky >> pay/a; git commit -qam risky")
    answer(repo, ana, "pay", base="guard")
    repo.sh("git rebase -q --onto main guard")
    assert judged(repo, "pay").status == "stale"


edits = st.dictionaries(
    st.integers(0, 11), st.sampled_from(["", "x\n", "same\n", "x\ny\n", " 3\n", "3\r\n"]), max_size=2
)


def edited(lines, changes):
    return [changes.get(at, line) for at, line in enumerate(lines)]


@settings(max_examples=40)
@given(approved=edits, by_base=edits, by_author=edits, repeats=st.booleans())
@example(approved={1: "x\n"}, by_base={9: "x\n"}, by_author={}, repeats=False)
@example(approved={1: "x\n"}, by_base={9: "x\n"}, by_author={9: "9\n"}, repeats=False)
@example(approved={1: "x\n"}, by_base={1: ""}, by_author={}, repeats=False)
def test_only_what_git_itself_merges_cleanly_is_carried(repo, approved, by_base, by_author, repeats):
    """The author rebases, settles any conflict their own way, and may edit more. The approved text is not stored."""
    project = repo.state
    old = ["same\n" if repeats and at % 3 else f"{at}\n" for at in range(12)]
    texts = {"old": old, "approved": edited(old, approved), "base": edited(old, by_base)}
    texts["present"] = edited(texts["base"], {**approved, **by_author})
    data = {name: "".join(lines).encode() for name, lines in texts.items()}
    for name, text in data.items():
        repo.write(name, text)
    merged = repo.run("git", "merge-file", "-p", "approved", "old", "base")
    is_clean = (merged.code, merged.out.encode()) == (0, data["present"])
    repo.run("git", "hash-object", "-w", "old", "base", "present")
    side = {name: Entry(trees.FILE, trees.object_id("blob", text, "sha1")) for name, text in data.items()}
    before, now = (
        ids.describe([Changed("a", side[a], side[b])]) for a, b in (("old", "approved"), ("base", "present"))
    )
    with tree.private(repo.git, project).batched() as git:
        is_carried = carrying.is_rebased(project, git, "HEAD", before, now)
    assert is_clean or not is_carried
    if not (by_author or repeats) and all(abs(a - b) > 3 for a in approved for b in by_base):
        assert is_carried
