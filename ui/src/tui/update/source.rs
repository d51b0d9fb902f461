//! Moving in the source.

use tickscope_tick_processor::profile::Site;

use crate::tui::data::Listing;
use crate::tui::keymap::Action;
use crate::tui::state::App;

const SIDEWAYS_STEP: usize = 16;

impl App {
    pub(super) fn act_in_source(&mut self, action: Action) {
        let Some(listing) = self.listing() else {
            return;
        };
        let row = self.source_row(&listing);
        let line = listing.line_at(row);
        let shift = self.screen.source_shift;
        match action {
            Action::Left => self.source.shift = Some(shift.saturating_sub(SIDEWAYS_STEP)),
            Action::Right => self.source.shift = Some(shift + SIDEWAYS_STEP),
            Action::Bytecode => self.source.bytecode ^= true,
            Action::Enter => self.act(Action::Details),
            Action::NextMarked | Action::PreviousMarked => {
                let found = match action {
                    Action::NextMarked => listing.marked.range(line.saturating_add(1)..).next(),
                    _ => listing.marked.range(..line).next_back(),
                };
                match found {
                    Some((&line, _)) => self.select_line(&listing, listing.row_of(line)),
                    None => self.message = Some("No more lines with samples that way".to_owned()),
                }
            }
            _ => {
                if let Some(row) = self.moved(row, listing.row_count(), action) {
                    self.select_line(&listing, row);
                }
            }
        }
    }

    pub(in crate::tui) fn source_row(&self, listing: &Listing) -> usize {
        listing.row_of(self.selected.and_then(|site| site.line).unwrap_or(1))
    }

    pub(super) fn select_line(&mut self, listing: &Listing, row: usize) {
        let line = listing.line_at(row);
        let owner = listing.owners.get(&line).copied();
        self.selected = self.selected.map(|site| Site {
            function: owner.unwrap_or(site.function),
            line: Some(line),
            column: None,
        });
    }
}
