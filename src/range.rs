//! Parameters with several values, as in `--set K=2..6`: one row for each combination.

use std::collections::BTreeSet;
use std::sync::Mutex;

use stabcheck_network::Network;
use stabcheck_results::{Range, RangeRow, Report, Setting};
use stabcheck_verdict::ResourceLimit;

use crate::error::message;
use crate::model::Model;
use stabcheck_decide::question::{Ceiling, Parameter, Question};
use stabcheck_decide::{Error, Result};
use stabcheck_decide::{Resources, lock};

const MOST_ROWS: usize = 10_000;

/// Calls its argument on each network that the rows are for.
pub type ForEachNetwork<'a> = &'a dyn Fn(&mut dyn FnMut(&Network) -> Result<()>) -> Result<()>;

#[derive(Clone)]
struct Row {
    setting: Setting,
    /// The parameters whose values here are in their ranges on only some networks: each one's position in
    /// `set`, and the upper end of its range.
    ceilings: Vec<(usize, String)>,
}

/// The rows of one command, and their results so far.
pub struct RangeRun {
    model: Model,
    /// The first row's question.
    question: Question,
    varying: Vec<usize>,
    rows: Vec<Row>,
    results: Mutex<Vec<Result<Report>>>,
}

enum RangeValues<'a> {
    List(Vec<&'a str>),
    Range(&'a str, &'a str),
}

/// The positions in `set` of the parameters that have several values.
pub fn varying(setting: &Setting) -> Vec<usize> {
    (0..setting.set.len()).filter(|&at| RangeValues::of(&setting.set[at].1).is_some()).collect()
}

/// With each parameter that varies at its first value, so that it compiles.
pub fn first(setting: &Setting) -> Setting {
    let mut first = setting.clone();
    for (_, text) in &mut first.set {
        *text = match RangeValues::of(text) {
            Some(RangeValues::List(values)) => values[0].to_owned(),
            Some(RangeValues::Range(low, _)) => low.to_owned(),
            None => continue,
        };
    }
    first
}

impl RangeRun {
    /// The parameter that the model declares last varies fastest, since its range may depend on the others.
    pub fn new(model: Model, setting: &Setting, first: Question, networks: ForEachNetwork) -> Result<Self> {
        let mut order = varying(setting);
        order
            .sort_by_key(|&at| first.protocol.constants.iter().position(|constant| constant.name == setting.set[at].0));
        let rows = vec![Row { setting: setting.clone(), ceilings: Vec::new() }];
        let mut table = Self { model, question: first, varying: varying(setting), rows, results: Mutex::default() };
        for at in order {
            let (name, values) = &setting.set[at];
            let mut longer = Vec::new();
            for row in &table.rows {
                longer.extend(match RangeValues::of(values) {
                    Some(RangeValues::Range(low, high)) => table.range(row, at, low, high, networks)?,
                    Some(RangeValues::List(values)) => values.into_iter().map(|value| row.with(at, value)).collect(),
                    None => vec![row.clone()],
                });
                if longer.len() > MOST_ROWS {
                    return Err(Error::input(format!("`--set` asks for more than the limit of {MOST_ROWS} rows")));
                }
            }
            if longer.is_empty() {
                return Err(Error::input(format!("`--set {name}={values}` has no value, so nothing was checked")));
            }
            table.rows = longer;
        }
        Ok(table)
    }

    pub fn run(&self, run: impl Fn(&Question) -> Result<Report>) {
        let resources = &self.question.resources;
        for (position, row) in self.rows.iter().enumerate().take_while(|_| resources.stopped().is_none()) {
            let part = resources.for_part(&format!("row {} of {}", position + 1, self.rows.len()));
            let mut result = self.question_of(row, &part).and_then(|question| question.or_unanswered(run(&question)));
            result.iter_mut().for_each(|report| resources.afford_traces(report));
            lock(&self.results).push(result);
        }
    }

    /// The results so far, and whether some row's input is wrong. Another thread may take them while a
    /// row is still running.
    pub fn take_report(&self, stopped: Option<&ResourceLimit>) -> Result<(Report, bool)> {
        let mut results = std::mem::take(&mut *lock(&self.results));
        if let Some(stopped) = stopped {
            let mut question = self.question.clone();
            for row in &self.rows[results.len()..] {
                question.setting.set.clone_from(&row.setting.set);
                results.push(Ok(question.unanswered(stopped)));
            }
        }
        if let Some(Err(error)) = results.first()
            && results.iter().all(Result::is_err)
        {
            return Err(error.clone());
        }
        let is_wrong = results.iter().any(|result| result.as_ref().is_err_and(Error::blames_input));
        let rows = self.rows.iter().zip(results).map(|(row, result)| RangeRow {
            values: self.varying.iter().map(|&at| row.setting.set[at].1.clone()).collect(),
            report: result.map_err(|error| message(&error)),
        });
        let parameters = self.varying.iter().map(|&at| self.rows[0].setting.set[at].0.clone()).collect();
        Ok((Report::Range(Range { parameters, rows: rows.collect() }), is_wrong))
    }

    fn question_of(&self, row: &Row, resources: &Resources) -> Result<Question> {
        let mut question = self.model.question(&row.setting, resources)?;
        for (at, high) in &row.ceilings {
            let (name, _) = &row.setting.set[*at];
            let most = self.parameter(row, *at, high)?;
            question.ceilings.push(Ceiling {
                value: question.parameter(name),
                most,
                text: format!("{name} <= {high}"),
            });
        }
        Ok(question)
    }

