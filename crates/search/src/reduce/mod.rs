//! Slicing and the translation quotient, as one linear change of coordinates.
//!
//! **Slicing** keeps the digits that a property or a guard reads, and those that their updates read. It is off where
//! only some configurations are starts, since the number of reachable ones depends on every digit.
//!
//! **The quotient** tabulates each small arithmetic term, and finds the shifts of its digits that leave the table
//! unchanged. That gives linear forms which determine the term, such as a node's balance of in-registers and
//! out-registers. A larger term gives a form only if it is a remainder of a sum, or says that two digits are equal.
//! A basis of all the forms becomes the new digits, and each state stands for equally many configurations. With a
//! modulus that is not prime only units are pivots, which may lose part of the group and is always sound. A shift
//! that only permutes a coin's outcomes is not found.

mod basis;
mod observation;
mod shifts;
mod slice;
pub mod symmetry;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use dashu_int::UBig;
use hashbrown::HashMap;
use stabcheck_ground::{Ground, Op, Term, Terms};
use stabcheck_lang::Instance;
use stabcheck_verdict::{Budget, Phase, ResourceLimit};

use self::basis::Basis;
pub use self::basis::LinearForm;
pub use self::observation::Observation;
use self::shifts::{Atom, Atoms};
use crate::system::{Branch, Choice, Membership, Node, System};
use crate::tuning::Tuning;

/// Finds coordinates for observations of one system, tabulating each of its terms at most once.
#[derive(Default)]
pub struct Reducer {
    atoms: Atoms,
}

#[derive(PartialEq, Eq)]
pub struct Coordinates {
    basis: Basis,
    /// The plain digits that the slice keeps.
    kept: Vec<bool>,
    steps: bool,
}

/// A system in fewer digits. Each of its states stands for equally many plain configurations.
pub struct ReducedSystem {
    pub system: System,
    pub multiplicity: UBig,
    pub reductions: Vec<String>,
    basis: Basis,
    renamed: HashMap<Term, Term>,
}

/// The translation quotient that keeps the steps and these terms. It looks for shifts in tables of up to
/// `largest_table` entries. The failures of the model's moves must have been ruled out.
pub fn quotient(
    instance: &Instance,
    ground: &Ground,
    roots: &[Term],
    largest_table: u64,
    budget: &Budget,
) -> Result<ReducedSystem, ResourceLimit> {
    let mut tuning = Tuning::default();
    tuning.quotient_table = largest_table;
    let mut plain = System::new(instance, ground, &tuning);
    plain.forget_failures();
    let observation = Observation { roots: roots.to_vec(), steps: true, slice: false, quotient: true };
    let mut reducer = Reducer::default();
    let coordinates = reducer.coordinates(&plain, &observation, budget)?;
    Ok(reducer.reduce(&plain, coordinates, &observation))
}

impl Coordinates {
    /// At most `u128::MAX`.
    pub fn states(&self) -> u128 {
        self.basis.coordinates.iter().map(|form| form.modulus.into()).fold(1, u128::saturating_mul)
    }
}

impl Reducer {
    pub fn coordinates(
        &mut self,
        plain: &System,
        observation: &Observation,
        budget: &Budget,
    ) -> Result<Coordinates, ResourceLimit> {
        budget.check_cancelled()?;
        budget.enter(Phase::Reducing);
        let kept = if observation.slice { slice::kept(plain, observation) } else { vec![true; plain.sizes().len()] };
        let forms = if observation.quotient {
            self.atoms.forms(plain, &observed(plain, observation, &kept), budget)?
        } else {
            (0..kept.len())
                .filter(|&digit| kept[digit])
                .map(|digit| LinearForm::unit(digit, plain.sizes()[digit]))
                .collect()
        };
        Ok(Coordinates { basis: Basis::spanning(forms, plain.sizes().len()), kept, steps: observation.steps })
    }

