import pytest

from tests.answering import answer, judged
from tests.people import Terminal, govern

OWNED = "gates: {owned: {paths: ['**'], approvals: 1, from: codeowners}}"


def test_each_file_needs_its_own_owner_from_the_bases_first_file(repo, ana, bo):
    repo.write(".github/CODEOWNERS", b"\xef\xbb\xbf/src/ @Ana-GH\r\nREADME bo@example.com\r\n*.[ch] @ana-gh\r\n")
    repo.write("CODEOWNERS", "* @ana-gh\n")
    repo.sh("git add -A; git commit -qm owners")
    govern(repo, OWNED, [ana, bo])
    repo.sh("echo x >> src/app.py; echo x >> README; touch unowned; git add -A; git commit -qm work")
    answer(repo, ana, "owned")
    gate = judged(repo, "owned")
    assert (gate.status, gate.at_fault) == ("missing", ["README"])
    assert gate.reason.startswith("needs 1 approval from bo@example.com for README")
    bo.approve(repo, "owned")
    ran = repo.agentgate("verify")
    assert ran.code == 0 and ".github/CODEOWNERS, line 3 is not valid" in ran.text

    repo.sh(
        "git checkout -qb grab main; echo '* @bo-gh' > .github/CODEOWNERS; echo x >> src/app.py; git commit -qam own"
    )
    answer(repo, bo, "owned")
    assert judged(repo, "owned").at_fault == ["src/app.py"]
    assert judged(repo, "policy").files == [".github/CODEOWNERS"]


def test_codeowners_is_no_rule_unless_a_gate_uses_it(shop):
    repo = shop()
    repo.sh("echo '* @bo-gh' > CODEOWNERS; git add -A; git commit -qm owners")
    assert judged(repo, "policy") is None


def test_without_the_file_only_adding_it_can_be_approved(repo, ana):
    govern(repo, OWNED, [ana])
    repo.sh("echo x >> README; git commit -qam work")
    answer(repo, ana, "owned")
    assert judged(repo, "owned").status == "invalid"
    repo.sh(
        "git checkout -qb owners main; mkdir docs; echo '* @ana-gh' > docs/CODEOWNERS; git add -A; git commit -qm own"
    )
    answer(repo, ana, "owned")
    assert judged(repo, "owned").status == "open"


@pytest.mark.parametrize("approvers", ['"@acme/security"', "codeowners"])
def test_a_policy_of_teams_or_owners_alone_takes_no_unsigned_yes(repo, approvers):
    repo.sh("echo '* @acme/security' > CODEOWNERS; git add -A; git commit -qm owners")
    govern(repo, f"gates: {{sec: {{paths: [src/], approvals: 1, from: {approvers}}}}}")
    repo.sh("echo '# edited' >> .agentgate/policy.yaml; git commit -qam rules")
    assert "reviews of @acme/security" in judged(repo, "policy").next_step
    with Terminal(repo, "agentgate", "approve", "policy") as terminal:
        assert terminal.finish().code == 1 and "No listed person's key" in terminal.screen
