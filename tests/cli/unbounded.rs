//! Numbers without a bound, and `assume`.

use serde_json::{Value, json};
use stabcheck::{Model, Options, Verdict};

use crate::harness::{Folder, Output};

const COUNTER: &str = "protocol counter on graphs
    var x: 0.. from 0..1
    rule up when x < 9 { x := x + 1 }
    legitimate when all(p.x == 9 for p in nodes)\n";

const HOPS: &str = "protocol hops on graphs with ids fakes 1
    var leader: ident
    var hops: 0.. from 0..1
    def best = min((id, 0), min((q.leader, q.hops + 1) for q in neighbors))
    rule follow when (leader, hops) != best { (leader, hops) := best }
    legitimate when terminal and all(p.leader == min(q.id for q in nodes) for p in nodes)\n";

fn on(model: &str, command: &str) -> Output {
    Folder::new().with("m.stab", model).run(command)
}

#[test]
fn the_values_are_followed_as_far_as_they_go() {
    for engine in ["auto", "search", "reference"] {
        let found = on(COUNTER, &format!("check m.stab --graph path:2 --json --engine {engine}")).exits(0).json();
        assert_eq!((&found["configurations"], &found["largest_values"]), (&json!(4), &json!({"x": 9})), "{engine}");
        assert_eq!((&found["legitimate"], &found["assumptions"]), (&json!(1), &Value::Null));
    }
    on(COUNTER, "check m.stab --graph path:9 --engine proof --max-value 9").exits(0);
    on(COUNTER, "sweep m.stab --up-to 3").exits(0).says("`x` goes up to 9");
    on(COUNTER, "measure m.stab --graph path:2 --cost moves").exits(0).says("18 moves");
    on(COUNTER, "simulate m.stab --graph path:2").exits(0);
    on(COUNTER, "export m.stab --graph path:2 --format prism").exits(0);
    on(COUNTER, "check m.stab --graph path:2 --max-value 9").exits(0);
    on(COUNTER, "check m.stab --graph path:2 --max-value 8").exits(3).says("`x` grows past 8");
    on(COUNTER, "check m.stab --graph path:2 --max-value 0").exits(3).says("The starts of `x`");
}

#[test]
fn counting_to_infinity_is_undecided_and_shown() {
    let found = on(HOPS, "check m.stab --graph path:2 --ids 1,2 --max-value 12 --json").exits(3).json();
    let end = &found["growth"]["steps"].as_array().unwrap().last().unwrap()["configuration"]["hops"];
    assert!(end.as_object().unwrap().values().any(|hops| hops == 13), "{end}");
    on(HOPS, "sweep m.stab --up-to 2").exits(3).says("A run in which the values grow").says("`hops` grows past 100");
    on(HOPS, "measure m.stab --graph path:2 --ids 1,2").exits(3).says("grows past");
    on(HOPS, "export m.stab --graph path:2 --ids 1,2 --format prism").refuses("number without a bound");
}

#[test]
fn a_counterexample_far_past_the_starts_is_real() {
    let folder = Folder::new().with("m.stab", HOPS);
    let found =
        folder.run("check m.stab --graph path:2 --ids 1,2 --prove 'always all(p.hops < 30 for p in nodes)' --json");
    assert_eq!(found.json()["properties"][0]["violations"], Value::Null, "there are infinitely many");
    folder.write("saved.json", found.exits(1).stdout);
    folder.run("replay saved.json").exits(0);
}

