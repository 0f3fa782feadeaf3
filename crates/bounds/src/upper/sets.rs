//! For each cluster, a set that has its nodes' states in every configuration from the end of some round on.

use std::collections::BTreeSet;

use stabcheck_diagram::{Diagram, TRUE};
use stabcheck_ground::Term;
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_sat::terms::conjuncts;

use super::allowed::Allowed;
use super::clusters::{Clusters, Dependencies, is_subset, without};
use super::levels::Order;
use super::moves::{self, NodeMoves};
use super::store::{Direction, Hidden, Store};
use crate::wait::Wait;

/// The effort that a node's steps may take in an order before another order is tried.
const EFFORT_FOR_A_NODE: u64 = 4_000_000;
/// With the levels by variable, a diagram may grow exponentially with the nodes that it reads.
const MOST_NODES_BY_VARIABLE: usize = 5;

pub struct Sets<'a> {
    wait: &'a Wait<'a>,
    pub dependencies: Dependencies,
    pub clusters: Clusters,
    pub store: Store<'a>,
    /// For each node, what it may do in a step.
    steps: Vec<Diagram>,
    /// For each cluster.
    pub sets: Vec<Diagram>,
    /// For each cluster, whether its set shrank in the last round.
    has_shrunk: Vec<bool>,
    /// The sets after the present round, of the clusters that have been through it.
    next: Vec<Diagram>,
    /// The rounds that have ended.
    pub rounds: u64,
}

impl<'a> Sets<'a> {
    /// The sets before any round has ended, if this much effort finds them.
    pub fn new(wait: &'a Wait<'a>, width: usize, effort: u64, meter: &'a Meter<'a>) -> Limited<Self> {
        let dependencies = Dependencies::new(&wait.system);
        let clusters = Clusters::new(&dependencies, width)?;
        let (mut store, steps) = in_a_good_order(wait, &dependencies, &clusters, effort, meter)?;
        store.allow(effort);
        let count = clusters.members.len();
        let has_shrunk = vec![true; count];
        let mut sets = Self {
            wait,
            dependencies,
            clusters,
            store,
            steps,
            sets: vec![TRUE; count],
            has_shrunk,
            next: Vec::new(),
            rounds: 0,
        };
        if wait.later.is_some() {
            sets.keep_reachable(wait.starts())?;
        }
        sets.sets = sets.where_holds(wait.outside)?;
        sets.keep_reachable(wait.later.unwrap_or(wait.first))?;
        Ok(sets)
    }

    /// Each set, less the states that break a conjunct of the predicate which reads only its cluster.
    fn where_holds(&mut self, predicate: Term) -> Limited<Vec<Diagram>> {
        let system = &self.wait.system;
        let mut sets = self.sets.clone();
        for conjunct in conjuncts(&system.ground.terms, predicate) {
            let Some(support) = self.dependencies.support(system, conjunct) else { continue };
            for (set, members) in sets.iter_mut().zip(&self.clusters.members) {
                if is_subset(&support, members) {
                    let holds = self.store.of_term(conjunct)?;
                    *set = self.store.forest.and(*set, holds);
                }
            }
        }
        self.store.forest.check()?;
        Ok(sets)
    }

    /// Keeps the states that a run within the sets can reach from where a predicate holds. Each set grows until it
    /// has all that its steps lead to, while the other nodes are in theirs.
    fn keep_reachable(&mut self, first: Term) -> Limited<()> {
        let seeds = self.where_holds(first)?;
        let mut bounds = std::mem::replace(&mut self.sets, seeds);
        let mut waiting: BTreeSet<_> = (0..bounds.len()).collect();
        while let Some(cluster) = waiting.pop_first() {
            if self.sets[cluster] == bounds[cluster] {
                continue;
            }
            self.tidy(bounds.iter_mut());
            let steps = self.steps_of(cluster);
            let had_all = self.turns_are(cluster, true);
            let from = self.store.forest.and(self.sets[cluster], had_all);
            let reached = self.store.reach(Direction::Forward, steps, from, bounds[cluster])?;
            let reached = self.store.hide(reached, Hidden::Turns);
            self.store.forest.check()?;
            if reached != self.sets[cluster] {
                self.sets[cluster] = reached;
                waiting.extend(&self.clusters.overlapping[cluster]);
            }
        }
        Ok(())
    }

    /// Moves on by one round, and tells whether any set shrank. After a limit, the next call goes on from there.
    pub fn next_round(&mut self) -> Limited<bool> {
        for cluster in self.next.len()..self.sets.len() {
            self.tidy(std::iter::empty());
            let may_shrink = self.clusters.overlapping[cluster].iter().any(|&other| self.has_shrunk[other]);
            let next = if may_shrink { self.after_round(cluster)? } else { self.sets[cluster] };
            self.next.push(next);
        }
        let mut next = self.next.clone();
        self.make_consistent(&mut next)?;
        self.next.clear();
        self.has_shrunk = next.iter().zip(&self.sets).map(|(next, set)| next != set).collect();
        self.sets = next;
        self.rounds += 1;
        Ok(self.has_shrunk.contains(&true))
    }

