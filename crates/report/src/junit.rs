//! JUnit XML. What is undecided is an error there, since CI takes a skipped test for a pass.

use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use stabcheck_results::{Check, Claim, ClaimResult, Report, Sweep, Verdict};
use stabcheck_verdict::Finding;

use crate::conditions::conditions;
use crate::page::{Page, claim_phrases, values_of};
use crate::story::Story;
use crate::words::{count, sentence};
use crate::{Options, Style, text};

pub(crate) fn document(report: &Report, options: &Options) -> String {
    let mut document = quick_junit::Report::new("stabcheck");
    if let Report::Range(range) = report {
        for row in &range.rows {
            let name = values_of(range, row);
            document.add_test_suite(match &row.report {
                Ok(report) => suite(&name, seconds(report), cases(report, options)),
                Err(error) => suite(&name, 0.0, vec![case(&name, "", unsuccessful(NonSuccessKind::Error, error, ""))]),
            });
        }
    } else {
        document.add_test_suite(suite(&Page::of(report, options).title, seconds(report), cases(report, options)));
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
        Report::Found(found) => found.check.seconds,
        Report::Exploration(_) | Report::Unanswered(_) => 0.0,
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

fn cases(report: &Report, options: &Options) -> Vec<TestCase> {
    let mut cases = match report {
        Report::Check(check) => properties(check, options),
        Report::Sweep(sweep) if !sweep.properties.is_empty() => tallies(sweep, &report_text(report, options)),
        Report::Suite(suite) => return suite.claims.iter().map(|it| claim(it, options)).collect(),
        _ => return vec![whole(report, options)],
    };
    for case in &mut cases {
        // A caveat about one property says nothing of the others.
        let others = report.caveats().iter().filter(|caveat| caveat.property().is_some_and(|name| name != &*case.name));
        let others: Vec<_> = others.map(ToString::to_string).collect();
        let mut notes = conditions(report);
        notes.retain(|note| !others.contains(&sentence(note)));
        add_notes(case, &notes);
    }
    cases
}

/// What a pass leaves out.
fn add_notes(case: &mut TestCase, notes: &[String]) {
    if !notes.is_empty() {
        case.set_system_out(notes.iter().map(|note| sentence(note) + "\n").collect::<String>());
    }
}

/// One case for a report that has no properties or claims to list.
fn whole(report: &Report, options: &Options) -> TestCase {
    let page = Page::of(report, options);
    let verdict = report.status().shown().unwrap_or(Verdict::Holds);
    let mut case = case(&page.title, "", status(verdict, &page.conclusion.text, ""));
    case.set_system_out(text::page(&page, Style::default()));
    case
}

fn properties(check: &Check, options: &Options) -> Vec<TestCase> {
    let mut cases = Vec::new();
    for (position, (property, finding)) in check.properties().enumerate() {
        let message = match finding {
            Finding::Holds => String::new(),
            Finding::Undecided(stopped) => format!("undecided: {stopped}"),
            Finding::Violated { violations: Some(violations), .. } => count(violations, "violation"),
            Finding::Violated { violations: None, .. } => "violated".to_owned(),
        };
        let story = match finding {
            Finding::Undecided(_) => Story::of_open_runs(check, options).next(),
            Finding::Holds | Finding::Violated { .. } => Story::of_property(check, position, options),
        };
        let trace = story.map(|story| text::story(&story, Style::default())).unwrap_or_default();
        cases.push(case(&property.name, &check.setting.model, status(Verdict::of(finding), &message, &trace)));
    }
    cases
}

fn tallies(sweep: &Sweep, whole_report: &str) -> Vec<TestCase> {
    let cases = sweep.properties.iter().map(|tally| {
        let verdict = sweep.verdict_of(tally);
        let message = format!("{verdict}: holds on {}, violated on {}", count(tally.holding, "graph"), tally.violating);
        case(&tally.name, &sweep.setting.model, status(verdict, &message, whole_report))
    });
    cases.collect()
}

fn claim(claim: &Claim, options: &Options) -> TestCase {
    let message = format!("expected {}, found {}", claim.expected, claim.found);
    let detail = || {
        let reports = claim.reports.iter().map(|report| report_text(report, options));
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
    add_notes(&mut case, &claim_phrases(claim, conditions));
    case
}

fn report_text(report: &Report, options: &Options) -> String {
    text::page(&Page::of(report, options), Style::default())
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
