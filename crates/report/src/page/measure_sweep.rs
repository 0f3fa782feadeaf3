//! The worst times of each size, for one cost or several, beside the bounds that are claimed for them.

use stabcheck_network::Network;
use stabcheck_results::{ClaimedBound, Endpoint, MeasureSweep, Status, Tightest, Verdict, WorstOfSize};
use stabcheck_verdict::{Unit, Value};

use super::blocks::{Audience, Block, Cell, Page, Plot, Table, Tone};
use super::common::{
    covered, from_journal, lines, multipliers, opening, preamble, sweep_preamble, sweep_title, title,
    undecided_instances, why_unfinished,
};
use super::{check, instances, measure, times};
use crate::Options;
use crate::names::{is_undirected, network_phrase};
use crate::words::{count, limit_text, listing, slack_text, unit, value_text};

pub(super) fn page<'a>(sweep: &'a MeasureSweep, options: &'a Options) -> Page<'a> {
    let (title, mut blocks) = heading(sweep, options);
    blocks.extend(findings(sweep, options));
    Page { title, lead: lead(sweep), blocks, conclusion: conclusion(sweep) }
}

/// The table and its plots, and the traces of what is violated.
pub(super) fn findings<'a>(sweep: &'a MeasureSweep, options: &'a Options) -> Vec<Block<'a>> {
    let mut blocks = Vec::new();
    let is_of_sizes = sweep.coverage.only.is_none();
    if let Some(violation) = &sweep.violation {
        let network = network_phrase(&violation.instance.network);
        blocks.push(Block::Heading(format!("The first violation, on {network}")));
        blocks.extend(check::embedded(violation, options));
    }
    blocks.push(Block::Table(table(sweep, Audience::Person)));
    if sweep.coverage.hunt.is_none() && sweep.sizes.iter().any(|size| size.undecided > 0) {
        blocks.push(Block::Text("Where graphs are undecided, the true worst case may be larger.".to_owned()));
    }
    if is_of_sizes && !sweep.bounds.is_empty() {
        let why = "A bound is given for the network with the least slack, which need not be the slowest.";
        blocks.push(Block::Text(why.to_owned()));
    }
    if is_of_sizes {
        blocks.extend(sweep.costs().map(|(cost, sizes)| Block::Plot(plot(sweep, cost, sizes))));
    }
    for bound in &sweep.bounds {
        let Some(failing) = bound.failing() else { continue };
        blocks.push(Block::Heading(format!("`{}` fails on {}", bound.text, network_phrase(&failing.network))));
        blocks.extend(opening(&failing.network, Vec::new()));
        blocks.extend(bound.violation.iter().flat_map(|violation| measure::findings(violation, options)));
    }
    if options.verbose && !sweep.is_plain() {
        blocks.push(Block::Table(networks(sweep)));
    }
    blocks.extend(undecided_instances(&sweep.undecided));
    blocks.extend(multipliers(&sweep.coverage));
    blocks.extend(sweep.costs().flat_map(|(cost, sizes)| instances::worst_networks(cost, sizes, options)));
    blocks
}

/// The title, and what was asked.
fn heading<'a>(sweep: &MeasureSweep, options: &Options) -> (String, Vec<Block<'a>>) {
    let MeasureSweep { setting, coverage, .. } = sweep;
    if let Some(network) = &coverage.only {
        let mut facts = preamble(setting, &setting.set, &coverage.assumptions);
        facts.extend(covered(&coverage.covered, "the listed one, and the table has the worst"));
        return (title(setting, network), opening(network, facts));
    }
    let mut facts = sweep_preamble(setting, coverage, options);
    facts.extend(from_journal(sweep.from_journal));
    let sizes: Vec<_> = sweep.sizes.iter().map(|size| size.nodes).collect();
    (sweep_title(setting, coverage, &sizes), vec![lines(facts)])
}

pub(super) fn lead(sweep: &MeasureSweep) -> Vec<Cell> {
    let mut lead = Vec::new();
    if let Some(violation) = &sweep.violation {
        lead = check::violations(violation, &format!(" on {}", network_phrase(&violation.instance.network)));
    }
    lead.extend(sweep.bounds.iter().map(|bound| judged(sweep, bound)));
    let unfinished = why_unfinished(&sweep.coverage, sweep.stopped.as_ref(), &sweep.undecided);
    lead.extend(unfinished.into_iter().map(|sentence| Cell::new(sentence, Tone::Unsure)));
    let mut measures = sweep.costs().flat_map(|(_, sizes)| sizes).flat_map(|size| &size.worst);
    if let Some((measure, why)) = measures.find_map(|measure| Some((measure, measure.open.as_ref()?))) {
        let network = network_phrase(&measure.instance.network);
        lead.push(Cell::new(format!("On {network}, the time is known only within an interval. {why}"), Tone::Unsure));
    }
    let worst: Vec<_> = worst_times(sweep).iter().map(Worst::with_network).collect();
    if lead.is_empty() && !worst.is_empty() {
        let quantity = times::quantity(&sweep.setting);
        lead.push(Cell::new(format!("The worst {quantity} is {}.", listing(&worst)), Tone::Strong));
    }
    lead
}

