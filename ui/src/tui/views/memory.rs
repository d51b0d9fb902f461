//! Collections, the heap's size over time, and what allocated it.

use ratatui::layout::Rect;
use tickscope_tick_processor::profile::{FunctionKind, HeapMeasure, Unit};
use tickscope_tick_processor::text::bytes;

use super::canvas::{Canvas, take_left, take_top};
use super::text::{counted, duration, faint, level, percent, span, wrap};
use super::timeline::{self, LABEL_CELLS};
use super::{flame, theme};
use crate::tui::data::Lane;
use crate::tui::state::App;

pub(super) fn draw(canvas: &mut Canvas, app: &App, mut area: Rect) {
    let shown = app.shown();
    let profile = &shown.profile;
    if profile.meta.unit == Unit::Bytes {
        return canvas.explain(
            area,
            "This is a profile of memory: the other views already count bytes.",
        );
    }
    let in_collector = percent(
        shown.split.of(FunctionKind::GarbageCollector),
        shown.selection.total(),
    );
    let summary = match shown.gc {
        None => format!("{in_collector} of the time. This profile does not record its pauses."),
        Some(gc) => format!(
            "{in_collector} of the time · {}, {} major · paused {}, at most {}",
            counted(gc.collections as usize, "collection"),
            gc.major,
            duration(gc.total_pause),
            duration(gc.max_pause),
        ),
    };
    canvas.heading(&mut area, "Garbage collector", "");
    let summary = wrap(&summary, area.width, theme::PLAIN);
    canvas.lines(take_top(&mut area, summary.len() as u16), summary);
    if profile.meta.timed && profile.gc.is_some() {
        let height = match (&profile.heap_sizes, &profile.allocations) {
            (None, _) => 1,
            (_, None) => (area.height * 2 / 3).min(area.height.saturating_sub(7)),
            _ => area.height / 4,
        };
        chart(canvas, app, take_top(&mut area, height + 2));
    }

    let title = match app.measure {
        HeapMeasure::Allocated => "Bytes allocated",
        HeapMeasure::Live => "Bytes still alive at the end",
    };
    let note = if shown.filter().range.is_some() {
        "over the whole run"
    } else {
        ""
    };
    canvas.heading(&mut area, title, faint(note));
    if profile.allocations.is_none() {
        let text = "Allocations were not sampled. Run `tickscope --prof --heap` for flame graphs of \
                    the bytes allocated and the bytes still alive.";
        canvas.explain(area, text);
    } else if app.graph().is_some_and(|graph| graph.tree.nodes.len() == 1) {
        canvas.explain(area, "None of the sampled allocations.");
    } else {
        flame::graph(canvas, app, area);
    }
}

/// The heap's size, the pauses under it, and the time axis.
fn chart(canvas: &mut Canvas, app: &App, mut area: Rect) {
    let shown = app.shown();
    let threads = shown.timeline.threads(shown.filter());
    let mut labels = take_left(&mut area, LABEL_CELLS);
    let whole = area;
    let height = area.height.saturating_sub(2);
    let plot = take_top(&mut area, height);
    let scale = take_top(&mut labels, height);
    let sizes = shown.timeline.columns(Lane::Heap, &threads, area.width);
    let peak = sizes.iter().copied().fold(0.0, f32::max);
    if peak > 0.0 {
        canvas.lines(
            scale,
            [faint(bytes(f64::from(peak))).into(), faint("heap").into()],
        );
        for (from_bottom, row) in plot.rows().rev().enumerate() {
            let levels = sizes
                .iter()
                .map(|size| level(size / peak * f32::from(height) - from_bottom as f32));
            canvas.line(row, span(levels.collect::<String>(), theme::ACCENT));
        }
    } else {
        canvas.line(plot, faint("This profile does not record the heap's size."));
    }
    canvas.line(labels, faint("pauses"));
    timeline::pauses(canvas, app, take_top(&mut area, 1), &threads);
    timeline::axis(canvas, app, area);
    timeline::overlay(canvas, app, whole);
}
