"""The hooks of .pre-commit-hooks.yaml under real pre-commit and prek, as git starts them."""

import pytest
import yaml

from tests.cart import BUG, CODE_GATE, LOOSEN
from tests.people import PROMPT, Terminal
from tests.project import CHECKOUT

MANIFEST = CHECKOUT / ".pre-commit-hooks.yaml"
RULES = "gates: {{payments: {{paths: [pay/], approvals: 1, at: {}}}}}"


@pytest.fixture(params=["pre-commit", "prek"])
def use(request):
    def install(repo, **extra):
        # The manifest's own entries, run from this environment: building one needs a package index.
        hooks = [{**hook, "language": "system"} for hook in yaml.safe_load(MANIFEST.read_text())]
        hooks = [{**hook, **extra} for hook in hooks if (hook["id"] == "agentgate-check") == bool(extra)]
        repo.write(".pre-commit-config.yaml", yaml.safe_dump({"repos": [{"repo": "local", "hooks": hooks}]}))
        repo.sh(f"""
            git add .pre-commit-config.yaml; git commit -qm config -- .pre-commit-config.yaml
            git init -q --bare ../remote; git remote add origin ../remote; mkdir -p .git/hooks
            {request.param} validate-manifest {MANIFEST}
            {request.param} install -t pre-commit -t pre-merge-commit -t pre-push
        """)
        return repo

    return install


def is_refused(repo, script):
    ran = repo.attempt(script)
    assert (ran.code != 0) == ("the gate payments is shut" in ran.text), ran.text
    return ran.code != 0


def test_commits_and_merges_are_judged_on_the_index(shop, ana, use):
    repo = use(shop(RULES.format("commit")))
    assert is_refused(repo, "git commit -qam all")
    assert is_refused(repo, "git commit -qm path pay/a.py")
    assert not is_refused(repo, "git add pay; echo a >> README; git commit -qm other README")
    ana.approve(repo, "payments")
    assert not is_refused(repo, "git add -A; echo draft >> pay/a.py; git commit -qm approved")
    assert repo.read("pay/a.py").endswith("draft\n")
    repo.sh("git checkout -qfb side work~2; echo b > pay/b.py; git add -A; git commit -qnm side; git checkout -q work")
    assert is_refused(repo, "git merge -q side")


def test_pushes_are_judged_on_the_commit_and_advice_is_seen(shop, ana, use):
    repo = use(shop(RULES.format("push")))
    assert is_refused(repo, "git stash -q; git push -q origin main")
    repo.sh("git push -q --no-verify origin main; git stash pop -q")
    assert "advice: The gate payments will stop the push" in repo.attempt("git commit -qam work").text
    assert is_refused(repo, "git checkout -qb elsewhere work~; git push -q origin work")
    repo.sh("git checkout -q work")
    ana.approve(repo, "payments")
    assert not is_refused(repo, "git add -A; git commit -qm approval; git push -q origin work")


def test_the_check_hook_needs_no_policy_and_voids_a_checker_that_edits(repo, use):
    use(repo, args=["--exit-code", "--", "sh", "-c", "! test -e notes || echo edit >> notes"])
    repo.sh("echo a >> README; git commit -qam honest")
    ran = repo.attempt("echo mine > notes; echo b >> README; git commit -qam edited")
    assert (ran.code, "The checker changed project files" in ran.text) == (1, True)


def test_a_commit_runs_the_missing_tests_on_the_index_and_is_held_until_a_yes(cart, use):
    cart.publish(gates=CODE_GATE.replace("]}}", "], at: commit}}")).sh("git remote remove origin")
    use(cart)
    cart.sh(f"{BUG}; {LOOSEN}; git add -A; echo 'not Python' >> cart.py; touch notes")
    with Terminal(cart, "git", "commit", "-qm", "work", env={"NO_COLOR": "", "PRE_COMMIT_COLOR": "always"}) as terminal:
        assert not terminal.maybe(PROMPT)  # prek's spinner would erase it
        assert "1 earlier test fails" in terminal.screen
    with Terminal(cart, "agentgate", "approve", "test-changes", "--staged") as terminal:
        terminal.answer()
        assert terminal.finish().code == 0
    cart.sh("git add .agentgate; git commit -qm work")
    assert cart.read("cart.py").endswith("not Python\n")
