//! Time from left to right: the strip above every view, and the view of each thread.

use ratatui::layout::Rect;
use ratatui::style::{Modifier, Style};
use tickscope_tick_processor::profile::{MarkKind, ThreadId};

use super::canvas::{Canvas, cells, take_left, take_right, take_top};
use super::functions::{hot_columns, hot_row};
use super::table::{self, Column, Grid};
use super::text::{counted, duration, faint, level, moment, percent, span};
use super::{theme, why_no_samples};
use crate::tui::data::Lane;
use crate::tui::state::{App, Target};

/// The width of the labels to the left of anything that is drawn against time.
pub(super) const LABEL_CELLS: u16 = 9;

/// The lanes that say only whether something happened.
const EVENT_LANES: [(Lane, &str, &str, Style); 3] = [
    (Lane::Deopts, "deopts", "▾", theme::HOT),
    (Lane::Stalls, "stalls", "━", theme::BAD),
    (Lane::Marks, "marks", "◆", theme::GOOD),
];

pub(super) fn strip(canvas: &mut Canvas, app: &App, mut area: Rect) {
    let shown = app.shown();
    canvas.line(take_left(&mut area, LABEL_CELLS), faint("CPU"));
    cpu(
        canvas,
        app,
        area,
        &shown.timeline.threads(shown.filter()),
        None,
    );
    overlay(canvas, app, area);
}

pub(super) fn draw(canvas: &mut Canvas, app: &App, mut area: Rect) {
    let shown = app.shown();
    if !shown.profile.meta.timed {
        return canvas.explain(
            area,
            "This profile's format does not say when each sample was taken.",
        );
    }
    let columns = area.width.saturating_sub(LABEL_CELLS);
    let threads = shown.timeline.threads(shown.filter());
    let mut room = Rect {
        height: area.height * 3 / 5,
        ..area
    };
    let ruler = take_top(&mut room, 1);
    // The busiest thread sets the scale for all, so that heights compare.
    let busiest = shown
        .timeline
        .columns(Lane::Cpu, &threads[..threads.len().min(1)], columns);
    let peak = busiest.into_iter().fold(0.0, f32::max);
    let mut drawn = 0;
    while drawn < threads.len() && room.height >= 2 {
        thread(canvas, app, &mut room, threads[drawn], peak);
        drawn += 1;
    }
    let mut plot = take_top(&mut area, room.y - ruler.y);
    take_left(&mut plot, LABEL_CELLS);
    axis(
        canvas,
        app,
        Rect {
            height: ruler.height,
            ..plot
        },
    );
    overlay(canvas, app, plot);
    canvas.line(
        Rect {
            width: ruler.width.min(LABEL_CELLS - 1),
            ..ruler
        },
        span(moment(app.playhead.at), theme::BOLD),
    );
    if !plot.is_empty() {
        let x = plot.x + shown.timeline.column_at(app.playhead.at, columns);
        canvas.highlight(
            Rect {
                x,
                width: 1,
                ..plot
            },
            theme::CURSOR,
        );
    }
    if drawn < threads.len() {
        let text = format!(
            "… and {}; t picks among them",
            counted(threads.len() - drawn, "quieter thread")
        );
        canvas.line(take_top(&mut area, 1), faint(text));
    }

    if shown.marks.sheet.len() > 0 {
        let width = (area.width * 2 / 5).max(36);
        marks(canvas, app, take_right(&mut area, width));
        take_right(&mut area, 2);
    }
    let title = if shown.filter().range.is_some() {
        "Hottest in the range"
    } else {
        "Hottest in the whole run"
    };
    canvas.heading(&mut area, title, "");
    if let Some(reason) = why_no_samples(app) {
        return canvas.explain(area, reason);
    }
    let grid = Grid::new(area, hot_columns(shown));
    grid.header(canvas, app, take_top(&mut area, 1));
    let hot = shown
        .functions
        .rows
        .iter()
        .take_while(|row| row.self_weight > 0.0);
    for (row, function) in area.rows().zip(hot) {
        grid.row(canvas, row, hot_row(shown, function));
    }
}

