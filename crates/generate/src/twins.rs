//! Pairs of protocols that say the same in two ways, and so must get the same verdicts.

use crate::case::Case;
use crate::dice::Dice;
use crate::graft::{Graft, grafted};

/// A number without a bound, and a range that is wide enough for it.
pub fn unbounded_twins(seed: u64) -> [Case; 2] {
    grafted(seed, |dice, stock| {
        let counter = counter(dice, stock);
        ["var u: 0.. from 0..1", "var u: 0..4\ninit when all(w.u <= 1 for w in nodes)"]
            .map(|declared| counter.with(declared))
    })
}

/// A protocol with an `assume` that no run breaks, and the same without it.
pub fn assume_twins(seed: u64) -> [Case; 2] {
    grafted(seed, |dice, stock| {
        let declared = match stock.constructs().byzantine_nodes {
            // A Byzantine node would give it every value of its type.
            true => "var u: 0..4",
            false => dice.word(&["var u: 0.. from 0..1", "var u: 0..5\ninit when all(w.u <= 1 for w in nodes)"]),
        };
        let counter = counter(dice, stock).with(declared);
        let assumption =
            dice.word(&["assume u <= 4", "assume u != 5 or b0", "assume sum(w.u for w in nodes) <= 4 * n"]);
        [counter.with(assumption), counter]
    })
}

/// A `let` or an argument that keeps a channel or a variable of the ports, and a copy by hand of what is used of it.
pub fn let_twins(seed: u64) -> [Case; 2] {
    grafted(seed, |dice, _| {
        let (declared, kept, change, used) = *dice.pick(&[
            ("var old[outs]: bool", "old", "for j in outs { old[j] := not old[j] or b0 }", "KEPT[0]"),
            ("var old[ins]: bool", "old", "old[0] := b1", "any(KEPT[j] for j in ins)"),
            (
                "channel wire: 0..0 capacity 1 drops when full",
                "outs[0].wire",
                "send 0 to outs[0].wire",
                "len(KEPT) > 0",
            ),
            (
                "channel wire: bool capacity 1",
                "ins[0].wire",
                "if len(ins[0].wire) > 0 { receive word from ins[0].wire }",
                "any(word for word in KEPT)",
            ),
        ]);
        let of_copy = used.replace("KEPT", "copy");
        let declarations = format!(
            "{declared}\nvar was: bool\naction remember(copy) {{ {change}; was := {of_copy} }}
            property twin: {} count(w.was for w in nodes) {} 1",
            dice.word(&["converges to", "recurs", "closed", "eventually always"]),
            dice.comparison()
        );
        let by_name = if dice.flip() {
            format!("remember({kept})")
        } else {
            format!("let copy = {kept}; {change}; was := {of_copy}")
        };
        let by_hand = format!("let value = {}; {change}; was := value", used.replace("KEPT", kept));
        [by_name, by_hand].map(|statements| Graft { declarations: declarations.clone(), statements })
    })
}

impl Graft {
    fn with(&self, line: &str) -> Self {
        Self { declarations: format!("{}\n{line}", self.declarations), ..self.clone() }
    }
}

/// Rules and claims about a number `u`, which is left to be declared. From at most 1, it never passes 4.
fn counter(dice: &mut Dice, stock: &Case) -> Graft {
    let mut updates = vec!["u := if u < 3 then u + 1 + (if b0 then 1 else 0) else 0", "u := min(u + 2, 4)"];
    // A stale copy starts at any value of its type, so the twins' copies would start differently.
    if stock.fault_model.atomicity.is_none() {
        updates.push("u := min(max(q.u for q in preds) + 1, 4)");
    }
    let mut lines = Vec::new();
    if dice.flip() {
        lines.push(format!("{}rule fall when u > 2 and b1 {{ u := u - 1 }}", dice.word(&["", "fair "])));
    }
    if dice.percent(20) {
        lines.push(format!("init when {}stable(any(w.u < 3 for w in nodes))", dice.word(&["", "not "])));
    }
    let claim = dice.word(&[
        "always sum(w.u for w in nodes) < 4 * n",
        "converges to any(w.u >= 2 for w in nodes)",
        "for p in nodes: p.u == 2 leads to p.u != 2",
        "for p in nodes: step next(p.u) <= p.u + 2",
        "eventually always any(w.u < 4 for w in nodes)",
        "converges to stable(any(w.u > 1 for w in nodes))",
        "always most(moves until any(w.u > 2 for w in nodes)) > 1",
    ]);
    lines.push(format!("property twin: {claim}"));
    Graft { declarations: lines.join("\n"), statements: dice.word(&updates).to_owned() }
}
