//! Moving in and sorting the tables.

use crate::tui::data::Sort;
use crate::tui::keymap::Action;
use crate::tui::state::{App, Cursor, Pane, View};

impl App {
    pub(super) fn act_in_list(&mut self, action: Action) {
        let Some(sheet) = self.sheet() else { return };
        let Sort { order, reversed } = self.list().sort;
        match action {
            Action::Enter if self.row_site().is_none() => self.act(Action::Details),
            Action::Enter => self.open_source(self.row_site()),
            Action::Sort | Action::Reverse if self.view == View::Overview => {}
            Action::Sort => self.sort(Sort {
                order: (order + 1) % sheet.order_count(),
                reversed: false,
            }),
            Action::Reverse => self.sort(Sort {
                order,
                reversed: !reversed,
            }),
            _ => {
                if let Some(row) = self.moved(self.list().cursor.row, sheet.len(), action) {
                    self.select_row(row);
                }
            }
        }
    }

    pub(super) fn act_in_functions(&mut self, action: Action) {
        const PANES: [Pane; 3] = [Pane::Table, Pane::Callers, Pane::Callees];
        let step = match action {
            Action::Right => 1,
            Action::Left => PANES.len() - 1,
            _ if self.pane == Pane::Table => return self.act_in_list(action),
            _ => return self.act_in_edges(action),
        };
        let others =
            (1..=PANES.len()).map(|turn| PANES[(self.pane as usize + turn * step) % PANES.len()]);
        let mut usable = others.filter(|&pane| pane == Pane::Table || !self.edges(pane).is_empty());
        self.pane = usable.next().unwrap_or(Pane::Table);
        self.edge = Cursor::default();
    }

    fn act_in_edges(&mut self, action: Action) {
        if let Some(row) = self.moved(self.edge.row, self.edges(self.pane).len(), action) {
            self.edge.row = row;
        } else if action == Action::Enter {
            self.trail.push((self.view, self.row_site()));
            self.selected = self.subject();
            self.follow_in_list();
            self.edge = Cursor::default();
            if self.edges(self.pane).is_empty() {
                self.pane = Pane::Table;
            }
        }
    }

    pub(super) fn select_row(&mut self, row: usize) {
        self.list_mut().cursor.row = row;
        self.pane = Pane::Table;
        self.edge = Cursor::default();
        self.selected = self.row_site().or(self.selected);
    }

    /// People sort to see what comes first, so the cursor goes there.
    pub(super) fn sort(&mut self, sort: Sort) {
        self.list_mut().sort = sort;
        self.select_row(0);
    }

    /// Moves to the row that is most like the selection, and stays put among equals.
    pub(super) fn follow_in_list(&mut self) {
        let Some(sheet) = self.sheet() else { return };
        let sort = self.list().sort;
        let current = self.list().cursor.row.min(sheet.len().saturating_sub(1));
        let likeness = |&row: &usize| match (sheet.site(sort, row), self.selected) {
            (Some(site), Some(wanted)) if site.function == wanted.function => {
                1 + u8::from(site.line == wanted.line) + u8::from(site == wanted)
            }
            _ => 0,
        };
        // Of equal rows `max_by_key` takes the last.
        let best = (0..sheet.len()).rev().chain([current]).max_by_key(likeness);
        self.list_mut().cursor.row = best.unwrap_or(0);
    }
}
