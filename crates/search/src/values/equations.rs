//! Bellman's equations for expected costs: each unknown is the largest of some affine rows.
//!
//! Every choice of rows reaches the goal with probability 1, so there is exactly one solution.

use std::ops::Range;

use hashbrown::HashMap;

use stabcheck_verdict::{Budget, ResourceLimit};

use super::costs::CostMdp;
use super::number::{Scalar, Weights, options};
use crate::base::parallel;
use crate::mdp::SparseMdp;
use crate::tuning::Tuning;

/// A state's unknown, or its known value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Role(u32);

impl Role {
    pub const ZERO: Self = Self(u32::MAX - 1);
    pub const INFINITE: Self = Self(u32::MAX);

    pub fn unknown(self) -> Option<usize> {
        (self.0 < Self::ZERO.0).then_some(self.0 as usize)
    }
}

/// One for each state, or for each end component that costs nothing.
pub struct Unknowns {
    pub roles: Vec<Role>,
    pub states: Vec<u32>,
    /// Where each unknown's states end.
    pub ends: Vec<u32>,
    /// Each depends only on itself and those before it.
    pub blocks: Vec<Range<usize>>,
}

impl Unknowns {
    fn states_of(&self, unknown: usize) -> &[u32] {
        &self.states[unknown.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[unknown] as usize]
    }

    pub fn add(&mut self, states: &[u32]) {
        states.iter().for_each(|&state| self.roles[state as usize] = Role(self.ends.len() as u32));
        self.states.extend(states);
        self.ends.push(self.states.len() as u32);
    }
}

pub struct Equations<T> {
    /// Its states are the unknowns, its steps their rows, and its edges the other unknowns in a row.
    pub graph: SparseMdp,
    /// Where each row's numbers start. Rows that differ only in their unknowns share them.
    numbers_of_row: Vec<u32>,
    /// A row's probability of reaching a known value, its constant, then each unknown's weight.
    numbers: Vec<T>,
    pub blocks: Vec<Range<usize>>,
    /// The most roundings in one row's value.
    pub roundings: usize,
    pub tuning: Tuning,
}

impl<T: Scalar> Equations<T> {
    /// A row's return to its own unknown is solved for, so a slow coin costs no iterations.
    /// `None` if a probability is too small for this kind of number.
    pub fn new(
        process: &CostMdp,
        unknowns: &Unknowns,
        tuning: &Tuning,
        budget: &Budget,
    ) -> Result<Option<Self>, ResourceLimit> {
        let Some(weights) = Weights::<T>::new(&process.mdp, budget)? else {
            return Ok(None);
        };
        let graph = &process.mdp.graph;
        let mut all = Self {
            graph: graph.with_same_room(),
            numbers_of_row: Vec::with_capacity(graph.step_count()),
            blocks: unknowns.blocks.clone(),
            ..Self::none(tuning)
        };
        let budget = budget.minus(process.mdp.bytes_to_analyse());
        // Only a few parts are held at a time, since they are copies.
        let size = tuning.equations_per_batch;
        for wave in parallel::parts(0..unknowns.ends.len(), 2 * size * rayon::current_num_threads()) {
            let of_part = |part| Self::none(tuning).with_rows(process, unknowns, &weights, part);
            parallel::map(parallel::parts(wave, size), of_part).into_iter().for_each(|part| all.append(part));
            budget.check_cancelled()?;
            budget.afford(size_of_val(&all.numbers[..]) as u128)?;
        }
        Ok(Some(all))
    }

    /// The same equations in another kind of number.
    pub fn map<Other>(&self, convert: impl Fn(&T) -> Other) -> Equations<Other> {
        Equations {
            graph: self.graph.clone(),
            numbers_of_row: self.numbers_of_row.clone(),
            numbers: self.numbers.iter().map(convert).collect(),
            blocks: self.blocks.clone(),
            roundings: self.roundings + 1,
            tuning: self.tuning.clone(),
        }
    }

    fn none(tuning: &Tuning) -> Self {
        Self {
            graph: SparseMdp::default(),
            numbers_of_row: Vec::new(),
            numbers: Vec::new(),
            blocks: Vec::new(),
            roundings: 0,
            tuning: tuning.clone(),
        }
    }

    fn append(&mut self, later: Self) {
        self.graph.append_graph(&later.graph);
        self.numbers_of_row.extend(later.numbers_of_row.iter().map(|first| first + self.numbers.len() as u32));
        self.numbers.extend(later.numbers);
        self.roundings = self.roundings.max(later.roundings);
    }

