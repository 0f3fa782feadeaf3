//! A report's main table as CSV and as LaTeX.

mod times;

use stabcheck_results::Report;

use crate::grouping::grouped;
use crate::page::{Audience, Table, values_of};
use crate::words::sentence;

pub(crate) fn csv(table: &Table) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let rows = table.rows.iter().map(|row| row.iter().map(|cell| inert(&cell.text)).collect::<Vec<_>>());
    for row in [table.columns.iter().map(|title| inert(title)).collect()].into_iter().chain(rows) {
        writer.write_record(row).expect("the rows are equally long, and go to memory");
    }
    String::from_utf8(writer.into_inner().expect("it goes to memory")).expect("it was text")
}

/// A spreadsheet would run text that begins like a formula.
fn inert(text: &str) -> String {
    // Some spreadsheets trim a cell first, and some take the full-width signs for the plain ones.
    let is_invisible =
        |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{feff}');
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    let is_formula = text.starts_with(['\t', '\r'])
        || text.trim_start_matches(is_invisible).starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
            && !is_number;
    if is_formula { format!("'{text}") } else { text.to_owned() }
}

/// A `tabular` that needs no package. Under its last rule is a line for each condition of its results.
pub(crate) fn latex(report: &Report) -> String {
    let table = Table::of(report, Audience::Person);
    let notes = notes(report, table.rows.len().max(1));
    match report {
        Report::MeasureSweep(sweep) => times::latex(sweep, &notes),
        _ => plain(&table, &notes),
    }
}

/// Each condition as a sentence, which names its rows unless it is true of all.
fn notes(report: &Report, rows: usize) -> Vec<String> {
    let name = |row: usize| match report {
        Report::Range(range) => values_of(range, &range.rows[row]),
        Report::Suite(suite) => suite.claims[row].name.clone(),
        _ => String::new(),
    };
    let of_rows = Table::conditions(report, rows).into_iter().enumerate();
    let with_rows = of_rows.flat_map(|(row, phrases)| phrases.into_iter().map(move |phrase| (phrase, row)));
    let mut notes = Vec::new();
    for (phrase, having) in grouped(with_rows) {
        let phrase = phrase.replace('`', "");
        if having.len() == rows {
            notes.push(sentence(&phrase));
        } else {
            notes.push(format!("{}: {phrase}.", having.into_iter().map(name).collect::<Vec<_>>().join(", ")));
        }
    }
    notes
}

fn plain(table: &Table, notes: &[String]) -> String {
    let alignment: String = (0..table.columns.len()).map(|c| if table.is_numeric(c) { 'r' } else { 'l' }).collect();
    let rows = table.rows.iter().map(|row| row.iter().map(|cell| escape(&cell.text)).collect());
    tabular(&alignment, table.columns.iter().map(|title| escape(title)).collect(), rows, notes)
}

/// The cells are LaTeX already, and the notes are not.
fn tabular(alignment: &str, header: Vec<String>, rows: impl Iterator<Item = Vec<String>>, notes: &[String]) -> String {
    let line = |cells: Vec<String>| format!("  {} \\\\\n", cells.join(" & "));
    let mut latex = format!("\\begin{{tabular}}{{{alignment}}}\n  \\hline\n{}  \\hline\n", line(header));
    latex.extend(rows.map(line));
    latex += "  \\hline\n";
    for note in notes {
        latex += &line(vec![format!("\\multicolumn{{{}}}{{l}}{{\\footnotesize {}}}", alignment.len(), escape(note))]);
    }
    latex + "\\end{tabular}\n"
}

