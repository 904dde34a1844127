// Each session with its buddy. Opened, it has a composer and its timeline.

import { Buddy } from "./buddy.js";
import { element, say, whenChanged } from "./dom.js";
import { bar } from "./figures.js";
import { Refused, call, isLive, streamId } from "./link.js";

const RECEIPT_MS = 60_000;
const root = document.getElementById("sessions");
const nobody = element("p", { class: "sheet faint" }, "No agent is running. Start one at your desk, and it shows up here.");
const rows = new Map();
const clock = new Intl.DateTimeFormat([], { timeStyle: "short" });
root.append(nobody);

class Row {
  #isSending = false;

  constructor(id) {
    this.id = id;
    this.buddy = new Buddy();
    this.about = element("span", { class: "about" });
    this.prompt = element("p", { class: "small" });
    this.box = element("textarea", { placeholder: "Its next prompt", rows: 3 });
    this.send = element("button", { class: "primary", onclick: () => this.#send() }, "Send");
    this.receipt = element("p", { class: "receipt small", role: "status" });
    this.problem = element("p", { class: "problem", role: "alert" });
    this.composer = element("div", { class: "composer" }, this.box, this.send, this.receipt, this.problem);
    this.timeline = element("div", { class: "timeline" });
    this.element = element(
      "details",
      { class: "session sheet", ontoggle: () => this.refresh() },
      element("summary", {}, this.buddy.canvas, this.about),
      element("div", { class: "more" }, this.prompt, this.composer, this.timeline),
    );
  }

  show = whenChanged((session) => {
    const { name, context } = session;
    this.element.style.setProperty("--colour", session.colour);
    this.buddy.wear(session.look, name);
    this.about.replaceChildren(
      element("span", { class: "plate one-line" }, element("b", {}, name), " ", session.who),
      element("b", { class: "one-line" }, session.activity || session.state),
      bar({ ...context, label: context.caption, caption: context.label }) ?? "",
      element("small", {}, context.share === null ? `Context: ${context.label}` : context.label),
    );
    say(this.prompt, [session.who, session.prompt].filter(Boolean).join(": "));
    this.box.setAttribute("aria-label", `Message to ${name}`);
    this.composer.hidden = !session.takes_prompts;
  });

  showLive() {
    this.send.setAttribute("aria-disabled", this.#isSending || !isLive());
  }

  async refresh() {
    if (!(this.element.open && root.offsetParent)) return;
    await call("timeline", this.id).then(this.#showTimeline, () => {});
  }

  #showTimeline = whenChanged(({ problem, stretches, events }) => {
    const parts = stretches.map(({ state, secs }) => {
      const part = element("span", { class: state });
      part.style.flex = `${1 + secs} 1 0`;
      return part;
    });
    const lines = events.map(({ at, state, text, outcome }) =>
      element(
        "li",
        {},
        element("time", { class: "small" }, clock.format(1000 * at)),
        element("span", { class: `dot ${state}` }),
        element("span", {}, text, outcome && element("small", {}, outcome)),
      ),
    );
    this.timeline.replaceChildren(
      element("h3", {}, "Timeline"),
      problem ? element("p", { class: "small" }, problem) : element("div", { class: "day", "aria-hidden": "true" }, parts),
      element("ol", { class: "events", "aria-label": "Timeline" }, lines),
    );
  });

  async #send() {
    if (this.#isSending || !isLive()) return;
    const text = this.box.value;
    this.#isSending = true;
    this.showLive();
    say(this.problem, "");
    say(this.receipt, "Sending…");
    try {
      say(this.receipt, await call("send", { stream: streamId(), session: this.id, text }, RECEIPT_MS));
      if (this.box.value === text) this.box.value = "";
    } catch (error) {
      say(this.receipt, "");
      say(this.problem, error instanceof Refused ? error.message : "No receipt came. It may have arrived, and will not be sent again.");
    }
    this.#isSending = false;
    this.showLive();
  }
}

export function showSessions(sessions) {
  for (const [id, row] of rows) {
    if (sessions.some((session) => session.id === id)) continue;
    row.element.remove();
    rows.delete(id);
  }
  for (const session of sessions) {
    if (!rows.has(session.id)) root.append(rows.set(session.id, new Row(session.id)).get(session.id).element);
    rows.get(session.id).show(session);
  }
  nobody.hidden = sessions.length > 0;
  showLive();
}

export const showLive = () => rows.forEach((row) => row.showLive());
export const refreshTimelines = () => rows.forEach((row) => row.refresh());
