//! How the values of a collection's type are numbered. Each value has one code, and the codes have no gaps.

use std::sync::Arc;

use crate::domain::Domain;
use crate::interval::Interval;
use crate::queue::Queue;

/// A value that is no fraction. The derived order is the dictionary's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Data {
    Single(i64),
    Sequence(Arc<Vec<Data>>),
}

impl Data {
    /// None for a single value.
    pub fn members(&self) -> &[Data] {
        match self {
            Self::Single(_) => &[],
            Self::Sequence(members) => members,
        }
    }

    /// The sequence of these values, ascending and each once.
    pub fn set(mut members: Vec<Data>) -> Self {
        members.sort_unstable();
        members.dedup();
        members.into()
    }
}

impl From<Vec<Data>> for Data {
    fn from(members: Vec<Data>) -> Self {
        Self::Sequence(Arc::new(members))
    }
}

#[derive(Clone, Debug)]
pub enum Layout {
    /// The code is the value's position.
    Single(Domain),
    /// Also an array. The first member is the lowest digit.
    Tuple(Vec<Layout>),
    /// The members' codes, as a channel holds its messages. An optional value is a list of up to one.
    List(Box<Layout>, Queue),
    Set(Box<Layout>, Subsets),
}

/// Why a value has no code.
#[derive(Clone, Debug)]
pub enum Misfit<'a> {
    Outside(i64, &'a Domain),
    TooMany { members: usize, most: usize },
    Length { members: usize, wanted: usize },
}

impl Layout {
    pub fn list(member: Layout, capacity: u32) -> Self {
        let messages = Interval { low: 0, size: member.size() };
        Self::List(Box::new(member), Queue { messages, capacity, is_unordered: false })
    }

    /// The member's size must be small enough to list.
    pub fn set(member: Layout, most: u64) -> Self {
        let subsets = Subsets::new(member.size() as usize, most.min(member.size()) as usize);
        Self::Set(Box::new(member), subsets)
    }

    /// The number of its values, or `u64::MAX` if there are more.
    pub fn size(&self) -> u64 {
        match self {
            Self::Single(domain) => domain.size(),
            Self::Tuple(members) => members.iter().map(Self::size).fold(1, u64::saturating_mul),
            Self::List(_, queue) => queue.size(),
            Self::Set(_, subsets) => subsets.counts[subsets.universe()][subsets.most()],
        }
    }

    /// How many single values it takes to spell out one of its values.
    pub fn width(&self) -> u64 {
        let width = match self {
            Self::Single(_) => 1,
            Self::Tuple(members) => members.iter().map(Self::width).fold(0, u64::saturating_add),
            Self::List(member, queue) => member.width().saturating_mul(queue.capacity.into()),
            Self::Set(member, _) => member.width().saturating_mul(member.size()),
        };
        width.max(1)
    }

    pub fn decode(&self, mut code: u64) -> Data {
        match self {
            Self::Single(domain) => Data::Single(domain.value(code)),
            Self::Tuple(members) => {
                let take = |member: &Layout| {
                    let digit = code % member.size();
                    code /= member.size();
                    member.decode(digit)
                };
                Vec::from_iter(members.iter().map(take)).into()
            }
            Self::List(member, queue) => {
                Vec::from_iter(queue.decode(code as i64).into_iter().map(|digit| member.decode(digit as u64))).into()
            }
            Self::Set(member, subsets) => {
                Data::set(subsets.decode(code).into_iter().map(|digit| member.decode(digit)).collect())
            }
        }
    }

    pub fn encode(&self, value: &Data) -> Result<u64, Misfit<'_>> {
        let members = value.members();
        let at_most =
            |most| if members.len() > most { Err(Misfit::TooMany { members: members.len(), most }) } else { Ok(()) };
        match self {
            Self::Single(domain) => {
                let &Data::Single(value) = value else { unreachable!("the type checker allows no collection here") };
                domain.position(value).ok_or(Misfit::Outside(value, domain))
            }
            Self::Tuple(layouts) if layouts.len() != members.len() => {
                Err(Misfit::Length { members: members.len(), wanted: layouts.len() })
            }
            Self::Tuple(layouts) => {
                let mut digits = layouts.iter().zip(members).rev();
                digits.try_fold(0, |code, (layout, member)| Ok(code * layout.size() + layout.encode(member)?))
            }
            Self::List(layout, queue) => {
                at_most(queue.capacity as usize)?;
                let digits = members.iter().map(|member| Ok(layout.encode(member)? as i64));
                Ok(queue.encode(&digits.collect::<Result<Vec<_>, _>>()?) as u64)
            }
            Self::Set(layout, subsets) => {
                let digits = members.iter().map(|member| layout.encode(member)).collect::<Result<_, _>>()?;
                at_most(subsets.most())?;
                Ok(subsets.encode(digits))
            }
        }
    }
}

/// The subsets of `0..universe` with at most so many members, in the order of their bit masks. Without a
/// limit on the members, the code is the mask.
#[derive(Clone, Debug)]
pub struct Subsets {
    /// `counts[i][k]` is the number of subsets of `0..i` with at most `k` members.
    pub counts: Vec<Vec<u64>>,
}

impl Subsets {
    fn new(universe: usize, most: usize) -> Self {
        // With room for 64 members the count has saturated, so further columns would say nothing.
        let mut counts = vec![vec![1_u64; most.min(64) + 1]];
        for i in 0..universe {
            let with = |k: usize| if k == 0 { 0 } else { counts[i][k - 1] };
            let row = counts[i].iter().enumerate().map(|(k, without)| without.saturating_add(with(k))).collect();
            counts.push(row);
        }
        Self { counts }
    }

    pub fn universe(&self) -> usize {
        self.counts.len() - 1
    }

    pub fn most(&self) -> usize {
        self.counts[0].len() - 1
    }

    /// The number of subsets that come before this one. From the largest member down, each adds those that
    /// agree on the larger members and lack this one.
    fn encode(&self, mut members: Vec<u64>) -> u64 {
        members.sort_unstable();
        members.iter().rev().enumerate().map(|(taken, &member)| self.counts[member as usize][self.most() - taken]).sum()
    }

    fn decode(&self, mut code: u64) -> Vec<u64> {
        let mut members = Vec::new();
        for member in (0..self.universe()).rev() {
            if let Some(rest) = code.checked_sub(self.counts[member][self.most() - members.len()]) {
                members.push(member as u64);
                code = rest;
            }
        }
        members
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_value_has_one_code() {
        let range = |low, size| Layout::Single(Domain::Range(Interval { low, size }));
        let pair = Layout::Tuple(vec![range(-1, 3), Layout::Single(Domain::Nodes(vec![-1, 4]))]);
        let layouts = [
            (Layout::set(range(2, 5), 5), 32),
            (Layout::set(range(0, 6), 2), 1 + 6 + 15),
            (Layout::set(Layout::list(range(0, 2), 2), 1), 8),
            (Layout::list(pair.clone(), 2), 1 + 6 + 36),
            (Layout::Tuple(vec![Layout::set(pair, 0), Layout::list(range(7, 1), 3)]), 4),
        ];
        for (layout, size) in layouts {
            assert_eq!(layout.size(), size);
            let values: BTreeSet<_> = (0..size).map(|code| layout.decode(code)).collect();
            assert_eq!(values.len() as u64, size);
            (0..size).for_each(|code| assert_eq!(layout.encode(&layout.decode(code)).unwrap(), code));
        }
    }
}
