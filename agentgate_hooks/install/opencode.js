export const Agentgate = async ({ client, directory }) => {
  const sessions = new Map();

  // A subagent has a session of its own, whose parent is the session that started it.
  async function sessionOf(id) {
    if (!sessions.has(id)) {
      const parent = (await client.session.get({ path: { id } })).data?.parentID;
      sessions.set(id, { id, top: parent ? (await sessionOf(parent)).top : id });
    }
    return sessions.get(id);
  }

  async function send(name, id, fields) {
    const session = await sessionOf(id);
    const subagent = session.top === id ? {} : { agent_id: id, agent_type: session.agent };
    return tell({ hook_event_name: name, session_id: session.top, cwd: directory, ...subagent, ...fields });
  }

  const toolFields = (call, args) => ({ tool_name: call.tool, tool_input: args, tool_use_id: call.callID });

  async function endTurn(session) {
    const { sendBack, forPerson } = await send("Stop", session.id, { stop_hook_active: session.sentBack });
    if (forPerson) await client.tui.showToast({ body: { message: forPerson, variant: "info" } });
    if (!sendBack) return;
    session.sentBack = true;
    const parts = [{ type: "text", text: sendBack, synthetic: true }];
    const body = { agent: session.agent, model: session.model, parts };
    await client.session.promptAsync({ path: { id: session.id }, body });
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const session = await sessionOf(sessionID);
      const isFirst = !session.agent;
      Object.assign(session, { agent: message.agent, model: message.model, failed: false });
      if (parts.every((part) => part.synthetic)) return; // no person wrote it
      session.sentBack = false;
      const replies = [];
      if (session.top !== sessionID) {
        replies.push(await send("SubagentStart", sessionID));
      } else {
        if (isFirst) replies.push(await send("SessionStart", sessionID));
        const prompt = parts.map((part) => (part.synthetic ? "" : (part.text ?? ""))).join("");
        replies.push(await send("UserPromptSubmit", sessionID, { prompt }));
      }
      const text = replies.flatMap((reply) => reply.context ?? []).join("\n");
      const id = `${parts.at(-1).id}-agentgate`; // parts are sorted by id
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    "tool.execute.before": async (call, { args }) => {
      const { refusal } = await send("PreToolUse", call.sessionID, toolFields(call, args));
      if (refusal) throw new Error(refusal);
    },

    "tool.execute.after": async (call, result) => {
      const fields = toolFields(call, call.args);
      if (call.tool === "bash") fields.tool_response = { exit_code: result.metadata?.exit, output: result.output };
      const subagent = call.tool === "task" && result.metadata?.sessionId;
      if (subagent && !result.metadata.background) {
        await send("SubagentStop", subagent, { last_assistant_message: result.output });
        fields.tool_response = { status: "completed", agentId: subagent, agentType: call.args.subagent_type };
      }
      const { replacement, context } = await send("PostToolUse", call.sessionID, fields);
      if (replacement) result.output = replacement;
      if (context) result.output += `\n\n${context}`;
    },

    event: async ({ event }) => {
      const session = sessions.get(event.properties?.sessionID);
      if (!session || session.top !== session.id) return;
      if (event.type === "session.error") session.failed = true; // which includes the person's interrupt
      if (event.type === "session.idle" && !session.failed) await endTurn(session);
    },
  };
};
