//! Runs a program to its end. The queues are in `js/internal/loop.js`.

use std::time::{Duration, Instant};

use tickscope_events::{CpuTime, Event, Stall, VmState};
use tickscope_vm::{JsResult, Promise, PromiseState, Root, Sampler, Termination, Value, Vm, name};

use crate::loader::{self, Started};
use crate::natives::{self, signal_name};
use crate::state::{call_hook, state};
use crate::{Error, Main, Settings, Stop};

/// The exit codes that Node gives these.
const UNCAUGHT: i32 = 1;
const FAILED_HANDLER: i32 = 7;
const UNSETTLED_AWAIT: i32 = 13;

/// A task that runs for this long has stalled the loop.
const SHORTEST_STALL: Duration = Duration::from_millis(50);

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// By the program's own doing, with this status. An uncaught error has been printed.
    Exited(i32),
    /// The run was to build a snapshot, and the VM is ready to be saved.
    ReadyToSave,
    Stopped(Stop),
    HeapLimit,
}

/// Runs a program in a VM that the host has been [installed](crate::install) in.
pub fn run(vm: &mut Vm, settings: Settings) -> Result<Ending, Error> {
    let control = settings.control.clone();
    state(vm).main_file = match &settings.main {
        Main::File(path) => Some(loader::locate_main(path)?),
        Main::Code(_) | Main::Resume => None,
    };
    state(vm).settings = settings;
    loader::attach(vm);
    control.attach(vm.interrupt_handle());
    let outcome = EventLoop::default().run(vm);
    control.detach();
    let ending = match (outcome, vm.take_termination()) {
        (Ok(ending), _) => ending,
        (Err(_), Some(Termination::Exit(status))) => Ok(Ending::Exited(status)),
        (Err(_), Some(Termination::HeapLimit)) => Ok(Ending::HeapLimit),
        (Err(_), Some(Termination::Interrupted)) => Ok(Ending::Stopped(
            control.stop_reason().unwrap_or(Stop::Signal(libc::SIGINT)),
        )),
        (Err(thrown), None) => {
            let error = vm.catch(thrown).unwrap_or(Value::UNDEFINED);
            Err(Error::Broken(plain_description(vm, error)))
        }
    };
    vm.emit(Event::CpuTime(CpuTime {
        total: Sampler::cpu_time(),
    }));
    loader::finish(vm);
    ending
}

#[derive(Default)]
struct EventLoop {
    /// The evaluation of a main module, until it has settled.
    main: Option<Root<Promise>>,
}

impl EventLoop {
    fn run(&mut self, vm: &mut Vm) -> JsResult<Result<Ending, Error>> {
        let Settings {
            snapshot,
            expose_gc,
            ..
        } = state(vm).settings;
        if expose_gc {
            natives::expose_gc(vm);
        }
        if snapshot.resumed {
            guarded(vm, |vm| {
                call_hook(vm, name!("resumeSnapshot"), &[]).map(drop)
            })?;
        }
        if let Main::Resume = state(vm).settings.main {
            let Some(main) = call_hook(vm, name!("snapshotMain"), &[])?.as_function() else {
                return Ok(Err(Error::NothingToResume));
            };
            guarded(vm, |vm| main.call(vm, Value::UNDEFINED, &[]).map(drop))?;
        } else {
            guarded(vm, |vm| self.start_main(vm))?;
        }
        self.drain(vm)?;
        while !state(vm).snapshot_requested && self.advance(vm)? {}

        let is_unsettled = self.main.is_some() && !state(vm).snapshot_requested;
        if is_unsettled {
            natives::print_error(vm, "Warning: Detected unsettled top-level await")?;
            call_hook(vm, name!("setExitCode"), &[Value::smi(UNSETTLED_AWAIT)])?;
        } else if snapshot.building {
            guarded(vm, |vm| {
                call_hook(vm, name!("prepareSnapshot"), &[]).map(drop)
            })?;
            self.drain(vm)?;
            let open = state(vm).descriptors.any_open_path();
            return Ok(open.map_or(Ok(Ending::ReadyToSave), |path| Err(Error::OpenFile(path))));
        }
        loop {
            // Listeners run only the first time, so one that throws is not called again.
            match vm.attempt(|vm| call_hook(vm, name!("exit"), &[])?.to_int32(vm))? {
                Ok(status) => return Ok(Ok(Ending::Exited(status))),
                Err(error) => handle_uncaught(vm, error)?,
            }
        }
    }

    fn start_main(&mut self, vm: &mut Vm) -> JsResult<()> {
        let result = loader::start_main(vm).and_then(|started| match started {
            Started::Script(script) => script.run(vm).map(drop),
            Started::Task(task) => run_task(vm, task),
            Started::Module(module) => {
                let promise = module.evaluate(vm)?;
                promise.set_is_handled(true);
                self.main = Some(vm.heap.root(promise));
                // Node evaluates a module within a promise job, so here jobs precede ticks.
                vm.run_jobs()
            }
        });
        state(vm).ledger.leave_all();
        result
    }

