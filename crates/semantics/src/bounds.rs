//! The counters of `bounded:K`.

use stabcheck_lang::Fairness;
use stabcheck_verdict::{Budget, Move, ResourceLimit};

/// `counters[p][q]` is how often `q` has moved while `p` waited.
pub type Counters = Vec<Vec<u32>>;

/// All zero under `bounded:K`, and absent under any other fairness.
pub fn zero(fairness: Fairness, nodes: usize, budget: &Budget) -> Result<Option<Counters>, ResourceLimit> {
    if fairness.bound().is_none() {
        return Ok(None);
    }
    // A step holds the counters from before it and from after it.
    budget.afford((2 * size_of::<u32>() * nodes * nodes) as u128)?;
    Ok(Some(vec![vec![0; nodes]; nodes]))
}

fn waits(node: usize, moves: &[Move]) -> bool {
    moves.iter().all(|made| made.node != node)
}

/// A waiting node, and a mover that has overtaken it as often as the bound allows.
pub fn breach(fairness: Fairness, counters: &Counters, moves: &[Move]) -> Option<(usize, usize)> {
    let bound = fairness.bound()?;
    // A node that is not enabled has only zeros, and the bound is at least 1.
    let waiting = (0..counters.len()).filter(|&node| waits(node, moves));
    waiting.flat_map(|p| moves.iter().map(move |made| (p, made.node))).find(|&(p, q)| counters[p][q] >= bound)
}

/// The counters after a step, given who is enabled both before and after it.
pub fn after(counters: &Counters, moves: &[Move], stays_enabled: impl Fn(usize) -> bool) -> Counters {
    let mut counters = counters.clone();
    for (node, row) in counters.iter_mut().enumerate() {
        if waits(node, moves) && stays_enabled(node) {
            moves.iter().for_each(|made| row[made.node] = row[made.node].saturating_add(1));
        } else {
            row.fill(0);
        }
    }
    counters
}
