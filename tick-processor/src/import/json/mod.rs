//! Reads a JSON file in one pass, and tells its format from the fields that it turns out to have.

pub(super) mod comments;
mod final_lists;
pub(super) mod values;

use std::fmt;
use std::io::{BufReader, Cursor, Read};

use serde::Deserializer as _;
use serde::de::{Error as _, MapAccess, SeqAccess, Visitor};
use serde_json::de::{IoRead, SliceRead};
use serde_json::error::Category;

use super::ImportError;
use super::bytes::HEAD_BYTES;
use super::call_nodes::{CallNodes, NodeList, TreeNode};
use super::cpuprofile::{self, Timeline};
use super::speedscope::Speedscope;
use super::target::Target;
use super::trace::{StackSample, Trace};
use comments::Uncommented;
use final_lists::FinalLists;
use values::{Array, Elements, Fields, Loose, Object};

/// How many envelopes a profile may be in, as in the inspector's `{"result": {"profile": …}}`.
const MAX_ENVELOPES: u8 = 2;

/// serde reads from memory several times faster than from a stream, so a file up to this size is
/// held whole while it is parsed.
const HELD_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    /// A `.cpuprofile` or a `.heapprofile`.
    V8,
    Trace,
    Speedscope,
    /// A format that is known, but not read.
    Other(&'static str),
}

struct Document<'a> {
    target: &'a mut Target,
    format: Option<Format>,
    envelopes: u8,
    nodes: CallNodes,
    timeline: Timeline,
    trace: Trace,
    speedscope: Speedscope,
}

pub(super) fn read(reader: &mut dyn Read, target: &mut Target) -> Result<(), ImportError> {
    let mut document = Document {
        target,
        format: None,
        envelopes: 0,
        nodes: CallNodes::default(),
        timeline: Timeline::default(),
        trace: Trace::default(),
        speedscope: Speedscope::default(),
    };
    let mut reader = Uncommented::new(reader);
    let mut held = Vec::new();
    let is_whole = ((&mut reader).take(HELD_BYTES).read_to_end(&mut held)? as u64) < HELD_BYTES;
    if is_whole && let Some(lists) = FinalLists::split_off(&mut held) {
        document.timeline = Timeline::whole(lists.samples, lists.deltas);
    }
    let outcome = if is_whole && !has_nested_tree(&held) {
        let outcome = document.parse(SliceRead::new(&held));
        drop(held);
        outcome
    } else {
        let whole = BufReader::with_capacity(HEAD_BYTES, Cursor::new(held).chain(reader));
        document.parse(IoRead::new(whole))
    };

    if let Some(Format::Other(what)) = document.format {
        return Err(ImportError::NotAProfile(format!("it is {what}")));
    }
    let cut_at = match outcome {
        Ok(()) => None,
        Err(error) if error.classify() == Category::Io => {
            return Err(ImportError::Io(error.into()));
        }
        Err(error) => {
            let place = format!("line {}, column {}", error.line(), error.column());
            if !error.is_eof() && document.format.is_none() {
                return Err(match error.is_data() {
                    true => unknown_json(),
                    false => ImportError::NotAProfile(format!("it is not valid JSON ({error})")),
                });
            }
            if !error.is_eof() {
                let message = error.to_string();
                let cause = message.rsplit_once(" at line ").map(|(cause, _)| cause);
                return Err(ImportError::invalid(place, cause.unwrap_or(&message)));
            }
            Some(place)
        }
    };
    document.finish(cut_at)
}

/// After an error in memory, serde counts lines from the start at each level on the way out, which
/// for a deep tree is quadratic. On a stream it counts as it goes.
fn has_nested_tree(json: &[u8]) -> bool {
    const KEY: &[u8] = b"\"head\"";
    memchr::memmem::find_iter(json, KEY)
        .any(|at| json[at + KEY.len()..].trim_ascii_start().starts_with(b":"))
}

fn unknown_json() -> ImportError {
    let cause = "it is JSON, without `nodes`, `head`, `traceEvents` or `profiles`";
    ImportError::NotAProfile(cause.to_owned())
}

