"""The entry points that need no parser."""

import math
import sys

import pytest

from agentgate_hooks.shell.executed import executed_files
from agentgate_hooks.shell.final_folder import final_folder
from agentgate_hooks.shell.read_only import only_reads

READS = r"""
ls -la src/*.py 2>/dev/null || echo "not found"
grep -rn "a|b; rm x > y" --include='*.go' . 2>&1 | head -5
cd ../other && git --no-pager -C src log --oneline -5 # then rm it
git branch --show-current; git stash list; git config --get user.name
sed -n '10,20p;/^def w/p' a.py | sed -e 's/a\/b/w/g' | sort -u | uniq -c
find . -name '*.py' -not -path './.venv/*' | xargs wc -l
awk -F, '$2 > 1 {print $1}' < data.csv
branch=$(git rev-parse HEAD) && echo "$branch `pwd`"
for f in a b; do if [ -f "$f" ]; then cat "$f"; fi; done
diff <(git show HEAD:a) a
gh pr view 1 --json title | jq -r '.title'
LC_ALL=C /bin/ls >&2
"""
MAY_WRITE = r"""
ls > listing
ls 2>errors
ls &>log
ls >&log
ls >| log
cat <> made
ls; rm a
ls & rm a
echo "$(rm a)"
echo "`rm a`"
echo ${x:-$(rm a)}
echo $'\''; rm a; echo '
echo 'open
cat <(rm a)
cat <<E
ls *(e:'rm a':)
./ls
$PAGER a
PATH=. ls
export GIT_EXTERNAL_DIFF=rm; git diff
sed -i s/a/b/ a
sed -ni p a
sed 's/a/b/w out' a
sed -n -e p -e 'w out' a
sed $flags p a
sort -uo a a
uniq a b
find . -delete
find . -$action
echo `echo \`rm a\``
rg --pre rm x
awk '{print > "out"}' a
awk 'BEGIN {system("rm a")}'
ls | xargs rm
git diff --output=a
git -c diff.external=rm diff
git branch new
git stash
git config user.name x
gh pr checkout 1
gh api x -f a=b
make
"""


def test_lines_that_only_read():
    assert [line for line in READS.strip().split("\n") if not only_reads(line)] == []


def test_lines_that_may_write():
    lines = [*MAY_WRITE.strip().split("\n"), "ls # a\nrm a", "echo " + "$(" * 1000, "ls " * 10**6]
    assert list(filter(only_reads, lines)) == []


FILES = {"check.py", "app.py", "a.sh", "b.js", "requirements.txt", "tools/a.sh", "tools/check.py", "tools/run", "a.mk"}


@pytest.mark.parametrize(
    ("line", "executed"),
    [
        ("pip install -r requirements.txt && python -m pip install -r requirements.txt", ""),
        ("uv run --with-requirements requirements.txt python -W error -u check.py app.py", "check.py"),
        ("ruff check app.py; shellcheck a.sh; cat tools/run > requirements.txt", ""),
        ("python -Bm tools.check requirements.txt", "tools/check.py"),
        ("python -m coverage run check.py", "check.py"),
        ("pytest -q check.py::test_a", "check.py"),
        ("$PYTHON -m tools.check", "tools/check.py"),
        ("uv run check.py", "check.py"),
        ("(cd tools; . ./run)", "tools/run"),
        ("env -C tools A=1 timeout 5 ./run", "tools/run"),
        ("bash -o pipefail -c 'if source a.sh; then true; fi'", "a.sh"),
        ("xvfb-run -a node --require ./b.js tools/run", "b.js tools/run"),
        ("some-wrapper -- tools/run requirements.txt", "tools/run"),
        ("eslint -c b.js app.py", "b.js"),
        ("make -f a.mk", "a.mk"),
        ('test "$(python check.py)" = ok', "check.py"),
        ("python -c \"exec(open('check.py').read())\"", "check.py"),
        ("cat a.sh | sh", "a.sh"),
        ('for f in check.py; do python "$f"; done', "check.py"),
        ('eval "$(cat a.sh)"', "a.sh"),
        ("sh <<E\n./a.sh\nE", "a.sh"),
    ],
)
def test_executed_files(line, executed):
    assert executed_files(line) & FILES == {*executed.split()}


def test_past_the_limit_every_name_counts():
    assert "app.py" in executed_files("find -exec " * 30 + "cat app.py")


def test_a_reviewers_prompt_counts_as_a_script():
    for line in ("ask < a.md", "cat a.md | ask", "ask --system=a.md", "ask 'follow @a.md'", 'ask "$(cat "$PWD/a.md")"'):
        assert "a.md" in executed_files(line, with_prompts=True) - executed_files(line), line
    assert "requirements.txt" not in executed_files("pip install -r requirements.txt; ask", with_prompts=True)


def test_they_load_no_parser(folder):
    program = f"""if True:
        import sys; sys.path += {sys.path!r}
        from agentgate_hooks.shell import executed, final_folder, read_only
        assert read_only.only_reads("grep 'a b' c | head") and executed.executed_files("sh a.sh")
        assert final_folder.final_folder("cd / && ls", ".", 0) == "/"
        print(*sys.modules)
    """
    ran = folder.run(sys.executable, "-S", "-c", program)
    assert ran.code == 0
    assert not {*ran.out.split()} & {"re", "typing", "tree_sitter._binding"}


@pytest.mark.parametrize(
    ("line", "end"),
    [("ls", ""), ("cd a && make", "/a"), ("cd 'a'; cd b", "/a/b"), ("(cd a)", ""), ("cd a & ls", ""), ("cd $X", None)],
)
def test_final_folder(folder, line, end):
    (folder.path / "a/b").mkdir(parents=True)
    assert final_folder(line, str(folder.path), math.inf) == (None if end is None else f"{folder.path}{end}")
