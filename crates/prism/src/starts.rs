//! The `init` block.

use std::collections::HashMap;

use stabcheck_ground::{Binary, Op, Term, Terms};

use crate::error::Expressed;
use crate::export::Export;

impl Export<'_> {
    /// If evaluating `init` fails on a configuration, that is made a start too, so that `no_failure` reports it.
    pub(crate) fn starts(&mut self) -> Expressed<String> {
        let starts =
            self.ground.starts.map_or(Term::TRUE, |starts| self.printer.terms.or([starts.holds, starts.fails]));
        let starts = tabulated(&mut self.printer.terms, starts);
        let mut conditions = vec![self.printer.condition(starts)?];
        conditions.extend(self.schedule.counters.values().map(|counter| format!("{counter}=0")));
        conditions.extend(self.printer.history.values().map(|flag| format!("!{flag}")));
        conditions.extend(self.placeholder().map(|name| format!("!{name}")));
        Ok(format!("init {} endinit\n", conditions.join(" & ")))
    }
}

/// Storm finds the starts with a solver that has no `mod`, so small divisions and powers become tables.
fn tabulated(terms: &mut Terms, root: Term) -> Term {
    const MAX_ENTRIES: u64 = 4096;
    let mut new = HashMap::new();
    for term in terms.below(&[root], |_| true) {
        let rebuilt = match terms.op(term).clone() {
            Op::Binary(binary @ (Binary::Div | Binary::Mod | Binary::Power), a, b)
                if terms.bounds(a).size().saturating_mul(terms.bounds(b).size()) <= MAX_ENTRIES =>
            {
                let rows = terms.bounds(a);
                let columns = terms.bounds(b);
                let row = |x| (columns.low..=columns.high).map(move |y| binary.apply(x, y));
                let row_number = terms.sum(rows.low.saturating_neg(), [(new[&a], 1)]);
                let column_number = terms.sum(columns.low.saturating_neg(), [(new[&b], 1)]);
                let index = terms.sum(0, [(row_number, columns.size() as i64), (column_number, 1)]);
                terms.table(index, (rows.low..=rows.high).flat_map(row).collect())
            }
            op => terms.rebuild(&op, |operand| new[&operand]),
        };
        new.insert(term, rebuilt);
    }
    new[&root]
}
