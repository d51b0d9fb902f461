//! The terminal UI.
//!
//! `keymap` turns keys into actions, `update` applies them to the `state`, and `views` draws it.
//! `data` holds the sums that the views show, computed in the `background`. Only `terminal`
//! touches the real terminal.

mod background;
mod data;
mod keymap;
mod live;
mod session;
mod state;
mod terminal;
mod update;
mod views;

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::Context;
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
pub use ratatui::crossterm::event::{Event, KeyCode};
use tickscope_tick_processor::{Filter, Profile};

use background::Patience;
use data::Data;
pub use live::{Live, OutputPane};
pub use session::Session;
use state::App;

/// How long a frame waits for background work, which leaves most of 16 ms for drawing.
const PATIENCE: Duration = Duration::from_millis(5);

/// Whether someone is at a terminal that can show the UI.
pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && can_draw()
}

/// Whether standard output is such a terminal. Keys can still be read when a profile is piped in.
pub fn can_draw() -> bool {
    io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// Shows a profile until the user quits. `title` names it where it does not name its command.
pub fn browse(profile: Profile, title: &str) -> anyhow::Result<()> {
    browse_filtered(profile, Filter::default(), title)
}

/// As [`browse`], starting with a filter that the user can lift.
pub fn browse_filtered(profile: Profile, filter: Filter, title: &str) -> anyhow::Result<()> {
    run(App::new(Data::new(profile, None, filter), title, None))
}

/// Shows `after`, and what changed since `before`.
pub fn compare(before: Profile, after: Profile, title: &str) -> anyhow::Result<()> {
    run(App::new(
        Data::new(after, Some(before), Filter::default()),
        title,
        None,
    ))
}

/// Shows a run as it goes, and after its end, until the user quits.
pub fn watch(live: Live, title: &str) -> anyhow::Result<()> {
    run(App::new(
        Data::new(Profile::default(), None, Filter::default()),
        title,
        Some(live),
    ))
}

fn run(app: App) -> anyhow::Result<()> {
    terminal::run(app).context("cannot use the terminal")
}

/// One turn of the loop: applies an event, takes in finished work, and draws.
fn frame<W: Write>(
    app: &mut App,
    terminal: &mut Terminal<CrosstermBackend<W>>,
    event: Option<&Event>,
) -> io::Result<()> {
    app.patience = Patience::lasting(PATIENCE);
    if let Some(event) = event {
        app.handle(event);
    }
    app.catch_up();
    terminal.draw(|frame| app.screen = views::draw(app, frame.buffer_mut()))?;
    Ok(())
}
