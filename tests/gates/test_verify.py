"""`verify` and `exec`: their reports, the base, deny gates, content gates, authors and the modes."""

import pytest

from agentgate_hooks.approvals import approval_notice
from tests.people import gates, govern, statuses

DENY = "gates: {secrets: {paths: ['*.pem', .env], deny: true}}"
RENDER = "gates: {render: {inputs: [film/index.html], approvals: 1}}"
UNATTENDED = "mode: unattended\ngates: {payments: {paths: [pay/], approvals: 1}}"


def test_a_refusal_gives_the_facts_and_a_next_step(shop):
    repo = shop()
    assert repo.agentgate("verify", cwd="src") == (
        1,
        "",
        "error: This work is not done: the gate payments is shut.\n"
        "  payments: needs 1 approval [missing]\n"
        "    pay/a.py\n"
        "A person runs, in their own terminal: agentgate approve payments\n"
        "An agent asks for that with: agentgate request payments --wait\n",
    )
    assert [(entry["answer"], entry["by"]) for entry in repo.record("gate")] == [("missing", "the policy")]


def test_with_nothing_to_enforce_it_says_so(repo):
    assert "Nothing to enforce: there is no policy" in repo.agentgate("verify").out
    govern(repo, DENY)
    assert "Nothing to enforce: no gate applies" in repo.agentgate("verify").out


def test_a_base_without_a_policy_gives_an_unverified_result(repo, ana):
    repo.sh("git checkout -qb work")
    govern(repo, "gates: {code: {paths: [src/], approvals: 1}}", [ana], branch=None)
    repo.sh("echo more >> src/app.py")
    assert "unverified" in ana.approve(repo, "code").out
    ran = repo.agentgate("verify")
    assert (ran.code, "unverified" in ran.err) == (0, True)
    assert repo.agentgate("verify", "--json").json["verified"] is False


@pytest.mark.parametrize(
    "arguments", [["--base", "nowhere"], ["--head", "nothing"], ["--base", ""], ["--staged", "--head", "HEAD"], ["pay"]]
)
def test_wrong_usage_is_never_a_pass(shop, arguments):
    ran = shop().agentgate("verify", "--json", *arguments)
    assert (ran.code, ran.json["ok"]) == (2, False)


def test_no_record_no_pass(approved):
    approved.sh("rm -r .git/agentgate/record; touch .git/agentgate/record")
    assert approved.agentgate("verify").code == 3
    assert approved.agentgate("exec", "payments", "--", "touch", "ran").code == 3
    assert not (approved.path / "ran").exists()


def test_verify_leaves_the_repository_as_it_was(approved):
    listing = "find .git -path .git/agentgate -prune -o -type f -print0 | sort -z | xargs -0 cksum"
    approved.sh("git stash -qu; git checkout -q main; git mv README NOTES; git commit -qm move; git checkout -q work")
    before = approved.sh(f"git stash pop -q; {listing}")
    assert statuses(approved) == {"payments": "open"}
    assert approved.sh(listing) == before


@pytest.mark.parametrize("options", [(), ("--staged",)])
def test_an_edit_that_takes_a_commit_back_is_no_change(shop, options):
    repo = shop()
    repo.sh("echo 1 > pay/b.py; git add -A; git commit -qm work; git checkout main -- pay/a.py")
    assert gates(repo, *options)["payments"]["files"] == ["pay/b.py"]
    repo.sh("git rm -q pay/b.py")
    assert statuses(repo, *options) == {}


def test_patterns_are_translated_once_for_each_policy(shop):
    repo = shop("gates: {payments: {paths: [pay/, '!*.md'], approvals: 1}}")
    repo.write("pay/notes.md", "")
    for loaded in (True, False):
        ran = repo.agentgate("verify", "--json", env={"PYTHONPROFILEIMPORTTIME": "1"})
        assert (ran.json["gates"][0]["files"], "pathspec" in ran.err) == (["pay/a.py"], loaded)


def test_a_deny_gate_holds_for_every_commit_and_cannot_be_approved(shop, ana):
    repo = shop(DENY)
    repo.sh("echo key > src/k.pem")
    assert statuses(repo) == {"secrets": "denied"}
    assert "cannot be approved" in ana.attempt(repo, "secrets").out
    repo.sh("git add -A; git commit -qm key; git rm -q src/k.pem; git commit -qm 'no key'")
    gate = gates(repo)["secrets"]
    assert (gate["status"], gate["at_fault"]) == ("denied", ["src/k.pem"])
    repo.sh("git reset -q --soft main; git commit -qm squashed")
    assert statuses(repo) == {}


