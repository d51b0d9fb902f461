//! What surrounds every profiled run: its files, the live UI, and the summary or UI afterwards.

use std::io::{self, PipeWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use signal_hook::consts::{SIGINT, SIGTERM};
use tickscope_profiler::{Destination, Feed, Recorder, Tap};
use tickscope_tick_processor::export::{self, AtomicFile, Format};
use tickscope_tick_processor::text::printable;
use tickscope_tick_processor::{Profile, report};

use super::{SessionOptions, processing, push};
use crate::commands::open::{open, shown};
use crate::tui::{self, Live, OutputPane};

/// The live UI takes records in at once, except while it makes a profile of them.
const QUEUED_RECORDS: usize = 1 << 18;

/// A run that is pushed may never end, and must not fill the disk.
const KEPT_OF_PUSHED_RUN: Duration = Duration::from_secs(60);

/// A recording that has been opened, and awaits its source.
pub struct Session<'a> {
    options: &'a SessionOptions,
    title: String,
    path: PathBuf,
    /// Taken when the run ends.
    recorder: Option<Recorder>,
    /// Without it, the profile is read back from the file.
    processing: Option<JoinHandle<Profile>>,
    pushing: Option<JoinHandle<String>>,
    live: Option<Live>,
    pane: OutputPane,
    ui_closed: Arc<AtomicBool>,
}

impl<'a> Session<'a> {
    /// Checks every output, before anything runs. `stem` names a recording that the user did not.
    pub fn begin(
        options: &'a SessionOptions,
        stem: &str,
        command: Vec<String>,
    ) -> anyhow::Result<Self> {
        ensure!(
            !options.live || tui::is_interactive(),
            "--live needs a terminal; leave it out to get a summary at the end"
        );
        tickscope_profiler::reserve_thread_heaps();
        let server = options.pyroscope.server(stem)?;
        let destination = match &options.output {
            Some(path) => Destination::named(path)?,
            None if server.is_some() => Destination::unused(stem)?.limited_to(KEPT_OF_PUSHED_RUN),
            None => Destination::unused(stem)?,
        };
        let path = destination.path().to_owned();
        if let Some(svg) = &options.svg {
            check_svg(svg, &path)?;
        }
        let pane = OutputPane::default();
        let (mut live, mut processing, mut pushing) = (None, None, None);
        let tap: Tap = if options.live {
            let (records, queue) = mpsc::sync_channel(QUEUED_RECORDS);
            live = Some(Live::new(queue, pane.clone(), path.clone()));
            Box::new(move |record| drop(records.send(record)))
        } else if let Some(server) = server {
            let (tap, pusher) = push::start(server, options.pyroscope.push_every);
            pushing = Some(pusher);
            tap
        } else {
            let (tap, profile) = processing::start();
            processing = Some(profile);
            tap
        };
        Ok(Self {
            options,
            title: command.join(" "),
            path,
            recorder: Some(Recorder::start(destination, command, Some(tap))?),
            processing,
            pushing,
            live,
            pane,
            ui_closed: Arc::default(),
        })
    }

    /// The way into the recording.
    pub fn feed(&self) -> &Feed {
        let recorder = self.recorder.as_ref();
        recorder.expect("only `follow` takes it").feed()
    }

    /// Otherwise the process ends soon after the run does.
    pub fn shows_ui(&self) -> bool {
        self.options.live || (!self.options.no_ui && tui::is_interactive())
    }

    /// Where the program's output must go, if the UI has the terminal. Once the UI has closed, it
    /// reaches the terminal again.
    pub fn output_pipe(&self) -> io::Result<Option<PipeWriter>> {
        if !self.options.live {
            return Ok(None);
        }
        let (mut reader, writer) = io::pipe()?;
        let (mut pane, ui_closed) = (self.pane.clone(), self.ui_closed.clone());
        thread::spawn(move || {
            let mut bytes = [0; 1 << 14];
            while let Ok(count @ 1..) = reader.read(&mut bytes) {
                let _ = if ui_closed.load(Ordering::SeqCst) {
                    io::stdout().write_all(&bytes[..count])
                } else {
                    pane.write_all(&bytes[..count])
                };
            }
        });
        Ok(Some(writer))
    }

