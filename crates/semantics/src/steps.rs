//! What can happen in one configuration: who is enabled, the scheduler's choices, and the coins.

use dashu_ratio::RBig;
use stabcheck_lang::model::RuleId;
use stabcheck_lang::{Configuration, Instance, Scheduler};
use stabcheck_verdict::{Budget, ModelLimit, Move, Pick, ResourceLimit, Task};

use crate::bounds::{self, Counters};
use crate::execute::{Effect, apply, execute};
use crate::failure::Eval;
use crate::fairness::keeps_waiting;
use crate::odometer::combinations;
use crate::scope::{Context, Scope};

/// About the memory of one set of nodes or rules, before it has many members.
const BYTES_OF_A_SET: u128 = 64;
/// From so many sets of nodes on, listing them heeds the budget.
const MANY_SETS: usize = 1024;
const EFFECTS_BETWEEN_CHECKS: u64 = 16;

/// A move that the scheduler may pick, with each way that its coins can fall.
pub struct PossibleMove {
    pub made: Move,
    /// The probability that the random scheduler picks it among the node's possible moves.
    pub choice_probability: RBig,
    pub effects: Vec<Effect>,
}

/// All that the nodes can do in one configuration.
pub struct PossibleMoves {
    /// Each node's enabled rules.
    pub rules: Vec<Vec<RuleId>>,
    pub by_node: Vec<Vec<PossibleMove>>,
}

/// Refuses a scheduler under which two nodes could write one variable in the same step.
pub fn admit(context: Context, task: &Task) -> Result<(), ResourceLimit> {
    if context.instance.protocol.has_shared_variable() && task.scheduler.moves_several() {
        return Err(ModelLimit::SharedVariable.into());
    }
    Ok(())
}

/// The enabled rules of the scope's node.
pub fn enabled_rules(scope: &mut Scope) -> Eval<Vec<RuleId>> {
    let mut enabled = Vec::new();
    for (index, rule) in scope.context.instance.protocol.rules.iter().enumerate() {
        if scope.holds(&rule.guard)? {
            enabled.push(RuleId(index));
        }
    }
    Ok(enabled)
}

/// Each node's enabled rules.
pub fn guards(context: Context, configuration: &[i64]) -> Eval<Vec<Vec<RuleId>>> {
    let mut scope = context.at(configuration);
    let at_node = |node| {
        scope.turn()?;
        scope.locals.clear();
        scope.become_node(node);
        enabled_rules(&mut scope)
    };
    (0..context.nodes()).map(at_node).collect()
}

/// The counters of `bounded:K` after a step, if there are any. `was` is each node's enabled rules before it.
pub(crate) fn counters_after(
    context: Context,
    counters: Option<&Counters>,
    was: &[Vec<RuleId>],
    moves: &[Move],
    after: &[i64],
) -> Eval<Option<Counters>> {
    let Some(counters) = counters else { return Ok(None) };
    let is = guards(context, after)?;
    Ok(Some(bounds::after(counters, moves, |node| keeps_waiting(context.instance, &was[node], &is[node]))))
}

/// A node's enabled rules, grouped by their layer.
pub fn layers<'r>(instance: &Instance, enabled: &'r [RuleId]) -> Vec<&'r [RuleId]> {
    let layer = |rule: &RuleId| instance.protocol.rules[rule.0].layer;
    enabled.chunk_by(|a, b| layer(a) == layer(b)).collect()
}

/// The sets of enabled rules that a node can run in one move: one from each layer, or a read by itself.
pub fn alternatives(instance: &Instance, enabled: &[RuleId]) -> Vec<Vec<RuleId>> {
    let (reads, own): (Vec<_>, Vec<_>) = enabled.iter().partition(|&&rule| instance.protocol.is_read(rule));
    let of_layers = combinations(layers(instance, &own)).map(|rules| rules.into_iter().copied().collect::<Vec<_>>());
    of_layers.filter(|rules| !rules.is_empty()).chain(reads.into_iter().map(|read| vec![read])).collect()
}

fn are_adjacent(instance: &Instance, p: usize, q: usize) -> bool {
    instance.edge(p, q).is_some() || instance.edge(q, p).is_some()
}

/// The memory that the effects of one configuration hold so far.
#[derive(Default)]
struct Held {
    effects: u64,
    bytes: usize,
}

impl Held {
    fn add(&mut self, effect: &Effect, budget: &Budget) -> Result<(), ResourceLimit> {
        self.effects += 1;
        self.bytes += effect.bytes();
        if self.effects.is_multiple_of(EFFECTS_BETWEEN_CHECKS) {
            budget.check_cancelled()?;
        }
        budget.afford(self.bytes as u128)
    }
}

/// Runs the rules once for each sequence of decisions, depth first.
fn effects(
    context: Context,
    configuration: &[i64],
    node: usize,
    rules: &[RuleId],
    held: &mut Held,
) -> Eval<Vec<Effect>> {
    let mut effects = Vec::new();
    // Each decision taken, and how many there were to take.
    let mut script: Vec<(usize, usize)> = Vec::new();
    loop {
        let mut depth = 0;
        let effect = execute(context, configuration, node, rules, &mut |items| {
            if depth == script.len() {
                script.push((0, items.len()));
            }
            depth += 1;
            script[depth - 1].0
        })?;
        held.add(&effect, context.budget)?;
        effects.push(effect);
        while script.pop_if(|(taken, of)| *taken + 1 == *of).is_some() {}
        let Some((taken, _)) = script.last_mut() else { return Ok(effects) };
        *taken += 1;
    }
}

