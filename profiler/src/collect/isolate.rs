//! One isolate's log, and the messages of its preload and add-on.

use std::ffi::OsString;
use std::ops::Range;
use std::path::Path;
use std::time::Duration;
use std::{fs, io, mem};

use tickscope_events::{
    CodeCreated, CodeKind, Collection, CpuTime, Event, FunctionId, HeapSize, Lost, Mark, ScriptId,
    ShapeDescribed, Stall, Thread, Time, VmState,
};

use super::heap::HeapSamples;
use super::identity::{Identity, LogName};
use super::message::{self, Envelope, MESSAGE_URL, Message, Timed, milliseconds};
use super::tail::Tail;
use crate::launch::is_preload;
use crate::process;
use crate::recorder::Clock;
use crate::v8_log::Parser;

/// The URL under which the preload is recorded, so that it never counts as the user's code.
const PRELOAD_URL: &str = "tickscope:preload";

/// Deno loads a CommonJS file through a module that it makes up, and gives it the file's URL.
const DENO_FACADE_START: &str = "import { createRequire as __internalCreateRequire";
const DENO_FACADE_URL: &str = "deno:commonjs";

/// Some of an isolate's events, in order, on the recording's clock.
pub(crate) struct Batch<'a> {
    /// Tells the isolate from all others of the run.
    pub(crate) key: usize,
    pub(crate) thread: &'a Thread,
    /// When its log began.
    pub(crate) origin: Time,
    pub(crate) events: Vec<(Time, Event)>,
    /// Its process has an add-on that heeds [`Floods`](super::floods::Floods).
    pub(crate) can_thin_events: bool,
    /// No batch follows.
    pub(crate) last: bool,
}

pub(super) struct Isolate {
    key: usize,
    log: Tail,
    parser: Parser,
    /// What the add-on has written since its last whole line.
    report_bytes: Vec<u8>,
    translator: Translator,
    ended: bool,
}

/// Puts the log's events on the recording's clock, and unwraps the messages among them.
struct Translator {
    clock: Clock,
    origin: Time,
    identity: Identity,
    /// The name of the add-on's file, until it is opened as `report`.
    report_name: Option<String>,
    report: Option<Tail>,
    can_thin_events: bool,
    /// The recording's clock less the preload's, in nanoseconds.
    preload_offset: Option<i128>,
    /// The script and function that carried the latest messages.
    carrier: (Option<ScriptId>, Option<FunctionId>),
    own_work: Range<Time>,
    heap: HeapSamples,
    events: Vec<(Time, Event)>,
}

impl Isolate {
    pub(super) fn open(
        key: usize,
        path: &Path,
        name: &LogName,
        worker_number: Option<u32>,
        clock: Clock,
    ) -> io::Result<Self> {
        Ok(Self {
            key,
            log: Tail::open(path)?,
            parser: Parser::default(),
            report_bytes: Vec::new(),
            translator: Translator {
                clock,
                origin: clock.at_wall_clock(name.opened_at),
                identity: Identity::new(name.pid, worker_number),
                report_name: None,
                report: None,
                can_thin_events: false,
                preload_offset: None,
                carrier: (None, None),
                own_work: Range::default(),
                heap: HeapSamples::default(),
                events: Vec::new(),
            },
            ended: false,
        })
    }

    pub(super) fn pid(&self) -> u32 {
        self.translator.identity.thread.pid
    }

    pub(super) fn worker_number(&self) -> u32 {
        self.translator.identity.worker_number
    }

    pub(super) fn is_worker_of(&self, main: &Self) -> bool {
        self.worker_number() > 0 && main.worker_number() == 0 && self.pid() == main.pid()
    }

    pub(super) fn inherit_from(&mut self, main: &Self) {
        self.translator
            .identity
            .learn_from_main(&main.translator.identity);
    }

    pub(super) fn has_ended(&self) -> bool {
        self.ended
    }

    /// Passes on all that had been written when the call began.
    pub(super) fn read(&mut self, last: bool, each: &mut dyn FnMut(Batch)) {
        let Thread { pid, tid, .. } = self.translator.identity.thread;
        // Asked first, so that nothing can be written after the last read.
        self.ended = last
            || !process::exists(pid)
            || tid.is_some_and(|tid| tid != pid && !process::has_thread(pid, tid));
        let now = self.translator.clock.now();
        let cpu_time = tid.and_then(|tid| process::cpu_time(pid, tid));
        let mut backlog = self.log.backlog();
        let was_active = backlog > 0;
        let mut bytes = Vec::new();
        while backlog > 0 {
            bytes.clear();
            self.log.read(&mut backlog, &mut bytes);
            let translator = &mut self.translator;
            self.parser
                .feed(&bytes, &mut |time, event| translator.logged(time, event));
            translator.identity.learn_from_log(self.parser.thread());
            if backlog > 0 {
                each(self.batch(false));
            }
        }
        self.read_report();
        let translator = &mut self.translator;
        if self.ended {
            self.parser
                .finish(&mut |time, event| translator.logged(time, event));
        }
        if let Some(total) = cpu_time.filter(|_| was_active) {
            translator
                .events
                .push((now, Event::CpuTime(CpuTime { total })));
        }
        if self.ended || !translator.events.is_empty() {
            each(self.batch(self.ended));
        }
    }

    /// Returns the log's name, if it is gone.
    pub(super) fn remove_files(self) -> Option<OsString> {
        if let Some(report) = self.translator.report {
            let _ = fs::remove_file(report.path());
        }
        fs::remove_file(self.log.path()).ok()?;
        self.log.path().file_name().map(OsString::from)
    }

