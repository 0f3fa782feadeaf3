//! The engine, with and without its reductions, against the reference interpreter, on random protocols.
//!
//! These instances are too small for the engine's methods for large ones, so most runs have their
//! thresholds shrunk, and the test asserts that each of those methods ran.
//!
//! | Variable | Meaning | Default |
//! |---|---|---|
//! | `STABCHECK_SEEDS` | `17` or `100..5000` | `0..150` |
//! | `STABCHECK_SIZE` | about the most configurations | 2000 |
//! | `STABCHECK_TASKS` | pairs of a scheduler and a fairness for each seed; 24 is all | 2 |

mod engines;

use std::fmt::Debug;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use engines::{Engine, Question, ends};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use rayon::prelude::*;
use stabcheck_generate::{Case, case_within, data_case, faulty_case};
use stabcheck_ground::{Real, unroll};
use stabcheck_lang::model::Form;
use stabcheck_lang::{Fairness, Instance, Scheduler};
use stabcheck_reference::{Interpreter, confirm_run, cost_of_run, diagnose};
use stabcheck_search::{FastPath, Tuning};
use stabcheck_verdict::{
    Bin, Budget, Checked, Finding, Measured, Measurement, NoAnswer, Reason, ResourceLimit, Run, SearchLimit, Unit,
    Value,
};

const FAIRNESS: [Fairness; 6] =
    [Fairness::Unfair, Fairness::Weak, Fairness::Bounded(1), Fairness::Random, Fairness::Strong, Fairness::Bounded(2)];
const UNITS: [Unit; 3] = [Unit::Steps, Unit::Moves, Unit::Rounds];
/// How many different sets of shrunken thresholds the questions share.
const TUNINGS: u64 = 64;
const USUAL_SEEDS: u64 = 150;
/// What the reference checker may use, which keeps the test quick.
const MEMORY: u64 = 64 << 20;

/// The causes for which a question may go unanswered. Any other is a failure of the test.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Excuse {
    /// The reference checker, which stores every step, needs more than [`MEMORY`] on an instance that is not small.
    ReferenceMemory,
    /// A value equals the number that it is compared with, and the fractions that would show it grow too long.
    LongFractions,
}

/// Why the two sides had no answers to compare, if they had none; or how they differ.
type Compared = Result<Option<Excuse>, String>;

/// The random choices about one seed's protocol.
struct Dice(ChaCha8Rng);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    fn flip(&mut self) -> bool {
        self.below(2) == 1
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    fn take<T>(&mut self, items: &mut Vec<T>) -> T {
        items.swap_remove(self.below(items.len()))
    }
}

/// Whether the reference checker must manage within [`MEMORY`]. The steps out of a configuration grow
/// exponentially with the nodes that can move together, and so do the counters of `bounded:K`.
fn is_small(question: Question) -> bool {
    let nodes = question.instance.network.nodes() as u32;
    let steps = if question.scheduler.moves_several() { 6u64.pow(nodes) } else { 4 * u64::from(nodes) };
    let counters = question.fairness.bound().map_or(1, |bound| u64::from(2 * bound + 1).pow(nodes));
    question.instance.configurations() * steps * counters <= 50_000u32.into()
}

