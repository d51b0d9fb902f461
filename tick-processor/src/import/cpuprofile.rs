//! V8's `.cpuprofile` and `.heapprofile`: a tree of calls, and the samples or bytes in each node.

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::MapAccess;

use super::ImportError;
use super::call_nodes::{CallNodes, CallStacks, Place};
use super::json::values::{Array, Fields, Loose, skip};
use super::measure::{Measure, Start, median_gap};
use super::target::{Target, check_weight};
use crate::frame_label::parse_thread_root;
use crate::profile::*;

const NANOS_PER_MICRO: f64 = 1e3;
const MICROS_PER_SECOND: f64 = 1e6;

/// What tickscope adds to a `.cpuprofile` whose samples do not each count as one.
#[derive(Deserialize)]
struct Weighing {
    unit: String,
    weights: Vec<Weight>,
}

/// The samples of one thread. Times are in microseconds.
#[derive(Default)]
pub(super) struct Timeline {
    /// The node of each sample.
    pub(super) samples: Vec<i64>,
    /// For each sample, the time since the one before it, or since the start. Can be negative.
    pub(super) deltas: Vec<f64>,
    /// The line of each sample, or 0. Only traces have these.
    pub(super) lines: Vec<u32>,
    pub(super) start: Option<f64>,
    pub(super) end: Option<f64>,
    /// The file has a `head`, so its start and end are in seconds.
    pub(super) is_legacy: bool,
    /// What such a file has in place of deltas.
    timestamps: Vec<f64>,
    has_all_samples: bool,
    weighing: Option<Weighing>,
}

impl Fields for Timeline {
    fn field<'de, A: MapAccess<'de>>(&mut self, key: &str, map: &mut A) -> Result<(), A::Error> {
        let numbers = match key {
            "timeDeltas" => &mut self.deltas,
            "timestamps" => &mut self.timestamps,
            _ => {
                match key {
                    "startTime" => self.start = map.next_value::<Loose>()?.number(),
                    "endTime" => self.end = map.next_value::<Loose>()?.number(),
                    "tickscope" => self.weighing = Some(map.next_value()?),
                    _ => skip(map)?,
                }
                return Ok(());
            }
        };
        let outcome = map.next_value_seed(Array(numbers));
        if outcome.is_err() {
            // The last number may have lost digits.
            numbers.pop();
        }
        outcome
    }
}

/// Adds a whole file to the profile.
pub(super) fn finish(
    nodes: CallNodes,
    mut timeline: Timeline,
    is_cut: bool,
    target: &mut Target,
) -> Result<(), ImportError> {
    let is_heap = nodes.has_sizes;
    let mut stacks = nodes.resolve(target)?;
    if timeline.is_legacy {
        timeline.modernise();
    }
    // `samples` is right where it is whole. The nodes come first, so their counts outlast a cut.
    let hits: Weight = stacks.own_weights().map(|(_, weight)| weight).sum();
    let count = timeline.samples.len() as Weight;
    let lacks_samples = count == 0.0 || (is_cut && !timeline.has_all_samples && hits > count);
    let thread = thread_of_file(target.file());
    if !is_heap && !lacks_samples {
        return timeline
            .add_samples(&mut stacks, thread, target)
            .map(|_| ());
    }
    let measure = match is_heap {
        true => Measure::of(Unit::Bytes),
        false => timeline.untimed_measure(hits),
    };
    let mut sink = Sink::new(thread, measure, target);
    for (place, weight) in stacks.own_weights().filter(|&(_, weight)| weight > 0.0) {
        sink.add(place, 0, weight);
    }
    Ok(())
}

/// Node names its files `CPU.date.time.pid.thread.sequence.cpuprofile`.
fn thread_of_file(file: &str) -> Thread {
    let parts: Vec<&str> = file.split('.').collect();
    if let ["CPU" | "Heap", _, _, pid, thread, _, _, ..] = parts[..]
        && let (Ok(pid), Ok(thread)) = (pid.parse(), thread.parse::<u32>())
    {
        let name = match thread {
            0 => "main".to_owned(),
            _ => format!("worker {thread}"),
        };
        return Thread {
            name,
            pid: Some(pid),
            ..Thread::default()
        };
    }
    Thread {
        name: file.to_owned(),
        ..Thread::default()
    }
}

impl Timeline {
    pub(super) fn whole(samples: Vec<i64>, deltas: Vec<f64>) -> Self {
        Self {
            samples,
            deltas,
            has_all_samples: true,
            ..Self::default()
        }
    }

    /// Takes note of how reading `samples` ended.
    pub(super) fn end_samples<E>(&mut self, outcome: Result<(), E>) -> Result<(), E> {
        self.has_all_samples = outcome.is_ok();
        if outcome.is_err() {
            // The last id may have lost digits.
            self.samples.pop();
        }
        outcome
    }

    fn modernise(&mut self) {
        self.start = self.start.map(|seconds| seconds * MICROS_PER_SECOND);
        self.end = self.end.map(|seconds| seconds * MICROS_PER_SECOND);
        if let Some(&first) = self.timestamps.first() {
            // The seconds are rounded, so the timestamps say more.
            (self.start, self.end) = (Some(first), None);
            let gaps = self.timestamps.windows(2).map(|pair| pair[1] - pair[0]);
            self.deltas = std::iter::once(0.0).chain(gaps).collect();
        }
    }

