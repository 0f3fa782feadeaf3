//! Random protocols with the notation of papers: indexed rules, steps as targets, rounding, `default` and `port`.

use crate::case::Case;
use crate::graft::{Graft, grafted};

pub fn notation_case(seed: u64) -> Case {
    let [case] = grafted(seed, |dice, _| {
        let value = dice.word(&[
            "floor(z / 2 + 2/3)",
            "ceil((z - 2) / (if b0 then -2 else 3))",
            "floor(log2(z + 2))",
            "ceil(sqrt(z * bias))",
            "(z - 3) div (if b1 then -2 else 2)",
            "min(q.z for q in preds if q.z > z, default = 0)",
            "port(succs[len(succs) - 1])",
        ]);
        let rule = dice.word(&[
            "rule put(i) for i in 0..2 when i < z or b0 { z := i }",
            "fair rule put(q) for q in preds when q.z != z { z := q.z }",
            "else rule put(i) for i in [1, len(outs)] if i < 3 when z != i { z := i }",
        ]);
        let claim = dice.word(&[
            "for p in nodes: recurs moved(p, put)",
            "converges to any(moved(w, r0) for w in nodes)",
            "for p in nodes: p.b0 leads to next(p.z) != p.z or terminal",
            "always any(w.z < 2 for w in nodes)",
        ]);
        let declarations = format!("var z: 0..2\n{rule}\nproperty noted: {claim}");
        [Graft { declarations, statements: format!("z := {value} mod 3") }]
    });
    case
}
