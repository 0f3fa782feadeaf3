//! Small random changes to a plan, and how to take them back.

use stabcheck_lang::{Configuration, Instance, Scheduler};

use super::plan::{Plan, Weight};
use super::rollout::Candidate;
use crate::dice::Dice;

pub(super) enum Undo {
    Start(Configuration),
    Weight(Place, Weight),
    Manner { greed: i64, patience: i64, moves_together: bool },
}

/// One of a plan's weights.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Rule(usize),
    Node(usize),
    Hash(u64),
}

impl Place {
    fn of(self, plan: &mut Plan) -> &mut Weight {
        match self {
            Self::Rule(rule) => &mut plan.by_rule[rule],
            Self::Node(node) => &mut plan.by_node[node],
            Self::Hash(hash) => plan.by_hash.entry(hash).or_default(),
        }
    }
}

impl Undo {
    pub fn apply(self, plan: &mut Plan) {
        match self {
            Self::Start(start) => plan.start = start,
            Self::Weight(Place::Hash(hash), Weight { score: 0, is_contrary: false }) => {
                plan.by_hash.remove(&hash);
            }
            Self::Weight(place, weight) => *place.of(plan) = weight,
            Self::Manner { greed, patience, moves_together } => {
                plan.greed = greed;
                plan.patience = patience;
                plan.moves_together = moves_together;
            }
        }
    }
}

/// Whether to keep a change with this gain. One that loses is kept with the probability `exp(gain / temperature)`.
pub(super) fn keeps(gain: i64, temperature: f64, dice: &mut Dice) -> bool {
    gain >= 0 || dice.fraction() < (gain as f64 / temperature).exp()
}

/// `candidates` are those of the plan's run.
pub(super) fn change(
    plan: &mut Plan,
    candidates: &[Candidate],
    instance: &Instance,
    scheduler: Scheduler,
    dice: &mut Dice,
) -> Undo {
    if candidates.is_empty() || dice.one_in(3) {
        let undo = Undo::Start(plan.start.clone());
        change_start(instance, &mut plan.start, dice);
        undo
    } else if dice.one_in(32) {
        change_manner(plan, dice)
    } else {
        change_weight(plan, *dice.pick(candidates), scheduler, dice)
    }
}

/// Changes one slot, and then perhaps more, which are often next to it.
pub(super) fn change_start(instance: &Instance, start: &mut Configuration, dice: &mut Dice) {
    let slots = &instance.slots;
    if slots.is_empty() {
        return;
    }
    let mut slot = dice.below(slots.len());
    loop {
        let domain = &slots[slot].domain;
        start[slot] = domain.value(dice.below(domain.size() as usize) as u64);
        if !dice.one_in(3) {
            return;
        }
        slot = if dice.flip() { (slot + 1) % slots.len() } else { dice.below(slots.len()) };
    }
}

fn change_manner(plan: &mut Plan, dice: &mut Dice) -> Undo {
    let Plan { greed, patience, moves_together, .. } = *plan;
    let strength = *dice.pick(&[0, 0, 1, plan.span() / 4, plan.span(), 4 * plan.span()]);
    match dice.below(3) {
        0 => plan.greed = strength,
        1 => plan.patience = strength,
        _ => plan.moves_together = !moves_together,
    }
    Undo::Manner { greed, patience, moves_together }
}

/// Lets a move win that has lost, or the other way round. A narrow weight changes little else, and a wide one repeats
/// the lesson elsewhere.
fn change_weight(
    plan: &mut Plan,
    Candidate { traits, deficit }: Candidate,
    scheduler: Scheduler,
    dice: &mut Dice,
) -> Undo {
    let place = match dice.below(8) {
        0 => Place::Rule(traits.rule),
        1 => Place::Node(traits.node),
        2 | 3 => Place::Hash(traits.habit),
        _ => Place::Hash(traits.situation),
    };
    let span = plan.span();
    let weight = place.of(plan);
    let undo = Undo::Weight(place, *weight);
    let may_join = matches!(scheduler, Scheduler::Distributed | Scheduler::LocallyCentral);
    if may_join && dice.one_in(3) {
        weight.is_contrary = !weight.is_contrary;
    } else if deficit > 0 && !dice.one_in(4) {
        weight.score += deficit + 1;
    } else {
        weight.score -= 1 + dice.below(span as usize) as i64;
    }
    undo
}
