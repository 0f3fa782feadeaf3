//! The configurations that satisfy `init`.
//!
//! The search gives a slot its values only when the predicate asks for it, and drops a partial
//! configuration at the first false conjunct. So it meets every failure that evaluating the
//! predicate on each configuration would.

use stabcheck_lang::Instance;
use stabcheck_lang::model::{Aggregator, Expr, ExprKind};
use stabcheck_semantics::failure::{Eval, EvalError};
use stabcheck_semantics::odometer::any_values;
use stabcheck_semantics::scope::{Context, Locals, Scope};

/// The partial configurations to try before giving up on showing that a conjunct cannot fail.
const MAX_TRIES: usize = 100_000;

const BYTES_BESIDE_THE_VALUES: usize = 256;

/// The memory that one stored configuration takes, with what the searches keep for it.
pub(crate) fn bytes_per_configuration(instance: &Instance) -> u128 {
    (size_of::<i64>() * instance.slots.len() + BYTES_BESIDE_THE_VALUES) as u128
}

pub struct Conjunct<'a> {
    pub predicate: &'a Expr,
    pub locals: Locals,
    /// The items of one `all` share a group. Since `all` does not stop early, the items after a false
    /// one must still be evaluated, in case they fail.
    group: usize,
}

/// In the order in which they are evaluated.
pub fn conjuncts<'a>(context: Context, predicate: &'a Expr) -> Eval<Vec<Conjunct<'a>>> {
    let mut conjuncts = Vec::new();
    split(context, predicate, Locals::new(), None, &mut conjuncts)?;
    Ok(conjuncts)
}

fn split<'a>(
    context: Context,
    predicate: &'a Expr,
    locals: Locals,
    group: Option<usize>,
    into: &mut Vec<Conjunct<'a>>,
) -> Eval<()> {
    context.budget.check_cancelled()?;
    let mut scope = context.at(&[]).with_locals(&locals);
    let own_group = group.unwrap_or(into.len());
    if let (ExprKind::And(left, right), None) = (&predicate.kind, group) {
        split(context, left, locals.clone(), None, into)?;
        return split(context, right, locals, None, into);
    } else if let ExprKind::Let(local, value, body) = &predicate.kind
        && let Ok(value) = scope.value(value)
    {
        return split(context, body, [locals, vec![(*local, value)]].concat(), group, into);
    } else if let ExprKind::Aggregate(Aggregator::All, generator) = &predicate.kind
        && let Ok(turns) = scope.bindings(&generator.clauses, predicate.span)
    {
        return turns.into_iter().try_for_each(|turn| split(context, &generator.item, turn, Some(own_group), into));
    }
    context.budget.afford((into.len() * (2 * size_of::<Conjunct>() + size_of_val(locals.as_slice()))) as u128)?;
    into.push(Conjunct { predicate, locals, group: own_group });
    Ok(())
}

/// A depth-first search over partial configurations, which remembers where each slot was asked for.
struct Backtracker<'a, Place> {
    context: Context<'a>,
    /// Only the slots that are `known` count. The others hold values of their domains too.
    values: Vec<i64>,
    known: Vec<bool>,
    trail: Vec<Decision<Place>>,
}

/// A slot that was given the value at this position of its domain.
struct Decision<Place> {
    slot: usize,
    position: u64,
    place: Place,
}

/// How far the evaluation of the conjuncts has come.
#[derive(Clone, Copy)]
struct Cursor {
    next: usize,
    /// The group of a conjunct that was false. The rest of that group is evaluated only for its failures.
    refuted: Option<usize>,
}

impl<'a, Place: Copy> Backtracker<'a, Place> {
    fn new(context: Context<'a>) -> Self {
        let slots = &context.instance.slots;
        let values = slots.iter().map(|slot| slot.domain.value(0)).collect();
        Self { context, values, known: vec![false; slots.len()], trail: Vec::new() }
    }

