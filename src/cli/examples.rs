//! The examples at the end of each command's `--help`.

pub const MAIN: &str = "\
Examples:
  stabcheck models
  stabcheck check dijkstra --graph ring:5
  stabcheck sweep random-token --up-to 4 --scheduler central --fairness unfair
  stabcheck measure herman --graph ring:7

Exit codes:
  0  everything asked for holds
  1  something is violated
  2  bad usage, model or graph
  3  no violation was found, but something is undecided";

pub const CHECK: &str = "\
Examples:
  stabcheck check dijkstra --graph ring:5 --set K=3 --scheduler central
  stabcheck check dijkstra --graph ring:5 --set K=2..6
  stabcheck check fair-token --graph '0>1,1>2,2>0,0>2' --prove 'always tokens >= 1'
  stabcheck check random-token --graph ring:4 --fairness strong --html livelock.html";

pub const SWEEP: &str = "\
Examples:
  stabcheck sweep random-token --up-to 4 --scheduler central --fairness unfair
  stabcheck sweep dijkstra --nodes 4..5 --set K=n-2..n --scheduler central
  stabcheck sweep naive-election --graph path:3
  stabcheck sweep fair-token --up-to 4 --property lemma1 --shard 0/2 --journal part-0.jsonl
  nauty-geng -c 4 | nauty-directg | stabcheck sweep fair-token --graphs - --property lemma1";

pub const MEASURE: &str = "\
Examples:
  stabcheck measure herman --graph ring:7 --exact
  stabcheck measure herman --graph ring:7 --set bias=1/4,1/2,3/4
  stabcheck measure dijkstra --graph ring:5 --from 'faults <= 1' --cost rounds
  stabcheck measure dijkstra --up-to 5 --latex";

pub const INFO: &str = "\
Examples:
  stabcheck info dijkstra
  stabcheck info matching --graph star:4
  stabcheck info matching --up-to 4";

pub const SUITE: &str = "\
A suite is a TOML file of claims such as this one:
  [[claim]]
  name = \"K = n-2 is too few\"
  model = \"dijkstra\"
  graphs = [\"ring:4\", \"ring:5\"]
  set = { K = \"n-2\" }
  properties = [\"convergence\"]
  expect = \"violated\"

Examples:
  stabcheck suite paper.toml --junit results.xml
  stabcheck suite paper.toml --claim 'too few'";

pub const REPLAY: &str = "\
It exits 0 if every counterexample in the file is genuine, and 1 if one is not.

Examples:
  stabcheck check random-token --graph ring:4 --fairness unfair --json | stabcheck replay -";

pub const SIMULATE: &str = "\
Examples:
  stabcheck simulate dijkstra --graph ring:5 --seed 7
  stabcheck simulate herman --graph ring:21 --runs 100";

pub const EXPORT: &str = "\
Examples:
  stabcheck export dijkstra --graph ring:4 --format prism --props dijkstra.props
  stabcheck export dijkstra --graph ring:3 --format states
  stabcheck export fair-token --graph complete:3 --format dot";

pub const GRAPHS: &str = "\
Examples:
  stabcheck graphs --family digraphs --nodes 3
  stabcheck graphs --family trees --nodes 12 --count";

pub const MERGE: &str = "\
It exits 3 if a shard is missing or unfinished, and 2 if one is repeated or from another sweep.

Examples:
  stabcheck merge part-0.jsonl part-1.jsonl";

pub const MODELS: &str = "\
Examples:
  stabcheck models
  stabcheck models dijkstra";

pub const COMPLETIONS: &str = "\
Examples:
  stabcheck completions bash > ~/.local/share/bash-completion/completions/stabcheck
  stabcheck completions fish > ~/.config/fish/completions/stabcheck.fish";

pub const EXPLORE: &str = "\
Examples:
  stabcheck explore dijkstra --graph ring:3 --start x=0,2,1
  stabcheck explore random-token --graph ring:4 --scheduler central --seed 7

In place of a model it takes a report's JSON. Where standard input is no terminal, it reads a script from there.";

pub const FIND: &str = "\
Examples:
  stabcheck find dijkstra --graph ring:4 'count(p.token for p in nodes) == 4'
  stabcheck find dijkstra --graph ring:3 legitimate --all

Exit codes:
  0  there is one
  1  there is none
  3  that is undecided, or the list is unfinished";
