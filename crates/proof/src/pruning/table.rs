//! The moves of one node that lie on a cycle of its own states.

use hashbrown::HashMap;
use stabcheck_ground::{Op, Term};

use super::condition::{Builder, Condition, Conditions, Scratch};
use super::program::{Choice, Program};
use crate::components::{self, Action};
use crate::diagram::{Diagram, Diagrams, Lists};
use stabcheck_sat::meter::{Limited, Meter};

/// A move is a choice in one state, with one set of states that it may lead to.
pub struct Table {
    /// The states that some move leads to, each as the node's own digits.
    pub states: Vec<Vec<u64>>,
    /// For each move.
    pub actions: Vec<Action>,
    /// For each move, its position in [`Program::choices`].
    pub choices: Vec<u32>,
    /// For each move, what the neighbours' states must be.
    pub needs: Vec<Condition>,
    /// For each move, and in it for each neighbour, the classes that its condition allows.
    pub masks: Vec<u64>,
    pub conditions: Conditions,
}

const BYTES_FOR_A_MOVE: usize = 96;
/// In place of a state's number, where the outcome does not happen.
const NO_STATE: i64 = -1;

impl Table {
    /// `ops` are the program's terms, operands first, over digits of these sizes.
    pub fn new(program: &Program, sizes: &[u64], ops: &[(Term, Op)], meter: &Meter<'_>) -> Limited<Self> {
        let mut diagrams = Diagrams::new(sizes, meter)?;
        let of = diagrams.of_terms(ops.iter().map(|(term, op)| (*term, op)))?;
        let mut lists = Lists::new();
        let successors = program.choices.iter().map(|choice| successors(&mut diagrams, &of, choice, &mut lists));
        let successors = successors.collect::<Limited<Vec<_>>>()?;

        // A state that no move leads to is on no cycle. Often that is nearly all of them.
        let mut numbers: Vec<i64> = lists.all().iter().filter_map(|list| list.last().copied()).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let mut held = meter.hold(0)?;
        let states: Vec<_> = numbers.iter().map(|&number| digits(number, &sizes[..program.own])).collect();
        let position = |number: &i64| numbers.binary_search(number).expect("each outcome is listed") as u32;

        let mut leaves = HashMap::new();
        let mut leaf_count = 0;
        let mut actions = Vec::new();
        let mut origins = Vec::new();
        for (from, state) in states.iter().enumerate() {
            for (choice, &whole) in successors.iter().enumerate() {
                let fix = |diagram, (digit, &value): (usize, &u64)| diagrams.child(diagram, digit, value as usize);
                let diagram = state.iter().enumerate().fold(whole, fix);
                find_leaves(&mut diagrams, diagram, &mut leaves, &mut leaf_count)?;
                for &leaf in &leaves[&diagram] {
                    let list = lists.get(diagrams.value(leaf).expect("it is a leaf"));
                    let mut outcomes: Vec<_> = list.iter().map(position).collect();
                    outcomes.sort_unstable();
                    outcomes.dedup();
                    if !outcomes.is_empty() {
                        actions.push(Action { from: from as u32, outcomes });
                        origins.push((choice as u32, diagram, leaf));
                    }
                }
                diagrams.spend(4 + 8 * leaves[&diagram].len())?;
            }
            held.grow_to(2 * BYTES_FOR_A_MOVE * (actions.len() + states.len()) + 8 * leaf_count + 64 * leaves.len())?;
        }
        let (_, is_on_cycle) = components::of_one(states.len(), &actions.iter().collect::<Vec<_>>(), meter)?;

        let mut first = program.own;
        let digits_of = |&count: &usize| {
            first += count;
            first - count..first
        };
        let mut builder = Builder::new(program.views.iter().map(digits_of).collect(), &diagrams, &leaves);
        let width = builder.conditions.width();
        let mut held = meter.hold(0)?;
        let mut kept = Vec::new();
        let mut choices = Vec::new();
        let mut needs = Vec::new();
        let on_cycles = actions.into_iter().zip(origins).zip(is_on_cycle).filter(|&(_, is_on_cycle)| is_on_cycle);
        for ((action, (choice, diagram, leaf)), _) in on_cycles {
            let split = builder.split(&mut diagrams, diagram, 0)?;
            needs.push(split[split.partition_point(|&(other, _)| other < leaf)].1);
            kept.push(action);
            choices.push(choice);
            held.grow_to(builder.bytes() + kept.len() * (BYTES_FOR_A_MOVE + 8 * width))?;
        }
        let conditions = builder.conditions;
        let mut masks = vec![u64::MAX; needs.len() * width];
        let mut scratch = Scratch::default();
        for (index, &need) in needs.iter().enumerate() {
            conditions.narrow(need, &mut masks[index * width..][..width], &mut scratch);
            diagrams.spend(width)?;
        }
        Ok(Self { states, actions: kept, choices, needs, masks, conditions })
    }

