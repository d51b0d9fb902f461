//! Draws the state. Nothing here changes it, other than how far a list is scrolled.

mod canvas;
mod chrome;
mod deopts;
mod details;
mod diff;
mod flame;
mod functions;
mod glossary;
mod ics;
mod memory;
mod output;
mod overview;
mod popup;
mod source;
mod startup;
mod syntax;
mod table;
mod text;
mod theme;
mod timeline;

use ratatui::buffer::Buffer;
use ratatui::style::Color;

use super::state::{App, Screen, View};
use canvas::{Canvas, take_bottom, take_top};

/// The strip above each view is left out of terminals shorter than this.
const STRIP_FROM_HEIGHT: u16 = 20;

/// Draws a whole frame, and returns what went where.
pub(super) fn draw(app: &App, buffer: &mut Buffer) -> Screen {
    let whole = buffer.area;
    let screen = Screen {
        width: whole.width,
        ..Screen::default()
    };
    let mut canvas = Canvas {
        buffer,
        screen,
        colour: app.colour,
    };
    let canvas = &mut canvas;
    let mut body = whole;
    let header = take_top(&mut body, 1);
    chrome::tabs(canvas, app, take_top(&mut body, 1));
    let footer = take_bottom(&mut body, 1);
    if app.shown().profile.meta.timed
        && app.view != View::Timeline
        && whole.height >= STRIP_FROM_HEIGHT
    {
        timeline::strip(canvas, app, take_top(&mut body, 1));
    }
    if let Some(live) = app
        .live
        .as_ref()
        .filter(|live| app.view != View::Output && live.output().len() > 0)
    {
        let height = whole.height / 6;
        output::draw(canvas, live, take_bottom(&mut body, height), 0);
    }
    match app.view {
        View::Overview => overview::draw(canvas, app, body),
        View::Flame => flame::draw(canvas, app, body),
        View::Functions => functions::draw(canvas, app, body),
        View::Source => source::draw(canvas, app, body),
        View::Deopts => deopts::draw(canvas, app, body),
        View::Ics => ics::draw(canvas, app, body),
        View::Memory => memory::draw(canvas, app, body),
        View::Timeline => timeline::draw(canvas, app, body),
        View::Startup => startup::draw(canvas, app, body),
        View::Diff => diff::draw(canvas, app, body),
        View::Output => {
            canvas.screen.page = body.height.saturating_sub(1);
            if let Some(live) = &app.live {
                output::draw(canvas, live, body, live.scrolled);
            }
        }
    }
    if let Some(kind) = app.popup {
        popup::draw(canvas, app, kind, body);
    }
    // Last, because they say whether anything above is still being added up.
    chrome::header(canvas, app, header);
    chrome::footer(canvas, app, footer);
    if !app.colour {
        for cell in &mut canvas.buffer.content {
            if cell.symbol() == theme::BAR_CELL {
                cell.set_symbol(theme::shade(cell.fg));
            }
            cell.set_fg(Color::Reset).set_bg(Color::Reset);
        }
    }
    std::mem::take(&mut canvas.screen)
}

/// Why there are no samples to show, if there are none.
fn why_no_samples(app: &App) -> Option<&'static str> {
    let shown = app.shown();
    if shown.selection.total() > 0.0 {
        None
    } else if app.live.as_ref().is_some_and(|live| !live.ended) {
        Some("Waiting for samples…")
    } else if !shown.profile.samples.is_empty() {
        Some("No samples pass the filters. Press x to clear them.")
    } else {
        Some(shown.profile.why_empty())
    }
}

/// Why a view of something that only a recording holds is empty.
fn not_recorded(what: &str) -> String {
    format!(
        "This profile does not record {what}. Other tools' profiles and `attach` leave them out; \
         a run under `tickscope --prof` has them."
    )
}
