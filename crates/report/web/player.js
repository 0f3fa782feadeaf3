/* global Drawing, Inspector, ValueTable, Walk, add, addButton, setAvailable */
/* exported Player */

/** Lists in the side panel stop here. */
const LISTED = 200;

/** Steps through a run, and then lets the reader play the coins in its trap. */
class Player {
  /**
   * @param {Element} section
   * @param {Story} story
   * @param {(player: Player) => void} onMove
   * @param {(player: Player) => string} linkTo the address of what it shows
   */
  constructor(section, story, onMove, linkTo) {
    this.story = story;
    this.onMove = onMove;
    this.walk = new Walk(story);
    /** @type {number | undefined} The node that the reader chose. Until then, it is the one that moved. */
    this.chosen = undefined;
    /** @param {number} node Choosing the chosen one again releases it. */
    const select = (node) => this.choose(node === this.chosen ? undefined : node);

    const stage = add(section, "div", "stage");
    if (story.drawing) this.drawing = new Drawing(stage, story.drawing, select);
    else add(stage, "p", "faint", "The network is too large to draw. The table below has every value.");

    const panel = add(section, "div", "panel");
    const controls = add(panel, "div", "controls");
    controls.hidden = story.steps === 0 && !story.trap;
    this.back = addButton(controls, "←", "previous step", () => this.press("ArrowLeft"));
    this.counter = add(controls, "output", "step");
    this.onward = addButton(controls, "→", "next step", () => this.press("ArrowRight"));
    this.slider = Object.assign(add(controls, "input"), { type: "range", min: "0" });
    this.slider.setAttribute("aria-label", "go to a step");
    this.slider.addEventListener("input", () => this.move(() => this.walk.go(this.slider.valueAsNumber)));
    const actions = add(panel, "div", "actions");
    addButton(actions, "Link", "copy a link to this step", () => this.offerLink(linkTo(this)));
    this.release = addButton(actions, "", "release the chosen node", () => this.choose(undefined));
    this.link = Object.assign(add(actions, "input"), { readOnly: true, hidden: true });
    this.link.setAttribute("aria-label", "the link");
    this.account = add(panel, "div", "account");
    this.account.setAttribute("aria-live", "polite");
    this.options = add(panel, "div", "options");
    const keys = `Keys: ← → Home End, + − 0 to zoom${story.trap ? ", 1 to 9 for an outcome" : ""}`;
    if (!controls.hidden) add(panel, "p", "keys", keys);

    this.situations = story.trap ? this.strategy(add(section, "div", "strategy"), story.trap) : [];
    this.inspector = new Inspector(section, story, select);
    this.table = new ValueTable(section, story, select);
    this.show();
    this.drawing?.reveal([this.selected()]);
  }

  /** @param {number | undefined} node to inspect at every step; with none, it is again the one that moved */
  choose(node) {
    this.chosen = node;
    this.show();
    this.drawing?.reveal([this.selected()]);
    this.onMove(this);
  }

  /**
   * A browser may refuse the clipboard, so the link is also shown, ready to copy.
   * @param {string} address
   */
  offerLink(address) {
    Object.assign(this.link, { value: address, hidden: false });
    this.link.select();
    window.navigator.clipboard?.writeText(address).catch(() => {});
  }

  /**
   * The situations, as the terminal tells them.
   * @param {Element} parent
   * @param {Trap} trap
   */
  strategy(parent, { introduction, situations }) {
    add(parent, "p", "faint", introduction);
    return situations.map(({ label, description, choices }) => {
      const card = add(parent, "div", "situation");
      add(add(card, "p"), "b", "letter", label).after(` ${description}`);
      for (const [choice, outcomes] of choices) {
        add(card, "p", "choice", choice);
        for (const outcome of outcomes) add(card, "p", "faint", outcome);
      }
      return card;
    });
  }

  selected() {
    const { frame, moves } = this.walk.visits[this.walk.position];
    return this.chosen ?? moves[0]?.node ?? this.story.frames[frame].enabled[0] ?? 0;
  }

  /** @param {() => void} change to the walk */
  move(change) {
    change();
    this.show();
    this.drawing?.reveal(this.active());
    this.table.revealChange();
    this.onMove(this);
  }

  /** The nodes whose values the step changed; or else those that moved, or the one that is inspected. */
  active() {
    const { visits, position } = this.walk;
    const values = this.story.frames[visits[position].frame].values;
    const before = this.story.frames[visits[Math.max(0, position - 1)].frame].values;
    const changed = this.story.fields.filter((_, field) => values[field] !== before[field]).map(({ owner }) => owner);
    const movers = visits[position].moves.map(({ node }) => node);
    return [changed, movers].find((nodes) => nodes.length > 0) ?? [this.selected()];
  }

  /**
   * @param {string} key
   * @returns {boolean} whether the key means something here
   */
  press(key) {
    const walk = this.walk;
    if (key === "ArrowRight") this.move(() => walk.advance());
    else if (key === "ArrowLeft") this.move(() => walk.go(walk.position - 1));
    else if (key === "Home") this.move(() => walk.go(0));
    else if (key === "End") this.move(() => walk.go(walk.last()));
    else if (key === "Escape") this.choose(undefined);
    else if (/^[1-9]$/.test(key)) this.move(() => walk.take(Number(key) - 1));
    else return this.drawing?.viewport.press(key) ?? false;
    return true;
  }

