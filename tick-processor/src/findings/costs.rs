//! The samples of each place in the source, by the kind of work that they found it at.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::builtins::{self, Work};
use crate::profile::*;

/// How many samples on each side of a collection are suspected of having caused it.
const NEIGHBOURS: usize = 4;

/// Who was running on behalf of a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Doing {
    /// The function's own code.
    Itself,
    Helper(Work),
    /// A library function that it called by name, which may be in one of the runtime's modules.
    Library(FunctionId),
    Compiling,
}

/// The samples that share a place, a tier and a kind of work.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub(super) site: Site,
    pub(super) tier: Option<Tier>,
    pub(super) doing: Doing,
    pub(super) weight: Weight,
    /// The part of `weight` whose place is inferred.
    pub(super) estimated: Weight,
    /// Its part of the collector's samples, by how often it ran just before or after them.
    pub(super) near_gc: Weight,
}

impl Spot {
    pub(super) fn is_optimized(&self) -> bool {
        self.tier.is_some_and(Tier::is_optimized)
    }

    pub(super) fn is_in_library(&self) -> bool {
        matches!(self.doing, Doing::Library(_))
    }

    /// Whether optimising the function would shorten this work.
    pub(super) fn awaits_optimizer(&self) -> bool {
        let is_bytecode = matches!(
            self.doing,
            Doing::Itself
                | Doing::Helper(
                    Work::Unoptimized
                        | Work::GenericOperator
                        | Work::Cache {
                            megamorphic: false,
                            ..
                        }
                )
        );
        is_bytecode && self.tier.is_some_and(|tier| !tier.is_optimized())
    }
}

#[derive(Default)]
pub(super) struct Costs {
    /// In order of place.
    pub(super) spots: Vec<Spot>,
    /// The index in `spots` of each stack that a sample ends in, if it has JavaScript on it.
    spot_of: FxHashMap<StackId, usize>,
    pub(super) total: Weight,
    /// The total without the runtime's own start and exit, which would dilute a short run.
    pub(super) program: Weight,
    /// The collector's part of `program`.
    pub(super) gc: Weight,
    /// The time of each sample of the program's own work, in order.
    moments: Vec<Nanos>,
}

impl Costs {
    pub(super) fn new(profile: &Profile) -> Self {
        let mut costs = Self::default();
        costs.sum_spots(profile);
        let in_program = stacks_in_program(profile);
        let mut threads: Table<ThreadId, Vec<&Sample>> =
            Table::filled(profile.threads.len(), Vec::new());
        for sample in &profile.samples {
            costs.total += sample.weight;
            let thread = &mut threads[sample.thread];
            if !thread.is_empty() || in_program[sample.stack] {
                thread.push(sample);
            }
        }
        for thread in threads.ids().collect::<Vec<_>>() {
            let samples = &mut threads[thread];
            let last = samples.iter().rposition(|sample| in_program[sample.stack]);
            // A longer end is work that the program left for the runtime.
            samples.truncate(last.map_or(0, |last| last + 1).max(samples.len() * 3 / 4));
            costs.program += samples.iter().map(|sample| sample.weight).sum::<Weight>();
        }
        let locating = costs
            .spots
            .iter()
            .filter(|spot| spot.doing == Doing::Helper(Work::Locating));
        costs.program = (costs.program - weight(locating)).max(0.0);
        let working = profile.samples.iter().filter(|sample| {
            let leaf = &profile.functions[profile.leaf(sample.stack).function];
            in_program[sample.stack] && leaf.kind != FunctionKind::GarbageCollector
        });
        let mut working: Vec<_> = working.collect();
        // Printing the result loads the runtime's streams, which can outlast a fifth of the work.
        let is_runtimes = |sample: &&Sample| entry_to_runtime(profile, sample.stack).is_some();
        let epilogue = working
            .iter()
            .rev()
            .copied()
            .take_while(is_runtimes)
            .count();
        working.truncate(working.len() - epilogue.min(working.len() / 4));
        costs.moments = working.iter().map(|sample| sample.time).collect();
        for samples in threads.values() {
            costs.spread_collections(profile, samples);
        }
        costs
    }

    pub(super) fn of(&self, function: FunctionId) -> &[Spot] {
        let rest = &self.spots[self
            .spots
            .partition_point(|spot| spot.site.function < function)..];
        &rest[..rest.partition_point(|spot| spot.site.function == function)]
    }

    pub(super) fn on_line(&self, site: Site) -> Weight {
        weight(
            self.of(site.function)
                .iter()
                .filter(|spot| spot.site.line == site.line),
        )
    }

    pub(super) fn by_function(&self) -> impl Iterator<Item = (FunctionId, &[Spot])> {
        let chunks = self
            .spots
            .chunk_by(|a, b| a.site.function == b.site.function);
        chunks.map(|spots| (spots[0].site.function, spots))
    }

    /// From 0 at the program's start to 1 at its end, by the work done. A long collection or a
    /// wait adds nothing.
    pub(super) fn position(&self, time: Nanos) -> f64 {
        let done = self.moments.partition_point(|&moment| moment <= time);
        (done + usize::from(time > self.end())) as f64 / self.moments.len().max(1) as f64
    }

    /// The last moment of the program's own work.
    pub(super) fn end(&self) -> Nanos {
        self.moments.last().copied().unwrap_or(0)
    }

    pub(super) fn spot_of(&self, sample: &Sample) -> Option<&Spot> {
        Some(&self.spots[*self.spot_of.get(&sample.stack)?])
    }

