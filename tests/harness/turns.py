"""A Claude Code session that really runs its commands, in a project with a tiny suite."""

from tests.harness.conftest import Agent

BUG, GOOD = "echo 'limit = 9' > src/app.py", "echo 'limit = 2' > src/app.py"


def project(repo, more_policy="", run="sh tests/run.sh"):
    repo.write(
        "tests/run.sh",
        """
        if [ -e ../slow ]; then sleep 1.1; fi
        if [ -e ../outage ]; then exit 127; fi
        for file in tests/test_*.sh; do echo "$file"; sh "$file" || exit 1; done
        echo finished
        """,
    )
    repo.write("tests/test_limit.sh", "grep -q '[125]' src/app.py || { echo the limit is wrong; exit 1; }\n")
    checks = f"checks: {{tests: {{run: {run}, verdict: exit-code}}}}"
    repo.policy(f"{checks}\ngates:\n  code: {{paths: ['**'], checks: [tests]}}\n{more_policy}\n", commit=False)
    repo.sh("git add -A; git commit -qm policy; git checkout -qb work")
    return repo


class Session(Agent):
    def __init__(self, repo, session="s"):
        super().__init__(repo)
        self.session, self.calls = session, 0

    def payload(self, event, fields):
        return super().payload(event, {"session_id": self.session, **fields})

    def prompt(self, text="Do it."):
        return self.send("UserPromptSubmit", prompt=text)

    def run(self, command, *, meanwhile="", shell_variables=None, response=(), cwd="."):
        """Run a command between its two events, and return the output that the agent gets."""
        self.calls += 1
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"t{self.calls}"}
        call["cwd"] = str(self.repo.path / cwd)
        before = (self.send("PreToolUse", **call) or {}).get("hookSpecificOutput", {})
        assert "permissionDecision" not in before, before
        call["tool_input"] = before.get("updatedInput", call["tool_input"])
        ran = self.repo.run("bash", "-c", call["tool_input"]["command"], cwd=cwd, env=shell_variables)
        if meanwhile:
            self.repo.sh(meanwhile)
        if ran.code:
            self.send("PostToolUseFailure", error=f"Exit code {ran.code}\n{ran.text}", **call)
            return ran.text
        result = {"stdout": ran.text, **dict(response)}
        after = (self.send("PostToolUse", tool_response=result, **call) or {}).get("hookSpecificOutput", {})
        return after.get("updatedToolOutput", result)["stdout"]

    def stop(self):
        """Return the reason for sending back, or the person's line."""
        self.reply = self.send("Stop") or {}
        assert "did not judge" not in self.said, self.said
        return self.reply.get("reason") or self.reply.get("systemMessage", "")

    def is_sent_back(self):
        self.stop()
        return self.reply.get("decision") == "block"