    fn untimed_measure(&self, count: Weight) -> Measure {
        let span = self.start.zip(self.end);
        let nanos = span.map(|(start, end)| (end - start) * NANOS_PER_MICRO);
        let nanos = nanos.filter(|&nanos| nanos > 0.0 && nanos.is_finite() && count > 0.0);
        Measure {
            interval: nanos.map(|nanos| nanos / count),
            duration: nanos.map(|nanos| nanos as Nanos),
            ..Measure::of(Unit::Samples)
        }
    }

    /// Turns the deltas into times since the start of the measure that it returns.
    fn settle_times(&mut self) -> Measure {
        // The first delta is the profiler's start-up.
        let gap = median_gap(self.deltas.iter().skip(1).copied());
        if self.deltas.is_empty() || (gap.is_none() && self.deltas.len() < self.samples.len()) {
            self.deltas.clear();
            return self.untimed_measure(self.samples.len() as Weight);
        }
        self.deltas.resize(self.samples.len(), gap.unwrap_or(0.0));
        let mut now = 0.0;
        let mut earliest = 0.0_f64;
        for delta in &mut self.deltas {
            now += *delta;
            if now < earliest {
                earliest = now;
            }
            *delta = now;
        }
        if earliest < 0.0 {
            self.deltas.iter_mut().for_each(|time| *time -= earliest);
        }
        let origin = self.start.unwrap_or(0.0) + earliest;
        let end = self.start.and(self.end);
        Measure {
            unit: Unit::Samples,
            interval: gap.map(|gap| gap * NANOS_PER_MICRO),
            start: Start::At(origin * NANOS_PER_MICRO),
            duration: end.map(|end| ((end - origin) * NANOS_PER_MICRO) as Nanos),
        }
    }

    /// Adds the samples as a new thread. Returns it and its measure, if it got any.
    pub(super) fn add_samples(
        mut self,
        stacks: &mut CallStacks,
        thread: Thread,
        target: &mut Target,
    ) -> Result<Option<(ThreadId, Measure)>, ImportError> {
        let mut measure = self.settle_times();
        let mut weights = Vec::new();
        if let Some(weighing) = self.weighing {
            let units = [Unit::Nanoseconds, Unit::Bytes];
            let unit = units.into_iter().find(|unit| unit.label() == weighing.unit);
            measure = Measure::of(unit.unwrap_or_default());
            weights = weighing.weights;
        }
        target.builder.profile.samples.reserve(self.samples.len());
        let mut sink = Sink::new(thread, measure, target);
        let mut unknown = 0_u64;
        let mut times = releasing(self.deltas);
        for (index, node) in releasing(stacks.number_nodes(self.samples)).enumerate() {
            let weight = check_weight(weights.get(index).copied().unwrap_or(1.0))
                .map_err(|cause| ImportError::invalid(format!("sample {}", index + 1), cause))?;
            let mut place = stacks.take_sample(node).unwrap_or_else(|| {
                unknown += 1;
                let mut place = Place::default();
                place.stack = Some(sink.target.lone_stack(Function::UNRESOLVED));
                place
            });
            if let Some(&line) = self.lines.get(index) {
                place = place.on_line(line, sink.target);
            }
            let micros = times.next().unwrap_or(0.0);
            sink.add(place, (micros * NANOS_PER_MICRO) as Nanos, weight);
        }
        let thread = sink.main;
        if unknown > 0 {
            target.note(format_args!(
                "{unknown} of the samples name nodes that the file lacks, and count as {}",
                Function::UNRESOLVED
            ));
        }
        Ok(thread.map(|thread| (thread, measure)))
    }
}

/// The items in order, giving their memory back as it goes.
fn releasing<T>(mut items: Vec<T>) -> impl Iterator<Item = T> {
    const STRIDE: usize = 1 << 20;
    items.reverse();
    std::iter::from_fn(move || {
        if items.len().is_multiple_of(STRIDE) {
            items.shrink_to_fit();
        }
        items.pop()
    })
}

/// Adds the samples of one tree of calls.
struct Sink<'a> {
    target: &'a mut Target,
    thread: Thread,
    measure: Measure,
    /// The id of `thread`, once it has a sample.
    main: Option<ThreadId>,
    /// By [`Place::thread_root`].
    others: FxHashMap<FunctionId, ThreadId>,
}

impl<'a> Sink<'a> {
    fn new(thread: Thread, measure: Measure, target: &'a mut Target) -> Self {
        Self {
            target,
            thread,
            measure,
            main: None,
            others: FxHashMap::default(),
        }
    }

    #[cold]
    fn thread_of(&mut self, root: Option<FunctionId>) -> ThreadId {
        let target = &mut *self.target;
        let Some(root) = root else {
            return *self
                .main
                .insert(target.thread(self.thread.clone(), self.measure));
        };
        *self.others.entry(root).or_insert_with(|| {
            let root = target.builder.profile.functions[root].name.clone();
            target.named_thread(parse_thread_root(&root), self.measure)
        })
    }

    #[inline(always)]
    fn add(&mut self, place: Place, time: Nanos, weight: Weight) {
        let main = self.main.filter(|_| place.thread_root.is_none());
        let thread = main.unwrap_or_else(|| self.thread_of(place.thread_root));
        let target = &mut *self.target;
        let stack = match place.stack {
            Some(stack) => stack,
            None => target.lone_stack(Function::PROGRAM),
        };
        target.sample(thread, stack, time, weight);
    }
}
