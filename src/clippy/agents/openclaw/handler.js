// Clippy's plugin: tells the desktop buddy what this gateway is doing. It only watches.
// `clippy hooks install` writes this file, and `clippy hooks uninstall` removes it.
import { connect } from "node:net";

// OpenClaw runs a copy of this file, so the socket cannot be found from the file's own place.
const SOCKET = "@SOCKET@";
const TICK_MS = 100;
const PATIENCE_TICKS = 10;
const BACKLOG = 64;
const SHORT = 2000;
const LONG = 1_000_000;

// A gateway loads this file more than once, and all the copies must keep to one order.
const outbox = (globalThis[Symbol.for("clippy.outbox.1")] ??= { waiting: [], busy: false });

/** Resolves to the daemon's reply, or to "". A bare socket, because OpenClaw can route node:http through a proxy. */
export function post(event, fields) {
  return new Promise((resolve) => {
    const body = JSON.stringify(fields);
    const socket = connect({ path: SOCKET }).unref().setEncoding("utf8");
    // Counted in ticks, so that a gateway too busy to send does not use up Clippy's second.
    let ticks = 0;
    const timer = setInterval(() => ++ticks >= PATIENCE_TICKS && socket.destroy(), TICK_MS).unref();
    let response = "";
    socket.on("data", (chunk) => (response += chunk));
    socket.on("error", () => {});
    socket.on("close", () => {
      clearInterval(timer);
      resolve(response.split("\r\n\r\n")[1] ?? "");
    });
    socket.write(
      `POST /hook/${event}?source=openclaw HTTP/1.0\r\nHost: localhost\r\nX-Clippy-Pid: ${process.pid}\r\n` +
        `Content-Type: application/json\r\nContent-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`,
    );
  });
}

async function drain() {
  outbox.busy = true;
  while (outbox.waiting.length) await outbox.waiting.shift()().catch(() => {});
  outbox.busy = false;
}

/** Never throws and returns nothing: OpenClaw waits for a promise, and blocks a run whose first hook fails. */
function forward(name, choose) {
  return (event, context) => {
    try {
      const chosen = choose(event, context);
      const fields = {
        session_id: text(context?.sessionKey ?? event.sessionKey),
        run: text(context?.runId ?? event.runId),
        trigger: text(context?.trigger),
        folder: text(context?.workspaceDir),
        model: text(context?.modelId),
        ...chosen,
      };
      if (!chosen || !fields.session_id) return;
      if (outbox.waiting.push(() => post(name, fields)) > BACKLOG) outbox.waiting.shift();
      if (!outbox.busy) drain();
    } catch {}
  };
}

// The trip through a Buffer mends half a surrogate pair, which is not valid in JSON.
const text = (value, limit = SHORT) =>
  typeof value === "string" ? Buffer.from(value.slice(0, limit)).toString() : undefined;

const partsOf = ({ content }) => (typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []));

/** What a tool call said to the person, where the agent answers by tool and then ends in silence. */
function saidBy({ type, name, arguments: given }) {
  if (type !== "toolCall") return undefined;
  if (name === "heartbeat_respond" && given?.notify) return given.notificationText ?? given.summary;
  return name === "message" && given?.action === "send" ? given.message : undefined;
}

function ending({ messages = [], success, error }) {
  // The messages are the whole conversation, and an earlier turn's reply must not pass for this one's.
  const turn = messages.slice(messages.findLastIndex((message) => message?.role === "user") + 1);
  const own = turn.filter((message) => message?.role === "assistant");
  const last = own.at(-1) ?? {};
  const reply = partsOf(last).flatMap((part) => (part.type === "text" ? [part.text] : []));
  return {
    success: success !== false,
    stop_reason: text(last.stopReason),
    error: text(error ?? last.errorMessage),
    reply: text(reply.join("\n\n"), LONG),
    sent: text(own.flatMap(partsOf).map(saidBy).findLast(Boolean), LONG),
  };
}

function toolStart({ data: { phase, name, args } }) {
  if (phase !== "start") return undefined;
  return { tool: text(name), subject: text(args?.command ?? args?.path ?? args?.url) };
}

function toolEnd({ data: { phase, name, isError, result } }) {
  if (phase !== "result") return undefined;
  return { tool: text(name), success: !isError && !result?.details?.exitCode };
}

export default {
  id: "clippy",
  name: "Clippy",
  register(api) {
    api.on("before_agent_run", forward("before_agent_run", ({ prompt }) => ({ prompt: text(prompt) })));
    api.on("agent_end", forward("agent_end", ending));
    api.on("session_end", forward("session_end", ({ reason }) => ({ reason: text(reason) })));
    // Not before_tool_call: that is a gate, and its mere presence puts a relay in front of some runtimes' tools.
    const tools = [forward("tool_start", toolStart), forward("tool_end", toolEnd)];
    api.agent?.events?.registerAgentEventSubscription?.({
      id: "clippy-tools",
      streams: ["tool"],
      handle: (event) => tools.forEach((each) => each(event)),
    });
  },
};
