//! Running under limits, and under the profiler.

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use tickscope_events::{EventSink, TickSink};
use tickscope_vm::{InterruptHandle, Sampler};

use crate::{Context, Engine, Error, Value};

impl Engine {
    /// Calls `action`, and then runs the promise jobs that it has left.
    ///
    /// After any error, a limit's too, the engine can run again.
    pub fn run<T>(
        &mut self,
        action: impl FnOnce(&mut Context<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let vm = &mut *self.vm;
        let result = action(&mut Context { vm }).and_then(|result| {
            vm.run_jobs().map_err(|thrown| Error::pending(vm, thrown))?;
            Ok(result)
        });
        vm.take_termination();
        result
    }

    /// As [`Engine::run`], but stops the script once `limit` has passed.
    pub fn run_for<T>(
        &mut self,
        limit: Duration,
        action: impl FnOnce(&mut Context<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let ((finished, wait), handle) = (mpsc::channel::<()>(), self.interrupt_handle());
        let watchdog = thread::spawn(move || {
            let is_late = wait.recv_timeout(limit) == Err(RecvTimeoutError::Timeout);
            is_late.then(|| handle.interrupt()).is_some()
        });
        let result = self.run(action);
        drop(finished);
        if !watchdog.join().unwrap_or(false) {
            return result;
        }
        // The interrupt may have come just as the script ended, and must not stop the next one.
        self.vm.poll().ok();
        self.vm.take_termination();
        result.map_err(|error| {
            if error == Error::Interrupted {
                Error::TimeLimit
            } else {
                error
            }
        })
    }

    /// Runs a classic script and its jobs, and gives its last value.
    pub fn evaluate(&mut self, source: &str) -> Result<Value, Error> {
        self.run(|context| context.evaluate("", source))
    }

    /// Stops the running script, or else the next one, from any thread.
    pub fn interrupt_handle(&self) -> InterruptHandle {
        self.vm.interrupt_handle()
    }

    /// Calls `action` while sampling at each `interval` of CPU time. `tickscope-profiler` has sinks
    /// that write a recording. It uses `SIGPROF`.
    pub fn profile<T>(
        &mut self,
        events: Box<dyn EventSink>,
        ticks: Box<dyn TickSink>,
        interval: Duration,
        action: impl FnOnce(&mut Self) -> T,
    ) -> io::Result<T> {
        self.vm.observe(events);
        let result = Sampler::start(&self.vm, ticks, interval).map(|_sampling| action(self));
        self.vm.stop_observing();
        result
    }
}
