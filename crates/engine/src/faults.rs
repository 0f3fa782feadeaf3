//! `faults`: the distance to the legitimate configurations, counted in nodes.

use stabcheck_ground::Term;
use stabcheck_lang::Instance;
use stabcheck_verdict::{Budget, ResourceLimit};

use crate::dense;
use crate::eval::Radix;
use crate::system::System;

/// By plain index; `u8::MAX` everywhere if nothing is legitimate.
pub fn table(instance: &Instance, plain: &System, legitimate: Term, budget: &Budget) -> Result<Vec<u8>, ResourceLimit> {
    let mut system = plain.clone();
    // The table is copied once when it is shared.
    let bytes = system.states().saturating_mul(2);
    budget.claim(bytes)?;
    let (layout, _) = dense::lay_out(&system, &budget.minus(bytes))?;
    let index = Radix::new((0..system.sizes().len()).collect(), system.sizes());
    let mut faults = vec![u8::MAX; index.count as usize];
    for position in dense::select(&mut system, &layout, legitimate, budget)?.iter() {
        let at: u64 = layout.digits_at(position).iter().zip(&index.strides).map(|(digit, stride)| digit * stride).sum();
        faults[at as usize] = 0;
    }
    // The distance is a sum over the nodes, so one pass for each is enough. Its slots are adjacent.
    let mut stride = 1;
    for slots in instance.slots.chunk_by(|a, b| a.owner == b.owner) {
        let span = stride * slots.iter().map(|slot| slot.domain.size() as usize).product::<usize>();
        let mut nearest = vec![0; stride];
        for alike in faults.chunks_mut(span) {
            nearest.fill(u8::MAX);
            for row in alike.chunks(stride) {
                nearest
                    .iter_mut()
                    .zip(row)
                    .for_each(|(nearest, faults)| *nearest = faults.saturating_add(1).min(*nearest));
            }
            for row in alike.chunks_mut(stride) {
                row.iter_mut().zip(&nearest).for_each(|(faults, &nearest)| *faults = nearest.min(*faults));
            }
        }
        stride = span;
        budget.spend(index.count)?;
    }
    Ok(faults)
}