    fn batch(&mut self, last: bool) -> Batch<'_> {
        Batch {
            key: self.key,
            thread: &self.translator.identity.thread,
            origin: self.translator.origin,
            events: mem::take(&mut self.translator.events),
            can_thin_events: self.translator.can_thin_events,
            last,
        }
    }

    fn read_report(&mut self) {
        let translator = &mut self.translator;
        // The name comes from the program, and must stay within the folder.
        if let Some(name) = translator
            .report_name
            .take()
            .filter(|name| !name.contains('/'))
        {
            translator.report = Tail::open(&self.log.path().with_file_name(name)).ok();
        }
        let Some(report) = &mut translator.report else {
            return;
        };
        let mut backlog = report.backlog();
        while backlog > 0 {
            report.read(&mut backlog, &mut self.report_bytes);
        }
        let whole = memchr::memrchr(b'\n', &self.report_bytes).map_or(0, |end| end + 1);
        for line in self.report_bytes[..whole].split_inclusive(|&byte| byte == b'\n') {
            match serde_json::from_slice(line) {
                Ok(message) => translator.message(message),
                Err(_) => translator.not_understood(),
            }
        }
        self.report_bytes.drain(..whole);
    }
}

impl Translator {
    fn logged(&mut self, logged_at: Time, mut event: Event) {
        let time = Time(self.origin.0.saturating_add(logged_at.0));
        match &mut event {
            Event::Script(script) if script.url == MESSAGE_URL => {
                self.carrier = (Some(script.id), None);
                let comment = script.source.as_deref().unwrap_or_default();
                return match serde_json::from_str(comment.trim_start_matches('/')) {
                    Ok(envelope) => self.envelope(logged_at, envelope),
                    Err(_) => self.not_understood(),
                };
            }
            Event::Function(function)
                if function.script.is_some_and(|id| Some(id) == self.carrier.0) =>
            {
                self.carrier.1 = Some(function.id);
                return;
            }
            Event::CodeCreated(CodeCreated {
                kind: CodeKind::JavaScript { function, .. },
                ..
            }) if Some(*function) == self.carrier.1 => return,
            Event::Script(script) => {
                script.url = match &script.source {
                    Some(source) if source.starts_with(DENO_FACADE_START) => {
                        DENO_FACADE_URL.to_owned()
                    }
                    _ => recorded_url(&script.url),
                };
                self.identity.learn_from_script(&script.url);
            }
            Event::IcChanged(ic) => {
                if let (Some(kind), Some(shape)) = (message::revealed_kind(&ic.key), ic.shape) {
                    event = Event::ShapeDescribed(ShapeDescribed {
                        shape,
                        constructor: "Array".to_owned(),
                        properties: Vec::new(),
                        dictionary: false,
                        elements: Some(kind),
                    });
                }
            }
            Event::Tick(tick) if self.own_work.contains(&time) => tick.state = VmState::Logging,
            _ => {}
        }
        self.events.push((time, event));
    }

    fn envelope(&mut self, logged_at: Time, (sent_at, messages): Envelope) {
        let sent_at = milliseconds(sent_at).as_nanos();
        if matches!(messages.first(), Some((_, Message::Hello(hello))) if hello.monotonic) {
            // Both the log's name and this reading put the origin too early, if anything.
            let sent = self.clock.at_monotonic(sent_at as u64);
            let origin = Time(sent.0.saturating_sub(logged_at.0));
            if origin.since(self.origin) < Duration::from_secs(1) {
                self.origin = self.origin.max(origin);
            }
        }
        let offset = i128::from(self.origin.0) + i128::from(logged_at.0) - sent_at as i128;
        // The envelope that was logged the soonest after it was sent gives the truest offset.
        self.preload_offset = Some(offset.min(self.preload_offset.unwrap_or(offset)));
        messages
            .into_iter()
            .for_each(|message| self.message(message));
    }

    fn message(&mut self, (at, message): Timed) {
        let time = milliseconds(at).as_nanos() as i128 + self.preload_offset.unwrap_or(0);
        let time = Time(time.clamp(0, self.clock.now().0.into()) as u64);
        let mut emit = |event| self.events.push((time, event));
        match message {
            Message::Hello(hello) => {
                self.identity.learn_from_preload(&hello);
                self.can_thin_events = hello.floods;
                self.report_name = hello.report;
            }
            Message::Note(note) => emit(Event::Note(note)),
            Message::Mark { name, duration } => emit(Event::Mark(Mark {
                name,
                duration: duration.map(milliseconds),
            })),
            Message::Stall { duration } => emit(Event::Stall(Stall {
                duration: milliseconds(duration),
            })),
            Message::Collection {
                kind,
                duration,
                before,
                after,
                committed,
            } => {
                emit(Event::Collection(Collection {
                    kind,
                    duration: milliseconds(duration),
                    used_before: Some(before),
                    used_after: Some(after),
                }));
                emit(Event::HeapSize(HeapSize {
                    used: after,
                    committed,
                }));
            }
            Message::Size { used, committed } => {
                emit(Event::HeapSize(HeapSize { used, committed }))
            }
            Message::Heap(reading) => self.heap.read(&reading, recorded_url, emit),
            Message::Finishing => self.own_work = time..Time(u64::MAX),
            Message::Finished => self.own_work.end = time,
        }
    }

    fn not_understood(&mut self) {
        let lost = Lost {
            unknown: 1,
            ..Lost::default()
        };
        self.events.push((self.clock.now(), Event::Lost(lost)));
    }
}

fn recorded_url(url: &str) -> String {
    if is_preload(url) { PRELOAD_URL } else { url }.to_owned()
}
