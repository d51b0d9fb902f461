//! What `cargo build` prepares so that the engine starts at once: the host's modules as bytecode,
//! and the heap of an engine that has booted with them.
//!
//! It is a crate of its own because its build script runs the engine.

use std::fs::File;
use std::io;
use std::path::Path;

use tickscope_vm::snapshot::{Blob, BuildId, Snapshot};

/// Marks the code caches and snapshots that this build makes.
pub const BUILD: BuildId = BuildId(include!(concat!(env!("OUT_DIR"), "/build_id.rs")));

/// The bytecode of the host's modules.
pub static HOST_CODE: &[&[u8]] = include!(concat!(env!("OUT_DIR"), "/host_code.rs"));

/// An engine with the standard library, and the host installed.
pub fn startup() -> Snapshot {
    /// The size of a page, on the systems that can map one.
    #[repr(align(16384))]
    struct PageAligned<Bytes: ?Sized>(Bytes);

    static IMAGE: &PageAligned<[u8]> = &PageAligned(*include_bytes!(concat!(
        env!("OUT_DIR"),
        "/startup.snapshot"
    )));
    // SAFETY: it is a constant that the build script wrote, with the same version of the VM.
    unsafe { Snapshot::embedded(&IMAGE.0) }
}

/// The bytes of a snapshot's file, without copying them. Like a shared library, the file may be
/// replaced while it is in use, as tickscope does, but must not be changed in place.
pub fn map_file(path: &Path) -> io::Result<Blob> {
    let file = File::open(path)?;
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    // SAFETY: the mapping is read-only, and the caller keeps the file from changing.
    unsafe { memmap2::MmapOptions::new().populate().map(&file) }.map(Blob::new)
}
