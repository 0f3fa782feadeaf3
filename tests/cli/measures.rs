//! `measure` and `simulate`.

use serde_json::{Value, json};

use crate::harness::{Folder, contains, run};

#[test]
fn hermans_ring_takes_its_published_time() {
    let measure = run("measure herman --graph ring:7 --json").exits(0).json();
    assert!(contains(&measure, 48.0 / 7.0), "{measure}");
    run("measure herman --graph ring:7 --exact").exits(0).says("48/7");

    let fine = run("measure herman --graph ring:7 --precision 1e-10 --json").exits(0).json();
    let end = |key: &str| fine[key].as_f64().unwrap();
    assert!(contains(&fine, 48.0 / 7.0) && end("upper") - end("lower") <= 1e-10 * end("lower"), "{fine}");
}

#[test]
fn the_worst_network_of_each_size_makes_a_table() {
    let folder = Folder::new();
    let sweep =
        folder.run("measure dijkstra --nodes 3..5 --json --csv t.csv --latex t.tex --html t.html").exits(0).json();
    let times: Vec<_> =
        sweep["sizes"].as_array().unwrap().iter().map(|size| json!([size["nodes"], size["upper"]])).collect();
    assert_eq!(json!(times), json!([[3, 3], [4, 13], [5, 24]]));
    assert_eq!(folder.read("t.csv").lines().count(), 4);
    assert!(folder.read("t.tex").contains("24") && folder.read("t.html").contains("</html>"));
}

#[test]
fn the_worst_of_a_size_is_the_worst_of_its_graphs() {
    let upper = |measure: &Value| measure["upper"].as_f64().unwrap();
    let measure = |networks: &str| run(&format!("measure random-token --fairness unfair {networks} --json")).exits(0);
    let sweep = measure("--nodes 3 --ports given --threads 1");
    let each = run("graphs --nodes 3")
        .stdout
        .lines()
        .map(|graph| upper(&measure(&format!("--graph '{graph}'")).json()))
        .fold(0.0, f64::max);
    assert!((upper(&sweep.json()["sizes"][0]) / each - 1.0).abs() < 1e-5, "{each} {sweep}");
    let network = |output: Value| output["sizes"][0]["graph"].clone();
    assert!(network(sweep.json()).is_object());
    assert_eq!(network(measure("--nodes 3 --ports given --threads 8").json()), network(sweep.json()));
}

#[test]
fn costs_and_starts_change_the_time() {
    let time = |flags: &str| {
        run(&format!("measure dijkstra --graph ring:4 --json {flags}")).exits(0).json()["upper"].as_u64().unwrap()
    };
    assert!(time("--cost rounds") < time("--cost steps") && time("--cost steps") <= time("--cost moves"));
    assert!(time("--from 'faults <= 1'") <= time(""));
    assert_eq!(time("--from 'faults == 0'"), 0);
    run("measure dijkstra --graph ring:4 --from false").refuses("there is no start");
}

#[test]
fn a_list_of_biases_makes_one_table() {
    let table = run("measure herman --graph ring:3 --exact --set bias=1/4,1/2").exits(0);
    // Three tokens merge unless all three coins agree.
    table.says("16/9").says("4/3");
}

#[test]
fn a_model_without_legitimacy_has_no_time() {
    run("measure fair-token --graph ring:3").refuses("no `legitimate");
}

#[test]
fn a_simulation_is_seeded_and_says_that_it_is_a_sample() {
    let simulate = |flags: &str| run(&format!("simulate dijkstra --graph ring:9 --json {flags}")).exits(0).results();
    assert_eq!(simulate("--seed 7"), simulate("--seed 7"));
    assert_ne!(simulate("--seed 7")["run"], simulate("--seed 8")["run"]);
    assert_eq!(simulate("--runs 50 --threads 1"), simulate("--runs 50 --threads 4"));
    run("simulate herman --graph ring:21 --runs 20").exits(0).says("sample");
}

#[test]
fn the_random_scheduler_is_not_called_the_worst() {
    let output = run("measure dijkstra --graph ring:3 --fairness random").exits(0);
    output.says("under the random scheduler").never_says("worst scheduler");
}

#[test]
fn a_false_bound_is_shown_with_its_value() {
    let output = run("check dijkstra --graph ring:3 --prove 'always most(steps until legitimate) <= 2'").exits(1);
    output.says("The run of 3 steps from there is a worst one: `most(steps until legitimate)` is 3.");
}

#[test]
fn a_time_may_be_measured_until_any_predicate() {
    let time =
        |flags: &str| run(&format!("measure dijkstra --graph ring:4 --json {flags}")).exits(0).json()["upper"].clone();
    assert_eq!(time("--until legitimate"), time(""));
    assert_eq!(time("--until true"), 0);
    // The root is privileged again within a lap, and need not stay so.
    let until_root = time("--until 'enabled(root, bump)'");
    run(&format!(
        "check dijkstra --graph ring:4 --prove 'always most(steps until enabled(root, bump)) <= {until_root}'"
    ))
    .exits(0);
    run(&format!(
        "check dijkstra --graph ring:4 --prove 'always most(steps until enabled(root, bump)) < {until_root}'"
    ))
    .exits(1);
    run("measure dijkstra --graph ring:4 --until false").exits(1).says("infinite");
    run("measure dijkstra --graph ring:4 --until 'moved(root)'").refuses("--until");
    run("measure fair-token --up-to 3 --until 'tokens >= 1'").exits(0);
}

#[test]
fn a_suite_holds_a_bound_against_the_time() {
    let suite = "[defaults]\nmodel = 'dijkstra'\nnodes = 4
        [[claim]]\nname = 'tight'\nbound = 'steps <= 13'
        [[claim.broken]]\nname = 'one less'\nbound = 'steps < 13'
        [[claim]]\nname = 'a phase'\nuntil = 'true'\nmeasure = 'steps'\nvalue = 0";
    let folder = Folder::new().with("s.toml", suite).with("wrong.toml", suite.replace("<= 13", "<= 12"));
    folder.run("suite s.toml").exits(0);
    folder.run("suite wrong.toml").exits(1);
}
