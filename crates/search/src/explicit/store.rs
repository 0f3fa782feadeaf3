//! The hash store: whole states, numbered in the order in which they were first offered.
//!
//! That order is what a single thread would give, so nothing that is found depends on the threads.

use stabcheck_verdict::{Budget, ResourceLimit, SearchLimit, ensure_allocatable};

use super::shard::Shard;
use crate::base::hash::of_words as hash;
use crate::base::parallel;
use crate::tuning::{FastPath, Tuning};

/// How many look-ups are begun at once, so that their cache misses overlap.
const GROUP: usize = 64;
const UNKNOWN: u32 = u32::MAX;

pub struct Store {
    width: usize,
    words: Vec<u64>,
    shards: Vec<Shard>,
    tuning: Tuning,
    /// The size at which to make sure again that the shards can grow.
    next_probe: usize,
}

/// States to look up and add.
#[derive(Default)]
pub struct Offer {
    /// The number of each state, in order. Those of new states are set by [`Store::accept`].
    pub ids: Vec<u32>,
    /// The places in `ids` at which that added a state.
    pub added: Vec<u32>,
    /// The places of the states that were not known, and those states.
    unknown: Vec<u32>,
    words: Vec<u64>,
    /// Their tags and their places in `unknown`, shard by shard, and where each shard's end.
    by_shard: Vec<(u32, u32)>,
    shard_ends: Vec<u32>,
}

impl Offer {
    /// Given each unknown state's shard and tag.
    fn sort(&mut self, places: &[(usize, u32)], shards: usize) {
        let mut next = vec![0; shards];
        let mut total = 0;
        places.iter().for_each(|&(shard, _)| next[shard] += 1);
        next.iter_mut().for_each(|count| total += std::mem::replace(count, total));
        self.by_shard = vec![(0, 0); places.len()];
        for (unknown, &(shard, tag)) in (0..).zip(places) {
            self.by_shard[next[shard] as usize] = (tag, unknown);
            next[shard] += 1;
        }
        self.shard_ends = next;
    }

    fn of_shard(&self, shard: usize) -> &[(u32, u32)] {
        let start = shard.checked_sub(1).map_or(0, |before| self.shard_ends[before]);
        &self.by_shard[start as usize..self.shard_ends[shard] as usize]
    }
}

/// States are a word or two, for which a call to `memcmp` costs more than the comparison.
#[inline(always)]
fn same(a: &[u64], b: &[u64]) -> bool {
    a.iter().zip(b).all(|(a, b)| a == b)
}

