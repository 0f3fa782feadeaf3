//! Runs and counterexamples, with names in place of the model's numbers.

use serde_json::{Map, Value, json};
use stabcheck_lang::instance::{Data, Slot};
use stabcheck_lang::model::{Clause, LocalId, NONE, Property, RuleId, Shape, Sort, Stmt, StmtKind};
use stabcheck_lang::{Configuration, Protocol};
use stabcheck_verdict::{Counterexample, Ending, Move, Pick, Run, Step, TrapState};

use super::saved;
use super::tree::{Json, Object};
use crate::names::Names;

pub(super) fn counterexample<'a>(names: Names<'a>, property: &Property, found: &'a Counterexample) -> Object<'a> {
    let (ending, trap) = match &found.ending {
        Ending::Configuration => (saved::Ending::Configuration, None),
        Ending::Step => (saved::Ending::Step, None),
        Ending::Deadlock => (saved::Ending::Deadlock, None),
        Ending::Livelock(trap) => (saved::Ending::Livelock, Some(trap)),
    };
    let states = |trap: &'a Vec<_>| Json::list(move || trap.iter().map(move |state| json!(trap_state(names, state))));
    Object::default()
        .put("ending", ending)
        .unless_empty("binding", picks(names, &found.binding, &bound_by(property)).iter().map(|pick| json!(pick)))
        .maybe("premise", (found.premise > 0).then_some(found.premise))
        .run(names, &found.run)
        .maybe("trap", trap.map(states))
}

impl<'a> Object<'a> {
    pub(super) fn run(self, names: Names<'a>, run: &'a Run) -> Self {
        let step = move |step: &Step| {
            let configuration = configuration(names, &step.configuration);
            json!(saved::Step { moves: moves(names, &step.moves), configuration })
        };
        self.nest("start", configuration(names, &run.start))
            .nest("steps", Json::list(move || run.steps.iter().map(step)))
    }
}

fn trap_state(names: Names, state: &TrapState) -> saved::TrapState {
    saved::TrapState {
        configuration: configuration(names, &state.configuration),
        counters: state.counters.clone(),
        choices: state.choices.iter().map(|choice| moves(names, choice)).collect(),
    }
}

fn moves(names: Names, moves: &[Move]) -> Vec<saved::Move> {
    let protocol = &names.0.protocol;
    let save = |step: &Move| {
        let sites = Sites::of(protocol, &step.rules);
        saved::Move {
            node: value(names, Sort::Node, step.node as i64),
            rules: step.rules.iter().map(|rule| protocol.rules[rule.0].name.clone()).collect(),
            chosen: picks(names, &step.chosen, &sites.choices),
            coins: picks(names, &step.coins, &sites.coins),
        }
    };
    moves.iter().map(save).collect()
}

fn picks(names: Names, picks: &[Pick], sites: &[LocalId]) -> Vec<saved::Pick> {
    let locals = &names.0.protocol.locals;
    let save = |pick: &Pick| {
        let local = &locals[pick.local.0];
        let earlier = sites.iter().take_while(|&&site| site != pick.local);
        let nth = earlier.filter(|site| locals[site.0].name == local.name).count();
        saved::Pick { name: local.name.clone(), nth, value: value(names, local.sort, pick.value) }
    };
    picks.iter().map(save).collect()
}

pub(super) fn configuration(names: Names, configuration: &Configuration) -> saved::Configuration {
    let variables = names.0.protocol.variables.iter();
    let mut saved: Map<_, _> = variables.map(|variable| (variable.name.clone(), json!({}))).collect();
    for (slot, &held) in names.0.slots.iter().zip(configuration) {
        let copies = &mut saved[&names.variable(slot)];
        *place(names, slot).into_iter().fold(copies, |within, key| &mut within[key]) = names.json(slot, held, data);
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
            let shape = &names.0.protocol.shapes[id.0];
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
        Sort::Node if names.0.network.names.is_none() => json!(held),
        Sort::Node | Sort::Enum(_) => json!(names.value(sort, held)),
        Sort::Edge => {
            let (source, target) = names.0.edges[held as usize];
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
