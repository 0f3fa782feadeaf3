//! Seeded random protocols, under every scheduler and fairness.

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use stabcheck_generate::{case_within, data_case, faulty_case};
use stabcheck_lang::{Fairness, Instance, Request, Scheduler};
use stabcheck_stairs::{Cache, Conclusion, Standing};
use stabcheck_verdict::{Budget, Finding, Task};

use crate::layered::{self, Dice};
use crate::{instance, prove, task};

const FAIRNESS: [Fairness; 6] =
    [Fairness::Unfair, Fairness::Weak, Fairness::Bounded(1), Fairness::Random, Fairness::Strong, Fairness::Bounded(2)];

fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("STABCHECK_SEEDS") else { return usual };
    let number = |text: &str| text.parse::<u64>().expect("a seed, or a range such as 0..100");
    text.split_once("..").map_or_else(|| number(&text)..number(&text) + 1, |(from, to)| number(from)..number(to))
}

/// Any 24 seeds in a row have every scheduler with every fairness.
fn scheduling(instance: &Instance, seed: u64) -> Task {
    let scheduler = Scheduler::ALL[seed as usize % Scheduler::ALL.len()];
    let fairness = FAIRNESS[seed as usize / Scheduler::ALL.len() % FAIRNESS.len()];
    task(if instance.protocol.has_shared_variable() { Scheduler::Central } else { scheduler }, fairness)
}

/// For each kind of question, how many the stairs answered, and how many there were.
#[derive(Debug, Default)]
struct Tally(BTreeMap<String, (usize, usize)>);

impl Tally {
    fn add(&mut self, kind: &str, is_answered: bool) {
        let (answered, all) = self.0.entry(kind.to_owned()).or_default();
        *answered += usize::from(is_answered);
        *all += 1;
    }

    fn assert_share(&self, kind: &str, percent: usize) {
        let (answered, all) = self.0.get(kind).copied().unwrap_or_default();
        assert!(all > 0 && 100 * answered >= percent * all, "{kind}: only {answered} of {all} in {self:#?}");
    }

    /// A third of the properties that hold are given as lemmas. The stairs may not contradict the reference on the
    /// others.
    fn compare(&mut self, instance: &Instance, seed: u64, cache: &Cache) {
        let task = scheduling(instance, seed);
        let unwitnessed = Task { witnesses: false, ..task };
        let Ok(expected) = stabcheck_reference::check(instance, &unwitnessed, &Budget::with_memory(16 << 20)) else {
            return;
        };
        let mut dice = Dice::new(!seed);
        let status = |finding: &Finding| match finding {
            Finding::Holds if dice.below(3) == 0 => Standing::Holds,
            Finding::Holds | Finding::Violated { .. } => Standing::Wanted,
            Finding::Undecided(_) => Standing::Ignored,
        };
        let statuses = Vec::from_iter(expected.findings.iter().map(status));
        for (property, conclusion) in prove(instance, &task, &statuses, cache).iter().enumerate() {
            let Some(Conclusion { finding, outline }) = conclusion else { continue };
            let holds = expected.findings[property] == Finding::Holds;
            let is_decided = !matches!(finding, Finding::Undecided(_));
            assert!(!is_decided || holds == (*finding == Finding::Holds), "property {property}: {conclusion:#?}");

            let form = &instance.protocol.properties[property].form;
            let is_safety =
                matches!(form, stabcheck_lang::model::Form::Always(_) | stabcheck_lang::model::Form::Step(_));
            let stairs = outline.as_ref().map_or(&[][..], |outline| &outline.stairs);
            let is_by_slices = is_decided && stairs.iter().all(|stair| !stair.fact.contains("by a search"));
            match (is_safety, holds) {
                (true, true) => self.add("safety holds", is_decided),
                (true, false) => {}
                (false, false) => self.add("liveness fails", is_decided),
                (false, true) => {
                    self.add("liveness holds", is_by_slices);
                    self.add(&task.scheduler.to_string(), is_by_slices);
                    self.add(&task.fairness.to_string(), is_by_slices);
                    let variables = instance.protocol.variables.len();
                    let hides = !stairs.is_empty() && stairs.iter().all(|stair| stair.variables.len() < variables);
                    self.add("every slice hides a variable", is_by_slices && hides);
                    self.add("several stairs", is_by_slices && stairs.len() > 1);
                }
            }
        }
    }
}

/// `case` gives a seed's instance, and its text.
fn compare_all(usual: Range<u64>, case: impl Fn(u64) -> (Instance, String)) -> Tally {
    // One cache for all, so that an answer shared between different slices would show.
    let cache = Cache::default();
    let mut tally = Tally::default();
    for seed in seeds(usual) {
        let (instance, text) = case(seed);
        let compared = catch_unwind(AssertUnwindSafe(|| tally.compare(&instance, seed, &cache)));
        assert!(compared.is_ok(), "that was seed {seed}, {:?}:\n{text}", scheduling(&instance, seed));
    }
    println!("{tally:?}");
    tally
}

fn generated(case: stabcheck_generate::Case) -> (Instance, String) {
    (case.instance(), case.to_string())
}

#[test]
fn layered_protocols_agree_with_the_reference() {
    let tally = compare_all(0..360, |seed| {
        let layered::Layered { main, parts, graph } = layered::protocol(seed);
        let texts = Vec::from_iter(parts.iter().chain([&main]).map(|source| &source.text[..]));
        (instance(&Request::new(main.clone()), &parts, graph), format!("on {graph}\n{}", texts.join("\n")))
    });
    for scheduler in Scheduler::ALL {
        tally.assert_share(&scheduler.to_string(), 80);
    }
    for fairness in FAIRNESS {
        tally.assert_share(&fairness.to_string(), 80);
    }
    tally.assert_share("every slice hides a variable", 30);
    tally.assert_share("several stairs", 30);
    tally.assert_share("safety holds", 80);
    tally.assert_share("liveness fails", 80);
}

#[test]
fn protocols_of_every_construct_agree_with_the_reference() {
    let tally = compare_all(0..192, |seed| generated(case_within(seed, 500)));
    tally.assert_share("liveness holds", 70);
    tally.assert_share("safety holds", 70);
    tally.assert_share("liveness fails", 70);
}

#[test]
fn protocols_under_faults_agree_with_the_reference() {
    compare_all(0..96, |seed| generated(faulty_case(seed, 300))).assert_share("liveness holds", 50);
}

#[test]
fn protocols_with_collections_and_inputs_agree_with_the_reference() {
    compare_all(0..48, |seed| generated(data_case(seed, 300))).assert_share("liveness holds", 50);
}
