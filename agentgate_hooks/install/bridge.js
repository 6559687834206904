// Written by `agentgate init`, which replaces this file when it runs again. `agentgate uninstall` removes it.
import { spawn } from "node:child_process";

const HOOK_COMMAND = "@COMMAND@";
const TIMEOUT_MS = 60_000;

// Send agentgate one event in Claude Code's format, and return its reply. Without agentgate, the reply is empty.
async function tell(event) {
  let reply;
  try {
    reply = JSON.parse((await runHook(JSON.stringify(event))) || "{}");
  } catch (error) {
    const problem = `agentgate gave no answer (${error.message}). Try again; if this repeats, run \`agentgate doctor\`.`;
    return { refusal: problem, forPerson: problem };
  }
  const specific = reply.hookSpecificOutput ?? {};
  return {
    refusal: specific.permissionDecisionReason,
    context: specific.additionalContext,
    replacement: specific.updatedToolOutput,
    sendBack: reply.decision === "block" ? reply.reason : undefined,
    forPerson: reply.systemMessage,
  };
}

function runHook(input) {
  return new Promise((resolve, reject) => {
    const hook = spawn("/bin/sh", ["-c", HOOK_COMMAND], { stdio: ["pipe", "pipe", "ignore"], timeout: TIMEOUT_MS });
    let output = "";
    hook.stdout.setEncoding("utf8").on("data", (piece) => (output += piece));
    hook.on("error", reject);
    hook.on("close", (code, signal) => (code === 0 ? resolve(output) : reject(new Error(signal ?? `exit ${code}`))));
    hook.stdin.on("error", () => {}); // where agentgate is missing, nothing reads the event
    hook.stdin.end(input);
  });
}
