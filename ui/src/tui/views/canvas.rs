//! The one way that text reaches the screen: made printable, and cut to fit.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Modifier, Style};
use ratatui::text::{Line, Span};
use tickscope_tick_processor::text::printable;
use unicode_width::UnicodeWidthStr;

use super::text::{prose, span};
use super::theme;
use crate::tui::state::{Screen, Target};

/// No terminal is this wide, so the rest of a longer text need not be looked at.
const LONGEST_SPAN: usize = 1000;

pub(super) struct Canvas<'a> {
    pub(super) buffer: &'a mut Buffer,
    pub(super) screen: Screen,
    pub(super) colour: bool,
}

/// Takes up to `rows` off the top of an area.
pub(super) fn take_top(area: &mut Rect, rows: u16) -> Rect {
    let taken = Rect {
        height: rows.min(area.height),
        ..*area
    };
    area.y += taken.height;
    area.height -= taken.height;
    taken
}

pub(super) fn take_bottom(area: &mut Rect, rows: u16) -> Rect {
    let height = rows.min(area.height);
    area.height -= height;
    Rect {
        y: area.bottom(),
        height,
        ..*area
    }
}

pub(super) fn take_left(area: &mut Rect, columns: u16) -> Rect {
    let taken = Rect {
        width: columns.min(area.width),
        ..*area
    };
    area.x += taken.width;
    area.width -= taken.width;
    taken
}

pub(super) fn take_right(area: &mut Rect, columns: u16) -> Rect {
    let width = columns.min(area.width);
    area.width -= width;
    Rect {
        x: area.right(),
        width,
        ..*area
    }
}

/// A count of rows or columns, as far as a screen can have them.
pub(super) fn cells(count: usize) -> u16 {
    count.min(usize::from(u16::MAX / 4)) as u16
}

fn made_printable<'a>(line: impl Into<Line<'a>>) -> Line<'a> {
    let mut line = line.into();
    for span in &mut line.spans {
        let end = span.content.floor_char_boundary(4 * LONGEST_SPAN);
        span.content = printable(&span.content[..end]).to_string().into();
    }
    line
}

impl Canvas<'_> {
    /// Draws on an area's first row, ending in `…` if it does not fit. Returns the cells used.
    pub(super) fn line<'a>(&mut self, area: Rect, line: impl Into<Line<'a>>) -> u16 {
        if area.is_empty() {
            return 0;
        }
        let line = made_printable(line);
        let cut = line.width() > usize::from(area.width);
        let end = area.right() - u16::from(cut);
        let mut x = area.x;
        for Span { content, style } in &line.spans {
            let room = usize::from(end - x);
            x = self.buffer.set_stringn(x, area.y, content, room, *style).0;
            if content.width() > room {
                self.buffer
                    .set_stringn(x, area.y, "…", usize::from(area.right() - x), *style);
                return area.width;
            }
        }
        x - area.x
    }

    /// Draws at the left of `area`, and takes the cells used off it.
    pub(super) fn at_left<'a>(&mut self, area: &mut Rect, line: impl Into<Line<'a>>) -> Rect {
        let used = self.line(*area, line);
        take_left(area, used)
    }

    /// Draws at the right of `area`, and takes the cells used off it.
    pub(super) fn at_right<'a>(&mut self, area: &mut Rect, line: impl Into<Line<'a>>) -> Rect {
        let line = made_printable(line);
        let used = take_right(area, cells(line.width()));
        self.line(used, line);
        used
    }

    pub(super) fn lines<'a>(&mut self, area: Rect, lines: impl IntoIterator<Item = Line<'a>>) {
        for (row, line) in area.rows().zip(lines) {
            self.line(row, line);
        }
    }

    /// Takes a row off `area` for a title, a rule, and a note at the right if there is room.
    pub(super) fn heading<'a>(&mut self, area: &mut Rect, title: &str, note: impl Into<Line<'a>>) {
        let mut row = take_top(area, 1);
        self.at_left(&mut row, span(format!("{title} "), theme::HEADING));
        let mut note = note.into();
        if note.width() > 0 && note.width() + 2 < usize::from(row.width) {
            note.spans.insert(0, " ".into());
            self.at_right(&mut row, note);
        }
        self.line(row, span("─".repeat(usize::from(row.width)), theme::FAINT));
    }

    /// Says why there is nothing to show.
    pub(super) fn explain(&mut self, mut area: Rect, text: &str) {
        let padding = u16::from(area.height > 4);
        take_top(&mut area, padding);
        take_left(&mut area, 2);
        self.lines(
            area,
            prose(text, area.width.saturating_sub(2).min(90), theme::PLAIN),
        );
    }

    /// Stands in for what background work has yet to deliver.
    pub(super) fn pending(&mut self, area: Rect) {
        self.explain(area, "Adding up…");
    }

    pub(super) fn highlight(&mut self, area: Rect, style: Style) {
        let reversed = Style::new().add_modifier(Modifier::REVERSED);
        for position in area.intersection(self.buffer.area).positions() {
            let cell = &mut self.buffer[position];
            let ink = cell.fg;
            cell.set_style(if self.colour { style } else { reversed });
            // A bar says nothing without its colours.
            if cell.symbol() == theme::BAR_CELL {
                cell.fg = ink;
            }
        }
    }

    pub(super) fn target(&mut self, area: Rect, target: Target) {
        self.screen.targets.push((area, target));
    }
}
