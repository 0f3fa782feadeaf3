//! A trace in the Informal Trace Format of Apalache and Quint.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use serde_json::{Map, Value, json};
use stabcheck_lang::instance::Data;
use stabcheck_lang::model::{Collection, Home, NONE, Shape, Sort, Type, Variable, Variant};
use stabcheck_lang::{Configuration, Protocol};
use stabcheck_verdict::{Move, Step};

use crate::json::{Lazy, OneLine};
use crate::names::Names;
use crate::story::{Story, Trap};

#[derive(Serialize)]
pub(crate) struct ItfDocument<'a> {
    #[serde(rename = "#meta")]
    meta: Meta<'a>,
    vars: OneLine<Vec<&'a str>>,
    states: Lazy<'a, OneLine<Value>>,
    #[serde(rename = "loop", skip_serializing_if = "Option::is_none")]
    back_to: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Meta<'a> {
    format: &'static str,
    source: &'a str,
    description: String,
    var_types: BTreeMap<&'a str, String>,
}

pub(crate) fn document<'a>(story: &'a Story) -> ItfDocument<'a> {
    let names = story.names;
    let protocol = &names.instance.protocol;
    let run = &*story.run;
    let (lap, back_to) = story.trap.as_ref().map(lasso).unwrap_or_default();
    let steps: Vec<&Step> = run.steps.iter().chain(lap).collect();
    let states = Lazy::new(steps.len() + 1, move |index| match index.checked_sub(1) {
        None => OneLine(state(names, index, &[], &run.start)),
        Some(last) => OneLine(state(names, index, &steps[last].moves, &steps[last].configuration)),
    });
    let variables = || protocol.variables.iter();
    let meta = Meta {
        format: "ITF",
        source: protocol.sources.first().map_or(&protocol.name, |source| &source.name),
        description: [std::slice::from_ref(&story.title), &story.why].concat().join("\n"),
        var_types: variables().map(|variable| (variable.name.as_str(), variable_type(protocol, variable))).collect(),
    };
    ItfDocument {
        meta,
        vars: OneLine(variables().map(|variable| variable.name.as_str()).collect()),
        states,
        back_to: back_to.map(|back_to| run.steps.len() + back_to),
    }
}

/// In Apalache's syntax, which it needs in order to read a trace.
fn variable_type(protocol: &Protocol, variable: &Variable) -> String {
    let held = value_type(protocol, &variable.ty);
    match variable.home {
        Home::Node { .. } => format!("Str -> {held}"),
        Home::Register | Home::OutPort | Home::InPort => format!("<<Str, Str>> -> {held}"),
        Home::Channel { .. } => format!("<<Str, Str>> -> Seq({held})"),
    }
}

fn value_type(protocol: &Protocol, ty: &Type) -> String {
    let case = |variant: &Variant| {
        let fields = Vec::from_iter(variant.fields.iter().map(|field| value_type(protocol, field)));
        // Apalache has no type for the empty tuple.
        let payload = if fields.is_empty() { "UNIT".to_owned() } else { format!("<<{}>>", fields.join(", ")) };
        format!("{}({payload})", variant.name)
    };
    match ty {
        Type::Bool => "Bool".to_owned(),
        Type::Range(..) => "Int".to_owned(),
        Type::Packed(id, _) => {
            let packing = &protocol.packings[id.0];
            let members = Vec::from_iter(packing.members.iter().map(|member| value_type(protocol, member))).join(", ");
            match packing.collection {
                Collection::Tuple => format!("<<{members}>>"),
                Collection::Optional => format!("(None(UNIT) | Some({members}))"),
                Collection::Array(..) | Collection::List(_) => format!("Seq({members})"),
                Collection::Set(_) => format!("Set({members})"),
            }
        }
        Type::Neighbor { .. } => "(None(UNIT) | Some(Str))".to_owned(),
        Type::Enum(id) => format!("({})", Vec::from_iter(protocol.enums[id.0].variants.iter().map(case)).join(" | ")),
    }
}

/// ITF has no branching, so this is one way through the trap until a state comes again, and how
/// many of its steps lead to that state the first time. It prefers outcomes that go somewhere new.
fn lasso<'t>(trap: &'t Trap) -> (Vec<&'t Step>, Option<usize>) {
    let mut steps = Vec::new();
    let mut seen = HashMap::new();
    let mut at = 0;
    while !seen.contains_key(&at) {
        seen.insert(at, steps.len());
        let onward = trap.states[at].outcomes().filter_map(|outcome| Some((&outcome.step, outcome.next?)));
        let Some((step, next)) = onward.min_by_key(|(_, next)| seen.get(next)) else { return (steps, None) };
        steps.push(step);
        at = next;
    }
    (steps, Some(seen[&at]))
}

fn state(names: Names, index: usize, moves: &[Move], configuration: &Configuration) -> Value {
    let variables = &names.instance.protocol.variables;
    let mut copies = vec![Vec::new(); variables.len()];
    for (slot, &held) in names.instance.slots.iter().zip(configuration) {
        let sort = if names.edge_of(slot).is_some() { Sort::Edge } else { Sort::Node };
        copies[slot.variable.0].push(json!([value(names, sort, slot.at as i64), names.json(slot, held, data)]));
    }
    let action = if index == 0 { String::new() } else { names.moves(moves) };
    let mut state = Map::from_iter([("#meta".to_owned(), json!({"index": index, "action": action}))]);
    state.extend(variables.iter().zip(copies).map(|(variable, pairs)| (variable.name.clone(), json!({"#map": pairs}))));
    Value::Object(state)
}

fn optional(held: Option<Value>) -> Value {
    held.map_or_else(|| json!({"tag": "None", "value": {"#tup": []}}), |held| json!({"tag": "Some", "value": held}))
}

fn data(names: Names, sort: Sort, held: &Data) -> Value {
    let (members, shape) = match (held, sort) {
        (&Data::Single(node), Sort::Node) => return optional((node != NONE).then(|| value(names, sort, node))),
        (&Data::Single(held), _) => return value(names, sort, held),
        (Data::Sequence(members), Sort::Compound(id)) => (members, &names.instance.protocol.shapes[id.0]),
        (Data::Sequence(_), _) => unreachable!("only a collection has members"),
    };
    let mut members = members.iter().zip(shape.sorts().iter().cycle()).map(|(member, &sort)| data(names, sort, member));
    match shape {
        Shape::Tuple(_) => json!({"#tup": members.collect::<Value>()}),
        Shape::Set(_) => json!({"#set": members.collect::<Value>()}),
        Shape::Optional(_) => optional(members.next()),
        Shape::List(_) | Shape::Array(..) | Shape::Unknown => members.collect(),
    }
}

fn value(names: Names, sort: Sort, held: i64) -> Value {
    match sort {
        Sort::Bool => json!(held != 0),
        Sort::Int | Sort::Ratio | Sort::Compound(_) => json!({"#bigint": held.to_string()}),
        Sort::Node => json!(names.node(held as usize)),
        Sort::Edge => {
            let (source, target) = names.instance.edges[held as usize];
            json!({"#tup": [names.node(source), names.node(target)]})
        }
        Sort::Enum(id) => {
            let (variant, fields) = names.instance.enums[id.0].decode(held);
            let variant = &names.instance.protocol.enums[id.0].variants[variant];
            let field = |(ty, held): (&Type, i64)| data(names, ty.sort(), &names.instance.unpack(ty, 0, held));
            let fields = variant.fields.iter().zip(fields).map(field);
            json!({"tag": variant.name, "value": {"#tup": fields.collect::<Value>()}})
        }
    }
}
