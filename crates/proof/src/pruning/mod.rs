//! Pruning by pairs: finds the moves that a run might make infinitely often.
//!
//! Such moves lie on a cycle of configurations. With all nodes forgotten but two neighbours, it is
//! still a cycle. So a move that lies on no cycle of some pair is made only finitely often, and is
//! deleted. That breaks other cycles, and so on until nothing changes. What is left is *live*.
//!
//! - `program` rewrites a node's rules over just the classes of its neighbours' values that they tell apart.
//! - `table` lists a program's moves, each with a `condition` on the neighbours that `builder` makes.
//! - `cache` shares one table among equal programs, within an instance and across a sweep.
//! - `live` holds the moves that are left to a node.
//! - `pair` deletes those on no cycle of two neighbours. Pairs that share no node run in parallel.
//! - `steady` deletes those of a node whose neighbours have all settled, once the pairs find no more.

mod builder;
mod cache;
mod condition;
mod live;
mod pair;
mod program;
mod steady;
mod table;

use std::collections::BTreeSet;

use rayon::prelude::*;
use stabcheck_ground::Term;
use stabcheck_ground::reads::digits;
use stabcheck_lang::{Fairness, Scheduler};
use stabcheck_sat::meter::{Held, Limited, Meter};
use stabcheck_sat::system::System;

pub use self::cache::Cache;
pub use self::live::Live;
use self::pair::{Detail, Pair};
use self::program::NeighborhoodReader;
pub use self::program::{Idling, View};
pub use self::table::NANOSECONDS_FOR_A_CHILD;
use crate::components::PairSteps;

/// The work allowed for pairs in full detail, which only add to what the others have ruled out.
const WORK_IN_DETAIL: u64 = 20_000_000_000;

pub struct Pruned<'a> {
    /// For each node.
    pub lives: Vec<Live>,
    _held: Held<'a>,
}

impl Pruned<'_> {
    /// Whether a predicate is about one node and its neighbours, so that it can narrow that node's moves.
    pub fn can_use(&self, system: &System<'_>, predicate: Term) -> bool {
        let slots = digits(&system.ground.terms, &[predicate]);
        let owners = || slots.iter().map(|&slot| system.instance.slots[slot].owner);
        let is_around =
            |(node, live): (usize, &Live)| owners().all(|owner| owner == node || live.layer(owner).is_some());
        self.lives.iter().enumerate().any(is_around)
    }

    /// Whether no move is live, so that every run that counts comes to an end or leaves the region.
    pub fn is_empty(&self) -> bool {
        self.lives.iter().all(|live| live.real_moves().next().is_none())
    }
}

/// Whether it can help to track idling: whether a node must move or be disabled infinitely often.
pub fn idling(system: &System<'_>) -> Idling {
    match (system.task.scheduler, system.task.fairness) {
        (Scheduler::Central | Scheduler::Distributed | Scheduler::LocallyCentral, Fairness::Unfair) => Idling::Ignored,
        (Scheduler::Synchronous, Fairness::Unfair) => Idling::Tracked,
        (_, Fairness::Weak | Fairness::Strong | Fairness::Bounded(_) | Fairness::Random) => Idling::Tracked,
    }
}

/// The moves that a run which stays in the region might make infinitely often. `idling` may be
/// tracked only where [`idling`] says so.
pub fn prune<'a>(
    system: &System<'_>,
    region: &[Term],
    idling: Idling,
    cache: &Cache,
    meter: &Meter<'a>,
) -> Limited<Pruned<'a>> {
    let mut reader = NeighborhoodReader::new(system, meter)?;
    let nodes = 0..system.ground.nodes.len();
    let neighborhoods = nodes.map(|node| reader.neighborhood(node, region)).collect::<Limited<Vec<_>>>()?;
    let tables = cache.tables(&reader, &neighborhoods, idling, meter)?;
    // Each node has its own copy of its table's masks.
    let held = meter.hold(tables.iter().map(|table| 2 * table.bytes()).sum())?;
    let lives = neighborhoods.into_iter().zip(tables).map(|(neighborhood, table)| Live::new(neighborhood, table));
    let mut pruned = Pruned { lives: lives.collect(), _held: held };
    prune_pairs(system, &mut pruned, idling, Detail::Visible, meter)?;
    if prune_pairs(system, &mut pruned, idling, Detail::Whole, &meter.part(WORK_IN_DETAIL)).is_err() {
        // What was ruled out before the work ran out stays ruled out.
        meter.check_cancelled()?;
    }
    Ok(pruned)
}

