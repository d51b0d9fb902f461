//! Joins the engine to a recording and to the traces, for the length of a run.

use std::time::Duration;

use anyhow::Context;
use tickscope_engine::vm::{Sampler, Vm};
use tickscope_events::{Recorded, SampleClock, Thread, ThreadKind};
use tickscope_profiler::Feed;
use tickscope_profiler::native::{Counter, InProcess};

use super::options::Traces;
use super::trace::Tracer;

pub(super) struct Profiling {
    pub(super) feed: Feed,
    pub(super) interval: Duration,
    /// Sample through perf events, counting this.
    pub(super) counter: Option<Counter>,
    pub(super) samples_heap: bool,
    pub(super) title: String,
    /// The process lives on after the run.
    pub(super) shows_ui: bool,
}

impl Profiling {
    fn thread(&self) -> Thread {
        Thread {
            pid: std::process::id(),
            process: self.title.clone(),
            name: "main".to_owned(),
            kind: ThreadKind::Main,
            engine: concat!("tickscope ", env!("CARGO_PKG_VERSION")).to_owned(),
            interval: self.interval,
            clock: SampleClock::Cpu,
            recorded: Recorded {
                ics: true,
                shapes: true,
                deopts: true,
                collections: true,
                allocations: self.samples_heap,
                modules: true,
                exact_callers: true,
                ..Recorded::default()
            },
            ..Thread::default()
        }
    }
}

/// Calls `run` while the VM, which must be this thread's, is observed.
pub(super) fn observed<T>(
    vm: &mut Vm,
    profiling: Option<Profiling>,
    traces: Traces,
    run: impl FnOnce(&mut Vm) -> T,
) -> anyhow::Result<T> {
    let is_traced = traces != Traces::default();
    let Some(profiling) = profiling else {
        if is_traced {
            vm.observe(Box::new(Tracer::new(traces, None)));
        }
        return Ok(run(vm));
    };
    let open = |counter| {
        InProcess::start(
            counter,
            profiling.interval,
            &profiling.feed,
            Sampler::signal(),
        )
    };
    let native = profiling.counter.map(open).transpose()?;
    let feed = native.as_ref().map_or(&profiling.feed, InProcess::feed);
    let (events, ticks) = feed.thread(profiling.thread());
    match is_traced {
        true => vm.observe(Box::new(Tracer::new(traces, Some(Box::new(events))))),
        false => vm.observe(Box::new(events)),
    }
    if profiling.samples_heap {
        vm.sample_allocations();
    }
    let sampler = match native {
        Some(_) => Sampler::without_timer(vm, Box::new(ticks)),
        None => Sampler::start(vm, Box::new(ticks), profiling.interval),
    };
    let result = sampler.map(|_sampling| run(vm));
    vm.stop_observing();
    if let Some(native) = native {
        native.finish();
    }
    result.context("cannot start the sampler")
}
