/* global add, addButton */
/* exported Viewport */

/** Pixels to a unit of the drawing. Below the first, its values are too small to read. */
const READABLE = 0.75;
const LARGEST_AT_FIRST = 1.3;
const LARGEST = 6;
const ZOOM = 1.4;
/** A pointer that moves less than this many pixels has clicked. */
const STILL = 4;

/** A window on a drawing, which zooms and pans. */
class Viewport {
  /**
   * @param {Element} parent
   * @param {Rect} bounds
   * @param {(at: Point) => void} onClick
   */
  constructor(parent, bounds, onClick) {
    this.bounds = bounds;
    this.onClick = onClick;
    this.frame = add(parent, "div", "viewport");
    this.svg = this.frame.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "svg"));
    this.svg.setAttribute("class", "network");
    this.svg.setAttribute("role", "img");
    this.svg.setAttribute("aria-label", "the network");
    /** @type {Point} */
    this.centre = [bounds[0] + bounds[2] / 2, bounds[1] + bounds[3] / 2];
    /** @type {number | undefined} Until the reader zooms, it follows the window's size. */
    this.chosenScale = undefined;
    /** @type {Map<number, Point>} Where each finger or mouse is that is down. */
    this.pointers = new Map();
    this.travelled = 0;

    this.svg.addEventListener("pointerdown", (event) => this.grab(event));
    this.svg.addEventListener("pointermove", (event) => this.drag(event));
    this.svg.addEventListener("pointerup", (event) => this.release(event));
    this.svg.addEventListener("pointercancel", (event) => this.pointers.delete(event.pointerId));
    this.svg.addEventListener("wheel", (event) => this.turn(event), { passive: false });
    new ResizeObserver(() => this.update()).observe(parent);
  }

  /** @param {Element} bar */
  addButtons(bar) {
    addButton(bar, "−", "zoom out", () => this.zoom(1 / ZOOM));
    addButton(bar, "+", "zoom in", () => this.zoom(ZOOM));
    addButton(bar, "Fit", "show the whole network", () => this.fit());
  }

  /**
   * @param {string} key
   * @returns {boolean} whether the key means something here
   */
  press(key) {
    if (key === "+" || key === "=") this.zoom(ZOOM);
    else if (key === "-") this.zoom(1 / ZOOM);
    else if (key === "0") this.fit();
    else return false;
    return true;
  }

  /** The scale at which all of it shows. */
  wholeScale() {
    return Math.min(this.frame.clientWidth / this.bounds[2], this.frame.clientHeight / this.bounds[3]) || 1;
  }

  scale() {
    return this.chosenScale ?? Math.min(Math.max(this.wholeScale(), READABLE), LARGEST_AT_FIRST);
  }

  fit() {
    this.chosenScale = Math.min(this.wholeScale(), LARGEST_AT_FIRST);
    this.update();
  }

  /**
   * @param {number} factor
   * @param {Point} [fixed] the point of the drawing that stays where it is
   */
  zoom(factor, fixed = this.centre) {
    const before = this.scale();
    this.chosenScale = Math.min(Math.max(before * factor, Math.min(this.wholeScale(), READABLE)), LARGEST);
    const share = before / this.chosenScale;
    this.centre = [fixed[0] + (this.centre[0] - fixed[0]) * share, fixed[1] + (this.centre[1] - fixed[1]) * share];
    this.update();
  }

  /**
   * Pans to the first of these places, unless one of them is in sight.
   * @param {Rect[]} places
   */
  reveal(places) {
    this.update();
    const view = this.svg.viewBox.baseVal;
    /** @param {Rect} place */
    const isInSight = ([x, y, width, height]) =>
      x >= view.x && x + width <= view.x + view.width && y >= view.y && y + height <= view.y + view.height;
    if (places.length === 0 || places.some(isInSight)) return;
    const [x, y, width, height] = places[0];
    this.centre = [x + width / 2, y + height / 2];
    this.update();
  }

  update() {
    const [left, top, width, height] = this.bounds;
    if (this.frame.clientWidth === 0) return;
    const natural = height * Math.min(Math.max(this.frame.clientWidth / width, READABLE), LARGEST_AT_FIRST);
    this.frame.style.height = `${Math.ceil(Math.max(180, Math.min(natural, 0.72 * window.innerHeight)))}px`;
    const [across, down] = [this.frame.clientWidth / this.scale(), this.frame.clientHeight / this.scale()];
    /** @type {(centre: number, from: number, length: number, seen: number) => number} */
    const kept = (centre, from, length, seen) =>
      seen >= length ? from + length / 2 : Math.min(Math.max(centre, from + seen / 2), from + length - seen / 2);
    this.centre = [kept(this.centre[0], left, width, across), kept(this.centre[1], top, height, down)];
    this.svg.setAttribute("viewBox", `${this.centre[0] - across / 2} ${this.centre[1] - down / 2} ${across} ${down}`);
    this.frame.classList.toggle("pans", across < width - 1 || down < height - 1);
  }

  /**
   * @param {MouseEvent} event
   * @returns {Point} in the drawing
   */
  locate({ clientX, clientY }) {
    const { x, y, width, height } = this.svg.getBoundingClientRect();
    const scale = this.scale();
    return [this.centre[0] + (clientX - x - width / 2) / scale, this.centre[1] + (clientY - y - height / 2) / scale];
  }

  /** @param {PointerEvent} event */
  grab(event) {
    if (event.button !== 0) return;
    this.svg.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, [event.clientX, event.clientY]);
    this.travelled = 0;
  }

  /**
   * One pointer pans, and two pinch.
   * @param {PointerEvent} event
   */
  drag({ pointerId, clientX, clientY }) {
    const from = this.pointers.get(pointerId);
    if (!from) return;
    const other = [...this.pointers.values()].find((at) => at !== from);
    this.pointers.set(pointerId, [clientX, clientY]);
    this.travelled += Math.hypot(clientX - from[0], clientY - from[1]);
    if (other) {
      const apart = Math.hypot(from[0] - other[0], from[1] - other[1]);
      return this.zoom(Math.hypot(clientX - other[0], clientY - other[1]) / (apart || 1));
    }
    const scale = this.scale();
    this.centre = [this.centre[0] - (clientX - from[0]) / scale, this.centre[1] - (clientY - from[1]) / scale];
    this.update();
  }

  /** @param {PointerEvent} event */
  release(event) {
    if (this.pointers.delete(event.pointerId) && this.travelled < STILL) this.onClick(this.locate(event));
  }

  /**
   * The wheel alone still scrolls the page. A pinch on a touchpad comes as a wheel with Ctrl.
   * @param {WheelEvent} event
   */
  turn(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoom(Math.exp(-Math.min(Math.max(event.deltaY, -30), 30) / 100), this.locate(event));
  }
}
