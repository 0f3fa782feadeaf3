//! Collections and inputs on their way through the binary: reports, replay, simulation and exports.

use std::process::Command;

use serde_json::{Value, json};

struct Ran {
    code: i32,
    text: String,
    folder: tempfile::TempDir,
}

/// Runs a command in a folder that holds the text as the file `m.stab` and as `saved.json`.
fn run(text: &str, arguments: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    ["m.stab", "saved.json"].iter().for_each(|name| std::fs::write(folder.path().join(name), text).unwrap());
    let mut command = Command::new(env!("CARGO_BIN_EXE_stabcheck"));
    let output = command.args(arguments.split(' ')).current_dir(&folder).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    Ran { code: output.status.code().unwrap(), text, folder }
}

const EVERY_KIND: &str = "protocol p on graphs with ids fakes 1
input weight: 1..2 on edges
var t: (bool, 0..1 or none)
var s: set of neighbor
var k: set of ident up to 1
var e: enum { no, yes(list of 1..2 up to 1) }
init when all(p.t == (true, none) and p.s == {} and p.k == {2} and p.e == no for p in nodes)
rule r when e == no { t.1 := 1; s := neighbors; e := yes([outs[0].weight]) }
property stays: always all(p.e == no for p in nodes)";

#[test]
fn a_trace_shows_collections_as_the_model_writes_them() {
    let check = "check m.stab --graph path:2 --scheduler central --input weight=2";
    let ran = run(EVERY_KIND, &format!("{check} --itf trace.json"));
    assert_eq!(ran.code, 1, "{}", ran.text);
    for words in ["(true, none)", "(true, 1)", "{2 (fake)}", "yes([2])", "weight"] {
        assert!(ran.text.contains(words), "{words}\n{}", ran.text);
    }
    let itf: Value = serde_json::from_slice(&std::fs::read(ran.folder.path().join("trace.json")).unwrap()).unwrap();
    assert_eq!(itf["#meta"]["varTypes"]["t"], "Str -> <<Bool, (None(UNIT) | Some(Int))>>");
    assert_eq!(itf["states"][0]["k"]["#map"][0][1], json!({"#set": [{"#bigint": "2"}]}));

    let saved = run(EVERY_KIND, &format!("{check} --json")).text;
    let mut report: Value = serde_json::from_str(&saved).unwrap();
    assert_eq!(run(&saved, "replay saved.json").code, 0);
    let start = &mut report["properties"][0]["counterexample"]["start"];
    assert_eq!((&start["t"]["0"], &start["k"]["1"]), (&json!([true, null]), &json!([2])));
    for wrong in [json!([2, 2]), json!([1, 2]), json!([3]), json!(2)] {
        report["properties"][0]["counterexample"]["start"]["k"]["1"] = wrong;
        let replayed = run(&report.to_string(), "replay saved.json");
        assert!(replayed.code == 1 && replayed.text.contains("is not a value of"), "{}", replayed.text);
    }
}

#[test]
fn a_byzantine_node_chooses_a_collection_and_leaves_the_inputs() {
    let model = "protocol p on graphs\ninput w: bool\nvar s: set of 3..4\ninit when all(p.s == {} for p in nodes)\n\
                 property small: always all(len(p.s) < 2 for p in nodes)\nproperty kept: step all(next(p.w) == p.w for p in nodes)";
    let check = |property| run(model, &format!("check m.stab --graph path:2 --byzantine 1 --property {property}"));
    assert!(check("small").text.contains("choosing s = {3, 4}"), "{}", check("small").text);
    assert_eq!(check("kept").code, 0);
}

#[test]
fn a_simulation_ends_where_an_assumption_does() {
    let model = "protocol p on rings\nvar x: 0.. from 0..9\nassume x <= 3\nrule r { x := x + 1 }\n\
                 legitimate when any(p.x > 3 for p in nodes)";
    let simulate = |model: &str| -> Value {
        serde_json::from_str(&run(model, "simulate m.stab --graph ring:2 --runs 20 --json").text).unwrap()
    };
    assert_eq!(simulate(model)["broke_assumption"], 20);
    assert_eq!(simulate(&model.replace("x <= 3", "x <= 4"))["stabilized"], 20);
}

#[test]
fn the_prism_export_names_what_it_cannot_express() {
    let export =
        |lines: &str| run(&format!("protocol p on rings\n{lines}"), "export m.stab --graph ring:2 --format prism");
    assert!(export("var x: 0.. from 0..1\nrule r { x := x + 1 }").text.contains("a number without a bound"));
    assert!(export("var x: 0..1\nassume x < 1").text.contains("`assume x < 1`"));
    assert_eq!(export("var s: set of bool\nrule r { s := s - pred.s }").code, 0);
}
