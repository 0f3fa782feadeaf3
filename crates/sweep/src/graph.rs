//! `check` and `measure` on every instance of one graph.
//!
//! The listed instance comes first, with all the threads. The others are then swept, and the report stays that of
//! one instance: the first that violates a property, or the slowest, or else the listed one.

use std::time::{Duration, Instant};

use stabcheck_decide::check::check;
use stabcheck_decide::error::or_limit;
use stabcheck_decide::graph::{Graph, MOST_INSTANCES};
use stabcheck_decide::measure::{Company, Measuring, with_bounds};
use stabcheck_decide::{Question, Resources, Result, vacuity};
use stabcheck_network::Part;
use stabcheck_results::{Check, Coverage, Covered, Measure, MeasureSweep, Reach, Starts, Verdict};
use stabcheck_verdict::{Budget, DecidingLimit, Finding, Measurement, Reason, ResourceLimit};

use crate::learnt::Time;
use crate::plan::{InstanceCheck, SweepResults, run_job};
use crate::queue::{InstanceStream, JobQueue, QueuedGraph, SweepEnd};
use crate::record::{Answer, GraphRecord, Place, Totals};
use crate::status::Census;
use crate::{times, verdicts, workers};

/// Where there are too many instances, one in so many of the first is tried, in case it shows a violation.
const SAMPLE_STRIDE: usize = 100;
/// That sample can decide nothing else, so it gets no longer than this.
const SAMPLE_TIME: Duration = Duration::from_secs(2);

pub fn check_graph(question: &Question, graph: &Graph) -> Result<Check> {
    let started = Instant::now();
    let mut listed = check(question, &graph.listed)?;
    let mut unmet = vacuity::unmet(question, &listed)?;
    let Some(open) = open_parts(question, graph) else {
        listed.caveats = vacuity::caveats(&unmet);
        return Ok(listed);
    };
    listed.covered = Covered { tried: 1, total: None, open };
    if listed.verdict() == Verdict::Violated {
        return Ok(listed);
    }
    // What stopped one instance would stop the others too.
    if let Some(limit) = listed.findings.iter().find_map(limit_of_method) {
        return Ok(leave_open(listed, |_| Some(limit.clone())));
    }

    let others = sweep_others(question, graph, question.property_names(), verdicts::instance_check(unmet.clone()))?;
    let Others { mut summary, stopped, covered } = others;
    let mut check = match summary.violating.first() {
        Some(violating) => match verdicts::witness(question, &violating.network)? {
            Some(check) => check,
            None => leave_open(listed, |_| Some(DecidingLimit::NotReplayed.into())),
        },
        None => {
            let reach = verdicts::reach(question, summary.take_learnt());
            if stopped.is_some() || !summary.undecided.is_empty() {
                unmet.clear();
            }
            listed.caveats = vacuity::caveats(summary.unmet.iter().flatten().filter_map(|&at| unmet.get(at)));
            join_reach(&mut listed, reach, stopped.is_none());
            leave_open(listed, |name| stopped.clone().or_else(|| doubt(&summary, name)))
        }
    };
    check.covered = covered;
    check.seconds = started.elapsed().as_secs_f64();
    Ok(check)
}

/// Why a finding is undecided, unless that lies in what this instance's runs do.
fn limit_of_method(finding: &Finding) -> Option<ResourceLimit> {
    use DecidingLimit::{AssumptionBroken, AssumptionUnproved, Grows, RunsAreCut};
    match finding {
        Finding::Undecided(ResourceLimit::GaveUp(Reason::Deciding(
            AssumptionBroken(_) | AssumptionUnproved(_) | Grows(_) | RunsAreCut(_),
        ))) => None,
        Finding::Undecided(limit) => Some(limit.clone()),
        Finding::Holds | Finding::Violated { .. } => None,
    }
}

/// Takes back each "holds" for which there is a reason to doubt it of the other instances.
fn leave_open(mut check: Check, doubt: impl Fn(&str) -> Option<ResourceLimit>) -> Check {
    for (property, finding) in check.instance.protocol.properties.iter().zip(&mut check.findings) {
        if let (Finding::Holds, Some(why)) = (&*finding, doubt(&property.name)) {
            *finding = Finding::Undecided(why);
            check.reach.largest.clear();
        }
    }
    check
}

