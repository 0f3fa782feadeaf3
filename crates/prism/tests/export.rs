//! The shape of a PRISM export, and its refusals. `just storm` checks what the exports mean.

use std::sync::Arc;

use stabcheck_lang::{Embedded, Request, Source};
use stabcheck_prism::{Inexpressible, Prism};

fn export(body: &str, graph: &str, scheduler: &str, fairness: &str) -> Result<Prism, Inexpressible> {
    let request = Request::new(Source::new("t.stab", format!("protocol t on rings\n{body}")));
    let protocol = Arc::new(stabcheck_lang::compile(&request, &Embedded(&[])).unwrap().protocol);
    let network = stabcheck_network::parse(graph, protocol.family).unwrap().network;
    let instance = stabcheck_semantics::instantiate(&protocol, &network).unwrap();
    stabcheck_prism::prism(&instance, scheduler.parse().unwrap(), fairness.parse().unwrap())
}

const COIN: &str =
    "var x: bool\nrule r when not x { with 1/3 { x := true } }\nlegitimate when all(p.x for p in nodes)\n";

fn assert_has(text: &str, lines: &[&str]) {
    for line in lines {
        assert!(text.contains(line), "no `{line}` in\n{text}");
    }
}

#[test]
fn nodes_synchronize_on_the_set_that_moves() {
    let prism = export(COIN, "ring:2", "distributed", "unfair").unwrap();
    let command = "[move_0_1] enabled_1 -> (1/3) : (x_1'=true) + (2/3) : true;";
    assert_has(&prism.model, &["\nmdp\n", command, "[] terminal -> true;", "[move_0_1] true : 2;"]);
    assert_has(&prism.properties, &[r#""convergence": filter(count, ("init" & (!P>=1 [F "legitimate"])), true);"#]);
    assert!(!export(COIN, "ring:2", "locally-central", "unfair").unwrap().model.contains("move_0_1"));
    assert_has(&export(COIN, "ring:2", "central", "random").unwrap().model, &["\ndtmc\n"]);
    assert_has(&export(COIN, "ring:40", "distributed", "unfair").unwrap().model, &["[move_from_0] true -> true;"]);
}

#[test]
fn no_remainder_is_taken_of_a_negative_number() {
    let body = "var x: 0..3\nrule r when true { x := (x - pred.x) mod 4 }\nproperty p: always true";
    assert_has(&export(body, "ring:2", "central", "unfair").unwrap().model, &["(x_0'=mod((x_0-x_1)+4,4))"]);
}

#[test]
fn no_power_is_taken_of_a_negative_number() {
    let body = "var x: 0..1\nrule r when (-2) ** x == 1 { x := 1 }\nproperty quiet: silent";
    assert_has(&export(body, "ring:2", "central", "unfair").unwrap().model, &["*pow(max((-2),-(-2)),x_0)"]);
}

#[test]
fn a_property_that_every_binding_violates_is_one_constant() {
    let prism = export(&format!("{COIN}property no: for p in nodes: always false"), "ring:2", "central", "unfair");
    assert_has(&prism.unwrap().properties, &["\"no\": filter(count, true, true);"]);
}

#[test]
fn names_clash_with_no_keyword_and_no_other_name() {
    let body = "var endmodule: bool\nvar moved: bool\nrule r when not moved { moved := true }\nproperty quiet: silent";
    let model = export(body, "ring:2", "central", "weak").unwrap().model;
    assert_has(&model, &["  end_module_0 : bool;", "  moved_0 : bool;", "  moved_0_ : bool;"]);
}

#[test]
fn a_property_is_not_named_like_a_keyword_or_a_label() {
    for name in ["invariant", "rate", "S", "deadlock", "p2"] {
        let body = format!("{COIN}property {name}: always count(p.x for p in nodes) < 2");
        let prism = export(&body, "ring:2", "central", "unfair").unwrap();
        assert_has(&prism.properties, &[&format!("\n\"{name}_\": filter(")]);
    }
}

#[test]
fn a_command_is_not_enabled_where_its_update_leaves_the_range() {
    let body = "var x: 0..2\nvar up: bool\nrule r when up { x := x + 1; up := false }\nproperty quiet: silent";
    let model = export(body, "ring:2", "central", "unfair").unwrap().model;
    assert_has(&model, &["[move_0] (enabled_0 & (!(enabled_0 & ((-x_0)<(-1))))) -> (x_0'=(x_0+1))"]);
}

#[test]
fn a_model_always_has_a_variable() {
    let body = "var x: 0..0\nrule r when true { x := 0 }\nproperty quiet: silent";
    assert_has(&export(body, "ring:2", "central", "unfair").unwrap().model, &["  unused : bool;", "& !unused endinit"]);
    assert!(!export(COIN, "ring:2", "central", "unfair").unwrap().model.contains("unused"));
}

#[test]
fn a_property_that_cannot_be_expressed_is_named() {
    let cases = [
        ("always most(steps until legitimate) < 3", "unfair", "`most`"),
        ("always faults < 2", "unfair", "`faults`"),
        ("always expected(rounds until legitimate) < 3", "unfair", "`rounds`"),
        ("always expected(steps until legitimate) < count(p.x for p in nodes)", "unfair", "compared with a constant"),
        ("always expected(steps until legitimate) < 3", "weak", "`expected` under weak"),
    ];
    for (property, fairness, reason) in cases {
        let prism = export(&format!("{COIN}property hard: {property}"), "ring:2", "central", fairness).unwrap();
        let [omitted] = &prism.omitted[..] else { panic!("{property}: {:?}", prism.omitted) };
        assert_has(&omitted.to_string(), &["`hard` is left out", reason]);
        assert!(prism.properties.contains("\"convergence\":") && !prism.properties.contains("\"hard\":"));
    }
}

#[test]
fn an_instance_that_cannot_be_expressed_is_refused() {
    let wide = "var x: 0..5000000000\nrule r when x > 0 { x := 0 }\nproperty quiet: silent";
    assert_has(&export(wide, "ring:2", "central", "unfair").unwrap_err().to_string(), &["32 bits"]);
    assert_has(&export(COIN, "ring:60", "locally-central", "unfair").unwrap_err().to_string(), &["200000 updates"]);
}
