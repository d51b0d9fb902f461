//! Chrome's trace event format.
//!
//! A trace can describe JavaScript in three ways, and the best that it has is used: V8's profile,
//! whole or in chunks; `samples` of `stackFrames`, as Hermes writes; or the spans of its events.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::{IgnoredAny, MapAccess, SeqAccess};

use super::ImportError;
use super::call_nodes::{CallNodes, ListedNode};
use super::cpuprofile::Timeline;
use super::json::values::{Elements, Fields, Loose, Text};
use super::measure::{Measure, Start};
use super::spans::{self, Span, SpanEvent};
use super::target::Target;
use crate::frame_label::parse_label;
use crate::profile::*;

define_id!(TextId);

/// An event's fields come in any order, and `args` may hold anything, so all are read loosely.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "a trace event")]
struct Event {
    name: Text,
    ph: Text,
    pid: Loose,
    tid: Loose,
    id: Loose,
    ts: Loose,
    dur: Loose,
    tdur: Loose,
    args: Loose<Args>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Args {
    name: Loose,
    data: Loose<Box<Data>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Data {
    start_time: Loose,
    cpu_profile: Option<CpuProfile>,
    time_deltas: Option<Vec<f64>>,
    lines: Loose<IgnoredAny, Vec<Loose>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CpuProfile {
    nodes: Vec<ListedNode>,
    samples: Vec<i64>,
    time_deltas: Option<Vec<f64>>,
    start_time: Option<f64>,
}

/// An element of the top-level `samples`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct StackSample {
    pid: Loose,
    tid: Loose,
    ts: Loose,
    sf: Loose,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a stack frame")]
struct StackFrame {
    name: Text,
    parent: Loose,
}

/// The top-level `stackFrames`, each with its id.
#[derive(Default)]
pub(super) struct StackFrames(Vec<(String, StackFrame)>);

impl Fields for StackFrames {
    fn field<'de, A: MapAccess<'de>>(&mut self, key: &str, map: &mut A) -> Result<(), A::Error> {
        self.0.push((key.to_owned(), map.next_value()?));
        Ok(())
    }
}

/// A process id and a thread id, which may be any text.
type ThreadKey = (TextId, TextId);

struct Chunk {
    time: f64,
    samples: Vec<i64>,
    deltas: Vec<f64>,
    lines: Vec<u32>,
}

/// One run of V8's profiler.
struct Session {
    thread: ThreadKey,
    start: Option<f64>,
    nodes: CallNodes,
    chunks: Vec<Chunk>,
}

#[derive(Default)]
pub(super) struct Trace {
    pub(super) stack_frames: StackFrames,
    texts: Table<TextId, String>,
    text_ids: Interner<TextId, String>,
    process_names: FxHashMap<TextId, String>,
    thread_names: FxHashMap<ThreadKey, String>,
    /// By process and id.
    sessions: BTreeMap<(TextId, TextId), Session>,
    spans: BTreeMap<ThreadKey, Vec<(f64, SpanEvent<TextId>)>>,
    stack_samples: BTreeMap<ThreadKey, Vec<(f64, TextId)>>,
    has_events: bool,
}

/// Reads an array of events.
pub(super) struct Events<'a>(&'a mut Trace, &'a mut Target);

impl Elements for Events<'_> {
    fn element<'de, A: SeqAccess<'de>>(&mut self, seq: &mut A) -> Result<Option<()>, A::Error> {
        let event = seq.next_element()?;
        Ok(event.map(|event| self.0.add_event(event, self.1)))
    }
}

fn gc_kind(name: &str) -> Option<GcKind> {
    match name {
        "MinorGC" => Some(GcKind::Minor),
        "MajorGC" => Some(GcKind::Major),
        _ => None,
    }
}

impl Trace {
    pub(super) fn events<'a>(&'a mut self, target: &'a mut Target) -> Events<'a> {
        Events(self, target)
    }

    fn intern(&mut self, text: String) -> TextId {
        self.text_ids.intern(&mut self.texts, text)
    }

    fn intern_id(&mut self, id: Loose) -> TextId {
        self.intern(id.text().unwrap_or_default())
    }

    pub(super) fn add_stack_sample(&mut self, sample: StackSample) {
        if let (Some(time), Some(frame)) = (sample.ts.number(), sample.sf.text()) {
            let thread = (self.intern_id(sample.pid), self.intern_id(sample.tid));
            let sample = (time, self.intern(frame));
            self.stack_samples.entry(thread).or_default().push(sample);
        }
    }

    fn add_event(&mut self, event: Event, target: &mut Target) {
        self.has_events |= !event.ph.0.is_empty();
        let thread = (self.intern_id(event.pid), self.intern_id(event.tid));
        let time = event.ts.number().unwrap_or(0.0);
        let args = event.args.object().unwrap_or_default();
        let (phase, name) = (event.ph.0.as_str(), event.name.0);
        match (phase, name.as_str()) {
            ("M", "process_name") => {
                let name = args.name.text().map(|name| (thread.0, name));
                self.process_names.extend(name);
            }
            ("M", "thread_name") => {
                let name = args.name.text().map(|name| (thread, name));
                self.thread_names.extend(name);
            }
            ("P" | "I" | "i", "Profile" | "ProfileChunk" | "CpuProfile") => {
                let id = match name.as_str() {
                    "CpuProfile" => self.intern(format!("whole {}", self.sessions.len())),
                    _ => self.intern_id(event.id),
                };
                let session = self.sessions.entry((thread.0, id)).or_insert(Session {
                    thread,
                    start: None,
                    nodes: CallNodes::default(),
                    chunks: Vec::new(),
                });
                let data = args.data.object().unwrap_or_default();
                if name == "Profile" {
                    // Chunks come from the profiler's own thread.
                    session.thread = thread;
                    session.start = data.start_time.number().or(Some(time));
                }
                session.add_chunk(time, *data, target);
            }
            ("B" | "E" | "X", _) if self.sessions.is_empty() || gc_kind(&name).is_some() => {
                let is_named = !name.is_empty();
                let name = self.intern(name);
                let duration = event.dur.number().or(event.tdur.number());
                let span = match (phase, duration) {
                    ("E", _) => SpanEvent::End(is_named.then_some(name)),
                    ("X", Some(duration)) => SpanEvent::Whole(name, duration),
                    _ => SpanEvent::Begin(name),
                };
                self.spans.entry(thread).or_default().push((time, span));
            }
            _ => {}
        }
    }

    fn thread(&self, key: ThreadKey) -> Thread {
        let (pid, tid) = (&self.texts[key.0], &self.texts[key.1]);
        let name = self.thread_names.get(&key).cloned();
        Thread {
            name: name.unwrap_or_else(|| format!("thread {tid}")),
            process: self.process_names.get(&key.0).cloned().unwrap_or_default(),
            pid: pid.parse().ok(),
            tid: tid.parse().ok(),
        }
    }

    pub(super) fn finish(mut self, target: &mut Target) -> Result<(), ImportError> {
        if !self.stack_samples.is_empty() && self.sessions.is_empty() {
            self.add_stack_samples(target)
        } else if !self.has_events {
            let cause = "it is JSON, but holds no trace events";
            Err(ImportError::NotAProfile(cause.to_owned()))
        } else if self.sessions.is_empty() {
            self.add_spans(target)
        } else {
            self.add_sessions(target)
        }
    }

    fn add_sessions(&mut self, target: &mut Target) -> Result<(), ImportError> {
        let mut threads = BTreeMap::new();
        for mut session in std::mem::take(&mut self.sessions).into_values() {
            let timeline = session.timeline();
            let mut stacks = session.nodes.resolve(target)?;
            if let Some(added) =
                timeline.add_samples(&mut stacks, self.thread(session.thread), target)?
            {
                threads.entry(session.thread).or_insert(added);
            }
        }
        for (key, (thread, measure)) in threads {
            let origin = measure.start.reading().unwrap_or(0.0);
            for span in spans::pair(self.spans.remove(&key).unwrap_or_default()) {
                let pause = gc_kind(&self.texts[span.name]).map(|kind| GcPause {
                    thread,
                    start: (span.start * 1e3 - origin) as Nanos,
                    duration: ((span.end - span.start) * 1e3) as Nanos,
                    kind,
                });
                if let Some(pause) = pause {
                    let pauses = target.builder.profile.gc.get_or_insert_default();
                    pauses.push(pause);
                }
            }
        }
        Ok(())
    }

    fn add_stack_samples(&mut self, target: &mut Target) -> Result<(), ImportError> {
        let node_id = |id: TextId| id.index() as i64 + 1;
        let mut nodes = CallNodes::default();
        for (id, frame) in std::mem::take(&mut self.stack_frames.0) {
            let function = target.function(parse_label(&frame.name.0), FunctionKind::Other);
            let parent = frame.parent.text().map(|id| node_id(self.intern(id)));
            nodes.push_function(node_id(self.intern(id)), parent, function);
        }
        let mut stacks = nodes.resolve(target)?;
        for (key, mut samples) in std::mem::take(&mut self.stack_samples) {
            samples.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut timeline = Timeline::default();
            timeline.start = samples.first().map(|&(time, _)| time);
            let mut previous = timeline.start.unwrap_or(0.0);
            for (time, frame) in samples {
                timeline.samples.push(node_id(frame));
                timeline.deltas.push(time - previous);
                previous = time;
            }
            timeline.add_samples(&mut stacks, self.thread(key), target)?;
        }
        Ok(())
    }

    fn add_spans(&mut self, target: &mut Target) -> Result<(), ImportError> {
        target
            .note("the trace has no JavaScript samples, so the durations of its events are shown");
        for (key, events) in std::mem::take(&mut self.spans) {
            let spans = spans::pair(events);
            let Some(first) = spans.first().map(|span| span.start) else {
                continue;
            };
            let measure = Measure {
                start: Start::At(first * 1e3),
                ..Measure::of(Unit::Nanoseconds)
            };
            let thread = target.thread(self.thread(key), measure);
            let nanos = |micros: f64| ((micros - first) * 1e3).round();
            let framed = spans.into_iter().map(|span| Span {
                name: target.labelled_frame(&self.texts[span.name]),
                start: nanos(span.start),
                end: nanos(span.end),
            });
            let framed: Vec<_> = framed.collect();
            spans::add_nested(framed.into_iter(), thread, target)
                .map_err(|_| ImportError::too_deep(self.thread(key).label()))?;
        }
        Ok(())
    }
}

impl Session {
    fn add_chunk(&mut self, time: f64, data: Data, target: &mut Target) {
        let profile = data.cpu_profile.unwrap_or_default();
        self.start = self.start.or(profile.start_time);
        for node in profile.nodes {
            self.nodes.push(node, target);
        }
        let lines = data.lines.array().unwrap_or_default().into_iter();
        self.chunks.push(Chunk {
            time,
            samples: profile.samples,
            deltas: data.time_deltas.or(profile.time_deltas).unwrap_or_default(),
            lines: lines.map(|l| l.number().unwrap_or(0.0) as u32).collect(),
        });
    }

    /// Joins the chunks in order of time, since each one's deltas go on from the one before.
    fn timeline(&mut self) -> Timeline {
        self.chunks.sort_by(|a, b| a.time.total_cmp(&b.time));
        let has_lines = self.chunks.iter().any(|chunk| !chunk.lines.is_empty());
        let mut timeline = Timeline::default();
        timeline.start = self.start.or(self.chunks.first().map(|chunk| chunk.time));
        for chunk in self.chunks.drain(..) {
            timeline.samples.extend(chunk.samples);
            let count = timeline.samples.len();
            timeline.deltas.extend(chunk.deltas);
            timeline.deltas.resize(count, 0.0);
            timeline.lines.extend(chunk.lines);
            timeline.lines.resize(if has_lines { count } else { 0 }, 0);
        }
        timeline
    }
}
