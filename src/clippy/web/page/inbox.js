// The queue of cards. The current card stays, unless it is an unused review or notice and an agent becomes blocked.

import { rename } from "./address.js";
import { Buddy } from "./buddy.js";
import { Card } from "./card.js";
import { element, setText, toast } from "./dom.js";
import { forget, move } from "./drafts.js";
import { call, isLive } from "./connection.js";

const MAX_GONE = 5;
const root = document.getElementById("inbox");
const views = new Map(), cards = new Map(); // by id; a card is made when first shown
let items = [], sessions = [], current = null, shownAt = 0, ticker;
let vacatedAt = -Infinity; // when a card last left the screen without any action by the user
let touchedAt = -Infinity; // the user's last key, tap or scroll in the inbox
let passed = new Set(); // the items that were in the queue when the user last chose one
let lostKeyboard = false; // the last card had the keyboard when it went
let goneListener = () => {};

/** A sentence for each of the latest cards that went without a tap here, newest first. */
export const gone = [];

const buddy = new Buddy();
const name = element("b"), position = element("span");
const countdown = element("p", { class: "countdown", role: "timer" });
const arrow = (sign, label, by) => element("button", { class: "quiet", "aria-label": label, onclick: () => step(by) }, sign);
const queue = element("div", { class: "queue" }, arrow("←", "Previous", -1), position, arrow("→", "Next", 1));
const about = element("div", { class: "about" }, element("span", { class: "plate one-line" }, name), countdown);
const speaker = element("div", { class: "speaker" }, buddy.canvas, about, queue);
const holder = element("div");
root.append(speaker, holder);
for (const source of [window, visualViewport]) {
  for (const name of ["scroll", "resize"]) source.addEventListener(name, () => current?.checkEndInView());
}

for (const name of ["pointerdown", "keydown", "wheel", "touchmove"]) {
  root.addEventListener(name, () => (touchedAt = performance.now()), { capture: true, passive: true });
}

export function guardInput() {
  current?.guardInput();
  tick();
}

export const onGone = (listener) => (goneListener = listener);
export const currentItem = () => current?.view.id;
export const hadKeyboard = () => lostKeyboard;

/** All that waits, most urgent first. */
export function waiting() {
  return items.map(({ id }) => {
    const view = views.get(id);
    return { id, name: view.name, isRisky: view.risks.length > 0, session: sessionOf(view).id };
  });
}

/** Shows that item, or the one that has replaced it. Returns false if it has gone. */
export function choose(id) {
  const view = views.get(id) ?? [...views.values()].find((each) => each.replaces === id);
  if (!view) return false;
  vacatedAt = -Infinity;
  passed = new Set(views.keys());
  show(view.id);
  return true;
}

/** Resolves to false if the item is open after all, and has not reached this page yet. */
export const explainMissing = (id) => showOutcome({ id, name: "The card that you opened" }, true);

export function showInbox(view) {
  items = view.items;
  sessions = view.sessions;
  shownAt = performance.now();
  const arrived = view.cards.filter((card) => !views.has(card.id));
  // A card that replaces another for the same request keeps the text that was typed.
  for (const card of arrived) move(`item:${card.replaces}`, `item:${card.id}`);
  for (const card of view.cards) {
    if (JSON.stringify(card) !== JSON.stringify(views.get(card.id))) cards.delete(card.id);
    views.set(card.id, card);
  }
  for (const [id, card] of views) {
    if (items.some((item) => item.id === id)) continue;
    const isCurrent = id === current?.view.id, isReplaced = arrived.some((each) => each.replaces === id);
    if (!cards.get(id)?.isSent && (isCurrent || !isReplaced)) showOutcome(card, isCurrent, !isReplaced);
    views.delete(id);
    cards.delete(id);
    forget(`item:${id}`);
  }
  if (current && !views.has(current.view.id)) {
    // An answer is refused if its file has changed. The user does not expect the card that replaces it.
    const isExpected = current.isJustAnswered && !arrived.some((card) => card.replaces === current.view.id);
    vacatedAt = isExpected ? -Infinity : performance.now();
  }
  if (arrived.length) setText(document.getElementById("arrivals"), `${sessionOf(arrived[0]).name} asks: ${arrived[0].title}`);
  setText(document.getElementById("count"), items.length ? String(items.length) : "");
  document.title = items.length ? `(${items.length}) Clippy` : "Clippy";
  const same = current && (views.get(current.view.id) ?? arrived.find((card) => card.replaces === current.view.id));
  const blocked = same?.can_wait && !isInUse(same) && items.find(({ id }) => views.get(id).blocking && !passed.has(id));
  if (blocked) vacatedAt = performance.now();
  show((blocked || same || items[0])?.id);
}

