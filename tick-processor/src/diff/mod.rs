//! What changed between two profiles.
//!
//! Both are put on one scale, time where they know it, and their functions are matched by name and
//! file rather than by line.

mod matching;
mod report;

pub use report::{json, text};

use crate::aggregate::{CallTree, NodeId};
use crate::profile::*;
use crate::{Filter, Selection};

/// A change counts as real when it is this many standard errors of sampling. Tables have many rows,
/// and two would flag one row in twenty by chance.
const STANDARD_ERRORS: f64 = 3.0;

#[derive(Debug, thiserror::Error)]
pub enum DiffError {
    #[error("the first profile measures {0} and the second {1}, so they cannot be compared")]
    Units(&'static str, &'static str),
    #[error("the {0} profile has no samples, so there is nothing to compare")]
    Empty(&'static str),
}

/// An amount before and after, in the unit of [`Diff::profile`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Change {
    pub before: Weight,
    pub after: Weight,
    /// The largest difference that sampling alone would explain.
    pub noise: Weight,
}

impl Change {
    pub fn delta(&self) -> Weight {
        self.after - self.before
    }

    /// `None` for something new.
    pub fn percent(&self) -> Option<f64> {
        (self.before > 0.0).then(|| 100.0 * self.delta() / self.before)
    }

