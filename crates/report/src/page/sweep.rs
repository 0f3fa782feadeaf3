//! The properties on many networks.

use std::collections::BTreeMap;

use stabcheck_results::{Size, Sweep, Verdict};
use stabcheck_verdict::Method;

use super::blocks::{Audience, Block, Cell, Page, Table, Tone};
use super::common::{
    caveats, from_journal, largest_values, lines, multipliers, reductions, sweep_preamble, sweep_title,
    undecided_instances, why_unfinished,
};
use super::{check, instances};
use crate::Options;
use crate::names::network_phrase;
use crate::words::{abridged, count, method_name, seconds};

pub(super) fn page<'a>(sweep: &'a Sweep, options: &'a Options) -> Page<'a> {
    let mut facts = sweep_preamble(&sweep.setting, &sweep.coverage, options);
    facts.extend(from_journal(sweep.from_journal));
    facts.extend(largest_values(&sweep.reach));
    let mut blocks = vec![lines(facts)];
    blocks.extend(first_instance(sweep, options));

    // A sweep that ends at its first violation has nothing to count that its last line does not say.
    let has_one_violation = ended_at_violation(sweep) && sweep.violating_graphs() == 1;
    if options.verbose || !has_one_violation {
        blocks.push(Block::Table(table(sweep, Audience::Person)));
    }
    if options.verbose || (!has_one_violation && sweep.verdict() != Verdict::Holds) {
        blocks.push(Block::Table(tallies(sweep)));
    }
    let unfinished = sweep.with_verdict(Verdict::Undecided);
    if sweep.violating_graphs() > 0 && !unfinished.is_empty() {
        blocks.push(Block::Text(format!(
            "{} unfinished, since a violation ends the checks on its graph, and without --keep-going the whole sweep. \
             --property chooses what to check.",
            check::subject(&unfinished, "is", "are")
        )));
    }
    blocks.extend(caveats(&sweep.caveats));
    blocks.extend(undecided_instances(&sweep.undecided));
    blocks.extend(multipliers(&sweep.coverage).filter(|_| options.verbose || !has_one_violation));
    if options.verbose {
        blocks.push(lines(work(sweep)));
    }
    blocks.extend(instances::galleries(sweep));
    let sizes: Vec<_> = sweep.sizes.iter().map(|size| size.nodes).collect();
    Page {
        title: sweep_title(&sweep.setting, &sweep.coverage, &sizes),
        lead: lead(sweep),
        blocks,
        conclusion: conclusion(sweep),
    }
}

pub(super) fn lead(sweep: &Sweep) -> Vec<Cell> {
    let mut lead = Vec::new();
    if let Some(first) = &sweep.first_violation {
        lead = check::violations(first, &format!(" on {}", network_phrase(&first.instance.network)));
    } else if sweep.verdict() == Verdict::Violated {
        let violated = check::subject(&sweep.with_verdict(Verdict::Violated), "is", "are");
        lead.push(Cell::new(format!("{violated} violated, but no counterexample was written out."), Tone::Bad));
    }
    let unfinished = why_unfinished(&sweep.coverage, sweep.stopped.as_ref(), &sweep.undecided);
    lead.extend(unfinished.into_iter().map(|sentence| Cell::new(sentence, Tone::Unsure)));
    if sweep.verdict() == Verdict::Holds && !sweep.properties.is_empty() {
        let all = check::subject(&sweep.with_verdict(Verdict::Holds), "holds", "hold");
        lead.push(Cell::new(format!("{all} on {}.", count(sweep.graphs(), "graph")), Tone::Good));
    }
    lead
}

/// The first instance that is violating, or else the first whose runs show why it is undecided.
fn first_instance<'a>(sweep: &'a Sweep, options: &'a Options) -> Vec<Block<'a>> {
    let heading = |what: &str, network| Block::Heading(format!("The first {what}, on {}", network_phrase(network)));
    let mut blocks = Vec::new();
    if let Some(first) = &sweep.first_violation {
        blocks.push(heading("violation", &first.instance.network));
        blocks.extend(check::embedded(first, options));
    } else if let Some(first) = sweep.violating.first() {
        blocks.push(heading("violation", &first.network));
        blocks.push(Block::Text("The budget ran out before a counterexample was found. Try `check` with:".to_owned()));
        blocks.push(Block::Command(first.network.arguments()));
    }
    if let Some(first) = &sweep.first_growth {
        blocks.push(heading(if first.reach.grows { "growth" } else { "undecided instance" }, &first.instance.network));
        blocks.extend(check::embedded(first, options));
    }
    blocks
}

/// What was checked, how, and what was skipped.
fn work(sweep: &Sweep) -> Vec<String> {
    let instances = count(sweep.total(|size| size.instances), "instance");
    let mut checked = format!("Checked {instances} in {}.", seconds(sweep.seconds));
    // A journal does not say which reductions the engine used.
    if !sweep.statistics.reductions.is_empty() || (sweep.skipped.is_empty() && sweep.from_journal == 0) {
        checked += &format!(" {}", reductions(&sweep.statistics.reductions));
    }
    let mut lines = vec![checked];
    if !sweep.skipped.is_empty() {
        let skipped: Vec<_> = sweep.skipped.iter().map(ToString::to_string).collect();
        lines.push(format!("Skipped as repeats: {}.", skipped.join("; ")));
    }
    for (tally, methods) in sweep.properties.iter().zip(&sweep.methods) {
        if methods.keys().any(|method| *method != Method::Search) {
            lines.push(format!("{}: {}.", tally.name, shares(methods)));
        }
    }
    lines
}

