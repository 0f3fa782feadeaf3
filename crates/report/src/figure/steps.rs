//! Which steps of a trace a figure shows.

use std::collections::BTreeSet;
use std::str::FromStr;

/// A list such as `0,3..5,last`, or `all`. Step 0 is the start.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Steps(Vec<(Position, Position)>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Position {
    At(usize),
    Last,
}

impl FromStr for Steps {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let position = |word: &str| match word.trim() {
            "start" | "first" => Some(Position::At(0)),
            "last" | "end" | "" => Some(Position::Last),
            number => number.parse().ok().map(Position::At),
        };
        let range = |item: &str| match item.trim().split_once("..").or(item.split_once('-')) {
            _ if item.trim() == "all" => Some((Position::At(0), Position::Last)),
            Some((from, to)) if !from.trim().is_empty() => position(from).zip(position(to)),
            None if !item.trim().is_empty() => position(item).map(|only| (only, only)),
            _ => None,
        };
        let item = |item: &str| match range(item) {
            Some((Position::At(from), Position::At(to))) if from > to => Err(format!("`{item}` runs backwards")),
            Some(range) => Ok(range),
            None => Err(format!("`{item}` is no step; write a list such as 0,3..5,last, or all")),
        };
        text.split(',').map(item).collect::<Result<_, _>>().map(Self)
    }
}

impl Steps {
    /// The same as the default: the figure chooses for itself.
    pub(crate) const AUTOMATIC: Self = Self(Vec::new());

    /// The first and the last steps of a trace, this many in all.
    pub(super) fn ends(last: usize, count: usize) -> Vec<usize> {
        (0..=last).filter(|&step| step < count / 2 || step + count.div_ceil(2) > last).collect()
    }

    /// The chosen steps, ascending. The error is a step that the trace does not have. The default chooses none.
    pub(super) fn of_trace(&self, last: usize) -> Result<Vec<usize>, usize> {
        let number = |position| match position {
            Position::At(step) if step > last => Err(step),
            Position::At(step) => Ok(step),
            Position::Last => Ok(last),
        };
        let mut steps = BTreeSet::new();
        for &(from, to) in &self.0 {
            let from = number(from)?;
            let to = number(to)?;
            steps.extend(from.min(to)..=to.max(from));
        }
        Ok(steps.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_gives_each_step_once_and_in_order() {
        let of = |text: &str| text.parse::<Steps>().unwrap().of_trace(9);
        assert_eq!(of("last, 2..4,0,3"), Ok(vec![0, 2, 3, 4, 9]));
        assert_eq!(of("7..,1-2"), Ok(vec![1, 2, 7, 8, 9]));
        assert_eq!(of("all"), Ok((0..=9).collect()));
        assert_eq!(of("3..10"), Err(10));
        assert_eq!([Steps::ends(9, 5), Steps::ends(2, 5)], [vec![0, 1, 7, 8, 9], vec![0, 1, 2]]);
        for wrong in ["", "1,,2", "4..2", "-1", "x", "1...3"] {
            assert!(wrong.parse::<Steps>().is_err(), "{wrong}");
        }
    }
}
