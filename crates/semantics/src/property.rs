//! A property's predicates, under one binding.

use stabcheck_lang::model::{Expr, Goal, LocalId, Property, Span};
use stabcheck_verdict::{Move, Pick, TrapState};

use crate::failure::Eval;
use crate::number::Datum;
use crate::scope::{Context, Locals, QuantityValues, Scope};
use crate::steps::{PossibleMoves, successors};

/// What the predicates of a property see beside the configuration: its binding and its quantities.
#[derive(Clone, Copy, Default)]
pub struct PropertyScope<'a> {
    pub locals: &'a [(LocalId, Datum)],
    pub quantities: Option<&'a dyn QuantityValues>,
}

impl PropertyScope<'_> {
    /// `step` is its moves and the configuration after it.
    pub fn holds(
        self,
        context: Context,
        before: &[i64],
        step: Option<(&[Move], &[i64])>,
        predicate: &Expr,
    ) -> Eval<bool> {
        Scope { step, quantities: self.quantities, locals: self.locals.to_vec(), ..context.at(before) }.holds(predicate)
    }

    /// Whether a predicate is false in some state of a trap, or if it is a step predicate, on some step of it.
    pub(crate) fn is_false_in(self, context: Context, goal: &Goal, trap: &[TrapState]) -> Eval<bool> {
        for TrapState { configuration: before, choices, .. } in trap {
            context.budget.check_cancelled()?;
            let predicate = match goal {
                Goal::Configuration(predicate) if self.holds(context, before, None, predicate)? => continue,
                Goal::Configuration(_) => return Ok(true),
                Goal::Step(predicate) => predicate,
            };
            let possible = PossibleMoves::of(context, before)?;
            for moves in choices {
                let choice: Vec<_> = moves.iter().filter_map(|made| possible.matching(made)).collect();
                for after in successors(context.instance, before, &choice) {
                    if !self.holds(context, before, Some((moves, &after.configuration)), predicate)? {
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }
}

/// Every binding of a property's `for`; a property without one has the empty binding.
pub fn bindings(context: Context, property: &Property) -> Eval<Vec<Locals>> {
    context.at(&[]).bindings(&property.bindings, span_of(property))
}

/// The binding with these values, if the property's `for` gives one.
pub fn binding_with(context: Context, property: &Property, values: &[Pick]) -> Eval<Option<Locals>> {
    context.at(&[]).find_binding(&property.bindings, span_of(property), |binding| picks(binding) == values)
}

fn span_of(property: &Property) -> Span {
    property.form.predicates().first().map_or(Span::default(), |predicate| predicate.span)
}

/// The locals that are neither fractions nor collections.
pub fn picks(locals: &Locals) -> Vec<Pick> {
    let pick = |(local, value): &(_, Datum)| match value {
        Datum::Int(value) => Some(Pick { local: *local, value: *value }),
        Datum::Ratio(_) | Datum::Compound(_) => None,
    };
    locals.iter().filter_map(pick).collect()
}
