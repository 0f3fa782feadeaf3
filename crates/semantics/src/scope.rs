//! What an expression can see: a configuration, a move's own writes, a step and the locals.

use stabcheck_lang::Instance;
use stabcheck_lang::instance::{Domain, Queue};
use stabcheck_lang::model::{Expr, Generator, Home, LocalId, NONE, Place, Quantity, SELF, Span};
use stabcheck_verdict::{Budget, Move};

use crate::facts::Facts;
use crate::failure::{Eval, EvalError, Failure};
use crate::number::{Datum, Number};

/// Reading the clock costs about as much as a short turn of a loop, and a turn may be long.
const TURNS_BETWEEN_CHECKS: u64 = 256;

/// The innermost binding is last.
pub type Locals = Vec<(LocalId, Datum)>;

pub fn lookup(locals: &Locals, local: LocalId) -> Option<&Datum> {
    locals.iter().rev().find(|(bound, _)| *bound == local).map(|(_, value)| value)
}

/// Knows the values of `most`, `expected` and `chance`, which take a search to find.
pub trait QuantityValues {
    fn quantity(&self, quantity: &Quantity, locals: &Locals, configuration: &[i64]) -> Option<Number>;
}

/// What a simulation knows of an aggregate over all nodes.
#[derive(Clone, Copy, PartialEq)]
pub enum CachedAggregate {
    Value(i64),
    /// It must be evaluated, which also reports any failure. The nodes before this one add no item.
    From(usize),
    /// Something that it read has changed.
    Stale,
}

/// What every evaluation on one instance shares.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub instance: &'a Instance,
    pub facts: &'a Facts,
    pub budget: &'a Budget,
}

impl<'a> Context<'a> {
    /// With an empty configuration, every slot is unknown.
    pub fn at(self, configuration: &'a [i64]) -> Scope<'a> {
        Scope {
            context: self,
            before: configuration,
            view: configuration,
            known: None,
            step: None,
            quantities: None,
            node: None,
            locals: Vec::new(),
            writes: Vec::new(),
            reads: None,
            tallies: &[],
            turns: 0,
        }
    }

    pub fn at_node(self, configuration: &'a [i64], node: usize) -> Scope<'a> {
        let mut scope = self.at(configuration);
        scope.become_node(node);
        scope
    }

    pub fn nodes(self) -> usize {
        self.instance.network.nodes()
    }
}

pub struct Scope<'a> {
    pub context: Context<'a>,
    pub before: &'a [i64],
    /// `before`, or under `next` the configuration after the step.
    pub view: &'a [i64],
    /// The slots that have a value, if not all do.
    pub known: Option<&'a [bool]>,
    /// The moves of a step, and the configuration after it.
    pub step: Option<(&'a [Move], &'a [i64])>,
    pub quantities: Option<&'a dyn QuantityValues>,
    pub node: Option<usize>,
    pub locals: Locals,
    /// What this move has written so far, which only it sees.
    pub writes: Vec<(usize, i64)>,
    /// The slots that were read, if the caller wants them.
    pub reads: Option<Vec<usize>>,
    /// Aggregates whose values a simulation keeps. Among `reads` they are numbered after the slots.
    pub tallies: &'a [(&'a Generator, CachedAggregate)],
    /// Turns of loops, so that a long one heeds the budget.
    pub turns: u64,
}

impl Scope<'_> {
    pub fn become_node(&mut self, node: usize) {
        self.node = Some(node);
        self.locals.push((SELF, node.into()));
    }

    pub fn with_locals(self, locals: &Locals) -> Self {
        Self { locals: locals.clone(), ..self }
    }

    pub fn fail<T>(&self, span: Span, message: String) -> Eval<T> {
        Err(self.failure(span, message))
    }

    #[cold]
    pub(crate) fn failure(&self, span: Span, message: String) -> Box<EvalError> {
        let complete = self.before.len() == self.context.instance.slots.len();
        let configuration = complete.then(|| self.before.to_vec());
        Box::new(EvalError::Fails(Failure { span, message, node: self.node, configuration }))
    }

    pub fn bound<T>(&mut self, local: LocalId, value: Datum, body: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.locals.len();
        self.locals.push((local, value));
        let result = body(self);
        self.locals.truncate(depth);
        result
    }

    /// Counts one turn of a loop, and now and then asks the budget whether to go on.
    pub fn turn(&mut self) -> Eval<()> {
        self.turns += 1;
        if self.turns.is_multiple_of(TURNS_BETWEEN_CHECKS) {
            self.context.budget.check_cancelled()?;
            let reads = self.reads.as_ref().map_or(0, Vec::capacity);
            self.context
                .budget
                .afford((reads * size_of::<usize>() + self.writes.capacity() * size_of::<(usize, i64)>()) as u128)?;
        }
        Ok(())
    }

    /// The number of the node or the edge that an expression gives.
    pub fn position(&mut self, expr: &Expr) -> Eval<usize> {
        match self.int(expr)? {
            NONE => self.fail(expr.span, "this pointer is `none`, so there is no node to look at".to_owned()),
            position => Ok(position as usize),
        }
    }

    pub fn slot(&mut self, place: &Place, span: Span) -> Eval<usize> {
        let at = self.position(&place.at)?;
        let slot = self.context.instance.slot(place.variable, at);
        slot.ok_or_else(|| self.failure(span, format!("there is no {}", self.describe(place.variable.0, at))))
    }

    /// The slot of a channel, and how it is coded.
    pub fn channel(&mut self, place: &Place, span: Span) -> Eval<(usize, Queue)> {
        let slot = self.slot(place, span)?;
        match self.context.instance.slots[slot].domain {
            Domain::Queue(queue) => Ok((slot, queue)),
            _ => self.fail(span, format!("{} is not a channel", self.describe_slot(slot))),
        }
    }

    pub fn read(&mut self, slot: usize) -> Eval<i64> {
        if let Some(reads) = &mut self.reads {
            reads.push(slot);
        }
        if let Some(&(_, value)) = self.writes.iter().rev().find(|(written, _)| *written == slot) {
            return Ok(value);
        }
        match self.view.get(slot) {
            Some(&value) if self.known.is_none_or(|known| known[slot]) => Ok(value),
            _ => Err(Box::new(EvalError::Unknown(Some(slot)))),
        }
    }

    pub fn name(&self, node: usize) -> String {
        self.context.instance.network.name(node)
    }

    pub fn describe_slot(&self, slot: usize) -> String {
        let slot = &self.context.instance.slots[slot];
        self.describe(slot.variable.0, slot.at)
    }

    fn describe(&self, variable: usize, at: usize) -> String {
        let variable = &self.context.instance.protocol.variables[variable];
        if let Home::Node { .. } = variable.home {
            return format!("`{}` at node {}", variable.name, self.name(at));
        }
        let (source, target) = self.context.instance.edges[at];
        format!("`{}` on the edge {}>{}", variable.name, self.name(source), self.name(target))
    }
}
