//! An indexed rule on one network: how many items it has, and what the rule of each is called.

use stabcheck_lang::model::{Rule, RuleId, RuleIndex, Sort};
use stabcheck_lang::{Protocol, limits};

use crate::failure::Eval;
use crate::number::Datum;
use crate::scope::Context;

/// The protocol with a rule for each item, if it has an indexed rule.
pub fn split_rules(context: Context) -> Eval<Option<Protocol>> {
    let protocol = &context.instance.protocol;
    if protocol.rules.iter().all(|rule| rule.index.is_none()) {
        return Ok(None);
    }
    let mut names = Vec::new();
    for (position, rule) in protocol.rules.iter().enumerate() {
        // The network alone bounds the number of reads.
        let is_read = protocol.is_read(RuleId(position));
        let most = if is_read { usize::MAX } else { limits::NAMES };
        names.push(rule.index.as_ref().map_or(Ok(Vec::new()), |index| names_of_items(context, rule, index, most))?);
    }
    Ok(Some(protocol.with_rules_split(&names)))
}

/// `R(-2)` where the items are the same numbers at every node. Otherwise `R[k]` is the rule of the item at position
/// `k`, and it is plain `R` if there is only that one.
fn names_of_items(context: Context, rule: &Rule, index: &RuleIndex, most: usize) -> Eval<Vec<String>> {
    let mut longest: Vec<Datum> = Vec::new();
    let mut are_alike = context.instance.protocol.locals[index.local.0].sort == Sort::Int;
    for node in 0..context.nodes() {
        context.budget.check_cancelled()?;
        let mut scope = context.at_node(&[], node);
        let items = scope.list(&index.list, rule.span)?;
        if items.len() as usize > most {
            return scope
                .fail(rule.span, format!("`{}` has {} items, and the limit is {most}", rule.name, items.len()));
        }
        let items: Vec<_> = items.iter().collect();
        are_alike &= node == 0 || items == longest;
        if items.len() > longest.len() {
            longest = items;
        }
    }
    let is_repeated = |position: usize| longest[..position].contains(&longest[position]);
    let are_named_by_value = are_alike && !(0..longest.len()).any(is_repeated);
    let name = |(position, item): (usize, &Datum)| match item {
        Datum::Int(value) if are_named_by_value => format!("{}({value})", rule.name),
        _ if longest.len() == 1 => rule.name.clone(),
        _ => format!("{}[{position}]", rule.name),
    };
    Ok(longest.iter().enumerate().map(name).collect())
}
