//! Runs a command, and records every Node and Deno process and worker that it starts.
//!
//! V8's flags must be on Node's own command line. Three things get them there: a shim that is
//! first on `PATH`, a preload that sends children through the shim, and, when Node was started
//! behind the back of both, the preload restarting it. Deno takes them from the environment.

mod shim;
mod signals;
mod workspace;

use std::io;
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::Feed;
use crate::collect::{Collector, Sampling, V8Ticks};
use crate::native;
pub(crate) use shim::run_if_shim;
use signals::Signals;
pub use signals::Stopper;
use workspace::Workspace;
pub(crate) use workspace::is_preload;

const READ_LOGS_EVERY: Duration = Duration::from_millis(40);

/// What to record.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The time between samples.
    pub interval: Duration,
    /// Also sample allocations.
    pub heap: bool,
    /// Sample through perf events, counting this.
    pub native: Option<native::Counter>,
}

/// Why a command could not be profiled.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot run `{0}`: command not found")]
    NotFound(String),
    #[error("cannot run `{command}`: {cause}")]
    NotRunnable { command: String, cause: io::Error },
    #[error("cannot prepare a temporary folder: {0}; set TMPDIR to a writable one")]
    Workspace(io::Error),
    #[error(transparent)]
    Native(#[from] native::Error),
    #[error("cannot watch the program: {0}")]
    Watch(#[from] io::Error),
}

/// A command that is being recorded.
pub struct Launched {
    child: Child,
    signals: Signals,
    workspace: Workspace,
    /// Takes the last notes, and then the collector's last round begins.
    finish: Sender<Vec<String>>,
    /// Signals the end of that round. Tidying up after it holds nothing up.
    collected: Receiver<()>,
    collector: JoinHandle<()>,
}

impl Launched {
    /// Starts a program, given as the words of its command. `prepare` may redirect its streams.
    ///
    /// The calling executable must begin with [`run_as_helper`](crate::run_as_helper). Until [`wait`](Self::wait) returns,
    /// this process passes its signals on to the program, and reaps all its own children.
    /// Afterwards SIGINT and SIGTERM do nothing, until the caller gives them a meaning.
    pub fn start(
        program: &std::ffi::OsStr,
        arguments: &[std::ffi::OsString],
        settings: &Settings,
        feed: &Feed,
        prepare: impl FnOnce(&mut Command),
    ) -> Result<Self, Error> {
        let mut workspace = Workspace::create(settings).map_err(Error::Workspace)?;
        let mut command = workspace.command(program, arguments);
        prepare(&mut command);
        let signals = Signals::catch()?;
        let open = |counter| native::Sampler::for_children(counter, settings.interval);
        let sampler = settings.native.map(open).transpose()?;
        let child = command.spawn().map_err(|cause| {
            let command = program.to_string_lossy().into_owned();
            match cause.kind() {
                io::ErrorKind::NotFound => Error::NotFound(command),
                _ => Error::NotRunnable { command, cause },
            }
        })?;
        workspace.keep_while_running(&[child.id()]);

        let (finish, finished) = mpsc::channel();
        let (done, collected) = mpsc::channel();
        let (logs, feed) = (workspace.logs(), feed.clone());
        let collect = move || {
            crate::defer_to_program();
            let sampling: Box<dyn Sampling> = match sampler {
                Some(sampler) => Box::new(native::Merger::new(sampler, feed.clock())),
                None => Box::new(V8Ticks::default()),
            };
            let mut collector = Collector::new(logs, feed, sampling);
            let notes: Vec<String> = loop {
                match finished.recv_timeout(READ_LOGS_EVERY) {
                    Err(RecvTimeoutError::Timeout) => collector.round(false),
                    notes => break notes.unwrap_or_default(),
                }
            };
            collector.round(true);
            notes.into_iter().for_each(|note| collector.note(note));
            let _ = done.send(());
        };
        let collector = thread::Builder::new().name("tickscope-logs".to_owned());
        Ok(Self {
            collector: collector.spawn(collect)?,
            child,
            signals,
            workspace,
            finish,
            collected,
        })
    }

    /// For taking the pipes that `prepare` asked for.
    pub fn child(&mut self) -> &mut Child {
        &mut self.child
    }

    pub fn stopper(&self) -> Stopper {
        self.signals
            .stopper(self.child.id(), self.workspace.janitor())
    }

    /// Waits for the program to end, and for its events to reach the recorder. Returns its exit
    /// code, or 128 plus the signal that killed it.
    pub fn wait(mut self) -> Result<i32, Error> {
        let stopper = self.stopper();
        let status = self.signals.wait_for(&stopper);
        let survivors = stopper.descendants();
        self.workspace.keep_while_running(&survivors);
        let note = "The command left processes running. They are recorded up to its end.";
        let notes = (!survivors.is_empty()).then(|| note.to_owned());
        let _ = self.finish.send(notes.into_iter().collect());
        if self.collected.recv().is_err()
            && let Err(panic) = self.collector.join()
        {
            std::panic::resume_unwind(panic);
        }
        Ok(status?)
    }
}
