//! Finds the copy of the builtins that Node 20 runs, but does not log.
//!
//! To reach builtins with short calls, V8 maps them again at the very end of the isolate's code
//! range (`CodeRange::RemapEmbeddedBuiltins`). The log gives the start of that range and the
//! extent of the original, from which the place of the copy follows.

use std::ops::Range;

use tickscope_events::Address;

const CODE_RANGE_BYTES: u64 = 512 << 20;
const CHUNK_BYTES: u64 = 256 << 10;

#[derive(Default)]
pub(super) struct BuiltinRemap {
    code_range: Option<u64>,
    original: Range<u64>,
    copy: Range<u64>,
}

impl BuiltinRemap {
    pub(super) fn code_range_reserved(&mut self, start: Address) {
        self.code_range = Some(start.0);
    }

    /// Builtins are logged first, in order of address.
    pub(super) fn builtin_created(&mut self, start: Address, size: u32) {
        let Some(code_range) = self.code_range else {
            return;
        };
        if self.original.is_empty() {
            self.original = start.0..start.0;
        }
        // A "builtin" far from the others is a trampoline copied into the heap.
        if start.0.wrapping_sub(self.original.end) > CHUNK_BYTES {
            return;
        }
        self.original.end = start.0.saturating_add(size.into());
        let length = self.original.end - self.original.start;
        let end = code_range.saturating_add(CODE_RANGE_BYTES);
        let start = end.saturating_sub(length.next_multiple_of(CHUNK_BYTES));
        self.copy = start..start + length;
    }

    /// Other code in that place shows that there is no copy, as on a machine with little memory.
    pub(super) fn code_created(&mut self, start: Address) {
        if self.copy.contains(&start.0) {
            *self = Self::default();
        }
    }

    /// The address as the log's code events know it.
    pub(super) fn original(&self, address: Address) -> Address {
        if self.copy.contains(&address.0) {
            Address(address.0 - self.copy.start + self.original.start)
        } else {
            address
        }
    }
}
