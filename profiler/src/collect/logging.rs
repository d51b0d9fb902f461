//! Tells the ticks in which V8 was writing its log, which before Node 24 it takes for the program's.

use rustc_hash::FxHashMap;
use tickscope_events::{Address, Tick, VmState};

use crate::symbols::ADDON_FUNCTIONS;

/// How the names of the log's writer and of what it calls begin.
const WRITERS: [&str; 10] = [
    ADDON_FUNCTIONS,
    "v8::internal::LogFile::",
    "v8::internal::V8FileLogger::",
    // Finding an event's line takes as long as its function is. Stack traces use this far less.
    "v8::internal::SourcePositionTableIterator::",
    "std::ostream::",
    "_IO_",
    "fputc",
    "fwrite",
    "fflush",
    "isprint",
];

#[derive(Default)]
pub(super) struct LoggingDetector {
    known: FxHashMap<Address, bool>,
}

impl LoggingDetector {
    /// Node's own output goes through a callback, so any other is V8's.
    pub(super) fn mark(
        &mut self,
        tick: &mut Tick,
        name_of: impl FnOnce(Address) -> Option<String>,
    ) {
        let is_inside_v8 = tick.state.is_on_cpu()
            && tick.callback.is_none()
            && !matches!(tick.state, VmState::External | VmState::Gc)
            && tick.frames.len() > 1;
        let Some(&pc) = tick.frames.first().filter(|_| is_inside_v8) else {
            return;
        };
        let is_writer = self.known.get(&pc).copied().or_else(|| {
            let name = name_of(pc)?;
            let is_writer = name == "write" || WRITERS.iter().any(|start| name.starts_with(start));
            self.known.insert(pc, is_writer);
            Some(is_writer)
        });
        if is_writer == Some(true) {
            tick.state = VmState::Logging;
        }
    }
}
