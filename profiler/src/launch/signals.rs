//! Waiting for the program, and what becomes of signals meanwhile.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{Signal, WaitOptions, kill_process, wait};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;

use crate::process;

const PASSED_ON: [i32; 6] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2];

/// Tools such as `timeout` and npm deliver one interrupt twice, faster than a finger can.
const SAME_INTERRUPT: Duration = Duration::from_millis(100);

pub(super) struct Signals {
    incoming: SignalsInfo<WithOrigin>,
    /// Once set, most signals have their usual effect on this process again.
    ended: Arc<AtomicBool>,
}

/// Stops a launched program from any thread.
#[derive(Clone)]
pub struct Stopper {
    program: u32,
    janitor: u32,
    ended: Arc<AtomicBool>,
}

impl Signals {
    pub(super) fn catch() -> io::Result<Self> {
        let ended = Arc::<AtomicBool>::default();
        // A terminal UI may follow, which must tidy up before SIGINT or SIGTERM ends it.
        for signal in [SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2] {
            signal_hook::flag::register_conditional_default(signal, ended.clone())?;
        }
        // Orphans then stay our descendants, which shows whether any outlive the program.
        #[cfg(target_os = "linux")]
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        let incoming = SignalsInfo::new(PASSED_ON.into_iter().chain([SIGCHLD]))?;
        Ok(Self { incoming, ended })
    }

    pub(super) fn stopper(&self, program: u32, janitor: u32) -> Stopper {
        Stopper {
            program,
            janitor,
            ended: self.ended.clone(),
        }
    }

    /// Returns the program's exit code, or 128 plus the signal that killed it.
    pub(super) fn wait_for(&mut self, stopper: &Stopper) -> io::Result<i32> {
        let mut first_interrupt = None;
        loop {
            while let Some((pid, status)) = wait(WaitOptions::NOHANG)? {
                if Some(pid) == process::pid(stopper.program) {
                    let killed = status.terminating_signal().map(|signal| 128 + signal);
                    return Ok(killed.or(status.exit_status()).unwrap_or_default());
                }
            }
            for origin in self
                .incoming
                .wait()
                .filter(|origin| origin.signal != SIGCHLD)
            {
                if origin.signal == SIGINT {
                    match first_interrupt.map(|first: Instant| first.elapsed()) {
                        None => first_interrupt = Some(Instant::now()),
                        Some(since) if since < SAME_INTERRUPT => continue,
                        Some(_) => stopper.kill(),
                    }
                }
                // The terminal's keys signal the whole process group, the program included.
                let from_keyboard = origin.process.is_none() && origin.signal != SIGHUP;
                if !from_keyboard && let Some(signal) = Signal::from_named_raw(origin.signal) {
                    send(stopper.program, signal);
                }
            }
        }
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        self.ended.store(true, Ordering::SeqCst);
    }
}

impl Stopper {
    /// Does what Ctrl-C at a terminal does: interrupts the program and all that it started.
    pub fn interrupt(&self) {
        self.signal_all(Signal::INT);
    }

    /// Ends the program and all that it started, at once.
    pub fn kill(&self) {
        self.signal_all(Signal::KILL);
    }

    pub(super) fn descendants(&self) -> Vec<u32> {
        let mut descendants = process::descendants(std::process::id());
        descendants.retain(|&descendant| descendant != self.janitor);
        descendants
    }

    fn signal_all(&self, signal: Signal) {
        if self.ended.load(Ordering::SeqCst) {
            return;
        }
        let mut targets = self.descendants();
        if targets.is_empty() {
            targets.push(self.program);
        }
        targets.into_iter().for_each(|target| send(target, signal));
    }
}

fn send(target: u32, signal: Signal) {
    if let Some(pid) = process::pid(target) {
        // It may have ended by itself just now.
        let _ = kill_process(pid, signal);
    }
}