    /// The coordinates must be those of an observation that has these roots.
    pub fn reduce(&self, plain: &System, coordinates: Coordinates, observation: &Observation) -> ReducedSystem {
        let Coordinates { basis, kept, .. } = coordinates;
        let terms = Terms::new(basis.coordinates.iter().map(|form| form.modulus).collect());
        let mut rewriter = Rewriter { terms, basis: &basis, renamed: HashMap::new() };
        let atom = |term| self.atoms.get(term).filter(|_| observation.quotient);
        for term in plain.terms.below(&observed(plain, observation, &kept), |term| atom(term).is_none()) {
            let new = match (atom(term), plain.terms.op(term)) {
                (Some(atom), _) => rewriter.atom(atom),
                (None, &Op::Digit(digit)) => rewriter.form(&LinearForm::unit(digit, plain.sizes()[digit])),
                (None, op) => rewriter.terms.rebuild(op, |operand| rewriter.renamed[&operand]),
            };
            rewriter.renamed.insert(term, new);
        }
        let moving = if observation.steps { &plain.nodes[..] } else { &[] };
        let nodes = moving.iter().map(|node| rewriter.node(node)).collect();
        let Rewriter { terms, renamed, .. } = rewriter;
        let channels = basis.coordinates.iter().map(|form| plain.channels[form.parts[0].0]).collect();
        let of_reduced = |(&index, contains): (&usize, &Membership)| {
            let contains = contains.clone();
            let lift = applying(&basis.section);
            (index, Arc::new(move |state: &[u64]| contains(&lift(state))) as Membership)
        };
        let stable = plain.stable.iter().map(of_reduced).collect();
        let system =
            System { terms, channels, nodes, stable, faults: plain.faults.clone(), tuning: plain.tuning.clone() };

        let sizes = || plain.sizes().iter().map(|&size| UBig::from(size)).zip(&kept);
        let sliced: UBig = sizes().filter(|(_, kept)| !**kept).map(|(size, _)| size).product();
        let unsliced: UBig = sizes().filter(|(_, kept)| **kept).map(|(size, _)| size).product();
        let group = unsliced / system.sizes().iter().map(|&size| UBig::from(size)).product::<UBig>();
        let reductions = [("slicing", &sliced), ("translation quotient", &group)];
        let reductions = reductions.iter().filter(|(_, factor)| !factor.is_one()).map(|ran| ran.0.to_owned()).collect();
        ReducedSystem { system, multiplicity: sliced * group, reductions, basis, renamed }
    }
}

/// Every term whose value the coordinates must determine. Guards come first, since the forms
/// that are met first become the coordinates, and a guard's forms are local to its node.
fn observed(plain: &System, observation: &Observation, kept: &[bool]) -> Vec<Term> {
    let mut terms = Vec::new();
    if observation.steps {
        terms.extend(plain.nodes.iter().flat_map(Node::conditions));
        let changes = plain.outcomes().flat_map(|outcome| outcome.adds.iter().chain(&outcome.pops));
        terms.extend(changes.filter(|change| kept[change.0]).map(|change| change.1));
    }
    terms.extend(&observation.roots);
    terms
}

impl ReducedSystem {
    /// One of the observation's roots, in these coordinates.
    pub fn term(&self, plain: Term) -> Term {
        self.renamed[&plain]
    }

    /// Each of its digits, as a form of the plain ones.
    pub fn coordinates(&self) -> &[LinearForm] {
        &self.basis.coordinates
    }

    pub fn project(&self, plain: &[u64]) -> Vec<u64> {
        self.basis.coordinates.iter().map(|form| form.at(plain)).collect()
    }

    /// [`Self::project`], as a function that outlives the system.
    pub fn projection(&self) -> impl Fn(&[u64]) -> Vec<u64> + use<> {
        applying(&self.basis.coordinates)
    }

