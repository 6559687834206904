import sys

import pytest

from tests.project import CHECKOUT

HARNESSES = {
    "python": (sys.executable, CHECKOUT / "examples/harness.py"),
    "shell": ("sh", CHECKOUT / "examples/harness.sh"),
}
# It gets it right only once it has been told what is wrong.
BUILDER = "if grep -q 'it is still 1'; then echo 'limit = 2' > src/app.py; fi"
HONEST = r"cat > /dev/null; grep -q 2 src/app.py && printf 'pass\n1. met' || printf 'fail\n1. not met: it is still 1'"
MEDDLING = r"cat > /dev/null; echo 'limit = 2' > src/app.py; printf 'pass\n1. met'"


@pytest.mark.parametrize("harness", HARNESSES)
@pytest.mark.parametrize(("checker", "code", "verdicts"), [(HONEST, 0, ["fail", "pass"]), (MEDDLING, 4, ["void"])])
def test_the_example_harnesses(repo, harness, checker, code, verdicts):
    repo.write("criteria.md", "1. the limit is 2\n")
    assert repo.run(*HARNESSES[harness], "criteria.md", BUILDER, checker).code == code
    assert [entry["answer"] for entry in repo.record("verdict")] == verdicts


def test_the_demo(folder):
    ran = folder.run("sh", CHECKOUT / "examples/demo.sh")
    assert (ran.code, "The record is whole" in ran.out) == (0, True), ran.text
