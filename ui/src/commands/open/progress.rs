//! A progress bar for work that turns out to be long.
//!
//! It draws one line and changes no mode of the terminal, so Ctrl-C needs no handler to undo it.

use std::io::{self, Read, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// Quicker work shows no bar, which would only flicker.
const PATIENCE: Duration = Duration::from_millis(300);

/// Counts bytes on standard error, if that is a terminal, and clears its line when dropped.
pub(crate) struct Progress(ProgressBar);

impl Progress {
    pub(crate) fn new(doing: &'static str, total_bytes: Option<u64>) -> Self {
        let template = match total_bytes {
            Some(_) => "{msg} [{bar:30}] {decimal_bytes} of {decimal_total_bytes}",
            None => "{msg} {decimal_bytes}",
        };
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar = ProgressBar::with_draw_target(total_bytes, ProgressDrawTarget::hidden())
            .with_style(style.progress_chars("=> "))
            .with_message(doing)
            .with_finish(ProgressFinish::AndClear);
        Self(bar)
    }

    /// A reader or writer whose bytes move the bar.
    pub(crate) fn watch<T>(&self, stream: T) -> Watched<'_, T> {
        Watched(stream, self)
    }

    fn advance(&self, bytes: usize) {
        if self.0.is_hidden() && self.0.elapsed() > PATIENCE {
            self.0.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.0.inc(bytes as u64);
    }
}

pub(crate) struct Watched<'a, T>(T, &'a Progress);

impl<T: Read> Read for Watched<'_, T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&bytes| self.1.advance(bytes))
    }
}

impl<T: Write> Write for Watched<'_, T> {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.0.write(buffer).inspect(|&bytes| self.1.advance(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
