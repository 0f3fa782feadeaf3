//! The stabilization time.

use std::collections::BTreeMap;

use dashu_ratio::RBig;
use stabcheck_lang::Instance;
use stabcheck_lang::model::{Cost, Expr};
use stabcheck_semantics::Interpreter;
use stabcheck_semantics::failure::Eval;
use stabcheck_semantics::number::{Number, enclose};
use stabcheck_semantics::property::PropertyScope;
use stabcheck_verdict::{
    Bin, Budget, Measured, Measurement, NoAnswer, ReferenceLimit, ResourceLimit, Task, Unit, Value,
};

use crate::costliest::longest;
use crate::graph::StateGraph;
use crate::iterate::between;
use crate::mdp::{Mdp, Until};
use crate::reachable::Reachable;
use crate::worst::{Accuracy, expected, has_coins};

/// `expected(unit until legitimate)`, over the starts.
pub fn measure(
    instance: &Instance,
    task: &Task,
    measurement: &Measurement,
    budget: &Budget,
) -> Result<Measured, NoAnswer> {
    let Some(legitimate) = &instance.protocol.legitimate else {
        return Err(ResourceLimit::from(ReferenceLimit::NothingLegitimate).into());
    };
    let interpreter = Interpreter::within(instance, budget).under(task.scheduler);
    let mut graph = StateGraph::new(interpreter.context(), task);
    let space = Reachable::explore(&mut graph, [legitimate])?;
    Ok(time(&mut graph, &space, legitimate, measurement)?)
}

fn time(graph: &mut StateGraph, space: &Reachable, legitimate: &Expr, measurement: &Measurement) -> Eval<Measured> {
    let cost = match measurement.unit {
        Unit::Steps => Cost::Steps,
        Unit::Moves => Cost::Moves,
        Unit::Rounds => Cost::Rounds,
    };
    // A failure of `legitimate` counts even in configurations that the search below never visits.
    space.satisfying(graph, PropertyScope::default(), legitimate)?;
    let mdp = Mdp::explore(graph, &space.starts, PropertyScope::default(), Until::Configuration(legitimate), &cost)?;
    // Half the width is left for rounding the mean.
    let accuracy = if measurement.exact { Accuracy::Exact } else { Accuracy::Within(measurement.precision / 2.0) };
    let values = expected(graph, &mdp, accuracy)?;

    let times: Vec<Option<Interval>> = mdp.seeds.iter().map(|&seed| interval(&values[seed])).collect();
    let is_exact = values.iter().all(|value| !matches!(value, Value::Between(..)));
    let OverStarts { worst, mean, slowest } = summarize(&times, is_exact);
    let has_run = graph.task.witnesses && worst != Value::Infinite && !has_coins(graph, &mdp);
    let longest = has_run.then(|| longest(&mdp, &values, mdp.seeds[slowest]).expect("a finite time is attained"));
    Ok(Measured {
        worst,
        worst_start: graph.configurations[space.starts[slowest]].clone(),
        longest_run: longest.map(|transitions| graph.run(space.starts[slowest], &transitions)).transpose()?,
        mean,
        histogram: histogram(&times),
        statistics: space.statistics(),
    })
}

/// The exact ends of a finite time.
struct Interval {
    low: RBig,
    high: RBig,
}

/// `None` is infinite.
fn interval(value: &Value) -> Option<Interval> {
    match Number::of(value) {
        Number::Between(low, high) => Some(Interval { low, high }),
        Number::Infinite => None,
    }
}

struct OverStarts {
    worst: Value,
    mean: Value,
    /// The position of the first start whose time has the largest lower end.
    slowest: usize,
}

fn summarize(times: &[Option<Interval>], is_exact: bool) -> OverStarts {
    let mut total = Interval { low: RBig::ZERO, high: RBig::ZERO };
    let mut worst = Interval { low: RBig::ZERO, high: RBig::ZERO };
    let mut slowest = 0;
    for (start, time) in times.iter().enumerate() {
        let Some(Interval { low, high }) = time else {
            return OverStarts { worst: Value::Infinite, mean: Value::Infinite, slowest: start };
        };
        total.low += low;
        total.high += high;
        if *low > worst.low {
            worst.low = low.clone();
            slowest = start;
        }
        if *high > worst.high {
            worst.high = high.clone();
        }
    }
    let starts = RBig::from(times.len());
    let mean = Interval { low: total.low / &starts, high: total.high / &starts };
    let value = |Interval { low, high }| {
        if is_exact { Value::Exact(low) } else { between(enclose(&low).0, enclose(&high).1) }
    };
    OverStarts { worst: value(worst), mean: value(mean), slowest }
}

/// Rounds the upper end of each interval, so that a time such as 2.5 goes to 3 whether or not it is exact.
fn histogram(times: &[Option<Interval>]) -> Vec<Bin> {
    let mut bins = BTreeMap::<_, usize>::new();
    for time in times {
        let time = time.as_ref().map(|time| time.high.round().into_parts().1);
        // An infinite time goes last.
        *bins.entry((time.is_none(), time)).or_default() += 1;
    }
    bins.into_iter().map(|((_, time), starts)| Bin { time, starts: starts.into() }).collect()
}
