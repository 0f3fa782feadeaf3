//! The Markov decision process (MDP) of one question, explored until its goal. A state is a configuration,
//! with the counters of `bounded:K` and what the round waits for, where the question needs those.

use std::collections::VecDeque;
use std::ops::Range;

use stabcheck_lang::model::{Cost, Expr, Goal};
use stabcheck_semantics::bounds::{self, Counters};
use stabcheck_semantics::failure::Eval;
use stabcheck_semantics::fairness::{Constraint, Round, keeps_waiting};
use stabcheck_semantics::property::PropertyScope;

use crate::costs::correct_moves;
use crate::graph::{Numbered, StateGraph};

/// The state of every run that has met the goal. It has no choices.
pub(crate) const DONE: usize = 0;
/// The number of the [`Memory`] with which every run begins.
const FRESH: usize = 0;
/// What a branch and a state take, together with the analyses that will run on them.
const BYTES_FOR_A_BRANCH: usize = 80;
const BYTES_FOR_A_STATE: usize = 256;

#[derive(Clone, Copy)]
pub(crate) enum Until<'a> {
    Never,
    Configuration(&'a Expr),
    Step(&'a Expr),
}

impl<'a> From<&'a Goal> for Until<'a> {
    fn from(goal: &'a Goal) -> Self {
        match goal {
            Goal::Configuration(goal) => Self::Configuration(goal),
            Goal::Step(goal) => Self::Step(goal),
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Memory {
    counters: Option<Counters>,
    round: Round,
}

#[derive(Clone, Copy)]
pub(crate) struct Branch {
    target: u32,
    transition: u32,
    /// A position among the graph's probabilities.
    pub probability: u32,
    pub cost: u32,
}

impl Branch {
    pub fn target(self) -> usize {
        self.target as usize
    }

    pub fn transition(self) -> usize {
        self.transition as usize
    }
}

pub(crate) struct Mdp {
    /// The state of each configuration that the exploration began with.
    pub seeds: Vec<usize>,
    /// Each is the number of a configuration, and of what is remembered there.
    states: Numbered<(usize, usize)>,
    memories: Numbered<Memory>,
    first_choice: Vec<usize>,
    first_branch: Vec<usize>,
    branches: Vec<Branch>,
}

impl Mdp {
    /// Under `random` fairness a state has one choice, whose branches are all its steps.
    pub fn explore(
        graph: &mut StateGraph,
        seeds: &[usize],
        property_scope: PropertyScope,
        until: Until,
        cost: &Cost,
    ) -> Eval<Self> {
        let counters = bounds::zero(graph.task.fairness, graph.context.nodes(), graph.context.budget)?;
        let fresh = Memory { counters, round: Round::default() };
        let mdp = Self {
            seeds: Vec::new(),
            states: Numbered::from_iter([(usize::MAX, FRESH)]),
            memories: Numbered::from_iter([fresh]),
            first_choice: vec![0, 0],
            first_branch: vec![0],
            branches: Vec::new(),
        };
        let mut explorer = Explorer { graph, mdp, property_scope, until, cost, in_goal: Vec::new() };
        for &seed in seeds {
            let state = if explorer.is_goal(seed)? { DONE } else { explorer.mdp.states.insert_full((seed, FRESH)).0 };
            explorer.mdp.seeds.push(state);
        }
        while explorer.mdp.first_choice.len() <= explorer.mdp.len() {
            explorer.expand(explorer.mdp.first_choice.len() - 1)?;
        }
        Ok(explorer.mdp)
    }

    pub fn len(&self) -> usize {
        self.states.len()
    }

    /// All but [`DONE`], nearest to the seeds first.
    pub fn states(&self) -> Range<usize> {
        1..self.len()
    }

    pub fn configuration(&self, state: usize) -> usize {
        self.states[state].0
    }

    pub fn counters(&self, state: usize) -> Option<&Counters> {
        self.memories[self.states[state].1].counters.as_ref()
    }

    pub fn choice_count(&self) -> usize {
        self.first_branch.len() - 1
    }

    pub fn choices(&self, state: usize) -> Range<usize> {
        self.first_choice[state]..self.first_choice[state + 1]
    }

    pub fn branches(&self, choice: usize) -> &[Branch] {
        &self.branches[self.first_branch[choice]..self.first_branch[choice + 1]]
    }

    /// The branches of all the state's choices.
    pub fn leaving(&self, state: usize) -> &[Branch] {
        let choices = self.choices(state);
        &self.branches[self.first_branch[choices.start]..self.first_branch[choices.end]]
    }

    pub fn is_terminal(&self, state: usize) -> bool {
        state != DONE && self.choices(state).is_empty()
    }

    /// For each state, whether some run from it reaches one of these.
    pub fn can_reach(&self, is_end: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut sources = vec![Vec::new(); self.len()];
        for state in self.states() {
            self.leaving(state).iter().for_each(|branch| sources[branch.target()].push(state as u32));
        }
        let mut reaches: Vec<bool> = (0..self.len()).map(is_end).collect();
        let mut open: Vec<usize> = (0..self.len()).filter(|&state| reaches[state]).collect();
        while let Some(state) = open.pop() {
            for &source in &sources[state] {
                let source = source as usize;
                if !reaches[source] {
                    reaches[source] = true;
                    open.push(source);
                }
            }
        }
        reaches
    }

    /// A shortest path to an end, by the branches that are `usable` at their state and choice.
    pub fn path(
        &self,
        from: impl IntoIterator<Item = usize>,
        is_end: impl Fn(usize) -> bool,
        usable: impl Fn(usize, usize, Branch) -> bool,
    ) -> Option<Path> {
        let mut open = VecDeque::from_iter(from);
        let mut parents: hashbrown::HashMap<usize, Option<Hop>> = open.iter().map(|&state| (state, None)).collect();
        while let Some(end) = open.pop_front() {
            if is_end(end) {
                let mut hops: Vec<_> = std::iter::successors(parents[&end], |hop| parents[&hop.state]).collect();
                hops.reverse();
                return Some(Path { start: hops.first().map_or(end, |hop| hop.state), hops, end });
            }
            for choice in self.choices(end) {
                for &branch in self.branches(choice).iter().filter(|&&branch| usable(end, choice, branch)) {
                    parents.entry(branch.target()).or_insert_with(|| {
                        open.push_back(branch.target());
                        Some(Hop { state: end, choice, branch })
                    });
                }
            }
        }
        None
    }
}

pub(crate) struct Path {
    pub start: usize,
    pub hops: Vec<Hop>,
    pub end: usize,
}

/// A state, the choice taken there, and the branch that its coins gave.
#[derive(Clone, Copy)]
pub(crate) struct Hop {
    pub state: usize,
    pub choice: usize,
    pub branch: Branch,
}

impl Path {
    pub fn transitions(&self) -> Vec<usize> {
        self.hops.iter().map(|hop| hop.branch.transition()).collect()
    }
}

struct Explorer<'a, 'w> {
    graph: &'a mut StateGraph<'w>,
    mdp: Mdp,
    property_scope: PropertyScope<'a>,
    until: Until<'a>,
    cost: &'a Cost,
    in_goal: Vec<Option<bool>>,
}

impl Explorer<'_, '_> {
    fn is_goal(&mut self, configuration: usize) -> Eval<bool> {
        let Until::Configuration(goal) = self.until else { return Ok(false) };
        self.in_goal.resize(self.graph.configurations.len(), None);
        if self.in_goal[configuration].is_none() {
            self.in_goal[configuration] = Some(self.graph.holds_at(self.property_scope, configuration, goal)?);
        }
        Ok(self.in_goal[configuration] == Some(true))
    }

    fn expand(&mut self, state: usize) -> Eval<()> {
        let (before, memory) = self.mdp.states[state];
        let memory = self.mdp.memories[memory].clone();
        let fairness = self.graph.task.fairness;
        let transitions = self.graph.expand(before)?;
        for transition in transitions.clone() {
            let moves = self.graph.moves(transition);
            if memory.counters.as_ref().is_some_and(|counters| bounds::breach(fairness, counters, moves).is_some()) {
                continue;
            }
            let (target, cost) = self.follow(before, &memory, transition)?;
            let all = &self.graph.transitions;
            let probability = all[transition].probability;
            self.mdp.branches.push(Branch { target: target as u32, transition: transition as u32, probability, cost });
            let is_last = transition + 1 == transitions.end;
            if is_last || (!fairness.is_random() && all[transition + 1].moves != all[transition].moves) {
                self.mdp.first_branch.push(self.mdp.branches.len());
            }
        }
        let mdp = &mut self.mdp;
        mdp.first_choice.push(mdp.choice_count());
        let nodes = self.graph.context.nodes();
        let counter_rows = nodes * (size_of::<Vec<u32>>() + nodes * size_of::<u32>());
        let bytes_for_a_memory = counter_rows + nodes * size_of::<Constraint>();
        self.graph.check_budget(
            BYTES_FOR_A_BRANCH * mdp.branches.len()
                + BYTES_FOR_A_STATE * mdp.len()
                + bytes_for_a_memory * mdp.memories.len(),
        )
    }

    /// The state that a transition leads to, and what it costs.
    fn follow(&mut self, before: usize, memory: &Memory, transition: usize) -> Eval<(usize, u32)> {
        let moves = self.graph.moves(transition);
        let correct_moves = correct_moves(self.graph.context.instance, moves);
        let cost = match self.cost {
            Cost::Steps => correct_moves.min(1),
            Cost::Moves => correct_moves,
            Cost::Rounds => (memory.round.is_over() && correct_moves > 0).into(),
            Cost::Count(counted) => self.graph.holds_over(self.property_scope, before, transition, counted)?.into(),
        };
        let after = self.graph.target(transition);
        if let Until::Step(goal) = self.until
            && self.graph.holds_over(self.property_scope, before, transition, goal)?
        {
            return Ok((DONE, 0));
        }
        if self.is_goal(after)? {
            return Ok((DONE, cost));
        }
        let memory = self.remember(before, memory, transition)?;
        Ok((self.mdp.states.insert_full((after, memory)).0, cost))
    }

    fn remember(&mut self, before: usize, memory: &Memory, transition: usize) -> Eval<usize> {
        let counts_rounds = matches!(self.cost, Cost::Rounds);
        if memory.counters.is_none() && !counts_rounds {
            return Ok(FRESH);
        }
        let after = self.graph.target(transition);
        self.graph.expand(after)?;
        let was = self.graph.enabled(before);
        let is = self.graph.enabled(after);
        let moves = self.graph.moves(transition);
        let stays_enabled = |node: usize| keeps_waiting(self.graph.context.instance, &was[node], &is[node]);
        let mut round = memory.round.clone();
        if counts_rounds {
            round.follow(&self.graph.context.instance.protocol, self.graph.task.fairness, was, moves, is);
        }
        let counters = memory.counters.as_ref().map(|counters| bounds::after(counters, moves, stays_enabled));
        Ok(self.mdp.memories.insert_full(Memory { counters, round }).0)
    }
}
