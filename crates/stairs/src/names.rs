//! The model's words for the conjuncts of the targets. Unrolling keeps no text, so the source's own conjuncts are
//! unrolled once more, one by one. No verdict depends on a name.

use std::sync::Arc;

use hashbrown::HashMap;
use stabcheck_ground::{Ground, Term, unroll_within};
use stabcheck_lang::build::{Lets, under};
use stabcheck_lang::model::{Expr, ExprKind, Form, Goal, Property, Role, Source};
use stabcheck_lang::{Instance, Protocol};
use stabcheck_sat::meter::Limited;
use stabcheck_sat::terms::conjuncts;
use stabcheck_verdict::Budget;

/// For the conjuncts of these properties' targets and of `legitimate`, the text that each comes from.
pub fn of_conjuncts(
    instance: &Instance,
    ground: &Ground,
    properties: &[usize],
    budget: &Budget,
) -> Limited<HashMap<Term, String>> {
    let protocol = &instance.protocol;
    let mut targets = Vec::new();
    for property in properties.iter().map(|&property| &protocol.properties[property]) {
        if let Form::Converges(target)
        | Form::LeadsTo(_, target)
        | Form::EventuallyAlways(Goal::Configuration(target)) = &property.form
        {
            targets.push((target, &property.bindings[..]));
        }
    }
    targets.extend(protocol.legitimate.iter().map(|legitimate| (legitimate, &[][..])));
    let mut pieces = Vec::new();
    for (target, bindings) in targets {
        split(target, &mut Lets::new(), &mut |piece, lets| {
            pieces.push(Property {
                name: String::new(),
                text: text_of(piece, &protocol.sources),
                bindings: bindings.to_vec(),
                form: Form::Always(under(lets.clone(), piece.clone())),
                of_legitimacy: false,
                role: Role::Remark,
            });
        });
    }
    let protocol =
        Protocol { rules: Vec::new(), starts: None, legitimate: None, properties: pieces, ..Protocol::clone(protocol) };
    let instance = Instance { protocol: Arc::new(protocol), ..instance.clone() };
    let unrolled = unroll_within(&instance, budget)?;

    // Equal operations are one term, so a copy of a piece in the instance's own store is made of the target's terms.
    let mut terms = ground.terms.clone();
    let mut copies: Vec<Term> = Vec::new();
    for term in unrolled.terms.all() {
        let copy = terms.rebuild(unrolled.terms.op(term), |operand| copies[operand.index()]);
        copies.push(copy);
    }
    let mut names = HashMap::new();
    for (piece, unrolled) in instance.protocol.properties.iter().zip(&unrolled.properties) {
        for case in &unrolled.cases {
            if let stabcheck_ground::Form::Always(holds) = case.form {
                for conjunct in conjuncts(&terms, copies[holds.index()]) {
                    names.entry(conjunct).or_insert_with(|| piece.text.clone());
                }
            }
        }
    }
    Ok(names)
}

/// Visits the operands of `and`, through definitions, each with the `let`s around it.
fn split(expr: &Expr, lets: &mut Lets, visit: &mut impl FnMut(&Expr, &Lets)) {
    match &expr.kind {
        ExprKind::And(left, right) => {
            split(left, lets, visit);
            split(right, lets, visit);
        }
        ExprKind::Let(local, value, body) if matches!(body.kind, ExprKind::And(..) | ExprKind::Let(..)) => {
            lets.push((*local, Expr::clone(value)));
            split(body, lets, visit);
            lets.pop();
        }
        _ => visit(expr, lets),
    }
}

/// On one line, and without comments.
fn text_of(expr: &Expr, sources: &[Source]) -> String {
    let text = expr.written.unwrap_or(expr.span).text(sources);
    let code = text.lines().map(|line| line.split("//").next().unwrap_or(line));
    code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}
