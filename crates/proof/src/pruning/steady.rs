//! Rules out the moves of a node whose neighbours have settled, as far as they matter to it.
//!
//! A pair forgets the node's other neighbours, so it cannot see that a sum over all children comes
//! to rest once they do. Here a node is taken with all its neighbours. A run that goes on for ever
//! keeps the node in one component of its own states. If no live move of a neighbour can change
//! which of that component's conditions hold, each move must be followed by one whose condition can
//! hold at the same time. A rule that corrects a variable has no such follower.

use hashbrown::HashMap;
use stabcheck_sat::meter::{Limited, Meter};

use super::live::Live;
use crate::bits::{has_bit, intersect, set_bit, words};
use crate::components;

const NANOSECONDS_FOR_AN_OVERLAP: usize = 200;
const NANOSECONDS_FOR_A_MOVE: usize = 100;
const NANOSECONDS_FOR_A_TEST: usize = 2;
const BYTES_FOR_AN_OVERLAP: usize = 32;

/// The node's live moves that are ruled out in this way, ascending.
pub fn unfollowed(node: usize, lives: &[Live], meter: &Meter<'_>) -> Limited<Vec<u32>> {
    let live = &lives[node];
    let table = &live.table;
    let mut moves: Vec<_> = live.real_moves().collect();
    if live.reads_unowned || moves.is_empty() {
        return Ok(Vec::new());
    }
    let actions: Vec<_> = moves.iter().map(|&index| &table.actions[index as usize]).collect();
    let (components, _) = components::of_one(table.states.len(), &actions, meter)?;
    let from = |&index: &u32| table.actions[index as usize].from;
    let component = |index: &u32| components[from(index) as usize];
    // Within a component the moves stay in the order of their states.
    moves.sort_by_key(component);

    let mut unfollowed = Vec::new();
    let mut known = HashMap::new();
    let mut held = meter.hold(0)?;
    for moves in moves.chunk_by(|a, b| component(a) == component(b)) {
        if !is_steady(node, moves, lives, meter)? {
            continue;
        }
        for &index in moves {
            let mut tried = 0;
            let mut has_follower = |state: u32| {
                let first = moves.partition_point(|other| from(other) < state);
                for &other in moves[first..].iter().take_while(|other| from(other) == state) {
                    tried += 1;
                    if table.conditions.overlap([table.needs[index as usize], table.needs[other as usize]], &mut known)
                    {
                        return true;
                    }
                }
                false
            };
            if !table.actions[index as usize].outcomes.iter().all(|&state| has_follower(state)) {
                unfollowed.push(index);
            }
            meter.spend(NANOSECONDS_FOR_AN_OVERLAP * tried)?;
            held.grow_to(BYTES_FOR_AN_OVERLAP * known.len())?;
        }
    }
    unfollowed.sort_unstable();
    Ok(unfollowed)
}

/// Whether the conditions of these moves stay as they are for as long as the node is in their states.
fn is_steady(node: usize, moves: &[u32], lives: &[Live], meter: &Meter<'_>) -> Limited<bool> {
    let live = &lives[node];
    let table = &live.table;
    let tests = table.conditions.tests(moves.iter().map(|&index| table.needs[index as usize]));
    for (view, tests) in live.views.iter().zip(tests) {
        let neighbor = &lives[view.node];
        meter.spend(NANOSECONDS_FOR_A_MOVE * (moves.len() + tests.len() + neighbor.moves.len()))?;
        // What the neighbour can see of this node while it is in these states.
        let seen_here = neighbor.layer(node).map(|layer| {
            let their_view = &neighbor.views[layer];
            let mut classes = vec![0; words(their_view.classes())];
            for &index in moves {
                set_bit(&mut classes, live.class(table.actions[index as usize].from as usize, their_view) as usize);
            }
            (layer, classes)
        });
        let is_possible_here = |&index: &u32| {
            seen_here.as_ref().is_none_or(|(layer, classes)| intersect(neighbor.mask(index, *layer), classes))
        };
        for index in neighbor.real_moves().filter(is_possible_here) {
            let action = &neighbor.table.actions[index as usize];
            let class = |&state: &u32| neighbor.class(state as usize, view) as usize;
            let before = class(&action.from);
            let is_noticed = |after| tests.iter().any(|test| has_bit(test, before) != has_bit(test, after));
            if action.outcomes.iter().map(class).any(is_noticed) {
                return Ok(false);
            }
            meter.spend(NANOSECONDS_FOR_A_TEST * tests.len())?;
        }
    }
    Ok(true)
}
