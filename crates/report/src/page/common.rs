//! The lines that the pages of several commands share.

use std::collections::HashSet;

use stabcheck_lang::Instance;
use stabcheck_network::Network;
use stabcheck_results::{Caveat, Coverage, Covered, Listed, Multiplier, Reach, Setting};
use stabcheck_verdict::{ResourceLimit, Statistics};

use super::blocks::{Audience, Block, Cell, Table};
use crate::Options;
use crate::names::{Names, arguments, network_phrase};
use crate::words::{abridged, big, count, listing, one_line, scheduling, seconds, sentence};

const UNDECIDED_LISTED: usize = 10;
const STARTS_LISTED: usize = 8;
const SHARDS_LISTED: usize = 40;

pub(super) fn title(setting: &Setting, network: &Network) -> String {
    format!("{} on {}", setting.model, network_phrase(network))
}

pub(super) fn sweep_title(setting: &Setting, coverage: &Coverage, sizes: &[usize]) -> String {
    let sizes = match sizes {
        [] => String::new(),
        [only] => format!(" of {only} nodes"),
        [least, .., most] => format!(" of {least} to {most} nodes"),
    };
    format!("{} on {}{sizes}", setting.model, coverage.family.map_or("the given networks", |family| family.word()))
}

/// The sentences that say what was asked, beyond the model and the network.
pub(super) fn preamble(setting: &Setting, parameters: &[(String, String)], assumptions: &[String]) -> Vec<String> {
    let values = parameters.iter().map(|(name, value)| format!("; {name} = {value}"));
    let mut lines = vec![sentence(&(scheduling(setting) + &values.collect::<String>()))];
    lines.extend(setting.from.iter().map(|from| format!("Only from the starts where `{from}`.")));
    if !setting.start.is_empty() {
        lines.push(format!(
            "Only from the starts with {}.",
            abridged(setting.start.iter().cloned(), STARTS_LISTED, "; ")
        ));
    }
    lines.extend(assumptions.iter().map(|assumption| format!("Assumption: {assumption}")));
    lines.extend(setting.notes.iter().map(|note| sentence(note)));
    lines
}

pub(super) fn instance_preamble(setting: &Setting, instance: &Instance) -> Vec<String> {
    preamble(setting, &parameters(instance), &instance.protocol.assumptions)
}

/// A part's parameter is often only the whole's, handed down, and is then left out.
pub(super) fn parameters(instance: &Instance) -> Vec<(String, String)> {
    let mut seen = HashSet::new();
    let mut parameters = Names::of(instance).parameters();
    parameters.retain(|(name, value)| seen.insert((name.rsplit('.').next().map(str::to_owned), value.clone())));
    parameters
}

pub(super) fn sweep_preamble(setting: &Setting, coverage: &Coverage, options: &Options) -> Vec<String> {
    let mut lines = preamble(setting, &setting.set, &coverage.assumptions);
    let ports = match (coverage.given_ports, coverage.has_direction) {
        (true, true) => "Only the given port numbering and direction of each graph.",
        (true, false) => "Only the given port numbering of each graph.",
        (false, true) => "Every port numbering, in both directions.",
        (false, false) => "Every port numbering.",
    };
    if coverage.given_ports || options.verbose {
        lines.push(ports.to_owned());
    }
    if let Some((part, parts)) = coverage.shard {
        lines.push(format!("Only shard {part}/{parts}: join the shards with `stabcheck merge`."));
    }
    lines
}

/// Why a sweep has more instances than graphs.
pub(super) fn multipliers<'a>(coverage: &Coverage) -> Option<Block<'a>> {
    let sentence = |Multiplier { part, place, text }: &Multiplier| {
        format!("Each graph is checked for every choice of {part}, because of `{}` at {place}.", one_line(text))
    };
    (!coverage.multipliers.is_empty()).then(|| lines(coverage.multipliers.iter().map(sentence).collect()))
}

/// The instance, by its flags, and then some lines about it.
pub(super) fn opening<'a>(network: &Network, facts: Vec<String>) -> Vec<Block<'a>> {
    let mut blocks = Vec::from_iter(arguments(network).map(Block::Command));
    if !facts.is_empty() {
        blocks.push(lines(facts));
    }
    blocks
}

