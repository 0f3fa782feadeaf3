//! The worst times of each size as a paper's table: formulas in mathematical type, and no edge lists.

use stabcheck_network::{Family, Network};
use stabcheck_results::{MeasureSweep, Tightest, WorstOfSize};
use stabcheck_verdict::Value;

use super::{escape, tabular};
use crate::words::{ends, limit_text, slack_text, unit};

const GREEK: [&str; 12] =
    ["alpha", "beta", "gamma", "delta", "epsilon", "kappa", "lambda", "mu", "rho", "sigma", "tau", "Delta"];

pub(super) fn latex(found: &MeasureSweep, notes: &[String]) -> String {
    let mut columns = vec![column("$n$", found.sizes.iter().map(|size| size.nodes.to_string()))];
    columns.push(column("graphs", found.sizes.iter().map(|size| size.graphs.to_string())));
    if found.sizes.iter().any(|size| size.undecided > 0) {
        columns.push(column("undecided", found.sizes.iter().map(|size| size.undecided.to_string())));
    }
    for (cost, sizes) in found.costs() {
        columns.push(column(unit(cost), sizes.iter().map(time)));
        if found.is_plain() {
            let graph = |size: &WorstOfSize| size.worst.as_ref().map(|worst| graph(&worst.instance.network));
            columns.push(column("worst on", sizes.iter().map(|size| graph(size).unwrap_or_default())));
        }
        for bound in found.bounds.iter().filter(|bound| bound.unit == cost) {
            let cells = |cell: fn(&Tightest) -> String| {
                bound.tightest.iter().map(move |it| it.as_ref().map(cell).unwrap_or_default())
            };
            let claim = format!("${} {}$", if bound.is_strict { "<" } else { "\\leq" }, formula(&bound.limit));
            columns.push(column(&claim, cells(|tightest| format!("${}$", limit_text(tightest)))));
            let slack = |tightest: &Tightest| match tightest.slack() {
                None => "$-\\infty$".to_owned(),
                Some(Value::Between(..)) if matches!(tightest.time, Value::Exact(_)) => {
                    format!("${}$", slack_text(tightest))
                }
                Some(slack) => format!("${}$", number(&slack)),
            };
            columns.push(column("least slack", cells(slack)));
        }
    }
    let row = |position: usize| columns.iter().map(|column| column[position].clone()).collect();
    tabular(&"r".repeat(columns.len()), row(0), (1..=found.sizes.len()).map(row), notes)
}

fn column(title: &str, cells: impl Iterator<Item = String>) -> Vec<String> {
    [title.to_owned()].into_iter().chain(cells).collect()
}

/// Where some graphs are undecided, the true worst case may be larger.
fn time(size: &WorstOfSize) -> String {
    let Some((_, found)) = size.measured() else { return "?".to_owned() };
    match found.worst {
        Value::Between(_, f64::INFINITY) => format!("$\\geq {}$", with_power(&ends(&found.worst).0)),
        _ if size.undecided > 0 => format!("$\\geq {}$", number(&found.worst)),
        _ => format!("${}$", number(&found.worst)),
    }
}

fn number(value: &Value) -> String {
    match value {
        Value::Exact(exact) => exact.to_string(),
        Value::Infinite => "\\infty".to_owned(),
        Value::Between(..) => {
            let (lower, upper) = ends(value);
            format!("[{}, {}]", with_power(&lower), with_power(&upper))
        }
    }
}

/// One end of an interval, with its exponent as a power of ten.
fn with_power(end: &str) -> String {
    let end = end.replace("infinite", "\\infty");
    match end.split_once('e') {
        Some((digits, exponent)) => format!("{digits} \\cdot 10^{{{exponent}}}"),
        None => end,
    }
}

