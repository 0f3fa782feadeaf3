//! Puts a random protocol under Byzantine nodes, stale reads or unreliable channels, and gives it a ghost.

use stabcheck_lang::{Atomicity, FaultModel};

use crate::case::{Case, Constructs};
use crate::dice::Dice;

/// The share of a case's configurations that is left for the copies and flags, as a power.
pub const ROOM: f64 = 0.6;

pub fn add(dice: &mut Dice, case: &mut Case) {
    let Constructs { channels: has_channel, shared_variables: has_shared, .. } = case.constructs();
    for file in case.parts.iter_mut().chain([&mut case.source]) {
        let unreliable = |line: &str| {
            let options = dice.word(&[" unordered", " unordered", " loses 1/3", " loses 1/2 unordered"]);
            format!("{line}{}\n", if line.starts_with("channel ") { options } else { "" })
        };
        // An unordered channel has no head.
        file.text = file.text.replace("head(", "first(").lines().map(unreliable).collect();
    }
    let mut asked = FaultModel::default();
    if !has_shared && dice.percent(if has_channel { 15 } else { 45 }) {
        asked.atomicity = Some(Atomicity::ReadWrite);
    }
    if !has_shared && !has_channel && dice.percent(45) {
        match dice.below(4) {
            0 => asked.byzantine = Some(1 + dice.below(2) as u32),
            1 => {
                case.source.text += dice.word(&["assume byzantine 1 broadcast\n", "assume byzantine 1 equivocating\n"])
            }
            _ => asked.byzantine_at.push(dice.below(case.network.nodes()).to_string()),
        }
    }
    case.fault_model = asked;
    if dice.percent(25) {
        add_ghost(dice, &mut case.source.text);
    }
}

/// The file's first rule, if it has one, records history in it.
fn add_ghost(dice: &mut Dice, text: &mut String) {
    let Some(body) = text.find("rule r0 when ").and_then(|rule| Some(rule + text[rule..].find("{\n")? + 2)) else {
        return;
    };
    let update = dice.word(&["seen := seen or b0", "seen := not seen", "seen := b1 or any(q.seen for q in preds)"]);
    text.insert_str(body, &format!("    {update}\n"));
    *text += "ghost var seen: bool = false\n";
    let form = dice.word(&["always", "converges to", "eventually always not"]);
    *text += &format!("property history: {form} count(w.seen for w in nodes) < n\n");
}
