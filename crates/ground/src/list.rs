//! Lists and generators, to items that are each present under a condition.

use stabcheck_lang::instance::{Domain, Queue};
use stabcheck_lang::model::{Clause, Expr, Generator, List, Side};

use crate::path::{Cell, Item, Value};
use crate::unroll::{MAX_CASES, Unrolled, Unroller, too_many};
use crate::{Binary, Term};

/// How far a generator is evaluated, which decides where it can fail.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Needed {
    FirstItem,
    AllItems,
}

impl Unroller<'_> {
    pub fn items(&mut self, list: &List) -> Unrolled<Vec<Item>> {
        let mut items = Vec::new();
        match list {
            List::Nodes => {
                let nodes = 0..self.instance.network.nodes();
                items.extend(nodes.map(|node| (Term::TRUE, Value::Term(self.terms.constant(node as i64)))));
            }
            List::Around(side, node) => {
                let node = self.term(node)?;
                if *side == Side::Children && self.instance.parents.is_empty() {
                    self.fail(Term::TRUE);
                }
                for (condition, node) in self.cases(node)? {
                    let around = self.around(*side, node).into_iter();
                    items.extend(around.map(|item| (condition, Value::Term(self.terms.constant(item as i64)))));
                }
            }
            List::Range(low, high) => return self.range(low, high),
            List::Messages(place) => {
                for (condition, slot) in self.slots(place)? {
                    let queue = self.queue(slot);
                    let mut code = self.cell(Cell::Position(slot));
                    for place in 0..queue.capacity {
                        self.spend()?;
                        let (present, message) = if queue.is_unordered {
                            self.message_at(queue, code, place)?
                        } else {
                            let (empty, head, tail) = self.split_queue(code, queue);
                            code = tail;
                            (self.terms.not(empty), head)
                        };
                        items.push((self.terms.and([condition, present]), Value::Term(message)));
                    }
                }
            }
            List::Values(place) => {
                for (condition, slot) in self.slots(place)? {
                    let domain = &self.instance.slots[slot].domain;
                    if domain.size() > MAX_CASES as u64 {
                        return Err(too_many());
                    }
                    let values = (0..domain.size()).map(|position| domain.value(position));
                    items.extend(values.map(|value| (condition, Value::Term(self.terms.constant(value)))));
                }
            }
            List::Members(of) => return Ok(self.value(of)?.items().to_vec()),
            List::Items(exprs) => {
                for expr in exprs {
                    items.push((Term::TRUE, self.value(expr)?));
                }
            }
        }
        Ok(items)
    }

    fn around(&self, side: Side, node: usize) -> Vec<usize> {
        let instance = self.instance;
        let network = &self.instance.network;
        if node >= network.nodes() {
            return Vec::new();
        }
        match side {
            Side::Ins => network.ins[node].iter().filter_map(|&source| instance.edge(source, node)).collect(),
            Side::Outs => network.outs[node].iter().filter_map(|&target| instance.edge(node, target)).collect(),
            Side::Preds => network.ins[node].clone(),
            Side::Succs => network.outs[node].clone(),
            Side::Neighbors => network.neighbors(node),
            Side::Children => instance.children(node).unwrap_or_default(),
        }
    }

    fn range(&mut self, low: &Expr, high: &Expr) -> Unrolled<Vec<Item>> {
        let low = self.term(low)?;
        let high = self.term(high)?;
        let least = self.terms.bounds(low).low;
        let most = self.terms.bounds(high).high;
        if most.saturating_sub(least) >= MAX_CASES as i64 {
            return Err(too_many());
        }
        let item = |value| {
            let value = self.terms.constant(value);
            let outside = [self.terms.binary(Binary::Less, value, low), self.terms.binary(Binary::Less, high, value)];
            let outside = self.terms.or(outside);
            self.check_budget()?;
            Ok((self.terms.not(outside), Value::Term(value)))
        };
        (least..=most).map(item).collect()
    }

    pub fn queue(&self, slot: usize) -> Queue {
        match self.instance.slots[slot].domain {
            Domain::Queue(queue) => queue,
            _ => unreachable!("the type checker allows only a channel here"),
        }
    }

    /// Shorter contents have smaller codes, so this is one comparison.
    pub fn is_longer_than(&mut self, queue: Queue, code: Term, length: u32) -> Term {
        self.terms.at_least(code, Queue { capacity: length, ..queue }.size() as i64)
    }

    /// Whether a queue is empty, its head, and its tail, which is empty if it is.
    pub fn split_queue(&mut self, code: Term, queue: Queue) -> (Term, Term, Term) {
        let base = queue.messages.size as i64;
        let shifted = self.terms.sum(-1, [(code, 1)]);
        let rounded_up = self.terms.sum(base - 1, [(code, 1)]);
        let digit = self.terms.modulo(shifted, base);
        let divisor = self.terms.constant(base);
        let quotient = self.terms.binary(Binary::Div, rounded_up, divisor);
        let tail = self.terms.sum(-1, [(quotient, 1)]);
        let tail = self.terms.binary(Binary::Max, tail, Term::ZERO);
        (self.terms.less_than(code, 1), self.terms.sum(queue.messages.low, [(digit, 1)]), tail)
    }

    pub fn len(&mut self, list: &List) -> Unrolled<Term> {
        let List::Messages(place) = list else { return self.items(list).map(|items| self.length(&items)) };
        let mut parts = Vec::new();
        for (condition, slot) in self.slots(place)? {
            let length = self.cell(Cell::Length(slot));
            parts.push((self.terms.select(condition, length, Term::ZERO), 1));
        }
        Ok(self.terms.sum(0, parts))
    }

    pub fn index(&mut self, list: &List, index: &Expr) -> Unrolled<Value> {
        let items = self.items(list)?;
        let index = self.term(index)?;
        if matches!(list, List::Members(_)) {
            let items = self.without_gaps(&items);
            let at = |(position, (present, item)): (usize, Item)| {
                let here = self.terms.equals(index, position as i64);
                (self.terms.and([present, here]), item)
            };
            let candidates = items.into_iter().enumerate().map(at).collect();
            return Ok(self.first(candidates));
        }
        if index == Term::ZERO {
            // Where there is only one channel, its later messages add nothing to its head.
            let single = matches!(list, List::Messages(place) if self.slots(place)?.len() == 1);
            return Ok(self.first(items.into_iter().take(if single { 1 } else { usize::MAX }).collect()));
        }
        let mut before = Term::ZERO;
        let mut candidates = Vec::new();
        for (present, item) in items {
            self.check_budget()?;
            let here = self.terms.binary(Binary::Equal, index, before);
            candidates.push((self.terms.and([present, here]), item));
            before = self.terms.sum(0, [(before, 1), (present, 1)]);
        }
        let negative = self.terms.less_than(index, 0);
        let below = self.terms.binary(Binary::Less, index, before);
        self.fail(negative);
        self.fail_unless(below);
        Ok(self.first_or_any(candidates))
    }

    /// Calls `body` for each way through the clauses, with the condition for getting there.
    pub fn clauses(
        &mut self,
        clauses: &[Clause],
        reached: Term,
        body: &mut dyn FnMut(&mut Self, Term) -> Unrolled<()>,
    ) -> Unrolled<()> {
        self.guarded_clauses(clauses, reached, &std::cell::Cell::new(Term::TRUE), body)
    }

    /// The same, where nothing is evaluated unless `going_on` holds, which `body` may narrow.
    fn guarded_clauses(
        &mut self,
        clauses: &[Clause],
        reached: Term,
        going_on: &std::cell::Cell<Term>,
        body: &mut dyn FnMut(&mut Self, Term) -> Unrolled<()>,
    ) -> Unrolled<()> {
        let evaluated = self.terms.and([reached, going_on.get()]);
        if evaluated == Term::FALSE {
            return Ok(());
        }
        match clauses.split_first() {
            None => self.under(evaluated, |unroller| body(unroller, reached)),
            Some((Clause::If(filter), rest)) => {
                let passes = self.under(evaluated, |unroller| unroller.term(filter))?;
                let reached = self.terms.and([reached, passes]);
                self.guarded_clauses(rest, reached, going_on, body)
            }
            Some((Clause::For(local, list), rest)) => {
                for (present, item) in self.under(evaluated, |unroller| unroller.items(list))? {
                    self.spend()?;
                    let reached = self.terms.and([reached, present]);
                    self.binding(*local, item, |unroller| unroller.guarded_clauses(rest, reached, going_on, body))?;
                }
                Ok(())
            }
        }
    }

    pub fn generate(&mut self, generator: &Generator, needed: Needed) -> Unrolled<Vec<Item>> {
        let mut items = Vec::new();
        let going_on = std::cell::Cell::new(Term::TRUE);
        self.guarded_clauses(&generator.clauses, Term::TRUE, &going_on, &mut |unroller, present| {
            items.push((present, unroller.value(&generator.item)?));
            if needed == Needed::FirstItem {
                let absent = unroller.terms.not(present);
                going_on.set(unroller.terms.and([going_on.get(), absent]));
            }
            if items.len() > MAX_CASES { Err(too_many()) } else { Ok(()) }
        })?;
        Ok(items)
    }

    pub fn fail_if_empty(&mut self, items: &[Item]) {
        let any = self.terms.or(items.iter().map(|item| item.0));
        self.fail_unless(any);
    }

    pub fn first(&mut self, items: Vec<Item>) -> Value {
        self.fail_if_empty(&items);
        self.first_or_any(items)
    }

    pub fn first_or_any(&mut self, mut items: Vec<Item>) -> Value {
        items.retain(|item| item.0 != Term::FALSE);
        let last = items.pop().map_or(Value::Term(Term::ZERO), |item| item.1);
        items.into_iter().rev().fold(last, |later, (present, item)| self.select(present, item, later))
    }
}