impl Store {
    pub fn new(width: usize, tuning: &Tuning) -> Self {
        // Many shards, so that growing one needs little extra memory.
        let shards = (rayon::current_num_threads() * 16).next_power_of_two();
        Self { width, words: Vec::new(), shards: vec![Shard::default(); shards], tuning: tuning.clone(), next_probe: 0 }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn len(&self) -> usize {
        self.words.len() / self.width
    }

    pub fn bytes(&self) -> u128 {
        // The allocator keeps some of the tables that were outgrown.
        (self.words.len() * 8 + self.shards.iter().map(Shard::bytes).sum::<usize>() * 5 / 4) as u128
    }

    /// About what so many states will take.
    pub fn bytes_for(width: usize, states: u128) -> u128 {
        states.saturating_mul(width as u128 * 8 + 16)
    }

    #[inline(always)]
    pub fn state(&self, id: usize) -> &[u64] {
        &self.words[id * self.width..][..self.width]
    }

    /// A state's shard and its tag there.
    #[inline(always)]
    fn place(&self, hash: u64) -> (usize, u32) {
        (hash as usize & (self.shards.len() - 1), (hash >> 32) as u32)
    }

    pub fn find(&self, state: &[u64]) -> Option<usize> {
        let (shard, tag) = self.place(hash(state));
        self.shards[shard].find(tag, |id| same(self.state(id as usize), state)).ok().map(|id| id as usize)
    }

    pub fn offer(&self, states: &[u64]) -> Offer {
        match self.width {
            1 => self.offer_of_width(states, 1),
            2 => self.offer_of_width(states, 2),
            width => self.offer_of_width(states, width),
        }
    }

    /// Each stage is a loop whose loads do not wait for each other.
    #[inline(always)]
    fn offer_of_width(&self, states: &[u64], width: usize) -> Offer {
        let mut offer = Offer { ids: Vec::with_capacity(states.len() / width), ..Offer::default() };
        let mut places = Vec::new();
        for group in states.chunks(GROUP * width) {
            let mut hashes = [0; GROUP];
            let mut guesses = [UNKNOWN; GROUP];
            let mut touched = 0;
            let hashes = &mut hashes[..group.len() / width];
            for (hash_of, state) in hashes.iter_mut().zip(group.chunks_exact(width)) {
                *hash_of = hash(state);
                let (shard, tag) = self.place(*hash_of);
                touched |= self.shards[shard].touch(tag);
            }
            for (guess, &hash) in guesses.iter_mut().zip(&*hashes) {
                let (shard, tag) = self.place(hash);
                *guess = self.shards[shard].find(tag, |_| true).unwrap_or(UNKNOWN);
            }
            let last = self.words.len().saturating_sub(1);
            touched = guesses
                .iter()
                .fold(touched, |all, &id| all | self.words.get(last.min(id as usize * width)).unwrap_or(&0));
            std::hint::black_box(touched);
            for ((state, &hash), guess) in group.chunks_exact(width).zip(&*hashes).zip(guesses) {
                let is_right = guess == UNKNOWN || same(state, &self.words[guess as usize * width..][..width]);
                let id = if is_right { guess } else { self.find(state).map_or(UNKNOWN, |id| id as u32) };
                if id == UNKNOWN {
                    offer.unknown.push(offer.ids.len() as u32);
                    places.push(self.place(hash));
                    offer.words.extend_from_slice(state);
                }
                offer.ids.push(id);
            }
        }
        offer.sort(&places, self.shards.len());
        offer
    }

    /// Adds states in order, within the budget.
    pub fn extend(&mut self, states: &[u64], budget: &Budget) -> Result<(), ResourceLimit> {
        for batch in states.chunks(self.width << 16) {
            let mut offers = parallel::map(batch.chunks(self.width << 12), |states| self.offer(states));
            self.accept(&mut offers)?;
            budget.afford(self.bytes())?;
            budget.spend((batch.len() / self.width) as u64)?;
        }
        Ok(())
    }

    /// Adds the new states of offers that were made since the last change.
    pub fn accept(&mut self, offers: &mut [Offer]) -> Result<(), ResourceLimit> {
        let known = self.len();
        let width = self.width;
        let offered: usize = offers.iter().map(|offer| offer.words.len()).sum();
        if self.words.len() + offered > self.words.capacity() {
            ensure_allocatable(8 * self.words.capacity().max(offered) as u128)?;
        }
        if known >= self.next_probe {
            // Until the next time, each shard grows by a quarter at most twice.
            ensure_allocatable(self.shards.iter().map(Shard::bytes).sum::<usize>() as u128 / 2)?;
            self.next_probe = known + known / 8;
        }
        offers.iter().for_each(|offer| self.words.extend(&offer.words));
        let candidates = self.len() - known;
        if self.len() >= u32::MAX as usize {
            return Err(SearchLimit::StoredStates.into());
        }
        let is_small = candidates < self.tuning.parallel_batch;
        let words = &self.words;
        let share = candidates / self.shards.len();
        let insert_into = |(shard, table)| {
            let mut candidates = Vec::with_capacity(share + share / 4);
            let mut first = known as u32;
            for offer in offers.iter() {
                let candidate = |&(tag, id): &(u32, u32)| Candidate { tag, id: first + id, fate: Fate::Copy(0) };
                candidates.extend(offer.of_shard(shard).iter().map(candidate));
                first += offer.unknown.len() as u32;
            }
            insert(table, &mut candidates, |id| &words[id as usize * width..][..width]);
            candidates
        };
        let shards = self.shards.iter_mut().enumerate();
        let by_shard = if is_small { shards.map(insert_into).collect() } else { parallel::map(shards, insert_into) };
        let ids = self.close_gaps(known, &by_shard);
        let renumber = |(table, candidates): (&mut Shard, &Vec<Candidate>)| {
            for candidate in candidates {
                if let Fate::New { slot } = candidate.fate {
                    table.set(slot as usize, candidate.tag, ids[candidate.id as usize - known]);
                }
            }
        };
        let shards = self.shards.iter_mut().zip(&by_shard);
        if is_small {
            shards.for_each(renumber);
            answer(offers, known as u32, &ids);
        } else {
            self.tuning.note(FastPath::ParallelInsertion);
            rayon::join(|| answer(offers, known as u32, &ids), || parallel::map(shards, renumber));
        }
        Ok(())
    }

    /// Drops the copies among the candidates, which follow the known states. Gives each one's final number.
    fn close_gaps(&mut self, known: usize, by_shard: &[Vec<Candidate>]) -> Vec<u32> {
        // First each candidate gets the one that it is a copy of.
        let width = self.width;
        let mut next = known;
        let mut ids: Vec<_> = (0..(self.len() - known) as u32).collect();
        for candidate in by_shard.iter().flatten() {
            if let Fate::Copy(first) = candidate.fate {
                ids[candidate.id as usize - known] = first - known as u32;
            }
        }
        for place in 0..ids.len() {
            ids[place] = if ids[place] as usize == place {
                (0..width)
                    .for_each(|word| self.words[next * width + word] = self.words[(known + place) * width + word]);
                next += 1;
                next as u32 - 1
            } else {
                ids[ids[place] as usize]
            };
        }
        self.words.truncate(next * width);
        ids
    }
}

/// Tells the offers the numbers of their unknown states. New numbers come in order, from `next`.
fn answer(offers: &mut [Offer], mut next: u32, ids: &[u32]) {
    let mut ids = ids.iter();
    for offer in offers {
        offer.added.reserve(offer.unknown.len());
        for (&place, &id) in offer.unknown.iter().zip(&mut ids) {
            offer.ids[place as usize] = id;
            if id == next {
                offer.added.push(place);
                next += 1;
            }
        }
    }
}

/// An unknown state under a provisional number.
#[derive(Clone, Copy)]
struct Candidate {
    tag: u32,
    id: u32,
    fate: Fate,
}

#[derive(Clone, Copy)]
enum Fate {
    New { slot: u32 },
    Copy(u32),
}

fn insert<'a>(table: &mut Shard, candidates: &mut [Candidate], state: impl Fn(u32) -> &'a [u64]) {
    // No slot may move until its number is final.
    table.reserve(candidates.len());
    std::hint::black_box(candidates.iter().fold(0, |all, candidate| all | table.touch(candidate.tag)));
    for candidate in candidates {
        candidate.fate = match table.find(candidate.tag, |id| same(state(id), state(candidate.id))) {
            Ok(first) => Fate::Copy(first),
            Err(slot) => {
                table.set(slot, candidate.tag, candidate.id);
                Fate::New { slot: slot as u32 }
            }
        };
    }
}