    fn with_rows(mut self, process: &CostMdp, unknowns: &Unknowns, weights: &Weights<T>, part: Range<usize>) -> Self {
        let mdp = &process.mdp;
        let graph = &process.mdp.graph;
        let random = process.fairness.is_random();
        let mut shared = HashMap::new();
        let mut others = Vec::new();
        for unknown in part {
            let own = Role(unknown as u32);
            for &state in unknowns.states_of(unknown) {
                for steps in options(mdp, state as usize, random) {
                    let edges = graph.edges(steps.start).start..graph.edges(steps.end - 1).end;
                    let role = |edge: usize| unknowns.roles[graph.targets[edge] as usize];
                    let mut kinds = 0u64;
                    let mut leaves = false;
                    let mut kept = 0;
                    others.resize(others.len().max(edges.len()), 0);
                    for edge in edges.clone() {
                        let is_known = role(edge).unknown().is_none();
                        let is_own = role(edge) == own;
                        kinds = kinds << 3
                            | u64::from(process.costs[edge] > 0) << 2
                            | u64::from(is_known) << 1
                            | u64::from(is_own);
                        leaves |= !is_own;
                        others[kept] = role(edge).0;
                        kept += usize::from(!is_known & !is_own);
                    }
                    if !leaves {
                        continue;
                    }
                    self.graph.push_step(others[..kept].iter().copied());
                    let mut add = || {
                        // With w roundings in a weight and e edges, a row's number is a quotient of two sums
                        // of weights, each with at most w + e + 2 roundings. Dividing is one more, and the
                        // row's value takes a product and e additions: 2w + 3e + 6 in all.
                        self.roundings = self.roundings.max(3 * (weights.roundings + edges.len()) + 8);
                        let leaves = |edge| role(edge).unknown().map(|other| other != unknown);
                        self.add_numbers(weights.edges(mdp, steps.clone()), &process.costs, leaves)
                    };
                    // The action fixes the probabilities and the size of any cost. So rows with the same action and
                    // the same `kinds` have the same numbers, if three bits for each edge fit in a word.
                    let is_shared = steps.len() == 1 && edges.len() <= 21;
                    let numbers = if is_shared {
                        *shared.entry((mdp.action_of_step[steps.start], kinds)).or_insert_with(add)
                    } else {
                        add()
                    };
                    self.numbers_of_row.push(numbers);
                }
            }
            self.graph.end_state();
        }
        self
    }

    /// `leaves` says of an edge whether it leads to another unknown; `None` if to a known value.
    fn add_numbers(
        &mut self,
        edges: impl Iterator<Item = (usize, T)>,
        costs: &[u8],
        leaves: impl Fn(usize) -> Option<bool>,
    ) -> u32 {
        let first = self.numbers.len();
        let mut leaving = T::whole(0);
        self.numbers.extend([T::whole(0), T::whole(0)]);
        for (edge, weight) in edges {
            self.numbers[first + 1].add_product(&weight, &T::whole(costs[edge].into()));
            if leaves(edge) != Some(false) {
                leaving.add(&weight);
                if leaves(edge).is_some() { self.numbers.push(weight) } else { self.numbers[first].add(&weight) }
            }
        }
        self.numbers[first..].iter_mut().for_each(|number| *number = number.over(&leaving));
        first as u32
    }

    /// Its probability of reaching a known value, its constant, and its unknowns with their weights.
    #[inline(always)]
    pub fn row(&self, row: usize) -> (&T, &T, impl Iterator<Item = (usize, &T)>) {
        let numbers = &self.numbers[self.numbers_of_row[row] as usize..];
        (&numbers[0], &numbers[1], self.graph.outcomes(row).zip(&numbers[2..]))
    }

    #[inline(always)]
    pub fn row_value(&self, row: usize, values: &[T]) -> T {
        let (_, constant, terms) = self.row(row);
        let mut sum = constant.clone();
        terms.for_each(|(unknown, weight)| sum.add_product(weight, &values[unknown]));
        sum
    }

    #[inline(always)]
    pub fn largest_row(&self, unknown: usize, values: &[T]) -> T {
        let rows = self.graph.steps(unknown).map(|row| self.row_value(row, values));
        rows.fold(T::whole(0), |largest, value| if value > largest { value } else { largest })
    }
}
