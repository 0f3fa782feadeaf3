//! What was found before a limit reaches every output, with its exit code.

use crate::harness::{Folder, run};

/// With a large N, its constant takes hours.
const SLOW_CONSTANT: &str = "protocol rows on graphs
    param N = 1
    const M = sum(a * b for a in 0..N, b in 0..N)
    var x: bool
    rule r when M > 0 { x := not x }
    legitimate when all(p.x for p in nodes)
    property p: silent";

const LONG_TRACE: &str = "protocol t on graphs with root
    param L = 10
    var x: 0..L if root
    init when all(p.x == 0 for p in nodes if p.root)
    rule r when root { x := (x + 1) mod (L + 1) }
    property low: always all(p.x < L for p in nodes if p.root)
    property quiet: silent";

#[test]
fn a_slow_row_does_not_cost_the_rows_before_it() {
    let folder = Folder::new().with("m.stab", SLOW_CONSTANT);
    let output =
        folder.run("check m.stab --graph path:2 --set N=1,60000,2 --timeout 2s --json --junit x --csv c").exits(1);
    let rows = &output.json()["rows"];
    assert_eq!([0, 1].map(|row| rows[row]["report"]["verdict"].clone()), ["violated", "undecided"]);
    assert!(folder.read("x").contains("<failure") && folder.read("x").contains("<error"));
    assert!(folder.read("c").contains("\n1,violated,") && folder.read("c").contains("\n60000,undecided,"));
    folder.pipe(&output.stdout, "replay -").exits(0);
}

#[test]
fn a_question_that_never_gets_its_instance_still_has_a_report() {
    let folder = Folder::new().with("m.stab", SLOW_CONSTANT);
    for command in ["check", "measure", "simulate", "sweep"] {
        let output =
            folder.run(&format!("{command} m.stab --graph path:2 --set N=60000 --timeout 0.1 --json")).exits(3);
        assert_eq!(output.json()["verdict"], "undecided", "{output}");
    }
}

#[test]
fn work_that_is_stuck_on_a_pipe_is_abandoned_with_a_report() {
    let folder = Folder::new();
    let mut child = folder.start("check dijkstra --graph - --timeout 0.01 --json");
    let _open = child.stdin.take();
    let report = crate::harness::Output::of(child, "check").exits(3).json();
    assert_eq!(report["properties"][1]["verdict"], "undecided");
}

#[test]
fn a_trace_that_would_outgrow_the_memory_gives_way_to_a_note() {
    let folder = Folder::new().with("m.stab", LONG_TRACE);
    let output = folder.run("check m.stab --graph path:2 --set L=15000 --max-memory 24M --json").exits(1);
    let report = output.json();
    assert_eq!(report["properties"][0]["counterexample"]["steps"].as_array().map(Vec::len), Some(15000));
    assert_eq!(report["properties"][1]["verdict"], "violated");
    output.says("The counterexample to quiet is not shown");
}

#[test]
fn a_tiny_bare_size_asks_for_a_unit() {
    run("check dijkstra --graph ring:9 --max-memory 16000").exits(3).says("give a unit, as in 16000M");
    run("check dijkstra --graph ring:3 --max-memory 16000000000").exits(0).never_says("unit");
    run("check dijkstra --graph ring:3 --max-memory 1M").exits(0).never_says("unit");
}

#[cfg(target_os = "linux")]
#[test]
fn a_limit_on_the_address_space_is_a_budget() {
    for arguments in [
        "check dijkstra --graph ring:11",
        "sweep dijkstra --nodes 11 --engine search",
        "measure dijkstra --graph ring:11 --engine search",
    ] {
        let mut shell = std::process::Command::new("/bin/sh");
        shell.args(["-c", &format!("ulimit -v 400000; exec \"$0\" {arguments}"), env!("CARGO_BIN_EXE_stabcheck")]);
        let output = shell.output().unwrap();
        assert_eq!(output.status.code(), Some(3), "{output:?}");
        assert!(String::from_utf8_lossy(&output.stdout).contains("memory"), "{output:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn numbers_that_grow_keep_to_the_memory() {
    const LIMIT_IN_MIB: u64 = 30;
    /// An unoptimized program is larger than the released one.
    const PROGRAM_IN_MIB: u64 = 32;
    let check = "check unbounded-outgrows-memory.stab --graph cycle:4 --max-value 100000 --engine search --timeout 5s";
    let folder = Folder::copy_of("tests/faults");
    let mut child = folder.start(&format!("{check} --max-memory {LIMIT_IN_MIB}M"));
    let mut peak_in_kib = 0;
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        if let Some(peak) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
            peak_in_kib = peak.trim_end_matches("kB").trim().parse::<u64>().unwrap();
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert!((1..LIMIT_IN_MIB + PROGRAM_IN_MIB).contains(&(peak_in_kib >> 10)), "{peak_in_kib} KiB");
}
