//! The digits of the translation quotient: their order in the diagrams, and the variables that they are made of.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;
use stabcheck_ground::{Term, Terms};
use stabcheck_lang::model::VariableId;
use stabcheck_lang::{Configuration, Instance, Scheduler};
use stabcheck_search::{LinearForm, ReducedSystem};

/// A set of digits, each by its place in the order.
pub type Digits = FixedBitSet;

/// The digits that are made of the same declared variables, at all nodes. As a rule that is one variable.
pub struct DigitGroup {
    pub variables: Vec<VariableId>,
    pub digits: Digits,
}

pub struct Coordinates<'a> {
    pub instance: &'a Instance,
    pub quotient: &'a ReducedSystem,
    /// For each place, the quotient's number for its digit.
    digit_at: Vec<usize>,
    pub place_of: Vec<usize>,
    pub groups: Vec<DigitGroup>,
    /// The digits that a slice may keep.
    pub keepable: Digits,
}

impl<'a> Coordinates<'a> {
    /// The digits go node by node, which keeps diagrams small. The order does not depend on the ports, so that
    /// instances which differ in those give equal slices.
    pub fn new(instance: &'a Instance, quotient: &'a ReducedSystem, scheduler: Scheduler) -> Self {
        let forms = quotient.coordinates();
        let mut digit_at = Vec::from_iter(0..forms.len());
        digit_at.sort_by_cached_key(|&digit| (home(instance, &forms[digit]), &forms[digit].parts));

        let mut place_of = vec![0; forms.len()];
        let mut keepable = Digits::with_capacity(forms.len());
        let mut groups: BTreeMap<Vec<VariableId>, Digits> = BTreeMap::new();
        for (place, &digit) in digit_at.iter().enumerate() {
            place_of[digit] = place;
            // A slice adds up the movers' changes, which is wrong where a channel's two ends move together.
            if quotient.system.channels[digit].is_none() || !moves_neighbors(scheduler) {
                keepable.insert(place);
                let variables = Vec::from_iter(variables_of(instance, &forms[digit]));
                groups.entry(variables).or_insert_with(|| Digits::with_capacity(forms.len())).insert(place);
            }
        }
        let groups = groups.into_iter().map(|(variables, digits)| DigitGroup { variables, digits }).collect();
        Self { instance, quotient, digit_at, place_of, groups, keepable }
    }

    pub fn count(&self) -> usize {
        self.digit_at.len()
    }

    pub fn none(&self) -> Digits {
        Digits::with_capacity(self.count())
    }

    pub fn all(&self) -> Digits {
        let mut all = self.none();
        all.insert_range(..);
        all
    }

    fn form(&self, place: usize) -> &LinearForm {
        &self.quotient.coordinates()[self.digit_at[place]]
    }

    pub fn size(&self, place: usize) -> u64 {
        self.form(place).modulus
    }

    pub fn variables(&self, digits: &Digits) -> BTreeSet<VariableId> {
        digits.ones().flat_map(|place| variables_of(self.instance, self.form(place))).collect()
    }

    /// One of the configurations that have these values, by place.
    pub fn configuration(&self, values: &[u32]) -> Configuration {
        let state = Vec::from_iter(self.place_of.iter().map(|&place| u64::from(values[place])));
        let positions = self.quotient.lift(&state);
        self.instance.slots.iter().zip(positions).map(|(slot, position)| slot.domain.value(position)).collect()
    }

    /// A digit's value, as a term over the instance's own slots.
    pub fn term(&self, place: usize, terms: &mut Terms) -> Term {
        let form = self.form(place);
        let parts = Vec::from_iter(form.parts.iter().map(|&(slot, factor)| (terms.digit(slot), factor as i64)));
        let sum = terms.sum(0, parts);
        terms.modulo(sum, form.modulus as i64)
    }
}

fn moves_neighbors(scheduler: Scheduler) -> bool {
    match scheduler {
        Scheduler::Distributed | Scheduler::Synchronous => true,
        Scheduler::Central | Scheduler::LocallyCentral => false,
    }
}

fn variables_of(instance: &Instance, form: &LinearForm) -> BTreeSet<VariableId> {
    form.parts.iter().map(|&(slot, _)| instance.slots[slot].variable).collect()
}

/// The variable that was declared last among a form's, and the node that owns most of its slots there.
fn home(instance: &Instance, form: &LinearForm) -> Option<(usize, VariableId)> {
    let variable = variables_of(instance, form).pop_last()?;
    let mut owned: BTreeMap<usize, usize> = BTreeMap::new();
    for slot in form.parts.iter().map(|&(slot, _)| &instance.slots[slot]).filter(|slot| slot.variable == variable) {
        *owned.entry(slot.owner).or_default() += 1;
    }
    let (node, _) = owned.into_iter().min_by_key(|&(node, slots)| (Reverse(slots), node))?;
    Some((node, variable))
}
