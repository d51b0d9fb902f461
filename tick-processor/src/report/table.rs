//! Columns of plain text.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use crate::text::printable;

/// A wider cell, such as a long name, pushes the rest of its own row along instead of every row.
const WIDEST_COLUMN: usize = 44;

#[derive(Clone, Copy)]
pub(crate) enum Column {
    Left(&'static str),
    Right(&'static str),
}

/// Writes rows under their headings. Cells may hold any text.
pub(crate) fn write<const N: usize>(
    out: &mut dyn Write,
    columns: [Column; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> io::Result<()> {
    let headings =
        columns.map(|(Column::Left(heading) | Column::Right(heading))| heading.to_owned());
    let rows = rows
        .into_iter()
        .map(|row| row.map(|cell| printable(&cell).into_owned()));
    let rows: Vec<_> = std::iter::once(headings).chain(rows).collect();
    // A column with nothing under its heading is left out.
    let widths: [Option<usize>; N] = std::array::from_fn(|column| {
        let widest = rows.iter().map(|row| row[column].width()).max()?;
        rows[1..]
            .iter()
            .any(|row| !row[column].is_empty())
            .then_some(widest.min(WIDEST_COLUMN))
    });
    for row in &rows {
        let mut line = String::new();
        for ((cell, column), width) in row.iter().zip(columns).zip(widths) {
            let Some(width) = width else { continue };
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            line += &match column {
                Column::Left(_) => format!("  {cell}{padding}"),
                Column::Right(_) => format!("  {padding}{cell}"),
            };
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

/// Writes a paragraph wrapped to the width of a terminal, after `first` and then under it.
pub(crate) fn paragraph(out: &mut dyn Write, first: &str, text: &str) -> io::Result<()> {
    let indent = " ".repeat(first.width());
    let options = textwrap::Options::new(100)
        .initial_indent(first)
        .subsequent_indent(&indent)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    writeln!(out, "{}", textwrap::fill(&printable(text), options))
}
