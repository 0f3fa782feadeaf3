//! The scheduler's module, which remembers waiting times and the last step, and the rewards.

use stabcheck_ground::Term;

use crate::error::Expressed;
use crate::export::Export;
use crate::expression::updates;
use crate::schedule::{Action, Participation};

impl Export<'_> {
    /// The body of the scheduler's module. A state with no step loops, since PRISM has no end of a run.
    pub(crate) fn scheduler(&mut self) -> Expressed<String> {
        let bound = self.schedule.fairness.bound().unwrap_or(0).min(i32::MAX as u32);
        let mut text: String =
            self.schedule.counters.values().map(|name| format!("  {name} : [0..{bound}];\n")).collect();
        text.extend(self.moved_flags().iter().map(|(_, flag)| format!("  {flag} : bool;\n")));
        text.extend(self.placeholder().map(|name| format!("  {name} : bool;\n")));
        let has_no_step = self.printer.terms.or([self.terminal, self.fails]);
        for action in self.schedule.actions.clone() {
            // Only a synchronous action could otherwise be taken with no node enabled.
            let barred = if self.schedule.moves_all { has_no_step } else { self.fails };
            let allowed = self.printer.terms.not(barred);
            let (mut guards, mut writes) = self.counter_updates(&action, bound)?;
            for (node, flag) in self.moved_flags() {
                let moved = self.moved(&action, node);
                writes.push(format!("({flag}'={})", self.printer.condition(moved)?));
            }
            if allowed != Term::TRUE || !writes.is_empty() {
                guards.insert(0, self.printer.condition(allowed)?);
                text += &format!("  [{}] {} -> {};\n", action.name, guards.join(" & "), updates(&writes));
            }
        }
        Ok(text + &format!("  [] {} -> true;\n", self.printer.condition(has_no_step)?))
    }

    /// The name of a variable that stays false, if the model would have none, which PRISM refuses.
    pub(crate) fn placeholder(&self) -> Option<&'static str> {
        let has_variable = self.printer.variables.iter().any(|variable| !variable.declaration.is_empty());
        (!has_variable && !self.has_memory()).then_some("unused")
    }

    /// Whether a state holds counters or flags beside the configuration.
    pub(crate) fn has_memory(&self) -> bool {
        !self.schedule.counters.is_empty() || !self.printer.history.is_empty()
    }

    fn moved_flags(&self) -> Vec<(usize, String)> {
        let flags = self.printer.history.iter().filter(|((_, rule), _)| rule.is_none());
        flags.map(|((node, _), flag)| (*node, flag.clone())).collect()
    }

    /// Whether a node moves in an action, where the schedule knows its movers.
    fn moved(&self, action: &Action, node: usize) -> Term {
        match action.participants.get(&node) {
            Some(Participation::Moves) => Term::TRUE,
            Some(Participation::MovesIfEnabled) => self.ground.nodes[node].enabled,
            Some(Participation::MayMove) | None => Term::FALSE,
        }
    }

    /// The guards and updates of `bounded:K`. An update cannot see who is enabled after it, so a
    /// disabled node's counters are ignored, and cleared one step late.
    fn counter_updates(&mut self, action: &Action, bound: u32) -> Expressed<(Vec<String>, Vec<String>)> {
        let mut guards = Vec::new();
        let mut writes = Vec::new();
        for (&(p, q), counter) in &self.schedule.counters {
            let waits = self.printer.condition(self.ground.nodes[p].enabled)?;
            let value = match (action.participants.contains_key(&p), action.participants.contains_key(&q)) {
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

    pub(crate) fn rewards(&mut self) -> Expressed<String> {
        let mut text = "rewards \"steps\"\n  true : 1;\nendrewards\n".to_owned();
        if self.schedule.knows_movers {
            text += "\nrewards \"moves\"\n";
            for action in &self.schedule.actions {
                let movers: Vec<_> = action.participants.keys().map(|&node| (self.moved(action, node), 1)).collect();
                let moves = self.printer.terms.sum(0, movers);
                text += &format!("  [{}] true : {};\n", action.name, self.printer.integer(moves)?);
            }
            // This keeps the list from being empty where no node can move.
            text += "  [] true : 0;\nendrewards\n";
        }
        Ok(text)
    }
}
