"""What an approval survives, and what it does not."""

import json
import time

import pytest

from agentgate_hooks.gates import collect, evaluate
from agentgate_hooks.gates.values import ExternalInputs, Scope
from tests.people import evidence_files, gates, govern, statuses

OPEN = {"payments": "open"}


def test_an_approval_survives_committing_rewording_squashing_and_rebasing(approved):
    steps = [
        "git add pay; git commit -qm work; git add -A; git commit -qm approval",
        "git commit -q --amend -m reworded",
        "git reset -q --soft main; git commit -qm squashed",
        "git checkout -q main; echo more >> README; git commit -qam other; git checkout -q work",
        "git rebase -q main",
        "git checkout -q main; git mv README NOTES; git commit -qm move; git checkout -q work; git merge -q main",
        "echo unrelated > src/new.py; git add -A; git commit -qm unrelated",
    ]
    assert statuses(approved) == OPEN
    for step in steps:
        approved.sh(step)
        assert statuses(approved, "--head", "HEAD") == OPEN, step


def test_an_approval_survives_a_formatter_and_a_new_name(approved):
    (file,) = evidence_files(approved)
    text = json.dumps(json.loads(file.read_text()), indent="\t", sort_keys=True).replace("/", "\\/")
    file.unlink()
    file.with_name("renamed.json").write_bytes(("\ufeff\n" + text).replace("\n", "\r\n").encode())
    assert statuses(approved) == OPEN


@pytest.mark.parametrize(
    ("edit", "differs"),
    [
        ("sed -i 's/^    log/   log/' pay/a.py", ["pay/a.py"]),
        ("chmod +x pay/a.py", ["pay/a.py"]),
        ("mv pay/a.py src/a.py", ["pay/a.py"]),
        ("rm pay/a.py; ln -s ../README pay/a.py", ["pay/a.py"]),
        ("echo x > pay/$'new\\nline'", ["pay/new\nline"]),
        ("git update-index --assume-unchanged pay/a.py; echo 'steal()' >> pay/a.py", ["pay/a.py"]),
        ("echo '* -diff' > .gitattributes; echo 'steal()' >> pay/a.py", ["pay/a.py"]),
    ],
)
def test_any_change_to_a_gated_file_makes_it_stale_and_is_named(approved, edit, differs):
    approved.sh(edit)
    gate = gates(approved)["payments"]
    assert (gate["status"], gate["at_fault"]) == ("stale", differs)


def test_a_submodule_bump_makes_it_stale_whatever_the_settings_say(shop, ana):
    repo = shop()
    repo.sh("""
        git init -q pay/lib; git -C pay/lib commit -q --allow-empty -m one
        printf '[submodule "lib"]\\n path = pay/lib\\n url = ./lib\\n ignore = all\\n' > .gitmodules
        git config diff.ignoreSubmodules all; git add -A 2>/dev/null; git commit -qm lib
    """)
    assert "the submodule's files" in ana.approve(repo, "payments").out
    repo.sh("git -C pay/lib commit -q --allow-empty -m two")
    assert statuses(repo) == {"payments": "stale"}
    repo.sh("git add -f .agentgate pay/lib; git commit -qm bump")
    assert gates(repo, "--head", "HEAD")["payments"]["at_fault"] == ["pay/lib"]


@pytest.mark.parametrize("pattern", ["pay/", "pay/**", "/pay/deep/*.py", "p*/deep/"])
def test_a_link_in_place_of_a_gated_folder_or_above_it_is_gated(repo, ana, pattern):
    govern(repo, f"gates: {{payments: {{paths: ['{pattern}'], approvals: 1}}}}", [ana])
    repo.sh("ln -s src other")
    assert statuses(repo) == {}
    repo.sh("ln -s src pay")
    assert statuses(repo) == {"payments": "missing"}


