//! Typing a search, and stepping through its matches.

use ratatui::crossterm::event::KeyCode;

use crate::tui::state::{App, Search, View};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    /// Stay, if the cursor is on a match.
    Here,
    Forward,
    Backward,
}

impl Step {
    /// Every position of `len`, in the order to try them from `from`.
    fn positions(self, from: usize, len: usize) -> impl Iterator<Item = usize> {
        (0..len).map(move |tried| match self {
            Self::Here => (from + tried) % len,
            Self::Forward => (from + tried + 1) % len,
            Self::Backward => (from + len - tried - 1) % len,
        })
    }
}

impl App {
    pub(super) fn type_search(&mut self, key: KeyCode) {
        match key {
            KeyCode::Char(letter) => self.search.needle.extend(letter.to_lowercase()),
            KeyCode::Backspace => self.search.typing = self.search.needle.pop().is_some(),
            KeyCode::Esc => self.search = Search::default(),
            KeyCode::Enter => {
                self.search.typing = false;
                self.find(Step::Here);
            }
            _ => {}
        }
    }

    pub(super) fn find(&mut self, step: Step) {
        if self.search.needle.is_empty() {
            return;
        }
        let found = match self.view {
            View::Flame | View::Memory => self.find_frame(step),
            View::Source => self.find_line(step),
            _ => self.find_row(step),
        };
        if found.is_none() {
            self.message = Some(match self.patience.ran_out() {
                true => "Still searching; press n in a moment".to_owned(),
                false => format!("Nothing here matches “{}”", self.search.needle),
            });
        }
    }

    fn find_row(&mut self, step: Step) -> Option<()> {
        let (sheet, list) = (self.sheet()?, self.list());
        let mut rows = step.positions(list.cursor.row, sheet.len());
        let row = rows.find(|&row| sheet.matches(list.sort, row, &self.search.needle))?;
        self.select_row(row);
        Some(())
    }

    fn find_frame(&mut self, step: Step) -> Option<()> {
        let graph = self.graph()?;
        let matches = graph.search(&self.search.needle, &self.patience)?;
        let is_hidden = |&node: &_| graph.tree[node].function.is_some_and(|id| graph.hides(id));
        let mut functions = matches.functions.iter();
        if matches.nodes.iter().all(is_hidden) && functions.any(|(id, &is)| is && graph.hides(id)) {
            self.flame_mut().unfolded = true;
            self.flame_mut().restart(None);
            return self.find_frame(step);
        }
        let cursor = graph.follow(&self.flame().path).pop()?;
        let index = match matches.nodes.iter().position(|&node| node == cursor) {
            Some(current) => step.positions(current, matches.nodes.len()).next()?,
            None => 0,
        };
        let node = *matches.nodes.get(index)?;
        self.select_node(&graph, node);
        self.reveal(&graph, node);
        Some(())
    }

    fn find_line(&mut self, step: Step) -> Option<()> {
        let listing = self.listing()?;
        let matches = listing.search(&self.search.needle, &self.patience)?;
        let current = self.source_row(&listing);
        let row = step
            .positions(current, matches.len())
            .find(|&row| matches[row].is_some())?;
        self.select_line(&listing, row);
        self.selected.as_mut()?.column = matches[row];
        self.source.shift = None;
        Some(())
    }
}
