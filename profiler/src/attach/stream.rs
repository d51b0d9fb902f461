//! Turns one thread's CPU profiles into events.
//!
//! The inspector names functions and lines, not addresses, so each gets an address made up for it.

use std::time::{Duration, SystemTime};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use tickscope_events::{
    Address, CodeCreated, CodeKind, CpuTime, Event, Function, FunctionId, LineColumn, OffsetUnit,
    Script, ScriptId, Thread, ThreadId, Tick, Time, VmState,
};

use super::inspector::OWN_URL;
use super::target::Target;
use crate::collect::{Output, WaitDetector};
use crate::process;

/// A caller's address is looked up one byte back, so each piece of code has two.
const CODE_BYTES: u32 = 2;

/// No code covers it.
const NOWHERE: Address = Address(0);

/// `Profiler.Profile`. Times are microseconds of `CLOCK_MONOTONIC`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CpuProfile {
    /// Each comes before its children.
    nodes: Vec<Node>,
    start_time: i64,
    samples: Vec<u32>,
    time_deltas: Vec<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    id: u32,
    call_frame: CallFrame,
    #[serde(default)]
    children: Vec<u32>,
    #[serde(default)]
    position_ticks: Vec<LineTicks>,
}

/// Lines and columns start at 0, and are -1 where there is no script.
#[derive(Clone, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase")]
struct CallFrame {
    function_name: String,
    url: String,
    line_number: i64,
    column_number: i64,
}

#[derive(Deserialize)]
struct LineTicks {
    line: u32,
    ticks: u32,
}

/// The stream of one thread.
pub(super) struct Stream {
    id: ThreadId,
    tid: Option<u32>,
    interval: Duration,
    process_started: SystemTime,
    scripts: FxHashMap<String, ScriptId>,
    functions: FxHashMap<CallFrame, FunctionId>,
    addresses: FxHashMap<(CallFrame, Option<u32>), Address>,
    /// The addresses of native functions, in which a thread can block.
    native: FxHashSet<Address>,
    waiting: WaitDetector,
    declarations: Vec<Event>,
}

impl Stream {
    pub(super) fn open(thread: Thread, uptime: Duration, output: &mut Output) -> Self {
        let mut stream = Self {
            id: output.feed.new_thread_id(),
            tid: thread.tid,
            interval: thread.interval,
            process_started: SystemTime::now() - uptime,
            scripts: FxHashMap::default(),
            functions: FxHashMap::default(),
            addresses: FxHashMap::default(),
            native: FxHashSet::from_iter([NOWHERE]),
            waiting: WaitDetector::default(),
            declarations: Vec::new(),
        };
        let pid = thread.pid;
        stream.declarations.push(Event::Thread(Box::new(thread)));
        stream.record(Vec::new(), pid, output);
        stream
    }

    pub(super) fn end(self, output: &mut Output) {
        output
            .queue
            .push(self.id, output.feed.clock().now(), Event::ThreadEnded);
    }

    pub(super) fn take(&mut self, mut profile: CpuProfile, target: &Target, output: &mut Output) {
        let mut parents = FxHashMap::default();
        let mut lines = FxHashMap::default();
        for node in &mut profile.nodes {
            parents.extend(node.children.iter().map(|&child| (child, node.id)));
            lines.insert(node.id, std::mem::take(&mut node.position_ticks));
        }
        let frames: FxHashMap<_, _> = profile
            .nodes
            .iter()
            .map(|node| (node.id, &node.call_frame))
            .collect();
        let mut as_caller = FxHashMap::default();
        let mut ticks = Vec::new();
        let mut microseconds = profile.start_time;
        for (&leaf, delta) in profile.samples.iter().zip(&profile.time_deltas) {
            microseconds += delta;
            let mut tick = Tick::default();
            let path = std::iter::successors(Some(leaf), |id| parents.get(id).copied());
            for (id, frame) in path
                .take(frames.len())
                .filter_map(|id| Some((id, *frames.get(&id)?)))
            {
                let address = match (state_of(frame), id == leaf) {
                    (Some(VmState::Other), false) => continue,
                    (Some(state), _) => {
                        tick.state = state;
                        tick.frames = vec![NOWHERE];
                        continue;
                    }
                    (None, true) => {
                        self.address(frame, lines.get_mut(&id).and_then(next_line), target)
                    }
                    (None, false) => *as_caller
                        .entry(id)
                        .or_insert_with(|| self.address(frame, None, target)),
                };
                tick.frames.push(address);
            }
            if !tick.frames.is_empty() {
                let time = output
                    .feed
                    .clock()
                    .at_monotonic(microseconds.max(0) as u64 * 1000);
                ticks.push((time, Event::Tick(tick)));
            }
        }
        ticks.sort_by_key(|&(time, _)| time);
        self.record(ticks, target.pid, output);
    }

