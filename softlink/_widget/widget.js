// Shows the widget's state, and sends the user's actions to the kernel. Cell text only ever becomes text nodes.

const TITLES = {
  questions: "Questions",
  entities: "Entities",
  doubtful: "Doubtful rows",
  links: "Links",
  "unlinked left": "Left rows with no link",
  "unlinked right": "Right rows with no link",
  answers: "Answers",
};
const FOLDED_LENGTH = 140;
const CONTEXT_LENGTH = 40; // So much of a folded cell stays on each side of a difference.
const GLANCE_MS = 350; // Nobody judges what has been in view for less.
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
  node.append(...children.flat(3).filter(Boolean));
  return node;
}

function button(text, click, attributes = {}) {
  return element("button", { type: "button", "data-name": text, click, ...attributes }, text);
}

function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

// Cut the long stretches that two cells share, so that what differs is in view.
function shortened(pieces) {
  if (!pieces.some(([, differs]) => differs)) return pieces;
  return pieces.map(([part, differs], at) => {
    if (differs || part.length <= 2 * CONTEXT_LENGTH) return [part, differs];
    const head = at > 0 ? part.slice(0, CONTEXT_LENGTH) : "";
    return [`${head}…${at < pieces.length - 1 ? part.slice(-CONTEXT_LENGTH) : ""}`, false];
  });
}

// A cell is missing, plain text, or pieces of text that may differ from those of another cell.
function cell(value) {
  if (!value) return element("td", {}, value === null && element("i", { class: "sl-faint" }, "missing"));
  const pieces = typeof value === "string" ? [[value, false]] : value.filter(([part]) => part);
  const marked = (some) => some.map(([part, differs]) => (differs ? element("mark", {}, part) : part));
  const text = element("div", { class: "sl-text", dir: "auto" }, marked(pieces));
  if (text.textContent.length <= FOLDED_LENGTH) return element("td", {}, text);
  const toggle = () => {
    const isFolded = text.classList.toggle("sl-folded");
    text.replaceChildren(...marked(isFolded ? shortened(pieces) : pieces));
    fold.replaceChildren(isFolded ? "more" : "less");
  };
  const fold = button("more", toggle, { class: "sl-small" });
  toggle();
  return element("td", {}, text, fold);
}

// The letter on a key. On a layout with other letters, that which a Latin one has in its place.
function letterOf({ key, code }) {
  return /^[a-z]$/i.test(key) || !/^Key/.test(code) ? key.toLowerCase() : code.slice(3).toLowerCase();
}

function isJupyters({ key, ctrlKey, metaKey, altKey, shiftKey, target }) {
  const isEditing = target.type === "search" && /^[acvxyz]$|^Arrow|^Backspace$/i.test(key);
  return key === "Escape" || (key === "Enter" && shiftKey) || ((ctrlKey || metaKey || altKey) && !isEditing);
}

function scrolling(rows, kind) {
  return element("div", { class: "sl-scroll" }, element("table", { class: kind }, rows));
}

