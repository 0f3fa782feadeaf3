//! Unordered channels. A multiset's code has no simple arithmetic, so each operation on it is a table.

use stabcheck_lang::instance::Queue;
use stabcheck_lang::model::{Expr, Place};
use stabcheck_verdict::ModelLimit;

use crate::Term;
use crate::path::Cell;
use crate::unroll::{Unrolled, Unroller};

/// The most entries in one of the tables.
const MAX_ENTRIES: u64 = 1 << 20;

impl Unroller<'_> {
    /// Looks up `entry(messages, number)` in a table of all contents and all numbers below `width`.
    fn tabulate(
        &mut self,
        queue: Queue,
        [code, number]: [Term; 2],
        width: u64,
        entry: impl Fn(Vec<i64>, i64) -> i64,
    ) -> Unrolled<Term> {
        if queue.size().saturating_mul(queue.messages.size) > MAX_ENTRIES {
            return Err(ModelLimit::UnorderedChannel { most: MAX_ENTRIES }.into());
        }
        let mut table = Vec::new();
        for contents in 0..queue.size() as i64 {
            self.spend()?;
            table.extend((0..width as i64).map(|number| entry(queue.decode(contents), number)));
        }
        let index = self.terms.sum(0, [(code, width as i64), (number, 1)]);
        Ok(self.terms.table(index, table.into()))
    }

    /// The contents with one more message, given by its position in the type. Full ones stay as they are.
    pub fn with_message(&mut self, queue: Queue, code: Term, position: Term) -> Unrolled<Term> {
        self.tabulate(queue, [code, position], queue.messages.size, |mut messages, position| {
            messages.push(queue.messages.low + position);
            queue.encode(&messages[..messages.len().min(queue.capacity as usize)])
        })
    }

    /// Whether the contents have a message at this place in their ascending order, and that message.
    pub fn message_at(&mut self, queue: Queue, code: Term, place: u32) -> Unrolled<(Term, Term)> {
        let present = self.is_longer_than(queue, code, place);
        let message = |messages: Vec<i64>, _| messages.get(place as usize).copied().unwrap_or(queue.messages.low);
        Ok((present, self.tabulate(queue, [code, Term::ZERO], 1, message)?))
    }

    pub fn take(&mut self, place: &Place, message: &Expr) -> Unrolled<()> {
        let message = self.term(message)?;
        for (condition, slot) in self.slots(place)? {
            let queue = self.queue(slot);
            let position = self.terms.sum(-queue.messages.low, [(message, 1)]);
            let [code, length, taken] = [Cell::Position, Cell::Length, Cell::Pops].map(|cell| self.cell(cell(slot)));
            let rest = self.tabulate(queue, [code, position], queue.messages.size, |messages, position| {
                queue.without(queue.encode(&messages), queue.encode(&[queue.messages.low + position]))
            })?;
            let taken = self.with_message(queue, taken, position)?;
            self.write_if(condition, Cell::Position(slot), rest);
            self.write_if(condition, Cell::Pops(slot), taken);
            self.path.write(Cell::Length(slot), self.terms.sum(0, [(length, 1), (condition, -1)]));
        }
        Ok(())
    }
}
