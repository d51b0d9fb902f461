//! Splits one isolate's log into lines, and hands each to the part that understands it.

use std::mem;
use std::time::Duration;

use tickscope_events::{CodeFreed, CodeMoved, Event, Library, Lost, Recorded, Thread, Tick, Time};

use super::code::{CodeLog, Creation};
use super::feedback;
use super::fields::{self, Fields};
use super::remap::BuiltinRemap;
use super::version::Version;

/// Takes each event, with its time on the log's own clock.
pub(super) type Emit<'a> = &'a mut dyn FnMut(Time, Event);

/// A name with line ends is given up on at this length.
const MAX_SPLIT_LINE_BYTES: usize = 1 << 12;

/// Lines that V8 is known to write, and that say nothing of use.
const IGNORED: &[&str] = &[
    "",
    "active-runtime-timer",
    "api",
    "code-disassemble",
    "compilation-cache",
    "current-time",
    "delete",
    "feedback-vector",
    "function",
    "heap-available",
    "heap-capacity",
    "map-create",
    "map-details",
    "map-move",
    "markcompact",
    "scavenge",
    "script",
    "script-details",
    "shared-library-end",
    "snapshot-code-name",
    "timer-event",
    "timer-event-end",
    "timer-event-start",
    "v8-platform",
    "BinaryOpIC",
    "CompareIC",
    "PatchIC",
    "ToBooleanIC",
];

/// A streaming parser. Its memory grows with the functions in a log, but not with its length.
pub struct Parser {
    version: Version,
    thread: Thread,
    /// The latest time that a line gave.
    time: Time,
    code: CodeLog,
    remap: BuiltinRemap,
    /// The bytes after the last line end.
    unterminated: Vec<u8>,
    /// The first lines of a `code-creation` whose name holds line ends.
    split_line: Vec<u8>,
    lost: Lost,
}

impl Default for Parser {
    fn default() -> Self {
        Self {
            version: Version::NEWEST,
            thread: Thread {
                name: "main".to_owned(),
                engine: "V8".to_owned(),
                interval: Duration::from_millis(1),
                // `--prof` logs deoptimisations only with `--log-deopt`, so each kind of event
                // counts as recorded once one has been seen.
                recorded: Recorded::default(),
                ..Thread::default()
            },
            time: Time::default(),
            code: CodeLog::default(),
            remap: BuiltinRemap::default(),
            unterminated: Vec::new(),
            split_line: Vec::new(),
            lost: Lost::default(),
        }
    }
}

impl Parser {
    /// What the log has told of its thread so far. The parser emits no [`Event::Thread`].
    pub fn thread(&self) -> &Thread {
        &self.thread
    }

    /// The latest time that the log gave.
    pub fn time(&self) -> Time {
        self.time
    }

    /// Parses the next piece of the log, which may end anywhere.
    pub fn feed(&mut self, mut bytes: &[u8], emit: &mut dyn FnMut(Time, Event)) {
        while let Some(end) = memchr::memchr(b'\n', bytes) {
            if self.unterminated.is_empty() {
                self.line(&bytes[..end], emit);
            } else {
                let mut line = mem::take(&mut self.unterminated);
                line.extend_from_slice(&bytes[..end]);
                self.line(&line, emit);
            }
            bytes = &bytes[end + 1..];
        }
        self.unterminated.extend_from_slice(bytes);
        if self.lost != Lost::default() {
            emit(self.time, Event::Lost(mem::take(&mut self.lost)));
        }
    }

    /// Reports what was held back. Returns whether the log ended within a line.
    pub fn finish(&mut self, emit: &mut dyn FnMut(Time, Event)) -> bool {
        self.code.flush(self.version, emit);
        !self.unterminated.is_empty() || !self.split_line.is_empty()
    }

    fn line(&mut self, line: &[u8], emit: Emit) {
        let line = line.trim_ascii_end();
        let mut head = mem::take(&mut self.split_line);
        let understood = self.dispatch(line, emit).is_some();
        if head.is_empty() {
            self.lost.unknown += u64::from(!understood);
        } else if (understood && !line.is_empty()) || head.len() > MAX_SPLIT_LINE_BYTES {
            self.lost.unknown += 1;
        } else {
            head.push(b'\n');
            head.extend_from_slice(line);
            self.lost.unknown += u64::from(self.dispatch(&head, emit).is_none());
        }
    }

