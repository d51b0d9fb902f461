//! What each key means. The help screen and the footer are drawn from the same table.

use ratatui::crossterm::event::KeyCode::{self, Char};
use ratatui::crossterm::event::{KeyEvent, KeyModifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    First,
    Last,
    Enter,
    Back,
    NextView,
    PreviousView,
    /// The view with this digit.
    Show(char),
    OpenSource,
    Details,
    Search,
    NextMatch,
    PreviousMatch,
    OwnCode,
    Threads,
    Focus,
    ClearFilters,
    Sort,
    Reverse,
    Invert,
    Unfold,
    Colour,
    NextMarked,
    PreviousMarked,
    Bytecode,
    Measure,
    Range,
    Pause,
    Reset,
    Window,
    Save,
    Export,
    Suspend,
    Help,
    Quit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Key {
    Plain(KeyCode),
    Ctrl(char),
}
use Key::{Ctrl, Plain};

pub(super) struct Binding {
    keys: &'static [Key],
    pub(super) action: Action,
    /// The keys as they are written, the usual one first.
    pub(super) label: &'static str,
    pub(super) help: &'static str,
}

const fn bind(
    keys: &'static [Key],
    label: &'static str,
    action: Action,
    help: &'static str,
) -> Binding {
    Binding {
        keys,
        action,
        label,
        help,
    }
}

#[rustfmt::skip]
pub(super) const GROUPS: &[(&str, &[Binding])] = &[
    ("Move", &[
        bind(&[Plain(KeyCode::Up), Plain(Char('k'))], "↑ k", Action::Up, "up; in a flame graph, one frame towards the root"),
        bind(&[Plain(KeyCode::Down), Plain(Char('j'))], "↓ j", Action::Down, "down; in a flame graph, to the widest frame below"),
        bind(&[Plain(KeyCode::Left), Plain(Char('h'))], "← h", Action::Left, "left: frame, pane, source column or time"),
        bind(&[Plain(KeyCode::Right), Plain(Char('l'))], "→ l", Action::Right, "right"),
        bind(&[Plain(KeyCode::PageUp), Ctrl('u')], "PgUp Ctrl-U", Action::PageUp, "a page up"),
        bind(&[Plain(KeyCode::PageDown), Ctrl('d')], "PgDn Ctrl-D", Action::PageDown, "a page down"),
        bind(&[Plain(KeyCode::Home), Plain(Char('g'))], "Home g", Action::First, "to the start"),
        bind(&[Plain(KeyCode::End), Plain(Char('G'))], "End G", Action::Last, "to the end"),
        bind(&[Plain(KeyCode::Tab)], "Tab", Action::NextView, "next view; a digit goes straight to one"),
        bind(&[Plain(KeyCode::BackTab)], "Shift-Tab", Action::PreviousView, "previous view"),
    ]),
    ("Look closer", &[
        bind(&[Plain(KeyCode::Enter)], "Enter", Action::Enter, "go to the line; in a flame graph, zoom"),
        bind(&[Plain(KeyCode::Esc), Plain(KeyCode::Backspace)], "Esc Backspace", Action::Back, "close, clear the search, zoom out, or go back"),
        bind(&[Plain(Char('o'))], "o", Action::OpenSource, "open the source of the selection"),
        bind(&[Plain(Char('d'))], "d", Action::Details, "details: evidence, shapes, or the function's history"),
        bind(&[Plain(Char('/'))], "/", Action::Search, "search names and paths, or the source"),
        bind(&[Plain(Char('n'))], "n", Action::NextMatch, "next match"),
        bind(&[Plain(Char('N'))], "N", Action::PreviousMatch, "previous match"),
    ]),
    ("Filter every view", &[
        bind(&[Plain(Char('m'))], "m", Action::OwnCode, "only my code: other code's time goes to its caller"),
        bind(&[Plain(Char('t'))], "t", Action::Threads, "pick processes and threads"),
        bind(&[Plain(Char('f'))], "f", Action::Focus, "focus on the selected function and what it calls"),
        bind(&[Plain(Char(' '))], "Space", Action::Range, "on the timeline, start or end a range"),
        bind(&[Plain(Char('x'))], "x", Action::ClearFilters, "clear every filter"),
    ]),
    ("Change a view", &[
        bind(&[Plain(Char('s'))], "s", Action::Sort, "sort by the next column"),
        bind(&[Plain(Char('S'))], "S", Action::Reverse, "reverse the order"),
        bind(&[Plain(Char('i'))], "i", Action::Invert, "invert the flame graph: hot functions first, then callers"),
        bind(&[Plain(Char('u'))], "u", Action::Unfold, "unfold or fold the runtime's own frames in the graph"),
        bind(&[Plain(Char('c'))], "c", Action::Colour, "colour the flame graph by package, tier or change"),
        bind(&[Plain(Char(']'))], "]", Action::NextMarked, "next source line with samples, a slow cache or a deopt"),
        bind(&[Plain(Char('['))], "[", Action::PreviousMarked, "previous such line"),
        bind(&[Plain(Char('b'))], "b", Action::Bytecode, "bytecode beside the source"),
        bind(&[Plain(Char('a'))], "a", Action::Measure, "bytes allocated, or bytes still alive"),
    ]),
    ("With --live", &[
        bind(&[Plain(Char('p'))], "p", Action::Pause, "pause the display; recording goes on"),
        bind(&[Plain(Char('r'))], "r", Action::Reset, "reset: count from now"),
        bind(&[Plain(Char('w'))], "w", Action::Window, "the last five seconds, or the whole run"),
        bind(&[Plain(Char('W'))], "W", Action::Save, "save a copy of the recording so far"),
    ]),
    ("Other", &[
        bind(&[Plain(Char('e'))], "e", Action::Export, "export the flame graph, as filtered, to a new SVG file"),
        bind(&[Plain(Char('?')), Plain(KeyCode::F(1))], "? F1", Action::Help, "this help"),
        bind(&[Ctrl('z')], "Ctrl-Z", Action::Suspend, "suspend to the shell"),
        bind(&[Plain(Char('q')), Ctrl('c')], "q Ctrl-C", Action::Quit, "quit"),
    ]),
];

fn bindings() -> impl Iterator<Item = &'static Binding> {
    GROUPS.iter().flat_map(|(_, bindings)| *bindings)
}

pub(super) fn action_for(event: KeyEvent) -> Option<Action> {
    let key = match event.code {
        Char(letter) if event.modifiers.contains(KeyModifiers::CONTROL) => Ctrl(letter),
        Char(digit @ '0'..='9') => return Some(Action::Show(digit)),
        code => Plain(code),
    };
    bindings()
        .find(|binding| binding.keys.contains(&key))
        .map(|binding| binding.action)
}

/// The usual key for an action, as it is written.
pub(super) fn key_for(action: Action) -> &'static str {
    let binding = bindings().find(|binding| binding.action == action);
    binding
        .and_then(|binding| binding.label.split(' ').next())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_has_two_meanings() {
        for binding in bindings() {
            for key in binding.keys {
                let uses = bindings().filter(|other| other.keys.contains(key)).count();
                assert_eq!(uses, 1, "{}", binding.label);
            }
        }
    }

    #[test]
    fn the_manual_has_every_key() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/ui.md");
        let manual = std::fs::read_to_string(path).unwrap();
        for key in bindings().flat_map(|binding| binding.label.split(' ')) {
            assert!(manual.contains(&format!("`{key}`")), "{key}");
        }
    }
}
