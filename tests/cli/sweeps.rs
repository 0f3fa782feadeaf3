//! Sweeps: what they cover, where they stop, and what they leave undecided.

use std::io::Write;

use serde_json::{Value, json};
use stabcheck_network::{Coverage, Family, Network, Ports, Roles, instances};

use crate::harness::{Folder, Output, REMARK3, run};

/// `odd` holds for one root, identifier order and port numbering of a path or a triangle.
const NEEDS_EVERY_INSTANCE: &str = "
protocol picky on graphs with root, ids
var x: bool
def odd = root and len(neighbors) == 2 and id == 1 and neighbors[0].id == 2
rule r when x { x := false }
";

/// Converges unless every node's port 0 leads to its `pred`.
const DIRECTION: &str = "
protocol cyc on cycles
var x: bool
rule start when x and outs[0].target == succ { x := false }
rule follow when x and not pred.x { x := false }
legitimate when all(not p.x for p in nodes)
";

const FIRST_PORT: &str = "
protocol port on graphs
assume central
var x: 0..1
rule follow when x != neighbors[0].x { x := neighbors[0].x }
legitimate when all(p.x == q.x for p in nodes, q in p.neighbors)
";

/// The name of a report's `graph` object.
fn arguments(graph: &Value) -> String {
    serde_json::from_value::<Network>(graph.clone()).unwrap().arguments()
}

/// The last instance that some text names, to the end of its line.
fn last_named(text: &str) -> &str {
    text[text.rfind("--graph '").unwrap()..].lines().next().unwrap()
}

#[test]
fn a_sweep_ends_with_the_livelock_on_the_smallest_network() {
    let output = run(&format!("sweep {REMARK3} --up-to 5 --json")).exits(1);
    assert_eq!(output.sizes(), [[2, 1, 0, 0], [3, 5, 0, 0], [4, 83, 1, 82], [5, 5048, 0, 5048]]);
    let first = &output.json()["first_violation"];
    assert_eq!(first["graph"]["edges"], json!([[0, 1], [1, 2], [2, 3], [3, 0]]));
    assert_eq!((&first["configurations"], &first["legitimate"]), (&json!(81), &json!(12)));
    let verdicts = first["properties"].as_array().unwrap().iter().map(|it| json!([it["name"], it["violations"]]));
    assert_eq!(json!(verdicts.collect::<Vec<_>>()), json!([["closure", 0], ["convergence", 69], ["lemma1", 0]]));
    Folder::new().pipe(&output.stdout, "replay -").exits(0);

    let text = run(&format!("sweep {REMARK3} --up-to 5")).exits(1).stdout;
    let again = run(&format!("check {REMARK3} {} --json", last_named(&text))).exits(1).json();
    assert_eq!((&again["graph"], &again["properties"]), (&first["graph"], &first["properties"]));
    assert_eq!(again["properties"][1]["counterexample"]["ending"], "livelock");
}

#[test]
fn graphs_after_the_first_violation_are_untried() {
    let output = run(&format!("sweep {REMARK3} --up-to 5")).exits(1).says("5130 not tried");
    assert!(!output.stdout.contains("undecided"), "{output}");
}

#[test]
fn a_cycle_is_tried_in_both_directions_under_every_port_numbering() {
    let folder = Folder::new().with("m.stab", DIRECTION).with("mirror.stab", DIRECTION.replace("== succ", "== pred"));
    for flags in ["m.stab", "m.stab --no-reduce", "m.stab --engine reference", "mirror.stab"] {
        let output = folder.run(&format!("sweep {flags} --up-to 4 --keep-going --json")).exits(1);
        assert_eq!(output.sizes(), [[3, 1, 1, 0], [4, 1, 1, 0]], "{flags}");
        folder.pipe(&output.stdout, "replay -").exits(0);
        folder.run(&format!("check {flags} {}", arguments(&output.json()["first_violation"]["graph"]))).exits(1);
    }
    folder.run("sweep m.stab --up-to 4 --ports given").exits(0).says("port numbering and direction");
}

