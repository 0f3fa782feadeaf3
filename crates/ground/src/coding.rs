//! Between a value and the number that a slot holds for it.

use stabcheck_lang::instance::{Data, Domain, Layout, Subsets};
use stabcheck_lang::model::{Expr, PackingId};

use crate::path::{Item, Value};
use crate::unroll::{Unrolled, Unroller};
use crate::{Binary, Term};

impl<'a> Unroller<'a> {
    pub fn value_at(&mut self, position: Term, domain: &Domain) -> Term {
        match domain {
            Domain::Range(interval) => self.terms.sum(interval.low, [(position, 1)]),
            Domain::Nodes(nodes) => self.terms.table(position, nodes.as_slice().into()),
            Domain::Queue(_) => position,
        }
    }

    /// The model fails if the value is outside the domain.
    pub fn position_in(&mut self, value: Term, domain: &Domain) -> Term {
        match domain {
            Domain::Range(interval) => self.position(value, *interval),
            Domain::Nodes(nodes) => {
                let is: Vec<_> = nodes.iter().map(|&node| self.terms.equals(value, node)).collect();
                let allowed = self.terms.or(is.iter().copied());
                self.fail_unless(allowed);
                self.terms.sum(0, is.into_iter().zip(0..))
            }
            Domain::Queue(_) => unreachable!("the type checker allows no assignment to a channel"),
        }
    }

