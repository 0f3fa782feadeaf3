//! Journals, shards and `merge`.

use std::io::Write;
use std::process::Child;

use crate::harness::{Folder, Output, REMARK3, run};

/// 47 instances of 6 graphs.
const SMALL: &str = "sweep fair-token --up-to 3 --no-reduce --property remark2 --json";
const FROM_PIPE: &str = "sweep fair-token --graphs - --property lemma1 --json --journal j";

fn lines<'a>(journal: &'a str, kind: &str) -> Vec<&'a str> {
    let mut lines: Vec<_> = journal.lines().filter(|line| line.starts_with(&format!("{{\"{kind}\""))).collect();
    lines.sort_unstable();
    lines
}

#[test]
fn a_journal_cut_anywhere_resumes_and_repeats_no_instance() {
    let folder = Folder::new();
    let whole = folder.run(&format!("{SMALL} --journal whole")).exits(0).results();
    assert_eq!(run(SMALL).results(), whole);
    let journal = folder.read("whole");
    assert!(lines(&journal, "instance").len() > 2 * lines(&journal, "graph").len());

    let body = journal.find('\n').unwrap();
    for cut in [0, 30, body, body + 1].into_iter().chain((body..journal.len()).step_by(397)).chain([journal.len()]) {
        folder.write("cut", &journal[..cut]);
        assert_eq!(folder.run(&format!("{SMALL} --journal cut")).exits(0).results(), whole, "cut at {cut}");
        let resumed = folder.read("cut");
        assert_eq!(lines(&resumed, "instance"), lines(&journal, "instance"), "cut at {cut}");
        assert_eq!(lines(&resumed, "graph"), lines(&journal, "graph"), "cut at {cut}");
    }
}

#[test]
fn a_resumed_sweep_still_shows_its_counterexample() {
    let folder = Folder::new();
    let sweep = format!("sweep {REMARK3} --up-to 4 --json --journal j");
    let first = folder.run(&sweep).exits(1).results();
    assert_eq!(folder.run(&sweep).exits(1).results(), first);
    assert_eq!(folder.run("merge j --json").exits(1).results(), first);
}

#[test]
fn a_larger_budget_retries_what_was_undecided() {
    let folder = Folder::new();
    let sweep = "sweep dijkstra --up-to 3 --engine reference --json --journal j";
    assert_eq!(folder.run(&format!("{sweep} --max-memory 20K")).exits(3).sizes().last(), Some(&[3, 1, 0, 1]));
    folder.run("merge j").exits(3);
    folder.run(sweep).exits(0);
    folder.run("merge j").exits(0);
}

#[test]
fn a_journal_of_another_sweep_is_refused_and_kept() {
    let folder = Folder::new().with("m.stab", run("models dijkstra").stdout);
    let sweep = "sweep m.stab --up-to 3 --journal j";
    folder.run(sweep).exits(0);
    let journal = folder.read("j");
    for (flags, cause) in [
        ("--scheduler central", "--scheduler distributed"),
        ("--fairness weak", "--fairness unfair"),
        ("--set K=7", "--set"),
        ("--up-to 4", "--up-to"),
        ("--property closure", "--property"),
        ("--prove 'always true'", "--prove"),
        ("--from 'faults <= 1'", "--from"),
        ("--ports given", "--ports"),
        ("--shard 1/2", "--shard"),
        ("--no-reduce", "--no-reduce"),
        ("--engine reference", "--engine"),
    ] {
        folder.run(&format!("{sweep} {flags}")).refuses(cause);
    }
    folder.run("sweep herman --up-to 3 --journal j").refuses("the model m");
    folder.run(&format!("{sweep} --threads 3 --timeout 1h --max-memory 1G")).exits(0);
    folder.write("m.stab", folder.read("m.stab").replace("x + 1", "x + 2"));
    folder.run(sweep).refuses("another text");
    assert_eq!(folder.read("j"), journal);
}

#[test]
fn an_instance_is_recalled_only_if_it_is_the_same_instance() {
    let folder = Folder::new();
    let sweep = "sweep dijkstra --nodes 3 --no-reduce --threads 1 --prove 'always true' --journal j";
    folder.run(sweep).exits(0);
    // As if another version had listed the roots in another order, and found one of them violating.
    let journal = folder.read("j");
    let kept: Vec<_> = journal.lines().take(3).collect();
    folder.write("j", kept.join("\n").replace(",0,\"h\",", ",1,\"v\",") + "\n");
    folder.run(sweep).exits(0);
    assert_eq!(lines(&folder.read("j"), "instance").len(), 4);
}

#[test]
fn a_long_journal_is_read_within_the_budget() {
    let folder = Folder::new();
    let sweep = "sweep dijkstra --nodes 3 --journal j";
    folder.run(sweep).exits(0);
    let journal = folder.read("j");
    let line = lines(&journal, "graph")[0];
    let more = (1..20_000).map(|at| line.replace("\"position\":0", &format!("\"position\":{at}")) + "\n");
    folder.write("j", journal.clone() + &more.collect::<String>());
    for command in [sweep, "merge j"] {
        folder.run(&format!("{command} --max-memory 1M")).exits(3).says("1 MiB is allowed");
    }
}

#[test]
fn a_file_that_is_no_journal_is_left_alone() {
    for text in ["my notes", "my notes\n", "{\"format\": 1}\n"] {
        let folder = Folder::new().with("j", text);
        folder.run("sweep dijkstra --up-to 3 --journal j").refuses("not the journal");
        folder.run("merge j").refuses("not the journal");
        assert_eq!(folder.read("j"), text);
    }
}