    /// What a cluster's steps reach once all its nodes have had all their turns.
    fn after_round(&mut self, cluster: usize) -> Limited<Diagram> {
        let set = self.sets[cluster];
        let steps = self.steps_of(cluster);
        let had_none = self.turns_are(cluster, false);
        let had_all = self.turns_are(cluster, true);
        let from = self.store.forest.and(set, had_none);
        let reached = self.store.reach(Direction::Forward, steps, from, set)?;
        let next = self.store.and_hide(reached, had_all, Hidden::Turns);
        self.store.forest.check()?;
        Ok(next)
    }

    /// That every turn of the cluster's nodes has been had, or that none has.
    fn turns_are(&mut self, cluster: usize, had: bool) -> Diagram {
        let mut all = TRUE;
        for &node in self.clusters.members[cluster].iter().rev() {
            for &turn in &self.wait.turns_of[node] {
                let is = self.store.forest.is(self.store.levels.of_turn[turn], had.into());
                all = self.store.forest.and(all, is);
            }
        }
        all
    }

    /// The steps of a cluster's nodes together.
    fn steps_of(&mut self, cluster: usize) -> Diagram {
        let steps = self.clusters.members[cluster].iter().map(|&node| self.steps[node]).collect();
        self.together(cluster, steps)
    }

    /// The same, given some steps for each of its nodes.
    pub fn together(&mut self, cluster: usize, mut steps: Vec<Diagram>) -> Diagram {
        let members = self.clusters.members[cluster].clone();
        for (&node, steps) in members.iter().zip(&mut steps) {
            *steps = self.seen_in(cluster, node, *steps);
        }
        moves::together(&mut self.store, self.wait, &members, &steps)
    }

    /// A node's steps, for some states of its neighbours outside the cluster that the sets allow. Those neighbours
    /// are hidden one at a time, each with the sets that speak of it, so that no diagram has them all.
    pub fn seen_in(&mut self, cluster: usize, node: usize, mut steps: Diagram) -> Diagram {
        let members = &self.clusters.members;
        let strangers = without(&self.dependencies.views[node], &members[cluster]);
        let mut unused = self.clusters.overlapping[cluster].clone();
        for &stranger in &strangers {
            let mut context = TRUE;
            for other in unused.extract_if(.., |other| members[*other].contains(&stranger)) {
                let unseen = without(&without(&members[other], &members[cluster]), &strangers);
                let seen = self.store.hide(self.sets[other], Hidden::StatesOf(unseen));
                context = self.store.forest.and(context, seen);
            }
            steps = self.store.and_hide(steps, context, Hidden::StatesOf(vec![stranger]));
        }
        steps
    }

    /// Drops from each of the next sets the states that an overlapping one rules out.
    fn make_consistent(&mut self, next: &mut [Diagram]) -> Limited<()> {
        let members = &self.clusters.members;
        let mut shrunk: BTreeSet<_> = (0..next.len()).filter(|&cluster| next[cluster] != self.sets[cluster]).collect();
        while let Some(cluster) = shrunk.pop_first() {
            for &other in &self.clusters.overlapping[cluster] {
                let shared =
                    self.store.hide(next[cluster], Hidden::StatesOf(without(&members[cluster], &members[other])));
                let narrower = self.store.forest.and(next[other], shared);
                self.store.forest.check()?;
                if narrower != next[other] {
                    next[other] = narrower;
                    shrunk.insert(other);
                }
            }
        }
        Ok(())
    }

    /// Now and then drops all diagrams but its own and these.
    pub fn tidy<'d>(&'d mut self, kept: impl Iterator<Item = &'d mut Diagram>) {
        self.store.tidy(kept.chain(&mut self.steps).chain(&mut self.sets).chain(&mut self.next));
    }

    /// The configurations that all the sets allow.
    pub fn allowed(&self) -> Allowed {
        Allowed::new(&self.store, &self.sets)
    }
}

/// A store and each node's steps in it. Small diagrams for the steps are a good sign that the sets will be small too.
fn in_a_good_order<'a>(
    wait: &'a Wait<'a>,
    dependencies: &Dependencies,
    clusters: &Clusters,
    effort: u64,
    meter: &'a Meter<'a>,
) -> Limited<(Store<'a>, Vec<Diagram>)> {
    let attempt = |order, effort| {
        let mut store = Store::new(wait, dependencies, order, meter)?;
        store.allow(effort);
        let mut steps = Vec::new();
        for node in 0..wait.nodes() {
            let moves = NodeMoves::new(&mut store, wait, dependencies, node)?.with_turns(&mut store, wait, node)?;
            steps.push(moves.steps(&mut store, wait, node)?);
        }
        Limited::Ok((store, steps))
    };
    let trial = EFFORT_FOR_A_NODE * wait.nodes() as u64;
    if clusters.members.iter().all(|members| members.len() <= MOST_NODES_BY_VARIABLE)
        && let Ok(found) = attempt(Order::ByNode, trial).or_else(|_| attempt(Order::ByVariable, trial))
    {
        return Ok(found);
    }
    attempt(Order::ByNode, effort)
}
