//! What unrolling gives.
//!
//! Terms always have a value. Where the model would fail, a `fails` term holds instead, and the
//! other terms mean nothing.

use stabcheck_lang::model::{LocalId, RuleId};

use crate::{Real, Term, Terms};

#[derive(Clone, Debug)]
pub struct Ground {
    pub terms: Terms,
    pub nodes: Vec<Node>,
    pub starts: Option<Predicate>,
    pub legitimate: Option<Predicate>,
    pub properties: Vec<Property>,
    /// Those that [`Real::Quantity`] refers to.
    pub quantities: Vec<Quantity>,
    /// The predicates that [`Op::Stable`](crate::Op::Stable) refers to. Each comes after those inside it.
    pub stables: Vec<Goal>,
}

#[derive(Clone, Copy, Debug)]
pub struct Predicate {
    pub holds: Term,
    pub fails: Term,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub enabled: Term,
    pub fails: Term,
    pub choices: Vec<Choice>,
}

/// One way for the scheduler to move a node.
#[derive(Clone, Debug)]
pub struct Choice {
    pub rules: Vec<RuleId>,
    pub chosen: Vec<(LocalId, Term)>,
    pub guard: Term,
    /// A random scheduler that moves the node takes this choice once in so many times.
    pub choice_count: Term,
    pub outcomes: Vec<Outcome>,
}

/// One way for a move's coins to fall.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub coins: Vec<(LocalId, Term)>,
    /// Where this holds the probability is positive, and those of a choice add up to 1.
    pub possible: Term,
    pub probability: Real,
    /// Slots, and their new positions if the node moves alone.
    pub writes: Vec<(usize, Term)>,
    /// The channels among those slots that it receives from, and what it takes, as
    /// [`Queue::without`](stabcheck_lang::instance::Queue::without) wants it.
    pub pops: Vec<(usize, Term)>,
}

#[derive(Clone, Debug)]
pub struct Property {
    /// One for each binding of its `for`.
    pub cases: Vec<Case>,
    /// The configurations in which evaluating it fails.
    pub fails: Term,
    /// The steps on which evaluating it fails.
    pub step_fails: Term,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub binding: Vec<(LocalId, i64)>,
    pub form: Form,
}

#[derive(Clone, Copy, Debug)]
pub enum Form {
    Always(Term),
    Step(Term),
    Converges(Term),
    LeadsTo(Term, Term),
    EventuallyAlways(Goal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Most(Cost, Goal),
    Expected(Cost, Goal),
    Chance(Goal, u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cost {
    Steps,
    Moves,
    Rounds,
    Count(Term),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Configuration(Term),
    Step(Term),
}

/// A user of a [`Ground`] copies it twice, into its own form and then a reduced one, and indexes each copy.
pub(crate) const COPIES: usize = 4;

impl Ground {
    /// About what it takes, together with the copies that a user of it makes.
    pub fn bytes_in_use(&self) -> u128 {
        let choices = self.nodes.iter().flat_map(|node| &node.choices).map(Choice::bytes);
        let cases = self.properties.iter().flat_map(|property| &property.cases).map(Case::bytes);
        (COPIES * (self.terms.bytes() + choices.chain(cases).sum::<usize>())) as u128
    }
}

impl Choice {
    pub(crate) fn bytes(&self) -> usize {
        let of_outcome = |outcome: &Outcome| {
            let entries = outcome.coins.len() + outcome.writes.len() + outcome.pops.len();
            size_of::<Outcome>() + entries * size_of::<(usize, Term)>() + outcome.probability.bytes()
        };
        size_of::<Self>() + size_of_val(&self.chosen[..]) + self.outcomes.iter().map(of_outcome).sum::<usize>()
    }
}

impl Case {
    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.binding[..])
    }
}

impl Property {
    /// A copy with each of its terms replaced.
    pub fn map(&self, mut f: impl FnMut(Term) -> Term) -> Self {
        let fails = f(self.fails);
        let step_fails = f(self.step_fails);
        let case = |case: &Case| {
            let form = match case.form {
                Form::Always(p) => Form::Always(f(p)),
                Form::Step(r) => Form::Step(f(r)),
                Form::Converges(p) => Form::Converges(f(p)),
                Form::LeadsTo(p, q) => Form::LeadsTo(f(p), f(q)),
                Form::EventuallyAlways(goal) => Form::EventuallyAlways(goal.map(&mut f)),
            };
            Case { binding: case.binding.clone(), form }
        };
        Self { cases: self.cases.iter().map(case).collect(), fails, step_fails }
    }
}

impl Goal {
    pub fn term(self) -> Term {
        let (Self::Configuration(term) | Self::Step(term)) = self;
        term
    }

    /// A copy with its term replaced.
    pub fn map(self, f: impl FnOnce(Term) -> Term) -> Self {
        match self {
            Self::Configuration(p) => Self::Configuration(f(p)),
            Self::Step(r) => Self::Step(f(r)),
        }
    }
}

impl Quantity {
    pub fn goal(self) -> Goal {
        match self {
            Self::Most(_, goal) | Self::Expected(_, goal) | Self::Chance(goal, _) => goal,
        }
    }

    pub fn cost(self) -> Cost {
        match self {
            Self::Most(cost, _) | Self::Expected(cost, _) => cost,
            Self::Chance(..) => Cost::Steps,
        }
    }

    /// A copy with each of its terms replaced.
    pub fn map(self, mut f: impl FnMut(Term) -> Term) -> Self {
        let goal = self.goal().map(&mut f);
        let cost = match self.cost() {
            Cost::Count(r) => Cost::Count(f(r)),
            plain => plain,
        };
        match self {
            Self::Most(..) => Self::Most(cost, goal),
            Self::Expected(..) => Self::Expected(cost, goal),
            Self::Chance(_, steps) => Self::Chance(goal, steps),
        }
    }
}
