//! Why a file could not be read. The caller knows the file's name, and adds it.

use std::io;

use super::limits::MAX_DEPTH;

/// A file that is no profile, or a damaged one.
#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    /// Reading or decompressing failed, or passed a limit.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file has no content.
    #[error("it is empty")]
    Empty,
    /// The content is in no format that tickscope reads.
    #[error(
        "it is not a profile: {0}. tickscope reads its own recordings, V8 logs, .cpuprofile, \
         .heapprofile, Chrome traces, speedscope, pprof, folded stacks and `perf script` text"
    )]
    NotAProfile(String),
    /// The content breaks its format's rules.
    #[error("{place}: {cause}")]
    Invalid {
        /// A line, or the part of the document.
        place: String,
        /// The rule that is broken.
        cause: String,
    },
    /// Some threads hold times, and others counts with no known rate.
    #[error("times and plain counts cannot be added up; open these profiles separately")]
    MixedUnits,
}

impl ImportError {
    pub(super) fn invalid(place: impl ToString, cause: impl ToString) -> Self {
        Self::Invalid {
            place: place.to_string(),
            cause: cause.to_string(),
        }
    }

    pub(super) fn too_deep(place: impl ToString) -> Self {
        Self::invalid(place, too_deep_cause())
    }
}

pub(super) fn too_deep_cause() -> String {
    format!("the stack is deeper than the limit of {MAX_DEPTH} frames")
}
