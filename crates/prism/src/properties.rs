//! Each property as a formula that is true where it is violated, so that counting those states gives `violations`.

use std::collections::HashMap;

use dashu_ratio::RBig;
use stabcheck_ground::{Cost, Extended, Form, Goal, Op, Quantity, Real, Term, Terms, Test};
use stabcheck_lang::FairGroup;
use stabcheck_lang::model::Comparison;

use crate::error::{Expressed, Omitted, refuse};
use crate::export::Export;
use crate::fraction::number;
use crate::names::{Names, comment};
use crate::schedule::{FairRuns, LISTED_NODES};

/// The most cases into which one step predicate is split.
const MAX_CASES: u64 = 2000;

#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Less,
    AtMost,
}

fn joined(parts: Vec<String>, operator: &str, neutral: &str) -> String {
    let mut parts: Vec<_> = parts.into_iter().filter(|part| part != neutral).collect();
    match parts.len() {
        0 => neutral.to_owned(),
        1 => parts.remove(0),
        _ => format!("({})", parts.join(operator)),
    }
}

/// Constants are folded away here and in [`all`], since Storm refuses a formula such as `true | true`.
fn any(parts: Vec<String>) -> String {
    if parts.iter().any(|part| part == "true") { "true".to_owned() } else { joined(parts, " | ", "false") }
}

fn all(parts: Vec<String>) -> String {
    if parts.iter().any(|part| part == "false") { "false".to_owned() } else { joined(parts, " & ", "true") }
}

fn not(formula: String) -> String {
    match formula.as_str() {
        "true" => "false".to_owned(),
        "false" => "true".to_owned(),
        _ => format!("(!{formula})"),
    }
}

fn contains(terms: &Terms, term: Term, wanted: fn(&Op) -> bool) -> bool {
    terms.below(&[term], |_| true).into_iter().any(|term| wanted(terms.op(term)))
}

fn is_quantity(op: &Op) -> bool {
    matches!(op, Op::Test(test) if !test.quantities().is_empty())
}

fn is_about_the_step(op: &Op) -> bool {
    match op {
        Op::Next(_) | Op::Moved(..) => true,
        Op::Constant(_)
        | Op::Digit(_)
        | Op::Sum(..)
        | Op::Binary(..)
        | Op::Overflows(..)
        | Op::Not(_)
        | Op::And(_)
        | Op::If(..)
        | Op::Table(..)
        | Op::Test(_)
        | Op::Stable(_)
        | Op::Faults(_) => false,
    }
}

