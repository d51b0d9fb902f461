//! A flame graph, with its root at the top.

use std::sync::Arc;

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use rustc_hash::FxHashSet;
use tickscope_tick_processor::aggregate::NodeId;
use tickscope_tick_processor::profile::{FunctionId, Tier};
use unicode_width::UnicodeWidthStr;

use super::canvas::{Canvas, take_bottom, take_left, take_top};
use super::text::{counted, faint, location, name, percent, span, tiers_in_words, weight};
use super::{diff, theme, why_no_samples};
use crate::tui::data::{Graph, Matches};
use crate::tui::state::{App, Palette, Target};

pub(super) fn draw(canvas: &mut Canvas, app: &App, area: Rect) {
    match why_no_samples(app) {
        Some(reason) => canvas.explain(area, reason),
        None => graph(canvas, app, area),
    }
}

/// Draws the current view's graph, and under it what the cursor is on.
pub(super) fn graph(canvas: &mut Canvas, app: &App, mut area: Rect) {
    let Some(graph) = app.graph() else {
        return canvas.pending(area);
    };
    let flame = app.flame();
    let (spine, zoom) = flame.locate(&graph);
    let cursor = spine[spine.len() - 1];
    let needle = &app.search.needle;
    let matches = (!needle.is_empty())
        .then(|| graph.search(needle, &app.patience))
        .flatten();
    let mut status = take_bottom(&mut area, 3);

    // Show what the cursor calls, too: a graph scrolled to end at the cursor would hide it.
    let below = std::iter::successors(Some(cursor), |&node| {
        graph.tree.children(node).first().copied()
    });
    let lookahead = below.skip(1).take(usize::from(area.height / 2)).count();
    let top = flame
        .scroll
        .window_around(spine.len() - 1, spine.len() + lookahead, area.height)
        .start;
    canvas.screen.page = area.height;
    let mut cursor_area = None;
    let mut packages = Vec::new();
    for block in graph.layout(
        &spine,
        zoom,
        area.width,
        top..top + usize::from(area.height),
    ) {
        let y = area.y + (block.depth - top) as u16;
        let cells = Rect::new(
            area.x + block.columns.start,
            y,
            block.columns.len() as u16,
            1,
        );
        let Some(node) = block.node else {
            canvas.line(cells, faint("·".repeat(block.columns.len())));
            continue;
        };
        let function = graph.tree[node].function;
        let (style, mark) = match (&matches, function) {
            (Some(matches), Some(function)) if matches.functions[function] => (theme::MATCH, ""),
            (Some(_), _) => (theme::MUTED, ""),
            _ if block.depth < zoom => (theme::MUTED, ""),
            _ => look(app, &graph, node),
        };
        let label = match function {
            Some(function) => &*graph.profile.functions[function].name,
            None if flame.inverted => "all, inverted: where the time ends up, then who called",
            None => "all",
        };
        let profile = &graph.profile;
        let package = function.and_then(|id| Some((profile.script_of(id)?.package()?, id)));
        packages.extend(package);
        let place = function.and_then(|function| profile.location(profile.site_of(function)));
        frame(canvas, cells, style, [mark, label], place);
        canvas.target(cells, Target::Node(node));
        if node == cursor {
            cursor_area = Some(cells);
        }
    }
    if let Some(cells) = cursor_area {
        canvas.highlight(cells, theme::CURSOR);
    }

    let zoomed = if zoom > 0 { ", zoomed" } else { "" };
    let folded = match graph.hidden {
        Some(_) => ", runtime folded",
        None => "",
    };
    let title = format!("Depth {}{zoomed}{folded}", spine.len() - 1);
    canvas.heading(
        &mut status,
        &title,
        legend(app, &graph, matches, &packages, area.width),
    );
    describe(canvas, app, &graph, cursor, status);
}

/// A frame's colour, and the mark that says the same without colour.
fn look(app: &App, graph: &Graph, node: NodeId) -> (Style, &'static str) {
    let change = graph.changes.as_ref().map(|changes| changes[node]);
    let node = &graph.tree[node];
    match (app.palette, node.function) {
        (Palette::Change, _) => change.map_or((theme::MUTED, ""), diff::block),
        (Palette::Package, Some(function)) => (
            theme::package_block(&graph.profile, function, node.depth),
            "",
        ),
        (Palette::Tier, Some(_)) => node.tiers.dominant().map_or((theme::MUTED, ""), |tier| {
            theme::tier_block(tier, node.depth)
        }),
        (_, None) => (theme::MUTED, ""),
    }
}

