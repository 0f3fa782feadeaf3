/* global Player */

// Starts each trace when it is first shown, and connects it to the keyboard and to the page's address.

const sections = [...document.querySelectorAll(".player")];
/** @type {Map<Element, Player>} */
const players = new Map();
/** @type {Element | undefined} The trace that the reader last touched or opened. */
let touched;
let addressTimer = 0;

/** @param {Element} section */
function start(section) {
  const known = players.get(section);
  if (known) return known;
  const story = JSON.parse(section.querySelector("script")?.textContent ?? "null");
  /** @param {Player} shown */
  const linkTo = (shown) => new URL(addressOf(section, shown), window.location.href).href;
  const player = new Player(section, story, () => record(section), linkTo);
  players.set(section, player);
  return player;
}

/** @param {Element} section */
function isShown(section) {
  return !section.closest("details:not([open])");
}

/**
 * Such as `#trace=1&step=7&way=1.2&node=0`.
 * @param {Element} section
 * @param {Player} player
 */
function addressOf(section, { walk, chosen, story }) {
  const address = new URLSearchParams({ trace: String(sections.indexOf(section) + 1), step: String(walk.position) });
  if (walk.way().length > 0) address.set("way", walk.way().join("."));
  if (chosen !== undefined) address.set("node", story.names[chosen]);
  return `#${address}`;
}

/**
 * Makes a trace the one on show, which the page's address names.
 * @param {Element | undefined} section
 */
function record(section) {
  touched = section;
  const address = section ? addressOf(section, start(section)) : "#";
  // Browsers refuse an address that changes many times a second, as it would under a slider.
  window.clearTimeout(addressTimer);
  addressTimer = window.setTimeout(() => window.history.replaceState(null, "", address), 60);
}

/**
 * A fold that opens puts its trace on show, and one that closes gives way to another.
 * @param {Event} event
 */
function followFold({ target: fold }) {
  if (!(fold instanceof HTMLDetailsElement) || !fold.matches(".folded")) return;
  const shown = sections.filter(isShown);
  shown.forEach(start);
  const hasTouched = touched !== undefined && fold.contains(touched);
  const first = shown.find((section) => fold.contains(section));
  if (fold.open && first && !hasTouched) record(first);
  if (!fold.open && hasTouched) record(inSight());
}

function followAddress() {
  const linked = document.getElementById(window.location.hash.slice(1));
  if (linked instanceof HTMLDetailsElement) {
    linked.open = true;
    linked.scrollIntoView();
  }
  const address = new URLSearchParams(window.location.hash.slice(1));
  const section = sections[Number(address.get("trace") ?? 1) - 1];
  if (!section || !address.has("step")) return;
  for (const fold of document.querySelectorAll("details")) fold.open ||= fold.contains(section);
  const player = start(section);
  const node = player.story.names.findIndex((name) => name === address.get("node"));
  player.chosen = node < 0 ? undefined : node;
  const way = address.get("way")?.split(".").map(Number) ?? [];
  player.move(() => player.walk.resume(Math.trunc(Number(address.get("step"))) || 0, way));
  section.scrollIntoView();
}

/** The keys go to the trace last touched if that is on the screen, or else to the one that fills most of it. */
function inSight() {
  /** @param {Element} section */
  const share = (section) => {
    const { top, bottom } = section.getBoundingClientRect();
    return isShown(section) ? Math.min(bottom, window.innerHeight) - Math.max(top, 0) : 0;
  };
  if (touched && share(touched) > 0) return touched;
  return [...players.keys()].filter((section) => share(section) > 0).sort((a, b) => share(b) - share(a))[0];
}

for (const section of sections) {
  for (const event of ["pointerdown", "focusin"]) section.addEventListener(event, () => record(section));
}
document.addEventListener("toggle", followFold, { capture: true });
document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target instanceof HTMLSelectElement) return;
  const section = inSight();
  if (players.get(section)?.press(event.key)) event.preventDefault();
  // A slider that has the focus would move by itself, also off the screen.
  else if (!section && event.target instanceof HTMLInputElement) event.target.blur();
});
window.addEventListener("hashchange", followAddress);
sections.filter(isShown).forEach(start);
followAddress();
