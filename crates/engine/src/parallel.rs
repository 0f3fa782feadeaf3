//! Numbered tasks on the caller's thread pool.
//!
//! The work is cut up by its size and never by the number of threads, so no result depends on that.
//! Rayon is reached through one function, because it is compiled anew for each type of closure.

use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;

fn each_index(tasks: usize, task: &(dyn Fn(usize) + Sync)) {
    if tasks == 1 { task(0) } else { (0..tasks).into_par_iter().for_each(task) }
}

/// Runs the task on each item, and gives the results in order.
pub fn map<T: Send, R: Send>(items: impl IntoIterator<Item = T>, task: impl Fn(T) -> R + Sync) -> Vec<R> {
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    each_index(slots.len(), &|index| {
        let mut slot = slots[index].lock().expect("each slot has one task");
        slot.1 = slot.0.take().map(&task);
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1).collect()
}

/// Consecutive parts of a range. Each has `size` numbers, but the last may have fewer.
pub fn parts(whole: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    whole.clone().step_by(size).map(move |first| first..whole.end.min(first + size))
}

/// Has the task fill each part of `size` values. It is told where the part starts.
pub fn fill(values: &mut [f64], size: usize, task: &(dyn Fn(usize, &mut [f64]) + Sync)) {
    map(values.chunks_mut(size).enumerate(), |(index, part)| task(index * size, part));
}