    pub fn is_significant(&self) -> bool {
        self.delta().abs() > self.noise
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DiffRow {
    pub function: FunctionId,
    pub self_change: Change,
    pub total_change: Change,
}

#[derive(Clone, Debug)]
pub struct Diff {
    /// Both profiles in one, as two threads. A matched function stands where it is now.
    pub profile: Profile,
    pub engines: [Option<String>; 2],
    pub total: Change,
    /// By the size of the change in self weight, largest first.
    pub functions: Vec<DiffRow>,
    /// Findings that only the second profile has. `None` unless both could have findings.
    pub findings_came: Option<Vec<Finding>>,
    /// Findings that only the first has.
    pub findings_went: Option<Vec<Finding>>,
    /// What one sample of each profile weighs.
    sample_weights: [Weight; 2],
}

/// A differential flame graph: the call tree of both profiles, with the change at each node.
#[derive(Clone, Debug)]
pub struct DiffTree {
    /// A node's weights are the sums of before and after.
    pub tree: CallTree,
    pub totals: Table<NodeId, Change>,
    pub selves: Table<NodeId, Change>,
}

impl Diff {
    pub fn new(before: &Profile, after: &Profile) -> Result<Self, DiffError> {
        let (unit, scales) = common_scale(before, after)?;
        let mut builder = ProfileBuilder::new();
        builder.profile.meta = Meta {
            unit,
            engine: after.meta.engine.clone(),
            ..Meta::default()
        };
        let [old_ids, new_ids] = matching::merge_functions(&mut builder, before, after);
        let sample_weights = [
            add_samples(&mut builder, before, "before", &old_ids, scales[0])
                .ok_or(DiffError::Empty("first"))?,
            add_samples(&mut builder, after, "after", &new_ids, scales[1])
                .ok_or(DiffError::Empty("second"))?,
        ];
        let old = merged_findings(before, &old_ids);
        let new = merged_findings(after, &new_ids);
        let both = old.as_ref().zip(new.as_ref());
        let mut diff = Self {
            profile: builder.finish(),
            engines: [before.meta.engine.clone(), after.meta.engine.clone()],
            total: Change::default(),
            functions: Vec::new(),
            findings_came: both.map(|(old, new)| missing_from(old, new)),
            findings_went: both.map(|(old, new)| missing_from(new, old)),
            sample_weights,
        };
        diff.compare_functions();
        Ok(diff)
    }

    /// Whether the total grew by more than `percent`.
    pub fn grew_over(&self, percent: f64) -> bool {
        self.total
            .percent()
            .is_some_and(|growth| growth > percent + 1e-9)
    }

    pub fn tree(&self) -> DiffTree {
        let tree = Selection::all(&self.profile).call_tree(&self.profile);
        // Frames here hold nothing but their function, so stacks and nodes pair off one to one.
        let mut children = rustc_hash::FxHashMap::default();
        children.extend(
            tree.nodes
                .iter()
                .map(|(id, node)| ((node.parent, node.function), id)),
        );
        let mut node_of: Table<StackId, NodeId> = Table::default();
        for stack in self.profile.stacks.values() {
            let parent = stack.parent.map_or(tree.root(), |parent| node_of[parent]);
            let function = self.profile.frames[stack.frame].function;
            node_of.push(children[&(Some(parent), Some(function))]);
        }
        let mut selves: Table<NodeId, [Weight; 2]> = Table::filled(tree.nodes.len(), [0.0; 2]);
        for sample in &self.profile.samples {
            selves[node_of[sample.stack]][sample.thread.index()] += sample.weight;
        }
        let mut totals = selves.clone();
        for (id, node) in tree.nodes.iter().rev() {
            if let Some(parent) = node.parent {
                totals[parent] = [0, 1].map(|side| totals[parent][side] + totals[id][side]);
            }
        }
        let changes = |weights: &Table<NodeId, [Weight; 2]>| {
            weights.values().map(|&pair| self.change(pair)).collect()
        };
        DiffTree {
            totals: changes(&totals),
            selves: changes(&selves),
            tree,
        }
    }

    /// The number of samples is Poisson, so its variance is the number itself.
    fn change(&self, [before, after]: [Weight; 2]) -> Change {
        let variance = before * self.sample_weights[0] + after * self.sample_weights[1];
        Change {
            before,
            after,
            noise: STANDARD_ERRORS * variance.sqrt(),
        }
    }

    fn compare_functions(&mut self) {
        let mut weights: Table<FunctionId, [[Weight; 2]; 2]> =
            Table::filled(self.profile.functions.len(), [[0.0; 2]; 2]);
        let mut total = [0.0; 2];
        for (side, thread) in self.profile.threads.ids().enumerate() {
            let selection = Selection::new(
                &self.profile,
                Filter {
                    threads: Some(vec![thread]),
                    ..Filter::default()
                },
            );
            total[side] = selection.total();
            for row in selection.functions(&self.profile) {
                weights[row.function][0][side] = row.self_weight;
                weights[row.function][1][side] = row.total;
            }
        }
        let sampled = weights.iter().filter(|(_, [_, total])| *total != [0.0; 2]);
        let rows = sampled.map(|(function, &[own, total])| DiffRow {
            function,
            self_change: self.change(own),
            total_change: self.change(total),
        });
        let mut rows: Vec<_> = rows.collect();
        let size = |change: Change| change.delta().abs();
        rows.sort_by(|a, b| {
            size(b.self_change)
                .total_cmp(&size(a.self_change))
                .then(size(b.total_change).total_cmp(&size(a.total_change)))
        });
        (self.total, self.functions) = (self.change(total), rows);
    }
}

/// The unit to compare in, and what a weight of one in each profile comes to in it.
fn common_scale(before: &Profile, after: &Profile) -> Result<(Unit, [f64; 2]), DiffError> {
    for (profile, which) in [(before, "first"), (after, "second")] {
        if profile.samples.is_empty() {
            return Err(DiffError::Empty(which));
        }
    }
    match (before.nanos(1.0), after.nanos(1.0)) {
        (Some(old), Some(new)) => Ok((Unit::Nanoseconds, [old, new])),
        _ if before.meta.unit == after.meta.unit => Ok((before.meta.unit, [1.0; 2])),
        _ => Err(DiffError::Units(
            before.meta.unit.label(),
            after.meta.unit.label(),
        )),
    }
}

/// Adds a profile as one thread, with a sample for each stack. Returns what one of its own samples
/// weighs, or `None` if none weighs anything.
fn add_samples(
    builder: &mut ProfileBuilder,
    profile: &Profile,
    name: &str,
    ids: &Table<FunctionId, FunctionId>,
    scale: f64,
) -> Option<Weight> {
    let thread = builder.profile.threads.push(Thread {
        name: name.to_owned(),
        ..Thread::default()
    });
    let selection = Selection::all(profile);
    let inclusive = selection.inclusive_weights();
    let mut merged: Table<StackId, Option<StackId>> = Table::default();
    for (id, stack) in selection.stacks().iter() {
        merged.push((inclusive[id] > 0.0).then(|| {
            let frame = builder.frame(Frame::of(ids[profile.frames[stack.frame].function]));
            builder.stack(stack.parent.and_then(|parent| merged[parent]), frame)
        }));
    }
    for (stack, weight) in selection.weighted_stacks() {
        builder.profile.samples.push(Sample {
            time: 0,
            weight: weight * scale,
            stack: merged[stack]?,
            thread,
        });
    }
    let one_sample = match profile.meta.unit {
        Unit::Samples => 1.0,
        // Formats that weigh in time or bytes may merge samples; the lightest is the best guess.
        _ => profile
            .samples
            .iter()
            .map(|sample| sample.weight)
            .filter(|&weight| weight > 0.0)
            .fold(f64::MAX, f64::min),
    };
    (selection.total() > 0.0).then_some(one_sample * scale)
}

fn merged_findings(profile: &Profile, ids: &Table<FunctionId, FunctionId>) -> Option<Vec<Finding>> {
    let merged = |site: Site| Site {
        function: ids[site.function],
        ..site
    };
    let findings = profile.findings.as_ref()?.iter().map(|finding| Finding {
        cause: merged(finding.cause),
        payers: finding.payers.iter().copied().map(merged).collect(),
        shapes: Vec::new(),
        ..finding.clone()
    });
    Some(findings.collect())
}

/// Those of `findings` that `others` lacks.
fn missing_from(others: &[Finding], findings: &[Finding]) -> Vec<Finding> {
    let same = |a: &Finding, b: &Finding| a.kind == b.kind && a.cause.function == b.cause.function;
    findings
        .iter()
        .filter(|finding| !others.iter().any(|other| same(finding, other)))
        .cloned()
        .collect()
}
