//! Which rows each table has, and the orders that they can be sorted in.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use tickscope_tick_processor::aggregate::{DeoptRow, FunctionRow, IcRow};
use tickscope_tick_processor::profile::{
    Finding, FunctionId, IcSite, IcState, Mark, ModuleLoad, Origin, Site, Table, Weight,
};
use tickscope_tick_processor::{Filter, Profile, Selection};

use super::fold::is_runtime;
use super::sheet::Rows;

/// More than any terminal has rows for.
const OVERVIEW_FUNCTIONS: usize = 200;

/// The overview is one list: findings, then notes, then the hottest functions.
pub(crate) enum OverviewRow {
    Finding(Finding),
    Note(String),
    Function(FunctionRow),
}

/// A function's name and path, as a search sees them.
pub(super) fn words(profile: &Profile, function: FunctionId) -> String {
    let path = profile
        .script_of(function)
        .map_or("", |script| &script.path);
    format!("{} {path}", profile.functions[function].name)
}

/// Whether an inline cache is worth a reader's attention. Nearly all are not.
pub(super) fn is_notable(ic: &IcSite) -> bool {
    ic.state > IcState::Monomorphic || ic.out_of_bounds || ic.slow_reason.is_some()
}

/// Each function's line with most samples of its own or, if it mostly calls, with most in all.
pub(super) fn hottest_sites(
    profile: &Profile,
    selection: &Selection,
    rows: &[FunctionRow],
) -> Table<FunctionId, Site> {
    let mut mostly_calls = Table::filled(profile.functions.len(), false);
    for row in rows {
        mostly_calls[row.function] = row.self_weight < row.total / 50.0;
    }
    let mut by_frame = Table::filled(profile.frames.len(), 0.0);
    let mut totals = Table::filled(selection.stacks().len(), 0.0);
    for (stack, weight) in selection.weighted_stacks() {
        by_frame[selection.stacks()[stack].frame] += weight;
        totals[stack] = weight;
    }
    for (id, stack) in selection.stacks().iter().rev() {
        let Some(caller) = stack.parent else { continue };
        totals[caller] += totals[id];
        if mostly_calls[selection.leaf(profile, caller).function] {
            by_frame[selection.stacks()[caller].frame] += totals[id];
        }
    }
    let mut sites: Table<FunctionId, Site> = profile
        .functions
        .ids()
        .map(|id| profile.site_of(id))
        .collect();
    let mut best: Table<FunctionId, Weight> = Table::filled(sites.len(), 0.0);
    let mut by_line: FxHashMap<_, Weight> = FxHashMap::default();
    for (id, frame) in profile
        .frames
        .iter()
        .filter(|(id, frame)| by_frame[*id] > 0.0 && frame.line.is_some())
    {
        let (function, line, column) = (frame.function, frame.line, frame.column);
        let weight = by_line.entry((function, line)).or_default();
        *weight += by_frame[id];
        if *weight > best[function] {
            best[function] = *weight;
            sites[function] = Site {
                function,
                line,
                column,
            };
        }
    }
    sites
}

pub(super) fn overview(
    profile: &Profile,
    selection: &Selection,
    functions: &[FunctionRow],
    hottest: &Table<FunctionId, Site>,
) -> Rows<OverviewRow> {
    // Findings describe the whole run. A filter hides those whose code it leaves no trace of.
    let unfiltered = *selection.filter() == Filter::default();
    let sampled: FxHashSet<_> = functions.iter().map(|row| row.function).collect();
    let findings = profile.findings.iter().flatten().filter(|finding| {
        let mut sites = finding.payers.iter().chain([&finding.cause]);
        unfiltered || sites.any(|site| sampled.contains(&site.function))
    });
    let hot = functions
        .iter()
        .filter(|row| row.self_weight > 0.0)
        .take(OVERVIEW_FUNCTIONS);
    let rows = (findings.cloned().map(OverviewRow::Finding))
        .chain(profile.notes.iter().cloned().map(OverviewRow::Note))
        .chain(hot.cloned().map(OverviewRow::Function));
    Rows::new(rows.collect(), "", |row| match row {
        OverviewRow::Finding(finding) => (
            Some(finding.cause),
            format!("{} {}", finding.kind.label(), finding.message),
        ),
        OverviewRow::Note(note) => (None, note.clone()),
        OverviewRow::Function(row) => (Some(hottest[row.function]), words(profile, row.function)),
    })
}

pub(super) fn functions(
    profile: &Profile,
    rows: Vec<FunctionRow>,
    hottest: &Table<FunctionId, Site>,
) -> Rows<FunctionRow> {
    let name = |row: &FunctionRow| &profile.functions[row.function].name;
    let place = |row: &FunctionRow| place(profile, profile.site_of(row.function));
    let unoptimized = |row: &FunctionRow| row.tiers.sum() - row.tiers.optimized();
    Rows::new(rows, "Self", |row| {
        (Some(hottest[row.function]), words(profile, row.function))
    })
    .sortable("Total", |a, b| b.total.total_cmp(&a.total))
    .sortable("Tiers", |a, b| unoptimized(b).total_cmp(&unoptimized(a)))
    .sortable("Deopts", |a, b| b.deopts.cmp(&a.deopts))
    .sortable("Function", |a, b| name(a).cmp(name(b)))
    .sortable("Location", |a, b| place(a).cmp(&place(b)))
}

