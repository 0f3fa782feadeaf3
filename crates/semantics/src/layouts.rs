//! The layout of a collection's type on one network.

use stabcheck_lang::instance::{Domain, Layout};
use stabcheck_lang::limits::MEMBERS;
use stabcheck_lang::model::{Collection, Expr, Span, Type};

use crate::domains::{too_many, values};
use crate::failure::Eval;
use crate::scope::Scope;

/// The layout of a type at the scope's node. `name` and `span` are those of the variable or the variant.
pub fn lay_out(scope: &mut Scope, ty: &Type, name: &str, span: Span) -> Eval<Layout> {
    let Type::Packed(id, _) = ty else { return values(scope, ty, name, span).map(Layout::Single) };
    let packing = &scope.context.instance.protocol.packings[id.0];
    let mut members = Vec::new();
    for member in &packing.members {
        members.push(lay_out(scope, member, name, span)?);
    }
    // A member is repeated only once the result is known to be within the limit.
    let width = members[0].width();
    let admit = |scope: &Scope, count: u64| match count.saturating_mul(width) {
        ..=MEMBERS => Ok(count),
        _ => scope.fail(span, too_wide(name)),
    };
    let layout = match &packing.collection {
        Collection::Tuple => Layout::Tuple(members),
        Collection::Optional => Layout::list(members.remove(0), 1),
        Collection::Array(low, high) => {
            let length = i128::from(scope.int(high)?) - i128::from(scope.int(low)?) + 1;
            let length = admit(scope, length.clamp(0, u64::MAX.into()) as u64)?;
            Layout::Tuple(vec![members.remove(0); length as usize])
        }
        Collection::List(most) => {
            let most = up_to(scope, most, name)?;
            Layout::list(members.remove(0), admit(scope, most)? as u32)
        }
        Collection::Set(most) => {
            let universe = admit(scope, members[0].size())?;
            Layout::set(members.remove(0), most.as_ref().map_or(Ok(universe), |most| up_to(scope, most, name))?)
        }
    };
    if layout.size() > Domain::LIMIT {
        return scope.fail(span, too_many(&format!("the type of `{name}`")));
    }
    if layout.width() > MEMBERS { scope.fail(span, too_wide(name)) } else { Ok(layout) }
}

fn up_to(scope: &mut Scope, most: &Expr, name: &str) -> Eval<u64> {
    let value = scope.int(most)?;
    value
        .try_into()
        .or_else(|_| scope.fail(most.span, format!("`{name}` is declared `up to` {value}, which is negative")))
}

fn too_wide(name: &str) -> String {
    format!("the type of `{name}` has more than {MEMBERS} possible members, which is the limit")
}
