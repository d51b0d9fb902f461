//! More about one row: a finding's evidence, a site's shapes, a function's history. The same rows
//! fill the pane under a table and, when they do not fit there, a popup.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use tickscope_tick_processor::Profile;
use tickscope_tick_processor::aggregate::{Edge, HistoryEvent};
use tickscope_tick_processor::profile::{Finding, FunctionId, IcSite, ShapeId, Site};
use tickscope_tick_processor::shapes::divergence;

use super::canvas::{Canvas, cells, take_left};
use super::text::{duration, faint, location, name, percent, prose, span, tail};
use super::{glossary, ics, theme};
use crate::tui::data::{Listing, OverviewRow};
use crate::tui::state::{App, Target, View};

/// More than anyone reads, and few enough to lay out within a frame.
const MOST_ROWS: usize = 400;

pub(super) struct Row<'a> {
    line: Line<'a>,
    /// Follows the line, and is not cut off with it.
    place: Span<'static>,
    pub(super) target: Option<Target>,
}

impl<'a> Row<'a> {
    pub(super) fn plain(line: impl Into<Line<'a>>) -> Self {
        Self {
            line: line.into(),
            place: Span::default(),
            target: None,
        }
    }

    pub(super) fn title(title: &'a str) -> Self {
        Self::plain(span(title, theme::HEADING))
    }

    pub(super) fn choosing(target: Target, line: impl Into<Line<'a>>) -> Self {
        Self {
            target: Some(target),
            ..Self::plain(line)
        }
    }

    /// A row that ends in a location, and leads to it.
    fn leading_to(profile: &Profile, site: Site, spans: Vec<Span<'a>>) -> Self {
        Self {
            place: location(profile, site),
            ..Self::choosing(Target::Site(site), spans)
        }
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, mut area: Rect) {
        const GAP: u16 = 2;
        let place = faint(tail(&self.place.content, area.width / 2));
        let reserved = match cells(place.width()) {
            0 => 0,
            width => width + GAP,
        };
        let width = area.width.saturating_sub(reserved);
        let used = canvas.line(Rect { width, ..area }, self.line.clone());
        take_left(&mut area, used + GAP);
        canvas.line(area, place);
    }
}

fn paragraph<'a>(text: &str, width: u16, style: Style) -> impl Iterator<Item = Row<'a>> + use<'a> {
    prose(text, width, style).into_iter().map(Row::plain)
}

/// Draws as many rows as fit, and says how to see the rest.
pub(super) fn preview(canvas: &mut Canvas, area: Rect, mut rows: Vec<Row>) {
    let height = usize::from(area.height);
    if rows.len() > height && height > 1 {
        rows[height - 1] = Row::plain(faint(format!("… d shows {} more", rows.len() + 1 - height)));
    }
    for (area, row) in area.rows().zip(rows) {
        row.draw(canvas, area);
        if let Some(target) = row.target {
            canvas.target(area, target);
        }
    }
}

/// The title and rows of the popup for what the cursor is on.
pub(super) fn of_current(app: &App, width: u16) -> (String, Vec<Row<'_>>) {
    let profile = &app.shown().profile;
    let list = app.list();
    match (app.view, app.shown().overview.rows.get(list.cursor.row)) {
        (View::Overview, Some(OverviewRow::Finding(found))) => {
            return (
                found.kind.label().to_owned(),
                finding(profile, found, width),
            );
        }
        (View::Overview, Some(OverviewRow::Note(note))) => {
            return (
                "Note".to_owned(),
                paragraph(note, width, theme::PLAIN).collect(),
            );
        }
        (View::Ics, _) if let Some(ic) = ics::site_at(app, list.cursor.row) => {
            return (format!("Shapes at {}", ics::access(ic)), cache(profile, ic));
        }
        _ => {}
    }
    let Some(site) = app.subject() else {
        return (
            "Details".to_owned(),
            vec![Row::plain("Select a function first.")],
        );
    };
    let mut rows = Vec::new();
    if app.view == View::Source
        && let Some(listing) = app.listing()
    {
        let number = listing.line_at(app.source_row(&listing));
        rows.push(Row::title("This line"));
        rows.extend(line(app, &listing, number, width));
    }
    rows.extend(function(app, site.function, width));
    (profile.functions[site.function].name.to_string(), rows)
}