#[test]
fn a_chain_can_be_reversed_and_has_one_bottom() {
    let model = "protocol m on chains with root\nvar x: bool\nrule r when x { x := false }\n";
    let folder = Folder::new().with("m.stab", model);
    let prove = "--prove 'always first(p for p in nodes if p.bottom).root'";
    folder.run(&format!("check m.stab --graph chain:3 --as-listed {prove}")).exits(0);
    folder.run(&format!("check m.stab --graph chain:3 --reversed {prove}")).exits(1);
    folder.run(&format!("check m.stab --graph chain:3 --reversed --root 2 {prove}")).exits(0);
    folder.run(&format!("sweep m.stab --up-to 3 {prove}")).exits(1);
    run("check dijkstra --graph ring:3 --reversed").refuses("for cycles and chains");
}

#[test]
fn every_caption_of_the_gallery_is_a_violation() {
    let folder = Folder::new().with("m.stab", FIRST_PORT);
    let report = folder.run("sweep m.stab --up-to 4 --keep-going --json --html p.html").exits(1).json();
    let page = roxmltree::Document::parse(&format!("<p>{}</p>", captions(&folder.read("p.html")))).map(|page| {
        page.descendants().filter(roxmltree::Node::is_text).flat_map(|node| node.text()).collect::<String>()
    });
    let violating = report["violating_instances"].as_array().unwrap();
    assert!(violating.len() > 3);
    for instance in violating.iter().map(|listed| arguments(&listed["graph"])) {
        assert!(page.as_ref().unwrap().contains(&instance), "{instance} is not in {page:?}");
        folder.run(&format!("check m.stab {instance}")).exits(1);
    }
}

fn captions(html: &str) -> String {
    html.split("<figcaption>").skip(1).filter_map(|rest| rest.split("</figcaption>").next()).collect()
}

