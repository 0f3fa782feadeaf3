//! Deciding the properties on one network.

use std::time::Instant;

use stabcheck_lang::Instance;
use stabcheck_network::Network;
use stabcheck_reference::{QuantityValue, Unconfirmed};
use stabcheck_report::why_stopped;
use stabcheck_results::{Check, QuantityAtEnd, Reach};
use stabcheck_verdict::{Budget, Checked, Ending, Finding, ResourceLimit, Run};

use crate::decide::{Decided, Decider};
use crate::error::{Error, Result};
use crate::question::Question;
use crate::resources::{TOO_LARGE_A_TRACE, Wanted, trace_allowance};
use crate::unbounded::{Follower, is_finite};

impl Question {
    pub fn require_property(&self) -> Result<()> {
        if self.protocol.properties.is_empty() {
            let model = &self.setting.model;
            return Err(Error::input(format!("{model} has nothing to check"))
                .note("Declare `legitimate when ...` or a `property`, or write one in place with `--prove`."));
        }
        Ok(())
    }

    /// Every counterexample in the result was replayed by the reference interpreter.
    pub fn check(&self, network: &Network) -> Result<Check> {
        self.require_property()?;
        let started = Instant::now();
        self.resources.install(|budget| {
            let instance = self.instantiate(network)?;
            let (Decided { checked, stuck }, reach) = self.ask_engines(&instance, self.resources.wanted, budget)?;
            let Checked { legitimate, findings, statistics } = checked;
            let mut check = Check {
                setting: self.setting.clone(),
                instance,
                legitimate,
                findings,
                quantities: Vec::new(),
                caveats: Vec::new(),
                reach,
                covered: Default::default(),
                statistics,
                seconds: 0.0,
            };
            for (property, why) in stuck {
                let name = &self.protocol.properties[property].name;
                check.setting.notes.push(format!("A proof of {name} was tried too. {}", why_stopped(&why)));
            }
            check.setting.notes.extend(advice_on_bounds(&check));
            // A counterexample that the report cannot afford is not worth replaying.
            let mut room = trace_allowance(budget.memory);
            check.keep_traces(&mut room, TOO_LARGE_A_TRACE);
            let held = trace_allowance(budget.memory) - room;
            let budget = &budget.minus(held.min(budget.memory / 2).into());
            for (property, finding) in check.findings.iter_mut().enumerate() {
                check.setting.notes.extend(self.confirm(&check.instance, property, finding, budget)?);
            }
            check.quantities = self.quantities(&check.instance, &check.findings, budget);
            Ok(Check { seconds: started.elapsed().as_secs_f64(), ..check })
        })
    }

    /// Only the verdicts, for one instance of a sweep or for a model's probes.
    pub fn decide(&self, instance: &Instance, budget: &Budget) -> Result<(Checked, Reach)> {
        let (Decided { mut checked, .. }, reach) = self.ask_engines(instance, Wanted::Verdicts, budget)?;
        // A proof's violation rests on its counterexample alone, so that is replayed even where it is not shown.
        for (property, finding) in checked.findings.iter_mut().enumerate() {
            self.confirm(instance, property, finding, budget)?;
        }
        Ok((checked, reach))
    }

    /// The one place where an engine is asked about an instance's properties.
    fn ask_engines(&self, instance: &Instance, wanted: Wanted, budget: &Budget) -> Result<(Decided, Reach)> {
        // Probes have properties of their own, and so say nothing about the model's.
        let names =
            [&instance.protocol, &self.protocol].map(|it| Vec::from_iter(it.properties.iter().map(|it| &it.name)));
        let is_own = names[0] == names[1];
        let experience = (wanted == Wanted::Verdicts && is_own).then_some(&*self.experience);
        let decider = Decider { experience, ..self.decider(wanted, budget) };
        if is_finite(&instance.protocol) {
            return Ok((self.settle(&decider, instance)?, Reach::default()));
        }
        let follower = Follower::new(self, instance, decider);
        if is_own { follower.describing().decide() } else { follower.decide() }
    }

    /// The values of the quantities where each counterexample goes wrong.
    fn quantities(&self, instance: &Instance, findings: &[Finding], budget: &Budget) -> Vec<QuantityAtEnd> {
        let mut all = Vec::new();
        for (property, finding) in findings.iter().enumerate() {
            let Finding::Violated { counterexample: Some(found), .. } = finding else { continue };
            if !instance.protocol.properties[property].form.predicates().iter().any(|it| it.has_quantity()) {
                continue;
            }
            let Run { start, steps } = &found.run;
            let at = found.run.after(steps.len().saturating_sub((found.ending == Ending::Step).into()));
            let values = stabcheck_reference::quantities(instance, &self.task(), property, &found.binding, at, budget);
            all.extend(values.into_iter().flatten().map(|QuantityValue { span, locals, value, run }| {
                let continued = |more: Run| Run { start: start.clone(), steps: [steps.clone(), more.steps].concat() };
                let run = run.filter(|_| found.ending == Ending::Configuration).map(continued);
                QuantityAtEnd { property, span, locals, value, run }
            }));
        }
        all
    }

    /// Replays a finding's counterexample. One that cannot be replayed within the budget is
    /// dropped, and the note that comes back says so.
    fn confirm(
        &self,
        instance: &Instance,
        property: usize,
        finding: &mut Finding,
        budget: &Budget,
    ) -> Result<Option<String>> {
        let Finding::Violated { counterexample: shown @ Some(_), .. } = finding else { return Ok(None) };
        let name = &instance.protocol.properties[property].name;
        let replay =
            |counterexample| stabcheck_reference::replay(instance, &self.task(), property, counterexample, budget);
        match shown.as_deref().map(replay) {
            Some(Err(Unconfirmed::ResourceLimit(stopped))) => {
                *shown = None;
                let why = why_stopped(&stopped);
                Ok(Some(format!("The counterexample to {name} is not shown, since it could not be replayed: {why}")))
            }
            Some(Err(Unconfirmed::Rejected(why))) => {
                Err(Error::internal(format!("the counterexample to {name} does not replay: {why}")))
            }
            _ => Ok(None),
        }
    }
}

/// A proof cannot show that numbers stay small, so a budget that ran out may have gone into only that.
fn advice_on_bounds(check: &Check) -> Option<String> {
    let protocol = &check.instance.protocol;
    let name = &protocol.variables.iter().find(|variable| variable.floor.is_some())?.name;
    let is_spent =
        |it: &Finding| matches!(it, Finding::Undecided(ResourceLimit::Memory { .. } | ResourceLimit::TimedOut));
    (protocol.assumed.is_empty() && check.findings.iter().any(is_spent)).then(|| {
        format!("It takes a search to find how far `{name}` goes. With `assume {name} <= ...`, a proof may be enough.")
    })
}