  show() {
    const { story, walk } = this;
    const { position: step, visits } = walk;
    const visit = visits[step];
    const [frame, before] = [visit, visits[Math.max(0, step - 1)]].map(({ frame }) => story.frames[frame]);
    const view = { step, frame, before, movers: visit.moves.map(({ node }) => node), selected: this.selected() };
    this.drawing?.draw(view);
    this.table.show(view);
    this.inspector.show(visit.frame, view.selected);

    this.link.hidden = true;
    this.release.hidden = this.chosen === undefined;
    this.release.textContent = `Release node ${story.names[view.selected]}`;

    const length = Math.max(story.steps, walk.last());
    const steps = `${length} step${length === 1 ? "" : "s"}`;
    if (step > 0) this.counter.textContent = `step ${step} of ${length}`;
    else this.counter.textContent = length > 0 ? `start of ${steps}` : "start";
    Object.assign(this.slider, { max: String(walk.last()), value: String(step) });
    setAvailable(this.back, step > 0);
    setAvailable(this.onward, walk.canAdvance());
    this.tell(visit.moves, view);
    this.offer();
  }

  /**
   * Says who moved, what changed and what holds now.
   * @param {Move[]} moves
   * @param {View} view
   */
  tell(moves, { step, frame, before }) {
    const { account, story } = this;
    account.replaceChildren();
    for (const move of moves.slice(0, LISTED)) add(account, "p", "move", move.text);
    if (step > 0 && moves.length === 0) add(account, "p", "move", "a fault");
    const changes = [...story.fields.entries()].filter(([i]) => frame.values[i] !== before.values[i]);
    for (const [i, { name, owner, edge }] of changes.slice(0, LISTED)) {
      const place = (edge ?? [owner]).map((p) => story.names[p]).join(">");
      add(account, "p", "change", `${name}[${place}]: ${before.values[i]} → ${frame.values[i]}`);
    }
    if (Math.max(moves.length, changes.length) > LISTED) add(account, "p", "faint", "and more");
    if (moves.length > 0 && changes.length === 0) add(account, "p", "faint", "none of these values changes");

    const chips = add(account, "p", "chips");
    frame.holders.forEach((nodes, mark) => {
      const where = nodes.length > 12 ? `${nodes.length} nodes` : nodes.map((p) => story.names[p]).join(", ");
      if (nodes.length > 0) add(chips, "span", "chip", `${story.marks[mark]} at ${where}`);
    });
    if (frame.legitimate === true) add(chips, "span", "chip good", "legitimate");
    if (frame.legitimate === false) add(chips, "span", "chip bad", "not legitimate");
    if (frame.enabled.length === 0) add(chips, "span", "chip unsure", "no node is enabled");
    for (const [at, text] of story.milestones) if (at === step) add(chips, "span", "chip unsure", text);
    if (story.backTo === step) add(chips, "span", "chip unsure", "the loop begins");
    const earlier = this.walk.closesAt();
    if (earlier !== undefined) {
      const when = earlier === 0 ? "the start" : `step ${earlier}`;
      add(account, "p", "loop", `The loop closes: this is the state of ${when} again.`);
    }
    if (step === story.run.length - 1 && step < story.steps) {
      add(account, "p", "faint", "The rest of the run is too long for this page; --json has it all.");
    }
  }

  /**
   * @param {TrapState} state
   * @param {Trap} trap
   */
  place(state, trap) {
    if (state.situation === null) return `state ${trap.states.indexOf(state) + 1}`;
    return trap.situations[state.situation].label;
  }

  /** Lists the scheduler's choices in a trap, with a button for each way that the coins can fall. */
  offer() {
    const { options, story, walk } = this;
    const state = walk.state();
    const focused = [...options.querySelectorAll("button")].findIndex((button) => button === document.activeElement);
    options.replaceChildren();
    this.situations.forEach((card, number) => card.classList.toggle("current", number === state?.situation));
    if (story.trap && state) this.listChoices(state, story.trap);
    // The button that was pressed is gone, and the one in its place takes the focus.
    const buttons = options.querySelectorAll("button");
    if (focused >= 0) (buttons[Math.min(focused, buttons.length - 1)] ?? this.onward).focus({ preventScroll: true });
  }

  /**
   * @param {TrapState} state
   * @param {Trap} trap
   */
  listChoices(state, trap) {
    const { options, walk } = this;
    const seen = new Set(walk.visits.slice(this.story.steps, walk.position + 1).map((visit) => visit.state)).size;
    add(options, "h3", "", `In the trap, in ${state.situation === null ? "" : "situation "}${this.place(state, trap)}`);
    add(options, "p", "seen", `No way out. You have seen ${seen} of its ${trap.size} states.`);
    let listed = 0;
    for (const choice of state.choices) {
      add(options, "p", "choice", `Next, ${choice.text}`);
      if (choice.outcomes.length === 0) add(options, "p", "faint", "The coins fall in too many ways to list.");
      for (const outcome of choice.outcomes) {
        const number = listed++;
        const next = walk.destination(outcome);
        const button = add(options, "button", "outcome");
        if (number < 9) add(button, "kbd", "", String(number + 1));
        add(button, "span", "coins", outcome.coins || "take this step");
        const odds = outcome.odds === "1" ? "" : `p = ${outcome.odds}, `;
        add(button, "span", "faint", next ? `${odds}to ${this.place(next, trap)}` : "its state is not in this page");
        setAvailable(button, next !== undefined);
        button.addEventListener("click", () => this.move(() => walk.take(number)));
      }
    }
  }
}
