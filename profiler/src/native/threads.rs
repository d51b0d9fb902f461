//! The processes and threads that the kernel reports, and the stream of each.

use std::time::Duration;

use rustc_hash::FxHashMap;
use tickscope_events::{
    CodeKind, Event, Lost, SampleClock, Thread, ThreadId, ThreadKind, Tick, Tier, Time, VmState,
};

use super::{Counter, Report, Task};
use crate::collect::Output;
use crate::symbols::{AddressSpace, Announced, Mapping};

/// It exists only because the program is being profiled.
const PROFILER_THREAD: &str = "tickscope-heap";

pub(super) struct Threads {
    clock: SampleClock,
    interval: Duration,
    processes: FxHashMap<u32, Process>,
    /// By the system's thread id.
    tasks: FxHashMap<u32, Stream>,
    /// Each isolate's key in `tasks`. One that never tells its thread gets a key that is no id.
    isolates: FxHashMap<usize, u32>,
}

#[derive(Clone, Default)]
struct Process {
    space: AddressSpace,
    parent: Option<u32>,
    label: String,
}

#[derive(Default)]
struct Stream {
    /// Given when the first event is recorded.
    id: Option<ThreadId>,
    thread: Thread,
    is_described: bool,
    announced: Announced,
    /// The size of the interpreter's entry code, of which each function gets a copy.
    trampoline_size: Option<u32>,
}

impl Threads {
    pub(super) fn new(counter: Counter, interval: Duration) -> Self {
        Self {
            clock: match counter {
                Counter::CpuClock => SampleClock::Cpu,
                counter => SampleClock::Counter(counter.name().to_owned()),
            },
            interval,
            processes: FxHashMap::default(),
            tasks: FxHashMap::default(),
            isolates: FxHashMap::default(),
        }
    }

    pub(super) fn reported(&mut self, time: Time, report: Report, output: &mut Output) {
        match report {
            Report::Sample {
                task,
                mut tick,
                stack,
            } => {
                if let Some((stack, process)) = stack.zip(self.processes.get(&task.pid)) {
                    stack.unwind(&mut tick, |pc| {
                        process.space.frame_rule(pc, &mut output.binaries)
                    });
                }
                self.sampled(time, task, tick, output);
            }
            Report::Mapped {
                pid,
                path,
                start,
                length,
                offset,
            } => {
                // Generated code is in anonymous memory, and the logs describe it.
                if !path.starts_with("//") {
                    self.processes
                        .entry(pid)
                        .or_default()
                        .space
                        .insert(Mapping {
                            path: path.into(),
                            start,
                            end: start + length,
                            offset,
                        });
                }
            }
            Report::Named {
                task,
                name,
                by_exec,
            } => self.named(task, name, by_exec),
            Report::Started { task, parent } => {
                if task.pid != parent.pid {
                    let mut process = self.processes.get(&parent.pid).cloned().unwrap_or_default();
                    process.parent = Some(parent.pid);
                    self.processes.insert(task.pid, process);
                }
                self.tasks.remove(&task.tid);
            }
            Report::Exited(task) => {
                // An isolate's last events may be timed just after the end of its thread.
                if !self.isolates.values().any(|placed| *placed == task.tid) {
                    self.end(task.tid, time, output);
                }
                if task.tid == task.pid {
                    self.processes.remove(&task.pid);
                }
            }
            Report::Lost(ticks) => {
                let lost = Lost {
                    ticks,
                    ..Lost::default()
                };
                output
                    .queue
                    .push(ThreadId::RECORDER, time, Event::Lost(lost));
            }
        }
    }

    pub(super) fn describe_isolate(
        &mut self,
        isolate: usize,
        thread: &Thread,
        time: Time,
        output: &mut Output,
    ) {
        let described = self.sampled_natively(thread.clone());
        if thread.kind == ThreadKind::Main {
            self.processes.entry(thread.pid).or_default().label = thread.process.clone();
            let siblings = self
                .tasks
                .values_mut()
                .filter(|other| other.thread.pid == thread.pid);
            for sibling in siblings.filter(|sibling| sibling.thread.process != thread.process) {
                sibling.thread.process.clone_from(&thread.process);
                sibling.is_described = false;
                if sibling.id.is_some() {
                    sibling.open(time, output);
                }
            }
        }
        let tid = thread.tid.unwrap_or(u32::MAX - isolate as u32);
        let stream = self
            .tasks
            .entry(*self.isolates.entry(isolate).or_insert(tid))
            .or_default();
        stream.thread = described;
        stream.is_described = false;
    }

