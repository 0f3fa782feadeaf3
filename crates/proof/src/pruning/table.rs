//! The moves of one node that lie on a cycle of its own states.
//!
//! They are read off a decision diagram of the node's next state. Its own digits come first, so what is left of the
//! diagram once they are fixed says which states of the neighbours lead where.

use std::ops::Range;

use stabcheck_diagram::{CallerLimits, Diagram, FALSE, Forest, Lists, TermDiagrams};
use stabcheck_ground::{Op, Term};
use stabcheck_sat::meter::{Limited, Meter};

use super::builder::{ConditionBuilder, Leaves};
use super::condition::{Condition, Conditions, Scratch};
use super::program::{Choice, NodeTerms};
use crate::components::{self, Action};

/// About what it takes to visit one child of a diagram's branch.
pub const NANOSECONDS_FOR_A_CHILD: u64 = 20;
const BYTES_FOR_A_MOVE: usize = 96;
/// In place of a state's number, where the outcome does not happen.
const NO_STATE: i64 = -1;

/// A move is a choice in one state, with one set of states that it may lead to.
pub struct LocalMoves {
    /// The states that some move leads to, each as the node's own digits.
    pub states: Vec<Vec<u64>>,
    /// For each move.
    pub actions: Vec<Action>,
    /// For each move, its position in [`NodeTerms::choices`].
    pub choices: Vec<u32>,
    /// For each move, what the neighbours' states must be.
    pub needs: Vec<Condition>,
    /// For each move, and in it for each neighbour, the classes that its condition allows.
    pub masks: Vec<u64>,
    pub conditions: Conditions,
}

/// A move that may or may not be on a cycle.
struct Candidate {
    action: Action,
    choice: u32,
    /// The successors of its choice in its state, by the neighbours' digits.
    successors: Diagram,
    /// The leaf of that diagram which is this move.
    leaf: Diagram,
}

/// A forest whose work and memory count on a meter.
pub fn metered_forest<'a>(sizes: Vec<u32>, meter: &'a Meter<'a>) -> Limited<Forest<CallerLimits<'a>>> {
    let mut held = meter.hold(0)?;
    let permit = move |work, bytes| {
        // Each of its tables may be about to double.
        held.grow_to(2 * bytes as usize)?;
        meter.spend((work * NANOSECONDS_FOR_A_CHILD) as usize)
    };
    Ok(Forest::new(sizes, CallerLimits::new(permit)))
}

impl LocalMoves {
    /// `ops` are the program's terms, operands first, over digits of these sizes.
    pub fn new(program: &NodeTerms, sizes: &[u64], ops: &[(Term, Op)], meter: &Meter<'_>) -> Limited<Self> {
        let mut forest = metered_forest(sizes.iter().map(|&size| size as u32).collect(), meter)?;
        let mut diagrams = TermDiagrams::new((0..sizes.len() as u32).collect());
        for (term, op) in ops {
            let diagram = diagrams.add(&mut forest, *term, op);
            forest.check()?;
            diagram.expect("one configuration decides a rule");
        }
        let mut lists = Lists::default();
        let successors: Vec<_> =
            program.choices.iter().map(|choice| successors(&mut forest, &diagrams, choice, &mut lists)).collect();
        forest.check()?;

        // A state that no move leads to is on no cycle. Often that is nearly all of them.
        let mut numbers: Vec<i64> = lists.all().iter().filter_map(|list| list.last().copied()).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let states: Vec<_> = numbers.iter().map(|&number| digits(number, &sizes[..program.own])).collect();
        let position = |number: &i64| numbers.binary_search(number).expect("each outcome is listed") as u32;

        let mut held = meter.hold(0)?;
        let mut leaves = Leaves::default();
        let mut candidates = Vec::new();
        for (from, state) in (0..).zip(&states) {
            for (choice, &whole) in (0..).zip(&successors) {
                let mut successors = whole;
                for (level, &value) in (0..).zip(state) {
                    successors = forest.given(successors, level, value as u32);
                }
                leaves.find(&mut forest, successors)?;
                for &leaf in leaves.of(successors).iter().filter(|&&leaf| leaf != FALSE) {
                    let list = lists.get(forest.value(leaf).expect("it is a leaf"));
                    let mut outcomes: Vec<_> = list.iter().map(position).collect();
                    outcomes.sort_unstable();
                    outcomes.dedup();
                    candidates.push(Candidate { action: Action { from, outcomes }, choice, successors, leaf });
                }
                forest.spend(4 + 8 * leaves.of(successors).len() as u32);
            }
            forest.check()?;
            held.grow_to(2 * BYTES_FOR_A_MOVE * (candidates.len() + states.len()) + leaves.bytes())?;
        }

        let actions: Vec<_> = candidates.iter().map(|candidate| &candidate.action).collect();
        let mut is_on_cycle = components::of_one(states.len(), &actions, meter)?.1.into_iter();
        candidates.retain(|_| is_on_cycle.next() == Some(true));
        let builder = ConditionBuilder::new(levels_of_views(program), &mut forest, &leaves);
        Self::with_conditions(states, candidates, builder, meter)
    }

