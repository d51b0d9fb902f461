//! The table of functions, with the callers, callees and history of the selected one.

use ratatui::layout::Rect;
use ratatui::text::Line;
use tickscope_tick_processor::aggregate::FunctionRow;
use tickscope_tick_processor::profile::Weight;
use tickscope_tick_processor::text::{duration, weight};

use super::canvas::{Canvas, take_bottom, take_left, take_right};
use super::table::{self, Column, Grid};
use super::text::{bar, faint, location, name, share, span, tiers};
use super::{details, theme, why_no_samples};
use crate::tui::data::Analysis;
use crate::tui::state::{App, Cursor, Pane, Target};

const BAR_CELLS: u16 = 10;
const HISTORY_FROM_WIDTH: u16 = 140;

pub(super) fn draw(canvas: &mut Canvas, app: &App, mut area: Rect) {
    if let Some(reason) = why_no_samples(app) {
        return canvas.explain(area, reason);
    }
    let shown = app.shown();
    let height = area.height / 3;
    let mut panes = take_bottom(&mut area, height);
    let sort = app.list().sort;
    table::draw(canvas, app, area, hot_columns(shown), |position| {
        Some(hot_row(shown, shown.functions.get(sort, position)?))
    });

    if let Some(site) = app.row_site()
        && shown.profile.compilations.is_some()
        && panes.width >= HISTORY_FROM_WIDTH
    {
        let width = panes.width * 2 / 5;
        let mut pane = take_right(&mut panes, width);
        take_right(&mut panes, 2);
        canvas.heading(&mut pane, details::history_title(app, site.function), "");
        details::preview(
            canvas,
            pane,
            details::history(app, site.function, pane.width),
        );
    }
    let width = panes.width / 2;
    let callers = take_left(&mut panes, width.saturating_sub(1));
    take_left(&mut panes, 2);
    edges(canvas, app, callers, Pane::Callers);
    edges(canvas, app, panes, Pane::Callees);
}

pub(super) fn hot_columns(shown: &Analysis) -> [Column; 8] {
    [
        Column::number("Self", 6),
        Column::fixed("", BAR_CELLS + 1).needs_width(110),
        Column::number("", 8).needs_width(90),
        Column::number("Total", 6),
        Column::fixed("Tiers", 11)
            .needs_width(70)
            .only_if(shown.split.tiers.sum() > 0.0),
        Column::number("Deopts", 7)
            .needs_width(60)
            .only_if(shown.profile.deopts.is_some()),
        Column::text("Function", 6),
        Column::path("Location", 5).needs_width(50),
    ]
}

pub(super) fn hot_row<'a>(shown: &'a Analysis, row: &FunctionRow) -> [Line<'a>; 8] {
    let profile = &shown.profile;
    let hottest = shown.functions.rows[0].self_weight;
    let mut own = share(shown, row.self_weight);
    if is_estimate(row) {
        own.content.to_mut().insert(0, '≈');
    }
    let deopts = if row.deopts > 0 {
        row.deopts.to_string()
    } else {
        String::new()
    };
    [
        own.into(),
        span(bar(row.self_weight / hottest, BAR_CELLS), theme::HOT).into(),
        faint(amount(shown, row.self_weight)).into(),
        share(shown, row.total).into(),
        tiers(&row.tiers),
        span(deopts, theme::WARN).into(),
        name(profile, row.function).into(),
        location(profile, profile.site_of(row.function)).into(),
    ]
}

/// A few inferred samples do not make a row an estimate.
pub(super) fn is_estimate(row: &FunctionRow) -> bool {
    row.estimated > row.self_weight / 10.0
}

/// A weight as time where that is known, and otherwise in its own unit.
fn amount(shown: &Analysis, value: Weight) -> String {
    match shown.profile.nanos(value) {
        _ if value <= 0.0 => String::new(),
        Some(nanos) => duration(nanos),
        None => weight(&shown.profile, value),
    }
}

fn edges(canvas: &mut Canvas, app: &App, mut area: Rect, pane: Pane) {
    let shown = app.shown();
    let profile = &shown.profile;
    let edges = app.edges(pane);
    let (title, none) = match pane {
        Pane::Callers => ("Callers", "  nothing: it is a root"),
        _ => ("Callees", "  nothing that was sampled"),
    };
    canvas.heading(&mut area, title, faint(edges.len().to_string()));
    if edges.is_empty() {
        canvas.line(area, faint(none));
    }
    let window = if app.pane == pane {
        canvas.screen.page = area.height;
        app.edge.window(edges.len(), area.height)
    } else {
        Cursor::default().window(edges.len(), area.height)
    };
    let grid = Grid::new(area, [Column::number("", 6), Column::text("", 1)]);
    for (row, index) in area.rows().zip(window) {
        let function = edges[index].function;
        let label = vec![
            name(profile, function),
            "  ".into(),
            location(profile, profile.site_of(function)),
        ];
        grid.row(
            canvas,
            row,
            [share(shown, edges[index].weight).into(), label.into()],
        );
        canvas.target(row, Target::Edge(pane, index));
        if app.pane == pane && index == app.edge.row {
            canvas.highlight(row, theme::SELECTED);
        }
    }
}
