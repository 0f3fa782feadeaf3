//! What a model may say of ghosts, Byzantine nodes and stale reads. [`lower`](crate::lower) gives them their meaning.

use super::problem::{CheckResult, error};
use super::program::{MAIN, PartId};
use super::scope::{Declared, Mode, Scope};
use super::{Checker, Varies};
use crate::build::{aggregated, all, boolean, integer, not, read, this};
use crate::fault_model::{Atomicity, FaultModel};
use crate::lower::notes::Note;
use crate::model::{
    Aggregator, Byzantine, Clause, Expr, Ghost, Home, List, LocalId, Place, RuleId, Sort, Span, Type, Variable,
    VariableId, unused_name,
};
use crate::syntax::ast;

impl Checker<'_> {
    /// Records a `ghost var` with its start.
    pub(super) fn ghost(&mut self, part: PartId, declared: &ast::Variable) -> CheckResult<()> {
        let entry = self.entry(part, &declared.name.text);
        let (Some(written), Some(&Declared::Variable(variable))) = (&declared.ghost, entry) else { return Ok(()) };
        // The start is the same at each port, so the place only has to name the variable.
        let start =
            self.stored_value(Place::new(variable, this(written.span)), written, Scope::new(part, Mode::Type))?;
        self.protocol.ghosts.push(Ghost { variable, start: Some(start) });
        Ok(())
    }

    /// Settles the fault model. What the command line asks for overrides the model's `assume`.
    pub(super) fn fault_model(&mut self, file: &ast::File, asked: &FaultModel) -> CheckResult<()> {
        let mut of_byzantine = file.assumes().filter_map(|assume| Some((assume.byzantine.as_ref()?, assume.lies)));
        let assumed = of_byzantine.next();
        self.lies = asked.lies.or(assumed.and_then(|(_, lies)| lies));
        if let Some(lies) = asked.lies.filter(|_| assumed.is_none() && !asked.has_byzantine_nodes()) {
            let message = format!("`--{}` is about Byzantine nodes, and there are none", lies.word());
            return Err(error(None, message).help("add `--byzantine 1`"));
        }
        self.declare_byzantine(assumed.map(|(most, _)| most), asked)?;
        if let Some((second, _)) = of_byzantine.next() {
            return Err(error(second.span, "a model assumes one number of Byzantine nodes").help("remove one"));
        }
        let assumed = file.assumes().any(|assume| assume.read_write.is_some()).then_some(Atomicity::ReadWrite);
        self.atomicity = asked.atomicity.or(assumed).unwrap_or_default();
        if self.atomicity == Atomicity::ReadWrite {
            self.allow_stale_reads()?;
            self.protocol.assumptions.push("read/write atomicity".to_owned());
        }
        Ok(())
    }

    /// Declares the flag that properties read as `p.byzantine`, if there may be Byzantine nodes.
    fn declare_byzantine(&mut self, assumed: Option<&ast::Expr>, asked: &FaultModel) -> CheckResult<()> {
        let written = assumed.map(|most| self.whole(most, Scope::new(MAIN, Mode::Constant))).transpose()?;
        let written_at = assumed.filter(|_| !asked.has_byzantine_nodes()).map(|most| most.span);
        let span = written_at.unwrap_or(self.protocol.name_span);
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
        self.allow_byzantine_nodes()?;
        let name = unused_name("byzantine", self.protocol.variables.iter().map(|variable| &variable.name));
        let flag = VariableId(self.protocol.variables.len());
        let home = Home::Node { shared: false };
        let variable = Variable { name, home, ty: Type::Bool, floor: None, is_input: false, exists: None, span };
        self.protocol.variables.push(variable);
        self.owners.push(MAIN);

        let number = written_at.map(|span| self.on_one_line(span)).or(asked.byzantine.map(|most| most.to_string()));
        let mut assumption = in_words(number, &asked.byzantine_at);
        assumption.extend(self.lies.map(|lies| format!(" ({})", lies.word())));
        self.protocol.assumptions.push(assumption);
        let rule = RuleId(self.parts[MAIN.0].program.rules.len());
        let at = asked.byzantine_at.clone();
        self.protocol.byzantine = Some(Byzantine { flag, rule, most, at, shown: Vec::new(), ambiguous_read: None });
        Ok(())
    }

    fn allow_byzantine_nodes(&self) -> CheckResult<()> {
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
        Ok(())
    }

    fn allow_stale_reads(&self) -> CheckResult<()> {
        let Some(shared) = self.protocol.shared_variable() else { return Ok(()) };
        Err(error(shared.span, "stale reads of a `shared var` have no meaning").help(
            "a neighbour that writes it must read it in the same move, and read/write atomicity separates the two",
        ))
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
        match &self.protocol.byzantine {
            Some(byzantine) => read(Place::new(byzantine.flag, node), Sort::Bool, span),
            None => boolean(false, span),
        }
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

    /// Notes who reads a place, if a rule does and the fault model may show it something other than what is there.
    pub(super) fn noting_reader(&mut self, at: Expr, scope: Scope) -> Expr {
        let may_be_deceived = self.atomicity == Atomicity::ReadWrite || self.protocol.byzantine.is_some();
        match scope.reader {
            Some(reader) if may_be_deceived && !at.is_local(reader) => self.note(Note::ReadBy, reader, at),
            _ => at,
        }
    }

    /// Whether a node has a stale copy of one of the part's variables, and so can read.
    pub(super) fn has_stale_copy(&mut self, part: PartId, node: LocalId, span: Span) -> Expr {
        let prefix = self.parts[part.0].prefix.clone();
        match self.atomicity {
            Atomicity::Composite => boolean(false, span),
            Atomicity::ReadWrite => self.note(Note::HasStaleCopy { prefix }, node, boolean(false, span)),
        }
    }

    fn note(&mut self, note: Note, node: LocalId, body: Expr) -> Expr {
        let tag = self.new_local("note", Sort::Node, Varies::No);
        let node = self.local(node, body.span);
        self.notes.write(tag, note, node, body)
    }

    /// Whether no correct node has a stale copy. A Byzantine one never reads.
    pub(super) fn coherent(&mut self, part: PartId, span: Span) -> Expr {
        let node = self.new_local("p", Sort::Node, Varies::No);
        let is_correct = not(self.is_byzantine(self.local(node, span), span), span);
        let would_read = all(vec![is_correct, self.has_stale_copy(part, node, span)], span);
        aggregated(Aggregator::All, vec![Clause::For(node, List::Nodes)], not(would_read, span), span)
    }
}

fn in_words(most: Option<String>, at: &[String]) -> String {
    let mut phrases = Vec::new();
    match at {
        [] => {}
        [node] => phrases.push(format!("node {node} is Byzantine")),
        several => phrases.push(format!("nodes {} are Byzantine", several.join(", "))),
    }
    if let Some(most) = most {
        phrases.push(format!("at most {most} {} Byzantine", if most == "1" { "node is" } else { "nodes are" }));
    }
    phrases.join("; ")
}
