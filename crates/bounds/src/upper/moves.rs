//! The steps of nodes, as relations between the states before and after.

use stabcheck_diagram::{Diagram, FALSE, TRUE};
use stabcheck_ground::Choice;
use stabcheck_lang::Scheduler;
use stabcheck_sat::meter::Limited;

use super::clusters::Dependencies;
use super::store::{Hidden, Part, Store};
use crate::wait::Wait;

/// All that a node may do in a step: its part, its next state, and which of its turns it has then had. A turn is
/// had by taking it, or by being disabled for it before the step.
pub fn of_node(store: &mut Store<'_>, wait: &Wait<'_>, dependencies: &Dependencies, node: usize) -> Limited<Diagram> {
    let own: Vec<_> = (0..dependencies.homes.len()).filter(|&slot| dependencies.homes[slot] == Some(node)).collect();
    let ground = &wait.system.ground.nodes[node];
    let mut moves = FALSE;
    for (index, choice) in ground.choices.iter().enumerate() {
        let writes = of_choice(store, &own, choice)?;
        let turns = turns_after(store, wait, node, Some(index))?;
        let taken = store.forest.and(writes, turns);
        moves = store.forest.or(moves, taken);
    }
    let mut stays = turns_after(store, wait, node, None)?;
    for &slot in own.iter().rev() {
        let same = store.stays(store.levels.of_slot[slot]);
        stays = store.forest.and(stays, same);
    }

    let mut parts = vec![(Part::Moves, moves), (Part::Stays, stays)];
    if wait.scheduler() == Scheduler::Synchronous {
        let enabled = store.of_term(ground.enabled)?;
        parts.push((Part::Idles, store.forest.without(stays, enabled)));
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

/// Which of its turns a node has had after taking a choice, or after staying.
fn turns_after(store: &mut Store<'_>, wait: &Wait<'_>, node: usize, choice: Option<usize>) -> Limited<Diagram> {
    let mut all = TRUE;
    for (index, turn) in wait.turns.iter().enumerate().filter(|(_, turn)| turn.constraint.node == node) {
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

/// The parts that some nodes may play in one step. They may always all stay, so that it is seen who is disabled at
/// the very end of a round.
pub fn scheduled(store: &mut Store<'_>, wait: &Wait<'_>, nodes: &[usize]) -> Diagram {
    let scheduler = wait.scheduler();
    let mut allowed = TRUE;
    for (position, &p) in nodes.iter().enumerate() {
        for &q in &nodes[position + 1..] {
            let forbidden = match scheduler {
                Scheduler::Distributed => continue,
                Scheduler::LocallyCentral if !wait.system.are_adjacent(p, q) => continue,
                Scheduler::Central | Scheduler::LocallyCentral => {
                    let moves = [p, q].map(|node| store.plays(node, Part::Moves));
                    store.forest.and(moves[0], moves[1])
                }
                Scheduler::Synchronous => {
                    let stays = [p, q].map(|node| store.plays(node, Part::Stays));
                    store.forest.zip(stays[0], stays[1], |p, q| (p != q).into())
                }
            };
            allowed = store.forest.without(allowed, forbidden);
        }
    }
    allowed
}
