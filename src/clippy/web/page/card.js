// One card. Top to bottom: who asks, what for, the evidence, a note box, the buttons.

import { element, fromNode, say, toast } from "./dom.js";
import { Refused, call, connect, isLive, post, streamId } from "./link.js";

const TYPING_MS = 3000;
const LONG_LINES = 60;

// A press counts from when it began: a finger that came down on the last card must not lift on this one.
let pressedAt = null;
addEventListener("pointerdown", () => (pressedAt = performance.now()), true);
addEventListener("keydown", (event) => event.repeat || (pressedAt = performance.now()), true);
addEventListener("click", () => (pressedAt = null));

export class Card {
  isSent = false;
  #hearsAt = Infinity;
  #wakeTimer;
  #frame;
  #typedAt = -Infinity;

  constructor(view) {
    this.view = view;
    this.who = element("b", { class: "who one-line" });
    this.prompt = element("span", { class: "prompt small one-line" });
    this.title = element("h2", { tabindex: "-1" }, view.title);
    this.note = view.hint && element("textarea", { "aria-label": "Note", placeholder: view.hint, rows: 2 });
    this.problem = element("p", { class: "problem", role: "alert" });
    this.questions = view.questions.map((question, index) => this.#question(question, index));
    this.buttons = view.offers.map((offer, index) => this.#button(offer, index));
    const isMinor = (button) => button.matches(".quiet");
    const minor = this.buttons.filter(isMinor);
    const evidence = element("div", { class: "evidence" }, view.body.map(fromNode));
    this.element = element(
      "article",
      { class: "card", "aria-label": view.title, oninput: () => this.#typing() },
      element("div", {}, this.who, this.prompt),
      this.title,
      view.reason && element("p", { class: "faint" }, view.reason),
      view.risks.length && element("ul", { class: "risks", "aria-label": "Risks" }, view.risks.map((risk) => element("li", {}, `⚠ ${risk}`))),
      this.#skip(evidence),
      view.body.length && evidence,
      this.questions,
      view.modes.length && this.#modes(),
      this.note,
      view.caveat && element("p", { class: "problem" }, view.caveat),
      element("div", { class: "buttons" }, this.buttons.filter((each) => !isMinor(each)), minor.length && element("div", { class: "minor" }, minor)),
      this.problem,
    );
  }

  showSession(session) {
    say(this.who, session.who);
    say(this.prompt, session.prompt);
  }

  /** Ignore input for a moment, or for as long as the page is not live. */
  deafen() {
    clearTimeout(this.#wakeTimer);
    cancelAnimationFrame(this.#frame);
    this.#hearsAt = Infinity;
    this.#showDeaf(true);
    if (!isLive() || this.isSent) return;
    const wake = () => {
      this.#hearsAt = performance.now();
      this.#showDeaf(false);
    };
    // Counted from when it is laid out, which takes a while for a long diff.
    this.#frame = requestAnimationFrame(() => {
      this.element.getBoundingClientRect();
      this.#wakeTimer = setTimeout(wake, 1000 * this.view.deaf_secs);
    });
  }

  #showDeaf(deaf) {
    for (const button of this.buttons) button.setAttribute("aria-disabled", deaf);
  }

  #button({ label, small_print }, index) {
    const kind = small_print.length ? "wide" : ["primary", ""][index] ?? "quiet";
    return element("button", { class: kind, onclick: () => this.#press(label) }, label, small_print.map((line) => element("small", {}, line)));
  }

  #skip(evidence) {
    const lines = evidence.querySelectorAll(".line").length;
    if (lines <= LONG_LINES && evidence.textContent.length <= 50 * LONG_LINES) return null;
    const skip = () => {
      this.deafen(); // a second tap would land on whatever has scrolled under the finger
      this.element.scrollIntoView({ block: "end" });
    };
    return element("button", { class: "skip", onclick: skip }, `▼ ${lines > LONG_LINES ? `${lines} lines` : "A long one"}. Skip to the buttons`);
  }

  #question({ text, multiple, options }, index) {
    const other = element("input", { "aria-label": `Other answer to ${text}`, placeholder: "Other: your own answer" });
    const choices = options.map(({ label, description }) => option(multiple ? "checkbox" : "radio", `q${index}`, label, description));
    const legend = element("legend", {}, text, multiple && element("small", {}, " (one or more)"));
    const oninput = ({ target }) => {
      if (multiple) return;
      if (target !== other) other.value = "";
      else if (other.value.trim()) for (const choice of choices) choice.control.checked = false;
    };
    return element("fieldset", { oninput }, legend, choices, other);
  }

  #modes() {
    this.modes = this.view.modes.map(({ label }) => option("radio", "mode", label));
    this.modes[0].firstChild.checked = true;
    const legend = element("legend", { class: "small" }, "Once approved, go on in this mode:");
    return element("fieldset", {}, legend, element("div", { class: "chips" }, this.modes));
  }

  #draft() {
    const checked = (options) => [...options].flatMap((each, index) => (each.control.checked ? [index] : []));
    return {
      note: this.note ? this.note.value : "",
      mode: this.modes ? this.view.modes[checked(this.modes)[0]].id : "",
      picked: { ...this.questions.map((each) => checked(each.querySelectorAll(".option"))) },
      other: { ...this.questions.map((each) => each.lastChild.value) },
    };
  }

  #typing() {
    if (performance.now() - this.#typedAt < TYPING_MS) return;
    this.#typedAt = performance.now();
    post("typing", this.view.id).catch(() => {});
  }

  async #press(label) {
    if ((pressedAt ?? performance.now()) < this.#hearsAt) return;
    if (!isLive()) return connect();
    this.isSent = true;
    this.deafen();
    say(this.problem, "");
    try {
      toast(await call("answer", { stream: streamId(), item: this.view.id, label, draft: this.#draft() }));
    } catch (error) {
      const refused = error instanceof Refused;
      const why = refused ? error.message : "Clippy did not confirm that answer, and it will not be sent again.";
      this.isSent = false;
      if (!refused) connect();
      this.deafen();
      say(this.problem, why);
      this.problem.scrollIntoView({ block: "nearest" });
      if (!this.element.isConnected) toast(why);
    }
  }
}

function option(type, name, label, description) {
  const words = element("span", {}, label, description && element("small", {}, description));
  return element("label", { class: "option" }, element("input", { type, name }), words);
}
