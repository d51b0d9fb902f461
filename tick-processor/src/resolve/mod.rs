//! The tick processor: replays an engine's events in order, and resolves each tick against the
//! code map as it stood at that moment.

mod clock;
mod code_map;
mod declarations;
mod estimate;
mod feedback;
mod locate;
mod loop_heads;
mod memory;
mod ticks;
mod window;

use std::mem::ManuallyDrop;

use rustc_hash::FxHashMap;
use tickscope_events::{self as events, Event, Record};

use self::clock::Clock;
use self::code_map::CodeMap;
use self::declarations::{Declarations, Sources};
use self::estimate::Estimator;
use self::feedback::Feedback;
use self::locate::Locations;
pub use self::window::Windows;
use crate::profile::*;
use crate::text::count;

/// Takes records one at a time, and holds only what the profile needs of them.
#[derive(Default)]
pub struct TickProcessor {
    shared: Shared,
    threads: FxHashMap<events::ThreadId, ThreadState>,
    ended_clocks: Vec<Clock>,
    /// Freeing a code map takes long, and the user is waiting when the last thread ends.
    last_ended: Option<ThreadState>,
    skipped: u64,
}

/// What all threads add to.
#[derive(Default)]
struct Shared {
    builder: ProfileBuilder,
    sources: Sources,
    locations: Locations,
    estimator: Estimator,
    engine_thread: Option<ThreadId>,
}

/// What gives one thread's ids and addresses their meaning.
struct ThreadState {
    id: ThreadId,
    recorded: events::Recorded,
    declared: Declarations,
    code: CodeMap,
    feedback: Feedback,
    clock: Clock,
    allocations: memory::LiveAllocations,
}

/// One thread's state together with the shared one, for the length of one record.
struct Resolver<'a> {
    shared: &'a mut Shared,
    thread: &'a mut ThreadState,
    time: Nanos,
}

impl TickProcessor {
    pub fn new() -> Self {
        Self::default()
    }

    /// A processor that adds its threads to those already in `builder`.
    pub fn with_builder(builder: ProfileBuilder) -> Self {
        let mut processor = Self::new();
        processor.shared.builder = builder;
        processor
    }

    pub fn process(&mut self, record: Record) {
        let Record {
            thread,
            time,
            event,
        } = record;
        let profile = &mut self.shared.builder.profile;
        profile.meta.timed = true;
        profile.meta.duration = profile.meta.duration.max(Some(time.0));
        match event {
            Event::RunStarted(run) => {
                profile.meta.command = Some(run.command.join(" "));
                profile.meta.started = Some(nanos(run.started_at));
            }
            Event::RunEnded(_) => {}
            Event::ThreadEnded => {
                self.last_ended = self.threads.remove(&thread);
                let ended = self.last_ended.as_mut();
                self.ended_clocks
                    .extend(ended.map(|thread| std::mem::take(&mut thread.clock)));
            }
            Event::Note(note) => profile.notes.push(note),
            Event::Lost(lost) => {
                profile.meta.lost = profile
                    .meta
                    .lost
                    .saturating_add(lost.ticks)
                    .saturating_add(lost.events);
                self.skipped = self.skipped.saturating_add(lost.unknown);
            }
            event => {
                let thread = self
                    .threads
                    .entry(thread)
                    .or_insert_with(|| ThreadState::new(profile.threads.push(Thread::default())));
                Resolver {
                    shared: &mut self.shared,
                    thread,
                    time: time.0,
                }
                .handle(event);
            }
        }
    }

    /// The profile of the records so far. Processing can go on afterwards.
    pub fn snapshot(&self) -> Profile {
        let mut builder = self.shared.builder.clone();
        self.complete(&mut builder);
        crate::analyze(builder.finish())
    }

    pub fn finish(mut self) -> Profile {
        crate::analyze(self.take_builder().finish())
    }

    /// Like [`Self::finish`], for a process that is about to end: it frees nothing.
    pub fn finish_and_leak(self) -> Profile {
        crate::analyze(ManuallyDrop::new(self).take_builder().finish())
    }

    /// The builder with this stream's part complete, ready for another input.
    pub fn into_builder(mut self) -> ProfileBuilder {
        self.take_builder()
    }

    fn take_builder(&mut self) -> ProfileBuilder {
        let mut builder = std::mem::take(&mut self.shared.builder);
        self.complete(&mut builder);
        builder
    }

    /// Does the work that needs hindsight.
    fn complete(&self, builder: &mut ProfileBuilder) {
        self.shared
            .estimator
            .restore_callers(builder, &self.shared.locations);
        loop_heads::share_out(builder);
        let profile = &mut builder.profile;
        let clocks = self.threads.values().map(|thread| &thread.clock);
        let interval = clock::mean_interval(clocks.chain(&self.ended_clocks));
        profile.meta.interval = interval.or(profile.meta.interval);
        if self.skipped > 0 {
            let skipped = count(self.skipped, "entry", "entries");
            profile.notes.push(format!(
                "Skipped {skipped} that this version of tickscope does not understand."
            ));
        }
    }
}

impl ThreadState {
    fn new(id: ThreadId) -> Self {
        Self {
            id,
            recorded: events::Recorded::default(),
            declared: Declarations::default(),
            code: CodeMap::default(),
            feedback: Feedback::default(),
            clock: Clock::default(),
            allocations: memory::LiveAllocations::default(),
        }
    }
}

