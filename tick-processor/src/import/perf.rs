//! The text that `perf script` prints: a header line for each sample, then its frames, innermost
//! first.
//!
//! ```text
//! node 4012/4012 [001] 435.468160:    2000000 cpu-clock:ppp:
//!     7f9d9928 JS:*parse /app/parser.js:12:3+0x6f (/tmp/perf-4012.map)
//! ```

use std::io::BufRead;

use rustc_hash::FxHashMap;

use super::ImportError;
use super::limits::MAX_DEPTH;
use super::lines::{Line, Skipped, for_each_line, is_blank_or_comment};
use super::measure::{Measure, Start};
use super::target::Target;
use crate::frame_label::split_brackets;
use crate::profile::*;

const UNKNOWN: &str = "[unknown]";

/// The first line of a sample. `perf script -F` can leave out any of its fields.
#[derive(Default)]
struct Header<'a> {
    command: &'a str,
    pid: Option<u32>,
    tid: Option<u32>,
    seconds: Option<f64>,
    period: Option<f64>,
    event: &'a str,
    /// Without call graphs, the sample's only frame.
    rest: &'a str,
}

pub(super) fn is_header(line: &str) -> bool {
    parse_header(line).is_some()
}

pub(super) fn is_frame(line: &str) -> bool {
    after_address(line).is_some()
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_once([' ', '\t']).unwrap_or((text, ""))
}

fn last_word(text: &str) -> (&str, &str) {
    let text = text.trim_end();
    text.rsplit_once([' ', '\t']).unwrap_or(("", text))
}

fn parse_header(line: &str) -> Option<Header<'_>> {
    if line.starts_with('\t') {
        return None;
    }
    // A command may hold spaces, digits and colons, so the fields are found from the first word
    // that ends in a colon, which is the time or else the event.
    let end = line.find(": ").or(line.strip_suffix(':').map(str::len))?;
    let (mut before, word) = last_word(&line[..end]);
    let mut header = Header {
        rest: &line[end + 1..],
        ..Header::default()
    };
    header.seconds = Some(word)
        .filter(|word| word.contains('.'))
        .and_then(|word| word.parse().ok())
        .filter(|seconds: &f64| seconds.is_finite());
    if header.seconds.is_none() {
        header.event = word;
    } else {
        let (word, rest) = first_word(header.rest);
        header.period = word.parse::<u64>().ok().map(|period| period as f64);
        let (word, rest) = header.period.map_or((word, rest), |_| first_word(rest));
        if let Some(event) = word.strip_suffix(':') {
            (header.event, header.rest) = (event, rest);
        }
    }

    let (rest, word) = last_word(before);
    if word.starts_with('[') && word.trim_matches(['[', ']']).parse::<u32>().is_ok() {
        before = rest;
    }
    let (rest, word) = last_word(before);
    let (pid, tid) = word.split_once('/').unwrap_or(("", word));
    // The kernel's own tasks can have an id of -1.
    if let Ok(tid) = tid.parse::<i32>() {
        (header.pid, header.tid, before) = (pid.parse().ok(), u32::try_from(tid).ok(), rest);
    }
    header.command = before.trim();
    let has_ids = header.tid.is_some() && !header.command.is_empty();
    let has_event = header.event.starts_with(char::is_alphabetic);
    let is_header = match header.seconds {
        Some(_) => has_ids || has_event,
        None => has_ids && has_event && header.rest.trim().is_empty(),
    };
    is_header.then_some(header)
}

/// An event's name without its modifiers, or the kind of core that counted it.
fn bare_event(event: &str) -> &str {
    let is_modifiers = |text: &str| text.chars().all(|c| "ukhIGHpPSDWe".contains(c));
    let event = match event.rsplit_once(':') {
        Some((name, modifiers)) if is_modifiers(modifiers) => name,
        _ => event,
    };
    match event.split_once('/') {
        Some(("cpu_core" | "cpu_atom", rest)) => rest.split([':', '/']).next().unwrap_or(rest),
        _ => event,
    }
}

/// What follows the address on a frame's line.
fn after_address(line: &str) -> Option<&str> {
    let (address, rest) = first_word(line);
    u64::from_str_radix(address, 16).ok().map(|_| rest.trim())
}

pub(super) fn read(reader: impl BufRead, target: &mut Target) -> Result<(), ImportError> {
    let mut script = PerfScript {
        target,
        frames: FxHashMap::default(),
        threads: FxHashMap::default(),
        first: None,
        current: None,
        stack: Vec::new(),
        other_events: 0,
        skipped: Skipped::default(),
    };
    for_each_line(reader, |line| script.line(line))?;
    script.finish();
    Ok(())
}