#[test]
fn a_damaged_line_is_named() {
    let folder = Folder::new();
    folder.run(&format!("{SMALL} --threads 1 --journal j")).exits(0);
    let journal = folder.read("j");
    for (from, to, line) in
        [(",\"h\",", ",\"hh\",", "j:3"), ("\"instance\"", "\"inst", "j:3"), (":\"h\"", ":\"v\"", "j:4")]
    {
        folder.write("j", journal.replacen(from, to, 1));
        folder.run(&format!("{SMALL} --journal j")).refuses(line).says("damaged");
    }
}

#[test]
fn a_journal_notices_other_graphs() {
    let rings = run("graphs --family rings --up-to 4").stdout;
    let digraphs = run("graphs --up-to 3").stdout;
    let folder = Folder::new();
    folder.pipe(&rings, FROM_PIPE).exits(0);
    folder.pipe(&digraphs, FROM_PIPE).refuses("other graphs");
}

/// A sweep that has finished three graphs, and waits for more on a pipe.
fn waiting(folder: &Folder) -> Child {
    let mut child = folder.start(FROM_PIPE);
    let graphs = run("graphs --up-to 3").stdout;
    let first: String = graphs.split_inclusive('\n').take(3).collect();
    child.stdin.as_mut().unwrap().write_all(first.as_bytes()).unwrap();
    while lines(&std::fs::read_to_string(folder.path("j")).unwrap_or_default(), "graph").len() < 3 {
        assert!(child.try_wait().unwrap().is_none(), "the sweep ended");
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    child
}

#[track_caller]
fn assert_resumes(folder: &Folder) {
    folder.run("merge j").exits(3).says("Not finished");
    let resumed = folder.pipe(&run("graphs --up-to 3").stdout, FROM_PIPE).exits(0);
    assert_eq!(resumed.sizes(), [[2, 1, 0, 0], [3, 5, 0, 0]]);
    assert_eq!(lines(&folder.read("j"), "graph").len(), 6);
    folder.run("merge j").exits(0);
}

#[test]
fn a_killed_sweep_resumes() {
    let folder = Folder::new();
    let mut child = waiting(&folder);
    folder.pipe("&AW\n", FROM_PIPE).refuses("another sweep is writing");
    child.kill().unwrap();
    child.wait().unwrap();
    assert_resumes(&folder);
}

#[cfg(unix)]
#[test]
fn ctrl_c_and_sigterm_end_a_sweep_that_then_resumes() {
    use rustix::process::{Pid, Signal, kill_process};
    for signal in [Signal::INT, Signal::TERM] {
        let folder = Folder::new();
        let mut child = waiting(&folder);
        let _open = child.stdin.take();
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(Output::of(child, "sweep").exits(3).sizes(), [[2, 1, 0, 0], [3, 2, 0, 0]]);
        assert_resumes(&folder);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_ends_a_sweep_that_then_resumes() {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};
    let folder = Folder::new();
    let mut child = waiting(&folder);
    let room = Some(folder.read("j").len() as u64 + 20);
    prlimit(Some(Pid::from_child(&child)), Resource::Fsize, Rlimit { current: room, maximum: room }).unwrap();
    let rest: String = run("graphs --up-to 3").stdout.split_inclusive('\n').skip(3).collect();
    child.stdin.take().unwrap().write_all(rest.as_bytes()).unwrap();
    Output::of(child, "sweep").exits(3).says("Cannot write the journal");
    assert!(!folder.read("j").ends_with('\n'));
    assert_resumes(&folder);
}

#[test]
fn merged_shards_are_the_whole_sweep() {
    for (flags, code) in [("--up-to 3", 0), ("--up-to 4", 1), ("--up-to 4 --keep-going --property convergence", 1)] {
        let folder = Folder::new();
        let sweep = format!("sweep {REMARK3} {flags} --json");
        for shard in 0..3 {
            folder.run(&format!("{sweep} --shard {shard}/3 --journal {shard}"));
        }
        assert_eq!(folder.run("merge 2 0 1 --json").exits(code).results(), run(&sweep).results(), "{flags}");
    }
}

#[test]
fn merge_notices_missing_repeated_and_foreign_shards() {
    let folder = Folder::new();
    for shard in 0..8 {
        folder.run(&format!("{SMALL} --shard {shard}/8 --journal {shard}")).exits(0);
    }
    folder.run("merge 0 1 2 3 4 5 6 7").exits(0);
    assert_eq!(folder.run("merge 0 1 2 4 5 6 7 --json").exits(3).sizes(), [[2, 1, 0, 0], [3, 5, 0, 1]]);
    // This shard has no graph, but only its journal can say so.
    folder.run("merge 0 1 2 3 4 5 6").exits(3).says("Missing shards: 7");
    folder.run("merge 0 1 2 3 4 5 6 7 3").refuses("shard 3/8 is repeated");
    folder.run(&format!("{SMALL} --shard 7/8 --journal other --fairness weak")).exits(0);
    folder.run("merge 0 1 2 3 4 5 6 other").refuses("--fairness weak");
    folder.run(&format!("{SMALL} --shard 0/2 --journal half")).exits(0);
    folder.run("merge half 1").refuses("--shard 1/8");
}