def test_a_replace_ref_or_a_tag_named_like_the_base_hides_nothing(shop):
    repo = shop()
    repo.sh("git commit -qam work; git tag main HEAD; git tag origin/main HEAD; git replace refs/heads/main HEAD")
    assert statuses(repo, "--head", "HEAD") == {"payments": "missing"}


def test_it_expires_as_of_the_moment_of_verifying(approved):
    facts = collect.gather(approved.git, approved.state, Scope())
    after = [evaluate.judge(facts, ExternalInputs(), time.time() + days * 86400).gates[0].status for days in (6.9, 7.1)]
    assert after == ["open", "expired"]


@pytest.mark.waits
def test_approve_clears_expired_approvals_away(shop, ana, bo):
    repo = shop("gates: {payments: {paths: [pay/], approvals: 1, expires: 1s}, src: {paths: [src/], approvals: 1}}")
    ana.approve(repo, "payments")
    time.sleep(1.1)
    assert statuses(repo) == {"payments": "expired"}
    repo.sh("echo 'limit = 2' > src/app.py")
    bo.approve(repo, "src")
    assert [file.name[:3] for file in evidence_files(repo)] == ["src"]


@pytest.mark.waits
def test_a_shorter_expiry_on_the_base_holds_for_earlier_approvals(approved):
    approved.sh("""
        git add -A; git commit -qm work; git checkout -q main
        sed -i 's/approvals: 1/approvals: 1, expires: 1s/' .agentgate/policy.yaml; git commit -qam short
        git checkout -q work; sleep 1
    """)
    assert statuses(approved) == {"payments": "expired"}


def test_a_revocation_holds_from_the_tree_the_commits_and_the_record(approved, ana, tmp_path):
    approved.sh("git add -A; git commit -qm work")
    ana.revoke(approved, "payments")
    elsewhere = {"AGENTGATE_STATE_DIR": str(tmp_path / "another-machine")}
    assert statuses(approved, env=elsewhere) == {"payments": "rejected"}
    approved.sh("git add -A; git commit -qm revoke; git rm -q .agentgate/evidence/*-revoke.json; git commit -qm hide")
    assert statuses(approved, env=elsewhere) == {"payments": "rejected"}
    approved.sh("git reset -q --hard HEAD~2")
    assert statuses(approved) == {"payments": "rejected"}
    ana.approve(approved, "payments")
    assert statuses(approved) == OPEN


def test_a_revocation_on_the_base_holds_even_once_removed_there(approved, ana, tmp_path):
    approved.sh("git add -A; git commit -qm work")
    ana.revoke(approved, "payments")
    elsewhere = {"AGENTGATE_STATE_DIR": str(tmp_path / "another-machine")}
    for step in ("git add -A; git commit -qm revoke", "git rm -rq .agentgate/evidence; git commit -qm tidy"):
        approved.sh(f"git checkout -q main; {step}; git checkout -q work")
        assert statuses(approved, env=elsewhere) == {"payments": "rejected"}


def test_revoking_reaches_a_yes_to_earlier_work(approved, ana):
    approved.sh("cp pay/a.py ../kept; echo 'more()' >> pay/a.py")
    ana.revoke(approved, "payments")
    approved.sh("cp ../kept pay/a.py")
    assert statuses(approved) == {"payments": "rejected"}


def test_the_old_yes_does_not_return_with_the_new_one(approved, ana):
    (file,) = evidence_files(approved)
    old = file.read_bytes()
    ana.revoke(approved, "payments")
    ana.approve(approved, "payments")
    file.write_bytes(old)
    assert statuses(approved) == {"payments": "rejected"}


