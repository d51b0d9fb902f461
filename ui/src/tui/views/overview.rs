//! The first screen: findings, where the time went, and the hottest functions.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use tickscope_tick_processor::profile::{Finding, FunctionKind, Tier, Unit, Weight};

use super::canvas::{Canvas, cells, take_left, take_top};
use super::functions::{hot_columns, hot_row, is_estimate};
use super::table::{Column, Grid, mark_row};
use super::text::{
    duration, faint, location, name, percent, prose, span, stacked_bar, weight, wrap,
};
use super::{syntax, theme, why_no_samples};
use crate::tui::data::OverviewRow;
use crate::tui::state::{App, Cursor, Target};

const QUOTED_LINES: usize = 2;

pub(super) fn draw(canvas: &mut Canvas, app: &App, mut area: Rect) {
    let rows = &app.shown().overview.rows;
    let leading = rows.partition_point(|row| !matches!(row, OverviewRow::Function(_)));
    let gap = u16::from(area.height >= 28);
    findings(canvas, app, &mut area, leading);
    take_top(&mut area, gap);
    if let Some(reason) = why_no_samples(app) {
        return canvas.explain(area, reason);
    }
    time_split(canvas, app, &mut area);
    take_top(&mut area, gap);
    hottest(canvas, app, area, leading..rows.len());
}

/// The findings and notes, a row each, and the selected one in full.
fn findings(canvas: &mut Canvas, app: &App, area: &mut Rect, count: usize) {
    let shown = app.shown();
    let profile = &shown.profile;
    let rows = &shown.overview.rows[..count];
    let found = rows
        .iter()
        .filter(|row| matches!(row, OverviewRow::Finding(_)))
        .count();
    let filtered = *shown.filter() != Default::default();
    let note = match (found, filtered) {
        (0, _) => String::new(),
        (_, false) => format!("{found}, by cost"),
        (_, true) => format!("{found}, by cost in the whole run"),
    };
    canvas.heading(area, "Findings", faint(note));
    if found == 0 {
        let text = match &profile.findings {
            _ if app.live.is_some() && profile.samples.is_empty() => "None yet.",
            None => {
                "Findings need engine events, which this profile lacks; `tickscope --prof` records them."
            }
            Some(all) if all.is_empty() => {
                "None: no known cause of slowness costs this program enough to matter."
            }
            Some(_) => "None in what the filters leave.",
        };
        let lines = prose(text, area.width, theme::PLAIN);
        canvas.lines(take_top(area, cells(lines.len())), lines);
    }
    if count == 0 {
        return;
    }

    let current = app.list().cursor.row.min(count - 1);
    let list = take_top(area, cells(count).min((area.height / 5).max(1)));
    let columns = [
        Column::number("", 7),
        Column::fixed("", 20),
        Column::text("", 1),
    ];
    let grid = Grid::new(list, columns);
    for (row, position) in
        list.rows()
            .zip(Cursor::default().window_around(current, count, list.height))
    {
        match &rows[position] {
            OverviewRow::Finding(finding) => {
                let estimate = if finding.estimated { "≈" } else { "" };
                let cost = format!(
                    "{estimate}{}",
                    percent(finding.cost, shown.timeline.totals.values().sum())
                );
                let place = vec![
                    name(profile, finding.cause.function),
                    "  ".into(),
                    location(profile, finding.cause),
                ];
                let cost = if finding.cost > 0.0 {
                    cost
                } else {
                    String::new()
                };
                let kind = span(finding.kind.label(), theme::BAD);
                grid.row(
                    canvas,
                    row,
                    [
                        span(cost, theme::HOT.patch(theme::BOLD)).into(),
                        kind.into(),
                        place.into(),
                    ],
                );
            }
            OverviewRow::Note(note) => {
                canvas.line(row, vec![span("   note  ", theme::WARN), note.into()]);
            }
            OverviewRow::Function(_) => {}
        }
        mark_row(canvas, app, row, position);
    }

    // As tall as the longest text, so that the rest of the screen stays put.
    const INDENT: u16 = 2;
    let width = area.width.saturating_sub(INDENT).min(120);
    let tallest = rows
        .iter()
        .take(32)
        .map(|row| in_full(row, width).len())
        .max();
    let quoted = if found > 0 { QUOTED_LINES } else { 0 };
    let height = cells(tallest.unwrap_or(0) + quoted).min(area.height / 2);
    let mut text = take_top(area, height);
    take_left(&mut text, INDENT);
    let mut lines = in_full(&rows[current], width);
    if lines.len() > usize::from(text.height) && text.height > 0 {
        lines[usize::from(text.height) - 1] = faint("… d shows the rest").into();
    }
    canvas.lines(take_top(&mut text, cells(lines.len())), lines);
    if let OverviewRow::Finding(finding) = &rows[current] {
        quotes(canvas, app, text, finding);
    }
}