def test_a_denied_file_that_only_a_merge_commit_held(shop):
    repo = shop(DENY)
    repo.sh("""
        git commit -qam work; git checkout -qb side main; echo x > side; git add -A; git commit -qm side
        git checkout -q work; git merge -q --no-commit side 2>/dev/null; echo key > .env; git add -A; git commit -qm m
        git checkout -qb more side; echo y > side; git commit -qam more; git checkout -q work
        git merge -q --no-commit more 2>/dev/null; git rm -q .env; git commit -qm m2
    """)
    assert statuses(repo) == {"secrets": "denied"}


def test_a_person_may_approve_their_own_commits_and_is_flagged(shop, ana):
    repo = shop()
    repo.sh("git commit -qam work", env=ana.identity)
    assert "flagged self-approved" in ana.approve(repo, "payments").out
    gate = gates(repo)["payments"]
    assert (gate["status"], gate["flags"]) == ("open", ["self-approved"])


def test_an_independent_gate_bars_authors_but_not_who_commits_the_approval(shop, ana, bo):
    repo = shop("gates: {payments: {paths: [pay/], approvals: 1, independent: true}}")
    assert "ana is an author" in ana.attempt(repo, "payments", env=ana.identity).out
    ana.approve(repo, "payments")
    repo.sh("git add -A; git commit -qm work -m 'Co-authored-by: A <1+ANA-gh@users.noreply.github.com>'")
    assert statuses(repo) == {"payments": "invalid"}
    bo.approve(repo, "payments", env=bo.identity)
    repo.sh("git add -A; git commit -qm approval", env=bo.identity)
    assert statuses(repo) == {"payments": "open"}


def test_an_author_with_no_listed_email_is_known_by_a_likeness_of_name(repo, ana):
    rules = "gates: {payments: {paths: [pay/], approvals: 1, independent: true}}"
    repo.policy(f'people: {{ana: {{keys: ["{ana.public}"]}}}}\n{rules}')
    repo.sh("git checkout -qb work; mkdir pay; echo 1 > pay/a.py")
    ana.approve(repo, "payments")
    for name, address in (("Ana Smith", "smith@example.com"), ("A. Smith", "ana.smith@example.com")):
        assert statuses(repo, env={"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": address}) == {"payments": "invalid"}
    assert "too few. List another" in repo.agentgate("verify", env=ana.identity).err
    ran = repo.agentgate("verify", env={"GIT_AUTHOR_NAME": "Diana", "GIT_AUTHOR_EMAIL": "diana@example.com"})
    assert ran.code == 0 and "ana has no `email`" in ran.text


@pytest.mark.parametrize(
    ("run", "is_a_rule"),
    [
        ("test -f out.txt && grep -q done out.txt", False),
        ("test -f out.txt || false", False),
        ("pip install -r out.txt && pytest", False),
        ("grep -qf out.txt README", True),
        ("sh out.txt", True),
    ],
)
def test_a_new_file_that_a_check_only_reads_is_work_and_no_rule(shop, run, is_a_rule):
    repo = shop(
        f"checks: {{made: {{run: {run}, verdict: exit-code}}}}\ngates: {{code: {{paths: ['**'], checks: made}}}}"
    )
    repo.write("out.txt", "done")
    assert ("policy" in statuses(repo)) == is_a_rule


def test_no_setting_hides_a_waiver(shop):
    repo = shop("checks: {a: {external: true, waivable: true}}\ngates: {code: {paths: ['**'], checks: [a]}}")
    repo.sh("git config grep.lineNumber true; git config grep.column true; git config color.ui always")
    repo.write(".gitattributes", "* binary\n")
    assert statuses(repo) == {"code": "missing"}
    repo.write("note", b"\0\nagentgate-waive: a because\n")
    assert statuses(repo, cwd="src") == {"code": "open"}


@pytest.fixture
def film(shop):
    repo = shop(RENDER)
    repo.write("film/index.html", '<link href="style.css"><img src="later.png">')
    repo.write("film/style.css", "body { background: url(../build/sky.png) }")
    repo.write("build/sky.png", b"\x89PNG\0\0\0\0")
    return repo


def test_exec_runs_only_an_approved_command_and_hands_the_yes_on(film, ana):
    command = ("exec", "render", "--", "sh", "-c", 'echo "got: $AGENTGATE_APPROVED"; exit 7')
    ran = film.agentgate(*command)
    assert (ran.code, ran.out) == (1, "")
    screen = ana.approve(film).out
    assert "sh -c" in screen and "later.png (referenced, but missing)" in screen
    film.sh("echo unrelated > README; git add -A; git commit -qm work; git branch -f main")
    ran = film.agentgate(*command, cwd="src")
    (line,) = approval_notice.lines(film.state)
    assert (ran.code, ran.out) == (7, f"{line}\ngot: {line}\n")
    assert "was approved by ana at 20" in line
    assert "AGENTGATE_APPROVED" not in str(film.record("gate"))
    ana.revoke(film, "render")
    assert (film.agentgate(*command).code, approval_notice.lines(film.state)) == (1, [])


