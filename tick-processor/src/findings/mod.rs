//! Says why a program is slow.
//!
//! Events tell what went wrong, and ticks whether it matters: each detector starts from the
//! samples spent in some kind of slow work, and looks for the events that explain them. It writes
//! [`Draft`]s, which are merged by cause and kept only if their cost is a real part of the run.

mod access;
mod allocators;
mod arrays;
mod boxing;
mod chains;
mod context;
mod costs;
mod creation;
mod deopts;
mod dependencies;
mod dictionaries;
mod flow;
mod garbage;
mod growth;
mod history;
mod holders;
mod keys;
mod layout;
mod leak;
mod magnitude;
mod mixed_arrays;
mod outline;
mod overflow;
mod own_code;
mod owners;
mod rebuilding;
mod snippet;
mod startup;
mod turnover;
mod unoptimized;

use rustc_hash::FxHashMap;

use self::context::Context;
use crate::profile::*;

/// The least part of the program's time that is worth a finding.
const LEAST_SHARE: f64 = 0.08;
/// Fewer samples than this could be chance.
const FEWEST_SAMPLES: Weight = 15.0;
/// The user can change their own code, so it comes first unless another's costs this much more.
const OWN_CODE_ADVANTAGE: f64 = 4.0;
const MOST_PAYERS: usize = 20;

/// What one detector has to say about one cause.
struct Draft {
    kind: FindingKind,
    cause: Site,
    payers: Vec<(Site, Weight)>,
    /// Samples that are part of the cost but are on no line, such as the collector's.
    indirect: Weight,
    estimated: bool,
    /// The part of the program's time that its cost must be.
    least_share: f64,
    /// The message, without its cost.
    summary: String,
    evidence: Vec<String>,
    fix: String,
    shapes: Vec<ShapeId>,
}

impl Draft {
    fn new(kind: FindingKind, cause: Site, summary: String, fix: impl Into<String>) -> Self {
        Self {
            kind,
            cause,
            payers: Vec::new(),
            indirect: 0.0,
            estimated: false,
            least_share: LEAST_SHARE,
            summary,
            evidence: Vec::new(),
            fix: fix.into(),
            shapes: Vec::new(),
        }
    }

    fn cost(&self) -> Weight {
        self.indirect + self.payers.iter().map(|payer| payer.1).sum::<Weight>()
    }
}

/// `None` for a profile that holds nothing but stacks.
pub(crate) fn find(profile: &Profile) -> Option<Vec<Finding>> {
    let has_events = profile.ics.is_some() || profile.deopts.is_some() || profile.gc.is_some();
    if !has_events || profile.meta.unit != Unit::Samples {
        return None;
    }
    let context = Context::new(profile);
    let mut drafts = Vec::new();
    access::find(&context, &mut drafts);
    deopts::find(&context, &mut drafts);
    unoptimized::find(&context, &mut drafts);
    overflow::find(&context, &mut drafts);
    mixed_arrays::find(&context, &mut drafts);
    let explained = rebuilding::find(&context, &mut drafts);
    drafts.extend(keys::built(&context));
    leak::find(&context, &mut drafts);
    startup::find(&context, &mut drafts);
    // Last, because garbage that another finding explains is part of that one's cost.
    garbage::find(&context, &mut drafts, explained);

    for draft in &mut drafts {
        draft.cause = context.in_named_function(draft.cause);
    }
    let mut drafts = merge(drafts);
    drafts.retain(|draft| matters(&context, draft));
    let rank = |draft: &Draft| match profile.is_own(draft.cause.function) {
        true => draft.cost() * OWN_CODE_ADVANTAGE,
        false => draft.cost(),
    };
    drafts.sort_by(|a, b| rank(b).total_cmp(&rank(a)).then(a.cause.cmp(&b.cause)));
    Some(
        drafts
            .into_iter()
            .map(|draft| finish(&context, draft))
            .collect(),
    )
}

/// Joins drafts of one kind in one function. The dearest speaks for all.
fn merge(mut drafts: Vec<Draft>) -> Vec<Draft> {
    drafts.sort_by(|a, b| b.cost().total_cmp(&a.cost()).then(a.cause.cmp(&b.cause)));
    let mut merged: Vec<Draft> = Vec::new();
    let mut by_cause = FxHashMap::default();
    for mut draft in drafts {
        let index = *by_cause
            .entry((draft.kind, draft.cause.function))
            .or_insert(merged.len());
        match merged.get_mut(index) {
            Some(first) => {
                first.payers.append(&mut draft.payers);
                first.indirect += draft.indirect;
                first.estimated |= draft.estimated;
            }
            None => merged.push(draft),
        }
    }
    merged
}

fn matters(context: &Context, draft: &Draft) -> bool {
    // A leak's harm is in memory, and grows after the recording has ended.
    let is_dear =
        draft.kind == FindingKind::Leak || context.is_at_least(draft.cost(), draft.least_share);
    is_dear && !context.is_runtime(draft.cause.function)
}

fn finish(context: &Context, mut draft: Draft) -> Finding {
    let cost = draft.cost().round().min(context.costs.total);
    let lines = dearest_lines(&draft.payers);
    let notable = || lines.iter().filter(|line| line.1 >= cost / 50.0);
    if notable().count() > 1 {
        let named = notable()
            .map(|&(site, part)| format!("{} in {}", context.percent(part), context.name(site)));
        draft
            .evidence
            .push(format!("The lines that pay: {}.", context::list(named, 3)));
    }
    let share = context.percent(cost);
    let message = match (draft.kind, draft.estimated) {
        (FindingKind::Leak, _) => draft.summary,
        (_, true) => format!("An estimated {share} of the time: {}", draft.summary),
        (_, false) => format!("{share} of the time: {}", draft.summary),
    };
    let mut payers: Vec<_> = lines.iter().take(MOST_PAYERS).map(|line| line.0).collect();
    if payers.is_empty() {
        payers.push(draft.cause);
    }
    Finding {
        kind: draft.kind,
        cause: draft.cause,
        payers,
        cost,
        estimated: draft.estimated,
        message,
        evidence: draft.evidence,
        fix: draft.fix,
        shapes: draft.shapes,
    }
}

/// One entry a line, dearest first.
fn dearest_lines(payers: &[(Site, Weight)]) -> Vec<(Site, Weight)> {
    let mut payers = payers.to_vec();
    payers.sort_by_key(|payer| payer.0);
    let same_line = |a: &(Site, Weight), b: &(Site, Weight)| {
        (a.0.function, a.0.line) == (b.0.function, b.0.line)
    };
    let lines = payers.chunk_by(same_line).filter_map(|line| {
        Some((
            heaviest(line.iter().copied())?.0,
            line.iter().map(|payer| payer.1).sum(),
        ))
    });
    let mut lines: Vec<(Site, Weight)> = lines.collect();
    lines.sort_by(|a, b| b.1.total_cmp(&a.1));
    lines
}

/// The key whose weights add up to the most, with their sum. Of equals, the lowest.
fn heaviest<Key: Ord>(weights: impl IntoIterator<Item = (Key, Weight)>) -> Option<(Key, Weight)> {
    let mut sums = std::collections::BTreeMap::new();
    for (key, weight) in weights {
        *sums.entry(key).or_insert(0.0) += weight;
    }
    sums.into_iter().rev().max_by(|a, b| a.1.total_cmp(&b.1))
}
