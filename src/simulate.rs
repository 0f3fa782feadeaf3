//! Random runs on one network.

use std::time::Instant;

use stabcheck_decide::error::or_limit;
use stabcheck_decide::failure::explain;
use stabcheck_decide::{Question, Result};
use stabcheck_hunt::{Costs, RunEnd, Sampling, Simulated, Violation, is_simulated};
use stabcheck_lang::Instance;
use stabcheck_lang::model::Property;
use stabcheck_network::Network;
use stabcheck_results::{Check, Covered, Reach, Sample, SampleEnd, Setting, Simulation};
use stabcheck_verdict::{Finding, Method, ReferenceLimit, Statistics};

/// A run is cut off after this many steps for each node, and no sooner than the least.
const STEPS_FOR_A_NODE: u64 = 1000;
const LEAST_STEPS: u64 = 100_000;
/// Without `legitimate` a run has no goal and may never end, so it is kept short enough to read.
const STEPS_WITHOUT_A_GOAL: u64 = 100;

pub fn simulate(
    question: &Question,
    network: &Network,
    seed: u64,
    runs: u64,
    max_steps: Option<u64>,
) -> Result<Simulation> {
    let started = Instant::now();
    let usual_limit = match question.protocol.legitimate {
        Some(_) => LEAST_STEPS.max(STEPS_FOR_A_NODE * network.nodes() as u64),
        None => STEPS_WITHOUT_A_GOAL,
    };
    let limit = max_steps.unwrap_or(usual_limit);
    let sampling = Sampling { seed, runs, max_steps: limit, record: runs == 1, compile: true };
    let setting = question.with_notes(left_out(question, is_simulated)).setting;
    question.resources.install(|budget| {
        let instance = question.instantiate(network)?;
        let simulated = stabcheck_hunt::simulate(&instance, &question.task(), &sampling, budget);
        let Simulated { samples, run, violation, stopped } =
            or_limit(simulated.map_err(|why| explain(question, why, &instance, budget)))?
                .unwrap_or_else(|stopped| Simulated { stopped: Some(stopped), ..Simulated::default() });
        Ok(Simulation {
            violation: violation.map(|violation| check_of(&setting, instance.clone(), violation)),
            setting,
            instance,
            seed,
            limit,
            samples: samples.into_iter().map(sample).collect(),
            run,
            stopped,
            seconds: started.elapsed().as_secs_f64(),
        })
    })
}

fn sample(sample: stabcheck_hunt::Sample) -> Sample {
    let Costs { steps, moves, rounds } = sample.costs;
    let end = match sample.end {
        RunEnd::Legitimate => SampleEnd::Legitimate,
        RunEnd::Terminal => SampleEnd::Terminal,
        RunEnd::StepLimit => SampleEnd::Limit,
        RunEnd::BrokenAssumption => SampleEnd::BrokeAssumption,
        RunEnd::Violation => SampleEnd::Violation,
    };
    Sample { steps, moves, rounds, end }
}

/// A note that names the properties which runs are not checked against, if there are any.
pub fn left_out(question: &Question, is_checked: fn(&Property) -> bool) -> Option<String> {
    let others = question.protocol.properties.iter().filter(|property| !is_checked(property));
    let names: Vec<_> = others.map(|property| property.name.as_str()).collect();
    (!names.is_empty()).then(|| format!("Not checked, since that takes a search: {}.", names.join(", ")))
}

/// A violation as `check` would report it. The other properties are undecided.
pub fn check_of(setting: &Setting, instance: Instance, violation: Violation) -> Check {
    let mut findings = vec![Finding::Undecided(ReferenceLimit::Sampled.into()); instance.protocol.properties.len()];
    let counterexample = Some(Box::new(violation.counterexample));
    findings[violation.property] = Finding::Violated { violations: None, counterexample };
    let statistics = Statistics { methods: vec![Method::Run; findings.len()], ..Statistics::default() };
    Check {
        setting: Setting { only_time: false, ..setting.clone() },
        instance,
        legitimate: None,
        findings,
        outlines: Vec::new(),
        quantities: Vec::new(),
        caveats: Vec::new(),
        reach: Reach::default(),
        covered: Covered::default(),
        statistics,
        seconds: 0.0,
    }
}
