//! Pruning by pairs: finds the moves that a run might make infinitely often.
//!
//! Such moves lie on a cycle of configurations. With all nodes forgotten but two neighbours, it is
//! still a cycle. So a move that lies on no cycle of some pair is made only finitely often, and is
//! deleted. That breaks other cycles, and so on until nothing changes. What is left is *live*.

mod cache;
mod condition;
mod live;
mod pair;
mod program;
mod steady;
mod table;

use rayon::prelude::*;
use stabcheck_ground::Term;
use stabcheck_lang::{Fairness, Scheduler};

pub use self::cache::Cache;
pub use self::live::Live;
use self::pair::{Detail, Pair};
use self::program::Reader;
pub use self::program::{Idling, View};
use crate::components::Steps;
use stabcheck_sat::meter::{Held, Limited, Meter};
use stabcheck_sat::system::System;
use stabcheck_sat::terms::digits;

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
    let mut reader = Reader::new(system, meter)?;
    let nodes = 0..system.ground.nodes.len();
    let neighborhoods = nodes.map(|node| reader.neighborhood(node, region)).collect::<Limited<Vec<_>>>()?;
    let tables = cache.tables(&reader, &neighborhoods, idling, meter)?;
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
    let mut rounds = Vec::new();
    for matching in matchings(&pruned.lives) {
        let pair = |nodes| Pair::new(nodes, &pruned.lives, steps(system, nodes, idling), detail, meter);
        rounds.push(matching.into_iter().map(pair).collect::<Limited<Vec<_>>>()?);
    }
    while !pruned.is_empty() {
        let is_stale = rounds.iter().flatten().any(|pair| pair.is_stale(&pruned.lives));
        if !is_stale && !prune_steady_nodes(&mut pruned.lives, meter)? {
            break;
        }
        for round in &mut rounds {
            let stale: Vec<_> = round.iter_mut().filter(|pair| pair.is_stale(&pruned.lives)).collect();
            let mut lives: Vec<_> = pruned.lives.iter_mut().map(Some).collect();
            let mut take = |node: usize| lives[node].take().expect("a node is in one pair of a matching");
            let work: Vec<_> = stale.into_iter().map(|pair| (pair.nodes.map(&mut take), pair)).collect();
            work.into_par_iter().try_for_each(|(lives, pair)| pair.prune(lives, meter))?;
        }
    }
    Ok(())
}

/// Applies [`steady::unfollowed`] to every node, and tells whether that ruled out any move.
fn prune_steady_nodes(lives: &mut [Live], meter: &Meter<'_>) -> Limited<bool> {
    let unfollowed = (0..lives.len()).into_par_iter().map(|node| steady::unfollowed(node, lives, meter));
    let unfollowed = unfollowed.collect::<Limited<Vec<_>>>()?;
    for (live, unfollowed) in lives.iter_mut().zip(&unfollowed) {
        live.restrict(None, |index| if unfollowed.binary_search(&index).is_ok() { &[0] } else { &[1] }, meter)?;
    }
    Ok(unfollowed.iter().any(|moves| !moves.is_empty()))
}

/// The pairs in which one node reads the other, in groups that share no node and so can be pruned at once.
fn matchings(lives: &[Live]) -> Vec<Vec<[usize; 2]>> {
    let read = lives.iter().enumerate().flat_map(|(p, live)| live.views.iter().map(move |view| (p, view.node)));
    let mut pairs: Vec<_> = read.map(|(p, q)| [p.min(q), p.max(q)]).collect();
    pairs.sort_unstable();
    pairs.dedup();
    let mut matchings: Vec<Vec<[usize; 2]>> = Vec::new();
    let mut groups_of_node = vec![std::collections::BTreeSet::new(); lives.len()];
    for pair in pairs {
        let is_free = |group: &usize| pair.iter().all(|&node| !groups_of_node[node].contains(group));
        let group = (0..matchings.len()).find(is_free).unwrap_or(matchings.len());
        matchings.resize(matchings.len().max(group + 1), Vec::new());
        matchings[group].push(pair);
        for node in pair {
            groups_of_node[node].insert(group);
        }
    }
    matchings
}

fn steps(system: &System<'_>, [p, q]: [usize; 2], idling: Idling) -> Steps {
    let fair = idling == Idling::Tracked;
    match system.task.scheduler {
        Scheduler::Central => Steps { alone: true, together: false, fair },
        Scheduler::Distributed => Steps { alone: true, together: true, fair },
        Scheduler::LocallyCentral => Steps { alone: true, together: !system.are_adjacent(p, q), fair },
        // Each node moves or idles in every step. Where idling is not a move, the other is seen to act alone.
        Scheduler::Synchronous => Steps { alone: idling == Idling::Ignored, together: true, fair },
    }
}
