//! A satisfiability solver for what IC3 asks: very many easy questions about one circuit.
//!
//! It is a plain conflict-driven solver, with two changes.
//!
//! - A query gives values only to its *domain*: the variables that its assumptions and the lemmas depend on. The other
//!   gates can always be evaluated afterwards, so they change no answer. Su, Yang, Ci, Li, Bu and Huang describe this in
//!   "Deeply Optimizing the SAT Solver for the IC3 Algorithm". Here both literals of a variable outside the domain
//!   count as true, so its clauses drop out with no further test.
//! - One solver serves all frames. Each clause has the last frame in which it holds, and a query about a later frame
//!   skips it. A learnt clause holds as long as all that it came from. Nothing stays assigned between queries, so a
//!   clause that was skipped needs no repair.

use batsat::Lit;

use super::netlist::{Netlist, simplified};
use super::recency::Recency;
use crate::gate::{position, positive, truth, variable};
use crate::meter::{Limited, Meter};

/// The last frame of a clause that holds in all of them.
pub const FOR_EVER: u32 = u32::MAX;
const CONFLICTS_BEFORE_A_RESTART: u64 = 100;
/// Few learnt clauses help with a later query, and each one slows them all.
const MOST_LEARNT: usize = 600;
/// A tick is about one look at a clause or a variable.
const NANOSECONDS_FOR_A_TICK: usize = 9;
const TICKS_TO_LOAD_A_VARIABLE: usize = 100;
const TICKS_TO_RESOLVE_A_VARIABLE: usize = 8;

pub type ClauseId = u32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Value {
    Open,
    True,
    False,
}

/// The values of a variable's two literals.
#[inline]
fn both_values(values: &mut [Value], variable: usize) -> &mut [Value] {
    &mut values[2 * variable..][..2]
}

/// Where a clause holds.
#[derive(Clone, Copy)]
struct Validity {
    last_frame: u32,
    /// Whether it depends on the clause that came with the present query.
    is_temporary: bool,
}

impl Validity {
    const ALWAYS: Self = Self { last_frame: FOR_EVER, is_temporary: false };

    fn and(self, other: Self) -> Self {
        Self { last_frame: self.last_frame.min(other.last_frame), is_temporary: self.is_temporary | other.is_temporary }
    }
}

struct Clause {
    /// The first two are watched. While it is the reason for a literal, that is the first.
    literals: Vec<Lit>,
    validity: Validity,
    /// The number of the last conflict in which it took part.
    last_used: u64,
}

#[derive(Clone, Copy)]
struct Watcher {
    clause: ClauseId,
    /// Another literal of the clause. If that is true, the clause need not be read.
    blocker: Lit,
}

#[derive(Clone, Copy)]
enum Reason {
    /// An assumption or a decision.
    Chosen,
    /// A clause of the circuit with two literals, of which this one is false.
    Binary(Lit),
    Clause(ClauseId),
}

/// A literal that is false, and why it should be true.
type Conflict = (Lit, Reason);

#[derive(Clone, Copy)]
struct Assignment {
    reason: Reason,
    /// How many decisions came before it. Assumptions do not count.
    level: u32,
}

pub struct Solver<'a> {
    netlist: &'a Netlist,
    meter: &'a Meter<'a>,
    /// For each literal, the clauses to look at when it becomes false.
    watches: Vec<Vec<Watcher>>,
    clauses: Vec<Clause>,
    unused: Vec<ClauseId>,
    units: Vec<ClauseId>,
    learnt: Vec<ClauseId>,
    temporary: Vec<ClauseId>,
    stored_literals: usize,

    /// The variables of the last query. The first `fixed` of them are in every query.
    domain: Vec<u32>,
    fixed: usize,
    frame: u32,
    values: Vec<Value>,
    assignments: Vec<Assignment>,
    trail: Vec<Lit>,
    propagated: usize,
    /// Where each decision stands in the trail.
    decisions: Vec<usize>,
    recency: Recency,
    /// For each variable, the value to try first.
    phases: Vec<bool>,
    is_seen: Vec<bool>,
    core: Vec<Lit>,
    conflicts: u64,
    /// The work that is yet to be charged.
    ticks: usize,
}

