//! Saving a whole VM, or a script's bytecode, and loading it in another process.
//!
//! A snapshot is the heap's blocks as they lie, so that compressed references and identity hashes
//! stay the same, followed by what the heap only points to: the weak tables, and each script's
//! source and bytecode. Last come its table of contents and the length of that. Feedback and machine code are
//! dropped.
//!
//! Loading checks that the bytes are whole and from this build, and then trusts them. Keep
//! snapshots where only those who may replace the executable can write.

mod blob;
mod code;
mod envelope;
mod restore;
mod save;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tickscope_bytecode::Goal;

pub use blob::Blob;
pub use code::SavedCode;
pub use envelope::{BuildId, Envelope, Flaw, fingerprint};

use crate::heap::HeapImage;
use crate::{Native, Vm};

/// Why a snapshot could not be saved or loaded.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the native function `{0}` is in no family's list, so it cannot be saved")]
    UnlistedNative(String),
    #[error("a cell of kind {0:?} points outside the heap, so it cannot be saved")]
    ForeignPointer(crate::CellKind),
    #[error("{url} cannot be compiled: {cause}")]
    Compile {
        url: String,
        cause: tickscope_bytecode::CompileError,
    },
    #[error(transparent)]
    Flawed(#[from] Flaw),
    #[error("cannot reserve memory for the engine: {0}")]
    Memory(#[from] std::io::Error),
}

/// The bytes of a saved VM, known to be whole and to have been made by this build.
#[derive(Clone)]
pub struct Snapshot {
    bytes: Blob,
    /// The bytes are constants of the executable.
    is_embedded: bool,
}

impl Snapshot {
    /// What a sealed snapshot starts with.
    pub const MAGIC: [u8; 8] = *b"ticksnap";

    /// Checks bytes that [`Snapshot::seal`] gave.
    pub fn open(bytes: &Blob, build: BuildId) -> Result<Self, Flaw> {
        Envelope {
            magic: Self::MAGIC,
            build,
        }
        .open(bytes)
        .map(Self::in_memory)
    }

    fn in_memory(bytes: Blob) -> Self {
        Self {
            bytes,
            is_embedded: false,
        }
    }

    /// What to keep in a file.
    pub fn seal(&self, build: BuildId) -> Vec<u8> {
        Envelope {
            magic: Self::MAGIC,
            build,
        }
        .seal(&self.bytes)
    }

    /// What to embed in the executable.
    pub fn unsealed(&self) -> &[u8] {
        &self.bytes
    }

    /// Skips the checks, which would read every byte. If they start at a page, and came from
    /// [`Vm::into_mappable_snapshot`], one VM at a time uses them without a copy.
    ///
    /// # Safety
    /// The bytes must be what [`Snapshot::unsealed`] gave, in a build of this same code, and be
    /// constants of the executable.
    pub unsafe fn embedded(bytes: &'static [u8]) -> Self {
        Self {
            bytes: Blob::new(bytes),
            is_embedded: true,
        }
    }
}

/// Its ranges are of the snapshot's bytes. Cells are named by their compressed addresses.
#[derive(Serialize, Deserialize)]
struct Contents {
    heap: HeapImage,
    roots: u32,
    interned: Range<usize>,
    transitions: Range<usize>,
    /// Each `FunctionInfo` that has bytecode.
    compiled: Range<usize>,
    family_count: usize,
    /// Tells one list of families from another.
    natives_fingerprint: u128,
    scripts: Vec<SavedScript>,
}

#[derive(Serialize, Deserialize)]
struct SavedScript {
    cell: u32,
    url: String,
    text: Range<usize>,
    goal: Goal,
    typescript: bool,
    lone_surrogates: Vec<(u32, u16)>,
    code: Range<usize>,
}

/// The table of external references: a snapshot names a native by its place here.
fn native_table(vm: &Vm) -> (Vec<&'static Native>, u128) {
    let families = vm.all_families().into_iter();
    let lists: Vec<_> = families.flat_map(|family| (family.natives)()).collect();
    let lengths: Vec<u8> = lists
        .iter()
        .flat_map(|list| (list.len() as u32).to_le_bytes())
        .collect();
    let mut table = Vec::with_capacity(lists.iter().map(|list| list.len()).sum());
    table.extend(lists.into_iter().flatten());
    (table, fingerprint(&lengths))
}

/// Appends a section, and returns where it is.
fn append(bytes: &mut Vec<u8>, section: impl IntoIterator<Item = u8>) -> Range<usize> {
    let start = bytes.len();
    bytes.extend(section);
    start..bytes.len()
}

/// The little-endian records of a section.
fn records<const WORDS: usize>(section: &[u8]) -> impl ExactSizeIterator<Item = [u32; WORDS]> {
    let words: &[[u8; 4]] = section.as_chunks().0;
    words
        .as_chunks::<WORDS>()
        .0
        .iter()
        .map(|record| record.map(u32::from_le_bytes))
}
