//! An order of the blocks in which most moves lead to earlier ones, so that one pass follows them far.

use super::layout::Layout;
use super::table::{MoveTable, TableRow};

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Unseen,
    OnPath,
    Placed,
}

/// A topological order along each node's main move; `None` if those moves make a cycle.
pub fn successors_first(layout: &Layout, tables: &[MoveTable]) -> Option<Vec<u32>> {
    let main_moves = |table: &MoveTable| table.entries.iter().map(|entry| main_move(layout, table, entry)).collect();
    let main_moves: Vec<Vec<_>> = tables.iter().map(main_moves).collect();
    main_moves.iter().flatten().find(|&&distance| distance != 0)?;
    let mut marks = vec![Mark::Unseen; layout.blocks()];
    let mut order = Vec::new();
    let mut path = Vec::new();
    for root in 0..layout.blocks() {
        path.extend((marks[root] == Mark::Unseen).then_some((root as u32, 0u32)));
        while let Some(&mut (block, ref mut node)) = path.last_mut() {
            let Some(table) = tables.get(*node as usize) else {
                marks[block as usize] = Mark::Placed;
                order.push(block);
                path.pop();
                continue;
            };
            marks[block as usize] = Mark::OnPath;
            let next = block.wrapping_add(main_moves[*node as usize][table.entry_of_block[block as usize] as usize]);
            *node += 1;
            match marks[next as usize] {
                Mark::Unseen => path.push((next, 0)),
                Mark::OnPath if next != block => return None,
                _ => {}
            }
        }
    }
    Some(order)
}

/// The wrapping distance to another block that at least half of a block's states can move to, or else 0.
fn main_move(layout: &Layout, table: &MoveTable, entry: &TableRow) -> u32 {
    let mut moves = Vec::new();
    for (mask, offset) in table.terms(entry) {
        let Some(word) = mask.iter().position(|&word| word != 0) else { continue };
        let lane = word as i64 * 64 + i64::from(mask[word].trailing_zeros());
        let distance = (lane + offset.bits()).div_euclid(layout.block_bits() as i64);
        moves.push((distance, mask.iter().map(|word| u64::from(word.count_ones())).sum::<u64>()));
    }
    moves.retain(|&(distance, _)| distance != 0);
    moves.sort_unstable();
    let totals = moves.chunk_by(|a, b| a.0 == b.0).map(|same| (same.iter().map(|part| part.1).sum::<u64>(), same[0].0));
    totals.max().filter(|&(states, _)| 2 * states >= layout.low.count).map_or(0, |(_, distance)| distance as u32)
}
