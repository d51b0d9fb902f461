//! Records a Node process that is already running, through its inspector.
//!
//! SIGUSR1 makes Node open the inspector, and kills most other programs. So nothing is sent until
//! the target is known to be Node, and no port is used unless the target itself listens on it.

mod closer;
mod inspector;
mod sampling;
mod stream;
mod target;

use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{io, thread};

use closer::Closer;
pub(crate) use closer::run_if_closer;
use inspector::Inspector;
use sampling::Sampling;
pub use target::Target;

use crate::collect::Output;
use crate::{Feed, process};

/// How long the target is given to open or close its inspector.
const PATIENCE: Duration = Duration::from_secs(10);
const LOOK_EVERY: Duration = Duration::from_millis(20);

const LIMITS: &str = "Attaching records JavaScript stacks only: no tiers, inline caches, \
                      deoptimisations, collection pauses or child processes, and so no findings \
                      about them. To get those, start the program with --prof.";

/// Why a process cannot be attached to.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("attach needs Linux; start the program with `tickscope --prof` instead")]
    NotLinux,
    #[error("there is no process {0}; `pgrep -a node` lists Node's")]
    Missing(u32),
    #[error("{pid} is a thread of process {group}; attach to that")]
    IsThread { pid: u32, group: String },
    #[error("process {0} belongs to another user; run tickscope as that user, or with sudo")]
    Forbidden(u32),
    #[error(
        "process {pid} ({name:?}) is not Node, so it was left alone; `pgrep -a node` lists Node's"
    )]
    NotNode { pid: u32, name: String },
    #[error("process {0} is stopped; let it run with `kill -CONT {0}`")]
    Stopped(u32),
    #[error(
        "process {0} has a network of its own, as in a container; run tickscope in there, or with \
         `sudo nsenter -t {0} -n`"
    )]
    OtherNetwork(u32),
    #[error(
        "process {0} does not open its inspector on SIGUSR1, as under --disable-sigusr1, so it was \
         left alone; start it with --inspect or with `tickscope --prof`"
    )]
    NoHandler(u32),
    #[error(
        "port {port}, which the inspector of process {pid} needs, is in use by another program; \
         free it, or start the process with --inspect-port=0"
    )]
    PortTaken { pid: u32, port: u16 },
    #[error(
        "process {0} did not open its inspector. It may be blocked in a call, handle SIGUSR1 \
         itself, or have the inspector open on another port, which --port names. If the inspector \
         opens in the next {minutes} minutes, it will be closed again",
        minutes = closer::LONGEST_WAIT.as_secs() / 60
    )]
    NoAnswer(u32),
    #[error("process {0} is blocked in a call or has ended, so it could not start its profiler")]
    Blocked(u32),
    #[error("cannot use the inspector of process {pid} on port {port}: {cause}")]
    Inspector {
        pid: u32,
        port: u16,
        cause: io::Error,
    },
    #[error("cannot start the process that makes sure that the inspector is closed: {0}")]
    Closer(io::Error),
}

/// A connection to a target's inspector. Dropping it leaves the port as it was found.
pub struct Attached {
    target: Target,
    address: SocketAddr,
    /// Taken only when this is dropped.
    inspector: Option<Inspector>,
    /// Present if we opened the port.
    closer: Option<Closer>,
}

impl Attached {
    /// Connects to the inspector, which is opened first if need be. `port` is where it listens or
    /// will, if the target's command line does not say. Gives up once `stop` is set.
    pub fn open(target: Target, port: Option<u16>, stop: &AtomicBool) -> Result<Self, Error> {
        let pid = target.pid;
        let port = port.unwrap_or_else(|| target.inspector_port());
        let mut listeners = target.listeners();
        listeners.retain(|listener| listener.address.port() == port);
        let (address, closer) = match listeners.iter().find(|listener| listener.is_own) {
            Some(listener) => (listener.address, None),
            None if listeners.is_empty() => {
                let (address, closer) = open_port(&target, port, stop)?;
                (address, Some(closer))
            }
            None => return Err(Error::PortTaken { pid, port }),
        };
        let port = address.port();
        let inspector =
            Inspector::connect(address).map_err(|cause| Error::Inspector { pid, port, cause })?;
        Ok(Self {
            target,
            address,
            inspector: Some(inspector),
            closer,
        })
    }

    /// Records for `duration`, or until `stop` is set or the target exits.
    pub fn record(
        mut self,
        interval: Duration,
        duration: Option<Duration>,
        stop: &AtomicBool,
        feed: &Feed,
    ) -> Result<(), Error> {
        let (pid, port) = (self.target.pid, self.address.port());
        let mut output = Output::new(feed.clone());
        output.note(LIMITS.to_owned());
        let inspector = self.inspector.as_mut().expect("only `drop` takes it");
        let mut sampling = Sampling::new(inspector, &self.target, &mut output, interval);
        let outcome = sampling.run(|sampled| {
            stop.load(Ordering::SeqCst) || duration.is_some_and(|duration| sampled >= duration)
        });
        match (sampling.has_begun(), outcome) {
            (true, Ok(())) => {}
            (true, Err(_)) => {
                let note = "The process ended or closed its inspector, and so its last half \
                            second is missing.";
                output.note(note.to_owned());
            }
            (false, Ok(())) => return Err(Error::Blocked(pid)),
            (false, Err(cause)) => return Err(Error::Inspector { pid, port, cause }),
        }
        Ok(())
    }
}

impl Drop for Attached {
    fn drop(&mut self) {
        let (Some(inspector), Some(closer)) = (self.inspector.take(), self.closer.take()) else {
            return;
        };
        let asked = Instant::now();
        inspector.close_port(PATIENCE / 5);
        while self.target.own_addresses().contains(&self.address) {
            if asked.elapsed() > PATIENCE / 2 {
                // The closer keeps trying.
                return;
            }
            thread::sleep(LOOK_EVERY);
        }
        closer.dismiss();
    }
}

fn open_port(target: &Target, port: u16, stop: &AtomicBool) -> Result<(SocketAddr, Closer), Error> {
    let mut others = target.own_addresses();
    let mut closer = Closer::start(target, port).map_err(Error::Closer)?;
    if let Err(error) = target.ask_for_inspector() {
        closer.dismiss();
        return Err(error);
    }
    let asked = Instant::now();
    while asked.elapsed() < PATIENCE && !stop.load(Ordering::SeqCst) {
        thread::sleep(LOOK_EVERY);
        if !process::is_running(target.pid) {
            return Err(Error::Missing(target.pid));
        }
        // The program may have changed `process.debugPort`, or begun to serve just now.
        for address in target.own_addresses() {
            if others.contains(&address) {
                continue;
            }
            if address.port() == port || inspector::is_at(address) {
                closer.opened_on(address.port());
                return Ok((address, closer));
            }
            others.push(address);
        }
    }
    Err(Error::NoAnswer(target.pid))
}
