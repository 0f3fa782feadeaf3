//! An instance in the PRISM language, with one transition for each step, and its properties in PCTL and LTL.
//!
//! It only translates: it explores no state, decides nothing and opens no file.
//!
//! | Modules | Write |
//! |---|---|
//! | `commands`, `scheduler`, `starts` | the nodes' modules, the scheduler's with the rewards, and the `init` block |
//! | `properties` | the queries |
//! | `expression`, `fraction`, `names` | terms, fractions and identifiers |
//!
//! `export` has what they share, `schedule` the actions of a scheduler, and `error` what cannot be expressed.

mod commands;
mod error;
mod export;
mod expression;
mod fraction;
mod names;
mod properties;
mod schedule;
mod scheduler;
mod starts;

use stabcheck_lang::{Fairness, Instance, Scheduler};

pub use error::{Inexpressible, Omitted};

use error::{Expressed, refuse};
use export::Export;

/// The text of an export.
#[derive(Clone, Debug)]
pub struct Prism {
    /// Ends with the properties, as comments.
    pub model: String,
    pub properties: String,
    pub omitted: Vec<Omitted>,
}

/// Exports an instance: as a DTMC under `random` fairness, and otherwise as an MDP.
pub fn prism(instance: &Instance, scheduler: Scheduler, fairness: Fairness) -> Result<Prism, Inexpressible> {
    if scheduler.moves_several() && instance.protocol.has_shared_variable() {
        return refuse(format!("a `shared var` under the {scheduler} scheduler"));
    }
    if instance.protocol.byzantine.is_some() {
        return refuse("Byzantine nodes, which are owed no fairness and cost nothing");
    }
    if let Some(unbounded) = instance.protocol.variables.iter().find(|variable| variable.floor.is_some()) {
        return refuse(format!("`{}`, a number without a bound; give its range an upper end", unbounded.name));
    }
    if let Some(assumed) = instance.protocol.assumed.first() {
        return refuse(format!("`assume {}`, under which a run may be cut short", assumed.text));
    }
    let ground =
        stabcheck_ground::unroll(instance).or_else(|error| refuse(format!("so large an instance: {error}")))?;
    Export::new(instance, &ground, scheduler, fairness)?.finish()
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
        let modules = self.modules()?;
        let starts = self.starts()?;
        let rewards = self.rewards()?;
        let kind = if self.schedule.fairness.is_random() { "dtmc" } else { "mdp" };
        let commented = properties.lines().map(|line| format!("// {}\n", line.trim_start_matches("// "))).collect();
        let formulas = self.printer.formulas.concat();
        let labels = self.printer.labels.concat();
        let parts = [self.heading(), format!("{kind}\n"), formulas, modules, starts, labels, rewards, commented];
        Ok(Prism {
            model: Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n"),
            properties,
            omitted,
        })
    }

    fn heading(&self) -> String {
        let Instance { protocol, network, constants, .. } = self.instance;
        let schedule::Schedule { scheduler, fairness, .. } = self.schedule;
        let mut lines =
            vec![format!("{} on {} nodes; scheduler {scheduler}, fairness {fairness}", protocol.name, network.nodes())];
        lines.push(format!("outs {:?}, ins {:?}", network.outs, network.ins));
        lines.extend(network.names.iter().map(|names| format!("names {names:?}")));
        lines.extend(network.reversed.then(|| "reversed".to_owned()));
        lines.extend(network.root.map(|root| format!("root {root}")));
        lines.extend(network.ids.iter().map(|ids| format!("ids {ids:?}")));
        lines.extend(
            protocol.constants.iter().zip(constants).map(|(constant, value)| format!("{} = {value}", constant.name)),
        );
        lines.iter().map(|line| names::comment(line)).collect()
    }
}