    /// A parameter with another expression in place of the row's.
    fn parameter(&self, row: &Row, at: usize, text: &str) -> Result<Parameter> {
        let question = self.model.question(&first(&row.with(at, text).setting), &self.question.resources)?;
        Ok(question.parameter(&row.setting.set[at].0))
    }

    /// The rows of `low..high`. If the ends depend on the network, as in `n-2..n`, the rows are `low`,
    /// `low+1` and so on, and each covers only the networks on which its value is at most `high`.
    fn range(&self, row: &Row, at: usize, low: &str, high: &str, networks: ForEachNetwork) -> Result<Vec<Row>> {
        let mut ends = BTreeSet::new();
        if let (Ok(low), Ok(high)) = (low.parse(), high.parse()) {
            ends.insert((low, high));
        } else {
            let lower = self.parameter(row, at, low)?;
            let upper = self.parameter(row, at, high)?;
            let integer = |end: &Parameter, text: &str, network: &Network| {
                let value = end.value_on(network, &self.question.resources.budget)?;
                value.filter(|value| value.is_int()).and_then(|value| value.numerator().try_into().ok()).ok_or_else(|| {
                    Error::input(format!(
                        "`{text}`, an end of the range of {}, is not an integer; list fractions with commas, as in `1/4,1/2`",
                        row.setting.set[at].0
                    ))
                })
            };
            networks(&mut |network| {
                ends.insert((integer(&lower, low, network)?, integer(&upper, high, network)?));
                Ok(())
            })?;
        }
        let lengths = || ends.iter().map(|&(low, high): &(i64, i64)| high.saturating_sub(low).saturating_add(1));
        let fixed_low = ends.first().map(|(low, _)| *low).filter(|first| ends.iter().all(|(low, _)| low == first));
        let row = |offset: i64| {
            let mut row = row.with(at, &fixed_low.map_or_else(|| plus(low, offset), |low| (low + offset).to_string()));
            if lengths().any(|length| offset >= length) {
                row.ceilings.push((at, high.to_owned()));
            }
            row
        };
        Ok((0..lengths().max().unwrap_or(0)).take(MOST_ROWS + 1).map(row).collect())
    }
}

impl Row {
    fn with(&self, at: usize, value: &str) -> Self {
        let mut row = self.clone();
        row.setting.set[at].1 = value.to_owned();
        row
    }
}

impl<'a> RangeValues<'a> {
    fn of(text: &'a str) -> Option<Self> {
        match (split(text, ","), split(text, "..").as_slice()) {
            (list, _) if list.len() > 1 => Some(Self::List(list)),
            (_, &[low, high]) => Some(Self::Range(low, high)),
            _ => None,
        }
    }
}

/// Splits outside brackets.
fn split<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0_i64;
    for (at, c) in text.char_indices() {
        depth += i64::from(matches!(c, '(' | '[')) - i64::from(matches!(c, ')' | ']'));
        if depth == 0 && at >= start && text[at..].starts_with(separator) {
            parts.push(text[start..at].trim());
            start = at + separator.len();
        }
    }
    parts.push(text[start..].trim());
    parts
}

/// An expression plus a number, as one would write it: `2*n-4` and 1 give `2*n-3`.
fn plus(expression: &str, offset: i64) -> String {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    if offset == 0 {
        return expression.to_owned();
    }
    // Of all that gives a number, only `if` binds more loosely than a sum.
    if expression.split(|letter| !is_in_word(letter)).any(|word| word == "if") {
        return format!("({expression})+{offset}");
    }
    let (head, tail) = expression.split_at(expression.rfind(['+', '-']).unwrap_or(expression.len()));
    let head = head.trim_end();
    let ends_in_operand = head.ends_with(|letter| is_in_word(letter) || letter == ')' || letter == ']')
        && !matches!(head.rsplit(|letter| !is_in_word(letter)).next(), Some("div" | "mod"));
    match tail.replace(' ', "").parse::<i32>().map(|term| i64::from(term) + offset) {
        Ok(0) if ends_in_operand => head.to_owned(),
        Ok(sum) if ends_in_operand => format!("{head}{sum:+}"),
        _ => format!("{expression}+{offset}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_keep_their_separators() {
        assert_eq!(split("max(2, n-1), 3", ","), ["max(2, n-1)", "3"]);
        assert_eq!(split("count(true for i in 1..n)..n", ".."), ["count(true for i in 1..n)", "n"]);
        assert!(RangeValues::of("max(2, n-1)").is_none());
    }

    #[test]
    fn offsets_read_naturally() {
        for (expression, sum) in [
            ("n - 2", "n+1"),
            ("n", "n+3"),
            ("2*n-4", "2*n-1"),
            ("2*(n-1)-3", "2*(n-1)"),
            ("2*(n-1)", "2*(n-1)+3"),
            ("n-k", "n-k+3"),
            ("n*-1", "n*-1+3"),
            ("n div -1", "n div -1+3"),
            ("if n > 3 then 1 else n-1", "(if n > 3 then 1 else n-1)+3"),
        ] {
            assert_eq!(plus(expression, 3), sum);
        }
    }
}
