//! The Firefox Profiler's processed format. Tiers are categories, and deopts, collections and
//! marks are markers.

use std::io::{self, Write};
use std::time::Duration;

use fxprof_processed_profile as fx;
use fxprof_processed_profile::{CategoryColor, CategoryHandle, MarkerTiming, StringHandle};
use rustc_hash::FxHashMap;

use super::simplify::{Keep, Rounder, StackMap, simplify};
use crate::frame_label::label;
use crate::profile::*;

/// The length of a sample whose rate is unknown.
const DEFAULT_INTERVAL_NANOS: f64 = 1e6;

/// The format's weights are 32-bit, so a heavier sample is split, into at most this many.
const MAX_PARTS: u64 = 4096;

struct TextMarker {
    name: StringHandle,
    detail: StringHandle,
    category: CategoryHandle,
}

impl fx::StaticSchemaMarker for TextMarker {
    const UNIQUE_MARKER_TYPE_NAME: &'static str = "EngineEvent";
    const LOCATIONS: fx::MarkerLocations = fx::MarkerLocations::MARKER_CHART
        .union(fx::MarkerLocations::MARKER_TABLE)
        .union(fx::MarkerLocations::TIMELINE_OVERVIEW);
    const CHART_LABEL: Option<&'static str> = Some("{marker.data.detail}");
    const TABLE_LABEL: Option<&'static str> = Some("{marker.data.detail}");
    const FIELDS: &'static [fx::StaticSchemaMarkerField] = &[fx::StaticSchemaMarkerField {
        key: "detail",
        label: "Detail",
        format: fx::MarkerFieldFormat::String,
        flags: fx::MarkerFieldFlags::SEARCHABLE,
    }];

    fn name(&self, _: &mut fx::Profile) -> StringHandle {
        self.name
    }

    fn category(&self, _: &mut fx::Profile) -> CategoryHandle {
        self.category
    }

    fn string_field_value(&self, _: u32) -> StringHandle {
        self.detail
    }

    /// Never asked for, since the only field is a string.
    fn number_field_value(&self, _: u32) -> f64 {
        0.0
    }
}

