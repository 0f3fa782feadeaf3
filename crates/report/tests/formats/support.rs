//! Small models, and the reports on them.

use std::sync::Arc;

use stabcheck_lang::{Embedded, Instance, Source, compile};
use stabcheck_network::Network;
use stabcheck_reference as reference;
use stabcheck_report::{Document, Style};
pub use stabcheck_report::{Options, View};
use stabcheck_results::{Check, Measure, Report, Setting, Sweep};
use stabcheck_verdict::{Budget, Measurement, Task, Unit};

pub const DIJKSTRA: &str = "protocol dijkstra on rings with root
param K = 3
var x: 0..K-1
rule bump when root and x == pred.x { x := (x + 1) mod K }
rule copy when not root and x != pred.x { x := pred.x }
legitimate when count(p.enabled for p in nodes) == 1";

pub const TOKENS: &str = "protocol tokens on rings
const M = snd(n)
register T: 0..M-1
def delta = (ins[0].T - outs[0].T) mod M
def token = delta != 1
rule toss when token { with 1/2 { outs[0].T := (outs[0].T + delta - 1) mod M } }
legitimate when count(p.token for p in nodes) == 1";

/// Every kind of variable and of pick, with a livelock.
pub const EVERYTHING: &str = "protocol everything on rings
var mood: enum { calm, busy(0..1, bool) }
var seen[ins]: bool
var friend: neighbor or none
channel link: enum { ping, data(0..1) } capacity 2 drops when full
init when all(p.mood == calm and p.friend == none and not p.seen[0] and len(p.outs[0].link) == 0 for p in nodes)
rule speak when mood == calm {
    choose q in neighbors { friend := q }
    with 1/2 { mood := busy(0, true) } else { mood := busy(1, false) }
    with 1/2 { send data(uniform(v for v in 0..1)) to outs[0].link } else { send ping to outs[0].link }
}
rule listen when mood != calm and len(ins[0].link) > 0 {
    receive m from ins[0].link
    seen[0] := true
    mood := calm
}
property silence: for p in nodes: always len(p.outs[0].link) < 2
property never: converges to false";

pub const HOSTILE_NAMES: [&str; 2] = ["</script><b>&amp;\"\\", "a>b \u{1b}[31m=ü"];

/// A model on rings with one `x` at each node, legitimate when all are true.
pub fn flags(rules: &str) -> String {
    format!("protocol t on rings\nvar x: bool\n{rules}\nlegitimate when all(p.x for p in nodes)")
}

pub fn ring(nodes: usize) -> Network {
    Network::from_edges(nodes, &(0..nodes).map(|p| (p, (p + 1) % nodes)).collect::<Vec<_>>())
}

pub fn hostile_ring() -> Network {
    Network { names: Some(HOSTILE_NAMES.map(str::to_owned).to_vec()), ..ring(2) }
}

/// `scheduling` is a scheduler and a fairness, with a space between.
pub fn setting(model: &str, scheduling: &str) -> Setting {
    let (scheduler, fairness) = scheduling.split_once(' ').unwrap();
    Setting {
        model: "model".to_owned(),
        sources: vec![Source::new("model.stab", model)],
        scheduler: Some(scheduler.parse().unwrap()),
        fairness: Some(fairness.parse().unwrap()),
        ..Setting::default()
    }
}

pub fn instance(setting: &Setting, network: &Network) -> Instance {
    let request = setting.request(setting.sources[0].clone());
    let compiled = compile(&request, &Embedded(&setting.sources)).unwrap_or_else(|errors| panic!("{errors}"));
    reference::instantiate(&Arc::new(compiled.protocol), network).unwrap()
}

pub fn task(setting: &Setting) -> Task {
    Task { scheduler: setting.scheduler(), fairness: setting.fairness(), reduce: false, witnesses: true }
}

pub fn budget() -> Budget {
    Budget::with_memory(1 << 30)
}

pub fn checked(setting: Setting, network: &Network) -> Check {
    let instance = instance(&setting, network);
    let found = reference::check(&instance, &task(&setting), &budget()).unwrap();
    let legitimate = found.legitimate;
    let findings = found.findings;
    let statistics = found.statistics;
    Check {
        setting,
        instance,
        legitimate,
        findings,
        quantities: Vec::new(),
        reach: Default::default(),
        outlines: Vec::new(),
        covered: Default::default(),
        caveats: Vec::new(),
        statistics,
        seconds: 0.0,
    }
}

pub fn check(model: &str, scheduling: &str, network: &Network) -> Report {
    Report::Check(Box::new(checked(setting(model, scheduling), network)))
}

pub fn measure(setting: Setting, network: &Network) -> Report {
    Report::Measure(Box::new(measured(setting, network, Unit::Steps)))
}

pub fn measured(setting: Setting, network: &Network, unit: Unit) -> Measure {
    let instance = instance(&setting, network);
    let measurement = Measurement { unit, precision: 1e-6, exact: false };
    let outcome = Ok(reference::measure(&instance, &task(&setting), &measurement, &budget()).unwrap());
    Measure { setting, instance, unit, outcome, open: None, violation: None, covered: Default::default(), seconds: 0.0 }
}

pub fn sweep_with(first_violation: Check) -> Report {
    Report::Sweep(Box::new(Sweep { first_violation: Some(first_violation), ..Sweep::default() }))
}

/// The text with each sentence on one line.
pub fn text(report: &Report) -> String {
    text_with(report, &Options::default())
}

pub fn text_with(report: &Report, options: &Options) -> String {
    View::new(report, options).text(Style { width: 1000, ..Style::default() })
}

pub fn full_text(report: &Report) -> String {
    text_with(report, &Options { full_trace: true, ..Options::default() })
}

pub fn verbose_text(report: &Report) -> String {
    text_with(report, &Options { verbose: true, ..Options::default() })
}

pub fn last_line(report: &Report) -> String {
    View::of(report).text(Style::default()).lines().last().unwrap().to_owned()
}

pub fn json(report: &Report) -> serde_json::Value {
    serde_json::from_str(&View::of(report).json()).unwrap()
}

#[derive(Debug, PartialEq, Eq)]
pub enum Replay {
    /// With the number of counterexamples.
    Genuine(usize),
    Malformed(String),
    Tampered(String),
    Rejected,
}

pub fn replay(bytes: &[u8]) -> Replay {
    let document = match Document::read(bytes) {
        Ok(document) => document,
        Err(error) => return Replay::Malformed(error.to_string()),
    };
    for check in &document.checks {
        let instance = instance(&check.setting, &check.network);
        for saved in &check.counterexamples {
            let (property, found) = match saved.resolve(&instance) {
                Ok(resolved) => resolved,
                Err(error) => return Replay::Tampered(error.to_string()),
            };
            if reference::replay(&instance, &task(&check.setting), property, &found, &budget()).is_err() {
                return Replay::Rejected;
            }
        }
    }
    Replay::Genuine(document.checks.iter().map(|check| check.counterexamples.len()).sum())
}

#[track_caller]
pub fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is missing from:\n{text}");
    }
}
