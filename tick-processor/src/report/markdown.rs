//! GitHub-flavoured Markdown, for a comment on a pull request.

use std::io::{self, Write};

use super::markup::{Markup, Role, used_columns};
use super::table::Column;
use crate::profile::Finding;
use crate::text::printable;

/// Keeps a site from turning what follows into a link, or a mention that notifies someone.
const WORD_JOINER: &str = "&#8288;";

pub(super) struct Markdown<'a>(pub(super) &'a mut dyn Write);

/// Text that renders as itself.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in printable(text).chars() {
        if "\\`*_[]<>|~&$#".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
        if "@#".contains(character) {
            escaped.push_str(WORD_JOINER);
        }
    }
    escaped.replace("://", &format!(":{WORD_JOINER}//"))
}

/// A sentence in which backticks mark code. Nothing has a meaning inside a code span.
fn sentence(text: &str) -> String {
    let text = printable(text);
    let parts: Vec<&str> = text.split('`').collect();
    // Backticks that are unpaired or side by side would end a span somewhere else.
    if parts.len().is_multiple_of(2) || text.contains("``") {
        return escape(&text);
    }
    let mark = |(index, part): (usize, &&str)| match index % 2 {
        0 => escape(part),
        _ => format!("`{part}`"),
    };
    parts.iter().enumerate().map(mark).collect()
}

impl Markup for Markdown<'_> {
    fn title(&mut self, text: &str) -> io::Result<()> {
        writeln!(self.0, "## Profile of {}", escape(text))
    }

    fn heading(&mut self, text: &str) -> io::Result<()> {
        writeln!(self.0, "\n### {text}")
    }

    fn paragraph(&mut self, role: Role, text: &str) -> io::Result<()> {
        let lead = if role == Role::Note { "> Note: " } else { "" };
        writeln!(self.0, "\n{lead}{}", escape(text))
    }

    fn finding(&mut self, number: usize, finding: &Finding, evidence: &[String]) -> io::Result<()> {
        let (kind, message) = (finding.kind.label(), sentence(&finding.message));
        writeln!(self.0, "\n{number}. **{kind}:** {message}")?;
        for fact in evidence {
            writeln!(self.0, "    - {}", sentence(fact))?;
        }
        writeln!(self.0, "    - **Fix:** {}", sentence(&finding.fix))
    }

    fn table<const N: usize>(
        &mut self,
        columns: [Column; N],
        rows: Vec<[String; N]>,
    ) -> io::Result<()> {
        let used = used_columns(&rows);
        let headings = columns.map(|(Column::Left(text) | Column::Right(text))| text.to_owned());
        let rules = columns.map(|column| match column {
            Column::Left(_) => ":--".to_owned(),
            Column::Right(_) => "--:".to_owned(),
        });
        writeln!(self.0)?;
        for row in [headings, rules].iter().chain(&rows) {
            let cells: Vec<_> = used.iter().map(|&column| escape(&row[column])).collect();
            writeln!(self.0, "| {} |", cells.join(" | "))?;
        }
        Ok(())
    }
}
