//! Strongly connected components and end components.

use petgraph::graph::{DiGraph, NodeIndex};
use stabcheck_semantics::failure::Eval;
use stabcheck_semantics::fairness::FairnessCheck;
use stabcheck_verdict::Budget;

use crate::graph::StateGraph;
use crate::mdp::Mdp;

pub(crate) struct Components {
    /// No edge leads to a later component.
    pub members: Vec<Vec<usize>>,
    /// The component of each vertex.
    pub of: Vec<usize>,
}

impl Components {
    pub fn new(vertices: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut graph = DiGraph::<(), ()>::with_capacity(vertices, 0);
        for _ in 0..vertices {
            graph.add_node(());
        }
        for (source, target) in edges {
            graph.add_edge(NodeIndex::new(source), NodeIndex::new(target), ());
        }
        // Unlike petgraph's Tarjan, this does not recurse.
        let found = petgraph::algo::kosaraju_scc(&graph).into_iter();
        let members: Vec<Vec<usize>> =
            found.map(|members| members.into_iter().map(NodeIndex::index).collect()).collect();
        let mut of = vec![0; vertices];
        for (component, members) in members.iter().enumerate() {
            for &vertex in members {
                of[vertex] = component;
            }
        }
        Self { members, of }
    }

    /// The components of the MDP's states, joined by the choices that are `kept`.
    pub fn of_mdp(mdp: &Mdp, kept: impl Fn(usize) -> bool) -> Self {
        let kept = &kept;
        let edges = mdp.states().flat_map(|state| {
            let branches = mdp.choices(state).filter(|&choice| kept(choice)).flat_map(|choice| mdp.branches(choice));
            branches.map(move |branch| (state, branch.target()))
        });
        Self::new(mdp.len(), edges)
    }
}

/// Disjoint end components: the strongly connected components that have a choice `inside`.
pub(crate) struct EndComponents {
    pub components: Components,
    /// For each choice, whether it belongs to one.
    pub inside: Vec<bool>,
}

impl EndComponents {
    pub fn maximal(mdp: &Mdp, budget: &Budget) -> Eval<Self> {
        Self::among(mdp, vec![true; mdp.choice_count()], budget)
    }

    /// Drops the choices that can leave their component, until none can.
    fn among(mdp: &Mdp, mut inside: Vec<bool>, budget: &Budget) -> Eval<Self> {
        loop {
            budget.spend(mdp.len() as u64)?;
            let components = Components::of_mdp(mdp, |choice| inside[choice]);
            let mut dropped = false;
            for state in mdp.states() {
                for choice in mdp.choices(state) {
                    if mdp.branches(choice).iter().any(|b| components.of[b.target()] != components.of[state]) {
                        dropped |= std::mem::take(&mut inside[choice]);
                    }
                }
            }
            if !dropped {
                return Ok(Self { components, inside });
            }
        }
    }

    /// The largest end components that are fair. If a component never moves a node that it should, then no
    /// fair part of it has a state where that node is enabled, so those states are removed. Under weak
    /// fairness they are all its states. Under strong fairness the others are split into components again.
    pub fn fair(graph: &StateGraph, mdp: &Mdp) -> Eval<Self> {
        let mut ends = Self::maximal(mdp, graph.context.budget)?;
        if !graph.task.fairness.forbids_starvation() {
            return Ok(ends);
        }
        loop {
            let mut inside = ends.inside.clone();
            for members in ends.components.members.iter().filter(|members| ends.contains(mdp, members[0])) {
                let choices = members.iter().flat_map(|&state| ends.choices(mdp, state));
                let violated =
                    fairness_check(graph, mdp, members.iter().copied(), choices).violated(graph.task.fairness);
                for &state in members {
                    let enabled = graph.enabled(mdp.configuration(state));
                    if violated.iter().any(|constraint| constraint.is_enabled(enabled)) {
                        inside[mdp.choices(state)].fill(false);
                    }
                }
            }
            if inside == ends.inside {
                return Ok(ends);
            }
            ends = Self::among(mdp, inside, graph.context.budget)?;
        }
    }

    pub fn choices(&self, mdp: &Mdp, state: usize) -> impl Iterator<Item = usize> {
        mdp.choices(state).filter(|&choice| self.inside[choice])
    }

    pub fn contains(&self, mdp: &Mdp, state: usize) -> bool {
        self.choices(mdp, state).next().is_some()
    }

    /// Whether a run can stay away from the goal for good, once it is here.
    pub fn can_avoid_goal(&self, mdp: &Mdp, state: usize) -> bool {
        mdp.is_terminal(state) || self.contains(mdp, state)
    }
}

/// What fairness sees of an end component with these states and choices.
pub(crate) fn fairness_check(
    graph: &StateGraph,
    mdp: &Mdp,
    states: impl Iterator<Item = usize>,
    choices: impl Iterator<Item = usize>,
) -> FairnessCheck {
    let protocol = &graph.context.instance.protocol;
    let mut check = FairnessCheck::default();
    for state in states {
        check.add_state(protocol, graph.enabled(mdp.configuration(state)));
    }
    for choice in choices {
        check.add_choice(protocol, graph.moves(mdp.branches(choice)[0].transition()));
    }
    check
}
