// One card. Top to bottom: who asks, what for, the evidence, two buttons, and a way to the note box and the other buttons.

import { go, rename } from "./address.js";
import { Comments } from "./comments.js";
import { element, setText, toast } from "./dom.js";
import { bind, draftOf, nextVersion, save } from "./drafts.js";
import { Evidence } from "./evidence.js";
import { Form, option } from "./form.js";
import { callOnce, connect, isLive, post, tapExpiry } from "./connection.js";
import * as labels from "./labels.js";

const TYPING_MS = 3000;
const LONG_LINES = 60;
const PAUSE_SECS = 1; // once a button has scrolled the page, presses count again after a pause of this length
const MAX_NOTE_ROWS = 10;
const MAIN_BUTTONS = 2; // the others are under More
const PENDING_COMMENT = "Your comment is not in the note yet: add it, or cancel it.";
const IN_DOUBT = "The connection dropped. Finding out whether that answer arrived…";

// A press is timed from its start, so that a finger that came down on the previous card cannot press this one.
let pressedAt = null;
addEventListener("pointerdown", (event) => (pressedAt = event.timeStamp), true);
addEventListener("keydown", (event) => {
  if (!event.repeat) pressedAt = event.timeStamp;
  else if (event.key === "Enter" && event.target.matches("button")) event.preventDefault(); // a held key is one press
}, true);
addEventListener("click", () => (pressedAt = null));

export class Card {
  isSent = false;
  #sentAt = -Infinity;
  #acceptsAt = Infinity; // when it started to accept input; Infinity while it ignores input
  #approvesAt = Infinity; // a moment after the end of the evidence has first been in view
  #isEndSeen = false;
  #isReplacement = false; // it replaced another card without any action by the user, and has not accepted input since
  #needsPause = false; // a button has scrolled the page, or a press came too soon after the end was seen
  #wakeTimer;
  #frame;
  #typedAt = -Infinity;
  #followsReceipt = false; // its feedback was still on its way when the daemon replied
  #session;

