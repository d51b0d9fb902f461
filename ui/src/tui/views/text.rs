//! Small pieces of text that several views share.

use std::borrow::Cow;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use tickscope_tick_processor::Profile;
use tickscope_tick_processor::aggregate::TierSplit;
use tickscope_tick_processor::profile::{FunctionId, Nanos, Site, Tier, Unit, Weight};
use tickscope_tick_processor::text::{self, printable};
use unicode_width::UnicodeWidthStr;

use super::theme;
use crate::tui::data::Analysis;

pub(super) fn span<'a>(text: impl Into<Cow<'a, str>>, style: Style) -> Span<'a> {
    Span::styled(text, style)
}

pub(super) fn faint<'a>(text: impl Into<Cow<'a, str>>) -> Span<'a> {
    span(text, theme::FAINT)
}

pub(super) fn wrap(text: &str, width: u16, style: Style) -> Vec<Line<'static>> {
    let text = printable(text);
    let lines = textwrap::wrap(&text, usize::from(width.max(1)));
    lines
        .into_iter()
        .map(|line| span(line.into_owned(), style).into())
        .collect()
}

/// As [`wrap`], for sentences in which backticks mark code.
pub(super) fn prose(text: &str, width: u16, style: Style) -> Vec<Line<'static>> {
    let mut lines = wrap(text, width, style);
    if !text.matches('`').count().is_multiple_of(2) {
        return lines;
    }
    let mut is_code = false;
    for line in &mut lines {
        let text = line.to_string();
        let parts = text.split('`').enumerate().map(|(index, part)| {
            is_code ^= index > 0;
            let weight = if is_code { theme::BOLD } else { theme::PLAIN };
            span(part.to_owned(), style.patch(weight))
        });
        *line = parts.collect();
    }
    lines
}

/// A count with its noun, such as `1 deopt` or `3 deopts`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    text::count(count as u64, noun, &format!("{noun}s"))
}

pub(super) fn duration(nanos: Nanos) -> String {
    text::duration(nanos as f64)
}

/// A moment on a time axis, without the digits that say nothing: `0`, `1.5 s`.
pub(super) fn moment(nanos: Nanos) -> String {
    let text = duration(nanos);
    match text.split_once(' ') {
        _ if nanos == 0 => "0".to_owned(),
        Some((number, unit)) if number.contains('.') => {
            format!(
                "{} {unit}",
                number.trim_end_matches('0').trim_end_matches('.')
            )
        }
        _ => text,
    }
}

/// A weight with its unit, and as time too where that is known: `1204 samples, 1.20 s`.
pub(super) fn weight(profile: &Profile, weight: Weight) -> String {
    let amount = text::weight(profile, weight);
    let noun = if weight == 1.0 { "sample" } else { "samples" };
    match (profile.meta.unit, profile.nanos(weight)) {
        (Unit::Samples, Some(nanos)) => format!("{amount} {noun}, {}", text::duration(nanos)),
        (Unit::Samples, None) => format!("{amount} {noun}"),
        _ => amount,
    }
}

/// Never `0.0%` for something that was sampled.
pub(super) fn percent(weight: Weight, total: Weight) -> String {
    match 100.0 * weight / total {
        _ if weight <= 0.0 || total <= 0.0 => "0%".to_owned(),
        share if share < 0.05 => "<0.1%".to_owned(),
        share if share >= 99.95 => "100%".to_owned(),
        share => format!("{share:.1}%"),
    }
}

/// A share of everything selected, in a colour that says how much it matters.
pub(super) fn share(shown: &Analysis, weight: Weight) -> Span<'static> {
    let style = match shown.selection.percent(weight) {
        10.0.. => theme::HOT.patch(theme::BOLD),
        1.0.. => theme::PLAIN,
        _ => theme::FAINT,
    };
    span(percent(weight, shown.selection.total()), style)
}

