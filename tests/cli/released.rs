//! What users stored with earlier releases opens whole. The files are in `tests/released`.

use crate::harness::{Folder, REMARK3};

const INCOMPLETE: &str = "The journal is incomplete for 3 graphs";

/// A copy, since resuming adds to a journal.
fn released() -> Folder {
    Folder::copy_of("tests/released/2be1448")
}

fn released_next() -> Folder {
    Folder::copy_of("tests/released/4807b27")
}

#[test]
fn counterexamples_replay() {
    let folder = released();
    for file in ["livelock.json", "channels.json", "sweep.json", "cycle.json"] {
        folder.run(&format!("replay {file}")).exits(0).says("genuine");
    }
}

#[test]
fn a_suite_runs_as_expected() {
    let claims = released().run("suite claims.toml --json").exits(0).json()["claims"].clone();
    assert_eq!([&claims[0]["found"], &claims[1]["found"]], ["holds", "violated"]);
}

#[test]
fn no_name_has_become_a_keyword() {
    let sizes = released().run("sweep words.stab --up-to 4 --json").exits(0).sizes();
    assert_eq!(sizes, [[2, 1, 0, 0], [3, 1, 0, 0], [4, 2, 0, 0]]);
}

#[test]
fn shards_merge_with_each_other_and_with_a_new_one() {
    let folder = released();
    folder.run("merge shard-0.jsonl shard-1.jsonl").exits(0).says("on 89 graphs");
    folder.run("sweep fair-token --up-to 4 --property lemma1 --shard 1/2 --journal new").exits(0);
    folder
        .write("new", folder.read("new").replacen("\"version\":\"", "\"version\":\"9", 1).replace("/// ", "/// So, "));
    folder.run("merge shard-0.jsonl new").exits(0).says("on 89 graphs");
}

#[test]
fn an_unfinished_sweep_resumes_without_redoing_its_graphs() {
    let folder = released();
    let before = folder.read("unfinished.jsonl").replace("\"0.1.0\"", "\"0.0.1\"").replace("/// ", "// Once: ");
    for before in [folder.read("unfinished.jsonl"), before] {
        folder.write("j", &before);
        let sweep = format!("sweep {REMARK3} --up-to 4 --keep-going --property convergence --journal j --json");
        assert_eq!(folder.run(&sweep).exits(1).sizes(), [[2, 1, 0, 0], [3, 5, 0, 0], [4, 83, 83, 0]]);
        let after = folder.read("j");
        assert_eq!(after.matches("{\"graph\"").count(), 89);
        assert!(!after.strip_prefix(&before).unwrap().contains("\"position\":59,"));
    }
}

#[test]
fn a_journal_that_left_out_a_direction_is_checked_again() {
    let folder = released();
    let sweep = "sweep direction.stab --up-to 5 --journal direction.jsonl";
    folder.run("merge direction.jsonl").exits(1).says(INCOMPLETE).says("reversed");
    folder.run(sweep).exits(1).says(INCOMPLETE).says("checked again").says("reversed");
    assert_eq!(folder.run(&format!("{sweep} --json")).exits(1).sizes()[0], [3, 1, 1, 0]);
    folder.run("merge direction.jsonl").exits(1);
}

#[test]
fn what_was_checked_again_is_not_checked_a_third_time() {
    // With this guard the model still sees its ports and direction, and holds.
    let mend = |text: String| text.replace("x and outs[0].target == succ", "x and (outs[0].target == succ or x)");
    let folder = released();
    for file in ["direction.stab", "direction.jsonl"] {
        folder.write(file, mend(folder.read(file)));
    }
    let sweep = "sweep direction.stab --up-to 5 --journal direction.jsonl";
    folder.run(sweep).exits(0).says(INCOMPLETE);
    let journal = folder.read("direction.jsonl");
    assert!(!folder.run(sweep).exits(0).stdout.contains("incomplete"));
    assert_eq!(folder.read("direction.jsonl"), journal);
}

#[test]
fn merge_leaves_incomplete_graphs_undecided_if_they_came_from_a_file() {
    let folder = released();
    folder.write("j", folder.read("direction.jsonl").replace("\"sizes\":[2,5]", "\"sizes\":null"));
    folder.run("merge j").exits(3).says(INCOMPLETE).says("repeat the command");
}

#[test]
fn each_report_replays_as_its_model_was_meant() {
    let folder = released_next();
    for report in ["stale", "weights", "lossy", "synchronous-byzantine", "lists", "byzantine", "no-fakes"] {
        folder.run(&format!("replay {report}.json")).exits(0).says("genuine").never_says("not genuine");
    }
}

#[test]
fn shards_with_revisions_merge() {
    released_next().run("merge shard-0.jsonl shard-1.jsonl").exits(0).says("on 3 graphs");
}

#[test]
fn a_journal_of_times_resumes_and_merges() {
    let folder = released_next();
    let measure = "measure matching-ids --up-to 4 --cost moves --journal times.jsonl --json";
    for command in [measure, measure, "merge times.jsonl --json"] {
        let sizes = folder.run(command).exits(0).json()["sizes"].clone();
        assert_eq!([&sizes[0]["upper"], &sizes[1]["upper"], &sizes[2]["upper"]], [7, 12, 20]);
    }
}

#[test]
fn a_holds_that_was_wrong_is_checked_again() {
    let folder = released_next();
    folder.run("merge assumed.jsonl").exits(3);
    folder.run("sweep assumed.stab --up-to 3 --property convergence --journal assumed.jsonl").exits(3);
    folder.run("merge alias.jsonl").exits(1);
    folder.run("sweep alias.stab --up-to 4 --journal alias.jsonl").exits(1).says("checked again");
}
