//! Sets of configurations and of steps, as decision diagrams over the quotient's digits.
//!
//! The digit at place p has level 2p, and level 2p + 1 after a step. Each `moved` has a level below all those.

use hashbrown::{HashMap, HashSet};
use stabcheck_diagram::{CallerLimits, Diagram, FALSE, Forest, TRUE, TermDiagrams};
use stabcheck_ground::{Op, Term, Terms};
use stabcheck_lang::model::RuleId;
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_verdict::StairsLimit;

use crate::digits::{Coordinates, Digits};
use crate::slice::{FlatDiagram, Marks};

/// Operations on diagrams recurse once for each level.
const MOST_DIGITS: usize = 500;
/// A branch has a child for each value.
const LARGEST_DIGIT: u64 = 1 << 16;
/// In children visited. A diagram that takes more is of no use to a slice.
const MOST_WORK_AT_ONCE: u64 = 1 << 25;
const NANOSECONDS_FOR_A_CHILD: u64 = 30;

pub type MeteredForest<'a> = Forest<CallerLimits<'a>>;

pub struct Sets<'a> {
    pub coordinates: &'a Coordinates<'a>,
    /// The node and the rule of each `moved` in the properties.
    pub moved: Vec<(usize, Option<RuleId>)>,
    forest: MeteredForest<'a>,
    compiled: TermDiagrams,
    /// The terms that were asked for, most of them many times.
    roots: HashMap<Term, Diagram>,
    reads: HashMap<Diagram, Digits>,
    projections: HashMap<(Diagram, Digits), Diagram>,
}

pub fn level(place: usize) -> u32 {
    2 * place as u32
}

pub fn place(level: u32) -> usize {
    level as usize / 2
}

impl<'a> Sets<'a> {
    pub fn new(coordinates: &'a Coordinates<'a>, meter: &'a Meter<'a>) -> Limited<Self> {
        let terms = &coordinates.quotient.system.terms;
        let mut moved = Vec::new();
        for term in terms.all() {
            if let &Op::Moved(node, rule) = terms.op(term) {
                moved.push((node, rule));
            }
        }
        let sizes = Vec::from_iter((0..coordinates.count()).map(|place| coordinates.size(place)));
        let has_large_digit = sizes.iter().any(|&size| size > LARGEST_DIGIT);
        if has_large_digit || sizes.len() > MOST_DIGITS || moved.len() > Marks::BITS as usize {
            return Err(StairsLimit::TooLarge.into());
        }
        let levels = sizes.iter().flat_map(|&size| [size as u32; 2]).chain(moved.iter().map(|_| 2)).collect();
        let mut held = meter.hold(0)?;
        let limits = CallerLimits::new(move |work, bytes| {
            held.grow_to(bytes as usize)?;
            meter.spend((work * NANOSECONDS_FOR_A_CHILD) as usize)
        });
        Ok(Self {
            coordinates,
            moved,
            forest: Forest::new(levels, limits),
            compiled: TermDiagrams::new(coordinates.place_of.iter().map(|&place| level(place)).collect()),
            roots: HashMap::new(),
            reads: HashMap::new(),
            projections: HashMap::new(),
        })
    }

