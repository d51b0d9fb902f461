//! A file that appears whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// An output that replaces its path on [`Self::commit`], and leaves no trace if dropped before.
///
/// Creating it shows whether the path can be written, so do that before any long work.
#[derive(Debug)]
pub struct AtomicFile(Output);

#[derive(Debug)]
enum Output {
    Staged(NamedTempFile, PathBuf),
    /// A pipe or a device, which must not be replaced.
    Stream(File),
}

impl AtomicFile {
    pub fn create(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.is_some() {
            // This refuses a folder or a read-only file, which renaming would not.
            let file = File::options().write(true).open(path)?;
            if !file.metadata()?.is_file() {
                return Ok(Self(Output::Stream(file)));
            }
        }
        // A link stays a link, and its target is replaced.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
        // The umask applies to a new file; one that is replaced keeps its mode.
        let mode = existing.map(|metadata| metadata.permissions());
        let staged = tempfile::Builder::new()
            .prefix(".tickscope-")
            .permissions(mode.clone().unwrap_or(Permissions::from_mode(0o666)))
            .tempfile_in(folder)
            // The temporary file's name would only confuse.
            .map_err(|error| io::Error::from(error.kind()))?;
        if let Some(mode) = mode {
            staged.as_file().set_permissions(mode)?;
        }
        Ok(Self(Output::Staged(staged, path)))
    }

    /// The temporary file, for a signal handler to remove.
    pub fn unfinished_path(&self) -> Option<&Path> {
        match &self.0 {
            Output::Staged(staged, _) => Some(staged.path()),
            Output::Stream(_) => None,
        }
    }

    /// Puts what was written in place.
    pub fn commit(self) -> io::Result<()> {
        if let Output::Staged(staged, path) = self.0 {
            staged.as_file().sync_all()?;
            staged.persist(path)?;
        }
        Ok(())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.0 {
            Output::Staged(staged, _) => staged.as_file_mut().write(bytes),
            Output::Stream(file) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
