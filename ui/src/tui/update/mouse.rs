//! A click selects, a second click is Enter, a right click is Esc, and a drag chooses a range.

use ratatui::crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use crate::tui::data::Sort;
use crate::tui::keymap::Action;
use crate::tui::state::{App, Pane, Target, View};

const ROWS_A_NOTCH: usize = 3;

impl App {
    pub(super) fn mouse(&mut self, event: MouseEvent) {
        let column = event.column.saturating_sub(self.screen.timeline.x);
        match event.kind {
            MouseEventKind::Down(MouseButton::Left) => {
                self.message = None;
                self.search.typing = false;
                let target = self
                    .screen
                    .target_at(Position::new(event.column, event.row));
                self.click(target.cloned(), column);
            }
            MouseEventKind::Drag(MouseButton::Left) if self.playhead.anchor.is_some() => {
                self.move_playhead(column)
            }
            MouseEventKind::Up(MouseButton::Left) => self.playhead.anchor = None,
            MouseEventKind::Down(MouseButton::Right) => self.act(Action::Back),
            MouseEventKind::ScrollUp => (0..ROWS_A_NOTCH).for_each(|_| self.act(Action::Up)),
            MouseEventKind::ScrollDown => (0..ROWS_A_NOTCH).for_each(|_| self.act(Action::Down)),
            _ => {}
        }
    }

    fn click(&mut self, target: Option<Target>, timeline_column: u16) {
        match target {
            Some(Target::Action(action)) => self.act(action),
            Some(Target::Nothing) => {}
            Some(Target::PopupRow(row)) => {
                self.popup_cursor.row = row;
                if self.screen.popup_rows[row].is_some() {
                    self.act(Action::Enter);
                }
            }
            _ if self.popup.is_some() => self.popup = None,
            Some(Target::Row(row)) if self.view == View::Source => match self.listing() {
                Some(listing) if self.source_row(&listing) != row => {
                    self.select_line(&listing, row)
                }
                _ => self.act(Action::Enter),
            },
            Some(Target::Row(row)) if self.list().cursor.row == row && self.pane == Pane::Table => {
                self.act(Action::Enter);
            }
            Some(Target::Row(row)) => self.select_row(row),
            Some(Target::Edge(pane, row)) if (self.pane, self.edge.row) == (pane, row) => {
                self.act(Action::Enter)
            }
            Some(Target::Edge(pane, row)) => (self.pane, self.edge.row) = (pane, row),
            Some(Target::Order(order)) => {
                let reversed = self.list().sort
                    == Sort {
                        order,
                        reversed: false,
                    };
                self.sort(Sort { order, reversed });
            }
            Some(Target::Node(node)) => {
                let Some(graph) = self.graph() else { return };
                let (spine, zoom) = self.flame().locate(&graph);
                if spine.last() == Some(&node) && spine[zoom] != node {
                    self.act(Action::Enter);
                } else {
                    self.select_node(&graph, node);
                }
            }
            Some(Target::Timeline) => {
                // A plain click clears the range; dragging on from it makes a new one.
                self.playhead.anchor = None;
                self.choose_range(None);
                self.move_playhead(timeline_column);
                self.playhead.anchor = Some(self.playhead.at);
            }
            Some(Target::Site(site)) => self.open_source(Some(site)),
            Some(Target::Threads(_)) | None => {}
        }
    }
}
