//! Distances over weights that may depend on the configuration.

use stabcheck_lang::instance::Interval;
use stabcheck_lang::limits::HEAVIEST_EDGE;
use stabcheck_lang::model::{Expr, LocalId};

use crate::path::Value;
use crate::unroll::{Unrolled, Unroller};
use crate::{Binary, Term};

impl Unroller<'_> {
    pub fn weighted_distance(&mut self, from: &Expr, to: &Expr, edge: LocalId, weight: &Expr) -> Unrolled<Term> {
        let from = self.term(from)?;
        let to = self.term(to)?;
        let mut weights = Vec::new();
        for position in 0..self.instance.edges.len() {
            let position = Value::Term(self.terms.constant(position as i64));
            let weight = self.binding(edge, position, |unroller| unroller.term(weight))?;
            let allowed = self.within(weight, Interval { low: 0, size: HEAVIEST_EDGE as u64 + 1 });
            self.fail_unless(allowed);
            weights.push(weight);
        }
        self.by_cases(from, |unroller, source| {
            let distances = unroller.lightest_paths(source, &weights)?;
            unroller.by_cases(to, |_, target| Ok(distances.get(target).copied().flatten())).map(Some)
        })
    }

    /// Bellman and Ford's algorithm, on terms. `None` where there is no path.
    fn lightest_paths(&mut self, source: usize, weights: &[Term]) -> Unrolled<Vec<Option<Term>>> {
        let instance = self.instance;
        let nodes = instance.network.nodes();
        let mut distances: Vec<_> = (0..nodes).map(|node| (node == source).then_some(Term::ZERO)).collect();
        for _ in 1..nodes {
            let mut longer: Vec<_> = (0..nodes).map(|node| (node == source).then_some(Term::ZERO)).collect();
            for (&(p, q), &weight) in instance.edges.iter().zip(weights).filter(|((_, q), _)| *q != source) {
                self.spend()?;
                let Some(before) = distances[p] else { continue };
                let through = self.terms.binary(Binary::Add, before, weight);
                longer[q] = Some(longer[q].map_or(through, |other| self.least(other, through)));
            }
            if std::mem::replace(&mut distances, longer) == distances {
                break;
            }
        }
        Ok(distances)
    }

    /// Leaves out an operand that is never the smaller, so that on a tree a distance is a plain sum.
    fn least(&mut self, a: Term, b: Term) -> Term {
        match (self.terms.binary(Binary::Less, b, a), self.terms.binary(Binary::Less, a, b)) {
            (Term::FALSE, _) => a,
            (_, Term::FALSE) => b,
            _ => self.terms.binary(Binary::Min, a, b),
        }
    }
}
