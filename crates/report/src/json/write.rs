//! Each report as a JSON document. Only `statistics` may differ between two runs.

use std::fmt::Display;

use serde_json::{Map, Number, Value, json};
use stabcheck_lang::Instance;
use stabcheck_lang::model::Property;
use stabcheck_network::Network;
use stabcheck_results::{
    Caveat, Check, Claim, ClaimResult, ClaimedBound, Coverage, Listed, Measure, MeasureSweep, Range, RangeRow, Reach,
    Report, SampleEnd, Setting, Simulation, Size, Status, Suite, Sweep, Tightest, Unanswered, Verdict, WorstOfSize,
};
use stabcheck_verdict::{Finding, Measured, Statistics, Value as Time};

use super::tree::{Json, Object};
use super::{saved, trace};
use crate::names::Names;
use crate::sample::Summary;
use crate::words::{self, why_stopped};

const LONGEST_INDENTED_GRAPH: usize = 100_000;

impl Object<'_> {
    fn document() -> Self {
        Self::default().put("format", saved::FORMAT)
    }

    fn network(self, network: &Network) -> Self {
        // As a tree, a large network would take fifty times the memory of its text.
        let graph = match serde_json::to_string(network) {
            Ok(text) if text.len() > LONGEST_INDENTED_GRAPH => Json::Text(text),
            _ => json!(network).into(),
        };
        self.nest("graph", graph).put("arguments", network.arguments())
    }

    fn verdict(self, status: Status) -> Self {
        self.maybe("verdict", status.shown().map(|verdict| verdict.to_string()))
    }

    /// What was asked, and the remarks on it.
    fn request(self, setting: &Setting, caveats: &[Caveat]) -> Self {
        self.unless_empty("notes", setting.notes.iter().cloned().chain(caveats.iter().map(Caveat::to_string)))
            .put("request", request(setting))
    }

    fn scheduling(self, setting: &Setting) -> Self {
        self.put("scheduler", setting.scheduler().to_string()).put("fairness", setting.fairness().to_string())
    }

    fn on_network(setting: &Setting, instance: &Instance) -> Self {
        Self::document().put("model", &setting.model).network(&instance.network).scheduling(setting)
    }

    fn context(self, instance: &Instance, reach: &Reach) -> Self {
        let parameters = Names(instance).parameters().into_iter();
        self.nest("parameters", parameters.map(|(name, value)| (name, number_or_text(value))).collect::<Map<_, _>>())
            .assumptions(&instance.protocol.assumptions, reach)
    }

    fn assumptions(self, stated: &[String], reach: &Reach) -> Self {
        self.unless_empty("assumptions", stated.iter().chain(&reach.conditions).cloned())
            .maybe("largest_values", (!reach.largest.is_empty()).then(|| json!(reach.largest)))
    }

    fn coverage(self, coverage: &Coverage, reach: &Reach) -> Self {
        self.maybe("family", coverage.family.map(|family| family.word()))
            .put("ports", if coverage.given_ports { "given" } else { "all" })
            .maybe("shard", coverage.shard.map(|(part, parts)| format!("{part}/{parts}")))
            .unless_empty("missing_shards", coverage.missing_shards.iter().copied())
            .assumptions(&coverage.assumptions, reach)
    }

    fn time(self, time: &Time) -> Self {
        let (lower, upper) = match (time, words::enclosure(time)) {
            (Time::Exact(exact), _) if exact.is_int() => (number_or_text(exact), number_or_text(exact)),
            (Time::Exact(exact), Some((_, upper))) if upper.is_infinite() => {
                (number_or_text(exact.floor()), number_or_text(exact.ceil()))
            }
            (_, Some((lower, upper))) => (float(lower), float(upper)),
            (_, None) => (float(f64::INFINITY), float(f64::INFINITY)),
        };
        let exact = if let Time::Exact(exact) = time { Some(exact.to_string()) } else { None };
        self.nest("lower", lower).nest("upper", upper).maybe("exact", exact)
    }
}

pub(crate) fn document(report: &Report) -> Object<'_> {
    match report {
        Report::Check(found) => check(found),
        Report::Sweep(found) => sweep(found),
        Report::Measure(found) => measure(found),
        Report::MeasureSweep(found) => measure_sweep(found),
        Report::Range(found) => range(found),
        Report::Suite(found) => suite(found),
        Report::Simulation(found) => simulation(found),
        Report::Unanswered(open) => unanswered(open),
    }
}

