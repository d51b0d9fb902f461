//! Stops a program from outside, and brings it signals.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use libc::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::{Handle, Signals};
use tickscope_vm::InterruptHandle;

/// Tools such as `timeout` and npm deliver one interrupt twice, faster than a finger can.
const SAME_INTERRUPT: Duration = Duration::from_millis(100);

/// Why a program was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Timeout(Duration),
    Signal(i32),
}

/// A handle on one run, which any thread may use, even before the run starts.
#[derive(Clone, Default)]
pub struct Control(Arc<Mutex<Shared>>);

#[derive(Default)]
struct Shared {
    engine: Option<(InterruptHandle, Thread)>,
    stop: Option<Stop>,
    /// The signals that the program has listeners for.
    wanted: Vec<i32>,
    /// Those that the event loop has yet to deliver.
    pending: Vec<i32>,
    /// The thread that catches signals, which exists only once one needs catching.
    catcher: Option<Handle>,
    /// Signals that would end the process must stop the program instead.
    is_guarding: bool,
    first_interrupt: Option<Instant>,
}

impl Control {
    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends the program, which cannot catch that.
    pub fn stop(&self, reason: Stop) {
        self.lock().stop(reason);
    }

    /// Stops the program once `limit` has passed.
    pub fn stop_after(&self, limit: Duration) -> io::Result<()> {
        let control = self.clone();
        let watch = move || {
            thread::sleep(limit);
            control.stop(Stop::Timeout(limit));
        };
        thread::Builder::new().spawn(watch).map(drop)
    }

    /// Makes Ctrl-C and its kin stop the program and not the process, so that a recording can be
    /// saved. The first Ctrl-C still goes to a program that listens for it.
    pub fn guard_against_signals(&self) -> io::Result<()> {
        self.lock().is_guarding = true;
        [SIGINT, SIGTERM, SIGHUP]
            .into_iter()
            .try_for_each(|signal| self.catch(signal))
    }

    fn catch(&self, signal: i32) -> io::Result<()> {
        let mut shared = self.lock();
        if let Some(catcher) = &shared.catcher {
            return catcher.add_signal(signal);
        }
        let mut signals = Signals::new([signal])?;
        shared.catcher = Some(signals.handle());
        let control = self.clone();
        let forward = move || {
            signals
                .forever()
                .for_each(|signal| control.lock().receive(signal))
        };
        thread::Builder::new().spawn(forward).map(drop)
    }

    pub(crate) fn listen(&self, signal: i32, wanted: bool) -> io::Result<()> {
        self.lock().wanted.retain(|&other| other != signal);
        if !wanted {
            return Ok(());
        }
        self.lock().wanted.push(signal);
        self.catch(signal)
    }

    /// Ties it to the VM that runs on this thread.
    pub(crate) fn attach(&self, interrupt: InterruptHandle) {
        let mut shared = self.lock();
        if shared.stop.is_some() {
            interrupt.interrupt();
        }
        shared.engine = Some((interrupt, thread::current()));
    }

    pub(crate) fn detach(&self) {
        let mut shared = self.lock();
        shared.engine = None;
        if let Some(catcher) = shared.catcher.take() {
            catcher.close();
        }
    }

    pub(crate) fn stop_reason(&self) -> Option<Stop> {
        self.lock().stop
    }

    pub(crate) fn take_signal(&self) -> Option<i32> {
        let mut shared = self.lock();
        (!shared.pending.is_empty()).then(|| shared.pending.remove(0))
    }
}

impl Shared {
    fn stop(&mut self, reason: Stop) {
        self.stop.get_or_insert(reason);
        if let Some((interrupt, thread)) = &self.engine {
            interrupt.interrupt();
            thread.unpark();
        }
    }

    fn receive(&mut self, signal: i32) {
        if !self.wanted.contains(&signal) {
            if ![libc::SIGCHLD, libc::SIGCONT, libc::SIGWINCH, libc::SIGPIPE].contains(&signal) {
                self.stop(Stop::Signal(signal));
            }
            return;
        }
        if signal == SIGINT {
            match self.first_interrupt.map(|first| first.elapsed()) {
                None => self.first_interrupt = Some(Instant::now()),
                Some(since) if since < SAME_INTERRUPT => return,
                // A busy program never gets to its listener, and must still be stoppable.
                Some(_) if self.is_guarding || self.pending.contains(&signal) => {
                    return self.stop(Stop::Signal(signal));
                }
                Some(_) => {}
            }
        }
        self.pending.push(signal);
        if let Some((_, thread)) = &self.engine {
            thread.unpark();
        }
    }
}
