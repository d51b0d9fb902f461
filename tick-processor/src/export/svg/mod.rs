//! Interactive flame graphs, drawn by inferno.

mod colors;
mod lines;

use std::collections::BTreeSet;
use std::io::{self, Write};

use inferno::flamegraph::color::{BackgroundColor, Color, PaletteMap};
use inferno::flamegraph::{self, Direction, Options, TextTruncateDirection};
use rustc_hash::FxHashMap;

use super::simplify::{Keep, simplify};
use crate::Selection;
use crate::aggregate::{CallTree, NodeId};
use crate::profile::*;
use colors::Shade;
use lines::{Graph, Lines};

/// Writes a flame graph coloured by tier, and by kind where a frame has none.
pub fn write(profile: &Profile, title: &str, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(by_tier(profile, title, Direction::Straight)?.as_bytes())
}

/// Writes the flame graph of `after`, red where a frame's own cost grew and blue where it shrank.
pub fn write_differential(
    before: &Profile,
    after: &Profile,
    title: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    // Process ids differ from run to run, so threads are not told apart.
    let tree = Selection::all(after).call_tree(after);
    let baseline = baseline(before, after, &tree);
    let graph = Graph {
        profile: after,
        tree: &tree,
        baseline: Some(&baseline),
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
        baseline: None,
    };
    let lines = graph.lines();
    let legend: BTreeSet<Shade> = lines.shades.values().copied().collect();
    draw(&lines, title, &Vec::from_iter(legend), direction)
}

/// For each node of `after`'s tree, the total of the same call path in `before`, in `after`'s unit.
fn baseline(before: &Profile, after: &Profile, tree: &CallTree) -> Table<NodeId, Weight> {
    // Edits move lines, and checkouts move folders, so neither is part of a function's identity.
    fn identity(profile: &Profile, id: FunctionId) -> (&str, Option<&str>) {
        let file = profile.script_of(id).map(Script::file_name);
        (&profile.functions[id].name, file)
    }
    let old = Selection::all(before).call_tree(before);
    let scale = match (before.nanos(1.0), after.nanos(1.0)) {
        (Some(before), Some(after)) => before / after,
        _ => 1.0,
    };

    // Several nodes can have one path, and then they share its old total as they do its new one.
    let mut paths = FxHashMap::default();
    let mut totals = vec![[old[old.root()].total * scale, tree[tree.root()].total]];
    let mut path_of: Table<NodeId, usize> = Table::default();
    for (side, profile, nodes, scale) in [(0, before, &old, scale), (1, after, tree, 1.0)] {
        path_of = Table::filled(nodes.nodes.len(), 0);
        for (id, node) in nodes.nodes.iter() {
            if let (Some(parent), Some(function)) = (node.parent, node.function) {
                let key = (path_of[parent], identity(profile, function));
                path_of[id] = *paths.entry(key).or_insert_with(|| {
                    totals.push([0.0; 2]);
                    totals.len() - 1
                });
                totals[path_of[id]][side] += node.total * scale;
            }
        }
    }
    let share = |(id, node): (NodeId, &crate::aggregate::Node)| {
        let [old, new] = totals[path_of[id]];
        old * node.total / new
    };
    tree.nodes.iter().map(share).collect()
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
    options.direction = direction;
    options.palette_map = Some(&mut palette);
    // The lines are pruned and in order already. A chart keeps their order, but in reverse.
    options.min_width = 0.0;
    options.flame_chart = true;

    let mut svg = Vec::new();
    flamegraph::from_lines(&mut options, lines.text.lines().rev(), &mut svg)?;
    let mut svg = lines::restore(&String::from_utf8_lossy(&svg));
    let end = svg.rfind("</svg>").unwrap_or(svg.len());
    svg.insert_str(end, &colors::legend(legend, options.font_size * 4));
    Ok(svg)
}
