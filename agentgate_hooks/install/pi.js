export default function (pi) {
  let startContext;
  let sentBack = false;

  const send = (name, context, fields) =>
    tell({ hook_event_name: name, session_id: context.sessionManager.getSessionId(), cwd: context.cwd, ...fields });
  const toolFields = (call) => ({ tool_name: call.toolName, tool_input: call.input, tool_use_id: call.toolCallId });

  pi.on("session_start", async (event, context) => {
    startContext = (await send("SessionStart", context, { source: event.reason })).context;
  });

  pi.on("before_agent_start", async (event, context) => {
    const reply = await send("UserPromptSubmit", context, { prompt: event.prompt });
    const content = [startContext, reply.context].filter(Boolean).join("\n");
    startContext = undefined;
    sentBack = false;
    if (content) return { message: { customType: "agentgate", content, display: false } };
  });

  pi.on("tool_call", async (call, context) => {
    const { refusal } = await send("PreToolUse", context, toolFields(call));
    if (refusal) return { block: true, reason: refusal };
  });

  pi.on("tool_result", async (result, context) => {
    const fields = toolFields(result);
    if (result.toolName === "bash") {
      const output = result.content.map((part) => part.text ?? "").join("");
      const status = result.isError ? Number(output.match(/Command exited with code (\d+)\s*$/)?.[1]) : 0;
      fields.tool_response = { exit_code: status, output };
    }
    const reply = await send("PostToolUse", context, fields);
    if (reply.context) return { content: [...result.content, { type: "text", text: reply.context }] };
  });

  pi.on("agent_before_settle", async (event, context) => {
    if (event.outcome !== "completed") return;
    const { sendBack, forPerson } = await send("Stop", context, { stop_hook_active: sentBack });
    if (forPerson && context.hasUI) context.ui.notify(forPerson, "info");
    else if (forPerson) console.error(forPerson);
    if (!sendBack) return;
    sentBack = true;
    const entry = { type: "custom_message", customType: "agentgate", content: sendBack, display: true };
    return { entries: [...event.entries, entry], continue: true };
  });
}
