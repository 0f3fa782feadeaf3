//! The configurations that some sets allow, in a form that outlives their diagrams and that the solver can take.

use hashbrown::HashMap;
use stabcheck_diagram::{Diagram, FALSE, TRUE};
use stabcheck_sat::meter::Limited;
use stabcheck_sat::{Lit, Path};

use super::levels::Level;
use super::store::Store;

/// [`FALSE`], [`TRUE`], or two more than a position among the branches.
type Vertex = u32;
const LEAVES: u32 = 2;

struct Branch {
    slot: usize,
    /// The least value of each run of values that have one child, with that child.
    runs: Vec<(u32, Vertex)>,
}

pub struct Allowed {
    /// Children come before their parents.
    branches: Vec<Branch>,
    /// One for each set.
    roots: Vec<Vertex>,
}

impl Allowed {
    /// The sets must read only slots.
    pub(super) fn new(store: &Store<'_>, sets: &[Diagram]) -> Self {
        let mut allowed = Self { branches: Vec::new(), roots: Vec::new() };
        let mut copies = HashMap::from([(FALSE, FALSE), (TRUE, TRUE)]);
        allowed.roots = sets.iter().map(|&set| allowed.copy(store, set, &mut copies)).collect();
        allowed
    }

    fn copy(&mut self, store: &Store<'_>, diagram: Diagram, copies: &mut HashMap<Diagram, Vertex>) -> Vertex {
        if let Some(&copy) = copies.get(&diagram) {
            return copy;
        }
        let Level::Slot(slot) = store.levels.all[store.forest.level(diagram) as usize] else {
            unreachable!("a set reads only slots")
        };
        let mut runs = Vec::new();
        let mut first = 0;
        for run in store.forest.children(diagram).chunk_by(|a, b| a == b) {
            runs.push((first, self.copy(store, run[0], copies)));
            first += run.len() as u32;
        }
        let copy = LEAVES + self.branches.len() as u32;
        self.branches.push(Branch { slot, runs });
        copies.insert(diagram, copy);
        copy
    }

    pub fn bytes(&self) -> usize {
        let runs: usize = self.branches.iter().map(|branch| size_of_val(&branch.runs[..])).sum();
        runs + size_of_val(&self.branches[..]) + size_of_val(&self.roots[..])
    }

    pub fn contains(&self, digits: &[u64]) -> bool {
        self.roots.iter().all(|&root| {
            let mut vertex = root;
            while vertex >= LEAVES {
                let Branch { slot, runs } = &self.branches[(vertex - LEAVES) as usize];
                let run = runs.partition_point(|&(first, _)| u64::from(first) <= digits[*slot]) - 1;
                vertex = runs[run].1;
            }
            vertex == TRUE
        })
    }

    /// A literal that can be true only if the configuration after this many steps is allowed.
    pub fn literal(&self, path: &mut Path<'_>, time: usize) -> Limited<Lit> {
        let digits = &path.encoder.digits[time];
        let circuit = &mut path.encoder.circuit;
        let mut literals = vec![circuit.constant(false), circuit.constant(true)];
        for Branch { slot, runs } in &self.branches {
            let literal = circuit.variable();
            let reaches = |circuit: &_, value: u32| digits[*slot].at_least(circuit, value.into());
            for (position, &(first, child)) in runs.iter().enumerate() {
                let is_below = !reaches(circuit, first);
                let is_above = runs.get(position + 1).map_or(literals[0], |&(next, _)| reaches(circuit, next));
                circuit.clause([!literal, is_below, is_above, literals[child as usize]]);
            }
            // This follows from the others, but lets the solver see that a branch is dead before it knows the slot.
            circuit.clause(runs.iter().map(|&(_, child)| literals[child as usize]).chain([!literal]));
            literals.push(literal);
            circuit.charge()?;
        }
        Ok(circuit.and(self.roots.iter().map(|&root| literals[root as usize])))
    }
}
