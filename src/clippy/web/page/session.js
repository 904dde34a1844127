// One session's screen: its row, its cards, Stop or Resume, one of three views, and the box for its next prompt.

import { Action, refusalNote } from "./actions.js";
import { back, go } from "./address.js";
import { Changes } from "./changes.js";
import { composers } from "./composer.js";
import { isLive, tapExpiry } from "./connection.js";
import { Conversation } from "./conversation.js";
import { element, setChildren, setText, whenChanged } from "./dom.js";
import { keepText } from "./drafts.js";
import { waiting } from "./inbox.js";
import * as labels from "./labels.js";
import { CardButtons, RowSummary, board } from "./rows.js";
import { Timeline } from "./timeline.js";
import { bar } from "./usage.js";

const VIEWS = { "": "Overview", conversation: labels.CONVERSATION, changes: "Changes" };
const root = document.getElementById("session");
let screen = null;

root.addEventListener("beforesend", (event) => screen?.pane?.allowsSend?.() === false && event.preventDefault());

class SessionScreen {
  pane = null; // { element }, and perhaps close(), refresh() and allowsSend()
  hasFigures = false; // only they list the sessions that have ended
  #paneKey = "";
  #summary = new RowSummary();
  #back = element("button", { class: "quiet back", onclick: back }, "Back");
  #name = element("b", { class: "one-line" });
  #head = element("div", { class: "summary" }, this.#summary.parts);
  #missing = element("p", { class: "sheet faint", role: "status" });
  #cards = new CardButtons();
  #context = element("div", { class: "gauge" });
  #prompt = element("p", { class: "small" });
  #whyNot = element("div");
  #resumePrompt = element("textarea", { "aria-label": "The prompt to resume with", placeholder: labels.PROMPT_HINT, rows: 3, autocomplete: "off" });
  #stop; #resume; #tabs;

  constructor(id) {
    this.id = id;
    this.#stop = new Action({ label: labels.STOP, busy: "Stopping it…", route: "stop", kind: "stop", request: () => ({ session: id, expires: tapExpiry() }) });
    const request = () => ({ session: id, text: this.#resumePrompt.value });
    const clearPrompt = keepText(`drive:${id}`, this.#resumePrompt);
    this.#resume = new Action({ label: labels.RESUME, busy: "Starting it…", route: "resume", kind: "primary", request, done: ({ text }) => text && clearPrompt(text) });
    const tab = ([view, label]) => element("button", { "data-view": view, onclick: () => go({ session: id, ...(view && { view }) }) }, label);
    this.#tabs = element("div", { class: "tabs" }, Object.entries(VIEWS).map(tab));
    this.bar = element("div", { class: "bar" }, this.#back, this.#name, this.#stop.element);
  }

  show(place, view) {
    const row = board.rows.get(this.id), session = view.sessions.find(({ id }) => id === this.id);
    this.#stop.element.hidden = !row?.can_stop;
    if (!row) {
      setText(this.#missing, this.hasFigures ? "That session has ended, and Clippy no longer has it." : "Looking for that session…");
      // A session that has just ended is missing until the next figures, and keeps its screen until then.
      if (!this.hasFigures && this.#head.isConnected && !view.refusals.read) return;
      this.close();
      setText(this.#name, "");
      return setChildren(root, [this.bar, this.#missing]);
    }
    this.hasFigures = false;
    const name = row.is_agent && Object.hasOwn(VIEWS, place.view ?? "") ? (place.view ?? "") : "";
    root.style.setProperty("--colour", row.colour);
    this.#summary.show(row);
    setText(this.#name, `${row.name} · ${row.state}`);
    this.#cards.show(waiting().filter((item) => item.session === this.id));
    for (const tab of this.#tabs.children) tab.setAttribute("aria-pressed", (tab.dataset.view ?? "") === name);
    const isNew = this.#openPane(name, place, view.refusals.read);
    const composer = composers.get(this.id)?.element;
    const overview = () => [this.#overview(session), composer, this.pane.element].flat();
    const parts = [this.bar, this.#head, this.#cards.element, ...this.#resumeParts(row, view.refusals.start)];
    if (row.is_agent) parts.push(this.#tabs, ...(name ? [this.pane.element, composer] : overview()));
    setChildren(root, parts.filter(Boolean));
    if (isNew && isLive()) this.pane.refresh?.();
  }

  close() {
    this.pane?.close?.();
    this.pane = null;
    this.#paneKey = "";
  }

  /** A withdrawn permission replaces the pane, so that what it showed leaves the page. */
  #openPane(name, place, refusal) {
    const key = JSON.stringify([place, name && refusal]);
    if (key === this.#paneKey) return false;
    this.close();
    this.#paneKey = key;
    if (!name) this.pane = new Timeline(this.id);
    else if (refusal) this.pane = { element: refusalNote(refusal) };
    else this.pane = name === "changes" ? new Changes(place) : new Conversation(this.id);
    return true;
  }

  #overview(session) {
    if (!session || session.ended) return [];
    setText(this.#prompt, session.prompt);
    this.#showContext(session.context);
    return [session.prompt && this.#prompt, this.#context];
  }

  #resumeParts({ resume }, refusal) {
    if (!resume) return [];
    const whyNot = resume.why_not || refusal;
    this.#showWhyNot(whyNot);
    return whyNot ? [this.#whyNot] : [resume.needs_prompt && this.#resumePrompt, this.#resume.element];
  }

  #showWhyNot = whenChanged((text) => this.#whyNot.replaceChildren(refusalNote(text)));

  #showContext = whenChanged((context) => {
    const label = context.share === null ? `Context: ${context.label}` : context.label;
    this.#context.replaceChildren(bar({ ...context, label: context.caption, caption: context.label }) ?? "", element("small", {}, label));
  });
}

/** With no session in `place`, it empties the screen. */
export function showSession(place, view) {
  if (screen && screen.id !== place.session) {
    screen.close();
    screen = null;
    root.replaceChildren();
  }
  if (place.session) (screen ??= new SessionScreen(place.session)).show(place, view);
}

export const refreshSession = () => screen?.pane?.refresh?.();

/** Returns a function to call once the figures that are asked for now have arrived. */
export function awaitingFigures() {
  const asker = screen, wasMissing = asker && !board.rows.has(asker.id);
  return () => wasMissing && (asker.hasFigures = true);
}
