//! `info`: what a model declares, and how much work it would be to check.

use std::collections::BTreeSet;

use clap::Args;
use dashu_int::UBig;
use stabcheck_decide::{Question, Result};
use stabcheck_lang::Instance;
use stabcheck_lang::model::Home;
use stabcheck_report::{big, method_name, printable};
use stabcheck_sweep::{Forecast, Precision, forecast_graph, forecast_size, parse_size, rough_time};

use super::exit::Exit;
use super::flags::{GraphArgs, ModelArgs, PropertyArgs, ReadingArgs, SearchArgs};
use super::session::Session;
use super::terminal;

#[derive(Args)]
pub struct InfoArgs {
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    properties: PropertyArgs,
    /// Forecast a sweep of the networks of 2 to N nodes
    #[arg(long, value_name = "N", value_parser = parse_size, conflicts_with = "GraphArgs")]
    up_to: Option<usize>,
    #[command(flatten)]
    graph: GraphArgs,
    #[command(flatten)]
    reading: ReadingArgs,
    #[command(flatten)]
    search: SearchArgs,
}

pub fn info(args: InfoArgs) -> Result<Exit> {
    let session = Session::new(&args.model.model, args.model.setting(args.properties), &args.search.resources())?;
    session.require_single_values("`info`")?;
    let question = &session.question;
    let mut tables = vec![declarations(question)];
    let mut forecasts = Vec::new();
    if args.graph.is_given() {
        let (question, graph) = session.load(&args.graph.graph(args.reading))?.admit(question)?;
        tables.push(variables(&question.instantiate(&graph.listed)?));
        forecasts.push(forecast_graph(&question, &graph)?);
    }
    if let Some(largest) = args.up_to {
        let mut last = None;
        for nodes in 2..=largest {
            question.resources.set_status(&format!("trying {nodes} nodes"));
            let forecast = forecast_size(question, nodes)?;
            last = forecast.largest.clone().or(last);
            forecasts.push(forecast);
        }
        tables.extend(last.as_ref().map(variables));
    }
    drop(session);
    if !forecasts.is_empty() {
        let header = ["nodes", "graphs", "instances", "configurations", "method", "time"].map(str::to_owned);
        tables.push([header.to_vec()].into_iter().chain(forecasts.iter().map(forecast_row)).collect());
    }
    let tables: Vec<_> = tables.iter().map(aligned).collect();
    terminal::print(&printable(&tables.join("\n")))?;
    Ok(Exit::Success)
}

type Cells = Vec<Vec<String>>;

fn declarations(question: &Question) -> Cells {
    let protocol = &question.protocol;
    let mut networks = protocol.family.to_string();
    if protocol.has_root {
        networks += ", with a root";
    }
    match protocol.fakes {
        None => {}
        Some(0) => networks += ", with identifiers",
        Some(fakes) => networks += &format!(", with identifiers and {fakes} fake"),
    }
    let parameters = protocol.constants.iter().filter(|constant| constant.is_parameter);
    let mut rules: Vec<_> = protocol.own_rules().iter().map(|rule| rule.name.as_str()).collect();
    rules.dedup();
    let rows = [
        ("protocol", protocol.name.clone()),
        ("networks", networks),
        ("scheduler", format!("{}, {}", question.setting.scheduler(), question.setting.fairness())),
        ("parameters", listed(parameters.map(|parameter| parameter.name.as_str()))),
        ("variables", listed(protocol.variables.iter().map(|variable| variable.name.as_str()))),
        ("rules", rules.join(", ")),
        ("properties", question.property_names().join(", ")),
    ];
    rows.into_iter().filter(|(_, text)| !text.is_empty()).map(|(label, text)| vec![label.to_owned(), text]).collect()
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.collect::<Vec<_>>().join(", ")
}

fn variables(instance: &Instance) -> Cells {
    let in_all = format!("on {} nodes", instance.network.nodes());
    let mut table = vec![vec!["variable".to_owned(), "states".to_owned(), in_all]];
    for (variable, slots) in instance.protocol.variables.iter().zip(&instance.slot_at) {
        let sizes: Vec<_> = slots.iter().flatten().map(|&slot| instance.slots[slot].domain.size()).collect();
        let distinct = BTreeSet::from_iter(&sizes);
        let mut each = match (distinct.first(), distinct.last()) {
            (Some(least), Some(most)) if least < most => format!("{least} to {most}"),
            (Some(only), _) => only.to_string(),
            (None, _) => continue,
        };
        each += if matches!(variable.home, Home::Node { .. }) { " at a node" } else { " on an edge" };
        if variable.floor.is_some() {
            each += ", at the start";
        }
        let together: UBig = sizes.into_iter().map(UBig::from).product();
        table.push(vec![variable.name.clone(), each, big(&together)]);
    }
    table
}

fn forecast_row(forecast: &Forecast) -> Vec<String> {
    let qualifier = match forecast.precision {
        Precision::Exact => "",
        Precision::About => "about ",
        Precision::AtLeast => "at least ",
    };
    let mut methods = listed(forecast.methods.iter().map(|&method| method_name(method)));
    let mut time = rough_time(forecast.seconds);
    if forecast.is_beyond_search {
        methods = "a proof, if one is found".to_owned();
    }
    if forecast.is_beyond_search || forecast.precision == Precision::AtLeast {
        time = format!("more than {time}");
    }
    vec![
        forecast.nodes.to_string(),
        forecast.graphs.to_string(),
        format!("{qualifier}{}", big(&UBig::from(forecast.instances.round() as u128))),
        big(&forecast.largest.as_ref().map(Instance::configurations).unwrap_or_default()),
        methods,
        time,
    ]
}

fn aligned(table: &Cells) -> String {
    let width = |column: usize| table.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let mut text = String::new();
    for row in table {
        let cells: Vec<_> = row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}", width(column))).collect();
        text += cells.join("  ").trim_end();
        text.push('\n');
    }
    text
}
