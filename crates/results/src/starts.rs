//! How a model narrows its starts. Self-stabilization asks about every configuration, so a verdict must say so.

use stabcheck_lang::model::{Expr, ExprKind, Type};
use stabcheck_lang::{Protocol, Span};

/// What the model itself says. The user's `--from` is in the setting.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Starts {
    pub has_init: bool,
    /// Each number without a bound, with the text of the range that it starts in.
    pub ranges: Vec<(String, String)>,
}

impl Starts {
    pub fn of(protocol: &Protocol) -> Self {
        let mut ranges = Vec::new();
        for variable in protocol.variables.iter().filter(|variable| variable.floor.is_some()) {
            let text = |end: &Expr| end.written.unwrap_or(end.span).text(&protocol.sources);
            let range = match &variable.ty {
                Type::Range(low, high) if !variable.ty.is_ident(protocol) => format!("{}..{}", text(low), text(high)),
                _ => "its first values".to_owned(),
            };
            ranges.push((variable.name.clone(), range));
        }
        Self { has_init: protocol.starts.as_ref().is_some_and(|starts| has_init(protocol, starts)), ranges }
    }
}

/// The starts are a conjunction of each `init`, of `--from`, and of what the compiler adds, which nobody has written.
fn has_init(protocol: &Protocol, starts: &Expr) -> bool {
    let is_a_flag = |text: Span| protocol.sources[text.source as usize].name == "--from";
    match (&starts.kind, starts.written) {
        (_, Some(text)) => !is_a_flag(text),
        (ExprKind::And(left, right), None) => has_init(protocol, left) || has_init(protocol, right),
        (_, None) => false,
    }
}
