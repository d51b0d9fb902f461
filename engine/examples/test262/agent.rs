//! `$262.agent`: engines on other threads, which share memory with the test's.

use std::path::Path;
use std::sync::LazyLock;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use tickscope_builtins::{PrintCapture, block_on_async_waits};
use tickscope_bytecode::Goal;
use tickscope_engine::vm::{
    Args, ArrayBuffer, InterruptHandle, JsResult, Native, Object, SharedMemory, Value, Vm,
};

use crate::support;

/// Without a `setTimeout`, the suite's helpers make one that spins on the job queue.
const TIMERS: &str = "globalThis.setTimeout = (callback, delay) => {
  const cell = new Int32Array(new SharedArrayBuffer(4));
  Atomics.waitAsync(cell, 0, 0, delay > 1 ? delay : 1).value.then(() => callback());
};";

static IN_BOTH: [Native; 2] = [
    Native::method("sleep", 1, sleep),
    Native::method("monotonicNow", 0, monotonic_now),
];

static IN_TEST: [Native; 3] = [
    Native::method("start", 1, start),
    Native::method("broadcast", 2, broadcast),
    Native::method("getReport", 0, get_report),
];

static IN_AGENT: [Native; 3] = [
    Native::method("receiveBroadcast", 1, receive_broadcast),
    Native::method("report", 1, report),
    // An agent's thread ends by itself, once it has nothing left to wait for.
    Native::method("leaving", 0, |_, _| Ok(Value::UNDEFINED)),
];

type Broadcast = (SharedMemory, f64);

struct Agent {
    broadcasts: SyncSender<Broadcast>,
    interrupt: InterruptHandle,
    thread: JoinHandle<()>,
}

/// The test's side. Its agents end with its engine.
struct Agents {
    started: Vec<Agent>,
    reports: (Sender<String>, Receiver<String>),
}

impl Default for Agents {
    fn default() -> Self {
        Self {
            started: Vec::new(),
            reports: mpsc::channel(),
        }
    }
}

impl Drop for Agents {
    fn drop(&mut self) {
        for agent in self.started.drain(..) {
            agent.interrupt.interrupt();
            drop(agent.broadcasts);
            agent.thread.join().expect("no agent panics");
        }
    }
}

/// An agent's side.
#[derive(Default)]
struct Link(Option<(Receiver<Broadcast>, Sender<String>)>);

pub(crate) fn install(vm: &mut Vm) -> JsResult<()> {
    define_agent(vm, &IN_TEST)?;
    run_source(vm, TIMERS)
}

/// Runs jobs, and waits for more, until an async test has finished or nothing is left to wait for.
pub(crate) fn run_event_loop(vm: &mut Vm) -> JsResult<()> {
    loop {
        vm.run_jobs()?;
        let printed = vm
            .extension::<PrintCapture>()
            .0
            .as_deref()
            .unwrap_or_default();
        if printed.contains("Test262:AsyncTest") || !block_on_async_waits(vm)? {
            return Ok(());
        }
    }
}

fn define_agent(vm: &mut Vm, methods: &'static [Native]) -> JsResult<()> {
    let agent = Object::new(vm);
    agent.define_natives(vm, "$262.agent", &IN_BOTH);
    agent.define_natives(vm, "$262.agent", methods);
    vm.global()
        .get(vm, "$262")?
        .to_object(vm)?
        .set(vm, "agent", agent)
}

fn run_source(vm: &mut Vm, source: &str) -> JsResult<()> {
    support::parse(vm, Path::new("agent.js"), source, Goal::Script)?
        .run(vm)
        .map(drop)
}

fn sleep(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    thread::sleep(Duration::from_millis(args.get(0).to_length(vm)?));
    Ok(Value::UNDEFINED)
}

fn monotonic_now(_: &mut Vm, _: &Args<'_>) -> JsResult {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    Ok((1000.0 * START.elapsed().as_secs_f64()).into())
}

fn start(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let source = args.get(0).to_js_string(vm)?.to_string();
    let options = vm.options().clone();
    let reports = vm.extension::<Agents>().reports.0.clone();
    let (broadcasts, inbox) = mpsc::sync_channel(0);
    let (announce, running) = mpsc::channel();
    let thread = thread::Builder::new()
        .stack_size(support::THREAD_STACK)
        .spawn(move || {
            let mut engine = support::boot(support::Start::Boot, options);
            let vm = engine.vm();
            announce
                .send(vm.interrupt_handle())
                .expect("the test waits for this");
            vm.extension::<Link>().0 = Some((inbox, reports.clone()));
            let result = define_agent(vm, &IN_AGENT).and_then(|()| run_source(vm, &source));
            if let Err(thrown) = result.and_then(|()| run_event_loop(vm)) {
                // No test expects this report, so it fails the test if that is still running.
                reports
                    .send(format!(
                        "Uncaught {}",
                        support::describe_exception(vm, thrown)
                    ))
                    .ok();
            }
        });
    let agent = Agent {
        broadcasts,
        thread: thread.map_err(|error| vm.error(error.to_string()))?,
        interrupt: running
            .recv()
            .map_err(|_| vm.error("The agent did not start"))?,
    };
    vm.extension::<Agents>().started.push(agent);
    Ok(Value::UNDEFINED)
}

fn broadcast(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let memory = args
        .get(0)
        .cast::<ArrayBuffer>()
        .and_then(|buffer| buffer.share(vm));
    let memory = memory.ok_or_else(|| {
        vm.type_error("Only a SharedArrayBuffer of a fixed length can be broadcast")
    })?;
    let number = args.get(1).to_number(vm)?;
    for agent in &vm.extension::<Agents>().started {
        // One that has already ended misses it.
        agent.broadcasts.send((memory.clone(), number)).ok();
    }
    Ok(Value::UNDEFINED)
}

fn get_report(vm: &mut Vm, _: &Args<'_>) -> JsResult {
    let report = vm.extension::<Agents>().reports.1.try_recv();
    Ok(report.map_or(Value::NULL, |text| vm.string(&text).into()))
}

fn receive_broadcast(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let received = vm
        .extension::<Link>()
        .0
        .as_ref()
        .and_then(|(inbox, _)| inbox.recv().ok());
    let (memory, number) = received.ok_or_else(|| vm.error("The test has ended"))?;
    let buffer = memory.into_buffer(vm)?;
    vm.call(
        args.get(0),
        Value::UNDEFINED,
        &[buffer.into(), number.into()],
    )
}

fn report(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let text = args.get(0).to_js_string(vm)?.to_string();
    if let Some((_, reports)) = &vm.extension::<Link>().0 {
        reports.send(text).ok();
    }
    Ok(Value::UNDEFINED)
}
