//! The samples that pass a filter.

use std::ops::Range;

use crate::profile::*;

/// Which part of a profile to look at. The default is all of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    /// `None` is every thread.
    pub threads: Option<Vec<ThreadId>>,
    pub range: Option<Range<Nanos>>,
    /// Keep only the user's own frames. Other code's time goes to the own function that called
    /// it, and samples with no own frame are left out.
    pub own_code: bool,
    /// Keep only samples inside this function, and make its outermost call their root.
    pub focus: Option<FunctionId>,
}

impl Filter {
    pub fn has_thread(&self, thread: ThreadId) -> bool {
        self.threads
            .as_ref()
            .is_none_or(|threads| threads.contains(&thread))
    }

    /// Whether something that happened on a thread at a time is in view.
    pub fn has_moment(&self, thread: ThreadId, time: Nanos) -> bool {
        self.has_thread(thread)
            && self
                .range
                .as_ref()
                .is_none_or(|range| range.contains(&time))
    }

    pub fn has_function(&self, profile: &Profile, function: FunctionId) -> bool {
        !self.own_code || profile.is_own(function)
    }
}

/// A profile seen through a [`Filter`]. It borrows nothing, so its methods take the profile that
/// it was made from.
#[derive(Clone, Debug)]
pub struct Selection {
    filter: Filter,
    /// The profile's stacks, less the frames that the filter hides.
    pub(super) stacks: Table<StackId, Stack>,
    /// For each of the profile's stacks, its row in `stacks`.
    rewritten: Table<StackId, Option<StackId>>,
    /// The weight of the samples that end in each of `stacks`.
    pub(super) weights: Table<StackId, Weight>,
    total: Weight,
    waiting: Weight,
}

impl Selection {
    pub fn all(profile: &Profile) -> Self {
        Self::new(profile, Filter::default())
    }

    pub fn new(profile: &Profile, filter: Filter) -> Self {
        let (stacks, rewritten) = rewrite_stacks(profile, &filter);
        let mut weights = Table::filled(stacks.len(), 0.0);
        let mut selection = Self {
            filter,
            stacks,
            rewritten,
            weights: Table::default(),
            total: 0.0,
            waiting: 0.0,
        };
        for sample in selection.select(profile, &profile.samples) {
            weights[sample.stack] += sample.weight;
        }
        let waiting = selection.select(profile, &profile.waiting);
        selection.waiting = waiting.fold(0.0, |sum, sample| sum + sample.weight);
        selection.total = weights.values().fold(0.0, |sum, weight| sum + weight);
        selection.weights = weights;
        selection
    }

    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    /// The weight of all selected samples: the 100% of every view.
    pub fn total(&self) -> Weight {
        self.total
    }

    /// The weight of the samples that found a thread waiting. It is no part of [`Self::total`].
    pub fn waiting(&self) -> Weight {
        self.waiting
    }

    /// A weight as a percentage of the total.
    pub fn percent(&self, weight: Weight) -> f64 {
        if self.total > 0.0 {
            100.0 * weight / self.total
        } else {
            0.0
        }
    }

    /// The selected samples in order of time. Their stacks are rows of [`Self::stacks`].
    pub fn samples<'a>(&'a self, profile: &'a Profile) -> impl Iterator<Item = Sample> + 'a {
        self.select(profile, &profile.samples)
    }

    pub fn stacks(&self) -> &Table<StackId, Stack> {
        &self.stacks
    }

    /// Each of [`Self::stacks`] that samples end in, with their weight.
    pub fn weighted_stacks(&self) -> impl Iterator<Item = (StackId, Weight)> {
        self.weights
            .iter()
            .filter(|&(_, &weight)| weight > 0.0)
            .map(|(id, &weight)| (id, weight))
    }

