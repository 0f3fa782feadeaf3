//! Oversized and damaged models get an error, within a thread's usual stack.

use stabcheck_lang::limits;

use crate::{assert_holds, assert_refused, compile_with, file, manual_models, request};

fn with_guard(guard: &str) -> String {
    format!("protocol t on rings\nvar x: 0..1\nrule r when {guard} {{ }}")
}

/// `d0` to `dN`, each made of the one before.
fn tower(floors: usize, floor: impl Fn(usize) -> String) -> String {
    (1..=floors).map(floor).collect::<Vec<_>>().join("\n")
}

#[test]
fn deep_nesting_is_refused() {
    for opener in
        ["(", "[", "not ", "-", "f(", "x[", "if true then 1 else ", "2 ** ", "true implies ", "all(x for x in "]
    {
        assert_refused(&request(&with_guard(&opener.repeat(20_000))), &[], "which is the limit");
    }
    for link in [".x", " - 1", " < 1"] {
        assert_refused(&request(&with_guard(&format!("x{}", link.repeat(50_000)))), &[], "which is the limit");
    }
    for (opener, inner) in [("rule r { ", "if true { "), ("compose ", "parallel("), ("var y: ", "enum { a(")] {
        assert_refused(
            &request(&format!("protocol t on rings\n{opener}{}", inner.repeat(20_000))),
            &[],
            "which is the limit",
        );
    }
}

#[test]
fn what_explodes_when_expanded_is_refused() {
    let defs = |body: fn(usize) -> String, floors| {
        format!(
            "{}\ndef d0 = x\n{}",
            with_guard(&format!("d{floors} > 0")),
            tower(floors, |i| format!("def d{i} = {}", body(i - 1)))
        )
    };
    let actions = |floors, calls: usize| {
        let floor = |i| format!("action a{i} {{ {} }}", format!("a{};", i - 1).repeat(calls));
        format!("protocol t on rings\naction a0 {{ }}\nrule r {{ a{floors} }}\n{}", tower(floors, floor))
    };
    let models = [
        defs(|i| format!("d{i} + d{i}"), 50),
        defs(|i| format!("d{i} + 1"), 900),
        defs(|i| format!("min((d{i}, d{i}, 1) for o in outs).2"), 30),
        defs(|i| format!("first(abs(d{i}) for o in outs)"), 900),
        actions(40, 3),
        actions(900, 1),
        format!("protocol t on rings\n{}", " ".repeat(limits::SOURCE_BYTES)),
    ];
    for text in models {
        assert_refused(&request(&text), &[], "limit");
    }
    let doubling = |i: usize| format!("protocol p on rings\nuse a = \"{0}\"\nuse b = \"{0}\"", i + 1);
    let files: Vec<_> = (0..40).map(|i| (i.to_string(), doubling(i))).collect();
    let files: Vec<_> = files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    assert_refused(&request(files[0].1), &files, "parts, which is the limit");
}

#[test]
fn enormous_names_get_no_suggestion() {
    let name = "a".repeat(300_000);
    let errors = compile_with(&request(&format!("protocol t on rings\ndef {name} = 1\ndef b = {name}b")), &[]);
    assert_eq!(errors.unwrap_err().list[0].help, None);
}

#[test]
fn long_flat_chains_and_the_deepest_model_run() {
    let sum = format!("always 0{} == 3000", " + 1".repeat(3000));
    let or = format!("always {} true", "false or ".repeat(3000));
    let floors = limits::DEPTH / 2 - 4;
    let text =
        format!("{}\ndef d0 = 0\n{}", with_guard("false"), tower(floors, |i| format!("def d{i} = d{} + 1", i - 1)));
    assert_holds(&text, &[], "ring:2", &[&sum, &or, &format!("always d{floors} == {floors}")]);
}

#[test]
fn a_damaged_model_compiles_or_gets_an_error() {
    let mut accepted = 0;
    let mut refused = 0;
    let built_in = ["leader-election", "bfs-tree-count", "matching"].map(|name| file(&format!("models/{name}.stab")));
    for text in built_in.into_iter().chain(manual_models()) {
        let code: Vec<_> = text.lines().filter(|line| !line.starts_with("//")).collect();
        let code = code.join("\n");
        let pieces: Vec<_> =
            code.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').filter(|piece| *piece != " ").collect();
        for at in 0..pieces.len() {
            for stand_in in ["", pieces[(at * 31 + 7) % pieces.len()]] {
                let damaged = [&pieces[..at], &[stand_in], &pieces[at + 1..]].concat().concat();
                match compile_with(&request(&damaged), &[]) {
                    Ok(_) => accepted += 1,
                    Err(errors) => {
                        assert!(errors.to_string().contains("-->"), "{damaged}\n{errors}");
                        refused += 1;
                    }
                }
            }
        }
    }
    assert!(accepted > 0 && refused > accepted);
}
