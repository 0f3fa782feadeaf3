//! Which results in the journals of earlier versions are known to be incomplete.
//!
//! A journal outlives the version that began it. So each of its graphs carries the revision of the
//! checks that produced it, and a later version checks again only what it knows to be affected.

use stabcheck_lang::Protocol;
use stabcheck_lang::model::{Cost, Expr, ExprKind, Quantity};
use stabcheck_network::{Family, PortOrder};

use crate::header::Header;

/// Goes up whenever a version finds that earlier ones left something out, which is then added to [`Flaw::of`].
/// Journals name vacuity probes by position, so a change in their order needs a new revision too.
pub const REVISION: u32 = 2;

/// What earlier versions did wrong in one sweep.
pub struct Flaw {
    /// The first revision without it.
    mended_in: u32,
    /// Ends the phrase "an earlier version".
    what: String,
}

impl Flaw {
    /// The one that was mended last, if there are several.
    pub fn of(protocol: &Protocol, header: &Header) -> Option<Self> {
        let before_2 = || before_revision_2(protocol, header).map(|what| Self { mended_in: 2, what });
        before_2()
            .or_else(|| before_revision_1(protocol, header).map(|what| Self { mended_in: 1, what: what.to_owned() }))
    }

    pub fn affects(&self, revision: u32) -> bool {
        revision < self.mended_in
    }

    /// The start of a sentence for the report.
    pub fn describe(&self, graphs: usize) -> String {
        let plural = if graphs == 1 { "" } else { "s" };
        format!("The journal is incomplete for {graphs} graph{plural}, since an earlier version {}", self.what)
    }
}

fn before_revision_2(protocol: &Protocol, header: &Header) -> Option<String> {
    if let Some(correction) = protocol.correction() {
        return Some(correction.to_string());
    }
    let has_no_bound = protocol.variables.iter().any(|variable| variable.floor.is_some());
    let counts_rounds = has_quantity(protocol, |quantity| {
        matches!(quantity, Quantity::Most(Cost::Rounds, _) | Quantity::Expected(Cost::Rounds, _))
    });
    let what = if header.measuring().is_some() {
        "did not check closure when it measured"
    } else if !protocol.assumed.is_empty() {
        "let a property hold although a run could break the assumption"
    } else if has_no_bound && protocol.starts.as_ref().is_some_and(Expr::uses_stable) {
        "misjudged `stable` in the starts of a number without a bound"
    } else if counts_rounds && !protocol.fair_groups().is_empty() {
        "ended a round without waiting for the fair rules"
    } else {
        return None;
    };
    Some(what.to_owned())
}

fn before_revision_1(protocol: &Protocol, header: &Header) -> Option<&'static str> {
    let seen = protocol.visibility();
    let ports = if header.given_ports { PortOrder::Unseen } else { seen.outs.max(seen.ins) };
    let runs_on_cycles =
        protocol.family == Family::Cycles || (header.request.force && protocol.family == Family::Chains);
    if runs_on_cycles && seen.direction && ports == PortOrder::Seen {
        Some("left out the instances of a cycle in which every node's port 0 leads to `pred`")
    } else if header.request.force && header.reduce && !protocol.family.is_directed() && ports == PortOrder::Cyclic {
        Some("left out some port numberings of graphs with one-way edges")
    } else if has_quantity(protocol, |quantity| matches!(quantity, Quantity::Expected(..))) {
        Some("misjudged expected values that are too large for floating point")
    } else {
        None
    }
}

fn has_quantity(protocol: &Protocol, test: fn(&Quantity) -> bool) -> bool {
    let mut is_one = |expr: &Expr| matches!(&expr.kind, ExprKind::Quantity(quantity) if test(quantity));
    let mut predicates = protocol.properties.iter().flat_map(|property| property.form.predicates());
    predicates.any(|predicate| predicate.contains(&mut is_one))
}
