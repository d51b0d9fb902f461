use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use ratatui::crossterm::event::{MouseButton, MouseEventKind};
use tickscope::tui::Session;
use tickscope_tick_processor::profile::*;

use super::{Ui, shop};

const ODD_NAMES: [&str; 4] = [
    "\x1b[2J\x07\u{9b}31m",
    "解析する関数🙂👩‍👩‍👧",
    "a\nb\r\t\u{202e}c",
    "e\u{301}\u{200b}",
];

#[derive(Clone, Debug)]
enum Input {
    Key(char),
    Mouse(MouseEventKind, u16, u16),
    Resize(u16, u16),
}

fn input() -> impl Strategy<Value = Input> {
    let keys: Vec<_> = "0123456789hjklgG\n\n\t⎋⎋odd/nNmtf xsSic[]baprw?"
        .chars()
        .collect();
    let buttons = vec![
        MouseEventKind::Down(MouseButton::Left),
        MouseEventKind::Drag(MouseButton::Left),
        MouseEventKind::Up(MouseButton::Left),
        MouseEventKind::ScrollDown,
    ];
    prop_oneof![
        12 => prop::sample::select(keys).prop_map(Input::Key),
        3 => (prop::sample::select(buttons), 0..90u16, 0..26u16).prop_map(|(kind, x, y)| Input::Mouse(kind, x, y)),
        1 => (0..150u16, 0..40u16).prop_map(|(width, height)| Input::Resize(width, height)),
        1 => (0..12u16, 0..8u16).prop_map(|(width, height)| Input::Resize(width, height)),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_input_at_any_size_draws_only_printable_text(
        kind in 0..4,
        inputs in prop::collection::vec(input(), 60),
    ) {
        let mut ui = match kind {
            0 => Ui::new(Profile::default()),
            1 => Ui(Session::comparing(shop::profile(), shop::named(ODD_NAMES), 80, 24)),
            _ => Ui::new(shop::named(ODD_NAMES)),
        };
        for input in inputs {
            match input {
                Input::Key(key) => _ = ui.keys(&key.to_string()),
                Input::Mouse(kind, x, y) => _ = ui.mouse(kind, x, y),
                Input::Resize(width, height) => ui.0.resize(width, height),
            }
            let text = ui.0.text();
            prop_assert!(!text.contains(|c: char| c != '\n' && c.is_control() || c == '\u{202e}'), "{text:?}");
        }
    }
}

#[test]
fn odd_names_are_shown_escaped_and_wide_ones_keep_columns_straight() {
    let mut ui = Ui::new(shop::named(ODD_NAMES));
    ui.keys("3")
        .shows(&[r"a\nb\r\t\u{202e}c"])
        .shows(&["解析する関数"]);
    let text = ui.0.text();
    let column = |place: &str| {
        let line = text.lines().find(|line| line.contains(place)).unwrap();
        unicode_width::UnicodeWidthStr::width(&line[..line.find(place).unwrap()])
    };
    assert_eq!(column("cart.js:4"), column("cart.js:7"));
}

#[test]
fn a_stack_a_hundred_thousand_frames_deep_can_be_walked() {
    let mut builder = ProfileBuilder::new();
    let thread = builder.profile.threads.push(Thread::default());
    let [recurse, bottom] =
        ["recurse", "bottom"].map(|name| builder.named_frame(name, FunctionKind::JavaScript));
    let stack = builder
        .stack_of(std::iter::repeat_n(recurse, 99_999).chain([bottom]))
        .unwrap();
    builder.profile.samples.push(Sample {
        time: 0,
        weight: 1.0,
        stack,
        thread,
    });
    Ui::new(builder.finish())
        .keys("2G")
        .shows(&["Depth 100000"])
        .shows(&["▏bottom"]);
}

#[test]
fn a_frame_too_narrow_to_see_is_found_and_zoomed_to() {
    let mut builder = ProfileBuilder::new();
    let thread = builder.profile.threads.push(Thread::default());
    for (name, weight) in [("haystack", 1e6), ("needle", 1.0)] {
        let frame = builder.named_frame(name, FunctionKind::JavaScript);
        let stack = builder.stack(None, frame);
        builder.profile.samples.push(Sample {
            time: 0,
            weight,
            stack,
            thread,
        });
    }
    Ui::new(builder.finish())
        .keys("2")
        .lacks("needle")
        .keys("/needle\n")
        .shows(&["▏needle"])
        .shows(&["<0.1% 1 sample"]);
}
