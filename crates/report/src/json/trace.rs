//! Runs and counterexamples, with names in place of the model's numbers.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use stabcheck_lang::Protocol;
use stabcheck_lang::instance::{Data, Slot};
use stabcheck_lang::model::{Clause, LocalId, NONE, Property, RuleId, Shape, Sort, Stmt, StmtKind};
use stabcheck_verdict as verdict;

use super::layout::{Lazy, OneLine, is_default};
use crate::names::Names;

/// Its two lists are vectors when it is read, and lazy when it is written.
#[derive(Serialize, Deserialize)]
pub(super) struct Counterexample<Steps = Vec<Step>, Trap = Vec<TrapState>> {
    pub ending: Ending,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub binding: Vec<Pick>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub premise: usize,
    pub start: OneLine<Configuration>,
    pub steps: Steps,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trap: Option<Trap>,
}

pub(super) type LazyCounterexample<'a> = Counterexample<Lazy<'a, OneLine<Step>>, Lazy<'a, OneLine<TrapState>>>;

#[derive(Serialize, Deserialize)]
pub(super) struct Run<Steps = Vec<Step>> {
    pub start: OneLine<Configuration>,
    pub steps: Steps,
}

pub(super) type LazyRun<'a> = Run<Lazy<'a, OneLine<Step>>>;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Ending {
    Configuration,
    Overrun,
    Step,
    Deadlock,
    Livelock,
}

/// By variable, then node, and for an edge's variable then the edge's target.
pub(super) type Configuration = Map<String, Value>;

