// Clippy's plugin: tells the desktop buddy what this agent is doing.
// `clippy hooks install` writes this file, and `clippy hooks uninstall` removes it.
import { statSync } from "node:fs";
import { connect } from "node:net";

const SOCKET = "@SOCKET@";
const AGENT = "@AGENT@";
const PATIENCE_MS = 3000;
const RETRY_MS = 2000;
const BACKLOG = 256;
const MINOR_EVENTS = ["ToolStart", "ToolEnd"];

let agentPid = process.pid;
const outbox = [];
let sending;
const openPrompts = new Map();

// Half a surrogate pair is not valid in JSON. Node 18 has no `toWellFormed`.
const wellFormed = (_, value) => (typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value);

/** Resolves once Clippy has taken the event, or has failed to. A bare socket, because node:http may use a proxy. */
function post(event, fields, prompt) {
  return new Promise((resolve) => {
    const body = JSON.stringify(fields, wellFormed);
    const socket = connect({ path: SOCKET });
    const chunks = [];
    const timer = setTimeout(() => socket.destroy(), PATIENCE_MS);
    timer.unref();
    socket.unref();
    if (prompt) prompt.socket = socket;
    socket.on("error", () => {});
    socket.on("data", (chunk) => {
      chunks.push(chunk);
      clearTimeout(timer);
      resolve();
    });
    socket.on("close", () => {
      clearTimeout(timer);
      resolve();
      prompt?.ended(Buffer.concat(chunks).toString());
    });
    socket.write(
      `POST /hook/${event}?source=${AGENT} HTTP/1.0\r\nHost: localhost\r\nX-Clippy-Pid: ${agentPid}\r\n` +
        `Content-Type: application/json\r\nContent-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`,
    );
  });
}

/**
 * Events go out one at a time, so that they arrive in order. The agent never waits for them.
 * If Clippy falls behind, only minor events are dropped, oldest first: any other may say that the agent waits.
 */
function enqueue(send, isMinor = false) {
  outbox.push({ send, isMinor });
  const dropped = outbox.length > BACKLOG ? outbox.findIndex((each) => each.isMinor) : -1;
  if (dropped >= 0) outbox.splice(dropped, 1);
  sending ??= (async () => {
    while (outbox.length) await Promise.resolve().then(outbox.shift().send).catch(() => {});
    sending = undefined;
  })();
}

const tell = (event, fields) => enqueue(() => post(event, fields), MINOR_EVENTS.includes(event));

/** Gives the last events a moment before the agent exits. */
const flush = () => Promise.race([sending, new Promise((resolve) => setTimeout(resolve, 500))]);

/** Changes each time that Clippy starts. */
function daemonId() {
  try {
    const { ino, ctimeMs } = statSync(SOCKET);
    return `${ino} ${ctimeMs}`;
  } catch {
    return undefined;
  }
}

function decisionIn(response) {
  try {
    return /^HTTP\/1\.\d 200/.test(response) && JSON.parse(response.slice(response.indexOf("\r\n\r\n"))).result;
  } catch {
    return undefined;
  }
}

/**
 * Reports a prompt that the terminal shows, and repeats it to a Clippy that starts while it is still open.
 * `answer` gets the person's decision, and resolves to whether the agent took it.
 */
function openPrompt(id, fields, answer) {
  const prompt = { fields: { ...fields, request_id: id } };
  const isOpen = () => openPrompts.get(id) === prompt;
  let told;
  const check = () => {
    const daemon = daemonId();
    if (!daemon || daemon === told) return;
    told = daemon;
    enqueue(() => isOpen() && post("PermissionRequest", prompt.fields, prompt));
  };
  prompt.ended = async (response) => {
    if (!response) told = undefined;
    const decision = decisionIn(response);
    if (!decision || !answer || !isOpen()) return;
    const taken = await Promise.resolve(decision).then(answer).catch(() => false);
    if (!taken && isOpen()) openPrompt(id, { ...fields, refused: true });
  };
  clearInterval(openPrompts.get(id)?.timer);
  openPrompts.set(id, prompt);
  prompt.timer = setInterval(check, RETRY_MS);
  prompt.timer.unref();
  check();
}

function closePrompt(id) {
  const prompt = openPrompts.get(id);
  if (!prompt) return;
  openPrompts.delete(id);
  clearInterval(prompt.timer);
  tell("PromptClosed", { ...prompt.fields, request: undefined, tool_input: undefined });
  enqueue(() => prompt.socket?.destroy());
}

function closePrompts(matches = () => true) {
  for (const [id, { fields }] of openPrompts) if (matches(fields)) closePrompt(id);
}

/** An agent blocks a tool if a handler throws, and may act on what it returns. */
const harmless =
  (handler) =>
  async (...given) => {
    try {
      await handler(...given);
    } catch {}
  };
