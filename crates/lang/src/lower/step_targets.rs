//! A step predicate as the target of `converges to`, `leads to` or `recurs`.
//!
//! Each *event* in it, such as `moved(p, tick)`, gets a ghost bit at each node, which flips whenever the event
//! happens there. The target becomes "the bit is set". The bits start at any value, so every run has a twin in which
//! they are all clear at the moment when the target falls due. That twin meets the new target just if the run has an
//! event, and a twin with a bit set meets it at once.
//!
//! This needs a target that is true as soon as any one of its events happens. The checker allows no other.

use crate::build::{all, any, compare, conditional, exists, integer, local, new_local, not, read, statement, this};
use crate::model::{
    Comparison, Expr, ExprKind, Fact, Form, Ghost, Home, Place, Protocol, RuleId, Sort, Span, Stmt, StmtKind, Type,
    Variable, VariableId,
};

/// A comparison of one variable of one node after a step with the same before it.
pub struct Change<'e> {
    pub place: &'e Place,
    direction: Direction,
}

#[derive(Clone, Copy)]
enum Direction {
    Any,
    Up,
    Down,
}

impl<'e> Change<'e> {
    /// The change that this is: `next(p.x) != p.x`, or the same with `<` or `>`, either way round.
    pub fn of(expr: &'e Expr) -> Option<Self> {
        let ExprKind::Compare(comparison, left, right) = &expr.kind else { return None };
        let (before, after, if_less) = match (&left.kind, &right.kind) {
            (before, ExprKind::Next(after)) => (before, after, Direction::Up),
            (ExprKind::Next(after), before) => (before, after, Direction::Down),
            _ => return None,
        };
        let direction = match comparison {
            Comparison::NotEqual => Direction::Any,
            Comparison::Less => if_less,
            Comparison::Equal | Comparison::LessOrEqual => return None,
        };
        let (ExprKind::Read(place), ExprKind::Read(later)) = (before, &after.kind) else { return None };
        let is_same_node = match (&place.at.kind, &later.at.kind) {
            (ExprKind::Local(node), ExprKind::Local(other)) => node == other,
            (ExprKind::Fact(Fact::Root), ExprKind::Fact(Fact::Root)) => true,
            _ => false,
        };
        (is_same_node && place.variable == later.variable).then_some(Self { place, direction })
    }
}

pub fn lower(protocol: &mut Protocol) {
    let mut properties = std::mem::take(&mut protocol.properties);
    for property in &mut properties {
        if let Form::Converges(target) | Form::LeadsTo(_, target) = &mut property.form {
            replace_events(protocol, target);
        }
    }
    protocol.properties = properties;
}

fn replace_events(protocol: &mut Protocol, target: &mut Expr) {
    // A quantity or `stable` has steps of its own.
    if !target.is_about_a_step() {
        return;
    }
    let span = target.span;
    if let Some(change) = Change::of(target) {
        let is_set =
            read(Place::new(bit_of_change(protocol, &change, span), (*change.place.at).clone()), Sort::Bool, span);
        return target.replace_with(|_| is_set);
    }
    match &mut target.kind {
        ExprKind::Moved(node, rules) => {
            let bits = bits_of_moves(protocol, rules, span);
            let are_set = bits.into_iter().map(|bit| read(Place::new(bit, (**node).clone()), Sort::Bool, span));
            let is_one_set = any(are_set.collect(), span);
            target.replace_with(|_| is_one_set);
        }
        ExprKind::And(left, right) | ExprKind::Or(left, right) => {
            replace_events(protocol, left);
            replace_events(protocol, right);
        }
        ExprKind::Let(_, _, body) => replace_events(protocol, body),
        ExprKind::Aggregate(_, generator) => replace_events(protocol, &mut generator.item),
        _ => unreachable!("the checker allows no other target"),
    }
}

/// A move runs a rule of each layer, and two flips would cancel out. So each layer has a bit of its own.
fn bits_of_moves(protocol: &mut Protocol, named: &[RuleId], span: Span) -> Vec<VariableId> {
    let rules = (0..protocol.rules.len()).filter(|&rule| named.is_empty() || named.contains(&RuleId(rule)));
    let rules: Vec<_> = rules.map(|rule| (protocol.rules[rule].layer, rule)).collect();
    let mut bits = Vec::new();
    for layer in rules.chunk_by(|a, b| a.0 == b.0) {
        let names: Vec<_> = layer.iter().map(|&(_, rule)| protocol.rules[rule].name.as_str()).collect();
        let event = names.join(", ");
        bits.push(bit_for(protocol, &event, span, |protocol, flip| {
            for &(_, rule) in layer {
                protocol.rules[rule].body.push(flip.clone());
            }
        }));
    }
    bits
}

fn bit_of_change(protocol: &mut Protocol, change: &Change, span: Span) -> VariableId {
    let variable = &protocol.variables[change.place.variable.0];
    let sort = variable.ty.stored_sort();
    let place = Place::new(change.place.variable, this(span));
    let now = read(place.clone(), sort, span);
    let before = new_local(&mut protocol.locals, "before", sort);
    let earlier = local(before, sort, span);
    let (verb, happened) = match change.direction {
        Direction::Any => ("changes", compare(Comparison::NotEqual, earlier, now.clone(), span)),
        Direction::Up => ("rises", compare(Comparison::Less, earlier, now.clone(), span)),
        Direction::Down => ("falls", compare(Comparison::Less, now.clone(), earlier, span)),
    };
    let event = format!("{} {verb}", variable.name);
    let happened = all(vec![exists(place.clone(), span), happened], span);
    let unused = Expr { sort, ..integer(0, span) };
    let remember = statement(StmtKind::Let(before, conditional(exists(place, span), now, unused, span)), span);
    bit_for(protocol, &event, span, |protocol, flip| {
        for rule in protocol.rules.iter_mut().filter(|rule| rule.writes(change.place.variable)) {
            rule.body.insert(0, remember.clone());
            rule.body.push(statement(StmtKind::If(happened.clone(), vec![flip.clone()], Vec::new()), span));
        }
    })
}

/// The bit of an event. If it is new, `hook` puts the statement that flips it into the rules.
fn bit_for(protocol: &mut Protocol, event: &str, span: Span, hook: impl FnOnce(&mut Protocol, &Stmt)) -> VariableId {
    let name = format!("parity({event})");
    if let Some(known) = protocol.variables.iter().position(|variable| variable.name == name) {
        return VariableId(known);
    }
    let bit = VariableId(protocol.variables.len());
    let home = Home::Node { shared: false };
    protocol.variables.push(Variable { name, home, ty: Type::Bool, floor: None, is_input: false, exists: None, span });
    protocol.ghosts.push(Ghost { variable: bit, start: None });
    let place = Place::new(bit, this(span));
    let flipped = not(read(place.clone(), Sort::Bool, span), span);
    hook(protocol, &statement(StmtKind::Assign(place, flipped), span));
    bit
}
