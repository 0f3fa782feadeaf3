//! What can happen in one configuration: who is enabled, the scheduler's choices, and the coins.

use dashu_ratio::RBig;
use stabcheck_lang::model::RuleId;
use stabcheck_lang::{Configuration, Instance, Scheduler};
use stabcheck_verdict::{Budget, Move, Pick, Stopped};

use crate::execute::{Effect, apply, execute};
use crate::failure::Attempt;
use crate::odometer::{advance, combinations};
use crate::scope::{Scope, World};

/// A move that the scheduler may pick, with each way that its coins can fall.
pub(crate) struct Plan {
    pub made: Move,
    /// Among the node's plans, under the random scheduler.
    pub odds: RBig,
    pub effects: Vec<Effect>,
}

/// All that the nodes can do in one configuration.
pub(crate) struct Options {
    /// Each node's enabled rules.
    pub rules: Vec<Vec<RuleId>>,
    pub plans: Vec<Vec<Plan>>,
}

/// The enabled rules of the scope's node.
pub(crate) fn enabled_rules(scope: &mut Scope) -> Attempt<Vec<RuleId>> {
    let mut enabled = Vec::new();
    for (index, rule) in scope.world.instance.protocol.rules.iter().enumerate() {
        if scope.holds(&rule.guard)? {
            enabled.push(RuleId(index));
        }
    }
    Ok(enabled)
}

/// Each node's enabled rules.
pub(crate) fn guards(world: World, configuration: &[i64]) -> Attempt<Vec<Vec<RuleId>>> {
    let mut scope = world.at(configuration);
    let at_node = |node| {
        scope.turn()?;
        scope.locals.clear();
        scope.become_node(node);
        enabled_rules(&mut scope)
    };
    (0..world.nodes()).map(at_node).collect()
}

pub(crate) fn layers<'r>(instance: &Instance, enabled: &'r [RuleId]) -> Vec<&'r [RuleId]> {
    let layer = |rule: &RuleId| instance.protocol.rules[rule.0].layer;
    enabled.chunk_by(|a, b| layer(a) == layer(b)).collect()
}

pub(crate) fn are_adjacent(instance: &Instance, p: usize, q: usize) -> bool {
    instance.edge(p, q).is_some() || instance.edge(q, p).is_some()
}

/// The memory that the effects of one configuration hold so far.
#[derive(Default)]
struct Held {
    effects: u64,
    bytes: usize,
}

impl Held {
    fn add(&mut self, effect: &Effect, budget: &Budget) -> Result<(), Stopped> {
        self.effects += 1;
        self.bytes += effect.bytes();
        if self.effects.is_multiple_of(16) {
            budget.spend(0)?;
        }
        budget.afford(self.bytes as u128)
    }
}

/// Runs the rules once for each sequence of decisions, depth first.
fn effects(
    world: World,
    configuration: &[i64],
    node: usize,
    rules: &[RuleId],
    held: &mut Held,
) -> Attempt<Vec<Effect>> {
    let mut effects = Vec::new();
    // Each decision taken, and how many there were to take.
    let mut script: Vec<(usize, usize)> = Vec::new();
    loop {
        let mut depth = 0;
        let effect = execute(world, configuration, node, rules, &mut |items| {
            if depth == script.len() {
                script.push((0, items.len()));
            }
            depth += 1;
            script[depth - 1].0
        })?;
        held.add(&effect, world.budget)?;
        effects.push(effect);
        while script.pop_if(|(taken, of)| *taken + 1 == *of).is_some() {}
        let Some((taken, _)) = script.last_mut() else { return Ok(effects) };
        *taken += 1;
    }
}

fn plans(world: World, configuration: &[i64], node: usize, enabled: &[RuleId], held: &mut Held) -> Attempt<Vec<Plan>> {
    if enabled.is_empty() {
        return Ok(Vec::new());
    }
    let layers = layers(world.instance, enabled);
    let ways = layers.iter().fold(RBig::ONE, |ways, layer| ways * RBig::from(layer.len()));
    let mut plans = Vec::new();
    for rules in combinations(layers) {
        let rules: Vec<RuleId> = rules.into_iter().copied().collect();
        let mut effects = effects(world, configuration, node, &rules, held)?;
        effects.sort_by(|a, b| a.chosen.cmp(&b.chosen));
        let mut effects = effects.into_iter().peekable();
        while let Some(first) = effects.peek() {
            let made = Move { node, rules: rules.clone(), chosen: first.chosen.clone(), coins: Vec::new() };
            let odds = &first.odds / &ways;
            let effects = std::iter::from_fn(|| effects.next_if(|effect| effect.chosen == made.chosen)).collect();
            plans.push(Plan { made, odds, effects });
        }
    }
    Ok(plans)
}

