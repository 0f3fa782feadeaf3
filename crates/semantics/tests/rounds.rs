//! What a round waits for.

use stabcheck_lang::model::RuleId;
use stabcheck_lang::{Embedded, Fairness, Request, Source, compile};
use stabcheck_semantics::fairness::Round;
use stabcheck_verdict::Move;

#[test]
fn under_weak_and_strong_fairness_a_round_waits_for_each_enabled_fair_rule() {
    let text = "protocol t on rings\nfair rule a { }\nfair rule b { }\nfair rule never when false { }";
    let protocol = compile(&Request::new(Source::new("t.stab", text)), &Embedded(&[])).unwrap().protocol;
    let enabled = [vec![RuleId(0), RuleId(1)]];
    let rounds_begun = |fairness, rules: &[usize]| {
        let mut round = Round::default();
        let mut begun = 0;
        for &rule in rules {
            let made = Move { node: 0, rules: vec![RuleId(rule)], chosen: Vec::new(), coins: Vec::new() };
            begun += usize::from(round.follow(&protocol, fairness, &enabled, &[made], &enabled));
        }
        begun
    };
    let fairnesses = [Fairness::Unfair, Fairness::Weak, Fairness::Strong, Fairness::Random];
    assert_eq!(fairnesses.map(|fairness| rounds_begun(fairness, &[0, 0, 0, 1, 0])), [5, 2, 2, 5]);
}
