//! A sentence or two on why a trace breaks its property.

use std::collections::BTreeSet;

use stabcheck_lang::Fairness;
use stabcheck_lang::model::{Form, Property, RuleId};
use stabcheck_results::QuantityAtEnd;
use stabcheck_semantics::fairness::FairnessCheck;
use stabcheck_verdict::{Counterexample, Ending, Pick, Value};

use super::run::Story;
use super::trap::Trap;
use crate::names::Names;
use crate::words::{count, one_line, value_text};

const QUANTITIES: usize = 8;

/// What goes wrong, as a clause that needs no trace beside it.
pub(crate) fn in_short(property: &Property, found: &Counterexample) -> String {
    let claim = format!("`{}`", one_line(&property.text));
    let missed = match property.form {
        _ if property.of_legitimacy => "never reaches a legitimate configuration".to_owned(),
        Form::EventuallyAlways(_) => format!("never settles as {claim} demands"),
        _ => format!("never reaches the target of {claim}"),
    };
    let when = match found.run.steps.len() {
        0 => "at a start".to_owned(),
        steps => format!("after {}", count(steps, "step")),
    };
    match found.ending {
        Ending::Configuration if property.name == property.text => format!("it is false {when}"),
        Ending::Configuration => format!("{claim} is false {when}"),
        Ending::Overrun => format!("a run costs more than {claim} allows"),
        Ending::Step if property.of_legitimacy => "a step leaves the legitimate configurations".to_owned(),
        Ending::Step => format!("a step breaks {claim}"),
        Ending::Deadlock => format!("a run is stuck in a deadlock {when}, and {missed}"),
        Ending::Livelock(_) => format!("a run is caught in a livelock, and {missed}"),
    }
}

pub(super) fn explain(story: &Story, property: &Property, found: &Counterexample, fairness: Fairness) -> Vec<String> {
    let claim = format!("`{}`", property.text);
    let missed = match (&property.form, property.of_legitimacy) {
        (_, true) => "never reaches a legitimate configuration".to_owned(),
        (Form::EventuallyAlways(_), _) => format!("never settles as {claim} demands"),
        (Form::LeadsTo(..), _) if found.premise > 0 => {
            format!("after step {} never reaches the target of {claim}", found.premise)
        }
        _ => format!("never reaches the target of {claim}"),
    };
    match (&found.ending, &story.trap) {
        (_, Some(trap)) => [livelock(trap, &missed, fairness)].into_iter().chain(fair(story, trap, fairness)).collect(),
        (Ending::Configuration, _) => {
            let place = match found.run.steps.len() {
                0 => "at this start".to_owned(),
                steps if steps < story.run.steps.len() => format!("after step {steps}"),
                _ => "in the last configuration".to_owned(),
            };
            let is_terminal = story.scene(found.run.end()).rules.iter().all(Vec::is_empty);
            vec![format!("{claim} is false {place}{}.", if is_terminal { ", where no node is enabled" } else { "" })]
        }
        (Ending::Overrun, _) => {
            let place =
                if found.premise == 0 { "at this start".to_owned() } else { format!("after step {}", found.premise) };
            let steps = count(found.run.steps.len() - found.premise, "step");
            let is_terminal = story.scene(found.run.end()).rules.iter().all(Vec::is_empty);
            let end = if is_terminal { " No node is enabled at its end." } else { "" };
            vec![format!("{claim} is false {place}: the run of {steps} from there costs more than it allows.{end}")]
        }
        (Ending::Step, _) if property.of_legitimacy => {
            vec!["The last step goes from a legitimate configuration to one that is not.".to_owned()]
        }
        (Ending::Step, _) => vec![format!("The last step breaks {claim}.")],
        (Ending::Deadlock | Ending::Livelock(_), None) => {
            vec![format!("Deadlock: no node is enabled, so the run ends here and {missed}.")]
        }
    }
}

/// The values of a property's quantities, where it cannot be said which of them is to blame.
pub(super) fn quantities(story: &Story, quantities: &[&QuantityAtEnd], found: &Counterexample) -> Vec<String> {
    let tell = |quantity: &&QuantityAtEnd| {
        format!("There, {} is {}.", named(story.names, quantity, &found.binding), value_text(&quantity.value))
    };
    quantities.iter().take(QUANTITIES).map(tell).collect()
}

/// A quantity's text, with the values of its locals other than the `known` ones.
fn named(names: Names, quantity: &QuantityAtEnd, known: &[Pick]) -> String {
    let inner = quantity.locals.iter().filter(|pick| !known.contains(pick));
    let with: String = inner.map(|&pick| format!(" with {}", names.pick(pick))).collect();
    format!("`{}`{with}", quantity.span.text(&names.instance.protocol.sources))
}

/// What the steps after `from` have to do with a `most`.
pub(super) fn cost(story: &Story, bound: &QuantityAtEnd, from: usize) -> String {
    let quantity = named(story.names, bound, &[]);
    match (&bound.value, story.back_to, story.run.steps.len() - from) {
        (Value::Infinite, Some(back_to), _) => format!(
            "From there the run comes back to {}, and can go round as often as the scheduler likes, so {quantity} is \
             infinite.",
            if back_to == 0 { "its start".to_owned() } else { format!("the configuration of step {back_to}") }
        ),
        (Value::Infinite, None, _) => format!("The run ends in a deadlock before its goal, so {quantity} is infinite."),
        (value, _, 0) => format!("{quantity} is {} without another step.", value_text(value)),
        (value, _, steps) => {
            format!(
                "The run of {} from there is a worst one: {quantity} is {}.",
                count(steps, "step"),
                value_text(value)
            )
        }
    }
}

