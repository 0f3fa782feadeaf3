//! The steps of nodes, as relations between the states before and after.

use stabcheck_diagram::{Diagram, FALSE, TRUE};
use stabcheck_ground::Choice;
use stabcheck_lang::Scheduler;
use stabcheck_sat::meter::Limited;

use super::clusters::Dependencies;
use super::levels::Activity;
use super::store::{Hidden, Store};
use crate::wait::Wait;

/// What one node can do, whoever else moves.
#[derive(Clone)]
pub struct NodeMoves {
    /// For each choice, where it can be taken and what the node's slots may become.
    pub choices: Vec<Diagram>,
    /// That its slots keep their values.
    pub stays: Diagram,
}

impl NodeMoves {
    pub fn new(store: &mut Store<'_>, wait: &Wait<'_>, dependencies: &Dependencies, node: usize) -> Limited<Self> {
        let own = &dependencies.states[node];
        let choices = wait.system.ground.nodes[node].choices.iter().map(|choice| of_choice(store, own, choice));
        let choices = choices.collect::<Limited<_>>()?;
        let mut stays = TRUE;
        for &slot in own.iter().rev() {
            let same = store.stays(store.levels.of_slot[slot]);
            stays = store.forest.and(stays, same);
        }
        Ok(Self { choices, stays })
    }

    pub fn diagrams(&mut self) -> impl Iterator<Item = &mut Diagram> {
        self.choices.iter_mut().chain([&mut self.stays])
    }

    /// The same, together with which of its turns the node has had afterwards.
    pub fn with_turns(mut self, store: &mut Store<'_>, wait: &Wait<'_>, node: usize) -> Limited<Self> {
        for (index, choice) in self.choices.iter_mut().enumerate() {
            let turns = turns_after(store, wait, node, Some(index))?;
            *choice = store.forest.and(*choice, turns);
        }
        let turns = turns_after(store, wait, node, None)?;
        self.stays = store.forest.and(self.stays, turns);
        Ok(self)
    }

    /// All that the node may do in a step, with the part that it then plays.
    pub fn steps(&self, store: &mut Store<'_>, wait: &Wait<'_>, node: usize) -> Limited<Diagram> {
        let moves = self.choices.iter().fold(FALSE, |any, &choice| store.forest.or(any, choice));
        let mut parts = vec![(Activity::Moves, moves), (Activity::Stays, self.stays)];
        if wait.scheduler() == Scheduler::Synchronous {
            let enabled = store.of_term(wait.system.ground.nodes[node].enabled)?;
            parts.push((Activity::Idles, store.forest.without(self.stays, enabled)));
        }
        let mut steps = FALSE;
        for (part, step) in parts {
            // The distributed scheduler allows any parts together, so nobody need know them.
            let plays = if wait.scheduler() == Scheduler::Distributed { TRUE } else { store.plays(node, part) };
            let step = store.and_hide(plays, step, Hidden::SlotsOfNobody);
            steps = store.forest.or(steps, step);
        }
        store.forest.check()?;
        Ok(steps)
    }
}

/// Where a choice can be taken, and what the node's own slots may become, however the coins fall.
fn of_choice(store: &mut Store<'_>, own: &[usize], choice: &Choice) -> Limited<Diagram> {
    let guard = store.of_term(choice.guard)?;
    let mut any = FALSE;
    for outcome in &choice.outcomes {
        let possible = store.of_term(outcome.possible)?;
        let mut happens = store.forest.and(guard, possible);
        for &slot in own {
            let level = store.levels.of_slot[slot];
            let after = match outcome.writes.iter().find(|write| write.0 == slot) {
                Some(&(_, value)) => {
                    let value = store.of_term(value)?;
                    store.becomes(level, value)
                }
                None => store.stays(level),
            };
            happens = store.forest.and(happens, after);
        }
        any = store.forest.or(any, happens);
    }
    Ok(any)
}

/// Which of its turns a node has had after taking a choice, or after staying. A turn is had by taking it, or by being
/// disabled for it before the step.
fn turns_after(store: &mut Store<'_>, wait: &Wait<'_>, node: usize, choice: Option<usize>) -> Limited<Diagram> {
    let mut all = TRUE;
    for &index in &wait.turns_of[node] {
        let turn = &wait.turns[index];
        let level = store.levels.of_turn[index];
        let has_had = if choice.is_some_and(|choice| turn.is_taken_by[choice]) {
            TRUE
        } else {
            let enabled = store.of_term(turn.enabled)?;
            let had_before = store.forest.variable(level);
            store.forest.select(enabled, had_before, TRUE)
        };
        let after = store.becomes(level, has_had);
        all = store.forest.and(all, after);
    }
    Ok(all)
}

/// The steps of some nodes together, given those of each.
pub fn together(store: &mut Store<'_>, wait: &Wait<'_>, nodes: &[usize], steps: &[Diagram]) -> Diagram {
    let all = steps.iter().rev().fold(TRUE, |all, &steps| store.forest.and(all, steps));
    if wait.scheduler() == Scheduler::Distributed {
        return all;
    }
    let scheduled = scheduled(store, wait, nodes);
    store.and_hide(all, scheduled, Hidden::Parts)
}

/// The parts that some nodes may play in one step. They may always all stay, so that it is seen who is disabled at
/// the very end of a round.
fn scheduled(store: &mut Store<'_>, wait: &Wait<'_>, nodes: &[usize]) -> Diagram {
    let scheduler = wait.scheduler();
    let mut allowed = TRUE;
    for (position, &p) in nodes.iter().enumerate() {
        for &q in &nodes[position + 1..] {
            let forbidden = match scheduler {
                Scheduler::Distributed => continue,
                Scheduler::LocallyCentral if !wait.system.are_adjacent(p, q) => continue,
                Scheduler::Central | Scheduler::LocallyCentral => {
                    let moves = [p, q].map(|node| store.plays(node, Activity::Moves));
                    store.forest.and(moves[0], moves[1])
                }
                Scheduler::Synchronous => {
                    let stays = [p, q].map(|node| store.plays(node, Activity::Stays));
                    store.forest.zip(stays[0], stays[1], |p, q| (p != q).into())
                }
            };
            allowed = store.forest.without(allowed, forbidden);
        }
    }
    allowed
}
