//! The parts that a report is made of, so that plain text, Markdown and HTML say the same.

use std::io::{self, Write};

use super::table::{self, Column, paragraph};
use crate::profile::Finding;

/// What a paragraph is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// Facts under the title.
    Opening,
    /// A caveat about the data.
    Note,
    /// Part of a section.
    Body,
    /// A remark after the last section.
    Closing,
}

/// A way to write a report. Any text may be the user's, and must stay text.
pub(crate) trait Markup {
    fn title(&mut self, text: &str) -> io::Result<()>;
    fn heading(&mut self, text: &str) -> io::Result<()>;
    fn paragraph(&mut self, role: Role, text: &str) -> io::Result<()>;
    fn finding(&mut self, number: usize, finding: &Finding, evidence: &[String]) -> io::Result<()>;

    /// A column with nothing under its heading is left out.
    fn table<const N: usize>(
        &mut self,
        columns: [Column; N],
        rows: Vec<[String; N]>,
    ) -> io::Result<()>;

    /// Draws the flame graph, in a markup that can.
    fn flame_graph(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The columns that have anything under their heading.
pub(crate) fn used_columns<const N: usize>(rows: &[[String; N]]) -> Vec<usize> {
    let is_used = |&column: &usize| rows.iter().any(|row| !row[column].is_empty());
    (0..N).filter(is_used).collect()
}

/// Text for a terminal.
pub(super) struct Plain<'a>(pub(super) &'a mut dyn Write);

impl Markup for Plain<'_> {
    fn title(&mut self, text: &str) -> io::Result<()> {
        paragraph(self.0, "", text)
    }

    fn heading(&mut self, text: &str) -> io::Result<()> {
        writeln!(self.0, "\n{text}")
    }

    fn paragraph(&mut self, role: Role, text: &str) -> io::Result<()> {
        match role {
            Role::Opening => paragraph(self.0, "", text),
            Role::Note => paragraph(self.0, "Note: ", text),
            Role::Body => paragraph(self.0, "  ", text),
            Role::Closing => self.heading(text),
        }
    }

    fn finding(&mut self, number: usize, finding: &Finding, evidence: &[String]) -> io::Result<()> {
        let title = format!("[{}] {}", finding.kind.label(), finding.message);
        paragraph(self.0, &format!("{number:>3}. "), &title)?;
        for sentence in evidence {
            paragraph(self.0, "     - ", sentence)?;
        }
        paragraph(self.0, "     Fix: ", &finding.fix)
    }

    fn table<const N: usize>(
        &mut self,
        columns: [Column; N],
        rows: Vec<[String; N]>,
    ) -> io::Result<()> {
        table::write(self.0, columns, rows)
    }
}
