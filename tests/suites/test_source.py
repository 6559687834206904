"""The text of single tests, as the person is shown it."""

from agentgate_hooks.suites import source


def test_a_decorator_of_several_lines_belongs_to_its_test():
    first = "@slow\ndef test_a():\n    assert f(\n        1,\n    )"
    second = '@slow\n@pytest.mark.parametrize(\n    "n",\n    [1, 2],\n)\ndef test_b(n):\n    assert n'
    assert source.tests_in(f"{first}\n{second}\n") == {"test_a": first, "test_b": second}
