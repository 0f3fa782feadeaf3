//! Inputs from graph files and from `--input`.

use serde_json::json;
use stabcheck::{Model, Options, Verdict};

use crate::harness::Folder;

const MODEL: &str = "protocol m on graphs with root
    input weight: 1..3 on edges
    input wants: bool
    var x: bool
    rule follow when x != wants { x := wants }
    legitimate when terminal
    property light: always all(p.outs[q].weight < 3 for p in nodes, q in p.neighbors if p.root)";

fn folder() -> Folder {
    Folder::new().with("m.stab", MODEL).with("net.csv", "from,to,weight\na,b,1\nb,c,3\n")
}

#[test]
fn a_given_input_has_one_value_and_an_open_one_has_all() {
    let configurations =
        |flags: &str| folder().run(&format!("check m.stab --json {flags}")).json()["configurations"].clone();
    assert_eq!(configurations("--graph path:3"), json!(9 * 8 * 8));
    assert_eq!(configurations("--graph net.csv"), json!(8 * 8));
    assert_eq!(configurations("--graph net.csv --input wants=true,false,true"), json!(8));
    folder().run("check m.stab --graph net.csv --as-listed").exits(0).says("The input `wants` is not given");
    folder().run("check m.stab --graph net.csv --input weight=3,1").exits(1);
}

#[test]
fn a_wrong_input_is_named() {
    let folder = folder().with("gap.dot", "graph { a -- b [weight=1]; b -- c }");
    for (flags, cause) in [
        ("check m.stab --graph net.csv --input weight=1,4", "b-c"),
        ("check m.stab --graph net.csv --input wants=true,maybe,true", "node b"),
        ("check m.stab --graph gap.dot", "the edge b-c has no `weight`"),
        ("check m.stab --graph path:3 --input wants=true,false", "node 2 has no value"),
        ("check m.stab --graph path:3 --input wieght=1", "Did you mean `weight`?"),
        ("sweep m.stab --up-to 3 --input weight=1,2", "a family has many"),
    ] {
        folder.run(flags).refuses(cause);
    }
}

#[test]
fn a_sweep_tries_every_root_that_the_weights_tell_apart() {
    let folder = folder();
    // Only a root at the heavy edge violates, and the path's mirror image would skip the far end.
    let found = folder.run("sweep m.stab --graph path:4 --input weight=1,1,3 --input wants=true --json").exits(1);
    folder.write("saved.json", &found.stdout);
    folder.run("replay saved.json").exits(0).says("genuine");
    let arguments = found.json()["first_violation"]["arguments"].as_str().unwrap().to_owned();
    assert!(arguments.contains("--root 2") && arguments.contains("--input weight=1,1,3"), "{arguments}");
    folder.run(&format!("check m.stab {arguments}")).exits(1);
    folder.run("sweep m.stab --up-to 3 --input weight=2").exits(0);
}

#[test]
fn a_journal_is_only_for_the_inputs_that_it_was_begun_with() {
    let folder = folder();
    folder.run("sweep m.stab --up-to 3 --input weight=2 --journal a").exits(0);
    folder.run("merge a").exits(0);
    folder.run("sweep m.stab --up-to 3 --input weight=3 --journal a").refuses("--input");
    folder.run("sweep m.stab --graph net.csv --journal b").exits(1);
    folder.write("net.csv", "from,to,weight\na,b,1\nb,c,2\n");
    folder.run("sweep m.stab --graph net.csv --journal b").refuses("other graphs");
}

#[test]
fn suites_and_the_library_give_inputs() {
    let claims =
        "[[claim]]\nname = 'light'\nmodel = 'm.stab'\ngraph = 'path:3'\nas-listed = true\ninput = { weight = [1, 3] }
        [[claim.broken]]\nname = 'heavy'\ninput = { weight = [3, 1], wants = true }";
    folder().with("s.toml", claims).run("suite s.toml").exits(0);
    let verdict = |weights: [u8; 2]| {
        Model::from_source("m", MODEL)
            .check("path:3", &Options::new().as_listed().input("weight", weights))
            .unwrap()
            .verdict()
    };
    assert_eq!([verdict([1, 3]), verdict([3, 1])], [Verdict::Holds, Verdict::Violated]);
}

#[test]
fn faults_has_no_value_under_an_input_that_nothing_legitimate_has() {
    for wanted in [false, true] {
        let model = format!(
            "protocol m on graphs\ninput wants: bool\nvar x: 0..7\nrule reset when x > 0 {{ x := 0 }}
            legitimate when all(p.wants == {wanted} and p.x == 0 for p in nodes)"
        );
        for engine in ["search", "reference"] {
            let command = format!("check m.stab --graph path:3 --from 'faults <= 1' --engine {engine}");
            Folder::new().with("m.stab", &model).run(&command).refuses("`faults` has no value");
        }
    }
}