    fn with_conditions(
        states: Vec<Vec<u64>>,
        moves: Vec<Candidate>,
        mut builder: ConditionBuilder<'_, '_>,
        meter: &Meter<'_>,
    ) -> Limited<Self> {
        let width = builder.conditions.width();
        let mut held = meter.hold(0)?;
        let mut needs = Vec::new();
        for candidate in &moves {
            needs.push(builder.condition(candidate.successors, candidate.leaf)?);
            held.grow_to(builder.bytes() + needs.len() * (BYTES_FOR_A_MOVE + 8 * width))?;
        }
        let conditions = builder.conditions;
        meter.spend(needs.len() * width * NANOSECONDS_FOR_A_CHILD as usize)?;
        let mut masks = vec![u64::MAX; needs.len() * width];
        let mut scratch = Scratch::default();
        for (index, &need) in needs.iter().enumerate() {
            conditions.narrow(need, &mut masks[index * width..][..width], &mut scratch);
        }
        let choices = moves.iter().map(|candidate| candidate.choice).collect();
        let actions = moves.into_iter().map(|candidate| candidate.action).collect();
        Ok(Self { states, actions, choices, needs, masks, conditions })
    }

    pub fn bytes(&self) -> usize {
        BYTES_FOR_A_MOVE * (self.states.len() + self.actions.len()) + 8 * self.masks.len() + self.conditions.bytes()
    }
}

/// The levels of each neighbour's digits.
fn levels_of_views(program: &NodeTerms) -> Vec<Range<u32>> {
    let mut levels = Vec::new();
    let mut first = program.own as u32;
    for &digits in &program.views {
        levels.push(first..first + digits as u32);
        first += digits as u32;
    }
    levels
}

/// A diagram whose leaves are lists of the states that the choice may lead to. Where the choice cannot be taken
/// the list is empty, which is the leaf [`FALSE`].
fn successors(
    forest: &mut Forest<CallerLimits<'_>>,
    diagrams: &TermDiagrams,
    choice: &Choice,
    lists: &mut Lists,
) -> Diagram {
    let nowhere = forest.leaf(NO_STATE);
    let mut all = FALSE;
    for outcome in &choice.outcomes {
        let happens = forest.and(diagrams.get(choice.guard), diagrams.get(outcome.possible));
        let mut state = forest.map(happens, |happens| if happens != 0 { 0 } else { NO_STATE });
        for (digit, &value) in outcome.after.iter().enumerate() {
            let size = i64::from(forest.sizes[digit]);
            state = forest.combine(state, diagrams.get(value), |forest, state, value| {
                if state == nowhere {
                    return Some(nowhere);
                }
                // A value is outside its type only where the model fails, which no run comes to.
                let number = forest.value(state)? * size + forest.value(value)?.clamp(0, size - 1);
                Some(forest.leaf(number))
            });
        }
        all = forest.combine(all, state, |forest, list, state| {
            if state == nowhere {
                return Some(list);
            }
            let longer = lists.extended(forest.value(list)?, forest.value(state)?);
            Some(forest.leaf(longer))
        });
    }
    all
}

/// The digits of a state's number, in which the first is the highest.
fn digits(mut number: i64, sizes: &[u64]) -> Vec<u64> {
    let mut digits = vec![0; sizes.len()];
    for (digit, &size) in digits.iter_mut().zip(sizes).rev() {
        *digit = number as u64 % size;
        number /= size as i64;
    }
    digits
}
