//! Samples the JavaScript stack from a signal handler, at any instruction.
//!
//! The handler takes no lock and allocates nothing. It reads only the chain of frames, which is
//! complete at every moment, and never unwinds native code.

mod helper;
mod stack;
mod timer;

use std::cell::Cell;
use std::io;
use std::sync::atomic::{Ordering, compiler_fence};
use std::sync::{Arc, Once};
use std::time::Duration;

use tickscope_events::{Address, TickSink, VmState};

pub(super) use helper::Helper;
pub(crate) use stack::current_stack;
use timer::{Timer, thread_cpu_time};

use crate::{Shared, Vm};

/// A deeper stack is cut, and marked as cut.
const MOST_FRAMES: usize = 2048;

/// Setting the timer costs half as much as its signal does, so a period lasts for this many.
const SIGNALS_PER_PERIOD: u32 = 8;

struct Session {
    shared: Arc<Shared>,
    sink: Box<dyn TickSink>,
    frames: Box<[Address]>,
    /// Without one, something else raises the signal, once for each tick.
    timer: Option<Timer>,
    interval: Duration,
    /// The thread's CPU time that ticks have accounted for.
    accounted: Duration,
    signal_count: u32,
    jitter: u32,
}

thread_local! {
    static SESSION: Cell<*mut Session> = const { Cell::new(std::ptr::null_mut()) };
}

/// Samples the current thread until it is dropped. Each tick stands for one interval of CPU time.
pub struct Sampler(*mut Session);

impl Sampler {
    /// Fails if the thread has a sampler already, or the system has no timer to spare.
    pub fn start(vm: &Vm, sink: Box<dyn TickSink>, interval: Duration) -> io::Result<Self> {
        install_handler();
        let timer = Timer::new(interval)?;
        let arm = timer.handle();
        let sampler = Self::with_timer(vm, sink, interval, Some(timer))?;
        arm.fire_every(interval);
        Ok(sampler)
    }

    /// Records one tick whenever something else, such as a perf event, raises [`Self::signal`].
    pub fn without_timer(vm: &Vm, sink: Box<dyn TickSink>) -> io::Result<Self> {
        Self::with_timer(vm, sink, Duration::ZERO, None)
    }

    /// The signal that it samples on, which is harmless from now on.
    pub fn signal() -> i32 {
        install_handler();
        libc::SIGPROF
    }

    fn with_timer(
        vm: &Vm,
        sink: Box<dyn TickSink>,
        interval: Duration,
        timer: Option<Timer>,
    ) -> io::Result<Self> {
        if !SESSION.get().is_null() {
            return Err(io::Error::other("this thread is being sampled already"));
        }
        install_handler();
        let session = Box::new(Session {
            shared: vm.shared.clone(),
            sink,
            frames: vec![Address(0); MOST_FRAMES].into(),
            timer,
            interval,
            accounted: thread_cpu_time(),
            signal_count: 0,
            jitter: 1,
        });
        let sampler = Self(Box::into_raw(session));
        SESSION.set(sampler.0);
        compiler_fence(Ordering::SeqCst);
        Ok(sampler)
    }

    /// The user and system time of the current thread.
    pub fn cpu_time() -> Duration {
        thread_cpu_time()
    }
}

impl Drop for Sampler {
    fn drop(&mut self) {
        SESSION.set(std::ptr::null_mut());
        compiler_fence(Ordering::SeqCst);
        // SAFETY: it came from a box, and the handler can no longer find it.
        drop(unsafe { Box::from_raw(self.0) });
    }
}

/// The handler stays for good, since a late signal would otherwise end the process.
fn install_handler() {
    static INSTALLED: Once = Once::new();
    // SAFETY: the action is filled in, and its handler is async-signal-safe.
    INSTALLED.call_once(|| unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_signal as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        libc::sigaction(libc::SIGPROF, &raw const action, std::ptr::null_mut());
    });
}

extern "C" fn on_signal(_: libc::c_int, _: *mut libc::siginfo_t, context: *mut libc::c_void) {
    // SAFETY: only this handler touches a session while it is set, and the signal does not nest.
    if let Some(session) = unsafe { SESSION.get().as_mut() } {
        // SAFETY: the kernel passes the interrupted context.
        session.tick(unsafe { stack::Interrupted::from_context(context) });
    }
}

impl Session {
    fn tick(&mut self, interrupted: stack::Interrupted) {
        let state = VmState::ALL[usize::from(self.shared.state.load(Ordering::Relaxed))];
        let Some(timer) = &self.timer else {
            let (count, truncated) = stack::walk(&self.shared, interrupted, &mut self.frames);
            return self
                .sink
                .tick(state_with(count, state), &self.frames[..count], truncated);
        };
        // Changing periods keep the samples from falling in step with a periodic program.
        self.signal_count = self.signal_count.wrapping_add(1);
        if self.signal_count.is_multiple_of(SIGNALS_PER_PERIOD) {
            self.jitter = self
                .jitter
                .wrapping_mul(1_664_525)
                .wrapping_add(1_013_904_223);
            let period = self.interval * (7 * 64 + (self.jitter >> 25)) / (8 * 64);
            timer.handle().fire_every(period);
        }

        // The timer runs on the wall clock, as CPU timers are too coarse. Waiting earns no tick.
        let now = thread_cpu_time();
        if !state.is_on_cpu() {
            self.accounted = self.accounted.max(now.saturating_sub(self.interval));
            return;
        }
        if self.accounted + self.interval / 2 > now {
            return;
        }
        let (count, truncated) = stack::walk(&self.shared, interrupted, &mut self.frames);
        // A long system call can hold the signal up, and its time belongs to this stack.
        while self.accounted + self.interval / 2 <= now {
            self.accounted += self.interval;
            self.sink
                .tick(state_with(count, state), &self.frames[..count], truncated);
        }
    }
}

/// With no function running, the time is the embedder's.
fn state_with(frame_count: usize, state: VmState) -> VmState {
    match (frame_count, state) {
        (0, VmState::JavaScript) => VmState::External,
        _ => state,
    }
}