impl<'a> Solver<'a> {
    pub fn new(netlist: &'a Netlist, meter: &'a Meter<'a>) -> Self {
        let variables = netlist.variables();
        let mut solver = Self {
            netlist,
            meter,
            watches: vec![Vec::new(); 2 * variables],
            clauses: Vec::new(),
            unused: Vec::new(),
            units: Vec::new(),
            learnt: Vec::new(),
            temporary: Vec::new(),
            stored_literals: 0,
            domain: Vec::new(),
            fixed: 0,
            frame: 0,
            values: vec![Value::True; 2 * variables],
            assignments: vec![Assignment { reason: Reason::Chosen, level: 0 }; variables],
            trail: Vec::new(),
            propagated: 0,
            decisions: Vec::new(),
            recency: Recency::new(variables),
            phases: vec![false; variables],
            is_seen: vec![false; variables],
            core: Vec::new(),
            conflicts: 0,
            ticks: netlist.variables() * TICKS_TO_LOAD_A_VARIABLE,
        };
        solver.load_circuit();
        solver
    }

    fn load_circuit(&mut self) {
        for output in 0..self.netlist.variables() {
            for clause in self.netlist.clauses[output].iter().filter(|clause| clause.len() != 2) {
                self.store(clause, Validity::ALWAYS);
            }
        }
        self.store(&[truth()], Validity::ALWAYS);
        self.fix(&[truth()]);
        // The digits are the first variables anyway. Once they and the wishes have values, the gates follow.
        for wish in &self.netlist.wishes {
            self.recency.move_to_front(variable(wish.input));
        }
    }

    /// Adds a clause that holds up to this frame. `None` if it says nothing.
    pub fn add(&mut self, clause: &[Lit], last_frame: u32) -> Option<ClauseId> {
        let clause = simplified(clause)?;
        self.fix(&clause);
        Some(self.store(&clause, Validity { last_frame, is_temporary: false }))
    }

    /// Only for a clause that the others imply, since what was learnt from it stays.
    pub fn remove(&mut self, id: ClauseId) {
        let literals = &self.clauses[id as usize].literals;
        if let [first, second, ..] = literals[..] {
            for watched in [first, second] {
                let watches = &mut self.watches[position(watched)];
                let at = watches.iter().rposition(|watch| watch.clause == id).expect("it is watched");
                watches.swap_remove(at);
            }
        } else {
            self.units.retain(|&unit| unit != id);
        }
        self.stored_literals -= literals.len();
        self.unused.push(id);
    }

    fn store(&mut self, literals: &[Lit], validity: Validity) -> ClauseId {
        let id = self.unused.pop().unwrap_or_else(|| {
            self.clauses.push(Clause { literals: Vec::new(), validity, last_used: 0 });
            self.clauses.len() as ClauseId - 1
        });
        let clause = &mut self.clauses[id as usize];
        clause.literals.clear();
        clause.literals.extend_from_slice(literals);
        clause.validity = validity;
        clause.last_used = self.conflicts;
        if literals.is_empty() {
            clause.literals.push(!truth());
        }
        self.stored_literals += clause.literals.len();
        if let [first, second, ..] = literals[..] {
            self.watches[position(first)].push(Watcher { clause: id, blocker: second });
            self.watches[position(second)].push(Watcher { clause: id, blocker: first });
        } else {
            self.units.push(id);
        }
        id
    }

    pub fn bytes(&self) -> usize {
        // Vectors may be half empty, and the frames have each lemma again as a cube.
        const SLACK: usize = 4;
        self.netlist.bytes()
            + SLACK * (self.clauses.len() * size_of::<Clause>() + self.stored_literals * size_of::<Lit>())
    }