fn excuse(question: Question, by: Engine, stopped: &ResourceLimit) -> Compared {
    match stopped {
        ResourceLimit::Memory { .. } if matches!(by, Engine::Reference) && !is_small(question) => {
            Ok(Some(Excuse::ReferenceMemory))
        }
        ResourceLimit::GaveUp(Reason::Search(SearchLimit::LongFractions))
            if question.instance.configurations() > 100u8.into() =>
        {
            Ok(Some(Excuse::LongFractions))
        }
        _ => Err(format!("undecided: {stopped:?}")),
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a number"))
}

fn seeds() -> Range<u64> {
    let text = std::env::var("STABCHECK_SEEDS").unwrap_or(format!("0..{USUAL_SEEDS}"));
    let number = |text: &str| text.parse::<u64>().expect("a seed, or a range such as 0..100");
    text.split_once("..").map_or_else(|| number(&text)..number(&text) + 1, |(from, to)| number(from)..number(to))
}

#[test]
fn verdicts_and_counts_agree() {
    let of_times = [FastPath::Elimination, FastPath::BatchedSweeps, FastPath::Symmetry];
    let paths = FastPath::ALL.into_iter().filter(|path| !of_times.contains(path));
    compare_all(case_within, paths.collect(), compare_verdicts);
}

#[test]
fn verdicts_agree_under_specifications_and_faults() {
    compare_all(small_faulty_case, vec![FastPath::FairnessOnDiagrams], compare_verdicts);
}

#[test]
fn times_agree_under_specifications_and_faults() {
    compare_all(small_faulty_case, Vec::new(), compare_times);
}

#[test]
fn verdicts_agree_on_collections_and_inputs() {
    compare_all(|seed, size| data_case(seed, size / 8), Vec::new(), compare_verdicts);
}

/// The reference checker is slow where a Byzantine node has many ways to move.
fn small_faulty_case(seed: u64, size: u64) -> Case {
    faulty_case(seed, size / 4)
}

fn compare_verdicts(question: Question, tunings: &[Tuning], dice: &mut Dice) -> Compared {
    let mut engines = two_engines(tunings, dice);
    // Where no counterexample is wanted, decision diagrams count the violations themselves.
    engines.push(Engine::Shrunk { tuning: dice.pick(tunings), reduce: dice.flip(), witnesses: false });
    both(question, &engines, |question, engine| question.check(engine), same_findings)
}

/// One with the reductions and one without, and one of the two with tiny thresholds.
fn two_engines<'a>(tunings: &'a [Tuning], dice: &mut Dice) -> Vec<Engine<'a>> {
    let reduce = dice.flip();
    let usual = if reduce { Engine::Unreduced } else { Engine::Reduced };
    vec![usual, Engine::Shrunk { tuning: dice.pick(tunings), reduce, witnesses: true }]
}

#[test]
fn times_agree() {
    compare_all(
        case_within,
        vec![FastPath::Elimination, FastPath::BatchedSweeps, FastPath::WideStates, FastPath::MemoEviction],
        compare_times,
    );
}

fn compare_times(question: Question, tunings: &[Tuning], dice: &mut Dice) -> Compared {
    let exact = dice.flip() && question.instance.configurations() <= 100u8.into();
    let measurement = Measurement { unit: *dice.pick(&UNITS), precision: 1e-6, exact };
    let same = |question: Question, _: Engine, found: &Measured, expected: &Measured| {
        same_times(question, &measurement, found, expected)
    };
    both(question, &two_engines(tunings, dice), |question, engine| question.measure(engine, &measurement), same)
        .map_err(|difference| format!("{measurement:?}: {difference}"))
}

/// Puts questions about each seed's protocol. Each of `paths` must run for some of them.
fn compare_all(
    case: fn(u64, u64) -> Case,
    paths: Vec<FastPath>,
    compare: fn(Question, &[Tuning], &mut Dice) -> Compared,
) {
    let tunings: Vec<Tuning> = (0..TUNINGS).map(Tuning::shrunk).collect();
    let cases = seeds().into_par_iter().map(|seed| case(seed, setting("STABCHECK_SIZE", 2_000)));
    let results: Vec<Compared> = cases.flat_map_iter(|case| compare_case(&case, &tunings, compare)).collect();
    let mut differences: Vec<&String> = results.iter().filter_map(|result| result.as_ref().err()).collect();
    differences.sort_by_key(|difference| difference.len());
    let excused: Vec<&Excuse> = results.iter().flatten().flatten().collect();
    println!("{} questions, {} differences, excused: {excused:?}", results.len(), differences.len());
    differences.iter().take(40).for_each(|difference| println!("{:.220}", difference.lines().next().unwrap_or("")));
    assert!(differences.is_empty(), "the shortest difference:\n{}", differences[0]);
    if seeds().count() as u64 >= USUAL_SEEDS {
        assert!(excused.len() <= results.len() / 8, "too many instances are too large to compare on");
        let taken: Vec<FastPath> = tunings.iter().flat_map(Tuning::taken).collect();
        let missed: Vec<&FastPath> = paths.iter().filter(|path| !taken.contains(path)).collect();
        assert!(missed.is_empty(), "the engine never ran {missed:?}");
    }
}