/// `13 instances by SAT, 3 by search`.
fn shares(methods: &BTreeMap<Method, u64>) -> String {
    let mut shares = Vec::new();
    for (&method, &instances) in methods.iter().rev() {
        let instances = if shares.is_empty() { count(instances, "instance") } else { instances.to_string() };
        shares.push(format!("{instances} by {}", method_name(method)));
    }
    shares.join(", ")
}

/// Whether only a violation kept anything open, so that "undecided" would wrongly suggest a spent budget.
fn ended_at_violation(sweep: &Sweep) -> bool {
    sweep.violating_graphs() > 0 && sweep.stopped.is_none() && sweep.coverage.missing_shards.is_empty()
}

/// The graphs that came after the violation that ended the sweep. They count among the undecided ones.
fn untried(sweep: &Sweep) -> u64 {
    if ended_at_violation(sweep) { sweep.total(|size| size.untried) } else { 0 }
}

pub(super) fn table(sweep: &Sweep, reader: Audience) -> Table {
    let splits_off_untried = reader == Audience::Person && untried(sweep) > 0;
    let are_all_untried = splits_off_untried && untried(sweep) == sweep.total(|size| size.undecided);
    let row = |size: &Size| {
        let at_least = if size.cut_short { "at least " } else { "" };
        let toned = |number: u64, tone| if number > 0 { tone } else { Tone::Plain };
        let undecided = size.undecided - if splits_off_untried { size.untried } else { 0 };
        let undecided = Cell::new(format!("{at_least}{undecided}"), toned(undecided, Tone::Unsure));
        vec![
            Cell::plain(size.nodes),
            Cell::plain(format!("{at_least}{}", size.graphs)),
            Cell::new(size.violating, toned(size.violating, Tone::Bad)),
            if are_all_untried { Cell::default() } else { undecided },
            if size.skipped > 0 || reader == Audience::Program { Cell::plain(size.skipped) } else { Cell::default() },
        ]
    };
    let mut table = Table::new(&["nodes", "graphs", "violating", "undecided", "skipped"], sweep.sizes.iter().map(row));
    if splits_off_untried {
        table.push_column("not tried", sweep.sizes.iter().map(|size| Cell::plain(size.untried)));
    }
    table.for_reader(reader)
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

fn conclusion(sweep: &Sweep) -> Cell {
    const NAMED: usize = 3;
    let untried = untried(sweep);
    let undecided = sweep.total(|size| size.undecided) - untried;
    let at_least = if sweep.sizes.iter().any(|size| size.cut_short) { "at least " } else { "" };
    let graphs = format!("{at_least}{}", count(sweep.graphs(), "graph"));
    let verdict = sweep.verdict();
    let mut detail = String::new();
    match verdict {
        Verdict::Holds if sweep.coverage.shard.is_some() => detail += &format!("on this shard's {graphs}"),
        Verdict::Holds => detail += &format!("on {graphs}"),
        Verdict::Undecided => {
            detail.extend(sizes_that_hold(sweep).map(|sizes| format!("it holds {sizes}; ")));
            detail += &match sweep.graphs().saturating_sub(undecided) {
                0 => format!("on {graphs}"),
                decided => format!("no violation on the {decided} decided, of {graphs}"),
            };
            if sweep.reach.grows {
                detail += "; the values grow past --max-value";
            }
        }
        Verdict::Violated => {
            let names = sweep.with_verdict(Verdict::Violated).into_iter().map(str::to_owned);
            detail += &format!("{} on {} of {graphs}", abridged(names, NAMED, ", "), sweep.violating_graphs());
            if undecided > 0 {
                detail += &format!("; {at_least}{undecided} left undecided");
            }
            if untried > 0 {
                detail += &format!("; {at_least}{untried} not tried");
            }
        }
    }
    Cell::conclusion(verdict, &detail)
}

/// `up to 4 nodes`, if every graph of the first few sizes has been decided and holds.
fn sizes_that_hold(sweep: &Sweep) -> Option<String> {
    let coverage = &sweep.coverage;
    let is_settled = |size: &&Size| size.undecided == 0 && size.violating == 0 && !size.cut_short;
    let settled = sweep.sizes.iter().take_while(is_settled).filter(|size| size.graphs > 0).last()?;
    let sizes = match sweep.sizes[0].nodes {
        ..=2 => format!("up to {} nodes", settled.nodes),
        least => format!("from {least} up to {} nodes", settled.nodes),
    };
    match (coverage.shard, coverage.family) {
        _ if !coverage.missing_shards.is_empty() => None,
        (Some(_), _) => Some(format!("on this shard {sizes}")),
        (None, None) => Some(format!("on the given networks {sizes}")),
        (None, Some(_)) => Some(sizes),
    }
}
