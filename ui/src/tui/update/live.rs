//! Following a run that is still going.

use tickscope_tick_processor::profile::{Nanos, Site};

use crate::tui::data::Renumbering;
use crate::tui::keymap::Action;
use crate::tui::state::{App, Pane};

/// The length of "the last few seconds".
const WINDOW: Nanos = 5_000_000_000;

impl App {
    pub(super) fn act_in_live(&mut self, action: Action) {
        let now = self.shown().timeline.duration;
        let Some(live) = &mut self.live else {
            self.message = Some("That key is for a run with --live".to_owned());
            return;
        };
        match action {
            Action::Pause => return live.paused ^= true,
            Action::Reset => live.since = Some(now),
            _ => live.windowed ^= true,
        }
        self.data.filter.range = None;
        self.slide_range(now);
    }

    pub(super) fn act_in_output(&mut self, action: Action) {
        let Some(live) = &self.live else { return };
        let stops = live
            .output()
            .len()
            .saturating_sub(usize::from(self.screen.page))
            + 1;
        let row = self.moved((stops - 1).saturating_sub(live.scrolled), stops, action);
        if let Some((live, row)) = self.live.as_mut().zip(row) {
            live.scrolled = stops - 1 - row;
        }
    }

    /// Starts on the run's latest profile, unless the last is still being added up.
    pub(super) fn take_profile(&mut self) {
        let live = self
            .live
            .as_mut()
            .filter(|live| !live.paused && !self.data.is_busy());
        if let Some(profile) = live.and_then(|live| live.next_profile()) {
            self.slide_range(profile.meta.duration.unwrap_or(0) + 1);
            self.data.replace_profile(profile, self.extra());
        }
    }

    /// A range that the user chose, or cleared, stays where it is.
    pub(super) fn stop_sliding(&mut self) {
        if let Some(live) = &mut self.live {
            (live.windowed, live.since) = (false, None);
        }
    }

    fn slide_range(&mut self, now: Nanos) {
        let Some(live) = &self.live else { return };
        if let Some(start) = live
            .since
            .max(live.windowed.then(|| now.saturating_sub(WINDOW)))
        {
            self.data.filter.range = Some(start..now.max(start));
        }
    }

    /// Keeps every cursor on its function when a new profile numbers them differently.
    pub(super) fn renumber(&mut self, ids: &Renumbering) {
        let moved = |site: Site| {
            Some(Site {
                function: ids[site.function]?,
                ..site
            })
        };
        self.selected = self.selected.and_then(moved);
        for (_, site) in &mut self.trail {
            *site = site.and_then(moved);
        }
        for flame in &mut self.flames {
            flame.path = flame
                .path
                .iter()
                .map_while(|&function| ids[function])
                .collect();
            flame.seek = flame.seek.and_then(|function| ids[function]);
        }
        if self.selected.is_none() {
            self.pane = Pane::Table;
        }
    }
}
