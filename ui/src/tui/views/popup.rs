//! The lists that open over a view: help, the thread picker, and details.

use ratatui::layout::{Constraint, Margin, Rect};
use ratatui::widgets::{Block, BorderType, Clear, Widget};
use tickscope_tick_processor::profile::ThreadId;
use unicode_width::UnicodeWidthStr;

use super::canvas::{Canvas, cells};
use super::details::{self, Row};
use super::table::scrollbar;
use super::text::{faint, percent, span};
use super::theme;
use crate::tui::keymap::GROUPS;
use crate::tui::state::{App, Popup, Target};

const WIDEST: u16 = 110;

pub(super) fn draw(canvas: &mut Canvas, app: &App, kind: Popup, body: Rect) {
    let width = body
        .width
        .min(if kind == Popup::Details { WIDEST } else { 80 });
    let (title, rows) = match kind {
        Popup::Help => ("Keys".to_owned(), help()),
        Popup::Threads => ("Processes and threads".to_owned(), threads(app)),
        Popup::Details => details::of_current(app, width.saturating_sub(4)),
    };
    let frame = body.centered(
        Constraint::Length(width),
        Constraint::Length(cells(rows.len()) + 2),
    );
    // A click outside only closes it.
    canvas.screen.targets.clear();
    canvas.target(frame, Target::Nothing);
    Clear.render(frame, canvas.buffer);
    // A wide character just outside would spill over the border.
    for y in frame.top()..frame.bottom() {
        if let Some(cell) = frame
            .x
            .checked_sub(1)
            .and_then(|x| canvas.buffer.cell_mut((x, y)))
            && cell.symbol().width() > 1
        {
            cell.set_symbol(" ");
        }
    }
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(theme::ACCENT)
        .render(frame, canvas.buffer);
    canvas.line(
        frame.inner(Margin::new(2, 0)),
        span(format!(" {title} "), theme::HEADING),
    );

    let area = frame.inner(Margin::new(2, 1));
    // Where there is nothing to choose, the keys scroll instead of moving a cursor.
    let has_cursor = rows.iter().any(|row| row.target.is_some());
    let last_top = rows.len().saturating_sub(usize::from(area.height));
    let top = app.popup_cursor.row.min(last_top);
    let window = match has_cursor {
        true => app.popup_cursor.window(rows.len(), area.height),
        false => top..rows.len().min(top + usize::from(area.height)),
    };
    scrollbar(
        canvas,
        Rect {
            x: area.right(),
            width: area.width.min(1),
            ..area
        },
        window.clone(),
        rows.len(),
    );
    for (cells, index) in area.rows().zip(window) {
        rows[index].draw(canvas, cells);
        if has_cursor {
            canvas.target(cells, Target::PopupRow(index));
        }
        if has_cursor && index == app.popup_cursor.row {
            canvas.highlight(cells, theme::SELECTED);
        }
    }
    canvas.screen.page = area.height;
    let stops = if has_cursor { rows.len() } else { last_top + 1 };
    canvas.screen.popup_rows = rows.into_iter().map(|row| row.target).take(stops).collect();
}

fn help() -> Vec<Row<'static>> {
    let mut rows = Vec::new();
    for (title, bindings) in GROUPS {
        rows.push(Row::title(title));
        for binding in *bindings {
            rows.push(Row::plain(vec![
                span(format!("  {:<14}", binding.label), theme::BOLD),
                binding.help.into(),
            ]));
        }
    }
    rows.push(Row::title("Mouse"));
    rows.push(Row::plain(
        "  A click selects, a second click is Enter, and a right click is Esc.",
    ));
    rows.push(Row::plain(
        "  Drag along the CPU strip to choose a range. Shift-drag selects text.",
    ));
    rows
}

/// Every thread, under its process; the busiest come first.
fn threads(app: &App) -> Vec<Row<'_>> {
    let shown = app.shown();
    let (threads, totals) = (&shown.profile.threads, &shown.timeline.totals);
    let weight = |ids: &[ThreadId]| ids.iter().map(|&id| totals[id]).sum::<f64>();
    let process = |id: ThreadId| (threads[id].pid, &threads[id].process);
    let mut all: Vec<_> = threads.ids().collect();
    all.sort_by(|&a, &b| {
        process(a)
            .cmp(&process(b))
            .then(totals[b].total_cmp(&totals[a]))
    });
    let mut processes: Vec<_> = all.chunk_by(|&a, &b| process(a) == process(b)).collect();
    processes.sort_by(|a, b| weight(b).total_cmp(&weight(a)));

    let whole = weight(&all);
    let row = |ids: &[ThreadId], label: String, choice: Option<Vec<ThreadId>>| {
        let tick = match ids
            .iter()
            .filter(|&&id| app.data.filter.has_thread(id))
            .count()
        {
            0 => "[ ]",
            count if count == ids.len() => "[x]",
            _ => "[-]",
        };
        let share = faint(format!(" {:>6}  ", percent(weight(ids), whole)));
        Row::choosing(
            Target::Threads(choice),
            vec![tick.into(), share, label.into()],
        )
    };
    let mut rows = vec![row(&all, "everything".to_owned(), None)];
    for ids in processes {
        let first = &threads[ids[0]];
        if let [_] = ids {
            rows.push(row(ids, first.label(), Some(ids.to_vec())));
            continue;
        }
        let pid = first.pid.map(|pid| format!(" [{pid}]")).unwrap_or_default();
        rows.push(row(
            ids,
            format!("{}{pid}", first.process),
            Some(ids.to_vec()),
        ));
        rows.extend(
            ids.iter()
                .map(|&id| row(&[id], format!("  {}", threads[id].name), Some(vec![id]))),
        );
    }
    rows
}
