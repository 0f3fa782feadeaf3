//! The lines that the pages of several commands share.

use std::collections::HashSet;

use stabcheck_lang::Instance;
use stabcheck_network::Network;
use stabcheck_results::{Caveat, Setting};
use stabcheck_verdict::Statistics;

use super::blocks::Block;
use crate::names::{Names, arguments, network_phrase};
use crate::words::{count, scheduling, seconds, sentence};

pub(super) fn title(setting: &Setting, instance: &Instance) -> String {
    format!("{} on {}", setting.model, network_phrase(&instance.network))
}

/// The sentences that say what was asked, beyond the model and the network.
pub(super) fn preamble(setting: &Setting, parameters: &[(String, String)], assumptions: &[String]) -> Vec<String> {
    let values = parameters.iter().map(|(name, value)| format!("; {name} = {value}"));
    let mut lines = vec![sentence(&(scheduling(setting) + &values.collect::<String>()))];
    lines.extend(setting.from.iter().map(|from| format!("Only from the starts where `{from}`.")));
    lines.extend(assumptions.iter().map(|assumption| format!("Assumption: {assumption}")));
    lines.extend(setting.notes.iter().map(|note| sentence(note)));
    lines
}

pub(super) fn instance_preamble(setting: &Setting, instance: &Instance) -> Vec<String> {
    // A part's parameter is often only the whole's, handed down.
    let mut seen = HashSet::new();
    let mut parameters = Names(instance).parameters();
    parameters.retain(|(name, value)| seen.insert((name.rsplit('.').next().map(str::to_owned), value.clone())));
    preamble(setting, &parameters, &instance.protocol.assumptions)
}

/// The instance, by its flags, and then some lines about it.
pub(super) fn opening<'a>(network: &Network, facts: Vec<String>) -> Vec<Block<'a>> {
    arguments(network).map(Block::Command).into_iter().chain([lines(facts)]).collect()
}

pub(super) fn caveats<'a>(caveats: &[Caveat]) -> Vec<Block<'a>> {
    caveats.iter().flat_map(|found| caveat("Note", found)).collect()
}

pub(super) fn caveat<'a>(label: &str, caveat: &Caveat) -> impl Iterator<Item = Block<'a>> + use<'a> {
    let command = caveat.command().map(|command| Block::Command(command.to_owned()));
    [Block::Text(format!("{label}: {}", caveat.sentence()))].into_iter().chain(command)
}

/// Lines that belong together.
pub(super) fn lines<'a>(lines: Vec<String>) -> Block<'a> {
    Block::Text(lines.join("\n"))
}

pub(super) fn explored(statistics: &Statistics, time: f64) -> String {
    let states = count(statistics.explored, "state");
    format!("Explored {states} in {}. {}", seconds(time), reductions(&statistics.reductions))
}

pub(super) fn reductions(reductions: &[String]) -> String {
    if reductions.is_empty() {
        "No reduction ran.".to_owned()
    } else {
        format!("Reductions: {}.", reductions.join("; "))
    }
}
