//! A run that is still going: its events become a fresh profile a few times a second.

mod output;

use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use tickscope_events::Record;
use tickscope_tick_processor::Profile;
use tickscope_tick_processor::profile::Nanos;
use tickscope_tick_processor::resolve::TickProcessor;

use output::Output;

const REFRESH: Duration = Duration::from_millis(500);

/// A long run refreshes less often, so that watching it takes a small share of a core: each rest
/// is this many times as long as making the profile took.
const REST_FACTOR: u32 = 10;

/// The UI's end of a live run.
pub struct Live {
    /// The recording that is being written.
    pub(super) recording: PathBuf,
    profiles: Receiver<Snapshot>,
    output: OutputPane,
    pub(super) ended: bool,
    pub(super) paused: bool,
    /// Show only the last few seconds.
    pub(super) windowed: bool,
    /// When the user last reset the counts.
    pub(super) since: Option<Nanos>,
    /// How many lines the output view is scrolled back.
    pub(super) scrolled: usize,
}

struct Snapshot {
    profile: Profile,
    is_last: bool,
}

/// Takes the program's output, to be shown in a pane.
#[derive(Clone, Default)]
pub struct OutputPane(Arc<Mutex<Output>>);

impl Live {
    /// The run has ended when every sender of `records` is gone.
    pub fn new(records: Receiver<Record>, output: OutputPane, recording: PathBuf) -> Self {
        let (sender, profiles) = mpsc::sync_channel(0);
        thread::spawn(move || process(&records, &sender));
        Self {
            recording,
            profiles,
            output,
            ended: false,
            paused: false,
            windowed: false,
            since: None,
            scrolled: 0,
        }
    }

    /// A newer profile, if one is ready.
    pub(super) fn next_profile(&mut self) -> Option<Profile> {
        let snapshot = self.profiles.try_recv().ok()?;
        self.ended = snapshot.is_last;
        Some(snapshot.profile)
    }

    pub(super) fn output(&self) -> MutexGuard<'_, Output> {
        self.output.lock()
    }
}

/// Takes records in without ever waiting for the UI, which may be paused.
fn process(records: &Receiver<Record>, profiles: &SyncSender<Snapshot>) {
    let mut processor = TickProcessor::new();
    let mut due = Instant::now() + REFRESH;
    let mut delivery: Option<thread::JoinHandle<()>> = None;
    loop {
        match records.recv_timeout(due.saturating_duration_since(Instant::now())) {
            Ok(record) => processor.process(record),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        let now = Instant::now();
        if now < due {
            continue;
        }
        if delivery
            .as_ref()
            .is_none_or(|delivery| delivery.is_finished())
        {
            let (snapshot, profiles) = (
                Snapshot {
                    profile: processor.snapshot(),
                    is_last: false,
                },
                profiles.clone(),
            );
            delivery = Some(thread::spawn(move || drop(profiles.send(snapshot))));
        }
        due = Instant::now() + REFRESH.max(now.elapsed() * REST_FACTOR);
    }
    // Sending fails only when the UI has closed. The last profile must not overtake another.
    drop(delivery.map(thread::JoinHandle::join));
    drop(profiles.send(Snapshot {
        profile: processor.finish(),
        is_last: true,
    }));
}

impl OutputPane {
    fn lock(&self) -> MutexGuard<'_, Output> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl io::Write for OutputPane {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.lock().push(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
