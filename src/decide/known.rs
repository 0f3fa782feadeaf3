//! What the search and the proof have found between them.

use dashu_int::UBig;
use stabcheck_lang::Instance;
use stabcheck_verdict::{Checked, Finding, Method, Reason, ResourceLimit, Statistics};

pub struct Decided {
    pub checked: Checked,
    /// For each property that neither way could decide, why the proof could not. Its finding has the search's reason.
    pub stuck: Vec<(usize, ResourceLimit)>,
}

impl From<Checked> for Decided {
    fn from(checked: Checked) -> Self {
        Self { checked, stuck: Vec::new() }
    }
}

pub struct Known {
    pub legitimate: Option<UBig>,
    properties: Vec<Tried>,
    statistics: Statistics,
}

/// What each way made of one property; `None` where it was not tried.
#[derive(Clone, Default)]
struct Tried {
    searched: Option<Finding>,
    proved: Option<(Finding, Method)>,
}

impl Known {
    pub fn nothing(instance: &Instance) -> Self {
        let properties = vec![Tried::default(); instance.protocol.properties.len()];
        Self { legitimate: None, properties, statistics: Statistics::default() }
    }

    fn findings(&self, property: usize) -> impl Iterator<Item = &Finding> {
        let Tried { searched, proved } = &self.properties[property];
        searched.iter().chain(proved.iter().map(|(finding, _)| finding))
    }

    pub fn is_open(&self, property: usize) -> bool {
        self.findings(property).all(|finding| matches!(finding, Finding::Undecided(_)))
    }

    pub fn is_violated(&self, property: usize) -> bool {
        self.findings(property).any(|finding| matches!(finding, Finding::Violated { .. }))
    }

    pub fn add_searched(&mut self, properties: &[usize], Checked { legitimate, findings, statistics }: Checked) {
        self.legitimate = self.legitimate.take().or(legitimate);
        self.statistics = statistics;
        properties.iter().zip(findings).for_each(|(&property, found)| self.properties[property].searched = Some(found));
    }

    pub fn add_proved(&mut self, properties: &[usize], Checked { legitimate, findings, statistics }: Checked) {
        self.legitimate = self.legitimate.take().or(legitimate);
        for (position, (&property, found)) in properties.iter().zip(findings).enumerate() {
            let method = statistics.methods.get(position).copied().unwrap_or(Method::Search);
            self.properties[property].proved = Some((found, method));
        }
    }
}

impl From<Known> for Decided {
    fn from(Known { legitimate, properties, statistics }: Known) -> Self {
        let mut stuck = Vec::new();
        let conclude = |(property, Tried { searched, proved }): (usize, Tried)| match (searched, proved) {
            (None, None) => (
                Finding::Undecided(ResourceLimit::GaveUp(Reason::Other("it was not tried".to_owned()))),
                Method::Search,
            ),
            (Some(Finding::Undecided(spent)), Some((Finding::Undecided(why), _))) => {
                stuck.extend((matches!(why, ResourceLimit::GaveUp(_)) && why != spent).then_some((property, why)));
                (Finding::Undecided(spent), Method::Search)
            }
            (Some(searched), None | Some((Finding::Undecided(_), _))) => (searched, Method::Search),
            (None | Some(Finding::Undecided(_)), Some(proved))
            | (Some(Finding::Holds), Some(proved @ (Finding::Holds, _))) => proved,
            (
                Some(Finding::Violated { violations, counterexample: shortest }),
                Some((Finding::Violated { counterexample, .. }, method)),
            ) => (Finding::Violated { violations, counterexample: shortest.or(counterexample) }, method),
            (Some(Finding::Holds), Some((Finding::Violated { .. }, _)))
            | (Some(Finding::Violated { .. }), Some((Finding::Holds, _))) => {
                panic!("the search and the proof disagree on property {property}")
            }
        };
        let (findings, methods) = properties.into_iter().enumerate().map(conclude).unzip();
        Self { checked: Checked { legitimate, findings, statistics: Statistics { methods, ..statistics } }, stuck }
    }
}
