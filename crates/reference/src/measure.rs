//! The stabilization time.

use std::collections::BTreeMap;

use dashu_ratio::RBig;
use stabcheck_lang::Instance;
use stabcheck_lang::model::{Cost, Expr};
use stabcheck_semantics::Interpreter;
use stabcheck_semantics::failure::Eval;
use stabcheck_semantics::number::{Number, enclose};
use stabcheck_semantics::property::PropertyScope;
use stabcheck_verdict::{Bin, Budget, Measured, Measurement, NoAnswer, Reason, ResourceLimit, Task, Unit, Value};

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
    let advice = "the protocol does not say what is legitimate: add a line `legitimate when ...`";
    let legitimate =
        instance.protocol.legitimate.as_ref().ok_or_else(|| ResourceLimit::GaveUp(Reason::Other(advice.to_owned())))?;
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

    let times: Vec<Option<(RBig, RBig)>> = mdp.seeds.iter().map(|&seed| ends(&values[seed])).collect();
    let is_exact = values.iter().all(|value| !matches!(value, Value::Between(..)));
    let value =
        |low: RBig, high: RBig| if is_exact { Value::Exact(low) } else { between(enclose(&low).0, enclose(&high).1) };
    let (worst, mean, slowest) = match times.iter().position(Option::is_none) {
        Some(diverging) => (Value::Infinite, Value::Infinite, diverging),
        None => {
            let (lows, highs): (Vec<RBig>, Vec<RBig>) = times.iter().flatten().cloned().unzip();
            let mean = |ends: &[RBig]| ends.iter().fold(RBig::ZERO, |sum, end| sum + end) / RBig::from(ends.len());
            let largest = |ends: &[RBig]| (0..ends.len()).rev().max_by_key(|&start| &ends[start]).unwrap_or(0);
            let worst = value(lows[largest(&lows)].clone(), highs[largest(&highs)].clone());
            (worst, value(mean(&lows), mean(&highs)), largest(&lows))
        }
    };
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

/// `None` is infinite.
fn ends(value: &Value) -> Option<(RBig, RBig)> {
    match Number::of(value) {
        Number::Between(low, high) => Some((low, high)),
        Number::Infinite => None,
    }
}

/// Rounds the upper end of each interval, so that a time such as 2.5 goes to 3 whether or not it is exact.
fn histogram(times: &[Option<(RBig, RBig)>]) -> Vec<Bin> {
    let mut bins = BTreeMap::<_, usize>::new();
    for time in times {
        let time = time.as_ref().map(|(_, high)| high.round().into_parts().1);
        *bins.entry((time.is_none(), time)).or_default() += 1;
    }
    bins.into_iter().map(|((_, time), starts)| Bin { time, starts: starts.into() }).collect()
}
