//! The table of deopts, with the history of the selected function.

use ratatui::layout::Rect;

use super::canvas::{Canvas, take_bottom, take_top};
use super::table::{self, Column};
use super::text::{faint, location, name, share};
use super::{details, glossary, not_recorded};
use crate::tui::state::App;

pub(super) fn draw(canvas: &mut Canvas, app: &App, mut area: Rect) {
    let shown = app.shown();
    let profile = &shown.profile;
    let Some(site) = app.row_site() else {
        return match &profile.deopts {
            None => canvas.explain(area, &not_recorded("deopts")),
            Some(all) if all.is_empty() => {
                canvas.explain(area, "No deopts: no optimised code was thrown away.")
            }
            Some(_) => canvas.explain(area, "No deopts pass the filters. Press x to clear them."),
        };
    };
    let height = area.height / 2;
    let mut pane = take_bottom(&mut area, height);
    let columns = [
        Column::number("Unopt.", 7),
        Column::number("Count", 6),
        Column::fixed("Kind", 6).needs_width(100),
        Column::text("Reason", 3),
        Column::text("Function", 2),
        Column::path("Location", 2),
    ];
    table::draw(canvas, app, area, columns, |position| {
        let row = shown.deopts.get(app.list().sort, position)?;
        Some([
            share(shown, row.cost).into(),
            row.count.to_string().into(),
            faint(row.kind.label()).into(),
            glossary::short_reason(&row.reason).into(),
            name(profile, row.site.function).into(),
            location(profile, row.site).into(),
        ])
    });
    let title = format!("History of {}", profile.functions[site.function].name);
    let note = faint("Unopt. is its time outside optimised code");
    if let Some(row) = shown.deopts.get(app.list().sort, app.list().cursor.row) {
        canvas.heading(&mut pane, &row.reason, "");
        let meaning = glossary::deopt_meaning(&row.reason, row.kind);
        canvas.line(take_top(&mut pane, 1), meaning.unwrap_or_default());
    }
    canvas.heading(&mut pane, &title, note);
    details::preview(
        canvas,
        pane,
        details::history(app, site.function, pane.width),
    );
}
