//! Keeps the guards and some predicates up to date, re-evaluating only what read a changed slot.

use stabcheck_lang::Configuration;
use stabcheck_lang::model::{Expr, Generator, RuleId};
use stabcheck_semantics::execute::{Effect, apply};
use stabcheck_semantics::failure::{Eval, EvalError};
use stabcheck_semantics::scope::{CachedAggregate, Context, Scope};
use stabcheck_semantics::steps::enabled_rules;

use super::tally::Tally;

/// What it takes to note that a reader has read something, in `readers` and in `reads`.
const BYTES_FOR_A_READ: u128 = 48;
/// A list of stale nodes is rid of its repeats once it has this many for each node.
const MOST_REPEATS: usize = 4;
const NODES_BETWEEN_CHECKS: usize = 16;

/// A tally and a node, for that node's items; or one past the tallies and a node, for its guards.
type Dependent = (usize, usize);

pub(super) struct Tracker<'a> {
    context: Context<'a>,
    pub configuration: Configuration,
    /// Each node's enabled rules.
    pub rules: Vec<Vec<RuleId>>,
    /// Each comes after those inside it.
    tallies: Vec<Tally<'a>>,
    values: Vec<(&'a Generator, CachedAggregate)>,
    /// For each slot and then each tally, all that have ever read it.
    readers: Vec<Vec<Dependent>>,
    /// For each reader, the slots and tallies that it has ever read, ascending.
    reads: Vec<Vec<Vec<usize>>>,
    /// The memory that `readers`, `reads` and the tallies hold.
    bytes: u128,
    /// For each tally and then the guards, the nodes to evaluate anew, in any order and with repeats.
    stale: Vec<Vec<usize>>,
}

impl<'a> Tracker<'a> {
    /// It has no configuration until it is restarted.
    pub fn new(context: Context<'a>, predicates: impl IntoIterator<Item = &'a Expr>) -> Self {
        let nodes = context.nodes();
        let mut tallies = Vec::new();
        for predicate in context.instance.protocol.rules.iter().map(|rule| &rule.guard).chain(predicates) {
            Tally::find(predicate, nodes, &mut tallies);
        }
        Self {
            context,
            configuration: Vec::new(),
            rules: vec![Vec::new(); nodes],
            values: tallies.iter().map(|tally| (tally.generator, CachedAggregate::Stale)).collect(),
            readers: vec![Vec::new(); context.instance.slots.len() + tallies.len()],
            reads: vec![vec![Vec::new(); nodes]; tallies.len() + 1],
            bytes: 0,
            stale: vec![Vec::new(); tallies.len() + 1],
            tallies,
        }
    }

    /// Gives the nodes whose guards were evaluated anew, which are all.
    pub fn restart(&mut self, start: &[i64]) -> Eval<Vec<usize>> {
        self.configuration = start.to_vec();
        self.stale.fill((0..self.rules.len()).collect());
        for (_, value) in &mut self.values {
            *value = CachedAggregate::Stale;
        }
        self.refresh()
    }

    pub fn holds(&mut self, predicate: &Expr) -> Eval<bool> {
        let (holds, _) = self.evaluate(|scope| scope.holds(predicate))?;
        holds
    }

    /// Takes a step, and gives the nodes whose guards were evaluated anew.
    pub fn apply(&mut self, effects: &[Effect]) -> Eval<Vec<usize>> {
        let written = effects.iter().flat_map(|effect| {
            effect.assignments.iter().chain(&effect.sends).chain(&effect.receipts).map(|&(slot, _)| slot)
        });
        let before: Vec<(usize, i64)> = written.map(|slot| (slot, self.configuration[slot])).collect();
        apply(self.context.instance, &effects.iter().collect::<Vec<_>>(), &mut self.configuration);
        for (slot, value) in before {
            if self.configuration[slot] != value {
                self.invalidate(slot);
            }
        }
        self.refresh()
    }

    fn invalidate(&mut self, changed: usize) {
        for &(tally, node) in &self.readers[changed] {
            self.stale[tally].push(node);
            if let Some((_, value)) = self.values.get_mut(tally) {
                *value = CachedAggregate::Stale;
            }
            if self.stale[tally].len() > MOST_REPEATS * self.rules.len() {
                self.stale[tally].sort_unstable();
                self.stale[tally].dedup();
            }
        }
    }

    fn take_stale(&mut self, tally: usize) -> Vec<usize> {
        let mut nodes = std::mem::take(&mut self.stale[tally]);
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    /// A tally that only a predicate itself reads waits until it is asked for.
    fn refresh(&mut self) -> Eval<Vec<usize>> {
        let guards = self.tallies.len();
        for tally in 0..guards {
            if self.values[tally].1 == CachedAggregate::Stale
                && !self.readers[self.configuration.len() + tally].is_empty()
            {
                self.refresh_tally(tally)?;
            }
        }
        let nodes = self.take_stale(guards);
        for &node in &nodes {
            let (rules, reads) = self.evaluate(|scope| {
                scope.become_node(node);
                enabled_rules(scope)
            })?;
            self.rules[node] = rules?;
            self.link((guards, node), reads)?;
        }
        Ok(nodes)
    }

    fn refresh_tally(&mut self, position: usize) -> Eval<()> {
        let before = self.tallies[position].state();
        let local = self.tallies[position].local;
        let Generator { clauses, item } = self.tallies[position].generator;
        for node in self.take_stale(position) {
            let (items, reads) = self.evaluate(|scope| {
                scope.locals.push((local, node.into()));
                scope.collect(&clauses[1..], item.span, 0, |scope| scope.int(item))
            })?;
            self.bytes -= self.tallies[position].bytes(node);
            self.tallies[position].set(node, items.ok());
            self.bytes += self.tallies[position].bytes(node);
            self.link((position, node), reads)?;
        }
        self.values[position].1 = self.tallies[position].state();
        if self.values[position].1 != before {
            self.invalidate(self.configuration.len() + position);
        }
        Ok(())
    }

    /// The result and what it read, after refreshing each stale tally that it asks for.
    fn evaluate<T>(&mut self, of: impl Fn(&mut Scope) -> Eval<T>) -> Eval<(Eval<T>, Vec<usize>)> {
        loop {
            let mut scope =
                Scope { tallies: &self.values, reads: Some(Vec::new()), ..self.context.at(&self.configuration) };
            let result = of(&mut scope);
            match result.as_ref().err().map(Box::as_ref) {
                Some(&EvalError::Unknown(Some(stale))) => self.refresh_tally(stale - self.configuration.len())?,
                _ => return Ok((result, scope.reads.unwrap_or_default())),
            }
        }
    }

    fn link(&mut self, (tally, node): Dependent, reads: Vec<usize>) -> Eval<()> {
        let known = &mut self.reads[tally][node];
        for read in reads {
            if let Err(place) = known.binary_search(&read) {
                known.insert(place, read);
                self.readers[read].push((tally, node));
                self.bytes += BYTES_FOR_A_READ;
            }
        }
        if (node + 1).is_multiple_of(NODES_BETWEEN_CHECKS) {
            self.context.budget.check_cancelled()?;
        }
        Ok(self.context.budget.afford(self.bytes)?)
    }
}