#[test]
fn an_assumption_shows_only_where_a_run_may_break_it() {
    let assuming = |limit: &str| format!("{COUNTER} assume x <= {limit}");
    for engine in ["auto", "search", "proof", "reference"] {
        let command = format!("check m.stab --graph path:2 --engine {engine}");
        on(&assuming("3 * n"), &command).exits(3).says("assume x <= 6");
        on(&assuming("9"), &command).exits(0).never_says("while");
    }
    let broken = assuming("3 * n");
    assert_eq!(on(&broken, "check m.stab --graph path:2 --json").json()["assumptions"], json!(["x <= 6"]));
    on(&broken, "measure m.stab --graph path:2").exits(3).says("assume x <= 6");
    on(&broken, "measure m.stab --graph path:3 --cost moves").exits(0).says("27 moves");
    on(&broken, "check m.stab --graph path:2 --prove 'always most(moves until legitimate) <= 18'").exits(3);
    on(&broken, "check m.stab --graph path:3 --prove 'always most(moves until legitimate) <= 26'").exits(1);
    on(&assuming("-1"), "check m.stab --graph path:2").refuses("no start satisfies");
    let report = Model::from_source("m", &broken).check("path:2", &Options::new()).unwrap();
    assert_eq!((report.verdict(), report.conditions()), (Verdict::Undecided, &["x <= 6".to_owned()][..]));
}

#[test]
fn a_journal_keeps_the_assumption() {
    let folder = Folder::new().with("m.stab", format!("{COUNTER} assume x <= 3 * n"));
    for command in ["sweep m.stab --up-to 3 --journal j", "sweep m.stab --up-to 3 --journal j", "merge j"] {
        folder.run(command).exits(3).says("x <= 3 * n");
    }
}

#[test]
fn a_value_past_the_cap_never_stands_in_for_the_real_one() {
    let model = |body: &str| {
        format!(
            "protocol m on graphs\nvar x: 0.. from 0..0\nvar y: 0..1\ninit when all(p.y == 0 for p in nodes)
            rule r when y == 0 {{ {body} }}\nproperty p: always all(p.y == 0 or p.x == 40 for p in nodes)"
        )
    };
    for body in ["x := 50; x := x - 10; y := 1", "x := 40; y := 1 + 40 - x", "for i in 1..4 { x := x + 10 }; y := 1"] {
        on(&model(body), "check m.stab --graph path:2").exits(0).says("`x` goes up to 40");
        on(&(model(body) + "\nassume x <= 45"), "check m.stab --graph path:2").exits(0).never_says("while");
    }
    on(&model("x := 40; y := x"), "check m.stab --graph path:2").exits(2).says("40");
    on(&model("x := x - 1"), "check m.stab --graph path:2").exits(2).says("-1");
}

#[test]
fn a_failure_after_the_assumption_is_broken_is_none() {
    // The far end fails in its third step, and by then the root has broken the assumption.
    let model =
        "protocol m on graphs with root\nassume synchronous\nvar x: 0..2\ninit when all(p.x == 0 for p in nodes)
        rule r when true { x := x + 1 }\nassume not root or x <= 0\nproperty p: always true";
    on(model, "check m.stab --graph path:4").exits(3).says("No violation lies within");
}

/// Each rule keeps `x` below 14, so the same text with `0..14` is a finite twin.
const RULES: [&str; 6] = [
    "when x < 7 and any(q.x >= x for q in neighbors) { x := x + 2 }",
    "when x > 3 and b { x := x - 3; b := not b }",
    "when not b and x < 6 { with 1/2 { x := 2 * x + 1 } else { b := true } }",
    "when x != min(q.x for q in neighbors) + 1 and x < 5 and all(q.x < 9 for q in neighbors) { x := min(q.x for q in neighbors) + 1 }",
    "when x mod 3 == 2 { choose q in neighbors { (x, b) := (q.x, q.b) } }",
    "when x == 1 { x := 11; if b { x := x - 4 } }",
];
const CLAIMS: [(&str, &str, &str); 5] = [
    ("always", "", "sum(p.x for p in nodes) < 19"),
    ("step", "", "all(next(p.x) <= p.x + 5 for p in nodes)"),
    ("converges to", "", "any(p.x > 4 for p in nodes)"),
    ("leads to", "any(p.x == 4 for p in nodes)", "any(p.b for p in nodes)"),
    ("eventually always", "", "any(p.x > 2 for p in nodes)"),
];
/// Each with the same as a predicate of the whole network.
const ASSUMPTIONS: [(&str, &str); 5] = [
    ("", "true"),
    ("assume x <= 5", "all(p.x <= 5 for p in nodes)"),
    ("assume all(p.x < 7 for p in nodes)", "all(p.x < 7 for p in nodes)"),
    ("assume b or x != 4", "all(p.b or p.x != 4 for p in nodes)"),
    ("assume all(x <= q.x + 4 for q in neighbors)", "all(p.x <= q.x + 4 for p in nodes, q in p.neighbors)"),
];

