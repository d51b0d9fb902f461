//! This thread's file of messages.

use std::cell::RefCell;
use std::fmt::{self, Write as _};
use std::fs::File;
use std::io::Write;
use std::time::Instant;

struct Report {
    file: File,
    opened: Instant,
    /// The preload's clock at `opened`, in milliseconds.
    opened_at: f64,
}

thread_local! {
    static REPORT: RefCell<Option<Report>> = const { RefCell::new(None) };
}

pub(crate) fn open(path: &str, now: f64) {
    let opened = Instant::now();
    let file = File::options().create(true).append(true).open(path);
    REPORT.set(file.ok().map(|file| Report {
        file,
        opened,
        opened_at: now,
    }));
}

/// Appends one line. A failure must not disturb the program, and so costs only the message.
pub(crate) fn send(message: fmt::Arguments) {
    let _ = REPORT.try_with(|report| {
        if let Some(report) = &mut *report.borrow_mut() {
            let at = report.opened_at + report.opened.elapsed().as_secs_f64() * 1e3;
            let line = format!("[{at:.3},{message}]\n");
            let _ = report.file.write_all(line.as_bytes());
        }
    });
}

/// Displays as a JSON string.
pub(crate) struct Quoted<'a>(pub(crate) &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, output: &mut fmt::Formatter) -> fmt::Result {
        output.write_char('"')?;
        for character in self.0.chars() {
            match character {
                '"' | '\\' | '\0'..' ' => write!(output, "\\u{:04x}", u32::from(character))?,
                _ => output.write_char(character)?,
            }
        }
        output.write_char('"')
    }
}
