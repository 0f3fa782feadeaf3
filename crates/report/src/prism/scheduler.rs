//! The scheduler: an action for each set of nodes that may move together, and a module for what it remembers.

use std::collections::BTreeMap;

use stabcheck_ground::Term;
use stabcheck_lang::{Fairness, Scheduler};
use stabcheck_network::Network;

use super::commands::{MAX_COMMANDS, too_many_commands, updates};
use super::names::Names;
use super::{Export, Expressed};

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

pub struct Schedule {
    pub scheduler: Scheduler,
    pub fairness: Fairness,
    pub actions: Vec<Action>,
    /// Whether the action and the configuration tell who moves.
    pub knows_movers: bool,
    /// Under `bounded:K`, for `p` and `q`: how often `q` has moved while `p` waited.
    pub counters: BTreeMap<(usize, usize), String>,
}

impl Schedule {
    pub fn new(network: &Network, scheduler: Scheduler, fairness: Fairness, names: &mut Names) -> Expressed<Self> {
        let nodes = network.nodes();
        let counts = matches!(fairness, Fairness::Bounded(_)) && scheduler != Scheduler::Synchronous;
        let knows_movers =
            scheduler != Scheduler::Distributed || nodes <= LISTED_NODES || counts || fairness == Fairness::Random;
        if (counts || !knows_movers) && nodes * nodes > MAX_COMMANDS {
            return too_many_commands();
        }
        let set = |set: Vec<usize>| {
            let name = set.iter().fold("move".to_owned(), |name, node| format!("{name}_{node}"));
            (name, set.into_iter().map(|node| (node, Role::Moves)).collect())
        };
        // Naming the lowest mover rules out the empty set, with only n actions.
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
            (0..nodes).filter(|_| counts).flat_map(|p| (0..nodes).filter(move |&q| q != p).map(move |q| (p, q)));
        let counters = pairs.map(|(p, q)| ((p, q), names.fresh(&format!("waited_{p}_{q}")))).collect();
        Ok(Self { scheduler, fairness, actions, knows_movers, counters })
    }

    pub fn is_random(&self) -> bool {
        self.fairness == Fairness::Random
    }
}

/// The non-empty sets in which no two nodes clash.
fn sets(nodes: usize, clash: impl Fn(usize, usize) -> bool) -> Expressed<Vec<Vec<usize>>> {
    let mut sets = vec![Vec::new()];
    for node in 0..nodes {
        let fitting = sets.iter().filter(|set| !set.iter().any(|&other| clash(node, other)));
        let longer: Vec<_> = fitting.map(|set| [&set[..], &[node]].concat()).collect();
        sets.extend(longer);
        if sets.len() > MAX_COMMANDS {
            return too_many_commands();
        }
    }
    Ok(sets.split_off(1))
}

impl Export<'_> {
    /// The body of the scheduler's module. A state with no step loops, since PRISM has no end of a run.
    pub(super) fn scheduler(&mut self) -> Expressed<String> {
        let bound = if let Fairness::Bounded(bound) = self.schedule.fairness { bound.min(i32::MAX as u32) } else { 0 };
        let mut text: String =
            self.schedule.counters.values().map(|name| format!("  {name} : [0..{bound}];\n")).collect();
        text.extend(self.moved_flags().iter().map(|(_, flag)| format!("  {flag} : bool;\n")));
        text.extend(self.placeholder().map(|name| format!("  {name} : bool;\n")));
        let halted = self.printer.terms.or([self.terminal, self.stuck]);
        for action in self.schedule.actions.clone() {
            // Only a synchronous action could otherwise be taken with no node enabled.
            let barred = if self.schedule.scheduler == Scheduler::Synchronous { halted } else { self.stuck };
            let allowed = self.printer.terms.not(barred);
            let (mut guards, mut writes) = self.count(&action, bound)?;
            for (node, flag) in self.moved_flags() {
                let moved = self.moved(&action, node);
                writes.push(format!("({flag}'={})", self.printer.condition(moved)?));
            }
            if allowed != Term::TRUE || !writes.is_empty() {
                guards.insert(0, self.printer.condition(allowed)?);
                text += &format!("  [{}] {} -> {};\n", action.name, guards.join(" & "), updates(&writes));
            }
        }
        Ok(text + &format!("  [] {} -> true;\n", self.printer.condition(halted)?))
    }

    /// The name of a variable that stays false, if the model would have none, which PRISM refuses.
    pub(super) fn placeholder(&self) -> Option<&'static str> {
        let has_variable = self.printer.variables.iter().any(|variable| !variable.declaration.is_empty());
        (!has_variable && !self.has_memory()).then_some("unused")
    }

    /// Whether a state holds counters or flags beside the configuration.
    pub(super) fn has_memory(&self) -> bool {
        !self.schedule.counters.is_empty() || !self.printer.history.is_empty()
    }

    fn moved_flags(&self) -> Vec<(usize, String)> {
        let flags = self.printer.history.iter().filter(|((_, rule), _)| rule.is_none());
        flags.map(|((node, _), flag)| (*node, flag.clone())).collect()
    }

    /// Whether a node moves in an action, where the schedule knows its movers.
    fn moved(&self, action: &Action, node: usize) -> Term {
        match action.roles.get(&node) {
            Some(Role::Moves) => Term::TRUE,
            Some(Role::MovesIfEnabled) => self.ground.nodes[node].enabled,
            Some(Role::MayMove) | None => Term::FALSE,
        }
    }

    /// The guards and updates of `bounded:K`. An update cannot see who is enabled after it, so a
    /// disabled node's counters are ignored, and cleared one step late.
    fn count(&mut self, action: &Action, bound: u32) -> Expressed<(Vec<String>, Vec<String>)> {
        let (mut guards, mut writes) = (Vec::new(), Vec::new());
        for (&(p, q), counter) in &self.schedule.counters {
            let waits = self.printer.condition(self.ground.nodes[p].enabled)?;
            let value = match (action.roles.contains_key(&p), action.roles.contains_key(&q)) {
                (true, _) => "0".to_owned(),
                (false, false) => format!("({waits} ? {counter} : 0)"),
                (false, true) => {
                    guards.push(format!("(!{waits} | {counter}<{bound})"));
                    format!("({waits} ? {counter}+1 : 0)")
                }
            };
            writes.push(format!("({counter}'={value})"));
        }
        Ok((guards, writes))
    }

    pub(super) fn rewards(&mut self) -> Expressed<String> {
        let mut text = "rewards \"steps\"\n  true : 1;\nendrewards\n".to_owned();
        if self.schedule.knows_movers {
            text += "\nrewards \"moves\"\n";
            for action in &self.schedule.actions {
                let movers: Vec<_> = action.roles.keys().map(|&node| (self.moved(action, node), 1)).collect();
                let moves = self.printer.terms.sum(0, movers);
                text += &format!("  [{}] true : {};\n", action.name, self.printer.integer(moves)?);
            }
            // This keeps the list from being empty where no node can move.
            text += "  [] true : 0;\nendrewards\n";
        }
        Ok(text)
    }
}
