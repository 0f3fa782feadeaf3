//! Byzantine nodes: a flag at each node that never changes, and one rule that writes anything.

use super::aggregates::aggregated;
use super::problem::{CheckResult, error};
use super::program::MAIN;
use super::scope::{Mode, Scope};
use super::{Checker, Varies};
use crate::Span;
use crate::build::{all, boolean, compare, integer, make, not};
use crate::fault_model::{Byzantine, FaultModel};
use crate::model::{
    Aggregator, Clause, Comparison, Expr, ExprKind, Generator, Home, List, Mark, Place, Rule, RuleId, SELF, Sort, Stmt,
    StmtKind, Type, Variable, VariableId,
};
use crate::syntax::ast;

impl Checker<'_> {
    /// Declares the flag, if the command line or the model's `assume byzantine` asks for it.
    pub(super) fn declare_byzantine(
        &mut self,
        assumed: Option<&ast::Expr>,
        asked: &FaultModel,
        header: Span,
    ) -> CheckResult<()> {
        let written = assumed.map(|most| self.whole(most, Scope::new(MAIN, Mode::Constant))).transpose()?;
        let place =
            assumed.filter(|_| asked.byzantine.is_none() && asked.byzantine_at.is_empty()).map(|most| most.span);
        let span = place.unwrap_or(header);
        let fixed = asked.byzantine_at.len() as i64;
        let most = match (asked.byzantine.map(i64::from), written) {
            (Some(most), _) if most < fixed => {
                return Err(error(None, format!("`--byzantine {most}` is fewer than the nodes of `--byzantine-at`")));
            }
            (Some(0), _) => return Ok(()),
            (Some(most), _) => integer(most, span),
            (None, _) if fixed > 0 => integer(fixed, span),
            (None, Some(written)) => written,
            (None, None) => return Ok(()),
        };
        for (id, variable) in self.protocol.variables.iter().enumerate() {
            if variable.floor.is_some() && !self.protocol.is_ghost(VariableId(id)) {
                let message = format!("a Byzantine node could give `{}` infinitely many values", variable.name);
                return Err(error(variable.span, message).help("give its range an upper end"));
            }
            let what = match variable.home {
                Home::Node { shared: true } => "a `shared var`",
                Home::Channel { .. } => "a channel",
                Home::Node { shared: false } | Home::Register | Home::OutPort | Home::InPort => continue,
            };
            let message = format!("Byzantine nodes have no meaning in a model with {what}");
            return Err(error(variable.span, message).help(
                "a Byzantine node only gives values to its own variables and registers, so it could not misuse this; \
                 write what it may do as rules",
            ));
        }
        let name = unused_name("byzantine", self.protocol.variables.iter().map(|variable| &variable.name));
        let flag = VariableId(self.protocol.variables.len());
        let home = Home::Node { shared: false };
        let variable = Variable { name, home, ty: Type::Bool, floor: None, is_input: false, exists: None, span };
        self.protocol.variables.push(variable);
        self.owners.push(MAIN);
        let number = place.map(|place| self.on_one_line(place)).or(asked.byzantine.map(|most| most.to_string()));
        self.protocol.assumptions.push(in_words(number, &asked.byzantine_at));
        let rule = RuleId(self.parts[MAIN.0].program.rules.len());
        self.protocol.byzantine = Some(Byzantine { flag, rule, most, at: asked.byzantine_at.clone() });
        Ok(())
    }

    /// `p.byzantine`, where the model has written it.
    pub(super) fn named_byzantine(&self, name: &str, node: Expr, span: Span, scope: Scope) -> CheckResult<Expr> {
        if scope.is_local() || self.in_timeout() {
            return Err(error(span, format!("a rule cannot see `{name}`"))
                .help("no node knows which nodes are Byzantine; use it in a property or in `init`"));
        } else if !scope.in_bindings {
            self.allow_configuration(name, span, scope)?;
        }
        Ok(self.is_byzantine(node, span))
    }

    /// Without Byzantine nodes, it is false.
    pub(super) fn is_byzantine(&self, node: Expr, span: Span) -> Expr {
        self.protocol
            .byzantine
            .as_ref()
            .map_or(boolean(false, span), |byzantine| self.stored(byzantine.flag, node, span))
    }

    /// Whether this is the built-in list `correct`.
    pub(super) fn names_correct(&self, list: &ast::Expr, scope: Scope) -> bool {
        list.word() == Some("correct")
            && self.entry(scope.part, "correct").is_none()
            && self.binding("correct", scope).is_none()
    }

    /// `for NAME in correct`, and the node that it binds.
    pub(super) fn over_correct(&mut self, name: &str, span: Span, scope: Scope) -> CheckResult<(Vec<Clause>, Expr)> {
        let local = self.new_local(name, Sort::Node, Varies::No);
        let node = self.local(local, span);
        let is_correct = not(self.named_byzantine("correct", node.clone(), span, scope)?, span);
        let filter = self.protocol.byzantine.is_some().then_some(Clause::If(is_correct));
        Ok(([Clause::For(local, List::Nodes)].into_iter().chain(filter).collect(), node))
    }

    /// Takes the model's rules from the Byzantine nodes, and gives them their own.
    pub(super) fn add_byzantine_rule(&mut self) {
        let Some(Byzantine { flag, most, .. }) = self.protocol.byzantine.clone() else { return };
        let span = self.protocol.variables[flag.0].span;
        let is_byzantine = self.is_byzantine(self.local(SELF, span), span);
        for rule in &mut self.protocol.rules {
            rule.guard = all(vec![not(is_byzantine.clone(), span), rule.guard.clone()], rule.guard.span);
        }
        let mut writable: Vec<_> = (0..flag.0).map(VariableId).collect();
        writable.retain(|&variable| !self.protocol.is_ghost(variable) && !self.protocol.variables[variable.0].is_input);
        let body = writable.into_iter().map(|variable| self.give_any_value(variable, span)).collect();
        let name = unused_name("byzantine", self.protocol.rules.iter().map(|rule| &rule.name));
        let layer = self.protocol.rules.last().map_or(0, |rule| rule.layer);
        self.protocol.rules.push(Rule { name, layer, fair: false, guard: is_byzantine.clone(), body, span });
        let count = aggregated(Aggregator::Count, vec![Clause::For(SELF, List::Nodes)], is_byzantine.clone(), span);
        self.starts.push(compare(Comparison::LessOrEqual, count, most, span));
        self.protocol.marks.push(Mark { name: self.protocol.variables[flag.0].name.clone(), holds: is_byzantine });
    }

    /// `choose v { x := v }` for each copy of a variable that the node has.
    fn give_any_value(&mut self, variable: VariableId, span: Span) -> Stmt {
        let statement = |kind| Stmt { kind, span };
        let (ports, place) = self.own_copies(variable, span);
        let name = self.protocol.variables[variable.0].name.clone();
        let sort = self.stored_sort(variable);
        let [item, chosen] = [(); 2].map(|()| self.new_local(&name, sort, Varies::Yes));
        let values =
            Generator { clauses: vec![Clause::For(item, List::Values(place.clone()))], item: self.local(item, span) };
        let writes = [StmtKind::Choose(chosen, values), StmtKind::Assign(place.clone(), self.local(chosen, span))];
        let exists = make(ExprKind::Exists(place), Sort::Bool, span);
        let write = statement(StmtKind::If(exists, writes.map(statement).into(), Vec::new()));
        match ports {
            Some(Clause::For(port, list)) => statement(StmtKind::For(port, list, vec![write])),
            Some(Clause::If(_)) | None => write,
        }
    }

    /// Where `self` keeps a variable: the loop over its ports if it is on edges, and the place in each turn.
    pub(super) fn own_copies(&mut self, variable: VariableId, span: Span) -> (Option<Clause>, Place) {
        let this = Box::new(self.local(SELF, span));
        if let Home::Node { .. } = self.protocol.variables[variable.0].home {
            return (None, Place { variable, at: this });
        }
        let side = self.side_of(variable);
        let port = self.new_local("port", Sort::Edge, Varies::No);
        (Some(Clause::For(port, List::Around(side, this))), Place { variable, at: Box::new(self.local(port, span)) })
    }
}

/// The name for something that the checker adds. If the model has taken it, brackets set it apart.
pub fn unused_name<'n>(name: &str, mut taken: impl Iterator<Item = &'n String>) -> String {
    if taken.any(|other| other == name) { format!("({name})") } else { name.to_owned() }
}

fn in_words(most: Option<String>, at: &[String]) -> String {
    let fixed = match at {
        [] => None,
        [node] => Some(format!("node {node} is Byzantine")),
        several => Some(format!("nodes {} are Byzantine", several.join(", "))),
    };
    let most =
        most.map(|most| format!("at most {most} {} Byzantine", if most == "1" { "node is" } else { "nodes are" }));
    Vec::from_iter(fixed.into_iter().chain(most)).join("; ")
}
