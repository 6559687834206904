"""The hook is not told which shell runs a line, so what loses work in zsh is refused too. Real zsh is the oracle."""

import pytest

from agentgate_hooks.guard import snapshot
from tests import tools

EDITED = "src/a/b/deep file.py"
LOSES_IN_ZSH = [
    "git checkout -- **/*.py",
    "git checkout -- src/***/d*",
    "git checkout -- src/a/b/*(.)",
    "git checkout -- **/*.py(N)",
    "git checkout -- src/a/(b|c)/*.py",
    "git checkout -- (src|lib)",
    "git checkout -- v<1-9>",
    "git show HEAD:README >! 'src/a/b/deep file.py'",
    "git show HEAD:README >| 'src/a/b/deep file.py'",
    "git show HEAD:README &>! 'src/a/b/deep file.py'",
    "git show HEAD:README >&| 'src/a/b/deep file.py'",
    "f='src/a/b/deep file.py'; git checkout -- $f",
    "f='README src'; git checkout -- $=f",
    "f=(README src); git checkout -- $f",
    "f=(README src); git checkout -- $f[2]",
    'f=src/m.py; git checkout -- "$f:h"',
    "f=README; echo src | read f; git checkout -- $f",
    "echo | cd src; git checkout -- a",
    "chdir src; git checkout -- a",
    "setopt extended_glob; git checkout -- ^README",
    "git checkout -- {u..w}1(N)",
    "=git checkout -- src",
    "repeat 1 nocorrect git checkout -- src",
    "git checkout -- src &! sleep 0.2",
    "{ git checkout -- src }",
    "() { git checkout -- src }",
    "zsh -fc 'git checkout -- **/*.py'",
]
HARMLESS = [
    "git checkout -- **/m.py",
    "bash -c 'git checkout -- **/*.py'",
    "f='README src/m.py'; git checkout -- $f",
    "git show HEAD:README >! copy",
    "echo $((2*(3))); git commit --allow-empty -m 'fix(x): y'; git checkout -- README",
]


@pytest.fixture
def work(repo):
    for path in (EDITED, "src/m.py", "v1"):
        repo.write(path, "old\n")
    repo.sh("git add -A; git commit -qm files")
    return repo


def edit(repo):
    repo.write(EDITED, "work\n")
    repo.write("v1", "more work\n")


def survives_zsh(repo, line):
    repo.run(tools.tool("zsh"), "-fc", line)
    return (repo.read(EDITED), repo.read("v1")) == ("work\n", "more work\n")


def test_what_zsh_would_lose_is_refused(work, refusal):
    wrong = []
    for line in LOSES_IN_ZSH + HARMLESS:
        edit(work)
        if (bool(refusal(line)), not survives_zsh(work, line)) != (line in LOSES_IN_ZSH,) * 2:
            wrong.append(line)
    assert not wrong, "\n".join(wrong)


def test_the_advised_snapshot_covers_zshs_reading(work, refusal):
    edit(work)
    assert snapshot.before(LOSES_IN_ZSH[0], str(work.path))
    assert not refusal(LOSES_IN_ZSH[0])


def test_globs_that_bash_reads_beyond_the_usual(work, refusal):
    edit(work)
    for line in ("shopt -s globstar; git checkout -- **/*.py", "git checkout v[[:digit:]]", "git checkout -- v[^a]"):
        assert refusal(line), line
