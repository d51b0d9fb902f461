//! The report and an interactive flame graph as one page, which loads nothing from anywhere.

use std::io::{self, Write};

use inferno::flamegraph::Direction;

use super::svg;
use crate::profile::{Finding, Profile};
use crate::report::markup::{Markup, Role, used_columns};
use crate::report::table::Column;
use crate::text::printable;

const STYLE: &str = include_str!("report.css");

/// The graph's script assumes that it has a page to itself. This keeps it from taking over the
/// browser's search, and from putting its zoom in the address.
const SCRIPT: &str = r#"
addEventListener("keydown", (event) => event.stopImmediatePropagation(), true);
history.replaceState = () => {};
"#;

pub(super) fn write(profile: &Profile, title: &str, out: &mut dyn Write) -> io::Result<()> {
    let title = escape(title);
    write!(
        out,
        r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title} – tickscope</title>
<style>{STYLE}</style>
<script>{SCRIPT}</script>
<h1>{title}</h1>
"#
    )?;
    crate::report::whole(profile, usize::MAX, Html { profile, out })?;
    writeln!(out, "</html>")
}

fn escape(text: &str) -> String {
    let text = printable(text).replace('&', "&amp;");
    text.replace('<', "&lt;").replace('>', "&gt;")
}

/// A sentence in which backticks mark code.
fn sentence(text: &str) -> String {
    let text = escape(text);
    if !text.matches('`').count().is_multiple_of(2) {
        return text;
    }
    let mark = |(index, part): (usize, &str)| match index % 2 {
        0 => part.to_owned(),
        _ => format!("<code>{part}</code>"),
    };
    text.split('`').enumerate().map(mark).collect()
}

struct Html<'a> {
    profile: &'a Profile,
    out: &'a mut dyn Write,
}

impl Html<'_> {
    fn row(&mut self, tag: &str, cells: &[(Column, &str)]) -> io::Result<()> {
        write!(self.out, "<tr>")?;
        for (column, text) in cells {
            let class = match column {
                Column::Left(_) => "",
                Column::Right(_) => r#" class="number""#,
            };
            write!(self.out, "<{tag}{class}>{}</{tag}>", escape(text))?;
        }
        writeln!(self.out, "</tr>")
    }
}

impl Markup for Html<'_> {
    fn title(&mut self, text: &str) -> io::Result<()> {
        self.paragraph(Role::Opening, text)
    }

    fn heading(&mut self, text: &str) -> io::Result<()> {
        writeln!(self.out, "<h2>{}</h2>", escape(text))
    }

    fn paragraph(&mut self, role: Role, text: &str) -> io::Result<()> {
        let class = match role {
            Role::Opening => "opening",
            Role::Note => "note",
            Role::Body => "body",
            Role::Closing => "closing",
        };
        writeln!(self.out, r#"<p class="{class}">{}</p>"#, escape(text))
    }

    fn finding(&mut self, number: usize, finding: &Finding, evidence: &[String]) -> io::Result<()> {
        let kind = finding.kind.label();
        writeln!(self.out, r#"<section class="finding">"#)?;
        writeln!(self.out, "<h3>{number}. {kind}</h3>")?;
        writeln!(self.out, "<p>{}</p><ul>", sentence(&finding.message))?;
        for fact in evidence {
            writeln!(self.out, "<li>{}</li>", sentence(fact))?;
        }
        let fix = sentence(&finding.fix);
        writeln!(self.out, "</ul><p><b>Fix:</b> {fix}</p></section>")
    }

    fn table<const N: usize>(
        &mut self,
        columns: [Column; N],
        rows: Vec<[String; N]>,
    ) -> io::Result<()> {
        let used = used_columns(&rows);
        let headings = columns.map(|(Column::Left(text) | Column::Right(text))| text.to_owned());
        let body = rows.iter().map(|row| ("td", row));
        writeln!(self.out, "<table>")?;
        for (tag, row) in std::iter::once(("th", &headings)).chain(body) {
            let cells: Vec<_> = used.iter().map(|&n| (columns[n], &*row[n])).collect();
            self.row(tag, &cells)?;
        }
        writeln!(self.out, "</table>")
    }

    fn flame_graph(&mut self) -> io::Result<()> {
        // On a page that is read downwards, callers are on top.
        let graph = svg::by_tier(self.profile, "Click a frame to zoom", Direction::Inverted)?;
        let element = &graph[graph.find("<svg").unwrap_or(0)..];
        self.heading("Flame graph")?;
        writeln!(self.out, r#"<div class="graph">{element}</div>"#)
    }
}