/// Why a property is not known to hold on all the instances of a sweep that came to its end.
fn doubt(summary: &Totals, name: &str) -> Option<ResourceLimit> {
    let tally = summary.tallies.iter().find(|tally| tally.name == name)?;
    if tally.holding == summary.total(|size| size.graphs) {
        return None;
    }
    let own = summary.undecided.iter().find(|listed| listed.properties.iter().any(|it| it == name));
    let listed = own.or(summary.undecided.first())?;
    let why = listed.reason.as_deref().unwrap_or_default();
    Some(DecidingLimit::Recorded(format!("on {}: {why}", listed.network.arguments())).into())
}

fn join_reach(listed: &mut Check, others: Reach, has_all: bool) {
    let is_settled_here = listed.verdict() == Verdict::Holds || listed.reach.holds_within;
    let reach = &mut listed.reach;
    let is_settled_there = others.holds_within || (others.conditions.is_empty() && !others.grows);
    if reach.conditions.is_empty() {
        reach.conditions = others.conditions;
    }
    reach.holds_within = !reach.conditions.is_empty() && has_all && is_settled_here && is_settled_there;
    reach.grows |= others.grows;
    reach.largest.retain(|name, _| others.largest.contains_key(name));
    for (name, largest) in &mut reach.largest {
        *largest = others.largest[name].max(*largest);
    }
}

/// One time, on the slowest instance.
pub fn measure_graph(question: &Question, graph: &Graph, measurement: Measurement) -> Result<Measure> {
    let Measurement { unit, precision, exact } = measurement;
    let measuring = Measuring { costs: vec![unit], bounds: Vec::new(), precision, exact };
    let (table, reach) = times_of(question, graph, &measuring)?;
    let unfinished = table.undecided.first().and_then(|listed| listed.reason.clone());
    let stopped = table.stopped.or(unfinished.map(|why| DecidingLimit::Recorded(why).into()));
    let mut measure = match table.sizes.into_iter().find_map(|size| size.worst) {
        Some(worst) => Measure { open: worst.open.or(stopped), ..worst },
        None => Measure {
            setting: table.setting,
            instance: question.instantiate(&graph.listed)?,
            unit,
            outcome: Err(stopped.unwrap_or(DecidingLimit::NoMethod.into())),
            open: None,
            violation: None,
            covered: Covered::default(),
            seconds: 0.0,
        },
    };
    let largest = reach.largest.iter().map(|(name, value)| format!("`{name}` goes up to {value}, and no further."));
    measure.setting.notes.extend(largest);
    Ok(Measure { violation: table.violation, covered: table.coverage.covered, seconds: table.seconds, ..measure })
}

/// The table of several costs, or of bounds, for one graph.
pub fn measure_table(question: &Question, graph: &Graph, measuring: &Measuring) -> Result<MeasureSweep> {
    times_of(question, graph, measuring).map(|(table, _)| table)
}

fn times_of(question: &Question, graph: &Graph, measuring: &Measuring) -> Result<(MeasureSweep, Reach)> {
    let started = Instant::now();
    let asked = with_bounds(question, &measuring.bounds)?;
    let listed = asked.resources.install(|budget| {
        times::answer(&asked, &asked.instantiate(&graph.listed)?, measuring, |_| Company::Alone, budget)
    });
    let listed = or_limit(listed)?.unwrap_or_else(|why| Answer::undecided(why, 1));
    let mut stopped = listed.stopped.clone();
    let is_settled = stopped.is_some() || listed.settles_graph();
    let mut record = GraphRecord::new(place(graph));
    record.add(graph.listed.clone(), listed);
    let mut summary = Totals::new(std::iter::empty());
    summary.add(record);

    let mut covered = Covered::default();
    if let Some(open) = open_parts(&asked, graph) {
        covered = Covered { tried: 1, total: None, open };
        if !is_settled {
            let others = sweep_others(&asked, graph, vec![String::new()], times::instance_check(measuring))?;
            let lacks_some = others.stopped.is_some() || !others.summary.undecided.is_empty();
            summary.add_instances(others.summary);
            if lacks_some {
                summary.learnt.values_mut().flat_map(|learnt| &mut learnt.times).for_each(Time::drop_upper_end);
            }
            stopped = others.stopped;
            covered = others.covered;
        }
    }
    let largest = summary.learnt.values().flat_map(|learnt| learnt.largest.clone()).collect();
    let reach = if stopped.is_none() { Reach { largest, ..Reach::default() } } else { Reach::default() };
    let coverage = Coverage {
        only: Some(graph.listed.clone()),
        covered,
        assumptions: question.protocol.assumptions.clone(),
        starts: Starts::of(&question.protocol),
        ..Coverage::default()
    };
    let results = SweepResults { setting: question.setting.clone(), summary, stopped };
    Ok((times::report(question, results, coverage, measuring, started)?, reach))
}

