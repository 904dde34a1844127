// The board's rows as the server last sent them, and the parts of one that the board and a session's screen both draw.

import { go } from "./address.js";
import { Buddy } from "./buddy.js";
import { element, whenChanged } from "./dom.js";

export const board = { rows: new Map(), order: [], ended: [] };

/** An update has only the rows that changed. */
export function updateRows({ rows, order, ended }) {
  for (const row of rows) board.rows.set(row.id, row);
  const listed = new Set([...order, ...ended]);
  for (const id of board.rows.keys()) if (!listed.has(id)) board.rows.delete(id);
  Object.assign(board, { order, ended });
}

export class RowSummary {
  #buddy = new Buddy();
  #about = element("span", { class: "about" });
  parts = [this.#buddy.canvas, this.#about];

  #showText = whenChanged((row) => {
    const line = (kind, text) => text && element("span", { class: `${kind} one-line` }, text);
    const progress = [row.subagents, row.tasks].filter(Boolean).join(" · ");
    const figures = [row.context, row.changes, [row.tokens, row.cost].filter(Boolean).join(" · ")].filter(Boolean);
    this.#about.replaceChildren(...[
      element(
        "span",
        { class: "heading" },
        element("b", { class: "plate one-line" }, row.name),
        element("span", { class: `status ${row.tone}` }, element("b", {}, row.state), row.age && ` · ${row.age}`),
      ),
      line("small", row.who),
      line("title", row.title),
      line("doing", row.doing),
      line("small", progress),
      element("span", { class: "figures small" }, figures.map((text) => element("span", {}, text))),
    ].filter(Boolean));
  });

  show(row) {
    this.#buddy.setSprite(row.look, row.name);
    this.#showText(row);
  }
}

/** A button for each of a session's cards. */
export class CardButtons {
  element = element("div", { class: "group" });

  show = whenChanged((items) => {
    const button = ({ id, name, isRisky }) =>
      element("button", { class: "waits", onclick: () => go({ item: id }) }, element("b", {}, isRisky ? `⚠ ${name}` : name), element("small", {}, "Open its card"));
    this.element.replaceChildren(...items.map(button));
  });
}