impl Options {
    pub fn of(world: World, configuration: &[i64]) -> Attempt<Self> {
        let rules = guards(world, configuration)?;
        let mut held = Held::default();
        let plans =
            rules.iter().enumerate().map(|(node, enabled)| plans(world, configuration, node, enabled, &mut held));
        Ok(Self { plans: plans.collect::<Attempt<_>>()?, rules })
    }

    pub fn enabled(&self) -> Vec<usize> {
        (0..self.rules.len()).filter(|&node| !self.rules[node].is_empty()).collect()
    }

    /// The plan for a move, whatever its coins.
    pub fn plan(&self, made: &Move) -> Option<&Plan> {
        self.plans.get(made.node)?.iter().find(|plan| plan.made.rules == made.rules && plan.made.chosen == made.chosen)
    }

    /// The sets of nodes that the scheduler may move, smallest first.
    pub fn sets(&self, world: World, scheduler: Scheduler) -> Attempt<Vec<Vec<usize>>> {
        let enabled = self.enabled();
        match scheduler {
            _ if enabled.is_empty() => return Ok(Vec::new()),
            Scheduler::Central => return Ok(enabled.into_iter().map(|node| vec![node]).collect()),
            Scheduler::Synchronous => return Ok(vec![enabled]),
            Scheduler::Distributed => world.budget.afford(64 << enabled.len().min(100))?,
            Scheduler::LocallyCentral => {}
        }
        let mut sets = vec![Vec::new()];
        for node in enabled {
            let clashes = |set: &[usize]| set.iter().any(|&other| are_adjacent(world.instance, node, other));
            let open = sets.iter().filter(|set| scheduler == Scheduler::Distributed || !clashes(set));
            let larger: Vec<_> = open.map(|set| [set.as_slice(), &[node]].concat()).collect();
            sets.extend(larger);
            if sets.len() > 1024 {
                world.budget.spend(0)?;
                world.budget.afford(sets.len() as u128 * 256)?;
            }
        }
        sets.sort_by_key(Vec::len);
        sets.remove(0);
        Ok(sets)
    }

    /// Each way to give the nodes of a set one plan each.
    pub fn choices(&self, set: &[usize]) -> impl Iterator<Item = Vec<&Plan>> {
        combinations(set.iter().map(|&node| self.plans[node].as_slice()).collect())
    }
}

/// One way that the coins of a choice can fall.
pub(crate) struct Fall<'a> {
    pub effects: Vec<&'a Effect>,
    pub configuration: Configuration,
}

impl Fall<'_> {
    pub fn probability(&self) -> RBig {
        product(self.effects.iter().map(|effect| &effect.probability))
    }

    pub fn coins(&self) -> Vec<Vec<Pick>> {
        self.effects.iter().map(|effect| effect.coins.clone()).collect()
    }
}

pub(crate) fn product<'a>(factors: impl Iterator<Item = &'a RBig>) -> RBig {
    factors.filter(|factor| !factor.is_one()).fold(RBig::ONE, |product, factor| product * factor)
}

pub(crate) fn falls<'a>(instance: &Instance, before: &[i64], choice: &[&'a Plan]) -> impl Iterator<Item = Fall<'a>> {
    combinations(choice.iter().map(|plan| plan.effects.as_slice()).collect()).map(move |effects| {
        let mut configuration = before.to_vec();
        apply(instance, &effects, &mut configuration);
        Fall { effects, configuration }
    })
}

pub(crate) fn moves_of(choice: &[&Plan]) -> Vec<Move> {
    choice.iter().map(|plan| plan.made.clone()).collect()
}

/// Visits `configuration` with every value of these slots, until `visit` gives true.
pub(crate) fn any_values(
    instance: &Instance,
    configuration: &mut [i64],
    slots: &[usize],
    mut visit: impl FnMut(&[i64]) -> Attempt<bool>,
) -> Attempt<bool> {
    let domain = |place: usize| &instance.slots[slots[place]].domain;
    let mut digits = vec![0; slots.len()];
    loop {
        for (place, &digit) in digits.iter().enumerate() {
            configuration[slots[place]] = domain(place).value(digit as u64);
        }
        if visit(configuration)? {
            return Ok(true);
        }
        if !advance(&mut digits, |place| domain(place).size() as usize) {
            return Ok(false);
        }
    }
}
