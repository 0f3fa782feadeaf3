//! What the instances of a sweep share: the answers about equal slices, and the order of the stairs.

use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hashbrown::HashMap;
use stabcheck_lang::model::VariableId;
use stabcheck_sat::meter::{Limited, Meter};

use crate::slice::{Breach, Monitor, Recurrence, Recurrent, Slice};

/// Past this size a table of answers starts afresh. A sweep takes similar instances together, so little is lost.
const MOST_BYTES: usize = 32 << 20;

/// It may serve any instances of any protocols, on any number of threads. A key is a slice's whole content.
#[derive(Default)]
pub struct Cache {
    recurrences: Mutex<Answers<(Slice, Recurrence), Arc<Recurrent>>>,
    monitors: Mutex<Answers<(Slice, Monitor), Option<Breach>>>,
    plans: Mutex<HashMap<String, Vec<PlannedStair>>>,
}

/// A stair that helped on some network. It is only ever a guess at which slice to try.
#[derive(Clone)]
pub(crate) struct PlannedStair {
    /// The name of what it was to prove. A layer by itself has none.
    pub subject: Option<String>,
    /// Those that it kept at every node.
    pub groups: Vec<Vec<VariableId>>,
    pub price: u64,
}

struct Answers<K, V> {
    known: HashMap<K, V>,
    bytes: usize,
}

impl<K, V> Default for Answers<K, V> {
    fn default() -> Self {
        Self { known: HashMap::new(), bytes: 0 }
    }
}

impl<K: Hash + Eq, V> Answers<K, V> {
    fn insert(&mut self, question: K, answer: V, bytes: usize) {
        if self.bytes + bytes > MOST_BYTES {
            *self = Self::default();
        }
        if bytes <= MOST_BYTES {
            self.bytes += bytes;
            self.known.insert(question, answer);
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Cache {
    pub(crate) fn recurrent(&self, slice: Slice, question: Recurrence, meter: &Meter<'_>) -> Limited<Arc<Recurrent>> {
        let bytes = slice.bytes() + question.bytes();
        meter.spend(bytes)?;
        let key = (slice, question);
        if let Some(answer) = lock(&self.recurrences).known.get(&key) {
            return Ok(answer.clone());
        }
        let answer = Arc::new(key.1.answer(&key.0, meter)?);
        lock(&self.recurrences).insert(key, answer.clone(), bytes + answer.bytes());
        Ok(answer)
    }

    pub(crate) fn breach(&self, slice: Slice, question: Monitor, meter: &Meter<'_>) -> Limited<Option<Breach>> {
        let bytes = slice.bytes() + question.forbidden.bytes();
        meter.spend(bytes)?;
        let key = (slice, question);
        if let Some(answer) = lock(&self.monitors).known.get(&key) {
            return Ok(answer.clone());
        }
        let answer = key.1.answer(&key.0, meter)?;
        lock(&self.monitors).insert(key, answer.clone(), bytes);
        Ok(answer)
    }

    /// How many different slices it holds answers about.
    pub fn slices(&self) -> usize {
        lock(&self.recurrences).known.len() + lock(&self.monitors).known.len()
    }

    pub(crate) fn plan(&self, purpose: &str) -> Vec<PlannedStair> {
        lock(&self.plans).get(purpose).cloned().unwrap_or_default()
    }

    /// The plan of the largest proof stays, since on a small network any plan will do.
    pub(crate) fn offer_plan(&self, purpose: &str, plan: Vec<PlannedStair>) {
        let largest = |plan: &[PlannedStair]| plan.iter().map(|stair| stair.price).max();
        let mut plans = lock(&self.plans);
        let kept = plans.entry_ref(purpose).or_default();
        if largest(&plan) >= largest(kept) {
            *kept = plan;
        }
    }
}
