// The board: every session with what it waits for, those that ended today, and the cost.

import { Action, refusalNote } from "./actions.js";
import { go } from "./address.js";
import { Buddy } from "./buddy.js";
import { call, isLive, streamId } from "./connection.js";
import { element, setChildren, setText, whenChanged } from "./dom.js";
import { gone, waiting } from "./inbox.js";
import * as labels from "./labels.js";
import { notificationSheet } from "./notifications.js";
import { CardButtons, RowSummary, board } from "./rows.js";
import { usagePart } from "./usage.js";

const AFTER_TOUCH_MS = 1500, AFTER_MOUSE_MS = 4000;
const root = document.getElementById("board");
const rows = new Map(); // by session id
let view = null, costs = [], matching = null; // `matching` is null while there is no filter
let isPressed = false, stillUntil = 0, drawTimer, filterCalls = 0;

const mascot = new Buddy(), running = element("p", { class: "faint" });
const emptyHeading = element("h2", { tabindex: "-1" }, "Nothing needs you");
const nobody = element("div", { class: "nobody" }, mascot.canvas, element("div", {}, emptyHeading, running));
const waitingHeading = element("h2"), goneList = element("div", { class: "group" });
const filter = element("input", { "aria-label": "Filter the sessions", placeholder: "Filter", autocomplete: "off", autocapitalize: "off", oninput: () => applyFilter(true) });
const start = element("button", { onclick: () => go({ new: "" }) }, "New agent");
const liveList = element("div", { class: "group" }), noMatch = element("p", { class: "faint" }, "No session matches that.");
const endedHeading = element("summary"), endedNote = element("div"), endedList = element("div", { class: "group" });
const ended = element("details", { class: "ended" }, endedHeading, endedNote, endedList);
const costSheet = element("div", { class: "sheet usage" });
root.append(goneList, nobody, waitingHeading, element("div", { class: "tools" }, filter, start), liveList, noMatch, ended, notificationSheet, costSheet);

// Nothing on the board moves while a finger is on it, or for a moment afterwards, when the next tap may be on its way.
const keepStill = (ms) => (stillUntil = performance.now() + ms);
root.addEventListener("pointerdown", ({ pointerType }) => (pointerType === "mouse" ? keepStill(AFTER_MOUSE_MS) : (isPressed = true)), true);
root.addEventListener("pointermove", ({ pointerType }) => pointerType === "mouse" && keepStill(AFTER_MOUSE_MS));
addEventListener("scroll", () => performance.now() < stillUntil && keepStill(AFTER_TOUCH_MS));
// A finger that scrolls cancels its pointer, and its touch goes on.
for (const name of ["pointerup", "touchend", "touchcancel", "blur"]) {
  addEventListener(name, () => {
    if (!isPressed) return;
    isPressed = false;
    keepStill(AFTER_TOUCH_MS);
    showBoard();
  });
}

class Row {
  #summary = new RowSummary();
  #cards = new CardButtons();
  #resume;
  #whyNot = element("p", { class: "why-not small" });

  constructor(id) {
    this.element = element("div", { class: "session" }, element("button", { class: "summary", onclick: () => go({ session: id }) }, this.#summary.parts), this.#cards.element, this.#whyNot);
  }

  show(row, items) {
    this.element.style.setProperty("--colour", row.colour);
    this.#summary.show(row);
    this.#cards.show(items);
    setText(this.#whyNot, row.resume?.why_not ?? "");
    const canResume = row.resume && !row.resume.why_not && !view.refusals.start;
    if (canResume && !this.#resume) this.element.append((this.#resume = resumeButton(row)));
    if (this.#resume) this.#resume.hidden = !canResume;
  }
}

function resumeButton({ id, resume }) {
  if (resume.needs_prompt) return element("div", { class: "action" }, element("button", { onclick: () => go({ session: id }) }, "Resume…"));
  return new Action({ label: labels.RESUME, busy: "Starting it…", route: "resume", request: () => ({ session: id }) }).element;
}

const drawGone = whenChanged((lines) => {
  const clear = () => {
    gone.length = 0;
    draw();
  };
  const heading = element("div", { class: "heading" }, element("h2", {}, "No longer waiting"), element("button", { class: "quiet", onclick: clear }, "Clear"));
  goneList.replaceChildren(...(lines.length ? [heading, ...lines.map((line) => element("p", { class: "gone" }, line))] : []));
});

const drawEndedNote = whenChanged((refusal) => endedNote.replaceChildren(refusal && refusalNote(refusal)));
const drawCosts = whenChanged((parts) => costSheet.replaceChildren(...parts.map(usagePart)));

function drawRows(list, ids, items) {
  const shown = ids.filter((id) => matching?.has(id) ?? true);
  for (const id of shown) {
    if (!rows.has(id)) rows.set(id, new Row(id));
    rows.get(id).show(board.rows.get(id), items.filter(({ session }) => session === id));
  }
  setChildren(list, shown.map((id) => rows.get(id).element));
  return shown.length;
}

function draw() {
  for (const id of rows.keys()) if (!board.rows.has(id)) rows.delete(id);
  const items = waiting(), live = view.sessions.filter((session) => !session.ended).length;
  nobody.hidden = items.length > 0;
  setText(running, live ? `${live} session${live > 1 ? "s" : ""} to keep an eye on.` : "No agent is running.");
  mascot.setSprite(view.mascot, "Clippy");
  drawGone(gone);
  waitingHeading.hidden = !items.length;
  setText(waitingHeading, `${items.length} waiting for you`);
  const liveCount = drawRows(liveList, board.order, items), endedCount = drawRows(endedList, board.ended, items);
  noMatch.hidden = !matching || liveCount + endedCount > 0;
  ended.hidden = !endedCount;
  setText(endedHeading, `Ended today (${endedCount})`);
  drawEndedNote(view.refusals.start);
  drawCosts(costs);
}

async function applyFilter(isTyped) {
  const number = ++filterCalls, query = filter.value.trim();
  const ids = query ? await call("filter", { stream: streamId() ?? "", query }).catch(() => matching) : null;
  if (number !== filterCalls) return;
  matching = ids && new Set(ids);
  if (isTyped) draw();
  else drawWhenStill();
}

function drawWhenStill() {
  clearTimeout(drawTimer);
  const wait = stillUntil - performance.now();
  if (isPressed) return;
  if (wait > 0) drawTimer = setTimeout(drawWhenStill, wait);
  else draw();
}

export function showBoard(latest = view) {
  view = latest;
  if (!(view && root.offsetParent)) return;
  if (filter.value.trim() && isLive()) applyFilter(false);
  else drawWhenStill();
}

/** The board has just come on screen, so no finger is aiming at a row yet. */
export function openBoard(latest, takesKeyboard) {
  view = latest;
  isPressed = false;
  stillUntil = 0;
  draw();
  if (takesKeyboard) emptyHeading.focus({ preventScroll: true });
}

export function showCosts(parts) {
  costs = parts;
  showBoard();
}
