//! One row a function, its callers and callees, and the split of the whole.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Selection;
use crate::profile::*;

/// Weight by tier. Frames without a tier are in no part of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TierSplit([Weight; Tier::ALL.len()]);

impl TierSplit {
    pub fn get(&self, tier: Tier) -> Weight {
        self.0[tier as usize]
    }

    pub fn add(&mut self, tier: Option<Tier>, weight: Weight) {
        if let Some(tier) = tier {
            self.0[tier as usize] += weight;
        }
    }

    pub fn sum(&self) -> Weight {
        self.0.iter().sum()
    }

    /// The weight in either optimising tier.
    pub fn optimized(&self) -> Weight {
        self.get(Tier::MidTier) + self.get(Tier::Optimized)
    }

    /// The tier with the most weight.
    pub fn dominant(&self) -> Option<Tier> {
        let used = Tier::ALL.into_iter().filter(|&tier| self.get(tier) > 0.0);
        used.max_by(|&a, &b| self.get(a).total_cmp(&self.get(b)))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct FunctionRow {
    pub function: FunctionId,
    /// Samples that ended in the function. Over all rows these add up to the selection's total.
    pub self_weight: Weight,
    /// Samples with the function anywhere on their stack, each counted once.
    pub total: Weight,
    /// The split of `self_weight`.
    pub tiers: TierSplit,
    /// The part of `self_weight` whose frame is inferred.
    pub estimated: Weight,
    /// The parts of `self_weight` spent in engine helpers, dearest first.
    pub helpers: Vec<Edge>,
    pub deopts: u32,
}

/// A related function and the weight that it accounts for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    pub function: FunctionId,
    pub weight: Weight,
}

/// Where the selection's total went.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TimeSplit {
    /// The kinds of code that have any weight, dearest first. They add up to the total.
    pub kinds: Vec<(FunctionKind, Weight)>,
    pub tiers: TierSplit,
}

impl TimeSplit {
    pub fn of(&self, kind: FunctionKind) -> Weight {
        self.kinds
            .iter()
            .find(|entry| entry.0 == kind)
            .map_or(0.0, |entry| entry.1)
    }
}

impl Selection {
    /// Every function on a selected stack, by self weight and then by total, highest first.
    pub fn functions(&self, profile: &Profile) -> Vec<FunctionRow> {
        let totals = self.totals_by(|stack| Some(self.leaf(profile, stack).function));
        let mut rows: FxHashMap<FunctionId, FunctionRow> = FxHashMap::default();
        for (function, total) in totals {
            let row = FunctionRow {
                function,
                self_weight: 0.0,
                total,
                tiers: TierSplit::default(),
                estimated: 0.0,
                helpers: Vec::new(),
                deopts: 0,
            };
            rows.insert(function, row);
        }
        for (stack, weight) in self.weighted_stacks() {
            let frame = self.leaf(profile, stack);
            if let Some(row) = rows.get_mut(&frame.function) {
                row.add_self(frame, weight);
            }
        }
        for deopt in profile.deopts.iter().flatten() {
            if let Some(row) = rows.get_mut(&deopt.site.function) {
                row.deopts += u32::from(self.filter().has_moment(deopt.thread, deopt.time));
            }
        }
        let mut rows: Vec<_> = rows.into_values().collect();
        for row in &mut rows {
            sort_edges(&mut row.helpers);
        }
        rows.sort_by(|a, b| {
            let by_self = b.self_weight.total_cmp(&a.self_weight);
            by_self
                .then(b.total.total_cmp(&a.total))
                .then(a.function.cmp(&b.function))
        });
        rows
    }

    /// Every caller with each function that it calls, dearest first.
    pub fn calls(&self, profile: &Profile) -> Vec<(FunctionId, Edge)> {
        let totals = self.totals_by(|stack| {
            let caller = self.leaf(profile, self.stacks[stack].parent?).function;
            Some((caller, self.leaf(profile, stack).function))
        });
        let mut calls: Vec<_> = totals.into_iter().collect();
        calls.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let edge = |((caller, function), weight)| (caller, Edge { function, weight });
        calls.into_iter().map(edge).collect()
    }

