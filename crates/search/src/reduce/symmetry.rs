//! The automorphisms of a network under which an instance is the same, term for term.
//!
//! Renaming the nodes by one of those takes each run to a run, so it keeps every time that does not depend on which
//! node is which. Terms are compared as they are written, so some symmetries are missed: those that move a pointer,
//! or that change the order of a minimum's items.

use hashbrown::HashMap;
use stabcheck_ground::{Op, Real, Term, Terms};
use stabcheck_lang::Instance;
use stabcheck_lang::model::Home;

use crate::system::{Node, System};

/// How many of the network's automorphisms are looked at.
const CANDIDATES: usize = 256;

/// For each plain digit, the one that takes its place.
pub type Permutation = Vec<usize>;

/// Some symmetries of the plain system that also keep these terms. Each takes some pair of nodes where those before it do not.
pub fn generators(instance: &Instance, plain: &System, kept: &[Term]) -> Vec<Permutation> {
    let nodes = plain.nodes.len();
    // A name for the orbit of each pair of nodes, under the generators so far.
    let mut orbit = Vec::from_iter(0..nodes * nodes);
    let mut generators = Vec::new();
    // A protocol that tells nodes apart fails them all, so only a few are tried in vain.
    let mut failures = 0;
    for image in instance.network.without_roles().automorphisms(CANDIDATES) {
        let moved = |pair: usize| image[pair / nodes] * nodes + image[pair % nodes];
        if failures > nodes || (0..orbit.len()).all(|pair| orbit[pair] == orbit[moved(pair)]) {
            continue;
        }
        let Some(digits) = of_digits(instance, &image).filter(|digits| is_symmetry(plain, kept, &image, digits)) else {
            failures += 1;
            continue;
        };
        generators.push(digits);
        for pair in 0..orbit.len() {
            let [old, new] = [orbit[pair], orbit[moved(pair)]];
            orbit.iter_mut().filter(|name| **name == old).for_each(|name| *name = new);
        }
    }
    generators
}

/// `None` if some variable is missing at an image, or has other values there.
fn of_digits(instance: &Instance, image: &[usize]) -> Option<Permutation> {
    let mut digits = Vec::new();
    for slot in &instance.slots {
        let at = if let Home::Node { .. } = instance.protocol.variables[slot.variable.0].home {
            image[slot.at]
        } else {
            let (source, target) = instance.edges[slot.at];
            instance.edge(image[source], image[target])?
        };
        let other = instance.slot(slot.variable, at)?;
        digits.push(Some(other).filter(|&other| instance.slots[other].domain == slot.domain)?);
    }
    Some(digits)
}

fn is_symmetry(plain: &System, kept: &[Term], image: &[usize], digits: &[usize]) -> bool {
    let mut roots = kept.to_vec();
    roots.extend(plain.nodes.iter().flat_map(Node::conditions));
    roots.extend(plain.outcomes().flat_map(|outcome| outcome.adds.iter().chain(&outcome.pops)).map(|change| change.1));
    let Some(renamed) = rename(plain.terms.clone(), &roots, digits) else { return false };
    let is_same_node = |p: usize| {
        let moved = Behaviour::of(&plain.nodes[p], |term| renamed[&term], |digit| digits[digit]);
        moved == Behaviour::of(&plain.nodes[image[p]], |term| term, |digit| digit)
    };
    kept.iter().all(|term| renamed[term] == *term) && (0..plain.nodes.len()).all(is_same_node)
}

/// Each term with its digits replaced. Equal terms are one, so an image that was there already has its old name.
/// `None` if a term is about more than its digits.
fn rename(mut terms: Terms, roots: &[Term], digits: &[usize]) -> Option<HashMap<Term, Term>> {
    let mut renamed = HashMap::new();
    for term in terms.below(roots, |_| true) {
        let image = match terms.op(term).clone() {
            Op::Digit(digit) => terms.digit(digits[digit]),
            Op::Faults(_) | Op::Stable(_) | Op::Next(_) | Op::Moved(..) => return None,
            op => terms.rebuild(&op, |operand| renamed[&operand]),
        };
        renamed.insert(term, image);
    }
    Some(renamed)
}

/// All that a node does, in a form that can be compared.
#[derive(PartialEq)]
struct Behaviour {
    fails: Term,
    /// Each as its guard, its count and its outcomes.
    choices: Vec<(Term, Term, Vec<Outcome>)>,
}

#[derive(PartialEq)]
struct Outcome {
    possible: Term,
    probability: Real,
    adds: Vec<(usize, Term)>,
    pops: Vec<(usize, Term)>,
}

impl Behaviour {
    fn of(node: &Node, mut term: impl Fn(Term) -> Term, digit: impl Fn(usize) -> usize) -> Self {
        let mut choices = Vec::new();
        for choice in &node.choices {
            let mut outcomes = Vec::new();
            for outcome in &choice.outcomes {
                let [adds, pops] = [&outcome.adds, &outcome.pops].map(|changes| {
                    let mut changes: Vec<_> = changes.iter().map(|&(at, amount)| (digit(at), term(amount))).collect();
                    changes.sort_unstable();
                    changes
                });
                let probability = outcome.probability.map(&mut term);
                outcomes.push(Outcome { possible: term(outcome.possible), probability, adds, pops });
            }
            choices.push((term(choice.guard), term(choice.choice_count), outcomes));
        }
        Self { fails: term(node.fails), choices }
    }
}
