//! The table of inline caches, with the shapes that the selected one met.

use ratatui::layout::Rect;
use tickscope_tick_processor::profile::{Access, IcSite};

use super::canvas::{Canvas, take_bottom};
use super::table::{self, Column};
use super::text::{faint, location, name, share, span};
use super::{details, not_recorded, theme};
use crate::tui::state::App;

pub(super) fn draw(canvas: &mut Canvas, app: &App, mut area: Rect) {
    let shown = app.shown();
    let profile = &shown.profile;
    if profile.ics.is_none() {
        return canvas.explain(area, &not_recorded("inline caches"));
    }
    let Some(current) = site_at(app, app.list().cursor.row) else {
        return canvas.explain(
            area,
            "No inline cache in view is on a hot line, and all of yours met one shape, the fast case.",
        );
    };
    let height = area.height * 2 / 5;
    let mut pane = take_bottom(&mut area, height);
    let columns = [
        Column::number("Line", 6),
        Column::fixed("State", 12),
        Column::fixed("Met", 13),
        Column::text("Access", 1),
        Column::text("Function", 1),
        Column::path("Location", 1),
    ];
    table::draw(canvas, app, area, columns, |position| {
        let ic = site_at(app, position)?;
        Some([
            share(shown, shown.ics.get(app.list().sort, position)?.cost).into(),
            span(ic.state.label(), theme::ic_state(ic.state)).into(),
            ic.met().into(),
            access(ic).into(),
            name(profile, ic.site.function).into(),
            location(profile, ic.site).into(),
        ])
    });
    canvas.heading(
        &mut pane,
        &format!("Shapes at {}", access(current)),
        faint("Line is the time on the site's line"),
    );
    details::preview(canvas, pane, details::cache(profile, current));
}

pub(super) fn site_at(app: &App, position: usize) -> Option<&IcSite> {
    let shown = app.shown();
    shown
        .profile
        .ics
        .as_ref()?
        .get(shown.ics.get(app.list().sort, position)?.index)
}

/// The operation, written as it is in JavaScript.
pub(super) fn access(ic: &IcSite) -> String {
    let property = ic.property.as_deref().unwrap_or("…");
    // An index is only the one that happened to come first.
    let key = if ic.many_keys || ic.is_indexed() {
        "…"
    } else {
        property
    };
    match ic.access {
        Access::Load => format!(".{property}"),
        Access::Store => format!(".{property} ="),
        Access::KeyedLoad => format!("[{key}]"),
        Access::KeyedStore => format!("[{key}] ="),
        Access::Global => property.to_owned(),
        Access::Call => format!("{property}()"),
    }
}