    pub fn time_split(&self, profile: &Profile) -> TimeSplit {
        let mut kinds = FunctionKind::ALL.map(|kind| (kind, 0.0));
        let mut tiers = TierSplit::default();
        for (stack, weight) in self.weighted_stacks() {
            let frame = self.leaf(profile, stack);
            kinds[profile.functions[frame.function].kind as usize].1 += weight;
            tiers.add(frame.tier, weight);
        }
        let mut kinds: Vec<(_, Weight)> = kinds.into_iter().filter(|entry| entry.1 > 0.0).collect();
        kinds.sort_by(|a, b| b.1.total_cmp(&a.1));
        TimeSplit { kinds, tiers }
    }

    /// Each thread's part of the total, largest first.
    pub fn threads(&self, profile: &Profile) -> Vec<(ThreadId, Weight)> {
        let mut weights: Table<ThreadId, Weight> = Table::filled(profile.threads.len(), 0.0);
        for sample in self.samples(profile) {
            weights[sample.thread] += sample.weight;
        }
        let mut threads: Vec<_> = weights.iter().map(|(id, &weight)| (id, weight)).collect();
        threads.sort_by(|a, b| b.1.total_cmp(&a.1));
        threads
    }

    /// For each key, the weight of the samples with a frame of that key, each counted once.
    pub(crate) fn totals_by<Key: Copy + Eq + Hash>(
        &self,
        key_of: impl Fn(StackId) -> Option<Key>,
    ) -> FxHashMap<Key, Weight> {
        let inclusive = self.inclusive_weights();
        // Number the stacks in depth-first order; a subtree is then a range of numbers.
        let mut sizes: Table<StackId, u32> = Table::filled(self.stacks.len(), 1);
        for (id, stack) in self.stacks.iter().rev() {
            if let Some(parent) = stack.parent {
                sizes[parent] += sizes[id];
            }
        }
        let mut next_child: Table<StackId, u32> = Table::default();
        let mut next_root = 0;
        let mut in_order = vec![None; self.stacks.len()];
        for (id, stack) in self.stacks.iter() {
            let next = stack
                .parent
                .map_or(&mut next_root, |parent| &mut next_child[parent]);
            let number = *next;
            *next += sizes[id];
            next_child.push(number + 1);
            in_order[number as usize] = (inclusive[id] > 0.0).then_some(id);
        }

        // For each key, its total and the end of the last subtree counted in it.
        let mut totals: FxHashMap<Key, (Weight, usize)> = FxHashMap::default();
        for (number, id) in in_order.into_iter().enumerate() {
            let Some(id) = id else { continue };
            let Some(key) = key_of(id) else { continue };
            let (total, counted_until) = totals.entry(key).or_default();
            if number >= *counted_until {
                *total += inclusive[id];
                *counted_until = number + sizes[id] as usize;
            }
        }
        totals
            .into_iter()
            .map(|(key, (total, _))| (key, total))
            .collect()
    }
}

impl FunctionRow {
    fn add_self(&mut self, frame: &Frame, weight: Weight) {
        self.self_weight += weight;
        self.tiers.add(frame.tier, weight);
        if frame.estimated {
            self.estimated += weight;
        }
        if let Some(function) = frame.helper {
            match self
                .helpers
                .iter_mut()
                .find(|edge| edge.function == function)
            {
                Some(edge) => edge.weight += weight,
                None => self.helpers.push(Edge { function, weight }),
            }
        }
    }
}

fn sort_edges(edges: &mut [Edge]) {
    edges.sort_by(|a, b| {
        b.weight
            .total_cmp(&a.weight)
            .then(a.function.cmp(&b.function))
    });
}