    /// Forgets the last query.
    fn reset(&mut self) {
        self.unassign_from(0);
        self.decisions.clear();
        for outside in self.domain.drain(self.fixed..) {
            both_values(&mut self.values, outside as usize).fill(Value::True);
        }
        while let Some(id) = self.temporary.pop() {
            self.remove(id);
        }
    }

    /// Makes the literals a part of every query from now on.
    fn fix(&mut self, literals: &[Lit]) {
        self.reset();
        self.widen_domain(literals);
        self.fixed = self.domain.len();
    }

    /// Adds the literals' variables to the domain, with all that they depend on. Nothing may be assigned.
    fn widen_domain(&mut self, literals: &[Lit]) {
        let Self { domain, values, .. } = self;
        let mut next = domain.len();
        let mut enter = |domain: &mut Vec<u32>, variable: u32| {
            let values = both_values(values, variable as usize);
            if values[0] == Value::True {
                values.fill(Value::Open);
                domain.push(variable);
            }
        };
        literals.iter().for_each(|&literal| enter(domain, variable(literal) as u32));
        while let Some(&gate) = domain.get(next) {
            self.netlist.operands[gate as usize].iter().for_each(|&operand| enter(domain, operand));
            next += 1;
        }
    }

    /// Whether the assumptions can hold in a frame, together with a clause if one is given. If so, [`Self::holds`]
    /// tells how, and if not, [`Self::core`] tells why. Earlier assumptions are the likelier to be in the core.
    pub fn solve(&mut self, frame: u32, assumptions: &[Lit], clause: Option<&[Lit]>) -> Limited<bool> {
        self.reset();
        self.forget_old_clauses();
        self.frame = frame;
        self.widen_domain(assumptions);
        if let Some(clause) = clause.and_then(simplified) {
            self.widen_domain(&clause);
            let id = self.store(&clause, Validity { last_frame: FOR_EVER, is_temporary: true });
            self.temporary.push(id);
        }
        self.ticks += self.domain.len();
        // A step in which few nodes move has few conditions, and so many predecessors.
        self.netlist.wishes.iter().for_each(|wish| self.phases[variable(wish.input)] = false);
        let conflict = match self.assume(assumptions) {
            Ok(()) => self.search()?,
            Err(conflict) => Some(conflict),
        };
        if let Some(conflict) = conflict {
            self.find_core(conflict);
        }
        self.charge()?;
        Ok(conflict.is_none())
    }

    fn charge(&mut self) -> Limited<()> {
        self.meter.spend(std::mem::take(&mut self.ticks) * NANOSECONDS_FOR_A_TICK)
    }

    /// Whether a literal is true in the last solution. Outside the domain neither literal of a variable is.
    pub fn holds(&self, literal: Lit) -> bool {
        self.values[position(!literal)] == Value::False
    }

    /// The assumptions that the last refutation used.
    pub fn core(&self) -> &[Lit] {
        &self.core
    }

    fn assume(&mut self, assumptions: &[Lit]) -> Result<(), Conflict> {
        for at in 0..self.units.len() {
            let id = self.units[at];
            let clause = &self.clauses[id as usize];
            if clause.validity.last_frame >= self.frame {
                self.demand(clause.literals[0], Reason::Clause(id))?;
            }
        }
        self.propagate()?;
        for &assumption in assumptions {
            self.demand(assumption, Reason::Chosen)?;
            self.propagate()?;
        }
        Ok(())
    }

    /// Returns a conflict that depends on no decision, or `None` once the whole domain has values.
    fn search(&mut self) -> Limited<Option<Conflict>> {
        let mut patience = CONFLICTS_BEFORE_A_RESTART;
        let mut next_restart = self.conflicts + patience;
        loop {
            match self.propagate() {
                Err(conflict) if self.decisions.is_empty() => return Ok(Some(conflict)),
                Err(conflict) => self.learn(conflict),
                Ok(()) if self.trail.len() == self.domain.len() => return Ok(None),
                Ok(()) if self.conflicts >= next_restart => {
                    self.backtrack(0);
                    patience += patience / 4;
                    next_restart = self.conflicts + patience;
                    self.charge()?;
                }
                Ok(()) => {
                    let open = self.recency.first(|variable| self.values[position(positive(variable))] == Value::Open);
                    self.decisions.push(self.trail.len());
                    self.assign(positive(open).apply_sign(self.phases[open]), Reason::Chosen);
                }
            }
        }
    }

