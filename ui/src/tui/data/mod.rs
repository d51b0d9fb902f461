//! What the views show: the profile, summed for the current filter.

mod analysis;
mod comparison;
mod fold;
mod graph;
mod identity;
mod listing;
mod sheet;
mod tables;
mod timeline;

use std::sync::Arc;

use tickscope_tick_processor::profile::{FunctionId, Table};
use tickscope_tick_processor::{Filter, Profile};

pub(super) use analysis::{Analysis, Extra};
pub(super) use fold::is_runtime;
pub(super) use graph::{Graph, GraphKind, Matches};
pub(super) use listing::{Listing, Margin};
pub(super) use sheet::{Sheet, Sort};
pub(super) use tables::OverviewRow;
pub(super) use timeline::{Lane, Timeline};

use super::background::{Patience, Task, discard};

/// For each function of the profile that was shown, its id in the one that replaced it.
pub(super) type Renumbering = Table<FunctionId, Option<FunctionId>>;

/// Keeps an [`Analysis`] in step with the filter and, in a live run, with a growing profile.
pub(super) struct Data {
    pub(super) filter: Filter,
    /// What is on screen. It lags behind `filter` while the next is computed. Every id that the
    /// UI holds is one of its profile's.
    pub(super) shown: Arc<Analysis>,
    /// The one before, so that undoing a filter is instant.
    previous: Option<Arc<Analysis>>,
    next: Option<Task<(Analysis, Option<Renumbering>)>>,
}

impl Data {
    /// `baseline` is an earlier profile to compare with.
    pub(super) fn new(profile: Profile, baseline: Option<Profile>, filter: Filter) -> Self {
        let timeline = Arc::new(Timeline::new(&profile));
        let shown = Analysis::new(
            Arc::new(profile),
            baseline.map(Arc::new),
            timeline,
            filter.clone(),
        );
        Self {
            filter,
            shown: Arc::new(shown),
            previous: None,
            next: None,
        }
    }

    pub(super) fn is_busy(&self) -> bool {
        self.next.is_some()
    }

    /// Starts on a newer profile of the same run, in place of any work under way.
    pub(super) fn replace_profile(&mut self, profile: Profile, extra: Option<Extra>) {
        let (old, mut filter) = (self.shown.profile.clone(), self.filter.clone());
        self.next = Some(Task::spawn(move || {
            let renumbering = identity::translation(&old, &profile);
            filter.focus = filter.focus.and_then(|focus| renumbering[focus]);
            let extra = extra.and_then(|extra| extra.translated(&old, &profile));
            let timeline = Arc::new(Timeline::new(&profile));
            let analysis = Analysis::new(Arc::new(profile), None, timeline, filter);
            analysis.prepare(extra);
            (analysis, Some(renumbering))
        }));
    }

    /// Moves towards the current filter. `extra` is computed along with the rest, so that the view
    /// that needs it does not blink. If the profile was replaced, returns how its ids changed.
    pub(super) fn catch_up(
        &mut self,
        extra: Option<Extra>,
        patience: &Patience,
    ) -> Option<Renumbering> {
        loop {
            if let Some(previous) = self
                .previous
                .take_if(|previous| *previous.filter() == self.filter)
            {
                self.previous = Some(std::mem::replace(&mut self.shown, previous));
            }
            let is_current = *self.shown.filter() == self.filter;
            if !is_current && self.next.is_none() {
                self.start(extra);
            }
            let (analysis, renumbering) = self.next.as_ref()?.wait(patience)?;
            self.next = None;
            if is_current && renumbering.is_none() {
                // The user changed their mind before it was done.
                discard(analysis);
                return None;
            }
            let replaced = std::mem::replace(&mut self.shown, Arc::new(analysis));
            discard(self.previous.replace(replaced));
            if let Some(renumbering) = renumbering {
                discard(self.previous.take());
                self.filter.focus = self.filter.focus.and_then(|focus| renumbering[focus]);
                return Some(renumbering);
            }
        }
    }

    fn start(&mut self, extra: Option<Extra>) {
        let (shown, filter) = (self.shown.clone(), self.filter.clone());
        self.next = Some(Task::spawn(move || {
            let analysis = Analysis::new(
                shown.profile.clone(),
                shown.baseline.clone(),
                shown.timeline.clone(),
                filter,
            );
            analysis.prepare(extra);
            (analysis, None)
        }));
    }
}
