//! What a user looked for or steered by hand, while designing a protocol.

use stabcheck_lang::model::{Expr, ExprKind, Form};
use stabcheck_lang::{Configuration, Instance, Protocol};
use stabcheck_verdict::{Finding, ResourceLimit, Run};

use crate::{Check, Setting, Status, Verdict};

/// A run that the user has chosen step by step. A step without moves is a fault.
#[derive(Clone, Debug)]
pub struct Exploration {
    pub setting: Setting,
    pub instance: Instance,
    pub run: Run,
}

/// Whether a configuration that satisfies a predicate can be reached.
#[derive(Clone, Debug)]
pub struct Found {
    pub predicate: String,
    /// Its one property says that the predicate is always false.
    pub check: Check,
    /// Present if they were all asked for, and there is one.
    pub matches: Option<Matches>,
}

/// The reachable configurations of one instance that satisfy a predicate, nearest to the starts first.
#[derive(Clone, Debug, Default)]
pub struct Matches {
    pub configurations: Vec<Configuration>,
    /// Why there may be more.
    pub stopped: Option<ResourceLimit>,
}

impl Found {
    /// The `P` of a protocol whose first property is `always not (P)`.
    pub fn predicate_of(protocol: &Protocol) -> Option<&Expr> {
        let Form::Always(Expr { kind: ExprKind::Not(predicate), .. }) = &protocol.properties.first()?.form else {
            return None;
        };
        Some(predicate)
    }

    /// Nothing, if that is undecided.
    pub fn is_reachable(&self) -> Option<bool> {
        match self.check.verdict() {
            Verdict::Violated => Some(true),
            Verdict::Holds => Some(false),
            Verdict::Undecided => None,
        }
    }

    /// From a start to such a configuration.
    pub fn run(&self) -> Option<&Run> {
        let Finding::Violated { counterexample, .. } = self.check.findings.first()? else { return None };
        Some(&counterexample.as_ref()?.run)
    }

    /// Why it is undecided, or why the list may not be whole.
    pub fn stopped(&self) -> Option<&ResourceLimit> {
        self.check.stopped().or(self.matches.as_ref().and_then(|matches| matches.stopped.as_ref()))
    }

    /// The claim that is judged is that there is such a configuration.
    pub fn status(&self) -> Status {
        Status::Verdict(match self.is_reachable() {
            Some(true) => Verdict::unless_undecided(self.stopped().is_some()),
            Some(false) => Verdict::Violated,
            None => Verdict::Undecided,
        })
    }
}
