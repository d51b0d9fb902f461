//! The source, with samples a line, and slow caches and deopts in the margin.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tickscope_tick_processor::profile::{IcState, Site};

use super::canvas::{Canvas, cells, take_bottom, take_left, take_right, take_top};
use super::table::scrollbar;
use super::text::{faint, percent, share, span, tail};
use super::{details, syntax, theme};
use crate::tui::data::{Listing, Margin};
use crate::tui::state::{App, Cursor, Target};

const NUMBER_CELLS: u16 = 6;
const MARGIN_CELLS: u16 = 6;
const MINIFIED_FROM_COLUMN: usize = 120;

pub(super) fn draw(canvas: &mut Canvas, app: &App, mut area: Rect) {
    let profile = &app.shown().profile;
    let Some(site) = app.selected else {
        return canvas.explain(
            area,
            "No function here has a file, so there is no source to show.",
        );
    };
    let function = &profile.functions[site.function];
    let Some(script) = profile.script_of(site.function) else {
        let text = format!(
            "{} has no source. Select a JavaScript function in another view.",
            function.name
        );
        return canvas.explain(area, &text);
    };
    let Some(listing) = app.listing() else {
        return canvas.pending(area);
    };

    let mut header = take_top(&mut area, 1);
    canvas.at_right(&mut take_left(&mut header, NUMBER_CELLS), faint("Self"));
    canvas.at_right(
        &mut take_left(&mut header, NUMBER_CELLS + 1),
        faint("Total"),
    );
    take_left(&mut header, 2);
    canvas.line(header, span(tail(&script.path, header.width), theme::BOLD));
    if !listing.has_source() {
        let text = "The profile does not hold this file's text; these are its sampled lines.";
        canvas.line(take_top(&mut area, 1), span(text, theme::WARN));
    } else if listing.is_from_disk {
        let text = "Read from disk, as the profile lacks it. Lines are off if it was edited since.";
        canvas.line(take_top(&mut area, 1), span(text, theme::WARN));
    }

    let row = app.source_row(&listing);
    let height = (area.height / 3).min(14);
    let mut notes = take_bottom(&mut area, height);
    if app.source.bytecode {
        let width = area.width * 2 / 5;
        bytecode(canvas, app, take_right(&mut area, width), site);
    }
    lines(canvas, app, &listing, area, site);
    let line = listing.line_at(row);
    let owner = listing
        .owners
        .get(&line)
        .map(|&owner| format!(", in {}", profile.functions[owner].name));
    canvas.heading(
        &mut notes,
        &format!("Line {line}{}", owner.unwrap_or_default()),
        "",
    );
    details::preview(
        canvas,
        notes,
        details::line(app, &listing, line, notes.width),
    );
}