fn of_node(
    context: Context,
    configuration: &[i64],
    node: usize,
    enabled: &[RuleId],
    held: &mut Held,
) -> Eval<Vec<PossibleMove>> {
    if enabled.is_empty() {
        return Ok(Vec::new());
    }
    let layers = layers(context.instance, enabled);
    context.budget.afford(layers.iter().map(|layer| layer.len() as u128).fold(BYTES_OF_A_SET, u128::saturating_mul))?;
    let alternatives = alternatives(context.instance, enabled);
    let ways = RBig::from(alternatives.len());
    let mut candidates = Vec::new();
    for rules in alternatives {
        let mut effects = effects(context, configuration, node, &rules, held)?;
        effects.sort_by(|a, b| a.chosen.cmp(&b.chosen));
        let mut effects = effects.into_iter().peekable();
        while let Some(first) = effects.peek() {
            let made = Move { node, rules: rules.clone(), chosen: first.chosen.clone(), coins: Vec::new() };
            let choice_probability = &first.choice_probability / &ways;
            let effects = std::iter::from_fn(|| effects.next_if(|effect| effect.chosen == made.chosen)).collect();
            candidates.push(PossibleMove { made, choice_probability, effects });
        }
    }
    Ok(candidates)
}

impl PossibleMoves {
    pub fn of(context: Context, configuration: &[i64]) -> Eval<Self> {
        let rules = guards(context, configuration)?;
        let mut held = Held::default();
        let candidates =
            rules.iter().enumerate().map(|(node, enabled)| of_node(context, configuration, node, enabled, &mut held));
        Ok(Self { by_node: candidates.collect::<Eval<_>>()?, rules })
    }

    pub fn enabled(&self) -> Vec<usize> {
        (0..self.rules.len()).filter(|&node| !self.rules[node].is_empty()).collect()
    }

    /// The possible move with the same rules and choices, whatever the coins.
    pub fn matching(&self, made: &Move) -> Option<&PossibleMove> {
        self.by_node
            .get(made.node)?
            .iter()
            .find(|candidate| candidate.made.rules == made.rules && candidate.made.chosen == made.chosen)
    }

    /// The sets of nodes that the scheduler may move, smallest first.
    pub fn sets(&self, context: Context, scheduler: Scheduler) -> Eval<Vec<Vec<usize>>> {
        let enabled = self.enabled();
        if enabled.is_empty() {
            return Ok(Vec::new());
        }
        let may_be_adjacent = match scheduler {
            Scheduler::Central => return Ok(enabled.into_iter().map(|node| vec![node]).collect()),
            Scheduler::Synchronous => return Ok(vec![enabled]),
            Scheduler::Distributed => {
                context.budget.afford(2_u128.saturating_pow(enabled.len() as u32).saturating_mul(BYTES_OF_A_SET))?;
                true
            }
            Scheduler::LocallyCentral => false,
        };
        let mut sets = vec![Vec::new()];
        for node in enabled {
            let clashes = |set: &[usize]| set.iter().any(|&other| are_adjacent(context.instance, node, other));
            let open = sets.iter().filter(|set| may_be_adjacent || !clashes(set));
            let larger: Vec<_> = open.map(|set| [set.as_slice(), &[node]].concat()).collect();
            sets.extend(larger);
            if sets.len() > MANY_SETS {
                context.budget.check_cancelled()?;
                // The next node may double their number, and each list has room to grow.
                context.budget.afford(sets.len() as u128 * 4 * BYTES_OF_A_SET)?;
            }
        }
        sets.sort_by_key(Vec::len);
        sets.remove(0);
        Ok(sets)
    }

    /// Each way to give the nodes of a set one possible move each.
    pub fn choices(&self, set: &[usize]) -> impl Iterator<Item = Vec<&PossibleMove>> {
        combinations(set.iter().map(|&node| self.by_node[node].as_slice()).collect())
    }
}

/// One way that the coins of a choice can fall.
pub struct Successor<'a> {
    pub effects: Vec<&'a Effect>,
    pub configuration: Configuration,
}

impl Successor<'_> {
    pub fn probability(&self) -> RBig {
        product(self.effects.iter().map(|effect| &effect.probability))
    }

    pub fn coins(&self) -> Vec<Vec<Pick>> {
        self.effects.iter().map(|effect| effect.coins.clone()).collect()
    }
}

pub fn product<'a>(factors: impl Iterator<Item = &'a RBig>) -> RBig {
    factors.filter(|factor| !factor.is_one()).fold(RBig::ONE, |product, factor| product * factor)
}

pub fn successors<'a>(
    instance: &Instance,
    before: &[i64],
    choice: &[&'a PossibleMove],
) -> impl Iterator<Item = Successor<'a>> {
    combinations(choice.iter().map(|candidate| candidate.effects.as_slice()).collect()).map(move |effects| {
        let mut configuration = before.to_vec();
        apply(instance, &effects, &mut configuration);
        Successor { effects, configuration }
    })
}

pub fn moves_of(choice: &[&PossibleMove]) -> Vec<Move> {
    choice.iter().map(|candidate| candidate.made.clone()).collect()
}
