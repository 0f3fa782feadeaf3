//! Confirms that a trap is a fair end component.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use stabcheck_network::{UNREACHABLE, distances};
use stabcheck_verdict::{Move, TrapState};

use super::rejection::{Confirmed, reject, require};
use super::stepper::Stepper;
use crate::bounds::Counters;
use crate::fairness::FairnessCheck;
use crate::steps::{PossibleMoves, counters_after, moves_of, successors};

/// `end` and `counters` are where the run that leads to it ends.
pub(super) fn confirm(stepper: Stepper, states: &[TrapState], end: &[i64], counters: Option<&Counters>) -> Confirmed {
    let Some(first) = states.first() else { return reject("the trap is empty") };
    require(first.configuration == end, "the trap does not begin where the run ends")?;
    require(first.counters.as_ref() == counters, "the trap does not begin with the counters that the run ends with")?;
    let known: IndexSet<_> =
        states.iter().map(|state| (state.configuration.as_slice(), state.counters.as_ref())).collect();
    require(known.len() == states.len(), "the trap lists a state twice")?;

    let mut inspector = Inspector { stepper, known, fairness_check: FairnessCheck::default() };
    let mut successors = vec![Vec::new(); states.len()];
    let mut predecessors = successors.clone();
    for (number, state) in states.iter().enumerate() {
        let targets = inspector.state(state).map_err(|why| why.at(|| format!("state {} of the trap", number + 1)))?;
        targets.iter().for_each(|&target| predecessors[target].push(number));
        successors[number].extend(targets);
    }
    let first_reaches_all = |edges: &Vec<Vec<usize>>| !distances(edges, 0).contains(&UNREACHABLE);
    require(first_reaches_all(&successors) && first_reaches_all(&predecessors), "the trap is not strongly connected")?;

    let fairness = stepper.task.fairness;
    let Some(violated) = inspector.fairness_check.violated(fairness).into_iter().next() else { return Ok(()) };
    let rules = &stepper.context.instance.protocol.rules;
    let rule = match violated.group.map(|group| group.rules().collect::<Vec<_>>()).as_deref() {
        None => String::new(),
        Some([rule]) => format!("the fair rule `{}` of ", rules[rule.0].name),
        Some(_) => "the program of ".to_owned(),
    };
    let node = stepper.name(violated.node);
    reject(format!("the trap breaks {fairness} fairness: {rule}node {node} is owed a move and never gets one"))
}

struct Inspector<'a> {
    stepper: Stepper<'a>,
    known: IndexSet<(&'a [i64], Option<&'a Counters>)>,
    fairness_check: FairnessCheck,
}

impl Inspector<'_> {
    /// Confirms one state of the trap, and gives the states that its choices lead to.
    fn state(&mut self, state: &TrapState) -> Confirmed<BTreeSet<usize>> {
        let Stepper { context, task } = self.stepper;
        self.stepper.configuration(&state.configuration)?;
        let is_square = |counters: &Counters| {
            counters.len() == context.nodes() && counters.iter().all(|row| row.len() == context.nodes())
        };
        let is_bounded = task.fairness.bound().is_some();
        let fits = state.counters.as_ref().map_or(!is_bounded, |counters| is_bounded && is_square(counters));
        require(fits, "its counters do not fit the fairness and the network")?;
        require(!state.choices.is_empty(), "the scheduler has no choice in it")?;

        let possible = PossibleMoves::of(context, &state.configuration)?;
        self.fairness_check.add_state(&context.instance.protocol, &possible.rules);
        let mut targets = BTreeSet::new();
        for moves in &state.choices {
            self.choice(state, &possible, moves, &mut targets)?;
        }
        if task.fairness.is_random() {
            let listed: IndexSet<&Vec<Move>> = state.choices.iter().collect();
            let sets = possible.sets(context, task.scheduler)?;
            let complete = sets.iter().flat_map(|set| possible.choices(set)).all(|c| listed.contains(&moves_of(&c)));
            require(complete, "it leaves out a choice that the random scheduler can make")?;
        }
        Ok(targets)
    }

    fn choice(
        &mut self,
        state: &TrapState,
        possible: &PossibleMoves,
        moves: &[Move],
        targets: &mut BTreeSet<usize>,
    ) -> Confirmed {
        let context = self.stepper.context;
        require(moves.iter().all(|made| made.coins.is_empty()), "the scheduler cannot choose how a coin falls")?;
        let choice = self.stepper.choice(possible, state.counters.as_ref(), moves)?;
        self.fairness_check.add_choice(&context.instance.protocol, moves);
        for successor in successors(context.instance, &state.configuration, &choice) {
            context.budget.spend(1)?;
            let counters =
                counters_after(context, state.counters.as_ref(), &possible.rules, moves, &successor.configuration)?;
            let Some(target) = self.known.get_index_of(&(successor.configuration.as_slice(), counters.as_ref())) else {
                return reject("one of its choices can lead out of the trap");
            };
            targets.insert(target);
        }
        Ok(())
    }
}
