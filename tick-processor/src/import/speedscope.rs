//! speedscope's own format: shared frames, and a sampled or an evented profile for each thread.

use serde::Deserialize;
use serde::de::{MapAccess, SeqAccess};

use super::ImportError;
use super::error::too_deep_cause;
use super::json::values::{Array, Elements, Fields, Loose, Object, Text, skip};
use super::limits::MAX_DEPTH;
use super::measure::{Measure, Start};
use super::spans::OpenFrames;
use super::target::{Target, check_weight};
use crate::frame_label::Located;
use crate::profile::*;

#[derive(Deserialize)]
#[serde(expecting = "a frame")]
struct SharedFrame {
    #[serde(default)]
    name: Text,
    #[serde(default)]
    file: Text,
    #[serde(default)]
    line: Loose,
    #[serde(default)]
    col: Loose,
}

#[derive(Deserialize)]
enum EventKind {
    #[serde(rename = "O")]
    Open,
    #[serde(rename = "C")]
    Close,
}

#[derive(Deserialize)]
#[serde(expecting = "an event")]
struct Event {
    r#type: EventKind,
    frame: u32,
    at: f64,
}

/// Stacks laid end to end, each outermost first.
#[derive(Default)]
struct Stacks {
    frames: Vec<u32>,
    ends: Vec<usize>,
}

impl Elements for Stacks {
    fn element<'de, A: SeqAccess<'de>>(&mut self, seq: &mut A) -> Result<Option<()>, A::Error> {
        let stack = seq.next_element_seed(Array(&mut self.frames))?;
        Ok(stack.map(|()| self.ends.push(self.frames.len())))
    }
}

#[derive(Default)]
struct ThreadProfile {
    name: Text,
    unit: Text,
    start: f64,
    stacks: Stacks,
    weights: Vec<f64>,
    events: Vec<Event>,
}

impl Fields for ThreadProfile {
    fn field<'de, A: MapAccess<'de>>(&mut self, key: &str, map: &mut A) -> Result<(), A::Error> {
        match key {
            "name" => self.name = map.next_value()?,
            "unit" => self.unit = map.next_value()?,
            "startValue" => self.start = map.next_value::<Loose>()?.number().unwrap_or(0.0),
            "samples" => map.next_value_seed(Array(&mut self.stacks))?,
            "events" => map.next_value_seed(Array(&mut self.events))?,
            "weights" => {
                let outcome = map.next_value_seed(Array(&mut self.weights));
                // After a cut, the last weight may have lost digits.
                outcome.inspect_err(|_| _ = self.weights.pop())?;
            }
            _ => skip(map)?,
        }
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Speedscope {
    frames: Vec<SharedFrame>,
    profiles: Vec<ThreadProfile>,
}

impl Fields for Speedscope {
    fn field<'de, A: MapAccess<'de>>(&mut self, key: &str, map: &mut A) -> Result<(), A::Error> {
        match key {
            "shared" => map.next_value_seed(Object(&mut Shared(&mut self.frames))),
            "profiles" => map.next_value_seed(Array(self)),
            _ => skip(map),
        }
    }
}

struct Shared<'a>(&'a mut Vec<SharedFrame>);

impl Fields for Shared<'_> {
    fn field<'de, A: MapAccess<'de>>(&mut self, key: &str, map: &mut A) -> Result<(), A::Error> {
        match key {
            "frames" => map.next_value_seed(Array(self.0)),
            _ => skip(map),
        }
    }
}

impl Elements for Speedscope {
    fn element<'de, A: SeqAccess<'de>>(&mut self, seq: &mut A) -> Result<Option<()>, A::Error> {
        let mut profile = ThreadProfile::default();
        let outcome = seq.next_element_seed(Object(&mut profile));
        if !profile.events.is_empty() || !profile.stacks.ends.is_empty() {
            self.profiles.push(profile);
        }
        outcome
    }
}