fn lines(canvas: &mut Canvas, app: &App, listing: &Listing, mut area: Rect, site: Site) {
    let current = app.source_row(listing);
    let window = app
        .source
        .scroll
        .window_around(current, listing.row_count(), area.height);
    scrollbar(
        canvas,
        take_right(&mut area, 1),
        window.clone(),
        listing.row_count(),
    );
    canvas.screen.page = area.height;
    let digits = cells(
        listing
            .line_at(listing.row_count().saturating_sub(1))
            .to_string()
            .len(),
    );
    let text_width = usize::from(
        area.width
            .saturating_sub(2 * NUMBER_CELLS + MARGIN_CELLS + digits + 4),
    );
    let column = site.column.unwrap_or(1) as usize;
    // An ordinary line reads best from its start, unless a match is beyond the edge.
    let is_ordinary = column < MINIFIED_FROM_COLUMN && app.search.needle.is_empty();
    let to_column = if column < text_width || is_ordinary {
        0
    } else {
        column.saturating_sub(text_width / 3)
    };
    let shift = app.source.shift.unwrap_or(to_column);
    canvas.screen.source_shift = shift;
    let needle = &app.search.needle;

    for (whole, row) in area.rows().zip(window) {
        let mut rest = whole;
        let line = listing.line_at(row);
        let mut own = take_left(&mut rest, NUMBER_CELLS);
        let mut total = take_left(&mut rest, NUMBER_CELLS + 1);
        let marks = take_left(&mut rest, MARGIN_CELLS + 1);
        if let Some(margin) = listing.marked.get(&line) {
            if margin.self_weight > 0.0 {
                canvas.at_right(&mut own, share(app.shown(), margin.self_weight));
            }
            if margin.total > 0.0 {
                canvas.at_right(
                    &mut total,
                    faint(percent(margin.total, app.shown().selection.total())),
                );
            }
            canvas.line(marks, margin_marks(app, margin));
        }
        canvas.at_right(
            &mut take_left(&mut rest, digits + 1),
            faint(line.to_string()),
        );
        canvas.line(
            take_left(&mut rest, 1),
            faint(if shift > 0 { "‹" } else { "" }),
        );
        let text = visible_part(listing.text(row), shift, usize::from(rest.width));
        let used = canvas.at_left(&mut rest, syntax::highlight(&text));
        canvas.target(whole, Target::Row(row));
        if row == current {
            canvas.highlight(whole, theme::SELECTED);
        } else if !needle.is_empty() && text.to_lowercase().contains(needle) {
            canvas.buffer.set_style(used, theme::MATCH);
        }
    }
}

/// A little more of a line than fits, so that it still ends in `…`.
fn visible_part(line: &str, shift: usize, width: usize) -> String {
    let mut letters = line.chars();
    if let Some(last) = shift.checked_sub(1) {
        letters.nth(last);
    }
    letters
        .take(2 * width)
        .collect::<String>()
        .replace('\t', "    ")
}

fn margin_marks(app: &App, margin: &Margin) -> Line<'static> {
    let ics = app.shown().profile.ics.as_deref().unwrap_or_default();
    let mut marks = vec![Span::raw(" ")];
    if let Some(&worst) = margin.ics.first() {
        let state = ics[worst].state;
        let word = match state {
            IcState::Megamorphic => "mega",
            IcState::Polymorphic => "poly",
            _ => "slow",
        };
        marks.push(span(word, theme::ic_state(state)));
    }
    if !margin.deopts.is_empty() {
        marks.push(span(
            if margin.ics.is_empty() { "deopt" } else { "+d" },
            theme::HOT,
        ));
    }
    if margin.is_cause && marks.len() == 1 {
        marks.push(span("cause", theme::BAD.patch(theme::BOLD)));
    }
    marks.into()
}

/// The selected function's instructions, with those of the selected line marked.
fn bytecode(canvas: &mut Canvas, app: &App, mut area: Rect, site: Site) {
    let profile = &app.shown().profile;
    take_left(&mut area, 1);
    canvas.heading(
        &mut area,
        &format!("Bytecode of {}", profile.functions[site.function].name),
        "",
    );
    let Some(listing) = profile
        .bytecode
        .iter()
        .find(|listing| listing.function == site.function)
    else {
        let text = match profile.bytecode.is_empty() {
            true => "Only the built-in engine records its bytecode.",
            false => "None was recorded for this function.",
        };
        return canvas.explain(area, text);
    };
    let instructions = &listing.instructions;
    let first = instructions
        .iter()
        .position(|(line, _)| *line >= site.line)
        .unwrap_or(0);
    let middle = first + usize::from(area.height / 4);
    for (row, index) in
        area.rows()
            .zip(Cursor::default().window_around(middle, instructions.len(), area.height))
    {
        let (line, text) = &instructions[index];
        let number = line.map(|line| line.to_string()).unwrap_or_default();
        canvas.line(row, vec![faint(format!("{number:>4} ")), text.into()]);
        if *line == site.line {
            canvas.highlight(row, theme::SELECTED);
        }
    }
}
