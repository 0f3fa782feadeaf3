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
pub enum Participation {
    Moves,
    MayMove,
    MovesIfEnabled,
}

#[derive(Clone)]
pub struct Action {
    pub name: String,
    pub participants: BTreeMap<usize, Participation>,
}

impl Action {
    fn of_set(set: Vec<usize>) -> Self {
        let numbers: String = set.iter().map(|node| format!("_{node}")).collect();
        let participants = set.into_iter().map(|node| (node, Participation::Moves)).collect();
        Self { name: format!("move{numbers}"), participants }
    }

    /// With too many sets to list, an action names only the lowest node that moves, and each later node may join it
    /// or not. That rules out the empty set with only one action for each node.
    fn from_lowest(first: usize, nodes: usize) -> Self {
        let mut participants: BTreeMap<_, _> = (first + 1..nodes).map(|node| (node, Participation::MayMove)).collect();
        participants.insert(first, Participation::Moves);
        Self { name: format!("move_from_{first}"), participants }
    }

    fn of_all(nodes: usize) -> Self {
        let participants = (0..nodes).map(|node| (node, Participation::MovesIfEnabled)).collect();
        Self { name: "move_all".to_owned(), participants }
    }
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
        let moves_all = scheduler == Scheduler::Synchronous;
        let knows_movers = match scheduler {
            Scheduler::Central | Scheduler::LocallyCentral | Scheduler::Synchronous => true,
            Scheduler::Distributed => nodes <= LISTED_NODES || is_bounded || fairness.is_random(),
        };
        let has_counters = is_bounded && !moves_all;
        if (has_counters || !knows_movers) && nodes * nodes > MAX_UPDATES {
            return too_many_updates();
        }
        let adjacent = |p: usize, q: usize| network.outs[p].contains(&q) || network.ins[p].contains(&q);
        let mut actions: Vec<_> = match scheduler {
            Scheduler::Central => (0..nodes).map(|node| Action::of_set(vec![node])).collect(),
            Scheduler::Distributed if !knows_movers => {
                (0..nodes).map(|first| Action::from_lowest(first, nodes)).collect()
            }
            Scheduler::Distributed => sets(nodes, |_, _| false)?.into_iter().map(Action::of_set).collect(),
            Scheduler::LocallyCentral => sets(nodes, adjacent)?.into_iter().map(Action::of_set).collect(),
            Scheduler::Synchronous => vec![Action::of_all(nodes)],
        };
        for action in &mut actions {
            action.name = names.fresh(&action.name);
        }
        let mut counters = BTreeMap::new();
        for waiting in (0..nodes).filter(|_| has_counters) {
            for mover in (0..nodes).filter(|&mover| mover != waiting) {
                counters.insert((waiting, mover), names.fresh(&format!("waited_{waiting}_{mover}")));
            }
        }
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
