//! The command `export`.

use std::path::Path;

use stabcheck_decide::error::or_limit;
use stabcheck_decide::failure::explain;
use stabcheck_decide::{Error, Question, Resources, Result, unbounded};
use stabcheck_lang::Instance;
use stabcheck_report::{NoStateGraph, Options, network_dot, states_dot};

use super::args::{ExportArgs, ExportFormat};
use super::exit::Exit;
use super::session::Session;
use super::{output, terminal};

pub fn export(args: ExportArgs) -> Result<Exit> {
    let resources = Resources::new(None, None, None);
    let session = Session::new(&args.model.model, args.model.setting(args.properties), &resources)?;
    session.require_single_values("an export")?;
    let graph = args.graph.graph(args.reading);
    if let Some(props) = &args.props {
        if args.format != ExportFormat::Prism {
            return Err(Error::input("--props goes with --format prism"));
        }
        output::require_writable(props, &[&args.model.model, Path::new(&graph.text)])?;
    }
    let (question, graph) = session.load(&graph)?.admit(&session.question)?;
    drop(session);
    let instance = question.instantiate(&graph.listed)?;
    let text = match args.format {
        ExportFormat::Dot => network_dot(&instance.network),
        ExportFormat::States => state_graph(&question, &instance)?,
        ExportFormat::Prism => prism(&question, &instance, args.props.as_deref())?,
    };
    terminal::print(&text)?;
    Ok(Exit::Success)
}

fn state_graph(question: &Question, instance: &Instance) -> Result<String> {
    question.resources.install(|budget| {
        states_dot(instance, &question.task(), budget, &Options::default()).map_err(|why| match why {
            NoStateGraph::TooLarge => Error::input(why),
            NoStateGraph::NoAnswer(no_answer) => explain(question, no_answer, instance, budget),
        })
    })
}

/// The model's text. Its properties go into the file.
fn prism(question: &Question, instance: &Instance, props: Option<&Path>) -> Result<String> {
    let setting = &question.setting;
    let finite = question.resources.install(|budget| or_limit(unbounded::finite(question, instance, budget)))?;
    let (instance, _) = finite.map_err(|why| {
        Error::input("cannot export a number without a bound, or an `assume`, unless every run stays within one")
            .note(why)
    })?;
    let export = stabcheck_prism::prism(&instance, setting.scheduler(), setting.fairness()).map_err(Error::input)?;
    let names_properties = !setting.properties.is_empty() || !setting.prove.is_empty();
    for omitted in &export.omitted {
        if names_properties {
            return Err(Error::input(format!("cannot export `{}`: {}", omitted.property, omitted.reason)));
        }
        terminal::say(&terminal::warning(&omitted.to_string()));
    }
    if let Some(props) = props {
        output::write_file(props, &export.properties)?;
    }
    Ok(export.model)
}
