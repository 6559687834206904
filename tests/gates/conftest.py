import pytest

from tests.people import Person, govern

PAYMENTS = "gates: {payments: {paths: [pay/], approvals: 1}}"


@pytest.fixture
def ana(home):
    return Person("ana")


@pytest.fixture
def bo(home):
    return Person("bo")


@pytest.fixture
def bot(home):
    return Person("bot")


@pytest.fixture
def shop(repo, ana, bo, bot):
    """Gives a function that commits a policy, then edits pay/a.py on the branch `work` without committing."""

    def under(rules=PAYMENTS):
        repo.write("pay/a.py", "if ok:\n    pay()\n")
        repo.sh("git add -A; git commit -qm pay")
        govern(repo, rules, [ana, bo], [bot])
        repo.write("pay/a.py", "if ok:\n    pay()\n    log()\n")
        return repo

    return under


@pytest.fixture
def approved(shop, ana):
    repo = shop()
    ana.approve(repo, "payments")
    return repo
