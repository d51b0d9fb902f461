//! `tickscope attach`: profiles a running process.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use tickscope_profiler::attach::{Attached, Target};

use super::record::{self, Session, SessionOptions};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The Node process to profile
    pub pid: u32,

    /// Stop after this long, such as 30s or 5m [default: at Ctrl-C]
    #[arg(short, long, value_name = "TIME", value_parser = humantime::parse_duration)]
    pub duration: Option<Duration>,

    /// The port of its inspector, if the program chose that itself
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    pub port: Option<u16>,

    #[command(flatten)]
    pub session: SessionOptions,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let target = Target::find(args.pid)?;
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, stop.clone())?;
    }
    let command = target.command();
    let session = Session::begin(&args.session, &record::stem(&command), command)?;
    let attached = Attached::open(target, args.port, &stop)?;
    if !args.session.live {
        let until = match args.duration {
            Some(duration) => format!("for {}", humantime::format_duration(duration)),
            None => "until Ctrl-C".to_owned(),
        };
        let _ = writeln!(
            io::stderr(),
            "tickscope: recording process {} {until}",
            args.pid
        );
    }
    let feed = session.feed().clone();
    let record = || {
        attached.record(args.session.interval(), args.duration, &stop, &feed)?;
        Ok(None)
    };
    session.follow(record, || stop.store(true, Ordering::SeqCst))
}
