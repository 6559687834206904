import time

import pytest

import agentgate_hooks


@pytest.fixture
def checked():
    """Run a shell script as a checker that says pass, and give the result."""

    def run(project, script, **options):
        with agentgate_hooks.checking(project.path, **options) as step:
            project.sh(script)
            step.report("pass")
        return step.result

    return run


@pytest.fixture
def age():
    """Let the index grow old enough to vouch for its files: newer ones are read, and take another path."""

    def wait(project):
        time.sleep(1.15)
        project.sh("git status")

    return wait
