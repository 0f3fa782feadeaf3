//! The ways to decide the properties of a finite instance. Each is one module here, and one line in [`all`].

mod problem;
mod proof;
mod reference;
mod rounds;
mod search;
mod stairs;

use stabcheck_verdict::{NoAnswer, ResourceLimit};

pub use self::problem::{Caches, Problem, Wanted, with_properties};
pub use self::search::Search;
use crate::findings::Findings;

/// The methods, in the order in which they are tried.
pub fn all<'a>(problem: &'a Problem<'a>) -> Vec<Box<dyn Method + 'a>> {
    vec![
        Box::new(proof::Proof(problem)),
        Box::new(stairs::Stairs(problem)),
        Box::new(rounds::Rounds(problem)),
        Box::new(search::Search::new(problem)),
        Box::new(reference::Reference(problem)),
    ]
}

/// One way to decide properties, which are named by their positions in the protocol.
pub trait Method {
    /// The `--engine` that asks for it.
    fn engine(&self) -> Engine;

    /// Whether it can take the property at all, and if not, why.
    fn supports(&self, _property: usize) -> Result<(), ResourceLimit> {
        Ok(())
    }

    /// How likely it is to decide these, beside the other proofs.
    fn prospect(&self, _properties: &[usize]) -> Prospect {
        Prospect::Fair
    }

    /// What it takes to decide these for sure. A proof may get stuck, so it has no such cost.
    fn cost(&mut self, _properties: &[usize]) -> Option<Cost> {
        None
    }

    /// Gives a finding for each of the properties, or gives up once it has spent the effort.
    fn run(&mut self, properties: &[usize], known: &Findings, effort: u64) -> Result<Findings, NoAnswer>;
}

/// Proofs take their turns in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Prospect {
    Good,
    Fair,
    LongShot,
}

/// An estimate, in the units of [`policy`](crate::policy). Its ends differ where it depends on what is reachable.
#[derive(Clone, Copy)]
pub struct Cost {
    pub least: u64,
    pub most: u64,
}

impl Cost {
    fn exactly(cost: u64) -> Self {
        Self { least: cost, most: cost }
    }
}

/// Which methods may be used.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Engine {
    /// Whichever of the next two is cheaper.
    #[default]
    Auto,
    Search,
    Proof,
    Reference,
}

impl Engine {
    pub(crate) fn allows(self, other: Self) -> bool {
        self == other || (self == Self::Auto && other != Self::Reference)
    }
}