fn finding<'a>(profile: &'a Profile, finding: &Finding, width: u16) -> Vec<Row<'a>> {
    let paragraph = |text: &str, style| paragraph(text, width, style);
    let place = |site: Site| {
        Row::leading_to(
            profile,
            site,
            vec!["  ".into(), name(profile, site.function)],
        )
    };
    let mut rows: Vec<_> = paragraph(&finding.message, theme::PLAIN).collect();
    rows.push(Row::title("What to change"));
    rows.extend(paragraph(&finding.fix, theme::GOOD));
    rows.push(place(finding.cause));
    if !finding.evidence.is_empty() {
        rows.push(Row::title("Evidence"));
        rows.extend(
            finding
                .evidence
                .iter()
                .flat_map(|text| paragraph(&format!("• {text}"), theme::PLAIN)),
        );
    }
    if !finding.payers.is_empty() {
        rows.push(Row::title("Where the time goes"));
        rows.extend(finding.payers.iter().take(MOST_ROWS).copied().map(place));
    }
    if !finding.shapes.is_empty() {
        rows.push(Row::title("Shapes"));
        rows.extend(shapes(profile, &finding.shapes));
    }
    rows
}

fn function(app: &App, function: FunctionId, width: u16) -> Vec<Row<'_>> {
    let shown = app.shown();
    let profile = &*shown.profile;
    let related = |edge: &Edge| {
        let share = format!("{:>8}  ", percent(edge.weight, shown.selection.total()));
        Row::leading_to(
            profile,
            shown.hottest[edge.function],
            vec![share.into(), name(profile, edge.function)],
        )
    };
    let mut rows = vec![Row::title(history_title(app, function))];
    rows.extend(history(app, function, width));
    let row = shown
        .functions
        .rows
        .iter()
        .find(|row| row.function == function);
    let helpers = row.map_or(&[][..], |row| &row.helpers);
    for (title, edges) in [
        ("Within its own time", helpers),
        ("Callers", &shown.callers[function]),
        ("Callees", &shown.callees[function]),
    ] {
        if !edges.is_empty() {
            rows.push(Row::title(title));
            rows.extend(edges.iter().take(MOST_ROWS).map(related));
        }
    }
    rows
}

pub(super) fn history_title(app: &App, function: FunctionId) -> &'static str {
    match glossary::row_meaning(&app.shown().profile.functions[function]) {
        Some(_) => "What it is",
        None => "History",
    }
}

/// Each compilation and deopt, with the function's own samples from then until the next.
pub(super) fn history(app: &App, function: FunctionId, width: u16) -> Vec<Row<'_>> {
    let shown = app.shown();
    let profile = &*shown.profile;
    if let Some(meaning) = glossary::row_meaning(&profile.functions[function]) {
        return paragraph(meaning, width, theme::PLAIN).collect();
    }
    let history = shown.history(function, &app.patience);
    let entries = match history.as_deref() {
        None => return vec![Row::plain(faint("Adding up…"))],
        Some(None) => {
            return vec![Row::plain(
                "This profile does not record when functions were compiled.",
            )];
        }
        Some(Some(entries)) if entries.is_empty() => {
            return vec![Row::plain("It was not compiled during the recording.")];
        }
        Some(Some(entries)) => entries,
    };
    let mut rows = vec![Row::plain(faint(format!("{:>8} {:>8}", "At", "Samples")))];
    for entry in entries.iter().take(MOST_ROWS) {
        let samples = entry.samples.sum();
        let samples = if samples > 0.0 {
            format!("{samples:.0}")
        } else {
            String::new()
        };
        let mut spans = vec![
            faint(format!("{:>8} ", duration(entry.time))),
            format!("{samples:>8}  ").into(),
        ];
        rows.push(match &entry.event {
            HistoryEvent::Compiled(tier) => {
                spans.push(span(tier.label(), theme::tier(*tier)));
                Row::plain(spans)
            }
            HistoryEvent::Deoptimized(deopt) => {
                spans.extend([
                    span("deopt: ", theme::HOT),
                    glossary::short_reason(&deopt.reason).into(),
                ]);
                Row::leading_to(profile, deopt.site, spans)
            }
            HistoryEvent::Refused(reason) => {
                spans.extend([
                    span("not optimized: ", theme::BAD),
                    reason.to_string().into(),
                ]);
                Row::plain(spans)
            }
        });
    }
    if entries.len() > MOST_ROWS {
        rows.push(Row::plain(faint(format!(
            "… and {} more",
            entries.len() - MOST_ROWS
        ))));
    }
    rows
}

/// What was unusual at an inline cache, and the shapes that it met.
pub(super) fn cache<'a>(profile: &'a Profile, ic: &IcSite) -> Vec<Row<'a>> {
    let mut rows: Vec<_> = oddities(ic)
        .map(|text| Row::plain(span(text, theme::WARN)))
        .collect();
    rows.extend(shapes(profile, &ic.shapes));
    rows
}

