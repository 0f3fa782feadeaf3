//! A hunt, reported as a sweep would be: for a violation, or for the longest runs.

use std::time::Instant;

use stabcheck_decide::failure::explain;
use stabcheck_decide::measure::{Measuring, WrittenBound, about_stabilization, limit, with_bounds};
use stabcheck_decide::question::fails;
use stabcheck_decide::{Error, Question, Result};
use stabcheck_hunt::{
    Catch, Hunted, Hunter, Longest, ModelFails, Objective, Record, Territory, admit_long_runs, admit_starts, guess,
    is_checkable,
};
use stabcheck_lang::model::Form;
use stabcheck_network::Network;
use stabcheck_results::{
    ClaimedBound, Coverage, Covered, Extent, Hunt, Listed, Measure, MeasureSweep, Setting, Size, Starts, Sweep, Tally,
    Tightest, Verdict, WorstOfSize,
};
use stabcheck_verdict::{Measured, NoAnswer, ReferenceLimit, ResourceLimit, Statistics, Unit, Value};

use crate::simulate::{check_of, left_out};

pub fn violation(question: &Question, territory: &Territory, seed: u64) -> Result<Sweep> {
    let started = Instant::now();
    let properties = &question.protocol.properties;
    let hunted_properties: Vec<_> = (0..properties.len()).filter(|&at| is_checkable(&properties[at])).collect();
    if hunted_properties.is_empty() {
        let model = &question.setting.model;
        return Err(Error::input(format!("{model} has no property that a run can be checked against"))
            .note("`stable`, `faults` and quantities take a search. For a bound on a time, use `--bound`."));
    }
    admit_starts(&question.protocol).map_err(Error::input)?;
    let question = &question.with_notes(left_out(question, is_checkable));
    let mut hunted = run(question, territory, seed, |hunter| hunter.violation(&hunted_properties))?;
    require_some_network(question, &hunted)?;

    let violated = hunted.catch.as_ref().map(|catch| catch.violation.property);
    let found_on = hunted.catch.as_ref().map(|catch| catch.first_network.nodes());
    let tally = |(position, name)| Tally { name, holding: 0, violating: (violated == Some(position)).into() };
    let size = |(&nodes, &attempts): (&usize, &u64)| {
        let violating = u64::from(found_on == Some(nodes));
        Size {
            nodes,
            graphs: attempts,
            instances: attempts,
            violating,
            undecided: attempts - violating,
            ..Size::default()
        }
    };
    let listed = |catch: &Catch| Listed {
        network: catch.instance.network.clone(),
        properties: vec![properties[catch.violation.property].name.clone()],
        reason: None,
    };
    Ok(Sweep {
        setting: question.setting.clone(),
        coverage: coverage(question, territory, seed, &hunted, Vec::new()),
        properties: question.property_names().into_iter().enumerate().map(tally).collect(),
        sizes: hunted.attempts.iter().map(size).collect(),
        violating: hunted.catch.iter().map(listed).collect(),
        first_violation: hunted.catch.take().map(|catch| check_of(&question.setting, catch.instance, catch.violation)),
        undecided: unattacked(&hunted, &question.property_names()),
        stopped: interruption(question),
        seconds: started.elapsed().as_secs_f64(),
        ..Sweep::default()
    })
}

pub fn longest(question: &Question, territory: &Territory, seed: u64, measuring: &Measuring) -> Result<MeasureSweep> {
    let started = Instant::now();
    let asked = with_bounds(question, &measuring.bounds)?;
    let properties = &asked.protocol.properties;
    let target = properties.iter().enumerate().find_map(|(position, property)| match &property.form {
        Form::Converges(goal) => Some((position, goal)),
        _ => None,
    });
    let (convergence, goal) = target.expect("a time is measured until a target");
    admit_long_runs(&asked.protocol, &asked.task(), goal).map_err(Error::input)?;
    let mut objectives =
        Vec::from_iter(measuring.costs.iter().map(|&unit| Objective { unit, limit: None, is_strict: false }));
    for (bound, limit) in measuring.bounds.iter().zip(properties.iter().filter_map(limit)) {
        objectives.push(Objective { unit: bound.unit, limit: Some(limit), is_strict: bound.is_strict });
    }
    let Longest { mut hunted, sizes, records } =
        run(&asked, territory, seed, |hunter| hunter.longest(convergence, &objectives))?;
    require_some_network(question, &hunted)?;

    let setting = &question.setting;
    let (of_costs, of_bounds) = records.split_at(measuring.costs.len());
    let mut guesses = Vec::new();
    let mut costs = Vec::new();
    for (&unit, records) in measuring.costs.iter().zip(of_costs) {
        guesses.extend(guess_from(records).map(|formula| (unit, formula)));
        let row = |(&nodes, record): (&usize, &Option<Record>)| {
            let graphs = hunted.attempts[&nodes];
            let worst = record.as_ref().map(|record| measure_of(setting, unit, record));
            WorstOfSize { nodes, graphs, undecided: graphs, worst }
        };
        costs.push((unit, sizes.iter().zip(records).map(row).collect()));
    }
    let (unit, sizes) = costs.remove(0);
    let coverage = coverage(question, territory, seed, &hunted, guesses);
    let mut violation = None;
    if let Some(Catch { instance, violation: found, .. }) = hunted.catch.take() {
        // The counterexample must replay from its own report, which has no bounds among its properties.
        let stabilization = about_stabilization(question)?;
        let instance =
            stabilization.with_resources(question.resources.with_grace_period()).instantiate(&instance.network)?;
        violation = Some(Box::new(check_of(&stabilization.setting, instance, found)));
    }
    Ok(MeasureSweep {
        setting: setting.clone(),
        coverage,
        unit,
        sizes,
        other_costs: costs,
        bounds: measuring
            .bounds
            .iter()
            .zip(of_bounds)
            .map(|(bound, records)| claimed(setting, bound, records))
            .collect(),
        violation,
        undecided: unattacked(&hunted, &[]),
        stopped: interruption(question),
        from_journal: 0,
        seconds: started.elapsed().as_secs_f64(),
    })
}

