//! All engines share the lowerings, the caps of unbounded numbers and the reductions of a sweep, so comparing the
//! engines cannot show a slip there. Here random protocols are asked the same question in two ways.
//!
//! `STABCHECK_TWIN_SEEDS=2000` tries more of them.

use std::fs;

use stabcheck::{ErrorKind, Model, Options, Verdict};
use stabcheck_generate::{Case, assume_twins, case_within, faulty_case, let_twins, unbounded_twins};
use stabcheck_lang::{Fairness, Scheduler};
use stabcheck_network::{Coverage, Ports, Roles};
use stabcheck_verdict::{Budget, Finding, NoAnswer, Task};

const USUAL_SEEDS: u64 = 40;
/// A graph with more instances takes too long to check one by one.
const MOST_INSTANCES: usize = 48;

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("STABCHECK_TWIN_SEEDS").map_or(USUAL_SEEDS, |seeds| seeds.parse().unwrap())
}

/// The scheduler and the fairness for a case. The seeds take the pairs that it allows in turn.
fn setting(case: &Case) -> (Scheduler, Fairness) {
    let protocol = case.protocol();
    let mut allowed = Vec::new();
    for fairness in [Fairness::Unfair, Fairness::Weak, Fairness::Strong, Fairness::Bounded(1), Fairness::Random] {
        let schedulers = Scheduler::ALL.into_iter().filter(|&it| protocol.refusal_under(it, fairness).is_none());
        allowed.extend(schedulers.map(|scheduler| (scheduler, fairness)));
    }
    allowed[case.seed as usize % allowed.len()]
}

/// The case's graph, with its root, identifiers, ports and direction left open.
fn graph(case: &Case) -> String {
    let is_directed = case.protocol().family.is_directed();
    let edges = case.network.edges().into_iter().filter(|(p, q)| is_directed || p < q);
    edges.map(|(p, q)| format!("{p}{}{q}", if is_directed { '>' } else { '-' })).collect::<Vec<_>>().join(",")
}

/// The verdict on one property, or the kind of the error.
fn check(case: &Case, property: &str, options: Options) -> Result<Verdict, ErrorKind> {
    let folder = tempfile::tempdir().unwrap();
    for file in case.parts.iter().chain([&case.source]) {
        fs::write(folder.path().join(&file.name), &file.text).unwrap();
    }
    let mut options = options.property(property).threads(1);
    if let Some(from) = &case.from {
        options = options.from(from);
    }
    if let Some(most) = case.fault_model.byzantine {
        options = options.byzantine(most);
    }
    for node in &case.fault_model.byzantine_at {
        options = options.byzantine_at(node);
    }
    if case.fault_model.atomicity.is_some() {
        options = options.read_write();
    }
    let model = Model::load(folder.path().join(&case.source.name)).unwrap();
    match model.check(&graph(case), &options) {
        Ok(report) => Ok(report.verdict()),
        Err(error) if error.kind() == ErrorKind::Internal => panic!("{error}\n{case}"),
        Err(error) => Err(error.kind()),
    }
}

fn under((scheduler, fairness): (Scheduler, Fairness)) -> Options {
    Options::new().scheduler(&scheduler.to_string()).fairness(&fairness.to_string())
}

fn assert_agree(twins: fn(u64) -> [Case; 2]) {
    let mut verdicts = Vec::new();
    for seed in seeds() {
        let [case, twin] = twins(seed);
        let setting = setting(&twin);
        for property in ["twin", "convergence", "p0"] {
            let [found, expected] = [&case, &twin].map(|case| check(case, property, under(setting).as_listed()));
            assert_eq!(found, expected, "{property} under {setting:?}\n{case}\nand its twin\n{twin}");
            verdicts.push(found);
        }
    }
    assert_varied(&verdicts);
}

/// A comparison of errors alone, or of one verdict alone, would show little.
fn assert_varied(verdicts: &[Result<Verdict, ErrorKind>]) {
    for verdict in [Verdict::Holds, Verdict::Violated] {
        let times = verdicts.iter().filter(|&&found| found == Ok(verdict)).count();
        assert!(times >= verdicts.len() / 10, "{verdicts:?}");
    }
}

#[test]
fn an_unbounded_number_agrees_with_a_range_that_is_wide_enough() {
    assert_agree(unbounded_twins);
}

#[test]
fn a_let_agrees_with_its_copy_by_hand() {
    assert_agree(let_twins);
}

#[test]
fn an_assumption_that_no_run_breaks_changes_nothing() {
    assert_agree(assume_twins);
}

/// What the instances of the case's graph give one by one: each verdict or failure that occurs. `None` if there are
/// too many, or if one has no start or does not meet a `requires`.
fn one_by_one(
    case: &Case,
    property: &str,
    (scheduler, fairness): (Scheduler, Fairness),
) -> Option<Vec<Result<Verdict, ErrorKind>>> {
    let request = stabcheck_lang::Request { properties: vec![property.to_owned()], ..case.request() };
    let protocol = stabcheck_lang::compile(&request, &stabcheck_lang::Embedded(&case.parts)).unwrap().protocol.into();
    let stabcheck_lang::Protocol { family, has_root, fakes, .. } = *case.protocol();
    let roles = Roles { root: has_root, ids: fakes.is_some(), fakes: fakes.unwrap_or(0) };
    let graph = stabcheck_network::parse(&graph(case), family).unwrap().network;
    let coverage = Coverage { family, roles, ports: Ports::All, visibility: None };
    let networks: Vec<_> = stabcheck_network::instances(&graph, &coverage).take(MOST_INSTANCES + 1).collect();
    if networks.len() > MOST_INSTANCES {
        return None;
    }
    let task = Task { scheduler, fairness, reduce: false, witnesses: false };
    let mut results = Vec::new();
    for network in &networks {
        if stabcheck_reference::unmet_requirement(&protocol, network) != Ok(None) {
            return None;
        }
        let instance = stabcheck_reference::instantiate(&protocol, network).ok()?;
        results.push(match stabcheck_search::check(&instance, &task, &Budget::with_memory(1 << 30)) {
            Ok(checked) => match checked.findings[0] {
                Finding::Holds => Ok(Verdict::Holds),
                Finding::Violated { .. } => Ok(Verdict::Violated),
                Finding::Undecided(_) => return None,
            },
            Err(NoAnswer::ModelError(_)) => Err(ErrorKind::ModelFailure),
            Err(NoAnswer::NoStart | NoAnswer::ResourceLimit(_)) => return None,
        });
    }
    Some(results)
}

#[test]
fn a_graph_agrees_with_its_instances_one_by_one() {
    const CONFIGURATIONS: u64 = 300;
    let mut verdicts = Vec::new();
    for case in seeds().flat_map(|seed| [case_within(seed, CONFIGURATIONS), faulty_case(seed, CONFIGURATIONS)]) {
        let setting = setting(&case);
        let Some(mut expected) = one_by_one(&case, "p0", setting) else { continue };
        // A sweep stops at the first instance that violates or fails, whichever that is.
        expected.retain(|result| *result != Ok(Verdict::Holds));
        let found = check(&case, "p0", under(setting));
        let agrees = if expected.is_empty() { found == Ok(Verdict::Holds) } else { expected.contains(&found) };
        assert!(agrees, "{found:?}, and one by one {expected:?}, under {setting:?}\n{case}");
        verdicts.push(found);
    }
    assert_varied(&verdicts);
}