#[test]
fn a_failure_is_named_with_its_incoming_ports_and_odd_names() {
    let model = |family, condition| {
        format!(
            "protocol m on {family}\nvar x: bool\nproperty p: always 1 div count({condition} for p in nodes) >= 0\n"
        ) + "rule r when x { x := false }\n"
    };
    let in_ports = "all(len(q.ins) < 2 or len(q.ins[0].source.outs) >= len(q.ins[1].source.outs) for q in nodes)";
    let folder = Folder::new()
        .with("in.stab", model("digraphs", in_ports))
        .with("root.stab", model("graphs with root", "p.root and len(p.neighbors) == 1"))
        .with("g.json", r#"{"neighbors": [[1], [0, 2], [1]], "names": ["$(echo X)", "O'Hare", "a\nb"]}"#);
    for (model, graphs) in [("in.stab", "--up-to 3"), ("root.stab", "--graphs g.json")] {
        let swept = folder.run(&format!("sweep {model} {graphs}")).refuses("by zero").stderr;
        let instance = last_named(&swept);
        assert_eq!(instance.matches('\'').count(), 2, "{instance}");
        let checked = folder.run(&format!("check {model} {instance}")).refuses("by zero").stderr;
        assert_eq!(checked.lines().next(), swept.lines().next());
    }
}

#[test]
fn one_graph_is_swept_over_all_its_instances() {
    run("check naive-election --graph path:3 --as-listed").exits(0);
    assert_eq!(run("sweep naive-election --graph path:3 --json").exits(1).sizes(), [[3, 1, 1, 0]]);
    run("sweep dijkstra --graph ring:3 --no-reduce --set K=3..4").exits(0);
    run("sweep dijkstra --graph path:3").refuses("rings");
    // It keeps its node numbers, so a model may use them, and no automorphism applies.
    run("sweep dijkstra --graph ring:3 --prove 'always not nodes[2].root'").exits(1).says("--root 2");
}

#[test]
fn skipped_instances_are_owned_up_to() {
    let folder = Folder::new();
    folder
        .run("sweep coloring --up-to 3 --journal j --verbose")
        .exits(0)
        .says("Checked 3 instances")
        .says("port numberings that");
    folder.run("merge j --verbose").says("port numberings that");
    for flags in ["--no-reduce", "--engine reference"] {
        run(&format!("sweep coloring --up-to 3 --verbose {flags}"))
            .exits(0)
            .says("Checked 11 instances")
            .says("No reduction ran");
    }
    run("sweep dijkstra --nodes 3 --verbose").says("Checked 1 instance").says("isomorphic instances");
}

#[test]
fn what_happens_in_no_instance_is_noted() {
    let model = "protocol m on paths\nvar x: bool\nrule late when x and n == 3 { x := false }\n\
                 rule never when x and n == 9 { x := false }\n\
                 property sometimes: n == 3 leads to true\nproperty vacuous: n == 9 leads to false\n";
    let folder = Folder::new().with("m.stab", model);
    let notes = |command: &str| {
        let text = folder.run(command).exits(0).stdout;
        text.find("Note:").map_or_else(String::new, |start| text[start..].to_owned())
    };
    let whole = notes("sweep m.stab --up-to 4");
    assert!(whole.contains("`never`") && whole.contains("vacuous"), "{whole}");
    assert!(!whole.contains("`late`") && !whole.contains("sometimes"), "{whole}");
    // One shard cannot tell, but all of them can.
    for shard in 0..2 {
        assert_eq!(notes(&format!("sweep m.stab --up-to 4 --shard {shard}/2 --journal {shard}")), "");
    }
    assert_eq!(notes("merge 0 1"), whole);
}

/// The flags of the largest sweep around a network that has few enough instances to check them all.
fn small_sweep(network: &Network, family: Family) -> Option<String> {
    const INSTANCES: usize = 40;
    let roles = Roles { root: network.root.is_some(), ids: network.ids.is_some(), fakes: 0 };
    let all = |graph: Network| instances(&graph, &Coverage { family, roles, ports: Ports::All, visibility: None });
    let graphs = (2..=network.nodes()).flat_map(|nodes| family.graphs(nodes).unwrap());
    if graphs.flat_map(all).nth(INSTANCES).is_none() {
        return Some(format!("--up-to {}", network.nodes()));
    }
    all(network.clone()).nth(INSTANCES).is_none().then(|| network.without_roles().arguments())
}

#[test]
fn reductions_change_no_sweep_of_a_random_protocol() {
    let mut compared = [0; 2];
    let mut with_skipping = 0;
    for seed in 0..40 {
        let generate = if seed % 4 == 3 { stabcheck_generate::data_case } else { stabcheck_generate::case_within };
        let case = generate(seed, 40);
        let family = case.source.text.split_whitespace().skip_while(|word| *word != "on").nth(1).unwrap();
        let Some(graphs) = small_sweep(&case.network, family.parse().unwrap()) else { continue };
        let folder = Folder::new();
        case.parts.iter().chain([&case.source]).for_each(|file| folder.write(&file.name, &file.text));
        let scheduler = ["central", "distributed", "synchronous"][seed as usize % 3];
        let model = format!("{} --scheduler {scheduler} --threads 1 --json", case.source.name);
        let sweep = |flags: &str| folder.run(&format!("sweep {model} {graphs} --keep-going {flags}"));

        // A violation ends the checks on its graph, so each property that is violated is swept alone.
        let checked = folder.run(&format!("check {model} {}", case.network.arguments()));
        if checked.code() == Some(2) {
            continue;
        }
        let properties = checked.json()["properties"].as_array().unwrap().clone();
        let flag = |property: &Value| format!("--property {} ", property["name"]);
        let (holding, violated): (Vec<_>, Vec<_>) = properties.iter().partition(|it| it["verdict"] == "holds");
        let groups = [holding.into_iter().map(flag).collect(), violated.into_iter().take(1).map(flag).collect()];
        for properties in groups.iter().filter(|flags: &&String| !flags.is_empty()) {
            let reduced = sweep(properties);
            assert_ne!(reduced.code(), Some(3), "{case}{reduced}");
            for flags in ["--no-reduce", "--engine reference"] {
                let plain = sweep(&format!("{properties}{flags}"));
                if [&reduced, &plain].iter().any(|output| output.code() == Some(2)) {
                    // In another order of instances, a violation may come before the model's failure.
                    assert!(reduced.code() != Some(0) && plain.code() != Some(0), "{case}{reduced}{plain}");
                    continue;
                }
                assert_eq!((plain.code(), plain.sizes()), (reduced.code(), reduced.sizes()), "{case}{plain}");
                compared[usize::from(plain.code() == Some(1))] += 1;
                with_skipping += usize::from(reduced.stdout.contains("cannot tell"));
            }
        }
    }
    assert!(compared.iter().all(|&count| count >= 10) && with_skipping >= 10, "{compared:?} {with_skipping}");
}

#[test]
fn results_do_not_depend_on_the_threads() {
    for flags in ["--up-to 4 --keep-going --property convergence", "--up-to 5"] {
        let results = |threads| run(&format!("sweep {REMARK3} {flags} --threads {threads} --json")).exits(1).results();
        let alone = results(1);
        assert_eq!(results(3), alone);
        assert_eq!(results(16), alone);
    }
}

#[test]
fn going_on_counts_every_violating_graph() {
    let output = run(&format!("sweep {REMARK3} --up-to 4 --keep-going --property convergence --json")).exits(1);
    assert_eq!(output.sizes(), [[2, 1, 0, 0], [3, 5, 0, 0], [4, 83, 83, 0]]);
}

#[test]
fn every_root_identifier_order_and_port_numbering_is_tried() {
    let folder = Folder::new().with("picky.stab", NEEDS_EVERY_INSTANCE);
    let sweep = "sweep picky.stab --up-to 3 --keep-going --json --prove 'always not any(p.odd for p in nodes)'";
    for flags in ["", "--no-reduce", "--engine reference"] {
        assert_eq!(folder.run(&format!("{sweep} {flags}")).exits(1).sizes(), [[2, 1, 0, 0], [3, 2, 2, 0]]);
    }
}

#[test]
fn given_ports_are_said_to_be_only_those() {
    // Port 0 goes the same way all round only in a numbering that no edge list gives.
    let prove = "--prove 'always any(p.neighbors[0].neighbors[0] == p for p in nodes)'";
    let folder = Folder::new().with("m.stab", "protocol m on graphs\nvar x: bool\nrule r when x { x := false }\n");
    let folder = folder.with("triangle.txt", "0 1\n1 2\n2 0\n");
    folder.run(&format!("sweep m.stab --graphs triangle.txt {prove}")).exits(1);
    folder.run(&format!("sweep m.stab --graphs triangle.txt {prove} --ports given")).exits(0).says("given");
}

#[test]
fn an_instance_over_budget_is_listed_and_the_sweep_goes_on() {
    let sweep = "sweep dijkstra --nodes 3..5 --set 'K=if n == 4 then 100000 else n' --max-memory 50M --json";
    let [alone, shared] = [1, 4].map(|threads| run(&format!("{sweep} --threads {threads}")).exits(3));
    assert_eq!(alone.sizes(), [[3, 1, 0, 0], [4, 1, 0, 1], [5, 1, 0, 0]]);
    assert_eq!(alone.results(), shared.results());
    assert_eq!(alone.json()["undecided_instances"][0]["graph"]["nodes"], 4);
}

#[test]
fn an_instance_too_large_for_its_share_gets_all_the_memory() {
    // Each of 64 threads has 64 KiB.
    let sweep = "sweep fair-token --nodes 3 --no-reduce --engine reference --property remark2 --max-memory 4M --json";
    assert_eq!(run(&format!("{sweep} --threads 64")).exits(0).sizes(), [[3, 5, 0, 0]]);
    run(&format!("{sweep} --threads 1 --max-memory 64K")).exits(3);
}

#[test]
fn a_slow_instance_can_be_left_behind() {
    let sweep = "sweep dijkstra --nodes 3..4 --set 'K=if n == 3 then 900 else 1' --engine reference --max-memory 1T";
    let output = run(&format!("{sweep} --prove 'always n > 0' --instance-timeout 0.5 --json")).exits(3);
    assert_eq!(output.sizes(), [[3, 1, 0, 1], [4, 1, 0, 0]]);
}

#[test]
fn a_sweep_that_runs_out_of_time_past_a_violation_still_explains_it() {
    let output = run("sweep fair-token --up-to 7 --keep-going --prove 'always n > 2' --timeout 2s --json").exits(1);
    assert_eq!(output.sizes()[0], [2, 1, 1, 0]);
    Folder::new().pipe(&output.stdout, "replay -").exits(0);
}

#[test]
fn requires_narrows_a_sweep_and_an_empty_one_is_an_error() {
    let output = run("sweep herman --up-to 5 --json").exits(0);
    let checked: Vec<_> = output.sizes().into_iter().filter(|size| size[1] > 0).collect();
    assert_eq!(checked, [[3, 1, 0, 0], [5, 1, 0, 0]]);
    run("sweep herman --nodes 4").refuses("covers no network");
    run("sweep fair-token --family cycles --nodes 2").refuses("covers no network");
    run("sweep herman --nodes 4 --force").exits(1);
}

#[test]
fn another_family_covers_only_the_models_own_networks() {
    let output = run("sweep dijkstra --family digraphs --nodes 3 --json").exits(0);
    assert_eq!((output.sizes(), &output.json()["sizes"][0]["skipped"]), (vec![[3, 1, 0, 0]], &json!(4)));
    assert_eq!(run("sweep fair-token --family trees --nodes 4 --property lemma1 --json").sizes(), [[4, 2, 0, 0]]);
}

#[test]
fn graphs_come_from_a_file_or_a_pipe() {
    // The last is not strongly connected.
    let graphs = run("graphs --family digraphs --up-to 3").exits(0).stdout + "&BP?\n";
    let folder = Folder::new().with("graphs.d6", &graphs);
    let from_file = folder.run(&format!("sweep {REMARK3} --graphs graphs.d6 --json")).exits(0);
    let from_pipe = folder.pipe(&graphs, &format!("sweep {REMARK3} --graphs - --json")).exits(0);
    assert_eq!(from_file.sizes(), [[2, 1, 0, 0], [3, 5, 0, 0]]);
    assert_eq!(from_file.json()["sizes"][1]["skipped"], 1);
    assert_eq!(from_pipe.results(), from_file.results());
    folder.run(&format!("sweep {REMARK3} --graphs graphs.d6")).says("skipped");
    folder.pipe(&format!("{graphs}&B!\n"), &format!("sweep {REMARK3} --graphs -")).refuses("8");
}

#[test]
fn a_violation_ends_a_sweep_whose_pipe_stays_open() {
    let folder = Folder::new();
    let mut child = folder.start(&format!("sweep {REMARK3} --graphs - --json"));
    let mut pipe = child.stdin.take().unwrap();
    pipe.write_all(run("graphs --family rings --nodes 4..6").stdout.as_bytes()).unwrap();
    assert_eq!(Output::of(child, "sweep").exits(1).sizes(), [[4, 1, 1, 0]]);
}

#[test]
fn a_failure_of_the_model_names_its_network() {
    let output = run("sweep dijkstra --up-to 5 --set 'K=if n < 4 then n else 0'");
    output.refuses("--graph '0>1,1>2,2>3,3>0' --root 0");
}

#[test]
fn a_property_about_one_node_number_is_not_swept() {
    run("sweep fair-token --up-to 3 --prove 'recurs nodes[0].token'").refuses("numbered");
    run("check fair-token --graph ring:3 --prove 'recurs nodes[0].token'").exits(0);
}

#[test]
fn ranges_show_where_a_protocol_starts_to_work() {
    let rows = |command: &str| {
        let table = run(&format!("{command} --scheduler central --csv")).exits(1).stdout;
        table.lines().skip(1).map(|row| row.split(',').take(2).collect::<Vec<_>>().join(" ")).collect::<Vec<_>>()
    };
    assert_eq!(rows("check dijkstra --graph ring:5 --set K=2..n"), ["2 violated", "3 violated", "4 holds", "5 holds"]);
    assert_eq!(rows("sweep dijkstra --nodes 4..5 --set K=n-2..n"), ["n-2 violated", "n-1 holds", "n holds"]);
    // K = 3 is too few on 5 nodes, where this range no longer has it.
    assert_eq!(rows("sweep dijkstra --nodes 4..5 --set K=2..7-n"), ["2 violated", "3 holds"]);
    run("check dijkstra --graph ring:4 --set K=5..3").refuses("has no value");
    run("check dijkstra --graph ring:4 --set K=1..99999999999").refuses("limit");
    run("check dijkstra --graph ring:4 --set K=0..4").exits(2).says("holds");
}

#[test]
fn a_range_may_depend_on_another_in_either_order() {
    for set in ["--set k=1..2 --set l=k..3", "--set l=k..3 --set k=1..2"] {
        let table =
            run(&format!("check k-out-of-l-naive --graph ring:2 --property safety {set} --json")).exits(0).json();
        let rows = table["rows"].as_array().unwrap().iter().map(|row| json!([row["set"]["k"], row["set"]["l"]]));
        assert_eq!(json!(rows.collect::<Vec<_>>()).to_string().replace('"', ""), "[[1,1],[1,2],[1,3],[2,2],[2,3]]");
    }
}

#[test]
fn graphs_are_listed_and_counted() {
    assert_eq!(run("graphs --family digraphs --nodes 6 --count").exits(0).stdout, "1047008\n");
    assert_eq!(run("graphs --family digraphs --nodes 4").exits(0).stdout.lines().count(), 83);
    assert_eq!(run("graphs --family cycles --nodes 3").exits(0).stdout, "Bw\n");
    run("graphs --family digraphs --nodes 30").refuses("up to");
}
