//! A property's predicates, under one binding.

use stabcheck_lang::model::{Expr, Property, Span};
use stabcheck_verdict::{Move, Pick};

use crate::failure::Attempt;
use crate::graph::Graph;
use crate::number::Datum;
use crate::scope::{Locals, Oracle, Scope, World};

#[derive(Clone, Copy, Default)]
pub(crate) struct Judge<'a> {
    pub locals: &'a [(stabcheck_lang::model::LocalId, Datum)],
    pub oracle: Option<&'a dyn Oracle>,
}

impl Judge<'_> {
    /// `step` is its moves and the configuration after it.
    pub fn holds(
        self,
        world: World,
        before: &[i64],
        step: Option<(&[Move], &[i64])>,
        predicate: &Expr,
    ) -> Attempt<bool> {
        Scope { step, oracle: self.oracle, locals: self.locals.to_vec(), ..world.at(before) }.holds(predicate)
    }

    pub fn at(self, graph: &Graph, configuration: usize, predicate: &Expr) -> Attempt<bool> {
        graph.world.budget.spend(0)?;
        self.holds(graph.world, &graph.configurations[configuration], None, predicate)
    }

    pub fn over(self, graph: &Graph, before: usize, transition: usize, predicate: &Expr) -> Attempt<bool> {
        let step = (graph.moves(transition).as_slice(), graph.configurations[graph.target(transition)].as_slice());
        self.holds(graph.world, &graph.configurations[before], Some(step), predicate)
    }
}

/// Every binding of a property's `for`; a property without one has the empty binding.
pub(crate) fn bindings(world: World, property: &Property) -> Attempt<Vec<Locals>> {
    world.at(&[]).bindings(&property.bindings, span_of(property))
}

/// The binding with these values, if the property's `for` gives one.
pub(crate) fn binding_with(world: World, property: &Property, values: &[Pick]) -> Attempt<Option<Locals>> {
    world.at(&[]).find_binding(&property.bindings, span_of(property), |binding| picks(binding) == values)
}

fn span_of(property: &Property) -> Span {
    property.form.predicates().first().map_or(Span::default(), |predicate| predicate.span)
}

/// The locals that are not fractions.
pub(crate) fn picks(locals: &Locals) -> Vec<Pick> {
    let pick = |(local, value): &(_, Datum)| match value {
        Datum::Int(value) => Some(Pick { local: *local, value: *value }),
        Datum::Ratio(_) => None,
    };
    locals.iter().filter_map(pick).collect()
}
