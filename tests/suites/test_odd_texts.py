"""Texts that once crashed a reader, or took it quadratic time."""

import time

import pytest

from agentgate_hooks.suites import doctests, makefiles, reports, runners, settings, skips


def read_with_everything(text):
    for runner in runners.RUNNERS:
        runner.read(reports.Run(text, ".", 0))
    for name in ("setup.cfg", "pom.xml", "build.gradle"):
        settings.about_testing(name, text)
    settings.inline_tests("a.rs").testing_part(text)
    makefiles.part(text, ["test"])
    doctests.examples(text)
    skips.condition_words(text)


@pytest.mark.parametrize(
    ("start", "repeated"),
    [
        *(("", part) for part in ("\n", "a ", "<plugin>", "<skip>", "test {\n", "#[cfg(test)] ", "#[cfg(test)]\n")),
        ("Test Suites: ", " "),
        ("A := ", " "),
    ],
)
def test_a_long_repetition_is_read_quickly(start, repeated):
    began = time.process_time()
    read_with_everything(start + repeated * (200_000 // len(repeated)) + "!")
    assert time.process_time() - began < 3


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_pytests_section_is_found_with_any_line_end(line_end):
    text = line_end.join(["[metadata]", "name = a", "[tool:pytest]", "addopts = -k nothing"])
    assert settings.about_testing("setup.cfg", text) == "[tool:pytest]\naddopts = -k nothing"


def test_a_null_in_a_reported_path_is_no_crash():
    run = reports.Run("ok  \ta\0/b\nok 1 - a\0.js\n# pass 1\n# fail 0\n# cancelled 0\n", ".", 0)
    assert reports.go(run).cut_short == "a" and reports.node(run).passed == 1


def test_the_projects_syntax_warnings_are_not_shown(recwarn):
    assert doctests.examples('"""\\d >>> a"""') == {"": ["a"]} and not recwarn


def test_a_makefile_with_many_rules_and_variables_is_read_quickly():
    text = "".join(f"V{at} = {at}\nt{at}: t{at + 1}\n\techo $(V{at})\n" for at in range(10_000))
    began = time.process_time()
    assert makefiles.part(text, ["t0"]).recipe[-1] == "echo 9999"
    assert time.process_time() - began < 3