/// Characters that LaTeX sets in math mode, each followed by its command.
const MATH: &str = r"α\alpha β\beta γ\gamma δ\delta ε\varepsilon ϵ\epsilon ζ\zeta η\eta θ\theta ϑ\vartheta ι\iota
    κ\kappa λ\lambda μ\mu ν\nu ξ\xi οo π\pi ρ\rho ς\varsigma σ\sigma τ\tau υ\upsilon φ\varphi ϕ\phi χ\chi ψ\psi ω\omega
    Α\mathrm{A} Β\mathrm{B} Γ\Gamma Δ\Delta Ε\mathrm{E} Ζ\mathrm{Z} Η\mathrm{H} Θ\Theta Ι\mathrm{I} Κ\mathrm{K} Λ\Lambda
    Μ\mathrm{M} Ν\mathrm{N} Ξ\Xi Ο\mathrm{O} Π\Pi Ρ\mathrm{P} Σ\Sigma Τ\mathrm{T} Υ\Upsilon Φ\Phi Χ\mathrm{X} Ψ\Psi Ω\Omega
    ≤\leq ≥\geq ≠\neq ≡\equiv ≈\approx ∧\wedge ∨\vee ¬\neg ∀\forall ∃\exists ∈\in ∉\notin ∅\emptyset ∪\cup ∩\cap
    ⊂\subset ⊆\subseteq →\rightarrow ←\leftarrow ↔\leftrightarrow ⇒\Rightarrow ⇔\Leftrightarrow ↦\mapsto ⊥\bot ⊤\top
    ∞\infty ∑\sum ∏\prod ∆\Delta ℓ\ell −- ×\times ⋅\cdot ′' << >> ||
    ₀_0 ₁_1 ₂_2 ₃_3 ₄_4 ₅_5 ₆_6 ₇_7 ₈_8 ₉_9";

/// Whether pdfLaTeX can set a character as it stands, with its default fonts.
fn is_plain(letter: char) -> bool {
    matches!(letter, ' '..='~' | '¡'..='ž') && !"«»ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų".contains(letter)
        || "ȘșȚț–—‘’“”•…".contains(letter)
}

/// The user's text, as LaTeX that prints it.
pub(crate) fn escape(text: &str) -> String {
    if text == "infinite" {
        return "$\\infty$".to_owned();
    }
    let letter = |letter: char| match letter {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{letter}"),
        // After `\\`, a bracket or a star would be read as its argument.
        '[' | ']' | '*' => format!("{{{letter}}}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        // LaTeX would curl these, and a printed command could then not be copied.
        '\'' => "\\textquotesingle{}".to_owned(),
        '`' => "\\textasciigrave{}".to_owned(),
        '"' => "\\texttt{\\char34}".to_owned(),
        _ if letter.is_control() || letter.is_whitespace() => " ".to_owned(),
        _ => match MATH.split_whitespace().find_map(|entry| entry.strip_prefix(letter)) {
            Some(command) => format!("${command}$"),
            None if is_plain(letter) => letter.to_string(),
            // Only XeLaTeX and LuaLaTeX define `\Umathchar`, and they can set any character that the font has.
            None => format!("{{\\ifdefined\\Umathchar {letter}\\else[U+{:04X}]\\fi}}", u32::from(letter)),
        },
    };
    // Two hyphens would become a dash.
    text.chars().map(letter).collect::<String>().replace("--", "-{}-").replace("--", "-{}-")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::Cell;

    fn table() -> Table {
        let rows = [["=cmd(), \"a\"", "-3"], ["0>1 & 50%_\\", "infinite"]];
        Table {
            columns: vec!["name".to_owned(), "n".to_owned()],
            rows: rows.map(|r| r.map(Cell::plain).to_vec()).to_vec(),
        }
    }

    #[test]
    fn csv_keeps_text_as_text() {
        assert_eq!(csv(&table()), "name,n\n\"'=cmd(), \"\"a\"\"\",-3\n0>1 & 50%_\\,infinite\n");
    }

    #[test]
    fn csv_guards_a_formula_behind_spaces() {
        for formula in [" =1+1", "\u{a0}@sum(1)", "\n-a", "＝1", "-inf"] {
            assert_eq!(inert(formula), format!("'{formula}"));
        }
        assert_eq!(["-3", "a=b"].map(inert), ["-3", "a=b"]);
    }

    #[test]
    fn latex_has_only_what_pdflatex_can_set() {
        assert_eq!(escape("δ ≥ 1, Zürich"), r"$\delta$ $\geq$ 1, Zürich");
        assert_eq!(escape("Ж"), r"{\ifdefined\Umathchar Ж\else[U+0416]\fi}");
        assert_eq!(escape("--graph 'a'"), r"-{}-graph \textquotesingle{}a\textquotesingle{}");
    }

    #[test]
    fn latex_keeps_text_as_text() {
        let latex = plain(&table(), &[]);
        assert!(latex.starts_with("\\begin{tabular}{lr}\n"), "{latex}");
        assert!(latex.contains("  0$>$1 \\& 50\\%\\_\\textbackslash{} & $\\infty$ \\\\\n"), "{latex}");
    }
}
