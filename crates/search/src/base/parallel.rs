//! Tasks on the caller's thread pool.
//!
//! They reach rayon through one function that is not generic, because rayon is compiled anew for each closure.

use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;

/// Does the task with a number, and gives `None` to stop the others.
type Worker<'a> = Box<dyn FnMut(usize) -> Option<()> + 'a>;

fn run<'a>(tasks: usize, new_worker: &(dyn Fn() -> Worker<'a> + Sync)) {
    if tasks == 1 {
        new_worker()(0);
    } else {
        (0..tasks).into_par_iter().try_for_each_init(new_worker, |worker, task| worker(task));
    }
}

/// Consecutive parts of a range. Each has `size` numbers, but the last may have fewer.
pub fn parts(whole: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    whole.clone().step_by(size).map(move |first| first..whole.end.min(first + size))
}

/// Runs a task on each of the [`parts`] of `0..count`, until one fails. `new_task` is called for a stretch
/// of parts, so the task that it gives can keep buffers from one part to the next.
pub fn try_each<E: Send, Task: FnMut(Range<usize>) -> Result<(), E>>(
    count: usize,
    size: usize,
    new_task: impl Fn() -> Task + Sync,
) -> Result<(), E> {
    let error = Mutex::new(None);
    run(count.div_ceil(size), &|| {
        let mut task = new_task();
        let error = &error;
        Box::new(move |index| {
            let result = task(index * size..count.min((index + 1) * size));
            result.map_err(|failure| *error.lock().expect("no task panicked") = Some(failure)).ok()
        })
    });
    error.into_inner().expect("no task panicked").map_or(Ok(()), Err)
}

/// Runs the task on each item, and gives the results in order.
pub fn map<T: Send, R: Send>(items: impl IntoIterator<Item = T>, task: impl Fn(T) -> R + Sync) -> Vec<R> {
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    run(slots.len(), &|| {
        Box::new(|index| {
            let mut slot = slots[index].lock().expect("each slot has one task");
            slot.1 = slot.0.take().map(&task);
            Some(())
        })
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().expect("no task panicked").1).collect()
}

/// Has the task fill each part of `size` values. It is told where the part starts.
pub fn fill<T: Send>(values: &mut [T], size: usize, task: &(dyn Fn(usize, &mut [T]) + Sync)) {
    map(values.chunks_mut(size).enumerate(), |(index, part)| task(index * size, part));
}
