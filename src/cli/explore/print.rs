//! `print`: the value of an expression in one configuration.
//!
//! The compiler takes only properties, so the expression is compiled as one side of `always (E) == (E)`.

use std::collections::HashMap;

use stabcheck_decide::error::Cause;
use stabcheck_decide::{Error, Question, Result};
use stabcheck_lang::model::{Clause, Expr, ExprKind, Form};
use stabcheck_lang::{Configuration, Instance};
use stabcheck_report::expression_text;
use stabcheck_semantics::Interpreter;
use stabcheck_semantics::number::Datum;

/// One text, or for a definition of a node, one for each node.
pub fn values(question: &Question, instance: &Instance, configuration: &[i64], text: &str) -> Result<Vec<String>> {
    let compiled = |claim: String| {
        // The model's own properties keep the ghosts that they read.
        let mut own = question.property_names();
        own.retain(|name| question.setting.prove.is_empty() || question.setting.properties.contains(name));
        question.asking(own, [question.setting.prove.clone(), vec![claim]].concat())
    };
    let of_each_node = || compiled(format!("for each_node in nodes: always each_node.{text} == each_node.{text}"));
    let is_name = text.chars().all(|letter| letter.is_alphanumeric() || "_.".contains(letter));
    let asked = match compiled(format!("always ({text}) == ({text})")) {
        Ok(asked) => asked,
        Err(error) if is_name => of_each_node().map_err(|_| first_message(error))?,
        Err(error) => return Err(first_message(error)),
    };
    let property = asked.protocol.properties.last().expect("one was written in place");
    let expr = match &property.form {
        Form::Always(comparison) => left_side(comparison),
        _ => None,
    };
    let expr = expr.ok_or_else(|| Error::input(format!("`{text}` is not one value; print each of its members")))?;
    if expr.has_quantity() {
        return Err(Error::input("`most`, `expected` and `chance` take a search; ask `check` or `measure`"));
    }

    let extended = asked.instantiate(&instance.network)?;
    let configuration = carried_over(instance, configuration, &extended)?;
    let interpreter = Interpreter::within(&extended, &question.resources.budget).under(question.setting.scheduler());
    let value = |locals| {
        let scope = interpreter.context().at(&configuration).with_locals(&locals);
        expression_text(scope, &expr).map_err(|error| Error::input(error.into_failure(expr.span)))
    };
    let Some(each_node) = property.bindings.first().and_then(Clause::local) else {
        return Ok(vec![value(Vec::new())?]);
    };
    let mut values = Vec::new();
    for node in 0..instance.network.nodes() {
        // A definition may have no value at some nodes, as one that asks for the root's parent has none.
        let value = value(vec![(each_node, Datum::Int(node as i64))]).unwrap_or_else(|_| "no value".to_owned());
        values.push(format!("{text}[{}] = {value}", instance.network.name(node)));
    }
    Ok(values)
}

/// A tuple is compared member by member, and so has none.
fn left_side(comparison: &Expr) -> Option<Expr> {
    match &comparison.kind {
        ExprKind::Compare(_, left, _) => Some((**left).clone()),
        ExprKind::Let(local, value, body) => {
            let body = left_side(body)?;
            Some(Expr {
                sort: body.sort,
                kind: ExprKind::Let(*local, value.clone(), Box::new(body)),
                ..comparison.clone()
            })
        }
        _ => None,
    }
}

/// The same values in the slots of the instance that was compiled with the expression.
fn carried_over(instance: &Instance, configuration: &[i64], extended: &Instance) -> Result<Configuration> {
    let mut known = HashMap::new();
    for (slot, &value) in instance.slots.iter().zip(configuration) {
        known.insert((&instance.protocol.variables[slot.variable.0].name, slot.at), value);
    }
    let mut values = Vec::new();
    for slot in &extended.slots {
        let name = &extended.protocol.variables[slot.variable.0].name;
        let untracked = || Error::input(format!("`{name}` is not kept up, since no property reads it"));
        values.push(*known.get(&(name, slot.at)).ok_or_else(untracked)?);
    }
    Ok(values)
}

/// A diagnostic would quote the comparison, which the user never wrote, and each mistake twice.
fn first_message(error: Error) -> Error {
    let Cause::Diagnostics(diagnostics) = &*error.cause else { return error };
    let Some(first) = diagnostics.list.first() else { return error };
    first.help.iter().fold(Error::input(&first.message), Error::note)
}
