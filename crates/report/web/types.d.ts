// The data that src/html/data.rs puts in a page.

type Point = [number, number];
/** Left, top, width and height. */
type Rect = [number, number, number, number];
/** A source, and the bytes at which a text begins and ends in it. */
type Span = [number, number, number];

/** A variable at one node, or on one edge. */
interface Field {
  name: string;
  owner: number;
  edge: [number, number] | null;
}

/** A configuration. */
interface Frame {
  values: string[];
  /** The node that each field points to, if it does. */
  targets: Record<number, number | undefined>;
  /** The nodes that have each mark. */
  holders: number[][];
  enabled: number[];
  legitimate: boolean | null;
  /** Positions in `Story.guards`, for the nodes where they differ from those of the frame before. */
  guards: Record<number, number[] | undefined>;
  illegitimacy: number | null;
}

/** One line of the reasons why a condition is true or false. */
interface Line {
  depth: number;
  text: string;
  spans: Span[];
}

interface Move {
  node: number;
  text: string;
}

/** A frame and the moves that led to it. */
interface Visit {
  frame: number;
  moves: Move[];
  /** Its place among the trap's states, if it is one. */
  state?: number;
  /** The number of the outcome that the reader chose to come here. */
  outcome?: number;
}

interface Outcome {
  coins: string;
  odds: string;
  next: number | null;
  moves: Move[];
}

interface TrapState {
  situation: number | null;
  frame: number;
  choices: { text: string; outcomes: Outcome[] }[];
}

interface Trap {
  size: number;
  introduction: string;
  situations: { label: string; description: string; choices: [string, string[]][] }[];
  /** Cut short if the trap is too large for a page. */
  states: TrapState[];
}

type When =
  | { is: "always" }
  | { is: "enabled" | "moved"; node: number }
  | { is: "held"; mark: number; node: number }
  | { is: "changed"; field: number }
  | { is: "pointing" | "turned"; field: number; node: number };

/** A shape in SVG or TikZ, perhaps with a place for a field's value. */
interface Part {
  when: When;
  field: number | null;
  text: string;
}

/** A figure of one step, to save. */
interface Sheet {
  parts: Part[];
  /** The marks that the legend leaves out are the bits of the index. */
  templates: string[];
}

interface Picture {
  parts: Part[];
  bounds: Rect;
  nodes: Rect[];
  legend: { meaning: string; sign: string; mark: number | null }[];
  svg: Sheet;
  tikz: Sheet;
  /** The values that TeX writes in another way. */
  tex: [string, string][];
}

interface Story {
  names: string[];
  ids: number[] | null;
  marks: string[];
  fields: Field[];
  rules: { name: string; span: Span }[];
  sources: { name: string; text: string }[];
  drawing: Picture | null;
  /** Cut short if the run is too long for a page; `steps` is its whole length. */
  run: Visit[];
  steps: number;
  /** The earlier step whose configuration the last one comes back to. */
  backTo: number | null;
  /** What is to be said after some numbers of steps. */
  milestones: [number, string][];
  trap: Trap | null;
  frames: Frame[];
  guards: { holds: boolean | null; lines: Line[] }[];
  illegitimacies: Line[][];
}

// What the script's own parts hand each other.

/** One step, as the drawing and the table show it. */
interface View {
  step: number;
  frame: Frame;
  before: Frame;
  movers: number[];
  selected: number;
}

interface Marked {
  span: Span;
  className: string;
}
