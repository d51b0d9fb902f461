//! pprof's protocol buffer, as Go, `@datadog/pprof` and continuous profilers write it.

use std::borrow::Cow;
use std::io::Read;

use prost::Message;
use rustc_hash::FxHashMap;

use super::ImportError;
use super::limits::MAX_DEPTH;
use super::measure::Measure;
use super::target::{Target, check_weight};
use crate::frame_label::{Located, parse_label};
use crate::pprof_proto as proto;
use crate::profile::*;

/// Which of each sample's values is its weight.
struct Column {
    index: usize,
    scale: f64,
    measure: Measure,
}

pub(super) fn read(mut reader: impl Read, target: &mut Target) -> Result<(), ImportError> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    let file = proto::Profile::decode(bytes.as_slice()).map_err(|error| {
        ImportError::invalid(
            "the pprof data",
            format_args!("it is damaged or cut off ({error})"),
        )
    })?;
    drop(bytes);

    let mut column = choose_column(&file, target)?;
    column.measure.duration = Nanos::try_from(file.duration_nanos).ok().filter(|&d| d > 0);
    let locations = read_locations(&file, target)?;
    let mut threads = FxHashMap::default();
    for (index, sample) in file.sample.iter().enumerate() {
        let place = || format!("sample {}", index + 1);
        let invalid = |cause: String| ImportError::invalid(place(), cause);
        let value = sample.value.get(column.index);
        let value = *value.ok_or_else(|| invalid("it has too few values".to_owned()))?;
        let weight = check_weight(value as f64 * column.scale).map_err(invalid)?;

        let mut stack = None;
        let mut depth = 0;
        for id in sample.location_id.iter().rev() {
            let frames = locations.get(id);
            let frames = frames.ok_or_else(|| invalid(format!("there is no location {id}")))?;
            depth += frames.len();
            if depth > MAX_DEPTH {
                return Err(ImportError::too_deep(place()));
            }
            for &frame in frames {
                stack = Some(target.builder.stack(stack, frame));
            }
        }
        let stack = stack.unwrap_or_else(|| target.lone_stack(Function::UNRESOLVED));

        let is_thread = |label: &&proto::Label| {
            let key = usize::try_from(label.key).ok();
            let key = key.and_then(|key| file.string_table.get(key));
            key.is_some_and(|key| key == b"thread" || key == b"thread name")
        };
        let name = sample.label.iter().find(is_thread).map_or(0, |l| l.str);
        let thread = match threads.get(&name) {
            Some(&thread) => thread,
            None => target.named_thread(Some(&string(&file, name)?), column.measure),
        };
        threads.insert(name, thread);
        target.sample(thread, stack, 0, weight);
    }
    Ok(())
}

fn string(file: &proto::Profile, index: i64) -> Result<Cow<'_, str>, ImportError> {
    let bytes = usize::try_from(index).ok();
    let bytes = bytes.and_then(|index| file.string_table.get(index));
    let cause = || format!("it has no entry {index}, so the file is damaged or cut off");
    let bytes = bytes.ok_or_else(|| ImportError::invalid("the string table", cause()))?;
    Ok(String::from_utf8_lossy(bytes))
}

/// Picks the value that `go tool pprof` shows.
fn choose_column(file: &proto::Profile, target: &mut Target) -> Result<Column, ImportError> {
    let types = &file.sample_type;
    let is_default = |value: &proto::ValueType| {
        file.default_sample_type != 0 && value.r#type == file.default_sample_type
    };
    let index = types.iter().position(is_default);
    let index = index
        .or(types.len().checked_sub(1))
        .ok_or_else(|| ImportError::invalid("the pprof data", "it names no sample type"))?;
    let (unit, scale) = match &*string(file, types[index].unit)? {
        "nanoseconds" | "ns" => (Unit::Nanoseconds, 1.0),
        "microseconds" | "us" => (Unit::Nanoseconds, 1e3),
        "milliseconds" | "ms" => (Unit::Nanoseconds, 1e6),
        "seconds" | "s" => (Unit::Nanoseconds, 1e9),
        "bytes" => (Unit::Bytes, 1.0),
        "kilobytes" => (Unit::Bytes, 1024.0),
        _ => (Unit::Samples, 1.0),
    };

    // A time that is only the count multiplied by the period is kept as both.
    let is_count_times_period = |sample: &proto::Sample| {
        let time = sample
            .value
            .first()
            .and_then(|n| n.checked_mul(file.period));
        time == sample.value.get(index).copied()
    };
    if unit == Unit::Nanoseconds
        && index > 0
        && file.period > 0
        && file.sample.iter().all(is_count_times_period)
    {
        let measure = Measure {
            interval: Some(file.period as f64 * scale),
            ..Measure::of(Unit::Samples)
        };
        return Ok(Column {
            index: 0,
            scale: 1.0,
            measure,
        });
    }
    if types.len() > 1 {
        let name = string(file, types[index].r#type)?;
        target.note(format_args!("of its sample types, {name} is shown"));
    }
    Ok(Column {
        index,
        scale,
        measure: Measure::of(unit),
    })
}

/// The frames of each location, outermost first.
fn read_locations(
    file: &proto::Profile,
    target: &mut Target,
) -> Result<FxHashMap<u64, Vec<FrameId>>, ImportError> {
    let functions: FxHashMap<_, _> = file.function.iter().map(|f| (f.id, f)).collect();
    let libraries: FxHashMap<_, _> = file.mapping.iter().map(|m| (m.id, m.filename)).collect();
    let mut known = FxHashMap::default();
    let mut locations = FxHashMap::default();
    for location in &file.location {
        let mut frames = Vec::new();
        for line in location.line.iter().rev() {
            let id = line.function_id;
            let function = functions.get(&id).ok_or_else(|| {
                let place = format!("location {}", location.id);
                ImportError::invalid(place, format_args!("there is no function {id}"))
            })?;
            let line = u32::try_from(line.line).ok().filter(|&line| line > 0);
            let function = match known.get(&id) {
                Some(&function) => function,
                None => read_function(file, function, line, target)?,
            };
            known.insert(id, function);
            let frame = Frame {
                line,
                inlined: !frames.is_empty(),
                ..Frame::of(function)
            };
            frames.push(target.builder.frame(frame));
        }
        if frames.is_empty() {
            let library = libraries.get(&location.mapping_id).copied().unwrap_or(0);
            let frame = target.native_frame(None, &string(file, library)?);
            frames.push(target.builder.frame(frame));
        }
        locations.insert(location.id, frames);
    }
    Ok(locations)
}

fn read_function(
    file: &proto::Profile,
    function: &proto::Function,
    first_line: Option<u32>,
    target: &mut Target,
) -> Result<FunctionId, ImportError> {
    let name = match function.name {
        0 => string(file, function.system_name)?,
        name => string(file, name)?,
    };
    let path = string(file, function.filename)?;
    let mut located = parse_label(&name);
    if located.path != path && !path.is_empty() {
        let start = u32::try_from(function.start_line).ok().filter(|&l| l > 0);
        // Node's profilers give no start line, and only the line tells nameless functions apart.
        let is_nameless = name.is_empty() || name == Function::ANONYMOUS;
        located = Located {
            name: &name,
            path: &path,
            line: start.or(first_line.filter(|_| is_nameless)),
            column: None,
        };
    }
    Ok(target.function(located, FunctionKind::Other))
}
