//! Interactive flame graphs, drawn by inferno.

mod colors;
mod lines;

use std::collections::BTreeSet;
use std::io::{self, Write};

use inferno::flamegraph::color::{BackgroundColor, Color, PaletteMap};
use inferno::flamegraph::{self, Direction, Options, TextTruncateDirection};

use super::simplify::{Keep, simplify};
use crate::Selection;
use crate::diff::{Diff, DiffTree};
use crate::profile::Profile;
use colors::Shade;
use lines::{Graph, Lines};

/// Neighbours of one colour need a line between them, thin enough to leave narrow frames visible.
const STYLE: &str = "#frames > g:not(:hover) > rect { stroke: #fff; stroke-width: 0.5; } \
                     #search { opacity: 1; }";

const ROWS_ON_A_SCREEN: usize = 50;

/// Writes a flame graph coloured by tier, and by kind where a frame has none.
pub fn write(profile: &Profile, title: &str, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(by_tier(profile, title, Direction::Straight)?.as_bytes())
}

/// Writes the flame graph of the second profile, red where a frame's own cost grew and blue where
/// it shrank. Callees that are gone count as their caller's own cost.
pub fn write_differential(diff: &Diff, title: &str, out: &mut dyn Write) -> io::Result<()> {
    let DiffTree { tree, totals, .. } = &diff.tree();
    let graph = Graph {
        profile: &diff.profile,
        tree,
        changes: Some(totals),
    };
    let legend = [colors::GREW, colors::SHRANK];
    let svg = draw(&graph.lines(), title, &legend, Direction::Straight)?;
    out.write_all(svg.as_bytes())
}

/// The flame graph as a document, growing in either direction.
pub(super) fn by_tier(profile: &Profile, title: &str, direction: Direction) -> io::Result<String> {
    let keep = Keep {
        tiers: true,
        threads_as_roots: true,
    };
    let profile = &simplify(profile, keep);
    let graph = Graph {
        profile,
        tree: &Selection::all(profile).call_tree(profile),
        changes: None,
    };
    let lines = graph.lines();
    let legend: BTreeSet<Shade> = lines.shades.values().copied().collect();
    draw(&lines, title, &Vec::from_iter(legend), direction)
}

fn draw(lines: &Lines, title: &str, legend: &[Shade], direction: Direction) -> io::Result<String> {
    if lines.text.is_empty() {
        return Err(io::Error::other("there are no samples to draw"));
    }
    let mut palette = PaletteMap::default();
    palette.insert("", colors::OTHER.color());
    for (name, shade) in &lines.shades {
        palette.insert(name, shade.color());
    }
    let mut options = Options::default();
    options.title = lines::drawable(title);
    // The legend takes the subtitle's row.
    options.subtitle = Some(" ".to_owned());
    options.count_name = lines.count_name.to_owned();
    options.factor = lines.factor;
    options.name_type = String::new();
    options.bgcolors = Some(BackgroundColor::Flat(Color::new(255, 255, 255)));
    options.text_truncate_direction = TextTruncateDirection::Right;
    // A browser starts at the top, where a tall graph has nothing but the tips of its towers.
    let rows = lines
        .text
        .lines()
        .map(|line| line.matches(';').count())
        .max();
    options.direction = match rows > Some(ROWS_ON_A_SCREEN) {
        true => Direction::Inverted,
        false => direction,
    };
    options.palette_map = Some(&mut palette);
    // The lines are pruned and in order already. A chart keeps their order, but in reverse.
    options.min_width = 0.0;
    options.flame_chart = true;

    let mut svg = Vec::new();
    flamegraph::from_lines(&mut options, lines.text.lines().rev(), &mut svg)?;
    let mut svg = lines::restore(&String::from_utf8_lossy(&svg));
    let end = svg.rfind("</svg>").unwrap_or(svg.len());
    let legend = colors::legend(legend, options.font_size * 4);
    svg.insert_str(end, &format!("<style>{STYLE}</style>{legend}"));
    Ok(svg)
}