    fn holds(&self, conjunct: &Conjunct) -> Result<bool, EvalError> {
        let scope = Scope { known: Some(&self.known), ..self.context.at(&self.values) };
        scope.with_locals(&conjunct.locals).holds(conjunct.predicate).map_err(|error| *error)
    }

    fn open(&mut self, slot: usize, position: u64, place: Place) {
        self.values[slot] = self.context.instance.slots[slot].domain.value(position);
        self.known[slot] = true;
        self.trail.push(Decision { slot, position, place });
    }

    /// Where to go on, after giving the latest slot that has one its next value.
    fn backtrack(&mut self) -> Option<Place> {
        while let Some(Decision { slot, position, place }) = self.trail.pop() {
            self.known[slot] = false;
            if position + 1 < self.context.instance.slots[slot].domain.size() {
                self.open(slot, position + 1, place);
                return Some(place);
            }
        }
        None
    }

    /// Visits each configuration that agrees with this one on the slots that are known.
    fn complete(&self, visit: &mut impl FnMut(&[i64]) -> Eval<()>) -> Eval<()> {
        let Context { instance, budget, .. } = self.context;
        let free: Vec<usize> = (0..instance.slots.len()).filter(|&slot| !self.known[slot]).collect();
        // These will all be stored, so too many are refused before the first.
        let sizes = free.iter().map(|&slot| u128::from(instance.slots[slot].domain.size()));
        budget.afford(sizes.fold(bytes_per_configuration(instance), u128::saturating_mul))?;
        any_values(instance, &mut self.values.clone(), &free, |start| visit(start).map(|()| false)).map(drop)
    }
}

/// Leaves the search empty again, since a new one would cost as much as a whole configuration.
fn cannot_fail(search: &mut Backtracker<()>, conjunct: &Conjunct) -> Eval<bool> {
    let mut is_proved = false;
    for _ in 0..MAX_TRIES {
        search.context.budget.check_cancelled()?;
        match search.holds(conjunct) {
            Ok(_) => is_proved = search.backtrack().is_none(),
            Err(EvalError::Unknown(Some(slot))) => search.open(slot, 0, ()),
            Err(_) => break,
        }
        if is_proved {
            break;
        }
    }
    for decision in search.trail.drain(..) {
        search.known[decision.slot] = false;
    }
    Ok(is_proved)
}

pub fn for_each_start(context: Context, mut visit: impl FnMut(&[i64]) -> Eval<()>) -> Eval<()> {
    let conjuncts = match &context.instance.protocol.starts {
        Some(starts) => conjuncts(context, starts)?,
        None => Vec::new(),
    };
    let mut trial = Backtracker::new(context);
    let mut is_harmless = Vec::new();
    for (position, conjunct) in conjuncts.iter().enumerate() {
        // The first of a group is never evaluated for its failures alone.
        is_harmless.push(conjunct.group != position && cannot_fail(&mut trial, conjunct)?);
    }
    let mut search = Backtracker::new(context);
    let mut cursor = Some(Cursor { next: 0, refuted: None });
    while let Some(here @ Cursor { next, refuted }) = cursor {
        context.budget.check_cancelled()?;
        let onward = Cursor { next: next + 1, refuted };
        let conjunct = conjuncts.get(next).filter(|conjunct| refuted.is_none_or(|group| group == conjunct.group));
        cursor = match conjunct {
            Some(_) if refuted.is_some() && is_harmless[next] => Some(onward),
            Some(conjunct) => match search.holds(conjunct) {
                Ok(true) => Some(onward),
                Ok(false) => Some(Cursor { refuted: Some(conjunct.group), ..onward }),
                Err(EvalError::Unknown(Some(slot))) => {
                    search.open(slot, 0, here);
                    Some(here)
                }
                Err(error) => return Err(Box::new(error)),
            },
            None if refuted.is_some() => search.backtrack(),
            None => {
                search.complete(&mut visit)?;
                search.backtrack()
            }
        };
    }
    Ok(())
}
