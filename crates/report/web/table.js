/* global add */
/* exported ValueTable */

/** The table shows this many rows, until the reader asks for more. */
const ROWS = 200;

/** Every value of a configuration: a row for each node, and one for each edge that has values. */
class ValueTable {
  /**
   * @param {Element} parent
   * @param {Story} story
   * @param {(node: number) => void} onSelect
   */
  constructor(parent, story, onSelect) {
    this.story = story;
    this.onSelect = onSelect;
    this.holder = add(parent, "details", "all-values");
    this.holder.open = !story.drawing || story.names.length <= 40;
    add(this.holder, "summary", "", "All values");
    this.tables = add(this.holder, "div", "tables");
    this.rows = ROWS;
    /** @type {View | undefined} */
    this.view = undefined;
    /** @type {Map<number, number>[]} For each node, the field in each column. */
    this.atNodes = story.names.map(() => new Map());
    /** @type {Map<string, {label: string, cells: Map<number, number>}>} */
    this.onEdges = new Map();
    this.columns = [...new Set(story.fields.map((field) => field.name))];
    story.fields.forEach(({ name, owner, edge }, field) => {
      const column = this.columns.indexOf(name);
      if (!edge) return this.atNodes[owner].set(column, field);
      const label = edge.map((p) => story.names[p]).join(">");
      const row = this.onEdges.get(String(edge)) ?? { label, cells: new Map() };
      this.onEdges.set(String(edge), row);
      row.cells.set(column, field);
    });
    this.holder.addEventListener("toggle", () => this.view && this.show(this.view));
  }

  /** @param {View} view */
  show(view) {
    const { names, ids, marks } = this.story;
    this.view = view;
    if (!this.holder.open) return;
    const hasFocus = this.tables.contains(document.activeElement);
    const scrolled = [...this.tables.children].map(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]);
    this.tables.replaceChildren();
    const nodes = this.atNodes.map((cells, p) => ({ label: names[p], cells }));
    const { head, lines } = this.table("node", nodes, view);
    if (ids) add(head, "th", "", "id");
    add(head, "th", "", "marks");
    lines.forEach((line, p) => {
      if (ids) add(line, "td", "", String(ids[p]));
      const held = marks.filter((_, mark) => view.frame.holders[mark].includes(p));
      add(line, "td", "faint", [...held, ...(view.frame.enabled.includes(p) ? ["enabled"] : [])].join(", "));
      line.classList.toggle("chosen", p === view.selected);
      line.addEventListener("click", () => this.onSelect(p));
    });
    if (this.onEdges.size > 0) this.table("edge", [...this.onEdges.values()], view);
    if (Math.max(names.length, this.onEdges.size) > this.rows) {
      add(this.tables, "button", "", "Show more rows").addEventListener("click", () => {
        this.rows *= 5;
        this.show(view);
      });
    }
    // The tables are made anew at each step, and the reader keeps their place.
    scrolled.forEach(([left, top], table) => this.tables.children[table]?.scrollTo(left, top));
    if (hasFocus) this.tables.querySelector("button")?.focus({ preventScroll: true });
  }

  /** Scrolls each table, but not the page, to the first value that the step changed. */
  revealChange() {
    for (const table of this.tables.children) {
      const cell = table.querySelector(".new")?.getBoundingClientRect();
      if (!cell) continue;
      const frame = table.getBoundingClientRect();
      const middle = frame.top + frame.height / 2;
      if (cell.top < frame.top || cell.bottom > frame.bottom) table.scrollTop += cell.top - middle;
      if (cell.left < frame.left || cell.right > frame.right) table.scrollLeft += cell.right - frame.right;
    }
  }

  /**
   * @param {string} title
   * @param {{label: string, cells: Map<number, number>}[]} rows
   * @param {View} view
   */
  table(title, rows, { frame, before }) {
    const table = add(add(this.tables, "div", "scroll"), "table");
    const columns = [...this.columns.keys()].filter((column) => rows.some(({ cells }) => cells.has(column)));
    const head = add(add(table, "thead"), "tr");
    for (const text of [title, ...columns.map((column) => this.columns[column])]) add(head, "th", "", text);
    const body = add(table, "tbody");
    const lines = rows.slice(0, this.rows).map(({ label, cells }) => {
      const line = add(body, "tr");
      add(line, "td", "strong", label);
      for (const field of columns.map((column) => cells.get(column) ?? -1)) {
        add(line, "td", frame.values[field] === before.values[field] ? "held" : "held new", frame.values[field] ?? "");
      }
      return line;
    });
    return { head, lines };
  }
}
