/** Follows the sessions of one folder. A subagent is a session too, and is reported as a part of its root. */
function follower(folder, common) {
  const sessions = new Map();
  const of = (id) => sessions.get(id) ?? sessions.set(id, { calls: new Map() }).get(id);
  const rootOf = (id) => (of(id).parent ? rootOf(of(id).parent) : id);
  const about = (id) => {
    const { parent, agent, model, folder: own } = of(id);
    const subagent = parent ? { subagent: id, subagent_name: agent } : { model };
    return { ...common, session_id: rootOf(id), folder: own ?? folder, ...subagent };
  };
  const toolOf = (id, call) => ({ call_id: call, ...of(id).calls.get(call) });
  return {
    of,
    has: (id) => sessions.has(id),
    prompted(id, text) {
      Object.assign(of(id), { busy: true, reply: "", deniedHere: false, dismissed: false });
      if (!of(id).parent) tell("Prompt", { ...about(id), text });
    },
    toolStarted(id, call, tool, input) {
      Object.assign(of(id), { busy: true, reply: "", dismissed: false }).calls.set(call, { tool, tool_input: input });
      tell("ToolStart", { ...about(id), ...toolOf(id, call) });
    },
    /** A command that runs to its end has an exit code. One that is denied or interrupted has an error instead. */
    toolEnded(id, call, hasError, exitCode) {
      if (!of(id).calls.has(call)) return;
      closePrompts((fields) => fields.owner === id && fields.call_id === call);
      tell("ToolEnd", { ...about(id), ...toolOf(id, call), failed: hasError || !!exitCode, unfinished: hasError });
      of(id).calls.delete(call);
    },
    asked(id, request, kind, call, answer) {
      const noting = (decision) => {
        of(id).deniedHere = decision.reply === "reject";
        return answer(decision);
      };
      openPrompt(request.id, { ...about(id), ...toolOf(id, call), owner: id, kind, request }, answer && noting);
    },
    /** A refusal in the terminal ends the turn like Esc does, and the person needs no card about that. */
    replied(id, request, refused) {
      of(id).dismissed = refused && !of(id).deniedHere;
      closePrompt(request);
    },
    turnEnded(id, ending) {
      const session = of(id);
      closePrompts((fields) => fields.owner === id);
      const aborted = ending.aborted || (session.dismissed && !session.reply && !ending.error);
      if (session.busy) tell("TurnEnd", { ...about(id), text: session.reply, error: ending.error, aborted });
      Object.assign(session, { busy: false, reply: "" }).calls.clear();
    },
    ended(id) {
      if (sessions.has(id) && !of(id).parent) tell("SessionEnd", about(id));
      sessions.delete(id);
    },
    dispose() {
      closePrompts((fields) => sessions.has(fields.owner));
      for (const id of [...sessions.keys()]) this.ended(id);
      return flush();
    },
  };
}

