//! The properties on one network.

use stabcheck_lang::Instance;
use stabcheck_results::{Check, Verdict};
use stabcheck_verdict::{Finding, Method};

use super::blocks::{Block, Cell, Page, Picture, Reader, Table, Tone};
use super::common::{caveats, explored, instance_preamble, opening, title};
use crate::grouping::grouped;
use crate::story::Story;
use crate::words::{big, count, method_name, why_stopped};

pub(super) fn page(check: &Check) -> Page<'_> {
    let verdict = check.verdict();
    let deciding = check.properties().filter(|(_, finding)| Verdict::of(finding) == verdict);
    let named: Vec<_> = deciding.map(|(property, _)| property.name.as_str()).collect();
    let detail = if named.is_empty() { "there is no property to check".to_owned() } else { named.join(", ") };
    let detail = if verdict == Verdict::Holds { detail + &check.reach.proviso() } else { detail };
    let mut blocks = blocks(check);
    if !blocks.iter().any(|block| matches!(block, Block::Story(_))) {
        let picture = Picture { network: &check.instance.network, caption: String::new(), command: None };
        blocks.push(Block::Pictures("The network".to_owned(), vec![picture]));
    }
    Page { title: title(&check.setting, &check.instance), blocks, conclusion: Cell::conclusion(verdict, &detail) }
}

pub(super) fn blocks(check: &Check) -> Vec<Block<'_>> {
    let mut facts = instance_preamble(&check.setting, &check.instance);
    let legitimate = check.legitimate.as_ref().map(|n| format!(", {} reachable and legitimate", big(n)));
    facts.push(format!("{}{}.", configurations(&check.instance), legitimate.unwrap_or_default()));
    facts.extend(check.reach.sentences());
    facts.extend((check.statistics.explored > 0).then(|| explored(&check.statistics, check.seconds)));
    let mut blocks = opening(&check.instance.network, facts);
    blocks.push(Block::Table(table(check, Reader::Person)));
    blocks.extend(caveats(&check.caveats));
    blocks.extend(remarks(check).into_iter().map(Block::Text));
    blocks.extend(Story::of_check(check).chain(Story::of_growth(check)).map(|story| Block::Story(Box::new(story))));
    blocks
}

/// Where a number has no bound, only the starts can be counted.
pub(super) fn configurations(instance: &Instance) -> String {
    let is_unbounded = instance.protocol.variables.iter().any(|variable| variable.floor.is_some());
    count(big(&instance.configurations()), "configuration") + if is_unbounded { " to start from" } else { "" }
}

/// Why properties are undecided or lack a counterexample, with each reason once.
fn remarks(check: &Check) -> Vec<String> {
    let reasons = check.properties().filter_map(|(property, finding)| {
        let reason = match finding {
            Finding::Undecided(stopped) => format!("undecided. {}", why_stopped(stopped)),
            Finding::Violated { counterexample: None, .. } => {
                "violated, but its counterexample was not written out. Try a smaller network.".to_owned()
            }
            _ => return None,
        };
        Some((reason, property.name.as_str()))
    });
    grouped(reasons).into_iter().map(|(reason, names)| format!("{}: {reason}", names.join(", "))).collect()
}

pub(super) fn table(check: &Check, reader: Reader) -> Table {
    let shows_methods = reader == Reader::Person && check.statistics.methods.iter().any(|used| *used != Method::Search);
    let rows = check.properties().enumerate().map(|(position, (property, finding))| {
        let violations = match finding {
            Finding::Violated { violations: Some(violations), .. } => violations.to_string(),
            Finding::Holds if reader == Reader::Program => "0".to_owned(),
            _ => String::new(),
        };
        let claim = if property.text == property.name && reader == Reader::Person { "" } else { &property.text };
        let claim = claim.split_whitespace().collect::<Vec<_>>().join(" ");
        let verdict = Cell::verdict(Verdict::of(finding));
        let decided_by = shows_methods.then(|| Cell::plain(check.method(position).map_or("", method_name)));
        let cells = [Cell::plain(&property.name), verdict, Cell::plain(violations)].into_iter().chain(decided_by);
        cells.chain([Cell::new(claim, Tone::Faint)]).collect()
    });
    let columns = ["property", "verdict", "violations"].into_iter().chain(shows_methods.then_some("decided by"));
    Table::new(&Vec::from_iter(columns.chain(["claim"])), rows).for_reader(reader)
}
