//! Lists, generators and their aggregates.

use std::borrow::Cow;

use stabcheck_lang::instance::{Data, Domain};
use stabcheck_lang::model::{Aggregator, Clause, Expr, Generator, List, LocalId, Operator, Side, Sort, Span};

use crate::failure::{Eval, EvalError};
use crate::number::{Datum, Number, past_the_limit};
use crate::scope::{CachedAggregate, Locals, Scope};

/// The most items that a loop may run over.
const LONGEST: i64 = 1 << 24;

pub enum Items<'a> {
    Range { low: i64, len: i64 },
    Ints(Cow<'a, [i64]>),
    Data(Vec<Datum>),
    Members(Data),
}

impl Items<'_> {
    pub fn len(&self) -> i64 {
        match self {
            Self::Range { len, .. } => *len,
            Self::Ints(items) => items.len() as i64,
            Self::Data(items) => items.len() as i64,
            Self::Members(of) => of.members().len() as i64,
        }
    }

    pub fn get(&self, index: i64) -> Datum {
        match self {
            Self::Range { low, .. } => Datum::Int(low + index),
            Self::Ints(items) => Datum::Int(items[index as usize]),
            Self::Data(items) => items[index as usize].clone(),
            Self::Members(of) => of.members()[index as usize].clone().into(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Datum> {
        (0..self.len()).map(|index| self.get(index))
    }
}

/// Whether a loop goes on.
#[derive(PartialEq)]
enum Flow {
    Continue,
    Stop,
}

impl<'a> Scope<'a> {
    pub fn list(&mut self, list: &List, span: Span) -> Eval<Items<'a>> {
        Ok(match list {
            List::Nodes => Items::Range { low: 0, len: self.context.nodes() as i64 },
            List::Around(side, node) => {
                let node = self.position(node)?;
                if *side == Side::Children {
                    self.parent(node, span)?;
                }
                Items::Ints(self.context.facts.around(self.context.instance, *side, node).into())
            }
            List::Range(low, high) => {
                let low = self.int(low)?;
                let high = self.int(high)?;
                match i64::try_from((i128::from(high) - i128::from(low) + 1).max(0)) {
                    Ok(len) => Items::Range { low, len },
                    Err(_) => return self.fail(span, past_the_limit(&format!("the length of {low}..{high}"))),
                }
            }
            List::Messages(place) => {
                let (slot, queue) = self.channel(place, span)?;
                Items::Ints(queue.decode(self.read(slot)?).into())
            }
            List::Values(place) => match &self.context.instance.slots[self.slot(place, span)?].domain {
                Domain::Nodes(nodes) => Items::Ints(nodes.into()),
                domain @ (Domain::Range(_) | Domain::Queue(_)) => {
                    Items::Range { low: domain.value(0), len: domain.size() as i64 }
                }
            },
            List::Items(items) => Items::Data(items.iter().map(|item| self.value(item)).collect::<Eval<_>>()?),
            List::Members(of) => Items::Members(self.data(of)?),
        })
    }

    /// A list that is short enough to loop over.
    pub fn turns_of(&mut self, list: &List, span: Span) -> Eval<Items<'a>> {
        let items = self.list(list, span)?;
        if items.len() > LONGEST {
            return self.fail(span, format!("this loops over {} values, and the limit is {LONGEST}", items.len()));
        }
        Ok(items)
    }

    pub fn index(&mut self, list: &List, index: &Expr, span: Span) -> Eval<Datum> {
        let items = self.list(list, span)?;
        let index = self.int(index)?;
        let last = items.len() - 1;
        if (0..=last).contains(&index) {
            return Ok(items.get(index));
        }
        let message = match list {
            List::Messages(place) if last < 0 => {
                let slot = self.slot(place, span)?;
                format!("{} is empty, so it has no message to look at", self.describe_slot(slot))
            }
            List::Members(of) if self.is_optional(of.sort) => "this is `none`, and a value is needed".to_owned(),
            _ if last < 0 => format!("there is no item {index}: the list is empty"),
            List::Around(Side::Ins | Side::Outs, _) => format!("there is no port {index}: the ports are 0..{last}"),
            _ => format!("there is no item {index}: the items are 0..{last}"),
        };
        self.fail(span, message)
    }

    fn each(&mut self, clauses: &[Clause], span: Span, visit: &mut impl FnMut(&mut Self) -> Eval<Flow>) -> Eval<Flow> {
        match clauses.split_first() {
            None => visit(self),
            Some((Clause::If(condition), rest)) => {
                if self.holds(condition)? {
                    self.each(rest, span, visit)
                } else {
                    Ok(Flow::Continue)
                }
            }
            Some((Clause::For(local, list), rest)) => {
                for item in self.turns_of(list, span)?.iter() {
                    self.turn()?;
                    if self.bound(*local, item, |scope| scope.each(rest, span, visit))? == Flow::Stop {
                        return Ok(Flow::Stop);
                    }
                }
                Ok(Flow::Continue)
            }
        }
    }

    /// The locals, as each turn of the clauses leaves them.
    pub fn bindings(&mut self, clauses: &[Clause], span: Span) -> Eval<Vec<Locals>> {
        // Each is an allocation of its own, which the allocator rounds up.
        let bytes = 64 + size_of::<(LocalId, Datum)>() * (self.locals.len() + clauses.len());
        self.collect(clauses, span, bytes, |scope| Ok(scope.locals.clone()))
    }

    /// The locals of the first turn that passes a test. The other turns are not kept.
    pub fn find_binding(
        &mut self,
        clauses: &[Clause],
        span: Span,
        test: impl Fn(&Locals) -> bool,
    ) -> Eval<Option<Locals>> {
        let mut found = None;
        self.each(clauses, span, &mut |scope| {
            found = test(&scope.locals).then(|| scope.locals.clone());
            Ok(if found.is_some() { Flow::Stop } else { Flow::Continue })
        })?;
        Ok(found)
    }

    /// One item for each turn of the clauses. The caller will hold `more_bytes` for each, beside its place in the list.
    pub fn collect<T>(
        &mut self,
        clauses: &[Clause],
        span: Span,
        more_bytes: usize,
        item: impl Fn(&mut Self) -> Eval<T>,
    ) -> Eval<Vec<T>> {
        let mut items = Vec::new();
        self.each(clauses, span, &mut |scope| {
            if items.len() as i64 == LONGEST {
                return scope.fail(span, format!("this lists more than {LONGEST} values, which is the limit"));
            }
            scope.context.budget.afford((items.len() * (2 * size_of::<T>() + more_bytes)) as u128)?;
            items.push(item(scope)?);
            Ok(Flow::Continue)
        })?;
        Ok(items)
    }

    pub fn aggregate(&mut self, aggregator: Aggregator, generator: &Generator, whole: &Expr) -> Eval<Datum> {
        if let Some(position) = self.tallies.iter().position(|(tallied, _)| std::ptr::eq(*tallied, generator)) {
            self.reads.iter_mut().for_each(|reads| reads.push(self.view.len() + position));
            match self.tallies[position].1 {
                CachedAggregate::Value(value) => return Ok(Datum::Int(value)),
                CachedAggregate::Stale => return Err(Box::new(EvalError::Unknown(Some(self.view.len() + position)))),
                CachedAggregate::From(node) => {
                    if let Some(first) = self.first_from(node, aggregator, generator, whole.span)? {
                        return Ok(first);
                    }
                }
            }
        }
        match aggregator {
            Aggregator::Count => Ok(self.count(generator, true, whole.span)?.into()),
            Aggregator::Any => Ok((self.count(generator, true, whole.span)? > 0).into()),
            Aggregator::All => Ok((self.count(generator, false, whole.span)? == 0).into()),
            Aggregator::Sum | Aggregator::Product if whole.sort != Sort::Ratio => {
                self.total(aggregator, generator, whole.span).map(Datum::Int)
            }
            Aggregator::Sum => Ok(self.fold(Some(Operator::Add), generator, whole)?.unwrap_or(Datum::Int(0))),
            Aggregator::Product => self.product_of_fractions(generator, whole),
            Aggregator::Min => self.of_something("min", Some(Operator::Min), generator, whole),
            Aggregator::Max => self.of_something("max", Some(Operator::Max), generator, whole),
            Aggregator::List | Aggregator::Set => {
                let members = self.collect(&generator.clauses, whole.span, 0, |scope| scope.data(&generator.item))?;
                Ok(if aggregator == Aggregator::Set { Data::set(members) } else { members.into() }.into())
            }
            Aggregator::First | Aggregator::Only => self.of_something("first", None, generator, whole),
        }
    }

    /// The value of a `first` over all nodes, if this node gives an item and no earlier one does.
    fn first_from(&mut self, node: usize, aggregator: Aggregator, of: &Generator, span: Span) -> Eval<Option<Datum>> {
        let (Aggregator::First, [Clause::For(local, _), rest @ ..]) = (aggregator, of.clauses.as_slice()) else {
            return Ok(None);
        };
        let mut first = None;
        self.bound(*local, node.into(), |scope| {
            scope.each(rest, span, &mut |scope| {
                first = Some(scope.value(&of.item)?);
                Ok(Flow::Stop)
            })
        })?;
        Ok(first)
    }

    /// With an infinite item, every item must be positive, so that their order cannot matter.
    fn product_of_fractions(&mut self, generator: &Generator, whole: &Expr) -> Eval<Datum> {
        let infinite = Datum::from(Number::Infinite);
        let mut of_finite = Datum::Int(1);
        let mut least = Datum::Int(1);
        let mut has_infinite = false;
        self.each(&generator.clauses, whole.span, &mut |scope| {
            let item = scope.value(&generator.item)?;
            if item == infinite {
                has_infinite = true;
            } else {
                of_finite = scope.apply(&of_finite, Operator::Multiply, &item, whole)?;
                least = scope.apply(&least, Operator::Min, &item, whole)?;
            }
            Ok(Flow::Continue)
        })?;
        if has_infinite { self.apply(&least, Operator::Multiply, &infinite, whole) } else { Ok(of_finite) }
    }

    /// How many items have this truth value.
    fn count(&mut self, generator: &Generator, truth: bool, span: Span) -> Eval<usize> {
        let mut count = 0;
        self.each(&generator.clauses, span, &mut |scope| {
            count += usize::from(scope.holds(&generator.item)? == truth);
            Ok(Flow::Continue)
        })?;
        Ok(count)
    }

    /// Only the result must fit in 64 bits, so that the order of the items cannot matter. Saturating is
    /// exact enough: a sum cannot reach 128 bits, and a product that has done so can only stay there or become 0.
    fn total(&mut self, aggregator: Aggregator, generator: &Generator, span: Span) -> Eval<i64> {
        let is_sum = aggregator == Aggregator::Sum;
        let mut total = i128::from(!is_sum);
        self.each(&generator.clauses, span, &mut |scope| {
            let item = scope.int(&generator.item)?.into();
            total = if is_sum { total.saturating_add(item) } else { total.saturating_mul(item) };
            Ok(Flow::Continue)
        })?;
        i64::try_from(total)
            .or_else(|_| self.fail(span, past_the_limit(if is_sum { "this sum" } else { "this product" })))
    }

    /// With no operator, it stops at the first item.
    fn fold(&mut self, operator: Option<Operator>, generator: &Generator, whole: &Expr) -> Eval<Option<Datum>> {
        let mut result = None;
        self.each(&generator.clauses, whole.span, &mut |scope| {
            let item = scope.value(&generator.item)?;
            result = Some(match (&result, operator) {
                (Some(so_far), Some(operator)) => scope.apply(so_far, operator, &item, whole)?,
                _ => item,
            });
            Ok(if operator.is_some() { Flow::Continue } else { Flow::Stop })
        })?;
        Ok(result)
    }

    fn of_something(&mut self, name: &str, operator: Option<Operator>, of: &Generator, whole: &Expr) -> Eval<Datum> {
        let result = self.fold(operator, of, whole)?;
        result.ok_or_else(|| self.failure(whole.span, format!("this `{name}` is of nothing: no item qualifies")))
    }
}
