//! Seeded random protocols in layers, each of which tends to settle once those below it have.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use stabcheck_lang::Source;

pub struct Layered {
    pub main: Source,
    pub parts: Vec<Source>,
    pub graph: &'static str,
}

pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

pub fn protocol(seed: u64) -> Layered {
    let dice = &mut Dice::new(seed);
    let (graph, layers) = dice.pick(&[("ring:2", 2), ("ring:2", 3), ("ring:2", 3), ("ring:3", 2), ("ring:3", 2)]);
    let mut parts: Vec<Source> = Vec::new();
    for height in 0..layers {
        let mut text = format!("protocol layer{height} on rings with root\n");
        if height > 0 {
            text += &format!("use lower = \"layer{}.stab\"\n", height - 1);
        }
        let inputs: &[&str] = match parts.last() {
            None => &["0"],
            // A node cannot see its neighbour's ports.
            Some(Source { text, .. }) if text.contains("register") => &["lower.bit", "min(lower.excess, 1)"],
            Some(_) => &["lower.bit", "pred.lower.bit", "1 - lower.bit"],
        };
        text += &layer(dice, inputs);
        if height > 0 {
            let compositions = [
                "parallel(lower, self)",
                "parallel(lower, self)",
                "priority(lower, self)",
                "crossover(weak: self, strong: lower)",
            ];
            text += &format!("compose {}\n", dice.pick(&compositions));
        }
        if height + 1 == layers {
            text += &properties(dice, layers);
        }
        parts.push(Source::new(format!("layer{height}.stab"), text));
    }
    Layered { main: parts.pop().unwrap(), parts, graph }
}

/// Each has a `bit` at each node for the next layer to read, and says where it is `good`.
fn layer(dice: &mut Dice, inputs: &[&str]) -> String {
    let input = dice.pick(inputs);
    let with = dice.pick(&["with 1", "with 1", "with 1/2"]);
    let fair = dice.pick(&["", "", "fair "]);
    let mut text = match dice.below(7) {
        0 | 1 => format!(
            "var bit: 0..1\ndef wanted = {}\n{fair}rule copy when bit != wanted {{ {with} {{ bit := wanted }} }}\n\
             def good = all(p.bit == p.wanted for p in nodes)\n",
            dice.pick(&["INPUT", "if root then INPUT else pred.bit", "if root then 1 else min(pred.bit, INPUT)"])
        ),
        2 => format!(
            "var bit: 0..1\ndef token = (bit == pred.bit) == root\n\
             {fair}rule pass when token {{ {with} {{ bit := 1 - bit }} }}\n\
             def good = count(p.token for p in nodes) == 1\n"
        ),
        3 => format!(
            "register R: 0..M-1\nconst M = snd(n)\ndef excess = (ins[0].R - outs[0].R - 1) mod M\n\
             def bit = min(outs[0].R, 1)\n\
             {fair}rule pass when excess != 0 {{ {with} {{ outs[0].R := (outs[0].R + excess) mod M }} }}\n\
             def good = count(p.excess != 0 for p in nodes) == 1\n"
        ),
        4 => format!(
            "var bit: 0..1\n{fair}rule toss when bit == {} {{ bit := uniform(0..1) }}\n\
             def good = all(p.bit != p.pred.bit for p in nodes if not p.root)\n",
            dice.pick(&["pred.bit and not root", "pred.bit and (not root or INPUT == 1)", "pred.bit"])
        ),
        5 => format!(
            "var bit: 0..1\nrule tick {{ if INPUT == {} {{ {with} {{ bit := {} }} }} }}\n\
             def good = all(p.bit == 0 for p in nodes)\n",
            dice.below(2),
            dice.pick(&["0", "0", "1 - bit", "min(bit, pred.bit)"])
        ),
        _ => format!(
            "var bit: 0..1\n{fair}rule clear when bit == 1 {{ {with} {{ bit := 0 }} }}\nrule stay when {} {{ }}\n\
             def good = all(p.bit == 0 for p in nodes)\n",
            dice.pick(&["true", "INPUT == 0", "pred.bit == 1"])
        ),
    };
    if text.starts_with("var") && dice.below(5) == 0 {
        let guard = dice.pick(&["root", "bit != pred.bit", "INPUT == 1", "INPUT != bit and not root"]);
        let body =
            dice.pick(&["bit := 1 - bit", "bit := uniform(0..1)", "choose b in 0..1 { bit := b }", "bit := INPUT"]);
        text += &format!("rule slip when {guard} {{ {body} }}\n");
    }
    text.replace("INPUT", &format!("({input})"))
}

fn properties(dice: &mut Dice, layers: usize) -> String {
    let prefixes = Vec::from_iter((0..layers).map(|depth| "lower.".repeat(depth)));
    let goods = Vec::from_iter(prefixes.iter().map(|prefix| format!("{prefix}good")));
    let mut text = format!("legitimate when {}\n", goods[..=dice.below(layers)].join(" and "));
    let predicate = |dice: &mut Dice| {
        let depth = dice.below(layers);
        match dice.below(5) {
            0 => format!("any(q.{}bit == {} for q in nodes if q.root)", prefixes[depth], dice.below(2)),
            1 => goods[depth..].join(" and "),
            _ => goods[depth].clone(),
        }
    };
    if dice.below(5) == 0 {
        text += &format!("init when {}\n", predicate(dice));
    }
    for number in 0..6 {
        let bit = format!("p.{}bit", prefixes[dice.below(layers)]);
        let claim = match dice.below(12) {
            0 | 1 => format!("converges to {}", predicate(dice)),
            2 | 3 => format!("closed {}", predicate(dice)),
            4 => format!("eventually always {}", predicate(dice)),
            5 | 6 => format!("{} leads to {}", predicate(dice), predicate(dice)),
            7 => format!("for p in nodes: recurs {bit} == {}", dice.below(2)),
            8 => format!("for p in nodes: eventually always next({bit}) == {bit}"),
            9 => format!("for p in nodes: eventually always moved(p) implies {}", predicate(dice)),
            10 => format!("for p in nodes: step {} and moved(p) implies next({bit}) <= {bit}", predicate(dice)),
            _ => format!("always {}", predicate(dice)),
        };
        text += &format!("property claim{number}: {claim}\n");
    }
    text
}
