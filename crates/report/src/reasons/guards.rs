//! Why each rule of a node is enabled or not.

use serde::Serialize;
use stabcheck_lang::model::RuleId;

use super::explain::Explainer;
use super::lines::{Line, Reason, lines};

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Guard {
    /// Nothing, if the guard fails.
    pub holds: Option<bool>,
    pub lines: Vec<Line>,
}

impl Explainer<'_> {
    /// One for each rule, at the scope's node.
    pub fn guards(&mut self) -> Vec<Guard> {
        (0..self.names.instance.protocol.rules.len()).map(|rule| self.guard(RuleId(rule))).collect()
    }

    fn guard(&mut self, id: RuleId) -> Guard {
        let protocol = &self.names.instance.protocol;
        let rule = &protocol.rules[id.0];
        // `else`, `priority` and `crossover` put other rules' guards into this one.
        let attributed = |reason: Reason| match protocol.rules.iter().find(|other| reason.is_within(other.span)) {
            Some(other) if !reason.is_within(rule.span) => {
                Reason::under(format!("in the guard of {}", other.name), vec![reason])
            }
            _ => reason,
        };
        let holds = self.scope.holds(&rule.guard).ok();
        let mut reasons: Vec<_> = self.reasons(&rule.guard).into_iter().map(attributed).collect();
        if let Some(holds) = holds.filter(|_| reasons.is_empty()) {
            reasons.push(Reason::remark(self.unwritten_guard(id, holds)));
        }
        Guard { holds, lines: lines(&reasons, &protocol.sources) }
    }

    /// The reason for a guard in which the user has written nothing that could be quoted.
    fn unwritten_guard(&self, rule: RuleId, holds: bool) -> &'static str {
        let protocol = &self.names.instance.protocol;
        match holds {
            false if protocol.is_byzantine(&[rule]) => "the node is correct",
            false if protocol.is_read(rule) => "it has no stale copy to renew",
            true if protocol.is_read(rule) => "it has a stale copy to renew",
            false => "its guard is false",
            true => "its guard is true",
        }
    }
}
