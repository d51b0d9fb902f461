//! The UI without a terminal, for tests and benchmarks.

use std::io;
use std::time::Duration;

use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use ratatui::crossterm::event::{Event, KeyCode};
use ratatui::layout::Rect;
use ratatui::{Terminal, TerminalOptions, Viewport};
use tickscope_tick_processor::{Filter, Profile};
use unicode_width::UnicodeWidthStr;

use super::data::Data;
use super::state::App;

/// Takes the same path from event to escape sequences as the real UI, and throws those away.
pub struct Session {
    app: App,
    terminal: Terminal<CrosstermBackend<io::Sink>>,
}

impl Session {
    pub fn new(profile: Profile, width: u16, height: u16) -> Self {
        Self::of(Data::new(profile, None, Filter::default()), width, height)
    }

    pub fn comparing(before: Profile, after: Profile, width: u16, height: u16) -> Self {
        Self::of(
            Data::new(after, Some(before), Filter::default()),
            width,
            height,
        )
    }

    fn of(data: Data, width: u16, height: u16) -> Self {
        let mut session = Self {
            app: App::new(data, "profile", None),
            terminal: terminal(width, height),
        };
        session.frame(None);
        session
    }

    /// Handles an event and draws one frame, which may still await background work.
    pub fn send(&mut self, event: &Event) {
        self.frame(Some(event));
    }

    pub fn press(&mut self, key: KeyCode) {
        self.send(&Event::Key(key.into()));
    }

    pub fn resize(&mut self, width: u16, height: u16) {
        self.terminal = terminal(width, height);
        self.send(&Event::Resize(width, height));
    }

    /// Whether the last frame had all that it wanted to show.
    pub fn is_settled(&self) -> bool {
        !self.app.patience.ran_out()
    }

    /// Draws until a frame is complete.
    pub fn settle(&mut self) {
        while !self.is_settled() {
            std::thread::sleep(Duration::from_millis(1));
            self.frame(None);
        }
    }

    /// The complete frame, cell by cell.
    pub fn buffer(&mut self) -> Buffer {
        loop {
            self.settle();
            let mut buffer = Buffer::empty(self.terminal.get_frame().area());
            super::views::draw(&self.app, &mut buffer);
            if self.is_settled() {
                return buffer;
            }
        }
    }

    /// The complete frame, as lines of text.
    pub fn text(&mut self) -> String {
        let buffer = self.buffer();
        let lines = buffer
            .content
            .chunks(usize::from(buffer.area.width.max(1)))
            .map(|row| {
                let mut line = String::new();
                let mut x = 0;
                while let Some(cell) = row.get(x) {
                    line.push_str(cell.symbol());
                    x += cell.symbol().width().max(1);
                }
                format!("{}\n", line.trim_end())
            });
        lines.collect()
    }

    fn frame(&mut self, event: Option<&Event>) {
        super::frame(&mut self.app, &mut self.terminal, event).expect("a sink takes any output");
    }
}

fn terminal(width: u16, height: u16) -> Terminal<CrosstermBackend<io::Sink>> {
    let viewport = Viewport::Fixed(Rect::new(0, 0, width, height));
    Terminal::with_options(
        CrosstermBackend::new(io::sink()),
        TerminalOptions { viewport },
    )
    .expect("a fixed viewport asks nothing of the terminal")
}
