import json
import re
from pathlib import Path

import pytest

from tests.items.shop import CODE, FAIL, PASS
from tests.project import CHECKOUT

ONCE = f'if [ -e "$OUT/failed" ]; then {PASS}; else touch "$OUT/failed"; {FAIL}; fi'


def test_the_worked_example(folder):
    ran = folder.run("sh", CHECKOUT / "examples" / "items" / "run.sh", folder.path)
    assert ran.code == 0, ran.text
    items = folder.agentgate("item", "list", "--json", cwd="shop").json["items"]
    assert [(one["state"], one["tries"], one["spent"]) for one in items] == [
        ("done", 2, 1.05),
        ("needs-person", 2, 1.1),
    ]
    assert folder.sh("git checkout -q agentgate/1; sh total.sh 100 100", cwd="shop") == "220"
    assert "Add tax to the total" in folder.read("report.html")


def test_the_steps_run_in_order_and_the_branch_passes_verify(shop):
    ran = shop.govern().run("--json")
    assert ran.code == 0 and ran.json["items"][0]["state"] == "done" and "item 1: planning" in ran.err
    assert shop.calls == ["plan", "build", "tests", "review", "integrate"]
    assert shop.file("src/app.py") == "limit = 11"
    assert shop.agentgate("verify", "--head", "agentgate/1").code == 0
    assert "Nothing to run" in shop.run().out


def test_the_builder_is_told_what_went_wrong_and_the_checker_never_is(shop):
    look = 'cat - "$AGENTGATE_CRITERIA"; env; ls "$(dirname "$AGENTGATE_BRIEF")"; git log; git status'
    shop.script(build='cat >> "$OUT/builder"; echo more >> README', review=f'({look}) > "$OUT/checker"; {ONCE}')
    assert shop.govern().run(env={"AGENTGATE_FEEDBACK": "inherited"}).code == 0
    assert "1. not met: The limit is raised. (the limit is too low)" in shop.kept("builder")
    assert shop.file("README") == "hello\nmore\nmore"
    seen = shop.kept("checker")
    assert "Raise the limit" in seen and "1. The limit is raised." in seen
    assert "too low" not in seen and "FEEDBACK" not in seen and "feedback.md" not in seen and "_TRY" not in seen


def test_checks_stop_at_the_first_failure_and_its_output_reaches_the_builder(shop):
    shop.script(tests="echo 'AssertionError: 1 != 2' >&2; exit 1", build='cat > "$OUT/builder"; echo more >> README')
    assert shop.govern(tries=2, without=["lead"]).run().code == 1
    assert shop.calls == ["plan", "build", "tests", "build", "tests"]
    assert "AssertionError: 1 != 2" in shop.kept("builder") and shop.item().state == "needs-person"


def test_the_lead_sends_it_back_once_and_then_it_goes_to_a_person(shop):
    shop.script(review=FAIL, lead="echo 'Use a constant.'", build='cat > "$OUT/builder"; echo more >> README')
    assert shop.govern().run().code == 1
    assert [call for call in shop.calls if call in ("build", "lead")] == ["build"] * 3 + ["lead", "build"]
    assert "Use a constant." in shop.kept("builder") and "4 tries came to nothing" in shop.item().reason


@pytest.mark.parametrize("answer", ["true", "echo note; exit 1", r"printf '\357\273\277**Person**\r\nunclear\r\n'"])
def test_a_lead_without_a_note_leaves_it_to_a_person(shop, answer):
    shop.script(tests="false", lead=answer)
    shop.govern(tries=1).run()
    assert shop.calls == ["plan", "build", "tests", "lead"] and shop.item().state == "needs-person"


def test_checkers_that_disagree_go_to_the_lead_at_once(shop):
    shop.script(second=FAIL)
    ran = shop.govern("code: {paths: ['**'], checks: [review, second]}").run()
    assert shop.calls == ["plan", "build", "review", "second", "lead"] and "checkers disagree" in ran.err


def test_a_pass_of_the_very_work_that_failed_is_no_pass(shop):
    shop.script(build="echo same > src/app.py", review=ONCE)
    ran = shop.govern().run()
    assert ran.code == 1 and "passed the very work that it had failed" in ran.err and "integrate" not in shop.calls