    fn sum_spots(&mut self, profile: &Profile) {
        let mut weights: FxHashMap<StackId, Weight> = FxHashMap::default();
        for sample in &profile.samples {
            *weights.entry(sample.stack).or_default() += sample.weight;
        }
        let mut works = FxHashMap::default();
        let mut stacks: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (stack, weight) in weights {
            let Some(frame) = profile.innermost_javascript(stack) else {
                continue;
            };
            let mut work = |helper: FunctionId| {
                *works
                    .entry(helper)
                    .or_insert_with(|| builtins::work(&profile.functions[helper].name))
            };
            let leaf = profile.leaf(stack);
            let doing = match profile.functions[leaf.function].kind {
                FunctionKind::JavaScript => match leaf.helper {
                    Some(helper)
                        if leaf.tier == Some(Tier::MidTier)
                            && builtins::is_operator_with_feedback(
                                &profile.functions[helper].name,
                            ) =>
                    {
                        Doing::Helper(Work::GenericOperator)
                    }
                    helper => helper.map_or(Doing::Itself, |helper| Doing::Helper(work(helper))),
                },
                FunctionKind::Compile => Doing::Compiling,
                // With native stacks, the engine's own functions are frames rather than helpers.
                FunctionKind::Native if leaf.helper.is_none() => Doing::Helper(work(leaf.function)),
                FunctionKind::Builtin | FunctionKind::RegExp | FunctionKind::Native => {
                    match leaf.helper.map(work) {
                        Some(work @ (Work::NumberKey | Work::Allocation)) => Doing::Helper(work),
                        _ => Doing::Library(leaf.function),
                    }
                }
                _ => continue,
            };
            let (frame, doing) = match entry_to_runtime(profile, stack) {
                Some((caller, _)) if doing == Doing::Compiling => (caller, doing),
                Some((caller, entry)) => (caller, Doing::Library(entry)),
                None => (frame, doing),
            };
            let estimated = if frame.estimated { weight } else { 0.0 };
            stacks
                .entry((frame.site(), frame.tier, doing))
                .or_default()
                .push((stack, weight, estimated));
        }
        for ((site, tier, doing), stacks) in stacks {
            self.spot_of
                .extend(stacks.iter().map(|stack| (stack.0, self.spots.len())));
            self.spots.push(Spot {
                site,
                tier,
                doing,
                weight: stacks.iter().map(|stack| stack.1).sum(),
                estimated: stacks.iter().map(|stack| stack.2).sum(),
                near_gc: 0.0,
            });
        }
    }

    /// A collection has no stack in V8, but whoever filled the heap ran just before and after it.
    fn spread_collections(&mut self, profile: &Profile, samples: &[&Sample]) {
        let is_gc = |sample: &Sample| {
            profile.functions[profile.leaf(sample.stack).function].kind
                == FunctionKind::GarbageCollector
        };
        // Each collection follows about as much allocation, however long it takes.
        let collections = || {
            samples
                .chunk_by(|a, b| is_gc(a) == is_gc(b))
                .filter(|run| is_gc(run[0]))
        };
        let gc: Weight = collections().flatten().map(|sample| sample.weight).sum();
        let weight = gc / collections().count().max(1) as f64;
        self.gc += gc;
        let mut start = 0;
        for run in samples.chunk_by(|a, b| is_gc(a) == is_gc(b)) {
            let end = start + run.len();
            if is_gc(run[0]) {
                let before = &samples[start.saturating_sub(NEIGHBOURS)..start];
                let after = &samples[end..samples.len().min(end + NEIGHBOURS)];
                let spots: Vec<usize> = before
                    .iter()
                    .chain(after)
                    .filter_map(|sample| self.spot_of.get(&sample.stack).copied())
                    .collect();
                for &spot in &spots {
                    self.spots[spot].near_gc += weight / spots.len() as f64;
                }
            }
            start = end;
        }
    }
}

/// For a stack that ends in the runtime's own modules: the program's frame, and what it called.
fn entry_to_runtime(profile: &Profile, stack: StackId) -> Option<(&Frame, FunctionId)> {
    let mut entry = None;
    for frame in profile.walk(stack) {
        match profile.script_of(frame.function) {
            Some(script) if script.origin == Origin::Runtime => entry = Some(frame.function),
            Some(_) => return Some((frame, entry?)),
            None => {}
        }
    }
    None
}

/// Whether each stack holds a function that is not the runtime's.
fn stacks_in_program(profile: &Profile) -> Table<StackId, bool> {
    let mut in_program: Table<StackId, bool> = Table::default();
    for stack in profile.stacks.values() {
        let script = profile.script_of(profile.frames[stack.frame].function);
        let is_program = script.is_some_and(|script| script.origin != Origin::Runtime);
        in_program.push(is_program || stack.parent.is_some_and(|parent| in_program[parent]));
    }
    in_program
}

/// Those of a function's spots that are at a site.
pub(super) fn at(spots: &[Spot], site: Site) -> &[Spot] {
    let rest = &spots[spots.partition_point(|spot| spot.site < site)..];
    &rest[..rest.partition_point(|spot| spot.site == site)]
}

pub(super) fn weight<'a>(spots: impl IntoIterator<Item = &'a Spot>) -> Weight {
    spots.into_iter().map(|spot| spot.weight).sum()
}

pub(super) fn payers<'a>(spots: impl IntoIterator<Item = &'a Spot>) -> Vec<(Site, Weight)> {
    spots
        .into_iter()
        .map(|spot| (spot.site, spot.weight))
        .collect()
}
