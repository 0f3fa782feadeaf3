//! JUnit XML. What is undecided is an error there, since CI takes a skipped test for a pass.

use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use stabcheck_verdict::Finding;

use crate::page::{Page, range_setting};
use crate::story::Story;
use crate::words::{count, why_stopped};
use crate::{Check, Claim, Outcome, Report, Style, Sweep, Verdict, text};

pub(crate) fn document(report: &Report) -> String {
    let mut document = quick_junit::Report::new("stabcheck");
    let suites = match report {
        Report::Range(range) => {
            let suite = |row| {
                let name = range_setting(range, row);
                let cases = match &row.report {
                    Ok(report) => cases(report),
                    Err(error) => vec![case(&name, "", status(Verdict::Undecided, error, ""))],
                };
                suite(&name, cases)
            };
            range.rows.iter().map(suite).collect()
        }
        _ => vec![suite(&Page::of(report).title, cases(report))],
    };
    document.add_test_suites(suites);
    document.to_string().expect("it goes to memory")
}

fn suite(name: &str, cases: Vec<TestCase>) -> TestSuite {
    let mut suite = TestSuite::new(name);
    suite.add_test_cases(cases);
    suite
}

fn cases(report: &Report) -> Vec<TestCase> {
    match report {
        Report::Check(check) => properties(check),
        Report::Sweep(sweep) if !sweep.properties.is_empty() => tallies(report, sweep),
        Report::Suite(suite) => suite.claims.iter().map(claim).collect(),
        _ => {
            let page = Page::of(report);
            let mut whole = case(&page.title, "", status(report.verdict(), &page.conclusion.text, ""));
            whole.set_system_out(text::page(&page, Style::default()));
            vec![whole]
        }
    }
}

fn properties(check: &Check) -> Vec<TestCase> {
    let mut stories = Story::of_check(check);
    let cases = check.instance.protocol.properties.iter().zip(&check.findings).map(|(property, finding)| {
        let (message, story) = match finding {
            Finding::Holds => (String::new(), None),
            Finding::Undecided(stopped) => (format!("undecided: {}", why_stopped(stopped)), None),
            Finding::Violated { violations, counterexample } => {
                let message = violations.as_ref().map_or("violated".to_owned(), |found| count(found, "violation"));
                (message, counterexample.as_ref().and_then(|_| stories.next()))
            }
        };
        let trace = story.map(|story| text::story(&story, Style::default())).unwrap_or_default();
        case(&property.name, &check.setting.model, status(Verdict::of(finding), &message, &trace))
    });
    cases.collect()
}

fn tallies(report: &Report, sweep: &Sweep) -> Vec<TestCase> {
    let whole = report.text(Style::default());
    let cases = sweep.properties.iter().map(|tally| {
        let verdict = sweep.verdict_of(tally);
        let message = format!("{verdict}: holds on {}, violated on {}", count(tally.holding, "graph"), tally.violating);
        case(&tally.name, &sweep.setting.model, status(verdict, &message, &whole))
    });
    cases.collect()
}

fn claim(claim: &Claim) -> TestCase {
    let message = format!("expected {}, found {}", claim.expected, claim.found);
    let detail = || {
        let reports = claim.reports.iter().map(|report| report.text(Style::default()));
        claim.message.iter().cloned().chain(reports).collect::<Vec<_>>().join("\n")
    };
    let status = match claim.outcome {
        Outcome::Passed => TestCaseStatus::success(),
        Outcome::Failed => status(Verdict::Violated, &message, &detail()),
        Outcome::Undecided | Outcome::Error => status(Verdict::Undecided, &message, &detail()),
        Outcome::NothingToCheck => {
            let mut skipped = TestCaseStatus::skipped();
            skipped.set_message(claim.message.as_deref().unwrap_or(&claim.found));
            skipped
        }
    };
    let mut case = case(&claim.name, &claim.model, status);
    case.set_time(Duration::try_from_secs_f64(claim.seconds).unwrap_or_default());
    case
}

fn case(name: &str, model: &str, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(name, status);
    case.set_classname(if model.is_empty() { "stabcheck" } else { model });
    case
}

fn status(verdict: Verdict, message: &str, detail: &str) -> TestCaseStatus {
    let mut status = match verdict {
        Verdict::Holds => return TestCaseStatus::success(),
        Verdict::Violated => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Verdict::Undecided => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    status.set_message(message).set_description(detail);
    status
}
