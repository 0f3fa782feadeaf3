//! What the page's script draws. `web/types.d.ts` describes the same shapes.

use serde_json::{Value, json};
use stabcheck_lang::Configuration;
use stabcheck_network::Network;
use stabcheck_verdict::Move;

use crate::json::{Json, Object};
use crate::names::{Names, is_undirected};
use crate::story::{Scene, Story, Trap, label};

/// A page holds no more values than this for a run, nor for a trap.
const VALUES: usize = 1_000_000;
const STEPS: usize = 20_000;
const TRAP_STATES: usize = 5_000;
const OUTCOMES: usize = 30_000;

pub(super) fn network(network: &Network) -> Value {
    json!({
        "names": (0..network.nodes()).map(|node| network.name(node)).collect::<Value>(),
        "outs": network.outs,
        "ins": network.ins,
        "root": network.root,
        "ids": network.ids,
        "undirected": is_undirected(network),
    })
}

pub(super) fn story<'a>(story: &'a Story) -> Json<'a> {
    let Story { names, run, .. } = *story;
    let frames = (VALUES / names.0.slots.len().max(1)).clamp(2, STEPS + 1);
    let slots = names
        .telling_slots()
        .map(|(_, slot)| json!({"name": names.variable(slot), "owner": slot.owner, "edge": names.edge_of(slot)}));
    let visit = move |steps: usize| {
        let configuration = run.after(steps);
        let made = steps.checked_sub(1).map_or(&[][..], |last| &run.steps[last].moves);
        json!({"frame": frame(story, configuration, &story.scene(configuration)), "moves": moves(names, made)})
    };
    let whole_trap = story.trap.as_ref().filter(|_| run.steps.len() < frames);
    Object::default()
        .nest("network", network(&names.0.network))
        .list("marks", drawn_marks(story).map(|(_, name)| name.as_str()))
        .list("slots", slots)
        .nest("run", Json::list(move || (0..=run.steps.len()).take(frames).map(visit)))
        .put("steps", run.steps.len())
        .put("premise", story.premise)
        .nest("trap", whole_trap.map_or(Value::Null.into(), |whole| trap(story, whole, frames.min(TRAP_STATES))))
        .into()
}

fn trap<'a>(story: &'a Story, trap: &'a Trap, most: usize) -> Json<'a> {
    let names = story.names;
    let mut listed = 0;
    let kept = trap.states.iter().take(most).take_while(|state| {
        let fits = listed < OUTCOMES;
        listed += state.choices.iter().map(|choice| choice.outcomes.len()).sum::<usize>();
        fits
    });
    let kept = kept.count();
    let state = move |position: usize| {
        let state = &trap.states[position];
        let choices = state.choices.iter().map(|choice| {
            let outcomes = choice.outcomes.iter().map(|outcome| {
                let made = &outcome.step.moves;
                let odds = outcome.probability.to_string();
                json!({"coins": names.coins(made), "odds": odds, "next": outcome.next, "moves": moves(names, made)})
            });
            json!({"text": names.moves(choice.moves), "outcomes": outcomes.collect::<Value>()})
        });
        let frame = frame(story, &state.saved.configuration, &state.scene);
        json!({"label": label(position), "frame": frame, "choices": choices.collect::<Value>()})
    };
    Object::default().put("size", trap.states.len()).nest("states", Json::list(move || (0..kept).map(state))).into()
}

fn frame(story: &Story, configuration: &Configuration, scene: &Scene) -> Value {
    let slots = story.names.telling_slots();
    json!({
        "values": slots.map(|(position, slot)| story.names.contents(slot, configuration[position])).collect::<Value>(),
        "holders": drawn_marks(story).map(|(mark, _)| json!(scene.holders[*mark])).collect::<Value>(),
        "enabled": (0..scene.rules.len()).filter(|&node| scene.is_enabled(node)).collect::<Value>(),
        "legitimate": story.is_legitimate(configuration),
    })
}

/// Being enabled is drawn in its own way.
fn drawn_marks<'s>(story: &'s Story) -> impl Iterator<Item = &'s (usize, String)> {
    story.marks.iter().filter(|(mark, _)| *mark < story.names.0.protocol.marks.len())
}

fn moves(names: Names, moves: &[Move]) -> Value {
    moves.iter().map(|step| json!({"node": step.node, "text": names.a_move(step)})).collect()
}
