//! What the methods have found between them.

use dashu_int::UBig;
use stabcheck_verdict::outline::Outline;
use stabcheck_verdict::{Checked, DecidingLimit, Finding, Method, Reason, ResourceLimit, Statistics};

pub struct Findings {
    pub legitimate: Option<UBig>,
    /// In the protocol's order.
    pub properties: Vec<Known>,
    /// Its methods are left to [`Findings::into_checked`].
    statistics: Statistics,
}

/// What is known of one property.
#[derive(Clone)]
pub struct Known {
    pub finding: Finding,
    pub method: Method,
    /// Where proofs got stuck, beside the reason that the finding gives.
    pub stuck: Vec<ResourceLimit>,
    /// Of its proof by stairs, or of as much as that came to.
    pub outline: Option<Outline>,
}

/// How much a reason for giving up tells the user. A property keeps its most telling one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    Untried,
    OutOfEffort,
    StuckProof,
    TooLarge,
    /// Whatever else went wrong, more time might have settled it.
    Stopped,
}

impl Findings {
    pub fn open(properties: usize) -> Self {
        Self::undecided(properties, DecidingLimit::NoMethod.into())
    }

    pub fn undecided(properties: usize, why: ResourceLimit) -> Self {
        Self {
            legitimate: None,
            properties: vec![Known::undecided(why); properties],
            statistics: Statistics::default(),
        }
    }

    pub fn is_open(&self, property: usize) -> bool {
        matches!(self.properties[property].finding, Finding::Undecided(_))
    }

    pub fn is_violated(&self, property: usize) -> bool {
        matches!(self.properties[property].finding, Finding::Violated { .. })
    }

    /// The properties that are known to hold, which any method may use as lemmas.
    pub fn holding(&self) -> Vec<usize> {
        (0..self.properties.len()).filter(|&property| self.properties[property].finding == Finding::Holds).collect()
    }

    /// The states of the largest space that was searched.
    pub fn explored(&self) -> u64 {
        self.statistics.explored
    }

    /// Takes in what was found of these properties, in their order.
    pub fn merge(&mut self, properties: &[usize], found: Self) {
        self.legitimate = self.legitimate.take().or(found.legitimate);
        if found.statistics.explored >= self.statistics.explored {
            self.statistics = found.statistics;
        }
        for (&property, known) in properties.iter().zip(found.properties) {
            self.properties[property].merge(known);
        }
    }

    /// Leaves these properties undecided for this reason, unless more is known of them.
    pub fn give_up(&mut self, properties: &[usize], why: &ResourceLimit) {
        self.merge(properties, Self::undecided(properties.len(), why.clone()));
    }

    pub fn into_checked(self) -> Checked {
        let methods = self.properties.iter().map(|known| known.method).collect();
        let findings = self.properties.into_iter().map(|known| known.finding).collect();
        Checked { legitimate: self.legitimate, findings, statistics: Statistics { methods, ..self.statistics } }
    }
}

impl From<Checked> for Findings {
    fn from(Checked { legitimate, findings, statistics }: Checked) -> Self {
        let mut properties = Vec::new();
        for (position, finding) in findings.into_iter().enumerate() {
            let method = statistics.methods.get(position).copied().unwrap_or(Method::Search);
            properties.push(Known::by(method, finding));
        }
        Self { legitimate, properties, statistics }
    }
}

impl Known {
    pub fn undecided(why: ResourceLimit) -> Self {
        Self::by(Method::Search, Finding::Undecided(why))
    }

    pub fn by(method: Method, finding: Finding) -> Self {
        Self { finding, method, stuck: Vec::new(), outline: None }
    }

    fn merge(&mut self, later: Self) {
        match (&mut self.finding, later.finding) {
            (Finding::Undecided(earlier), Finding::Undecided(mut other)) => {
                if weight(&other) >= weight(earlier) {
                    std::mem::swap(earlier, &mut other);
                }
                self.outline = later.outline.or(self.outline.take());
                for why in later.stuck.into_iter().chain([other]) {
                    if weight(&why) == Weight::StuckProof && why != *earlier && !self.stuck.contains(&why) {
                        self.stuck.push(why);
                    }
                }
            }
            (Finding::Undecided(_), finding) => *self = Self { finding, ..later },
            (_, Finding::Undecided(_)) | (Finding::Holds, Finding::Holds) => {}
            (
                Finding::Violated { violations, counterexample },
                Finding::Violated { violations: count, counterexample: found },
            ) => {
                // A method that counts has seen every violation, so its counterexample is a shortest one.
                if found.is_some() && (count.is_some() || counterexample.is_none()) {
                    *counterexample = found;
                }
                *violations = count.or(violations.take());
            }
            (Finding::Holds, Finding::Violated { .. }) | (Finding::Violated { .. }, Finding::Holds) => {
                panic!("{:?} and {:?} disagree on a property", self.method, later.method)
            }
        }
    }
}

fn weight(why: &ResourceLimit) -> Weight {
    match why {
        ResourceLimit::GaveUp(Reason::Deciding(DecidingLimit::NoMethod)) => Weight::Untried,
        ResourceLimit::GaveUp(Reason::OutOfEffort) => Weight::OutOfEffort,
        ResourceLimit::GaveUp(Reason::Proof(_) | Reason::Pruning(_) | Reason::Stairs(_)) => Weight::StuckProof,
        ResourceLimit::GaveUp(_) | ResourceLimit::Memory { .. } => Weight::TooLarge,
        ResourceLimit::TimedOut | ResourceLimit::Cancelled => Weight::Stopped,
    }
}