pub(super) fn deopts(profile: &Profile, selection: &Selection) -> Rows<DeoptRow> {
    let name = |row: &DeoptRow| &profile.functions[row.site.function].name;
    let mut rows = selection.deopts(profile).unwrap_or_default();
    let is_foreign = |row: &DeoptRow| !profile.is_own(row.site.function);
    rows.sort_by(|a, b| (b.cost.total_cmp(&a.cost)).then(is_foreign(a).cmp(&is_foreign(b))));
    Rows::new(rows, "Unopt.", |row| {
        (
            Some(row.site),
            format!("{} {}", words(profile, row.site.function), row.reason),
        )
    })
    .sortable("Count", |a, b| b.count.cmp(&a.count))
    .sortable("Reason", |a, b| a.reason.cmp(&b.reason))
    .sortable("Function", |a, b| name(a).cmp(name(b)))
    .sortable("Location", |a, b| {
        place(profile, a.site).cmp(&place(profile, b.site))
    })
}

pub(super) fn ics(profile: &Profile, selection: &Selection) -> Rows<IcRow> {
    let sites = profile.ics.as_deref().unwrap_or_default();
    let ic = |row: &IcRow| &sites[row.index];
    let name = |row: &IcRow| &profile.functions[ic(row).site.function].name;
    let mut rows = selection.ics(profile).unwrap_or_default();
    // On a hot line a quiet site matters only if no other explains the time. The runtime's
    // hundreds of cold sites never do.
    let line = |row: &IcRow| (ic(row).site.function, ic(row).site.line);
    let notable = rows.iter().filter(|row| is_notable(ic(row)));
    let explained: FxHashSet<_> = notable.map(line).collect();
    rows.retain(|row| {
        let is_hot = selection.percent(row.cost) >= 1.0;
        match is_notable(ic(row)) {
            true => is_hot || !is_runtime(profile, ic(row).site.function),
            false => is_hot && !explained.contains(&line(row)),
        }
    });
    Rows::new(rows, "Line", |row| {
        let IcSite {
            site,
            state,
            property,
            ..
        } = ic(row);
        let property = property.as_deref().unwrap_or_default();
        (
            Some(*site),
            format!(
                "{} {property} {}",
                words(profile, site.function),
                state.label()
            ),
        )
    })
    .sortable("State", |a, b| ic(b).state.cmp(&ic(a).state))
    .sortable("Met", |a, b| ic(b).shapes.len().cmp(&ic(a).shapes.len()))
    .sortable("Access", |a, b| ic(a).property.cmp(&ic(b).property))
    .sortable("Function", |a, b| name(a).cmp(name(b)))
    .sortable("Location", |a, b| {
        place(profile, ic(a).site).cmp(&place(profile, ic(b).site))
    })
}

pub(super) fn modules(profile: &Profile, filter: &Filter) -> Rows<ModuleLoad> {
    // A site needs a function; a module's first one stands for it.
    let mut first: Table<_, Option<Site>> = Table::filled(profile.scripts.len(), None);
    for (id, function) in profile.functions.iter() {
        if let Some(script) = function.script
            && first[script].is_none_or(|site| function.line < site.line)
        {
            first[script] = Some(profile.site_of(id));
        }
    }
    let shown = profile.startup.iter().flatten().filter(|module| {
        let is_own = profile.scripts[module.script].origin == Origin::Own;
        filter.has_moment(module.thread, module.start) && (is_own || !filter.own_code)
    });
    let mut rows: Vec<_> = shown.cloned().collect();
    rows.sort_by_key(|module| Reverse(module.total()));
    let path = |module: &ModuleLoad| &profile.scripts[module.script].path;
    Rows::new(rows, "Total", |module| {
        (first[module.script], path(module).to_string())
    })
    .sortable("Read", |a, b| b.read.cmp(&a.read))
    .sortable("Parse", |a, b| b.parse.cmp(&a.parse))
    .sortable("Compile", |a, b| b.compile.cmp(&a.compile))
    .sortable("Run", |a, b| b.run.cmp(&a.run))
    .sortable("Module", |a, b| path(a).cmp(path(b)))
}

/// The range does not apply: marks are how a range is chosen.
pub(super) fn marks(profile: &Profile, filter: &Filter) -> Rows<Mark> {
    let shown = profile
        .marks
        .iter()
        .flatten()
        .filter(|mark| filter.has_thread(mark.thread));
    let mut rows: Vec<_> = shown.cloned().collect();
    rows.sort_by_key(|mark| mark.start);
    Rows::new(rows, "At", |mark| (None, mark.name.to_string()))
        .sortable("Length", |a, b| b.duration.cmp(&a.duration))
}

fn place(profile: &Profile, site: Site) -> impl Ord {
    let path = profile.script_of(site.function).map(|script| &script.path);
    (path.is_none(), path, site.line, site.column)
}