/// An unbounded model and its twin, whose runs stop once the assumption is false. On two nodes each sees the whole
/// network, so the twin's guards can ask the assumption.
fn twins(seed: usize) -> [String; 2] {
    let (assumption, globally) = ASSUMPTIONS[seed % ASSUMPTIONS.len()];
    let locally = globally
        .replace("for p in nodes", "for p in [self, neighbors[0]]")
        .replace("p.neighbors", "[self, neighbors[0]]");
    let mut model = format!("protocol m on graphs\nvar x: 0.. from 0..2\nvar b: bool\n{assumption}\n");
    let mut twin =
        "protocol m on graphs\nvar x: 0..14\nvar b: bool\ninit when all(p.x <= 2 for p in nodes)\n".to_owned();
    let subset = (seed * 23 + 5) | 1 << (seed % RULES.len());
    let mut guards = Vec::new();
    for (position, rule) in RULES.iter().enumerate().filter(|(position, _)| subset >> position & 1 == 1) {
        model += &format!("rule r{position} {rule}\n");
        twin += &format!("rule r{position} {}\n", rule.replacen("when ", &format!("when ({locally}) and "), 1));
        guards.push(format!("({})", &rule["when ".len()..rule.find('{').unwrap()]));
    }
    twin += &format!("def kept = {globally}\ndef can_move = {}\n", guards.join(" or "));
    twin += "def stopped = not kept and any(p.can_move for p in nodes)\nproperty never_broken: always kept\n";
    for (position, (form, premise, claim)) in CLAIMS.iter().enumerate() {
        let excuse = if matches!(*form, "always" | "step") { "" } else { "stopped or " };
        model += &format!("property p{position}: {premise} {form} ({claim})\n");
        twin += &format!("property p{position}: {premise} {form} ({excuse}{claim})\n");
    }
    [model, twin]
}

#[test]
fn the_lowering_agrees_with_a_finite_twin() {
    const FEWEST_OF_A_VERDICT: usize = 10;
    let mut verdicts = Vec::new();
    for seed in 0..120 {
        let scheduler = ["central", "distributed", "synchronous"][seed % 3];
        let fairness = ["unfair", "weak", "bounded:1", "random"][seed % 4];
        let options = Options::new().scheduler(scheduler).fairness(fairness).threads(1);
        let [found, twin] = twins(seed).map(|text| {
            Model::from_source("m", &text).check("path:2", &options).unwrap_or_else(|error| panic!("{error}\n{text}"))
        });
        let is_broken = twin.verdict_of("never_broken") == Some(Verdict::Violated);
        for name in (0..CLAIMS.len()).map(|position| format!("p{position}")) {
            let expected = match twin.verdict_of(&name) {
                Some(Verdict::Holds) if is_broken => Some(Verdict::Undecided),
                verdict => verdict,
            };
            assert_eq!(found.verdict_of(&name), expected, "seed {seed}, {name}: {found}");
            // Where the values are not followed to their end, the counts are left out.
            let count = found.violations(&name);
            assert!(count.is_none() || count == twin.violations(&name), "seed {seed}, {name}: {found}");
            verdicts.extend(expected);
        }
    }
    for verdict in [Verdict::Holds, Verdict::Undecided, Verdict::Violated] {
        assert!(verdicts.iter().filter(|&&found| found == verdict).count() >= FEWEST_OF_A_VERDICT, "{verdicts:?}");
    }
}