  constructor(view) {
    this.view = view;
    this.key = `item:${view.id}`;
    this.who = element("summary", { class: "who one-line" });
    this.prompt = element("p", { class: "prompt small" });
    this.different = element("p", { class: "different", role: "status", hidden: "hidden" });
    this.title = element("h2", { tabindex: "-1" }, view.title);
    const hasNote = view.hint || draftOf(this.key).note; // a review keeps its note when its session ends
    this.note = hasNote && element("textarea", { "aria-label": labels.NOTE, placeholder: view.hint, rows: 2, autocomplete: "off" });
    this.route = element("p", { class: "route small", role: "status" });
    this.receipt = element("p", { class: "receipt small", role: "status" });
    this.problem = element("p", { class: "problem", role: "alert" });
    this.questions = view.questions.map((question, index) => this.#question(question, index));
    this.buttons = view.offers.map((offer, index) => this.#button(offer, index));
    this.evidence = new Evidence(view, () => this.guardInput());
    const note = { read: () => this.note.value, write: (text) => this.#setNote(text) };
    this.comments = view.hint && new Comments(view.id, this.evidence.element, note);
    for (const toggle of this.evidence.toggles?.children ?? []) toggle.addEventListener("click", () => this.comments?.clear());
    this.form = view.form && new Form(view.form);
    this.noteButton = this.note && element("button", { class: "quiet", onclick: () => this.#write() }, labels.NOTE);
    this.#showNote(view.needs_note);
    const others = this.buttons.slice(MAIN_BUTTONS);
    this.others = element("div", { class: "others", hidden: "hidden" }, others);
    const more = others.length && element("button", { class: "quiet more", "aria-expanded": "false", onclick: () => this.#toggleOthers(more) }, labels.MORE);
    const copy = view.form?.url ? copyButton("Copy the address", view.form.url) : view.copy && copyButton(labels.COPY_THE_TEXT, view.copy);
    const minor = [this.noteButton, copy, more].filter(Boolean);
    this.element = element(
      "article",
      { class: view.risky ? "card dangerous" : "card", "aria-label": view.title, oninput: () => this.#typing() },
      element("details", { ontoggle: () => this.guardInput() }, this.who, this.prompt),
      this.different,
      view.risky && element("div", { class: "stripes", role: "img", "aria-label": "Risky" }),
      this.title,
      view.reason && element("p", { class: "reason faint" }, view.reason),
      view.risks.length && element("ul", { class: "risks", "aria-label": "Risks" }, view.risks.map((risk) => element("li", {}, `⚠ ${risk}`))),
      view.work && workOf(view),
      this.#skip(this.evidence.element),
      this.questions,
      this.evidence.toggles,
      view.body.length && this.evidence.element,
      this.comments?.element,
      this.form?.element,
      view.modes.length && this.#modes(),
      this.note,
      this.route,
      view.caveat && element("p", { class: "problem" }, view.caveat),
      element("div", { class: "buttons" }, this.buttons.slice(0, MAIN_BUTTONS), minor.length && element("div", { class: "minor" }, minor), this.others),
      this.receipt,
      this.problem,
    );
    bind(this.key, (draft) => this.#showDraft(draft));
  }

  /** Takes the focus and selection from an earlier card for the same request, so that typing can continue. */
  takeKeyboardFrom({ note }) {
    this.#showNote(true);
    this.note.focus({ preventScroll: true });
    this.note.setSelectionRange(note.selectionStart, note.selectionEnd);
  }

  /** Whether the user expects the next card. If the answer was slow, they may be pressing again instead. */
  get isJustAnswered() {
    return this.isSent && performance.now() - this.#sentAt < 1000 * this.view.replaced_secs;
  }

  arrive(isReplacement) {
    this.#isReplacement = isReplacement;
    this.#needsPause = false;
    this.different.hidden = !isReplacement;
  }

  showSession(session) {
    setText(this.prompt, session.prompt);
    this.#session = session;
    if (this.#followsReceipt) setText(this.receipt, session.receipt);
  }

  /** Ignore input for a moment, or for as long as the page is not live. */
  guardInput() {
    clearTimeout(this.#wakeTimer);
    cancelAnimationFrame(this.#frame);
    this.#acceptsAt = Infinity;
    if (this.#isReplacement) setText(this.different, labels.PRESSES_IGNORED);
    this.#showButtons();
    this.checkEndInView();
    if (!isLive() || this.isSent) return;
    let secs = this.view.deaf_secs;
    if (this.#isReplacement) secs = this.view.replaced_secs;
    else if (this.#needsPause) secs = PAUSE_SECS;
    const wake = () => {
      this.#acceptsAt = performance.now();
      if (this.#isReplacement) {
        this.different.style.minHeight = `${this.different.offsetHeight}px`; // so that the shorter text moves no button
        setText(this.different, labels.DIFFERENT_REQUEST);
      }
      this.#isReplacement = this.#needsPause = false;
      this.#showButtons();
    };
    // Counted from when it is laid out, which takes a while for a long diff.
    this.#frame = requestAnimationFrame(() => {
      this.element.getBoundingClientRect();
      this.#wakeTimer = setTimeout(wake, 1000 * secs);
    });
  }

  /** Checks whether the end of the evidence is on screen. Call it after every scroll, resize or redraw. */
  checkEndInView() {
    this.evidence.fit();
    if (this.#isEndSeen || !this.evidence.isEndInView()) return;
    this.#isEndSeen = true;
    this.#showButtons();
    // A press that was meant for Show the rest may be on its way.
    setTimeout(() => {
      this.#approvesAt = performance.now();
      this.#showButtons();
    }, 1000 * this.view.deaf_secs);
  }

  #acceptsFrom({ approves }) {
    return approves && this.#isEndSeen ? Math.max(this.#acceptsAt, this.#approvesAt) : this.#acceptsAt;
  }

  #showButtons() {
    this.view.offers.forEach((offer, index) => {
      this.buttons[index].setAttribute("aria-disabled", this.#acceptsFrom(offer) === Infinity);
      setText(this.buttons[index].firstChild, offer.approves && !this.#isEndSeen ? labels.SHOW_THE_REST : offer.label);
    });
  }

  #button(offer, index) {
    const kinds = [index === 0 && "primary", offer.approves && "approves", offer.small_print.length && "wide"];
    const kind = kinds.filter(Boolean).join(" ");
    const smallPrint = offer.small_print.map((line) => element("small", {}, line));
    return element("button", { class: kind, onclick: () => this.#press(offer) }, offer.label, smallPrint);
  }

  #showNote(isOpen) {
    if (!this.note) return;
    this.note.hidden = !isOpen;
    this.noteButton.hidden = isOpen;
  }

  #setNote(text) {
    this.note.value = text;
    if (text) this.#showNote(true);
    this.#typing();
    this.guardInput();
  }

  #write() {
    this.#showNote(true);
    this.note.focus();
    this.guardInput(); // the buttons have moved, perhaps to under the finger
  }

  #toggleOthers(more) {
    this.others.hidden = !this.others.hidden;
    more.setAttribute("aria-expanded", !this.others.hidden);
    this.others.scrollIntoView({ block: "nearest" });
    this.guardInput();
  }

  /** Scroll to the buttons, or as near as keeps the end of the evidence in view. */
  #showTheRest() {
    if (this.evidence.leaveChanges()) {
      this.comments?.clear();
      this.element.scrollIntoView({ block: "start" });
    } else {
      this.element.scrollIntoView({ block: "end" });
      this.evidence.showEnd();
    }
    this.#needsPause = true;
    this.guardInput(); // a second tap would land on whatever has scrolled under the finger
  }

  #skip(evidence) {
    const lines = evidence.querySelectorAll(".line").length;
    if (lines <= LONG_LINES && evidence.textContent.length <= 50 * LONG_LINES) return null;
    return element("button", { class: "skip", onclick: () => this.#showTheRest() }, `▼ ${lines > LONG_LINES ? `${lines} lines` : "A long one"}. Skip to the buttons`);
  }

  #question({ text, multiple, options }, index) {
    const other = element("input", { "aria-label": `Other answer to ${text}`, placeholder: "Other: your own answer", autocomplete: "off" });
    const choices = options.map((each) => option(multiple ? "checkbox" : "radio", `q${index}`, each));
    const legend = element("legend", {}, text, multiple && element("small", {}, " (one or more)"));
    const oninput = ({ target }) => {
      if (multiple) return;
      if (target !== other) other.value = "";
      else if (other.value.trim()) for (const choice of choices) choice.control.checked = false;
    };
    return element("fieldset", { oninput }, legend, choices, other);
  }

  #modes() {
    this.modes = this.view.modes.map(({ label, effect }) => option("radio", "mode", { label, description: effect }));
    const legend = element("legend", { class: "small" }, labels.CHOOSE_MODE);
    return element("fieldset", {}, legend, this.modes);
  }

  #draft() {
    const checked = (options) => [...options].flatMap((each, index) => (each.control.checked ? [index] : []));
    return {
      note: this.note ? this.note.value : "",
      mode: this.modes ? this.view.modes[checked(this.modes)[0] ?? 0].id : "",
      picked: { ...this.questions.map((each) => checked(each.querySelectorAll(".option"))) },
      other: { ...this.questions.map((each) => each.lastChild.value) },
    };
  }

  #showDraft({ note, mode, picked, other }) {
    if (this.note) this.note.value = note;
    if (note) this.#showNote(true);
    this.modes?.forEach((each, index) => (each.control.checked = this.view.modes[index].id === mode));
    this.questions.forEach((question, index) => {
      question.lastChild.value = other[index] ?? "";
      question.querySelectorAll(".option").forEach((each, number) => (each.control.checked = Boolean(picked[index]?.includes(number))));
    });
    this.#fitNote();
  }

  #fitNote() {
    setText(this.route, this.note && this.note.value.trim() ? this.view.route : "");
    if (this.note) this.note.rows = Math.min(MAX_NOTE_ROWS, Math.max(2, this.note.value.split("\n").length + 1));
  }

  #typing() {
    const draft = this.#draft();
    // A comment that is still being typed is saved too. After a reload, it is at the end of the note.
    draft.note = [draft.note, this.comments?.pending].filter(Boolean).join("\n\n");
    if (!this.form) save(this.key, draft);
    this.#fitNote();
    if (performance.now() - this.#typedAt < TYPING_MS) return;
    this.#typedAt = performance.now();
    post("typing", this.view.id).catch(() => {});
  }

  async #press(offer) {
    if ((pressedAt ?? performance.now()) < this.#acceptsFrom(offer)) {
      if (this.#needsPause || (offer.approves && this.#acceptsAt < Infinity)) this.#waitForPause();
      return;
    }
    if (offer.approves && !this.#isEndSeen) return this.#showTheRest();
    if (this.comments?.pending) return setText(this.problem, PENDING_COMMENT);
    if (!isLive()) return connect();
    this.#sentAt = performance.now();
    this.#followsReceipt = false;
    this.#setSent(true);
    setText(this.problem, "");
    setText(this.receipt, labels.SENDING);
    const draft = { ...this.#draft(), values: this.form?.values ?? {} };
    const tap = { item: this.view.id, key: offer.key, label: offer.label, draft, version: nextVersion(), expires: tapExpiry() };
    try {
      const { said, is_open: isOpen } = await callOnce("answer", tap, () => setText(this.receipt, IN_DOUBT));
      toast(said);
      if (!isOpen) return;
      this.#followsReceipt = true;
      this.showSession(this.#session);
    } catch (error) {
      setText(this.receipt, "");
      setText(this.problem, error.message);
      this.problem.scrollIntoView({ block: "nearest" });
      if (!this.element.isConnected) toast(`${this.view.name}: ${error.message}`);
    }
    this.#setSent(false);
  }

  #setSent(isSent) {
    this.isSent = isSent;
    for (const box of this.element.querySelectorAll("textarea, input:not([type])")) box.readOnly = isSent;
    this.guardInput();
  }

  /** Each press of a quick series starts the wait again, so that the series never reaches Allow. */
  #waitForPause() {
    this.#needsPause = true;
    this.guardInput();
  }
}

/** What a review's turn changed, and its commands that failed. */
function workOf({ id, session, work: { summary, has_diff: hasDiff, notes, failed } }) {
  const onclick = () => {
    rename({ item: id }); // so that Back returns to this card
    go({ session, view: "changes", review: id });
  };
  return element(
    "div",
    { class: "group" },
    summary && (hasDiff ? element("button", { class: "opens-diff", onclick }, summary, element("small", {}, " See the diff")) : element("p", { class: "small" }, summary)),
    notes.map((note) => element("p", { class: "small" }, note)),
    failed.map(({ line, passed_later: passed }) => element("p", { class: passed ? "failed-command faint" : "failed-command removed" }, line)),
  );
}

function copyButton(label, text) {
  const copy = async () => navigator.clipboard.writeText(text);
  const onclick = () => copy().then(() => toast("Copied."), () => toast("This browser does not allow it: select the text to copy it."));
  return element("button", { class: "quiet", onclick }, label);
}