/// Whether pruning shows that, with probability 1, every run which stays in the region comes to an end.
pub fn falls_silent(system: &System<'_>, region: &[Term], cache: &Cache, meter: &Meter<'_>) -> Limited<bool> {
    Ok(prune(system, region, Idling::Ignored, cache, meter)?.is_empty())
}

fn prune_pairs(
    system: &System<'_>,
    pruned: &mut Pruned<'_>,
    idling: Idling,
    detail: Detail,
    meter: &Meter<'_>,
) -> Limited<()> {
    if pruned.is_empty() {
        return Ok(());
    }
    let mut groups = Vec::new();
    for matching in matchings(&pruned.lives) {
        let pair = |nodes| Pair::new(nodes, &pruned.lives, steps(system, nodes, idling), detail, meter);
        groups.push(matching.into_iter().map(pair).collect::<Limited<Vec<_>>>()?);
    }
    while !pruned.is_empty() {
        let is_stale = groups.iter().flatten().any(|pair| pair.is_stale(&pruned.lives));
        if !is_stale && !prune_steady_nodes(&mut pruned.lives, meter)? {
            break;
        }
        for group in &mut groups {
            prune_at_once(group, &mut pruned.lives, meter)?;
        }
    }
    Ok(())
}

/// Prunes those of some pairs that have something new to learn. No two of them may share a node.
fn prune_at_once(pairs: &mut [Pair<'_>], lives: &mut [Live], meter: &Meter<'_>) -> Limited<()> {
    let stale: Vec<_> = pairs.iter_mut().filter(|pair| pair.is_stale(lives)).collect();
    let mut unclaimed: Vec<_> = lives.iter_mut().map(Some).collect();
    let mut jobs = Vec::new();
    for pair in stale {
        let lives = pair.nodes.map(|node| unclaimed[node].take().expect("a node is in one pair of a matching"));
        jobs.push((pair, lives));
    }
    jobs.into_par_iter().try_for_each(|(pair, lives)| pair.prune(lives, meter))
}

/// Applies [`steady::unfollowed`] to every node, and tells whether that ruled out any move.
fn prune_steady_nodes(lives: &mut [Live], meter: &Meter<'_>) -> Limited<bool> {
    let unfollowed = (0..lives.len()).into_par_iter().map(|node| steady::unfollowed(node, lives, meter));
    let unfollowed = unfollowed.collect::<Limited<Vec<_>>>()?;
    for (live, unfollowed) in lives.iter_mut().zip(&unfollowed) {
        live.retain(|index| unfollowed.binary_search(&index).is_err(), meter)?;
    }
    Ok(unfollowed.iter().any(|moves| !moves.is_empty()))
}

/// The pairs in which one node reads the other, in groups that share no node and so can be pruned at once.
fn matchings(lives: &[Live]) -> Vec<Vec<[usize; 2]>> {
    let mut pairs = BTreeSet::new();
    for (node, live) in lives.iter().enumerate() {
        pairs.extend(live.views.iter().map(|view| [node.min(view.node), node.max(view.node)]));
    }
    let mut matchings: Vec<Vec<[usize; 2]>> = Vec::new();
    let mut groups_of_node = vec![BTreeSet::new(); lives.len()];
    for pair in pairs {
        let is_free = |group: &usize| pair.iter().all(|&node| !groups_of_node[node].contains(group));
        let group = (0..matchings.len()).find(is_free).unwrap_or(matchings.len());
        if group == matchings.len() {
            matchings.push(Vec::new());
        }
        matchings[group].push(pair);
        for node in pair {
            groups_of_node[node].insert(group);
        }
    }
    matchings
}

fn steps(system: &System<'_>, [p, q]: [usize; 2], idling: Idling) -> PairSteps {
    let fair = idling == Idling::Tracked;
    match system.task.scheduler {
        Scheduler::Central => PairSteps { alone: true, together: false, fair },
        Scheduler::Distributed => PairSteps { alone: true, together: true, fair },
        Scheduler::LocallyCentral => PairSteps { alone: true, together: !system.are_adjacent(p, q), fair },
        // Each node moves or idles in every step. Where idling is not a move, the other is seen to act alone.
        Scheduler::Synchronous => PairSteps { alone: idling == Idling::Ignored, together: true, fair },
    }
}