    /// Calls `run` on this thread, and then shows what was recorded.
    ///
    /// `run` returns the program's status, or `None` if it was left running. `stop` is called on
    /// another thread, to end it, if the user closes the live UI first.
    pub fn follow(
        mut self,
        run: impl FnOnce() -> anyhow::Result<Option<i32>>,
        stop: impl FnOnce() + Send,
    ) -> anyhow::Result<ExitCode> {
        let recorder = self.recorder.take().expect("only `follow` takes it");
        let (live, title, ui_closed) = (self.live.take(), &self.title, &self.ui_closed);
        let ended = &AtomicBool::new(false);
        let (status, recorded, watched) = thread::scope(|scope| {
            let ui = live.map(|live| {
                scope.spawn(move || {
                    let watched = tui::watch(live, title);
                    ui_closed.store(true, Ordering::SeqCst);
                    if !ended.load(Ordering::SeqCst) {
                        stop();
                    }
                    watched
                })
            });
            let status = run();
            ended.store(true, Ordering::SeqCst);
            let recorded = recorder.finish(status.as_ref().ok().copied().flatten());
            let panicked = |_| Err(anyhow!("the live UI failed"));
            let watched = ui.map_or(Ok(()), |ui| ui.join().unwrap_or_else(panicked));
            (status, recorded, watched)
        });
        if let Some(Ok(outcome)) = self.pushing.take().map(JoinHandle::join) {
            let _ = writeln!(io::stderr(), "tickscope: {outcome}");
        }
        let status = status?;
        let recorded = recorded.with_context(|| {
            let path = shown(&self.path);
            format!("the recording {path} holds only the part of the run before a write failed")
        })?;
        watched?;
        let exit = ExitCode::from(status.unwrap_or(0) as u8);
        if recorded {
            self.present()?;
            return Ok(exit);
        }
        let nothing = format!(
            "nothing was recorded, because `{}` ran no JavaScript on Node or Deno",
            printable(&self.title)
        );
        // A command that failed has said why, and its status is the one that matters.
        ensure!(status.is_some_and(|status| status != 0), nothing);
        let _ = writeln!(io::stderr(), "tickscope: {nothing}");
        Ok(exit)
    }

    fn present(&mut self) -> anyhow::Result<()> {
        // The source has caught these signals, and no longer acts on them.
        let signals_end_us = Arc::new(AtomicBool::new(true));
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register_conditional_default(signal, signals_end_us.clone())?;
        }
        let path = shown(&self.path);
        let profile = match self.processing.take().map(JoinHandle::join) {
            Some(Ok(profile)) => profile,
            Some(Err(_)) => anyhow::bail!("cannot process the recording, which is saved as {path}"),
            None if self.path.is_file() => open(std::slice::from_ref(&self.path))?,
            None => return Ok(()),
        };
        let word = as_shell_word(&path);
        let mut saved = format!("Recording saved; to browse it, run: tickscope view {word}\n");
        if let Some(svg) = &self.options.svg {
            if profile.samples.is_empty() {
                saved += "There is no flame graph to write.\n";
            } else {
                write_svg(&profile, &self.title, svg).with_context(|| {
                    format!("cannot write {}; the recording is {path}", shown(svg))
                })?;
                saved += &format!("Flame graph saved as {}\n", shown(svg));
            }
        }
        let mut text = b"\n".to_vec();
        report::summary(&profile, &mut text)?;
        if self.shows_ui() && !self.options.live && !profile.samples.is_empty() {
            signals_end_us.store(false, Ordering::SeqCst);
            tui::browse(profile, &self.title)?;
            text.clear();
        } else {
            text.push(b'\n');
            // The process ends next, which frees it faster than its destructors would.
            std::mem::forget(profile);
        }
        text.extend(saved.as_bytes());
        // A closed standard error must not change the program's status.
        let _ = io::stderr().write_all(&text);
        Ok(())
    }
}

impl Drop for Session<'_> {
    /// When the program could not be started, this removes the empty recording.
    fn drop(&mut self) {
        if let Some(recorder) = self.recorder.take() {
            let _ = recorder.finish(None);
        }
    }
}

/// The file is not kept open, because the program would see it in its folder.
fn check_svg(svg: &Path, recording: &Path) -> anyhow::Result<()> {
    ensure!(
        svg.canonicalize().ok() != Some(recording.canonicalize()?),
        "-o and --svg both name {}; give each a file of its own",
        shown(svg)
    );
    // In `--svg app.js`, the file's name has been forgotten.
    let is_other_work = svg.is_file() && Format::of_path(svg) != Some(Format::Svg);
    ensure!(
        !is_other_work,
        "{} exists and is not named like a flame graph, so it is left alone; give --svg a name \
         that ends in .svg",
        shown(svg)
    );
    if svg.exists() && !svg.is_file() && !svg.is_dir() {
        // Opening a pipe twice would give its reader an early end.
        return Ok(());
    }
    let unwritable = || format!("cannot write the flame graph to {}", shown(svg));
    AtomicFile::create(svg).map(drop).with_context(unwritable)
}

fn as_shell_word(path: &str) -> String {
    let path = if path.starts_with('-') {
        format!("./{path}")
    } else {
        path.to_owned()
    };
    if path
        .chars()
        .all(|c| c.is_alphanumeric() || "-_./".contains(c))
    {
        return path;
    }
    format!("'{}'", path.replace('\'', r"'\''"))
}

fn write_svg(profile: &Profile, title: &str, path: &Path) -> io::Result<()> {
    let mut file = AtomicFile::create(path)?;
    export::write(profile, Format::Svg, title, &mut file)?;
    file.commit()
}