struct PerfScript<'a> {
    target: &'a mut Target,
    frames: FxHashMap<String, FrameId>,
    threads: FxHashMap<(String, Option<u32>, Option<u32>), ThreadId>,
    /// The first sample's event, and how it was measured. Other events count other things.
    first: Option<(String, Measure)>,
    /// The sample being read, unless it is of another event.
    current: Option<(ThreadId, Nanos)>,
    stack: Vec<FrameId>,
    other_events: u64,
    skipped: Skipped,
}

impl PerfScript<'_> {
    fn line(&mut self, line: Line<'_>) -> Result<(), ImportError> {
        if is_blank_or_comment(line.text) {
            return Ok(());
        }
        let header = parse_header(line.text);
        let frame = after_address(header.as_ref().map_or(line.text, |header| header.rest));
        if !line.is_ended && !line.text.trim_end().ends_with(')') {
            self.target.note_cut_off();
            return Ok(());
        }
        match &header {
            Some(header) => self.begin_sample(header),
            None if frame.is_none() => self.skipped.add(line),
            None => {}
        }
        // After a tracepoint's name come its arguments, which can look like an address.
        let is_frame = |text: &&str| header.is_none() || text.ends_with(')');
        if let Some(text) = frame.filter(is_frame).filter(|_| self.current.is_some()) {
            if self.stack.len() >= MAX_DEPTH {
                return Err(ImportError::too_deep(line.place()));
            }
            let frame = self.frame(text);
            self.stack.push(frame);
        }
        Ok(())
    }

    fn begin_sample(&mut self, header: &Header<'_>) {
        self.end_sample();
        if header.event.is_empty() && header.rest.trim_start().starts_with("PERF_RECORD_") {
            return;
        }
        let event = bare_event(header.event);
        let nanos = header.seconds.map(|seconds| (seconds * 1e9).round());
        let (first_event, measure) = self.first.get_or_insert_with(|| {
            let is_clock = matches!(event, "cpu-clock" | "task-clock");
            let measure = Measure {
                interval: header.period.filter(|&period| is_clock && period > 0.0),
                start: nanos.map_or(Start::Untimed, Start::At),
                ..Measure::of(Unit::Samples)
            };
            (event.to_owned(), measure)
        });
        if first_event != event {
            self.other_events += 1;
            return;
        }
        let key = (header.command.to_owned(), header.pid, header.tid);
        let thread = *self.threads.entry(key).or_insert_with(|| {
            let is_main = header.pid.is_none() || header.pid == header.tid;
            let name = header.tid.filter(|_| !is_main);
            let thread = Thread {
                name: name.map(|tid| format!("thread {tid}")).unwrap_or_default(),
                process: header.command.to_owned(),
                pid: header.pid.or(header.tid),
                tid: header.tid,
            };
            self.target.thread(thread, *measure)
        });
        let time = nanos.unwrap_or(0.0) - measure.start.reading().unwrap_or(0.0);
        self.current = Some((thread, time as Nanos));
    }

    fn end_sample(&mut self) {
        if let Some((thread, time)) = self.current.take() {
            let stack = self.target.builder.stack_of(self.stack.drain(..).rev());
            let stack = stack.unwrap_or_else(|| self.target.lone_stack(Function::UNRESOLVED));
            self.target.sample(thread, stack, time, 1.0);
        }
    }

    /// The frame for `symbol+0xOFFSET (library)`.
    fn frame(&mut self, text: &str) -> FrameId {
        if let Some(&frame) = self.frames.get(text) {
            return frame;
        }
        let (symbol, library) = split_brackets(text)
            .filter(|(symbol, _)| symbol.is_empty() || symbol.ends_with(' '))
            .map_or((text, ""), |(symbol, library)| (symbol.trim_end(), library));
        let symbol = match symbol.rsplit_once("+0x") {
            Some((name, offset)) if u64::from_str_radix(offset, 16).is_ok() => name,
            _ => symbol,
        };
        let frame = self.target.v8_frame(symbol).unwrap_or_else(|| {
            let inlined = library == "inlined";
            let symbol = Some(symbol).filter(|&symbol| !symbol.is_empty() && symbol != UNKNOWN);
            // A perf map lists generated code; it is no library, and differs for each process.
            let is_library = !inlined && library != UNKNOWN && !library.ends_with(".map");
            let library = if is_library { library } else { "" };
            let frame = self.target.native_frame(symbol, library);
            self.target.builder.frame(Frame { inlined, ..frame })
        });
        self.frames.insert(text.to_owned(), frame);
        frame
    }

    fn finish(mut self) {
        self.end_sample();
        if let Some((event, _)) = self.first.filter(|_| self.other_events > 0) {
            self.target.note(format_args!(
                "only the event {event} is shown; {} samples of other events are left out",
                self.other_events
            ));
        }
        if let Some(note) = self.skipped.note("a sample or a frame was expected") {
            self.target.note(note);
        }
    }
}
