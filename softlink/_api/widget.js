// Shows the widget's state, and sends the user's actions to the kernel. Cell text only ever becomes text nodes.

const TITLES = {
  questions: "Questions",
  entities: "Entities",
  links: "Links",
  "unlinked left": "Left rows with no link",
  "unlinked right": "Right rows with no link",
};
const FOLDED_LENGTH = 140;
const SILENCE_MS = 4000; // Without a receipt by then, the kernel is busy or dead.
const PATIENCE_MS = 30000;
const NO_REPLY =
  "The kernel does not reply: it is busy, or has stopped. Your last action is not recorded yet. " +
  "After a restart, run the cells again.";
const NO_END = "The kernel is still working, or has stopped. After a restart, run the cells again.";

function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(2).filter(Boolean));
  return node;
}

function button(text, click, attributes = {}) {
  return element("button", { type: "button", "data-name": text, click, ...attributes }, text);
}

function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

// A cell is missing, plain text, or pieces of text that may differ from those of another cell.
function cell(value) {
  if (!value) return element("td", {}, element("i", { class: "sl-faint" }, "missing"));
  const pieces = typeof value === "string" ? [[value, false]] : value;
  const marked = pieces.map(([part, differs]) => (differs ? element("mark", {}, part) : part));
  const text = element("div", { class: "sl-text", dir: "auto" }, marked);
  if (text.textContent.length <= FOLDED_LENGTH) return element("td", {}, text);
  text.classList.add("sl-long", "sl-folded");
  const fold = button("more", () => fold.replaceChildren(text.classList.toggle("sl-folded") ? "more" : "less"), {
    class: "sl-small",
  });
  return element("td", {}, text, fold);
}

function scrolling(rows, kind) {
  return element("div", { class: "sl-scroll" }, element("table", { class: kind }, rows));
}

function headings(...names) {
  return element(
    "tr",
    {},
    names.map((name) => element("th", { scope: "col", dir: "auto" }, name)),
  );
}

function line(controls, name, sureness, cells, kind = "") {
  const lead = element("th", { scope: "row", dir: "auto" }, name);
  const figures = element("td", { class: "sl-figure" }, sureness);
  return element(
    "tr",
    { class: kind },
    element("td", { class: "sl-controls" }, controls),
    lead,
    figures,
    cells.map(cell),
  );
}

class View {
  constructor(model, root) {
    this.model = model;
    this.root = root;
    this.body = element("div", {});
    this.status = element("p", { class: "sl-status", role: "status" });
    this.isWaiting = false;
    this.marked = null; // A cluster that waits to be joined with another.
    root.append(this.body, this.status);
  }

  get state() {
    return this.model.get("state");
  }

  send(action, ...details) {
    if (this.isWaiting) return; // The user has not seen the last action's result.
    this.isWaiting = true;
    this.root.setAttribute("aria-busy", "true");
    this.warnAfter(SILENCE_MS, NO_REPLY);
    this.model.send({ action, with: details });
  }