impl Resolver<'_> {
    fn profile(&mut self) -> &mut Profile {
        &mut self.shared.builder.profile
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Tick(tick) => self.tick(&tick),
            Event::Thread(thread) => self.describe_thread(*thread),
            Event::CpuTime(cpu) => self.thread.clock.read_cpu(self.time, nanos(cpu.total)),

            Event::Script(script) => self.declare_script(script),
            Event::SourceMap(map) => self.attach_source_map(map),
            Event::Function(function) => self.declare_function(function),
            Event::CodeCreated(code) => self.create_code(code),
            Event::CodeMoved(moved) => self.thread.code.relocate(moved.from.0, moved.to.0),
            Event::CodeFreed(freed) => self.thread.code.free(freed.start.0),
            Event::BytecodeListing(listing) => self.list_bytecode(listing),
            Event::Library(library) => self.thread.code.add_library(library),
            Event::NativeSymbol(symbol) => self.thread.code.add_symbol(symbol),

            Event::IcChanged(ic) => self.ic_changed(ic),
            Event::ShapeChanged(change) => self.shape_changed(change),
            Event::ShapeDescribed(shape) => self.shape_described(shape),
            Event::ElementsChanged(change) => self.elements_changed(&change),
            Event::NotOptimized(refusal) => self.not_optimized(refusal),
            Event::Deoptimized(deopt) => self.deoptimized(*deopt),

            Event::Collection(collection) => self.collection(&collection),
            Event::HeapSize(size) => self.heap_size(size.used),
            Event::Allocation(allocation) => self.allocation(allocation),
            Event::AllocationsFreed(freed) => self.allocations_freed(&freed.ids),
            Event::AllocationRetained(retained) => self.allocation_retained(&retained),

            Event::Mark(mark) => self.mark(MarkKind::User, &mark.name, mark.duration),
            Event::Stall(stall) => {
                self.mark(MarkKind::Stall, "event loop stalled", Some(stall.duration))
            }
            Event::ModuleLoaded(module) => self.module_loaded(*module),

            // An optimisation enters the history through the code that it creates.
            Event::Optimized(_) => {}
            // These concern the whole run, and `process` has taken them.
            Event::RunStarted(_)
            | Event::RunEnded(_)
            | Event::ThreadEnded
            | Event::Note(_)
            | Event::Lost(_) => {}
        }
    }

    fn describe_thread(&mut self, thread: events::Thread) {
        let recorded = thread.recorded;
        self.thread.recorded = recorded;
        self.thread
            .clock
            .configure(&thread.clock, nanos(thread.interval));
        let id = self.thread.id;
        // The first thread with an engine is the command's own, and names it.
        let names_engine =
            !thread.engine.is_empty() && *self.shared.engine_thread.get_or_insert(id) == id;
        let profile = self.profile();
        profile.threads[id] = Thread {
            name: thread.name,
            process: thread.process,
            pid: (thread.pid != 0).then_some(thread.pid),
            tid: thread.tid,
        };
        if names_engine {
            profile.meta.engine = Some(thread.engine);
        }
        mark_recorded(&mut profile.ics, recorded.ics);
        mark_recorded(&mut profile.deopts, recorded.deopts);
        mark_recorded(&mut profile.gc, recorded.collections);
        mark_recorded(&mut profile.allocations, recorded.allocations);
        mark_recorded(&mut profile.startup, recorded.modules);
    }

    fn mark(&mut self, kind: MarkKind, name: &str, duration: Option<std::time::Duration>) {
        let duration = duration.map(nanos);
        let mark = Mark {
            thread: self.thread.id,
            kind,
            name: name.into(),
            start: self.time.saturating_sub(duration.unwrap_or(0)),
            duration,
        };
        self.profile().marks.get_or_insert_default().push(mark);
    }

    fn module_loaded(&mut self, loaded: events::ModuleLoaded) {
        let mut module = ModuleLoad {
            thread: self.thread.id,
            script: self.shared.builder.script(&loaded.url),
            start: self.time,
            read: loaded.read.map(nanos),
            parse: loaded.parse.map(nanos),
            compile: loaded.compile.map(nanos),
            deserialize: loaded.deserialize.map(nanos),
            run: loaded.run.map(nanos),
            cache: loaded.cache.and_then(|cache| match cache {
                events::CacheOutcome::Disabled => None,
                events::CacheOutcome::Produced => Some(CacheOutcome::Produced),
                events::CacheOutcome::Consumed => Some(CacheOutcome::Consumed),
                events::CacheOutcome::Rejected(reason) => {
                    Some(CacheOutcome::Rejected(reason.into()))
                }
            }),
            functions: loaded.functions.map(|counts| FunctionCounts {
                eager: counts.eager,
                lazy: counts.lazy,
                never_called: Some(counts.never_called),
            }),
            source_bytes: loaded.source_bytes,
            bytecode_bytes: loaded.bytecode_bytes,
        };
        module.start = self.time.saturating_sub(module.total());
        self.profile().startup.get_or_insert_default().push(module);
    }
}

fn mark_recorded<T>(list: &mut Option<Vec<T>>, recorded: bool) {
    if recorded {
        list.get_or_insert_default();
    }
}

/// Caps a duration at 73 years, so that the sum of a few cannot overflow.
fn nanos(duration: std::time::Duration) -> Nanos {
    duration.as_nanos().min(u128::from(Nanos::MAX / 8)) as Nanos
}
