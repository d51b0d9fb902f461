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
pub(super) const FAINT_ON_PAPER: Style = ink(239);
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

/// One cell of a bar whose parts are told apart by colour.
pub(super) const BAR_CELL: &str = "■";

/// JavaScript whose tier is unknown.
pub(super) const UNTIERED: Style = ink(71);

pub(super) fn tier(tier: Tier) -> Style {
    match tier {
        Tier::Interpreted => BAD,
        Tier::Baseline => WARN,
        Tier::MidTier => ACCENT,
        Tier::Optimized => GOOD,
    }
}

pub(super) fn kind(kind: FunctionKind) -> Style {
    match kind {
        FunctionKind::JavaScript | FunctionKind::Wasm => UNTIERED,
        FunctionKind::GarbageCollector => VIOLET,
        FunctionKind::Compile => HOT,
        FunctionKind::Builtin => ink(37),
        FunctionKind::RegExp => ink(170),
        FunctionKind::Native => ink(67),
        FunctionKind::Other => FAINT,
        FunctionKind::Unresolved => ink(131),
    }
}

/// What stands for a [`BAR_CELL`] of some colour where there are no colours.
pub(super) fn shade(colour: Color) -> &'static str {
    let tiers = Tier::ALL.map(tier).into_iter().zip(["░", "▒", "▓", "█"]);
    let shades = ["#", "#", "▀", "▄", "▆", "▚", "▞", "▂", "?"];
    let mut all = tiers.chain(FunctionKind::ALL.map(kind).into_iter().zip(shades));
    let found = all.find(|(style, _)| style.fg == Some(colour));
    found.map_or(BAR_CELL, |(_, shade)| shade)
}

/// Rows of a flame graph take two shades in turn, or they would run together.
fn striped(shades: [u8; 2], depth: u32) -> Style {
    paper(shades[depth as usize % 2])
}

/// A tier's colour in a flame graph, and V8's mark for it.
pub(super) fn tier_block(tier: Tier, depth: u32) -> (Style, &'static str) {
    let (shades, mark) = match tier {
        Tier::Interpreted => ([217, 210], "~"),
        Tier::Baseline => ([222, 221], "^"),
        Tier::MidTier => ([153, 117], "+"),
        Tier::Optimized => ([114, 78], "*"),
    };
    (striped(shades, depth), mark)
}

pub(super) fn ic_state(state: IcState) -> Style {
    match state {
        IcState::Uninitialized | IcState::Monomorphic => FAINT,
        IcState::Polymorphic => WARN,
        IcState::Megamorphic | IcState::Generic => BAD,
    }
}

pub(super) const OWN_BLOCKS: [[u8; 2]; 3] = [[215, 222], [216, 221], [209, 223]];
const PACKAGE_BLOCKS: [[u8; 2]; 5] = [[151, 115], [153, 117], [150, 114], [152, 116], [189, 147]];
/// A small change, and a large one.
pub(super) const GROWN_BLOCKS: [u8; 2] = [224, 210];
pub(super) const SHRUNK_BLOCKS: [u8; 2] = [153, 75];
pub(super) const RUNTIME_BLOCKS: [u8; 2] = [250, 248];
pub(super) const ENGINE_BLOCK: u8 = 181;

/// Warm for the user's code, a cool colour for each package, and grey for the runtime.
pub(super) fn package_block(profile: &Profile, function: FunctionId, depth: u32) -> Style {
    let pick = |shades: &[[u8; 2]], name: &str| {
        shades[(FxBuildHasher.hash_one(name) >> 16) as usize % shades.len()]
    };
    let row = &profile.functions[function];
    let shades = match (row.kind, profile.script_of(function)) {
        (FunctionKind::GarbageCollector | FunctionKind::Compile, _) => [ENGINE_BLOCK; 2],
        (_, Some(script)) if script.origin == Origin::Dependency => {
            pick(&PACKAGE_BLOCKS, script.package().unwrap_or_default())
        }
        // Formats without paths have nothing else to tell functions apart by.
        (FunctionKind::JavaScript | FunctionKind::Other, None) if !row.name.starts_with('(') => {
            pick(&OWN_BLOCKS, &row.name)
        }
        _ if profile.is_own(function) => pick(&OWN_BLOCKS, &row.name),
        _ => RUNTIME_BLOCKS,
    };
    striped(shades, depth)
}