/// Its usual symbol, or else its number of edges.
fn graph(network: &Network) -> String {
    let nodes = network.nodes();
    let is = |family: Family| family.contains(network).is_ok();
    let symbol = if is(Family::Paths) {
        format!("P_{{{nodes}}}")
    } else if is(Family::Graphs) && 2 * network.edge_count() == nodes * (nodes - 1) {
        format!("K_{{{nodes}}}")
    } else if is(Family::Cycles) {
        format!("C_{{{nodes}}}")
    } else if is(Family::Rings) {
        format!("\\vec{{C}}_{{{nodes}}}")
    } else if is(Family::Trees) && network.outs.iter().any(|ports| ports.len() + 1 == nodes) {
        format!("K_{{1,{}}}", nodes - 1)
    } else {
        format!("|E| = {}", network.edge_count())
    };
    format!("${symbol}$")
}

/// An expression of the language, for math mode.
fn formula(text: &str) -> String {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '.';
        let length = match ["**", "<=", ">=", "==", "!="].iter().find(|sign| rest.starts_with(**sign)) {
            Some(sign) => sign.len(),
            None if is_word(first) => rest.find(|letter| !is_word(letter)).unwrap_or(rest.len()),
            None => first.len_utf8(),
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    let mut parts: Vec<String> = Vec::new();
    // The depth of the brackets at each exponent that is still open.
    let mut exponents = Vec::new();
    let mut depth = 0_usize;
    for (position, &token) in tokens.iter().enumerate() {
        let next = tokens.get(position + 1).copied().unwrap_or_default();
        let follows_number = position > 0 && tokens[position - 1].parse::<f64>().is_ok();
        match token {
            "**" => exponents.push(depth),
            "(" | "[" => depth += 1,
            ")" | "]" => depth = depth.saturating_sub(1),
            _ => {}
        }
        if token != "*" || !follows_number || !next.starts_with(|letter: char| letter.is_alphabetic() || letter == '(')
        {
            parts.push(symbol(token));
        }
        let ends_operand = !["**", "-"].contains(&token) && !["**", "(", "["].contains(&next);
        while ends_operand && exponents.pop_if(|opened| *opened == depth).is_some() {
            parts.push("}".to_owned());
        }
    }
    parts.extend(exponents.iter().map(|_| "}".to_owned()));
    parts.join(" ").replace(" ^{ ", "^{").replace(" }", "}")
}

fn symbol(token: &str) -> String {
    match token {
        "**" => "^{",
        "*" => "\\cdot",
        "<=" => "\\leq",
        ">=" => "\\geq",
        "==" => "=",
        "!=" => "\\neq",
        "edge_count" => "|E|",
        "diameter" => "\\mathcal{D}",
        "max_degree" => "\\Delta",
        "log2" => "\\log_2",
        "mod" => "\\bmod",
        "div" => "\\mathbin{\\mathrm{div}}",
        _ if ["min", "max"].contains(&token) || GREEK.contains(&token) => return format!("\\{token}"),
        _ if token.chars().all(|letter| letter.is_ascii_digit() || "+-/()[],<>.".contains(letter)) => token,
        _ if token.len() == 1 && token.chars().all(|letter| letter.is_ascii_alphabetic()) => token,
        _ if ["if", "then", "else", "for", "in", "and", "or", "not"].contains(&token) => {
            return format!("\\;\\mbox{{{token}}}\\;");
        }
        _ => return format!("\\mbox{{\\textit{{{}}}}}", escape(token)),
    }
    .to_owned()
}

#[cfg(test)]
mod tests {
    use super::formula;

    #[test]
    fn a_formula_has_its_symbols() {
        assert_eq!(formula("3*n + 2*edge_count"), "3 n + 2 |E|");
        assert_eq!(formula("n**3/2 + n*diameter"), r"n^{3} / 2 + n \cdot \mathcal{D}");
        assert_eq!(formula("2**(n - 1) + 2**min(n, alpha)"), r"2^{( n - 1 )} + 2^{\min ( n , \alpha )}");
        assert_eq!(formula("my_k"), r"\mbox{\textit{my\_k}}");
    }
}
