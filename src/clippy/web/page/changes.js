// What a session has changed, in one turn or in all. Comments on its lines go into the session's next prompt.

import { redirect } from "./address.js";
import { Comments } from "./comments.js";
import { composers } from "./composer.js";
import { call } from "./connection.js";
import { element, toast } from "./dom.js";
import { Evidence } from "./evidence.js";
import * as labels from "./labels.js";

const LOAD_MS = 120_000;

export class Changes {
  #place;
  #comments;
  #loads = 0;
  #result = element("div", { class: "result" });

  /** `place` is the page's address. */
  constructor(place) {
    this.#place = place;
    const { all, ...turn } = place, isAll = all !== undefined;
    const scope = (label, to, isOn) => element("button", { "aria-pressed": String(isOn), onclick: () => redirect(to) }, label);
    const refresh = element("button", { class: "quiet", onclick: () => this.#load() }, "Refresh");
    const scopes = [scope(labels.THIS_TURN, turn, !isAll), scope(labels.WHOLE_SESSION, { ...turn, all: "" }, isAll)];
    this.element = element("div", { class: "changes" }, element("div", { class: "scopes" }, scopes, refresh), this.#result);
    this.#load();
  }

  /** A comment that is still being typed goes into the prompt, so that it is not lost. */
  close() {
    const composer = composers.get(this.#place.session), pending = this.#comments?.pending;
    if (pending) composer?.write([composer.read(), pending].filter(Boolean).join("\n\n"));
    this.#comments = null;
  }

  allowsSend() {
    if (this.#comments?.pending) toast("Your comment is not in the prompt yet: add it, or cancel it.");
    return !this.#comments?.pending;
  }

  async #load() {
    const { session, review = "", all } = this.#place, number = ++this.#loads;
    this.close();
    this.#result.replaceChildren(element("p", { class: "faint", role: "status" }, labels.COMPARING));
    const parts = await call("changes", { session, item: review, whole_session: all !== undefined }, LOAD_MS).then(
      (changes) => number === this.#loads && this.#draw(changes),
      (error) => [element("p", { class: "problem", role: "alert" }, error.message), review && this.#latestTurnButton()],
    );
    if (number === this.#loads) this.#result.replaceChildren(...parts.filter(Boolean));
  }

  #latestTurnButton() {
    return element("button", { onclick: () => redirect({ session: this.#place.session, view: "changes" }) }, "Show the latest turn");
  }

  #draw({ id, summary, notes, body }) {
    const evidence = new Evidence({ id, body, raw: [], changes: [] }, () => {}, "changes/unfold");
    evidence.element.querySelector(".files summary")?.replaceChildren("Go to a file"); // the heading has the totals
    const composer = composers.get(this.#place.session);
    const canComment = composer && !composer.element.hidden && evidence.element.querySelector(".diff");
    this.#comments = canComment ? new Comments(id, evidence.element, composer, "changes/comment", "prompt") : null;
    return [
      element("h3", {}, summary),
      ...notes.map((note) => element("p", { class: "caution" }, note)),
      canComment && element("p", { class: "small" }, "Tap a line to comment on it."),
      body.length && evidence.element,
      this.#comments?.element,
    ];
  }
}