    fn record(&mut self, mut events: Vec<(Time, Event)>, pid: u32, output: &mut Output) {
        let now = output.feed.clock().now();
        let total = self.tid.and_then(|tid| process::cpu_time(pid, tid));
        events.extend(total.map(|total| (now, Event::CpuTime(CpuTime { total }))));
        if total.is_some() {
            self.waiting
                .mark(&mut events, self.interval, |pc| self.native.contains(&pc));
        }
        let first = events.first().map_or(now, |&(time, _)| time);
        let declarations = self.declarations.drain(..).map(|event| (first, event));
        for (time, event) in declarations.chain(events) {
            output.queue.push(self.id, time, event);
        }
    }

    fn address(&mut self, frame: &CallFrame, line: Option<u32>, target: &Target) -> Address {
        let key = (frame.clone(), line);
        if let Some(&known) = self.addresses.get(&key) {
            return known;
        }
        let start = (self.addresses.len() as u64 + 1) * u64::from(CODE_BYTES);
        let address = Address(start + 1);
        let kind = if let Some(source) = frame.function_name.strip_prefix("RegExp: ") {
            CodeKind::RegExp(source.to_owned())
        } else if frame.line_number < 0 {
            self.native.insert(address);
            CodeKind::Callback(frame.function_name.clone())
        } else {
            let function = self.function(frame, target);
            CodeKind::Line { function, line }
        };
        self.declarations.push(Event::CodeCreated(CodeCreated {
            start: Address(start),
            size: CODE_BYTES,
            kind,
            positions: Vec::new(),
            inlinings: Vec::new(),
        }));
        self.addresses.insert(key, address);
        address
    }

    fn function(&mut self, frame: &CallFrame, target: &Target) -> FunctionId {
        if let Some(&known) = self.functions.get(frame) {
            return known;
        }
        let next_script = ScriptId(self.scripts.len() as u32);
        let script = *self.scripts.entry(frame.url.clone()).or_insert_with(|| {
            self.declarations.push(Event::Script(Script {
                id: next_script,
                url: frame.url.clone(),
                source: target.source(&frame.url, self.process_started),
                offsets: OffsetUnit::Utf16,
            }));
            next_script
        });
        let id = FunctionId(self.functions.len() as u32);
        let from_one = |number: i64| u32::try_from(number + 1).unwrap_or(1).max(1);
        let (line, column) = (from_one(frame.line_number), from_one(frame.column_number));
        self.declarations.push(Event::Function(Function {
            id,
            name: frame.function_name.clone(),
            script: Some(script),
            at: Some(LineColumn { line, column }),
            span: None,
            top_level: frame.function_name.is_empty() && (line, column) == (1, 1),
        }));
        self.functions.insert(frame.clone(), id);
        id
    }
}

/// The state that a frame stands for, if it is no function of the program's.
fn state_of(frame: &CallFrame) -> Option<VmState> {
    match (&*frame.function_name, &*frame.url) {
        (_, OWN_URL) => Some(VmState::Logging),
        ("(root)" | "(program)", "") => Some(VmState::Other),
        ("(idle)", "") => Some(VmState::Idle),
        ("(garbage collector)", "") => Some(VmState::Gc),
        _ => None,
    }
}

/// A profile counts a function's ticks by line, without saying which were when.
fn next_line(lines: &mut Vec<LineTicks>) -> Option<u32> {
    let last = lines.last_mut()?;
    let line = last.line;
    last.ticks = last.ticks.saturating_sub(1);
    lines.pop_if(|last| last.ticks == 0);
    Some(line)
}
