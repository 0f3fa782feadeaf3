//! An aggregate over all nodes, kept node by node.

use std::collections::{BTreeMap, BTreeSet};

use stabcheck_lang::model::{Aggregator, Clause, Expr, ExprKind, Generator, List, LocalId, Sort};
use stabcheck_semantics::scope::CachedAggregate;

/// In its node's list and in `times`.
const BYTES_FOR_AN_ITEM: u128 = 48;

pub(super) struct Tally<'a> {
    aggregator: Aggregator,
    pub generator: &'a Generator,
    pub local: LocalId,
    /// Each node's items; `None` where they fail, or need a local from outside the aggregate.
    items: Vec<Option<Vec<i64>>>,
    /// The nodes whose items are `None`.
    unknown: BTreeSet<usize>,
    sum: i128,
    /// How often each item occurs.
    times: BTreeMap<i64, usize>,
}

impl<'a> Tally<'a> {
    /// Collects the aggregates over all nodes in an expression. Inner ones come first.
    pub fn find(expr: &'a Expr, nodes: usize, found: &mut Vec<Self>) {
        expr.children().into_iter().for_each(|child| Self::find(child, nodes, found));
        if let ExprKind::Aggregate(aggregator, generator) = &expr.kind
            && let Some(&Clause::For(local, List::Nodes)) = generator.clauses.first()
            && *aggregator != Aggregator::Product
            && !matches!(expr.sort, Sort::Ratio | Sort::Compound(_))
        {
            let aggregator = *aggregator;
            let items = vec![None; nodes];
            let unknown = (0..nodes).collect();
            found.push(Self { aggregator, generator, local, items, unknown, sum: 0, times: BTreeMap::new() });
        }
    }

    /// `First` counts the nodes that have items, in place of the items.
    fn keys(&self, node: usize) -> Vec<i64> {
        let items = self.items[node].iter().flatten();
        if self.aggregator == Aggregator::First {
            items.take(1).map(|_| node as i64).collect()
        } else {
            items.copied().collect()
        }
    }

    pub fn set(&mut self, node: usize, items: Option<Vec<i64>>) {
        if items == self.items[node] {
            return;
        }
        for key in self.keys(node) {
            self.sum -= i128::from(key);
            if let Some(times @ 2..) = self.times.remove(&key) {
                self.times.insert(key, times - 1);
            }
        }
        if items.is_some() {
            self.unknown.remove(&node);
        } else {
            self.unknown.insert(node);
        }
        self.items[node] = items;
        for key in self.keys(node) {
            self.sum += i128::from(key);
            *self.times.entry(key).or_default() += 1;
        }
    }

    /// The memory that one node's items hold.
    pub fn bytes(&self, node: usize) -> u128 {
        self.items[node].as_ref().map_or(0, |items| BYTES_FOR_AN_ITEM * items.len() as u128)
    }

    pub fn state(&self) -> CachedAggregate {
        match self.unknown.first() {
            None => self.value().map_or(CachedAggregate::From(0), CachedAggregate::Value),
            Some(&unknown) if self.aggregator == Aggregator::First => {
                CachedAggregate::From(self.times.keys().next().map_or(unknown, |&known| unknown.min(known as usize)))
            }
            Some(_) => CachedAggregate::From(0),
        }
    }

    /// Once all the items are known; `None` if the aggregate fails.
    fn value(&self) -> Option<i64> {
        match self.aggregator {
            Aggregator::Count | Aggregator::Sum => self.sum.try_into().ok(),
            Aggregator::All => Some((!self.times.contains_key(&0)).into()),
            Aggregator::Any => Some((self.sum > 0).into()),
            Aggregator::Min | Aggregator::Only => self.times.keys().next().copied(),
            Aggregator::Max => self.times.keys().next_back().copied(),
            Aggregator::First => self.items[*self.times.keys().next()? as usize].as_ref()?.first().copied(),
            Aggregator::Product | Aggregator::List | Aggregator::Set => None,
        }
    }
}