@pytest.mark.parametrize(
    ("build", "reason"),
    [("echo 'All done!'", "changed nothing"), ("echo x >> README; exit 3", "exited with 3"), ("sleep 9", "after 0.3s")],
)
def test_a_builder_that_does_nothing_or_fails_uses_up_its_tries(shop, build, reason):
    shop.script(build=build)
    ran = shop.govern(tries=2, without=["lead", "plan"]).run("--timeout", "0.3s")
    assert shop.calls == ["build", "build"] and reason in ran.err and ran.code == 1


@pytest.mark.parametrize(("step", "code"), [("plan", 1), ("build", 1), ("tests", 3), ("integrate", 3)])
def test_a_command_that_cannot_start_is_not_retried(shop, step, code):
    shop.script(**{step: "./no-such-program"})
    assert shop.govern().run().code == code
    assert shop.calls[-1] == step and shop.calls.count(step) == 1 and shop.item().state == "needs-person"


def test_a_plan_with_no_criteria_goes_to_a_person(shop):
    shop.script(plan="echo 'Sounds good.'")
    assert "holds no numbered list" in shop.govern().run().err and shop.calls == ["plan"]


def test_criteria_are_locked_and_follow_the_checks_own(shop):
    shop.project.write("rules.md", "1. No secrets.\n")
    shop.project.sh("git add -A; git commit -qm rules")
    shop.script(
        plan=r"""printf '\357\273\277\033[1m1. It is raised.\033[0m\r\n\r\n' > "$AGENTGATE_CRITERIA"; echo hm""",
        build="""echo '1. Anything.' > "$AGENTGATE_CRITERIA"; echo x >> README""",
        review="""cp "$AGENTGATE_CRITERIA" "$OUT/seen"; printf 'pass\n1. met\n2. met\n'""",
    )
    assert shop.govern(review="criteria: rules.md").run().code == 0
    assert shop.kept("seen") == "1. No secrets.\n2. It is raised.\n"


def test_with_no_planner_the_items_own_list_is_its_criteria(shop):
    shop.govern(without=["plan"]).add("Raise it\n1. It is higher.")
    assert shop.run().code == 0 and shop.item().criteria == ["It is higher."]


def test_a_void_verdict_is_never_retried(shop):
    shop.script(review=f"echo fixed > src/app.py; {PASS}")
    ran = shop.govern().run()
    assert ran.code == 4 and "The checker changed project files" in ran.err and "agentgate restore" in ran.err
    shop.run()
    assert shop.calls == ["plan", "build", "tests", "review"] and shop.file("src/app.py") == "limit = 11"


def test_a_checker_never_passes_its_own_edit(shop):
    shop.script(review=f"echo fixed > src/app.py; {PASS}")
    undo = re.search("agentgate restore [0-9a-f]+$", shop.govern().run().err, re.M)[0]
    assert "no checker may pass its own edit" in shop.run(1, "--from", "check").err
    shop.project.sh(undo, cwd=shop.worktree())
    shop.script(review=PASS)
    assert shop.run(1, "--from", "check").code == 0 and shop.file("src/app.py") == "limit = 11"


def test_a_failed_record_is_never_retried_and_stops_the_queue(shop):
    head = Path(shop.project.state.shared("record", "head"))
    shop.script(build=f"echo x >> README; mv {head} $OUT/head; mkdir {head}")
    shop.govern(more="record: {required: false}")
    shop.add(), shop.add()
    ran = shop.run()
    assert ran.code == 3 and "The record could not be written" in ran.err
    head.rmdir()
    (shop.outside / "head").rename(head)
    assert [item.state for item in shop.board.all()] == ["needs-person", "todo"]
    assert shop.run(1).code == 1 and shop.calls == ["plan", "build"]
    assert shop.agentgate("item", "move", 1, "in-review").code == 0 and shop.run(1).code == 0


def test_a_pass_that_the_builder_made_is_not_taken(shop):
    build = "echo x >> README; TRICK=1 agentgate check tests"
    shop.script(build=build, tests='[ -n "$TRICK" ]')
    assert shop.govern("code: {paths: ['**'], checks: [tests]}", tries=1).run().code == 1


