//! A table in columns, or as one record for each row where the terminal is too narrow.

use super::screen::{Screen, width, wrap};
use crate::page::{Cell, Table, Tone};

const BETWEEN: usize = 2;
/// A column of text is not squeezed below this.
const NARROWEST: usize = 14;

pub(super) fn show(screen: &mut Screen, table: &Table) {
    if table.rows.is_empty() {
        return;
    }
    let Some(widths) = fit(table, screen.width()) else { return records(screen, table) };
    let numeric: Vec<_> = (0..widths.len()).map(|column| table.is_numeric(column)).collect();
    let header: Vec<_> = table.columns.iter().map(|title| Cell::new(title, Tone::Strong)).collect();
    for row in [&header].into_iter().chain(&table.rows) {
        let wrapped: Vec<_> =
            row.iter().zip(&widths).map(|(cell, &room)| wrap(std::slice::from_ref(cell), room)).collect();
        for line in 0..wrapped.iter().map(Vec::len).max().unwrap_or(0) {
            let mut pieces = Vec::new();
            for (column, lines) in wrapped.iter().enumerate() {
                let Cell { text, tone, .. } =
                    lines.get(line).and_then(|line| line.first()).cloned().unwrap_or_default();
                let spare = widths[column].saturating_sub(width(text.trim_end()));
                let before = if numeric[column] { spare } else { 0 };
                let spaces = |count: usize| Cell::plain(" ".repeat(count));
                pieces.extend([spaces(before), Cell::new(text.trim_end(), tone), spaces(spare - before + BETWEEN)]);
            }
            screen.row(&pieces);
        }
    }
}

/// Narrows the widest column of text until all fit.
fn fit(table: &Table, room: usize) -> Option<Vec<usize>> {
    let natural = |column: usize| {
        let cells = table.rows.iter().map(|row| width(&row[column].text));
        cells.fold(width(&table.columns[column]), usize::max).min(room)
    };
    let mut widths: Vec<_> = (0..table.columns.len()).map(natural).collect();
    let of_text: Vec<_> = (0..widths.len()).filter(|&column| !table.is_numeric(column)).collect();
    while widths.iter().map(|width| width + BETWEEN).sum::<usize>().saturating_sub(BETWEEN) > room {
        let widest = of_text.iter().copied().filter(|&column| widths[column] > NARROWEST).max_by_key(|&c| widths[c])?;
        widths[widest] -= 1;
    }
    Some(widths)
}

fn records(screen: &mut Screen, table: &Table) {
    for row in &table.rows {
        let fields = table.columns.iter().zip(row).filter(|(_, cell)| !cell.text.is_empty());
        for (position, (title, cell)) in fields.enumerate() {
            let margin = Cell::plain(if position == 0 { "" } else { "  " });
            screen.hang(margin, &[Cell::new(format!("{title}: "), Tone::Faint), cell.clone()]);
        }
    }
}
