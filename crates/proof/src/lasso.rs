//! Looks with the solver for a run that misses its target: one that ends, or one that loops.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use stabcheck_ground::Term;
use stabcheck_ground::fairness::Constraint;
use stabcheck_lang::Fairness;
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_sat::system::System;
use stabcheck_sat::walk::Walk;
use stabcheck_sat::{Circuit, Lit, OrderEncoded, Path};
use stabcheck_verdict::{Counterexample, Ending};

use crate::bits::{has_bit, unite, words};
use crate::pruning::{Pruned, View};
use crate::trap;

/// The lengths of run that are tried in turn. Each covers the shorter ones too.
pub const LENGTHS: [usize; 10] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32];
/// To show that there is no short loop can be far harder than to find a longer one.
pub const CONFLICTS: u64 = 2_000;
/// The most cases of one node's live moves that are told to the solver.
const MAX_CASES: usize = 4_000;
const NANOSECONDS_FOR_A_LIVE_MOVE: usize = 100;

/// A target that runs must reach.
pub struct LassoGoal {
    /// Runs must reach the target from where this holds, or from the starts if there is no premise.
    pub premise: Option<Term>,
    /// These predicates hold from there on in a run that misses the target. Together they imply that the
    /// target is false.
    pub region: Vec<Term>,
}

pub enum LassoOutcome {
    /// It has no binding yet.
    Counterexample(Counterexample),
    /// The live moves cannot go on for long in the region.
    NoLongRun,
    Nothing,
}

pub struct Lasso<'a> {
    system: &'a System<'a>,
    meter: &'a Meter<'a>,
    goal: &'a LassoGoal,
    path: Path<'a>,
    /// For each time, whether the premise has been met by then.
    begun: Vec<Lit>,
    /// For each step, whether it is in the loop.
    looping: Vec<Lit>,
    /// The configuration where the loop begins.
    origin: Vec<OrderEncoded>,
    /// Whether the run is from a start, and has the premise where it says so.
    is_genuine: Lit,
}

impl<'a> Lasso<'a> {
    pub fn new(system: &'a System<'a>, goal: &'a LassoGoal, meter: &'a Meter<'a>) -> Limited<Self> {
        let mut path = Path::new(system, meter)?;
        let origin = path.any_configuration()?;
        let is_genuine = path.circuit().variable();
        if let Some(starts) = system.ground.starts {
            let start = path.encoder.holds(0, starts.holds)?;
            path.circuit().clause([!is_genuine, start]);
        }
        let mut lasso = Self { system, meter, goal, path, begun: Vec::new(), looping: Vec::new(), origin, is_genuine };
        lasso.add_configuration()?;
        Ok(lasso)
    }

    fn add_configuration(&mut self) -> Limited<()> {
        let time = self.begun.len();
        let begun = self.path.circuit().variable();
        let earlier = self.begun.last().copied().unwrap_or(self.path.circuit().constant(false));
        let inside = self.path.all(time, &self.goal.region)?;
        let premise = self.path.all(time, self.goal.premise.as_slice())?;
        let circuit = self.path.circuit();
        circuit.clause([!earlier, begun]);
        circuit.clause([!begun, inside]);
        circuit.clause([!self.is_genuine, !begun, earlier, premise]);
        // Only a premise that no start need meet calls for steps before it.
        if self.goal.premise.is_none() || self.system.ground.starts.is_none() {
            circuit.clause([!self.is_genuine, begun]);
        }
        self.begun.push(begun);
        Ok(())
    }

    fn extend(&mut self, length: usize) -> Limited<()> {
        while self.begun.len() <= length {
            self.path.step(self.begun.len() - 1)?;
            self.add_configuration()?;
        }
        Ok(())
    }

    /// A run that ends in a terminal configuration.
    pub fn deadlock(&mut self) -> Limited<Option<Counterexample>> {
        for length in [0].into_iter().chain(LENGTHS) {
            if let Some(counterexample) = self.deadlock_within(length)? {
                return Ok(Some(counterexample));
            }
        }
        Ok(None)
    }

    /// Such a run of at most this length, if one is easy to find.
    pub fn deadlock_within(&mut self, length: usize) -> Limited<Option<Counterexample>> {
        self.extend(length)?;
        let terminal = self.path.encoder.holds(length, self.system.terminal)?;
        let assumptions = [self.is_genuine, self.begun[length], terminal];
        if self.path.circuit().solve_within(&assumptions, CONFLICTS)? != Some(true) {
            return Ok(None);
        }
        Ok(self.walk(length).map(|(walk, premise)| counterexample(walk, premise, Ending::Deadlock)))
    }

