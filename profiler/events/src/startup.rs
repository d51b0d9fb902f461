//! What it cost to load each module.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A module finished loading. Each time is its own, without the modules that it loaded in turn,
/// and is `None` where the engine cannot tell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModuleLoaded {
    /// As in [`Script::url`](crate::Script::url).
    pub url: String,
    /// The module that first asked for it.
    pub parent_url: Option<String>,
    pub read: Option<Duration>,
    pub parse: Option<Duration>,
    /// Includes parsing when `parse` is `None`.
    pub compile: Option<Duration>,
    pub deserialize: Option<Duration>,
    pub run: Option<Duration>,
    pub cache: Option<CacheOutcome>,
    pub source_bytes: Option<u64>,
    pub bytecode_bytes: Option<u64>,
    pub functions: Option<FunctionCounts>,
}

/// What became of a module's code cache.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CacheOutcome {
    Disabled,
    Produced,
    Consumed,
    /// With the reason.
    Rejected(String),
}

/// When a module's functions were compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionCounts {
    pub eager: u32,
    pub lazy: u32,
    pub never_called: u32,
}
