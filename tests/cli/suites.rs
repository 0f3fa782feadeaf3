//! `suite`: the project's own quick suites, and the format.

use crate::harness::{Folder, Output, run};

const DIJKSTRA: &str = "[[claim]]\nname = \"c\"\nmodel = \"dijkstra\"\n";

fn suite(text: &str) -> Output {
    Folder::new().with("s.toml", text).run("suite s.toml")
}

/// A claim about Dijkstra's ring, with its keys separated by semicolons.
fn claim(keys: &str) -> Output {
    suite(&format!("{DIJKSTRA}{}\n", keys.replace("; ", "\n")))
}

#[test]
fn the_quick_suites_are_as_expected() {
    let files =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/suites")).unwrap().map(|entry| entry.unwrap().path());
    let suites: Vec<_> = files.filter(|path| path.extension().is_some_and(|extension| extension == "toml")).collect();
    let (quick, deep): (Vec<_>, Vec<_>) =
        suites.iter().partition(|path| path.file_name().unwrap().to_str().unwrap().contains("quick"));
    assert!(!quick.is_empty());
    for path in quick {
        run(&format!("suite '{}'", path.display())).exits(0);
    }
    for path in deep {
        run(&format!("suite '{}' --list", path.display())).exits(0);
    }
}

#[test]
fn each_kind_of_claim_can_pass_and_can_fail() {
    let few = "scheduler = 'central'; set = { K = 2 }; properties = 'convergence'";
    for (keys, right, wrong) in [
        ("up-to = 4; expect = ".to_owned(), "'holds'", "'violated'"),
        (format!("{few}; up-to = 4; expect = "), "'violated'", "'holds'"),
        (format!("{few}; expect = 'violated'; graphs = "), "['ring:4', 'ring:5']", "['ring:4', 'ring:3']"),
        (
            "graph = 'ring:4'; set = { K = 2 }; expect = 'violated'; properties = ".to_owned(),
            "['convergence']",
            "['convergence', 'closure']",
        ),
        ("graph = 'ring:4'; set = { K = 3 }; scheduler = ".to_owned(), "['central']", "['central', 'distributed']"),
        (format!("{few}; graphs = ['ring:3', 'ring:4']; violations = "), "[0, 8]", "[0, 7]"),
        (format!("{few}; up-to = 4; violating = "), "{ 3 = 0, 4 = 1 }", "{ 3 = 1, 4 = 1 }"),
        ("up-to = 4; measure = 'steps'; value = ".to_owned(), "{ 3 = 3, 4 = 13 }", "{ 3 = 3, 4 = 12 }"),
        ("nodes = '3..4'; measure = 'steps'; value = ".to_owned(), "13", "3"),
        ("graph = 'ring:4'; set = { K = 2 }; measure = 'rounds'; value = ".to_owned(), "'infinite'", "9"),
        ("graph = 'ring:3'; measure = 'configurations'; value = ".to_owned(), "27", "28"),
        ("nodes = 3; measure = 'legitimate'; value = ".to_owned(), "15", "27"),
        ("up-to = 5; measure = 'node-states'; value = ".to_owned(), "{ 2 = 2, 5 = 5 }", "4"),
        ("graph = 'ring:3'; measure = 'node-states'; node = 1; value = ".to_owned(), "3", "27"),
        ("up-to = 4; largest = 'for p in nodes: p.x + 1'; value = ".to_owned(), "4", "5"),
        ("graph = 'ring:4'; largest = 'most(steps until legitimate)'; value = ".to_owned(), "13", "'infinite'"),
    ] {
        claim(&format!("{keys}{right}")).exits(0);
        claim(&format!("{keys}{wrong}")).exits(1);
    }
}

#[test]
fn a_claim_can_sweep_a_file_beside_the_suite() {
    let rings = run("graphs --family rings --nodes 3..4").exits(0).stdout;
    let sweep = |keys: &str| {
        let text = format!("{DIJKSTRA}sweep = 'rings.d6'\n{}\n", keys.replace("; ", "\n"));
        Folder::new().with("in/rings.d6", &rings).with("in/s.toml", text).run("suite in/s.toml")
    };
    sweep("").exits(0).says("rings.d6");
    sweep("set = { K = 2 }").exits(1);
    sweep("measure = 'steps'; value = 13").exits(0).says("rings.d6");
    sweep("measure = 'steps'; value = 3").exits(1);
    sweep("measure = 'steps'; value = { 4 = 13 }").refuses("the whole file");
    sweep("family = 'rings'").refuses("goes with `up-to`");
    claim("sweep = 'absent.d6'").refuses("no file").says("s.toml:4:");
}

#[test]
fn a_wrong_value_is_shown_with_the_right_one() {
    claim("graph = 'ring:4'; largest = 'most(steps until legitimate)'; value = 5").exits(1).says("found 13");
    claim("graph = 'ring:4'; measure = 'steps'; value = 5").exits(1).says("found 13");
    let herman =
        |value| suite(&format!("[[claim]]\nname='h'\nmodel='herman'\ngraph='ring:7'\nmeasure='steps'\nvalue={value}"));
    herman("'48/7'").exits(0);
    herman("6.857").exits(0);
    herman("6.858").exits(1).says("found 6.857");
}