    /// The innermost frame of one of [`Self::stacks`].
    pub fn leaf<'a>(&self, profile: &'a Profile, stack: StackId) -> &'a Frame {
        &profile.frames[self.stacks[stack].frame]
    }

    /// For each of [`Self::stacks`], the weight of the samples in it or in its callees.
    pub(crate) fn inclusive_weights(&self) -> Table<StackId, Weight> {
        self.stacks.with_callees(self.weights.clone())
    }

    fn select<'a>(
        &'a self,
        profile: &Profile,
        samples: &'a [Sample],
    ) -> impl Iterator<Item = Sample> + use<'a> {
        let samples = match &self.filter.range {
            Some(range) => {
                let rest = &samples[samples.partition_point(|sample| sample.time < range.start)..];
                &rest[..rest.partition_point(|sample| sample.time < range.end)]
            }
            None => samples,
        };
        let shown: Table<ThreadId, bool> = profile
            .threads
            .ids()
            .map(|id| self.filter.has_thread(id))
            .collect();
        samples
            .iter()
            .filter(move |sample| shown[sample.thread])
            .filter_map(|sample| {
                Some(Sample {
                    stack: self.rewritten[sample.stack]?,
                    ..*sample
                })
            })
    }
}

fn rewrite_stacks(
    profile: &Profile,
    filter: &Filter,
) -> (Table<StackId, Stack>, Table<StackId, Option<StackId>>) {
    if !filter.own_code && filter.focus.is_none() {
        return (
            profile.stacks.clone(),
            profile.stacks.ids().map(Some).collect(),
        );
    }
    let shown: Table<FunctionId, bool> = profile
        .functions
        .ids()
        .map(|id| filter.has_function(profile, id))
        .collect();
    let mut stacks = Table::default();
    let mut interner = Interner::default();
    let mut rewritten: Table<StackId, Option<StackId>> = Table::default();
    for stack in profile.stacks.values() {
        let function = profile.frames[stack.frame].function;
        let parent = stack.parent.and_then(|parent| rewritten[parent]);
        let keep = match filter.focus {
            Some(focus) => focus == function || (parent.is_some() && shown[function]),
            None => shown[function],
        };
        let row = Stack {
            parent,
            frame: stack.frame,
        };
        rewritten.push(if keep {
            Some(interner.intern(&mut stacks, row))
        } else {
            parent
        });
    }
    (stacks, rewritten)
}

impl Profile {
    /// Drops what the filter hides. Ids other than those of stacks keep their meaning.
    pub fn filtered(mut self, filter: &Filter) -> Profile {
        if *filter == Filter::default() {
            return self;
        }
        let selection = Selection::new(&self, filter.clone());
        self.samples = selection.samples(&self).collect();
        self.waiting = selection.select(&self, &self.waiting).collect();
        retain(&mut self.allocations, |allocation| {
            let stack = selection.rewritten[allocation.stack];
            allocation.stack = stack.unwrap_or(allocation.stack);
            stack.is_some() && filter.has_thread(allocation.thread)
        });
        self.stacks = selection.stacks;

        let shown: Table<FunctionId, bool> = self
            .functions
            .ids()
            .map(|id| filter.has_function(&self, id))
            .collect();
        retain(&mut self.ics, |ic| {
            filter.has_thread(ic.thread) && shown[ic.site.function]
        });
        retain(&mut self.deopts, |deopt| {
            filter.has_moment(deopt.thread, deopt.time) && shown[deopt.site.function]
        });
        retain(&mut self.compilations, |code| {
            filter.has_thread(code.thread)
        });
        retain(&mut self.gc, |pause| {
            filter.has_moment(pause.thread, pause.start)
        });
        retain(&mut self.heap_sizes, |size| {
            filter.has_moment(size.thread, size.time)
        });
        retain(&mut self.marks, |mark| {
            filter.has_moment(mark.thread, mark.start)
        });
        retain(&mut self.startup, |module| {
            filter.has_moment(module.thread, module.start)
        });
        self
    }
}

fn retain<T>(list: &mut Option<Vec<T>>, keep: impl FnMut(&mut T) -> bool) {
    if let Some(list) = list {
        list.retain_mut(keep);
    }
}
