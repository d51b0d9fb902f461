//! speedscope's format, with a sampled profile for each thread.

use std::io::{self, Write};

use serde::Serialize;

use super::simplify::{Keep, Lazy, check_spelled_size, simplify};
use crate::profile::*;
use crate::report::json::Amount;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct File<'a, Profiles> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    exporter: &'static str,
    name: &'a str,
    active_profile_index: usize,
    shared: Shared<'a>,
    profiles: Profiles,
}

#[derive(Serialize)]
struct Shared<'a> {
    frames: Vec<SharedFrame<'a>>,
}

#[derive(Serialize)]
struct SharedFrame<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    col: Option<u32>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Sampled<Weights, Samples> {
    r#type: &'static str,
    name: String,
    unit: &'static str,
    start_value: u8,
    end_value: Amount,
    /// Before the samples, so that a file that is cut off keeps the weights of those it has.
    weights: Weights,
    samples: Samples,
}

/// A thread's samples, with neighbours of the same stack joined.
type Runs = Vec<(StackId, Weight)>;

pub(super) fn write(profile: &Profile, title: &str, out: &mut impl Write) -> io::Result<()> {
    let profile = &simplify(profile, Keep::default());
    let mut threads: Table<ThreadId, Runs> = Table::filled(profile.threads.len(), Vec::new());
    for sample in &profile.samples {
        match threads[sample.thread].last_mut() {
            Some((stack, weight)) if *stack == sample.stack => *weight += sample.weight,
            _ => threads[sample.thread].push((sample.stack, sample.weight)),
        }
    }
    check_spelled_size(profile, threads.values().flatten().map(|run| run.0))?;
    let total = |runs: &Runs| runs.iter().map(|run| run.1).sum::<Weight>();
    let mut threads: Vec<_> = threads
        .iter()
        .filter(|(_, runs)| !runs.is_empty())
        .collect();
    threads.sort_by_cached_key(|(_, runs)| std::cmp::Reverse(total(runs) as u64));

    let frames = profile.functions.iter().map(|(id, function)| SharedFrame {
        name: &function.name,
        file: profile.script_of(id).map(|script| &*script.path),
        line: function.line,
        col: function.column,
    });
    let indices = |&(stack, _): &(StackId, Weight)| {
        let mut indices: Vec<_> = profile.walk(stack).map(|f| f.function.index()).collect();
        indices.reverse();
        indices
    };
    let profiles = threads.iter().map(|&(thread, runs)| Sampled {
        r#type: "sampled",
        name: profile.threads[thread].label(),
        unit: match profile.meta.unit {
            Unit::Samples => "none",
            Unit::Nanoseconds => "nanoseconds",
            Unit::Bytes => "bytes",
        },
        start_value: 0,
        end_value: Amount(total(runs)),
        weights: Lazy(move || runs.iter().map(|run| Amount(run.1))),
        samples: Lazy(move || runs.iter().map(indices)),
    });
    let file = File {
        schema: "https://www.speedscope.app/file-format-schema.json",
        exporter: concat!("tickscope@", env!("CARGO_PKG_VERSION")),
        name: title,
        active_profile_index: 0,
        shared: Shared {
            frames: frames.collect(),
        },
        profiles: profiles.collect::<Vec<_>>(),
    };
    Ok(serde_json::to_writer(out, &file)?)
}