def test_a_builder_cannot_approve_force_move_or_run(shop, ana):
    tries = ("approve", "item force 1 -m x", "item move 1 in-review", "run")
    shop.script(build="".join(f'agentgate {words} 2>> "$OUT/said"; ' for words in tries) + "echo x >> README")
    assert shop.govern(people=[ana]).run().code == 0
    assert shop.kept("said").count("Only a person") == 2 and shop.kept("said").count("cannot move or run") == 2


@pytest.mark.parametrize("judge", ["integrate", "check"])
def test_a_builder_cannot_rewrite_its_judge(shop, judge):
    shop.project.sh("echo 'exit 1' > judge.sh; git add -A; git commit -qm judge")
    shop.script(build="echo true > judge.sh")
    own = "checks: {own: {run: sh judge.sh, verdict: exit-code}}\ngates: {code: {paths: ['**'], checks: [own]}}\n"
    last = ", integrate: sh ./judge.sh" if judge == "integrate" else ""
    shop.project.policy(own * (judge == "check") + f"items: {{build: sh {shop.outside}/build{last}}}")
    ran = shop.run()
    assert ran.code == 1 and "changes the files that judge it" in ran.err and "judge.sh" in ran.err


def test_work_that_nothing_checked_is_not_done(shop):
    ran = shop.govern("docs: {paths: [docs/], checks: [tests]}", without=["integrate"]).run()
    assert ran.code == 1 and "nothing checked this work" in ran.err


def test_a_check_that_no_command_runs_waits_for_its_verdict(shop):
    ran = shop.govern("code: {paths: ['**'], checks: [judge]}").run()
    assert ran.code == 1 and "agentgate begin judge" in ran.err
    shop.project.sh('echo pass > ~/v; agentgate end "$(agentgate begin judge)" --verdict ~/v', cwd=shop.worktree())
    assert shop.run(1, "--from", "check").code == 0


def test_a_file_that_a_check_may_change_is_checked_and_committed(shop):
    shop.project.sh("echo old > lock; git add -A; git commit -qm lock")
    shop.script(tests="echo new > lock")
    assert shop.govern().run().code == 0 and shop.file("lock") == "new"
    shop.script(tests="echo more >> lock")
    assert shop.run(1, "--from", "check").code == 0 and shop.file("lock") == "new\nmore"
    assert shop.calls.count("tests") == 2


def test_two_checks_that_never_settle_on_a_file_go_to_a_person(shop):
    shop.project.sh("echo old > lock; git add -A; git commit -qm lock")
    shop.script(tests="echo more >> lock", review=f"echo other >> lock; {PASS}")
    assert "keeps changing" in shop.govern(review="may_change: [lock]").run().err


def test_a_checks_notes_are_set_aside_and_its_snapshots_are_committed(shop):
    shop.script(tests="mkdir -p __snapshots__; echo x > __snapshots__/a.snap", review=f"echo $$ > notes.txt; {PASS}")
    assert shop.govern().run().code == 0 and shop.calls == ["plan", "build", "tests", "review", "integrate"]
    assert shop.file("__snapshots__/a.snap") == "x" and "notes" not in shop.project.sh("git ls-tree agentgate/1")
    assert len(list(Path(shop.board.folder(shop.item(), "made")).rglob("notes.txt"))) == 1


def test_setup_prepares_each_new_checkout_once(shop):
    shop.script(prepare='test -e "$OUT/ready" && mkdir build && touch build/tool')
    shop.script(tests="test -e build/tool", integrate="test -e build/tool")
    ran = shop.govern(more=f"setup: sh {shop.outside}/prepare").run()
    assert ran.code == 1 and "`setup` exited with 1" in ran.err
    (shop.outside / "ready").touch()
    shop.agentgate("item", "move", 1, "todo")
    assert shop.run().code == 0
    assert shop.calls[1:] == ["prepare", "plan", "build", "tests", "review", "prepare", "integrate"]


def test_integration_runs_on_the_merge_with_the_base_as_it_is_now(shop):
    move = f"cd {shop.project.path}; [ -e other ] || (touch other; git add other; git commit -qm other)"
    shop.script(tests=f"({move})", integrate="test -e other && test ! -e build/hidden && grep 12 src/app.py")
    shop.script(build='mkdir -p build; touch build/hidden; cat > "$OUT/builder"; echo "1$AGENTGATE_TRY" > src/app.py')
    assert shop.govern().run().code == 0
    assert shop.item().tries == 2 and "merged onto refs/heads/main, the work fails" in shop.kept("builder")
    assert "other" not in shop.project.sh("git ls-tree --name-only agentgate/1")


