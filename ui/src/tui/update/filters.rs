//! Choosing the threads, the range and the function that every view is limited to.

use std::ops::Range;

use tickscope_tick_processor::Filter;
use tickscope_tick_processor::profile::{Nanos, ThreadId};

use crate::tui::keymap::Action;
use crate::tui::state::App;

impl App {
    pub(super) fn toggle_focus(&mut self) {
        let function = self.subject().map(|site| site.function);
        let focus = &mut self.data.filter.focus;
        *focus = if *focus == function { None } else { function };
        self.selected = self.subject().or(self.selected);
    }

    pub(super) fn clear_filters(&mut self) {
        self.data.filter = Filter::default();
        self.stop_sliding();
        self.playhead.anchor = None;
    }

    pub(super) fn choose_range(&mut self, range: Option<Range<Nanos>>) {
        self.data.filter.range = range;
        self.stop_sliding();
    }

    /// Adds threads to those shown, or takes them away if they all are.
    pub(super) fn toggle_threads(&mut self, threads: Option<Vec<ThreadId>>) {
        let filter = &self.data.filter;
        self.data.filter.threads = threads.map(|threads| {
            let add = !threads.iter().all(|&thread| filter.has_thread(thread));
            let all = self.shown().profile.threads.ids();
            all.filter(|id| {
                if threads.contains(id) {
                    add
                } else {
                    filter.has_thread(*id)
                }
            })
            .collect()
        });
    }

    pub(super) fn act_in_timeline(&mut self, action: Action) {
        if !self.shown().profile.meta.timed {
            return;
        }
        let columns = self.screen.timeline.width;
        let column = self.shown().timeline.column_at(self.playhead.at, columns);
        match action {
            Action::Left => self.move_playhead(column.saturating_sub(1)),
            Action::Right => self.move_playhead(column + 1),
            Action::First => self.move_playhead(0),
            Action::Last => self.move_playhead(columns),
            Action::Range | Action::Enter if self.playhead.anchor.is_some() => {
                self.playhead.anchor = None
            }
            Action::Range => {
                self.playhead.anchor = Some(self.playhead.at);
                self.move_playhead(column);
            }
            Action::Enter => self.select_mark(),
            _ => self.act_in_list(action),
        }
    }

    /// Moves to a column of the timeline, stretching the range that is being chosen.
    pub(super) fn move_playhead(&mut self, column: u16) {
        let columns = self.screen.timeline.width;
        let column = column.min(columns.saturating_sub(1));
        let timeline = &self.data.shown.timeline;
        self.playhead.at = timeline.time_at(column, columns);
        if let Some(anchor) = self.playhead.anchor {
            let anchor = timeline.column_at(anchor, columns);
            let start = timeline.time_at(anchor.min(column), columns);
            self.choose_range(Some(
                start..timeline.time_at(anchor.max(column) + 1, columns),
            ));
        }
    }

    /// A measure's span becomes the range; a mark's lasts until the next mark.
    fn select_mark(&mut self) {
        let marks = &self.data.shown.marks;
        let Some(mark) = marks.get(self.list().sort, self.list().cursor.row) else {
            return;
        };
        let next = marks
            .rows
            .iter()
            .map(|other| other.start)
            .find(|&start| start > mark.start);
        let end = mark
            .duration
            .map(|duration| mark.start.saturating_add(duration))
            .or(next);
        self.playhead.at = mark.start;
        self.choose_range(Some(
            mark.start..end.unwrap_or(self.shown().timeline.duration),
        ));
    }
}