    /// The first steps of the last solution, and how many of them come before the premise.
    fn walk(&self, steps: usize) -> Option<(Walk<'a>, usize)> {
        let trace = self.path.trace(steps);
        let premise = self.first(&self.begun).min(trace.steps.len());
        let mut walk = Walk::new(self.system, trace.start);
        walk.take_all(&trace.steps[..premise])?;
        walk.reset_counters();
        walk.take_all(&trace.steps[premise..])?;
        Some((walk, premise))
    }

    /// The position of the first literal that holds in the last solution.
    fn first(&self, literals: &[Lit]) -> usize {
        literals.partition_point(|&literal| !self.path.encoder.circuit.holds(literal))
    }

    /// A run that ends in a loop of live moves. Without `pruned`, every move is live.
    pub fn livelock(&mut self, pruned: Option<&Pruned<'_>>) -> Limited<LassoOutcome> {
        let mut may_be_bounded = true;
        for length in LENGTHS {
            self.extend_loop(length, pruned)?;
            if may_be_bounded {
                let goes_on = [self.looping[0], self.path.steps[length - 1]];
                match self.path.circuit().solve_within(&goes_on, CONFLICTS)? {
                    Some(false) => return Ok(LassoOutcome::NoLongRun),
                    Some(true) => {}
                    None => may_be_bounded = false,
                }
            }
            if let Some(counterexample) = self.livelock_within(length, pruned)? {
                return Ok(LassoOutcome::Counterexample(counterexample));
            }
        }
        Ok(LassoOutcome::Nothing)
    }

    /// Such a run of at most this length, which must not be 0, if one is easy to find.
    pub fn livelock_within(&mut self, length: usize, pruned: Option<&Pruned<'_>>) -> Limited<Option<Counterexample>> {
        self.extend_loop(length, pruned)?;
        let mut assumptions = vec![self.is_genuine, self.closes(length)?];
        let needs_way_in = self.goal.premise.is_some() || self.system.ground.starts.is_some();
        if !needs_way_in {
            assumptions.push(self.looping[0]);
        }
        match self.path.circuit().solve_within(&assumptions, CONFLICTS * length as u64)? {
            Some(true) => self.write_out(length),
            Some(false) | None => Ok(None),
        }
    }

    fn extend_loop(&mut self, length: usize, pruned: Option<&Pruned<'_>>) -> Limited<()> {
        while self.looping.len() < length {
            self.add_loop_step(pruned)?;
        }
        Ok(())
    }

    fn write_out(&self, length: usize) -> Limited<Option<Counterexample>> {
        let first = self.first(&self.looping[..length]);
        let Some((mut walk, premise)) = self.walk(first) else { return Ok(None) };
        let cycle = &self.path.trace(length).steps[first..];
        let trap = trap::find(self.system, &mut walk, cycle, &self.goal.region, self.meter)?;
        Ok(trap.map(|trap| counterexample(walk, premise, Ending::Livelock(trap))))
    }

    fn add_loop_step(&mut self, pruned: Option<&Pruned<'_>>) -> Limited<()> {
        let time = self.looping.len();
        self.extend(time + 1)?;
        let circuit = self.path.circuit();
        let earlier = self.looping.last().copied().unwrap_or(circuit.constant(false));
        let looping = circuit.variable();
        circuit.clause([!earlier, looping]);
        circuit.clause([!looping, self.begun[time]]);
        let begins = circuit.and([looping, !earlier]);
        self.at_origin_if(begins, time);
        self.looping.push(looping);
        if let Some(pruned) = pruned {
            (0..self.system.ground.nodes.len()).try_for_each(|node| self.only_live_moves(pruned, node, time))?;
        }
        Ok(())
    }

    fn at_origin_if(&mut self, condition: Lit, time: usize) {
        let encoder = &mut self.path.encoder;
        for (origin, digit) in self.origin.iter().zip(&encoder.digits[time]) {
            origin.equal_if(&mut encoder.circuit, condition, digit);
        }
    }

