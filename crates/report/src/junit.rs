//! JUnit XML. What is undecided is an error there, since CI takes a skipped test for a pass.

use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use stabcheck_results::{Caveat, Check, Claim, ClaimResult, RangeRow, Reach, Report, Sweep, Verdict};
use stabcheck_verdict::Finding;

use crate::page::{Page, range_setting};
use crate::story::Story;
use crate::words::{count, why_stopped};
use crate::{Style, text};

pub(crate) fn document(report: &Report) -> String {
    let mut document = quick_junit::Report::new("stabcheck");
    if let Report::Range(range) = report {
        document.add_test_suites(range.rows.iter().map(|row| row_suite(&range_setting(range, row), row)));
    } else {
        document.add_test_suite(suite(&Page::of(report).title, seconds(report), cases(report)));
    }
    document.set_time(duration(seconds(report)));
    let xml = document.to_string().expect("it goes to memory");
    // Jenkins's schema allows `skipped` on each suite, but not on the root, where quick-junit puts it first.
    // XML allows the two noncharacters nowhere, and quick-junit lets them through.
    xml.replacen(&format!(" skipped=\"{}\"", document.skipped), "", 1).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn seconds(report: &Report) -> f64 {
    match report {
        Report::Check(check) => check.seconds,
        Report::Sweep(sweep) => sweep.seconds,
        Report::Measure(measure) => measure.seconds,
        Report::MeasureSweep(sweep) => sweep.seconds,
        Report::Range(range) => range.rows.iter().flat_map(|row| &row.report).map(seconds).sum(),
        Report::Suite(suite) => suite.seconds,
        Report::Simulation(simulation) => simulation.seconds,
        Report::Unanswered(_) => 0.0,
    }
}

fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}

/// Properties are decided together, so the cases that have no time of their own share the report's equally.
fn suite(name: &str, seconds: f64, mut cases: Vec<TestCase>) -> TestSuite {
    let share = duration(seconds / cases.len() as f64);
    cases.iter_mut().for_each(|case| case.time = case.time.or(Some(share)));
    let mut suite = TestSuite::new(name);
    suite.set_time(duration(seconds)).add_test_cases(cases);
    suite
}

fn row_suite(name: &str, row: &RangeRow) -> TestSuite {
    match &row.report {
        Ok(report) => suite(name, seconds(report), cases(report)),
        Err(error) => suite(name, 0.0, vec![case(name, "", unsuccessful(NonSuccessKind::Error, error, ""))]),
    }
}

fn cases(report: &Report) -> Vec<TestCase> {
    match report {
        Report::Check(check) => properties(check),
        Report::Sweep(sweep) if !sweep.properties.is_empty() => tallies(report, sweep),
        Report::Suite(suite) => suite.claims.iter().map(claim).collect(),
        Report::Sweep(_)
        | Report::Measure(_)
        | Report::MeasureSweep(_)
        | Report::Range(_)
        | Report::Simulation(_)
        | Report::Unanswered(_) => vec![whole(report)],
    }
}

/// One case for a report that has no properties or claims to list.
fn whole(report: &Report) -> TestCase {
    let page = Page::of(report);
    let verdict = report.status().shown().unwrap_or(Verdict::Holds);
    let mut case = case(&page.title, "", status(verdict, &page.conclusion.text, ""));
    case.set_system_out(text::page(&page, Style::default()));
    case
}

fn properties(check: &Check) -> Vec<TestCase> {
    let mut stories = Story::of_check(check);
    let cases = check.properties().map(|(property, finding)| {
        let (message, story) = match finding {
            Finding::Holds => (String::new(), None),
            Finding::Undecided(stopped) => (format!("undecided: {}", why_stopped(stopped)), None),
            Finding::Violated { violations, counterexample } => {
                let message = violations.as_ref().map_or("violated".to_owned(), |found| count(found, "violation"));
                (message, counterexample.as_ref().and_then(|_| stories.next()))
            }
        };
        let trace = story.map(|story| text::story(&story, Style::default())).unwrap_or_default();
        let case = case(&property.name, &check.setting.model, status(Verdict::of(finding), &message, &trace));
        with_caveats(case, &check.caveats, &check.reach, &property.name)
    });
    cases.collect()
}

/// Adds what a "holds" for this property leaves out.
fn with_caveats(mut case: TestCase, caveats: &[Caveat], reach: &Reach, property: &str) -> TestCase {
    let own = caveats.iter().filter(|caveat| caveat.property().is_none_or(|name| name == property));
    let lines: String = own.map(Caveat::to_string).chain(reach.sentences()).map(|line| line + "\n").collect();
    case.system_out = (!lines.is_empty()).then(|| lines.into());
    case
}

fn tallies(report: &Report, sweep: &Sweep) -> Vec<TestCase> {
    let whole = report_text(report);
    let cases = sweep.properties.iter().map(|tally| {
        let verdict = sweep.verdict_of(tally);
        let message = format!("{verdict}: holds on {}, violated on {}", count(tally.holding, "graph"), tally.violating);
        let case = case(&tally.name, &sweep.setting.model, status(verdict, &message, &whole));
        with_caveats(case, &sweep.caveats, &sweep.reach, &tally.name)
    });
    cases.collect()
}

fn claim(claim: &Claim) -> TestCase {
    let message = format!("expected {}, found {}", claim.expected, claim.found);
    let detail = || {
        let reports = claim.reports.iter().map(report_text);
        claim.message.iter().cloned().chain(reports).collect::<Vec<_>>().join("\n")
    };
    let status = match claim.outcome {
        ClaimResult::Passed => TestCaseStatus::success(),
        ClaimResult::Failed => unsuccessful(NonSuccessKind::Failure, &message, &detail()),
        ClaimResult::Undecided | ClaimResult::Error => unsuccessful(NonSuccessKind::Error, &message, &detail()),
        ClaimResult::NothingToCheck => {
            let mut skipped = TestCaseStatus::skipped();
            skipped.set_message(claim.message.as_deref().unwrap_or(&claim.found));
            skipped
        }
    };
    let mut case = case(&claim.name, &claim.model, status);
    case.set_time(duration(claim.seconds));
    case
}

fn report_text(report: &Report) -> String {
    text::page(&Page::of(report), Style::default())
}

fn case(name: &str, model: &str, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(name, status);
    case.set_classname(if model.is_empty() { "stabcheck" } else { model });
    case
}

fn status(verdict: Verdict, message: &str, detail: &str) -> TestCaseStatus {
    match verdict {
        Verdict::Holds => TestCaseStatus::success(),
        Verdict::Violated => unsuccessful(NonSuccessKind::Failure, message, detail),
        Verdict::Undecided => unsuccessful(NonSuccessKind::Error, message, detail),
    }
}

fn unsuccessful(kind: NonSuccessKind, message: &str, detail: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(message).set_description(detail);
    status
}