fn frame(
    canvas: &mut Canvas,
    mut cells: Rect,
    style: Style,
    label: [&str; 2],
    place: Option<String>,
) {
    // Without colour, a rule shows how far the frame reaches.
    let (edge, fill) = if canvas.colour {
        ("▏", " ")
    } else {
        ("[", "─")
    };
    canvas.line(cells, span(fill.repeat(usize::from(cells.width)), style));
    canvas.line(take_left(&mut cells, 1), span(edge, style));
    if cells.width > 1 {
        canvas.at_left(&mut cells, label.map(|text| span(text, style)).to_vec());
    }
    if let Some(place) = place.filter(|place| place.width() + 2 <= usize::from(cells.width)) {
        canvas.line(
            cells,
            span(format!(" {place}"), style.patch(theme::FAINT_ON_PAPER)),
        );
    }
}

/// `packages` are those on screen, each with one of its functions.
fn legend(
    app: &App,
    graph: &Graph,
    matches: Option<Arc<Matches>>,
    packages: &[(&str, FunctionId)],
    width: u16,
) -> Line<'static> {
    if let Some(matches) = matches {
        let share = percent(matches.weight, graph.tree[graph.tree.root()].total);
        let found = counted(matches.nodes.len(), "frame");
        return span(
            format!("{found} with “{}”: {share}", app.search.needle),
            theme::BOLD,
        )
        .into();
    }
    let entries = match app.palette {
        Palette::Change if graph.changes.is_none() => vec![faint("no comparison for this graph")],
        Palette::Change => vec![
            span(" +grew ", theme::paper(theme::GROWN_BLOCKS[1])),
            span(" -shrank ", theme::paper(theme::SHRUNK_BLOCKS[1])),
            span(" within noise ", theme::MUTED),
        ],
        Palette::Package if !app.colour => return Line::default(),
        Palette::Package => {
            let mut entries = vec![span(" my code ", theme::paper(theme::OWN_BLOCKS[0][0]))];
            let mut seen = FxHashSet::default();
            let distinct = packages.iter().filter(|package| seen.insert(package.0));
            for &(package, function) in distinct.take(usize::from(width / 50)) {
                let style = theme::package_block(&graph.profile, function, 0);
                entries.push(span(format!(" {package:.14} "), style));
            }
            entries.push(span(" runtime ", theme::paper(theme::RUNTIME_BLOCKS[0])));
            entries.push(span(" GC, compile ", theme::paper(theme::ENGINE_BLOCK)));
            entries
        }
        Palette::Tier if app.shown().split.tiers.sum() == 0.0 => {
            vec![faint("this profile does not record tiers")]
        }
        Palette::Tier => Vec::from(Tier::ALL.map(|tier| {
            let (style, mark) = theme::tier_block(tier, 0);
            span(format!(" {mark}{} ", tier.label()), style)
        })),
    };
    entries.into()
}

fn describe(canvas: &mut Canvas, app: &App, graph: &Graph, id: NodeId, mut area: Rect) {
    let node = &graph.tree[id];
    let profile = &graph.profile;
    let whole = graph.tree[graph.tree.root()].total;
    let mut title = match node.function {
        Some(function) => vec![
            name(profile, function),
            "  ".into(),
            location(profile, profile.site_of(function)),
        ],
        None => vec![span("all", theme::BOLD)],
    };
    if node.inlined > node.total / 2.0 {
        title.push(faint("  inlined"));
    }
    if node.estimated > 0.0 {
        title.push(span(
            format!("  ≈ {} estimated", percent(node.estimated, node.total)),
            theme::WARN,
        ));
    }
    canvas.line(take_top(&mut area, 1), title);

    if let (Some(changes), Ok(comparison)) = (&graph.changes, &app.shown().comparison) {
        canvas.line(area, diff::in_words(&comparison.diff.profile, changes[id]));
        return;
    }
    let mut facts = vec![
        span(percent(node.total, whole), theme::HOT.patch(theme::BOLD)),
        Span::raw(format!(" {}", weight(profile, node.total))),
    ];
    if !app.flame().inverted && node.function.is_some() {
        facts.push(format!("  self {}", percent(node.self_weight, whole)).into());
    }
    facts.push(faint(format!("  {}", tiers_in_words(&node.tiers))));
    canvas.line(area, facts);
}
