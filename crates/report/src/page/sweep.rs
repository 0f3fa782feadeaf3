//! The properties on many networks.

use std::collections::BTreeMap;

use stabcheck_results::{Coverage, Listed, Setting, Size, Sweep, Tally, Verdict};
use stabcheck_verdict::{Method, ResourceLimit};

use super::blocks::{Block, Cell, Page, Reader, Table, Tone};
use super::check;
use super::common::{caveats, lines, preamble, reductions};
use crate::names::network_phrase;
use crate::words::{abridged, count, seconds, why_stopped};

const UNDECIDED_LISTED: usize = 10;

pub(super) fn page(sweep: &Sweep) -> Page<'_> {
    let mut facts = scope(&sweep.setting, &sweep.coverage);
    facts.extend(work(sweep));
    facts.extend(sweep.reach.sentences());
    let mut blocks = vec![lines(facts), Block::Table(table(sweep, Reader::Person)), Block::Table(tallies(sweep))];
    if violating(sweep) > 0 && sweep.properties.iter().any(|tally| sweep.verdict_of(tally) == Verdict::Undecided) {
        let why = "A violation ends the checks on its graph, and without --keep-going the whole sweep. To decide the \
                   other properties, name them with --property.";
        blocks.push(Block::Text(why.to_owned()));
    }
    blocks.extend(caveats(&sweep.caveats));
    blocks.extend(left_undecided(&sweep.coverage, sweep.stopped.as_ref(), &sweep.undecided));
    let heading = |network| Block::Heading(format!("The first violation, on {}", network_phrase(network)));
    if let Some(first) = &sweep.first_violation {
        blocks.push(heading(&first.instance.network));
        blocks.extend(check::blocks(first));
    } else if let Some(first) = sweep.violating.first() {
        blocks.push(heading(&first.network));
        blocks.push(Block::Text("The budget ran out before a counterexample was found. Try `check` with:".to_owned()));
        blocks.push(Block::Command(first.network.arguments()));
    }
    if let Some(first) = &sweep.first_growth {
        blocks.push(Block::Heading(format!("The first growth, on {}", network_phrase(&first.instance.network))));
        blocks.extend(check::blocks(first));
    }
    let nodes = sweep.sizes.iter().map(|size| size.nodes);
    Page { title: title(&sweep.setting, &sweep.coverage, nodes), blocks, conclusion: conclusion(sweep) }
}

/// What was checked, and what was skipped.
fn work(sweep: &Sweep) -> Vec<String> {
    let instances = count(sweep.total(|size| size.instances), "instance");
    let mut checked = format!("Checked {instances} in {}", seconds(sweep.seconds));
    if sweep.from_journal > 0 {
        checked += &format!(", with {} taken from journals", count(sweep.from_journal, "graph"));
    }
    checked.push('.');
    // A journal does not say which reductions the engine used.
    if !sweep.statistics.reductions.is_empty() || (sweep.skipped.is_empty() && sweep.from_journal == 0) {
        checked += &format!(" {}", reductions(&sweep.statistics.reductions));
    }
    let skipped: Vec<_> = sweep.skipped.iter().map(ToString::to_string).collect();
    let skipped = (!skipped.is_empty()).then(|| format!("Skipped as repeats: {}.", skipped.join("; ")));
    [checked]
        .into_iter()
        .chain(skipped)
        .chain(sweep.properties.iter().zip(&sweep.methods).filter_map(methods))
        .collect()
}

/// How a property was decided, unless a search did it all.
fn methods((tally, methods): (&Tally, &BTreeMap<Method, u64>)) -> Option<String> {
    let shares = methods.iter().rev().enumerate().map(|(at, (method, &instances))| {
        let instances = if at == 0 { count(instances, "instance") } else { instances.to_string() };
        let method = crate::words::method_name(*method);
        format!("{instances} by {method}")
    });
    let is_only_search = methods.keys().all(|method| *method == Method::Search);
    (!is_only_search).then(|| format!("{}: {}.", tally.name, shares.collect::<Vec<_>>().join(", ")))
}

pub(super) fn title(setting: &Setting, coverage: &Coverage, nodes: impl Iterator<Item = usize> + Clone) -> String {
    let sizes = match (nodes.clone().min(), nodes.max()) {
        (Some(least), Some(most)) if least < most => format!(" of {least} to {most} nodes"),
        (Some(only), _) => format!(" of {only} nodes"),
        _ => String::new(),
    };
    format!("{} on {}{sizes}", setting.model, coverage.family.map_or("the given networks", |family| family.word()))
}

pub(super) fn scope(setting: &Setting, coverage: &Coverage) -> Vec<String> {
    let mut lines = preamble(setting, &setting.set, &coverage.assumptions);
    let ports = match coverage.given_ports {
        true if coverage.has_direction => "Only the given port numbering and direction of each graph.",
        true => "Only the given port numbering of each graph.",
        false if coverage.has_direction => "Every port numbering, in both directions.",
        false => "Every port numbering.",
    };
    lines.push(ports.to_owned());
    lines.extend(
        coverage
            .shard
            .map(|(part, parts)| format!("Only shard {part}/{parts}: join the shards with `stabcheck merge`.")),
    );
    lines
}

