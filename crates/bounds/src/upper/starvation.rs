//! Rules out starvation in a protocol that need not fall silent.
//!
//! A round that never ends has a *victim*, which from some time on is enabled and never moves. What the others do
//! infinitely often lies on a cycle of each cluster's steps. So a move on no such cycle is deleted, which breaks other
//! cycles, and so on. If no move is left for any victim, every round ends. This is the proof's pruning, on clusters
//! of any width.

use std::collections::BTreeSet;

use stabcheck_diagram::{Diagram, FALSE};
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_verdict::PruningLimit;

use super::clusters::{is_subset, without};
use super::moves::NodeMoves;
use super::sets::Sets;
use super::store::{Direction, Hidden};
use crate::ends::{Ends, Narrower};
use crate::wait::Wait;

pub struct Starvation<'a> {
    wait: &'a Wait<'a>,
    meter: &'a Meter<'a>,
    width: usize,
    /// The nodes before this one cannot starve.
    victim: usize,
    attempt: Option<Attempt<'a>>,
}

/// The pruning at one width.
struct Attempt<'a> {
    sets: Sets<'a>,
    width: usize,
    /// The moves that are left whoever the victim is, once they are known.
    general: Option<Vec<NodeMoves>>,
    /// For each node, the moves that are left for now.
    live: Vec<NodeMoves>,
    /// The clusters in which some node has lost a move since they were last pruned.
    stale: BTreeSet<usize>,
}

impl<'a> Starvation<'a> {
    pub fn new(wait: &'a Wait<'a>, meter: &'a Meter<'a>) -> Self {
        Self { wait, meter, width: 0, victim: 0, attempt: None }
    }
}

impl Narrower for Starvation<'_> {
    fn is_needed(&self, ends: &Ends) -> bool {
        ends.hinges_on_starvation()
    }

    fn work(&mut self, ends: &mut Ends, effort: u64) -> Limited<()> {
        let attempt = match &mut self.attempt {
            Some(attempt) => attempt,
            None => self.attempt.insert(Attempt::new(self.wait, self.width, effort, self.meter)?),
        };
        attempt.sets.store.allow(effort);
        while self.victim < self.wait.nodes() && attempt.rules_out(self.wait, self.victim)? {
            self.victim += 1;
        }
        if self.victim == self.wait.nodes() {
            ends.cannot_starve = true;
            return Ok(());
        }
        if attempt.sets.clusters.are_whole() {
            return Err(PruningLimit::NoBound.into());
        }
        self.attempt = None;
        self.width += 1;
        Ok(())
    }
}

impl<'a> Attempt<'a> {
    fn new(wait: &'a Wait<'a>, width: usize, effort: u64, meter: &'a Meter<'a>) -> Limited<Self> {
        let mut sets = Sets::new(wait, width, effort, meter)?;
        let live = (0..wait.nodes()).map(|node| NodeMoves::new(&mut sets.store, wait, &sets.dependencies, node));
        let live = live.collect::<Limited<_>>()?;
        sets.store.forest.check()?;
        let stale = (0..sets.sets.len()).collect();
        Ok(Self { sets, width, general: None, live, stale })
    }

    /// Whether no move is left while this node starves. After a limit, the next call goes on from there.
    fn rules_out(&mut self, wait: &Wait<'_>, victim: usize) -> Limited<bool> {
        if self.general.is_none() {
            self.prune(wait)?;
            self.general = Some(self.live.clone());
        }
        if self.stale.is_empty() {
            self.live = self.general.clone().expect("it was just found");
            let enabled = self.sets.store.of_term(wait.turns[victim].enabled)?;
            let stays = self.sets.store.forest.and(self.live[victim].stays, enabled);
            self.sets.store.forest.check()?;
            self.live[victim].choices.fill(FALSE);
            self.live[victim].stays = stays;
            self.mark_stale(victim);
        }
        self.prune(wait)?;
        Ok(self.live.iter().flat_map(|moves| &moves.choices).all(|&choice| choice == FALSE))
    }

    fn mark_stale(&mut self, node: usize) {
        self.stale.extend(&self.sets.clusters.of_node[node]);
    }

    fn prune(&mut self, wait: &Wait<'_>) -> Limited<()> {
        // Going round spreads a change to all clusters before any is pruned again.
        let mut next = 0;
        while let Some(&cluster) = self.stale.range(next..).next().or(self.stale.first()) {
            let kept = self.live.iter_mut().chain(self.general.iter_mut().flatten());
            self.sets.tidy(kept.flat_map(NodeMoves::diagrams));
            let narrowed = self.prune_cluster(wait, cluster)?;
            self.stale.remove(&cluster);
            for (node, choice, moves) in narrowed {
                self.live[node].choices[choice] = moves;
                self.mark_stale(node);
            }
            next = cluster + 1;
        }
        Ok(())
    }

    /// Each node and choice that loses some moves, with those that are left.
    fn prune_cluster(&mut self, wait: &Wait<'_>, cluster: usize) -> Limited<Vec<(usize, usize, Diagram)>> {
        let members = self.sets.clusters.members[cluster].clone();
        let steps = members.iter().map(|&node| self.live[node].steps(&mut self.sets.store, wait, node));
        let steps = steps.collect::<Limited<_>>()?;
        let steps = self.sets.together(cluster, steps);

        let mut narrowed = Vec::new();
        for &node in &members {
            let view = self.sets.dependencies.views[node].clone();
            // Among wide clusters, a node is left to those that have all its neighbours.
            if self.width > 0 && !is_subset(&view, &members) {
                continue;
            }
            for (choice, &moves) in self.live[node].choices.iter().enumerate().filter(|(_, moves)| **moves != FALSE) {
                let seen = self.sets.store.hide(moves, Hidden::SlotsOfNobody);
                let seen = self.sets.seen_in(cluster, node, seen);
                let taking = self.sets.store.forest.and(steps, seen);
                let sources = sources_on_cycles(&mut self.sets, cluster, steps, taking)?;
                let sources = self.sets.store.hide(sources, Hidden::StatesOf(without(&members, &view)));
                let left = self.sets.store.forest.and(moves, sources);
                if left != moves {
                    narrowed.push((node, choice, left));
                }
            }
        }
        self.sets.store.forest.check()?;
        Ok(narrowed)
    }
}

/// Some states of a cluster that include each from which a step of `taking` lies on a cycle of `steps`. Such a step
/// can be followed by another, and can follow one. See Emerson and Lei, "Efficient Model Checking in Fragments of the
/// Propositional Mu-Calculus".
fn sources_on_cycles(sets: &mut Sets<'_>, cluster: usize, steps: Diagram, taking: Diagram) -> Limited<Diagram> {
    let store = &mut sets.store;
    let mut kept = sets.sets[cluster];
    loop {
        let before = kept;
        for direction in [Direction::Forward, Direction::Backward] {
            let ends = store.image(direction, taking, kept);
            let ends = store.forest.and(ends, kept);
            kept = store.reach(direction, steps, ends, kept)?;
        }
        if kept == before {
            let sources = store.image(Direction::Backward, taking, kept);
            return Ok(store.forest.and(sources, kept));
        }
    }
}
