//! Collections, as sequences of items that are each present under a condition.

use std::collections::BTreeMap;

use stabcheck_lang::model::{Comparison, Expr, NONE, Operation};

use crate::path::{Item, Value};
use crate::unroll::{Unrolled, Unroller};
use crate::{Binary, Term};

/// A set whose items can each have at most this many values gets one condition for each value.
const FEW_VALUES: u64 = 256;

impl Unroller<'_> {
    pub fn operate(&mut self, operation: Operation, operands: &[Expr]) -> Unrolled<Value> {
        match operation {
            Operation::Gather => {
                let items = operands.iter().map(|operand| Ok((Term::TRUE, self.value(operand)?)));
                items.collect::<Unrolled<_>>().map(Value::Sequence)
            }
            Operation::Pack(id) => {
                let value = self.value(&operands[0])?;
                self.by_layout(id, operands.get(1), |unroller, layout| unroller.encode(&value, layout).map(Value::Term))
            }
            Operation::Unpack(id) => {
                let code = self.term(&operands[0])?;
                self.by_layout(id, operands.get(1), |unroller, layout| unroller.decode(code, layout))
            }
            Operation::InPortOrder => self.in_port_order(&operands[0], &operands[1]),
            Operation::Position => {
                let index = self.term(&operands[0])?;
                let first = self.term(&operands[1])?;
                let length = self.term(&operands[2])?;
                let position = self.terms.binary(Binary::Subtract, index, first);
                let outside = [self.terms.overflows(Binary::Subtract, index, first), self.terms.less_than(position, 0)];
                outside.into_iter().for_each(|outside| self.fail(outside));
                let inside = self.terms.binary(Binary::Less, position, length);
                self.fail_unless(inside);
                Ok(Value::Term(position))
            }
        }
    }

    fn in_port_order(&mut self, set: &Expr, owner: &Expr) -> Unrolled<Value> {
        let set = self.value(set)?;
        let owner = self.term(owner)?;
        let network = &self.instance.network;
        let mut ordered = Vec::new();
        for (condition, owner) in self.cases(owner)?.into_iter().filter(|case| case.1 < network.nodes()) {
            let neighbors = network.neighbors(owner).into_iter().map(|node| node as i64);
            for node in [NONE, owner as i64].into_iter().chain(neighbors) {
                self.spend()?;
                let node = Value::Term(self.terms.constant(node));
                let is_member = self.contains(set.items(), &node);
                ordered.push((self.terms.and([condition, is_member]), node));
            }
        }
        ordered.retain(|item| item.0 != Term::FALSE);
        let found = self.length(&ordered);
        let all = self.length(set.items());
        let is_whole = self.terms.binary(Binary::Equal, found, all);
        self.fail_unless(is_whole);
        Ok(Value::Sequence(ordered.into()))
    }

    fn contains(&mut self, items: &[Item], sought: &Value) -> Term {
        let mut ways = Vec::new();
        for (present, item) in items {
            let is_same = self.compare(Comparison::Equal, item.clone(), sought.clone());
            ways.push(self.terms.and([*present, is_same]));
        }
        self.terms.or(ways)
    }

    pub fn length(&mut self, items: &[Item]) -> Term {
        self.terms.sum(0, items.iter().map(|item| (item.0, 1)))
    }

    /// The length of the longest prefix in which the terms show that an item is present only if the one before is.
    fn gapless(&mut self, items: &[Item]) -> usize {
        let gap = items.windows(2).position(|pair| {
            let absent = self.terms.not(pair[0].0);
            self.terms.and([absent, pair[1].0]) != Term::FALSE
        });
        gap.map_or(items.len(), |last| last + 1)
    }

    /// The same sequence, with each item at the position that it has among those that are present.
    pub fn without_gaps(&mut self, items: &[Item]) -> Vec<Item> {
        let items: Vec<_> = items.iter().filter(|item| item.0 != Term::FALSE).cloned().collect();
        let settled = self.gapless(&items);
        if !self.may_spend(items.len() * (1 + items.len() - settled)) || settled == items.len() {
            return items;
        }
        let mut candidates: Vec<Vec<Item>> = items[..settled].iter().map(|item| vec![item.clone()]).collect();
        let mut before = self.length(&items[..settled]);
        for (present, item) in &items[settled..] {
            candidates.push(Vec::new());
            for (position, candidates) in candidates.iter_mut().enumerate() {
                let here = self.terms.equals(before, position as i64);
                candidates.push((self.terms.and([*present, here]), item.clone()));
            }
            before = self.terms.sum(0, [(before, 1), (*present, 1)]);
        }
        let mut present = Term::TRUE;
        let mut moved = Vec::new();
        for (position, candidates) in candidates.into_iter().enumerate() {
            let is_within = self.terms.at_least(before, position as i64 + 1);
            present = self.terms.and([present, is_within]);
            moved.push((present, self.first_or_any(candidates)));
        }
        moved
    }

    pub fn select_sequence(&mut self, condition: Term, then: &[Item], otherwise: &[Item]) -> Value {
        let has_no_gaps = self.gapless(then) == then.len() && self.gapless(otherwise) == otherwise.len();
        let mut items: Vec<Item> = Vec::new();
        for position in 0..then.len().max(otherwise.len()) {
            if !self.may_spend(1) {
                break;
            }
            let sides = [then, otherwise].map(|side| side.get(position));
            let [a, b] = sides.map(|item| item.map_or(Term::FALSE, |item| item.0));
            let present = self.terms.select(condition, a, b);
            // Saying that the one before is present too keeps it plain that there are no gaps.
            let before = items.last().filter(|_| has_no_gaps).map(|item| item.0);
            let item = match sides {
                [Some(a), Some(b)] => self.select(condition, a.1.clone(), b.1.clone()),
                [Some(only), None] | [None, Some(only)] => only.1.clone(),
                [None, None] => unreachable!("one side is this long"),
            };
            items.push((self.terms.and(before.into_iter().chain([present])), item));
        }
        Value::Sequence(items.into())
    }

    pub fn compare_sequences(&mut self, comparison: Comparison, a: &[Item], b: &[Item]) -> Term {
        let opposite = match comparison {
            Comparison::Equal => return self.are_equal(a, b),
            Comparison::Less => return self.precedes(a, b),
            Comparison::NotEqual => self.are_equal(a, b),
            Comparison::LessOrEqual => self.precedes(b, a),
        };
        self.terms.not(opposite)
    }

    /// Where each value is present, if the items are constants in ascending order.
    fn by_value(&self, items: &[Item]) -> Option<BTreeMap<i64, Term>> {
        let constant = |(present, item): &Item| match item {
            Value::Term(item) => Some((self.terms.value(*item)?, *present)),
            Value::Real(_) | Value::Sequence(_) => None,
        };
        let constants = items.iter().map(constant).collect::<Option<Vec<_>>>()?;
        constants.is_sorted_by(|a, b| a.0 < b.0).then(|| constants.into_iter().collect())
    }

    fn are_equal(&mut self, a: &[Item], b: &[Item]) -> Term {
        let mut same = Vec::new();
        if let Some((a, b)) = self.by_value(a).zip(self.by_value(b)) {
            for value in a.keys().chain(b.keys()) {
                let [a, b] = [&a, &b].map(|side| side.get(value).copied().unwrap_or(Term::FALSE));
                same.push(self.terms.binary(Binary::Equal, a, b));
            }
            return self.terms.and(same);
        }
        let a = self.without_gaps(a);
        let b = self.without_gaps(b);
        for position in 0..a.len().max(b.len()) {
            let [in_a, in_b] = [&a, &b].map(|side| side.get(position).map_or(Term::FALSE, |item| item.0));
            same.push(self.terms.binary(Binary::Equal, in_a, in_b));
        }
        for ((present, a), (_, b)) in a.into_iter().zip(b) {
            if self.may_spend(1) {
                let differ = self.compare(Comparison::NotEqual, a, b);
                let differ = self.terms.and([present, differ]);
                same.push(self.terms.not(differ));
            }
        }
        self.terms.and(same)
    }

    /// In dictionary order, a prefix first.
    fn precedes(&mut self, a: &[Item], b: &[Item]) -> Term {
        let a = self.without_gaps(a);
        let b = self.without_gaps(b);
        let mut later = b.get(a.len()).map_or(Term::FALSE, |item| item.0);
        for ((in_a, a), (in_b, b)) in a.into_iter().zip(b).rev() {
            if !self.may_spend(1) {
                break;
            }
            let less = self.compare(Comparison::Less, a.clone(), b.clone());
            let tied = self.compare(Comparison::Equal, a, b);
            let reasons = [self.terms.not(in_a), less, self.terms.and([tied, later])];
            let reason = self.terms.or(reasons);
            later = self.terms.and([in_b, reason]);
        }
        later
    }

    /// The items ascending, each once.
    pub fn set(&mut self, items: Vec<Item>) -> Unrolled<Value> {
        let few = |(present, item): &Item| match item {
            Value::Term(item) => Some((*present, *item, self.terms.values(*item, FEW_VALUES)?)),
            Value::Real(_) | Value::Sequence(_) => None,
        };
        let Some(items) = items.iter().map(few).collect::<Option<Vec<_>>>() else { return self.sorted(items) };
        let mut ways = BTreeMap::<i64, Vec<Term>>::new();
        for (present, item, values) in items {
            for value in values {
                self.spend()?;
                let is_it = self.terms.equals(item, value);
                ways.entry(value).or_default().push(self.terms.and([present, is_it]));
            }
        }
        let members =
            ways.into_iter().map(|(value, ways)| (self.terms.or(ways), Value::Term(self.terms.constant(value))));
        Ok(Value::Sequence(members.filter(|member| member.0 != Term::FALSE).collect()))
    }

    /// Drops each item that repeats an earlier one, and puts the others where their ranks say.
    fn sorted(&mut self, items: Vec<Item>) -> Unrolled<Value> {
        let mut distinct = Vec::new();
        for (position, (present, item)) in items.iter().enumerate() {
            self.may_spend(3 * items.len());
            self.spend()?;
            let repeats = self.contains(&items[..position], item);
            let is_new = self.terms.not(repeats);
            distinct.push((self.terms.and([*present, is_new]), item.clone()));
        }
        let mut candidates = vec![Vec::new(); distinct.len()];
        for (present, item) in &distinct {
            self.spend()?;
            let mut smaller = Vec::new();
            for (is_there, other) in &distinct {
                let is_smaller = self.compare(Comparison::Less, other.clone(), item.clone());
                smaller.push((self.terms.and([*is_there, is_smaller]), 1));
            }
            let rank = self.terms.sum(0, smaller);
            for (position, candidates) in candidates.iter_mut().enumerate() {
                let here = self.terms.equals(rank, position as i64);
                candidates.push((self.terms.and([*present, here]), item.clone()));
            }
        }
        let mut present = Term::TRUE;
        let mut members = Vec::new();
        for candidates in candidates {
            self.spend()?;
            let is_taken = self.terms.or(candidates.iter().map(|candidate| candidate.0));
            present = self.terms.and([present, is_taken]);
            members.push((present, self.first_or_any(candidates)));
        }
        Ok(Value::Sequence(members.into()))
    }
}