impl Document<'_> {
    fn parse<'de>(&mut self, source: impl serde_json::de::Read<'de>) -> serde_json::Result<()> {
        let mut json = serde_json::Deserializer::new(source);
        // Only a tree of nodes nests without bound, and it has its own limit.
        json.disable_recursion_limit();
        json.deserialize_any(self)?;
        json.end()
    }

    fn finish(self, cut_at: Option<String>) -> Result<(), ImportError> {
        let target = self.target;
        let count = |target: &Target| {
            let profile = &target.builder.profile;
            profile.samples.len() + profile.waiting.len()
        };
        let before = count(target);
        let is_cut = cut_at.is_some();
        match self.format {
            Some(Format::V8) => cpuprofile::finish(self.nodes, self.timeline, is_cut, target)?,
            Some(Format::Trace) => self.trace.finish(target)?,
            Some(Format::Speedscope) => self.speedscope.finish(is_cut, target)?,
            _ if is_cut => {}
            _ => return Err(unknown_json()),
        }
        match cut_at {
            Some(place) if count(target) == before => {
                let cause = "the file is cut off before its first whole sample";
                return Err(ImportError::invalid(place, cause));
            }
            Some(_) => target.note_cut_off(),
            None => {}
        }
        Ok(())
    }
}

impl<'de> Visitor<'de> for &mut Document<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<(), A::Error> {
        Object(self).visit_map(map)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<(), A::Error> {
        self.format = Some(Format::Trace);
        Array(&mut self.trace.events(self.target)).visit_seq(seq)
    }
}

impl Fields for Document<'_> {
    fn field<'de, A: MapAccess<'de>>(&mut self, key: &str, map: &mut A) -> Result<(), A::Error> {
        let format = match key {
            "nodes" | "head" => Some(Format::V8),
            "traceEvents" | "stackFrames" => Some(Format::Trace),
            "profiles" => Some(Format::Speedscope),
            "snapshot" => Some(Format::Other("a heap snapshot, which holds no samples")),
            "libs" | "threads" => Some(Format::Other("in the Firefox Profiler's format")),
            _ => None,
        };
        self.format = self.format.or(format);
        if let Some(Format::Other(what)) = self.format {
            return Err(A::Error::custom(what));
        }
        let (nodes, target) = (&mut self.nodes, &mut *self.target);
        match key {
            "nodes" => map.next_value_seed(Array(&mut NodeList { nodes, target })),
            "head" => {
                self.timeline.is_legacy = true;
                map.next_value_seed(TreeNode::root(nodes, target))
            }
            "samples" => {
                let outcome = map.next_value_seed(Array(&mut Samples(self)));
                self.timeline.end_samples(outcome)
            }
            "traceEvents" => map.next_value_seed(Array(&mut self.trace.events(target))),
            "stackFrames" => map.next_value_seed(Object(&mut self.trace.stack_frames)),
            "shared" | "profiles" => self.speedscope.field(key, map),
            "profile" | "result" if self.format.is_none() && self.envelopes < MAX_ENVELOPES => {
                self.envelopes += 1;
                map.next_value_seed(Object(self))
            }
            _ => self.timeline.field(key, map),
        }
    }
}

/// `samples` holds node ids in a `.cpuprofile`, and objects in a trace or a `.heapprofile`.
struct Samples<'a, 'b>(&'a mut Document<'b>);

impl Elements for Samples<'_, '_> {
    fn element<'de, A: SeqAccess<'de>>(&mut self, seq: &mut A) -> Result<Option<()>, A::Error> {
        match seq.next_element::<Loose<Box<StackSample>>>()? {
            None => return Ok(None),
            Some(Loose::Object(sample)) => self.0.trace.add_stack_sample(*sample),
            Some(other) => {
                let id = other.number();
                let id = id.ok_or_else(|| A::Error::custom("a sample is not a node's id"))?;
                self.0.timeline.samples.push(id as i64);
            }
        }
        Ok(Some(()))
    }
}
