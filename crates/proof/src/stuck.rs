//! Names what a proof could not rule out.

use stabcheck_lang::model::RuleId;
use stabcheck_sat::ic3::Progress;
use stabcheck_sat::system::{Selection, System};
use stabcheck_verdict::ProofLimit;

use crate::pruning::Pruned;

/// The most groups of nodes that a message lists.
const MAX_GROUPS: usize = 8;
/// The most steps of a run that it lists.
const MAX_STEPS: usize = 4;

/// What no run from the starts may do.
#[derive(Clone, Copy)]
pub enum Hazard {
    Failure,
    Violation,
    Deadlock,
}

impl Hazard {
    fn phrase(self) -> &'static str {
        match self {
            Self::Failure => "makes the model fail",
            Self::Violation => "breaks the property",
            Self::Deadlock => "ends outside the target",
        }
    }
}

pub fn unfair_run(hazard: Hazard) -> ProofLimit {
    ProofLimit::UnfairRun(hazard.phrase())
}

/// Names the last moves of the run that IC3 was trying to rule out.
pub fn no_invariant(system: &System<'_>, hazard: Hazard, progress: &Progress) -> ProofLimit {
    let rules =
        |&Selection { node, choice, .. }: &Selection| (node, system.ground.nodes[node].choices[choice].rules.clone());
    let mut steps = Vec::new();
    for step in &progress.last_steps[progress.last_steps.len().saturating_sub(MAX_STEPS)..] {
        steps.push(moves(system, step.iter().map(rules)).join(" and "));
    }
    let suspect = (!steps.is_empty()).then(|| steps.join(", then "));
    ProofLimit::NoInvariant { hazard: hazard.phrase(), safe_steps: progress.safe_times, suspect }
}

/// Names the rules that are live, and the nodes at which they are.
pub fn live_moves(system: &System<'_>, pruned: &Pruned<'_>) -> ProofLimit {
    let mut live_rules = Vec::new();
    for (node, live) in pruned.lives.iter().enumerate() {
        let choices = &system.ground.nodes[node].choices;
        let mut rules: Vec<_> = live.real_moves().flat_map(|it| &choices[live.choice(it)].rules).copied().collect();
        rules.sort_unstable();
        rules.dedup();
        if !rules.is_empty() {
            live_rules.push((node, rules));
        }
    }
    ProofLimit::LiveMoves(moves(system, live_rules).join("; "))
}

/// A phrase for each group of nodes that have the same rules.
fn moves(system: &System<'_>, rules_of_nodes: impl IntoIterator<Item = (usize, Vec<RuleId>)>) -> Vec<String> {
    let mut groups: Vec<(Vec<RuleId>, Vec<String>)> = Vec::new();
    for (node, rules) in rules_of_nodes {
        let name = system.instance.network.name(node);
        match groups.iter_mut().find(|(others, _)| *others == rules) {
            Some((_, nodes)) => nodes.push(name),
            None => groups.push((rules, vec![name])),
        }
    }
    let mut phrases = Vec::new();
    for (rules, nodes) in groups.iter().take(MAX_GROUPS) {
        let names: Vec<_> = rules.iter().map(|rule| system.instance.protocol.rules[rule.0].name.as_str()).collect();
        let noun = if nodes.len() == 1 { "node" } else { "nodes" };
        phrases.push(format!("`{}` at {noun} {}", names.join("`, `"), nodes.join(", ")));
    }
    if groups.len() > MAX_GROUPS {
        let others: usize = groups[MAX_GROUPS..].iter().map(|(_, nodes)| nodes.len()).sum();
        phrases.push(format!("rules at {others} more"));
    }
    phrases
}
