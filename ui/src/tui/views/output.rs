//! What a live program has printed.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::canvas::{Canvas, take_right};
use super::table::scrollbar;
use super::text::faint;
use crate::tui::live::Live;

/// Draws the output that ends `scrolled` lines before the latest.
pub(super) fn draw(canvas: &mut Canvas, live: &Live, mut area: Rect, scrolled: usize) {
    let output = live.output();
    let note = if scrolled > 0 {
        "scrolled; End follows again"
    } else {
        ""
    };
    canvas.heading(&mut area, "Output", faint(note));
    let len = output.len();
    if len == 0 {
        canvas.line(area, faint("The program has printed nothing."));
    }
    let height = usize::from(area.height);
    let start = len.saturating_sub(scrolled + height);
    let window = start..len.min(start + height);
    scrollbar(canvas, take_right(&mut area, 1), window.clone(), len);
    canvas.lines(area, window.map(|index| Line::from(output.line(index))));
}