/// The line to change, and the dearest other line that pays for it.
fn quotes(canvas: &mut Canvas, app: &App, area: Rect, finding: &Finding) {
    let shown = app.shown();
    let place = |site| location(&shown.profile, site);
    let payer = (finding.payers.first()).filter(|&&site| place(site) != place(finding.cause));
    let sites = Vec::from_iter([finding.cause].into_iter().chain(payer.copied()));
    let Some(texts) = shown.quotes(&sites, &app.patience) else {
        return;
    };
    let width = sites.iter().map(|&site| place(site).width()).max();
    let quoted = ["cause ", "cost  "].into_iter().zip(sites).zip(&*texts);
    let quoted = quoted.filter_map(|(row, text)| Some((row, text.as_ref()?)));
    for (mut row, ((label, site), text)) in area.rows().zip(quoted) {
        canvas.target(row, Target::Site(site));
        canvas.at_left(&mut row, faint(label));
        canvas.line(take_left(&mut row, cells(width.unwrap_or(0))), place(site));
        canvas.at_left(&mut row, faint(" │ "));
        canvas.line(row, syntax::highlight(text));
    }
}

fn in_full(row: &OverviewRow, width: u16) -> Vec<Line<'static>> {
    match row {
        OverviewRow::Finding(finding) => [
            prose(&finding.message, width, theme::PLAIN),
            prose(&format!("→ {}", finding.fix), width, theme::GOOD),
        ]
        .concat(),
        // A short note is already whole in its row.
        OverviewRow::Note(note) if wrap(note, width.saturating_sub(7), theme::PLAIN).len() > 1 => {
            wrap(note, width, theme::PLAIN)
        }
        _ => Vec::new(),
    }
}

fn time_split(canvas: &mut Canvas, app: &App, area: &mut Rect) {
    let shown = app.shown();
    let (profile, total) = (&shown.profile, shown.selection.total());
    let mut facts = Vec::new();
    if let Some(length) = profile.meta.duration {
        facts.push(format!("ran {}", duration(length)));
    }
    let left_out = [
        ("waiting", shown.selection.waiting()),
        ("profiler", profile.meta.overhead),
    ];
    let left_out: Vec<_> = (left_out.into_iter())
        .filter(|part| part.1 > 0.0)
        .map(|(label, part)| format!("{label} {}", weight(profile, part)))
        .collect();
    if !left_out.is_empty() {
        facts.push(format!("not counted: {}", left_out.join(", ")));
    }
    let title = if profile.meta.unit == Unit::Bytes {
        "Bytes"
    } else {
        "Time"
    };
    canvas.heading(area, title, faint(facts.join(" · ")));

    let parts = parts(app);
    let bar = Vec::from_iter(parts.iter().map(|&(_, weight, style)| (weight, style)));
    canvas.line(take_top(area, 1), stacked_bar(&bar, area.width));
    let mut row = Rect::default();
    let is_visible = |part: &(_, Weight, _)| part.1 >= total / 200.0;
    for (label, weight, style) in parts.into_iter().filter(is_visible) {
        let entry = Line::from(vec![
            span(theme::BAR_CELL, style),
            format!(" {label} {}", percent(weight, total)).into(),
        ]);
        if entry.width() > usize::from(row.width) {
            row = take_top(area, 1);
        }
        canvas.at_left(&mut row, entry);
        take_left(&mut row, 2);
    }
}

/// The tiers, and each kind of time that has none, dearest first.
fn parts(app: &App) -> Vec<(&'static str, Weight, Style)> {
    let split = &app.shown().split;
    let tiers = Tier::ALL.map(|tier| (tier.label(), split.tiers.get(tier), theme::tier(tier)));
    let code = split.of(FunctionKind::JavaScript) + split.of(FunctionKind::Wasm);
    let kinds = (split.kinds.iter())
        .filter(|(kind, _)| !matches!(kind, FunctionKind::JavaScript | FunctionKind::Wasm))
        .map(|&(kind, weight)| (kind.label(), weight, theme::kind(kind)));
    let without_tier = ("javascript", code - split.tiers.sum(), theme::UNTIERED);
    let mut parts: Vec<_> = tiers
        .into_iter()
        .chain([without_tier])
        .chain(kinds)
        .collect();
    parts.retain(|part| part.1 > code * 1e-9);
    parts.sort_by(|a, b| b.1.total_cmp(&a.1));
    parts
}

fn hottest(canvas: &mut Canvas, app: &App, mut area: Rect, positions: Range<usize>) {
    let shown = app.shown();
    let mut visible = shown.functions.rows.iter().take(usize::from(area.height));
    let note = match visible.any(is_estimate) {
        true => "≈ is partly inferred",
        false => "",
    };
    canvas.heading(&mut area, "Hottest functions", faint(note));
    let grid = Grid::new(area, hot_columns(shown));
    grid.header(canvas, app, take_top(&mut area, 1));
    canvas.screen.page = area.height;
    let cursor = &app.list().cursor;
    let window = cursor.window_around(
        cursor.row.saturating_sub(positions.start),
        positions.len(),
        area.height,
    );
    for (row, index) in area.rows().zip(window) {
        if let OverviewRow::Function(function) = &shown.overview.rows[positions.start + index] {
            grid.row(canvas, row, hot_row(shown, function));
        }
        mark_row(canvas, app, row, positions.start + index);
    }
}
