//! One node's rules, rewritten over just what it can see, with no trace of the nodes' numbers.
//!
//! Nodes that run the same program on the same kind of neighbourhood then have the same
//! [`NodeTerms`], in one instance or across a sweep, and share the table of their moves.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashMap;
use stabcheck_ground::reads::{Reads, digits};
use stabcheck_ground::{Term, Terms};
use stabcheck_sat::meter::{Held, Limited, Meter};
use stabcheck_sat::system::System;
use stabcheck_sat::terms::{entry, of_moves, value};
use stabcheck_verdict::PruningLimit;

const MAX_DIGIT_SIZE: u64 = 1 << 16;
/// The most states of a neighbour that a node tells apart. The rest of what it reads may be anything.
const MAX_VIEW: usize = 1 << 12;
/// Operations on diagrams recurse once for each digit.
const MAX_DIGITS: usize = 512;
const NANOSECONDS_TO_REWRITE_A_TERM: usize = 300;
const NANOSECONDS_FOR_A_VALUE: usize = 20;

/// What a node sees of one slot: which of its values no rule of the node tells apart.
#[derive(Clone, Debug)]
pub struct Seen {
    pub slot: usize,
    pub class_of_value: Vec<u32>,
    pub classes: usize,
}

impl Seen {
    /// Every value is a class of its own.
    fn whole(slot: usize, size: u64) -> Self {
        Self { slot, class_of_value: (0..size as u32).collect(), classes: size as usize }
    }

    /// Two values are in one class if they agree in every column. Classes are numbered as they first appear.
    fn through(slot: usize, columns: &[&[i64]]) -> Self {
        let mut numbers: HashMap<Vec<i64>, u32> = HashMap::new();
        let mut class_of_value = Vec::new();
        for value in 0..columns[0].len() {
            let row = columns.iter().map(|column| column[value]).collect();
            let next = numbers.len() as u32;
            class_of_value.push(*numbers.entry(row).or_insert(next));
        }
        Self { slot, class_of_value, classes: numbers.len() }
    }
}

/// What a node sees of a neighbour. Its classes are numbered in mixed radix, with the first slot highest.
#[derive(Clone, Debug)]
pub struct View {
    pub node: usize,
    pub slots: Vec<Seen>,
}

impl View {
    pub fn classes(&self) -> usize {
        self.slots.iter().map(|seen| seen.classes).product()
    }

    pub fn class(&self, digit: impl Fn(usize) -> u64) -> u32 {
        let append = |class, seen: &Seen| class * seen.classes as u32 + seen.class_of_value[digit(seen.slot) as usize];
        self.slots.iter().fold(0, append)
    }
}

/// A node's moves, as terms in the store for its [`Neighborhood::sizes`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NodeTerms {
    /// How many digits are the node's own. They come first.
    pub own: usize,
    /// How many digits each neighbour has. They come next, and are followed by those of nobody.
    pub views: Vec<usize>,
    /// As in the node's ground choices, and then perhaps one more for doing nothing while disabled.
    pub choices: Vec<Choice>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Choice {
    pub guard: Term,
    pub outcomes: Vec<Outcome>,
}

/// One way for the coins to fall.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Outcome {
    pub possible: Term,
    /// The node's own digits afterwards.
    pub after: Vec<Term>,
}

impl NodeTerms {
    pub fn roots(&self) -> Vec<Term> {
        let mut roots = Vec::new();
        for choice in &self.choices {
            roots.push(choice.guard);
            for outcome in &choice.outcomes {
                roots.push(outcome.possible);
                roots.extend(&outcome.after);
            }
        }
        roots
    }
}

/// Whether the time that a node spends disabled counts as a move, which changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Idling {
    Ignored,
    Tracked,
}

/// What is worked out once for all the nodes of an instance.
pub struct NeighborhoodReader<'a> {
    system: &'a System<'a>,
    meter: &'a Meter<'a>,
    /// The node whose state each slot is part of. A channel or a shared variable, which a second
    /// node writes too, is part of nobody's, and may have any value at any time.
    owners: Vec<Option<usize>>,
    reads: Vec<Reads>,
    /// Of a term that reads one digit: its value for each of the digit's.
    columns: HashMap<Term, Arc<[i64]>>,
    column_bytes: usize,
    held: Held<'a>,
}

