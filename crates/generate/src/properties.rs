//! Random starts, legitimacy and properties.

use crate::dice::Dice;
use crate::layer::{Exports, Kind};
use crate::shape::Shape;

/// Gives the lines for the main file, and perhaps a predicate for `--from`.
pub type Write = fn(&mut Dice, &Shape, &[Exports]) -> (String, Option<String>);

pub fn write(dice: &mut Dice, shape: &Shape, layers: &[Exports]) -> (String, Option<String>) {
    // Properties of one layer alone leave the other to be sliced away.
    let layers = if dice.percent(60) { std::slice::from_ref(dice.pick(layers)) } else { layers };
    let mut writer = PropertyWriter { dice, shape, layers, is_bound: false };
    let mut lines = vec![format!("legitimate when {}", writer.legitimate())];
    if writer.dice.percent(25) {
        lines.push(format!("init when {}", writer.starts()));
    }
    for number in 0..1 + writer.dice.below(3) {
        lines.push(format!("property p{number}: {}", writer.property()));
    }
    let from = match writer.dice.below(25) {
        0 => Some("faults <= 1".to_owned()),
        1 => Some("not legitimate".to_owned()),
        _ => None,
    };
    (lines.join("\n") + "\n", from)
}

/// The same, and properties with `stable`, `eventually always`, `correct` and `coherent`.
pub fn write_specifications(dice: &mut Dice, shape: &Shape, layers: &[Exports]) -> (String, Option<String>) {
    let (mut text, from) = write(dice, shape, layers);
    if dice.percent(35) {
        text = text.replacen('\n', ")\n", 1).replacen("legitimate when ", "legitimate when stable(", 1);
    }
    let mut writer = PropertyWriter { dice, shape, layers, is_bound: false };
    for number in 0..2 {
        text += &format!("property s{number}: {}\n", writer.specification());
    }
    (text, from)
}

struct PropertyWriter<'a> {
    dice: &'a mut Dice,
    shape: &'a Shape,
    layers: &'a [Exports],
    /// Whether the property binds the node `p`.
    is_bound: bool,
}