const isTypingIn = (card) => Boolean(card?.note) && card.note === document.activeElement;
const isInUse = (view) => isTypingIn(current) || performance.now() - touchedAt < 1000 * view.busy_secs;

const sessionOf = (view) => sessions.find((session) => session.id === view.session);
const place = () => items.findIndex((item) => item.id === current.view.id);

function step(by) {
  choose(items.at((place() + by) % items.length).id);
  rename({ item: current.view.id });
}

/** The board keeps the sentence, because the user may not have been looking. */
async function showOutcome({ id, name }, isToasted, isKept = true) {
  const outcome = await call("fate", id).catch(() => "is no longer waiting.");
  if (outcome && isToasted) toast(`${name} ${outcome}`);
  if (outcome && isKept) {
    gone.unshift(`${name} ${outcome}`);
    gone.splice(MAX_GONE);
    goneListener();
  }
  return Boolean(outcome);
}

function show(id) {
  if (id && !cards.has(id)) cards.set(id, new Card(views.get(id)));
  const card = cards.get(id) ?? null, hasKeyboard = holder.contains(document.activeElement);
  speaker.hidden = !card;
  const isAnother = card !== current;
  if (isAnother) {
    const before = current, wasTyping = isTypingIn(before), isRedrawn = id === before?.view.id;
    current = card;
    holder.replaceChildren(card?.element ?? "");
    card?.arrive(performance.now() - vacatedAt < 1000 * card.view.replaced_secs);
    if (card && root.offsetParent && !isRedrawn) scrollTo(0, 0); // a card is read from its top
    if (wasTyping && card?.note && (isRedrawn || card.view.replaces === before.view.id)) card.takeKeyboardFrom(before);
    else if (hasKeyboard) card?.title.focus({ preventScroll: true });
    lostKeyboard = hasKeyboard && !card;
  }
  if (card) {
    const session = sessionOf(card.view);
    card.showSession(session);
    setText(card.who, items[place()].who);
    root.style.setProperty("--colour", session.colour);
    buddy.setSprite(session.look, session.name);
    setText(name, session.name);
    setText(position, `${place() + 1} of ${items.length}`);
    queue.hidden = items.length < 2;
  }
  if (isAnother) card?.guardInput();
  tick();
}

const timeText = (secs) => (secs > 120 ? `${Math.floor(secs / 60)}\u00a0min` : `${secs}\u00a0s`);

function tick() {
  clearTimeout(ticker);
  const counting = isLive() ? items.filter((item) => item.left !== null) : [];
  const left = (secs) => timeText(Math.max(0, Math.ceil(secs - (performance.now() - shownAt) / 1000)));
  const own = counting.find((item) => item.id === current?.view.id);
  const others = counting.filter((item) => item !== own).map((item) => item.left);
  const other = others.length ? left(Math.min(...others)) : "";
  if (own) setText(countdown, other ? `${left(own.left)} left · another has ${other}` : `Back to the terminal in ${left(own.left)}`);
  else setText(countdown, other && `Another request has ${other} left`);
  if (counting.length) ticker = setTimeout(tick, 500);
}
