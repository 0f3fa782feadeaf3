//! The properties on one network.

use stabcheck_results::{Check, Verdict};
use stabcheck_verdict::Finding;

use super::blocks::{Audience, Block, Cell, Page, Picture, Table, Tone};
use super::common::{
    caveats, configurations, covered, instance_preamble, largest_values, lines, opening, parameters, title, work,
};
use super::outline::outlines;
use crate::Options;
use crate::grouping::grouped;
use crate::story::{Story, in_short};
use crate::words::{big, listing, method_name, one_line};

pub(super) fn page<'a>(check: &'a Check, options: &'a Options) -> Page<'a> {
    let verdict = check.verdict();
    let network = &check.instance.network;
    let which = match verdict {
        Verdict::Violated => "the first that fails",
        Verdict::Holds | Verdict::Undecided => "one of them",
    };
    let mut facts = instance_preamble(&check.setting, &check.instance);
    facts.extend(covered(&check.covered, which));
    let mut blocks = opening(network, facts);
    blocks.extend(evidence(check, options));
    if !blocks.iter().any(|block| matches!(block, Block::Story(_))) {
        let picture = Picture { network, caption: String::new(), command: None };
        blocks.push(Block::Pictures("The network".to_owned(), vec![picture]));
    }
    blocks.extend(details(check, options));
    let named = check.with_verdict(verdict);
    let detail = if named.is_empty() { "there is no property to check".to_owned() } else { named.join(", ") };
    Page {
        title: title(&check.setting, network),
        lead: lead(check, ""),
        blocks,
        conclusion: Cell::conclusion(verdict, &detail),
    }
}

/// A check within a page that has said what was asked: its instance, and its traces.
pub(super) fn embedded<'a>(check: &'a Check, options: &'a Options) -> Vec<Block<'a>> {
    let values = parameters(&check.instance).into_iter().map(|(name, value)| format!("{name} = {value}"));
    let values: Vec<_> = values.collect();
    let mut facts = Vec::from_iter((!values.is_empty()).then(|| format!("With {}.", listing(&values))));
    // Only these can say that a trace was left out.
    facts.extend(check.setting.notes.iter().filter(|_| !has_every_trace(check)).cloned());
    let mut blocks = opening(&check.instance.network, facts);
    blocks.extend(evidence(check, options));
    if options.verbose {
        blocks.extend(details(check, options));
    }
    blocks
}

fn has_every_trace(check: &Check) -> bool {
    let is_bare = |finding: &Finding| matches!(finding, Finding::Violated { counterexample: None, .. });
    check.verdict() == Verdict::Violated && !check.findings.iter().any(is_bare)
}

/// The verdict and its reason. `place` is empty, or such as ` on 4 nodes`.
pub(super) fn lead(check: &Check, place: &str) -> Vec<Cell> {
    let mut lead = Vec::new();
    let mut undecided = Vec::new();
    for (property, finding) in check.properties() {
        match finding {
            Finding::Holds => {}
            Finding::Undecided(stopped) => undecided.push((stopped.to_string(), property.name.as_str())),
            Finding::Violated { counterexample, .. } => {
                let why = match counterexample {
                    Some(found) => format!(": {}", in_short(property, found)),
                    None => ", but its counterexample was not written out. Try a smaller network".to_owned(),
                };
                lead.push(Cell::new(format!("`{}` is violated{place}{why}.", property.name), Tone::Bad));
            }
        }
    }
    for (why, names) in grouped(undecided.into_iter()) {
        lead.push(Cell::new(format!("{} undecided{place}. {why}", subject(&names, "is", "are")), Tone::Unsure));
    }
    if lead.is_empty() && !check.findings.is_empty() {
        let all = subject(&check.with_verdict(Verdict::Holds), "holds", "hold");
        lead.push(Cell::new(format!("{all}{place}."), Tone::Good));
    }
    lead
}

/// The same, of the violated properties alone.
pub(super) fn violations(check: &Check, place: &str) -> Vec<Cell> {
    lead(check, place).into_iter().filter(|line| line.tone == Tone::Bad).collect()
}

/// Some properties, and the form of the verb that goes with their number.
pub(super) fn subject(names: &[&str], singular: &str, plural: &str) -> String {
    const LISTED: usize = 5;
    let quoted: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
    match names.len() {
        1 => format!("{} {singular}", quoted[0]),
        ..=LISTED => format!("{} {plural}", listing(&quoted)),
        many => format!("{} and {} other properties {plural}", quoted[..2].join(", "), many - 2),
    }
}

/// The traces, or else the proofs.
pub(super) fn evidence<'a>(check: &'a Check, options: &'a Options) -> Vec<Block<'a>> {
    let mut blocks: Vec<_> = Story::of_check(check, options).map(|story| Block::Story(Box::new(story))).collect();
    // Beside a counterexample, the proofs of the other properties would only be in the way.
    if blocks.is_empty() || options.verbose {
        blocks.extend(outlines(check, options));
    }
    blocks
}

fn details<'a>(check: &Check, options: &Options) -> Vec<Block<'a>> {
    let mut table = table(check, Audience::Person);
    if options.verbose {
        let methods = (0..check.findings.len()).map(|at| Cell::plain(check.method(at).map_or("", method_name)));
        table.push_column("decided by", methods);
    }
    let legitimate = check.legitimate.as_ref().map(|number| format!(", {} reachable and legitimate", big(number)));
    let mut facts = vec![format!("{}{}.", configurations(&check.instance), legitimate.unwrap_or_default())];
    facts.extend(largest_values(&check.reach));
    if options.verbose {
        facts.push(work(&check.statistics, check.seconds));
    }
    let mut blocks = vec![Block::Table(table), lines(facts)];
    blocks.extend(caveats(&check.caveats));
    blocks
}

pub(super) fn table(check: &Check, reader: Audience) -> Table {
    let rows = check.properties().map(|(property, finding)| {
        let violations = match (finding, reader) {
            (Finding::Violated { violations: Some(violations), .. }, _) => Cell::count(violations, reader),
            (Finding::Holds, Audience::Program) => Cell::plain(0),
            _ => Cell::default(),
        };
        let claim = if property.text == property.name && reader == Audience::Person { "" } else { &property.text };
        let claim = Cell::new(one_line(claim), Tone::Faint);
        vec![Cell::plain(&property.name), Cell::verdict(Verdict::of(finding)), violations, claim]
    });
    Table::new(&["property", "verdict", "violations", "claim"], rows).for_reader(reader)
}
