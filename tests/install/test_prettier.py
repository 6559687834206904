import pytest

OURS = "# >>> agentgate\n/.agentgate/\n/.claude/settings.json\n/.claude/agents/checker.md\n# <<< agentgate\n"


def test_prettier_is_kept_off_our_files_until_uninstall(repo):
    repo.write(".prettierignore", b"dist")
    repo.sh("agentgate init --harness claude")
    assert repo.read(".prettierignore") == f"dist\n{OURS}"
    repo.sh("echo coverage >> .prettierignore; agentgate init --harness gemini")
    assert {"/.claude/settings.json", "/.gemini/settings.json"} <= {*repo.read(".prettierignore").split()}
    repo.sh("agentgate uninstall")
    assert repo.read(".prettierignore") == "dist\ncoverage\n"


@pytest.mark.parametrize(("package", "is_made"), [("prettier", True), ("eslint", False)])
def test_the_ignore_file_is_made_only_for_a_project_with_prettier(repo, package, is_made):
    repo.write("package.json", f'{{"devDependencies": {{"{package}": "3"}}}}')
    repo.sh("agentgate init --harness claude")
    assert (repo.path / ".prettierignore").exists() == is_made
    repo.sh("agentgate uninstall; test ! -e .prettierignore")
