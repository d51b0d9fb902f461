//! Tables of deopts, inline caches, collections and a function's history.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Selection, TierSplit};
use crate::profile::*;

/// The deopts that share a place and a reason.
#[derive(Clone, Debug, PartialEq)]
pub struct DeoptRow {
    pub site: Site,
    pub kind: DeoptKind,
    pub reason: Arc<str>,
    pub count: u32,
    /// The function's own samples outside optimised code.
    pub cost: Weight,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct IcRow {
    /// The row of [`Profile::ics`].
    pub index: usize,
    /// The samples that ended on the site's line.
    pub cost: Weight,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GcSummary {
    pub collections: u64,
    pub major: u64,
    pub total_pause: Nanos,
    pub max_pause: Nanos,
}

#[derive(Clone, Debug, PartialEq)]
pub enum HistoryEvent {
    Compiled(Tier),
    Deoptimized(Deopt),
    /// The optimiser refused the function, for this reason.
    Refused(Arc<str>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct HistoryEntry {
    pub time: Nanos,
    pub event: HistoryEvent,
    /// The function's own samples from this entry until the next.
    pub samples: TierSplit,
}

impl Selection {
    /// Deopts, dearest first; `None` if they were not recorded.
    pub fn deopts(&self, profile: &Profile) -> Option<Vec<DeoptRow>> {
        let mut counts: FxHashMap<_, u32> = FxHashMap::default();
        for deopt in profile.deopts.as_ref()? {
            let filter = self.filter();
            if filter.has_moment(deopt.thread, deopt.time)
                && filter.has_function(profile, deopt.site.function)
            {
                *counts
                    .entry((deopt.site, deopt.kind, &deopt.reason))
                    .or_default() += 1;
            }
        }
        let mut slow: Table<FunctionId, Weight> = Table::filled(profile.functions.len(), 0.0);
        for (stack, weight) in self.weighted_stacks() {
            let frame = self.leaf(profile, stack);
            if !frame.tier.is_some_and(Tier::is_optimized) {
                slow[frame.function] += weight;
            }
        }
        let rows = counts
            .into_iter()
            .map(|((site, kind, reason), count)| DeoptRow {
                site,
                kind,
                reason: reason.clone(),
                count,
                cost: slow[site.function],
            });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by(|a, b| {
            let by_cost = b.cost.total_cmp(&a.cost).then(b.count.cmp(&a.count));
            by_cost.then_with(|| (a.site, &a.reason).cmp(&(b.site, &b.reason)))
        });
        Some(rows)
    }

    /// Inline caches, dearest first and then worst first; `None` if they were not recorded.
    pub fn ics(&self, profile: &Profile) -> Option<Vec<IcRow>> {
        let ics = profile.ics.as_ref()?;
        let mut by_line: FxHashMap<(FunctionId, Option<u32>), Weight> = FxHashMap::default();
        for (stack, weight) in self.weighted_stacks() {
            let frame = self.leaf(profile, stack);
            *by_line.entry((frame.function, frame.line)).or_default() += weight;
        }
        let filter = self.filter();
        let shown = ics.iter().enumerate().filter(|(_, ic)| {
            filter.has_thread(ic.thread) && filter.has_function(profile, ic.site.function)
        });
        let rows = shown.map(|(index, ic)| {
            let cost = by_line.get(&(ic.site.function, ic.site.line));
            IcRow {
                index,
                cost: cost.copied().unwrap_or(0.0),
            }
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by(|a, b| {
            b.cost
                .total_cmp(&a.cost)
                .then(ics[b.index].state.cmp(&ics[a.index].state))
        });
        Some(rows)
    }

    /// `None` if collections were not recorded.
    pub fn gc(&self, profile: &Profile) -> Option<GcSummary> {
        let mut summary = GcSummary::default();
        let pauses = profile.gc.as_ref()?.iter();
        for pause in pauses.filter(|pause| self.filter().has_moment(pause.thread, pause.start)) {
            summary.collections += u64::from(pause.kind != GcKind::Incremental);
            summary.major += u64::from(pause.kind == GcKind::Major);
            summary.total_pause = summary.total_pause.saturating_add(pause.duration);
            summary.max_pause = summary.max_pause.max(pause.duration);
        }
        Some(summary)
    }

    /// A function's compilations and deopts in order of time; `None` if they were not recorded.
    pub fn history(&self, profile: &Profile, function: FunctionId) -> Option<Vec<HistoryEntry>> {
        let compiled = profile
            .compilations
            .as_ref()?
            .iter()
            .filter(|code| code.function == function);
        let compiled =
            compiled.map(|code| (code.thread, code.time, HistoryEvent::Compiled(code.tier)));
        let deopts = profile.deopts.iter().flatten();
        let deopts = deopts
            .filter(|deopt| deopt.site.function == function || deopt.optimized_function == function)
            .map(|deopt| {
                (
                    deopt.thread,
                    deopt.time,
                    HistoryEvent::Deoptimized(deopt.clone()),
                )
            });
        let refused = profile
            .bailouts
            .iter()
            .filter(|bailout| bailout.function == function);
        let refused = refused.map(|bailout| {
            (
                bailout.thread,
                bailout.time,
                HistoryEvent::Refused(bailout.reason.clone()),
            )
        });

        let mut entries: Vec<_> = (compiled.chain(deopts).chain(refused))
            .filter(|entry| self.filter().has_thread(entry.0))
            .map(|(_, time, event)| HistoryEntry {
                time,
                event,
                samples: TierSplit::default(),
            })
            .collect();
        entries.sort_by_key(|entry| entry.time);
        for sample in self.samples(profile) {
            let frame = self.leaf(profile, sample.stack);
            if frame.function == function {
                let index = entries.partition_point(|entry| entry.time <= sample.time);
                if let Some(entry) = entries.get_mut(index.saturating_sub(1)) {
                    entry.samples.add(frame.tier, sample.weight);
                }
            }
        }
        Some(entries)
    }
}