fn oddities(ic: &IcSite) -> impl Iterator<Item = String> {
    let texts = [
        ic.out_of_bounds.then(|| "out of bounds".to_owned()),
        (ic.many_keys && !ic.is_indexed()).then(|| "the key varies".to_owned()),
        ic.slow_reason
            .as_ref()
            .map(|reason| format!("slow path: {reason}")),
    ];
    texts.into_iter().flatten()
}

/// The family tree of some shapes, with the line that made each branch. `●` marks those met.
fn shapes<'a>(profile: &'a Profile, shapes: &[ShapeId]) -> Vec<Row<'a>> {
    let mut tree = divergence(profile, &shapes[..shapes.len().min(MOST_ROWS)]);
    if tree.is_empty() {
        return vec![Row::plain(faint("No shapes were recorded here."))];
    }
    // Going upwards, `continues[depth]` says whether a sibling at that depth is still to come.
    let mut continues: Vec<bool> = Vec::new();
    let mut rows = Vec::new();
    while let Some(shape) = tree.pop() {
        let depth = shape.depth as usize;
        continues.resize(depth + 1, false);
        let branches = (1..=depth).map(|level| match (level == depth, continues[level]) {
            (true, true) => "├ ",
            (true, false) => "└ ",
            (false, true) => "│ ",
            (false, false) => "  ",
        });
        let met = span(if shape.is_met { "● " } else { "  " }, theme::HOT);
        let mut spans = vec![met, faint(branches.collect::<String>()), shape.text.into()];
        continues[depth] = true;
        rows.push(match shape.made_at {
            Some(site) => {
                spans.extend([faint("  by "), name(profile, site.function)]);
                Row::leading_to(profile, site, spans)
            }
            None => {
                spans.extend(shape.is_met.then(|| faint("  made by unrecorded code")));
                Row::plain(spans)
            }
        });
    }
    rows.reverse();
    rows
}

/// The findings, inline caches, deopts and shapes on one line of source.
pub(super) fn line<'a>(app: &'a App, listing: &Listing, number: u32, width: u16) -> Vec<Row<'a>> {
    let profile = &app.shown().profile;
    let is_here = |site: &Site| {
        site.line == Some(number) && profile.functions[site.function].script == app.script()
    };
    let mut rows = Vec::new();
    for finding in profile.findings.iter().flatten() {
        let kind = span(format!("{}: ", finding.kind.label()), theme::BAD);
        if is_here(&finding.cause) {
            rows.extend(paragraph(&finding.message, width, theme::PLAIN));
            rows.extend(paragraph(&format!("→ {}", finding.fix), width, theme::GOOD));
        } else if finding.payers.iter().any(is_here) {
            let spans = vec![
                kind,
                "caused in ".into(),
                name(profile, finding.cause.function),
            ];
            rows.push(Row::leading_to(profile, finding.cause, spans));
        }
    }
    if let Some(margin) = listing.marked.get(&number) {
        let sites = profile.ics.as_deref().unwrap_or_default();
        rows.extend(margin.ics.iter().take(MOST_ROWS).map(|&index| {
            let ic = &sites[index];
            let facts: Vec<_> = [ic.met()].into_iter().chain(oddities(ic)).collect();
            let text = format!(" {}  {}", ics::access(ic), facts.join(", "));
            Row::plain(vec![
                span(ic.state.label(), theme::ic_state(ic.state)),
                text.into(),
            ])
        }));
        rows.extend(margin.deopts.iter().map(|(reason, count)| {
            Row::plain(vec![
                span(format!("deopt ×{count}"), theme::HOT),
                format!(" {}", glossary::short_reason(reason)).into(),
            ])
        }));
    }
    let sites = profile.ics.as_deref().unwrap_or_default();
    let ics = listing
        .marked
        .get(&number)
        .map_or(&[][..], |margin| &margin.ics);
    for alike in ics
        .chunk_by(|&a, &b| sites[a].shapes == sites[b].shapes)
        .take(8)
    {
        let ic = &sites[alike[0]];
        let title = format!("Shapes at {}", ics::access(ic));
        rows.push(Row::plain(span(title, theme::HEADING)));
        rows.extend(shapes(profile, &ic.shapes));
    }
    if rows.is_empty() {
        rows.push(Row::plain(faint(
            "No finding, slow inline cache or deopt on this line.",
        )));
    }
    rows
}
