//! `--push`: cuts the run into short profiles, and hands them to the uploader.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use tickscope_events::Record;
use tickscope_profiler::Tap;
use tickscope_profiler::pyroscope::{self, Server, Tally, Upload, Uploader};
use tickscope_tick_processor::Profile;
use tickscope_tick_processor::export::{self, Format};
use tickscope_tick_processor::resolve::Windows;
use tickscope_tick_processor::text::{count, printable};

const QUEUED_RECORDS: usize = 1 << 14;

#[derive(Debug, clap::Args)]
pub struct PushOptions {
    /// Send a profile to this Grafana Pyroscope server every few seconds
    #[arg(long, value_name = "URL", conflicts_with = "live")]
    push: Option<String>,

    /// Label the pushed profiles; can be repeated, and service_name=NAME names the service
    #[arg(long, value_name = "KEY=VALUE", requires = "push")]
    label: Vec<String>,

    /// The length of each pushed profile
    #[arg(long, value_name = "TIME", default_value = "10s", requires = "push", value_parser = parse_period)]
    pub(super) push_every: Duration,
}

/// Pyroscope counts time in whole seconds.
fn parse_period(text: &str) -> Result<Duration, &'static str> {
    let period = humantime::parse_duration(text).ok();
    let period = period.filter(|period| (1..=3600).contains(&period.as_secs()));
    period.ok_or("give a time from 1s to 1h")
}

impl PushOptions {
    pub(super) fn server(&self, service: &str) -> Result<Option<Server>, pyroscope::Error> {
        let server = |url: &String| Server::new(url, service, &self.label);
        self.push.as_ref().map(server).transpose()
    }
}

/// The thread ends after the tap is dropped, with a sentence about what it sent.
pub(super) fn start(server: Server, period: Duration) -> (Tap, JoinHandle<String>) {
    let (records, queue) = mpsc::sync_channel(QUEUED_RECORDS);
    let pusher = thread::spawn(move || {
        let mut uploader = Uploader::start(server, |reason| {
            let reason = printable(reason);
            let _ = writeln!(io::stderr(), "tickscope: cannot push profiles: {reason}");
        });
        cut(&queue, period, |upload| uploader.queue(upload));
        let Tally { made, sent } = uploader.finish();
        format!("pushed {sent} of {}", count(made, "profile", "profiles"))
    });
    (Box::new(move |record| drop(records.send(record))), pusher)
}

fn cut(records: &Receiver<Record>, period: Duration, mut each: impl FnMut(Upload)) {
    let mut windows = Windows::default();
    let mut start = SystemTime::now();
    let mut has_ended = false;
    while !has_ended {
        let began = Instant::now();
        while !has_ended && let Some(left) = period.checked_sub(began.elapsed()) {
            match records.recv_timeout(left) {
                Ok(record) => windows.process(record),
                Err(error) => has_ended = error == RecvTimeoutError::Disconnected,
            }
        }
        let span = start..SystemTime::now();
        start = span.end;
        let window = windows.take();
        if !window.samples.is_empty()
            && let Ok(pprof) = encode(window, span.end.duration_since(span.start).ok())
        {
            each(Upload { pprof, span });
        }
    }
}

fn encode(mut window: Profile, length: Option<Duration>) -> io::Result<Vec<u8>> {
    window.meta.duration = length.map(|length| length.as_nanos() as u64);
    // A command line may hold secrets, and each id would make a new series on the server.
    for thread in window.threads.values_mut() {
        (thread.process, thread.pid) = (String::new(), None);
        thread
            .name
            .truncate(thread.name.find(' ').unwrap_or(thread.name.len()));
    }
    let mut pprof = Vec::new();
    export::write(&window, Format::Pprof, "", &mut pprof)?;
    Ok(pprof)
}