    pub fn bytes(&self) -> usize {
        BYTES_FOR_A_MOVE * (self.states.len() + self.actions.len()) + 8 * self.masks.len() + self.conditions.bytes()
    }
}

/// A diagram whose leaves are lists of the states that the choice may lead to. A list is empty
/// where the choice cannot be taken.
fn successors(
    diagrams: &mut Diagrams<'_>,
    of: &HashMap<Term, Diagram>,
    choice: &Choice,
    lists: &mut Lists,
) -> Limited<Diagram> {
    let nowhere = diagrams.leaf(NO_STATE);
    let mut all = diagrams.leaf(0);
    for (possible, after) in &choice.outcomes {
        let happens = diagrams.and(of[&choice.guard], of[possible])?;
        let mut state = diagrams.map(happens, |happens| if happens != 0 { 0 } else { NO_STATE })?;
        for (digit, value) in after.iter().enumerate() {
            let size = diagrams.size(digit) as i64;
            state = diagrams.combine([state, of[value]], |diagrams, [state, value]| {
                if state == nowhere {
                    return Some(nowhere);
                }
                // A value is outside its type only where the model fails, which no run comes to.
                Some(diagrams.leaf(diagrams.value(state)? * size + diagrams.value(value)?.clamp(0, size - 1)))
            })?;
        }
        all = diagrams.combine([all, state], |diagrams, [list, state]| {
            if state == nowhere {
                return Some(list);
            }
            Some(diagrams.leaf(lists.extended(diagrams.value(list)?, diagrams.value(state)?)))
        })?;
    }
    Ok(all)
}

fn digits(mut number: i64, sizes: &[u64]) -> Vec<u64> {
    let mut digits = vec![0; sizes.len()];
    for (digit, &size) in digits.iter_mut().zip(sizes).rev() {
        *digit = number as u64 % size;
        number /= size as i64;
    }
    digits
}

/// Lists the leaves below a diagram, and below each part of it, ascending.
fn find_leaves(
    diagrams: &mut Diagrams<'_>,
    diagram: Diagram,
    leaves: &mut HashMap<Diagram, Vec<Diagram>>,
    count: &mut usize,
) -> Limited<()> {
    if leaves.contains_key(&diagram) {
        return Ok(());
    }
    let mut found = vec![diagram];
    if !diagram.is_leaf() {
        let digit = diagrams.top(diagram);
        let mut children: Vec<_> =
            (0..diagrams.size(digit)).map(|value| diagrams.child(diagram, digit, value)).collect();
        children.sort_unstable();
        children.dedup();
        found.clear();
        for child in children {
            find_leaves(diagrams, child, leaves, count)?;
            found.extend(&leaves[&child]);
        }
        diagrams.spend(diagrams.size(digit) + found.len())?;
        found.sort_unstable();
        found.dedup();
        found.shrink_to_fit();
    }
    *count += found.len();
    leaves.insert(diagram, found);
    Ok(())
}
