//! What a prompt says while its user steers a run. The words are those of a trace.

use std::borrow::Cow;

use stabcheck_lang::model::{Expr, Form, Property};
use stabcheck_lang::{Configuration, Instance, Scheduler};
use stabcheck_semantics::Interpreter;
use stabcheck_semantics::failure::Eval;
use stabcheck_semantics::scope::Scope;
use stabcheck_verdict::{Move, Run, Step};

use super::screen::{Screen, Style, tied};
use super::trace;
use crate::Options;
use crate::names::Names;
use crate::options::selects;
use crate::page::{Cell, Tone};
use crate::reasons::{Explainer, Line};
use crate::story::{Story, explored_subject};

pub struct Commentary<'a> {
    interpreter: &'a Interpreter<'a>,
    scheduler: Scheduler,
    options: &'a Options,
    style: Style,
}

impl<'a> Commentary<'a> {
    pub fn new(interpreter: &'a Interpreter<'a>, scheduler: Scheduler, options: &'a Options, style: Style) -> Self {
        Self { interpreter, scheduler, options, style }
    }

    fn instance(&self) -> &'a Instance {
        self.interpreter.context().instance
    }

    fn story(&self, configuration: &Configuration) -> Story<'a> {
        let run = Run { start: configuration.clone(), steps: Vec::new() };
        Story::new(self.instance(), "", Cow::Owned(run), &explored_subject(self.instance()), self.options)
    }

    /// Every value that is shown, the marks, and what can happen next.
    pub fn configuration(&self, configuration: &Configuration) -> String {
        let story = self.story(configuration);
        let mut screen = Screen::new(self.style);
        trace::start(&mut screen, &story);
        let scene = story.scene(configuration);
        if !story.focus.marks.iter().any(|mark| mark.position == scene.holders.len() - 1) {
            let enabled: Vec<_> = (0..scene.rules.len()).filter(|&node| scene.is_enabled(node)).collect();
            if !enabled.is_empty() {
                screen.say(4, Cell::new(format!("enabled at {}", story.names.nodes(&enabled)), Tone::Mark));
            }
        }
        self.standing(&mut screen, 4, &story, None);
        screen.finish()
    }

    /// A step with its number, and what it has brought about.
    pub fn step(&self, before: &Configuration, step: &Step, number: usize) -> String {
        let story = self.story(&step.configuration);
        let mut screen = Screen::new(self.style);
        trace::one_step(&mut screen, &story, before, step, number);
        self.standing(&mut screen, trace::MARGIN, &story, Some((before, step)));
        screen.finish()
    }

    /// Whether the story's configuration is legitimate, terminal or a violation. After a step, only what is new.
    fn standing(&self, screen: &mut Screen, indent: usize, story: &Story, last: Option<(&Configuration, &Step)>) {
        let now = &story.run.start;
        let is_legitimate = self.interpreter.is_legitimate(now);
        if last.is_none_or(|(before, _)| self.interpreter.is_legitimate(before) != is_legitimate) {
            match is_legitimate {
                Some(true) => screen.say(indent, Cell::new("legitimate", Tone::Good)),
                Some(false) => screen.say(indent, Cell::new("not legitimate", Tone::Unsure)),
                None => {}
            }
        }
        if story.scene(now).rules.iter().all(Vec::is_empty) {
            let (text, tone) = match is_legitimate {
                Some(false) => ("deadlock: no node is enabled", Tone::Bad),
                Some(true) | None => ("no node is enabled", Tone::Faint),
            };
            screen.say(indent, Cell::new(text, tone));
        }
        let context = self.interpreter.context();
        for property in &self.instance().protocol.properties {
            let is_violated = match (&property.form, last) {
                (Form::Always(predicate), _) => is_false(context.at(now), property, predicate),
                // A fault is no step of the protocol.
                (Form::Step(predicate), Some((before, step))) if !step.moves.is_empty() => {
                    is_false(Scope { step: Some((&step.moves, now)), ..context.at(before) }, property, predicate)
                }
                _ => false,
            };
            if is_violated {
                screen.say(indent, Cell::new(format!("this violates {}", property.name), Tone::Bad));
            }
        }
    }

    /// Why each rule of a node is enabled or not.
    pub fn guards(&self, configuration: &Configuration, node: usize) -> String {
        let mut screen = Screen::new(self.style);
        let guards = self.explainer(self.interpreter.context().at_node(configuration, node)).guards();
        for (rule, guard) in self.instance().protocol.rules.iter().zip(guards) {
            let state = match guard.holds {
                Some(true) => "is enabled",
                Some(false) => "is disabled",
                None => "has a guard that fails",
            };
            items(&mut screen, &Line::labelled(&format!("{} {state}", rule.name), guard.lines));
        }
        screen.finish()
    }

    /// Why a configuration is legitimate or not. Nothing, if the model does not say what that is.
    pub fn legitimacy(&self, configuration: &Configuration) -> Option<String> {
        let label = if self.interpreter.is_legitimate(configuration)? { "legitimate" } else { "not legitimate" };
        let legitimate = self.instance().protocol.legitimate.as_ref()?;
        let lines = self.explainer(self.interpreter.context().at(configuration)).lines(legitimate);
        let mut screen = Screen::new(self.style);
        items(&mut screen, &Line::labelled(label, lines));
        Some(screen.finish())
    }

    fn explainer<'s>(&'s self, scope: Scope<'s>) -> Explainer<'s> {
        let mut explainer = Explainer::new(Names::of(self.instance()), scope);
        explainer.scheduler = Some(self.scheduler);
        explainer
    }

    /// Every copy of the variables that a name means, if it means any.
    pub fn variable(&self, configuration: &Configuration, name: &str) -> Option<String> {
        let names = Names::of(self.instance());
        let mut values = Vec::new();
        for (position, slot) in self.instance().slots.iter().enumerate() {
            if selects(name, &names.variable(slot)) {
                values.push(format!("{} = {}", names.slot(slot, None), names.held(position, configuration)));
            }
        }
        (!values.is_empty()).then(|| self.list(&values))
    }

    /// Some short texts, with commas between them.
    pub fn list(&self, items: &[String]) -> String {
        let mut screen = Screen::new(self.style);
        screen.say(4, Cell::plain(tied(items)));
        screen.finish()
    }

    /// `toss, choosing q = 2`.
    pub fn choice(&self, made: &Move) -> String {
        let names = Names::of(self.instance());
        names.rules(made) + &names.picks(made)
    }

    /// `coin 1/2: yes`.
    pub fn coins(&self, made: &Move) -> String {
        Names::of(self.instance()).coins(std::slice::from_ref(made))
    }
}

/// The value of an expression as a trace would write it.
pub fn expression_text(mut scope: Scope, expr: &Expr) -> Eval<String> {
    let names = Names::of(scope.context.instance);
    let value = scope.value(expr)?;
    Ok(Explainer::new(names, scope).text_of(expr).unwrap_or_else(|| names.datum(expr.sort, &value)))
}

/// Whether it is false for some binding. What takes a search has no value here, and so is not.
fn is_false(mut scope: Scope, property: &Property, predicate: &Expr) -> bool {
    let truths = scope.collect(&property.bindings, predicate.span, 0, |scope| scope.holds(predicate));
    truths.is_ok_and(|truths| truths.contains(&false))
}

fn items(screen: &mut Screen, lines: &[Line]) {
    for line in lines {
        screen.item(4 + 2 * line.depth, Cell::plain(&line.text));
    }
}
