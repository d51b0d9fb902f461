//! A log that `node --prof` left behind.

use std::io::{self, BufRead};
use std::ops::Range;

use tickscope_events::{Address, Event, Record, Thread, ThreadId, Tick, Time, VmState};

use super::Parser;

const THREAD: ThreadId = ThreadId(1);

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Libraries through which system calls are made.
const SYSTEM_LIBRARIES: [&str; 6] = [
    "libc.so",
    "libc-",
    "libpthread",
    "ld-musl",
    "libsystem_kernel",
    "ntdll",
];

/// This many ticks in a row on one instruction of a system library are a blocked call.
const BLOCKED_RUN: usize = 3;

/// Whether a file that begins with `head` is a V8 log.
pub fn is_log(head: &[u8]) -> bool {
    let head = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(head);
    let mut lines = head
        .split(|byte| b"\r\n".contains(byte))
        .map(<[u8]>::trim_ascii_end);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(b"#"));
    ["v8-version,", "shared-library,", "code-creation,"]
        .iter()
        .any(|start| first.is_some_and(|line| line.starts_with(start.as_bytes())))
}

/// Passes on the log's events, as those of one thread.
pub fn read(mut input: impl BufRead, each: impl FnMut(Record)) -> io::Result<()> {
    if input.fill_buf()?.starts_with(BYTE_ORDER_MARK) {
        input.consume(BYTE_ORDER_MARK.len());
    }
    let head = input.fill_buf()?;
    let ends_lines_with_returns = !head.contains(&b'\n') && head.trim_ascii_end().contains(&b'\r');
    let mut parser = Parser::default();
    let mut output = Output {
        each,
        system_libraries: Vec::new(),
        run: Vec::new(),
        blocked_at: None,
    };
    output.push(Time::default(), describe(parser.thread()));
    loop {
        let bytes = input.fill_buf()?;
        if bytes.is_empty() {
            break;
        }
        let mut emit = |time, event| output.push(time, event);
        if ends_lines_with_returns {
            let as_feed = |&byte| if byte == b'\r' { b'\n' } else { byte };
            parser.feed(&bytes.iter().map(as_feed).collect::<Vec<_>>(), &mut emit);
        } else {
            parser.feed(bytes, &mut emit);
        }
        let length = bytes.len();
        input.consume(length);
    }
    if parser.finish(&mut |time, event| output.push(time, event)) {
        let note = "The log is cut off within a line. Everything before that line is shown.";
        output.push(parser.time(), Event::Note(note.to_owned()));
    }
    output.push(parser.time(), describe(parser.thread()));
    Ok(())
}

fn describe(thread: &Thread) -> Event {
    Event::Thread(Box::new(thread.clone()))
}

/// Tells waiting from work. V8 samples a blocked thread like a running one, and a log has no CPU
/// clock, but only a blocked thread stays on one instruction.
struct Output<F> {
    each: F,
    system_libraries: Vec<Range<Address>>,
    /// Ticks on one instruction, too few so far to call them blocked.
    run: Vec<(Time, Tick)>,
    blocked_at: Option<Address>,
}

impl<F: FnMut(Record)> Output<F> {
    fn push(&mut self, time: Time, event: Event) {
        match event {
            Event::Tick(tick) if self.is_in_system_library(tick.frames[0]) => self.tick(time, tick),
            event => {
                self.release_run();
                self.blocked_at = None;
                if let Event::Library(library) = &event
                    && SYSTEM_LIBRARIES
                        .iter()
                        .any(|name| library.path.contains(name))
                {
                    self.system_libraries.push(library.start..library.end);
                }
                self.emit(time, event);
            }
        }
    }

    fn is_in_system_library(&self, pc: Address) -> bool {
        self.system_libraries
            .iter()
            .any(|pages| pages.contains(&pc))
    }

    fn tick(&mut self, time: Time, tick: Tick) {
        let pc = tick.frames[0];
        if self
            .run
            .last()
            .is_some_and(|(_, last)| last.frames[0] != pc)
        {
            self.release_run();
        }
        self.run.push((time, tick));
        self.blocked_at = self.blocked_at.filter(|&blocked| blocked == pc);
        if self.blocked_at.is_some() || self.run.len() == BLOCKED_RUN {
            self.blocked_at = Some(pc);
            for (_, tick) in &mut self.run {
                // A collection that waits for its helper threads is still the collector's cost.
                if tick.state != VmState::Gc && tick.state.is_on_cpu() {
                    tick.state = VmState::Waiting;
                }
            }
            self.release_run();
        }
    }

    fn release_run(&mut self) {
        for (time, tick) in std::mem::take(&mut self.run) {
            self.emit(time, Event::Tick(tick));
        }
    }

    fn emit(&mut self, time: Time, event: Event) {
        (self.each)(Record {
            thread: THREAD,
            time,
            event,
        });
    }
}
