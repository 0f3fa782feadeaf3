//! The probes that find how far the runs go under one cutoff. Each is an invariant, decided like any property.

use stabcheck_lang::build::{any, not};
use stabcheck_lang::model::{Form, Property, Role};
use stabcheck_verdict::{Finding, ResourceLimit};

use super::cutoff::Cutoff;
use super::lower::Lowering;
use crate::findings::Known;

/// The most values of one variable that one search asks about.
const THRESHOLDS: i64 = 32;

/// What is known of a variable's largest value: it is from `least` to `most`.
#[derive(Clone, Copy)]
pub struct Bracket {
    pub least: i64,
    pub most: i64,
}

#[derive(Clone, Copy)]
pub enum CapProbe {
    /// No run passes the cap at this position.
    WithinCap(usize),
    NeverCut,
    /// Every start is cut.
    AlwaysCut,
    /// The variable of the cap at this position is never above this value.
    AtMost(usize, i64),
}

/// Whether the runs keep to the assumptions.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Assumptions {
    #[default]
    Kept,
    Broken,
    Unknown,
}

#[derive(Default)]
pub struct Surveyed {
    /// The positions of the caps that some run passes.
    pub passed: Vec<usize>,
    /// Why it is not known whether a cap is passed.
    pub stopped: Option<ResourceLimit>,
    pub assumptions: Assumptions,
    pub has_no_start: bool,
    /// Whether some threshold is undecided, so that asking about finer ones is of no use.
    pub lacks_threshold: bool,
}

/// The probes of the caps that no assumption answers for.
pub fn of_caps(cutoff: &Cutoff) -> Vec<CapProbe> {
    let open = cutoff.caps.iter().enumerate().filter(|(_, cap)| !cutoff.is_assumed(cap));
    open.map(|(position, _)| CapProbe::WithinCap(position)).collect()
}

/// The probes that narrow these brackets.
pub fn thresholds(brackets: &[Bracket]) -> Vec<CapProbe> {
    let mut probes = Vec::new();
    for (position, &Bracket { least, most }) in brackets.iter().enumerate() {
        let stride = ((most - least + THRESHOLDS - 1) / THRESHOLDS).max(1) as usize;
        probes.extend((least..most).step_by(stride).map(|value| CapProbe::AtMost(position, value)));
    }
    probes
}

impl CapProbe {
    /// `breach` is the role of the question whether a run breaks an assumption.
    pub fn property(self, cutoff: &Cutoff, lowering: &Lowering, breach: Role) -> Property {
        let cut = lowering.cut();
        let span = cut.span;
        let at_most = |position: usize, value| not(lowering.exceeds(&cutoff.caps[position], value), span);
        let (name, role, invariant) = match self {
            Self::WithinCap(position) => {
                ("within its cap", Role::Probe, at_most(position, cutoff.caps[position].value))
            }
            Self::NeverCut => ("never cut", breach, not(cut, span)),
            Self::AlwaysCut => ("always cut", Role::Remark, cut),
            Self::AtMost(position, value) => ("at most", Role::Remark, any(vec![cut, at_most(position, value)], span)),
        };
        let form = Form::Always(invariant);
        Property {
            name: name.to_owned(),
            text: name.to_owned(),
            bindings: Vec::new(),
            form,
            of_legitimacy: false,
            role,
        }
    }
}

/// Reads the probes' findings, and narrows the brackets by them.
pub fn read(probes: &[CapProbe], findings: Vec<Known>, brackets: &mut [Bracket]) -> Surveyed {
    let mut surveyed = Surveyed::default();
    for (&probe, known) in probes.iter().zip(findings) {
        match (probe, known.finding) {
            (CapProbe::WithinCap(position), Finding::Violated { .. }) => surveyed.passed.push(position),
            (CapProbe::WithinCap(_), Finding::Undecided(why)) => surveyed.stopped = Some(why),
            (CapProbe::NeverCut, Finding::Violated { .. }) => surveyed.assumptions = Assumptions::Broken,
            (CapProbe::NeverCut, Finding::Undecided(_)) => surveyed.assumptions = Assumptions::Unknown,
            (CapProbe::AlwaysCut, Finding::Holds) => surveyed.has_no_start = true,
            (CapProbe::AtMost(at, value), Finding::Holds) => brackets[at].most = brackets[at].most.min(value),
            (CapProbe::AtMost(at, value), Finding::Violated { .. }) => {
                brackets[at].least = brackets[at].least.max(value + 1);
            }
            (CapProbe::AtMost(..), Finding::Undecided(_)) => surveyed.lacks_threshold = true,
            (CapProbe::WithinCap(_) | CapProbe::NeverCut | CapProbe::AlwaysCut, _) => {}
        }
    }
    surveyed
}
