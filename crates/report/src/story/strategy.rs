//! A trap told as the scheduler's strategy, in few enough situations to read.

use std::collections::{BTreeMap, BTreeSet};

use super::focus::Mark;
use super::run::Story;
use super::trap::{Choice, State, Transition, Trap};
use crate::grouping::grouped;
use crate::words::{abridged, count};

/// A trap of up to this many states is told state by state.
const ONE_BY_ONE: usize = 8;
const SITUATIONS: usize = 12;
const CHOICES: usize = 4;
const OUTCOMES: usize = 4;
const FIXED_VARIABLES: usize = 12;

pub(crate) struct Strategy {
    pub introduction: String,
    pub situations: Vec<Situation>,
    /// Whether something was grouped or left out.
    pub is_abridged: bool,
    /// The situation of each of the trap's states, unless they fall into none.
    pub of_state: Option<Vec<usize>>,
}

#[derive(serde::Serialize)]
pub(crate) struct Situation {
    pub label: String,
    pub description: String,
    /// What the scheduler does there, each with where it leads.
    pub choices: Vec<(String, Vec<String>)>,
}

impl Strategy {
    /// With `full`, each state is a situation of its own and nothing is left out.
    pub fn of(story: &Story, trap: &Trap, full: bool) -> Self {
        let states = trap.states.len();
        if full || states <= ONE_BY_ONE {
            let groups = Situations::of((0..states).map(|state| vec![state]).collect());
            let narrator = Narrator { story, trap, groups, marks: &story.focus.marks, exact: true, full };
            return narrator.tell("From here, in state A, the scheduler plays this strategy.".to_owned());
        }
        // The fewer marks tell two states apart, the fewer situations there are.
        for marks in (1..=story.focus.marks.len()).rev().map(|kept| &story.focus.marks[..kept]) {
            let holders = |state: &State| -> Vec<_> {
                marks.iter().map(|mark| state.scene.holders[mark.position].clone()).collect()
            };
            let alike = grouped(trap.states.iter().map(holders).zip(0..));
            let groups = Situations::of(alike.into_iter().map(|(_, members)| members).collect());
            if (2..=SITUATIONS).contains(&groups.members.len()) {
                let introduction = format!(
                    "From here, in situation A, the scheduler plays this strategy. Its {states} states fall into {} \
                     situations that look alike.{}",
                    groups.members.len(),
                    constants(story, trap)
                );
                return Narrator { story, trap, groups, marks, exact: false, full }.tell(introduction);
            }
        }
        Self::by_moves(story, trap)
    }

    /// For a trap whose states fall into no few situations: in how many states each move is made.
    fn by_moves(story: &Story, trap: &Trap) -> Self {
        let mut uses = BTreeMap::<_, usize>::new();
        for state in &trap.states {
            let moves = state.choices.iter().flat_map(|choice| choice.moves);
            for step in moves.map(|step| (step.node, story.names.rules(step))).collect::<BTreeSet<_>>() {
                *uses.entry(step).or_default() += 1;
            }
        }
        let told = uses.iter().take(2 * SITUATIONS).map(|((node, rules), states)| {
            (format!("node {} runs {rules} in {}", story.names.node(*node), count(states, "state")), Vec::new())
        });
        let introduction = format!(
            "From here the scheduler plays a strategy over {} states.{}",
            trap.states.len(),
            constants(story, trap)
        );
        let all = Situation { label: String::new(), description: "Its moves:".to_owned(), choices: told.collect() };
        Self { introduction, situations: vec![all], is_abridged: true, of_state: None }
    }
}

/// What is the same in every state of the trap. That often explains why the run cannot leave it.
fn constants(story: &Story, trap: &Trap) -> String {
    let mut facts = Vec::new();
    for mark in &story.focus.marks {
        let counts = || trap.states.iter().map(|state| state.scene.holders[mark.position].len());
        let least = counts().min().unwrap_or(0);
        let most = counts().max().unwrap_or(0);
        let range = if least == most { String::new() } else { format!("{least} to ") };
        facts.push(format!("{} at {range}{}", mark.name, count(most, "node")));
    }
    let first = &trap.states[0].saved.configuration;
    let mut fixed = Vec::new();
    for (position, slot) in story.focus.slots() {
        if trap.states.iter().all(|state| state.saved.configuration[position] == first[position]) {
            fixed.push(format!("{} = {}", story.names.slot(slot, None), story.names.contents(slot, first[position])));
        }
    }
    if !fixed.is_empty() {
        facts.push(abridged(fixed.into_iter(), FIXED_VARIABLES, ", "));
    }
    if facts.is_empty() { String::new() } else { format!(" Throughout: {}.", facts.join("; ")) }
}

