//! Identifiers and comments that are safe in PRISM, whatever the user wrote.

use std::collections::HashSet;

/// PRISM takes these for keywords even in quotes.
const KEYWORDS: &str = "A array bool C clock const ctmc ctmdp deadlock double dtmc E endinit endinvariant endmodule \
    endobservables endplayer endrewards endsystem F false filter formula func G global I init int invariant label lts \
    max maxmax maxmin mdp min minmax minmin module nondeterministic observable observables of P player Pmax Pmaxmax \
    Pmaxmin Pmin Pminmax Pminmin pomdp popta prob probabilistic pta R rate rewards Rmax Rmaxmax Rmaxmin Rmin Rminmax \
    Rminmin S smg stochastic system true U W X";

/// One namespace.
#[derive(Clone, Default)]
pub struct Names(HashSet<String>);

impl Names {
    /// An unused ASCII identifier like `wanted`.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut name: String = wanted.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        // Storm takes `endmodule` for the keyword even inside a longer word.
        name = name.replace("endmodule", "end_module");
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            name.insert(0, 'v');
        }
        while KEYWORDS.split(' ').any(|keyword| keyword == name) || !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

/// One line of comment. Storm's parser takes only ASCII.
pub fn comment(text: &str) -> String {
    let words = text.split_whitespace().map(|word| word.replace(|c: char| !c.is_ascii_graphic(), "?"));
    format!("// {}\n", words.collect::<Vec<_>>().join(" "))
}
