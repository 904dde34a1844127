// Each running session's box for its next prompt. It outlives the session's screen, so that a send is followed to its end.

import { IN_DOUBT, REPLY_MS } from "./actions.js";
import { callOnce, isLive } from "./connection.js";
import { element, setText, toast } from "./dom.js";
import { bind, forget, move, nextVersion, save } from "./drafts.js";
import * as labels from "./labels.js";

const MIN_ROWS = 3, MAX_ROWS = 10;
export const composers = new Map(); // by session id

class Composer {
  #progress = ""; // set while a send from here has no result
  #receipt = ""; // the daemon's delivery status of the latest prompt, from any client

  constructor(id) {
    this.box = element("textarea", { placeholder: labels.PROMPT_HINT, autocomplete: "off", oninput: () => this.#save() });
    this.#bindTo(id);
    this.send = element("button", { class: "primary", onclick: () => this.#send() }, labels.SEND);
    this.receipt = element("p", { class: "receipt small", role: "status" });
    this.problem = element("p", { class: "problem", role: "alert" });
    this.element = element("div", { class: "composer" }, this.box, this.send, this.receipt, this.problem);
  }

  #bindTo(id) {
    this.id = id;
    this.key = `chat:${id}`;
    bind(this.key, ({ note }) => this.#setText(note));
  }

  /** Its text, and a send that is on its way, now belong to the session with this id. */
  moveTo(id) {
    move(this.key, `chat:${id}`);
    forget(this.key);
    composers.delete(this.id);
    composers.set(id, this);
    this.#bindTo(id);
  }

  read() {
    return this.box.value;
  }

  write(text) {
    this.#setText(text);
    this.#save();
  }

  show(session) {
    this.box.setAttribute("aria-label", `Prompt for ${session.name}`);
    this.element.hidden = !session.takes_prompts;
    this.#receipt = session.receipt;
    this.showLive();
  }

  showLive() {
    this.send.setAttribute("aria-disabled", Boolean(this.#progress) || !isLive());
    this.box.readOnly = Boolean(this.#progress);
    const problem = this.problem.textContent, isRepeat = problem && this.#receipt.endsWith(problem);
    setText(this.receipt, this.#progress || (isRepeat ? "" : this.#receipt));
  }

  #save() {
    save(this.key, { note: this.box.value });
  }

  #setText(text) {
    this.box.value = text;
    this.box.rows = Math.min(MAX_ROWS, Math.max(MIN_ROWS, text.split("\n").length + 1));
  }

  async #send() {
    if (this.#progress || !isLive()) return;
    // A diff's comments listen for this, and refuse it while one of them is not in the prompt yet.
    if (!this.element.dispatchEvent(new Event("beforesend", { bubbles: true, cancelable: true }))) return;
    const showProgress = (text) => {
      this.#progress = text;
      this.showLive();
    };
    setText(this.problem, "");
    showProgress(labels.SENDING);
    try {
      const prompt = { session: this.id, text: this.box.value, version: nextVersion() };
      await callOnce("send", prompt, () => showProgress(IN_DOUBT), REPLY_MS);
      // A comment may have been added meanwhile.
      this.write(this.box.value.replace(prompt.text.trimEnd(), "").trimStart());
    } catch (error) {
      setText(this.problem, error.message);
      if (!this.element.offsetParent) toast(error.message);
    }
    showProgress("");
  }
}

export function showComposers(sessions) {
  const live = new Map(sessions.filter((session) => !session.ended).map((session) => [session.id, session]));
  // A launch is listed under its own id until its agent's first hook.
  for (const { id, launch } of live.values()) if (!live.has(launch) && !composers.has(id)) composers.get(launch)?.moveTo(id);
  for (const [id, composer] of composers) {
    if (live.has(id)) continue;
    composer.element.remove();
    composers.delete(id);
    forget(composer.key);
  }
  for (const [id, session] of live) {
    if (!composers.has(id)) composers.set(id, new Composer(id));
    composers.get(id).show(session);
  }
}
