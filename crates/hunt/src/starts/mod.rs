//! Random starts.
//!
//! A start is uniform where the starts are listed or are hit by chance. Otherwise it comes from the `solver`, or on a
//! large network from `repair`, and some starts are then likelier than others.

mod repair;
mod solver;

use std::sync::{Arc, OnceLock};

use dashu_int::UBig;
use stabcheck_lang::model::Expr;
use stabcheck_lang::{Configuration, Instance, Protocol};
use stabcheck_reference::for_each_start;
use stabcheck_semantics::Interpreter;
use stabcheck_semantics::scope::Context;
use stabcheck_verdict::{Budget, NoAnswer, ReferenceLimit, ResourceLimit, Task};

pub(crate) use self::solver::Formula;
use crate::dice::Dice;
use crate::walker::Answer;
use crate::watch::{self, needs_search};

/// The starts of a space this small are listed.
const SMALL: u32 = 1 << 18;
/// The largest space that `faults` is tabulated for.
const TABULATED: u32 = 1 << 26;
/// Random configurations are tried as starts until this many slots have been drawn.
const RANDOM_SLOTS: usize = 1 << 16;
/// Up to this many slots, the solver is asked before hill climbing is tried.
const SLOTS_FOR_THE_SOLVER: usize = 1000;

pub(crate) enum Starts {
    Any,
    Listed(Vec<Configuration>),
    Sought {
        predicate: Expr,
        /// Made when it is first needed. There is none if the predicate cannot be unrolled.
        formula: Box<OnceLock<Option<Formula>>>,
    },
}

impl Starts {
    pub fn new(instance: &Instance, task: &Task, budget: &Budget) -> Answer<Self> {
        let Some(predicate) = watch::starts(&instance.protocol) else { return Ok(Self::Any) };
        if predicate.uses_faults() {
            if instance.configurations() > UBig::from(TABULATED) {
                return Err(ResourceLimit::from(ReferenceLimit::FaultsInStarts).into());
            }
        } else if instance.configurations() > UBig::from(SMALL) {
            return Ok(Self::Sought { predicate, formula: Box::default() });
        }
        let protocol = Protocol { starts: Some(predicate), ..Protocol::clone(&instance.protocol) };
        let instance = Instance { protocol: Arc::new(protocol), ..instance.clone() };
        let interpreter = Interpreter::within(&instance, budget).under(task.scheduler);
        let mut starts = Vec::new();
        for_each_start(interpreter.context(), |start| {
            starts.push(start.to_vec());
            let bytes_each = 2 * size_of::<Configuration>() + size_of_val(start);
            Ok(budget.afford((starts.len() * bytes_each) as u128)?)
        })?;
        if starts.is_empty() { Err(NoAnswer::NoStart) } else { Ok(Self::Listed(starts)) }
    }

    pub fn draw(&self, context: Context, task: &Task, dice: &mut Dice) -> Answer<Configuration> {
        let Context { instance, budget, .. } = context;
        let (predicate, formula) = match self {
            Self::Any => return Ok(any_configuration(instance, dice)),
            Self::Listed(starts) => return Ok(dice.pick(starts).clone()),
            Self::Sought { predicate, formula } => (predicate, formula),
        };
        for _ in 0..=RANDOM_SLOTS / instance.slots.len() {
            budget.check_cancelled()?;
            let start = any_configuration(instance, dice);
            if context.at(&start).holds(predicate)? {
                return Ok(start);
            }
        }
        let solve = |dice: &mut Dice| {
            let unroll = || if needs_search(predicate) { None } else { Formula::new(instance, budget).ok() };
            match formula.get_or_init(unroll) {
                Some(formula) => formula.solve(instance, task, dice, budget),
                None => Ok(None),
            }
        };
        let is_small = instance.slots.len() <= SLOTS_FOR_THE_SOLVER;
        if is_small && let Some(start) = solve(dice)? {
            return Ok(start);
        }
        if let Some(start) = repair::repair(context, predicate, dice)? {
            return Ok(start);
        }
        if !is_small && let Some(start) = solve(dice)? {
            return Ok(start);
        }
        Err(ResourceLimit::from(ReferenceLimit::NoStartFound).into())
    }
}

pub(crate) fn any_configuration(instance: &Instance, dice: &mut Dice) -> Configuration {
    instance.slots.iter().map(|slot| slot.domain.value(dice.below(slot.domain.size() as usize) as u64)).collect()
}