/// The trap's states in classes, numbered as they are first met.
struct Situations {
    of_state: Vec<usize>,
    members: Vec<Vec<usize>>,
}

impl Situations {
    fn of(members: Vec<Vec<usize>>) -> Self {
        let mut of_state = vec![0; members.iter().map(Vec::len).sum()];
        for (group, states) in members.iter().enumerate() {
            states.iter().for_each(|&state| of_state[state] = group);
        }
        Self { of_state, members }
    }
}

/// A, B, and after Z, AA.
pub(crate) fn label(mut number: usize) -> String {
    let mut letters = vec![char::from(b'A' + (number % 26) as u8)];
    while number >= 26 {
        number = number / 26 - 1;
        letters.push(char::from(b'A' + (number % 26) as u8));
    }
    letters.into_iter().rev().collect()
}

struct Narrator<'a> {
    story: &'a Story<'a>,
    trap: &'a Trap<'a>,
    groups: Situations,
    marks: &'a [Mark],
    /// Whether each group is one state.
    exact: bool,
    full: bool,
}

impl Narrator<'_> {
    fn tell(&self, mut introduction: String) -> Strategy {
        let has_many_choices = self.trap.states.iter().any(|state| state.choices.len() > CHOICES);
        let is_abridged = !self.exact || (has_many_choices && !self.full);
        if self.trap.states.iter().any(|state| state.choices.len() > 1) {
            introduction += " Where a state has several choices, it takes one at random.";
        }
        let situations = (0..self.groups.members.len()).map(|group| self.situation(group)).collect();
        Strategy { introduction, situations, is_abridged, of_state: Some(self.groups.of_state.clone()) }
    }

    fn situation(&self, group: usize) -> Situation {
        let members: Vec<_> = self.groups.members[group].iter().map(|&state| &self.trap.states[state]).collect();
        let held = self.marks.iter().map(|mark| self.story.holding(&members[0].scene, mark));
        let mut description = held.collect::<Vec<_>>().join("; ");
        if !self.exact {
            description += &format!(" ({})", count(members.len(), "state"));
        }

        let alike = grouped(members.iter().flat_map(|state| &state.choices).map(|choice| (choice.moves, choice)));
        let shown = if self.full { alike.len() } else { alike.len().min(CHOICES) };
        let tell = |same: &[&Choice]| {
            let some = if same.len() < members.len() { format!(" (in {} of them)", same.len()) } else { String::new() };
            (self.story.names.moves(same[0].moves) + &some, self.outcomes(group, members[0], same))
        };
        let mut choices: Vec<_> = alike[..shown].iter().map(|(_, same)| tell(same)).collect();
        if shown < alike.len() {
            choices.push((format!("or {}", count(alike.len() - shown, "other choice")), Vec::new()));
        }
        Situation { label: label(group), description, choices }
    }

    fn outcomes(&self, group: usize, state: &State, same: &[&Choice]) -> Vec<String> {
        if same.iter().any(|choice| choice.outcomes.is_empty()) {
            return vec!["the coins fall in too many ways to list, all within the trap".to_owned()];
        }
        let outcomes = same.iter().flat_map(|choice| &choice.outcomes);
        let by_coins = grouped(outcomes.map(|outcome| (self.story.names.coins(&outcome.step.moves), outcome)));
        if by_coins.len() > OUTCOMES && !self.full {
            let all: Vec<_> = by_coins.into_iter().flat_map(|(_, outcomes)| outcomes).collect();
            return vec![format!("however the coins fall: {}", self.destination(group, &all))];
        }
        let tell = |(coins, outcomes): (String, Vec<&Transition>)| {
            let step = &outcomes[0].step;
            let changes =
                if self.exact { self.story.all_changes(&state.saved.configuration, step) } else { Vec::new() };
            let changes = changes.join(", ");
            let parts = [coins, changes, self.destination(group, &outcomes)];
            parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ")
        };
        by_coins.into_iter().map(tell).collect()
    }

    fn destination(&self, from: usize, outcomes: &[&Transition]) -> String {
        let groups = outcomes.iter().map(|outcome| outcome.next.map(|next| self.groups.of_state[next]));
        match groups.collect::<Option<BTreeSet<_>>>() {
            None => "out of the trap".to_owned(),
            Some(groups) if groups.iter().eq([&from]) => format!("stay in {}", label(from)),
            Some(groups) => format!("on to {}", groups.into_iter().map(label).collect::<Vec<_>>().join(" or ")),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn labels_go_on_past_z() {
        assert_eq!([0, 25, 26, 27, 701, 702].map(super::label), ["A", "Z", "AA", "AB", "ZZ", "AAA"]);
    }
}
