//! One way to put a question to each engine.

use std::fmt;

use stabcheck_lang::{Fairness, Instance, Scheduler};
use stabcheck_reference as reference;
use stabcheck_search::{self as engine, Tuning};
use stabcheck_verdict::{Budget, Checked, Finding, Measured, Measurement, NoAnswer, Task, Value};

#[derive(Clone, Copy, Debug)]
pub enum Engine<'a> {
    Reference,
    Reduced,
    Unreduced,
    /// With tiny thresholds, on several threads.
    #[allow(dead_code, reason = "not every test that shares this module uses it")]
    Shrunk {
        tuning: &'a Tuning,
        reduce: bool,
        witnesses: bool,
    },
}

impl fmt::Display for Engine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shrunk { reduce, witnesses, .. } => write!(f, "Shrunk, reduce = {reduce}, witnesses = {witnesses}"),
            Self::Reference | Self::Reduced | Self::Unreduced => write!(f, "{self:?}"),
        }
    }
}

/// The threads of the global pool are busy with other instances, and would not share one's work.
fn on_idle_threads<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    // A thread of its own waits for the pool, since a thread of another pool would take more work meanwhile.
    std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join().unwrap())
}

#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    pub instance: &'a Instance,
    pub scheduler: Scheduler,
    pub fairness: Fairness,
    pub memory: u64,
}

impl Question<'_> {
    pub fn task(self, by: Engine) -> Task {
        let reduce = matches!(by, Engine::Reduced | Engine::Shrunk { reduce: true, .. });
        let witnesses = !matches!(by, Engine::Shrunk { witnesses: false, .. });
        Task { scheduler: self.scheduler, fairness: self.fairness, reduce, witnesses }
    }

    pub fn check(self, by: Engine) -> Result<Checked, NoAnswer> {
        let task = &self.task(by);
        let budget = &Budget::with_memory(self.memory);
        match by {
            Engine::Reference => reference::check(self.instance, task, budget),
            Engine::Reduced | Engine::Unreduced => engine::check(self.instance, task, budget),
            Engine::Shrunk { tuning, .. } => {
                on_idle_threads(|| engine::check_tuned(self.instance, task, budget, tuning))
            }
        }
    }

    pub fn measure(self, by: Engine, measurement: &Measurement) -> Result<Measured, NoAnswer> {
        let task = &self.task(by);
        let budget = &Budget::with_memory(self.memory);
        match by {
            Engine::Reference => reference::measure(self.instance, task, measurement, budget),
            Engine::Reduced | Engine::Unreduced => engine::measure(self.instance, task, measurement, budget),
            Engine::Shrunk { tuning, .. } => {
                on_idle_threads(|| engine::measure_tuned(self.instance, task, measurement, budget, tuning))
            }
        }
    }

    /// Every violation must come with a counterexample that replays.
    pub fn replay(self, checked: &Checked) -> Result<(), String> {
        for (property, finding) in checked.findings.iter().enumerate() {
            let Finding::Violated { counterexample, .. } = finding else { continue };
            let name = &self.instance.protocol.properties[property].name;
            let counterexample = counterexample.as_ref().ok_or(format!("{name} has no counterexample"))?;
            let task = self.task(Engine::Reference);
            let budget = Budget::with_memory(1 << 31);
            if let Err(why) = reference::replay(self.instance, &task, property, counterexample, &budget) {
                return Err(format!("{name} does not replay: {why:?}\n{:.3000}", format!("{counterexample:?}")));
            }
        }
        Ok(())
    }
}

/// Floats on either side of a value.
pub fn ends(value: &Value) -> (f64, f64) {
    match value {
        Value::Exact(value) => (value.to_f64().value(), value.to_f64().value()),
        Value::Between(low, high) => (*low, *high),
        Value::Infinite => (f64::INFINITY, f64::INFINITY),
    }
}