    /// Each digit of the state that a permutation of the plain digits makes of another, as a form of that one's.
    pub fn permuted(&self, permutation: &[usize]) -> Vec<LinearForm> {
        let mut origin = vec![0; permutation.len()];
        permutation.iter().enumerate().for_each(|(digit, &image)| origin[image] = digit);
        let of_coordinate = |coordinate: &LinearForm| {
            let mut form = LinearForm::zero(coordinate.modulus);
            for &(digit, factor) in &coordinate.parts {
                form.add(&self.basis.section[origin[digit]], factor);
            }
            form
        };
        self.basis.coordinates.iter().map(of_coordinate).collect()
    }

    /// One of the plain configurations that a state stands for.
    pub fn lift(&self, state: &[u64]) -> Vec<u64> {
        self.basis.section.iter().map(|form| form.at(state)).collect()
    }
}

fn applying(forms: &[LinearForm]) -> impl Fn(&[u64]) -> Vec<u64> + use<> {
    let forms = forms.to_vec();
    move |digits| forms.iter().map(|form| form.at(digits)).collect()
}

struct Rewriter<'a> {
    terms: Terms,
    basis: &'a Basis,
    renamed: HashMap<Term, Term>,
}

impl Rewriter<'_> {
    fn combination(&mut self, modulus: u64, parts: Vec<(Term, u64)>) -> Term {
        let sum = self.terms.sum(0, parts.into_iter().map(|(term, factor)| (term, factor as i64)));
        self.terms.modulo(sum, modulus as i64)
    }

    fn form(&mut self, plain: &LinearForm) -> Term {
        let form = self.basis.express(plain);
        let parts: Vec<_> = form.parts.iter().map(|&(digit, factor)| (self.terms.digit(digit), factor)).collect();
        self.combination(form.modulus, parts)
    }

    fn atom(&mut self, atom: &Atom) -> Term {
        let mut parts = Vec::new();
        let mut stride = 1;
        for form in &atom.forms {
            parts.push((self.form(form), stride));
            stride *= form.modulus as i64;
        }
        let index = self.terms.sum(0, parts);
        self.terms.table(index, Arc::clone(&atom.table))
    }

    fn node(&mut self, node: &Node) -> Node {
        let choice = |choice: &Choice| Choice {
            rules: choice.rules.clone(),
            satisfies: choice.satisfies,
            guard: self.renamed[&choice.guard],
            choice_count: self.renamed[&choice.choice_count],
            outcomes: choice.outcomes.iter().map(|outcome| self.outcome(outcome)).collect(),
        };
        let choices = node.choices.iter().map(choice).collect();
        Node {
            adjacent: node.adjacent,
            enabled: self.renamed[&node.enabled],
            fails: self.renamed[&node.fails],
            choices,
        }
    }

    fn outcome(&mut self, outcome: &Branch) -> Branch {
        Branch {
            possible: self.renamed[&outcome.possible],
            probability: outcome.probability.map(&mut |term| self.renamed[&term]),
            adds: self.changes(&outcome.adds, Self::combination),
            // A channel is a coordinate by itself, and a number of messages is not taken modulo its size.
            pops: self.changes(&outcome.pops, |_, _, parts| parts[0].0),
        }
    }

    /// A coordinate changes by its form of the plain digits' changes.
    fn changes(
        &mut self,
        plain: &[(usize, Term)],
        combine: impl Fn(&mut Self, u64, Vec<(Term, u64)>) -> Term,
    ) -> Vec<(usize, Term)> {
        let mut changes = Vec::new();
        for (coordinate, form) in self.basis.coordinates.iter().enumerate() {
            let part =
                |&(digit, change): &(usize, Term)| form.factor(digit).map(|factor| (self.renamed[&change], factor));
            let parts: Vec<_> = plain.iter().filter_map(part).collect();
            let change = if parts.is_empty() { Term::ZERO } else { combine(self, form.modulus, parts) };
            if change != Term::ZERO {
                changes.push((coordinate, change));
            }
        }
        changes
    }
}
