//! Writes one safety property of a finite model as a circuit in the AIGER format, for a hardware model checker.
//!
//! `cargo run -p stabcheck-proof --example circuit -- MODEL.stab GRAPH PROPERTY OUT.aig`
//!
//! The network is taken as listed, and the scheduler is the model's own or else the distributed one.

use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use stabcheck_ground::{Form, Term};
use stabcheck_lang::{Embedded, Fairness, Request, Scheduler, Source, compile};
use stabcheck_network::Roles;
use stabcheck_sat::meter::Meter;
use stabcheck_sat::system::System;
use stabcheck_sat::{Bad, Reachability, aiger};
use stabcheck_verdict::{Budget, Task};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [model, graph, property, output] = &arguments[..] else {
        return Err("usage: circuit MODEL.stab GRAPH PROPERTY OUT.aig".into());
    };
    let source = Source::new(model, std::fs::read_to_string(model)?);
    let request = Request { properties: vec![property.clone()], ..Request::new(source) };
    let protocol = Arc::new(compile(&request, &Embedded(&[])).map_err(debug)?.protocol);
    if protocol.variables.iter().any(|variable| variable.floor.is_some()) || !protocol.assumed.is_empty() {
        return Err("the model must have no `assume` about its variables, and no number without a bound".into());
    }
    let roles = Roles { root: protocol.has_root, ids: protocol.fakes.is_some(), fakes: protocol.fakes.unwrap_or(0) };
    let network = stabcheck_network::parse(graph, protocol.family)?.assign(roles, None, None)?;
    let instance = stabcheck_reference::instantiate(&protocol, &network).map_err(debug)?;
    let ground = stabcheck_ground::unroll(&instance).map_err(debug)?;
    if !stabcheck_proof::supports(&instance, &ground, 0) {
        return Err("the property needs a search".into());
    }

    let scheduler = protocol.scheduler.unwrap_or(Scheduler::Distributed);
    let task = Task { scheduler, fairness: Fairness::Unfair, reduce: false, witnesses: false };
    let mut system = System::new(&instance, ground, task);
    let terms = &mut system.ground.terms;
    let bad = match system.ground.properties[0].cases.iter().map(|case| case.form).collect::<Vec<_>>()[..] {
        [Form::Always(predicate)] => Bad::Configuration(terms.not(predicate)),
        [Form::Step(predicate)] => Bad::Step(terms.not(predicate)),
        _ => return Err("the property must be an `always` or a `step`, with no `for`".into()),
    };
    let starts = system.ground.starts.map_or(Term::TRUE, |starts| starts.holds);
    let budget = Budget::with_memory(u64::MAX);
    let held = AtomicU64::new(0);
    let meter = Meter::new(&budget, &held, u64::MAX);
    let circuit = aiger(&system, Reachability { from: &[starts], during: &[], bad }, &meter).map_err(debug)?;
    Ok(std::fs::write(output, circuit)?)
}

fn debug(error: impl std::fmt::Debug) -> String {
    format!("{error:?}")
}
