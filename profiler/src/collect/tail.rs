//! Reads a file that another process is appending to.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The most that is read, and so parsed, in one go.
const PIECE_BYTES: u64 = 1 << 20;

pub(super) struct Tail {
    path: PathBuf,
    file: File,
    position: u64,
    released: u64,
}

impl Tail {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            file: File::options().read(true).write(true).open(path)?,
            position: 0,
            released: 0,
        })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// The number of bytes that wait to be read.
    pub(super) fn backlog(&self) -> u64 {
        let length = self.file.metadata().map_or(0, |metadata| metadata.len());
        length.saturating_sub(self.position)
    }

    /// Appends a piece of the next `backlog` bytes to `bytes`, and counts it off.
    pub(super) fn read(&mut self, backlog: &mut u64, bytes: &mut Vec<u8>) {
        let (before, wanted) = (bytes.len(), PIECE_BYTES.min(*backlog));
        bytes.reserve(wanted as usize);
        // After an error, the next round tries again from where this one stopped.
        let _ = (&self.file).take(wanted).read_to_end(bytes);
        let count = (bytes.len() - before) as u64;
        *backlog = if count < wanted { 0 } else { *backlog - count };
        self.position += count;
        if self.position - self.released >= PIECE_BYTES {
            self.release();
        }
    }

    /// Gives the disk space of what has been read back, where the file system can.
    fn release(&mut self) {
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::{FallocateFlags, fallocate};
            let hole = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
            let _ = fallocate(&self.file, hole, 0, self.position);
        }
        self.released = self.position;
    }
}
