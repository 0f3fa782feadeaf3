//! The commands that take a model: `check`, `sweep`, `measure` and `simulate`.

use stabcheck_decide::measure::with_bounds;
use stabcheck_decide::{Resources, Result, Wanted};
use stabcheck_results::{Report, Setting};
use stabcheck_sweep::{Graphs, check_graph, measure_graph, measure_sweep, measure_table};

use super::args::{CheckArgs, MeasureArgs, SimulateArgs, SweepArgs};
use super::exit::Exit;
use super::session::Session;

pub fn check(args: CheckArgs) -> Result<Exit> {
    let wanted = if args.count { Wanted::Counts } else { Wanted::Counterexamples };
    let resources = Resources { wanted, ..args.search.resources() };
    let session = Session::new(&args.model.model, args.model.setting(args.properties), &resources)?;
    session.question.require_property()?;
    session.on_graph(&args.graph.graph(args.reading), &args.output, |question, graph| {
        check_graph(question, graph).map(|check| Report::Check(Box::new(check)))
    })
}

pub fn sweep(args: SweepArgs) -> Result<Exit> {
    let resources = Resources { instance_timeout: args.scope.instance_timeout, ..args.search.resources() };
    let session = Session::new(&args.model.model, args.model.setting(args.properties), &resources)?;
    session.question.require_property()?;
    let mut scope = args.scope.scope(args.reading, args.parts.shard);
    if let Some(graph) = args.graph {
        scope.graphs = Graphs::One(graph);
    }
    let journal = args.parts.journal.as_deref();
    session.on_scope(&scope, journal, &args.output, |question| {
        stabcheck_sweep::sweep(question, &scope, args.keep_going, journal).map(|sweep| Report::Sweep(Box::new(sweep)))
    })
}

pub fn measure(args: MeasureArgs) -> Result<Exit> {
    let resources = Resources { instance_timeout: args.scope.instance_timeout, ..args.search.resources() };
    let setting = Setting { until: args.until.clone(), ..args.model.setting_of_time() };
    let session = Session::new(&args.model.model, setting, &resources)?;
    let measuring = args.measuring();
    with_bounds(&session.question, &measuring.bounds)?;
    if args.graph.is_given() {
        return session.on_graph(&args.graph.graph(args.reading), &args.output, |question, graph| {
            Ok(match (&measuring.costs[..], &measuring.bounds[..]) {
                (&[unit], []) => Report::Measure(Box::new(measure_graph(question, graph, measuring.of(unit))?)),
                _ => Report::MeasureSweep(Box::new(measure_table(question, graph, &measuring)?)),
            })
        });
    }
    let scope = args.scope.scope(args.reading, args.parts.shard);
    let journal = args.parts.journal.as_deref();
    session.on_scope(&scope, journal, &args.output, |question| {
        measure_sweep(question, &scope, &measuring, journal).map(|sweep| Report::MeasureSweep(Box::new(sweep)))
    })
}

pub fn simulate(args: SimulateArgs) -> Result<Exit> {
    let setting = Setting { only_time: true, ..args.model.setting(args.properties) };
    let session = Session::new(&args.model.model, setting, &args.budget.resources())?;
    session.on_graph(&args.graph.graph(args.reading), &args.output, |question, graph| {
        let simulation = crate::simulate::simulate(question, &graph.listed, args.seed, args.runs, args.max_steps)?;
        Ok(Report::Simulation(Box::new(simulation)))
    })
}
