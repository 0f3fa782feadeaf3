//! The scores that a plan gives to the moves of each node, kept until a step may have changed them.

use super::plan::{Plan, Traits};
use crate::compiled::{Compiled, Machine, Turn};
use crate::dice::mix;

/// About the nanoseconds for scoring one move, beside the machine's own work.
const WORK_FOR_A_SCORE: u64 = 30;

#[derive(Clone, Copy)]
pub(super) struct Scored {
    pub turn: Turn,
    pub score: i64,
    /// Whether it is made together with a better move of another node.
    pub joins: bool,
}

pub(super) struct Scores {
    /// For each node, those that can change its view.
    writers: Vec<Vec<usize>>,
    /// Each node's best move, without what the node has gained by waiting.
    best: Vec<Option<Scored>>,
    pub work: u64,
}

impl Scores {
    pub fn new(program: &Compiled) -> Self {
        let writers = program.writers();
        Self { best: vec![None; writers.len()], writers, work: 0 }
    }

    /// Forgets the scores that depend on these nodes' views.
    pub fn forget(&mut self, touched: &[usize], plan: &Plan) {
        for &node in touched {
            self.best[node] = None;
            if plan.greed != 0 {
                for &writer in &self.writers[node] {
                    self.best[writer] = None;
                }
            }
        }
    }

    /// Of an enabled node.
    #[inline]
    pub fn best(&mut self, node: usize, plan: &Plan, machine: &mut Machine) -> Scored {
        if let Some(best) = self.best[node] {
            return best;
        }
        let ways = 0..machine.ways(node).len();
        let best = ways.map(|way| self.score(Turn { node, way }, plan, machine)).max_by_key(|scored| scored.score);
        self.best[node] = best;
        best.expect("the node is enabled")
    }

    pub fn score(&mut self, turn: Turn, plan: &Plan, machine: &mut Machine) -> Scored {
        self.work += WORK_FOR_A_SCORE;
        let weight = plan.weight(traits(turn, machine));
        let gain = if plan.greed == 0 { 0 } else { machine.gain_in_enabled(turn) };
        let score = weight.score + plan.greed * i64::from(gain);
        Scored { turn, score, joins: plan.moves_together != weight.is_contrary }
    }
}

pub(super) fn traits(turn: Turn, machine: &Machine) -> Traits {
    let way = &machine.ways(turn.node)[turn.way];
    let which = mix(way.choice as u64, way.outcome as u64);
    Traits {
        rule: way.rule.0,
        node: turn.node,
        habit: mix(which, turn.node as u64),
        situation: mix(which, machine.view_hash(turn.node)),
    }
}
