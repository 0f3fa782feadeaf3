//! The configurations that satisfy `init`.
//!
//! The search gives a slot its values only when the predicate asks for it, and drops a partial
//! configuration at the first false conjunct. So it meets every failure that evaluating the
//! predicate on each configuration would.

use stabcheck_lang::model::{Aggregator, Expr, ExprKind};

use crate::failure::{Attempt, Trouble};
use crate::scope::{Locals, Scope, World};
use crate::steps::any_values;

/// The partial configurations to try before giving up on showing that a conjunct cannot fail.
const PATIENCE: usize = 100_000;

pub(crate) struct Conjunct<'a> {
    pub predicate: &'a Expr,
    pub locals: Locals,
    /// The items of one `all` are one group: a false one does not stop the others from failing.
    group: usize,
}

impl Conjunct<'_> {
    fn holds(&self, world: World, partial: &Partial) -> Attempt<bool> {
        Scope { known: Some(&partial.known), ..world.at(&partial.values) }
            .with_locals(&self.locals)
            .holds(self.predicate)
    }
}

/// In the order in which they are evaluated.
pub(crate) fn conjuncts<'a>(world: World, predicate: &'a Expr) -> Attempt<Vec<Conjunct<'a>>> {
    let mut conjuncts = Vec::new();
    split(world, predicate, Locals::new(), None, &mut conjuncts)?;
    Ok(conjuncts)
}

fn split<'a>(
    world: World,
    predicate: &'a Expr,
    locals: Locals,
    group: Option<usize>,
    into: &mut Vec<Conjunct<'a>>,
) -> Attempt<()> {
    world.budget.spend(0)?;
    let mut scope = world.at(&[]).with_locals(&locals);
    let own_group = group.unwrap_or(into.len());
    match &predicate.kind {
        ExprKind::And(left, right) if group.is_none() => {
            split(world, left, locals.clone(), None, into)?;
            return split(world, right, locals, None, into);
        }
        ExprKind::Let(local, value, body) => {
            if let Ok(value) = scope.value(value) {
                return split(world, body, [locals, vec![(*local, value)]].concat(), group, into);
            }
        }
        ExprKind::Aggregate(Aggregator::All, generator) => {
            if let Ok(turns) = scope.bindings(&generator.clauses, predicate.span) {
                let of_turn = |turn| split(world, &generator.item, turn, Some(own_group), into);
                return turns.into_iter().try_for_each(of_turn);
            }
        }
        _ => {}
    }
    world.budget.afford((into.len() * (2 * size_of::<Conjunct>() + size_of_val(locals.as_slice()))) as u128)?;
    into.push(Conjunct { predicate, locals, group: own_group });
    Ok(())
}

/// A configuration of which only some slots count. The others hold values of their domains too.
struct Partial {
    values: Vec<i64>,
    known: Vec<bool>,
}

impl Partial {
    fn empty(world: World) -> Self {
        let slots = &world.instance.slots;
        Self { values: slots.iter().map(|slot| slot.domain.value(0)).collect(), known: vec![false; slots.len()] }
    }
}

/// A depth-first search over partial configurations, which remembers where each slot was asked for.
struct Search<'a, Place> {
    world: World<'a>,
    partial: Partial,
    trail: Vec<(usize, u64, Place)>,
}

impl<'a, Place: Copy> Search<'a, Place> {
    fn new(world: World<'a>) -> Self {
        Self { world, partial: Partial::empty(world), trail: Vec::new() }
    }

    fn open(&mut self, slot: usize, position: u64, place: Place) {
        self.partial.values[slot] = self.world.instance.slots[slot].domain.value(position);
        self.partial.known[slot] = true;
        self.trail.push((slot, position, place));
    }

    /// Where to go on, after giving the latest slot that has one its next value.
    fn backtrack(&mut self) -> Option<Place> {
        while let Some((slot, position, place)) = self.trail.pop() {
            self.partial.known[slot] = false;
            if position + 1 < self.world.instance.slots[slot].domain.size() {
                self.open(slot, position + 1, place);
                return Some(place);
            }
        }
        None
    }
}

/// Leaves the search empty again, since a new one would cost as much as a whole configuration.
fn cannot_fail(search: &mut Search<()>, conjunct: &Conjunct) -> Attempt<bool> {
    let mut is_proved = false;
    for _ in 0..PATIENCE {
        search.world.budget.spend(0)?;
        match conjunct.holds(search.world, &search.partial).map_err(|trouble| *trouble) {
            Ok(_) => is_proved = search.backtrack().is_none(),
            Err(Trouble::Unknown(Some(slot))) => search.open(slot, 0, ()),
            Err(_) => break,
        }
        if is_proved {
            break;
        }
    }
    search.trail.drain(..).for_each(|(slot, ..)| search.partial.known[slot] = false);
    Ok(is_proved)
}

pub(crate) fn for_each_start(world: World, mut visit: impl FnMut(&[i64]) -> Attempt<()>) -> Attempt<()> {
    let conjuncts =
        world.instance.protocol.starts.as_ref().map_or(Ok(Vec::new()), |starts| conjuncts(world, starts))?;
    let mut trial = Search::new(world);
    let is_harmless =
        |(index, conjunct): (usize, &Conjunct)| Ok(conjunct.group != index && cannot_fail(&mut trial, conjunct)?);
    let harmless: Vec<bool> = conjuncts.iter().enumerate().map(is_harmless).collect::<Attempt<_>>()?;
    let mut search = Search::new(world);
    // The next conjunct, and the group of one that was false.
    let mut place: Option<(usize, Option<usize>)> = Some((0, None));
    while let Some((next, refuted)) = place {
        world.budget.spend(0)?;
        place = match conjuncts.get(next).filter(|conjunct| refuted.is_none_or(|group| group == conjunct.group)) {
            Some(_) if refuted.is_some() && harmless[next] => Some((next + 1, refuted)),
            Some(conjunct) => match conjunct.holds(world, &search.partial).map_err(|trouble| *trouble) {
                Ok(true) => Some((next + 1, refuted)),
                Ok(false) => Some((next + 1, Some(conjunct.group))),
                Err(Trouble::Unknown(Some(slot))) => {
                    search.open(slot, 0, (next, refuted));
                    place
                }
                Err(trouble) => return Err(Box::new(trouble)),
            },
            None if refuted.is_some() => search.backtrack(),
            None => {
                complete(world, &search.partial, &mut visit)?;
                search.backtrack()
            }
        };
    }
    Ok(())
}

fn complete(world: World, partial: &Partial, visit: &mut impl FnMut(&[i64]) -> Attempt<()>) -> Attempt<()> {
    let slots = &world.instance.slots;
    let free: Vec<usize> = (0..slots.len()).filter(|&slot| !partial.known[slot]).collect();
    // These will all be stored, so too many are refused before the first.
    let each = crate::graph::bytes_per_configuration(world.instance);
    world
        .budget
        .afford(free.iter().fold(each, |bytes, &slot| bytes.saturating_mul(slots[slot].domain.size().into())))?;
    any_values(world.instance, &mut partial.values.clone(), &free, |start| visit(start).map(|()| false)).map(drop)
}