fn unanswered(Unanswered { setting, properties, stopped }: &Unanswered) -> Object<'_> {
    let reason = why_stopped(stopped);
    let property = |name| json!({"name": name, "verdict": "undecided", "reason": reason});
    Object::document()
        .put("model", &setting.model)
        .scheduling(setting)
        .put("verdict", "undecided")
        .put("reason", &reason)
        .unless_empty("properties", properties.iter().map(property))
        .request(setting, &[])
}

fn check(check: &Check) -> Object<'_> {
    let instance = &check.instance;
    let methods = instance.protocol.properties.iter().enumerate().filter_map(|(position, property)| {
        Some((property.name.clone(), json!(words::method(check.method(position)?).1)))
    });
    let sources = check.setting.sources.iter();
    Object::on_network(&check.setting, instance)
        .put("verdict", check.verdict().to_string())
        .nest("configurations", number_or_text(instance.configurations()))
        .maybe("legitimate", check.legitimate.as_ref().map(number_or_text))
        .list("properties", check.properties().map(|(property, found)| finding(Names(instance), property, found)))
        .maybe("growth", check.reach.growth.as_ref().map(|run| Object::default().run(Names(instance), run)))
        .context(instance, &check.reach)
        .request(&check.setting, &check.caveats)
        .list("sources", sources.map(|s| json!(saved::Source { name: s.name.clone(), text: s.text.clone() })))
        .nest(
            "statistics",
            statistics(&check.statistics, check.seconds).nest("methods", methods.collect::<Map<_, _>>()),
        )
}

fn finding<'a>(names: Names<'a>, property: &Property, finding: &'a Finding) -> Object<'a> {
    let object = Object::default()
        .put("name", &property.name)
        .put("text", &property.text)
        .put("verdict", Verdict::of(finding).to_string());
    match finding {
        Finding::Holds => object.put("violations", 0),
        Finding::Undecided(stopped) => object.put("reason", why_stopped(stopped)),
        Finding::Violated { violations, counterexample } => {
            object.maybe("violations", violations.as_ref().map(number_or_text)).maybe(
                "counterexample",
                counterexample.as_ref().map(|found| trace::counterexample(names, property, found)),
            )
        }
    }
}

fn sweep(sweep: &Sweep) -> Object<'_> {
    let size = |size: &Size| {
        Object::default()
            .put("nodes", size.nodes)
            .put("graphs", size.graphs)
            .put("violating", size.violating)
            .put("undecided", size.undecided)
            .maybe("untried", (size.untried > 0).then_some(size.untried))
            .maybe("skipped", (size.skipped > 0).then_some(size.skipped))
            .maybe("cut_short", size.cut_short.then_some(true))
    };
    let tallies = sweep.properties.iter().map(|tally| {
        let verdict = sweep.verdict_of(tally).to_string();
        json!({"name": tally.name, "verdict": verdict, "holding": tally.holding, "violating": tally.violating})
    });
    let reductions = sweep.skipped.iter().map(ToString::to_string).chain(sweep.statistics.reductions.iter().cloned());
    let work = Statistics { reductions: reductions.collect(), ..sweep.statistics.clone() };
    let methods = sweep.properties.iter().zip(&sweep.methods).map(|(tally, methods)| {
        let counts = methods.iter().map(|(&method, &instances)| (words::method(method).1, instances));
        (tally.name.clone(), counts.collect::<Value>())
    });
    Object::document()
        .put("model", &sweep.setting.model)
        .scheduling(&sweep.setting)
        .put("verdict", sweep.verdict().to_string())
        .list("sizes", sweep.sizes.iter().map(size))
        .list("properties", tallies)
        .coverage(&sweep.coverage, &sweep.reach)
        .request(&sweep.setting, &sweep.caveats)
        .maybe("reason", sweep.stopped.as_ref().map(why_stopped))
        .unless_empty("undecided_instances", sweep.undecided.iter().map(listed))
        .unless_empty("violating_instances", sweep.violating.iter().map(listed))
        .maybe("first_violation", sweep.first_violation.as_ref().map(check))
        .maybe("first_growth", sweep.first_growth.as_ref().map(check))
        .nest(
            "statistics",
            statistics(&work, sweep.seconds)
                .put("instances", sweep.total(|size| size.instances))
                .put("from_journal", sweep.from_journal)
                .nest("methods", methods.collect::<Map<_, _>>()),
        )
}

