//! Bad usage, models and networks, and where the output goes.

use std::io::Read;

use crate::harness::{Folder, Output, REMARK3, run};

#[test]
fn bad_usage_names_its_cause() {
    for (command, cause) in [
        ("", "Usage"),
        ("chek dijkstra", "check"),
        ("check dijkstra", "--graph"),
        ("sweep dijkstra", "--up-to"),
        ("measure dijkstra --graph ring:3 --up-to 3", "cannot be used with"),
        ("measure dijkstra --up-to 3 --root 1", "cannot be used with"),
        ("check dijkstar --graph ring:3", "did you mean `dijkstra`?"),
        ("models dijkstar", "did you mean `dijkstra`?"),
        ("check . --graph ring:3", "cannot read"),
        ("check dijkstra --graph ring:3 --scheduler centrl", "central"),
        ("check dijkstra --graph ring:3 --fairness bounded:0", "bound"),
        ("check dijkstra --graph ring:3 --set K", "NAME=VALUE"),
        ("check dijkstra --graph ring:3 --set k=3", "`K`"),
        ("check dijkstra --graph ring:3 --property convergance", "`convergence`"),
        ("check dijkstra --graph ring:3 --prove 'always y'", "`y`"),
        ("check dijkstra --graph ring:3 --root 7", "7"),
        ("check dijkstra --graph ring:3 --threads 0", "--threads"),
        ("check dijkstra --graph ring:3 --max-memory lots", "8G"),
        ("check dijkstra --graph ring:3 --timeout soon", "10m"),
        ("check dijkstra --graph ring:3 --json --csv", "only one format"),
        ("check dijkstra --graph ring:3 --html absent/page.html", "folder does not exist"),
        ("measure dijkstra --graph ring:3 --precision 0", "--exact"),
        ("sweep dijkstra --up-to 1", "2 or more"),
        ("sweep fair-token --up-to 99", "up to"),
        ("sweep dijkstra --up-to 3 --shard 2/2", "0 to 1"),
        ("sweep dijkstra --up-to 3 --set K=2..4 --journal j", "one value"),
        ("sweep dijkstra --up-to 3 --journal j --html j", "something else"),
        ("sweep dijkstra --graphs absent.g6", "absent.g6"),
    ] {
        run(command).refuses(cause);
    }
}

#[test]
fn a_network_outside_the_family_needs_force() {
    run("check fair-token --graph '0>1,1>2'").refuses("no path").says("--force");
    run("check herman --graph ring:4").refuses("requires `n mod 2 == 1`");
    run("check herman --graph ring:4 --force").exits(1).says("Forced");
}

#[test]
fn a_part_without_its_extension_gets_a_hint() {
    let folder = Folder::new().with("m.stab", "protocol m on rings\nuse tree = \"bfs-tree\"\ncompose tree\n");
    folder.run("info m.stab").refuses("did you mean `bfs-tree.stab`?");
}

#[test]
fn a_model_with_nothing_to_check_proves_nothing() {
    let folder = Folder::new().with("m.stab", "protocol m on rings\nvar x: bool\nrule r when x { x := false }\n");
    folder.run("check m.stab --graph ring:3").refuses("nothing to check");
    folder.run("sweep m.stab --up-to 3").refuses("nothing to check");
}

#[test]
fn a_shared_variable_needs_the_central_scheduler() {
    let model = "protocol m on rings\nshared var x: bool\nrule r when x { x := false\nsucc.x := true }\n\
                 property kept: closed any(p.x for p in nodes)\n";
    let folder = Folder::new().with("m.stab", model);
    assert_eq!(folder.run("check m.stab --graph ring:3 --json").exits(0).json()["scheduler"], "central");
    folder.run("check m.stab --graph ring:3 --scheduler distributed").refuses("--scheduler central");
}

#[test]
fn a_file_marks_its_root_and_keeps_its_names() {
    let dot = "digraph { a [algo=\"p.ml\"] b [algo=\"root.ml\"] c [algo=\"p.ml\"] a -> b -> c -> a }";
    let folder = Folder::new().with("sasa.dot", dot);
    assert_eq!(folder.run("check dijkstra --graph sasa.dot --json").exits(0).json()["graph"]["root"], 1);
    assert_eq!(folder.run("check dijkstra --graph sasa.dot --root c --json").json()["graph"]["root"], 2);
    folder.run("check dijkstra --graph sasa.dot --set K=2").exits(1).says("node b");
    folder.pipe("0 1\n1 0\n", "check dijkstra --graph -").exits(0).says("one-way");
}

#[test]
fn a_users_copy_of_a_built_in_file_is_used_in_its_place() {
    let whole = "protocol whole on rings with root\nuse d = \"dijkstra.stab\"\nvar y: bool\nrule r when y { y := false }\n\
                 compose parallel(d, self)\nproperty works: converges to d.legitimate\n";
    let folder = Folder::new().with("whole.stab", whole);
    folder.run("check whole.stab --graph ring:3").exits(0);
    folder.write("dijkstra.stab", run("models dijkstra").stdout.replace("(x + 1) mod K", "x"));
    folder.run("check whole.stab --graph ring:3").exits(1);
    folder.run("check dijkstra --graph ring:3").exits(0);
}