    pub fn forest(&self) -> &MeteredForest<'a> {
        &self.forest
    }

    /// Every diagram is made through this, since those of a forest that has met a limit mean nothing.
    pub fn make<T>(&mut self, operation: impl FnOnce(&mut MeteredForest<'a>) -> T) -> Limited<T> {
        within_limits(&mut self.forest, operation)
    }

    /// Of one of the instance's own terms, which the quotient observes.
    pub fn of(&mut self, plain: Term) -> Limited<Diagram> {
        self.of_reduced(self.coordinates.quotient.term(plain))
    }

    pub fn of_each(&mut self, plain: &[Term]) -> Limited<Vec<Diagram>> {
        plain.iter().map(|&term| self.of(term)).collect()
    }

    /// Of one of the quotient's terms.
    pub fn of_reduced(&mut self, term: Term) -> Limited<Diagram> {
        if let Some(&diagram) = self.roots.get(&term) {
            return Ok(diagram);
        }
        let terms = &self.coordinates.quotient.system.terms;
        let diagram = within_limits(&mut self.forest, |forest| self.compiled.of(forest, terms, term))?;
        Ok(*self.roots.entry(term).or_insert(diagram.expect("one configuration decides the term")))
    }

    /// The steps on which all of these terms of the instance hold.
    pub fn of_steps(&mut self, plain: &[Term]) -> Limited<Diagram> {
        let mut flat = Terms::new(self.forest.sizes.iter().map(|&size| size.into()).collect());
        let roots = Vec::from_iter(plain.iter().map(|&term| self.coordinates.quotient.term(term)));
        let parts = self.flatten(&roots, 0, &mut flat);
        let all = flat.and(parts);
        let mut compiled = TermDiagrams::new((0..self.forest.sizes.len() as u32).collect());
        let diagram = self.make(|forest| compiled.of(forest, &flat, all))?;
        Ok(diagram.expect("the levels decide the term"))
    }

    /// Rewrites terms into a store with one digit for each level. `time` is 1 under `next`, and otherwise 0.
    fn flatten(&self, roots: &[Term], time: usize, flat: &mut Terms) -> Vec<Term> {
        let terms = &self.coordinates.quotient.system.terms;
        let mut renamed = HashMap::new();
        for term in terms.below(roots, |term| !matches!(terms.op(term), Op::Next(_))) {
            let new = match *terms.op(term) {
                Op::Digit(digit) => flat.digit(level(self.coordinates.place_of[digit]) as usize + time),
                Op::Next(inner) => self.flatten(&[inner], 1, flat)[0],
                Op::Moved(node, rule) => {
                    let mark = self.moved.iter().position(|&moved| moved == (node, rule)).expect("all are listed");
                    flat.digit(self.first_mark() as usize + mark)
                }
                ref op => flat.rebuild(op, |operand| renamed[&operand]),
            };
            renamed.insert(term, new);
        }
        roots.iter().map(|root| renamed[root]).collect()
    }

    /// The steps that end in a set.
    pub fn after(&mut self, set: Diagram) -> Limited<Diagram> {
        let table = FlatDiagram::new(&self.forest, set, &|level| place(level) as u32, &mut |leaf| leaf as u32);
        let levels = Vec::from_iter((0..self.coordinates.count()).map(|place| level(place) + 1));
        self.make(|forest| table.to_diagram(forest, &levels))
    }

    fn first_mark(&self) -> u32 {
        level(self.coordinates.count())
    }

    pub fn all(&mut self, sets: &[Diagram]) -> Limited<Diagram> {
        self.make(|forest| sets.iter().fold(TRUE, |all, &set| forest.and(all, set)))
    }

    pub fn without(&mut self, set: Diagram, other: Diagram) -> Limited<Diagram> {
        self.make(|forest| forest.without(set, other))
    }

    pub fn is_subset(&mut self, set: Diagram, other: Diagram) -> Limited<bool> {
        self.make(|forest| {
            let outside = forest.not(other);
            let operation = forest.fresh_operation();
            forest.and_exists(operation, set, outside, &|_| true) == FALSE
        })
    }

    /// The diagram's branches and leaves, each once.
    pub fn parts(&self, diagram: Diagram) -> Vec<Diagram> {
        let mut seen: HashSet<_> = HashSet::from([diagram]);
        let mut parts = vec![diagram];
        let mut next = 0;
        while let Some(&part) = parts.get(next) {
            parts.extend(self.forest.children(part).iter().filter(|&&child| seen.insert(child)));
            next += 1;
        }
        parts
    }

    /// The digits that a diagram depends on, before a step or after it.
    pub fn reads(&mut self, diagram: Diagram) -> &Digits {
        if !self.reads.contains_key(&diagram) {
            let levels = self.parts(diagram).into_iter().map(|part| self.forest.level(part));
            let mut digits = self.coordinates.none();
            digits.extend(levels.filter(|&level| level < self.first_mark()).map(place));
            self.reads.insert(diagram, digits);
        }
        &self.reads[&diagram]
    }

    pub fn reads_of_all(&mut self, diagrams: &[Diagram]) -> Digits {
        let mut digits = self.coordinates.none();
        diagrams.iter().for_each(|&diagram| digits.union_with(self.reads(diagram)));
        digits
    }

    /// Those of [`Self::moved`] that a set of steps depends on.
    pub fn marks(&self, steps: Diagram) -> Marks {
        let branches = self.parts(steps).into_iter().filter(|&part| self.forest.value(part).is_none());
        let marks = branches.filter_map(|branch| self.forest.level(branch).checked_sub(self.first_mark()));
        marks.fold(0, |marks, mark| marks | 1 << mark)
    }

    /// The values of some digits that each of the facts allows. It may have some that they rule out together.
    pub fn allowed(&mut self, facts: &[Diagram], kept: &Digits) -> Limited<Diagram> {
        let mut projections = Vec::new();
        for &fact in facts {
            let reads = self.reads(fact);
            if reads.is_subset(kept) {
                projections.push(fact);
            } else if !reads.is_disjoint(kept) {
                let key = (fact, reads & kept);
                if !self.projections.contains_key(&key) {
                    let operation = self.forest.fresh_operation();
                    let is_hidden = |level| !kept.contains(place(level));
                    let projection = self.make(|forest| forest.exists(operation, fact, &is_hidden))?;
                    self.projections.insert(key.clone(), projection);
                }
                projections.push(self.projections[&key]);
            }
        }
        self.all(&projections)
    }

    /// Whether the facts, each as far as the set's digits can see it, leave nothing outside the set.
    pub fn follows(&mut self, set: Diagram, facts: &[Diagram]) -> Limited<bool> {
        let reads = self.reads(set).clone();
        let allowed = self.allowed(facts, &reads)?;
        self.is_subset(allowed, set)
    }

    /// How many values of some digits are in a set that reads no others. It is rounded from 2^50 on.
    pub fn count(&self, set: Diagram, digits: &Digits) -> u64 {
        let mut parts = self.parts(set);
        parts.sort_unstable_by_key(|&part| std::cmp::Reverse(self.forest.level(part)));
        let mut shares: HashMap<_, _> = HashMap::from([(FALSE, 0.0), (TRUE, 1.0)]);
        for part in parts {
            let children = self.forest.children(part);
            if !children.is_empty() {
                let share = children.iter().map(|child| shares[child]).sum::<f64>() / children.len() as f64;
                shares.insert(part, share);
            }
        }
        digits.ones().fold(shares[&set], |count, place| count * self.coordinates.size(place) as f64).round() as u64
    }

    /// The digits of the first configuration in a set, by place.
    pub fn first(&self, mut set: Diagram) -> Option<Vec<u32>> {
        let mut values = vec![0; self.coordinates.count()];
        while set != TRUE {
            let children = self.forest.children(set);
            let value = children.iter().position(|&child| child != FALSE)?;
            values[place(self.forest.level(set))] = value as u32;
            set = children[value];
        }
        Some(values)
    }

    /// The digits of a configuration in one set, and in as many of some others as come easily, the last of them
    /// first. Their intersection may be far larger than all of them together.
    pub fn example(&mut self, set: Diagram, others: &[Diagram]) -> Limited<Option<Vec<u32>>> {
        let Some(mut values) = self.first(set) else { return Ok(None) };
        let mut fixed = self.reads(set).clone();
        for &other in others.iter().rev() {
            let so_far = self.only(&fixed, &values)?;
            let both = self.all(&[so_far, other])?;
            if let Some(more) = self.first(both) {
                values = more;
                fixed.union_with(self.reads(other));
            }
        }
        Ok(Some(values))
    }

    /// The set in which some digits have these values, by place.
    pub fn only(&mut self, digits: &Digits, values: &[u32]) -> Limited<Diagram> {
        self.make(|forest| {
            let mut set = TRUE;
            for place in digits.ones().rev() {
                let is_value = forest.is(level(place), values[place]);
                set = forest.and(is_value, set);
            }
            set
        })
    }

    /// A diagram that reads only kept digits, with the inputs of a slice: those digits, the same after a step,
    /// and the marks.
    pub fn table_with(&self, diagram: Diagram, kept: &Digits, value_of: &mut dyn FnMut(i64) -> u32) -> FlatDiagram {
        let digits = kept.count_ones(..) as u32;
        let input_of = |level: u32| match level.checked_sub(self.first_mark()) {
            Some(mark) => 2 * digits + mark,
            None => {
                assert!(kept.contains(place(level)), "a slice reads a digit that it hides");
                kept.count_ones(..place(level)) as u32 + level % 2 * digits
            }
        };
        FlatDiagram::new(&self.forest, diagram, &input_of, value_of)
    }

    pub fn table(&self, set: Diagram, kept: &Digits) -> FlatDiagram {
        self.table_with(set, kept, &mut |leaf| leaf as u32)
    }

    pub fn of_table(&mut self, set: &FlatDiagram, kept: &Digits) -> Limited<Diagram> {
        let levels = Vec::from_iter(kept.ones().map(level));
        self.make(|forest| set.to_diagram(forest, &levels))
    }

    /// A set as a predicate over the instance's own slots.
    pub fn term(&self, set: Diagram, terms: &mut Terms) -> Term {
        let mut parts = self.parts(set);
        parts.retain(|&part| self.forest.value(part).is_none());
        parts.sort_unstable_by_key(|&part| (std::cmp::Reverse(self.forest.level(part)), part));
        let mut term_of: HashMap<_, _> = HashMap::from([(FALSE, Term::FALSE), (TRUE, Term::TRUE)]);
        for part in parts {
            let digit = self.coordinates.term(place(self.forest.level(part)), terms);
            let mut cases = Vec::new();
            for (value, child) in self.forest.children(part).iter().enumerate().filter(|(_, child)| **child != FALSE) {
                let is_value = terms.equals(digit, value as i64);
                cases.push(terms.and([is_value, term_of[child]]));
            }
            let term = terms.or(cases);
            term_of.insert(part, term);
        }
        term_of[&set]
    }
}

fn within_limits<'a, T>(
    forest: &mut MeteredForest<'a>,
    operation: impl FnOnce(&mut MeteredForest<'a>) -> T,
) -> Limited<T> {
    let before = forest.work;
    forest.allow_work(MOST_WORK_AT_ONCE);
    let made = operation(forest);
    if forest.work - before > MOST_WORK_AT_ONCE {
        return Err(StairsLimit::TooLarge.into());
    }
    forest.check().map(|()| made)
}
