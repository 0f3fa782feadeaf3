//! The predicate of the starts as terms, and starts from a solver.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use stabcheck_ground::{Ground, Op, Predicate, Term, unroll_within};
use stabcheck_lang::{Configuration, Instance, Protocol};
use stabcheck_sat::Path;
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_sat::system::System;
use stabcheck_sat::terms::value;
use stabcheck_verdict::{Budget, NoAnswer, ResourceLimit, Task};

use crate::dice::Dice;
use crate::walker::Answer;
use crate::watch;

/// About ten seconds, for one start.
const EFFORT: u64 = 10_000_000_000;
/// The most digits for which a random value is asked of the solver. The others are as it finds them.
const MOST_WISHES: usize = 1000;
/// A wish that takes more conflicts than this is dropped.
const CONFLICTS_FOR_A_WISH: u64 = 100;
const WORK_FOR_A_TERM: u64 = 6;

pub(crate) struct Formula {
    /// With no rules and no properties.
    ground: Ground,
    starts: Predicate,
    /// The terms of the predicate, operands first.
    order: Vec<Term>,
}

impl Formula {
    /// The predicate must need no search.
    pub fn new(instance: &Instance, budget: &Budget) -> Result<Self, ResourceLimit> {
        let protocol = Protocol {
            starts: watch::starts(&instance.protocol),
            rules: Vec::new(),
            legitimate: None,
            properties: Vec::new(),
            ..Protocol::clone(&instance.protocol)
        };
        let ground = unroll_within(&Instance { protocol: Arc::new(protocol), ..instance.clone() }, budget)?;
        let starts = ground.starts.unwrap_or(Predicate { holds: Term::TRUE, fails: Term::FALSE });
        let order = ground.terms.below(&[starts.holds, starts.fails], |_| true);
        Ok(Self { ground, starts, order })
    }

    /// About the nanoseconds that [`Self::holds`] takes.
    pub fn work(&self) -> u64 {
        WORK_FOR_A_TERM * self.order.len() as u64
    }

    /// Whether a configuration within the instance's domains is a start.
    pub fn holds(&self, instance: &Instance, configuration: &[i64]) -> Answer<bool> {
        if self.starts.holds == Term::TRUE && self.starts.fails == Term::FALSE {
            return Ok(true);
        }
        let digit = |slot: usize| instance.slots[slot].domain.position(configuration[slot]).expect("it is within");
        let mut values = vec![0; self.ground.terms.count()];
        for &term in &self.order {
            values[term.index()] = value(self.ground.terms.op(term), |operand| values[operand.index()], digit);
        }
        if values[self.starts.fails.index()] != 0 {
            return Err(NoAnswer::ModelError(configuration.to_vec()));
        }
        Ok(values[self.starts.holds.index()] != 0)
    }

    /// A start that agrees with a random configuration in one slot after another, as far as it can. `None` if the
    /// solver cannot take the predicate.
    pub fn solve(
        &self,
        instance: &Instance,
        task: &Task,
        dice: &mut Dice,
        budget: &Budget,
    ) -> Answer<Option<Configuration>> {
        let system = System::new(instance, self.ground.clone(), *task);
        let held = AtomicU64::new(0);
        let meter = Meter::new(budget, &held, EFFORT);
        match self.nearest(&system, &meter, dice) {
            Ok(Some(digits)) => {
                let start = system.configuration(&digits);
                Ok(self.holds(instance, &start)?.then_some(start))
            }
            Ok(None) => Err(NoAnswer::NoStart),
            Err(ResourceLimit::GaveUp(_) | ResourceLimit::Memory { .. }) => Ok(None),
            Err(stopped @ (ResourceLimit::Cancelled | ResourceLimit::TimedOut)) => Err(stopped.into()),
        }
    }

    /// The digits of a configuration where the predicate holds or fails, if there is one.
    fn nearest<'a>(&self, system: &'a System<'a>, meter: &'a Meter<'a>, dice: &mut Dice) -> Limited<Option<Vec<u64>>> {
        let mut path = Path::new(system, meter)?;
        let either = path.each(0, &[self.starts.holds, self.starts.fails])?;
        let mut granted = vec![path.circuit().or(either)];
        if !path.circuit().solve(&granted)? {
            return Ok(None);
        }
        let mut found = path.digits(0);
        let mut wished: Vec<u64> =
            self.ground.terms.sizes().iter().map(|&size| dice.below(size as usize) as u64).collect();
        let mut read = Vec::new();
        for &term in &self.order {
            if let Op::Digit(slot) = *self.ground.terms.op(term) {
                read.push(slot);
            }
        }
        dice.shuffle(&mut read);
        for &slot in read.iter().take(MOST_WISHES) {
            let digit = path.encoder.digits[0][slot].clone();
            granted.push(digit.is(path.circuit(), |value| value == wished[slot] as i64));
            if found[slot] == wished[slot] {
                continue;
            }
            if path.circuit().solve_within(&granted, CONFLICTS_FOR_A_WISH)? == Some(true) {
                found = path.digits(0);
            } else {
                granted.pop();
            }
        }
        for slot in read {
            wished[slot] = found[slot];
        }
        Ok(Some(wished))
    }
}
