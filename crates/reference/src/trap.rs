//! A small fair end component inside a large one, for a counterexample.

use std::collections::{BTreeSet, VecDeque};

use hashbrown::HashMap;
use indexmap::IndexMap;
use stabcheck_semantics::fairness::Constraint;
use stabcheck_verdict::TrapState;

use crate::components::{EndComponents, fairness_check};
use crate::graph::StateGraph;
use crate::mdp::Mdp;

/// Gives each state a choice that leads back towards `root`. While that breaks a fairness constraint, adds
/// a path from `root` to a state or a choice that meets it. It has the `required` choice of the root, if one is given.
pub(crate) fn trap(
    graph: &StateGraph,
    mdp: &Mdp,
    ends: &EndComponents,
    root: usize,
    required: Option<usize>,
) -> Vec<TrapState> {
    let mut trap = Trap { graph, mdp, ends, root, home: choices_towards(mdp, ends, root), choices: IndexMap::new() };
    trap.add(root, required.unwrap_or(trap.home[&root]));
    loop {
        let fairness_check =
            fairness_check(graph, mdp, trap.choices.keys().copied(), trap.choices.values().flatten().copied());
        match fairness_check.violated(graph.task.fairness).first() {
            Some(&constraint) => trap.meet(constraint),
            None => return trap.choices.iter().map(|(&state, choices)| trap.write(state, choices)).collect(),
        }
    }
}

/// For each state of the root's component, a choice that can bring it nearer to the root.
fn choices_towards(mdp: &Mdp, ends: &EndComponents, root: usize) -> HashMap<usize, usize> {
    let mut sources = HashMap::<usize, Vec<(usize, usize)>>::new();
    for &state in &ends.components.members[ends.components.of[root]] {
        for choice in ends.choices(mdp, state) {
            for branch in mdp.branches(choice) {
                sources.entry(branch.target()).or_default().push((state, choice));
            }
        }
    }
    let mut home = HashMap::new();
    let mut open = VecDeque::from([root]);
    while let Some(nearer) = open.pop_front() {
        for (state, choice) in sources.remove(&nearer).unwrap_or_default() {
            home.entry(state).or_insert_with(|| {
                open.push_back(state);
                choice
            });
        }
    }
    home
}

struct Trap<'a> {
    graph: &'a StateGraph<'a>,
    mdp: &'a Mdp,
    ends: &'a EndComponents,
    root: usize,
    home: HashMap<usize, usize>,
    choices: IndexMap<usize, BTreeSet<usize>>,
}

impl Trap<'_> {
    /// Adds a choice, and the way home from wherever its coins lead.
    fn add(&mut self, state: usize, choice: usize) {
        let mut open = VecDeque::from([(state, choice)]);
        while let Some((state, choice)) = open.pop_front() {
            if self.choices.entry(state).or_default().insert(choice) {
                open.extend(self.mdp.branches(choice).iter().map(|b| (b.target(), self.home[&b.target()])));
            }
        }
    }

    /// Adds a choice that moves the constraint, or if there is none, a state where it is not enabled.
    fn meet(&mut self, constraint: Constraint) {
        let Self { graph, mdp, ends, .. } = *self;
        let moves_it = |&choice: &usize| constraint.is_moved_by(graph.moves(mdp.branches(choice)[0].transition()));
        let moving_choice = |state| ends.choices(mdp, state).find(moves_it);
        let rests = |state| !constraint.is_enabled(graph.enabled(mdp.configuration(state)));
        let inside = |_, choice: usize, _| ends.inside[choice];
        let path = mdp.path([self.root], |state| moving_choice(state).is_some(), inside);
        let path = path.or_else(|| mdp.path([self.root], rests, inside)).expect("the component is fair");
        for hop in &path.hops {
            self.add(hop.state, hop.choice);
        }
        if let Some(choice) = moving_choice(path.end) {
            self.add(path.end, choice);
        }
    }

    fn write(&self, state: usize, choices: &BTreeSet<usize>) -> TrapState {
        let branches = choices.iter().flat_map(|&choice| self.mdp.branches(choice));
        let mut choices: Vec<_> = branches.map(|branch| self.graph.moves(branch.transition())).collect();
        choices.dedup();
        TrapState {
            configuration: self.graph.configurations[self.mdp.configuration(state)].clone(),
            counters: self.mdp.counters(state).cloned(),
            choices: choices.into_iter().cloned().collect(),
        }
    }
}
