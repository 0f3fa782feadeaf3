//! A channel's contents as one number.
//!
//! Each content has one code, the codes have no gaps, and shorter contents come first. A FIFO queue is a
//! number in bijective numeration, with the head as its lowest digit. An unordered channel is a multiset,
//! ranked among those of its size by the combinatorial number system.

use crate::interval::Interval;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Queue {
    pub messages: Interval,
    pub capacity: u32,
    pub is_unordered: bool,
}

impl Queue {
    /// The number of its contents, or `u64::MAX` if there are more.
    pub fn size(self) -> u64 {
        if self.messages.size == 1 {
            return u64::from(self.capacity) + 1;
        } else if self.is_unordered {
            return multisets(self.messages.size + 1, self.capacity.into());
        }
        (0..self.capacity.min(u64::BITS))
            .fold(1, |size: u64, _| size.saturating_mul(self.messages.size).saturating_add(1))
    }

    /// The messages, head first, or ascending if they have no order.
    pub fn decode(self, mut code: i64) -> Vec<i64> {
        if self.is_unordered {
            return self.decode_multiset(code as u64);
        }
        let base = self.messages.size as i64;
        let mut messages = Vec::new();
        while code > 0 {
            messages.push(self.messages.low + (code - 1) % base);
            code = (code - 1) / base;
        }
        messages
    }

    pub fn encode(self, messages: &[i64]) -> i64 {
        if self.is_unordered {
            return self.encode_multiset(messages.to_vec()) as i64;
        }
        let base = self.messages.size as i64;
        messages.iter().rev().fold(0, |code, message| code * base + (message - self.messages.low) + 1)
    }

    /// The contents without what a receiver has taken. Of a FIFO queue `taken` is the number of messages, and
    /// of an unordered channel it is their code.
    #[inline]
    pub fn without(self, code: i64, taken: i64) -> i64 {
        if !self.is_unordered {
            return (0..taken).fold(code, |code, _| (code - 1).max(0) / self.messages.size as i64);
        }
        let mut messages = self.decode(code);
        for message in self.decode(taken) {
            if let Ok(position) = messages.binary_search(&message) {
                messages.remove(position);
            }
        }
        self.encode(&messages)
    }

    /// The largest `taken` of [`Self::without`].
    pub fn most_taken(self) -> u64 {
        if self.is_unordered { self.size() - 1 } else { self.capacity.into() }
    }

    /// The first code of the multisets with so many messages.
    fn first_code(self, length: u64) -> u64 {
        length.checked_sub(1).map_or(0, |shorter| multisets(self.messages.size + 1, shorter))
    }

    fn encode_multiset(self, mut messages: Vec<i64>) -> u64 {
        messages.sort_unstable();
        let rank = |(message, length): (&i64, u64)| multisets((message - self.messages.low) as u64, length);
        self.first_code(messages.len() as u64) + messages.iter().zip(1..).map(rank).sum::<u64>()
    }

    fn decode_multiset(self, code: u64) -> Vec<i64> {
        let length = last_where(u64::from(self.capacity), |length| self.first_code(length) <= code);
        let mut rank = code - self.first_code(length);
        let largest = |length| {
            let message = last_where(self.messages.size - 1, |message| multisets(message, length) <= rank);
            rank -= multisets(message, length);
            self.messages.low + message as i64
        };
        let mut messages: Vec<_> = (1..=length).rev().map(largest).collect();
        messages.reverse();
        messages
    }
}

/// How many multisets of this length there are over so many values, or `u64::MAX` if there are more.
fn multisets(values: u64, length: u64) -> u64 {
    let Some(others) = values.checked_sub(1) else { return (length == 0).into() };
    let larger = others.max(length);
    let next = |count: u64, factor: u64| {
        u64::try_from(u128::from(count) * u128::from(larger + factor) / u128::from(factor)).ok()
    };
    (1..=others.min(length)).try_fold(1, next).unwrap_or(u64::MAX)
}

/// The last number from 0 to `most` that passes a test, which 0 and then some of the next ones pass.
fn last_where(most: u64, passes: impl Fn(u64) -> bool) -> u64 {
    let mut low = 0;
    let mut high = most;
    while low < high {
        let middle = high - (high - low) / 2;
        if passes(middle) { low = middle } else { high = middle - 1 }
    }
    low
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_multiset_has_one_code_and_the_shorter_ones_come_first() {
        for (values, capacity, size) in [(1, 3, 4), (2, 3, 10), (3, 2, 10), (4, 4, 70)] {
            let queue = Queue { messages: Interval { low: -1, size: values }, capacity, is_unordered: true };
            assert_eq!(queue.size(), size);
            let all: Vec<_> = (0..size as i64).map(|code| queue.decode(code)).collect();
            assert!(all.is_sorted_by_key(Vec::len) && all.iter().all(|messages| messages.is_sorted()));
            for (code, messages) in (0..).zip(&all) {
                assert!(messages.iter().all(|&message| queue.messages.position(message).is_some()));
                assert_eq!(queue.encode(&Vec::from_iter(messages.iter().rev().copied())), code);
                assert_eq!(queue.without(code, code), 0);
            }
        }
    }
}