pub(super) fn left_undecided<'a>(
    coverage: &Coverage,
    stopped: Option<&ResourceLimit>,
    listed: &[Listed],
) -> Vec<Block<'a>> {
    let mut blocks = Vec::new();
    if !coverage.missing_shards.is_empty() {
        let shards = abridged(coverage.missing_shards.iter().map(usize::to_string), 40, ", ");
        blocks.push(Block::Text(format!("Missing shards: {shards}. Their graphs are undecided.")));
    }
    blocks.extend(stopped.map(|stopped| Block::Text(format!("The sweep stopped early. {}", why_stopped(stopped)))));
    if !listed.is_empty() {
        let row = |listed: &Listed| {
            let reason = listed.reason.clone().unwrap_or_default();
            vec![Cell::instance(&listed.network), Cell::plain(listed.properties.join(", ")), Cell::plain(reason)]
        };
        let table = Table::new(&["undecided on", "properties", "why"], listed.iter().take(UNDECIDED_LISTED).map(row));
        blocks.push(Block::Table(table.for_reader(Reader::Person)));
    }
    if listed.len() > UNDECIDED_LISTED {
        blocks.push(Block::Text(format!("--json lists {} more.", listed.len() - UNDECIDED_LISTED)));
    }
    blocks
}

/// Whether only a violation kept anything open, so that "undecided" would wrongly suggest a spent budget.
fn ended_at_violation(sweep: &Sweep) -> bool {
    violating(sweep) > 0 && sweep.stopped.is_none() && sweep.coverage.missing_shards.is_empty()
}

/// How many graphs a budget left open, and how many came after the first violation.
fn undecided_and_untried(sweep: &Sweep) -> (u64, u64) {
    let untried = if ended_at_violation(sweep) { sweep.total(|size| size.untried) } else { 0 };
    (sweep.total(|size| size.undecided) - untried, untried)
}

pub(super) fn table(sweep: &Sweep, reader: Reader) -> Table {
    let (all_undecided, all_untried) = undecided_and_untried(sweep);
    let splits_off_untried = reader == Reader::Person && all_untried > 0;
    let row = |size: &Size| {
        let at_least = if size.cut_short { "at least " } else { "" };
        let toned = |number: u64, tone| if number > 0 { tone } else { Tone::Plain };
        let skipped =
            if size.skipped > 0 || reader == Reader::Program { size.skipped.to_string() } else { String::new() };
        let untried = if splits_off_untried { size.untried } else { 0 };
        let undecided = size.undecided - untried;
        let mut row = vec![
            Cell::plain(size.nodes),
            Cell::plain(format!("{at_least}{}", size.graphs)),
            Cell::new(size.violating, toned(size.violating, Tone::Bad)),
            Cell::new(format!("{at_least}{undecided}"), toned(undecided, Tone::Unsure)),
            Cell::plain(skipped),
        ];
        if splits_off_untried && all_undecided == 0 {
            row[3] = Cell::default();
        }
        row.extend(splits_off_untried.then(|| Cell::plain(untried)));
        row
    };
    let mut columns = vec!["nodes", "graphs", "violating", "undecided", "skipped"];
    columns.extend(splits_off_untried.then_some("not tried"));
    Table::new(&columns, sweep.sizes.iter().map(row)).for_reader(reader)
}

fn tallies(sweep: &Sweep) -> Table {
    let rows = sweep.properties.iter().map(|tally| {
        let verdict = match sweep.verdict_of(tally) {
            Verdict::Undecided if ended_at_violation(sweep) => Cell::new("unfinished", Tone::Unsure),
            verdict => Cell::verdict(verdict),
        };
        vec![Cell::plain(&tally.name), verdict, Cell::plain(tally.holding), Cell::plain(tally.violating)]
    });
    Table::new(&["property", "verdict", "holds on", "violated on"], rows)
}

fn violating(sweep: &Sweep) -> u64 {
    sweep.total(|size| size.violating)
}

fn conclusion(sweep: &Sweep) -> Cell {
    let (undecided, untried) = undecided_and_untried(sweep);
    let graphs = count(sweep.graphs(), "graph");
    let at_least = if sweep.sizes.iter().any(|size| size.cut_short) { "at least " } else { "" };
    let verdict = sweep.verdict();
    let detail = match verdict {
        Verdict::Holds if sweep.coverage.shard.is_some() => format!("on this shard's {graphs}"),
        Verdict::Holds if sweep.coverage.given_ports => format!("on {graphs}, with the given ports"),
        Verdict::Holds => format!("on {graphs}"),
        Verdict::Undecided => {
            let growth = if sweep.reach.grows { "; the values grow past --max-value" } else { "" };
            let decided = sweep.graphs().saturating_sub(undecided);
            format!("no violation on the {decided} decided, of {at_least}{graphs}{growth}")
        }
        Verdict::Violated => {
            let names = sweep.properties.iter().filter(|tally| tally.violating > 0).map(|tally| tally.name.clone());
            let left =
                [(undecided, "left undecided"), (untried, "not tried")].into_iter().filter(|(graphs, _)| *graphs > 0);
            let rest: String = left.map(|(graphs, how)| format!("; {at_least}{graphs} {how}")).collect();
            format!("{} on {} of {at_least}{graphs}{rest}", abridged(names, 3, ", "), violating(sweep))
        }
    };
    let proviso = if verdict == Verdict::Holds { sweep.reach.proviso() } else { String::new() };
    Cell::conclusion(verdict, &(detail + &proviso))
}
