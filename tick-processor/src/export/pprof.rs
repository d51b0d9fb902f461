//! pprof's gzipped protocol buffer, for `go tool pprof` and continuous profilers.

use std::collections::BTreeMap;
use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use prost::Message;
use rustc_hash::FxHashMap;

use super::simplify::{Rounder, check_spelled_size};
use crate::frame_label::label;
use crate::pprof_proto as proto;
use crate::profile::*;

/// The only mapping. It says that every location has its function, so pprof seeks no binary.
const MAPPING_ID: u64 = 1;

/// How many samples are encoded at a time. Messages that follow each other merge when read.
const BATCH: usize = 256;

define_id!(StringId);

#[derive(Default)]
struct Strings {
    table: Table<StringId, Vec<u8>>,
    ids: Interner<StringId, Vec<u8>>,
}

impl Strings {
    fn index(&mut self, text: &str) -> i64 {
        self.ids.intern(&mut self.table, text.into()).index() as i64
    }

    fn value_type(&mut self, name: &str, unit: &str) -> proto::ValueType {
        proto::ValueType {
            r#type: self.index(name),
            unit: self.index(unit),
        }
    }
}

/// pprof's ids start at 1.
fn proto_id(id: impl Id) -> u64 {
    id.index() as u64 + 1
}

pub(super) fn write(profile: &Profile, out: &mut impl Write) -> io::Result<()> {
    let mut weights: BTreeMap<(ThreadId, StackId), Weight> = BTreeMap::new();
    for sample in &profile.samples {
        *weights.entry((sample.thread, sample.stack)).or_default() += sample.weight;
    }
    check_spelled_size(profile, weights.keys().map(|&(_, stack)| stack))?;

    let mut strings = Strings::default();
    strings.index("");
    let mut head = describe(profile, &mut strings);
    add_code(profile, &weights, &mut head, &mut strings);
    let key = strings.index("thread");
    let thread_names: Table<ThreadId, i64> = (profile.threads.values())
        .map(|thread| strings.index(&thread.label()))
        .collect();
    head.string_table = strings.table.values_mut().map(std::mem::take).collect();
    let mut gzip = GzEncoder::new(out, Compression::default());
    gzip.write_all(&head.encode_to_vec())?;

    let mut rounder = Rounder::default();
    let mut samples = weights.into_iter().map(|((thread, stack), weight)| {
        let value = i64::try_from(rounder.round(weight)).unwrap_or(i64::MAX);
        let time = (head.period > 0).then(|| value.saturating_mul(head.period));
        let stacks = std::iter::successors(Some(stack), |&id| profile.stacks[id].parent);
        proto::Sample {
            location_id: stacks
                .map(|id| proto_id(profile.stacks[id].frame))
                .collect(),
            value: std::iter::once(value).chain(time).collect(),
            label: vec![proto::Label {
                key,
                str: thread_names[thread],
            }],
        }
    });
    loop {
        let batch = proto::Profile {
            sample: samples.by_ref().take(BATCH).collect(),
            ..proto::Profile::default()
        };
        if batch.sample.is_empty() {
            return gzip.finish().map(drop);
        }
        gzip.write_all(&batch.encode_to_vec())?;
    }
}

/// What the values mean. Counts at a known rate are given as time as well.
fn describe(profile: &Profile, strings: &mut Strings) -> proto::Profile {
    let meta = &profile.meta;
    let mut head = proto::Profile {
        sample_type: vec![match meta.unit {
            Unit::Samples => strings.value_type("samples", "count"),
            Unit::Nanoseconds => strings.value_type("cpu", "nanoseconds"),
            Unit::Bytes => strings.value_type("space", "bytes"),
        }],
        duration_nanos: meta.duration.and_then(|d| d.try_into().ok()).unwrap_or(0),
        comment: meta.engine.iter().map(|text| strings.index(text)).collect(),
        ..proto::Profile::default()
    };
    if let (Unit::Samples, Some(interval)) = (meta.unit, meta.interval) {
        let time = strings.value_type("cpu", "nanoseconds");
        head.sample_type.push(time);
        head.period_type = Some(time);
        head.period = (interval.round() as i64).max(1);
    }
    head
}

/// Adds a location for each frame that the samples use, and its function.
fn add_code(
    profile: &Profile,
    weights: &BTreeMap<(ThreadId, StackId), Weight>,
    head: &mut proto::Profile,
    strings: &mut Strings,
) {
    let mut stacks: Table<StackId, bool> = Table::filled(profile.stacks.len(), false);
    let mut frames: Table<FrameId, bool> = Table::filled(profile.frames.len(), false);
    let mut functions: Table<FunctionId, bool> = Table::filled(profile.functions.len(), false);
    for &(_, stack) in weights.keys() {
        stacks[stack] = true;
    }
    for (id, stack) in profile.stacks.iter().rev() {
        frames[stack.frame] |= stacks[id];
        if let Some(parent) = stack.parent {
            stacks[parent] |= stacks[id];
        }
    }
    for (id, frame) in profile.frames.iter().filter(|&(id, _)| frames[id]) {
        functions[frame.function] = true;
        let line = frame.line.or(profile.functions[frame.function].line);
        head.location.push(proto::Location {
            id: proto_id(id),
            mapping_id: MAPPING_ID,
            address: 0,
            line: vec![proto::Line {
                function_id: proto_id(frame.function),
                line: line.map_or(0, i64::from),
            }],
        });
    }

    // pprof adds up functions by name, so those that share one get their location in it.
    let used = || profile.functions.iter().filter(|&(id, _)| functions[id]);
    let mut namesakes: FxHashMap<&str, u32> = FxHashMap::default();
    for (_, function) in used() {
        *namesakes.entry(&function.name).or_default() += 1;
    }
    for (id, function) in used() {
        let name = match namesakes[&*function.name] {
            1 => strings.index(&function.name),
            _ => strings.index(&label(profile, id)),
        };
        head.function.push(proto::Function {
            id: proto_id(id),
            name,
            // With a system name, pprof would try to demangle it, and drop what is in brackets.
            system_name: 0,
            filename: strings.index(profile.script_of(id).map_or("", |script| &script.path)),
            start_line: function.line.map_or(0, i64::from),
        });
    }
    head.mapping.push(proto::Mapping {
        id: MAPPING_ID,
        filename: 0,
        has_functions: true,
    });
}
