//! The steps of one state at a time, read from the same tables as those of a block.

use stabcheck_verdict::ResourceLimit;

use super::steps::BitSteps;
use crate::system::Nodes;
use crate::system::scheduling::{MAX_SUCCESSORS, moves_all_enabled, separates_neighbors, too_many_successors};

/// One outcome of a step.
#[derive(Clone, Copy)]
pub struct Successor {
    pub position: usize,
    pub movers: Nodes,
}

#[derive(Default)]
pub struct SuccessorList {
    pub list: Vec<Successor>,
    /// What each of the last state's successors has in the shared digits.
    packed: Vec<u128>,
}

impl BitSteps {
    /// Appends a state's successors, in no particular order, and gives the enabled nodes.
    #[inline]
    pub fn add_successors(&self, position: usize, out: &mut SuccessorList) -> Result<Nodes, ResourceLimit> {
        let SuccessorList { list, packed } = out;
        let (block, lane) = self.layout.block_and_lane(position);
        let first = list.len();
        let mut enabled = 0;
        let is_shared = !self.shared.is_empty();
        let moves_several = self.scheduler.moves_several();
        list.push(Successor { position, movers: 0 });
        if is_shared {
            packed.clear();
            packed.push(self.shared.of_block(&self.layout, block) + self.shared.of_lane(lane).0);
            list[first].position -= self.shared.position(packed[0]) as usize;
        }
        for (node, table) in self.tables.iter().enumerate() {
            let shifts = table.shifts_of(table.class(block, lane));
            if shifts.is_empty() {
                continue;
            }
            enabled |= 1 << node;
            // The node's moves are added to each step so far, the step in which nobody moves among them.
            let earlier = if moves_several { list.len() - first } else { 1 };
            if earlier.saturating_mul(shifts.len()) > MAX_SUCCESSORS {
                return Err(too_many_successors());
            }
            let apart = if separates_neighbors(self.scheduler) { table.adjacent } else { 0 };
            for shift in shifts {
                let longer = |step: Successor| Successor {
                    position: step.position.wrapping_add(shift.private as usize),
                    movers: step.movers | 1 << node,
                };
                if is_shared || apart != 0 {
                    for at in 0..earlier {
                        if list[first + at].movers & apart == 0 {
                            list.push(longer(list[first + at]));
                            packed.extend(is_shared.then(|| packed[at] + shift.shared));
                        }
                    }
                } else {
                    let end = list.len();
                    list.resize(end + earlier, Successor { position: 0, movers: 0 });
                    let (old, new) = list.split_at_mut(end);
                    for (new, &old) in new.iter_mut().zip(&old[first..]) {
                        *new = longer(old);
                    }
                }
            }
            if moves_all_enabled(self.scheduler) {
                list.drain(first..first + earlier);
                packed.drain(..earlier.min(packed.len()));
            }
        }
        for (step, &packed) in list[first..].iter_mut().zip(&*packed) {
            step.position = step.position.wrapping_add(self.shared.position(packed) as usize);
        }
        if list[first].movers == 0 {
            list.swap_remove(first);
        }
        Ok(enabled)
    }
}
