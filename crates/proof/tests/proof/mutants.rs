//! The workloads with one slip each, in a guard or an assignment, on the sizes that a search reaches.

use rayon::prelude::*;
use stabcheck_lang::{Fairness, Request, Scheduler};
use stabcheck_proof::Cache;
use stabcheck_verdict::Budget;

use crate::compare::{Result, Tally, compare, within};
use crate::{instance, model, request, task};

/// Each model, with a network for all its mutants and a larger one.
const WORKLOADS: [(&str, [&str; 2]); 10] = [
    ("election-capped", ["path:2", "path:3"]),
    ("election-saturating", ["path:2", "path:3"]),
    ("election-hops", ["path:3", "cycle:4"]),
    ("dfs", ["path:2", "path:3"]),
    ("matching-ids", ["complete:3", "cycle:5"]),
    ("shortest-paths", ["path:2", "path:3"]),
    ("greedy-coloring", ["path:3", "cycle:5"]),
    ("maximum", ["path:3", "cycle:5"]),
    ("bfs-tree", ["cycle:4", "grid:2x3"]),
    ("bfs-tree-count", ["path:3", "cycle:4"]),
];

const SLIPS: [(&str, &str); 24] = [
    (" == ", " != "),
    (" != ", " == "),
    (" < ", " <= "),
    (" <= ", " < "),
    (" > ", " >= "),
    (" >= ", " > "),
    (" and ", " or "),
    (" or ", " and "),
    (" implies ", " and "),
    ("not ", ""),
    ("any(", "all("),
    ("all(", "any("),
    ("min(", "max("),
    ("max(", "min("),
    (" + 1", ""),
    (" - 1", ""),
    (", 0)", ", 1)"),
    (" EB", " EF"),
    (" EF", " C"),
    (" C", " EB"),
    ("(C,", "(EB,"),
    (":= married", ":= not m"),
    (":= none", ":= ptr"),
    ("q.", "self."),
];

/// Each slip at each place in the rules and their definitions, and each assignment left out.
fn mutants(text: &str) -> Vec<String> {
    let is_kept = |line: &str| {
        ["//", "protocol", "param", "const", "var", "register", "init", "legit", "property"]
            .iter()
            .any(|word| line.starts_with(word))
    };
    let mut mutants = vec![text.to_owned()];
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let mut replace = |at: usize, old: &str, new: &str| {
            mutants.push([&text[..start + at], new, &text[start + at + old.len()..]].concat());
        };
        if !is_kept(line) {
            for (old, new) in SLIPS {
                line.match_indices(old).for_each(|(at, _)| replace(at, old, new));
            }
            for (at, _) in line.match_indices(":=") {
                let begins = line[..at].rfind(['{', ';']).map_or(0, |before| before + 1);
                replace(begins, &line[begins..at + 2], " let unused =");
            }
        }
        start += line.len();
    }
    mutants
}

#[test]
fn mutants_of_the_workloads_agree_with_the_search() {
    let every = if std::env::var_os("STABCHECK_MUTANTS").is_some() { 1 } else { 7 };
    let mut questions = Vec::new();
    for (name, [small, large]) in WORKLOADS {
        for (number, text) in mutants(&model(name)).into_iter().enumerate() {
            questions.extend((number % every == 0).then(|| (name, number, text.clone(), large)));
            questions.push((name, number, text, small));
        }
    }
    let cache = Cache::new(1 << 28);
    let ask = |(name, number, text, graph): (&str, usize, String, &str)| {
        let properties = vec!["closure".to_owned(), "convergence".to_owned()];
        let prove = vec!["silent".to_owned()];
        let instance = instance(&Request { properties, prove, ..request(&text) }, graph)?;
        let scheduler = if number % 3 == 2 { Scheduler::ALL[number / 3 % 4] } else { Scheduler::Distributed };
        let task = task(scheduler, instance.protocol.fairness.unwrap_or(Fairness::Unfair));
        let expected = stabcheck_search::check(&instance, &task, &Budget::with_memory(1 << 28));
        let context = || format!("mutant {number} of {name}, {task:?}, on {graph}:\n{text}");
        Some(within(context, || compare(&instance, &task, &expected, &cache)))
    };
    let tally = questions.into_par_iter().filter_map(ask).reduce(Tally::default, Tally::join);
    println!("{tally:?}");
    tally.assert_share(Result::SafetyHolds, 90);
    tally.assert_share(Result::LivenessHolds, 80);
    tally.assert_share(Result::Deadlock, 90);
    tally.assert_share(Result::Livelock, 60);
}