/// A line as long as a part of `width`, in half cells. Anything above nothing shows.
pub(super) fn bar(fraction: f64, width: u16) -> String {
    let halves = (fraction.clamp(0.0, 1.0) * f64::from(width) * 2.0).ceil() as usize;
    "━".repeat(halves / 2) + &"╸".repeat(halves % 2)
}

/// One cell of a column chart. Anything above nothing shows.
pub(super) fn level(fraction: f32) -> &'static str {
    const LEVELS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
    let eighths = (fraction.clamp(0.0, 1.0) * 8.0).round() as usize;
    LEVELS[eighths.max(usize::from(fraction > 0.0))]
}

/// A bar `width` cells long, shared between parts by their weights.
pub(super) fn stacked_bar(parts: &[(Weight, Style)], width: u16) -> Vec<Span<'static>> {
    let total: Weight = parts.iter().map(|part| part.0).sum();
    let (mut sum, mut drawn) = (0.0, 0);
    let spans = parts.iter().map(|&(weight, style)| {
        sum += weight;
        let end = (sum / total * f64::from(width)).round() as usize;
        span(
            theme::BAR_CELL.repeat(end - std::mem::replace(&mut drawn, end)),
            style,
        )
    });
    spans.collect()
}

/// The split between tiers as a bar, and the main one by name.
pub(super) fn tiers(split: &TierSplit) -> Line<'static> {
    let Some(main) = split.dominant() else {
        return Line::default();
    };
    let parts = Tier::ALL.map(|tier| (split.get(tier), theme::tier(tier)));
    let mut spans = stacked_bar(&parts, 5);
    let name = match main {
        Tier::Interpreted => " int",
        Tier::Baseline => " base",
        Tier::MidTier => " mid",
        Tier::Optimized => " opt",
    };
    spans.push(span(name, theme::tier(main)));
    spans.into()
}

/// The split between tiers in words, such as `optimized 96% · interpreted 4%`.
pub(super) fn tiers_in_words(split: &TierSplit) -> String {
    let mut used: Vec<_> = Tier::ALL
        .into_iter()
        .filter(|&tier| split.get(tier) > 0.0)
        .collect();
    used.sort_by(|&a, &b| split.get(b).total_cmp(&split.get(a)));
    let parts = used
        .iter()
        .map(|&tier| format!("{} {}", tier.label(), percent(split.get(tier), split.sum())));
    parts.collect::<Vec<_>>().join(" · ")
}

/// A function's name; the user's own stand out.
pub(super) fn name(profile: &Profile, function: FunctionId) -> Span<'_> {
    let style = if profile.is_own(function) {
        theme::BOLD
    } else {
        theme::PLAIN
    };
    span(&*profile.functions[function].name, style)
}

/// Such as `cart.js:31`, or `lodash/map.js:12` in a package.
pub(super) fn location(profile: &Profile, site: Site) -> Span<'static> {
    let package = profile
        .script_of(site.function)
        .and_then(|script| script.package());
    faint(match (package, profile.location(site)) {
        (Some(package), Some(location)) => format!("{package}/{location}"),
        (None, Some(location)) => location,
        (_, None) => String::new(),
    })
}

/// The end of a text that is too long for `width`, where a path says most.
pub(super) fn tail(text: &str, width: u16) -> String {
    let text = printable(text);
    let width = usize::from(width);
    if text.width() <= width {
        return text.to_string();
    }
    // A scheme such as `node:` says whose code it is.
    let scheme = text
        .find(':')
        .filter(|&colon| colon < 5 && 4 * colon < width);
    let head = &text[..scheme.map_or(0, |colon| colon + 1)];
    let starts = text.char_indices().rev().map(|(at, _)| at);
    let fits = |&at: &usize| head.width() + text[at..].width() < width;
    let end = &text[starts.take_while(fits).last().unwrap_or(text.len())..];
    // Half a folder's name is only noise.
    format!("{head}…{}", &end[end.find('/').unwrap_or(0)..])
}
