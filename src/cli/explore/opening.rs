//! Where an exploration begins: at a start of a model, or within a saved trace.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use stabcheck_decide::failure::explain;
use stabcheck_decide::{Error, MIB, Question, Resources, Result};
use stabcheck_hunt::{Sampling, simulate};
use stabcheck_lang::Instance;
use stabcheck_network::Network;
use stabcheck_report::{Document, SavedRun, unrolled};
use stabcheck_results::Setting;
use stabcheck_semantics::Interpreter;
use stabcheck_verdict::Run;

use super::ExploreArgs;
use crate::cli::flags::PropertyArgs;
use crate::cli::session::Session;
use crate::files::read_bytes;

const LARGEST_REPORT: u64 = 1024 * MIB;

pub struct Opening {
    pub question: Question,
    pub instance: Instance,
    pub run: Run,
    /// How many of the run's steps have been taken.
    pub position: usize,
    /// The files that it was read from, which `save` must not overwrite.
    pub files: Vec<PathBuf>,
}

pub fn open(args: ExploreArgs) -> Result<Opening> {
    let resources = args.budget.resources();
    let setting = args.model.setting(PropertyArgs::default());
    let path = &args.model.model;
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        if args.graph.is_given() || setting != Setting::default() {
            return Err(Error::input("a report has its own network and setting, so no flag may change them"));
        }
        return of_report(path, args.property.as_deref(), args.step, &resources);
    }
    if !args.graph.is_given() {
        return Err(Error::input("a model needs a network, such as `--graph ring:4`"));
    }
    if args.step > 0 || args.property.is_some() {
        return Err(Error::input("--step and --property choose within a report's JSON, and this is a model"));
    }
    let session = Session::new(path, setting, &resources)?;
    session.require_single_values("`explore`")?;
    let graph = args.graph.graph(args.reading);
    let (question, loaded) = session.load(&graph)?.admit(&session.question)?;
    let instance = question.instantiate(&loaded.listed)?;
    let run = random_start(&question, &instance, args.seed)?;
    Ok(Opening { question, instance, run, position: 0, files: vec![path.clone(), graph.text.into()] })
}

/// A simulated run of no steps.
fn random_start(question: &Question, instance: &Instance, seed: u64) -> Result<Run> {
    let mut unchecked = instance.clone();
    Arc::make_mut(&mut unchecked.protocol).properties.clear();
    let sampling = Sampling { seed, runs: 1, max_steps: 0, record: true, compile: false };
    question.resources.install(|budget| {
        let simulated = simulate(&unchecked, &question.task(), &sampling, budget);
        let simulated = simulated.map_err(|why| explain(question, why, &unchecked, budget))?;
        simulated.run.ok_or_else(|| Error::input("the instance is too large to explore; try a larger --max-memory"))
    })
}

fn of_report(path: &Path, property: Option<&str>, position: usize, resources: &Resources) -> Result<Opening> {
    let in_file = |cause: &dyn std::fmt::Display| Error::input(format!("{}: {cause}", path.display()));
    let compiled = |setting: &Setting, network: &Network| -> Result<_> {
        let question = Question::new(setting.clone(), resources)?;
        if let Some(objection) = question.objection(network)?.filter(|_| !setting.force) {
            return Err(in_file(&objection));
        }
        let instance = question.instantiate(network)?;
        Ok((question, instance))
    };
    let bytes = read_bytes(path, LARGEST_REPORT)?;
    let (question, instance, run) = match SavedRun::read(&bytes).map_err(|why| in_file(&why))? {
        Some(saved) if property.is_none() => {
            let (question, instance) = compiled(&saved.setting, &saved.network)?;
            let run = saved.resolve(&instance).map_err(|why| in_file(&why))?;
            (question, instance, run)
        }
        _ => {
            let document = Document::read(&bytes).map_err(|why| in_file(&why))?;
            let mut all =
                document.checks.iter().flat_map(|check| check.counterexamples.iter().map(move |it| (check, it)));
            let chosen = all.find(|(_, saved)| property.is_none_or(|name| saved.property == name));
            let missing = || in_file(&format!("it has no counterexample to `{}`", property.unwrap_or_default()));
            let (check, saved) = chosen.ok_or_else(missing)?;
            let (question, instance) = compiled(&check.setting, &check.network)?;
            let (property, found) = saved.resolve(&instance).map_err(|why| in_file(&why))?;
            let run = unrolled(&instance, &question.setting, property, &found);
            (question, instance, run)
        }
    };
    if let Some(step) = first_impossible_step(&instance, &run) {
        return Err(in_file(&format!("step {step} is not a step of its model")));
    }
    if position > run.steps.len() {
        return Err(in_file(&format!("the trace has no step {position}: its steps are 0..{}", run.steps.len())));
    }
    Ok(Opening { question, instance, run, position, files: vec![path.to_owned()] })
}

/// A fault, which has no moves, may lead anywhere.
fn first_impossible_step(instance: &Instance, run: &Run) -> Option<usize> {
    let interpreter = Interpreter::new(instance);
    (1..=run.steps.len()).find(|&number| {
        let step = &run.steps[number - 1];
        !step.moves.is_empty()
            && interpreter.after(run.after(number - 1), &step.moves).as_ref() != Some(&step.configuration)
    })
}
