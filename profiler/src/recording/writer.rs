//! Appends records to a recording.

use std::io::{self, Write};

use tickscope_events::Record;

use super::{MAGIC, MAX_RECORD_BYTES, VERSION};

/// Compression competes with the profiled program for the CPU.
const LEVEL: i32 = 1;

/// 8 MB reaches back to the previous process's copy of the runtime's own scripts.
const WINDOW_LOG: u32 = 23;

/// Writes a recording.
pub struct Writer<W: Write> {
    stream: zstd::Encoder<'static, W>,
    encoded: Vec<u8>,
}

impl<W: Write> Writer<W> {
    /// Writes the header.
    pub fn new(mut output: W) -> io::Result<Self> {
        output.write_all(MAGIC)?;
        output.write_all(&VERSION.to_le_bytes())?;
        let mut stream = zstd::Encoder::new(output, LEVEL)?;
        stream.window_log(WINDOW_LOG)?;
        stream.include_checksum(true)?;
        Ok(Self {
            stream,
            encoded: Vec::new(),
        })
    }

    /// Appends a record. It may stay in memory until the next flush.
    pub fn write(&mut self, record: &Record) -> io::Result<()> {
        self.encoded.clear();
        self.encoded.extend([0; 4]);
        postcard::to_io(record, &mut self.encoded).map_err(io::Error::other)?;
        let length = u32::try_from(self.encoded.len() - 4)
            .ok()
            .filter(|&length| length <= MAX_RECORD_BYTES)
            .ok_or_else(|| io::Error::other("an event is larger than 1 GB"))?;
        self.encoded[..4].copy_from_slice(&length.to_le_bytes());
        self.stream.write_all(&self.encoded)
    }

    /// Makes every record so far readable, whatever becomes of this process.
    pub fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }

    /// Ends the stream, which tells readers that nothing is missing.
    pub fn finish(self) -> io::Result<W> {
        self.stream.finish()
    }
}