fn run<T: Send>(
    question: &Question,
    territory: &Territory,
    seed: u64,
    hunt: impl FnOnce(&Hunter) -> Result<T, ModelFails> + Send,
) -> Result<T> {
    question.resources.set_status("hunting");
    question.resources.install(|budget| {
        let Question { protocol, setting, .. } = question;
        let territory = territory.clone();
        let hunter =
            Hunter { protocol, task: question.task(), territory, force: setting.force, seed, rounds: u64::MAX, budget };
        hunt(&hunter).map_err(|failure| match failure {
            ModelFails::OnNetwork(failure) => fails(failure, protocol, None),
            ModelFails::InConfiguration(instance, configuration) => {
                let budget = question.resources.with_grace_period().budget;
                explain(question, NoAnswer::ModelError(configuration), &instance, &budget)
            }
        })
    })
}

fn require_some_network(question: &Question, hunted: &Hunted) -> Result<()> {
    if hunted.attempts.is_empty() && hunted.unattacked.is_empty() && question.resources.stopped().is_none() {
        let Question { setting, protocol, .. } = question;
        return Err(Error::network("there is no network to hunt on").note(format!(
            "None that was drawn is in the family of {}, which is {}, and meets its `requires`.",
            setting.model, protocol.family
        )));
    }
    Ok(())
}

/// A hunt is meant to end when its time is up.
fn interruption(question: &Question) -> Option<ResourceLimit> {
    question.resources.stopped().filter(|stopped| *stopped != ResourceLimit::TimedOut)
}

fn coverage(
    question: &Question,
    territory: &Territory,
    seed: u64,
    hunted: &Hunted,
    guesses: Vec<(Unit, String)>,
) -> Coverage {
    let protocol = &question.protocol;
    let extent = |network: &Network, steps| Extent {
        nodes: network.nodes(),
        edges: network.edge_count_in(protocol.family),
        steps,
    };
    let shrunk_from = hunted.catch.as_ref().and_then(|catch| {
        let first = extent(&catch.first_network, catch.first_steps);
        (extent(&catch.instance.network, catch.violation.steps()) < first).then_some(first)
    });
    Coverage {
        family: if let Territory::Sizes(family, _) = territory { Some(*family) } else { None },
        has_direction: protocol.family.is_reversible(),
        starts: Starts::of(protocol),
        assumptions: protocol.assumptions.clone(),
        hunt: Some(Hunt { seed, shrunk_from, guesses }),
        ..Coverage::default()
    }
}

fn unattacked(hunted: &Hunted, properties: &[String]) -> Vec<Listed> {
    let listed = |(network, why): &(Network, ResourceLimit)| Listed {
        network: network.clone(),
        properties: properties.to_vec(),
        reason: Some(why.to_string()),
    };
    hunted.unattacked.iter().map(listed).collect()
}

fn guess_from(records: &[Option<Record>]) -> Option<String> {
    let mut points = Vec::new();
    for Record { instance, found, .. } in records.iter().flatten() {
        if found.is_endless {
            return None;
        }
        points.push((instance.network.nodes(), found.cost));
    }
    guess(&points)
}

/// A run bounds the worst time only from below.
fn time_of(record: &Record) -> Value {
    if record.found.is_endless { Value::Infinite } else { Value::Between(record.found.cost as f64, f64::INFINITY) }
}

fn measure_of(setting: &Setting, unit: Unit, record: &Record) -> Measure {
    let run = &record.found.run;
    let measured = Measured {
        worst: time_of(record),
        worst_start: run.start.clone(),
        longest_run: (!record.found.is_endless).then(|| run.clone()),
        mean: Value::Between(0.0, f64::INFINITY),
        histogram: Vec::new(),
        statistics: Statistics::default(),
    };
    Measure {
        setting: setting.clone(),
        instance: record.instance.clone(),
        unit,
        outcome: Ok(measured),
        open: (!record.found.is_endless).then(|| ReferenceLimit::Sampled.into()),
        violation: None,
        covered: Covered::default(),
        seconds: 0.0,
    }
}

fn claimed(setting: &Setting, bound: &WrittenBound, records: &[Option<Record>]) -> ClaimedBound {
    let verdict = |record: &Record| bound.verdict(&time_of(record), &record.limit);
    let tightest = |record: &Record| Tightest {
        network: record.instance.network.clone(),
        time: time_of(record),
        limit: record.limit.clone(),
        verdict: verdict(record),
    };
    let breaking = records.iter().flatten().find(|record| verdict(record) == Verdict::Violated);
    ClaimedBound {
        text: bound.to_string(),
        unit: bound.unit,
        is_strict: bound.is_strict,
        limit: bound.limit.clone(),
        tightest: records.iter().map(|record| record.as_ref().map(tightest)).collect(),
        violation: breaking.map(|record| measure_of(setting, bound.unit, record)),
    }
}
