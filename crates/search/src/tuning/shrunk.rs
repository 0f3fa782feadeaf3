//! Tiny thresholds, under which small instances take the paths of large ones.

use std::sync::Arc;

use super::thresholds::Tuning;
use crate::base::hash;

/// Picks among the values of one setting, apart from every other setting.
struct Picker {
    seed: u64,
    throws: u64,
}

impl Picker {
    fn pick<T: Copy>(&mut self, values: &[T]) -> T {
        self.throws += 1;
        values[hash::of_words(&[self.seed, self.throws]) as usize % values.len()]
    }
}

impl Tuning {
    /// Some thresholds would hide another path if they were always tiny, so the seed says whether those are.
    pub fn shrunk(seed: u64) -> Self {
        let usual = Self::default();
        let mut dice = Picker { seed, throws: 0 };
        Self {
            block_states: dice.pick(&[4, 12]),
            blocks_per_run: 1,
            slow_pass_ratio: dice.pick(&[0, usual.slow_pass_ratio]),
            slow_passes: 1,
            passes_in_memory_order: 1,
            quotient_table: dice.pick(&[8, usual.quotient_table]),
            predicate_table: 2,
            word_bits: dice.pick(&[3, usual.word_bits]),
            direct_memo_keys: 4,
            memo_outcomes: 16,
            parallel_batch: 2,
            witness_steps: 0,
            iterations: 1,
            equations_per_task: 2,
            equations_per_batch: 3,
            fewest_batches: dice.pick(&[2, usize::MAX]),
            survey_states: dice.pick(&[0, usual.survey_states, usual.survey_states]),
            aloof_nodes: 1,
            cost_of_a_mask: dice.pick(&[0.0, 0.5, f64::INFINITY]),
            diagram_states: dice.pick(&[0, u128::MAX]),
            worthwhile_diagram_work: 0,
            least_diagram_work: dice.pick(&[1 << 10, 1 << 22, 1 << 22]),
            widest_cell: dice.pick(&[2, usual.widest_cell]),
            tries_whole_target: dice.pick(&[true, true, false]),
            few_successors: 0,
            listed_successors: dice.pick(&[0, 0, usual.listed_successors]),
            near_ratio: dice.pick(&[0, usual.near_ratio]),
            symmetry_states: 0,
            taken: Some(Arc::default()),
        }
    }
}
