//! What differs between versions of V8.

use tickscope_events::VmState;

/// V8's major and minor version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version(pub(super) u32, pub(super) u32);

impl Version {
    /// Assumed until the log says otherwise.
    pub(super) const NEWEST: Self = Self(u32::MAX, 0);

    pub(super) fn quotes_text(self) -> bool {
        self < Self(6, 4)
    }

    /// Later versions write a function's name as it is, commas and line ends included.
    pub(super) fn escapes_function_names(self) -> bool {
        self < Self(8, 9)
    }

    /// It runs builtins from a copy, but logs the addresses of the original.
    pub(super) fn hides_remapped_builtins(self) -> bool {
        self.0 == 11
    }

    /// Decodes `v8::StateTag`.
    pub(super) fn state(self, tag: u32) -> VmState {
        use VmState::*;
        let states: &[VmState] = if self < Self(6, 2) {
            &[JavaScript, Gc, Compiler, Other, External, Idle]
        } else if self < Self(8, 3) && tag == 7 {
            return Idle;
        } else if tag == 10 {
            // IDLE_EXTERNAL: the embedder's code, called while the isolate is marked as idle.
            return External;
        } else {
            &VmState::ALL
        };
        states.get(tag as usize).copied().unwrap_or(Other)
    }
}
