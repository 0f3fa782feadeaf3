//! Adds a construct to a random protocol, so that it meets all that the generator writes.

use stabcheck_lang::{Embedded, compile};

use crate::case::Case;
use crate::dice::Dice;
use crate::random::{case_within, faulty_case};

/// The configurations that a stock may have, before a graft multiplies them.
const STOCK: u64 = 200;
/// The configurations that it may have afterwards.
const GRAFTED: u64 = 20_000;

/// Lines for the main file, which may use its definitions `b0`, `b1` and `i0`.
#[derive(Clone, Default)]
pub struct Graft {
    pub declarations: String,
    /// They run first in the file's first rule.
    pub statements: String,
}

impl Graft {
    /// `None` if the file has no rule of its own.
    pub fn onto(&self, stock: &Case) -> Option<Case> {
        let mut case = stock.clone();
        let text = &mut case.source.text;
        let rule = text.find("rule r0 when ")?;
        let body = rule + text[rule..].find("{\n")? + "{\n".len();
        text.insert_str(body, &format!("    {}\n", self.statements));
        *text += &self.declarations;
        text.push('\n');
        Some(case)
    }
}

/// Random stocks, with or without faults, until the grafts fit one. They do not where the language refuses the two
/// together, as it does a channel beside Byzantine nodes.
pub fn grafted<const N: usize>(seed: u64, mut grafts: impl FnMut(&mut Dice, &Case) -> [Graft; N]) -> [Case; N] {
    let dice = &mut Dice::new(seed);
    loop {
        let stock = if dice.flip() { faulty_case(dice.seed(), STOCK) } else { case_within(dice.seed(), STOCK) };
        let cases = grafts(dice, &stock).map(|graft| graft.onto(&stock).filter(is_small_and_allowed));
        if cases.iter().all(Option::is_some) {
            return cases.map(|case| Case { seed, ..case.expect("each graft fits") });
        }
    }
}

fn is_small_and_allowed(case: &Case) -> bool {
    compile(&case.request(), &Embedded(&case.parts)).is_ok() && case.instance().configurations() <= GRAFTED.into()
}
