//! Gates over the solver's literals. Equal gates are made once, and constants are folded.

use std::cell::Cell;

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};
use hashbrown::HashMap;

use crate::gate::{Gate, variable};
use crate::meter::{Held, Limited, Meter};

const NANOSECONDS_FOR_A_LITERAL: usize = 60;
const NANOSECONDS_FOR_A_PROPAGATION: usize = 80;
/// Work is charged only once the solver has stopped, so this guess says when to stop it.
const NANOSECONDS_FOR_A_CONFLICT: u64 = 20_000;
/// A literal's share of the clauses, the watch lists and the table of gates, as they double.
const BYTES_FOR_A_LITERAL: usize = 64;
/// Its two watch lists, and its place in the solver's arrays.
const BYTES_FOR_A_VARIABLE: usize = 160;
const BYTES_FOR_A_LEARNT_LITERAL: usize = 16;
/// Fewer new literals than this are not worth a call of the meter.
const LITERALS_FOR_A_CHARGE: usize = 1_000;
const POLLS_FOR_A_LOOK_AT_THE_CLOCK: u32 = 256;
/// The solver stops to be charged after so many conflicts, and then after twice as many, up to the most.
const FIRST_CONFLICTS: u64 = 200;
const MOST_CONFLICTS: u64 = 50_000;

/// Stops the solver after some conflicts, or once the time is up.
struct Brake<'a> {
    meter: &'a Meter<'a>,
    conflicts_left: u64,
    learnt_literals: usize,
    polls: Cell<u32>,
    is_cancelled: Cell<bool>,
}

impl Callbacks for Brake<'_> {
    fn on_new_clause(&mut self, clause: &[Lit], _: ClauseKind) {
        self.conflicts_left = self.conflicts_left.saturating_sub(1);
        self.learnt_literals += clause.len();
    }

    fn on_delete_clause(&mut self, clause: &[Lit]) {
        self.learnt_literals = self.learnt_literals.saturating_sub(clause.len());
    }

    fn stop(&self) -> bool {
        self.polls.set(self.polls.get().wrapping_add(1));
        if self.polls.get().is_multiple_of(POLLS_FOR_A_LOOK_AT_THE_CLOCK) {
            self.is_cancelled.set(self.meter.check_cancelled().is_err());
        }
        self.conflicts_left == 0 || self.is_cancelled.get()
    }
}

pub struct Circuit<'a> {
    solver: Solver<Brake<'a>>,
    meter: &'a Meter<'a>,
    held: Held<'a>,
    truth: Lit,
    gates: HashMap<Gate, Lit>,
    clause: Vec<Lit>,
    literals: usize,
    metered_literals: usize,
}

impl<'a> Circuit<'a> {
    pub fn new(meter: &'a Meter<'a>) -> Limited<Self> {
        let brake =
            Brake { meter, conflicts_left: 0, learnt_literals: 0, polls: Cell::new(0), is_cancelled: Cell::new(false) };
        let mut solver = Solver::new(SolverOpts::default(), brake);
        let truth = Lit::new(solver.new_var_default(), true);
        solver.add_clause_reuse(&mut vec![truth]);
        let held = meter.hold(0)?;
        Ok(Self {
            solver,
            meter,
            held,
            truth,
            gates: HashMap::new(),
            clause: Vec::new(),
            literals: 0,
            metered_literals: 0,
        })
    }

    pub fn constant(&self, value: bool) -> Lit {
        if value { self.truth } else { !self.truth }
    }

