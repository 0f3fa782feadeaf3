//! What depends on a ghost. Only ghosts may, so that history cannot change what a protocol does.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::Diagnostic;
use crate::model::{Expr, ExprKind, LocalId, Protocol, Span, Stmt, VariableId};

type Ghosts = BTreeSet<VariableId>;

/// The ghosts that the rules' statements let flow into each local and each variable.
pub struct GhostFlow {
    ghosts: Ghosts,
    locals: BTreeMap<LocalId, Ghosts>,
    variables: BTreeMap<VariableId, Ghosts>,
    /// The other variables that depend on a ghost, each with the read that makes it so.
    leaks: Vec<(VariableId, Span)>,
}

impl GhostFlow {
    pub fn of(protocol: &Protocol) -> Self {
        let ghosts = protocol.ghosts.iter().map(|ghost| ghost.variable).collect();
        let mut flow = Self { ghosts, locals: BTreeMap::new(), variables: BTreeMap::new(), leaks: Vec::new() };
        for rule in &protocol.rules {
            flow.block(&rule.body, &Ghosts::new(), None);
        }
        flow
    }

    /// The ghosts that an expression reads, itself or through a local.
    pub fn read_by(&self, expr: &Expr) -> Ghosts {
        let mut read = Ghosts::new();
        expr.walk(&mut |part| read.extend(self.read_just_by(part)));
        read
    }

    /// The ghosts from which a variable is set.
    pub fn sources_of(&self, variable: VariableId) -> Ghosts {
        self.variables.get(&variable).cloned().unwrap_or_default()
    }

    fn read_just_by(&self, expr: &Expr) -> Ghosts {
        match &expr.kind {
            ExprKind::Read(place) if self.ghosts.contains(&place.variable) => Ghosts::from([place.variable]),
            ExprKind::Local(local) => self.locals.get(local).cloned().unwrap_or_default(),
            _ => Ghosts::new(),
        }
    }

    fn first_read_in(&self, expr: &Expr) -> Option<Span> {
        expr.find(&|part| !self.read_just_by(part).is_empty())
    }

    /// `deciding` are the ghosts that decide whether the block runs, and `decided_at` is a read of one.
    fn block(&mut self, block: &[Stmt], deciding: &Ghosts, decided_at: Option<Span>) {
        for statement in block {
            let expressions = statement.expressions();
            let mut sources = deciding.clone();
            sources.extend(expressions.iter().flat_map(|expr| self.read_by(expr)));
            let read_at = expressions.iter().find_map(|expr| self.first_read_in(expr)).or(decided_at);
            if let Some(local) = statement.bound() {
                self.locals.entry(local).or_default().extend(&sources);
            }
            if let (Some(place), Some(span)) = (statement.written(), read_at) {
                self.variables.entry(place.variable).or_default().extend(&sources);
                if !self.ghosts.contains(&place.variable) {
                    self.leaks.push((place.variable, span));
                }
            }
            for inner in statement.blocks() {
                self.block(inner, &sources, read_at);
            }
        }
    }
}

/// The places where a ghost could change something other than a ghost.
pub fn leaks(protocol: &Protocol) -> Vec<Diagnostic> {
    const HELP: &str = "a ghost is history for the properties: a rule may read it only to set ghosts";
    if protocol.ghosts.is_empty() {
        return Vec::new();
    }
    let flow = GhostFlow::of(protocol);
    let mut errors = Vec::new();
    for span in protocol.rules.iter().filter_map(|rule| flow.first_read_in(&rule.guard)) {
        errors.push(Diagnostic::error(span, "a guard cannot read a ghost").help(HELP));
    }
    for &(variable, span) in &flow.leaks {
        let name = &protocol.variables[variable.0].name;
        errors.push(Diagnostic::error(span, format!("`{name}` would depend on a ghost")).help(HELP));
    }
    errors
}
