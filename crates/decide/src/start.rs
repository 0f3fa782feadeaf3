//! `--start`: values for the variables, which narrow the starts as `--from` does.
//!
//! An entry is `x=0,2,1`, with a value for each node or edge that has `x`, or one for all. Or it names the place, as
//! in `x[2]=1` and `link[0>1]=[ping]`. A later entry overrides an earlier one.

use std::collections::BTreeMap;
use std::sync::Arc;

use stabcheck_lang::build::{all, compare, integer, make};
use stabcheck_lang::instance::{Domain, Slot};
use stabcheck_lang::model::{Comparison, Expr, ExprKind, Home, List, Place, Sort, Span, VariableId};
use stabcheck_lang::{Instance, nearest};
use stabcheck_network::listed_values;
use stabcheck_semantics::notation::Notation;

use crate::error::{Error, Result};

/// The instance with only those of its starts that have these values.
pub(crate) fn narrowed(mut instance: Instance, entries: &[String]) -> Result<Instance> {
    if entries.is_empty() {
        return Ok(instance);
    }
    let values = assignments(&instance, entries)?;
    let mut conditions: Vec<_> = values.into_iter().map(|(slot, value)| has_value(&instance, slot, value)).collect();
    let protocol = Arc::make_mut(&mut instance.protocol);
    conditions.extend(protocol.starts.take());
    protocol.starts = Some(all(conditions, Span::default()));
    Ok(instance)
}

/// Each slot that the entries name, with its value.
pub fn assignments(instance: &Instance, entries: &[String]) -> Result<Vec<(usize, i64)>> {
    let reader = StartParser { instance, notation: Notation::new(instance) };
    let mut values = BTreeMap::new();
    for entry in entries {
        values.extend(reader.entry(entry).map_err(|why| Error::input(format!("in `{entry}`, {why}")))?);
    }
    Ok(values.into_iter().collect())
}

/// Whether an entry means the same however the nodes are numbered.
pub fn is_uniform(entry: &str) -> bool {
    entry.split_once('=').is_none_or(|(name, list)| !name.contains('[') && listed_values(list).len() == 1)
}

struct StartParser<'a> {
    instance: &'a Instance,
    notation: Notation<'a>,
}

impl StartParser<'_> {
    fn entry(&self, entry: &str) -> Result<Vec<(usize, i64)>, String> {
        let (target, list) = entry.split_once('=').ok_or("expected NAME=VALUES, as in x=0,2,1 or x[2]=1")?;
        let slots = self.slots(target.trim())?;
        let texts = listed_values(list);
        if texts.len() != 1 && texts.len() != slots.len() {
            return Err(format!("there are {} values for {} places", texts.len(), slots.len()));
        }
        let pairs = slots.into_iter().zip(texts.into_iter().cycle());
        pairs.map(|(slot, text)| Ok((slot, self.value(&self.instance.slots[slot], text)?))).collect()
    }

    /// Those of `x`, `x[NODE]` or `x[NODE>NODE]`, by node or by edge.
    fn slots(&self, target: &str) -> Result<Vec<usize>, String> {
        let (name, place) = match target.strip_suffix(']').and_then(|rest| rest.split_once('[')) {
            Some((name, place)) => (name.trim(), Some(place)),
            None => (target, None),
        };
        let variable = self.variable(name)?;
        let all = &self.instance.slot_at[variable.0];
        let Some(place) = place else { return Ok(all.iter().flatten().copied().collect()) };
        // A ghost that no property reads has no slots.
        if self.instance.protocol.ghosts.iter().any(|ghost| ghost.variable == variable)
            && all.iter().all(Option::is_none)
        {
            return Ok(Vec::new());
        }
        let node = |name: &str| self.notation.node(name.trim()).ok_or(format!("there is no node `{}`", name.trim()));
        let at = match self.instance.protocol.variables[variable.0].home {
            Home::Node { .. } => Some(node(place)?),
            _ => {
                let (source, target) =
                    place.split_once('>').ok_or(format!("`{name}` is on edges, as in {name}[0>1]"))?;
                self.instance.edge(node(source)?, node(target)?)
            }
        };
        let slot = at.and_then(|at| all[at]).ok_or(format!("there is no `{name}` at {place}"))?;
        Ok(vec![slot])
    }

    /// A part's prefix may be left out where no other variable has the name.
    fn variable(&self, name: &str) -> Result<VariableId, String> {
        let names: Vec<_> = self.instance.protocol.variables.iter().map(|variable| variable.name.as_str()).collect();
        if let Some(position) = names.iter().position(|known| *known == name) {
            return Ok(VariableId(position));
        }
        let suffix = format!(".{name}");
        let in_parts: Vec<_> = (0..names.len()).filter(|&position| names[position].ends_with(&suffix)).collect();
        match (in_parts.as_slice(), nearest(name, names.iter().copied())) {
            (&[only], _) => Ok(VariableId(only)),
            (&[first, second, ..], _) => Err(format!("`{name}` may be `{}` or `{}`", names[first], names[second])),
            ([], Some(near)) => Err(format!("there is no variable `{name}`; did you mean `{near}`?")),
            ([], None) => Err(format!("there is no variable `{name}`; the model has {}", names.join(", "))),
        }
    }

    fn value(&self, slot: &Slot, text: &str) -> Result<i64, String> {
        let variable = &self.instance.protocol.variables[slot.variable.0];
        let parse = |text: &str| self.notation.parse(&variable.ty, self.instance.type_owner(slot), text);
        let value = match slot.domain {
            Domain::Queue(queue) => {
                let inside = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
                let inside = inside.ok_or("a channel holds a list, as in [] or [a, b]")?.trim();
                let texts = if inside.is_empty() { Vec::new() } else { listed_values(inside) };
                let messages: Option<Vec<_>> = texts.into_iter().map(parse).collect();
                let fits = |messages: &Vec<i64>| {
                    messages.len() <= queue.capacity as usize
                        && messages.iter().all(|&it| queue.messages.position(it).is_some())
                };
                messages.filter(fits).map(|messages| queue.encode(&messages))
            }
            Domain::Range(_) | Domain::Nodes(_) => parse(text).filter(|&value| slot.admits(value)),
        };
        let owner = self.instance.network.name(slot.owner);
        value.ok_or(format!("`{}` cannot be `{text}` at node {owner}", variable.name))
    }
}

fn has_value(instance: &Instance, slot: usize, value: i64) -> Expr {
    let Slot { variable, at, domain, .. } = &instance.slots[slot];
    let declared = &instance.protocol.variables[variable.0];
    let span = declared.span;
    let sort = declared.ty.stored_sort();
    let literal = |value, sort| make(ExprKind::Literal(value), sort, span);
    let equals = |kind, value, sort| compare(Comparison::Equal, make(kind, sort, span), literal(value, sort), span);
    let home = if matches!(declared.home, Home::Node { .. }) { Sort::Node } else { Sort::Edge };
    let place = Place { variable: *variable, at: Box::new(literal(*at as i64, home)) };
    let Domain::Queue(queue) = domain else { return equals(ExprKind::Read(place), value, sort) };

    let messages = queue.decode(value);
    let channel = List::Messages(place);
    let mut conditions = vec![equals(ExprKind::Len(channel.clone()), messages.len() as i64, Sort::Int)];
    for (position, message) in messages.into_iter().enumerate() {
        let held = ExprKind::Index(channel.clone(), Box::new(integer(position as i64, span)));
        conditions.push(equals(held, message, sort));
    }
    all(conditions, span)
}
