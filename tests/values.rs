//! Values from a separate implementation and from the literature, put to both engines.

mod engines;

use std::path::Path;
use std::sync::Arc;

use engines::{Engine, Question, ends};
use rayon::prelude::*;
use serde_json::{Value as Json, json};
use stabcheck_lang::{Instance, Protocol, Request, Source, compile, relative_name};
use stabcheck_network::{Coverage, Family, Network, Ports, Roles, instances};
use stabcheck_reference::instantiate;
use stabcheck_verdict::{Finding, Measurement, Unit, Value};

const ENGINES: [Engine; 3] = [Engine::Reference, Engine::Reduced, Engine::Unreduced];

fn read(path: &str) -> Result<Source, String> {
    let text = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path));
    text.map(|text| Source::new(path, text)).map_err(|error| format!("{path}: {error}"))
}

/// The protocol of a line, with these of its properties and these written in place.
fn protocol(line: &Json, properties: &[&str], prove: &[&str]) -> Arc<Protocol> {
    let model = line["model"].as_str().unwrap();
    let path =
        if model.ends_with(".stab") { format!("tests/reference/{model}") } else { format!("models/{model}.stab") };
    let set = line["set"].as_object().into_iter().flatten().map(|(name, value)| (name.clone(), value.to_string()));
    let request = Request {
        edition: Default::default(),
        fault_model: Default::default(),
        main: read(&path).unwrap(),
        set: set.collect(),
        prove: prove.iter().map(ToString::to_string).collect(),
        from: line["from"].as_str().map(str::to_owned),
        properties: properties.iter().map(ToString::to_string).collect(),
    };
    Arc::new(compile(&request, &|from: &str, path: &str| read(&relative_name(from, path))).unwrap().protocol)
}

fn instance(line: &Json, properties: &[&str], prove: &[&str]) -> Instance {
    let protocol = protocol(line, properties, prove);
    let reading = stabcheck_network::parse(line["graph"].as_str().unwrap(), protocol.family).unwrap();
    instantiate(&protocol, &reading.network).unwrap()
}

fn question<'a>(line: &Json, instance: &'a Instance) -> Question<'a> {
    let scheduler = line["scheduler"].as_str().unwrap().parse().unwrap();
    Question {
        instance,
        scheduler,
        fairness: line["fairness"].as_str().unwrap_or("unfair").parse().unwrap(),
        memory: 1 << 32,
    }
}

/// The legitimate configurations, and the violations of each property.
fn counts(line: &Json, instance: &Instance, engine: Engine) -> (Option<u64>, Vec<u64>) {
    let checked =
        question(line, instance).check(engine).unwrap_or_else(|no_answer| panic!("{engine:?}: {no_answer:?}: {line}"));
    question(line, instance).replay(&checked).unwrap_or_else(|why| panic!("{engine:?}: {line}: {why}"));
    let violations = checked.findings.iter().map(|finding| match finding {
        Finding::Holds => 0,
        Finding::Violated { violations, .. } => violations.as_ref().unwrap().try_into().unwrap(),
        Finding::Undecided(stopped) => panic!("{engine:?}: {stopped:?}: {line}"),
    });
    (checked.legitimate.as_ref().map(|count| count.try_into().unwrap()), violations.collect())
}

fn time(line: &Json, engine: Engine, exact: bool) -> Value {
    let unit = match line["cost"].as_str() {
        Some("moves") => Unit::Moves,
        Some("rounds") => Unit::Rounds,
        _ => Unit::Steps,
    };
    let measured =
        question(line, &instance(line, &[], &[])).measure(engine, &Measurement { unit, precision: 1e-6, exact });
    measured.unwrap_or_else(|no_answer| panic!("{engine:?}: {no_answer:?}: {line}")).worst
}

