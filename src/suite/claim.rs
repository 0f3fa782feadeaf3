//! Running all the trials of one claim, and filling in its row of the report.

use std::path::Path;
use std::time::Instant;

use stabcheck_results::{ClaimResult, Setting, Verdict};

use super::format::{Claim, Expectation, Networks, Subject, Target, Test};
use super::trial::{HOLDS_WHILE, Trial, TrialOutcome};
use crate::model::Model;
use stabcheck_decide::Question;
use stabcheck_decide::Resources;
use stabcheck_decide::Result;
use stabcheck_decide::measure::word;
use stabcheck_sweep::{Graphs, Scope};

/// A claim's row before it has run: undecided, if there is anything to check.
pub fn unstarted(claim: &Claim) -> stabcheck_results::Claim {
    let test = claim.test.as_ref();
    stabcheck_results::Claim {
        name: claim.name.clone(),
        model: test.map(|test| test.model.clone()).unwrap_or_default(),
        networks: String::new(),
        scheduling: String::new(),
        expected: test.map(|test| expected(&test.expectation)).unwrap_or_default(),
        found: test.map(|_| Verdict::Undecided.to_string()).unwrap_or_default(),
        outcome: if test.is_some() { ClaimResult::Undecided } else { ClaimResult::NothingToCheck },
        message: claim.reason.clone(),
        reports: Vec::new(),
        seconds: 0.0,
    }
}

pub fn run(claim: &Claim, resources: &Resources) -> stabcheck_results::Claim {
    let started = Instant::now();
    let mut row = unstarted(claim);
    let Some(test) = &claim.test else { return row };
    row.outcome = ClaimResult::Passed;
    if let Err(error) = fill(&mut row, test, &resources.for_part(&claim.name)) {
        row.outcome = if error.blames_input() { ClaimResult::Error } else { ClaimResult::Undecided };
        row.found = if error.blames_input() { "error" } else { "undecided" }.to_owned();
        row.message = Some(crate::error::message(&error));
    }
    stabcheck_results::Claim { seconds: started.elapsed().as_secs_f64(), ..row }
}

/// Ends at the first trial that is not as expected, since that decides the claim.
fn fill(row: &mut stabcheck_results::Claim, test: &Test, resources: &Resources) -> Result<()> {
    let model = Model::load_from(&test.folder, Path::new(&test.model))?.with_edits(test.edits.clone());
    let question = model.question(&test.settings[0], resources)?;
    row.scheduling = scheduling(&test.settings, &question);
    row.networks = networks(test, &question);

    let cases: Vec<_> = match &test.expectation {
        Expectation::Values(_, cases) => cases.iter().map(|(target, number)| (target.clone(), Some(number))).collect(),
        _ => test.networks.targets().into_iter().map(|target| (target, None)).collect(),
    };
    let mut undecided = None;
    for setting in &test.settings {
        let mut texts = Vec::new();
        for (target, number) in &cases {
            resources.check_cancelled()?;
            let trial = Trial { model: &model, setting, target, resources };
            let mut found = match (&test.expectation, number) {
                (Expectation::Values(subject, _), Some(number)) => trial.value(subject, number),
                (Expectation::Violated, _) => trial.violated(),
                (Expectation::Bounds(bounds, verdict), _) => trial.bounds(bounds, *verdict),
                (Expectation::HoldsWhile, _) => trial.holds_while(),
                (Expectation::Holds | Expectation::Values(..), _) => trial.holds(),
            };
            found.iter_mut().flat_map(|found| &mut found.reports).for_each(|report| resources.afford_traces(report));
            match found.map_err(|error| error.note(trial.place())) {
                Err(error) if error.blames_input() => return Err(error),
                Err(error) => undecided = undecided.or(Some(error)),
                Ok(TrialOutcome { text, is_expected: false, reports }) => {
                    let expected = number.map_or_else(|| row.expected.clone(), ToString::to_string);
                    row.message = Some(format!("Expected {expected}, and found {text}. {}", trial.place()));
                    (row.outcome, row.found, row.reports) = (ClaimResult::Failed, text, reports);
                    return Ok(());
                }
                Ok(TrialOutcome { text, reports, .. }) => {
                    texts.push(text);
                    row.reports.extend(reports);
                }
            }
        }
        row.found = distinct(texts);
    }
    undecided.map_or(Ok(()), Err)
}

fn expected(expectation: &Expectation) -> String {
    let (subject, cases) = match expectation {
        Expectation::Holds => return Verdict::Holds.to_string(),
        Expectation::HoldsWhile => return HOLDS_WHILE.to_owned(),
        Expectation::Bounds(_, verdict) => return verdict.to_string(),
        Expectation::Violated => return Verdict::Violated.to_string(),
        Expectation::Values(subject, cases) => (subject, cases),
    };
    let numbers = distinct(cases.iter().map(|(_, number)| number.to_string()).collect());
    let unit = match subject {
        Subject::Time(unit) => &format!(" {}", word(*unit)),
        Subject::Configurations => " configurations",
        Subject::Legitimate => " legitimate",
        Subject::NodeStates(_) => " states",
        Subject::Largest(_) => "",
        Subject::Violations => " violations",
        Subject::ViolatingGraphs => " violating",
    };
    format!("{numbers}{unit}")
}

/// The texts with commas, or just one if they are all the same.
fn distinct(mut texts: Vec<String>) -> String {
    if texts.iter().all(|text| *text == texts[0]) {
        texts.truncate(1);
    }
    texts.join(", ")
}

fn scheduling(settings: &[Setting], question: &Question) -> String {
    let words = |word: &dyn Fn(&Setting) -> String| {
        let words: Vec<_> = settings.iter().map(word).collect();
        let first = words.iter().enumerate().filter(|(at, word)| !words[..*at].contains(word));
        first.map(|(_, word)| word.as_str()).collect::<Vec<_>>().join("/")
    };
    let schedulers = words(&|setting| setting.scheduler.unwrap_or(question.setting.scheduler()).to_string());
    format!("{schedulers}, {}", words(&|setting| setting.fairness.unwrap_or(question.setting.fairness()).to_string()))
}

/// What is really computed: a table of values may leave some of a sweep's sizes out.
fn networks(test: &Test, question: &Question) -> String {
    let scope = match &test.networks {
        Networks::Listed(graphs) => return distinct(graphs.iter().map(|graph| graph.text.clone()).collect()),
        Networks::Swept(scope) => scope,
    };
    let family = question.protocol.family;
    let (Expectation::Values(_, cases), Graphs::Sizes(_)) = (&test.expectation, &scope.graphs) else {
        return scope.describe(family);
    };
    let sizes = cases.iter().filter_map(|(target, _)| match target {
        Target::Sweep(Scope { graphs: Graphs::Sizes(sizes), .. }) => Some(sizes.clone()),
        _ => None,
    });
    scope.describe_sizes(family, &sizes.flatten().take(1000).collect::<Vec<_>>())
}
