//! The file that a recording goes to.

use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::recording;

/// A recording holds source text, so only its owner may read it.
const PRIVATE: u32 = 0o600;

const EXTENSION: &str = "ticks";

/// Why a recording cannot go where it was meant to.
#[derive(Debug, thiserror::Error)]
pub enum DestinationError {
    #[error("cannot write the recording to {}: {cause}; choose another place with -o", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("{} exists and is not a recording, so it is left alone; choose another name with -o", .0.display())]
    Occupied(PathBuf),
}

/// An open file, which stays as it was until there is something to record.
#[derive(Debug)]
pub struct Destination {
    path: PathBuf,
    file: File,
    /// We made the file, and it is still empty.
    placeholder: bool,
    pub(super) limit: Option<Duration>,
}

impl Destination {
    /// The file that the user named. An earlier recording there will be replaced.
    pub fn named(path: &Path) -> Result<Self, DestinationError> {
        let opened = match Self::create(path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                if holds_other_work(path) {
                    return Err(DestinationError::Occupied(path.to_owned()));
                }
                let file = File::options().write(true).open(path);
                file.map(|file| Self::new(path, file, false))
            }
            created => created,
        };
        opened.map_err(|cause| DestinationError::Unwritable {
            path: path.to_owned(),
            cause,
        })
    }

    /// `STEM.ticks` in the working folder, or else the first free one of `STEM-2.ticks` onwards.
    pub fn unused(stem: &str) -> Result<Self, DestinationError> {
        let mut path = PathBuf::from(format!("{stem}.{EXTENSION}"));
        let mut number = 1;
        loop {
            match Self::create(&path) {
                Ok(destination) => return Ok(destination),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
                Err(cause) => return Err(DestinationError::Unwritable { path, cause }),
            }
            path = format!("{stem}-{number}.{EXTENSION}").into();
        }
    }

    /// Closes the file after this much of the run. A tap still sees all of it.
    pub fn limited_to(mut self, limit: Duration) -> Self {
        self.limit = Some(limit);
        self
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn create(path: &Path) -> io::Result<Self> {
        let mut options = File::options();
        let file = options
            .write(true)
            .create_new(true)
            .mode(PRIVATE)
            .open(path)?;
        Ok(Self::new(path, file, true))
    }

    fn new(path: &Path, file: File, placeholder: bool) -> Self {
        Self {
            path: path.to_owned(),
            file,
            placeholder,
            limit: None,
        }
    }

    /// Empties the file for the new recording.
    pub(super) fn begin(&mut self) -> io::Result<File> {
        self.placeholder = false;
        let metadata = self.file.metadata()?;
        if metadata.is_file() {
            self.file.set_len(0)?;
            if metadata.permissions().mode() & 0o777 != PRIVATE {
                // Some file systems have no modes to set.
                let _ = self.file.set_permissions(Permissions::from_mode(PRIVATE));
            }
        }
        self.file.try_clone()
    }
}

impl Drop for Destination {
    fn drop(&mut self) {
        if self.placeholder {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Guards against a slip such as `-o app.js`.
fn holds_other_work(path: &Path) -> bool {
    if !path.is_file() || path.extension().is_some_and(|found| found == EXTENSION) {
        return false;
    }
    let mut head = Vec::new();
    let read = File::open(path).and_then(|file| file.take(16).read_to_end(&mut head));
    read.is_err() || !(head.is_empty() || recording::is_recording(&head))
}
