//! V8's `.cpuprofile`, for Chrome DevTools and VS Code.
//!
//! Those viewers charge each sample the time until the next one. So the samples are laid end to
//! end, thread after thread, each as long as its weight; real gaps would be shown as CPU time.

use std::io::{self, Write};

use serde::Serialize;

use super::simplify::{Keep, Lazy, Rounder, simplify};
use crate::profile::*;
use crate::report::json::Amount;

const ROOT_ID: usize = 1;

/// The length of a sample whose rate is unknown.
const DEFAULT_SAMPLE_MICROS: f64 = 1000.0;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct File<Nodes, Samples, Weights> {
    #[serde(skip_serializing_if = "Option::is_none")]
    tickscope: Option<Weighing<Weights>>,
    nodes: Nodes,
    start_time: u64,
    end_time: u64,
    samples: Samples,
    time_deltas: Vec<u64>,
}

/// The exact weights, where samples do not each count as one. Other viewers ignore it.
#[derive(Serialize)]
struct Weighing<Weights> {
    unit: &'static str,
    weights: Weights,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Node<'a> {
    id: usize,
    call_frame: CallFrame<'a>,
    hit_count: u64,
    children: &'a [usize],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CallFrame<'a> {
    function_name: &'a str,
    script_id: String,
    url: &'a str,
    line_number: i64,
    column_number: i64,
}

fn node_id(stack: StackId) -> usize {
    ROOT_ID + 1 + stack.index()
}

fn call_frame<'a>(profile: &'a Profile, function: &'a Function) -> CallFrame<'a> {
    let from_zero = |number: Option<u32>| i64::from(number.unwrap_or(0)) - 1;
    CallFrame {
        function_name: match &*function.name {
            Function::ANONYMOUS => "",
            name => name,
        },
        script_id: function.script.map_or(0, |id| id.index() + 1).to_string(),
        url: function.script.map_or("", |id| &profile.scripts[id].path),
        line_number: from_zero(function.line),
        column_number: from_zero(function.column),
    }
}

pub(super) fn write(profile: &Profile, out: &mut impl Write) -> io::Result<()> {
    let keep = Keep {
        threads_as_roots: true,
        ..Keep::default()
    };
    let mut profile = simplify(profile, keep);
    profile.samples.sort_by_key(|sample| sample.thread);
    let profile = &profile;

    let mut hits: Table<StackId, u64> = Table::filled(profile.stacks.len(), 0);
    let mut children: Table<StackId, Vec<usize>> = Table::filled(profile.stacks.len(), Vec::new());
    let mut roots = Vec::new();
    for (id, stack) in profile.stacks.iter() {
        let siblings = stack.parent.map_or(&mut roots, |id| &mut children[id]);
        siblings.push(node_id(id));
    }
    let mut time_deltas = vec![0];
    let mut rounder = Rounder::default();
    for sample in &profile.samples {
        hits[sample.stack] += 1;
        let micros = match (profile.nanos(sample.weight), profile.meta.unit) {
            (Some(nanos), _) => nanos / 1e3,
            (None, Unit::Bytes) => sample.weight,
            (None, _) => sample.weight * DEFAULT_SAMPLE_MICROS,
        };
        time_deltas.push(rounder.round(micros));
    }
    let end_time = time_deltas.iter().copied().fold(0, u64::saturating_add);
    time_deltas.pop();

    let root_function = Function::named("(root)", FunctionKind::Other);
    let nodes = || {
        let root = Node {
            id: ROOT_ID,
            call_frame: call_frame(profile, &root_function),
            hit_count: 0,
            children: &roots,
        };
        std::iter::once(root).chain(profile.stacks.ids().map(|id| Node {
            id: node_id(id),
            call_frame: call_frame(profile, &profile.functions[profile.leaf(id).function]),
            hit_count: hits[id],
            children: &children[id],
        }))
    };
    let samples = || profile.samples.iter();
    let is_plain = profile.meta.unit == Unit::Samples && samples().all(|s| s.weight == 1.0);
    let file = File {
        tickscope: (!is_plain).then_some(Weighing {
            unit: profile.meta.unit.label(),
            weights: Lazy(|| samples().map(|sample| Amount(sample.weight))),
        }),
        nodes: Lazy(nodes),
        start_time: 0,
        end_time,
        samples: Lazy(|| samples().map(|sample| node_id(sample.stack))),
        time_deltas,
    };
    Ok(serde_json::to_writer(out, &file)?)
}
