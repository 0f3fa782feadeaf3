/* global Viewport, add, addButton */
/* exported Drawing */

/** Where a part takes its value, and where a figure takes its parts and its title. */
const SLOT = "\u0001";
const TITLE = "\u0002";

/** @param {string} text */
function escapeXml(text) {
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return escaped.replace(/[\p{Cc}\ufffe\uffff]/gu, " ");
}

/** Shows the parts of a picture that belong to one step. They come laid out and escaped, from `src/figure`. */
class Drawing {
  /**
   * @param {Element} parent
   * @param {Picture} picture
   * @param {(node: number) => void} onSelect
   */
  constructor(parent, picture, onSelect) {
    this.picture = picture;
    /** @type {View | undefined} */
    this.view = undefined;
    /** @type {Set<number>} */
    this.hiddenMarks = new Set();

    const tools = add(parent, "div", "tools");
    this.viewport = new Viewport(parent, picture.bounds, ([x, y]) => {
      const node = picture.nodes.findIndex(([left, top, w, h]) => x > left && x < left + w && y > top && y < top + h);
      if (node >= 0) onSelect(node);
    });
    this.viewport.addButtons(tools);
    add(tools, "span", "hint", "drag to pan");
    const tex = new Map(picture.tex);
    addButton(tools, "SVG", "save this step as SVG", () => this.save(picture.svg, "svg", escapeXml));
    addButton(tools, "TikZ", "save this step as TikZ", () => this.save(picture.tikz, "tex", (v) => tex.get(v) ?? v));
    this.legend(add(parent, "div", "legend"));
  }

  /** @param {Element} legend */
  legend(legend) {
    for (const { meaning, sign, mark } of this.picture.legend) {
      const key = add(legend, mark === null ? "span" : "label");
      if (mark !== null) {
        const box = Object.assign(add(key, "input"), { type: "checkbox", checked: true });
        box.addEventListener("change", () => {
          if (!this.hiddenMarks.delete(mark)) this.hiddenMarks.add(mark);
          if (this.view) this.draw(this.view);
        });
      }
      key.insertAdjacentHTML("beforeend", sign);
      key.append(meaning);
    }
    const hasPorts = this.picture.parts.some(({ text }) => text.includes('class="port"'));
    if (hasPorts) add(legend, "span", "", "small numbers are ports");
  }

  /**
   * @param {When} when
   * @param {View} view
   */
  holds(when, { frame, before, movers }) {
    /** @param {number} field */
    const hasChanged = (field) => frame.values[field] !== before.values[field];
    switch (when.is) {
      case "always":
        return true;
      case "enabled":
        return frame.enabled.includes(when.node);
      case "moved":
        return movers.includes(when.node);
      case "held":
        return frame.holders[when.mark].includes(when.node) && !this.hiddenMarks.has(when.mark);
      case "changed":
        return hasChanged(when.field);
      case "pointing":
        return frame.targets[when.field] === when.node;
      case "turned":
        return (frame.targets[when.field] ?? before.targets[when.field]) === when.node && hasChanged(when.field);
    }
  }

  /**
   * @param {Part[]} parts
   * @param {View} view
   * @param {(value: string) => string} escape
   */
  written(parts, view, escape) {
    const { values } = view.frame;
    /** @param {Part} part */
    const fill = ({ text, field }) => (field === null ? text : text.replace(SLOT, () => escape(values[field])));
    return parts.filter(({ when }) => this.holds(when, view)).map(fill).join("");
  }

  /** @param {View} view */
  draw(view) {
    this.view = view;
    const [x, y, width, height] = this.picture.nodes[view.selected];
    const halo = `x="${x - 4}" y="${y - 4}" width="${width + 8}" height="${height + 8}" rx="${height / 2 + 4}"`;
    const parts = this.written(this.picture.parts, view, escapeXml);
    this.viewport.svg.innerHTML = `<rect class="selected" ${halo}/>${parts}`;
  }

  /**
   * Pans to the first of these nodes, unless one of them is in sight.
   * @param {number[]} nodes
   */
  reveal(nodes) {
    this.viewport.reveal(nodes.map((node) => this.picture.nodes[node]));
  }

  /**
   * @param {Sheet} sheet
   * @param {string} extension
   * @param {(value: string) => string} escape
   */
  save({ parts, templates }, extension, escape) {
    const view = this.view;
    if (!view) return;
    const title = view.step === 0 ? "start" : `step ${view.step}`;
    const template = templates[[...this.hiddenMarks].reduce((bits, mark) => bits + 2 ** mark, 0)];
    const text = template.replace(TITLE, title).replace(SLOT, () => this.written(parts, view, escape));
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: `step-${view.step}.${extension}` }).click();
  }
}