    pub(super) fn logged(
        &mut self,
        isolate: usize,
        time: Time,
        mut event: Event,
        output: &mut Output,
    ) {
        let stream = self
            .isolates
            .get(&isolate)
            .and_then(|tid| self.tasks.get_mut(tid));
        let Some(stream) = stream else {
            return;
        };
        match &mut event {
            // The kernel's account of these is the one in use.
            Event::Tick(_) | Event::Library(_) | Event::Lost(Lost { ticks: 1.., .. }) => return,
            Event::CodeCreated(code) => match &code.kind {
                CodeKind::Builtin(name) if name == "InterpreterEntryTrampolineForProfiling" => {
                    stream.trampoline_size = Some(code.size);
                }
                CodeKind::JavaScript {
                    tier: Tier::Interpreted,
                    ..
                } if Some(code.size) == stream.trampoline_size => {
                    // The copy is logged with the bytecode's positions, which do not fit it.
                    code.positions.clear();
                }
                _ => {}
            },
            _ => {}
        }
        let id = stream.open(time, output);
        output.queue.push(id, time, event);
    }

    pub(super) fn log_ended(&mut self, isolate: usize, time: Time, output: &mut Output) {
        if let Some(tid) = self.isolates.remove(&isolate) {
            self.end(tid, time, output);
        }
    }

    /// Takes a process whose start the kernel did not report.
    pub(super) fn adopt(&mut self, pid: u32, label: String, space: AddressSpace) {
        let parent = None;
        self.processes.insert(
            pid,
            Process {
                space,
                parent,
                label,
            },
        );
    }

    fn end(&mut self, tid: u32, time: Time, output: &mut Output) {
        if let Some(id) = self.tasks.remove(&tid).and_then(|stream| stream.id) {
            output.queue.push(id, time, Event::ThreadEnded);
        }
    }

    pub(super) fn note_stripped_binaries(&self, output: &mut Output) {
        let names = output
            .binaries
            .stripped()
            .filter_map(|path| path.rsplit('/').next());
        let mut names: Vec<_> = names.collect();
        names.sort_unstable();
        if !names.is_empty() {
            let note = format!(
                "These binaries are stripped, so only the functions that they export have names: {}.",
                names.join(", ")
            );
            output.note(note);
        }
    }

    fn named(&mut self, task: Task, name: String, by_exec: bool) {
        if by_exec {
            let process = self.processes.entry(task.pid).or_default();
            process.space = AddressSpace::default();
            process.label.clone_from(&name);
            // A new program has new addresses, and so gets a new stream.
            self.tasks.remove(&task.tid);
        } else if task.tid != task.pid {
            let stream = self.stream(task);
            if stream.thread.kind == ThreadKind::Native {
                stream.thread.name = name;
                stream.is_described = false;
            }
        }
    }

    fn sampled(&mut self, time: Time, task: Task, mut tick: Tick, output: &mut Output) {
        self.stream(task);
        let Some(stream) = self.tasks.get_mut(&task.tid) else {
            return;
        };
        if tick.frames.is_empty() || stream.thread.name == PROFILER_THREAD {
            return;
        }
        let id = stream.open(time, output);
        let mut emit = |event| output.queue.push(id, time, event);
        let space = &self.processes.entry(task.pid).or_default().space;
        let activity = stream
            .announced
            .prepare(&tick, space, &mut output.binaries, &mut emit);
        tick.state = match stream.thread.kind {
            ThreadKind::Native => VmState::External,
            _ => activity.unwrap_or(VmState::JavaScript),
        };
        emit(Event::Tick(tick));
    }

    fn stream(&mut self, task: Task) -> &mut Stream {
        if !self.tasks.contains_key(&task.tid) {
            let process = self.processes.get(&task.pid);
            let thread = self.sampled_natively(Thread {
                pid: task.pid,
                parent_pid: process.and_then(|process| process.parent),
                tid: Some(task.tid),
                process: process
                    .map(|process| process.label.clone())
                    .unwrap_or_default(),
                name: if task.tid == task.pid {
                    "main".to_owned()
                } else {
                    format!("thread {}", task.tid)
                },
                kind: ThreadKind::Native,
                ..Thread::default()
            });
            self.tasks.entry(task.tid).or_default().thread = thread;
        }
        self.tasks.entry(task.tid).or_default()
    }

    pub(super) fn sampled_natively(&self, mut thread: Thread) -> Thread {
        thread.clock = self.clock.clone();
        thread.interval = self.interval;
        thread.recorded.native_stacks = true;
        thread
    }
}

impl Stream {
    /// Makes sure that the recording knows the thread as it now is.
    fn open(&mut self, time: Time, output: &mut Output) -> ThreadId {
        let id = *self.id.get_or_insert_with(|| output.feed.new_thread_id());
        if !std::mem::replace(&mut self.is_described, true) {
            output
                .queue
                .push(id, time, Event::Thread(Box::new(self.thread.clone())));
        }
        id
    }
}
