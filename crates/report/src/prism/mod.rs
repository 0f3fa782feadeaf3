//! An instance in the PRISM language, with one transition for each step, and its properties in PCTL and LTL.

mod commands;
mod expression;
mod fraction;
mod names;
mod properties;
mod scheduler;

use std::collections::HashMap;

use stabcheck_ground::{Binary, Ground, Op, Term, Terms};
use stabcheck_lang::{Fairness, Instance, Scheduler};

use expression::Printer;
use scheduler::Schedule;

/// The text of an export.
#[derive(Clone, Debug)]
pub struct Prism {
    /// Ends with the properties, as comments.
    pub model: String,
    pub properties: String,
    pub omitted: Vec<Omitted>,
}

/// A property that PRISM cannot express. The rest of the export stands.
#[derive(Clone, Debug, thiserror::Error)]
#[error("`{property}` is left out: {reason}")]
pub struct Omitted {
    pub property: String,
    pub reason: Inexpressible,
}

/// Names what PRISM cannot express.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("PRISM cannot express {0}")]
pub struct Inexpressible(String);

type Expressed<T> = Result<T, Inexpressible>;

fn refuse<T>(what: impl Into<String>) -> Expressed<T> {
    Err(Inexpressible(what.into()))
}

/// An instance on its way out.
struct Export<'a> {
    instance: &'a Instance,
    /// The printer has a copy of its terms, and adds to that.
    ground: &'a Ground,
    schedule: Schedule,
    printer: Printer,
    /// No node is enabled.
    terminal: Term,
    /// A guard or a move fails. Such a state has no step, since its updates would mean nothing.
    stuck: Term,
}

/// Exports an instance: as a DTMC under `random` fairness, and otherwise as an MDP.
pub fn prism(instance: &Instance, scheduler: Scheduler, fairness: Fairness) -> Result<Prism, Inexpressible> {
    if scheduler != Scheduler::Central && instance.protocol.has_shared_variable() {
        return refuse(format!("a `shared var` under the {scheduler} scheduler"));
    }
    let ground =
        stabcheck_ground::unroll(instance).or_else(|error| refuse(format!("so large an instance: {error}")))?;
    let mut printer = Printer::new(instance, ground.terms.clone())?;
    let enabled = printer.terms.or(ground.nodes.iter().map(|node| node.enabled));
    let (terminal, stuck) = (printer.terms.not(enabled), printer.terms.or(ground.nodes.iter().map(|node| node.fails)));
    let schedule = Schedule::new(&instance.network, scheduler, fairness, &mut printer.names)?;
    Export { instance, ground: &ground, schedule, printer, terminal, stuck }.finish()
}

impl Export<'_> {
    fn finish(mut self) -> Expressed<Prism> {
        for (node, ground) in self.ground.nodes.iter().enumerate() {
            self.printer.define(&format!("enabled_{node}"), ground.enabled)?;
        }
        self.printer.define("terminal", self.terminal)?;
        let legitimate = self.ground.legitimate.map(|legitimate| ("legitimate", legitimate.holds));
        for (name, term) in legitimate.into_iter().chain([("terminal", self.terminal)]) {
            self.printer.new_label(name, term)?;
        }
        // The properties come first, since they decide what the model must remember of a step.
        let (properties, omitted) = self.properties()?;
        let (modules, starts, rewards) = (self.modules()?, self.starts()?, self.rewards()?);
        let kind = if self.schedule.is_random() { "dtmc" } else { "mdp" };
        let commented = properties.lines().map(|line| format!("// {}\n", line.trim_start_matches("// "))).collect();
        let (formulas, labels) = (self.printer.formulas(), self.printer.labels());
        let parts = [self.heading(), format!("{kind}\n"), formulas, modules, starts, labels, rewards, commented];
        Ok(Prism {
            model: Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n"),
            properties,
            omitted,
        })
    }

    fn heading(&self) -> String {
        let Instance { protocol, network, constants, .. } = self.instance;
        let Schedule { scheduler, fairness, .. } = self.schedule;
        let mut lines =
            vec![format!("{} on {} nodes; scheduler {scheduler}, fairness {fairness}", protocol.name, network.nodes())];
        lines.push(format!("outs {:?}, ins {:?}", network.outs, network.ins));
        lines.extend(network.names.iter().map(|names| format!("names {names:?}")));
        lines.extend(network.root.map(|root| format!("root {root}")));
        lines.extend(network.ids.iter().map(|ids| format!("ids {ids:?}")));
        lines.extend(
            protocol.constants.iter().zip(constants).map(|(constant, value)| format!("{} = {value}", constant.name)),
        );
        lines.iter().map(|line| names::comment(line)).collect()
    }

    /// A configuration on which the predicate of the starts fails is a start too, so that `no_failure` sees it.
    fn starts(&mut self) -> Expressed<String> {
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
                let (rows, columns) = (terms.bounds(a), terms.bounds(b));
                let row = |x| (columns.low..=columns.high).map(move |y| binary.apply(x, y));
                let (row_number, column_number) = (
                    terms.sum(rows.low.saturating_neg(), [(new[&a], 1)]),
                    terms.sum(columns.low.saturating_neg(), [(new[&b], 1)]),
                );
                let index = terms.sum(0, [(row_number, columns.size() as i64), (column_number, 1)]);
                terms.table(index, (rows.low..=rows.high).flat_map(row).collect())
            }
            op => terms.rebuild(&op, |operand| new[&operand]),
        };
        new.insert(term, rebuilt);
    }
    new[&root]
}
