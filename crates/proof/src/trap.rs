//! From a loop that the solver suggests to a livelock: a fair end component, written out.
//!
//! Without coins or counters the loop is one already. Otherwise a few configurations around it are
//! explored, since the scheduler needs an answer to each way that the coins can fall.

use hashbrown::HashMap;
use stabcheck_ground::Term;
use stabcheck_ground::fairness::Constraint;
use stabcheck_lang::{Fairness, Scheduler};
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_sat::system::{Selection, System, TermValues};
use stabcheck_sat::walk::{State, Walk};
use stabcheck_verdict::{Move, TrapState};

use crate::components::{self, Action};

/// No further state is expanded past one of these.
const MAX_STATES: usize = 2_000;
const MAX_STEPS: usize = 100_000;
const MAX_STEPS_TO_FINISH_A_STATE: usize = 2 * MAX_STEPS;
/// The most choices of the scheduler in one state, and the most outcomes of one choice.
const MAX_BRANCHES: usize = 4_096;
const NANOSECONDS_FOR_A_TERM: usize = 10;
const NANOSECONDS_FOR_A_STEP: usize = 300;
const BYTES_FOR_A_STEP: usize = 200;
/// In the list, in the table of numbers, and in their spare room.
const COPIES_OF_A_STATE: usize = 3;

/// Follows the loop's steps from the end of the walk, and extends the walk into a livelock in the region.
pub fn find(
    system: &System<'_>,
    walk: &mut Walk<'_>,
    cycle: &[Vec<Selection>],
    region: &[Term],
    meter: &Meter<'_>,
) -> Limited<Option<Vec<TrapState>>> {
    let order = system.evaluation_order(region);
    let mut strategy: HashMap<Vec<u64>, Vec<Vec<Selection>>> = HashMap::new();
    let mut digits = walk.state.digits.clone();
    for step in cycle {
        let after = system.after(&digits, &system.values(&order, &digits), step);
        strategy.entry(std::mem::replace(&mut digits, after)).or_default().push(step.clone());
    }
    let mut movers: Vec<_> = cycle.iter().flatten().map(|selection| selection.node).collect();
    movers.sort_unstable();
    movers.dedup();
    let in_loop = |digits: &[u64], _: &TermValues| strategy.get(digits).cloned().unwrap_or_default();
    let of_movers = |_: &[u64], values: &TermValues| choices(system, values, &movers);
    let all: Vec<_> = (0..system.ground.nodes.len()).collect();
    let of_all = |_: &[u64], values: &TermValues| choices(system, values, &all);
    let menus: &[Menu<'_>] = match (system.task.fairness, system.task.scheduler) {
        (Fairness::Random, _) => &[&of_all],
        (Fairness::Unfair, Scheduler::Synchronous) => &[&in_loop, &of_all],
        (Fairness::Unfair, Scheduler::Central | Scheduler::Distributed | Scheduler::LocallyCentral) => {
            &[&in_loop, &of_movers]
        }
        (Fairness::Weak | Fairness::Strong | Fairness::Bounded(_), _) => &[&in_loop, &of_all],
    };
    // The loop's own steps give the smallest livelock, if they are enough.
    for &menu in menus {
        let mut graph = NearStates::new(system, &order, walk.state.clone());
        graph.explore(menu, region, meter)?;
        if let Some(inside) = graph.fair_end_component(meter)? {
            return Ok(graph.write_out(&inside, walk));
        }
    }
    Ok(None)
}

/// The choices to try in a configuration.
type Menu<'a> = &'a dyn Fn(&[u64], &TermValues) -> Vec<Vec<Selection>>;

