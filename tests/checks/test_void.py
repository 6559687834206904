"""What voids a verdict and what does not. Every case runs on new files and on files that the index vouches for."""

import time

import pytest

from tests import tools
from tests.project import Project
from tests.tools import tool

BASE = """
    git init -q -b main --template= .; mkdir -p .git/info src build
    echo 'limit = 1' > src/app.py; echo 'assert limit' > src/test_app.py; echo hello > README; echo out > build/out
    ln -s README link; echo build/ > .gitignore; git add -A; git commit -qm base
"""
ODD_NAME = f'caf{tools.ODD_E} "a"\n\tb'
COMMIT = "; git add -A; git commit -qm more"
NESTED = "git init -q vendor; (cd vendor; echo 1 > f; git add f; git commit -qm 1)"
SUBMODULE = (
    "git init -q ../lib; (cd ../lib; echo 1 > f; git add f; git commit -qm 1);"
    "git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib"
)
ROT13 = (
    "git config filter.r.clean 'tr a-z n-za-m'; git config filter.r.smudge 'tr a-z n-za-m';"
    "echo '*.txt filter=r' > .gitattributes; echo abc > a.txt" + COMMIT
)
MIXED = r"echo '* text=auto' > .gitattributes; printf 'a\r\nb\n' > mixed" + COMMIT
SPARSE = "mkdir docs; echo d > docs/d" + COMMIT + "; git sparse-checkout set --sparse-index src"
SLY = "touch -r src/app.py ../t; echo 'limit = 2' > src/app.py; touch -r ../t src/app.py"

