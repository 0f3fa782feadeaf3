//! The protocol language, from its text to what the reference interpreter makes of it.

mod data;
mod errors;
mod faults;
mod limits;
mod meaning;
mod misleading;
mod notation;
mod parts;
mod traces;
mod visibility;

use std::path::Path;
use std::sync::Arc;

use stabcheck_lang::{Compiled, Diagnostics, Embedded, Protocol, Request, Scheduler, Source};
use stabcheck_network::Network;
use stabcheck_verdict::{Budget, Finding, NoAnswer, Task};

fn file(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn manual_models() -> Vec<String> {
    (file("docs/language.md") + &file("docs/data.md"))
        .split("```")
        .filter_map(|block| block.strip_prefix("stab\n"))
        .map(str::to_owned)
        .collect()
}

fn request(text: &str) -> Request {
    Request::new(Source::new("main.stab", text))
}

fn proving(text: &str, claims: &[&str]) -> Request {
    Request { prove: claims.iter().map(|claim| (*claim).to_owned()).collect(), ..request(text) }
}

/// Compiles with these files in reach of `use`, and the built-in models behind them.
fn compile_with(request: &Request, files: &[(&str, &str)]) -> Result<Compiled, Diagnostics> {
    let sources: Vec<_> = files.iter().map(|(name, text)| Source::new(*name, *text)).collect();
    let loader = |from: &str, path: &str| {
        stabcheck_lang::Loader::load(&Embedded(&sources), from, path).or_else(|why| {
            let built_in = Path::new(env!("CARGO_MANIFEST_DIR")).join("models").join(path);
            std::fs::read_to_string(built_in).map(|text| Source::new(path, text)).map_err(|_| why)
        })
    };
    stabcheck_lang::compile(request, &loader)
}

fn protocol(request: &Request, files: &[(&str, &str)]) -> Arc<Protocol> {
    Arc::new(compile_with(request, files).unwrap_or_else(|errors| panic!("{errors}")).protocol)
}

#[track_caller]
fn assert_refused(request: &Request, files: &[(&str, &str)], words: &str) {
    let shown: String = request.main.text.chars().take(400).collect();
    let Err(errors) = compile_with(request, files) else { panic!("accepted:\n{shown}") };
    assert!(errors.to_string().contains(words), "{shown}\nshould say: {words}\n{errors}");
}

/// Each property's violations, or nothing if the model fails.
fn violations_on(protocol: &Arc<Protocol>, network: &Network, scheduler: Scheduler) -> Option<Vec<u64>> {
    let instance = stabcheck_reference::instantiate(protocol, network).unwrap();
    let task = Task { scheduler, fairness: Default::default(), reduce: false, witnesses: false };
    let count = |finding: &Finding| match finding {
        Finding::Holds => 0,
        Finding::Violated { violations, .. } => violations.as_ref().unwrap().try_into().unwrap(),
        Finding::Undecided(why) => panic!("undecided: {why:?}"),
    };
    match stabcheck_reference::check(&instance, &task, &Budget::with_memory(1 << 30)) {
        Ok(checked) => Some(checked.findings.iter().map(count).collect()),
        Err(NoAnswer::ModelError(_)) => None,
        Err(no_answer) => panic!("{no_answer:?}"),
    }
}

fn violations(protocol: &Arc<Protocol>, graph: &str) -> Option<Vec<u64>> {
    violations_on(protocol, &stabcheck_network::parse(graph, protocol.family).unwrap().network, Scheduler::Central)
}

/// Every claim holds under the central scheduler.
#[track_caller]
fn assert_holds(text: &str, files: &[(&str, &str)], graph: &str, claims: &[&str]) {
    let found = violations(&protocol(&proving(text, claims), files), graph).expect("the model fails");
    assert_eq!(found.len(), claims.len());
    for (claim, count) in claims.iter().zip(found) {
        assert_eq!(count, 0, "{claim}");
    }
}
