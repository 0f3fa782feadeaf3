//! What the page's script shows of a trace. `web/types.d.ts` describes the same shapes.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value, json};
use stabcheck_lang::Configuration;
use stabcheck_lang::model::Rule;
use stabcheck_verdict::Move;

use super::notes::{Notes, Numbered};
use super::picture;
use crate::names::Names;
use crate::reasons::{Guard, Line};
use crate::story::{Cast, Frame, Story, Strategy, Tour, Trap};

/// A page holds no more values than this for a run, nor for a trap.
const VALUES: usize = 1_000_000;
const STEPS: usize = 20_000;
const TRAP_STATES: usize = 5_000;
const OUTCOMES: usize = 30_000;

/// A frame, and the reasons that the inspector gives for it.
#[derive(Serialize)]
struct Explained {
    #[serde(flatten)]
    frame: Frame,
    /// The nodes whose guards are not as in the frame before this one in the list.
    guards: BTreeMap<usize, Vec<usize>>,
    illegitimacy: Option<usize>,
}

impl Explained {
    fn of(frame: Frame, configuration: &Configuration, nodes: usize, notes: &mut Notes) -> Self {
        let guards = (0..nodes).filter_map(|node| Some((node, notes.renewed(node, configuration)?.to_vec()))).collect();
        let illegitimacy = (frame.legitimate == Some(false)).then(|| notes.illegitimacy(configuration)).flatten();
        Self { frame, guards, illegitimacy }
    }
}

/// All that the script knows of one trace.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Playable {
    names: Vec<String>,
    ids: Option<Vec<usize>>,
    #[serde(flatten)]
    cast: Cast,
    rules: Vec<Value>,
    sources: Vec<Value>,
    drawing: Value,
    run: Vec<Value>,
    steps: usize,
    back_to: Option<usize>,
    milestones: Vec<(usize, String)>,
    trap: Option<Value>,
    frames: Vec<Explained>,
    guards: Numbered<Guard>,
    illegitimacies: Numbered<Vec<Line>>,
}

pub(super) fn story(story: &Story) -> Playable {
    let names = story.names;
    let network = &names.instance.network;
    let most = (VALUES / names.instance.slots.len().max(network.nodes())).clamp(2, STEPS + 1);
    // A cycle is only more steps. In any other trap the reader chooses the way.
    let branching = story.trap.as_ref().filter(|trap| trap.cycle().is_none());
    let tour = if branching.is_some() { Tour::of_run(story) } else { Tour::of(story) };
    let trap = branching.filter(|_| tour.len() < most);
    let states = trap.map_or(0, |trap| states_that_fit(trap, most));

    let of_run: Vec<_> = (0..=tour.len()).take(most).map(|steps| tour.after(steps)).collect();
    let of_trap = trap.iter().flat_map(|trap| &trap.states[..states]).map(|state| &state.saved.configuration);
    let shown: Vec<&Configuration> = of_run.iter().copied().chain(of_trap).collect();
    let cast = Cast::of(story, shown.iter().copied());
    let mut notes = Notes::new(story);
    let explained = |shown| Explained::of(cast.frame(story, shown), shown, network.nodes(), &mut notes);
    let frames: Vec<_> = shown.into_iter().map(explained).collect();
    let values: BTreeSet<_> = frames.iter().flat_map(|shown| &shown.frame.values).map(String::as_str).collect();
    let drawing = picture::parts(network, &cast, &story.title, values.into_iter());

    let visit = |steps: usize| json!({"frame": steps, "moves": moves(names, tour.moves(steps))});
    let rule = |Rule { name, span, .. }: &Rule| json!({"name": name, "span": [span.source, span.start, span.end]});
    let sources =
        names.instance.protocol.sources.iter().map(|source| json!({"name": source.name, "text": source.text}));
    Playable {
        names: (0..network.nodes()).map(|node| names.node(node)).collect(),
        ids: network.ids.clone(),
        cast,
        rules: names.instance.protocol.rules.iter().map(rule).collect(),
        sources: sources.collect(),
        drawing,
        run: (0..of_run.len()).map(visit).collect(),
        steps: tour.len(),
        back_to: tour.back_to,
        milestones: story.milestones.clone(),
        trap: trap.map(|trap| choices(story, trap, of_run.len(), states)),
        frames,
        guards: notes.guards,
        illegitimacies: notes.illegitimacies,
    }
}

fn states_that_fit(trap: &Trap, most: usize) -> usize {
    let mut listed = 0;
    let kept = trap.states.iter().take(most.min(TRAP_STATES)).take_while(|state| {
        let fits = listed < OUTCOMES;
        listed += state.outcomes().count();
        fits
    });
    kept.count()
}

/// The trap's first states, whose frames follow those of the run, and the strategy as the terminal tells it.
fn choices(story: &Story, trap: &Trap, first_frame: usize, states: usize) -> Value {
    let names = story.names;
    let Strategy { introduction, situations, of_state, .. } = Strategy::of(story, trap, false);
    let states = trap.states[..states].iter().enumerate().map(|(position, state)| {
        let choices = state.choices.iter().map(|choice| {
            let outcomes = choice.outcomes.iter().map(|outcome| {
                let made = &outcome.step.moves;
                let odds = outcome.probability.to_string();
                json!({"coins": names.coins(made), "odds": odds, "next": outcome.next, "moves": moves(names, made)})
            });
            json!({"text": names.moves(choice.moves), "outcomes": outcomes.collect::<Value>()})
        });
        let situation = of_state.as_ref().map(|situations| situations[position]);
        json!({"situation": situation, "frame": first_frame + position, "choices": choices.collect::<Value>()})
    });
    json!({
        "size": trap.states.len(),
        "introduction": introduction,
        "situations": situations,
        "states": states.collect::<Value>(),
    })
}

fn moves(names: Names, moves: &[Move]) -> Value {
    moves.iter().map(|step| json!({"node": step.node, "text": names.a_move(step)})).collect()
}