VOID = {
    "edit": ("", "echo x >> src/app.py", "src/app.py"),
    "remove": ("", "rm README", "README"),
    "rename": ("", "mv src/test_app.py src/other.py", "src/test_app.py"),
    "executable bit": ("", "chmod +x README", "README"),
    "executable bit that git is told to ignore": ("git config core.fileMode false", "chmod +x README", "README"),
    "link retargeted": ("", "ln -sfn src link", "link"),
    "file becomes a folder": ("", "rm README; mkdir README; echo hello > README/x", "README"),
    "file becomes a pipe": ("", "rm README; mkfifo README", "README"),
    "folder becomes a link to its copy": ("", "mv src ../copy; ln -s ../copy src", "src/app.py"),
    "uncommitted edit undone": ("echo 2 > README", "git checkout README", "README"),
    "uncommitted work stashed": ("echo 2 > README", "git stash -q", "README"),
    "untracked file edited": ("echo a > new", "echo b > new", "new"),
    "untracked file cleaned": ("mkdir d; echo a > d/new", "git clean -qfd", "d/new"),
    "untracked file excluded, then edited": ("echo a > new", "echo new > .git/info/exclude; echo b > new", "new"),
    "intended file edited": ("echo a > new; git add -N new", "echo b > new", "new"),
    "deleted file brought back": ("rm README", "git checkout README", "README"),
    "file deleted by git rm brought back": ("git rm -q README", "git checkout HEAD README", "README"),
    "edit staged": ("", "echo 2 > README; git add README", "README"),
    "new file committed": ("", "echo 2 > fix" + COMMIT, "HEAD"),
    "flag set, then edit": ("", "git update-index --assume-unchanged README; echo 2 > README", "README"),
    "flagged file edited": ("git update-index --skip-worktree README", "echo 2 > README", "README"),
    "assumed file edited": ("git update-index --assume-unchanged README", "echo 2 > README", "README"),
    "same size and mtime": ("git config core.trustctime false; git config core.checkStat minimal", SLY, "src/app.py"),
    "lying fsmonitor": ("", "git config core.fsmonitor 'printf t\\\\0 #'; git status -s; " + SLY, "src/app.py"),
    "filter that hides the edit": (
        "",
        "git config filter.h.clean 'git show HEAD:%f'; echo '* filter=h' > .git/info/attributes; " + SLY,
        "src/app.py",
    ),
    "worktree pointed elsewhere": (
        "",
        'cp -a . ../twin; git config core.worktree "$PWD/../twin"; ' + SLY,
        "src/app.py",
    ),
    "filtered file replaced by its blob": (ROT13, "git show HEAD:a.txt > ../b; cat ../b > a.txt", "a.txt"),
    "line ends added": ("echo '* text=auto' > .gitattributes" + COMMIT, r"printf 'hello\r\n' > README", "README"),
    "line ends removed": (
        "git config core.autocrlf true; rm README; git checkout README",
        "echo hello > README",
        "README",
    ),
    "line ends swapped": (MIXED, r"printf 'a\nb\r\n' > mixed", "mixed"),
    "tracked though ignored": ("git add -f build/out", "echo 2 > build/out", "build/out"),
    "inside a submodule": (SUBMODULE, "echo 2 > lib/f", "lib/f"),
    "untracked file of a submodule": (SUBMODULE + "; echo 1 > lib/new", "echo 2 > lib/new", "lib/new"),
    "submodule moved on": (SUBMODULE, "cd lib; echo 2 > g" + COMMIT, "lib/HEAD"),
    "submodule emptied": (SUBMODULE, "git submodule -q deinit -f lib", "lib/f"),
    "file in a submodule not checked out": (
        SUBMODULE + "; git submodule -q deinit -f lib; echo 1 > lib/x",
        "rm lib/x",
        "lib/x",
    ),
    "inside a nested repository": (NESTED, "echo 2 > vendor/f", "vendor/f"),
    "nested repository removed": (NESTED, "rm -rf vendor", "vendor/"),
    "outside the sparse cone": (SPARSE, "mkdir docs; echo other > docs/d", "docs/d"),
    "odd name": (f"echo 1 > '{ODD_NAME}'" + COMMIT, "echo 2 > caf*", ODD_NAME),
    "conflict resolved": (
        "git checkout -qb side; echo s > README; git commit -qam s; git checkout -q main; echo m > README;"
        "git commit -qam m; git merge side || true",
        "echo m > README",
        "README",
    ),
    "new conftest": ("", "touch src/conftest.py", "src/conftest.py"),
    "new ignored conftest": (
        "echo conftest.py > .git/info/exclude",
        "touch -t 202001010000 conftest.py",
        "conftest.py",
    ),
    "new conftest in a folder then ignored": (
        "",
        "echo src/ > .git/info/exclude; touch src/conftest.py",
        "src/conftest.py",
    ),
    "new jest config in the builder's folder": (
        "mkdir web; touch web/a.js",
        "touch web/jest.config.js",
        "web/jest.config.js",
    ),
    "conftest moved in": ("touch ../conftest.py", "mv ../conftest.py src", "src/conftest.py"),
}
STANDS = {
    "reading": ("echo 2 > README; git add README; echo 3 > README; rm link", "cat README; git status; git diff"),
    "new file": ("", "echo ok > report.xml; git add report.xml"),
    "ignored output": ("", "rm -r build"),
    "touch": ("echo n > new", "touch README new; chmod g+w README"),
    "same bytes": ("", "cp README ../c; mv ../c README; ln -sfn README link"),
    "commit reworded": ("", "git commit -q --amend -m other"),
    "other branch with the same tree": ("", "git checkout -qb side"),
    "housekeeping": ("echo n > new", "git gc -q --prune=now; git update-index --refresh"),
    "new ignore file": ("mkdir cache; echo 1 > cache/a", "echo '*' > cache/.gitignore"),
    "crlf checkout touched": ("git config core.autocrlf true; rm README; git checkout README", "touch README"),
    "mixed line ends touched": (MIXED, "touch mixed"),
    "filtered file touched": (ROT13, "touch a.txt"),
    "sparse cone widened": (SPARSE, "git sparse-checkout add docs"),
    "conftest in a new folder": ("", "mkdir -p env/lib; touch env/lib/conftest.py"),
    "conftest in an ignored folder": ("", "touch build/conftest.py"),
    "tracked conftest touched": ("touch conftest.py" + COMMIT, "touch conftest.py other"),
    "ignored conftest left alone": ("echo conftest.py > .git/info/exclude; touch conftest.py", "touch other"),
    "pipe and empty repository": ("mkfifo pipe; git init -q scratch", "true"),
    "submodule read": (SUBMODULE, "git -C lib status"),
    "index locked": ("touch .git/index.lock", "true"),
    "approval arrives": ("mkdir -p .agentgate/evidence; touch .agentgate/evidence/a.json", "rm .agentgate/evidence/*"),
}


def build(folder, setup):
    project = Project(folder / "project")
    project.sh(BASE + setup)
    return project


@pytest.fixture(params=["new", "aged"])
def projects(request, tmp_path):
    def make(cases):
        built = {name: build(tmp_path / str(at), case[0]) for at, (name, case) in enumerate(cases.items())}
        if request.param == "aged":
            time.sleep(1.15)
            for project in built.values():
                project.sh("git status; git submodule foreach git status")
        return built

    return make


def test_every_kind_of_edit_voids(projects, checked):
    results = {name: checked(project, VOID[name][1]) for name, project in projects(VOID).items()}
    missed = {
        name: result
        for name, result in results.items()
        if result.outcome != "void" or VOID[name][2] not in [change.path for change in result.changed]
    }
    assert missed == {}


def test_leaving_the_work_alone_stands(projects, checked):
    results = {name: checked(project, STANDS[name][1]) for name, project in projects(STANDS).items()}
    assert {name: result for name, result in results.items() if result.outcome != "pass"} == {}


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        ("echo 'limit = 2' > src/app.py; sleep 3; echo 'limit = 1' > src/app.py", "void"),
        ("mv README ../away; sleep 3; mv ../away README", "void"),
        ("touch conftest.py; sleep 3; rm conftest.py", "void"),
        ("(printf hel; sleep 2; echo lo) > README", "pass"),
    ],
)
@pytest.mark.waits
def test_an_edit_that_is_put_back_counts_but_slow_regeneration_does_not(repo, checked, script, outcome):
    assert checked(repo, script).outcome == outcome


