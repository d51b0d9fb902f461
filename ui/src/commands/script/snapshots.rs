//! Which snapshot an engine starts from, and saving the user's own.

use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, ensure};
use tickscope_engine::Engine;
use tickscope_engine::vm::Family;
use tickscope_engine::vm::snapshot::Snapshot;
use tickscope_snapshot::{BUILD, HOST_CODE};
use tickscope_tick_processor::export::AtomicFile;

use super::Options;
use crate::commands::open::shown;

pub(super) fn start_engine(options: &Options) -> anyhow::Result<Engine> {
    let families: &[&Family] = match options.expose_262 {
        true => &[&tickscope_host::FAMILY, &tickscope_engine::TEST262],
        false => &[&tickscope_host::FAMILY],
    };
    if let Some(path) = options.snapshot_to_load() {
        let bytes = tickscope_snapshot::map_file(path)
            .with_context(|| format!("cannot read the snapshot {}", shown(path)))?;
        let snapshot = Snapshot::open(&bytes, BUILD).map_err(Into::into);
        let engine = snapshot
            .and_then(|snapshot| Engine::from_snapshot(options.for_engine(), families, &snapshot));
        return engine.map_err(|error| {
            anyhow::anyhow!(
                "cannot start from the snapshot {}: {error}; make it again with --build-snapshot",
                shown(path)
            )
        });
    }
    if options.no_snapshot {
        let mut engine = Engine::new(options.for_engine(), families)
            .context("cannot reserve memory for the engine")?;
        tickscope_host::install(engine.vm(), HOST_CODE)?;
        return Ok(engine);
    }
    Ok(Engine::from_snapshot(
        options.for_engine(),
        families,
        &tickscope_snapshot::startup(),
    )?)
}

/// Fails before the script runs, and not after.
pub(super) fn check_destination(path: &Path) -> anyhow::Result<()> {
    let mut start = Vec::new();
    if path.is_file() {
        std::fs::File::open(path)?
            .take(Snapshot::MAGIC.len() as u64)
            .read_to_end(&mut start)?;
    }
    // In `--snapshot-blob app.js`, the snapshot's name has been forgotten.
    ensure!(
        Snapshot::MAGIC.starts_with(&start)
            || path
                .extension()
                .is_some_and(|extension| extension == "blob"),
        "{} exists and is not a snapshot, so it is left alone; give --snapshot-blob another name",
        shown(path)
    );
    AtomicFile::create(path)
        .map(drop)
        .with_context(|| format!("cannot write the snapshot {}", shown(path)))
}

pub(super) fn save(engine: Engine, path: &Path) -> anyhow::Result<()> {
    let write = || -> anyhow::Result<()> {
        let mut file = AtomicFile::create(path)?;
        file.write_all(&engine.into_snapshot()?.seal(BUILD))?;
        Ok(file.commit()?)
    };
    write().with_context(|| format!("cannot write the snapshot {}", shown(path)))
}