function version1({ client, directory }) {
  const sessions = follower(directory, { version: 1, attended: process.argv[2] !== "run" });
  // Nothing listens at the server's address, and the public client has no call that takes a message.
  const reply = (url) => async (body) => !(await client._client.post({ url, body })).error;

  function hear({ type, properties: data }) {
    const id = data.sessionID;
    const { info, part } = data;
    switch (type) {
      case "session.created":
      case "session.updated":
        return Object.assign(sessions.of(info.id), { parent: info.parentID, agent: info.agent });
      case "session.deleted":
        return sessions.ended(info.id);
      case "session.status":
        if (data.status.type === "busy") Object.assign(sessions.of(id), { busy: true, error: undefined });
        return;
      case "message.part.updated":
        if (part.type === "text" && part.time?.end && !part.synthetic) sessions.of(part.sessionID).reply = part.text;
        if (part.type === "tool" && ["completed", "error"].includes(part.state.status)) {
          sessions.toolEnded(part.sessionID, part.callID, part.state.status === "error", part.state.metadata?.exit);
        }
        return;
      case "permission.asked":
        return sessions.asked(id, data, "permission", data.tool?.callID, reply(`/permission/${data.id}/reply`));
      case "question.asked":
        return sessions.asked(id, data, "question", data.tool?.callID, reply(`/question/${data.id}/reply`));
      case "permission.replied":
      case "question.replied":
      case "question.rejected":
        return sessions.replied(id, data.requestID, data.reply === "reject" || type === "question.rejected");
      case "session.error":
        if (id) sessions.of(id).error = data.error;
        return;
      case "session.idle": {
        const { error } = sessions.of(id);
        const aborted = error?.name === "MessageAbortedError";
        return sessions.turnEnded(id, { aborted, error: error && (error.data?.message ?? error.name) });
      }
    }
  }

  return {
    event: harmless(({ event }) => hear(event)),
    "chat.message": harmless(({ sessionID }, { message, parts }) => {
      sessions.of(sessionID).model = message.model?.modelID;
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      sessions.prompted(sessionID, typed.map((part) => part.text).join("\n"));
    }),
    "tool.execute.before": harmless(({ sessionID, callID, tool }, { args }) =>
      sessions.toolStarted(sessionID, callID, tool, args),
    ),
    dispose: harmless(() => sessions.dispose()),
  };
}

function version2(context) {
  // A private server is the child of its terminal's process. The background server belongs to no terminal.
  const isPrivate = process.argv.includes("--stdio");
  if (isPrivate) agentPid = process.ppid;
  const folder = context.location.directory;
  const sessions = follower(folder, { version: 2 });
  const toolNames = new Map();
  let stopped = false;

  const hear = harmless(({ type, location, data }) => {
    const id = data.sessionID ?? data.form?.sessionID;
    // Each folder's copy of the plugin gets every folder's events, and some events name no folder.
    if (!id || (location ? location.directory !== folder : !sessions.has(id))) return;
    switch (type) {
      case "session.created":
        return Object.assign(sessions.of(id), { parent: data.parentID, agent: data.agent, model: data.model?.id });
      case "session.deleted":
        return sessions.ended(id);
      case "session.inbox.enqueued":
        return data.item.type === "user" && sessions.prompted(id, data.item.payload.text);
      case "session.step.started":
        return Object.assign(sessions.of(id), { busy: true, model: data.model?.id });
      case "session.text.ended":
        return Object.assign(sessions.of(id), { reply: data.text });
      case "session.tool.input.started":
        return toolNames.set(id + data.id, data.name);
      case "session.tool.called":
        sessions.toolStarted(id, data.id, toolNames.get(id + data.id), data.input);
        return toolNames.delete(id + data.id);
      case "session.tool.success":
      case "session.tool.failed":
        return sessions.toolEnded(id, data.id, !!data.error, data.metadata?.exit);
      case "permission.asked":
        return sessions.asked(id, data, "permission", data.source?.id, async ({ reply, message }) => {
          await context.permission.reply({ sessionID: id, requestID: data.id, decision: reply, message });
          return true;
        });
      case "form.created":
        return sessions.asked(id, data.form, "form", data.form.metadata?.tool?.id);
      case "permission.replied":
      case "form.replied":
      case "form.cancelled":
        return sessions.replied(id, data.requestID ?? data.id, data.reply === "reject");
      case "session.execution.succeeded":
        return sessions.turnEnded(id, {});
      case "session.execution.interrupted":
        return sessions.turnEnded(id, { aborted: true });
      case "session.execution.failed":
        return sessions.turnEnded(id, { error: data.error?.message ?? "opencode gave no reason." });
    }
  });

  harmless(async () => {
    for await (const event of context.event.subscribe()) {
      if (stopped) break;
      await hear(event);
    }
  })();
  return harmless(() => {
    stopped = true;
    return sessions.dispose();
  });
}

export default {
  id: "clippy",
  server: async (input) => version1(input),
  // Version 1 calls this too, with a context that has neither of these.
  setup: (context) => (context.event && context.permission ? version2(context) : undefined),
};