/// The parts in which the instances differ, unless there is only one.
fn open_parts(question: &Question, graph: &Graph) -> Option<Vec<Part>> {
    if graph.open.is_empty() {
        return None;
    }
    let mut instances = graph.instances(question);
    instances.nth(1).map(|_| instances.visible_parts())
}

fn place(graph: &Graph) -> Place {
    Place { nodes: graph.listed.nodes(), ..Place::default() }
}

/// What was found on the instances other than the listed one.
struct Others {
    summary: Totals,
    /// Why not all were tried, unless one of them settled the question.
    stopped: Option<ResourceLimit>,
    covered: Covered,
}

fn sweep_others(question: &Question, graph: &Graph, properties: Vec<String>, check: InstanceCheck) -> Result<Others> {
    let open = graph.instances(question).visible_parts();
    let mut total = 0;
    let mut has_listed = false;
    for network in graph.instances(question).take(MOST_INSTANCES as usize + 1) {
        question.resources.check_cancelled()?;
        has_listed |= network == graph.listed;
        total += 1;
    }
    let is_sample = total > MOST_INSTANCES;
    let mut resources = question.resources.for_sweep();
    if is_sample {
        let deadline = resources.budget.deadline.into_iter().chain([Instant::now() + SAMPLE_TIME]).min();
        resources.budget = Budget { deadline, ..resources.budget };
    }
    let listed = graph.listed.clone();
    let networks =
        graph.instances(question).take(MOST_INSTANCES as usize).step_by(if is_sample { SAMPLE_STRIDE } else { 1 });
    let others = networks.filter(move |network| *network != listed);
    let (summary, end, answered) = work_through(question, &resources, graph, Box::new(others), properties, check)?;

    let is_settled = !summary.violating.is_empty() || summary.learnt.values().any(|learnt| learnt.settles_graph());
    let counted = summary.total(|size| size.instances);
    let mut covered = Covered { tried: (1 + counted).min(total), total: (!is_sample).then_some(total), open };
    let stopped = if is_settled {
        None
    } else if is_sample && question.resources.stopped().is_none() {
        covered.tried = 1 + answered;
        let flags = fixing_flags(&covered.open);
        Some(DecidingLimit::TooManyInstances { tried: covered.tried, limit: MOST_INSTANCES, flags }.into())
    } else if end.is_some() {
        covered.tried = (1 + answered).min(total);
        end
    } else {
        // Those that fail the model's `requires`, or have no start, are none of its instances.
        covered.tried = counted + u64::from(has_listed);
        covered.total = Some(covered.tried);
        None
    };
    Ok(Others { summary, stopped, covered })
}

/// The summary, the limit that ended the work if one did, and how many instances were answered.
fn work_through(
    question: &Question,
    resources: &Resources,
    graph: &Graph,
    networks: InstanceStream,
    properties: Vec<String>,
    check: InstanceCheck,
) -> Result<(Totals, Option<ResourceLimit>, u64)> {
    let entry = QueuedGraph { record: GraphRecord::new(place(graph)), instances: Some(networks), ends_size: true };
    // Such an instance has no run, as where the root would be Byzantine and `init` forbids that.
    let check: InstanceCheck = Box::new(move |question, instance, budget| match check(question, instance, budget) {
        Err(error) if error.is_for_lack_of_starts() => Ok(Answer::excluded()),
        answer => answer,
    });
    let job = run_job(question.with_resources(resources.clone()), properties.len(), check);
    let keep_going = false;
    let queue = JobQueue::new(Totals::new(properties.into_iter()), resources.threads, keep_going, None);
    let counted = Box::new(graph.instances(question).take(MOST_INSTANCES as usize)) as InstanceStream;
    let status = Census::new(Some(1), Some(Box::new(std::iter::once(counted))));
    workers::run(queue, Box::new(std::iter::once(Ok(entry))), job, resources, status, |queue| {
        let stopped = match queue.end.replace(SweepEnd::Exhausted) {
            Some(SweepEnd::Failed(error)) => return Err(error),
            Some(SweepEnd::ResourceLimit(stopped)) => Some(stopped),
            Some(SweepEnd::Violation | SweepEnd::Exhausted) | None => None,
        };
        Ok((std::mem::take(&mut queue.summary), stopped, queue.answered))
    })
}

fn fixing_flags(open: &[Part]) -> String {
    let mut flags = Vec::new();
    for part in open {
        match part {
            Part::Identifiers => flags.push("--ids"),
            Part::Root => flags.push("--root"),
            Part::Direction => flags.push("--reversed"),
            Part::Ports => {}
        }
    }
    flags.push("--as-listed");
    flags.join(" or ")
}
