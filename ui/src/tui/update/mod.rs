//! How keys and the mouse change the state. Nothing here draws.

mod files;
mod filters;
mod flame;
mod lists;
mod live;
mod mouse;
mod search;
mod source;

use std::sync::Arc;

use ratatui::crossterm::event::{Event, KeyEvent, KeyEventKind, KeyModifiers};
use tickscope_tick_processor::profile::{HeapMeasure, Site};

use super::data::Extra;
use super::keymap::{Action, action_for};
use super::state::{App, Cursor, Palette, Pane, Popup, Request, Search, Target, View};

impl App {
    pub(super) fn handle(&mut self, event: &Event) {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.press(*key),
            Event::Mouse(mouse) => self.mouse(*mouse),
            _ => {}
        }
    }

    /// Takes in whatever background work has finished.
    pub(super) fn catch_up(&mut self) {
        self.take_profile();
        let before = Arc::as_ptr(&self.data.shown);
        if let Some(renumbering) = self.data.catch_up(self.extra(), &self.patience) {
            self.renumber(&renumbering);
        }
        if before != Arc::as_ptr(&self.data.shown) {
            self.follow_selection();
        }
        self.finish_seek();
        if let Some(message) = self
            .writing
            .as_ref()
            .and_then(|task| task.wait(&self.patience))
        {
            self.message = Some(message);
            self.writing = None;
        }
    }

    /// What the current view needs beyond the sums that all share.
    fn extra(&self) -> Option<Extra> {
        match self.view {
            View::Source => self.script().map(Extra::Listing),
            _ => self.graph_kind().map(Extra::Graph),
        }
    }

    fn press(&mut self, key: KeyEvent) {
        self.message = None;
        let control = key.modifiers.contains(KeyModifiers::CONTROL);
        if self.search.typing && !control {
            return self.type_search(key.code);
        }
        match action_for(key) {
            // `q` closes a popup, as it does in a pager; Ctrl-C always quits.
            Some(Action::Quit) if self.popup.is_some() && !control => self.popup = None,
            Some(action) => self.act(action),
            None => {}
        }
    }

    fn act(&mut self, action: Action) {
        self.search.typing = false;
        if self.popup.is_some() && self.act_in_popup(action) {
            return;
        }
        match action {
            Action::Quit => self.request = Some(Request::Quit),
            Action::Suspend => self.request = Some(Request::Suspend),
            Action::Save if self.live.is_some() => self.save(),
            Action::Pause | Action::Reset | Action::Window | Action::Save => {
                self.act_in_live(action)
            }
            Action::Help => self.open(Popup::Help),
            Action::Threads => self.open(Popup::Threads),
            Action::Details => self.open(Popup::Details),
            Action::NextView => self.cycle_view(1),
            Action::PreviousView => self.cycle_view(self.views.len() - 1),
            Action::Show(digit) => {
                if let Some(&(_, view)) = self.views.iter().find(|entry| entry.0 == digit) {
                    self.trail.clear();
                    self.switch(view);
                }
            }
            Action::Back => self.back(),
            Action::OpenSource => self.open_source(self.subject()),
            Action::Search => {
                self.search = Search {
                    needle: String::new(),
                    typing: true,
                }
            }
            Action::NextMatch => self.find(search::Step::Forward),
            Action::PreviousMatch => self.find(search::Step::Backward),
            Action::OwnCode => self.data.filter.own_code ^= true,
            Action::Focus => self.toggle_focus(),
            Action::ClearFilters => self.clear_filters(),
            Action::Export => self.export(),
            Action::Colour => {
                self.palette = match self.palette {
                    Palette::Package => Palette::Tier,
                    Palette::Tier if self.shown().baseline.is_some() => Palette::Change,
                    Palette::Tier | Palette::Change => Palette::Package,
                }
            }
            Action::Measure if self.view == View::Memory => {
                self.measure = match self.measure {
                    HeapMeasure::Allocated => HeapMeasure::Live,
                    HeapMeasure::Live => HeapMeasure::Allocated,
                }
            }
            _ => match self.view {
                View::Flame | View::Memory => self.act_in_flame(action),
                View::Source => self.act_in_source(action),
                View::Output => self.act_in_output(action),
                View::Timeline => self.act_in_timeline(action),
                View::Functions => self.act_in_functions(action),
                _ => self.act_in_list(action),
            },
        }
    }

    /// Returns whether the popup used the action. Any other action closes it, and then applies.
    fn act_in_popup(&mut self, action: Action) -> bool {
        let rows = &self.screen.popup_rows;
        let from = self.popup_cursor.row;
        if let Some(row) = self.moved(from, rows.len(), action) {
            self.popup_cursor.row = row;
            return true;
        }
        let target = rows.get(from).cloned().flatten();
        match (action, target) {
            (Action::Left | Action::Right, _) => return true,
            (Action::Range, Some(Target::Threads(threads))) => {
                self.toggle_threads(threads);
                return true;
            }
            (Action::Enter, Some(Target::Threads(threads))) => self.data.filter.threads = threads,
            (Action::Enter | Action::OpenSource, Some(Target::Site(site))) => {
                self.open_source(Some(site))
            }
            _ => {}
        }
        matches!(
            (self.popup.take(), action),
            (_, Action::Enter | Action::Back | Action::OpenSource)
                | (Some(Popup::Help), Action::Help)
                | (Some(Popup::Threads), Action::Threads)
                | (Some(Popup::Details), Action::Details)
        )
    }

    fn open(&mut self, popup: Popup) {
        self.popup = Some(popup);
        self.popup_cursor = Cursor::default();
    }

    /// Where a vertical move takes a cursor in a list of `len` rows; `None` for other actions.
    fn moved(&self, row: usize, len: usize, action: Action) -> Option<usize> {
        let page = usize::from(self.screen.page.max(1));
        let row = match action {
            Action::Up => row.saturating_sub(1),
            Action::Down => row + 1,
            Action::PageUp => row.saturating_sub(page),
            Action::PageDown => row + page,
            Action::First => 0,
            Action::Last => len,
            _ => return None,
        };
        Some(row.min(len.saturating_sub(1)))
    }

    fn cycle_view(&mut self, step: usize) {
        let current = self
            .views
            .iter()
            .position(|entry| entry.1 == self.view)
            .unwrap_or(0);
        self.trail.clear();
        self.switch(self.views[(current + step) % self.views.len()].1);
    }

    fn switch(&mut self, view: View) {
        if view == View::Source && self.selected.is_none() {
            let shown = self.shown();
            let mut hot = shown
                .functions
                .rows
                .iter()
                .map(|row| shown.hottest[row.function]);
            let has_script = |site: &Site| shown.profile.script_of(site.function).is_some();
            self.selected = self
                .subject()
                .filter(has_script)
                .or_else(|| hot.find(has_script));
        }
        self.view = view;
        self.pane = Pane::Table;
        self.playhead.anchor = None;
        self.follow_selection();
    }

    /// Puts the current view's cursor on the selection, where the view has it.
    fn follow_selection(&mut self) {
        let function = self.selected.map(|site| site.function);
        match self.view {
            View::Flame | View::Memory => self.flame_mut().seek = function,
            View::Source => {}
            _ => self.follow_in_list(),
        }
    }

    fn open_source(&mut self, site: Option<Site>) {
        let Some(site) = site else { return };
        if self.shown().profile.script_of(site.function).is_none() {
            // Its details say what it is, and which code it works for.
            return self.open(Popup::Details);
        }
        self.trail.push((self.view, self.subject()));
        self.selected = Some(site);
        self.source.shift = None;
        self.switch(View::Source);
    }

    fn back(&mut self) {
        if !self.search.needle.is_empty() {
            self.search.needle.clear();
        } else if self.graph_kind().is_some() && self.flame().zoom > 0 {
            self.flame_mut().zoom = 0;
        } else if self.view == View::Timeline && self.data.filter.range.is_some() {
            self.playhead.anchor = None;
            self.choose_range(None);
        } else if self.pane != Pane::Table {
            self.pane = Pane::Table;
        } else if let Some((view, selected)) = self.trail.pop() {
            self.selected = selected;
            self.switch(view);
        }
    }
}