@pytest.mark.parametrize("path", ["build/sky.png", "film/later.png", "film/style.css"])
def test_a_change_to_anything_referenced_shuts_a_content_gate(film, ana, path):
    ana.approve(film, "render")
    film.sh(f"echo >> {path}")
    ran = film.agentgate("exec", "render", "--", "true")
    assert ran.code == 1
    assert f"[stale]\n    {path}\n" in ran.err


def test_a_content_gate_is_reported_but_holds_only_its_command(film):
    gate = gates(film)["render"]
    assert (gate["status"], gate["holds"], film.agentgate("verify").code) == ("missing", False, 0)
    assert film.agentgate("verify", "render").code == 1


def test_inputs_that_do_not_exist_cannot_be_approved(shop, ana):
    assert "none of its inputs exists" in ana.attempt(shop(RENDER), "render").out


def test_exec_does_not_pass_on_an_inherited_yes(shop):
    ran = shop().agentgate("exec", "policy", "--", "printenv", "AGENTGATE_APPROVED", env={"AGENTGATE_APPROVED": "x"})
    assert (ran.code, ran.out) == (1, "")
    assert "Nothing to enforce" in ran.err


def test_unattended_needs_both_consents_and_never_counts_in_ci(shop, ana):
    repo = shop(UNATTENDED)
    assert "has not consented" in repo.agentgate("verify").err
    assert repo.agentgate("consent", env={"CODEX_THREAD_ID": "1"}).code == 1
    assert repo.agentgate("consent").code == 0
    ran = repo.agentgate("verify")
    assert (ran.code, "no approval was checked" in ran.out) == (0, True)
    assert repo.record("gate")[-1]["by"] == "unattended"
    assert "automatically" in approval_notice.lines(repo.state)[0]
    assert statuses(repo, env={"GITHUB_ACTIONS": "true"}) == {"payments": "missing"}
    repo.sh("cp -a . ../copy")
    assert statuses(repo, cwd="../copy") == {"payments": "missing"}
    repo.agentgate("consent", "--revoke")
    assert statuses(repo) == {"payments": "missing"}


def test_a_stop_holds_unattended(shop, ana):
    repo = shop(UNATTENDED)
    repo.agentgate("consent")
    ana.attempt(repo, "payments", say="s")
    assert statuses(repo) == {"payments": "rejected"}


def test_the_change_cannot_declare_itself_unattended(shop):
    repo = shop()
    repo.sh("echo >> .agentgate/policy.yaml; echo 'mode: unattended' >> .agentgate/policy.yaml; agentgate consent")
    assert statuses(repo) == {"policy": "missing", "payments": "missing"}


@pytest.mark.parametrize("required", ["true", "false"])
def test_a_state_folder_that_takes_no_writes_stops_the_gates_only_where_a_record_is_required(shop, ana, required):
    repo = shop(f"record: {{required: {required}}}\ngates: {{payments: {{paths: [pay/], approvals: 1}}}}")
    nowhere = {"AGENTGATE_STATE_DIR": str(repo.path / "README" / "state")}
    shut = repo.agentgate("verify", env=nowhere)
    ana.approve(repo)
    ran = repo.agentgate("verify", env=nowhere)
    assert (shut.code, ran.code) == ((3, 3) if required == "true" else (1, 0))
    assert ("The record could not be written" in ran.err) == (required == "true")


def test_a_state_folder_that_exists_but_takes_no_writes_is_not_used_for_scratch_files(shop, ana):
    repo = shop("record: {required: false}\ngates: {payments: {paths: [pay/], approvals: 1}}")
    blob = repo.sh("git hash-object pay/a.py")
    repo.sh(f"mkdir -p .git/agentgate/probe/x .git/agentgate/objects; touch .git/agentgate/objects/{blob[:2]}")
    assert statuses(repo) == {"payments": "missing"}


def test_a_pushed_trunk_is_the_base_where_there_is_no_main(shop):
    repo = shop()
    repo.sh("git update-ref refs/remotes/origin/trunk main; git branch -m main trunk")
    assert repo.agentgate("verify", "--json").json["verified"]


def test_a_repository_with_no_usual_base_is_told_how_to_name_one(shop):
    repo = shop()
    repo.sh("git branch -m main trunk")
    repo.sh(repo.agentgate("verify", "--json").json["advice"][0].rpartition(": ")[2].replace("BRANCH", "trunk"))
    assert repo.agentgate("verify", "--json").json["verified"]