/// A thread's title, and a row for each lane that it has.
fn thread(canvas: &mut Canvas, app: &App, area: &mut Rect, id: ThreadId, peak: f32) {
    let shown = app.shown();
    let timeline = &shown.timeline;
    let share = percent(timeline.totals[id], timeline.totals.values().sum());
    let title = vec![
        span(shown.profile.threads[id].label(), theme::BOLD),
        faint(format!("  {share}")),
    ];
    canvas.line(take_top(area, 1), title);
    let mut labelled = |canvas: &mut Canvas, label: &str| {
        let mut row = take_top(area, 1);
        canvas.line(
            take_left(&mut row, LABEL_CELLS),
            faint(format!("  {label}")),
        );
        row
    };
    let row = labelled(canvas, "CPU");
    cpu(canvas, app, row, &[id], Some(peak));
    if timeline.has(id, Lane::GcPauses) {
        let row = labelled(canvas, "GC");
        pauses(canvas, app, row, &[id]);
    }
    for (lane, label, mark, style) in EVENT_LANES
        .into_iter()
        .filter(|entry| timeline.has(id, entry.0))
    {
        let row = labelled(canvas, label);
        let values = timeline.columns(lane, &[id], row.width);
        let marks = values
            .iter()
            .map(|&value| if value > 0.0 { mark } else { " " });
        canvas.line(row, span(marks.collect::<String>(), style));
    }
}

/// A column takes the collector's colour when most of it is the collector's.
fn cpu(canvas: &mut Canvas, app: &App, row: Rect, threads: &[ThreadId], peak: Option<f32>) {
    let timeline = &app.shown().timeline;
    let busy = timeline.columns(Lane::Cpu, threads, row.width);
    let collecting = timeline.columns(Lane::GcSamples, threads, row.width);
    let peak = peak.unwrap_or_else(|| busy.iter().copied().fold(0.0, f32::max));
    let full = timeline
        .full_scale(&app.shown().profile, peak, threads.len())
        .max(f32::MIN_POSITIVE);
    let spans = busy.iter().zip(collecting).map(|(&busy, collecting)| {
        // Stop short of a full cell, which would merge with the row above.
        span(
            level((busy / full).min(1.0) * 0.875),
            if collecting > busy / 2.0 {
                theme::VIOLET
            } else {
                theme::ACCENT
            },
        )
    });
    canvas.line(row, spans.collect::<Vec<_>>());
}

/// The part of each column's time that was spent paused.
pub(super) fn pauses(canvas: &mut Canvas, app: &App, row: Rect, threads: &[ThreadId]) {
    let timeline = &app.shown().timeline;
    let paused = timeline.columns(Lane::GcPauses, threads, row.width);
    let levels = paused
        .iter()
        .map(|nanos| level(nanos / timeline.bucket_nanos()));
    canvas.line(row, span(levels.collect::<String>(), theme::VIOLET));
}

pub(super) fn axis(canvas: &mut Canvas, app: &App, row: Rect) {
    const LABEL_ROOM: u64 = 11;
    let timeline = &app.shown().timeline;
    let shortest = (timeline.duration / u64::from(row.width.max(1)))
        .saturating_mul(LABEL_ROOM)
        .max(1);
    let decade = 10u64.pow(shortest.ilog10());
    let mut steps = [1, 2, 5, 10]
        .into_iter()
        .map(|multiple| decade.saturating_mul(multiple));
    let step = steps.find(|&step| step >= shortest).unwrap_or(shortest);
    for time in (0..timeline.duration).step_by(step as usize) {
        let mut rest = row;
        take_left(&mut rest, timeline.column_at(time, row.width));
        let label = format!("▏{}", moment(time));
        if cells(label.chars().count()) <= rest.width {
            canvas.line(rest, faint(label));
        }
    }
}

/// Makes an area that spans the run draggable, and greys what is outside the range.
pub(super) fn overlay(canvas: &mut Canvas, app: &App, area: Rect) {
    canvas.target(area, Target::Timeline);
    canvas.screen.timeline = area;
    let Some(range) = &app.data.filter.range else {
        return;
    };
    let timeline = &app.shown().timeline;
    let first = timeline.column_at(range.start, area.width);
    let last = timeline
        .column_at(range.end.saturating_sub(1), area.width)
        .max(first);
    let mut rest = area;
    canvas
        .buffer
        .set_style(take_left(&mut rest, first), theme::FAINT);
    let inside = take_left(&mut rest, last + 1 - first);
    canvas
        .buffer
        .set_style(inside, Style::new().add_modifier(Modifier::UNDERLINED));
    canvas.buffer.set_style(rest, theme::FAINT);
}

fn marks(canvas: &mut Canvas, app: &App, mut area: Rect) {
    canvas.heading(&mut area, "Marks and stalls", "");
    let columns = [
        Column::number("At", 8),
        Column::number("Length", 8),
        Column::text("Name", 1),
    ];
    table::draw(canvas, app, area, columns, |position| {
        let mark = app.shown().marks.get(app.list().sort, position)?;
        let style = if mark.kind == MarkKind::Stall {
            theme::BAD
        } else {
            theme::PLAIN
        };
        let length = mark.duration.map(duration).unwrap_or_default();
        Some([
            duration(mark.start).into(),
            length.into(),
            span(&*mark.name, style).into(),
        ])
    });
}