/// All that the scheduler can do with these nodes, or nothing if that is too much.
fn choices(system: &System<'_>, values: &TermValues, nodes: &[usize]) -> Vec<Vec<Selection>> {
    let mut steps: Vec<Vec<Selection>> = vec![Vec::new()];
    for &node in nodes.iter().filter(|&&node| values.holds(system.ground.nodes[node].enabled)) {
        let may_join = |step: &&Vec<Selection>| match system.task.scheduler {
            Scheduler::Central => step.is_empty(),
            Scheduler::LocallyCentral => step.iter().all(|other| !system.are_adjacent(node, other.node)),
            Scheduler::Distributed | Scheduler::Synchronous => true,
        };
        let enabled = system.ground.nodes[node].choices.iter().enumerate().filter(|(_, it)| values.holds(it.guard));
        let mut longer = Vec::new();
        for (choice, _) in enabled {
            let selection = [Selection { node, choice, outcome: 0 }];
            longer.extend(steps.iter().filter(may_join).map(|step| [&step[..], &selection].concat()));
            if steps.len() + longer.len() > MAX_BRANCHES {
                return Vec::new();
            }
        }
        match system.task.scheduler {
            Scheduler::Synchronous => steps = longer,
            Scheduler::Central | Scheduler::Distributed | Scheduler::LocallyCentral => steps.extend(longer),
        }
    }
    steps.retain(|step| !step.is_empty());
    steps
}

/// The states near the first, breadth first. Those outside the region, and those that there was no
/// room to expand, have no action, so no end component has them.
struct NearStates<'a> {
    system: &'a System<'a>,
    order: &'a [Term],
    constraints: Vec<Constraint>,
    states: Vec<State>,
    /// For each state but the first: the state that it was found from, and by which step.
    parents: Vec<(usize, Vec<Selection>)>,
    /// For each state that was expanded, whether each fairness constraint's node or rule is enabled.
    enabled: Vec<Vec<bool>>,
    actions: Vec<Action>,
    /// For each action, the scheduler's choice. The `outcome` of each selection in it is unused.
    choices: Vec<Vec<Selection>>,
}

impl<'a> NearStates<'a> {
    fn new(system: &'a System<'a>, order: &'a [Term], first: State) -> Self {
        Self {
            system,
            order,
            constraints: Constraint::all(&system.instance.protocol, &system.ground),
            states: vec![first],
            parents: Vec::new(),
            enabled: Vec::new(),
            actions: Vec::new(),
            choices: Vec::new(),
        }
    }

    fn explore(&mut self, menu: Menu<'_>, region: &[Term], meter: &Meter<'_>) -> Limited<()> {
        let system = self.system;
        let protocol = &system.instance.protocol;
        let guards: Vec<_> = self.constraints.iter().map(|it| it.guards(protocol, &system.ground)).collect();
        let mut numbers = HashMap::<State, u32>::from([(self.states[0].clone(), 0)]);
        let mut held = meter.hold(0)?;
        let mut steps = 0;
        let evaluation = NANOSECONDS_FOR_A_TERM * self.order.len();
        while let Some(state) = self.states.get(self.enabled.len()).cloned() {
            let from = self.enabled.len();
            if from >= MAX_STATES || steps >= MAX_STEPS {
                break;
            }
            let values = system.values(self.order, &state.digits);
            meter.spend(evaluation)?;
            self.enabled.push(guards.iter().map(|guards| guards.iter().any(|&guard| values.holds(guard))).collect());
            if !region.iter().all(|&predicate| values.holds(predicate)) {
                continue;
            }
            let first_action = self.actions.len();
            for choice in menu(&state.digits, &values).into_iter().filter(|choice| state.allows(system, choice)) {
                let Some(falls) = self.falls(&values, &choice).filter(|_| steps < MAX_STEPS_TO_FINISH_A_STATE) else {
                    // A state with only some of its choices would pass for one that has them all.
                    self.actions.truncate(first_action);
                    self.choices.truncate(first_action);
                    break;
                };
                steps += falls.len();
                let mut outcomes = Vec::new();
                for step in falls {
                    let next = state.after(system, self.order, &values, &step);
                    meter.spend(if next.counters.is_some() { evaluation } else { NANOSECONDS_FOR_A_STEP })?;
                    outcomes.push(*numbers.entry(next).or_insert_with_key(|next| {
                        self.states.push(next.clone());
                        self.parents.push((from, step));
                        self.states.len() as u32 - 1
                    }));
                }
                self.actions.push(Action { from: from as u32, outcomes });
                self.choices.push(choice);
                held.grow_to(steps * BYTES_FOR_A_STEP + COPIES_OF_A_STATE * self.states.len() * state.bytes())?;
            }
        }
        Ok(())
    }