    #[inline(always)]
    fn demand(&mut self, literal: Lit, reason: Reason) -> Result<(), Conflict> {
        match self.values[position(literal)] {
            Value::True => {}
            Value::Open => self.assign(literal, reason),
            Value::False => return Err((literal, reason)),
        }
        Ok(())
    }

    #[inline(always)]
    fn assign(&mut self, literal: Lit, reason: Reason) {
        self.values[position(literal)] = Value::True;
        self.values[position(!literal)] = Value::False;
        self.assignments[variable(literal)] = Assignment { reason, level: self.decisions.len() as u32 };
        self.trail.push(literal);
    }

    fn propagate(&mut self) -> Result<(), Conflict> {
        let implied = &self.netlist.implied;
        while let Some(&literal) = self.trail.get(self.propagated) {
            self.propagated += 1;
            for &consequence in &implied[position(literal)] {
                self.demand(consequence, Reason::Binary(!literal))?;
            }
            let mut watches = std::mem::take(&mut self.watches[position(!literal)]);
            self.ticks += 2 + watches.len();
            let result = self.visit(!literal, &mut watches);
            self.watches[position(!literal)] = watches;
            result?;
        }
        Ok(())
    }

    /// Finds another literal to watch for each clause that watches a false one, or else demands its last literal.
    #[inline(always)]
    fn visit(&mut self, falsified: Lit, watches: &mut Vec<Watcher>) -> Result<(), Conflict> {
        let mut at = 0;
        while let Some(watch) = watches.get_mut(at) {
            at += 1;
            if self.values[position(watch.blocker)] == Value::True {
                continue;
            }
            let id = watch.clause;
            let Clause { literals, validity, .. } = &mut self.clauses[id as usize];
            if validity.last_frame < self.frame {
                continue;
            }
            if literals[0] == falsified {
                literals.swap(0, 1);
            }
            let other = literals[0];
            watch.blocker = other;
            if self.values[position(other)] == Value::True {
                continue;
            }
            match (2..literals.len()).find(|&spare| self.values[position(literals[spare])] != Value::False) {
                Some(spare) => {
                    literals.swap(1, spare);
                    at -= 1;
                    self.watches[position(literals[1])].push(watches.swap_remove(at));
                }
                None => self.demand(other, Reason::Clause(id))?,
            }
        }
        Ok(())
    }

