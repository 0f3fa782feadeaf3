//! The commands in the manual and in `--help` do what they say.

use crate::harness::{Folder, Output, run};

/// The text of each fenced block, with the words after its opening fence.
fn fences(markdown: &str) -> impl Iterator<Item = (&str, &str)> {
    markdown.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

pub fn blocks(markdown: &str, language: &str) -> Vec<String> {
    fences(markdown).filter(|(words, _)| *words == language).map(|(_, text)| text.to_owned()).collect()
}

/// Runs `stabcheck` commands joined by pipes, the last perhaps into a file.
fn shell(folder: &Folder, line: &str, input: &str) -> Output {
    let (pipeline, file) = line.rsplit_once(" > ").map_or((line, None), |(pipeline, file)| (pipeline, Some(file)));
    let mut commands = pipeline.split(" | ").map(|command| command.strip_prefix("stabcheck ").expect(line));
    let first = folder.pipe(input, commands.next().unwrap());
    let mut output = commands.fold(first, |before, command| folder.pipe(&before.stdout, command));
    if let Some(file) = file {
        folder.write(file, std::mem::take(&mut output.stdout));
    }
    output
}

/// A block whose fence has `title="NAME"` is saved as that file, and a `diff` block with one changes
/// it. In a `console` block each `$` line runs, and must print the lines under it; `...` skips some.
/// Those that begin with `>` are also what is typed at its prompt.
fn follow(markdown: &str) {
    let folder = Folder::new();
    let mut commands = 0;
    for (words, text) in fences(markdown) {
        match words.split_once(" title=").map(|(language, name)| (language, name.trim_matches('"'))) {
            Some(("diff", name)) => folder.write(name, patch(&folder.read(name), text)),
            Some((_, name)) => folder.write(name, text),
            None if words == "console" => {
                for session in format!("\n{text}").split("\n$ ").skip(1) {
                    let (command, shown) = session.split_once('\n').unwrap_or((session, ""));
                    let typed: Vec<_> = shown.lines().filter_map(|line| line.strip_prefix("> ")).collect();
                    assert_prints(&shell(&folder, command, &typed.join("\n")), shown);
                    commands += 1;
                }
            }
            None => {}
        }
    }
    assert!(commands > 0);
}

fn patch(text: &str, diff: &str) -> String {
    let side = |other: char| {
        diff.lines().filter(|line| !line.starts_with(other)).map(|line| format!("{}\n", &line[1..])).collect::<String>()
    };
    assert_eq!(text.matches(&side('+')).count(), 1, "{diff}");
    text.replace(&side('+'), &side('-'))
}

fn assert_prints(output: &Output, shown: &str) {
    let printed = format!("{}{}", output.stderr, output.stdout);
    let mut lines = printed.lines().map(str::trim_end);
    let mut may_skip = false;
    for expected in shown.lines().map(str::trim_end) {
        if expected.trim() == "..." {
            may_skip = true;
            continue;
        }
        let is_there = if std::mem::take(&mut may_skip) {
            lines.any(|line| line == expected)
        } else {
            lines.next() == Some(expected)
        };
        assert!(is_there, "the manual shows `{expected}` for {output}");
    }
    assert!(may_skip || lines.next().is_none(), "the manual leaves out the end of {output}");
}

#[test]
fn the_tutorial() {
    follow(include_str!("../../docs/tutorial.md"));
}

#[test]
fn the_readme() {
    follow(include_str!("../../README.md"));
}

#[test]
fn the_command_reference() {
    follow(include_str!("../../docs/cli.md"));
    follow(include_str!("../../docs/explore.md"));
}

#[test]
fn the_recipes() {
    follow(include_str!("../../docs/how-to.md"));
}

#[test]
fn the_pages_on_the_methods() {
    follow(include_str!("../../docs/proofs.md"));
    follow(include_str!("../../docs/stairs.md"));
    follow(include_str!("../../docs/bounds.md"));
    follow(include_str!("../../docs/hunt.md"));
}

#[test]
fn the_kinds_of_stabilization_and_of_faults() {
    follow(include_str!("../../docs/stabilization.md"));
    follow(include_str!("../../docs/faults.md"));
}

#[test]
fn the_page_on_traces() {
    follow(include_str!("../../docs/traces.md"));
}

#[test]
fn the_walk_through_the_code() {
    follow(include_str!("../../docs/architecture.md"));
}

#[test]
fn the_page_on_clusters() {
    follow(include_str!("../../docs/cluster.md"));
}

#[test]
fn the_suites_of_the_manual() {
    let suites = blocks(include_str!("../../docs/suites.md"), "toml");
    assert!(!suites.is_empty());
    for suite in suites {
        Folder::new().with("s.toml", suite).run("suite s.toml").exits(0);
    }
}

#[test]
fn the_examples_of_help() {
    let folder = Folder::new();
    let help = run("suite --help").stdout;
    folder.write("paper.toml", &help[help.find("[[claim]]").unwrap()..help.find("Examples:").unwrap()]);
    folder.run("sweep fair-token --up-to 4 --property lemma1 --shard 1/2 --journal part-1.jsonl").exits(0);
    for command in [
        "", "check", "sweep", "measure", "suite", "replay", "simulate", "hunt", "info", "export", "graphs", "merge",
        "models", "find", "explore",
    ] {
        let help = run(&format!("{command} --help")).exits(0).stdout;
        let examples = help.split("Examples:").nth(1).expect(command).lines().map(str::trim);
        for example in examples.filter(|line| line.starts_with("stabcheck ")) {
            let output = shell(&folder, example, "");
            // A hunt that finds no violation ends undecided.
            assert!(matches!(output.code(), Some(0 | 1)) || command == "hunt" && output.code() == Some(3), "{output}");
        }
    }
}