pub struct Neighborhood {
    node: usize,
    /// The slots of the node's state.
    pub own: Vec<usize>,
    pub views: Vec<View>,
    /// Whether it reads anything beside its own state and its views.
    pub reads_unowned: bool,
    /// How many choices it has, not counting idling.
    pub choices: usize,
    /// The program's digits, in order.
    digits: Vec<Seen>,
    /// What holds whenever the node moves, as far as it is about the node and its neighbours.
    assumed: Vec<Term>,
    /// The terms to rewrite, operands first. Those that read one digit are taken whole.
    order: Vec<Term>,
}

impl Neighborhood {
    pub fn sizes(&self) -> Vec<u64> {
        self.digits.iter().map(|seen| seen.classes as u64).collect()
    }
}

impl<'a> NeighborhoodReader<'a> {
    pub fn new(system: &'a System<'a>, meter: &'a Meter<'a>) -> Limited<Self> {
        let System { ground, instance, .. } = system;
        let mut owners: Vec<_> = instance.slots.iter().map(|slot| Some(slot.owner)).collect();
        for (index, node) in ground.nodes.iter().enumerate() {
            for outcome in node.choices.iter().flat_map(|choice| &choice.outcomes) {
                for &(slot, _) in outcome.writes.iter().chain(&outcome.pops) {
                    owners[slot].take_if(|owner| *owner != index);
                }
            }
        }
        let reads = Reads::of_all(&ground.terms);
        Ok(Self { system, meter, owners, reads, columns: HashMap::new(), column_bytes: 0, held: meter.hold(0)? })
    }

    /// `region` holds in every configuration that matters.
    pub fn neighborhood(&mut self, node: usize, region: &[Term]) -> Limited<Neighborhood> {
        let terms = &self.system.ground.terms;
        let mut roots = of_moves(&self.system.ground.nodes[node]);
        let assumed = self.about_neighbors(node, &roots, region);
        roots.extend(&assumed);
        let order = terms.below(&roots, |term| self.reads[term.index()] == Reads::Several);
        self.meter.spend(order.len() * NANOSECONDS_TO_REWRITE_A_TERM)?;
        self.tabulate(&order)?;

        let mut observations: BTreeMap<usize, Vec<&[i64]>> = BTreeMap::new();
        for term in &order {
            if let Reads::One(slot) = self.reads[term.index()] {
                observations.entry(slot).or_default().push(&self.columns[term]);
            }
        }
        let sizes = terms.sizes();
        let own: Vec<_> = (0..sizes.len()).filter(|&slot| self.owners[slot] == Some(node) && sizes[slot] > 1).collect();
        if own.iter().any(|&slot| sizes[slot] > MAX_DIGIT_SIZE) {
            return Err(PruningLimit::VariableTooLarge.into());
        }
        // A state's number must fit in a leaf.
        let states = own.iter().try_fold(1i64, |states, &slot| states.checked_mul(sizes[slot] as i64));
        if states.is_none() || own.len() + observations.len() > MAX_DIGITS {
            return Err(PruningLimit::NodeTooLarge.into());
        }

        let mut views = Vec::new();
        let mut unowned = Vec::new();
        for (&slot, columns) in observations.iter().filter(|(slot, _)| !own.contains(slot)) {
            let seen = Seen::through(slot, columns);
            match self.owners[slot].and_then(|owner| view_with_room(&mut views, owner, seen.classes)) {
                Some(view) => view.slots.push(seen),
                None => unowned.push(seen),
            }
        }
        let reads_unowned = !unowned.is_empty();
        let choices = self.system.ground.nodes[node].choices.len();
        let mut digits: Vec<_> = own.iter().map(|&slot| Seen::whole(slot, sizes[slot])).collect();
        digits.extend(views.iter().flat_map(|view| view.slots.iter().cloned()));
        digits.extend(unowned);
        Ok(Neighborhood { node, own, views, reads_unowned, choices, digits, assumed, order })
    }

    /// Those of the predicates that read only the node and the nodes that its rules read.
    fn about_neighbors(&self, node: usize, rules: &[Term], predicates: &[Term]) -> Vec<Term> {
        if predicates.is_empty() {
            return Vec::new();
        }
        let terms = &self.system.ground.terms;
        let owner = |slot: usize| self.system.instance.slots[slot].owner;
        let near: Vec<_> = digits(terms, rules).into_iter().map(owner).chain([node]).collect();
        let is_local =
            |&predicate: &Term| digits(terms, &[predicate]).into_iter().all(|slot| near.contains(&owner(slot)));
        predicates.iter().copied().filter(is_local).collect()
    }