#[derive(Serialize, Deserialize)]
pub(super) struct Step {
    pub moves: Vec<Move>,
    pub configuration: Configuration,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Move {
    pub node: Value,
    pub rules: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chosen: Vec<Pick>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub coins: Vec<Pick>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Pick {
    pub name: String,
    /// Which of the statements with this name in the move's rules, from 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub nth: usize,
    pub value: Value,
}

#[derive(Serialize, Deserialize)]
pub(super) struct TrapState {
    pub configuration: Configuration,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counters: Option<Vec<Vec<u32>>>,
    pub choices: Vec<Vec<Move>>,
}

impl<'a> LazyCounterexample<'a> {
    pub fn of(names: Names<'a>, property: &Property, found: &'a verdict::Counterexample) -> Self {
        let (ending, trap) = match &found.ending {
            verdict::Ending::Configuration => (Ending::Configuration, None),
            verdict::Ending::Overrun => (Ending::Overrun, None),
            verdict::Ending::Step => (Ending::Step, None),
            verdict::Ending::Deadlock => (Ending::Deadlock, None),
            verdict::Ending::Livelock(trap) => (Ending::Livelock, Some(trap)),
        };
        let Run { start, steps } = LazyRun::of(names, &found.run);
        Self {
            ending,
            binding: picks(names, &found.binding, &bound_by(property)),
            premise: found.premise,
            start,
            steps,
            trap: trap.map(|states| Lazy::map(states, move |state| OneLine(trap_state(names, state)))),
        }
    }
}

impl<'a> LazyRun<'a> {
    pub fn of(names: Names<'a>, run: &'a verdict::Run) -> Self {
        let step = move |step: &verdict::Step| {
            OneLine(Step { moves: moves(names, &step.moves), configuration: configuration(names, &step.configuration) })
        };
        Self { start: OneLine(configuration(names, &run.start)), steps: Lazy::map(&run.steps, step) }
    }
}

fn trap_state(names: Names, state: &verdict::TrapState) -> TrapState {
    TrapState {
        configuration: configuration(names, &state.configuration),
        counters: state.counters.clone(),
        choices: state.choices.iter().map(|choice| moves(names, choice)).collect(),
    }
}

fn moves(names: Names, moves: &[verdict::Move]) -> Vec<Move> {
    let protocol = &names.instance.protocol;
    let save = |step: &verdict::Move| {
        let sites = Sites::of(protocol, &step.rules);
        Move {
            node: value(names, Sort::Node, step.node as i64),
            rules: step.rules.iter().map(|rule| protocol.rules[rule.0].name.clone()).collect(),
            chosen: picks(names, &step.chosen, &sites.choices),
            coins: picks(names, &step.coins, &sites.coins),
        }
    };
    moves.iter().map(save).collect()
}

fn picks(names: Names, picks: &[verdict::Pick], sites: &[LocalId]) -> Vec<Pick> {
    let locals = &names.instance.protocol.locals;
    let save = |pick: &verdict::Pick| {
        let local = &locals[pick.local.0];
        let earlier = sites.iter().take_while(|&&site| site != pick.local);
        let nth = earlier.filter(|site| locals[site.0].name == local.name).count();
        Pick { name: local.name.clone(), nth, value: value(names, local.sort, pick.value) }
    };
    picks.iter().map(save).collect()
}

pub(super) fn configuration(names: Names, configuration: &[i64]) -> Configuration {
    let variables = names.instance.protocol.variables.iter();
    let mut saved: Map<_, _> = variables.map(|variable| (variable.name.clone(), json!({}))).collect();
    for (slot, &held) in names.instance.slots.iter().zip(configuration) {
        let mut entry = &mut saved[&names.variable(slot)];
        for key in place(names, slot) {
            entry = &mut entry[key];
        }
        *entry = names.json(slot, held, data);
    }
    saved
}

/// The keys of a slot below its variable's.
pub(super) fn place(names: Names, slot: &Slot) -> Vec<String> {
    match names.edge_of(slot) {
        Some((source, target)) => vec![names.node(source), names.node(target)],
        None => vec![names.node(slot.at)],
    }
}

/// `none` is `null`, and any other collection is an array.
fn data(names: Names, sort: Sort, held: &Data) -> Value {
    match (held, sort) {
        (Data::Single(held), _) => value(names, sort, *held),
        (Data::Sequence(members), Sort::Compound(id)) => {
            let shape = &names.instance.protocol.shapes[id.0];
            let mut members = members.iter().zip(shape.sorts().iter().cycle()).map(|(it, &sort)| data(names, sort, it));
            if let Shape::Optional(_) = shape { members.next().unwrap_or_default() } else { members.collect() }
        }
        (Data::Sequence(_), _) => unreachable!("only a collection has members"),
    }
}

fn value(names: Names, sort: Sort, held: i64) -> Value {
    match sort {
        Sort::Bool => json!(held != 0),
        Sort::Int | Sort::Ratio | Sort::Compound(_) => json!(held),
        Sort::Node if held == NONE => Value::Null,
        Sort::Node if names.instance.network.names.is_none() => json!(held),
        Sort::Node | Sort::Enum(_) => json!(names.value(sort, held)),
        Sort::Edge => {
            let (source, target) = names.instance.edges[held as usize];
            [source, target].into_iter().map(|end| value(names, Sort::Node, end as i64)).collect()
        }
    }
}

/// The locals of a property's `for`.
pub(super) fn bound_by(property: &Property) -> Vec<LocalId> {
    property.bindings.iter().filter_map(Clause::local).collect()
}

/// The statements of some rules that take a pick, in the order of the source.
#[derive(Default)]
pub(super) struct Sites {
    pub choices: Vec<LocalId>,
    pub coins: Vec<LocalId>,
}

impl Sites {
    pub fn of(protocol: &Protocol, rules: &[RuleId]) -> Self {
        let mut sites = Self::default();
        let mut pending: Vec<&Stmt> = rules.iter().flat_map(|rule| &protocol.rules[rule.0].body).rev().collect();
        while let Some(statement) = pending.pop() {
            match &statement.kind {
                StmtKind::Choose(local, _) => sites.choices.push(*local),
                StmtKind::Draw(local, _) => sites.coins.push(*local),
                StmtKind::With { coin, then, otherwise, .. } => {
                    sites.coins.push(*coin);
                    pending.extend(then.iter().chain(otherwise).rev());
                }
                StmtKind::If(_, then, otherwise) => pending.extend(then.iter().chain(otherwise).rev()),
                StmtKind::For(_, _, body) => pending.extend(body.iter().rev()),
                StmtKind::Assign(..)
                | StmtKind::Let(..)
                | StmtKind::Send(..)
                | StmtKind::Receive(..)
                | StmtKind::Take(..) => {}
            }
        }
        sites
    }
}