fn compare_case(
    case: &Case,
    tunings: &[Tuning],
    compare: fn(Question, &[Tuning], &mut Dice) -> Compared,
) -> Vec<Compared> {
    let instance = &case.instance();
    let mut dice = Dice(ChaCha8Rng::seed_from_u64(case.seed));
    // The generator draws from the first stream of the same seed.
    dice.0.set_stream(1);
    let mut tasks =
        Vec::from_iter(Scheduler::ALL.into_iter().flat_map(|scheduler| FAIRNESS.map(|fair| (scheduler, fair))));
    let mut results = Vec::new();
    for _ in 0..setting("STABCHECK_TASKS", 2) {
        let (scheduler, fairness) = dice.take(&mut tasks);
        let scheduler = if instance.protocol.has_shared_variable() { Scheduler::Central } else { scheduler };
        let question = Question { instance, scheduler, fairness, memory: MEMORY };
        let compared = catch_unwind(AssertUnwindSafe(|| compare(question, tunings, &mut dice)));
        results.push(compared.unwrap_or(Err("panicked".to_owned())).map_err(|difference| {
            let seed = case.seed;
            let size = instance.configurations();
            format!("STABCHECK_SEEDS={seed} ({size} configurations, {scheduler}, {fairness}): {difference}\n{case}")
        }));
    }
    results
}

/// Compares each engine's answer with the reference checker's.
fn both<T>(
    question: Question,
    engines: &[Engine],
    answer: impl Fn(Question, Engine) -> Result<T, NoAnswer>,
    same: impl Fn(Question, Engine, &T, &T) -> Compared,
) -> Compared {
    let expected = &answer(question, Engine::Reference);
    if let Err(NoAnswer::ResourceLimit(stopped)) = expected {
        return excuse(question, Engine::Reference, stopped).map_err(|why| format!("Reference: {why}"));
    }
    let explain = |no_answer: &NoAnswer| match no_answer {
        NoAnswer::ModelError(configuration) => {
            diagnose(question.instance, &question.task(Engine::Reference), configuration)
        }
        _ => None,
    };
    let compare = |engine| match (&answer(Question { memory: 1 << 31, ..question }, engine), expected) {
        (Ok(found), Ok(expected)) => same(question, engine, found, expected),
        (Err(NoAnswer::NoStart), Err(NoAnswer::NoStart)) => Ok(None),
        (Err(found @ NoAnswer::ModelError(_)), Err(NoAnswer::ModelError(_))) => {
            explain(found).map(|_| None).ok_or(format!("nothing explains {found:?}"))
        }
        (found, expected) => {
            let found = found.as_ref().err().map(|no_answer| (no_answer, explain(no_answer)));
            let expected = expected.as_ref().err().map(|no_answer| (no_answer, explain(no_answer)));
            Err(format!("halts with {found:?}, and the reference with {expected:?}"))
        }
    };
    engines.iter().try_fold(None, |excused, &engine| {
        compare(engine).map(|also| excused.or(also)).map_err(|difference| format!("{engine}: {difference}"))
    })
}

fn equal<T: PartialEq + Debug>(what: &str, found: T, expected: T) -> Result<(), String> {
    if found == expected { Ok(()) } else { Err(format!("{what} is {found:?}, and should be {expected:?}")) }
}

