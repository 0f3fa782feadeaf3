//! Random protocols in the style of silent ones: nodes correct their variables from their
//! neighbours'. Whether that ends is up to chance, so both verdicts are common.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

struct Writer {
    random: ChaCha8Rng,
    /// The neighbours that a node may read.
    neighbors: &'static str,
}

/// The text and a network.
pub fn protocol(seed: u64) -> (String, &'static str) {
    let mut writer = Writer { random: ChaCha8Rng::seed_from_u64(seed), neighbors: "neighbors" };
    let (family, graph) = if writer.below(4) == 0 {
        writer.neighbors = "preds";
        ("digraphs", writer.pick(&["ring:3", "ring:4", "0>1,1>2,2>0,0>2"]))
    } else {
        ("graphs", writer.pick(&["path:2", "path:3", "complete:3", "path:4", "star:4", "cycle:4", "0-1,1-2,2-0,2-3"]))
    };
    let mut text = format!("protocol p on {family} with root, ids fakes 0\nconst top = {}\n", 1 + writer.below(3));
    text += "var x: 0..top\nvar y: bool\n";
    for rule in 0..1 + writer.below(3) {
        let prefix = if rule > 0 { writer.pick(&["", "", "else ", "fair "]) } else { "" };
        text += &format!("{prefix}rule r{rule} when {}\n", writer.rule());
    }
    let target =
        writer.pick(&["terminal", "all(p.x == q.x for p in nodes, q in nodes)", "any(not p.y for p in nodes)"]);
    text += &format!("legitimate when terminal or {target}\nproperty quiet: silent\n");
    text += writer.pick(&[
        "property rests: for p in nodes: recurs not p.enabled\n",
        "property falls: for p in nodes if p.root: p.x == top leads to p.x < top or terminal\n",
        "property spreads: any(p.y for p in nodes) leads to all(p.x > 0 for p in nodes)\n",
        "init when all(p.x <= 1 for p in nodes)\n",
    ]);
    (text, graph)
}

impl Writer {
    fn below(&mut self, bound: usize) -> usize {
        self.random.next_u32() as usize % bound
    }

    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options[self.below(options.len())]
    }

    /// A guard and its statements.
    fn rule(&mut self) -> String {
        let only = self.pick(&["", "", "", "not root and ", "y and ", "not y and "]);
        if self.below(3) == 0 {
            let flag = self.flag();
            return format!("{only}y != ({flag}) {{ {} }}", self.perhaps(format!("y := {flag}")));
        }
        let value = format!("({})", self.value());
        let guard = self.pick(&["!=", "!=", "!=", "<", ">", "=="]);
        let neighbors = self.neighbors;
        let statement = match self.below(10) {
            0 => return format!("{only}x {guard} {value} {{ choose q in {neighbors} {{ x := q.x }} }}"),
            1 => "x := uniform(0..top)".to_owned(),
            2 => format!("(x, y) := ({value}, not y)"),
            3 if guard == "==" => "x := (x + 1) mod (top + 1)".to_owned(),
            _ => format!("x := {value}"),
        };
        format!("{only}x {guard} {value} {{ {} }}", self.perhaps(statement))
    }

    fn perhaps(&mut self, statement: String) -> String {
        if self.below(6) == 0 { format!("with 1/2 {{ {statement} }}") } else { statement }
    }

    /// From 0 to `top`.
    fn value(&mut self) -> String {
        let neighbors = self.neighbors;
        let best = self.pick(&["min", "max"]);
        let filter = self.pick(&["q.id < id", "q.y", "q.id > id and not q.y"]);
        match self.below(7) {
            0 => format!("{best}(q.x for q in {neighbors})"),
            1 => format!("if root then 0 else min(top, 1 + {best}(q.x for q in {neighbors}))"),
            2 => format!("(1 + {best}(q.x for q in {neighbors})) mod (top + 1)"),
            3 => format!("min(top, count({filter} for q in {neighbors}))"),
            4 => format!("min(top, sum(q.x for q in {neighbors} if {filter}))"),
            5 => format!("if y then {} else {}", self.pick(&["0", "x"]), self.value()),
            _ => format!("min(id, top, {best}(q.x for q in {neighbors}))"),
        }
    }

    fn flag(&mut self) -> String {
        let quantifier = self.pick(&["any", "all", "not any"]);
        let test = self.pick(&["q.y", "q.y and q.id > id", "q.x < x", "q.x == x", "q.y and q.x < x", "q.root or q.y"]);
        format!("{quantifier}({test} for q in {})", self.neighbors)
    }
}