function headings(...names) {
  return element(
    "tr",
    { class: "sl-headings" },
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
    this.ticked = new Map(); // The ticked rows of each cluster, by its first row.
    this.place = null; // The section in which the user last acted.
    this.changedAt = 0;
    root.append(this.body, this.status);
  }

  get state() {
    return this.model.get("state");
  }

  send(action, ...details) {
    const isChange = !["show", "why", "save"].includes(action);
    // The user has not seen the last action's result.
    if (this.isWaiting || (isChange && performance.now() - this.changedAt < GLANCE_MS)) return;
    this.isWaiting = true;
    this.hasChanged = isChange;
    if (isChange) this.ticked.clear();
    this.root.setAttribute("aria-busy", "true");
    this.warnAfter(SILENCE_MS, NO_REPLY);
    this.model.send({ action, with: details, turn: this.state.turn });
  }

  warnAfter(delay, text) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.isWaiting = false; // The kernel passes over an action on a view that is no longer its last.
      this.status.replaceChildren(element("span", { class: "sl-alert" }, text));
      this.status.scrollIntoView({ block: "nearest" });
    }, delay);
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
    this.show(this.state.view, { ...this.state.query, page: this.state.page?.page ?? 0, ...query });
  }

  // JupyterLab sees a key before the widget does, and passes over it only if this attribute is there.
  claim(event) {
    if (this.root.contains(event.target)) this.root.toggleAttribute("data-lm-suppress-shortcuts", !isJupyters(event));
  }

  pressed(event) {
    if (isJupyters(event)) {
      if (event.key === "Escape") this.root.closest(".jp-Cell")?.focus();
      return;
    }
    event.stopPropagation();
    if (event.target.type === "search") return;
    if (event.repeat && ["Enter", " "].includes(event.key)) event.preventDefault();
    const action = !event.repeat && this.keys()[letterOf(event)];
    if (!action) return;
    event.preventDefault();
    this.send(...action);
  }

  keys() {
    const { view, page, contradiction, isStale } = this.state;
    if (contradiction || isStale) return {};
    if (view !== "questions" || !page) return { z: ["undo"] };
    return { y: ["answer", true], n: ["answer", false], u: ["answer", null], w: ["why", ...page.pair], z: ["undo"] };
  }

  clicked(event) {
    // Neither the second click of a double one is meant for a button, nor the click that Shift+Enter makes.
    const isShortcut = event.detail === 0 && (event.shiftKey || event.ctrlKey || event.altKey || event.metaKey);
    if ((event.detail > 1 || isShortcut) && event.target.closest("button")) event.stopPropagation();
    const sections = [...this.body.querySelectorAll("section")];
    this.place = sections.indexOf(event.target.closest("section"));
  }

  draw() {
    clearTimeout(this.timer);
    if (this.hasChanged) this.changedAt = performance.now();
    this.isWaiting = false;
    this.status.replaceChildren();
    const focused = this.root.contains(document.activeElement) && document.activeElement;
    const { contradiction, preview, view, isStale } = this.state;
    const main = { questions: this.question, entities: this.entities, answers: this.answers }[view] ?? this.links;
    const content = element("div", { inert: Boolean(contradiction || preview || isStale) }, main.call(this));
    const parts = [this.tabs(), this.progress(), content, this.ending()];
    this.body.replaceChildren(...parts);
    this.tell(content);
    if (focused) {
      const same = [...this.body.querySelectorAll("[data-name]:enabled")].find(
        (node) => node.dataset.name === focused.dataset.name && !node.closest("[inert]"),
      );
      (this.body.querySelector("[autofocus]") ?? same ?? this.root).focus({ preventScroll: true });
    }
    this.timer = setTimeout(() => this.root.setAttribute("aria-busy", "false"), this.hasChanged ? GLANCE_MS : 0);
    this.hasChanged = false;
  }

  // Messages stand where the user last acted. What awaits a decision must not be among the inert content.
  tell(content) {
    const { contradiction, preview } = this.state;
    const parts = [this.notes(), contradiction && this.contradiction(), preview && this.preview()];
    const panel = element("div", { class: "sl-messages" }, parts);
    if (!panel.children.length) return;
    const section = content.querySelectorAll("section")[this.place];
    if (section) {
      const rest = element("div", { inert: content.inert });
      while (section.nextSibling) rest.append(section.nextSibling);
      rest.prepend(section);
      content.after(panel, rest);
    } else content.before(panel);
    if (this.root.isConnected) panel.scrollIntoView({ block: "nearest" });
  }

  ending() {
    const keys = Object.keys(this.keys()).join(", ").toUpperCase();
    return element(
      "div",
      { class: "sl-bar sl-faint" },
      element("span", {}, "To get the result, run ", element("code", {}, this.state.result)),
      element("span", { class: "sl-end sl-keys-on" }, keys && `Keys are on: ${keys}. Esc leaves.`),
      element("span", { class: "sl-end sl-keys-off" }, "Keys are off. Click here to use them."),
    );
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
    const canTeach = this.state.progress.corrections > 0 && !contradiction;
    const teach = canTeach && button("Learn from the corrections…", () => this.send("preview"));
    const undo = this.keyed("Undo", "Z", { disabled: !canUndo || Boolean(contradiction), class: "sl-end" }, "undo");
    return element("div", { class: "sl-bar" }, tabs, teach, undo);
  }

  progress() {
    const { progress, file, unsaved } = this.state;
    const { answers, corrections, unit, total, isEstimate, last, isEnough } = progress;
    const single = unit === "links" ? "link" : "entity";
    const parts = [counted(answers, "answer"), counted(corrections, "correction")];
    parts.push(`${isEstimate ? "about " : ""}${counted(total, single, unit)}`);
    if (last) {
      const change = `${Math.abs(last.change).toLocaleString("en")} ${last.change > 0 ? "more" : "fewer"}`;
      parts.push(`last action (${last.action}): ${last.change ? change : `as many ${unit}`}`);
    }
    if (!unsaved) parts.push(file ? `saved to ${file}` : "no file: in the Linker only");
    const enough = isEnough && element("b", {}, " More answers are unlikely to help.");
    return element("p", { class: "sl-progress", role: "status" }, `${parts.join(" · ")}.`, enough);
  }

  notes() {
    const { notes, unsaved, moved, isStale } = this.state;
    const alert = (...parts) => element("p", { class: "sl-alert", role: "alert" }, parts);
    const retry = button("Try again", () => this.send("save"));
    return [
      unsaved && alert(`${unsaved} `, retry),
      notes.map((note) => alert(note)),
      isStale && button("Go on", () => this.send("save")),
      moved && element("p", { class: "sl-note", role: "status" }, `Taken out: ${moved}.`),
    ];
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

  searchBox(name, text, seek, attributes = {}) {
    const box = element("input", {
      type: "search",
      placeholder: name,
      "aria-label": name,
      "data-name": name,
      ...attributes,
    });
    box.value = text;
    box.addEventListener("search", () => box.value !== text && seek(box.value));
    box.addEventListener("keydown", (event) => event.key === "Enter" && !isJupyters(event) && seek(box.value));
    return box;
  }

  searchBar(summary) {
    const seek = (search) => this.showAgain({ search, page: 0, opened: -1, seeker: null });
    const box = this.searchBox("Search", this.state.query.search, seek);
    const pager = this.pager(this.state.page, "page", (page) => this.showAgain({ page }));
    return element("div", { class: "sl-bar" }, box, element("span", { class: "sl-faint" }, summary), pager);
  }

  order(usual) {
    const { importance } = this.state;
    return importance ? `those with the most ${importance} in doubt first` : usual;
  }

  entities() {
    const { clusters, count } = this.state.page;
    const summary = `${counted(count, "entity", "entities")}, ${this.order("the most doubtful first")}`;
    return [this.searchBar(summary), clusters.map((cluster) => this.cluster(cluster))];
  }

  cluster(cluster) {
    const { id, row, rows, golden, nearest, count, isConfirmed } = cluster;
    const about = `entity ${id}`;
    if (!this.ticked.has(row)) this.ticked.set(row, new Set());
    const chosen = this.ticked.get(row);
    const takeOut = button("Take out", () => this.send("take out", [...chosen]), { class: "sl-small" });
    const tally = element("span", { class: "sl-faint" });
    const showTicks = () => {
      takeOut.disabled = !chosen.size;
      tally.replaceChildren(chosen.size ? `${chosen.size} ticked` : "");
    };
    showTicks();
    const members = rows.map((one) => {
      const change = ({ target }) => {
        chosen[target.checked ? "add" : "delete"](one.row);
        showTicks();
      };
      const ticked = { type: "checkbox", checked: chosen.has(one.row), "aria-label": `Choose ${one.name}` };
      const box = element("input", { ...ticked, change });
      const controls = count > 1 && [box, this.small("Why", one.name, "why", one.row, one.beside)];
      return line(controls, one.name, one.sureness, one.cells, one.isFound ? "sl-found" : "");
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
      isConfirmed
        ? element("b", { class: "sl-confirmed" }, "✓ Confirmed")
        : this.small("Confirm", about, "confirm", row),
      count > 1 && [takeOut, tally],
      this.joining(cluster),
      this.pager(cluster, "rows", (to) => this.showAgain({ opened: row, rows_page: to })),
    );
    const why = this.why(([first]) => first === nearest?.beside || rows.some((one) => one.row === first));
    return element("section", { "aria-label": `Entity ${id}` }, head, scrolling(lines, "sl-rows"), why);
  }

  // Any two clusters can be joined: mark one, and then search for the other.
  joining({ id, row }) {
    const { marked } = this.state.page;
    const control = (text, click) => button(text, click, { class: "sl-small", "data-name": `mark ${row}` });
    if (marked === null) return control("Join with another…", () => this.showAgain({ marked: row }));
    if (marked === id) return control("Cancel the join", () => this.showAgain({ marked: -1 }));
    return control(`Join with entity ${marked}`, () => this.send("join", row, this.state.query.marked));
  }

  links() {
    const { view, page } = this.state;
    const usual = { links: "the weakest first", doubtful: "whose one partner is in doubt" }[view];
    const count = counted(page.count, view === "links" ? "link" : "row");
    const summary = `${count}, ${this.order(usual ?? "those with the best candidates first")}`;
    return [this.searchBar(summary), page.items.map((item) => this.candidates(item))];
  }

  candidates({ side, own, others, sought }) {
    const { columns, mayAdd } = this.state.page;
    const pairOf = (other) => (side ? [other.row, own.row] : [own.row, other.row]);
    const offer = (other) => {
      const [both, pair] = [`${own.name} and ${other.name}`, pairOf(other)];
      const replaces = other.replaces.length > 0;
      const controls = [
        !other.known && this.small(replaces ? "Accept instead" : "Accept", both, "accept", ...pair, !other.isLink),
        replaces && mayAdd && this.small("Accept as well", both, "accept", ...pair, false),
        this.small("Reject", both, "reject", ...pair),
        this.small("Why", both, "why", ...pair),
      ];
      const note = element(
        "td",
        { colspan: other.cells.length + 2, dir: "auto" },
        `It would replace the link of ${other.replaces.join("; ")}.`,
      );
      return [
        line(controls, other.name, other.known ? "accepted" : other.sureness, other.cells),
        replaces && element("tr", { class: "sl-faint" }, element("td", {}), note),
      ];
    };
    const offered = sought?.text ? sought.rows : others;
    const differ = columns[0].join() !== columns[1].join();
    const seek = (text) => this.showAgain({ seeker: [side, own.row], sought: text });
    const find = button("Find a partner…", () => seek(""), { class: "sl-small", "data-name": `find ${own.row}` });
    const table = [
      headings("", "", "", ...columns[side]),
      line(!sought && find, own.name, "", own.cells, "sl-golden"),
      differ && offered.length > 0 && headings("", "", "", ...columns[1 - side]),
      offered.flatMap(offer),
    ];
    const search =
      sought &&
      element(
        "div",
        { class: "sl-bar" },
        this.searchBox("Search the other table", sought.text, seek, { autofocus: true }),
        sought.text && element("span", { class: "sl-faint" }, `${counted(sought.count, "row")} found`),
        button("Close", () => this.showAgain({ seeker: null, sought: "" }), { class: "sl-small" }),
      );
    const why = this.why((pair) => offered.some((other) => pairOf(other).join() === pair.join()));
    const none = !offered.length && !sought && element("p", { class: "sl-faint" }, "No candidate is left.");
    return element("section", { "aria-label": own.name }, search, scrolling(table, "sl-rows"), none, why);
  }

  answers() {
    const { entries, count } = this.state.page;
    const lines = entries.map(({ at, kind, rows, change }) => {
      const about = `${kind}, ${rows.join(" ").trim()}`;
      const controls = [
        this.small("Remove", about, "remove", at),
        change && this.small(`Change to ${change}`, about, "change", at),
      ];
      return line(controls, kind, "", rows);
    });
    return [
      this.searchBar(`${counted(count, "answer or correction", "answers and corrections")}`),
      scrolling(lines, "sl-rows sl-said"),
    ];
  }

  preview() {
    const { changed, total } = this.state.preview;
    const all =
      this.state.progress.unit === "links"
        ? counted(total, "link")
        : counted(total, "unconfirmed entity", "unconfirmed entities");
    const text = `If the model learns from your corrections, that makes ${counted(changed, "change")} to the ${all}. Your corrections hold either way.`;
    const buttons = [button("Learn", () => this.send("teach", true)), button("Cancel", () => this.showAgain({}))];
    return [element("p", { class: "sl-note", role: "status" }, text), element("div", { class: "sl-bar" }, buttons)];
  }

  contradiction() {
    const { answers, fromFile } = this.state.contradiction;
    const [fresh, earlier] = fromFile ? ["the file's", "the Linker's"] : ["the new", "the earlier"];
    const lines = answers.map(({ at, kind, rows, new: isNew }) => {
      const drop = this.small("Drop", `${kind}, ${rows.join(" ").trim()}`, "settle", at);
      return line(drop, kind, `one of ${isNew ? fresh : earlier}`, rows);
    });
    const keep = (whose, choice) => button(`Keep ${whose}`, () => this.send("settle", choice));
    const text = "These cannot all be right. Nothing changes until you pick, and what you drop goes whole.";
    return [
      element("p", { class: "sl-alert", role: "alert" }, text),
      scrolling(lines, "sl-rows sl-said"),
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
  });
  const view = new View(model, root);
  const claim = (event) => view.claim(event);
  window.addEventListener("keydown", claim, true);
  root.addEventListener("keydown", (event) => view.pressed(event));
  root.addEventListener("click", (event) => view.clicked(event), true);
  model.on("change:state", () => view.draw());
  model.on("msg:custom", () => view.received());
  view.draw();
  el.append(root);
  return () => {
    clearTimeout(view.timer);
    window.removeEventListener("keydown", claim, true);
  };
}

export default { render };
