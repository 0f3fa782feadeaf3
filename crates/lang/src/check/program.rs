//! The rules that a file runs, and how composition combines them.

use std::rc::Rc;

use crate::syntax::ast;

/// A position among the parts. The main file is the first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PartId(pub usize);

pub const MAIN: PartId = PartId(0);

/// A condition on one node, kept unexpanded so that it can be asked of any node.
pub enum Guard {
    /// A rule's own guard. That of an indexed rule holds if it does for any item.
    Written(PartId, Rc<ast::Rule>),
    /// The `when` of a composed part.
    Condition(PartId, Rc<ast::Expr>),
    Not(Rc<Guard>),
    All(Vec<Rc<Guard>>),
    Any(Vec<Rc<Guard>>),
}

#[derive(Clone)]
pub struct PlacedRule {
    pub part: PartId,
    pub written: Rc<ast::Rule>,
    /// With its part's prefix.
    pub name: String,
    pub layer: usize,
    /// What `else` and composition demand beside its own guard, the innermost first.
    pub gates: Vec<Rc<Guard>>,
}

impl PlacedRule {
    pub fn guard(&self) -> Rc<Guard> {
        let own = Rc::new(Guard::Written(self.part, self.written.clone()));
        Rc::new(Guard::All(self.gates.iter().rev().cloned().chain([own]).collect()))
    }
}

/// The rules that a file runs.
#[derive(Clone, Default)]
pub struct RuleSet {
    /// In order of their layers.
    pub rules: Vec<PlacedRule>,
    /// A node is enabled when one of these holds.
    pub enabling: Vec<Rc<Guard>>,
}

impl RuleSet {
    pub fn enabled(&self) -> Rc<Guard> {
        Rc::new(Guard::Any(self.enabling.clone()))
    }

    /// It leaves [`Self::enabling`] to the caller.
    fn only_when(mut self, gate: &Rc<Guard>) -> Self {
        for rule in &mut self.rules {
            rule.gates.push(gate.clone());
        }
        self
    }

    /// Its rules are enabled only where the condition holds.
    pub fn when(self, condition: Rc<Guard>) -> Self {
        let enabling = vec![Rc::new(Guard::All(vec![condition.clone(), self.enabled()]))];
        Self { enabling, ..self.only_when(&condition) }
    }

    /// Both, with the other's layers after these.
    pub fn then(mut self, other: Self) -> Self {
        let layers = self.rules.last().map_or(0, |rule| rule.layer + 1);
        self.rules.extend(other.rules.into_iter().map(|rule| PlacedRule { layer: rule.layer + layers, ..rule }));
        self.enabling.extend(other.enabling);
        self
    }

    /// The other runs only where this is disabled, so the two can share their layers.
    pub fn over(mut self, other: Self) -> Self {
        let other = other.only_when(&Rc::new(Guard::Not(self.enabled())));
        self.rules.extend(other.rules);
        self.rules.sort_by_key(|rule| rule.layer);
        self.enabling.extend(other.enabling);
        self
    }

    pub fn crossover(weak: Self, strong: Self) -> Self {
        Self { enabling: Vec::new(), ..weak.only_when(&strong.enabled()) }.then(strong)
    }
}