impl Export<'_> {
    /// The text of the properties file.
    pub(crate) fn properties(&mut self) -> Expressed<(String, Vec<Omitted>)> {
        let mut queries = Vec::new();
        let mut omitted = Vec::new();
        let fails =
            self.printer.terms.or([self.fails].into_iter().chain(self.ground.starts.map(|starts| starts.fails)));
        let mut failures = vec![self.printer.label(fails)?];
        for (source, property) in self.instance.protocol.properties.iter().zip(&self.ground.properties) {
            let mut translate = || {
                let cases = property.cases.iter().map(|case| self.violation(case.form)).collect::<Expressed<_>>()?;
                let sound = self.printer.terms.not(property.step_fails);
                Ok((any(cases), [self.state(property.fails)?, self.violation(Form::Step(sound))?]))
            };
            match translate() {
                Ok((violation, fails)) => {
                    queries.push((source.name.as_str(), source.text.as_str(), violation));
                    failures.extend(fails);
                }
                Err(reason) => omitted.push(Omitted { property: source.name.clone(), reason }),
            }
        }
        queries.push(("no_failure", "no reachable configuration triggers an error in the model", any(failures)));

        // Violations are counted in configurations. With counters or flags, one configuration is many PRISM
        // states. If every configuration is a start, each is still exactly one initial state, so those are counted.
        let counts = "Each count is of the violations, so 0 means that the property holds.";
        let (filter, states, meaning) = match (self.has_memory(), self.ground.starts) {
            (false, _) => ("count", "true", counts),
            (true, None) => ("count", "\"init\"", counts),
            (true, Some(_)) => ("exists", "true", "Each asks for a violation, so false means that the property holds."),
        };
        let mut text = comment(meaning);
        let mut names = self.printer.quoted_names.clone();
        for (name, source, violation) in queries {
            text +=
                &format!("{}\"{}\": filter({filter}, {violation}, {states});\n", comment(source), names.fresh(name));
        }
        text += &self.times(&mut names);
        text.extend(omitted.iter().map(|omitted| comment(&omitted.to_string())));
        Ok((text, omitted))
    }

    fn times(&self, names: &mut Names) -> String {
        if self.ground.legitimate.is_none() || !self.fairness_constraints().is_empty() {
            return String::new();
        }
        let worst = if self.schedule.fairness.is_random() { "" } else { "max" };
        let query = |cost: &&str| {
            let name = names.fresh(&format!("stabilization_{cost}"));
            format!("\"{name}\": filter(max, R{{\"{cost}\"}}{worst}=? [F \"legitimate\"], \"init\");\n")
        };
        let costs: &[&str] = if self.schedule.knows_movers { &["steps", "moves"] } else { &["steps"] };
        comment("The stabilization time") + &costs.iter().map(query).collect::<String>()
    }

    fn violation(&mut self, form: Form) -> Expressed<String> {
        let has_counters = !self.schedule.counters.is_empty();
        // A quantity, and the wait after a premise of `leads to`, start with the counters of `bounded:K` at zero.
        // In the export only the initial states are sure to have them at zero.
        let restarts = match form {
            Form::Always(p) => self.ground.starts.is_some() && contains(&self.printer.terms, p, is_quantity),
            Form::Step(p) | Form::Converges(p) => contains(&self.printer.terms, p, is_quantity),
            Form::LeadsTo(_, q) => self.ground.starts.is_some() || contains(&self.printer.terms, q, is_quantity),
            Form::EventuallyAlways(_) => false,
        };
        if has_counters && restarts {
            return refuse("a quantity or `leads to` that restarts the counters of `bounded:K` in mid-run");
        }
        Ok(match form {
            Form::Always(p) => {
                let broken = self.printer.terms.not(p);
                self.state(broken)?
            }
            Form::Step(r) => {
                let live = self.printer.terms.not(self.terminal);
                all(vec![self.printer.label(live)?, self.violating_step(r, &mut 0)?])
            }
            Form::Converges(p) => all(vec!["\"init\"".to_owned(), self.can_avoid(p)?]),
            Form::LeadsTo(p, q) => all(vec![self.state(p)?, self.can_avoid(q)?]),
            Form::EventuallyAlways(_) => return refuse("`eventually always`"),
        })
    }

    /// What weak or strong fairness must not starve: each node, and each fair group of rules at each node.
    fn fairness_constraints(&self) -> Vec<(usize, Option<FairGroup>)> {
        let groups = self.instance.protocol.fair_groups();
        let mut constraints = Vec::new();
        for node in (0..self.ground.nodes.len()).filter(|_| self.schedule.fair_runs.is_some()) {
            if !self.schedule.moves_all {
                constraints.push((node, None));
            }
            constraints.extend(groups.iter().map(|&group| (node, Some(group))));
        }
        constraints
    }

    /// The formula for: some allowed scheduler avoids the target with positive probability.
    fn can_avoid(&mut self, target: Term) -> Expressed<String> {
        let is_constant = self.printer.terms.value(target).is_some();
        let target = self.state(target)?;
        let constraints = self.fairness_constraints();
        // Storm's LTL takes no constants. Some scheduler is always fair, so these need no fairness.
        let Some(fair_runs) = self.schedule.fair_runs.filter(|_| !constraints.is_empty() && !is_constant) else {
            return Ok(format!("(!P>=1 [F {target}])"));
        };
        self.need_movers("weak or strong fairness")?;
        let mut run = vec![format!("(G !{target})")];
        for (node, group) in constraints {
            let ground = &self.ground.nodes[node];
            let enabled = match group {
                Some(group) => {
                    let choices = ground.choices.iter().filter(|choice| group.has_one_of(&choice.rules));
                    self.printer.terms.or(choices.map(|choice| choice.guard))
                }
                None => ground.enabled,
            };
            if enabled == Term::FALSE {
                continue;
            }
            let rules = group.map_or(vec![None], |group| group.rules().map(Some).collect());
            let ran: Vec<_> = rules.into_iter().map(|rule| self.printer.terms.make(Op::Moved(node, rule))).collect();
            let moved = self.printer.terms.or(ran);
            let enabled = self.printer.label(enabled)?;
            let moved = self.printer.label(moved)?;
            run.push(match fair_runs {
                _ if enabled == "true" => format!("(G (F {moved}))"),
                FairRuns::Weak => format!("(G (F (!{enabled} | {moved})))"),
                FairRuns::Strong => format!("((F (G !{enabled})) | (G (F {moved})))"),
            });
        }
        Ok(format!("(!P<=0 [{}])", all(run)))
    }

    fn need_movers(&self, what: &str) -> Expressed<()> {
        if self.schedule.knows_movers {
            return Ok(());
        }
        refuse(format!("{what} under the distributed scheduler on over {LISTED_NODES} nodes"))
    }

    /// The formula for: some step makes `predicate` false. `X` sees only the next state, so what the predicate reads of
    /// the present one is split into cases.
    fn violating_step(&mut self, predicate: Term, cases: &mut u64) -> Expressed<String> {
        let terms = &mut self.printer.terms;
        if let Op::And(parts) = terms.op(predicate).clone() {
            return parts.iter().map(|&part| self.violating_step(part, cases)).collect::<Expressed<_>>().map(any);
        }
        if !contains(terms, predicate, is_about_the_step) {
            let broken = terms.not(predicate);
            return self.state(broken);
        }
        let Some((whole, present)) = present_part(terms, predicate) else {
            if contains(terms, predicate, |op| matches!(op, Op::Moved(..))) {
                self.need_movers("`moved`")?;
            }
            let after = substitute(&mut self.printer.terms, predicate, |terms, term| match terms.op(term) {
                Op::Next(inner) => Some(*inner),
                _ => None,
            });
            // Rounding can keep a sum of probabilities from reaching 1, but cannot move it off 0.
            return Ok(format!("(!P<=0 [X !{}])", self.printer.label(after)?));
        };
        let bounds = terms.bounds(present);
        *cases = cases.saturating_add(bounds.size());
        if *cases > MAX_CASES {
            return refuse(format!("a step predicate that relates two configurations in over {MAX_CASES} cases"));
        }
        let mut violations = Vec::new();
        for value in bounds.low..=bounds.high {
            let terms = &mut self.printer.terms;
            let constant = terms.constant(value);
            let is_case = terms.equals(present, value);
            let rest = match terms.op(whole) {
                Op::Sum(..) => terms.sum(value, [(whole, 1), (present, -1)]),
                op => terms.rebuild(&op.clone(), |operand| if operand == present { constant } else { operand }),
            };
            let replacement =
                |_: &Terms, term| if term == whole { Some(rest) } else { (term == present).then_some(constant) };
            let narrowed = substitute(terms, predicate, replacement);
            if narrowed != Term::TRUE {
                violations.push(all(vec![self.state(is_case)?, self.violating_step(narrowed, cases)?]));
            }
        }
        Ok(any(violations))
    }

    /// A predicate over one configuration.
    fn state(&mut self, term: Term) -> Expressed<String> {
        if !contains(&self.printer.terms, term, is_quantity) {
            return self.printer.label(term);
        }
        match self.printer.terms.op(term).clone() {
            Op::Not(a) => self.state(a).map(not),
            Op::And(parts) => parts.iter().map(|&part| self.state(part)).collect::<Expressed<_>>().map(all),
            Op::If(c, a, b) => {
                let c = self.state(c)?;
                let a = self.state(a)?;
                let b = self.state(b)?;
                Ok(any(vec![all(vec![c.clone(), a]), all(vec![not(c), b])]))
            }
            Op::Test(test) => self.comparison(&test),
            _ => refuse("arithmetic on a comparison of quantities"),
        }
    }

    fn comparison(&mut self, test: &Test) -> Expressed<String> {
        if test.quantities().iter().any(|&index| matches!(self.ground.quantities[index], Quantity::Most(..))) {
            return refuse("`most`");
        }
        let (comparison, quantity, bound, flipped) = match test {
            Test::Compare(comparison, Real::Quantity(quantity), Real::Constant(bound)) => {
                (comparison, quantity, bound, false)
            }
            Test::Compare(comparison, Real::Constant(bound), Real::Quantity(quantity)) => {
                (comparison, quantity, bound, true)
            }
            _ => return refuse("a quantity, unless it is compared with a constant"),
        };
        let quantity = self.ground.quantities[*quantity];
        let below = self.below(quantity, bound, Relation::Less)?;
        let at_most = self.below(quantity, bound, Relation::AtMost)?;
        Ok(match (comparison, flipped) {
            (Comparison::Less, false) => below,
            (Comparison::LessOrEqual, false) => at_most,
            (Comparison::Less, true) => not(at_most),
            (Comparison::LessOrEqual, true) => not(below),
            (Comparison::Equal, _) => all(vec![at_most, not(below)]),
            (Comparison::NotEqual, _) => any(vec![not(at_most), below]),
        })
    }

    /// In PRISM a bound must hold for every scheduler, so `R<c` is about the maximum and `P>c` the minimum.
    fn below(&mut self, quantity: Quantity, bound: &Extended, relation: Relation) -> Expressed<String> {
        let strictly = relation == Relation::Less;
        let Goal::Configuration(goal) = quantity.goal() else { return refuse("a quantity whose goal is a step") };
        let goal = self.printer.label(goal)?;
        let cost = match quantity.cost() {
            Cost::Steps => "steps",
            Cost::Moves => self.need_movers("`moves`").map(|()| "moves")?,
            Cost::Rounds => return refuse("`rounds`"),
            Cost::Count(_) => return refuse("`count` as a cost"),
        };
        Ok(match (quantity, bound) {
            (_, Extended::Finite(bound)) if *bound < RBig::ZERO => "false".to_owned(),
            (Quantity::Chance(_, steps), Extended::Finite(bound)) if *bound <= RBig::ONE => {
                format!("(!P{}{} [F<={steps} {goal}])", if strictly { ">=" } else { ">" }, number(bound))
            }
            (Quantity::Chance(..), _) => "true".to_owned(),
            _ if !self.fairness_constraints().is_empty() => return refuse("`expected` under weak or strong fairness"),
            (_, Extended::Infinite) if strictly => format!("(P>=1 [F {goal}])"),
            (_, Extended::Infinite) => "true".to_owned(),
            (_, Extended::Finite(bound)) => {
                format!("(R{{\"{cost}\"}}{}{} [F {goal}])", if strictly { "<" } else { "<=" }, number(bound))
            }
        })
    }
}