type Category = (&'static str, CategoryColor);

const GC: Category = ("Garbage collector", CategoryColor::Orange);
const DEOPT: Category = ("Deoptimisation", CategoryColor::Red);
const MARK: Category = ("Marks", CategoryColor::Brown);

fn category_of(kind: FunctionKind, tier: Option<Tier>) -> Category {
    match (kind, tier) {
        (_, Some(Tier::Interpreted)) => ("Interpreted", CategoryColor::Magenta),
        (_, Some(Tier::Baseline)) => ("Baseline", CategoryColor::Blue),
        (_, Some(Tier::MidTier)) => ("Mid-tier", CategoryColor::LightGreen),
        (_, Some(Tier::Optimized)) => ("Optimized", CategoryColor::Green),
        (FunctionKind::JavaScript | FunctionKind::Wasm, _) => ("JavaScript", CategoryColor::Yellow),
        (FunctionKind::Builtin | FunctionKind::RegExp, _) => ("Built-in", CategoryColor::LightBlue),
        (FunctionKind::GarbageCollector, _) => GC,
        (FunctionKind::Compile, _) => ("Compile", CategoryColor::Purple),
        _ => ("Runtime", CategoryColor::DarkGray),
    }
}

fn timestamp(nanos: Nanos) -> fx::Timestamp {
    fx::Timestamp::from_nanos_since_reference(nanos)
}

struct Writer<'a> {
    profile: &'a Profile,
    file: fx::Profile,
    categories: FxHashMap<&'static str, CategoryHandle>,
    processes: FxHashMap<(Option<u32>, &'a str), fx::ProcessHandle>,
    threads: FxHashMap<ThreadId, fx::ThreadHandle>,
}

pub(super) fn write(profile: &Profile, title: &str, out: &mut impl Write) -> io::Result<()> {
    let meta = &profile.meta;
    // The viewer takes a weight for a number of intervals, so times are written in microseconds.
    let (interval, scale) = match meta.unit {
        Unit::Nanoseconds => (1e3, 1e-3),
        _ => (meta.interval.unwrap_or(DEFAULT_INTERVAL_NANOS), 1.0),
    };
    let started = Duration::from_nanos(meta.started.unwrap_or(0));
    let mut writer = Writer {
        profile,
        file: fx::Profile::new(
            title,
            fx::ReferenceTimestamp::from_duration_since_unix_epoch(started),
            fx::SamplingInterval::from_nanos((interval as u64).max(1)),
        ),
        categories: FxHashMap::default(),
        processes: FxHashMap::default(),
        threads: FxHashMap::default(),
    };
    writer.file.set_symbolicated(true);
    writer.add_samples(interval, scale)?;
    writer.add_markers();
    Ok(serde_json::to_writer(out, &writer.file)?)
}

impl Writer<'_> {
    fn category(&mut self, (name, color): Category) -> CategoryHandle {
        let entry = self.categories.entry(name);
        *entry.or_insert_with(|| self.file.add_category(name, color))
    }

    /// Threads are added as they are first used, so that those filtered out leave no trace.
    fn thread(&mut self, id: ThreadId) -> fx::ThreadHandle {
        *self.threads.entry(id).or_insert_with(|| {
            let thread = &self.profile.threads[id];
            let pid = thread.pid.unwrap_or(0);
            let mut is_main = false;
            let entry = self.processes.entry((thread.pid, &thread.process));
            let process = *entry.or_insert_with(|| {
                is_main = true;
                self.file.add_process(&thread.label(), pid, timestamp(0))
            });
            let tid = thread.tid.unwrap_or(pid);
            let handle = self.file.add_thread(process, tid, timestamp(0), is_main);
            self.file.set_thread_name(handle, &thread.label());
            self.file.set_thread_show_markers_in_timeline(handle, true);
            self.file.add_initial_visible_thread(handle);
            if self.profile.meta.unit == Unit::Bytes {
                let bytes = fx::WeightType::Bytes;
                self.file.set_thread_samples_weight_type(handle, bytes);
            }
            handle
        })
    }

    fn add_samples(&mut self, interval: f64, scale: f64) -> io::Result<()> {
        let keep = Keep {
            tiers: true,
            ..Keep::default()
        };
        let profile = &simplify(self.profile, keep);
        let frames = profile.frames.values().map(|frame| {
            let kind = profile.functions[frame.function].kind;
            let name = self.file.intern_string(&label(profile, frame.function));
            fx::FrameInfo {
                frame: fx::Frame::Label(name),
                category_pair: self.category(category_of(kind, frame.tier)).into(),
                flags: match kind {
                    FunctionKind::JavaScript | FunctionKind::Wasm => fx::FrameFlags::IS_JS,
                    FunctionKind::Native => fx::FrameFlags::empty(),
                    _ => fx::FrameFlags::IS_RELEVANT_FOR_JS,
                },
            }
        });
        let frames: Table<FrameId, fx::FrameInfo> = frames.collect();

        let mut stacks = StackMap::default();
        let mut rounder = Rounder::default();
        // Samples without times are laid end to end.
        let mut ends: Table<ThreadId, Nanos> = Table::filled(profile.threads.len(), 0);
        for sample in &profile.samples {
            let thread = self.thread(sample.thread);
            let file = &mut self.file;
            let stack = stacks.get(profile, sample.thread, sample.stack, |parent, frame| {
                let frame = file.intern_frame(thread, frames[frame].clone());
                file.intern_stack(thread, parent, frame)
            });
            let mut left = rounder.round(sample.weight * scale);
            if left / MAX_PARTS > i32::MAX as u64 {
                let cause = format!("a weight of {} is too large for this format", sample.weight);
                return Err(io::Error::other(cause));
            }
            while left > 0 {
                let weight = i32::try_from(left).unwrap_or(i32::MAX);
                left -= weight as u64;
                let end = &mut ends[sample.thread];
                let time = if profile.meta.timed {
                    sample.time
                } else {
                    *end
                };
                let length = profile.nanos(1.0).map_or(1.0, |_| f64::from(weight)) * interval;
                *end = end.saturating_add(length as Nanos);
                let cpu = fx::CpuDelta::from_nanos(length as u64);
                file.add_sample(thread, timestamp(time), Some(stack), cpu, weight);
            }
        }
        Ok(())
    }

    fn add_markers(&mut self) {
        let profile = self.profile;
        let timing = |start: Nanos, duration: Option<Nanos>| match duration {
            Some(duration) => {
                MarkerTiming::Interval(timestamp(start), timestamp(start.saturating_add(duration)))
            }
            None => MarkerTiming::Instant(timestamp(start)),
        };
        for deopt in profile.deopts.iter().flatten() {
            let detail = format!(
                "{} {}: {} ({})",
                profile.functions[deopt.site.function].name,
                profile.location(deopt.site).unwrap_or_default(),
                deopt.reason,
                deopt.kind.label()
            );
            let timing = timing(deopt.time, None);
            self.marker(deopt.thread, DEOPT, "Deopt", &detail, timing);
        }
        for pause in profile.gc.iter().flatten() {
            let timing = timing(pause.start, Some(pause.duration));
            self.marker(pause.thread, GC, "GC", pause.kind.label(), timing);
        }
        for mark in profile.marks.iter().flatten() {
            let name = match mark.kind {
                MarkKind::User => "Mark",
                MarkKind::Stall => "Stall",
            };
            let timing = timing(mark.start, mark.duration);
            self.marker(mark.thread, MARK, name, &mark.name, timing);
        }
    }

    fn marker(
        &mut self,
        thread: ThreadId,
        category: Category,
        name: &str,
        detail: &str,
        timing: MarkerTiming,
    ) {
        let marker = TextMarker {
            name: self.file.intern_string(name),
            detail: self.file.intern_string(detail),
            category: self.category(category),
        };
        let thread = self.thread(thread);
        self.file.add_marker(thread, timing, marker);
    }
}
