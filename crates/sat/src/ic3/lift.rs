//! Evaluates the circuit, and widens one configuration to a cube whose configurations all do the same.
//!
//! The cube is found by walking back from the gates that matter to the conditions that give them their values, by the
//! cheapest reasons. That takes no call of the solver.

use batsat::Lit;

use super::netlist::Netlist;
use super::solver::Solver;
use super::vocabulary::{Cube, Vocabulary};
use crate::gate::{position, positive, truth, variable};
use crate::meter::{Limited, Meter};
use crate::system::{Selection, Trace};

/// The cost of a literal that is false.
const FALSE: u32 = u32::MAX;
/// Costs count a condition once for each way to it, so they could grow without this limit.
const MOST_COST: u32 = 1 << 16;
const NANOSECONDS_FOR_A_GATE: usize = 50;

/// The wishes that are made in one step, by their positions.
pub type Wishes = Vec<u32>;

/// In every configuration of the cube, the wishes have the same effect.
pub struct Lifted {
    pub cube: Cube,
    pub wishes: Wishes,
}

pub struct Evaluator<'a> {
    netlist: &'a Netlist,
    vocabulary: &'a Vocabulary,
    /// For each literal that is true, about how many conditions it takes to make it so.
    costs: Vec<u32>,
    is_marked: Vec<bool>,
}

impl<'a> Evaluator<'a> {
    pub fn new(netlist: &'a Netlist, vocabulary: &'a Vocabulary) -> Self {
        let variables = netlist.variables();
        let mut evaluator =
            Self { netlist, vocabulary, costs: vec![FALSE; 2 * variables], is_marked: vec![false; variables] };
        evaluator.set(truth(), 0);
        evaluator
    }

    fn set(&mut self, literal: Lit, cost: u32) {
        self.costs[position(literal)] = if self.vocabulary.meaning(literal).is_empty() { cost } else { 1 };
        self.costs[position(!literal)] = FALSE;
    }

    fn holds(&self, literal: Lit) -> bool {
        self.costs[position(literal)] != FALSE
    }

    fn set_digits(&mut self, holds: impl Fn(Lit) -> bool) {
        for &threshold in self.netlist.before.iter().flatten() {
            self.set(threshold.apply_sign(holds(threshold)), 1);
        }
    }

    fn set_wishes(&mut self, made: &Wishes) {
        for wish in &self.netlist.wishes {
            self.set(!wish.input, 0);
        }
        for &at in made {
            self.set(self.netlist.wishes[at as usize].input, 0);
        }
    }

    /// The clause that gives a gate its value at the least cost, and that cost. What is marked is paid for.
    fn cheapest_reason(&self, gate: usize) -> Option<(&'a [Lit], u32)> {
        let mut cheapest = None;
        let mut least = FALSE;
        for clause in &self.netlist.clauses[gate] {
            let mut total: u32 = 0;
            for &operand in &clause[1..] {
                let cost = self.costs[position(!operand)];
                if cost == FALSE {
                    total = FALSE;
                    break;
                } else if !self.is_marked[variable(operand)] {
                    total = (total + cost).min(MOST_COST);
                }
            }
            if total < least {
                least = total;
                cheapest = Some((&clause[..], total));
            }
        }
        cheapest
    }

    /// The variables must be ascending.
    fn evaluate(&mut self, variables: impl Iterator<Item = usize>) {
        for gate in variables {
            if let Some((clause, cost)) = self.cheapest_reason(gate) {
                self.set(clause[0], cost);
            }
        }
    }

    /// The variables that the literals depend on, ascending.
    fn cone(&mut self, literals: &[Lit]) -> Vec<usize> {
        // The thresholds are the first variables, and the only ones that have later ones as operands.
        let first_gate = 1 + self.netlist.before.iter().map(Vec::len).sum::<usize>();
        let mut cone = Vec::new();
        literals.iter().for_each(|&literal| self.is_marked[variable(literal)] = true);
        for gate in (first_gate..self.is_marked.len()).rev() {
            if std::mem::take(&mut self.is_marked[gate]) {
                cone.push(gate);
                self.netlist.operands[gate].iter().for_each(|&operand| self.is_marked[operand as usize] = true);
            }
        }
        for variable in (0..first_gate).rev() {
            if std::mem::take(&mut self.is_marked[variable]) {
                cone.push(variable);
            }
        }
        cone.reverse();
        cone
    }

    /// From a solution in which the targets hold: some wishes, and a cube in all of which they make the targets hold.
    pub fn lift(&mut self, solution: &Solver<'_>, targets: &[Lit], meter: &Meter<'_>) -> Limited<Lifted> {
        // A wish that is not valid changes nothing, and leaving it out spares the cube from saying why.
        let all = self.netlist.wishes.iter().zip(0..);
        let wishes = all.filter(|(wish, _)| solution.holds(wish.is_valid)).map(|(_, at)| at).collect();
        self.set_wishes(&wishes);
        self.set_digits(|threshold| solution.holds(threshold));
        let cone = self.cone(targets);
        self.evaluate(cone.iter().copied());
        assert!(targets.iter().all(|&target| self.holds(target)), "the solution does not satisfy its assumptions");

        let mut words = Vec::new();
        targets.iter().for_each(|&target| self.is_marked[variable(target)] = true);
        for &gate in cone.iter().rev() {
            if std::mem::take(&mut self.is_marked[gate]) {
                let true_literal = positive(gate).apply_sign(self.holds(positive(gate)));
                let meaning = self.vocabulary.meaning(true_literal);
                words.extend(meaning);
                if meaning.is_empty()
                    && let Some((clause, _)) = self.cheapest_reason(gate)
                {
                    clause[1..].iter().for_each(|&operand| self.is_marked[variable(operand)] = true);
                }
            }
        }
        meter.spend(self.netlist.variables() + cone.len() * NANOSECONDS_FOR_A_GATE)?;
        Ok(Lifted { cube: self.vocabulary.cube(words), wishes })
    }

    /// The run from a solution's configuration under these wishes, up to the first bad configuration or step.
    pub fn run<'w>(
        &mut self,
        solution: &Solver<'_>,
        steps: impl Iterator<Item = &'w Wishes>,
        ends_in_step: bool,
    ) -> Trace {
        let netlist = self.netlist;
        self.set_digits(|threshold| solution.holds(threshold));
        let digit = |thresholds: &Vec<Lit>| thresholds.iter().filter(|&&it| self.holds(it)).count() as u64;
        let mut trace = Trace { start: netlist.before.iter().map(digit).collect(), steps: Vec::new() };
        for wishes in steps {
            self.set_wishes(wishes);
            self.evaluate(0..netlist.variables());
            let granted = netlist.wishes.iter().filter(|wish| self.holds(wish.is_granted));
            let step: Vec<Selection> = granted.map(|wish| wish.selection).collect();
            if self.holds(netlist.bad) {
                trace.steps.extend(ends_in_step.then_some(step));
                return trace;
            }
            if !step.is_empty() {
                trace.steps.push(step);
            }
            let after: Vec<_> = netlist.after.iter().flatten().map(|&threshold| self.holds(threshold)).collect();
            for (&threshold, holds) in netlist.before.iter().flatten().zip(after) {
                self.set(threshold.apply_sign(holds), 1);
            }
        }
        unreachable!("each cube leads to the next, and the last one is bad")
    }
}
