//! A node's rules, to the scheduler's choices and their outcomes.

use std::collections::BTreeMap;

use stabcheck_lang::model::{RuleId, SELF};

use crate::path::{Cell, MovePath, Value};
use crate::unroll::{MAX_CASES, Unrolled, Unroller, too_many};
use crate::{Binary, Choice, Node, Outcome, Term};

/// Rules that run in one move.
#[derive(Clone)]
struct Combination {
    rules: Vec<RuleId>,
    guard: Term,
    choice_count: Term,
}

impl Unroller<'_> {
    pub fn node(&mut self, node: usize) -> Unrolled<Node> {
        let rules = &self.instance.protocol.rules;
        let start =
            MovePath { locals: vec![(SELF, Value::Term(self.terms.constant(node as i64)))], ..MovePath::default() };
        let ((enabled, choices), fails) = self.isolated(|unroller| {
            unroller.path = start.clone();
            let guards = rules.iter().map(|rule| unroller.term(&rule.guard)).collect::<Unrolled<Vec<_>>>()?;
            let mut choices = Vec::new();
            for combination in unroller.combinations(&guards)? {
                let mut paths = vec![MovePath {
                    guard: combination.guard,
                    choice_count: combination.choice_count,
                    ..start.clone()
                }];
                for rule in &combination.rules {
                    paths = unroller.extend(paths, |unroller| {
                        let path = std::mem::take(&mut unroller.path);
                        unroller.block(path, &rules[rule.0].body)
                    })?;
                }
                choices.extend(unroller.choices(&combination.rules, paths)?);
            }
            Ok((unroller.terms.or(guards), choices))
        })?;
        self.path = MovePath::default();
        Ok(Node { enabled, fails, choices })
    }

    /// The rules that can run in one move: one from each layer, or a read by itself.
    fn combinations(&mut self, guards: &[Term]) -> Unrolled<Vec<Combination>> {
        let (reads, others): (Vec<_>, Vec<_>) =
            (0..guards.len()).map(RuleId).partition(|&rule| self.instance.protocol.is_read(rule));
        let mut combinations = self.across_layers(&others, guards)?;
        if !reads.is_empty() {
            let alone =
                |rule: RuleId| Combination { rules: vec![rule], guard: guards[rule.0], choice_count: Term::ONE };
            combinations.extend(reads.into_iter().map(alone).filter(|read| read.guard != Term::FALSE));
            let enabled = self.terms.sum(0, combinations.iter().map(|combination| (combination.guard, 1)));
            let count = self.terms.binary(Binary::Max, enabled, Term::ONE);
            combinations.iter_mut().for_each(|combination| combination.choice_count = count);
        }
        Ok(combinations)
    }

    /// One enabled rule from each layer that has one.
    fn across_layers(&mut self, ids: &[RuleId], guards: &[Term]) -> Unrolled<Vec<Combination>> {
        let rules = &self.instance.protocol.rules;
        let mut combinations = vec![Combination { rules: Vec::new(), guard: Term::TRUE, choice_count: Term::ONE }];
        for layer in ids.chunk_by(|a, b| rules[a.0].layer == rules[b.0].layer) {
            let enabled = self.terms.or(layer.iter().map(|rule| guards[rule.0]));
            let idle = self.terms.not(enabled);
            let mut longer = Vec::new();
            for combination in combinations {
                for &rule in layer {
                    self.check_budget()?;
                    let others = layer.iter().filter(|&&other| other != rule).map(|other| (guards[other.0], 1));
                    let count = self.terms.sum(1, others);
                    longer.push(Combination {
                        rules: combination.rules.iter().copied().chain([rule]).collect(),
                        guard: self.terms.and([combination.guard, guards[rule.0]]),
                        choice_count: self.terms.binary(Binary::Multiply, combination.choice_count, count),
                    });
                }
                longer.push(Combination { guard: self.terms.and([combination.guard, idle]), ..combination });
                if longer.len() > MAX_CASES {
                    return Err(too_many());
                }
            }
            longer.retain(|combination| combination.guard != Term::FALSE);
            combinations = longer;
        }
        combinations.retain(|combination| !combination.rules.is_empty());
        Ok(combinations)
    }

    /// The paths on which the scheduler chose alike are the outcomes of one choice.
    fn choices(&mut self, rules: &[RuleId], paths: Vec<MovePath>) -> Unrolled<Vec<Choice>> {
        let mut groups: BTreeMap<_, Vec<MovePath>> = BTreeMap::new();
        for path in paths {
            self.check_budget()?;
            if self.terms.and([path.guard, path.possible]) != Term::FALSE {
                groups.entry((path.chosen.clone(), path.choice_count)).or_default().push(path);
            }
        }
        let mut choices = Vec::new();
        for ((chosen, choice_count), paths) in groups {
            let guard = self.terms.or(paths.iter().map(|path| path.guard));
            let chosen = chosen.into_iter().map(|(local, _, value)| (local, value)).collect();
            let outcomes = paths.into_iter().map(|path| self.outcome(path, guard)).collect();
            let choice = Choice { rules: rules.to_vec(), chosen, guard, choice_count, outcomes };
            self.kept_bytes += choice.bytes();
            self.check_budget()?;
            choices.push(choice);
        }
        Ok(choices)
    }

    fn outcome(&mut self, mut path: MovePath, guard: Term) -> Outcome {
        let possible = if path.guard == guard { path.possible } else { self.terms.and([path.guard, path.possible]) };
        let mut writes = Vec::new();
        let mut pops = Vec::new();
        path.cells.sort_unstable();
        for (cell, value) in path.cells {
            match cell {
                Cell::Position(slot) => writes.push((slot, value)),
                Cell::Pops(slot) => pops.push((slot, value)),
                Cell::Length(_) => {}
            }
        }
        Outcome { coins: path.coins, possible, probability: path.probability, writes, pops }
    }
}
