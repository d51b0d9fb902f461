//! The real terminal: taking it over, the event loop, and giving it back whatever happens.

use std::io::{self, BufWriter, IsTerminal, stdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{
    self, DisableMouseCapture, EnableMouseCapture, Event, MouseEventKind,
};
use ratatui::crossterm::terminal::{
    EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use ratatui::crossterm::{cursor, execute};
use signal_hook::consts::{SIGINT, SIGTERM, SIGTSTP};

use super::background::Patience;
use super::state::{App, Request};

/// How often to look for finished background work.
const BUSY_POLL: Duration = Duration::from_millis(10);
/// How often to look for signals, and for news of a live run.
const IDLE_POLL: Duration = Duration::from_millis(100);

static TAKEN: AtomicBool = AtomicBool::new(false);

/// Holds the terminal until it is dropped.
struct Takeover;

impl Takeover {
    fn begin() -> io::Result<Self> {
        enable_raw_mode()?;
        TAKEN.store(true, Ordering::SeqCst);
        let takeover = Self;
        execute!(stdout(), EnterAlternateScreen, EnableMouseCapture)?;
        Ok(takeover)
    }
}

impl Drop for Takeover {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    if TAKEN.swap(false, Ordering::SeqCst) {
        // These fail only if the terminal is gone.
        let _ = execute!(
            stdout(),
            DisableMouseCapture,
            LeaveAlternateScreen,
            cursor::Show
        );
        let _ = disable_raw_mode();
    }
}

pub(super) fn run(mut app: App) -> io::Result<()> {
    // The hook runs before unwinding, so the message lands on the normal screen and stays there.
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |info| {
        restore();
        report_panic(info);
    }));
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGTERM, SIGINT] {
        signal_hook::flag::register(signal, stop.clone())?;
    }
    app.colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());

    while converse(&mut app, &stop)? == Request::Suspend {
        signal_hook::low_level::raise(SIGTSTP)?;
    }
    // Leaving now would cut a file short.
    if let Some(writing) = app.writing.take() {
        writing.wait(&Patience::endless());
    }
    Ok(())
}

/// Draws and takes events until the terminal is wanted back.
fn converse(app: &mut App, stop: &AtomicBool) -> io::Result<Request> {
    let _takeover = Takeover::begin()?;
    // A frame reaches the terminal in one write, so it does not tear.
    let mut terminal = Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(
        1 << 18,
        stdout(),
    )))?;
    super::frame(app, &mut terminal, None)?;
    // A panic on another thread has given the terminal back already.
    // One that has been closed is no terminal any more, and would be polled for ever.
    while !stop.load(Ordering::Relaxed) && TAKEN.load(Ordering::SeqCst) && stdout().is_terminal() {
        let busy = app.patience.ran_out();
        let event = match event::poll(if busy { BUSY_POLL } else { IDLE_POLL })? {
            true => Some(event::read()?),
            false => None,
        };
        let event = event.filter(
            |event| !matches!(event, Event::Mouse(mouse) if mouse.kind == MouseEventKind::Moved),
        );
        if event.is_some() || busy || app.live.is_some() {
            super::frame(app, &mut terminal, event.as_ref())?;
        }
        if let Some(request) = app.request.take() {
            return Ok(request);
        }
    }
    Ok(Request::Quit)
}
