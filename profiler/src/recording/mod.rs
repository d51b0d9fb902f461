//! The `.ticks` file.
//!
//! Eight bytes of magic and a little-endian `u32` version, then one zstd stream. The stream is a
//! sequence of records, each a little-endian `u32` length and that many bytes of postcard. The
//! writer only appends, and a flush ends a zstd block, so whatever was flushed can be read even if
//! the stream is never finished.

mod reader;
mod writer;

pub use reader::{Error, read};
pub use writer::Writer;

/// As in PNG, the high byte and the line ends show when a transfer treated the file as text.
const MAGIC: &[u8; 8] = b"\x89TICKS\r\n";

/// Rises only for a change that older readers cannot skip. New events and fields are not one.
const VERSION: u32 = 1;

/// V8's longest string, and so its longest script, is half of this.
const MAX_RECORD_BYTES: u32 = 1 << 30;

/// Whether a file that begins with `head` is a recording.
pub fn is_recording(head: &[u8]) -> bool {
    head.starts_with(MAGIC)
}
