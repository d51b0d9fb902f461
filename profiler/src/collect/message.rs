//! What the preloads and the add-on send. Times and durations are in milliseconds.

use std::time::Duration;

use serde::Deserialize;
use tickscope_events::{CollectionKind, ElementsKind};

/// The URL of the scripts that carry an [`Envelope`] through V8's log, as a comment.
pub(super) const MESSAGE_URL: &str = "tickscope:message";

/// The time of sending, and the messages.
pub(super) type Envelope = (f64, Vec<Timed>);

/// A message and when it happened, on the preload's clock. The add-on writes one a line.
pub(super) type Timed = (f64, Message);

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Message {
    Hello(Hello),
    Note(String),
    Mark {
        name: String,
        duration: Option<f64>,
    },
    Stall {
        duration: f64,
    },
    Collection {
        kind: CollectionKind,
        duration: f64,
        before: u64,
        after: u64,
        committed: u64,
    },
    /// The heap as the thread exits.
    Size {
        used: u64,
        committed: u64,
    },
    Heap(HeapReading),
    /// From here until `Finished`, the thread works for the profiler.
    Finishing,
    Finished,
}

/// A thread's first message.
#[derive(Deserialize)]
pub(super) struct Hello {
    pub(super) engine: String,
    pub(super) command: Option<Vec<String>>,
    pub(super) parent: Option<u32>,
    pub(super) tid: Option<u32>,
    pub(super) worker: Option<u32>,
    /// The name of the add-on's file, beside the log.
    pub(super) report: Option<String>,
    /// The preload's clock is `CLOCK_MONOTONIC`.
    #[serde(default)]
    pub(super) monotonic: bool,
    pub(super) collections: bool,
    pub(super) heap: bool,
    /// The add-on watches for the recorder's word of a flood.
    #[serde(default)]
    pub(super) floods: bool,
}

/// What changed between two readings of the sampling heap profiler.
#[derive(Deserialize)]
pub(super) struct HeapReading {
    /// The caller's index, which is lower, then name, URL, line and column.
    pub(super) frames: Vec<(Option<usize>, String, String, u32, u32)>,
    /// Id, index of the frame, and bytes. Ids count up from 1 in the order of allocation.
    pub(super) samples: Vec<(u64, usize, u64)>,
    pub(super) freed: Vec<u64>,
}

pub(super) fn milliseconds(value: f64) -> Duration {
    Duration::try_from_secs_f64(value / 1e3).unwrap_or_default()
}

/// The kind of array on which `revealArrayMaps` reads this property.
pub(super) fn revealed_kind(property: &str) -> Option<ElementsKind> {
    Some(match property.strip_prefix("tickscope$")? {
        "PackedSmi" => ElementsKind::PackedSmi,
        "HoleySmi" => ElementsKind::HoleySmi,
        "PackedDouble" => ElementsKind::PackedDouble,
        "HoleyDouble" => ElementsKind::HoleyDouble,
        "Packed" => ElementsKind::Packed,
        "Holey" => ElementsKind::Holey,
        _ => return None,
    })
}
