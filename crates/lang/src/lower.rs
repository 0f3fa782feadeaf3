//! Rewrites a checked model into the core that the engines run.
//!
//! The checker resolves names and types, and leaves here the constructs that can be said in other words.
//! Each is rewritten once, so the engines, the analyses and the exports never meet it. This stage sees
//! the whole model at once, may add variables and rules to it, and reports no errors.

use crate::build::{all, any, boolean, make, not};
use crate::model::{Expr, ExprKind, Form, Property, Protocol, Sort};

/// A model whose names and types are checked.
pub struct Typed {
    /// All that needs no rewriting. It has no starts and no properties yet.
    pub core: Protocol,
    /// The `init` of each part, and `--from`.
    pub starts: Vec<Expr>,
    pub properties: Vec<Property<Claim>>,
}

/// A property's form, as it was written.
pub enum Claim {
    Core(Form),
    Closed(Expr),
    Recurs(Expr),
}

pub fn lower(Typed { core, starts, properties }: Typed) -> Protocol {
    let starts = starts.last().map(|last| last.span).map(|span| all(starts, span));
    Protocol { starts, properties: properties.into_iter().map(property).collect(), ..core }
}

fn property(Property { name, text, bindings, form, of_legitimacy, role }: Property<Claim>) -> Property {
    let form = match form {
        Claim::Core(form) => form,
        // `step P implies next(P)`
        Claim::Closed(predicate) => {
            let span = predicate.span;
            let after = make(ExprKind::Next(Box::new(predicate.clone())), Sort::Bool, span);
            Form::Step(any(vec![not(predicate, span), after], span))
        }
        // `true leads to P`
        Claim::Recurs(predicate) => Form::LeadsTo(boolean(true, predicate.span), predicate),
    };
    Property { name, text, bindings, form, of_legitimacy, role }
}
