//! A quick first cut at a synchronous trap, where a step has too many outcomes to try them all.
//!
//! A state with only one step is in no trap if any outcome of it leaves the set. So one outcome drawn
//! for each state removes nothing that should stay, and the exact passes get the little that is left.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use stabcheck_verdict::ResourceLimit;

use super::steps::BitSteps;
use super::table::{MoveTable, Shift};
use crate::base::parallel;
use crate::base::set::Set;
use crate::tuning::WORTH_A_DRAW;

pub fn thin(steps: &BitSteps, set: &Set) -> Result<(), ResourceLimit> {
    let mut left = set.count();
    let mut removed_before = 0;
    for round in 0.. {
        let visit = |block: Range<usize>| {
            thin_block(steps, set, block.start, round);
            steps.budget.spend(steps.layout.low.count)
        };
        parallel::try_each(steps.layout.blocks(), 1, || visit)?;
        let removed = left - set.count();
        left -= removed;
        if removed <= removed_before && removed * WORTH_A_DRAW <= left {
            break;
        }
        removed_before = removed;
    }
    Ok(())
}

fn thin_block(steps: &BitSteps, set: &Set, block: usize, round: u32) {
    let BitSteps { layout, shared, .. } = steps;
    let base = block * steps.layout.block_bits();
    let mut positions = set.iter_words(base / 64..base / 64 + layout.words).peekable();
    if positions.peek().is_none() {
        return;
    }
    let dice = |node: usize| BuildHasherDefault::<DefaultHasher>::new().hash_one((round, block, node)) as u32;
    // Most nodes read no low digit, and so move alike in the whole block. Those are added up once.
    let mut alike = Shift::default();
    let mut drawn = Vec::new();
    for (node, table) in steps.tables.iter().enumerate() {
        let shifts = draw(table, block, dice(node));
        match shifts[..] {
            [None] => return,
            [Some(shift)] => {
                alike.private += shift.private;
                alike.shared += shift.shared;
            }
            _ => drawn.push((&table.sort_of_lane[..], shifts)),
        }
    }
    let high = shared.of_block(layout, block);
    for position in positions {
        let lane = position - base;
        let packed = high + shared.of_lane(lane).0;
        let start = (alike.private, packed + alike.shared);
        let target = drawn.iter().try_fold(start, |(private, packed), (sort_of_lane, shifts)| {
            let shift = shifts[sort_of_lane[lane] as usize].as_ref()?;
            Some((private + shift.private, packed + shift.shared))
        });
        let Some((private, sums)) = target else { continue };
        if !set.contains((position as i64 + private + shared.position(sums) - shared.position(packed)) as usize) {
            // Only this thread writes to this block.
            let word = &set.words()[position / 64];
            word.store(word.load(Relaxed) & !(1 << (position % 64)), Relaxed);
        }
    }
}

/// One outcome for each sort of state; `None` where the scheduler has a choice.
fn draw(table: &MoveTable, block: usize, dice: u32) -> Vec<Option<Shift>> {
    let outcome = |class| match table.choices_of(class) {
        [] => Some(Shift::default()),
        [only] => Some(table.shifts[(only.start + dice % (only.end - only.start)) as usize]),
        _ => None,
    };
    table.classes_of(block).map(outcome).collect()
}
