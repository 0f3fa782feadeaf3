//! `use` and `compose`.

use stabcheck_lang::{Embedded, Request, relative_name};

use crate::{assert_holds, assert_refused, compile_with, file, protocol, proving, request, violations};

const RISE: (&str, &str) = (
    "rise.stab",
    "protocol rise on digraphs
    param K = 1
    const TOP = K
    var x: 0..TOP
    action up { x := x + 1 }
    rule rise when x < TOP { up }
    legitimate when terminal
    property never: always false",
);

fn two(rest: &str) -> String {
    format!("protocol t on rings\nuse a = \"rise.stab\"\nuse b = \"rise.stab\"\n{rest}")
}

#[test]
fn each_composition_runs_the_right_layers() {
    let cases = [
        ("parallel(a, b)", "p.a.x == 0", "p.b.x == 0"),
        ("priority(a, b)", "p.a.x == 0", "p.a.x == 1 and p.b.x == 0"),
        ("crossover(weak: a, strong: b)", "p.a.x == 0 and p.b.x == 0", "p.b.x == 0"),
        ("crossover(strong: a, weak: b)", "p.a.x == 0", "p.a.x == 0 and p.b.x == 0"),
    ];
    for (composition, a_runs, b_runs) in cases {
        let claims = [
            format!("for p in nodes: always p.enabled == ({a_runs} or {b_runs})"),
            format!("for p in nodes: step moved(p) implies (next(p.a.x) != p.a.x) == ({a_runs})"),
            format!("for p in nodes: step moved(p) implies moved(p, b.rise) == ({b_runs})"),
            "always a.legitimate == all(p.a.x == 1 for p in nodes)".to_owned(),
            "for p in nodes: always p.b.enabled == (p.b.x == 0)".to_owned(),
        ];
        let text = two(&format!("compose {composition}"));
        assert_holds(&text, &[RISE], "ring:2", &claims.each_ref().map(String::as_str));
        assert!(protocol(&request(&text), &[RISE]).properties.is_empty());
    }
}

#[test]
fn a_later_layer_sees_the_writes_of_an_earlier_one() {
    let text = two("var y: 0..1\nrule copy when a.x == 0 { y := a.x }\ncompose priority(parallel(a, self), b)");
    assert_holds(&text, &[RISE], "ring:2", &["for p in nodes: step moved(p, copy) implies next(p.y) == 1"]);
}

#[test]
fn set_overrides_with_which_overrides_the_default() {
    let text = "protocol t on rings\nparam J = 2\nuse a = \"rise.stab\" with K = J + n\ncompose a";
    for (set, top) in [(None, 4), (Some(("J", "1")), 3), (Some(("a.K", "n - 1")), 1)] {
        let set = set.map(|(name, value)| (name.to_owned(), value.to_owned())).into_iter().collect();
        let request = Request { set, ..proving(text, &[&format!("always a.TOP == {top}")]) };
        assert_eq!(violations(&protocol(&request, &[RISE]), "ring:2"), Some(vec![0]));
    }
}

#[test]
fn a_protocol_compiles_again_from_its_own_sources() {
    let request = proving(&file("models/crossover-token.stab"), &["always coin.tokens == 1"]);
    let first = protocol(&request, &[]);
    let again = stabcheck_lang::compile(&request, &Embedded(&first.sources)).unwrap().protocol;
    assert_eq!(format!("{again:?}"), format!("{first:?}"));
}

#[test]
fn paths_are_relative_to_the_using_file() {
    let cases = [
        ("a/b.stab", "../c/./d.stab", "c/d.stab"),
        ("b.stab", "../d.stab", "../d.stab"),
        ("/a/b", "c", "/a/c"),
        ("a/b", "/c", "/c"),
    ];
    for (from, path, name) in cases {
        assert_eq!(relative_name(from, path), name);
    }
}

#[test]
fn wrong_compositions_are_refused() {
    let coin = ("coin.stab", "protocol c on rings\nvar x: 0..1\nrule toss { x := uniform(0..1) }");
    let files = [RISE, coin, ("loop.stab", "protocol l on rings\nuse back = \"./loop.stab\"")];
    let after_coin = "use c = \"coin.stab\"\nrule r { choose v in 0..c.x { } }\ncompose parallel";
    let cases = [
        ("compose crossover(a, b)", "crossover(weak: a, strong: b)"),
        ("compose paralel(a, b)", "did you mean `parallel`?"),
        ("compose parallel(a, a)", "`a` is composed twice"),
        ("compose parallel(a, self)", "no rules of its own"),
        ("compose parallel(a, c)", "no `use` is named `c`"),
        ("rule r { }\ncompose parallel(a, b)", "leaves out the file's own rules"),
        ("rule r { a.x := 0 }\ncompose parallel(a, self)", "belongs to the layer `a`"),
        ("compose a\nproperty p: for p in nodes: step moved(p, b.rise)", "no rule `b.rise` runs"),
        ("compose parallel(a, b when y)", "`y` is not declared"),
        ("compose parallel(a, b when terminal)", "`terminal` is global"),
        ("compose a\nproperty p: always all(p.x == 0 for p in nodes)", "write `a.x`"),
        ("use c = \"loop.stab\"", "uses itself"),
        ("use c = \"gone.stab\"", "cannot use \"gone.stab\""),
        ("use c = \"rise.stab\" with k = 2", "did you mean `K`?"),
        ("use c = \"rise.stab\" with TOP = 2", "is a `const`"),
        ("use c = \"dijkstra.stab\"", "add `with root`"),
        ("use c = \"matching.stab\"", "is written for graphs"),
        (&format!("{after_coin}(a, b, c, self)"), "may depend on a coin"),
    ];
    for (rest, words) in cases {
        assert_refused(&request(&two(rest)), &files, words);
    }
    assert!(compile_with(&request(&two(&format!("{after_coin}(a, b, self, c)"))), &files).is_ok());
}
