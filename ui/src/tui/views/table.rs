//! A table that draws only its visible rows, and drops its least important columns when narrow.

use std::ops::Range;

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

use super::canvas::{Canvas, take_left, take_right, take_top};
use super::text::{faint, span, tail};
use super::theme;
use crate::tui::state::{App, Pane, Target};

#[derive(Clone, Copy)]
pub(super) struct Column {
    /// A column with the title of one of the sheet's orders sorts by it.
    title: &'static str,
    width: Constraint,
    numeric: bool,
    keeps_end: bool,
    /// The narrowest table that has it.
    from_width: u16,
}

impl Column {
    pub(super) fn number(title: &'static str, width: u16) -> Self {
        Self {
            numeric: true,
            ..Self::fixed(title, width)
        }
    }

    pub(super) fn fixed(title: &'static str, width: u16) -> Self {
        Self {
            title,
            width: Constraint::Length(width),
            numeric: false,
            keeps_end: false,
            from_width: 0,
        }
    }

    /// Takes `share` parts of the width that the fixed columns leave.
    pub(super) fn text(title: &'static str, share: u16) -> Self {
        Self {
            width: Constraint::Fill(share),
            ..Self::fixed(title, 0)
        }
    }

    /// Text that loses its start, not its end, when it does not fit.
    pub(super) fn path(title: &'static str, share: u16) -> Self {
        Self {
            keeps_end: true,
            ..Self::text(title, share)
        }
    }

    pub(super) fn needs_width(self, from_width: u16) -> Self {
        Self { from_width, ..self }
    }

    pub(super) fn only_if(self, wanted: bool) -> Self {
        if wanted {
            self
        } else {
            self.needs_width(u16::MAX)
        }
    }
}

/// Where each of `N` columns lies, if it is shown.
pub(super) struct Grid<const N: usize>([Option<(Column, Rect)>; N]);

impl<const N: usize> Grid<N> {
    pub(super) fn new(area: Rect, columns: [Column; N]) -> Self {
        // Columns any further apart lose the eye between them.
        const WIDEST: u16 = 140;
        let area = Rect {
            width: area.width.min(WIDEST),
            ..area
        };
        let fits = |column: &Column| column.from_width <= area.width;
        let widths = columns.into_iter().filter(fits).map(|column| column.width);
        let areas = Layout::horizontal(widths).spacing(1).split(area);
        let mut areas = areas.iter().copied();
        Self(columns.map(|column| Some((Some(column).filter(fits)?, areas.next()?))))
    }

    pub(super) fn row(&self, canvas: &mut Canvas, row: Rect, cells: [Line; N]) {
        for (place, cell) in self.0.iter().zip(cells) {
            let Some((column, area)) = place else {
                continue;
            };
            let mut area = Rect {
                y: row.y,
                height: row.height,
                ..*area
            };
            if column.numeric {
                canvas.at_right(&mut area, cell);
            } else {
                // Text starts a cell in, to stand clear of a number before it.
                take_left(&mut area, 1);
                match &cell.spans[..] {
                    // The file and line say more than the package before them.
                    [only] if column.keeps_end => {
                        canvas.line(area, span(tail(&only.content, area.width), only.style))
                    }
                    _ => canvas.line(area, cell),
                };
            }
        }
    }

    /// Draws the titles. Those that the current view can sort by can be clicked.
    pub(super) fn header(&self, canvas: &mut Canvas, app: &App, row: Rect) {
        let sort = app.list().sort;
        let titles = self.0.each_ref().map(|place| {
            let Some((column, area)) = place else {
                return Line::default();
            };
            let sheet = app.sheet().filter(|sheet| sheet.order_count() > 1);
            let Some(order) = sheet.and_then(|sheet| sheet.order_titled(column.title)) else {
                return faint(column.title).into();
            };
            canvas.target(
                Rect {
                    y: row.y,
                    height: row.height,
                    ..*area
                },
                Target::Order(order),
            );
            if order != sort.order {
                return faint(column.title).into();
            }
            let arrow = if sort.reversed { "▴" } else { "▾" };
            span(format!("{}{arrow}", column.title), theme::BOLD).into()
        });
        self.row(canvas, row, titles);
    }
}

/// Draws the current view's list. `cells` gives the row at a position.
pub(super) fn draw<'a, const N: usize>(
    canvas: &mut Canvas,
    app: &App,
    mut area: Rect,
    columns: [Column; N],
    cells: impl Fn(usize) -> Option<[Line<'a>; N]>,
) {
    let len = app.sheet().map_or(0, |sheet| sheet.len());
    let mut track = take_right(&mut area, 1);
    let grid = Grid::new(area, columns);
    grid.header(canvas, app, take_top(&mut area, 1));
    take_top(&mut track, 1);
    canvas.screen.page = area.height;
    let window = app.list().cursor.window(len, area.height);
    for (row, position) in area.rows().zip(window.clone()) {
        if let Some(cells) = cells(position) {
            grid.row(canvas, row, cells);
        }
        mark_row(canvas, app, row, position);
    }
    scrollbar(canvas, track, window, len);
}

/// Makes a row of the current list clickable, and shows whether it is selected or matched.
pub(super) fn mark_row(canvas: &mut Canvas, app: &App, row: Rect, position: usize) {
    let list = app.list();
    canvas.target(row, Target::Row(position));
    if app
        .sheet()
        .is_some_and(|sheet| sheet.matches(list.sort, position, &app.search.needle))
    {
        canvas.buffer.set_style(row, theme::MATCH);
    }
    if position == list.cursor.row && app.pane == Pane::Table {
        canvas.highlight(row, theme::SELECTED);
    } else if position == list.cursor.row {
        canvas
            .buffer
            .set_style(row, theme::MUTED.patch(theme::BOLD));
    }
}

pub(super) fn scrollbar(canvas: &mut Canvas, track: Rect, window: Range<usize>, len: usize) {
    if window.len() >= len {
        return;
    }
    let height = usize::from(track.height);
    let start = window.start * height / len;
    let thumb = start..(window.end * height / len).max(start + 1);
    canvas.lines(
        track,
        (0..height).map(|y| faint(if thumb.contains(&y) { "┃" } else { " " }).into()),
    );
}
