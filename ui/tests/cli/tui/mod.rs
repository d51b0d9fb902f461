//! The terminal UI: its logic without a terminal, and the real thing in a pseudo-terminal.

mod browsing;
mod filters;
mod robustness;
mod shop;
pub(crate) mod terminal;

use ratatui::crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use tickscope::tui::{Event, KeyCode, Session};
use tickscope_tick_processor::Profile;
use unicode_width::UnicodeWidthStr;

/// A session at 80×24 that is driven as a patient user would.
struct Ui(Session);

impl Ui {
    fn new(profile: Profile) -> Self {
        Self(Session::new(profile, 80, 24))
    }

    /// `\n` is Enter, `\t` is Tab and `⎋` is Esc.
    fn keys(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            self.0.settle();
            self.0.press(match key {
                '\n' => KeyCode::Enter,
                '\t' => KeyCode::Tab,
                '⎋' => KeyCode::Esc,
                _ => KeyCode::Char(key),
            });
        }
        self
    }

    fn mouse(&mut self, kind: MouseEventKind, column: u16, row: u16) -> &mut Self {
        self.0.settle();
        let modifiers = KeyModifiers::NONE;
        self.0.send(&Event::Mouse(MouseEvent {
            kind,
            column,
            row,
            modifiers,
        }));
        self
    }

    /// Clicks on the first place that shows `words`.
    fn click(&mut self, words: &str) -> &mut Self {
        let text = self.0.text();
        let found = text
            .lines()
            .enumerate()
            .find_map(|(row, line)| Some((line[..line.find(words)?].width(), row)));
        let (column, row) = found.unwrap_or_else(|| panic!("no {words:?} in\n{text}"));
        self.mouse(
            MouseEventKind::Down(MouseButton::Left),
            column as u16,
            row as u16,
        );
        self.mouse(
            MouseEventKind::Up(MouseButton::Left),
            column as u16,
            row as u16,
        )
    }

    /// Asserts that one line holds all of `parts`, in order.
    #[track_caller]
    fn shows(&mut self, parts: &[&str]) -> &mut Self {
        let text = self.0.text();
        assert!(
            text.lines().any(|line| holds(line, parts)),
            "no {parts:?} in\n{text}"
        );
        self
    }

    #[track_caller]
    fn lacks(&mut self, words: &str) -> &mut Self {
        let text = self.0.text();
        assert!(!text.contains(words), "{words:?} in\n{text}");
        self
    }

    /// Asserts that the highlighted row of a list holds all of `parts`, in order.
    #[track_caller]
    fn is_on(&mut self, parts: &[&str]) -> &mut Self {
        let buffer = self.0.buffer();
        let selected = buffer
            .content
            .iter()
            .filter(|cell| cell.bg == ratatui::style::Color::Indexed(153));
        let row: String = selected.map(|cell| cell.symbol()).collect();
        assert!(
            holds(&row, parts),
            "on {row:?}, not {parts:?}, in\n{}",
            self.0.text()
        );
        self
    }
}

fn holds(line: &str, parts: &[&str]) -> bool {
    parts
        .iter()
        .try_fold(line, |rest, part| Some(rest.split_once(part)?.1))
        .is_some()
}