    fn dispatch(&mut self, line: &[u8], emit: Emit) -> Option<()> {
        let mut fields = Fields::new(line, self.version);
        let line_type = fields.raw()?;
        // Other threads write these, so they can come between the lines of one piece of code.
        match line_type {
            b"tick" => return self.tick(fields, emit),
            b"script-source" => return self.code.script_source(fields, self.time, emit),
            b"code-source-info" => return self.code.source_info(fields, self.version, emit),
            b"new" => return self.allocated(fields),
            _ => {}
        }
        let event = match line_type {
            b"code-creation" => return self.code_created(line, fields, emit),
            b"sfi-move" => {
                self.code.flush(self.version, emit);
                return self.code.shared_moved(fields);
            }
            b"code-disable-optimization" => {
                self.code.flush(self.version, emit);
                return self.code.disabled(fields, self.time, emit);
            }
            b"v8-version" => return self.version(fields),
            b"profiler" => return self.profiler(fields),
            b"code-move" => Event::CodeMoved(CodeMoved {
                from: fields.address()?,
                to: fields.address()?,
            }),
            b"code-delete" => Event::CodeFreed(CodeFreed {
                start: fields.address()?,
            }),
            b"code-deopt" => {
                let (time, deopt) = feedback::deopt(fields)?;
                self.time = self.time.max(time);
                self.thread.recorded.deopts = true;
                Event::Deoptimized(Box::new(deopt))
            }
            b"map" => {
                let (time, change) = feedback::map(fields)?;
                self.time = self.time.max(time);
                self.thread.recorded.shapes = true;
                Event::ShapeChanged(change)
            }
            b"shared-library" => Event::Library(Library {
                path: fields.text()?,
                start: fields.address()?,
                end: fields.address()?,
            }),
            _ => {
                let Some(kind) = feedback::ic_kind(line_type) else {
                    let ignored = line.starts_with(b"#")
                        || IGNORED.iter().any(|known| known.as_bytes() == line_type);
                    return ignored.then_some(());
                };
                let (time, change) = feedback::ic(kind, fields)?;
                self.time = self.time.max(time.unwrap_or_default());
                self.thread.recorded.ics = true;
                Event::IcChanged(change)
            }
        };
        self.code.flush(self.version, emit);
        emit(self.time, event);
        Some(())
    }

    /// `pc, time, in callback, callback or top of stack, state, [overflow,] callers…`
    fn tick(&mut self, mut line: Fields, emit: Emit) -> Option<()> {
        let pc = line.address()?;
        let time = line.time()?;
        let in_callback = line.raw()? == b"1";
        let extra = Some(line.address()?).filter(|address| address.0 != 0);
        let state = self.version.state(line.number()?);
        let mut frames = Vec::with_capacity(2 + line.rest().len() / 12);
        frames.push(self.remap.original(pc));
        while let Some(field) = line.raw() {
            if field == b"overflow" {
                // V8's own queue was full, and it does not say how many ticks it dropped.
                self.lost.ticks += 1;
            } else {
                frames.push(self.remap.original(fields::address(field)?));
            }
        }
        if frames.iter().any(|&frame| self.code.is_pending(frame)) {
            self.code.flush(self.version, emit);
        }
        self.time = self.time.max(time);
        let tick = Tick {
            state,
            // `TickSample::kMaxFramesCount` callers
            truncated: frames.len() > 255,
            frames,
            top_of_stack: extra.filter(|_| !in_callback),
            callback: extra.filter(|_| in_callback),
        };
        emit(time, Event::Tick(tick));
        Some(())
    }

    fn code_created(&mut self, line: &[u8], fields: Fields, emit: Emit) -> Option<()> {
        let creation = Creation::parse(fields)?;
        self.code.flush(self.version, emit);
        if creation.is_incomplete() && !self.version.escapes_function_names() {
            self.split_line = line.to_vec();
            return Some(());
        }
        if creation.is_builtin() {
            self.remap.builtin_created(creation.start, creation.size);
        } else {
            self.remap.code_created(creation.start);
        }
        self.time = self.time.max(creation.time.unwrap_or_default());
        self.code.created(&creation, self.time, self.version, emit);
        Some(())
    }

    fn allocated(&mut self, mut line: Fields) -> Option<()> {
        if line.raw()? == b"CodeRange" && self.version.hides_remapped_builtins() {
            self.remap.code_range_reserved(line.address()?);
        }
        Some(())
    }

    /// `major, minor, build, patch, [embedder,] is candidate`
    fn version(&mut self, mut line: Fields) -> Option<()> {
        let [major, minor, build, patch]: [u32; 4] = [
            line.number()?,
            line.number()?,
            line.number()?,
            line.number()?,
        ];
        self.version = Version(major, minor);
        let v8 = format!("V8 {major}.{minor}.{build}.{patch}");
        self.thread.engine = match line.raw().unwrap_or_default() {
            embedder if embedder.starts_with(b"-node") => format!("node ({v8})"),
            b"-rusty" => format!("deno ({v8})"),
            _ => v8,
        };
        Some(())
    }

    fn profiler(&mut self, mut line: Fields) -> Option<()> {
        if line.raw()? == b"begin" {
            // Old versions always say 1, meaning a millisecond.
            let microseconds = line.number().filter(|&interval: &u64| interval > 1);
            self.thread.interval = Duration::from_micros(microseconds.unwrap_or(1000));
        }
        Some(())
    }
}