def test_a_conflict_with_the_base_goes_to_the_builder(shop):
    shop.script(tests=f"cd {shop.project.path}; echo theirs > src/app.py; git commit -qam theirs; true")
    ran = shop.govern(tries=1).run()
    assert "conflicts with refs/heads/main" in ran.err and "src/app.py" in ran.err and "integrate" not in shop.calls


@pytest.mark.parametrize(
    ("step", "again"),
    [
        ("plan", "plan build tests review integrate"),
        ("build", "build tests review integrate"),
        ("check", "tests review integrate"),
        ("approve", "integrate"),
        ("integrate", "integrate"),
    ],
)
def test_from_runs_a_step_and_those_after_it(shop, step, again):
    shop.govern(tries=1).run_here(shop.add())
    assert shop.run("--from", step).code == 0 and shop.calls[5:] == again.split()


def test_from_skips_no_check_and_unlocks_nothing_for_an_agent(shop):
    shop.script(review=FAIL)
    shop.govern(tries=1, without=["lead"]).add()
    assert "has not been built" in shop.run(1, "--from", "integrate").err
    shop.run()
    assert shop.run(1, "--from", "integrate").code == 1 and "integrate" not in shop.calls
    for step in ("plan", "build"):
        assert "Only a person" in shop.run(1, "--from", step, env={"AI_AGENT": "x"}).err


def test_a_person_gives_fresh_tries_and_a_note(shop):
    shop.script(tests="grep -q 13 src/app.py")
    shop.govern(tries=2, without=["lead"]).run()
    shop.agentgate("item", "move", 1, "todo", "--reason", "Try thirteen.")
    assert shop.run().code == 0 and shop.calls.count("plan") == 1
    assert "Try thirteen." in shop.agentgate("item", "show", 1, "--step", 6).out


def test_three_unfinished_items_in_a_row_pause_the_queue(shop):
    shop.script(tests='[ "$AGENTGATE_ITEM" = 2 ] || [ "$AGENTGATE_ITEM" = 6 ]')
    shop.govern("code: {paths: ['**'], checks: [tests]}", tries=1, without=["plan", "lead", "integrate"])
    for _ in range(6):
        shop.add()
    ran = shop.run("--json")
    assert ran.code == 1 and ran.json["paused"] and [one["number"] for one in ran.json["items"]] == [1, 2, 3, 4, 5]
    assert "The queue is paused" in shop.run().err and shop.item(6).state == "todo"
    shop.agentgate("item", "move", 4, "in-review")
    assert shop.run(6).code == 0 and not shop.agentgate("item", "list", "--json").json["paused"]


def test_the_rules_come_from_the_base(shop):
    shop.project.policy("items: {build: 'true'}", commit=False)
    ran = shop.run()
    assert ran.code == 2 and "refs/heads/main has no policy" in ran.err and shop.item().state == "todo"
    shop.govern(CODE).project.policy("items: {build: 'false'}", commit=False)
    ran = shop.run()
    assert ran.code == 0 and "advice: `items` in this working tree differs" in ran.err


def test_each_step_is_recorded_as_it_was(shop):
    shop.script(build=r"printf 'raw \033[31m\377\n'; echo oops >&2; echo x >> README")
    shop.govern().run()
    shown = shop.agentgate("item", "show", 1, "--step", 2, "--json").json
    assert (
        Path(shown["folder"], "stdout").read_bytes() == b"raw \x1b[31m\xff\n" and shown["files"]["stderr"] == "oops\n"
    )
    assert "1. The limit is raised." in shown["files"]["brief.md"]
    assert json.loads(shown["files"]["told.json"])["variables"]["AGENTGATE_TRY"] == "1"
    assert r"raw \x1b[31m\xff" in shop.agentgate("item", "show", 1, "--step", 2).out
    Path(shown["folder"], "stdout").write_text("something else")
    ran = shop.agentgate("item", "show", 1, "--step", 2)
    assert ran.code == 1 and "not as it was written" in ran.err