fn agrees(line: &Json, engine: Engine) {
    if line["cost"].is_string() {
        let (low, high) = ends(&time(line, engine, false));
        let value = line["value"].as_f64().unwrap_or(f64::INFINITY);
        let contains = low <= value * (1.0 + 1e-6) && value * (1.0 - 1e-6) <= high;
        assert!(contains && high <= low * (1.0 + 1.001e-6), "{engine:?} gives {low} to {high}: {line}");
    } else if let Some(prove) = line["prove"].as_str() {
        let (_, violations) = counts(line, &instance(line, &[], &[prove]), engine);
        assert_eq!(json!(violations[0]), line["violations"], "{engine:?}: {line}");
    } else {
        let instance = instance(line, &["closure", "convergence"], &["always not terminal"]);
        let (legitimate, violations) = counts(line, &instance, engine);
        let size = u64::try_from(instance.configurations()).unwrap();
        let found = json!([size, legitimate, violations[0] == 0, violations[1], violations[2]]);
        let expected = ["configurations", "legitimate", "closed", "diverging", "terminal"].map(|key| &line[key]);
        assert_eq!(found, json!(expected), "{engine:?}: {line}");
    }
}

fn all_agree(lines: impl IntoIterator<Item = Json>, engines: &[Engine]) {
    let lines: Vec<Json> = lines.into_iter().collect();
    assert!(!lines.is_empty());
    lines.par_iter().with_max_len(1).for_each(|line| engines.iter().for_each(|&engine| agrees(line, engine)));
}