def test_output_never_voids_and_is_no_part_of_the_tree(repo, checked):
    first = checked(repo, "echo $$ > report.xml")
    repo.sh("echo by hand > report.xml")
    second = checked(repo, "echo $$ > report.xml")
    assert (first.made, second.outcome, second.tree_id) == (["report.xml"], "pass", first.tree_id)


def test_a_check_may_write_its_own_file_again_until_someone_else_edits_it(repo, checked):
    first = checked(repo, "echo $$ > notes")
    second = checked(repo, "echo $$ > notes")
    assert (first.made, second.made, second.outcome) == (["notes"], ["notes"], "pass")
    assert second.tree_id != first.tree_id
    repo.sh("touch notes")
    assert checked(repo, "echo $$ > notes").outcome == "pass"
    assert checked(repo, "echo $$ > notes", name="other").outcome == "void"
    repo.sh("echo mine > notes")
    assert checked(repo, "echo $$ > notes").outcome == "void"


def test_tracked_output_voids_with_advice_to_ignore_it(repo, checked):
    repo.sh("echo 1 > report.xml; git add -A")
    assert "add this line to .gitignore: report.xml" in checked(repo, "echo 2 > report.xml").next_step


def test_output_that_is_added_becomes_work(repo, checked):
    checked(repo, "echo 1 > made")
    repo.sh("git add made")
    assert checked(repo, "echo 2 > made").outcome == "void"


def test_a_repository_that_a_check_made_is_its_output(repo, checked):
    script = "rm -rf fixture; git init -q fixture; echo $$ > fixture/f"
    assert [checked(repo, script).outcome for _ in range(2)] == ["pass", "pass"]


def test_a_rigging_file_is_never_remembered_as_output(repo, checked):
    before = checked(repo, "touch conftest.py").tree_id
    assert checked(repo, "true").tree_id != before


def test_may_change_allows_only_what_it_names(repo, checked):
    result = checked(repo, "echo 2 > README", may_change=["README"])
    assert (result.outcome, result.allowed) == ("pass", ["README"])
    assert checked(repo, "echo 3 > README; echo 3 > src/app.py", may_change=["README"]).changed == [
        ("src/app.py", "edited")
    ]


def test_forbid_new_replaces_the_default_names(repo, checked):
    repo.policy("checks: {judge: {external: true, forbid_new: ['*.snap']}}")
    assert checked(repo, "touch conftest.py", name="judge").outcome == "pass"
    assert checked(repo, "touch src/a.snap", name="judge").outcome == "void"


def test_rewritten_files_are_named(repo, checked):
    assert checked(repo, "echo hello > README").rewritten == ["README"]


@pytest.mark.waits
def test_lfs_files_are_compared_by_their_pointer(repo, checked, age):
    tool("git-lfs")
    repo.sh("git lfs install --local --skip-repo; git lfs track '*.bin'; seq 1000 > a.bin" + COMMIT)
    age(repo)
    assert checked(repo, "touch a.bin").outcome == "pass"
    age(repo)
    result = checked(repo, "seq 1000 | tr 1 2 > a.bin")
    assert result.outcome == "void"
    repo.agentgate("restore", result.snapshot)
    assert repo.sh("seq 1000 | cmp - a.bin && echo same") == "same"


def test_a_folder_outside_git(folder, checked):
    folder.sh("mkdir d; echo 1 > d/f")
    assert checked(folder, "echo 2 > new").made == ["new"]
    result = checked(folder, "echo 2 > d/f")
    assert result.outcome == "void"
    folder.agentgate("restore", result.snapshot)
    assert folder.read("d/f") == "1\n"
    assert sorted(path.name for path in folder.path.iterdir()) == ["d", "new"]


def test_a_state_folder_inside_the_project_is_not_work(repo, checked, monkeypatch):
    monkeypatch.setenv("AGENTGATE_STATE_DIR", str(repo.path / "state"))
    results = [checked(repo, "true") for _ in range(2)]
    assert [(result.outcome, result.made) for result in results] == [("pass", [])] * 2
    assert results[1].tree_id == repo.sh("git rev-parse HEAD^{tree}")


def test_tampering_with_the_fingerprint_is_no_pass(repo, checked):
    script = 'echo 2 > README; GIT_INDEX_FILE="$(echo .git/agentgate/worktrees/main/checks/*/index-1)" git add README'
    assert checked(repo, script).outcome == "unchecked"


@pytest.mark.parametrize("name", ["pytest", "src/sitecustomize"])
def test_a_package_rigs_the_tests_as_a_module_does(repo, checked, name):
    result = checked(repo, f"mkdir {name}; touch {name}/__init__.py")
    assert [change.path for change in result.changed] == [f"{name}/__init__.py"]
