"""Moving through a large change on the approval screen."""

import pytest

from agentgate_hooks.cli.screen import page
from agentgate_hooks.cli.screen.pager import Pager
from agentgate_hooks.cli.screen.style import Formatter

PLAIN = Formatter(40, False)


@pytest.fixture
def pager():
    lines = ["fields"]
    for name in "abc":
        lines += page.file_heading(PLAIN, f"{name}.py", "changed", (1, 0))
        lines += PLAIN.quoted("1", "+", f"── fake.py {'x' * 22} Needle {name}") + ["filler"] * 9
    pager = Pager(lines, 8, PLAIN)
    pager.show_from(0)
    return pager


def test_n_p_and_f_go_by_real_files(pager):
    tops = [pager.obey(typed)[0].split()[1] for typed in ("n", "n", "n", "p", "f 1")]
    assert tops == ["a.py", "b.py", "c.py", "b.py", "a.py"] and "File 1 of 3" in " ".join(pager.hints())
    assert "No file" in pager.obey("p")[0] and "No file" in pager.obey("f 4")[0]
    assert pager.obey("f")[2].split() == ["f", "3", "c.py", "(changed)", "+1", "-0"]
    assert pager.obey("yes") is None


def test_a_long_list_of_files_comes_a_screenful_at_a_time(pager):
    pager.height = 3
    assert [pager.obey("f")[0].split()[2] for _ in range(3)] == ["a.py", "c.py", "a.py"]


def test_a_search_finds_wrapped_text_and_goes_round(pager):
    assert not any("Needle" in line for line in pager.lines)
    found = [pager.obey(typed)[0].partition(". ")[0] for typed in ("/needle", "/", "/", "/")]
    assert found == [f"Match {at} of 3, in {name}.py" for at, name in zip("1231", "abca", strict=True)]
    assert "No line" in pager.obey("/.*")[0]
