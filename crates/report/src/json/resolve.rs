//! Fits a saved counterexample to its model. Whether its steps are possible is for `replay` to say.

use std::fmt::Display;

use serde_json::Value;
use stabcheck_lang::instance::{Data, Domain, Slot};
use stabcheck_lang::model::{LocalId, NONE, RuleId, Shape, Sort};
use stabcheck_lang::{Configuration, Instance};
use stabcheck_semantics::notation::Notation;
use stabcheck_verdict::{Counterexample, Ending, Move, Pick, Run, Step, TrapState};

use super::read::{SavedCounterexample, SavedRun, typed};
use super::trace::{self as saved, Sites, bound_by, place};
use crate::names::Names;

/// The counterexample does not fit its model, so it is not genuine.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("at {path}: {cause}")]
pub struct Tampered {
    path: String,
    cause: String,
}

/// A part of the counterexample in the model's numbers, if it fits.
type Fit<T> = Result<T, Tampered>;

fn tampered(path: &str, cause: impl Display) -> Tampered {
    Tampered { path: path.to_owned(), cause: cause.to_string() }
}

/// Fits each item of the list at this JSON path.
fn each<S, T>(items: &[S], path: &str, fit: impl Fn(&S, &str) -> Fit<T>) -> Fit<Vec<T>> {
    items.iter().enumerate().map(|(i, item)| fit(item, &format!("{path}[{i}]"))).collect()
}

impl SavedCounterexample {
    /// The property's position among the protocol's, and the counterexample in the model's numbers.
    pub fn resolve(&self, instance: &Instance) -> Result<(usize, Counterexample), Tampered> {
        let path = &self.path;
        let properties = &instance.protocol.properties;
        let is_it = |&position: &usize| properties.get(position).is_some_and(|p| p.name == self.property);
        // Two properties may have one name, so the one at the saved position comes first.
        let position = std::iter::once(self.position).chain(0..properties.len()).find(is_it);
        let position = position.ok_or_else(|| tampered(path, format!("there is no property `{}`", self.property)))?;
        let saved: saved::Counterexample =
            typed(&self.value, path).map_err(|(path, cause)| Tampered { path, cause })?;
        if saved.premise > saved.steps.len() {
            return Err(tampered(&format!("{path}.premise"), "the run does not have that many steps"));
        }
        let model = Model::of(instance);
        let counterexample = Counterexample {
            binding: model.picks(&saved.binding, &bound_by(&properties[position]), &format!("{path}.binding"))?,
            run: model.run(&saved.start.0, &saved.steps, path)?,
            premise: saved.premise,
            ending: model.ending(&saved, path)?,
        };
        Ok((position, counterexample))
    }
}

impl SavedRun {
    pub fn resolve(&self, instance: &Instance) -> Result<Run, Tampered> {
        let saved: saved::Run = typed(&self.value, "$.run").map_err(|(path, cause)| Tampered { path, cause })?;
        Model::of(instance).run(&saved.start.0, &saved.steps, "$.run")
    }
}

struct Model<'a> {
    names: Names<'a>,
    notation: Notation<'a>,
}

impl<'a> Model<'a> {
    fn of(instance: &'a Instance) -> Self {
        Self { names: Names::of(instance), notation: Notation::new(instance) }
    }

    fn run(&self, start: &saved::Configuration, steps: &[saved::Step], path: &str) -> Fit<Run> {
        Ok(Run {
            start: self.configuration(start, &format!("{path}.start"))?,
            steps: each(steps, &format!("{path}.steps"), |step, path| self.step(step, path))?,
        })
    }

    fn ending(&self, saved: &saved::Counterexample, path: &str) -> Fit<Ending> {
        match (saved.ending, saved.trap.as_deref()) {
            (saved::Ending::Livelock, None | Some([])) => Err(tampered(path, "a livelock needs a `trap` with states")),
            (saved::Ending::Livelock, Some(trap)) => {
                each(trap, &format!("{path}.trap"), |state, path| self.trap_state(state, path)).map(Ending::Livelock)
            }
            (_, Some(_)) => Err(tampered(path, "only a livelock has a `trap`")),
            (saved::Ending::Configuration, None) => Ok(Ending::Configuration),
            (saved::Ending::Overrun, None) => Ok(Ending::Overrun),
            (saved::Ending::Step, None) => Ok(Ending::Step),
            (saved::Ending::Deadlock, None) => Ok(Ending::Deadlock),
        }
    }

    fn trap_state(&self, state: &saved::TrapState, path: &str) -> Fit<TrapState> {
        let n = self.names.instance.network.nodes();
        if state.counters.as_ref().is_some_and(|rows| rows.len() != n || rows.iter().any(|row| row.len() != n)) {
            return Err(tampered(&format!("{path}.counters"), format!("it must have {n} rows of {n}")));
        }
        Ok(TrapState {
            configuration: self.configuration(&state.configuration, &format!("{path}.configuration"))?,
            counters: state.counters.clone(),
            choices: each(&state.choices, &format!("{path}.choices"), |moves, path| self.moves(moves, path))?,
        })
    }

    fn step(&self, step: &saved::Step, path: &str) -> Fit<Step> {
        Ok(Step {
            moves: self.moves(&step.moves, &format!("{path}.moves"))?,
            configuration: self.configuration(&step.configuration, &format!("{path}.configuration"))?,
        })
    }

    fn moves(&self, moves: &[saved::Move], path: &str) -> Fit<Vec<Move>> {
        let mut moves = each(moves, path, |step, path| self.one_move(step, path))?;
        moves.sort_by_key(|step| step.node);
        Ok(moves)
    }

