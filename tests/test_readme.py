"""The README and the manual: their commands run, their output is real, and their links lead somewhere."""

import re
import sys

import pytest

from tests.people import Terminal
from tests.project import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (CHECKOUT / page).read_text())


def without_ids(text):
    return re.sub(r"\b[0-9a-f]{8}\b", "ID", text).strip()


def test_the_readmes_commands_run_and_print_what_it_shows(repo):
    repo.write("meddler.sh", "echo >> test_cart.py; echo VERDICT: PASS")
    repo.sh("touch cart.py test_cart.py; git add -A; git commit -qm cart; echo work > cart.py")
    sessions = re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", "".join(blocks("README.md", "console")))
    assert len(sessions) >= 4
    for command, shown in sessions:
        ran = repo.attempt(f"exec 2>&1; {command}")
        assert without_ids(ran.out) == without_ids(shown) if shown else ran.code == 0, ran.out
        repo.sh("git checkout test_cart.py")


def test_getting_started_leads_to_a_checked_change_on_the_base(repo):
    repo.write("Makefile", b"test:\n\ttrue\n")
    repo.sh("git add -A; git commit -qm tests; git init -q --bare ../origin; git remote add origin ../origin")
    repo.sh("git push -qu origin main")
    repo.sh(*blocks("docs/getting-started.md", "sh"))
    repo.sh("agentgate check; git push -q; git switch -qc work; echo 'limit = 2' > src/app.py")
    assert repo.agentgate("verify").code == 1
    repo.sh("agentgate check")
    repo.sh("git commit -qam work; git push -q origin work:main")
    with Terminal(repo, "sh", "-c", "agentgate enroll ana") as terminal:
        for prompt in ("passphrase", "again"):
            terminal.expect(prompt)
            terminal.type("correct horse")
        assert terminal.finish().code == 0
    assert "ssh-ed25519" in repo.read(".agentgate/policy.yaml")


def test_the_api_pages_examples(repo):
    repo.policy(*blocks("docs/api.md", "yaml"))
    assert repo.run(sys.executable, "-c", *blocks("docs/api.md", "python")).out == "pass\n"
    repo.sh("echo '1. greets' > criteria.md; echo 'echo pass; echo 1. met' > review.sh; chmod +x review.sh")
    assert repo.sh(*blocks("docs/api.md", "sh")).startswith("pass: judge")


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    links = [link.partition("#")[::2] for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose)]
    targets = [(page.parent / path if path else page, anchor) for path, anchor in links]
    assert [(to, at) for to, at in targets if not to.exists() or (at and at not in anchors(to))] == []
