import pytest

from agentgate_hooks.suites import narrowing

OTHERS = {f"tests/test_part{number}.py": "def test_it(): ...\n" for number in range(12)}
EDITED = "tests/test_base.py"


def left_out(history, files, new="def same(a, b): ...\n"):
    change = history.change(
        "pytest", {**OTHERS, EDITED: "def same(a, b):\n    assert a == b\n", **files}, {EDITED: new}
    )
    return set(narrowing.unaffected_tests(history.repo, "base", change))


def test_files_that_use_the_changed_one_stay_even_through_another(history):
    users = {"tests/test_near.py": "from test_base import same\n", "tests/test_far.py": "import test_near\n"}
    assert left_out(history, users) == set(OTHERS)


@pytest.mark.parametrize("helper", ["conftest.py", "tests/helpers.py"])
def test_all_stay_if_a_helper_uses_the_changed_file(history, helper):
    assert not left_out(history, {helper: "from tests.test_base import same\n"})


def test_all_stay_if_the_changed_file_patches_the_product(history):
    assert not left_out(history, {}, new="import cart\ncart.total = sum\n")