    fn one_move(&self, step: &saved::Move, path: &str) -> Fit<Move> {
        let protocol = &self.names.instance.protocol;
        let rules = each(&step.rules, &format!("{path}.rules"), |name, path| {
            let rule = protocol.rules.iter().position(|rule| rule.name == *name);
            rule.map(RuleId).ok_or_else(|| tampered(path, format!("the model has no rule `{name}`")))
        })?;
        if rules.len() > protocol.rules.len() {
            return Err(tampered(&format!("{path}.rules"), "a move runs a rule at most once"));
        }
        let sites = Sites::of(protocol, &rules);
        let node = self.node(&step.node);
        Ok(Move {
            node: node.ok_or_else(|| tampered(&format!("{path}.node"), format!("there is no node {}", step.node)))?,
            chosen: self.picks(&step.chosen, &sites.choices, &format!("{path}.chosen"))?,
            coins: self.picks(&step.coins, &sites.coins, &format!("{path}.coins"))?,
            rules,
        })
    }

    fn picks(&self, picks: &[saved::Pick], sites: &[LocalId], path: &str) -> Fit<Vec<Pick>> {
        let locals = &self.names.instance.protocol.locals;
        each(picks, path, |pick, path| {
            let local = sites.iter().filter(|site| locals[site.0].name == pick.name).nth(pick.nth);
            let &local = local.ok_or_else(|| tampered(path, format!("nothing here picks a `{}`", pick.name)))?;
            let value = self.value(locals[local.0].sort, &pick.value);
            let value = value.ok_or_else(|| tampered(path, format!("`{}` cannot be {}", pick.name, pick.value)))?;
            Ok(Pick { local, value })
        })
    }

    fn configuration(&self, saved: &saved::Configuration, path: &str) -> Fit<Configuration> {
        let instance = self.names.instance;
        if let Some(name) = saved.keys().find(|name| instance.protocol.variables.iter().all(|v| v.name != **name)) {
            return Err(tampered(path, format!("the model has no variable `{name}`")));
        }
        let slot = |slot: &Slot| {
            let variable = self.names.variable(slot);
            let keys = place(self.names, slot);
            let copies = saved.get(&variable);
            let held = copies.and_then(|copies| keys.iter().try_fold(copies, |within, key| within.get(key)));
            let held = held.ok_or_else(|| tampered(path, format!("`{}` is missing", self.names.slot(slot, None))))?;
            self.contents(slot, held).ok_or_else(|| {
                let path = format!("{path}.{variable}.{}", keys.join("."));
                tampered(&path, format!("{held} is not a value of `{}`", self.names.slot(slot, None)))
            })
        };
        let configuration = instance.slots.iter().map(slot).collect::<Fit<Configuration>>()?;
        if saved.values().map(leaves).sum::<usize>() != configuration.len() {
            return Err(tampered(path, "it gives a value at a node or an edge that has no such variable"));
        }
        Ok(configuration)
    }

    fn contents(&self, slot: &Slot, held: &Value) -> Option<i64> {
        let ty = self.names.type_of(slot);
        let owner = self.names.instance.type_owner(slot);
        let one = |held| self.names.instance.pack(ty, owner, &self.data(self.names.sort(slot), held)?);
        let Domain::Queue(queue) = slot.domain else {
            return one(held).filter(|&value| slot.admits(value));
        };
        let message = |held| one(held).filter(|&message| queue.messages.position(message).is_some());
        let messages = held.as_array()?.iter().map(message).collect::<Option<Vec<_>>>()?;
        (messages.len() <= queue.capacity as usize).then(|| queue.encode(&messages))
    }

    fn data(&self, sort: Sort, held: &Value) -> Option<Data> {
        let Sort::Compound(id) = sort else { return self.value(sort, held).map(Data::Single) };
        let shape = &self.names.instance.protocol.shapes[id.0];
        let saved = match shape {
            Shape::Optional(_) if held.is_null() => &[],
            Shape::Optional(_) => std::slice::from_ref(held),
            _ => held.as_array()?.as_slice(),
        };
        let members = saved.iter().zip(shape.sorts().iter().cycle()).map(|(member, &sort)| self.data(sort, member));
        let members = members.collect::<Option<Vec<_>>>()?;
        let data = if let Shape::Set(_) = shape { Data::set(members) } else { members.into() };
        (data.members().len() == saved.len()).then_some(data)
    }

    fn value(&self, sort: Sort, held: &Value) -> Option<i64> {
        match sort {
            Sort::Bool => held.as_bool().map(i64::from),
            Sort::Int | Sort::Ratio | Sort::Compound(_) => held.as_i64(),
            Sort::Node if held.is_null() => Some(NONE),
            Sort::Node => self.node(held).map(|node| node as i64),
            Sort::Edge => match held.as_array()?.as_slice() {
                [source, target] => {
                    self.names.instance.edge(self.node(source)?, self.node(target)?).map(|edge| edge as i64)
                }
                _ => None,
            },
            Sort::Enum(id) => self.notation.variant(id, held.as_str()?),
        }
    }

    fn node(&self, held: &Value) -> Option<usize> {
        match held {
            Value::String(name) => self.notation.node(name),
            Value::Number(number) => self.notation.node(number.as_str()),
            _ => None,
        }
    }
}

/// How many values there are below nested objects.
fn leaves(value: &Value) -> usize {
    value.as_object().map_or(1, |fields| fields.values().map(leaves).sum())
}
