//! A table of state numbers with linear probing.
//!
//! Unlike a general hash table it shows where a search will start, so that a batch of searches can
//! wait for memory together. And it grows in small steps without looking at any state.

/// Half of a state's hash, above its number plus one. Zero is free.
#[derive(Clone, Default)]
pub struct Shard {
    slots: Vec<u64>,
    len: usize,
}

impl Shard {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.slots[..])
    }

    #[inline(always)]
    fn home(&self, tag: u32) -> usize {
        ((u64::from(tag) * self.slots.len() as u64) >> 32) as usize
    }

    /// Reads what a search will read first.
    #[inline(always)]
    pub fn touch(&self, tag: u32) -> u64 {
        let home = self.home(tag);
        self.slots.get(home).unwrap_or(&0) | self.slots.get(home + 3).unwrap_or(&0)
    }

    /// The first number with this tag that is `wanted`, or else the free slot where it would go.
    #[inline(always)]
    pub fn find(&self, tag: u32, wanted: impl Fn(u32) -> bool) -> Result<u32, usize> {
        let mut at = self.home(tag);
        loop {
            match self.slots.get(at) {
                None if at > 0 => at = 0,
                None | Some(0) => return Err(at),
                Some(&slot) if (slot >> 32) as u32 == tag && wanted(slot as u32 - 1) => return Ok(slot as u32 - 1),
                _ => at += 1,
            }
        }
    }

    /// Fills a free slot, for which there must be room, or renumbers a full one.
    #[inline(always)]
    pub fn set(&mut self, at: usize, tag: u32, id: u32) {
        self.len += usize::from(self.slots[at] == 0);
        self.slots[at] = u64::from(tag) << 32 | u64::from(id + 1);
    }

    /// Keeps it at most four fifths full. Once it is large it grows by only a quarter.
    pub fn reserve(&mut self, more: usize) {
        let needed = ((self.len + more) * 5).div_ceil(4);
        if needed > self.slots.len() {
            self.grow(if needed < 1 << 12 { needed * 2 } else { needed + needed / 4 });
        }
    }

    /// In place, since fresh pages cost more than the moves, and stall the other threads too.
    fn grow(&mut self, size: usize) {
        let old = self.slots.len();
        let mut late = Vec::new();
        self.slots.reserve_exact(size - old);
        self.slots.resize(size, 0);
        for at in (0..old).rev() {
            let slot = std::mem::take(&mut self.slots[at]);
            if slot != 0 {
                // A search must not pass over the slots that have yet to move, since those will leave gaps.
                let home = self.home((slot >> 32) as u32);
                match self.slots[home..].iter_mut().find(|slot| **slot == 0).filter(|_| home >= at) {
                    Some(free) => *free = slot,
                    None => late.push(slot),
                }
            }
        }
        for slot in late {
            let free = self.find((slot >> 32) as u32, |_| false).unwrap_err();
            self.slots[free] = slot;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_number_is_found_after_growing() {
        // Spread out, and crowded at either end of the table.
        for tag_of in [|id: u32| id.wrapping_mul(0x9e37_79b9), |id: u32| id << 12, |id: u32| !(id << 12)] {
            let mut shard = Shard::default();
            for id in 0..6000 {
                shard.reserve(1);
                shard.set(shard.find(tag_of(id), |_| false).unwrap_err(), tag_of(id), id);
            }
            assert!((0..6000).all(|id| shard.find(tag_of(id), |other| other == id) == Ok(id)));
            assert_eq!(shard.slots.iter().filter(|&&slot| slot != 0).count(), 6000);
        }
    }
}
