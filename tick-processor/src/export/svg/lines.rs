//! Turns a call tree into the folded lines that inferno draws.
//!
//! inferno gives meaning to `;`, to digits and blanks at the ends of a name, and to some prefixes
//! and suffixes. Names are fenced off from all that with control characters, which no drawable
//! name holds, and which [`restore`] takes out of the finished picture.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::colors::{self, Shade};
use crate::aggregate::{CallTree, NodeId};
use crate::diff::Change;
use crate::profile::*;
use crate::text::printable;

const SEMICOLON: char = '\u{1}';
/// Neighbours take turns, so that inferno does not merge two functions that read the same.
const FENCES: [char; 2] = ['\u{2}', '\u{3}'];

/// Frames narrower than this share of the whole are left off.
const MIN_SHARE: f64 = 0.0001;
/// Past these, the narrowest frames are left off too, so that a browser can show the rest.
const MAX_FRAMES: usize = 100_000;
const MAX_LINE_BYTES: usize = 256 << 20;
/// Rows above this one are drawn as one.
const MAX_ROWS: u32 = 1000;

const DEEPER: &str = "(deeper frames)";
const NARROW: &str = "(narrow frames)";

/// inferno's script counts in JavaScript numbers, which are exact up to here.
const MAX_COUNT: f64 = (1_u64 << 52) as f64;

/// Text that XML can hold.
pub(super) fn drawable(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

pub(super) fn restore(svg: &str) -> String {
    svg.replace(FENCES, "").replace(SEMICOLON, ";")
}

pub(super) struct Graph<'a> {
    pub(super) profile: &'a Profile,
    pub(super) tree: &'a CallTree,
    /// For a differential graph, each node's total before and after.
    pub(super) changes: Option<&'a Table<NodeId, Change>>,
}

#[derive(Default)]
pub(super) struct Lines {
    pub(super) text: String,
    /// The shade of each name in the text.
    pub(super) shades: FxHashMap<String, Shade>,
    pub(super) count_name: &'static str,
    /// What turns the counts in the text into `count_name`.
    pub(super) factor: f64,
    /// What turns weights into those counts.
    scale: f64,
}

impl Lines {
    /// Adds a frame to a path.
    fn extend(&mut self, path: &mut String, label: &str, turn: usize, shade: Shade) {
        let fence = FENCES[turn % FENCES.len()];
        let label = drawable(label).replace(';', SEMICOLON.encode_utf8(&mut [0; 4]));
        let name = format!("{fence}{label}{fence}");
        if !path.is_empty() {
            path.push(';');
        }
        path.push_str(&name);
        self.shades.insert(name, shade);
    }

    fn add(&mut self, path: &str, before: Option<Weight>, weight: Weight) {
        let count = |weight: Weight| (weight * self.scale).round().min(MAX_COUNT) as u64;
        let _ = match before {
            Some(before) => writeln!(self.text, "{path} {} {}", count(before), count(weight)),
            None if count(weight) > 0 => writeln!(self.text, "{path} {}", count(weight)),
            None => Ok(()),
        };
    }
}

impl Graph<'_> {
    pub(super) fn lines(&self) -> Lines {
        let mut min_weight = (MIN_SHARE * self.width(self.tree.root())).max(f64::MIN_POSITIVE);
        loop {
            if let Some(lines) = self.lines_wider_than(min_weight) {
                return lines;
            }
            min_weight *= 2.0;
        }
    }

    fn width(&self, id: NodeId) -> Weight {
        self.changes
            .map_or(self.tree[id].total, |changes| changes[id].after)
    }

    /// Chooses the unit to count in, since inferno takes only whole numbers.
    fn empty_lines(&self) -> Lines {
        let total = self.width(self.tree.root());
        let has_fractions = self.tree.nodes.values().any(|n| n.total.fract() != 0.0);
        let (count_name, per_weight) = match self.profile.meta.unit {
            Unit::Samples if has_fractions => ("thousandths of a sample", 1e3),
            unit => (unit.label(), 1.0),
        };
        let scale = f64::min(per_weight, MAX_COUNT / total);
        Lines {
            count_name,
            factor: per_weight / scale,
            scale,
            ..Lines::default()
        }
    }

    /// `None` if that is too much to draw.
    fn lines_wider_than(&self, min_weight: Weight) -> Option<Lines> {
        let tree = self.tree;
        let mut lines = self.empty_lines();
        let mut path = String::new();
        // Each node, with its place among its siblings and the length of its parent's path.
        let mut pending = vec![(tree.root(), 0, 0)];
        let mut frames = 0;
        while let Some((id, turn, parent_length)) = pending.pop() {
            frames += 1;
            if frames > MAX_FRAMES || lines.text.len() > MAX_LINE_BYTES {
                return None;
            }
            let node = &tree[id];
            let is_wide = |&child: &NodeId| self.width(child) >= min_weight;
            let wide: Vec<_> = tree.children(id).iter().copied().filter(is_wide).collect();
            let is_cut = node.depth == MAX_ROWS && !wide.is_empty();
            // A frame's line holds all that its drawn callees do not.
            let rest = |of: &dyn Fn(NodeId) -> Weight| {
                of(id) - wide.iter().map(|&c| of(c)).sum::<Weight>()
            };
            let before = self.changes.map(|changes| rest(&|id| changes[id].before));
            let own = rest(&|id| self.width(id));

            path.truncate(parent_length);
            let Some(function) = node.function else {
                // The root has no line of its own to hold what is too narrow to draw.
                if own * lines.scale >= 0.5 {
                    lines.extend(&mut path, NARROW, 1, colors::OTHER);
                    lines.add(&path, before, own);
                }
                pending.extend(wide.iter().enumerate().rev().map(|(n, &c)| (c, n, 0)));
                continue;
            };
            let kind = self.profile.functions[function].kind;
            let shade = Shade::of(kind, node.tiers.dominant());
            lines.extend(&mut path, &self.label(id, function), turn, shade);
            lines.add(&path, before, own);
            if is_cut {
                lines.extend(&mut path, DEEPER, 0, colors::OTHER);
                let all_before = self.changes.map(|changes| changes[id].before);
                let deeper_before = all_before.zip(before).map(|(all, own)| all - own);
                lines.add(&path, deeper_before, self.width(id) - own);
                continue;
            }
            let length = path.len();
            pending.extend(wide.iter().enumerate().rev().map(|(n, &c)| (c, n, length)));
        }
        Some(lines)
    }

    /// The name, the location, and in words what the colour says.
    fn label(&self, id: NodeId, function: FunctionId) -> String {
        let node = &self.tree[id];
        let mut label = self.profile.functions[function].name.to_string();
        if let Some(location) = self.profile.location(self.profile.site_of(function)) {
            let _ = write!(label, " {location}");
        }
        if let Some(tier) = node.tiers.dominant() {
            let is_mixed = node.tiers.get(tier) < node.tiers.sum();
            let mostly = if is_mixed { "mostly " } else { "" };
            let _ = write!(label, " [{mostly}{}]", tier.label());
        }
        if 2.0 * node.estimated > node.total {
            label.push_str(" [estimated]");
        }
        label
    }
}