fn listed(listed: &Listed) -> Object<'_> {
    Object::default()
        .network(&listed.network)
        .put("properties", &listed.properties)
        .maybe("reason", listed.reason.clone())
}

fn measure(measure: &Measure) -> Object<'_> {
    let object = Object::on_network(&measure.setting, &measure.instance)
        .put("cost", words::unit(measure.unit))
        .nest("configurations", number_or_text(measure.instance.configurations()));
    let (object, work) = match &measure.outcome {
        Ok(found) => (measured(object, Names(&measure.instance), found), found.statistics.clone()),
        Err(stopped) => (object.put("verdict", "undecided").put("reason", why_stopped(stopped)), Statistics::default()),
    };
    object
        .context(&measure.instance, &Reach::default())
        .request(&measure.setting, &[])
        .nest("statistics", statistics(&work, measure.seconds))
}

fn measured<'a>(object: Object<'a>, names: Names<'a>, found: &'a Measured) -> Object<'a> {
    let bins = found.histogram.iter().map(
        |bin| json!({"time": bin.time.as_ref().map_or(json!("infinite"), number_or_text), "starts": number_or_text(&bin.starts)}),
    );
    object
        .time(&found.worst)
        .nest("worst_start", trace::configuration(names, &found.worst_start))
        .nest("mean", Object::default().time(&found.mean))
        .list("histogram", bins)
        .maybe("longest_run", found.longest_run.as_ref().map(|run| Object::default().run(names, run)))
}

fn worst_of_size(size: &WorstOfSize) -> Object<'_> {
    let object = Object::default().put("nodes", size.nodes).put("graphs", size.graphs).put("undecided", size.undecided);
    let Some((worst, found)) = size.measured() else { return object };
    object
        .time(&found.worst)
        .network(&worst.instance.network)
        .nest("worst_start", trace::configuration(Names(&worst.instance), &found.worst_start))
}

fn bound<'a>(sweep: &MeasureSweep, bound: &'a ClaimedBound) -> Object<'a> {
    let size = |tightest: &Tightest| {
        let slack = tightest.slack().map(|slack| match slack {
            Time::Exact(exact) => number_or_text(exact),
            Time::Between(..) | Time::Infinite => {
                words::enclosure(&slack).map_or(Value::Null, |(least, _)| float(least))
            }
        });
        Object::default()
            .put("nodes", tightest.network.nodes())
            .put("verdict", tightest.verdict.to_string())
            .nest("bound", number_or_text(&tightest.limit))
            .nest("slack", slack.unwrap_or(json!("-infinite")))
            .time(&tightest.time)
            .network(&tightest.network)
    };
    Object::default()
        .put("text", &bound.text)
        .put("cost", words::unit(bound.unit))
        .put("verdict", sweep.verdict_of(bound).to_string())
        .list("sizes", bound.tightest.iter().flatten().map(size))
        .maybe("violation", bound.violation.as_ref().map(measure))
}

fn measure_sweep<'a>(sweep: &'a MeasureSweep) -> Object<'a> {
    let cost = |(unit, sizes): (_, &'a [WorstOfSize])| {
        Object::default().put("cost", words::unit(unit)).list("sizes", sizes.iter().map(worst_of_size))
    };
    Object::document()
        .put("model", &sweep.setting.model)
        .scheduling(&sweep.setting)
        .put("cost", words::unit(sweep.unit))
        .verdict(sweep.status())
        .list("sizes", sweep.sizes.iter().map(worst_of_size))
        .unless_empty("costs", sweep.costs().filter(|_| !sweep.is_plain()).map(cost))
        .unless_empty("bounds", sweep.bounds.iter().map(|claimed| bound(sweep, claimed)))
        .coverage(&sweep.coverage, &Reach::default())
        .request(&sweep.setting, &[])
        .maybe("reason", sweep.stopped.as_ref().map(why_stopped))
        .unless_empty("undecided_instances", sweep.undecided.iter().map(listed))
        .nest("statistics", json!({"seconds": sweep.seconds, "from_journal": sweep.from_journal}))
}