    /// The false literals that leave no choice, and where that holds.
    fn causes<'r>(clauses: &'r [Clause], reason: &'r Reason) -> (&'r [Lit], Validity) {
        match reason {
            Reason::Chosen => (&[], Validity::ALWAYS),
            Reason::Binary(cause) => (std::slice::from_ref(cause), Validity::ALWAYS),
            Reason::Clause(id) => (&clauses[*id as usize].literals[1..], clauses[*id as usize].validity),
        }
    }

    /// Learns the clause of the first unique implication point, goes back as far as it allows, and applies it.
    fn learn(&mut self, (conflicting, mut reason): Conflict) {
        self.conflicts += 1;
        let level = self.decisions.len() as u32;
        let mut validity = Validity::ALWAYS;
        let mut clause = vec![conflicting];
        let mut seen = Vec::new();
        let mut unresolved = 0;
        let mut at = self.trail.len();
        let mut extra = Some(conflicting);
        clause[0] = loop {
            if let Reason::Clause(id) = reason {
                self.clauses[id as usize].last_used = self.conflicts;
            }
            let (causes, holds) = Self::causes(&self.clauses, &reason);
            validity = validity.and(holds);
            for cause in causes.iter().copied().chain(extra.take()) {
                if !std::mem::replace(&mut self.is_seen[variable(cause)], true) {
                    seen.push(variable(cause));
                    if self.assignments[variable(cause)].level == level {
                        unresolved += 1;
                    } else {
                        clause.push(cause);
                    }
                }
            }
            at = self.trail[..at].iter().rposition(|&it| self.is_seen[variable(it)]).expect("a cause is on the trail");
            unresolved -= 1;
            if unresolved == 0 {
                break !self.trail[at];
            }
            reason = self.assignments[variable(self.trail[at])].reason;
        };
        validity = validity.and(self.shorten(&mut clause));

        self.ticks += TICKS_TO_RESOLVE_A_VARIABLE * seen.len();
        seen.sort_unstable_by_key(|&variable| self.recency.stamp(variable));
        for variable in seen {
            self.is_seen[variable] = false;
            self.recency.move_to_front(variable);
        }
        let level_of = |literal: Lit| self.assignments[variable(literal)].level as usize;
        if let Some(latest) = (1..clause.len()).max_by_key(|&at| level_of(clause[at])) {
            clause.swap(1, latest);
        }
        self.backtrack(clause.get(1).map_or(0, |&latest| level_of(latest)));
        let id = self.store(&clause, validity);
        if validity.is_temporary {
            self.temporary.push(id);
        } else {
            self.learnt.push(id);
        }
        self.assign(clause[0], Reason::Clause(id));
    }

    /// Drops the literals of a learnt clause that its others make false anyway. Returns where that argument holds.
    fn shorten(&self, clause: &mut Vec<Lit>) -> Validity {
        let mut validity = Validity::ALWAYS;
        let asserted = clause[0];
        clause.retain(|&literal| {
            let reason = &self.assignments[variable(literal)].reason;
            if literal == asserted || matches!(reason, Reason::Chosen) {
                return true;
            }
            let (causes, holds) = Self::causes(&self.clauses, reason);
            let is_implied = causes.iter().all(|&cause| self.is_seen[variable(cause)]);
            if is_implied {
                validity = validity.and(holds);
            }
            !is_implied
        });
        validity
    }

    fn find_core(&mut self, (conflicting, reason): Conflict) {
        self.core.clear();
        if matches!(reason, Reason::Chosen) {
            self.core.push(conflicting);
        }
        self.is_seen[variable(conflicting)] = true;
        for &cause in Self::causes(&self.clauses, &reason).0 {
            self.is_seen[variable(cause)] = true;
        }
        for &literal in self.trail.iter().rev() {
            if std::mem::take(&mut self.is_seen[variable(literal)]) {
                let reason = &self.assignments[variable(literal)].reason;
                if matches!(reason, Reason::Chosen) {
                    self.core.push(literal);
                }
                for &cause in Self::causes(&self.clauses, reason).0 {
                    self.is_seen[variable(cause)] = true;
                }
            }
        }
    }

    /// Keeps this many decisions.
    fn backtrack(&mut self, level: usize) {
        if let Some(&first) = self.decisions.get(level) {
            self.unassign_from(first);
            self.decisions.truncate(level);
        }
    }

    fn unassign_from(&mut self, first: usize) {
        for literal in self.trail.drain(first..) {
            both_values(&mut self.values, variable(literal)).fill(Value::Open);
            self.phases[variable(literal)] = literal.sign();
        }
        self.propagated = first;
        self.recency.rewind();
    }

    /// Drops the half of the learnt clauses that has lain idle the longest, once there are too many.
    fn forget_old_clauses(&mut self) {
        if self.learnt.len() > MOST_LEARNT {
            self.learnt.sort_by_key(|&id| std::cmp::Reverse(self.clauses[id as usize].last_used));
            for id in self.learnt.split_off(MOST_LEARNT / 2) {
                self.remove(id);
            }
        }
    }
}
