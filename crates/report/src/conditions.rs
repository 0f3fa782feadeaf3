//! What a result is limited to. Every format takes its words from here, so that none can drop one.
//!
//! Each is a phrase that can follow a verdict and a comma.

use stabcheck_lang::Instance;
use stabcheck_results::{Coverage, Reach, Report, SampleEnd, Setting, Starts, Status, Sweep, Verdict};

use crate::words::{count, listing, one_line};

/// A longer predicate is named by its flag.
const LONGEST_PREDICATE: usize = 60;

/// What a report's last line must say. Ranges and suites have none of their own.
pub(crate) fn limits(report: &Report) -> Vec<String> {
    match report {
        Report::Check(check) => of_instance(&check.setting, &check.instance, &check.reach),
        Report::Sweep(sweep) => of_sweep(sweep),
        Report::Measure(measure) => of_instance(&measure.setting, &measure.instance, &Reach::default()),
        Report::MeasureSweep(sweep) => of_networks(&sweep.setting, &sweep.coverage),
        Report::Simulation(runs) => of_instance(&runs.setting, &runs.instance, &Reach::default()),
        Report::Found(found) => of_instance(&found.check.setting, &found.check.instance, &found.check.reach),
        Report::Range(_) | Report::Suite(_) | Report::Exploration(_) | Report::Unanswered(_) => Vec::new(),
    }
}

/// Whether the result is shown by a run, which is real whatever was left out.
pub(crate) fn rests_on_a_run(report: &Report) -> bool {
    match report {
        Report::Found(found) => found.is_reachable() == Some(true) && found.matches.is_none(),
        _ => report.status() == Status::Verdict(Verdict::Violated),
    }
}

/// The limits, and what a page says elsewhere but a table alone would lose.
pub(crate) fn conditions(report: &Report) -> Vec<String> {
    let mut phrases = limits(report);
    let coverage = match report {
        Report::Sweep(sweep) => Some(&sweep.coverage),
        Report::MeasureSweep(sweep) => Some(&sweep.coverage),
        _ => None,
    };
    if let Some(coverage) = coverage {
        phrases.extend(coverage.shard.map(|(part, parts)| format!("only shard {part}/{parts}")));
        phrases.extend(coverage.hunt.as_ref().map(|hunt| format!("a hunt from seed {}, not exhaustive", hunt.seed)));
        if !coverage.missing_shards.is_empty() {
            phrases.push(format!("with {} missing", count(coverage.missing_shards.len(), "shard")));
        }
    }
    phrases.extend(assumptions(report).iter().map(|assumption| format!("assuming {}", one_line(assumption))));
    phrases.extend(report.violation().map(|check| format!("but it violates {}", listing(&check.violated()))));
    if let Report::Simulation(runs) = report {
        // Its times are of the runs that stabilized.
        let others = runs.samples.len() - runs.ended(SampleEnd::Legitimate);
        if others > 0 && runs.instance.protocol.legitimate.is_some() {
            phrases
                .push(format!("without the {others} of {} that did not stabilize", count(runs.samples.len(), "run")));
        }
    }
    if let Report::MeasureSweep(sweep) = report
        && sweep.coverage.hunt.is_none()
        && sweep.sizes.iter().any(|size| size.undecided > 0)
    {
        phrases.push("where graphs are undecided, the true worst case may be larger".to_owned());
    }
    if report.stopped().is_some() && !matches!(report, Report::Check(_)) {
        phrases.push("unfinished".to_owned());
    }
    phrases.extend(report.caveats().iter().map(|caveat| caveat.to_string().trim_end_matches('.').to_owned()));
    phrases
}

fn assumptions(report: &Report) -> &[String] {
    match report {
        Report::Check(check) => &check.instance.protocol.assumptions,
        Report::Measure(measure) => &measure.instance.protocol.assumptions,
        Report::Simulation(runs) => &runs.instance.protocol.assumptions,
        Report::Sweep(sweep) => &sweep.coverage.assumptions,
        Report::MeasureSweep(sweep) => &sweep.coverage.assumptions,
        Report::Found(found) => &found.check.instance.protocol.assumptions,
        Report::Range(_) | Report::Suite(_) | Report::Exploration(_) | Report::Unanswered(_) => &[],
    }
}

pub(crate) fn of_instance(setting: &Setting, instance: &Instance, reach: &Reach) -> Vec<String> {
    starts(setting, &Starts::of(&instance.protocol)).into_iter().chain(assumed(reach)).collect()
}

pub(crate) fn of_networks(setting: &Setting, coverage: &Coverage) -> Vec<String> {
    let mut phrases = Vec::new();
    if coverage.given_ports && coverage.only.is_none() {
        phrases.push("with the given ports".to_owned());
    }
    phrases.extend(starts(setting, &coverage.starts));
    phrases
}

pub(crate) fn of_sweep(sweep: &Sweep) -> Vec<String> {
    let mut phrases = of_networks(&sweep.setting, &sweep.coverage);
    match sweep.total(|size| size.skipped) {
        0 => {}
        skipped => phrases.push(format!("skipping {} that the model excludes", count(skipped, "graph"))),
    }
    phrases.extend(assumed(&sweep.reach));
    phrases
}

/// Nothing, if every configuration is a start.
pub(crate) fn starts(setting: &Setting, starts: &Starts) -> Option<String> {
    let mut predicates = Vec::new();
    if starts.has_init {
        predicates.push("`init`".to_owned());
    }
    predicates.extend(starts.ranges.iter().map(|(name, range)| format!("`{name} in {}`", one_line(range))));
    predicates.extend(setting.from.as_deref().map(one_line).map(|from| match from.len() {
        ..=LONGEST_PREDICATE => format!("`{from}`"),
        _ => "`--from`".to_owned(),
    }));
    if !setting.start.is_empty() {
        predicates.push("`--start`".to_owned());
    }
    (!predicates.is_empty()).then(|| format!("only from starts that satisfy {}", listing(&predicates)))
}

/// Nothing, if no run can break an `assume`.
fn assumed(reach: &Reach) -> Option<String> {
    if reach.conditions.is_empty() {
        return None;
    }
    let assumption = one_line(&reach.conditions.join(" and "));
    let found = if reach.holds_within { "with no violation" } else { "following runs only" };
    let breaks = if reach.breach.is_some() { "breaks" } else { "may break" };
    Some(format!("{found} while `{assumption}`, which a run {breaks}"))
}
