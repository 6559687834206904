from tests.people import govern


def push(repo, *branches):
    """Run the hook for new branches. Return its result, and how many gits it started."""
    lines = repo.sh(f"git rev-parse {' '.join(branches)}").split()
    stdin = "".join(f"{name} {oid} refs/heads/{name} {'0' * 40}\n" for name, oid in zip(branches, lines, strict=True))
    trace = repo.path.parent / f"trace-{len(branches)}"
    ran = repo.agentgate("git-hook", "pre-push", "origin", stdin=stdin, env={"GIT_TRACE": str(trace)})
    return ran, trace.read_text().count("built-in: git")


def test_each_ref_is_judged_on_its_own_commits_with_no_git_of_its_own(repo):
    govern(repo, "gates: {secrets: {paths: [.env], deny: true}}", branch=None)
    repo.sh("""
        for name in a b c d; do git checkout -qb $name main; touch $name; git add -A; git commit -qm $name; done
        git checkout -qb leak a; touch .env; git add -A; git commit -qm leak
        git checkout -qb hidden; git rm -q .env; git commit -qm hide
        git checkout -q main; echo more >> README; git commit -qam more; git update-ref refs/remotes/origin/main main
    """)
    few, gits = push(repo, "a", "b")
    many, more_gits = push(repo, "a", "b", "c", "d", "leak", "hidden")
    assert (few.code, many.code) == (0, 1) and more_gits <= gits
    refused = [name for name in ("a", "b", "c", "d", "leak", "hidden") if f"refs/heads/{name} is refused" in many.err]
    assert refused == ["leak", "hidden"]