fn same_findings(question: Question, by: Engine, found: &Checked, expected: &Checked) -> Compared {
    let has_witnesses = question.task(by).witnesses;
    equal("the number of legitimate configurations", &found.legitimate, &expected.legitimate)?;
    equal("the number of findings", found.findings.len(), expected.findings.len())?;
    let mut excused = None;
    for (property, pair) in
        question.instance.protocol.properties.iter().zip(found.findings.iter().zip(&expected.findings))
    {
        // A run to a bad configuration or step must be a shortest one.
        let is_shortest = property.bindings.is_empty() && matches!(property.form, Form::Always(_) | Form::Step(_));
        let summary = |finding: &Finding| match finding {
            Finding::Violated { violations, counterexample } => {
                let steps =
                    counterexample.as_ref().filter(|_| is_shortest && has_witnesses).map(|found| found.run.steps.len());
                Some((violations.as_ref().unwrap().to_string(), steps))
            }
            _ => None,
        };
        match pair {
            (Finding::Undecided(stopped), _) => excused = excuse(question, Engine::Reduced, stopped)?,
            (_, Finding::Undecided(stopped)) => excused = excuse(question, Engine::Reference, stopped)?,
            (found, expected) => {
                equal(&format!("{} (violations, steps)", property.name), summary(found), summary(expected))?
            }
        }
    }
    if has_witnesses {
        question.replay(found)?;
    }
    Ok(excused)
}

fn same_times(question: Question, measurement: &Measurement, found: &Measured, expected: &Measured) -> Compared {
    same_value("the worst time", measurement, &found.worst, &expected.worst)?;
    same_value("the mean", measurement, &found.mean, &expected.mean)?;
    let is_rounded = measurement.exact || expected.longest_run.is_some();
    if is_rounded || !within_one(&found.histogram, &expected.histogram) {
        equal("the histogram", &found.histogram, &expected.histogram)?;
    }
    if let Some(run) = &found.longest_run {
        equal("the longest run's start", &run.start, &found.worst_start)?;
        let time = time_of(question, measurement.unit, run)?;
        equal("the longest run's time", (time as f64, time as f64), ends(&found.worst))?;
    } else if expected.longest_run.is_some() && !question.fairness.is_random() && !has_coins(question.instance) {
        return Err("there is no longest run".to_owned());
    }
    let start = Run { start: found.worst_start.clone(), steps: Vec::new() };
    confirm(question, &start).map(|()| None)
}

fn has_coins(instance: &Instance) -> bool {
    let ground = unroll(instance).expect("the engine has unrolled it");
    let choices = ground.nodes.iter().flat_map(|node| &node.choices);
    choices.flat_map(|choice| &choice.outcomes).any(|outcome| outcome.probability != Real::number(1))
}

fn same_value(what: &str, measurement: &Measurement, found: &Value, expected: &Value) -> Result<(), String> {
    let (low, high) = ends(found);
    let (least, most) = ends(expected);
    let is_interval = !measurement.exact && [found, expected].iter().any(|value| matches!(value, Value::Between(..)));
    if is_interval && low <= most && least <= high && high <= low * (1.0 + 1.001 * measurement.precision) {
        return Ok(());
    }
    equal(what, found, expected)
}

/// An interval around a half may be rounded either way.
fn within_one(found: &[Bin], expected: &[Bin]) -> bool {
    let times = |bins: &[Bin]| -> Vec<u64> {
        bins.iter()
            .flat_map(|bin| {
                vec![
                    bin.time.as_ref().and_then(|time| time.try_into().ok()).unwrap_or(u64::MAX);
                    usize::try_from(&bin.starts).unwrap()
                ]
            })
            .collect()
    };
    let found = times(found);
    let expected = times(expected);
    found.len() == expected.len() && found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 1)
}

fn confirm(question: Question, run: &Run) -> Result<(), String> {
    confirm_run(question.instance, &question.task(Engine::Reference), run, &Budget::with_memory(MEMORY))
        .map_err(|why| format!("the worst start or the longest run is not possible: {why:?}"))
}

/// Of a possible run that is legitimate at its end, and not before.
fn time_of(question: Question, unit: Unit, run: &Run) -> Result<u64, String> {
    confirm(question, run)?;
    let interpreter = Interpreter::new(question.instance).under(question.scheduler);
    let first = (0..=run.steps.len()).find(|&steps| interpreter.is_legitimate(run.after(steps)) == Some(true));
    equal("the first legitimate position of the longest run", first, Some(run.steps.len()))?;
    let task = question.task(Engine::Reference);
    cost_of_run(question.instance, &task, run, unit, &Budget::with_memory(MEMORY)).map_err(|why| format!("{why:?}"))
}
