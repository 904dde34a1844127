// A card's evidence: its views (rendered, raw, what changed), folds, tables that fit the screen, and whether its end is in view.

import { call } from "./connection.js";
import { element, fromNode, toast } from "./dom.js";
import * as labels from "./labels.js";

const COLUMN_NAME_CHARS = 30;
const LAID_OUT_CHUNKS = 3; // in a diff with more, the browser lays out only those near the screen
const [header, nav] = ["header", "nav"].map((tag) => document.querySelector(tag));

export class Evidence {
  #view;
  #onchange;
  #unfoldRoute;
  #shown;
  #made = {}; // by the name of the view
  #name = "body";
  #toggles = {};
  #end = element("span", { class: "end" });
  #fittedTo = 0;

  /** `onchange` is called when the user has changed what is shown, which moves the buttons. */
  constructor(view, onchange, unfoldRoute = "unfold") {
    this.#unfoldRoute = unfoldRoute;
    this.#view = view;
    this.#onchange = onchange;
    this.#shown = this.#made.body = draw(view.body);
    this.element = element("div", { class: "evidence", onclick: (event) => this.#tap(event) }, this.#shown, this.#end);
    for (const [name, label] of [["changes", labels.WHAT_CHANGED], ["raw", labels.RAW]]) {
      const onclick = () => {
        this.#show(this.#name === name ? "body" : name);
        onchange();
      };
      if (view[name].length) this.#toggles[name] = element("button", { class: "quiet raw", "aria-pressed": "false", onclick }, label);
    }
    const toggles = Object.values(this.#toggles);
    this.toggles = toggles.length && element("div", { class: "toggles" }, toggles);
  }

  /** False if the end is behind the header, the tabs or the comment bar, or outside the zoomed-in area. */
  isEndInView() {
    if (this.#name === "changes") return false; // that is not the plan
    const { top, bottom, height } = this.#end.getBoundingClientRect();
    const { offsetTop, height: screenHeight } = visualViewport;
    const covers = [nav, document.querySelector(".comment-bar")].map((each) => each?.getBoundingClientRect());
    const ceiling = Math.max(offsetTop, header.getBoundingClientRect().bottom);
    const floor = Math.min(offsetTop + screenHeight, ...covers.filter((box) => box?.height).map((box) => box.top));
    return !document.hidden && height > 0 && top >= ceiling - 1 && bottom <= floor + 1;
  }

  /** Goes back from what changed to the plan. Returns whether it had to. */
  leaveChanges() {
    if (this.#name !== "changes") return false;
    this.#show("body");
    return true;
  }

  showEnd() {
    if (!this.isEndInView()) this.#end.scrollIntoView({ block: "center" });
  }

  /** Nothing may reach past the edge: a wide table is stacked, and a text that still does not fit is shown raw. */
  fit() {
    const markdown = this.#shown.querySelector(".markdown"), width = markdown?.clientWidth;
    if (!width || width === this.#fittedTo) return;
    const isFirst = !this.#fittedTo, tables = [...markdown.querySelectorAll("table")];
    this.#fittedTo = width;
    for (const table of tables) table.classList.remove("stacked");
    const edge = markdown.getBoundingClientRect().right;
    tables.filter((table) => table.getBoundingClientRect().right > edge).forEach(stack);
    if (isFirst && markdown.scrollWidth > width) this.#show("raw");
  }

  #show(name) {
    this.#name = name;
    this.element.firstChild.replaceWith((this.#made[name] ??= draw(this.#view[name])));
    for (const [each, toggle] of Object.entries(this.#toggles)) toggle.setAttribute("aria-pressed", each === name);
  }

  #tap({ target }) {
    const button = target.closest("button, summary");
    if (!button) return;
    if (button.matches(".fold")) return this.#unfold(button);
    if (button.dataset.goes) this.element.querySelector(`[data-block="${button.dataset.goes}"]`).previousSibling.scrollIntoView();
    this.#onchange();
  }

  async #unfold(fold) {
    const diff = fold.closest(".diff"), { row, step } = fold.dataset;
    try {
      const nodes = await call(this.#unfoldRoute, { item: this.#view.id, block: Number(diff.dataset.block), row: Number(row), skip: Number(step) });
      if (document.activeElement === fold) diff.focus({ preventScroll: true });
      fold.replaceWith(...nodes.map(fromNode));
      this.#onchange();
    } catch (error) {
      toast(`Those lines could not be fetched. ${error.message}`);
    }
  }
}

function draw(nodes) {
  const made = element("div", {}, nodes.map(fromNode));
  for (const area of made.querySelectorAll(".diff, .passages")) {
    area.tabIndex = 0;
    area.setAttribute("role", "group");
    area.setAttribute("aria-label", "Arrow keys select, Shift extends, and Enter comments");
  }
  for (const diff of made.querySelectorAll(".diff")) {
    diff.style.setProperty("--digits", diff.dataset.digits);
    diff.classList.toggle("long", diff.children.length > LAID_OUT_CHUNKS);
  }
  return made;
}

/** Each cell gets its column's name. The header row stays if those names do not say all that it does. */
function stack(table) {
  const [head, ...rows] = table.rows;
  const names = [...head.cells].map((cell) => cell.textContent);
  const isShort = (name) => name.length <= COLUMN_NAME_CHARS;
  const labels = names.map((name) => name && `${isShort(name) ? name : `${name.slice(0, COLUMN_NAME_CHARS)}…`}: `);
  for (const row of rows) for (const cell of row.cells) cell.dataset.column = labels[cell.cellIndex];
  table.classList.add("stacked");
  table.classList.toggle("named", rows.length > 0 && names.every(isShort));
}
