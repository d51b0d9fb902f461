//! One script's lines, with what was measured on each.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tickscope_tick_processor::profile::{Finding, FunctionId, Script, ScriptId, Site, Weight};
use tickscope_tick_processor::{Profile, Selection};

use super::tables::is_notable;
use crate::tui::background::{Memo, Patience};

pub(crate) struct Listing {
    source: Arc<str>,
    /// The profile lacks the text, so this is the file as it is now.
    pub(crate) is_from_disk: bool,
    /// Each line's bytes, without its terminator. Empty if the source was not recorded.
    spans: Arc<[Range<usize>]>,
    /// The lines that have samples, findings, notable inline caches or deopts.
    pub(crate) marked: BTreeMap<u32, Margin>,
    /// The numbers of the rows to show when there is no source: the keys of `marked`.
    bare_lines: Vec<u32>,
    /// The function that each line is known to belong to.
    pub(crate) owners: FxHashMap<u32, FunctionId>,
    matches: Memo<String, Vec<Option<u32>>>,
}

#[derive(Default)]
pub(crate) struct Margin {
    pub(crate) self_weight: Weight,
    pub(crate) total: Weight,
    /// A finding asks for a change here.
    pub(crate) is_cause: bool,
    /// Rows of the profile's `ics`, worst first.
    pub(crate) ics: Vec<usize>,
    /// Each reason, and how often it was given.
    pub(crate) deopts: BTreeMap<Arc<str>, u32>,
}

impl Listing {
    pub(super) fn new(profile: &Profile, selection: &Selection, script: ScriptId) -> Self {
        let here = |function| profile.functions[function].script == Some(script);
        let filter = selection.filter();
        let mut marked: BTreeMap<u32, Margin> = BTreeMap::new();
        for row in selection.lines(profile, script) {
            let margin = marked.entry(row.line).or_default();
            (margin.self_weight, margin.total) = (row.self_weight, row.total);
        }
        for Finding { cause, .. } in profile.findings.iter().flatten() {
            if let Some(line) = cause.line.filter(|_| here(cause.function)) {
                marked.entry(line).or_default().is_cause = true;
            }
        }
        let ics = profile.ics.as_deref().unwrap_or_default();
        for (index, ic) in ics.iter().enumerate() {
            if let Some(line) = ic.site.line
                && here(ic.site.function)
                && is_notable(ic)
                && filter.has_thread(ic.thread)
            {
                marked.entry(line).or_default().ics.push(index);
            }
        }
        for margin in marked.values_mut() {
            margin.ics.sort_by(|&a, &b| ics[b].state.cmp(&ics[a].state));
        }
        for deopt in profile.deopts.iter().flatten() {
            if let Some(line) = deopt.site.line
                && here(deopt.site.function)
                && filter.has_moment(deopt.thread, deopt.time)
            {
                *marked
                    .entry(line)
                    .or_default()
                    .deopts
                    .entry(deopt.reason.clone())
                    .or_default() += 1;
            }
        }

        let frames = profile
            .frames
            .values()
            .map(|frame| (frame.function, frame.line));
        let starts = profile
            .functions
            .iter()
            .map(|(id, function)| (id, function.line));
        let owners = frames.chain(starts).filter(|&(function, _)| here(function));
        let Script { path, source, .. } = &profile.scripts[script];
        let on_disk = source.is_none().then(|| read_source(path)).flatten();
        let is_from_disk = on_disk.is_some();
        let source = source.clone().or(on_disk);
        Self {
            is_from_disk,
            spans: source
                .as_deref()
                .map(split_lines)
                .unwrap_or_default()
                .into(),
            matches: Memo::default(),
            source: source.unwrap_or_default(),
            bare_lines: marked.keys().copied().collect(),
            marked,
            owners: owners
                .filter_map(|(function, line)| Some((line?, function)))
                .collect(),
        }
    }

    pub(crate) fn has_source(&self) -> bool {
        !self.spans.is_empty()
    }

    pub(crate) fn row_count(&self) -> usize {
        if self.has_source() {
            self.spans.len()
        } else {
            self.bare_lines.len()
        }
    }

    pub(crate) fn line_at(&self, row: usize) -> u32 {
        if self.has_source() {
            row as u32 + 1
        } else {
            self.bare_lines.get(row).copied().unwrap_or(1)
        }
    }

    /// The row that shows `line`, or the nearest.
    pub(crate) fn row_of(&self, line: u32) -> usize {
        let row = if self.has_source() {
            line.saturating_sub(1) as usize
        } else {
            self.bare_lines.partition_point(|&other| other < line)
        };
        row.min(self.row_count().saturating_sub(1))
    }

    /// For each row, the column at which it first holds `needle`, which is in lower case.
    pub(crate) fn search(
        &self,
        needle: &str,
        patience: &Patience,
    ) -> Option<Arc<Vec<Option<u32>>>> {
        let (source, spans, text) = (self.source.clone(), self.spans.clone(), needle.to_owned());
        self.matches.get(needle.to_owned(), patience, move || {
            let column = |span: &Range<usize>| {
                let line = source[span.clone()].to_lowercase();
                Some(line[..line.find(&text)?].encode_utf16().count() as u32 + 1)
            };
            spans.iter().map(column).collect()
        })
    }

    pub(crate) fn text(&self, row: usize) -> &str {
        self.spans
            .get(row)
            .map_or("", |span| &self.source[span.clone()])
    }
}

/// A profile can name any path, so only an ordinary file of a source's size is read.
fn read_source(path: &str) -> Option<Arc<str>> {
    const MAX_BYTES: u64 = 64 << 20;
    let metadata = std::fs::metadata(path).ok()?;
    let is_source = metadata.is_file() && (1..=MAX_BYTES).contains(&metadata.len());
    is_source
        .then(|| std::fs::read_to_string(path).ok())?
        .map(Arc::from)
}

/// The line of a site, without its indent. A minified one starts shortly before the site.
pub(super) fn quote(profile: &Profile, site: Site) -> Option<String> {
    const LONG_LINE: usize = 120;
    const LEAD: usize = 20;
    let source = profile.script_of(site.function)?.source.as_deref()?;
    let spans = split_lines(source);
    let line = &source[spans.get(site.line?.checked_sub(1)? as usize)?.clone()];
    let column = site.column.unwrap_or(1) as usize;
    let skipped = if column > LONG_LINE { column - LEAD } else { 0 };
    let text: String = line.chars().skip(skipped).take(4 * LONG_LINE).collect();
    Some(text.trim().replace('\t', " "))
}

/// Splits where JavaScript does, so that the numbers agree with the engine's.
fn split_lines(source: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut start = if source.starts_with('\u{feff}') {
        '\u{feff}'.len_utf8()
    } else {
        0
    };
    for (at, terminator) in source.match_indices(['\n', '\r', '\u{2028}', '\u{2029}']) {
        if !(terminator == "\n" && source[..at].ends_with('\r')) {
            spans.push(start..at);
        }
        start = at + terminator.len();
    }
    if start < source.len() {
        spans.push(start..source.len());
    }
    spans
}

#[cfg(test)]
mod tests {
    #[test]
    fn lines_end_where_javascript_says() {
        let source = "\u{feff}a\r\nb\rc\u{2028}d\n\ne";
        let lines: Vec<_> = super::split_lines(source)
            .into_iter()
            .map(|span| &source[span])
            .collect();
        assert_eq!(lines, ["a", "b", "c", "d", "", "e"]);
    }
}
