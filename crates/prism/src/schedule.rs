//! The scheduler's choices: a PRISM action for each set of nodes that may move together.

use std::collections::BTreeMap;

use stabcheck_lang::{Fairness, Scheduler};
use stabcheck_network::Network;

use crate::error::{Expressed, MAX_UPDATES, too_many_updates};
use crate::names::Names;

/// Up to this size the distributed scheduler's sets are listed, even if its fairness does not need that.
pub const LISTED_NODES: usize = 8;

/// What a node does in an action that it takes part in.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Moves,
    MayMove,
    MovesIfEnabled,
}

#[derive(Clone)]
pub struct Action {
    pub name: String,
    pub roles: BTreeMap<usize, Role>,
}

/// Which runs count as fair, where the properties must say so in LTL.
#[derive(Clone, Copy)]
pub enum FairRuns {
    Weak,
    Strong,
}

pub struct Schedule {
    pub scheduler: Scheduler,
    /// Under `random` the model is a DTMC.
    pub fairness: Fairness,
    pub actions: Vec<Action>,
    /// Whether every enabled node moves in every step, so that no node can be starved.
    pub moves_all: bool,
    pub fair_runs: Option<FairRuns>,
    /// Whether the action and the configuration tell which nodes move.
    pub knows_movers: bool,
    /// Under `bounded:K`, for `p` and `q`: how often `q` has moved while `p` waited.
    pub counters: BTreeMap<(usize, usize), String>,
}

impl Schedule {
    pub fn new(network: &Network, scheduler: Scheduler, fairness: Fairness, names: &mut Names) -> Expressed<Self> {
        let nodes = network.nodes();
        let is_bounded = fairness.bound().is_some();
        let fair_runs = match fairness {
            Fairness::Weak => Some(FairRuns::Weak),
            Fairness::Strong => Some(FairRuns::Strong),
            Fairness::Unfair | Fairness::Bounded(_) | Fairness::Random => None,
        };
        let (moves_all, knows_movers) = match scheduler {
            Scheduler::Central | Scheduler::LocallyCentral => (false, true),
            Scheduler::Distributed => (false, nodes <= LISTED_NODES || is_bounded || fairness.is_random()),
            Scheduler::Synchronous => (true, true),
        };
        let has_counters = is_bounded && !moves_all;
        if (has_counters || !knows_movers) && nodes * nodes > MAX_UPDATES {
            return too_many_updates();
        }
        let set = |set: Vec<usize>| {
            let name = set.iter().fold("move".to_owned(), |name, node| format!("{name}_{node}"));
            (name, set.into_iter().map(|node| (node, Role::Moves)).collect())
        };
        // With too many sets to list, an action names only the lowest node that moves, and each later
        // node may join it or not. That rules out the empty set with only n actions.
        let lowest = |first: usize| {
            let role = |node| (node, if node == first { Role::Moves } else { Role::MayMove });
            (format!("move_from_{first}"), (first..nodes).map(role).collect())
        };
        let adjacent = |p: usize, q: usize| network.outs[p].contains(&q) || network.ins[p].contains(&q);
        let actions: Vec<(String, BTreeMap<_, _>)> = match scheduler {
            Scheduler::Central => (0..nodes).map(|node| set(vec![node])).collect(),
            Scheduler::Distributed if !knows_movers => (0..nodes).map(lowest).collect(),
            Scheduler::Distributed => sets(nodes, |_, _| false)?.into_iter().map(set).collect(),
            Scheduler::LocallyCentral => sets(nodes, adjacent)?.into_iter().map(set).collect(),
            Scheduler::Synchronous => {
                vec![("move_all".to_owned(), (0..nodes).map(|p| (p, Role::MovesIfEnabled)).collect())]
            }
        };
        let actions = actions.into_iter().map(|(name, roles)| Action { name: names.fresh(&name), roles }).collect();
        let pairs =
            (0..nodes).filter(|_| has_counters).flat_map(|p| (0..nodes).filter(move |&q| q != p).map(move |q| (p, q)));
        let counters = pairs.map(|(p, q)| ((p, q), names.fresh(&format!("waited_{p}_{q}")))).collect();
        Ok(Self { scheduler, fairness, actions, moves_all, fair_runs, knows_movers, counters })
    }
}

/// The non-empty sets in which no two nodes clash.
fn sets(nodes: usize, clash: impl Fn(usize, usize) -> bool) -> Expressed<Vec<Vec<usize>>> {
    let mut sets = vec![Vec::new()];
    for node in 0..nodes {
        let fitting = sets.iter().filter(|set| !set.iter().any(|&other| clash(node, other)));
        let longer: Vec<_> = fitting.map(|set| [&set[..], &[node]].concat()).collect();
        sets.extend(longer);
        if sets.len() > MAX_UPDATES {
            return too_many_updates();
        }
    }
    Ok(sets.split_off(1))
}