    /// A literal which demands that the run is back at the loop's origin by this time, and fairly.
    fn closes(&mut self, length: usize) -> Limited<Lit> {
        let closes = self.path.circuit().variable();
        self.at_origin_if(closes, length);
        let some_step = self.in_loop(length, |path, time| Ok(path.steps[time]))?;
        self.path.circuit().clause([!closes, some_step]);
        let System { instance, ground, .. } = self.system;
        for constraint in Constraint::all(&instance.protocol, ground) {
            let guards = constraint.guards(&instance.protocol, ground);
            let enabled = |path: &mut Path<'_>, time| {
                let each = path.each(time, &guards)?;
                Ok(path.circuit().or(each))
            };
            let is_excused = match self.system.task.fairness {
                Fairness::Unfair => continue,
                Fairness::Bounded(_) | Fairness::Random if constraint.group.is_some() => continue,
                Fairness::Weak | Fairness::Bounded(_) => {
                    self.in_loop(length, |path, time| Ok(!enabled(path, time)?))?
                }
                Fairness::Strong | Fairness::Random => !self.in_loop(length, enabled)?,
            };
            let moves = self.in_loop(length, |path, time| {
                Ok(path.encoder.moved(time, constraint.node, |rules| constraint.covers(&instance.protocol, rules)))
            })?;
            self.path.circuit().clause([!closes, moves, is_excused]);
        }
        Ok(closes)
    }

    /// Whether something holds at some step of the loop.
    fn in_loop(&mut self, length: usize, at: impl Fn(&mut Path<'_>, usize) -> Limited<Lit>) -> Limited<Lit> {
        let mut times = Vec::new();
        for time in 0..length {
            let holds = at(&mut self.path, time)?;
            times.push(self.path.circuit().and([self.looping[time], holds]));
        }
        Ok(self.path.circuit().or(times))
    }

    /// In the loop, a node takes a choice only in a state where that has a live move, and only with
    /// each neighbour in a state that one of those moves allows.
    fn only_live_moves(&mut self, pruned: &Pruned<'_>, node: usize, time: usize) -> Limited<()> {
        let live = &pruned.lives[node];
        // For each choice and state of the node, the classes of each neighbour that some live move allows.
        let mut cases = BTreeMap::new();
        for index in live.real_moves() {
            let choice = live.choice(index);
            let nothing = || live.views.iter().map(|view| vec![0; words(view.classes())]).collect::<Vec<_>>();
            let masks = cases.entry((choice, live.table.actions[index as usize].from)).or_insert_with(nothing);
            for (layer, mask) in masks.iter_mut().enumerate() {
                unite(mask, live.mask(index, layer));
            }
        }
        self.meter.spend(NANOSECONDS_FOR_A_LIVE_MOVE * live.moves.len())?;
        if cases.len() > MAX_CASES {
            return Ok(());
        }
        let encoder = &mut self.path.encoder;
        let circuit = &mut encoder.circuit;
        let digits = &encoder.digits[time];
        let mut allowed = vec![Vec::new(); encoder.taken[time][node].len()];
        let mut known = HashMap::new();
        for (&(choice, state), masks) in &cases {
            let own = live.own.iter().zip(&live.table.states[state as usize]);
            let mut parts: Vec<_> =
                own.map(|(&slot, &value)| digits[slot].is(circuit, |it| it == value as i64)).collect();
            for (view, mask) in live.views.iter().zip(masks) {
                parts.push(
                    *known.entry((view.node, mask)).or_insert_with(|| is_among(circuit, digits, view, mask, 0, 0)),
                );
            }
            allowed[choice].push(circuit.and(parts));
            circuit.charge()?;
        }
        for (&taken, allowed) in encoder.taken[time][node].iter().zip(allowed) {
            circuit.clause(allowed.into_iter().chain([!taken, !self.looping[time]]));
        }
        Ok(())
    }
}

/// Whether a neighbour's class is in a mask, given that its first `slots` slots make the leading digits
/// `high` of the class.
fn is_among(
    circuit: &mut Circuit<'_>,
    digits: &[OrderEncoded],
    view: &View,
    mask: &[u64],
    slots: usize,
    high: usize,
) -> Lit {
    let Some(seen) = view.slots.get(slots) else { return circuit.constant(has_bit(mask, high)) };
    let rest = |class| is_among(circuit, digits, view, mask, slots + 1, high * seen.classes + class);
    let rest: Vec<_> = (0..seen.classes).map(rest).collect();
    let mut distinct = rest.clone();
    distinct.sort_unstable();
    distinct.dedup();
    let case = |wanted: Lit| {
        let here = digits[seen.slot].is(circuit, |value| rest[seen.class_of_value[value as usize] as usize] == wanted);
        circuit.and([here, wanted])
    };
    let cases: Vec<_> = distinct.into_iter().map(case).collect();
    circuit.or(cases)
}

fn counterexample(walk: Walk<'_>, premise: usize, ending: Ending) -> Counterexample {
    Counterexample { binding: Vec::new(), run: walk.run, premise, ending }
}