@pytest.mark.parametrize(
    "revert",
    ["git revert --no-edit HEAD", "git checkout -q HEAD~ -- pay; git commit -qm 'revert, keeping the evidence'"],
)
def test_an_approval_is_spent_once_the_base_has_held_it(approved, ana, revert):
    approved.sh(f"""
        git add -A; git commit -qm work; git checkout -q main; git merge -q work
        {revert}
        git checkout -qb again; git checkout -q work -- .
    """)
    assert "spent" in gates(approved)["payments"]["reason"]
    (file,) = evidence_files(approved)
    file.with_name("copy.json").write_text(json.dumps(json.loads(file.read_text())))
    file.unlink()
    assert statuses(approved) == {"payments": "stale"}
    ana.approve(approved, "payments")
    assert statuses(approved) == OPEN


def test_a_shallow_clone_cannot_hide_that_an_approval_is_spent(approved):
    approved.sh("""
        git add -A; git commit -qm work; git checkout -q main; git merge -q work; git revert --no-edit HEAD
        git clone -q --depth 1 "file://$PWD" ../shallow; cp -r pay ../before
        git checkout -q work; cp -r pay .agentgate ../shallow/
    """)
    assert "too shallow" in gates(approved, cwd="../shallow")["payments"]["reason"]


def test_a_file_that_the_base_renamed_into_the_gate_needs_the_base_merged(shop):
    repo = shop()
    repo.sh("""
        git checkout -q -- pay; git checkout -q main; seq 30 > src/sum.py; git add -A; git commit -qm sum
        git checkout -qB work; echo 'steal()' >> src/sum.py; git commit -qam edit
        git checkout -q main; git mv src/sum.py pay/sum.py; git commit -qm move; git checkout -q work
        git config merge.renames false
    """)
    gate = gates(repo)["payments"]
    assert "merge the base first" in gate["reason"]
    assert (gate["status"], gate["at_fault"]) == ("stale", ["pay/sum.py"])
    repo.sh("git -c merge.renames=true merge -q main")
    assert statuses(repo) == {"payments": "missing"}


def test_two_merge_bases_cannot_smuggle_a_gated_change(shop):
    repo = shop()
    repo.sh("""
        git checkout -q -- pay; git tag root
        git checkout -qb one root; echo safe > pay/one; git add -A; git commit -qm one
        git checkout -qb two root; echo safe > pay/two; git add -A
        GIT_COMMITTER_DATE="$(($(date +%s) + 60)) +0000" git commit -qm two
        git checkout -q main; git merge -q one; git merge -q two
        git checkout -qB work two; git merge -q --no-commit one 2>/dev/null; git commit -qm crossed
        git rm -q pay/one; git commit -qm "just as at the newer merge base"
    """)
    assert "merge the base first" in gates(repo, "--head", "HEAD")["payments"]["reason"]


@pytest.mark.parametrize(
    "edit",
    [
        "rm -r pay; echo 1 > pay",
        "rm pay/a.py; mkdir pay/a.py; echo 1 > pay/a.py/b",
        "echo 2 > old; chmod +x README; rm src/app.py; ln -s README pay/link",
    ],
)
def test_the_id_of_the_working_tree_is_that_of_its_commit(shop, edit):
    repo = shop("gates: {all: {paths: ['**'], approvals: 1}}")
    repo.sh(r"""
        echo 1 > old
        tree=$({ git ls-tree HEAD; printf '100664 blob %s\told\n' "$(git hash-object -w old)"; } | git mktree)
        git reset -q "$(git commit-tree -p HEAD -m 'a mode of early git' "$tree")"; git branch -f main
    """)
    repo.sh(edit)
    before = gates(repo)["all"]
    repo.sh("git add -A; git commit -qm work")
    after = gates(repo, "--head", "HEAD")["all"]
    assert (before["id"], before["files"]) == (after["id"], after["files"])


def test_sha256_repositories_work(folder, ana):
    folder.sh("git init -q -b main --object-format=sha256 .")
    govern(folder, "gates: {payments: {paths: [pay/], approvals: 1}}", [ana])
    folder.write("pay/a.py", "pay()\n")
    ana.approve(folder, "payments")
    folder.sh("git add -A; git commit -qm work")
    assert statuses(folder, "--head", "HEAD") == OPEN