fn range<'a>(range: &'a Range) -> Object<'a> {
    let row = move |row: &'a RangeRow| {
        let values = range.parameters.iter().cloned().zip(row.values.iter().map(number_or_text));
        let object = Object::default().nest("set", values.collect::<Map<_, _>>());
        match &row.report {
            Ok(report) => object.nest("report", document(report)),
            Err(error) => object.put("error", error),
        }
    };
    let is_sample = range.rows.iter().any(|row| matches!(row.report, Ok(Report::Simulation(_))));
    Object::document()
        .verdict(range.status())
        .maybe("sample", is_sample.then_some(true))
        .put("varied", &range.parameters)
        .nest("rows", Json::list(move || range.rows.iter().map(row)))
}

fn suite<'a>(suite: &'a Suite) -> Object<'a> {
    let claim = |claim: &'a Claim| {
        let outcome = match claim.outcome {
            ClaimResult::Passed => "passed",
            ClaimResult::Failed => "failed",
            ClaimResult::Undecided => "undecided",
            ClaimResult::Error => "error",
            ClaimResult::NothingToCheck => "nothing-to-check",
        };
        Object::default()
            .put("name", &claim.name)
            .put("model", &claim.model)
            .put("networks", &claim.networks)
            .put("scheduling", &claim.scheduling)
            .put("expected", &claim.expected)
            .put("found", &claim.found)
            .put("outcome", outcome)
            .maybe("message", claim.message.clone())
            .unless_empty("reports", claim.reports.iter().map(document))
            .nest("statistics", json!({"seconds": claim.seconds}))
    };
    Object::document()
        .put("suite", &suite.name)
        .put("verdict", suite.verdict().to_string())
        .nest("claims", Json::list(move || suite.claims.iter().map(claim)))
        .nest("statistics", json!({"seconds": suite.seconds}))
}

fn simulation(simulation: &Simulation) -> Object<'_> {
    let mut object = Object::on_network(&simulation.setting, &simulation.instance)
        .put("sample", true)
        .put("seed", simulation.seed)
        .put("limit", simulation.limit)
        .put("runs", simulation.samples.len())
        .put("stabilized", simulation.ended(SampleEnd::Legitimate))
        .put("terminal", simulation.ended(SampleEnd::Terminal))
        .put("cut_off", simulation.ended(SampleEnd::Limit))
        .maybe("reason", simulation.stopped.as_ref().map(why_stopped));
    for (unit, summary) in Summary::of_each_unit(simulation) {
        let bins = summary.histogram.iter().map(|(time, runs)| json!({"time": time, "runs": runs}));
        let Summary { least, median, ninetieth, most, mean, .. } = summary;
        let figures = Object::default().put("min", least).put("median", median).put("p90", ninetieth).put("max", most);
        object = object.nest(words::unit(unit), figures.put("mean", mean).list("histogram", bins));
    }
    object
        .maybe("run", simulation.run.as_ref().map(|run| Object::default().run(Names(&simulation.instance), run)))
        .context(&simulation.instance, &Reach::default())
        .request(&simulation.setting, &[])
        .nest("statistics", json!({"seconds": simulation.seconds}))
}

fn request(setting: &Setting) -> saved::Request {
    saved::Request {
        set: setting.set.iter().map(|(name, value)| (name.clone(), json!(value))).collect(),
        prove: setting.prove.clone(),
        from: setting.from.clone(),
        properties: setting.properties.clone(),
        force: setting.force,
        max_value: setting.max_value,
        fault_model: setting.fault_model.clone(),
    }
}

fn statistics<'a>(statistics: &Statistics, seconds: f64) -> Object<'a> {
    Object::default()
        .put("explored", statistics.explored)
        .put("seconds", seconds)
        .put("reductions", &statistics.reductions)
}

/// An integer in full, however large, or a boolean; a fraction as text.
fn number_or_text(value: impl Display) -> Value {
    let text = value.to_string();
    text.parse().map(Value::Number).or_else(|_| text.parse().map(Value::Bool)).unwrap_or(Value::String(text))
}

fn float(number: f64) -> Value {
    Number::from_f64(number).map_or(json!(words::infinity(number)), Value::Number)
}