/// Finds a term that reads both the state before the step and the step itself, as `next(x) <= x` does.
/// Gives that term, and the part of it that reads only the state before.
fn present_part(terms: &mut Terms, root: Term) -> Option<(Term, Term)> {
    let mut stepping = std::collections::HashSet::new();
    let mut found = None;
    for term in terms.below(&[root], |term| !is_about_the_step(terms.op(term))) {
        let op = terms.op(term);
        let mut present = Vec::new();
        let mut steps = is_about_the_step(op);
        if !steps {
            op.for_each_operand(|operand| match stepping.contains(&operand) {
                true => steps = true,
                false => present.extend(terms.value(operand).is_none().then_some(operand)),
            });
        }
        if steps {
            stepping.insert(term);
            // The outermost comes last, and is the likeliest to settle the predicate.
            found = (!present.is_empty()).then_some((term, present)).or(found);
        }
    }
    let (whole, present) = found?;
    Some(match terms.op(whole).clone() {
        Op::Sum(_, parts) => (whole, terms.sum(0, parts.iter().copied().filter(|part| present.contains(&part.0)))),
        _ => (whole, present[0]),
    })
}

/// Replaces terms outside `next`.
fn substitute(terms: &mut Terms, root: Term, replacement: impl Fn(&Terms, Term) -> Option<Term>) -> Term {
    let mut new = HashMap::new();
    for term in terms.below(&[root], |term| !is_about_the_step(terms.op(term))) {
        let op = terms.op(term).clone();
        let kept = is_about_the_step(&op).then_some(term);
        let rebuilt = replacement(terms, term).or(kept).unwrap_or_else(|| terms.rebuild(&op, |operand| new[&operand]));
        new.insert(term, rebuilt);
    }
    new[&root]
}