impl Speedscope {
    pub(super) fn finish(self, is_cut: bool, target: &mut Target) -> Result<(), ImportError> {
        let frames = self.frames.iter().map(|frame| frame.intern(target));
        let frames: Vec<FrameId> = frames.collect();
        for (index, profile) in self.profiles.iter().enumerate() {
            let (unit, scale) = match profile.unit.0.as_str() {
                "nanoseconds" => (Unit::Nanoseconds, 1.0),
                "microseconds" => (Unit::Nanoseconds, 1e3),
                "milliseconds" => (Unit::Nanoseconds, 1e6),
                "seconds" => (Unit::Nanoseconds, 1e9),
                "bytes" => (Unit::Bytes, 1.0),
                _ => (Unit::Samples, 1.0),
            };
            let start = profile.events.first().map_or(profile.start, |e| e.at);
            let measure = Measure {
                start: match unit {
                    Unit::Nanoseconds => Start::At(start * scale),
                    _ => Start::Untimed,
                },
                ..Measure::of(unit)
            };
            let mut reader = ThreadReader {
                thread: target.named_thread(Some(&profile.name.0), measure),
                frames: &frames,
                unit,
                scale,
                is_cut,
                target,
            };
            let outcome = match profile.events.is_empty() {
                true => reader.add_samples(profile),
                false => reader.add_events(&profile.events, start),
            };
            outcome.map_err(|(part, cause)| {
                ImportError::invalid(format_args!("profile {}, {part}", index + 1), cause)
            })?;
        }
        Ok(())
    }
}

impl SharedFrame {
    fn intern(&self, target: &mut Target) -> FrameId {
        let line = self.line.number().map(|line| line as u32);
        if self.file.0.is_empty() && line.is_none() {
            return target.labelled_frame(&self.name.0);
        }
        let located = Located {
            name: &self.name.0,
            path: &self.file.0,
            line,
            column: self.col.number().map(|column| column as u32),
        };
        let function = target.function(located, FunctionKind::Other);
        target.builder.frame(Frame::of(function))
    }
}

/// The part of a profile that is wrong, and why.
type Fault = (String, String);

struct ThreadReader<'a> {
    target: &'a mut Target,
    frames: &'a [FrameId],
    thread: ThreadId,
    unit: Unit,
    scale: f64,
    is_cut: bool,
}

impl ThreadReader<'_> {
    fn frame(&self, index: u32) -> Result<FrameId, String> {
        let frame = self.frames.get(index as usize).copied();
        frame.ok_or_else(|| match self.is_cut {
            true => format!("the file is cut off before it names frame {index}"),
            false => format!("`shared.frames` has no frame {index}"),
        })
    }

    fn scaled(&self, value: f64) -> f64 {
        match self.unit {
            Unit::Nanoseconds => (value * self.scale).round(),
            _ => value,
        }
    }

    fn add_samples(&mut self, profile: &ThreadProfile) -> Result<(), Fault> {
        let (ends, weights) = (&profile.stacks.ends, &profile.weights);
        if ends.len() != weights.len() && !self.is_cut {
            let cause = format!("there are {} for {} samples", weights.len(), ends.len());
            return Err(("weights".to_owned(), cause));
        }
        let mut start = 0;
        let mut time = 0.0;
        for (index, (&end, &weight)) in ends.iter().zip(weights).enumerate() {
            let fault = |cause| (format!("sample {}", index + 1), cause);
            if end - start > MAX_DEPTH {
                return Err(fault(too_deep_cause()));
            }
            let mut stack = None;
            for &frame in &profile.stacks.frames[start..end] {
                let frame = self.frame(frame).map_err(fault)?;
                stack = Some(self.target.builder.stack(stack, frame));
            }
            let stack = stack.unwrap_or_else(|| self.target.idle_stack());
            let weight = check_weight(self.scaled(weight)).map_err(fault)?;
            self.target
                .sample(self.thread, stack, time as Nanos, weight);
            if self.unit == Unit::Nanoseconds {
                time += weight;
            }
            start = end;
        }
        Ok(())
    }

    fn add_events(&mut self, events: &[Event], start: f64) -> Result<(), Fault> {
        let mut open = OpenFrames::new(self.thread);
        let mut previous = start;
        for (index, event) in events.iter().enumerate() {
            let fault = |cause| (format!("event {}", index + 1), cause);
            let frame = self.frame(event.frame).map_err(fault)?;
            if event.at < previous {
                return Err(fault("it is earlier than the event before it".to_owned()));
            }
            previous = event.at;
            let time = check_weight(self.scaled(event.at - start)).map_err(fault)?;
            open.advance(time, self.target);
            match event.r#type {
                EventKind::Open => {
                    let opened = open.open(frame, self.target);
                    opened.map_err(|_| fault(too_deep_cause()))?;
                }
                EventKind::Close if open.innermost(self.target) == Some(frame) => open.close(),
                EventKind::Close => {
                    let frame = event.frame;
                    let cause = format!("it closes frame {frame}, which is not the innermost");
                    return Err(fault(cause));
                }
            }
        }
        if open.innermost(self.target).is_some() && !self.is_cut {
            return Err(("last event".to_owned(), "frames are still open".to_owned()));
        }
        Ok(())
    }
}
