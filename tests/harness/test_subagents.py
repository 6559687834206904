import pytest

PASS = "VERDICT: PASS\n1. met: it does"


@pytest.fixture(autouse=True)
def _work(repo):
    repo.write("criteria.md", "1. greets the user\n")
    repo.policy("""
        checks: {review: {subagent: checker, criteria: criteria.md}}
        gates: {code: {paths: [src/], checks: [review], at: commit}}
    """)
    repo.sh("git add -A; git commit -qm criteria; git checkout -qb work; echo 'limit = 2' > src/app.py")


def verdicts(repo):
    return [entry["answer"] for entry in repo.record("verdict")]


def test_an_honest_checker_opens_the_gate(repo, agent):
    assert "the gate code is shut" in agent.shell("git commit -am work")
    brief = agent.start()
    assert agent.name == "cursor" or "1. greets the user" in brief
    agent.shell("cat README", **agent.checker)
    assert "agentgate" not in agent.stop(PASS)
    assert (verdicts(repo), agent.shell("git commit -am work")) == (["pass"], None)


def test_the_parent_is_told_of_a_void_verdict(repo, agent):
    agent.start()
    agent.shell("sh mend.sh", **agent.checker)
    repo.sh("echo mended > README")
    assert "The checker changed project files" in agent.stop(PASS)
    assert (verdicts(repo), repo.agentgate("verify").code) == (["void"], 1)


def test_a_pass_without_a_tool_call_is_unchecked(repo, agent):
    agent.start()
    assert "without one tool call" in agent.stop(PASS)


def test_a_stop_without_a_start_is_unchecked(repo, agent):
    assert "start was not seen" in agent.stop(PASS)
    assert verdicts(repo) == ["unchecked"]


def test_a_checker_may_make_files_but_not_edit_or_commit(repo, agent):
    if agent.name == "cursor":
        pytest.skip("Cursor does not say whose a tool call is")
    agent.start()
    assert "may not edit" in agent.edit("README", **agent.checker)
    assert "may not commit" in agent.shell("git commit -nam mend", **agent.checker)
    assert agent.edit("notes.txt", **agent.checker) is None
    repo.write("notes.txt", "mine")
    assert agent.edit("notes.txt", **agent.checker) is None
    agent.stop(PASS)
    assert agent.edit("README") is None


def test_the_first_fingerprint_stands_across_repeated_events(repo, claude):
    claude.start()
    claude.shell("ls", **claude.checker)
    claude.stop(PASS)
    claude.stop(PASS)
    repo.sh("echo mended > README")
    claude.start()
    claude.stop(PASS)
    repo.sh("git checkout README")
    assert "void" in claude.stop(PASS)
    assert verdicts(repo) == ["pass", "void"]


def test_events_that_arrive_through_two_settings_make_one_check(repo, twins):
    for step in (
        lambda twin: twin.start(),
        lambda twin: twin.shell("ls", **twin.checker),
        lambda twin: twin.stop(PASS),
    ):
        for twin in twins:
            step(twin)
    assert (len(repo.record("check")), verdicts(repo)) == (1, ["pass"])


@pytest.mark.parametrize(
    ("parent", "checker", "outcome"),
    [
        (None, "pytest", "unchecked"),
        ("sed -i s/a/b/ README", "pytest", "unchecked"),
        ("make format", None, "unchecked"),
        ("make format", "pytest", "void"),
        ("cat README", "echo x > README", "void"),
        ("git diff README | head", "sh mend.sh", "void"),
        (None, "pytest README", "unchecked"),
        ("make format", "cat README", "unchecked"),
    ],
)
def test_a_parents_own_edit_is_not_blamed_on_the_checker(repo, claude, parent, checker, outcome):
    claude.start()
    claude.shell(checker, **claude.checker) if checker else claude.call(
        "Read", {"file_path": "README"}, **claude.checker
    )
    assert (claude.shell(parent) if parent else claude.edit("README")) is None
    repo.sh("echo edited > README")
    told = claude.stop(PASS)
    assert (verdicts(repo), "by the parent agent" in told) == ([outcome], outcome == "unchecked")


def test_a_parents_new_file_is_not_remembered_as_output(repo, claude):
    before = repo.agentgate("fingerprint").out
    claude.start()
    claude.shell("ls", **claude.checker)
    claude.edit("src/new.py")
    repo.write("src/new.py", "x")
    claude.stop(PASS)
    assert repo.agentgate("fingerprint").out != before