/// How many instances of the graph a report covers, unless the graph has just one. `which` says what sets the one
/// that is shown apart.
pub(super) fn covered(covered: &Covered, which: &str) -> Option<String> {
    let Covered { tried, total, open } = covered;
    let extent = match total {
        Some(..=1) => return None,
        Some(total) if tried >= total => format!("all {total} instances"),
        Some(total) => format!("{tried} of the {total} instances"),
        None => count(tried, "instance"),
    };
    let parts: Vec<_> = open.iter().map(ToString::to_string).collect();
    let varied = if parts.is_empty() { String::new() } else { format!(", varying its {}", listing(&parts)) };
    Some(format!("This covers {extent} of the graph{varied}. The one above is {which}."))
}

/// Where a number has no bound, only the starts can be counted.
pub(super) fn configurations(instance: &Instance) -> String {
    let is_unbounded = instance.protocol.variables.iter().any(|variable| variable.floor.is_some());
    count(big(&instance.configurations()), "configuration") + if is_unbounded { " to start from" } else { "" }
}

pub(super) fn largest_values(reach: &Reach) -> impl Iterator<Item = String> {
    reach.largest.iter().map(|(name, value)| format!("`{name}` goes up to {value}, and no further."))
}

pub(super) fn caveats<'a>(caveats: &[Caveat]) -> impl Iterator<Item = Block<'a>> {
    caveats.iter().map(|caveat| Block::Text(format!("Note: {caveat}")))
}

/// Lines that belong together.
pub(super) fn lines<'a>(lines: Vec<String>) -> Block<'a> {
    Block::Text(lines.join("\n"))
}

/// The time and the work, for `--verbose`.
pub(super) fn work(statistics: &Statistics, time: f64) -> String {
    match statistics.explored {
        0 => format!("It took {}.", seconds(time)),
        explored => {
            let states = count(big(&explored.into()), "state");
            format!("Explored {states} in {}. {}", seconds(time), reductions(&statistics.reductions))
        }
    }
}

pub(super) fn reductions(reductions: &[String]) -> String {
    if reductions.is_empty() {
        "No reduction ran.".to_owned()
    } else {
        format!("Reductions: {}.", reductions.join("; "))
    }
}

pub(super) fn from_journal(graphs: u64) -> Option<String> {
    (graphs > 0).then(|| format!("With {} taken from journals.", count(graphs, "graph")))
}

/// Why a sweep has not decided all its graphs, as sentences. There are none if it has, or if only a violation ended it.
pub(super) fn why_unfinished(coverage: &Coverage, stopped: Option<&ResourceLimit>, listed: &[Listed]) -> Vec<String> {
    let mut sentences = Vec::new();
    if !coverage.missing_shards.is_empty() {
        let shards = abridged(coverage.missing_shards.iter().map(usize::to_string), SHARDS_LISTED, ", ");
        sentences.push(format!("Missing shards: {shards}. Their graphs are undecided."));
    }
    if let Some(stopped) = stopped {
        sentences.push(format!("The sweep stopped early. {stopped}"));
    } else if let Some(first) = listed.first() {
        let reason = first.reason.as_deref().unwrap_or_default();
        sentences.push(format!("It is undecided on {}. {reason}", network_phrase(&first.network)));
    }
    sentences
}

pub(super) fn undecided_instances<'a>(listed: &[Listed]) -> Vec<Block<'a>> {
    let row = |listed: &Listed| {
        let reason = listed.reason.clone().unwrap_or_default();
        vec![Cell::instance(&listed.network), Cell::plain(listed.properties.join(", ")), Cell::plain(reason)]
    };
    let mut blocks = Vec::new();
    if !listed.is_empty() {
        let table = Table::new(&["undecided on", "properties", "why"], listed.iter().take(UNDECIDED_LISTED).map(row));
        blocks.push(Block::Table(table.for_reader(Audience::Person)));
    }
    if listed.len() > UNDECIDED_LISTED {
        blocks.push(Block::Text(format!("--json lists {} more.", listed.len() - UNDECIDED_LISTED)));
    }
    blocks
}