    /// Finds the columns of those terms that read one digit.
    fn tabulate(&mut self, wanted: &[Term]) -> Limited<()> {
        let terms = &self.system.ground.terms;
        let wanted: Vec<_> = wanted.iter().copied().filter(|term| self.reads[term.index()] != Reads::Several).collect();
        for term in terms.below(&wanted, |term| !self.columns.contains_key(&term)) {
            if self.columns.contains_key(&term) {
                continue;
            }
            let size = match self.reads[term.index()] {
                Reads::One(slot) => terms.sizes()[slot],
                Reads::Nothing | Reads::Several => 1,
            };
            if size > MAX_DIGIT_SIZE {
                return Err(PruningLimit::VariableTooLarge.into());
            }
            self.column_bytes += size_of::<i64>() * size as usize;
            self.held.grow_to(self.column_bytes)?;
            self.meter.spend(NANOSECONDS_FOR_A_VALUE * size as usize)?;
            let at = |position: u64| {
                let of = |operand| entry(&self.columns[&operand], position as i64);
                value(terms.op(term), of, |_| position)
            };
            self.columns.insert(term, (0..size).map(at).collect());
        }
        Ok(())
    }

    /// Writes the node's program into a store whose digits have the neighbourhood's sizes.
    pub fn program(&self, neighborhood: &Neighborhood, idling: Idling, store: &mut Terms) -> NodeTerms {
        let Neighborhood { own, views, assumed, .. } = neighborhood;
        let node = &self.system.ground.nodes[neighborhood.node];
        let new = self.rewrite(neighborhood, store);
        let assumed = store.and(assumed.iter().map(|term| new[term]));
        let unchanged: Vec<_> = (0..own.len()).map(|digit| store.digit(digit)).collect();
        let mut choices = Vec::new();
        for choice in &node.choices {
            let mut outcomes = Vec::new();
            for outcome in &choice.outcomes {
                let mut after = unchanged.clone();
                for (slot, value) in &outcome.writes {
                    if let Ok(digit) = own.binary_search(slot) {
                        after[digit] = new[value];
                    }
                }
                outcomes.push(Outcome { possible: new[&outcome.possible], after });
            }
            choices.push(Choice { guard: store.and([assumed, new[&choice.guard]]), outcomes });
        }
        if idling == Idling::Tracked {
            let disabled = store.not(new[&node.enabled]);
            let nothing = Outcome { possible: Term::TRUE, after: unchanged };
            choices.push(Choice { guard: store.and([assumed, disabled]), outcomes: vec![nothing] });
        }
        NodeTerms { own: own.len(), views: views.iter().map(|view| view.slots.len()).collect(), choices }
    }

    /// What each of the node's terms is in the store. One that reads one slot becomes a table over its classes.
    fn rewrite(&self, neighborhood: &Neighborhood, store: &mut Terms) -> HashMap<Term, Term> {
        let Neighborhood { digits, order, .. } = neighborhood;
        let mut new = HashMap::with_capacity(order.len());
        for &term in order {
            let rewritten = match self.reads[term.index()] {
                Reads::Nothing => store.constant(self.columns[&term][0]),
                Reads::One(slot) => {
                    let digit =
                        digits.iter().position(|seen| seen.slot == slot).expect("each slot that is read is seen");
                    let mut by_class = vec![0; digits[digit].classes];
                    for (&class, &value) in digits[digit].class_of_value.iter().zip(self.columns[&term].iter()) {
                        by_class[class as usize] = value;
                    }
                    let digit = store.digit(digit);
                    store.table(digit, by_class.into())
                }
                Reads::Several => store.rebuild(self.system.ground.terms.op(term), |operand| new[&operand]),
            };
            new.insert(term, rewritten);
        }
        new
    }
}

/// The view of a neighbour, if it can take one more slot with so many classes. A node's slots are next to each other,
/// so its view is the last or a new one.
fn view_with_room(views: &mut Vec<View>, neighbor: usize, classes: usize) -> Option<&mut View> {
    let is_new = views.last().is_none_or(|view| view.node != neighbor);
    if is_new && classes <= MAX_VIEW {
        views.push(View { node: neighbor, slots: Vec::new() });
    }
    views.last_mut().filter(|view| view.node == neighbor && view.classes() * classes <= MAX_VIEW)
}