fn judged(sweep: &MeasureSweep, bound: &ClaimedBound) -> Cell {
    let verdict = sweep.verdict_of(bound);
    let claim = &bound.text;
    let against = |tightest: &Tightest| {
        let time = times::amount(&tightest.time, bound.unit);
        format!(" on {}: the time is {time}, against {}", network_phrase(&tightest.network), limit_text(tightest))
    };
    let deciding = bound.tightest.iter().flatten().find(|tightest| tightest.verdict == verdict);
    let text = match verdict {
        Verdict::Holds => format!("`{claim}` holds."),
        Verdict::Violated | Verdict::Undecided => {
            format!("`{claim}` is {verdict}{}.", deciding.map(against).unwrap_or_default())
        }
    };
    Cell::new(text, Tone::of(verdict))
}

fn conclusion(sweep: &MeasureSweep) -> Cell {
    let claims = |verdict: Verdict| {
        let bounds = sweep.bounds.iter().filter(|bound| sweep.verdict_of(bound) == verdict);
        bounds.map(|bound| bound.text.as_str()).collect::<Vec<_>>().join(" and ")
    };
    if let Some((bound, failing)) = sweep.bounds.iter().find_map(|bound| Some((bound, bound.failing()?))) {
        let Tightest { network, time, .. } = failing;
        let limit = limit_text(failing);
        let detail =
            format!("{}, with {} against {limit} on {}", bound.text, value_text(time), network_phrase(network));
        return Cell::conclusion(Verdict::Violated, &detail);
    }
    let worst = worst_times(sweep);
    if let Some(violation) = sweep.violation.as_ref().filter(|_| worst.iter().all(|it| *it.time != Value::Infinite)) {
        let detail = format!("{} on {}", violation.violated().join(", "), network_phrase(&violation.instance.network));
        return Cell::conclusion(Verdict::Violated, &detail);
    }
    let in_interval = || {
        let detail = format!("{}, since the time is known only within an interval", claims(Verdict::Undecided));
        Cell::conclusion(Verdict::Undecided, &detail)
    };
    match sweep.status() {
        Status::Finished | Status::Verdict(Verdict::Violated) => of_times(sweep, &worst),
        Status::Verdict(Verdict::Holds) => {
            let graphs = count(sweep.sizes.iter().map(|size| size.graphs).sum::<u64>(), "graph");
            let extent = match (&sweep.coverage.only, sweep.coverage.shard) {
                (Some(_), _) => String::new(),
                (None, Some(_)) => format!(", on this shard's {graphs}"),
                (None, None) => format!(", on {graphs}"),
            };
            Cell::conclusion(Verdict::Holds, &(claims(Verdict::Holds) + &extent))
        }
        Status::Verdict(Verdict::Undecided)
            if sweep.coverage.only.is_some() && worst.iter().any(|it| matches!(it.time, Value::Between(..))) =>
        {
            in_interval()
        }
        _ if !sweep.is_finished() => Cell::conclusion(Verdict::Undecided, "not every network was measured"),
        Status::Verdict(Verdict::Undecided) => in_interval(),
        Status::Unfinished => Cell::conclusion(Verdict::Undecided, "some times are known only within an interval"),
    }
}

/// The largest time of one cost, over all sizes.
pub(super) struct Worst<'a> {
    cost: Unit,
    time: &'a Value,
    network: &'a Network,
}

impl Worst<'_> {
    pub fn with_network(&self) -> String {
        format!("{} on {}", times::amount(self.time, self.cost), network_phrase(self.network))
    }
}

pub(super) fn worst_times(sweep: &MeasureSweep) -> Vec<Worst<'_>> {
    let mut worst = Vec::new();
    for (cost, sizes) in sweep.costs() {
        let measured = sizes.iter().filter_map(WorstOfSize::measured);
        let of_sizes =
            measured.map(|(measure, found)| Worst { cost, time: &found.worst, network: &measure.instance.network });
        worst.extend(of_sizes.max_by_key(|it| (Endpoint::upper(it.time), Endpoint::lower(it.time))));
    }
    worst
}

fn of_times(sweep: &MeasureSweep, worst: &[Worst]) -> Cell {
    let quantity = times::quantity(&sweep.setting);
    let shard = if sweep.coverage.shard.is_some() { " of this shard" } else { "" };
    let tone = if worst.iter().any(|it| *it.time == Value::Infinite) { Tone::Bad } else { Tone::Good };
    match worst {
        [] => Cell::new("this shard has no network to measure", Tone::Strong),
        [Worst { cost, time, network }] => {
            let time = times::amount(time, *cost);
            Cell::new(format!("worst {quantity}: {time}, on {}{shard}", network_phrase(network)), tone)
        }
        several => {
            let times: Vec<_> = several.iter().map(|it| format!("{} {}", value_text(it.time), unit(it.cost))).collect();
            Cell::new(format!("worst {quantity}{shard}: {}", times.join(", ")), tone)
        }
    }
}

