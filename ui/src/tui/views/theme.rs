//! Colours. Text uses the terminal's own foreground, or a mid-tone that reads on dark and light
//! backgrounds alike; anything that sets a background sets its foreground too.

use std::hash::BuildHasher;

use ratatui::style::{Color, Modifier, Style};
use rustc_hash::FxBuildHasher;
use tickscope_tick_processor::Profile;
use tickscope_tick_processor::profile::{FunctionId, FunctionKind, IcState, Origin, Tier};

const fn ink(index: u8) -> Style {
    Style::new().fg(Color::Indexed(index))
}

/// Black text on a pale background.
pub(super) const fn paper(index: u8) -> Style {
    ink(16).bg(Color::Indexed(index))
}

pub(super) const PLAIN: Style = Style::new();
pub(super) const BOLD: Style = Style::new().add_modifier(Modifier::BOLD);
pub(super) const FAINT: Style = ink(244);
pub(super) const ACCENT: Style = ink(32);
pub(super) const HEADING: Style = ACCENT.add_modifier(Modifier::BOLD);
pub(super) const HOT: Style = ink(166);
pub(super) const BAD: Style = ink(161);
pub(super) const WARN: Style = ink(136);
pub(super) const GOOD: Style = ink(29);
pub(super) const VIOLET: Style = ink(98);
pub(super) const SELECTED: Style = paper(153);
pub(super) const CURSOR: Style = ink(231).bg(Color::Indexed(25)).add_modifier(Modifier::BOLD);
pub(super) const MATCH: Style = paper(213).add_modifier(Modifier::UNDERLINED);
pub(super) const MUTED: Style = paper(252);
pub(super) const FILTER: Style = paper(222).add_modifier(Modifier::BOLD);

/// A tier's colour, and the shade that tells it apart without colour.
pub(super) fn tier(tier: Tier) -> (Style, &'static str) {
    match tier {
        Tier::Interpreted => (BAD, "░"),
        Tier::Baseline => (WARN, "▒"),
        Tier::MidTier => (ACCENT, "▓"),
        Tier::Optimized => (GOOD, "█"),
    }
}

/// A tier's colour in a flame graph, and V8's mark for it.
pub(super) fn tier_block(tier: Tier) -> (Style, &'static str) {
    match tier {
        Tier::Interpreted => (paper(217), "~"),
        Tier::Baseline => (paper(222), "^"),
        Tier::MidTier => (paper(152), "+"),
        Tier::Optimized => (paper(114), "*"),
    }
}

pub(super) fn ic_state(state: IcState) -> Style {
    match state {
        IcState::Uninitialized | IcState::Monomorphic => FAINT,
        IcState::Polymorphic => WARN,
        IcState::Megamorphic | IcState::Generic => BAD,
    }
}

pub(super) const OWN_BLOCKS: [u8; 4] = [215, 216, 221, 222];
pub(super) const PACKAGE_BLOCKS: [u8; 6] = [151, 117, 150, 116, 147, 115];
/// A small change, and a large one.
pub(super) const GROWN_BLOCKS: [u8; 2] = [224, 210];
pub(super) const SHRUNK_BLOCKS: [u8; 2] = [153, 75];
pub(super) const RUNTIME_BLOCK: u8 = 250;
pub(super) const ENGINE_BLOCK: u8 = 181;

/// Warm for the user's code, a cool colour for each package, and grey for the runtime.
pub(super) fn package_block(profile: &Profile, function: FunctionId) -> Style {
    let pick = |shades: &[u8], name: &str| {
        shades[(FxBuildHasher.hash_one(name) >> 16) as usize % shades.len()]
    };
    let row = &profile.functions[function];
    paper(match (row.kind, profile.script_of(function)) {
        (FunctionKind::GarbageCollector | FunctionKind::Compile, _) => ENGINE_BLOCK,
        (_, Some(script)) if script.origin == Origin::Dependency => {
            pick(&PACKAGE_BLOCKS, script.package().unwrap_or_default())
        }
        // Formats without paths have nothing else to tell functions apart by.
        (FunctionKind::JavaScript, None) => pick(&OWN_BLOCKS, &row.name),
        _ if profile.is_own(function) => pick(&OWN_BLOCKS, &row.name),
        _ => RUNTIME_BLOCK,
    })
}