#[test]
fn a_model_saved_on_windows_reads_like_any_other() {
    let text = run("models dijkstra").stdout.replace('\n', "\r\n");
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, format!("\u{feff}{text}").into_bytes()] {
        let output = Folder::new().with("m.stab", bytes).run("check m.stab --graph ring:3 --json").exits(0);
        assert_eq!(output.json()["legitimate"], 15);
    }
    let legacy = [text.as_bytes(), b"// caf\xe9\r\n"].concat();
    Folder::new().with("m.stab", legacy).run("check m.stab --graph ring:3").exits(0);
    Folder::new().with("m.stab", vec![b' '; 2 << 20]).run("check m.stab --graph ring:3").refuses("limit of 1 MiB");
}

#[test]
fn every_file_of_models_is_built_in() {
    let listed = run("models").exits(0).stdout;
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/models")).unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() {
            let name = path.file_stem().unwrap().to_str().unwrap();
            assert!(listed.lines().any(|line| line.split(' ').next() == Some(name)), "{name}");
            assert_eq!(run(&format!("models {name}")).stdout, std::fs::read_to_string(&path).unwrap());
        }
    }
}

#[test]
fn one_run_writes_every_format() {
    let folder = Folder::new();
    folder
        .run(&format!("check {REMARK3} --graph ring:4 --html a --junit b --itf c --dot d --csv e --latex f"))
        .exits(1);
    for (file, text) in
        [("a", "</html>"), ("b", "<failure"), ("c", "#meta"), ("d", "digraph"), ("e", "69"), ("f", "tabular")]
    {
        assert!(folder.read(file).contains(text), "{file}");
    }
    folder.run("check dijkstra --graph ring:3 --itf g").exits(0).says("no trace");
    folder.run("export dijkstra --graph ring:3 --format dot").exits(0).says("digraph");
}

#[test]
fn an_output_never_replaces_an_input() {
    let folder =
        Folder::new().with("m.stab", run("models dijkstra").stdout).with("ring.dot", "digraph { 0 -> 1 -> 0 }");
    folder.run("check m.stab --graph ring.dot --dot ./ring.dot").refuses("something else");
    folder.run("check m.stab --graph ring.dot --html m.stab").refuses("something else");
    folder.run("check m.stab --graph ring.dot").exits(0);
}

#[test]
fn colour_and_width_follow_the_environment() {
    let with = |variables: &[(&str, &str)]| {
        let folder = Folder::new();
        let mut command = folder.command(&format!("check {REMARK3} --graph ring:4"));
        Output::of(command.envs(variables.iter().copied()).spawn().unwrap(), "check").exits(1).stdout
    };
    assert!(!with(&[]).contains('\x1b'));
    assert!(with(&[("CLICOLOR_FORCE", "1")]).contains('\x1b'));
    assert!(!with(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]).contains('\x1b'));
    let narrow = with(&[("COLUMNS", "40")]);
    assert!(narrow.lines().all(|line| line.chars().count() <= 40), "{narrow}");
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_exit_code() {
    let folder = Folder::new();
    let mut endless = folder.start("graphs --family digraphs --nodes 7");
    endless.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    assert_eq!(Output::of(endless, "graphs").exits(0).stderr, "");

    let mut check = folder.start(&format!("check {REMARK3} --graph -"));
    drop(check.stdout.take());
    std::io::Write::write_all(&mut check.stdin.take().unwrap(), b"0>1,1>2,2>3,3>0").unwrap();
    assert_eq!(Output::of(check, "check").exits(1).stderr, "");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        run(&format!("completions {shell}")).exits(0).says("keep-going").says("locally-central");
    }
}

#[test]
fn parameters_and_networks_are_shown_as_they_are_written() {
    let model = "protocol m on graphs\nparam Stop = true\nvar x: bool\nrule r when x { x := Stop }\nproperty p: silent";
    let folder = Folder::new().with("m.stab", model);
    folder.run("check m.stab --graph path:2 --set Stop=false").exits(0).says("Stop = false").says("--graph '0-1'");
    assert_eq!(folder.run("check m.stab --graph path:2 --json").json()["parameters"]["Stop"], true);
    let output = run("sweep dijkstra --nodes 3..4 --set 'K=2*n-4..2*n-1' --property closure").exits(0);
    output.says("holds: with K = 2*n-4, K = 2*n-3, K = 2*n-2, K = 2*n-1");
}

#[test]
fn the_flags_under_the_title_give_the_same_instance() {
    let folder = Folder::new().with("g.txt", "b c\na c\na b\nc d\n");
    let first = "check bfs-tree --graph g.txt --root d --property closure";
    let text = Output::of(folder.command(first).env("COLUMNS", "20").spawn().unwrap(), first).exits(0).stdout;
    let flags = text.lines().find(|line| line.starts_with("  --graph")).unwrap();
    let again = folder.run(&format!("check bfs-tree {flags} --property closure --json")).json();
    assert_eq!(again["graph"], folder.run(&format!("{first} --json")).json()["graph"]);
    assert_eq!(again["arguments"], flags.trim());
}

#[test]
fn a_character_pasted_into_a_suite_is_named() {
    for (line, cause) in [
        ("title =\u{a0}'Ring'", "no-break space (U+00A0)"),
        ("\u{2003}title = 'Ring'", "unusual space"),
        ("title = “Ring”", "curly quote"),
        ("title\u{200b} = 'Ring'", "invisible character"),
        ("title = 'a\u{a0}ring", "string"),
    ] {
        Folder::new().with("s.toml", line).run("suite s.toml").refuses(cause).says("s.toml:1");
    }
}