fn livelock(trap: &Trap, missed: &str, fairness: Fairness) -> String {
    let place = match trap.states.len() {
        1 => "in this state".to_owned(),
        states => format!("among these {states} states"),
    };
    let stays = match trap.cycle() {
        _ if fairness.is_random() => {
            format!("whatever the scheduler and the coins do, the run stays {place}")
        }
        Some(cycle) if cycle.len() == 1 => "the scheduler can repeat this step forever".to_owned(),
        Some(cycle) => format!("the scheduler can repeat these {} forever", count(cycle.len(), "step")),
        None if trap.has_coins() => format!("however the coins fall, the scheduler keeps the run {place}"),
        None => format!("the scheduler keeps the run {place}"),
    };
    format!("Livelock: {stays}, so the run {missed}.")
}

/// What each node could run and does run somewhere in the trap.
struct Activity {
    enabled: BTreeSet<RuleId>,
    run: BTreeSet<RuleId>,
    always_enabled: bool,
}

fn activities(trap: &Trap, nodes: usize) -> Vec<Activity> {
    let of = |node: usize| Activity {
        enabled: trap.states.iter().flat_map(|state| state.scene.rules[node].iter().copied()).collect(),
        run: BTreeSet::new(),
        always_enabled: trap.states.iter().all(|state| state.scene.is_enabled(node)),
    };
    let mut activities: Vec<_> = (0..nodes).map(of).collect();
    for step in trap.choices().flat_map(|choice| choice.moves) {
        activities[step.node].run.extend(&step.rules);
    }
    activities
}

/// Why the fairness allows the trap, and which would not.
fn fair(story: &Story, trap: &Trap, fairness: Fairness) -> Vec<String> {
    if fairness.is_random() {
        return Vec::new();
    }
    let activities = activities(trap, story.names.instance.network.nodes());
    let protocol = &story.names.instance.protocol;
    let is_starved = |&node: &usize| {
        let Activity { enabled, run, .. } = &activities[node];
        run.is_empty() && !enabled.is_empty() && !protocol.is_byzantine(&trap.states[0].scene.rules[node])
    };
    let starved = (0..activities.len()).filter(is_starved);
    let (steadily, at_times): (Vec<_>, Vec<_>) = starved.partition(|&node| activities[node].always_enabled);
    let allowed = if !steadily.is_empty() {
        format!(
            "The scheduler starves {}, though enabled throughout; `--fairness weak` would forbid that.",
            story.names.the_nodes(&steadily)
        )
    } else if !at_times.is_empty() {
        format!(
            "The scheduler starves {}, enabled only now and then. Weak fairness allows that, and `--fairness strong` \
             does not.",
            story.names.the_nodes(&at_times)
        )
    } else if let Some(k) = fairness.bound() {
        format!("The run is within the bound: while a node waits, no other moves more than {}.", count(k, "time"))
    } else if let Some(sentence) = starved_rule(story, trap) {
        sentence
    } else if protocol.byzantine.is_some() {
        "The run is fair to the correct nodes: each one that is ever enabled in it keeps moving.".to_owned()
    } else {
        "The run is fair to nodes: each one that is ever enabled in it keeps moving.".to_owned()
    };
    [allowed].into_iter().chain(passed_over(story, &activities)).collect()
}

/// A fair rule that is owed a turn, though its node moves.
fn starved_rule(story: &Story, trap: &Trap) -> Option<String> {
    let protocol = &story.names.instance.protocol;
    let mut check = FairnessCheck::default();
    trap.states.iter().for_each(|state| check.add_state(protocol, &state.scene.rules));
    trap.choices().for_each(|choice| check.add_choice(protocol, choice.moves));
    [Fairness::Weak, Fairness::Strong].into_iter().find_map(|fairness| {
        let owed = *check.violated(fairness).first()?;
        let rules = owed.group?.rules().map(|rule| format!("`{}`", protocol.rules[rule.0].name));
        let rules = rules.collect::<Vec<_>>().join(" or ");
        let node = story.names.node(owed.node);
        Some(format!("The scheduler never lets node {node} run {rules}; `--fairness {fairness}` would forbid that."))
    })
}

/// A node that moves, but never by one of the rules that it could run.
fn passed_over(story: &Story, activities: &[Activity]) -> Option<String> {
    let rules = &story.names.instance.protocol.rules;
    for (node, activity) in activities.iter().enumerate().filter(|(_, activity)| !activity.run.is_empty()) {
        if let Some(unused) = activity.enabled.difference(&activity.run).find(|rule| !rules[rule.0].fair) {
            return Some(format!(
                "Node {} could run `{}` but always runs another rule: fairness is owed to nodes, not rules, unless a \
                 rule is declared `fair rule`.",
                story.names.node(node),
                rules[unused.0].name
            ));
        }
    }
    None
}