  warnAfter(delay, text) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.status.replaceChildren(element("span", { class: "sl-alert" }, text)), delay);
  }

  received() {
    if (!this.isWaiting) return;
    this.status.replaceChildren(element("span", { class: "sl-working" }, "Working…"));
    this.warnAfter(PATIENCE_MS, NO_END);
  }

  show(view, query = {}) {
    this.send("show", view, query);
  }

  showAgain(query) {
    this.show(this.state.view, { search: this.state.search, page: this.state.page.page, ...query });
  }

  pressed(event) {
    event.stopPropagation();
    const { view, page, contradiction } = this.state;
    const isTyping = event.target.type === "search";
    if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey || contradiction) return;
    const keys = { z: ["undo"] };
    if (view === "questions" && page) {
      Object.assign(keys, { y: ["answer", true], n: ["answer", false], u: ["answer", null], w: ["why", ...page.pair] });
    }
    const action = keys[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    this.send(...action);
  }

  draw() {
    clearTimeout(this.timer);
    this.isWaiting = false;
    this.root.setAttribute("aria-busy", "false");
    this.status.replaceChildren();
    const focused = this.root.contains(document.activeElement) && document.activeElement;
    const { contradiction, view } = this.state;
    const main = { questions: () => this.question(), entities: () => this.entities() }[view] ?? (() => this.links());
    const parts = [this.tabs(), this.progress(), this.notes(), contradiction ? this.contradiction() : main()];
    this.body.replaceChildren(...parts.flat(2).filter(Boolean));
    if (focused) {
      const same = [...this.body.querySelectorAll("[data-name]:enabled")].find(
        (node) => node.dataset.name === focused.dataset.name,
      );
      (same ?? this.root).focus({ preventScroll: true });
    }
  }

  keyed(text, key, attributes, ...action) {
    const node = button(text, () => this.send(...action), { "aria-keyshortcuts": key, ...attributes });
    node.append(element("kbd", { "aria-hidden": "true" }, key));
    return node;
  }

  tabs() {
    const { views, view, canUndo, contradiction } = this.state;
    const tabs = views.map((name) =>
      button(TITLES[name], () => this.show(name), { class: "sl-tab", "aria-pressed": String(name === view) }),
    );
    const undo = this.keyed("Undo", "Z", { disabled: !canUndo || Boolean(contradiction), class: "sl-end" }, "undo");
    return element("div", { class: "sl-bar" }, tabs, undo);
  }

  progress() {
    const { progress, file, unsaved } = this.state;
    const { answers, unit, total, isEstimate, last, isEnough } = progress;
    const single = unit === "links" ? "link" : "entity";
    const parts = [counted(answers, "answer"), `${isEstimate ? "about " : ""}${counted(total, single, unit)}`];
    if (last) {
      const change = `${Math.abs(last.change).toLocaleString("en")} ${last.change > 0 ? "more" : "fewer"}`;
      parts.push(`last action (${last.action}): ${last.change ? change : "no change"}`);
    }
    if (!unsaved) parts.push(file ? `saved to ${file}` : "no file: in the Linker only");
    const enough = isEnough && element("b", {}, " More answers are unlikely to help.");
    return element("p", { class: "sl-progress", role: "status" }, `${parts.join(" · ")}.`, enough);
  }

  notes() {
    const { notes, unsaved } = this.state;
    const alert = (...parts) => element("p", { class: "sl-alert", role: "alert" }, parts);
    const retry = button("Try again", () => this.send("save"));
    return [unsaved && alert(`${unsaved} `, retry), notes.map((note) => alert(note))];
  }

  // The explanation is the only markup from the kernel, which has escaped all text in it.
  why(isWanted) {
    const { why } = this.state;
    if (!why || !isWanted(why.pair)) return null;
    const panel = element("div", { class: "sl-why sl-scroll" });
    panel.innerHTML = why.html;
    return panel;
  }

  small(text, about, ...action) {
    const name = `${text}: ${about}`;
    return button(text, () => this.send(...action), { class: "sl-small", "data-name": name, "aria-label": name });
  }

  question() {
    const { page } = this.state;
    if (!page) return element("p", {}, "No pair is left to ask about.");
    const lines = page.lines.map(({ column, compared, cells }) =>
      element(
        "tr",
        { class: compared ? "" : "sl-other" },
        element("th", { scope: "row", dir: "auto" }, column),
        cells.map(cell),
      ),
    );
    const answers = element(
      "div",
      { class: "sl-bar" },
      element("b", {}, "Are these the same thing?"),
      this.keyed("Same", "Y", { class: "sl-yes" }, "answer", true),
      this.keyed("Different", "N", { class: "sl-no" }, "answer", false),
      this.keyed("Unsure", "U", {}, "answer", null),
      this.keyed("Model's opinion", "W", { class: "sl-end" }, "why", ...page.pair),
    );
    return [answers, scrolling([headings("", ...page.names), lines], "sl-pair"), this.why(() => true)];
  }

  pager({ page, pages }, about, turn) {
    const step = (text, to) =>
      button(text, () => turn(to), { disabled: to < 0 || to >= pages, "data-name": `${text} ${about}` });
    const place = `${about} ${page + 1} of ${pages.toLocaleString("en")}`;
    return (
      pages > 1 &&
      element("span", { class: "sl-bar sl-end" }, step("Previous", page - 1), place, step("Next", page + 1))
    );
  }

  searchBar(summary) {
    const box = element("input", {
      type: "search",
      placeholder: "Search",
      "aria-label": "Search",
      "data-name": "search",
    });
    box.value = this.state.search;
    box.addEventListener("search", () => this.showAgain({ search: box.value, page: 0 }));
    box.addEventListener("keydown", ({ key }) => key === "Enter" && this.showAgain({ search: box.value, page: 0 }));
    const pager = this.pager(this.state.page, "page", (page) => this.showAgain({ page }));
    return element("div", { class: "sl-bar" }, box, element("span", { class: "sl-faint" }, summary), pager);
  }

  entities() {
    const { clusters, count } = this.state.page;
    const summary = `${counted(count, "entity", "entities")}, the most doubtful first`;
    return [this.searchBar(summary), clusters.map((cluster) => this.cluster(cluster))];
  }

  cluster(cluster) {
    const { id, row, rows, golden, nearest, count } = cluster;
    const [about, chosen] = [`entity ${id}`, new Set()];
    const takeOut = button("Take out", () => this.send("take out", [...chosen]), { class: "sl-small", disabled: true });
    const members = rows.map((one) => {
      const change = ({ target }) => {
        chosen[target.checked ? "add" : "delete"](one.row);
        takeOut.disabled = !chosen.size;
      };
      const box = element("input", { type: "checkbox", "aria-label": `Choose ${one.name}`, change });
      const controls = count > 1 && [box, this.small("Why", one.name, "why", one.row, one.beside)];
      return line(controls, one.name, one.sureness, one.cells);
    });
    const lines = [headings("", "", count > 1 ? "belongs" : "is alone", ...this.state.page.columns), members];
    if (count > 1) lines.push(line(null, "golden row", "", golden, "sl-golden"));
    if (nearest) {
      const both = `${about} and entity ${nearest.id}`;
      const controls = [
        this.small("Join", both, "join", row, nearest.row),
        this.small("Keep apart", both, "keep apart", row, nearest.row),
        this.small("Why", both, "why", nearest.beside, nearest.row),
      ];
      const name = `nearest: entity ${nearest.id},\n${counted(nearest.size, "row")}`;
      lines.push(line(controls, name, nearest.sureness, nearest.cells, "sl-nearest"));
    }
    const head = element(
      "div",
      { class: "sl-bar" },
      element("b", {}, `Entity ${id}`),
      counted(count, "row"),
      count > 1 && [this.small("Confirm", about, "confirm", row), takeOut],
      this.joining(cluster),
      this.pager(cluster, "rows", (to) => this.showAgain({ opened: row, rows_page: to })),
    );
    const why = this.why(([first]) => first === nearest?.beside || rows.some((one) => one.row === first));
    return element("section", { "aria-label": `Entity ${id}` }, head, scrolling(lines, "sl-rows"), why);
  }

  // Any two clusters can be joined: mark one, and then search for the other.
  joining({ id, row }) {
    const { marked } = this;
    const control = (text, click) => button(text, click, { class: "sl-small", "data-name": `mark ${id}` });
    const mark = (cluster) => {
      this.marked = cluster;
      if (!this.isWaiting) this.draw();
    };
    if (!marked) return control("Join with another…", () => mark({ id, row }));
    if (marked.id === id) return control("Cancel the join", () => mark(null));
    return control(`Join with entity ${marked.id}`, () => {
      this.marked = null;
      this.send("join", row, marked.row);
    });
  }

  links() {
    const { view, page } = this.state;
    const isLinked = view === "links";
    const summary = isLinked
      ? `${counted(page.count, "link")}, the weakest first`
      : `${counted(page.count, "row")}, those with the best candidates first`;
    return [this.searchBar(summary), page.items.map((item) => this.candidates(item, page.columns))];
  }

  candidates({ side, own, others }, columns) {
    const pairOf = (other) => (side ? [other.row, own.row] : [own.row, other.row]);
    const lines = others.map((other) => {
      const both = `${own.name} and ${other.name}`;
      const controls = [
        !other.known && this.small("Accept", both, "accept", ...pairOf(other)),
        this.small("Reject", both, "reject", ...pairOf(other)),
        this.small("Why", both, "why", ...pairOf(other)),
      ];
      return line(controls, other.name, other.known ? "accepted" : other.sureness, other.cells);
    });
    const differ = columns[0].join() !== columns[1].join();
    const table = [
      headings("", "", "", ...columns[side]),
      line(null, own.name, "", own.cells, "sl-golden"),
      differ && others.length > 0 && headings("", "", "", ...columns[1 - side]),
      lines,
    ];
    const why = this.why((pair) => others.some((other) => pairOf(other).join() === pair.join()));
    const none = !others.length && element("p", { class: "sl-faint" }, "No candidate is left.");
    return element("section", { "aria-label": own.name }, scrolling(table, "sl-rows"), none, why);
  }

  contradiction() {
    const { answers, fromFile } = this.state.contradiction;
    const [fresh, earlier] = fromFile ? ["the file's", "the Linker's"] : ["the new", "the earlier"];
    const lines = answers.map(({ at, rows, same, new: isNew }) => {
      const drop = this.small("Drop", rows.join(" and "), "settle", at);
      return line(drop, same ? "Same" : "Different", `one of ${isNew ? fresh : earlier}`, rows);
    });
    const keep = (whose, choice) => button(`Keep ${whose} answers`, () => this.send("settle", choice));
    return [
      element(
        "p",
        { class: "sl-alert", role: "alert" },
        "These answers cannot all be right. Nothing changes until you pick.",
      ),
      scrolling(lines, "sl-rows"),
      element("div", { class: "sl-bar" }, keep(fresh, "new"), keep(earlier, "earlier")),
    ];
  }
}

function render({ model, el }) {
  const root = element("div", {
    class: "softlink tex2jax_ignore mathjax_ignore",
    tabindex: 0,
    role: "group",
    "aria-label": "softlink",
    "data-lm-suppress-shortcuts": "true", // JupyterLab sees keys before the widget does.
  });
  const view = new View(model, root);
  root.addEventListener("keydown", (event) => view.pressed(event));
  model.on("change:state", () => view.draw());
  model.on("msg:custom", () => view.received());
  view.draw();
  el.append(root);
  return () => clearTimeout(view.timer);
}

export default { render };