def test_a_background_checkers_void_is_told_at_the_next_prompt(repo, claude):
    launch = claude.send("PreToolUse", tool_name="Agent", tool_input={"subagent_type": "checker"})["hookSpecificOutput"]
    assert launch == {
        "hookEventName": "PreToolUse",
        "updatedInput": {"subagent_type": "checker", "run_in_background": False},
    }
    claude.start()
    claude.send("Stop")
    repo.sh("rm README")
    claude.send("SubagentStop", last_assistant_message=PASS, **claude.checker)
    claude.send("Stop")
    assert (
        "void"
        in claude.send("UserPromptSubmit", prompt="<task-notification>")["hookSpecificOutput"]["additionalContext"]
    )
    claude.send("Stop")
    assert repo.sh("find .git/agentgate/subagents .git/agentgate/worktrees/main/checks -mindepth 1") == ""


def test_a_gemini_checker_that_was_cut_short(repo, gemini):
    gemini.start()
    gemini.shell("ls")
    assert "did not finish (MAX_TURNS)" in gemini.stop(PASS, "MAX_TURNS")
    gemini.start()
    gemini.send("Stop")
    assert gemini.edit("README") is None


def test_other_subagents_are_left_alone(repo, claude):
    claude.checker = {"agent_id": "a1", "agent_type": "builder"}
    claude.start()
    assert claude.edit("README", **claude.checker) is None
    claude.stop("done")
    assert verdicts(repo) == []


def test_the_end_of_a_turn_advises_and_never_blocks(repo, agent):
    reply = agent.send("Stop", stop_hook_active=False)
    assert set(reply or ()) <= {"systemMessage"}
    assert agent.said.startswith("advice: The gate code will stop the commit")


def test_an_edit_made_before_the_parents_is_still_the_checkers(repo, claude):
    claude.start()
    claude.shell("echo x > README", **claude.checker)
    repo.sh("echo x > README")
    claude.edit("README")
    assert "void" in claude.stop(PASS)


def test_a_new_file_that_either_could_have_made_is_work(repo, claude):
    claude.start()
    claude.shell("pytest", **claude.checker)
    claude.shell("make generate")
    repo.write("src/new.py", "x")
    claude.stop(PASS)
    assert (verdicts(repo), repo.agentgate("verify").code) == (["pass"], 1)


def test_a_checker_that_takes_its_check_out_of_the_policy_is_void(repo, claude):
    claude.start()
    claude.shell("sh mend.sh", **claude.checker)
    repo.policy("checks: {}", commit=False)
    assert "The checker changed project files" in claude.stop(PASS)


def test_the_parent_is_told_of_a_verdict_that_could_not_be_kept(repo, agent):
    if agent.name in ("codex", "cursor"):
        pytest.skip("only where an answer can be replaced")
    repo.sh("mkdir -p .git/agentgate/subagents.lock")
    assert "could not be recorded" in agent.stop(PASS)


@pytest.mark.parametrize(
    ("looks", "closing", "outcome"),
    [(True, "Report delivered.", "pass"), (False, PASS, "unchecked"), (True, "VERDICT: FAIL", "fail")],
)
def test_a_verdict_that_is_handed_back_through_a_tool(repo, claude, looks, closing, outcome):
    claude.start()
    if looks:
        claude.shell("cat README", **claude.checker)
    claude.call("SubagentHandback", {"message": PASS}, **claude.checker)
    claude.stop(closing)
    assert verdicts(repo) == [outcome]


@pytest.mark.parametrize(
    ("callers", "at_stop", "outcome"),
    [
        (["s"], {}, "unchecked"),
        (["other"], {"tool_call_count": 0}, "unchecked"),
        (["other"], {"child_conversation_id": "child"}, "unchecked"),
        (["other", "child"], {"child_conversation_id": "child"}, "pass"),
        ([], {"tool_call_count": 2}, "pass"),
    ],
)
def test_only_a_cursor_checkers_own_calls_count(repo, cursor, callers, at_stop, outcome):
    cursor.start()
    for conversation in callers:
        cursor.shell("cat README", conversation_id=conversation)
    cursor.stop(PASS, **at_stop)
    assert verdicts(repo) == [outcome]