fn plot<'s>(sweep: &MeasureSweep, cost: Unit, sizes: &'s [WorstOfSize]) -> Plot {
    let limits = |bound: &ClaimedBound| {
        let limit = |tightest: &Option<Tightest>| Some(tightest.as_ref()?.limit.to_f64().value());
        (bound.text.clone(), bound.tightest.iter().map(limit).collect())
    };
    // A hunt's times are open intervals, which no undecided graph can make false.
    let time = |size: &'s WorstOfSize| match sweep.coverage.hunt {
        Some(_) => size.measured().map(|(_, found)| &found.worst),
        None => size.decided(),
    };
    Plot {
        across: "nodes".to_owned(),
        up: unit(cost),
        points: sizes.iter().map(|size| (size.nodes.to_string(), time(size).cloned())).collect(),
        bounds: sweep.bounds.iter().filter(|bound| bound.unit == cost).map(limits).collect(),
    }
}

pub(super) fn table(sweep: &MeasureSweep, reader: Audience) -> Table {
    let counts = |size: &WorstOfSize| {
        let is_shown = (size.undecided > 0 && sweep.coverage.hunt.is_none()) || reader == Audience::Program;
        let undecided = if is_shown { Cell::new(size.undecided, Tone::Unsure) } else { Cell::default() };
        vec![Cell::plain(size.nodes), Cell::plain(size.graphs), undecided]
    };
    let networks =
        if sweep.coverage.hunt.is_some() && reader == Audience::Person { "instances tried" } else { "graphs" };
    let mut table = Table::new(&["nodes", networks, "undecided"], sweep.sizes.iter().map(counts));
    let is_prefixed = reader == Audience::Program && !sweep.is_plain();
    let named = |cost, column: &str| if is_prefixed { format!("{} {column}", unit(cost)) } else { column.to_owned() };
    for (cost, sizes) in sweep.costs() {
        table.columns.extend(times::columns(cost, reader).into_iter().map(|column| named(cost, column)));
        for (row, size) in table.rows.iter_mut().zip(sizes) {
            row.extend(times::cells(size.measured().map(|(_, found)| &found.worst), reader));
        }
        if sweep.is_plain() || reader == Audience::Program {
            table.push_column(&named(cost, "worst network"), of_worst_networks(sizes, Cell::instance));
        }
        for bound in sweep.bounds.iter().filter(|bound| bound.unit == cost) {
            let cells = |cell: fn(&Tightest) -> Cell| {
                bound.tightest.iter().map(move |tightest| tightest.as_ref().map(cell).unwrap_or_default())
            };
            let title = if reader == Audience::Program { named(cost, "bound") } else { bound.limit.clone() };
            table.push_column(&title, cells(|tightest| Cell::plain(limit_text(tightest))));
            table.push_column(&named(cost, "least slack"), cells(slack));
        }
    }
    for (cost, sizes) in sweep.costs().filter(|_| reader == Audience::Program) {
        table.push_column(&named(cost, "edges"), of_worst_networks(sizes, edges));
        table.push_column(&named(cost, "root"), of_worst_networks(sizes, |network| numbers(network.root.as_slice())));
        table
            .push_column(&named(cost, "ids"), of_worst_networks(sizes, |it| numbers(it.ids.as_deref().unwrap_or(&[]))));
        table.push_column(&named(cost, "graph"), of_worst_networks(sizes, |it| Cell::plain(serde_json::json!(it))));
    }
    table.for_reader(reader)
}

fn of_worst_networks(sizes: &[WorstOfSize], cell: fn(&Network) -> Cell) -> impl Iterator<Item = Cell> {
    sizes.iter().map(move |size| size.measured().map(|(worst, _)| cell(&worst.instance.network)).unwrap_or_default())
}

/// As JSON, since a spreadsheet would take `1-2` for a date. An undirected edge is listed once.
fn edges(network: &Network) -> Cell {
    let mut edges = network.edges();
    if is_undirected(network) {
        edges.retain(|(source, target)| source < target);
    }
    Cell::plain(serde_json::json!(edges))
}

fn numbers(numbers: &[usize]) -> Cell {
    Cell::plain(numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(" "))
}

fn slack(tightest: &Tightest) -> Cell {
    Cell::new(slack_text(tightest), if tightest.verdict == Verdict::Violated { Tone::Bad } else { Tone::Plain })
}

/// Where each figure of the main table comes from.
fn networks(sweep: &MeasureSweep) -> Table {
    let mut rows = Vec::new();
    for (position, size) in sweep.sizes.iter().enumerate() {
        let row = |what: String, network| vec![Cell::plain(size.nodes), Cell::plain(what), Cell::instance(network)];
        for (cost, sizes) in sweep.costs() {
            let worst = sizes[position].measured();
            rows.extend(worst.map(|(worst, _)| row(format!("most {}", unit(cost)), &worst.instance.network)));
        }
        for bound in &sweep.bounds {
            let tightest = bound.tightest[position].as_ref();
            rows.extend(tightest.map(|it| row(format!("least slack in {}", unit(bound.unit)), &it.network)));
        }
    }
    Table::new(&["nodes", "has", "network"], rows)
}