    /// The choice with each way that its coins can fall; `None` if there are too many.
    fn falls(&self, values: &TermValues, choice: &[Selection]) -> Option<Vec<Vec<Selection>>> {
        let mut falls = vec![Vec::new()];
        for &selection in choice {
            let outcomes = &self.system.ground.nodes[selection.node].choices[selection.choice].outcomes;
            let possible: Vec<_> = (0..outcomes.len()).filter(|&at| values.holds(outcomes[at].possible)).collect();
            if falls.len() * possible.len() > MAX_BRANCHES {
                return None;
            }
            let with = |fall: &[Selection], outcome| [fall, &[Selection { outcome, ..selection }]].concat();
            falls = falls.iter().flat_map(|fall| possible.iter().map(|&outcome| with(fall, outcome))).collect();
        }
        Some(falls)
    }

    /// The actions of some fair end component, ascending.
    fn fair_end_component(&self, meter: &Meter<'_>) -> Limited<Option<Vec<usize>>> {
        let constraints = &self.constraints;
        let mut candidates = vec![(0..self.actions.len()).collect::<Vec<_>>()];
        while let Some(candidate) = candidates.pop() {
            let actions: Vec<_> = candidate.iter().map(|&action| &self.actions[action]).collect();
            let (components, is_inside) = components::of_one(self.states.len(), &actions, meter)?;
            let component = |&action: &usize| components[self.actions[action].from as usize];
            let mut inside: Vec<_> = candidate
                .iter()
                .zip(is_inside)
                .filter_map(|(&action, is_inside)| is_inside.then_some(action))
                .collect();
            inside.sort_by_key(component);
            for actions in inside.chunk_by(|a, b| component(a) == component(b)) {
                let is_enabled = |action: usize, at: usize| self.enabled[self.actions[action].from as usize][at];
                let moves = |at: usize| actions.iter().any(|&action| self.moves(action, constraints[at]));
                let mut unmoved = (0..constraints.len()).filter(|&at| !moves(at));
                let is_fair = match self.system.task.fairness {
                    Fairness::Unfair | Fairness::Bounded(_) => true,
                    Fairness::Weak => unmoved.all(|at| actions.iter().any(|&action| !is_enabled(action, at))),
                    Fairness::Strong => {
                        // A smaller component may avoid the states in which those that never move are enabled.
                        let unmoved: Vec<_> = unmoved.collect();
                        let mut rest = actions.to_vec();
                        rest.retain(|&action| unmoved.iter().all(|&at| !is_enabled(action, at)));
                        let is_fair = rest.len() == actions.len();
                        candidates.push(rest);
                        is_fair
                    }
                    Fairness::Random => {
                        (0..self.actions.len()).filter(|action| component(action) == component(&actions[0])).count()
                            == actions.len()
                    }
                };
                if is_fair {
                    return Ok(Some(actions.to_vec()));
                }
            }
        }
        Ok(None)
    }

    fn moves(&self, action: usize, constraint: Constraint) -> bool {
        let choices = &self.system.ground.nodes[constraint.node].choices;
        self.choices[action].iter().any(|it| {
            it.node == constraint.node && constraint.covers(&self.system.instance.protocol, &choices[it.choice].rules)
        })
    }

    fn write_out(&self, inside: &[usize], walk: &mut Walk<'_>) -> Option<Vec<TrapState>> {
        let mut way_in = Vec::new();
        let mut state = self.actions[inside[0]].from as usize;
        while let Some((parent, step)) = state.checked_sub(1).map(|at| &self.parents[at]) {
            way_in.push(step);
            state = *parent;
        }
        way_in.into_iter().rev().try_for_each(|step| walk.take(step))?;
        let trap_state = |actions: &[usize]| {
            let State { digits, counters } = &self.states[self.actions[actions[0]].from as usize];
            let values = self.system.values(self.order, digits);
            let describe =
                |&selection: &Selection| Move { coins: Vec::new(), ..self.system.describe(&values, selection) };
            let mut choices: Vec<Vec<_>> =
                actions.iter().map(|&at| self.choices[at].iter().map(describe).collect()).collect();
            choices.sort_unstable();
            choices.dedup();
            TrapState { configuration: self.system.configuration(digits), counters: counters.clone(), choices }
        };
        Some(inside.chunk_by(|&a, &b| self.actions[a].from == self.actions[b].from).map(trap_state).collect())
    }
}