fn lines() -> Vec<Json> {
    let text = ["values", "more"].map(|name| read(&format!("tests/reference/{name}.jsonl")).unwrap().text).concat();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Whether the reference interpreter needs several seconds for it.
fn is_large(line: &Json) -> bool {
    let size = instance(line, &[], &["always true"]).configurations();
    line["fairness"] == "bounded:2" || size > 30_000u32.into()
}

#[test]
fn the_reference_interpreter_agrees_with_the_small_lines() {
    all_agree(lines().into_iter().filter(|line| !is_large(line)), &[Engine::Reference]);
}

#[test]
#[ignore = "takes minutes: `just values` runs it"]
fn the_reference_interpreter_agrees_with_the_large_lines() {
    all_agree(lines().into_iter().filter(is_large), &[Engine::Reference]);
}

#[test]
fn the_engine_agrees_with_every_line() {
    all_agree(lines(), &[Engine::Reduced, Engine::Unreduced]);
}

fn on_ring(model: &str, nodes: u64, scheduler: &str) -> Json {
    json!({"model": model, "graph": format!("ring:{nodes}"), "scheduler": scheduler})
}

fn with(mut line: Json, more: Json) -> Json {
    line.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    line
}

/// Altisen, Corbineau and Devismes, doi:10.1016/j.tcs.2022.11.019.
#[test]
fn dijkstra_takes_its_published_worst_case() {
    for (n, k) in [(3, 3), (3, 5), (4, 4), (4, 6), (5, 5), (5, 6), (6, 6), (7, 7)] {
        let line = with(on_ring("dijkstra", n, "distributed"), json!({"set": {"K": k}}));
        let steps = if n == 3 { 3 } else { 3 * n * (n - 1) / 2 - n - 1 };
        for &engine in &ENGINES[usize::from(n > 5)..] {
            assert_eq!(time(&line, engine, false), Value::Exact(steps.into()), "{engine:?}: {line}");
        }
    }
}

/// Fokkink, Hoepman and Pang, "A note on K-state self-stabilization in a ring with K = N".
#[test]
fn dijkstra_needs_n_minus_one_states_under_the_central_scheduler() {
    for (n, fewer, engine) in (4..=6).flat_map(|n| [(n, 1), (n, 2)]).flat_map(|(n, f)| ENGINES.map(|e| (n, f, e))) {
        let line = with(on_ring("dijkstra", n, "central"), json!({"set": {"K": n - fewer}}));
        let (_, violations) = counts(&line, &instance(&line, &["convergence"], &[]), engine);
        assert_eq!(violations[0] == 0, fewer == 1, "{engine:?}: {line}");
    }
}

/// The Quantitative Verification Benchmark Set; Bruna and others, "Proving the Herman-Protocol Conjecture".
#[test]
fn herman_takes_its_published_times() {
    for (n, numerator, denominator) in [(3, 4, 3), (5, 16, 5), (7, 48, 7), (9, 12, 1), (11, 192, 11)] {
        let line = on_ring("herman", n, "synchronous");
        let value = f64::from(numerator) / f64::from(denominator);
        for engine in ENGINES {
            let (low, high) = ends(&time(&line, engine, false));
            assert!(low <= value && value <= high, "{engine:?} gives {low} to {high}: {line}");
            let bound = (4 * n * n) as f64 / 27.0;
            assert!(if n % 3 == 0 { low <= bound && bound <= high } else { high < bound }, "{engine:?}: {line}");
            if n <= 7 {
                let exact = Value::Exact(format!("{numerator}/{denominator}").parse().unwrap());
                assert_eq!(time(&line, engine, true), exact, "{engine:?}: {line}");
            }
        }
    }
}

#[test]
fn a_modulus_that_divides_n_leaves_no_token() {
    let line = |(n, modulus, violations): (u64, u64, u64)| {
        let claim = json!({"set": {"M": modulus}, "prove": "always tokens >= 1", "violations": violations});
        with(on_ring("random-token", n, "central"), claim)
    };
    all_agree([(4, 2, 2), (6, 3, 3)].map(line), &ENGINES);
}

#[test]
fn leader_election_has_its_layers_of_legitimacy() {
    let line = |(predicate, count): (&str, u64)| {
        with(
            on_ring("leader-election", 2, "central"),
            json!({"prove": format!("always not ({predicate})"), "violations": count}),
        )
    };
    let all_three = "one_token and colors_agree and one_leader";
    let counts = [("one_token and colors_agree", 432), ("one_leader", 7776), (all_three, 288), ("legitimate", 216)];
    all_agree(counts.map(line), &ENGINES);
}

/// The deep suite has those on four nodes.
#[test]
fn fair_token_has_its_true_worst_cases() {
    for case in [(2, "central", 1, 2), (2, "distributed", 1, 2), (3, "central", 3, 6), (3, "distributed", 4, 7)] {
        ENGINES.into_iter().for_each(|engine| is_tight(case, engine));
    }
}

/// Each bound holds on every network of the size, and one less does not.
fn is_tight((nodes, scheduler, overtakes, wait): (usize, &str, u64, u64), engine: Engine) {
    let overtaking =
        |most| format!("for p in nodes, q in nodes: always most(count(moved(q)) until moved(p)) <= {most}");
    let waiting = |most| format!("for p in nodes: always most(steps until moved(p)) + 1 <= {most}");
    let prove = [overtaking(overtakes), overtaking(overtakes - 1), waiting(wait), waiting(wait - 1)];
    let line = json!({"model": "fair-token", "scheduler": scheduler});
    let protocol = protocol(&line, &[], &prove.each_ref().map(String::as_str));
    let mut violated = [false; 4];
    for network in networks(&protocol, nodes) {
        let (_, violations) = counts(&line, &instantiate(&protocol, &network).unwrap(), engine);
        violated.iter_mut().zip(violations).for_each(|(violated, count)| *violated |= count > 0);
    }
    assert_eq!(violated, [false, true, false, true], "{engine:?} on {nodes} nodes, {scheduler}");
}

fn networks(protocol: &Protocol, nodes: usize) -> impl Iterator<Item = Network> {
    let family = Family::Digraphs;
    let visibility = Some(protocol.visibility());
    let coverage = Coverage { family, roles: Roles::default(), ports: Ports::All, visibility };
    family.graphs(nodes).unwrap().flat_map(move |graph| instances(&graph, &coverage))
}
