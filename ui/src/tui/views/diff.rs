//! What changed since an earlier profile: the total, the findings, and each function.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use tickscope_tick_processor::Profile;
use tickscope_tick_processor::diff::{Change, Diff};
use tickscope_tick_processor::text::weight;

use super::canvas::{Canvas, cells, take_top};
use super::table::{self, Column};
use super::text::{faint, location, name, span};
use super::theme;
use crate::tui::state::App;

pub(super) fn draw(canvas: &mut Canvas, app: &App, mut area: Rect) {
    let comparison = match &app.shown().comparison {
        Ok(comparison) => comparison,
        Err(reason) => return canvas.explain(area, reason),
    };
    let diff = &comparison.diff;
    let profile = &diff.profile;
    let mut total = vec![span("Total ", theme::BOLD)];
    total.extend(in_words(profile, diff.total));
    canvas.line(take_top(&mut area, 1), total);
    if let [Some(before), Some(after)] = &diff.engines
        && before != after
    {
        canvas.line(
            take_top(&mut area, 1),
            span(
                format!("The engine changed from {before} to {after}."),
                theme::WARN,
            ),
        );
    }
    let findings = findings(diff);
    if !findings.is_empty() {
        canvas.heading(&mut area, "Findings", faint(findings.len().to_string()));
        let height = cells(findings.len()).min(area.height / 3);
        canvas.lines(take_top(&mut area, height), findings);
    }

    canvas.heading(
        &mut area,
        "Functions",
        faint("own cost; in brackets is within sampling noise"),
    );
    let columns = [
        Column::number("Change", 11),
        Column::number("Before", 8),
        Column::number("After", 8),
        Column::number("In total", 11),
        Column::text("Function", 6),
        Column::path("Location", 5),
    ];
    table::draw(canvas, app, area, columns, |position| {
        let row = comparison.rows.get(app.list().sort, position)?;
        let amount = |value| {
            if value > 0.0 {
                weight(profile, value)
            } else {
                "–".to_owned()
            }
        };
        Some([
            delta(profile, row.self_change).into(),
            amount(row.self_change.before).into(),
            amount(row.self_change.after).into(),
            delta(profile, row.total_change).into(),
            name(profile, row.function).into(),
            location(profile, profile.site_of(row.function)).into(),
        ])
    });
}

fn findings(diff: &Diff) -> Vec<Line<'_>> {
    let profile = &diff.profile;
    let groups = [
        (&diff.findings_came, " new  ", theme::BAD),
        (&diff.findings_went, " gone ", theme::GOOD),
    ];
    let lines = groups.into_iter().flat_map(|(findings, label, style)| {
        findings.iter().flatten().map(move |finding| {
            Line::from(vec![
                span(label, style.patch(theme::BOLD)),
                format!("{} in ", finding.kind.label()).into(),
                name(profile, finding.cause.function),
                "  ".into(),
                location(profile, finding.cause),
            ])
        })
    });
    lines.collect()
}

fn delta(profile: &Profile, change: Change) -> Span<'static> {
    let size = weight(profile, change.delta().abs());
    match (change.is_significant(), change.delta() > 0.0) {
        _ if change.delta() == 0.0 => Span::default(),
        (false, grew) => faint(format!("({}{size})", if grew { '+' } else { '-' })),
        (true, true) => span(format!("+{size}"), theme::BAD.patch(theme::BOLD)),
        (true, false) => span(format!("-{size}"), theme::ACCENT.patch(theme::BOLD)),
    }
}

/// Such as `1.20 s → 800 ms  -400 ms (-33.3%)`.
pub(super) fn in_words(profile: &Profile, change: Change) -> Vec<Span<'static>> {
    let remark = match change.percent() {
        _ if !change.is_significant() => " within sampling noise".to_owned(),
        Some(percent) => format!(" ({percent:+.1}%)"),
        None => " (new)".to_owned(),
    };
    let amounts = format!(
        "{} → {}  ",
        weight(profile, change.before),
        weight(profile, change.after)
    );
    vec![amounts.into(), delta(profile, change), remark.into()]
}

/// A frame's colour in the differential flame graph, and its mark.
pub(super) fn block(change: Change) -> (Style, &'static str) {
    let large = change.delta().abs() > change.before.max(change.after) / 3.0;
    match (change.is_significant(), change.delta() > 0.0) {
        (false, _) => (theme::MUTED, ""),
        (true, true) => (theme::paper(theme::GROWN_BLOCKS[usize::from(large)]), "+"),
        (true, false) => (theme::paper(theme::SHRUNK_BLOCKS[usize::from(large)]), "-"),
    }
}