#[test]
fn a_broken_variant_must_fail() {
    let variant = |edit: &str| claim(&format!("graph = 'ring:3'; [[claim.broken]]; name = 'b'; edits = [{edit}]"));
    variant("{ replace = '(x + 1) mod K', with = 'x' }").exits(0).says("c, broken: b");
    variant("{ replace = '(x + 1) mod K', with = '(x + 2) mod K' }").exits(1);
    variant("{ replace = 'no such text', with = 'x' }").exits(2).says("stands 0 times");
    variant("{ replace = 'pred.x', with = 'x' }").exits(2).says("must match once");
    variant("{ file = 'other.stab', replace = 'x', with = 'y' }").exits(2).says("does not use");
}

#[test]
fn files_are_relative_to_the_suite_and_an_edit_reaches_a_part() {
    let folder = Folder::new()
        .with("paper/whole.stab", "protocol whole on rings\nuse a = \"part.stab\"\nrule r when not a.x { a.rise }\nlegitimate when all(p.a.x for p in nodes)\n")
        .with("paper/part.stab", "protocol part on rings\nvar x: bool\naction rise { x := true }\n")
        .with("paper/ring.txt", "a b\nb c\nc a\n")
        .with(
            "paper/s.toml",
            "\u{feff}[defaults]\r\nmodel = 'whole.stab'\r\ngraph = 'ring.txt'\r\n[[claim]]\r\nname = 'rises'\r\n\
             [[claim.broken]]\r\nname = 'falls'\r\nedits = [{ file = 'part.stab', replace = 'true', with = 'false' }]\r\n",
        );
    let output = folder.run("suite paper/s.toml --json").exits(0);
    assert_eq!(output.json()["claims"].as_array().unwrap().len(), 2);
    folder.pipe(&output.stdout, "replay -").exits(0);
    assert!(folder.read("paper/part.stab").contains("true"));
}

#[test]
fn a_subset_runs_by_name_and_is_written_as_junit() {
    let text = "[defaults]\nmodel = 'dijkstra'\ngraph = 'ring:4'\n[[claim]]\nname = 'good <&>'\n\
                [[claim]]\nname = 'bad'\nset = { K = 2 }\n[[claim]]\nname = 'remark'\nnothing-to-check = 'It is about the proof.'\n";
    let folder = Folder::new().with("s.toml", text);
    folder.run("suite s.toml --junit all.xml").exits(1).says("It is about the proof.");
    let xml = folder.read("all.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
    let failed =
        cases.map(|case| (case.attribute("name").unwrap(), case.children().any(|it| it.has_tag_name("failure"))));
    assert_eq!(failed.collect::<Vec<_>>(), [("good <&>", false), ("bad", true), ("remark", false)]);

    folder.run("suite s.toml --claim GOOD").exits(0);
    folder.run("suite s.toml --claim good --claim ugly").refuses("no claim's name contains `ugly`");
    assert_eq!(folder.run("suite s.toml --list").stdout, "good <&>\nbad\nremark\n");
}

#[test]
fn an_undecided_claim_is_not_as_expected() {
    for expect in ["holds", "violated"] {
        let folder = Folder::new().with("s.toml", format!("{DIJKSTRA}graph = 'ring:30'\nexpect = '{expect}'\n"));
        folder.run("suite s.toml --max-memory 50M --engine search").exits(3).says("undecided");
    }
}

#[test]
fn mistakes_are_errors_with_their_line() {
    for (keys, cause) in [
        ("up_to = 4", "did you mean `up-to`?"),
        ("fairnes = 'weak'", "did you mean `fairness`?"),
        ("expect = 'violate'; nodes = 3", "did you mean `violated`?"),
        ("scheduler = 'centrl'; nodes = 3", "not a scheduler"),
        ("up-to = 1", "2 or more"),
        ("graphs = []", "empty"),
        ("nodes = 3; graph = 'ring:3'", "cannot go with"),
        ("root = 1; nodes = 3", "goes with `graph`"),
        ("node = 1; nodes = 3; measure = 'node-states'; value = 3", "goes with `graph`"),
        ("value = 3; nodes = 3", "needs `measure`"),
        ("value = { 7 = 1 }; nodes = 3; measure = 'steps'", "not a size"),
        ("value = [1, 2]; graph = 'ring:3'; measure = 'steps'", "2 values for 1"),
        ("violations = 0; graph = 'ring:3'; expect = 'violated'", "contradicts"),
        ("set = { K = }", "s.toml"),
    ] {
        claim(keys).refuses(cause).says("s.toml:4:");
    }
    claim("").refuses("needs networks");
    claim(&format!("nodes = 3; {DIJKSTRA}nodes = 3")).refuses("an earlier claim has this name");
    suite("").refuses("nothing to check");
    suite("[[claims]]\n").refuses("did you mean `claim`?");
    claim("nodes = 3; properties = 'closur'").exits(2).says("closure");
}