    /// Applies `f` to the layout of each node that the owner may be, and selects among the results.
    pub fn by_layout(
        &mut self,
        id: PackingId,
        owner: Option<&Expr>,
        mut f: impl FnMut(&mut Self, &'a Layout) -> Unrolled<Value>,
    ) -> Unrolled<Value> {
        let owner = owner.map_or(Ok(Term::ZERO), |owner| self.term(owner))?;
        let mut cases = Vec::new();
        for (condition, owner) in self.cases(owner)? {
            match self.instance.layout(id, owner) {
                Some(layout) => cases.push((condition, self.under(condition, |unroller| f(unroller, layout))?)),
                None => self.fail(condition),
            }
        }
        Ok(self.first_or_any(cases))
    }

    pub fn decode(&mut self, mut code: Term, layout: &Layout) -> Unrolled<Value> {
        self.spend()?;
        let mut items = Vec::new();
        match layout {
            Layout::Single(domain) => return Ok(Value::Term(self.value_at(code, domain))),
            Layout::Tuple(members) => {
                let mut stride = 1;
                for member in members {
                    let digit = self.digit(code, stride, member.size() as i64);
                    items.push((Term::TRUE, self.decode(digit, member)?));
                    stride *= member.size() as i64;
                }
            }
            Layout::List(member, queue) => {
                let mut present = Term::TRUE;
                let whole = code;
                for length in 0..queue.capacity {
                    let is_longer = self.is_longer_than(*queue, whole, length);
                    present = self.terms.and([present, is_longer]);
                    let (_, head, tail) = self.split_queue(code, *queue);
                    items.push((present, self.decode(head, member)?));
                    code = tail;
                }
            }
            Layout::Set(member, subsets) => {
                let values = (0..member.size()).map(|position| member.decode(position));
                let mut members: Vec<_> = values.zip(self.decode_subset(code, subsets)?).collect();
                members.sort_unstable();
                items.extend(members.iter().map(|(value, present)| (*present, self.constant(value))));
            }
        }
        Ok(Value::Sequence(items.into()))
    }

    /// `code div stride mod base`.
    pub fn digit(&mut self, code: Term, stride: i64, base: i64) -> Term {
        let stride = self.terms.constant(stride);
        let shifted = self.terms.binary(Binary::Div, code, stride);
        self.terms.modulo(shifted, base)
    }

    fn constant(&mut self, value: &Data) -> Value {
        match value {
            Data::Single(value) => Value::Term(self.terms.constant(*value)),
            Data::Sequence(members) => {
                Value::Sequence(members.iter().map(|member| (Term::TRUE, self.constant(member))).collect())
            }
        }
    }

    /// Whether each number of the universe is a member.
    fn decode_subset(&mut self, mut code: Term, subsets: &Subsets) -> Unrolled<Vec<Term>> {
        let mut present = vec![Term::FALSE; subsets.universe()];
        let mut room = self.terms.constant(subsets.most() as i64);
        for member in (0..subsets.universe()).rev() {
            self.spend()?;
            if subsets.most() == subsets.universe() {
                present[member] = self.digit(code, 1 << member, 2);
                continue;
            }
            let without = self.count_below(subsets, member, room);
            let is_absent = self.terms.binary(Binary::Less, code, without);
            present[member] = self.terms.not(is_absent);
            let rest = self.terms.binary(Binary::Subtract, code, without);
            let rest = self.terms.binary(Binary::Max, rest, Term::ZERO);
            code = self.terms.select(is_absent, code, rest);
            room = self.room_after(room, present[member]);
        }
        Ok(present)
    }

    /// The number of subsets of the numbers below `member` that fit in this room.
    fn count_below(&mut self, subsets: &Subsets, member: usize, room: Term) -> Term {
        self.terms.table(room, subsets.counts[member].iter().map(|&count| count as i64).collect())
    }

    fn room_after(&mut self, room: Term, taken: Term) -> Term {
        let less = self.terms.sum(0, [(room, 1), (taken, -1)]);
        self.terms.binary(Binary::Max, less, Term::ZERO)
    }

    /// The model fails if the value is outside the layout's type.
    pub fn encode(&mut self, value: &Value, layout: &Layout) -> Unrolled<Term> {
        self.spend()?;
        let mut parts = Vec::new();
        let mut stride = 1;
        match layout {
            Layout::Single(domain) => {
                let Value::Term(value) = *value else { unreachable!("the type checker allows a single value here") };
                let position = self.position_in(value, domain);
                return Ok(self.clamped(position, domain.size()));
            }
            Layout::Tuple(members) => {
                let items = self.without_gaps(value.items());
                let length = self.length(&items);
                let fits = self.terms.equals(length, members.len() as i64);
                self.fail_unless(fits);
                for (member, (_, item)) in members.iter().zip(&items) {
                    parts.push((self.encode(item, member)?, stride));
                    stride *= member.size() as i64;
                }
            }
            Layout::List(member, queue) => {
                let items = self.without_gaps(value.items());
                self.fail(items.get(queue.capacity as usize).map_or(Term::FALSE, |item| item.0));
                for (present, item) in items.iter().take(queue.capacity as usize) {
                    let code = self.under(*present, |unroller| unroller.encode(item, member))?;
                    let digit = self.terms.sum(1, [(code, 1)]);
                    parts.push((self.terms.select(*present, digit, Term::ZERO), stride));
                    stride = stride.saturating_mul(member.size() as i64);
                }
            }
            Layout::Set(member, subsets) => return self.encode_set(value.items(), member, subsets),
        }
        Ok(self.terms.sum(0, parts))
    }

    /// Keeps the bounds of a position within its domain, so that no sum of digits seems to overflow.
    fn clamped(&mut self, mut position: Term, size: u64) -> Term {
        let bounds = self.terms.bounds(position);
        if bounds.low < 0 {
            position = self.terms.binary(Binary::Max, position, Term::ZERO);
        }
        let last = self.terms.constant(size as i64 - 1);
        if bounds.high >= size as i64 { self.terms.binary(Binary::Min, position, last) } else { position }
    }

    fn encode_set(&mut self, items: &[Item], layout: &Layout, subsets: &Subsets) -> Unrolled<Term> {
        let mut ways = vec![Vec::new(); subsets.universe()];
        for (present, item) in items {
            let code = self.under(*present, |unroller| unroller.encode(item, layout))?;
            let bounds = self.terms.bounds(code);
            for member in bounds.low.max(0)..=bounds.high.min(subsets.universe() as i64 - 1) {
                self.spend()?;
                let is_it = self.terms.equals(code, member);
                ways[member as usize].push(self.terms.and([*present, is_it]));
            }
        }
        let length = self.length(items);
        let fits = self.terms.less_than(length, subsets.most() as i64 + 1);
        self.fail_unless(fits);
        let mut parts = Vec::new();
        let mut room = self.terms.constant(subsets.most() as i64);
        for (member, ways) in ways.into_iter().enumerate().rev() {
            let present = self.terms.or(ways);
            let without = self.count_below(subsets, member, room);
            parts.push((self.terms.binary(Binary::Multiply, present, without), 1));
            room = self.room_after(room, present);
        }
        Ok(self.terms.sum(0, parts))
    }
}