    /// Runs one task, or waits for one. Returns false when nothing is left to wait for.
    fn advance(&mut self, vm: &mut Vm) -> JsResult<bool> {
        if let Some(signal) = state(vm).settings.control.take_signal() {
            let arguments = [vm.string(signal_name(signal)).into(), Value::smi(signal)];
            guarded(vm, |vm| {
                call_hook(vm, name!("signal"), &arguments).map(drop)
            })?;
            return self.drain(vm).map(|()| true);
        }
        guarded(vm, tickscope_builtins::run_finalizers)?;
        tickscope_builtins::settle_async_waits(vm)?;
        self.drain(vm)?;
        let task = call_hook(vm, name!("nextTask"), &[])?;
        if let Some(milliseconds) = task.as_number() {
            let previous = vm.shared.enter_state(VmState::Idle);
            std::thread::park_timeout(Duration::from_secs_f64(
                milliseconds.min(f64::from(i32::MAX)) / 1e3,
            ));
            vm.shared.enter_state(previous);
            return vm.poll().map(|()| true);
        }
        if task.is_undefined() {
            guarded(vm, |vm| call_hook(vm, name!("beforeExit"), &[]).map(drop))?;
            self.drain(vm)?;
            return Ok(call_hook(vm, name!("isAlive"), &[])?.is_truthy());
        }
        let start = vm.is_observed().then(Instant::now);
        guarded(vm, |vm| run_task(vm, task))?;
        self.drain(vm)?;
        if let Some(duration) = start
            .map(|start| start.elapsed())
            .filter(|&taken| taken >= SHORTEST_STALL)
        {
            vm.emit(Event::Stall(Stall { duration }));
        }
        Ok(true)
    }

    /// Runs ticks and promise jobs, and reports rejections, until none of those is left.
    fn drain(&mut self, vm: &mut Vm) -> JsResult<()> {
        let mut are_jobs_done = false;
        loop {
            if let Some(tick) = call_hook(vm, name!("nextTick"), &[])?.defined() {
                guarded(vm, |vm| run_task(vm, tick))?;
                are_jobs_done = false;
            } else if !are_jobs_done {
                while !guarded(vm, Vm::run_jobs)? {}
                are_jobs_done = true;
            } else if self.report_rejections(vm)? {
                are_jobs_done = false;
            } else {
                return Ok(());
            }
        }
    }

    /// Returns whether any of the program's code may have run.
    fn report_rejections(&mut self, vm: &mut Vm) -> JsResult<bool> {
        let settled = self
            .main
            .take_if(|main| main.get().state() != PromiseState::Pending);
        if let Some(main) = settled
            .map(|main| main.get())
            .filter(|main| main.state() == PromiseState::Rejected)
        {
            return handle_uncaught(vm, main.result()).map(|()| true);
        }
        let mut any = false;
        let are_ignored = state(vm).settings.ignore_unhandled_rejections;
        for promise in vm.take_unhandled_rejections().filter(|_| !are_ignored) {
            any = true;
            let arguments = [promise.result(), promise.into()];
            match vm.attempt(|vm| call_hook(vm, name!("unhandled"), &arguments))? {
                Ok(taken) if taken.is_truthy() => {}
                Ok(_) => return fail(vm, promise.result(), UNCAUGHT),
                Err(error) => handle_uncaught(vm, error)?,
            }
        }
        Ok(any)
    }
}

fn run_task(vm: &mut Vm, task: Value) -> JsResult<()> {
    let task = task.to_object(vm)?;
    let callback = task.get(vm, name!("_callback"))?;
    let this = task
        .get(vm, name!("_this"))?
        .defined()
        .unwrap_or(task.into());
    let arguments = task
        .get(vm, name!("_args"))?
        .to_object(vm)?
        .list_from_array_like(vm)?;
    let context = task.get(vm, name!("_context"))?;
    vm.roots.set_async_context(context);
    vm.call(callback, this, arguments.as_slice()).map(drop)
}

/// Runs some of the program. Returns false if that threw, and a listener took the exception.
fn guarded(vm: &mut Vm, action: impl FnOnce(&mut Vm) -> JsResult<()>) -> JsResult<bool> {
    match vm.attempt(action)? {
        Ok(()) => Ok(true),
        Err(error) => handle_uncaught(vm, error).map(|()| false),
    }
}

fn handle_uncaught(vm: &mut Vm, error: Value) -> JsResult<()> {
    match vm.attempt(|vm| call_hook(vm, name!("uncaught"), &[error]))? {
        Ok(taken) if taken.is_truthy() => Ok(()),
        Ok(_) => fail(vm, error, UNCAUGHT),
        Err(second) => fail(vm, second, FAILED_HANDLER),
    }
}

/// Prints the error, and ends the program.
fn fail<T>(vm: &mut Vm, error: Value, status: i32) -> JsResult<T> {
    let described =
        vm.attempt(|vm| call_hook(vm, name!("describeFailure"), &[error])?.to_js_string(vm))?;
    let text = described.map_or_else(|_| plain_description(vm, error), |text| text.to_string());
    natives::print_error(vm, &text)?;
    let announced = vm.attempt(|vm| {
        call_hook(vm, name!("setExitCode"), &[Value::smi(status)])?;
        call_hook(vm, name!("exit"), &[])?.to_int32(vm)
    })?;
    Err(vm.terminate(Termination::Exit(announced.unwrap_or(status))))
}

/// For when `inspect` does not work: the program may have broken the built-ins that it uses.
pub(crate) fn plain_description(vm: &mut Vm, error: Value) -> String {
    let text = vm.attempt(|vm| {
        error
            .get(vm, name!("stack"))?
            .defined()
            .unwrap_or(error)
            .to_js_string(vm)
    });
    match text {
        Ok(Ok(text)) => text.to_string(),
        _ => error.describe(),
    }
}