impl PropertyWriter<'_> {
    fn prefix(&mut self) -> &str {
        &self.dice.pick(self.layers).prefix
    }

    fn rule(&mut self) -> String {
        let layer = self.dice.pick(self.layers);
        format!("{}r{}", layer.prefix, self.dice.below(layer.rules))
    }

    fn of_node(&mut self, node: &str) -> String {
        let not = self.dice.word(&["", "", "not "]);
        match self.dice.below(8) {
            0 | 1 => format!("({not}{node}.enabled)"),
            2 => format!("({not}enabled({node}, {}))", self.rule()),
            3 => format!("({node}.{}i0 {} 1)", self.prefix().to_owned(), self.dice.comparison()),
            which => format!("({not}{node}.{}b{})", self.prefix(), which % 2),
        }
    }

    fn number(&mut self) -> String {
        match self.dice.below(4) {
            0 => format!("{}(w.{}i0 for w in nodes)", self.dice.word(&["sum", "min", "max", "product"]), self.prefix()),
            _ => format!("count({} for w in nodes)", self.of_node("w")),
        }
    }

    /// Without `legitimate`, `faults` or quantities.
    fn plain(&mut self) -> String {
        match self.dice.below(7) {
            0..=3 if self.is_bound => self.of_node("p"),
            0 | 1 => format!("{}({} for w in nodes)", self.dice.word(&["all", "any"]), self.of_node("w")),
            2 => format!("any({} and {} for w in nodes, z in w.preds)", self.of_node("w"), self.of_node("z")),
            3 => format!(
                "all({} for w in nodes, z in nodes if dist(w, z) == diameter and {})",
                self.of_node("w"),
                self.of_node("z")
            ),
            _ => {
                format!("({} {} {})", self.number(), self.dice.comparison(), self.dice.word(&["1", "1", "2", "n - 1"]))
            }
        }
    }

    fn legitimate(&mut self) -> String {
        match self.dice.below(8) {
            0 => "all(not w.enabled for w in nodes)".to_owned(),
            1 => format!("count(enabled(w, {}) for w in nodes) <= 1", self.rule()),
            2 => format!("count(w.enabled for w in nodes) {} 1", self.dice.word(&["==", "<="])),
            3 | 4 => format!("terminal or {}", self.plain()),
            _ => self.plain(),
        }
    }

    fn starts(&mut self) -> String {
        let layer = self.dice.pick(self.layers);
        let variable = self.dice.pick(&layer.variables);
        let name = format!("{}{}", layer.prefix, variable.name);
        let pinned = match variable.kind {
            Kind::Channel { .. } => format!("all(len(o.{name}) <= {} for w in nodes, o in w.outs)", self.dice.below(2)),
            Kind::Int { .. } | Kind::Uneven | Kind::Shared | Kind::Clock => {
                format!("all(w.{name} <= 1 for w in nodes)")
            }
            Kind::Register | Kind::Flow => format!("sum(o.{name} for w in nodes, o in w.outs) == 1"),
            _ => return self.plain(),
        };
        if self.dice.percent(30) { format!("{pinned} and {}", self.plain()) } else { pinned }
    }

    fn predicate(&mut self) -> String {
        match self.dice.below(14) {
            0..=2 => "legitimate".to_owned(),
            3 => "terminal".to_owned(),
            4 => format!("(faults {} 1)", self.dice.comparison()),
            5..=7 => format!("({} {} {})", self.plain(), self.dice.word(&["and", "or", "or", "implies"]), self.plain()),
            8 => format!("(terminal or {})", self.plain()),
            _ => self.plain(),
        }
    }

    fn moved(&mut self) -> String {
        let node = if self.is_bound { "p" } else { "w" };
        let moved = if self.dice.flip() { format!("moved({node})") } else { format!("moved({node}, {})", self.rule()) };
        match self.dice.below(2) {
            _ if self.is_bound => moved,
            0 => format!("(count({moved} for w in nodes) {} 1)", self.dice.word(&["==", ">", "<="])),
            _ => format!("any({moved} and {} for w in nodes)", self.of_node("w")),
        }
    }

    fn of_step(&mut self) -> String {
        match self.dice.below(5) {
            0 => {
                let number = self.number();
                format!("(next({number}) {} {number})", self.dice.word(&["<=", "<=", "==", ">="]))
            }
            1 => format!("({} implies next({}))", self.moved(), self.predicate()),
            2 => format!("({} or {} or next({}))", self.moved(), self.plain(), self.plain()),
            3 => format!("({} implies {})", self.moved(), self.predicate()),
            _ => self.moved(),
        }
    }

    /// A comparison of a quantity.
    fn bound(&mut self) -> String {
        let goal = match self.dice.below(6) {
            0 => self.of_step(),
            1 => self.moved(),
            _ => self.predicate(),
        };
        let cost = match self.dice.below(5) {
            0 | 1 => format!("count({})", self.of_step()),
            _ => self.dice.word(&["steps", "moves", "rounds"]).to_owned(),
        };
        let comparison = self.dice.word(&["<=", "<=", "<", ">="]);
        // Odd denominators seldom tie with a value, which would call for exact fractions.
        match self.dice.below(8) {
            0 => format!("{}({cost} until {goal}) < infinite", self.dice.word(&["most", "expected"])),
            1 => format!("most({cost} until {goal}) {comparison} {}", self.number()),
            2 => format!("most({cost} until {goal}) + 1 {comparison} {}", 1 + self.dice.below(6)),
            3..=5 => format!(
                "expected({cost} until {goal}) {comparison} {}",
                self.dice.word(&["2", "47/31", "131/37", "401/53"])
            ),
            _ => {
                let limit = self.dice.word(&["> 0", "> 0", ">= 1/2", "== 1", ">= 11/37", "< 31/41"]);
                format!("chance({goal} within {}) {limit}", self.dice.word(&["0", "1", "2", "3", "n", "2 * n"]))
            }
        }
    }

    fn specification(&mut self) -> String {
        self.is_bound = self.dice.percent(30);
        let binding = if self.is_bound { self.dice.word(&["for p in correct: ", "for p in nodes: "]) } else { "" };
        let spec = match self.dice.below(8) {
            0..=2 => self.of_step(),
            3 => format!("(coherent or {})", self.plain()),
            4 => format!("all({} for w in correct)", self.of_node("w")),
            _ => self.predicate(),
        };
        let form = match self.dice.below(12) {
            0..=4 => format!("eventually always {spec}"),
            5 | 6 => format!("converges to stable({spec})"),
            7 => format!("always count(stable({} or {spec}) for v in nodes) != 1", self.of_node("v")),
            8 => format!("step {} or next(stable({spec}))", self.moved()),
            9 => format!("{} leads to stable({} or not stable({spec}))", self.predicate(), self.plain()),
            10 => format!("always most({} until stable({spec})) <= 2", self.dice.word(&["steps", "moves", "rounds"])),
            _ => format!("eventually always stable({spec}) == {}", self.plain()),
        };
        format!("{binding}{form}")
    }

    fn property(&mut self) -> String {
        self.is_bound = self.dice.percent(35);
        let binding = match self.dice.below(4) {
            _ if !self.is_bound => "",
            0 if self.shape.network.root.is_some() => "for p in nodes if not p.root: ",
            1 => "for y in nodes, p in y.preds: ",
            _ => "for p in nodes: ",
        };
        let form = match self.dice.below(18) {
            0 | 1 => format!("always {}", self.predicate()),
            2 | 3 => format!("step {}", self.of_step()),
            4 => format!("closed {}", self.predicate()),
            5 | 6 => format!("converges to {}", self.predicate()),
            7..=9 => format!("{} leads to {}", self.predicate(), self.predicate()),
            10 | 11 => format!("recurs {}", self.predicate()),
            12 => "silent".to_owned(),
            13..=15 => format!("always {}", self.bound()),
            16 => format!("always {} implies {}", self.predicate(), self.bound()),
            _ => match self.dice.below(3) {
                0 => format!("step {} implies {}", self.moved(), self.bound()),
                1 => format!("converges to {}", self.bound()),
                _ => format!("({}) leads to {}", self.bound(), self.predicate()),
            },
        };
        format!("{binding}{form}")
    }
}
