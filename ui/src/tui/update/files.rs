//! The keys that write a file. Each makes a new one in the working folder, in the background.

use std::fs::{self, File};
use std::io;

use tickscope_tick_processor::export::svg;

use crate::tui::background::Task;
use crate::tui::state::App;

impl App {
    /// Writes the flame graph of the current view, or else of time, through the filters.
    pub(super) fn export(&mut self) {
        let (shown, title) = (self.data.shown.clone(), self.title.clone());
        let heap = self.graph_kind().and_then(|kind| kind.heap);
        self.write_new("flamegraph", "svg", move |file| {
            let profile = (*shown.profile).clone().filtered(shown.filter());
            match (
                heap.and_then(|measure| profile.heap_profile(measure)),
                &shown.comparison,
            ) {
                (Some(heap), _) => svg::write(&heap, &title, file),
                (None, Ok(comparison)) => svg::write_differential(&comparison.diff, &title, file),
                _ => svg::write(&profile, &title, file),
            }
        });
    }

    /// Copies the recording as far as it has got.
    pub(super) fn save(&mut self) {
        let Some(recording) = self.live.as_ref().map(|live| live.recording.clone()) else {
            return;
        };
        self.write_new("snapshot", "ticks", move |file| {
            let mut recording = File::open(recording)?;
            // It holds source text, so the copy is as private as the original.
            file.set_permissions(recording.metadata()?.permissions())?;
            io::copy(&mut recording, file).map(drop)
        });
    }

    fn write_new(
        &mut self,
        stem: &'static str,
        extension: &'static str,
        write: impl FnOnce(&mut File) -> io::Result<()> + Send + 'static,
    ) {
        self.message = Some("Writing…".to_owned());
        self.writing.get_or_insert_with(|| {
            Task::spawn(move || {
                let written = create_numbered(stem, extension).and_then(|(name, mut file)| {
                    write(&mut file).inspect_err(|_| drop(fs::remove_file(&name)))?;
                    Ok(name)
                });
                match written {
                    Ok(name) => format!("Wrote {name}"),
                    Err(error) => {
                        format!("Cannot write {stem}.{extension} in this folder: {error}")
                    }
                }
            })
        });
    }
}

fn create_numbered(stem: &str, extension: &str) -> io::Result<(String, File)> {
    let mut name = format!("{stem}.{extension}");
    let mut number = 1;
    loop {
        match File::create_new(&name) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            created => return Ok((name, created?)),
        }
        name = format!("{stem}-{number}.{extension}");
    }
}
