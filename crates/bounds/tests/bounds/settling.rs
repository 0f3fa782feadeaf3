//! Random protocols that mostly settle, after a few rounds. Those of `stabcheck_generate` seldom do, and a bound is
//! put to the test only where there is one.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// Each network with the largest `x` that keeps it quick for the reference checker.
const NETWORKS: [(&str, u32); 8] = [
    ("path:2", 3),
    ("path:3", 2),
    ("complete:3", 2),
    ("star:3", 2),
    ("path:4", 1),
    ("star:4", 1),
    ("cycle:4", 1),
    ("0-1,1-2,2-0,2-3", 1),
];

/// A guard and its statement, by which `x` comes to rest.
const COUNTERS: [(&str, &str); 8] = [
    ("x != depth", "x := depth"),
    ("x != depth", "x := if x < depth then x + 1 else x - 1"),
    ("x != below", "x := below"),
    ("any(q.x > x for q in neighbors)", "x := x + 1"),
    ("any(q.x > x for q in neighbors)", "choose q in neighbors if q.x > x { x := q.x }"),
    ("x > 0 and all(q.x <= x for q in neighbors)", "x := x - 1"),
    ("x < top and (y or root or any(q.x > x for q in neighbors))", "x := x + 1"),
    ("x < top", "x := uniform(x + 1..top)"),
];

/// What `y` should be. The last two never let it rest under some schedulers.
const FLAGS: [&str; 7] = [
    "not any(q.y and q.id > id for q in neighbors)",
    "root or any(q.y and q.x < x for q in neighbors)",
    "all(q.y for q in neighbors if q.id < id) and x > 0",
    "any(q.x != x for q in neighbors)",
    "y or any(q.y and q.x == x for q in neighbors)",
    "not any(q.y for q in neighbors)",
    "if all(q.y == y for q in neighbors if q.id < id) and all(q.y != y for q in neighbors if q.id > id) then not y else y",
];

const TARGETS: [&str; 5] = [
    "terminal",
    "terminal",
    "all(not p.restless for p in nodes)",
    "any(not p.enabled for p in nodes if p.root)",
    "terminal or all(p.y for p in nodes)",
];

const STARTS: [&str; 6] = [
    "",
    "",
    "",
    "init when all(p.x <= 1 and not p.y for p in nodes)\n",
    "init when all(p.x == q.x for p in nodes, q in p.neighbors)\n",
    "init when count(p.y for p in nodes) == 1\n",
];

/// The text and a network.
pub fn protocol(seed: u64) -> (String, &'static str) {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let (graph, top) = pick(random, &NETWORKS);
    let (restless, count) = pick(random, &COUNTERS);
    let flag = pick(random, &FLAGS);
    let first = pick(random, &["", "", "fair "]);
    let second = pick(random, &["", "", "else ", "fair "]);
    let spin = pick(random, &["", "", "", "", "", "", "rule spin when not root and x == top { y := not y }\n"]);
    let target = pick(random, &TARGETS);
    let starts = pick(random, &STARTS);
    let text = format!(
        "protocol p on graphs with root, ids
const top = {top}
var x: 0..top
var y: bool
def depth = if root then 0 else min(top, 1 + min(q.x for q in neighbors))
def below = min(top, count(q.id < id for q in neighbors) + sum(q.x for q in neighbors if q.id < id))
def restless = {restless}
def flag = {flag}
{first}rule advance when restless {{ {count} }}
{second}rule mark when y != flag {{ y := flag }}
{spin}{starts}legitimate when {target}
"
    );
    (text, graph)
}

fn pick<T: Copy>(random: &mut ChaCha8Rng, options: &[T]) -> T {
    options[random.next_u32() as usize % options.len()]
}