    pub fn variable(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    /// Demands that one of the literals holds.
    pub fn clause(&mut self, literals: impl IntoIterator<Item = Lit>) {
        self.clause.clear();
        self.clause.extend(literals);
        self.literals += self.clause.len();
        self.solver.add_clause_reuse(&mut self.clause);
    }

    fn bytes(&self) -> usize {
        let variables = self.solver.num_vars() as usize * BYTES_FOR_A_VARIABLE;
        variables + self.literals * BYTES_FOR_A_LITERAL + self.solver.cb().learnt_literals * BYTES_FOR_A_LEARNT_LITERAL
    }

    /// Charges the clauses that were added, once there are enough to matter.
    pub fn charge(&mut self) -> Limited<()> {
        if self.literals - self.metered_literals < LITERALS_FOR_A_CHARGE {
            return Ok(());
        }
        let new = self.literals - std::mem::replace(&mut self.metered_literals, self.literals);
        self.held.grow_to(self.bytes())?;
        self.meter.spend(new * NANOSECONDS_FOR_A_LITERAL)
    }

    pub fn and(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        let mut parts: Vec<_> = parts.into_iter().filter(|&part| part != self.truth).collect();
        parts.sort_unstable();
        parts.dedup();
        if parts.contains(&!self.truth) || parts.windows(2).any(|pair| pair[0] == !pair[1]) {
            return !self.truth;
        }
        match parts[..] {
            [] => self.truth,
            [only] => only,
            _ => self.gate(Gate::And(parts)),
        }
    }

    pub fn or(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        !self.and(parts.into_iter().map(|part| !part))
    }

    pub fn select(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        let is_constant = |literal: Lit| literal.var() == self.truth.var();
        if then == otherwise {
            then
        } else if [condition, then, otherwise].into_iter().any(is_constant) {
            match (then == self.truth, otherwise == self.truth) {
                (true, _) => self.or([condition, otherwise]),
                (_, true) => self.or([!condition, then]),
                (false, false) => {
                    let cases = [self.and([condition, then]), self.and([!condition, otherwise])];
                    self.or(cases)
                }
            }
        } else {
            self.gate(Gate::If([condition, then, otherwise]))
        }
    }

    /// Whether both literals of some pair hold. Along the pairs, each first literal is implied by
    /// the next one, and each second literal implies the next one. That spares a gate for each pair.
    pub fn staircase(&mut self, mut pairs: Vec<(Lit, Lit)>) -> Lit {
        pairs.retain(|&(falling, rising)| falling != !self.truth && rising != !self.truth);
        pairs.dedup_by_key(|&mut (_, rising)| rising);
        // The gate is kept, and only its literals are charged.
        pairs.shrink_to_fit();
        match pairs[..] {
            [] => !self.truth,
            [(falling, rising)] => self.and([falling, rising]),
            _ => self.gate(Gate::Staircase(pairs)),
        }
    }

    fn gate(&mut self, gate: Gate) -> Lit {
        if let Some(&output) = self.gates.get(&gate) {
            return output;
        }
        let output = self.variable();
        gate.clauses(output, |clause| self.clause(clause.iter().copied()));
        self.gates.insert(gate, output);
        output
    }

    /// For each variable, the gate whose output it is. A gate comes after its operands.
    pub(crate) fn into_gates(self) -> Vec<Option<Gate>> {
        let mut gates = vec![None; self.solver.num_vars() as usize];
        for (gate, output) in self.gates {
            gates[variable(output)] = Some(gate);
        }
        gates
    }

    pub fn equal_if(&mut self, condition: Lit, a: Lit, b: Lit) {
        self.clause([!condition, !a, b]);
        self.clause([!condition, a, !b]);
    }

    pub fn at_most_one(&mut self, literals: &[Lit]) {
        let mut earlier = !self.truth;
        for (position, &literal) in literals.iter().enumerate() {
            self.clause([!earlier, !literal]);
            if position + 1 < literals.len() {
                earlier = self.or([earlier, literal]);
            }
        }
    }

    /// Whether all the assumptions can hold at once. If so, [`Self::holds`] tells how.
    pub fn solve(&mut self, assumptions: &[Lit]) -> Limited<bool> {
        let mut conflicts = FIRST_CONFLICTS;
        loop {
            if let Some(answer) = self.solve_within(assumptions, conflicts)? {
                return Ok(answer);
            }
            conflicts = (conflicts * 2).min(MOST_CONFLICTS);
        }
    }

    /// `None` if this many conflicts did not settle it.
    pub fn solve_within(&mut self, assumptions: &[Lit], conflicts: u64) -> Limited<Option<bool>> {
        if assumptions.contains(&!self.truth) {
            return Ok(Some(false));
        }
        self.charge()?;
        self.solver.cb_mut().conflicts_left = conflicts.min(1 + self.meter.work_left() / NANOSECONDS_FOR_A_CONFLICT);
        let before = self.solver.num_propagations();
        let answer = self.solver.solve_limited(assumptions);
        // Any configuration that takes no step satisfies the clauses. If nothing did, everything would be "proved".
        assert!(self.solver.is_ok(), "the clauses contradict each other");
        self.held.grow_to(self.bytes())?;
        self.meter.spend((self.solver.num_propagations() - before) as usize * NANOSECONDS_FOR_A_PROPAGATION)?;
        Ok((answer != lbool::UNDEF).then_some(answer == lbool::TRUE))
    }

    /// Whether a literal is true in the last solution.
    pub fn holds(&self, literal: Lit) -> bool {
        self.solver.value_lit(literal) == lbool::TRUE
    }
}
