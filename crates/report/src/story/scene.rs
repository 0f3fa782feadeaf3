//! What the reference interpreter sees in a configuration.

use stabcheck_lang::model::RuleId;
use stabcheck_lang::{Configuration, Instance};
use stabcheck_semantics::Interpreter;

#[derive(Clone)]
pub(crate) struct Scene {
    /// For each of the protocol's marks, and last for being enabled, the nodes that have it.
    pub holders: Vec<Vec<usize>>,
    /// For each node, the rules whose guards hold.
    pub rules: Vec<Vec<RuleId>>,
}

impl Scene {
    pub fn of(instance: &Instance, interpreter: &Interpreter, configuration: &Configuration) -> Self {
        // A guard can fail only where a simulation stopped before it was needed.
        let rules = interpreter.enabled_rules(configuration);
        let rules = rules.unwrap_or_else(|_| vec![Vec::new(); instance.network.nodes()]);
        let enabled = instance.protocol.marks.len();
        let mut holders = vec![Vec::new(); enabled + 1];
        for (node, marks) in interpreter.marks(configuration).into_iter().enumerate() {
            for mark in marks.into_iter().chain((!rules[node].is_empty()).then_some(enabled)) {
                holders[mark].push(node);
            }
        }
        Self { holders, rules }
    }

    pub fn is_enabled(&self, node: usize) -> bool {
        !self.rules[node].is_empty()
    }
}
