//! The values of a type, at the scope's node.

use stabcheck_lang::instance::{Domain, EnumLayout, Interval, Queue};
use stabcheck_lang::model::{Enum, Expr, Home, NONE, Side, Span, Type, Variable};

use crate::failure::{Eval, unknown};
use crate::scope::Scope;

const LARGEST_CAPACITY: i64 = 1 << 16;

/// The least value of a number without a bound.
pub fn floor(scope: &mut Scope, variable: &Variable) -> Eval<Option<i64>> {
    let (Some(floor), Type::Range(low, _)) = (&variable.floor, &variable.ty) else { return Ok(None) };
    let floor = scope.int(floor)?;
    let start = scope.int(low)?;
    if start < floor {
        return scope.fail(low.span, format!("`{}` would start at {start}, outside its type {floor}..", variable.name));
    }
    Ok(Some(floor))
}

pub fn enum_layout(scope: &mut Scope, declared: &Enum) -> Eval<EnumLayout> {
    let mut variants = Vec::new();
    for variant in &declared.variants {
        let fields = variant.fields.iter().map(|field| interval(scope, field, &variant.name, Span::default()));
        variants.push(fields.collect::<Eval<_>>()?);
    }
    let layout = EnumLayout { variants };
    if layout.size() > Domain::LIMIT {
        let mut fields = declared.variants.iter().flat_map(|variant| &variant.fields);
        let span = fields.find_map(|field| if let Type::Range(_, high) = field { Some(high.span) } else { None });
        return scope.fail(span.unwrap_or_default(), too_many("this enum"));
    }
    Ok(layout)
}

pub fn too_many(what: &str) -> String {
    format!("{what} has more than 2^{} values, which is the limit", Domain::LIMIT.ilog2())
}

pub fn domain(scope: &mut Scope, variable: &Variable) -> Eval<Domain> {
    let name = &variable.name;
    let Home::Channel { capacity, is_unordered, .. } = &variable.home else {
        return values(scope, &variable.ty, name, variable.span);
    };
    let messages = interval(scope, &variable.ty, name, variable.span)?;
    let queue = Queue { messages, capacity: self::capacity(scope, capacity, name)?, is_unordered: *is_unordered };
    if queue.size() > Domain::LIMIT {
        return scope.fail(variable.span, too_many(&format!("the channel `{name}`")));
    }
    Ok(Domain::Queue(queue))
}

/// The values of a type at the scope's node.
pub fn values(scope: &mut Scope, ty: &Type, name: &str, span: Span) -> Eval<Domain> {
    let (&Type::Neighbor { or_none, or_self }, Some(owner)) = (ty, scope.node) else {
        return interval(scope, ty, name, span).map(Domain::Range);
    };
    let mut nodes = scope.context.facts.around(scope.context.instance, Side::Neighbors, owner).to_vec();
    nodes.extend(or_none.then_some(NONE));
    nodes.extend(or_self.then_some(owner as i64));
    nodes.sort_unstable();
    if nodes.is_empty() {
        return scope.fail(span, format!("`{name}` has no value: the node has no neighbour"));
    }
    Ok(Domain::Nodes(nodes))
}

fn capacity(scope: &mut Scope, capacity: &Expr, name: &str) -> Eval<u32> {
    match scope.int(capacity)? {
        value @ 1..=LARGEST_CAPACITY => Ok(value as u32),
        value => scope.fail(capacity.span, format!("the capacity of `{name}` is {value}: use 1 to {LARGEST_CAPACITY}")),
    }
}

fn interval(scope: &mut Scope, ty: &Type, name: &str, span: Span) -> Eval<Interval> {
    match ty {
        Type::Bool => Ok(Interval { low: 0, size: 2 }),
        Type::Enum(id) => Ok(Interval { low: 0, size: scope.layout(*id)?.size() }),
        Type::Packed(id, _) => {
            let layout = scope.context.instance.layout(*id, scope.node.unwrap_or(0)).ok_or_else(unknown)?;
            Ok(Interval { low: 0, size: layout.size() })
        }
        Type::Neighbor { .. } => scope.fail(span, format!("`{name}` cannot hold a pointer")),
        Type::Range(from, to) => {
            let low = scope.int(from)?;
            let high = scope.int(to)?;
            let in_one_place = from.span.source == to.span.source && from.span.start <= to.span.end;
            let span = if in_one_place { Span { end: to.span.end, ..from.span } } else { to.span };
            if high < low {
                return scope.fail(span, format!("the range of `{name}` is {low}..{high}, which is empty"));
            }
            if high.abs_diff(low) >= Domain::LIMIT {
                return scope.fail(span, too_many(&format!("the range of `{name}`, {low}..{high},")));
            }
            Ok(Interval { low, size: high.abs_diff(low) + 1 })
        }
    }
}
